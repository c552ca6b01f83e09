//! Vertices and primitives as a file gives them, mended and built into meshes.

use glam::{Vec2, Vec3, Vec4};
use rastile_math::color::srgb_to_linear;
use rastile_scene::{Mesh, MeshBuilder, Topology};

use super::{Reading, polygon::Triangulation};
use crate::{Cause, Problem, parallel};

/// What [`MeshBuilder`] takes, except that any number may be a NaN or an infinity.
pub(super) struct RawMesh {
    pub(super) topology: Topology,
    pub(super) vertices: RawVertices,
    /// They must be in range. Without them, the vertices are taken in order.
    pub(super) indices: Option<Vec<u32>>,
    pub(super) polygon_edges: Option<Vec<u8>>,
    pub(super) crease_angle: Option<f32>,
}

/// Attributes, with one value for each position.
#[derive(Clone, Default)]
pub(super) struct RawVertices {
    pub(super) positions: Vec<Vec3>,
    pub(super) normals: Option<Vec<Vec3>>,
    pub(super) uvs: Option<Vec<Vec2>>,
    pub(super) colors: Option<Vec<Vec4>>,
    pub(super) extras: Option<Vec<Vec4>>,
    pub(super) tangents: Option<Vec<Vec4>>,
}

impl RawVertices {
    /// A copy of each of `vertices` in turn.
    pub(super) fn picked(&self, vertices: &[u32]) -> Self {
        fn pick<T: Copy>(values: &[T], vertices: &[u32]) -> Vec<T> {
            vertices.iter().map(|&vertex| values[vertex as usize]).collect()
        }
        let [colors, extras, tangents] =
            [&self.colors, &self.extras, &self.tangents].map(|values| Some(pick(values.as_ref()?, vertices)));
        Self {
            positions: pick(&self.positions, vertices),
            normals: self.normals.as_ref().map(|normals| pick(normals, vertices)),
            uvs: self.uvs.as_ref().map(|uvs| pick(uvs, vertices)),
            colors,
            extras,
            tangents,
        }
    }
}

impl RawMesh {
    pub(super) fn new(topology: Topology, vertices: RawVertices, indices: Option<Vec<u32>>) -> Self {
        Self { topology, vertices, indices, polygon_edges: None, crease_angle: None }
    }

    pub(super) fn of_polygons(vertices: RawVertices, triangles: Triangulation) -> Self {
        let polygon_edges = Some(triangles.polygon_edges);
        Self { polygon_edges, ..Self::new(Topology::Triangles, vertices, Some(triangles.indices)) }
    }

    /// Gives each corner a vertex of its own, so that faces may differ in any attribute.
    pub(super) fn unshare_vertices(&mut self) {
        if let Some(indices) = self.indices.take() {
            self.vertices = self.vertices.picked(&indices);
        }
    }

    /// The mesh, unless nothing is left to draw.
    pub(super) fn build(mut self, reading: &Reading) -> Result<Option<Mesh>, Cause> {
        self.mend(reading);
        let mesh = self.into_builder().build().map_err(Cause::invalid)?;
        Ok(Some(mesh).filter(|mesh| mesh.primitive_count() > 0))
    }

    fn mend(&mut self, reading: &Reading) {
        let RawVertices { positions, normals, uvs, colors, extras, tangents } = &mut self.vertices;
        let replaced = [
            ("a normal", replace_not_finite(normals, Vec3::is_finite, Vec3::ZERO)),
            ("a texture coordinate", replace_not_finite(uvs, Vec2::is_finite, Vec2::ZERO)),
            ("a texture coordinate", replace_not_finite(extras, Vec4::is_finite, Vec4::ZERO)),
            ("a colour", replace_not_finite(colors, Vec4::is_finite, Vec4::ONE)),
            ("a tangent", replace_not_finite(tangents, Vec4::is_finite, Vec3::X.extend(1.0))),
        ];
        replaced.into_iter().for_each(|(attribute, count)| reading.warn(Problem::NotFinite, count, attribute));

        // A normal cannot be generated for a line or a point, so if one lacks its normal they are all drawn unlit.
        if self.topology != Topology::Triangles {
            normals.take_if(|normals| normals.contains(&Vec3::ZERO));
        }
        let lost = positions.iter().filter(|position| !position.is_finite()).count();
        if lost > 0 {
            match self.drop_lost_primitives() {
                0 => reading.warn(Problem::NotFinite, lost, "an unused position"),
                dropped => reading.warn(Problem::DroppedElement, dropped, "a corner is not finite"),
            }
        }
    }

