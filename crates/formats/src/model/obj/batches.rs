//! Parsing the tidied elements with tobj, in parallel.
//!
//! Each batch of elements is parsed as a little file of its own. Afterwards the batches of a run are joined, and a
//! corner that several of them met becomes one vertex again.

use std::collections::HashMap;

use glam::{DVec2, DVec3, Vec2, Vec3};
use rastile_scene::Topology;

use super::{
    lists::{CornerIndices, Elements, POSITIONS, Table},
    plain,
};
use crate::{Cause, parallel};

/// The faces, the lines or the points that follow one `usemtl`. An attribute that the file lacks is empty.
///
/// Numbers that are not finite have had their warning. Only positions and colours still hold them.
pub(super) struct MaterialRun {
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
    run: MaterialRun,
    /// What each of its vertices was in the file.
    corners: Vec<CornerIndices>,
}

pub(super) fn parse(tables: [Table; 3], elements: Vec<Elements>, has_colors: bool) -> Result<Vec<MaterialRun>, Cause> {
    let parse_one = |elements: Elements| Batch::parse(&plain::file_of(&elements, &tables, has_colors), elements);
    let batches: Vec<Batch> = parallel::map(elements, parse_one).collect::<Result<_, _>>()?;
    let mut joiner =
        Joiner { first_uses: vec![0; tables[POSITIONS].length + 1], corners: Vec::new(), others: HashMap::new() };
    drop(tables);
    let mut runs: Vec<MaterialRun> = Vec::new();
    for batch in batches {
        match runs.last_mut().filter(|run| (run.line, run.topology) == (batch.run.line, batch.run.topology)) {
            Some(run) => joiner.append(batch, run),
            None => runs.push(joiner.begin(batch)),
        }
    }
    Ok(runs)
}

impl Batch {
    fn parse(mut file: &[u8], elements: Elements) -> Result<Self, Cause> {
        let options = tobj::LoadOptions { single_index: true, ..Default::default() };
        let (mut groups, _) =
            tobj::load_obj_buf(&mut file, &options, |_| Ok(Default::default())).map_err(Cause::invalid)?;
        let mesh = groups.pop().ok_or(Cause::Empty)?.mesh;
        let uv = |pair: &[f64; 2]| DVec2::from(pair.map(|value| if value.is_nan() { 0.0 } else { value })).as_vec2();
        let run = MaterialRun {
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
    /// For each of the file's positions, the first vertex that uses it. It is not cleared between runs: a stale entry
    /// is recognised because it does not match `corners`.
    first_uses: Vec<u32>,
    /// What each vertex was in the file.
    corners: Vec<CornerIndices>,
    /// The vertices on seams, which are not the first at their positions.
    others: HashMap<CornerIndices, u32>,
}

impl Joiner {
    fn begin(&mut self, batch: Batch) -> MaterialRun {
        self.corners.clear();
        self.others = HashMap::new();
        let (positions, normals, uvs, colors, indices, lengths) = Default::default();
        let mut run = MaterialRun { positions, normals, uvs, colors, indices, lengths, ..batch.run };
        self.append(batch, &mut run);
        run
    }

    fn append(&mut self, Batch { run: batch, corners }: Batch, run: &mut MaterialRun) {
        let renumber = |(within, corner): (usize, CornerIndices)| {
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
    fn vertex(&mut self, corner: CornerIndices) -> u32 {
        let next = self.corners.len() as u32;
        let first = &mut self.first_uses[corner[POSITIONS] as usize];
        match self.corners.get(*first as usize).filter(|known| known[POSITIONS] == corner[POSITIONS]) {
            Some(&known) if known != corner => return *self.others.entry(corner).or_insert(next),
            Some(_) => {}
            None => *first = next,
        }
        *first
    }
}
