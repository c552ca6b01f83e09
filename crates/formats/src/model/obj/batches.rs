//! Tidy elements through tobj, on every thread.
//!
//! Each batch of elements becomes a little file that holds only the entries which it uses. Afterwards the batches of a
//! run are joined, and a corner that several of them met becomes one vertex again.

use std::collections::HashMap;

use glam::{DVec2, DVec3, Vec2, Vec3};
use rastile_scene::Topology;
use rayon::prelude::*;

use super::lists::{Corner, Elements, POSITIONS, Table};
use crate::Cause;

/// The faces, the lines or the points that follow one `usemtl`. An attribute that the file lacks is empty.
///
/// Numbers that are not finite have had their warning. Only positions and colours still hold them.
pub(super) struct Run {
    /// The line of the `usemtl`, or 0 before the first.
    pub(super) line: usize,
    pub(super) topology: Topology,
    pub(super) positions: Vec<DVec3>,
    pub(super) normals: Vec<Vec3>,
    pub(super) uvs: Vec<Vec2>,
    pub(super) colors: Vec<Vec3>,
    pub(super) indices: Vec<u32>,
    /// How many corners each element has.
    pub(super) lengths: Vec<u32>,
}

/// What tobj made of some elements.
struct Batch {
    run: Run,
    /// What each of its vertices was in the file.
    corners: Vec<Corner>,
}

pub(super) fn parse(tables: [Table; 3], elements: Vec<Elements>, has_colors: bool) -> Result<Vec<Run>, Cause> {
    let parse_one = |elements: Elements| Batch::parse(&plain_file(&elements, &tables, has_colors), elements);
    let batches: Vec<Batch> = elements.into_par_iter().map(parse_one).collect::<Result<_, _>>()?;
    let mut joiner =
        Joiner { first_uses: vec![0; tables[POSITIONS].length + 1], corners: Vec::new(), others: HashMap::new() };
    drop(tables);
    let mut runs: Vec<Run> = Vec::new();
    for batch in batches {
        match runs.last_mut().filter(|run| (run.line, run.topology) == (batch.run.line, batch.run.topology)) {
            Some(run) => joiner.append(batch, run),
            None => runs.push(joiner.begin(batch)),
        }
    }
    Ok(runs)
}

/// Lines and points are written as faces of two corners and of one, and all the corners have the same form.
fn plain_file(elements: &Elements, tables: &[Table; 3], has_colors: bool) -> Vec<u8> {
    let slot_count = elements.corners.len().next_power_of_two();
    let mut written = [0, 1, 2].map(|table| Written::new(table, &tables[table], slot_count, has_colors));
    let form = 1 + tables.iter().rposition(|table| table.length > 0).unwrap_or(POSITIONS);
    let (mut file, mut faces, mut corners) = (Vec::new(), Vec::new(), elements.corners.iter());
    let mut digits = itoa::Buffer::new();
    for &length in &elements.lengths {
        faces.push(b'f');
        for corner in corners.by_ref().take(length as usize) {
            for (table, written) in written[..form].iter_mut().enumerate() {
                faces.push(if table == POSITIONS { b' ' } else { b'/' });
                if written.table.length > 0 {
                    faces.extend_from_slice(digits.format(written.number(corner[table], &mut file)).as_bytes());
                }
            }
        }
        faces.push(b'\n');
    }
    file.append(&mut faces);
    file
}

/// The entries of one table that a little file holds so far.
struct Written<'a> {
    table: &'a Table,
    keyword: &'static [u8],
    needs_colors: bool,
    /// The last index that fell on each slot, and its number in the little file. A miss only repeats an entry.
    slots: Vec<(u32, u32)>,
    count: u32,
}

impl<'a> Written<'a> {
    fn new(kind: usize, table: &'a Table, slot_count: usize, has_colors: bool) -> Self {
        let (keyword, needs_colors) = (["v", "vt", "vn"][kind].as_bytes(), has_colors && kind == POSITIONS);
        Self {
            table,
            keyword,
            needs_colors,
            slots: vec![(u32::MAX, 0); if table.length > 0 { slot_count } else { 0 }],
            count: 0,
        }
    }

