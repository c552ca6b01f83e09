//! Polygons whose corners each have attributes of their own, gathered into one mesh for each material.
//!
//! Corners that agree in everything share a vertex. The vertices at one position are chained together, so finding an
//! equal one takes no hashing.

use std::collections::BTreeMap;

use glam::{Vec2, Vec3, Vec4};
use rastile_scene::Topology;

use super::{RawMesh, RawVertices, polygon::Triangulation};

/// Only this many of the latest vertices at a position are compared, which keeps the tip of a cone linear.
const MOST_COMPARED: usize = 12;

const NO_VERTEX: u32 = u32::MAX;

/// A corner of a polygon. An attribute that the file lacks keeps the value that [`at`](Self::at) gives it.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Corner {
    /// Its number among the positions, which must be in range.
    pub(super) position: u32,
    pub(super) normal: Vec3,
    pub(super) uv: Vec2,
    /// Linear.
    pub(super) color: Vec4,
}

impl Corner {
    /// What a corner takes at most, from here to the built mesh. Readers claim it from the memory budget.
    pub(super) const BYTES: usize = 2 * size_of::<Self>();

    pub(super) fn at(position: u32) -> Self {
        Self { position, normal: Vec3::ZERO, uv: Vec2::ZERO, color: Vec4::ONE }
    }
}

/// The polygons, lines and points over one list of positions, by a key such as their material.
pub(super) struct Faces<'a, K> {
    positions: &'a [Vec3],
    /// For each position, the batch and the vertex that it last became.
    latest: Vec<(usize, u32)>,
    /// The number of the batch for each key and count of corners, where polygons count as three.
    numbers: BTreeMap<(K, usize), usize>,
    batches: Vec<Batch>,
    /// The vertices of the polygon that is being added.
    polygon: Vec<u32>,
}

#[derive(Default)]
struct Batch {
    vertices: Vec<Corner>,
    positions: Vec<Vec3>,
    /// For each vertex, the one before it at the same position.
    previous: Vec<u32>,
    primitives: Triangulation,
}

/// The mesh of one key.
pub(super) struct Gathered<K> {
    pub(super) key: K,
    pub(super) mesh: RawMesh,
    /// For each vertex, the number of its position.
    #[cfg(feature = "fbx")]
    pub(super) sources: Vec<u32>,
}

impl<'a, K: Ord> Faces<'a, K> {
    pub(super) fn over(positions: &'a [Vec3]) -> Self {
        let latest = vec![(0, NO_VERTEX); positions.len()];
        Self { positions, latest, numbers: BTreeMap::new(), batches: Vec::new(), polygon: Vec::new() }
    }

    /// Adds a polygon, or a line if there are two corners, or a point if there is one.
    pub(super) fn add(&mut self, key: K, corners: &[Corner]) {
        if corners.is_empty() {
            return;
        }
        let number = *self.numbers.entry((key, corners.len().min(3))).or_insert_with(|| {
            self.batches.push(Batch::default());
            self.batches.len() - 1
        });
        let batch = &mut self.batches[number];
        self.polygon.clear();
        for corner in corners {
            let latest = &mut self.latest[corner.position as usize];
            let head = if latest.0 == number { latest.1 } else { NO_VERTEX };
            self.polygon.push(batch.find(corner, head).unwrap_or_else(|| {
                *latest = (number, batch.vertices.len() as u32);
                batch.vertices.push(*corner);
                batch.positions.push(self.positions[corner.position as usize]);
                batch.previous.push(head);
                latest.1
            }));
        }
        match corners.len() {
            1 | 2 => batch.primitives.indices.extend(&self.polygon),
            _ => batch.primitives.add_polygon(&self.polygon, &batch.positions),
        }
    }

    /// The meshes, in the order of their keys. `place` is [`RawMesh::place`].
    pub(super) fn into_meshes(mut self, place: usize) -> Vec<Gathered<K>> {
        let gathered = |((key, corner_count), number): ((K, usize), usize)| {
            let Batch { vertices, positions, primitives, .. } = std::mem::take(&mut self.batches[number]);
            let attributes = RawVertices {
                positions,
                normals: attribute(&vertices, |corner| corner.normal),
                uvs: attribute(&vertices, |corner| corner.uv),
                colors: attribute(&vertices, |corner| corner.color),
                ..RawVertices::default()
            };
            let mesh = match corner_count {
                1 => RawMesh::new(Topology::Points, attributes, Some(primitives.indices)),
                2 => RawMesh::new(Topology::Lines, attributes, Some(primitives.indices)),
                _ => RawMesh::of_polygons(attributes, primitives),
            };
            Gathered {
                key,
                mesh: RawMesh { place: place as u64, ..mesh },
                #[cfg(feature = "fbx")]
                sources: vertices.iter().map(|vertex| vertex.position).collect(),
            }
        };
        self.numbers.into_iter().map(gathered).collect()
    }
}

impl Batch {
    /// A vertex that equals `corner`, in the chain that begins at `head`.
    fn find(&self, corner: &Corner, head: u32) -> Option<u32> {
        let chain = std::iter::successors(Some(head), |&vertex| self.previous.get(vertex as usize).copied());
        let mut vertices = chain.take_while(|&vertex| vertex != NO_VERTEX).take(MOST_COMPARED);
        vertices.find(|&vertex| self.vertices[vertex as usize] == *corner)
    }
}

/// One attribute of every vertex, unless they all lack it.
fn attribute<T: PartialEq>(vertices: &[Corner], get: fn(&Corner) -> T) -> Option<Vec<T>> {
    let lacking = get(&Corner::at(0));
    vertices.iter().any(|vertex| get(vertex) != lacking).then(|| vertices.iter().map(get).collect())
}
