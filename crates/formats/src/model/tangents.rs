//! MikkTSpace tangents, which glTF's normal maps are baked against.

use std::collections::HashMap;

use bevy_mikktspace::{Geometry, Ops, TangentSpace};
use glam::{Vec2, Vec3, Vec4};
use rastile_scene::{Topology, UvSet};

use super::RawMesh;

/// Gives tangents to a mesh that has normals and coordinates but none of its own. A vertex whose corners need different
/// ones, as on the seam of a mirrored map, is split.
pub(super) fn add(mesh: &mut RawMesh, uv_set: UvSet) {
    let vertices = &mesh.vertices;
    let uvs: Option<Vec<Vec2>> = match uv_set {
        UvSet::First => vertices.uvs.clone(),
        UvSet::Second => {
            vertices.extras.as_ref().map(|extras| extras.iter().map(|own| Vec2::new(own.x, own.y)).collect())
        }
    };
    let (Some(normals), Some(uvs), None, Topology::Triangles) =
        (&vertices.normals, uvs, &vertices.tangents, mesh.topology)
    else {
        return;
    };
    if !(vertices.positions.iter().chain(normals).all(|own| own.is_finite()) && uvs.iter().all(|uv| uv.is_finite())) {
        return;
    }
    let mut corners = Corners { mesh, normals, uvs, tangents: vec![None; mesh.corner_count()] };
    if bevy_mikktspace::generate_tangents::<_, SameEverywhere>(&mut corners).is_err() {
        return;
    }
    let own_vertex = |corner: usize| mesh.triangle(corner / 3)[corner % 3];
    let mut numbers = HashMap::new();
    let (mut sources, mut tangents) = (Vec::new(), Vec::new());
    let number_of = |(corner, tangent): (usize, Option<Vec4>)| {
        let vertex = own_vertex(corner);
        let tangent =
            tangent.unwrap_or_else(|| normals[vertex].normalize_or(Vec3::Z).any_orthonormal_vector().extend(1.0));
        *numbers.entry((vertex, tangent.to_array().map(f32::to_bits))).or_insert_with(|| {
            sources.push(vertex as u32);
            tangents.push(tangent);
            sources.len() as u32 - 1
        })
    };
    mesh.indices = Some(corners.tangents.into_iter().enumerate().map(number_of).collect());
    mesh.vertices = mesh.vertices.picked(&sources);
    mesh.vertices.tangents = Some(tangents);
}

struct Corners<'a> {
    mesh: &'a RawMesh,
    normals: &'a [Vec3],
    uvs: Vec<Vec2>,
    tangents: Vec<Option<Vec4>>,
}

struct SameEverywhere;

impl Ops for SameEverywhere {
    fn sqrt(value: f32) -> f32 {
        value.sqrt()
    }

    fn acos(value: f32) -> f32 {
        libm::acosf(value)
    }
}

impl Geometry<SameEverywhere> for Corners<'_> {
    fn num_faces(&self) -> usize {
        self.tangents.len() / 3
    }

    fn num_vertices_of_face(&self, _: usize) -> usize {
        3
    }

    fn position(&self, face: usize, corner: usize) -> [f32; 3] {
        self.mesh.vertices.positions[self.mesh.triangle(face)[corner]].into()
    }

    fn normal(&self, face: usize, corner: usize) -> [f32; 3] {
        self.normals[self.mesh.triangle(face)[corner]].normalize_or(Vec3::Z).into()
    }

    fn tex_coord(&self, face: usize, corner: usize) -> [f32; 2] {
        self.uvs[self.mesh.triangle(face)[corner]].into()
    }

    fn set_tangent(&mut self, space: Option<TangentSpace>, face: usize, corner: usize) {
        // The handedness is taken from the normal and not from the winding, which may be mended later.
        let normal = Vec3::from(self.normal(face, corner));
        let encode = |space: TangentSpace| {
            let tangent = Vec3::from(space.tangent());
            tangent.extend(if normal.cross(tangent).dot(space.bi_tangent().into()) < 0.0 { -1.0 } else { 1.0 })
        };
        self.tangents[3 * face + corner] = space.map(encode).filter(|tangent| tangent.is_finite());
    }
}
