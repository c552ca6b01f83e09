//! Built-in meshes, centred on the origin and reaching 1 along each axis.

use std::f64::consts::{PI, TAU};

use glam::{DVec3, Vec2, Vec3};

use crate::{Mesh, MeshBuilder};

/// The most slices that a sphere or a side of a sheet may have: 67 million triangles for a sphere.
pub const MAX_SLICES: u32 = 8192;

/// The sides of each half of a quad that are not its diagonal; see [`MeshBuilder::polygon_edges`].
const QUAD_EDGES: [u8; 2] = [0b011, 0b110];

/// A square in the plane y = 0 that faces up.
pub fn plane() -> Mesh {
    sheet(1)
}

/// The same square as [`plane`], cut into `slices` × `slices` quads for a vertex shader to move. `slices` is held
/// between 1 and [`MAX_SLICES`].
pub fn sheet(slices: u32) -> Mesh {
    let slices = slices.clamp(1, MAX_SLICES);
    let mut surface = Surface::default();
    surface.add_grid([slices; 2], |u, v| (Vec3::new(2.0 * u as f32 - 1.0, 0.0, 1.0 - 2.0 * v as f32), Vec3::Y));
    surface.into_mesh()
}

/// A cube with the whole texture on each face.
pub fn cube() -> Mesh {
    use Vec3 as V;
    let mut surface = Surface::default();
    for (right, up) in [(V::X, V::Y), (V::NEG_X, V::Y), (V::NEG_Z, V::Y), (V::Z, V::Y), (V::X, V::NEG_Z), (V::X, V::Z)]
    {
        let normal = right.cross(up);
        surface
            .add_grid([1, 1], |u, v| (normal + right * (2.0 * u as f32 - 1.0) + up * (2.0 * v as f32 - 1.0), normal));
    }
    surface.into_mesh()
}

/// A sphere of `slices` × `slices / 2` quads, with its poles on the Y axis. `slices` is held between 4 and
/// [`MAX_SLICES`].
pub fn sphere(slices: u32) -> Mesh {
    let slices = slices.clamp(4, MAX_SLICES);
    let mut surface = Surface::default();
    surface.add_grid([slices, slices / 2], |u, v| {
        // Exact zeros and a seam at u = 0 make the vertices at the poles and along the seam coincide.
        let (ring, height) = (libm::sin(PI * (v % 1.0)), -libm::cos(PI * v));
        let (east, south) = libm::sincos(TAU * (u % 1.0));
        let point = DVec3::new(ring * east, height, ring * south).as_vec3() + 0.0;
        (point, point)
    });
    surface.into_mesh()
}

#[derive(Default)]
struct Surface {
    positions: Vec<Vec3>,
    normals: Vec<Vec3>,
    uvs: Vec<Vec2>,
    indices: Vec<u32>,
    polygon_edges: Vec<u8>,
}

impl Surface {
    /// Adds quads over the unit square of texture coordinates, each cut along its diagonal of rising u and v.
    fn add_grid(&mut self, [columns, rows]: [u32; 2], position_and_normal: impl Fn(f64, f64) -> (Vec3, Vec3)) {
        let first = self.positions.len() as u32;
        for row in 0..=rows {
            for column in 0..=columns {
                let (u, v) = (f64::from(column) / f64::from(columns), f64::from(row) / f64::from(rows));
                let (position, normal) = position_and_normal(u, v);
                self.positions.push(position);
                self.normals.push(normal);
                self.uvs.push(Vec2::new(u as f32, v as f32));
            }
        }
        for row in 0..rows {
            for column in 0..columns {
                let corner = first + row * (columns + 1) + column;
                let above = corner + columns + 1;
                self.add_quad([corner, corner + 1, above + 1, above]);
            }
        }
    }

    /// A quad with two corners at a pole is one triangle.
    fn add_quad(&mut self, [a, b, c, d]: [u32; 4]) {
        let coincide = |one: u32, other: u32| self.positions[one as usize] == self.positions[other as usize];
        let kept = [!coincide(a, b), !coincide(c, d)];
        for (half, triangle) in [[a, b, c], [a, c, d]].into_iter().enumerate().filter(|&(half, _)| kept[half]) {
            self.indices.extend(triangle);
            self.polygon_edges.push(if kept[1 - half] { QUAD_EDGES[half] } else { MeshBuilder::ALL_EDGES });
        }
    }

    fn into_mesh(self) -> Mesh {
        let builder = Mesh::triangles(self.positions).indices(self.indices).normals(self.normals).uvs(self.uvs);
        builder.polygon_edges(self.polygon_edges).build().expect("a grid of finite points is a valid mesh")
    }
}
