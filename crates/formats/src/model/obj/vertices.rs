//! From corners, which index three tables, to vertices, which have one number for all their attributes.

use glam::{Vec2, Vec3};

use super::contents::{Elements, Tables};
use crate::{model::RawVertices, parallel};

/// Whether the tables are a run's vertices already, as they are in most scans.
pub(super) fn are_tables(run: &[Elements], tables: &Tables) -> bool {
    let lengths = [tables.uvs.len(), tables.normals.len()];
    let is_aligned = |elements: &Elements| {
        let expected = |position: u32| lengths.map(|length| if length > 0 { position + 1 } else { 0 });
        elements.others.iter().zip(&elements.positions).all(|(&others, &position)| others == expected(position))
    };
    lengths.iter().all(|&length| length == 0 || length == tables.positions.len())
        && parallel::map(run, is_aligned).all(|is_aligned| is_aligned)
        && !tables.positions.iter().sum::<Vec3>().is_nan()
}

/// The vertices and the indices of a run whose [vertices are the tables](are_tables).
pub(super) fn of_tables(run: &[Elements], tables: Tables) -> (RawVertices, Vec<u32>) {
    let Tables { positions, colors, uvs, normals } = tables;
    let (colors, uvs, normals) = (unless_empty(colors), unless_empty(uvs), unless_empty(normals));
    let indices = parallel::concat(run, |elements| &elements.positions, |_, position| position);
    (RawVertices { positions, colors, uvs, normals, ..RawVertices::default() }, indices)
}

/// A vertex for each distinct corner of a run, and the indices.
pub(super) fn of_corners(run: &[Elements], tables: &Tables) -> (RawVertices, Vec<u32>) {
    let corner_count = run.iter().map(|elements| elements.positions.len()).sum();
    let mut distinct = DistinctCorners::for_positions(tables.positions.len().min(corner_count));
    let mut indices = Vec::with_capacity(corner_count);
    for Elements { positions, others, .. } in run {
        let corner = |(at, &position): (usize, &u32)| (position, others.get(at).copied().unwrap_or_default());
        indices.extend(positions.iter().enumerate().map(corner).map(|corner| distinct.number(corner)));
    }
    let corners = distinct.corners;
    let positions = || corners.iter().map(|&((position, _), _)| position as usize);
    let others = |table: usize| corners.iter().map(move |&((_, others), _)| (others[table] as usize).wrapping_sub(1));
    let vertices = RawVertices {
        positions: positions().map(|at| tables.positions[at]).collect(),
        colors: (!tables.colors.is_empty()).then(|| positions().map(|at| tables.colors[at]).collect()),
        uvs: picked(&tables.uvs, others(0), Vec2::ZERO),
        normals: picked(&tables.normals, others(1), Vec3::ZERO),
        ..RawVertices::default()
    };
    (vertices, indices)
}

fn unless_empty<T>(values: Vec<T>) -> Option<Vec<T>> {
    Some(values).filter(|values| !values.is_empty())
}

fn picked<T: Copy>(table: &[T], entries: impl Iterator<Item = usize>, missing: T) -> Option<Vec<T>> {
    (!table.is_empty()).then(|| entries.map(|entry| table.get(entry).copied().unwrap_or(missing)).collect())
}

/// A position's index, and those of a texture coordinate and a normal.
type Corner = (u32, [u32; 2]);

/// A chained hash table whose hash is the position's index. Most positions have one corner, and those on seams a few.
struct DistinctCorners {
    /// The number of the latest corner in each chain.
    latest: Vec<u32>,
    /// Each corner, with the one before it in its chain.
    corners: Vec<(Corner, u32)>,
}

impl DistinctCorners {
    fn for_positions(count: usize) -> Self {
        Self { latest: vec![u32::MAX; count.next_power_of_two()], corners: Vec::with_capacity(count) }
    }

    #[inline]
    fn number(&mut self, corner: Corner) -> u32 {
        /// Looking no further back keeps the work linear at a cone's tip, and at worst repeats a vertex.
        const LONGEST_SEARCH: usize = 32;
        let chain = corner.0 as usize & (self.latest.len() - 1);
        let mut number = self.latest[chain];
        for _ in 0..LONGEST_SEARCH {
            match self.corners.get(number as usize) {
                Some(&(known, _)) if known == corner => return number,
                Some(&(_, earlier)) => number = earlier,
                None => break,
            }
        }
        let number = self.corners.len() as u32;
        self.corners.push((corner, std::mem::replace(&mut self.latest[chain], number)));
        number
    }
}