    /// Drops the primitives that have a corner which is not finite, and says how many they were.
    fn drop_lost_primitives(&mut self) -> usize {
        let positions = &mut self.vertices.positions;
        let corners = self.topology.corners();
        let indices = self.indices.get_or_insert_with(|| (0..positions.len() as u32).collect());
        let is_whole = |primitive: &[u32]| primitive.iter().all(|&vertex| positions[vertex as usize].is_finite());
        let kept: Vec<bool> = indices.chunks(corners).map(is_whole).collect();
        retain_runs(indices, &kept, corners);
        self.polygon_edges.iter_mut().for_each(|edges| retain_runs(edges, &kept, 1));
        positions.iter_mut().filter(|position| !position.is_finite()).for_each(|position| *position = Vec3::ZERO);
        kept.iter().filter(|&&kept| !kept).count()
    }

    fn into_builder(self) -> MeshBuilder {
        fn with<T>(mesh: MeshBuilder, values: Option<T>, set: fn(MeshBuilder, T) -> MeshBuilder) -> MeshBuilder {
            values.into_iter().fold(mesh, set)
        }
        let RawVertices { positions, normals, uvs, colors, extras, tangents } = self.vertices;
        let mut mesh = match self.topology {
            Topology::Points => Mesh::points(positions),
            Topology::Lines => Mesh::lines(positions),
            Topology::Triangles => Mesh::triangles(positions),
        };
        mesh = with(mesh, self.indices, MeshBuilder::indices);
        mesh = with(mesh, normals, MeshBuilder::normals);
        mesh = with(mesh, uvs, MeshBuilder::uvs);
        mesh = with(mesh, colors, MeshBuilder::colors);
        mesh = with(mesh, extras, MeshBuilder::extras);
        mesh = with(mesh, tangents, MeshBuilder::tangents);
        mesh = with(mesh, self.crease_angle, MeshBuilder::crease_angle);
        with(mesh, self.polygon_edges, MeshBuilder::polygon_edges)
    }
}

/// Returns how many values were replaced.
fn replace_not_finite<T: Copy>(values: &mut Option<Vec<T>>, is_finite: fn(T) -> bool, stand_in: T) -> usize {
    values.iter_mut().flatten().filter(|value| !is_finite(**value)).map(|value| *value = stand_in).count()
}

/// Keeps each run of `length` values for which `kept` is true.
fn retain_runs<T: Copy>(values: &mut Vec<T>, kept: &[bool], length: usize) {
    *values = values.chunks(length).zip(kept).filter(|&(_, &kept)| kept).flat_map(|(run, _)| run).copied().collect();
}

/// Turns sRGB colours, whose white is 1, into linear ones. Alpha is linear already.
pub(super) fn decode_colors(colors: &mut [Vec4]) {
    const COLORS_PER_TASK: usize = 1 << 12;
    let decode = |color: &mut Vec4| *color = color.truncate().saturate().map(srgb_to_linear).extend(color.w);
    let decode_all = |colors: &mut [Vec4]| colors.iter_mut().filter(|color| color.is_finite()).for_each(decode);
    parallel::map(colors.chunks_mut(COLORS_PER_TASK), decode_all).for_each(drop);
}
