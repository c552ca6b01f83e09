//! Meshes of triangles as model files.

use std::io::{Result, Write};

use rastile::{Mesh, glam::Vec3};

/// OBJ text, with the mesh's normals and texture coordinates or with only its positions.
pub fn obj(mesh: &Mesh, has_attributes: bool) -> Result<Vec<u8>> {
    let mut file = Vec::new();
    for Vec3 { x, y, z } in mesh.positions() {
        writeln!(file, "v {x:.6} {y:.6} {z:.6}")?;
    }
    if has_attributes {
        mesh.uvs().into_iter().flatten().try_for_each(|uv| writeln!(file, "vt {:.6} {:.6}", uv.x, uv.y))?;
        for Vec3 { x, y, z } in mesh.normals().into_iter().flatten() {
            writeln!(file, "vn {x:.4} {y:.4} {z:.4}")?;
        }
    }
    for corners in mesh.primitives() {
        let [a, b, c] = [0, 1, 2].map(|corner| corners[corner] + 1);
        if has_attributes {
            writeln!(file, "f {a}/{a}/{a} {b}/{b}/{b} {c}/{c}/{c}")
        } else {
            writeln!(file, "f {a} {b} {c}")
        }?;
    }
    Ok(file)
}

/// Binary STL: a header, a count, and for each triangle a normal, its corners and two spare bytes.
pub fn stl(mesh: &Mesh) -> Vec<u8> {
    const HEADER_BYTES: usize = 80;
    let (positions, mut file) = (Vec::from_iter(mesh.positions()), vec![0; HEADER_BYTES]);
    file.extend((mesh.primitive_count() as u32).to_le_bytes());
    for corners in mesh.primitives() {
        let vectors = [Vec3::ZERO].into_iter().chain(corners.iter().map(|&index| positions[index as usize]));
        file.extend(vectors.flat_map(|vector| vector.to_array()).flat_map(f32::to_le_bytes).chain([0; 2]));
    }
    file
}

/// Binary PLY.
pub fn ply(mesh: &Mesh) -> Vec<u8> {
    let header = format!(
        "ply\nformat binary_little_endian 1.0\nelement vertex {}\nproperty float x\nproperty float y\nproperty float z\n\
         element face {}\nproperty list uchar int vertex_indices\nend_header\n",
        mesh.positions().len(),
        mesh.primitive_count()
    );
    let vertices = mesh.positions().flat_map(|position| position.to_array()).flat_map(f32::to_le_bytes);
    let faces = mesh
        .primitives()
        .flat_map(|corners| [3].into_iter().chain(corners.iter().flat_map(|index| index.to_le_bytes())));
    header.bytes().chain(vertices).chain(faces).collect()
}
