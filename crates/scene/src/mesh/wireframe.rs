//! The edges of a mesh's polygons, as a mesh of lines.

use glam::Vec3;
use rastile_math::simd::{LANES, Lanes};
use rayon::prelude::*;

use super::{
    builder::MeshBuilder,
    meshlets::position_lanes,
    storage::{Mesh, made_once},
    vertex::{Topology, position_key},
};

impl Mesh {
    /// The edges of a triangle mesh's polygons.
    #[inline]
    pub(crate) fn wireframe(&self) -> &Mesh {
        made_once(&self.wireframe, || edges_of(self))
    }
}

/// Each edge once, whichever faces share it, with the normals of those faces so that it is culled with them.
fn edges_of(mesh: &Mesh) -> Mesh {
    let position = |vertex: u32| mesh.vertices[vertex as usize].position();
    let mut sides = Vec::new();
    for (corners, shown) in mesh.primitives().zip(mesh.polygon_edges()) {
        let normal = face_normal([0, 1, 2].map(|corner| position(corners[corner])));
        for side in (0..3).filter(|side| shown >> side & 1 == 1) {
            let mut ends = [corners[side], corners[(side + 1) % 3]].map(|end| (position_key(position(end)), end));
            ends.sort_unstable();
            sides.push((ends.map(|(key, _)| key), ends.map(|(_, vertex)| vertex), normal));
        }
    }
    sides.par_sort_by_key(|&(key, ..)| key);

    // An edge of more than two faces is drawn once for each pair.
    let edges = sides.chunk_by(|one, other| one.0 == other.0).flat_map(|sides| sides.chunks(2));
    let (indices, faces): (Vec<[u32; 2]>, Vec<[Vec3; 2]>) =
        edges.map(|pair| (pair[0].1, [pair[0].2, pair[pair.len() - 1].2])).unzip();
    let builder = MeshBuilder { indices: Some(indices.into_flattened()), ..mesh.attributes(Topology::Lines) };
    let mut wireframe = Mesh::with_meshlets(builder, mesh.connectivity.welding);
    let order = &wireframe.connectivity.primitive_sources;
    wireframe.meshlets.edge_faces =
        order.as_chunks::<LANES>().0.iter().map(|edges| face_lanes(edges, &faces)).collect();
    wireframe
}

fn face_lanes(edges: &[u32; LANES], faces: &[[Vec3; 2]]) -> [[Lanes<f32>; 3]; 2] {
    [0, 1].map(|side| position_lanes(edges, |edge| faces.get(edge).map_or(Vec3::ZERO, |normals| normals[side])))
}

/// The unit normal of a triangle's front, or zero if it has no area.
fn face_normal([a, b, c]: [Vec3; 3]) -> Vec3 {
    (b - a).as_dvec3().cross((c - a).as_dvec3()).normalize_or_zero().as_vec3()
}
