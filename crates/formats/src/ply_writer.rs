//! An object's triangles as a binary PLY file.

use glam::Vec3;
use rastile_math::color::linear_to_srgb;
use rastile_scene::{Object, Topology};

use crate::{Cause, Error};

/// The triangles in the world, with their vertices' normals and plain colours. Textures, lines and points are left out.
pub fn encode_ply(object: &Object) -> Result<Vec<u8>, Error> {
    let (mut vertices, mut faces) = (Vec::new(), Vec::new());
    let (mut vertex_count, mut face_count) = (0, 0);
    for part in object.model.parts.iter().filter(|part| part.mesh.topology() == Topology::Triangles) {
        let transform = (object.transform * part.transform).as_daffine3();
        let for_normals = transform.matrix3.inverse().transpose();
        let normals = part.mesh.normals().into_iter().flatten();
        for (vertex, (position, normal)) in part.mesh.positions().zip(normals).enumerate() {
            let placed = [
                transform.transform_point3(position.as_dvec3()),
                (for_normals * normal.as_dvec3()).normalize_or_zero(),
            ];
            vertices
                .extend(placed.into_iter().flat_map(|vector| vector.as_vec3().to_array()).flat_map(f32::to_le_bytes));
            let color =
                part.material.diffuse * part.mesh.colors().map_or(Vec3::ONE, |colors| colors[vertex].truncate());
            vertices.extend((color.saturate().map(linear_to_srgb) * f32::from(u8::MAX)).round().as_u8vec3().to_array());
        }
        let first = vertex_count as u32;
        vertex_count += part.mesh.positions().len();
        Cause::check_limit(vertex_count, i32::MAX as usize, "vertices")?;
        // Mirroring would turn the faces inside out.
        let order = if transform.matrix3.determinant() < 0.0 { [0, 2, 1] } else { [0, 1, 2] };
        for corners in part.mesh.primitives() {
            faces.push(3);
            faces.extend(order.into_iter().flat_map(|corner| (first + corners[corner]).to_le_bytes()));
        }
        face_count += part.mesh.primitive_count();
    }
    Cause::check(face_count > 0, "the model has no triangles to write")?;
    let floats: String = ["x", "y", "z", "nx", "ny", "nz"].map(|name| format!("property float {name}\n")).concat();
    let bytes: String = ["red", "green", "blue"].map(|name| format!("property uchar {name}\n")).concat();
    let header = format!(
        "ply\nformat binary_little_endian 1.0\nelement vertex {vertex_count}\n{floats}{bytes}\
         element face {face_count}\nproperty list uchar int vertex_indices\nend_header\n"
    );
    Ok([header.into_bytes(), vertices, faces].concat())
}