    /// An index's number in the little file, to which its entry is added if need be.
    #[inline]
    fn number(&mut self, index: u32, file: &mut Vec<u8>) -> u32 {
        let slot = index as usize & (self.slots.len() - 1);
        if self.slots[slot].0 != index {
            self.count += 1;
            self.slots[slot] = (index, self.count);
            let numbers = self.table.entry(index).unwrap_or(b" 0 0 0");
            // tobj needs a colour on every vertex or on none. NaNs stand for white, whose value is not yet known.
            let lacks_color = self.needs_colors && memchr::memchr_iter(b' ', numbers).count() == 3;
            [self.keyword, numbers, if lacks_color { b" NaN NaN NaN\n" } else { b"\n" }]
                .iter()
                .for_each(|text| file.extend_from_slice(text));
        }
        self.slots[slot].1
    }
}

impl Batch {
    fn parse(mut file: &[u8], elements: Elements) -> Result<Self, Cause> {
        let options = tobj::LoadOptions { single_index: true, ..Default::default() };
        let (mut groups, _) =
            tobj::load_obj_buf(&mut file, &options, |_| Ok(Default::default())).map_err(Cause::invalid)?;
        let mesh = groups.pop().ok_or(Cause::Empty)?.mesh;
        let uv = |pair: &[f64; 2]| DVec2::from(pair.map(|value| if value.is_nan() { 0.0 } else { value })).as_vec2();
        let run = Run {
            line: elements.run,
            topology: elements.topology,
            positions: triples(&mesh.positions).collect(),
            normals: triples(&mesh.normals).map(|normal| normal.normalize_or_zero().as_vec3()).collect(),
            uvs: mesh.texcoords.as_chunks().0.iter().map(uv).collect(),
            colors: triples(&mesh.vertex_color).map(|color| color.as_vec3()).collect(),
            indices: mesh.indices,
            lengths: elements.lengths,
        };
        let mut corners = vec![[0; 3]; run.positions.len()];
        run.indices.iter().zip(elements.corners).for_each(|(&vertex, corner)| corners[vertex as usize] = corner);
        Ok(Self { run, corners })
    }
}

fn triples(values: &[f64]) -> impl Iterator<Item = DVec3> {
    values.as_chunks().0.iter().copied().map(DVec3::from_array)
}

/// Numbers the vertices of one run at a time.
struct Joiner {
    /// For each of the file's positions, the first vertex that uses it. One that an earlier run left fails its check.
    first_uses: Vec<u32>,
    /// What each vertex was in the file.
    corners: Vec<Corner>,
    /// The vertices on seams, which are not the first at their positions.
    others: HashMap<Corner, u32>,
}

impl Joiner {
    fn begin(&mut self, batch: Batch) -> Run {
        self.corners.clear();
        self.others = HashMap::new();
        let (positions, normals, uvs, colors, indices, lengths) = Default::default();
        let mut run = Run { positions, normals, uvs, colors, indices, lengths, ..batch.run };
        self.append(batch, &mut run);
        run
    }

    fn append(&mut self, Batch { run: batch, corners }: Batch, run: &mut Run) {
        let renumber = |(within, corner): (usize, Corner)| {
            let vertex = self.vertex(corner);
            if vertex as usize == run.positions.len() {
                self.corners.push(corner);
                run.positions.push(batch.positions[within]);
                run.normals.extend(batch.normals.get(within));
                run.uvs.extend(batch.uvs.get(within));
                run.colors.extend(batch.colors.get(within));
            }
            vertex
        };
        let numbers: Vec<u32> = corners.into_iter().enumerate().map(renumber).collect();
        run.indices.extend(batch.indices.iter().map(|&vertex| numbers[vertex as usize]));
        run.lengths.extend(batch.lengths);
    }

    /// The number of a corner's vertex, which is the next one if the corner is new.
    fn vertex(&mut self, corner: Corner) -> u32 {
        let (next, first) = (self.corners.len() as u32, &mut self.first_uses[corner[POSITIONS] as usize]);
        match self.corners.get(*first as usize).filter(|known| known[POSITIONS] == corner[POSITIONS]) {
            Some(&known) if known != corner => return *self.others.entry(corner).or_insert(next),
            Some(_) => {}
            None => *first = next,
        }
        *first
    }
}
