//! One primitive's vertices and corners.

use std::ops::Range;

use glam::{DVec3, DVec4, Mat4, Vec2};
use gltf::json::{
    self,
    mesh::{Mode, Primitive, Semantic},
    validation::Checked,
};
use rastile_scene::Topology;

use super::{
    Source,
    accessor::Accessor,
    known,
    pose::{self, Pose},
};
use crate::{
    Cause, Problem,
    model::geometry::{Geometry, Vertices},
};

/// `uv_sets` are the texture coordinates that the material reads. A primitive without positions draws nothing.
pub(super) fn read(
    primitive: &Primitive,
    pose: &Pose,
    joints: &[Mat4],
    uv_sets: &[u32],
    source: &Source,
) -> Result<Option<Geometry>, Cause> {
    let Some(positions) = primitive.attributes.get(&Checked::Valid(Semantic::Positions)) else {
        source.reading.warn(Problem::DroppedElement, 1, "a primitive has no positions");
        return Ok(None);
    };
    let (corners, used) = corners(primitive, Accessor::open(positions.value(), 3, source)?.count, source)?;
    let attributes = Attributes { primitive, used, source };
    let mut vertices = attributes.vertices(uv_sets)?;
    pose.morph(&mut vertices, &attributes)?;
    pose::skin(&mut vertices, joints, &attributes)?;
    let (topology, mut indices) = listed(known(&primitive.mode, "mode")?, corners);
    let spare = indices.len() % topology.corners();
    source.reading.warn(Problem::DroppedElement, spare.min(1), "a primitive ends before its last corner");
    indices.truncate(indices.len() - spare);
    Ok(Some(Geometry::new(topology, vertices, Some(indices))))
}

/// The vertices that the corners span, and the corners counted from the first of them. Primitives often share one
/// long accessor, and each then reads only its own stretch.
fn corners(primitive: &Primitive, vertex_count: usize, source: &Source) -> Result<(Vec<u32>, Range<usize>), Cause> {
    let Some(indices) = primitive.indices else { return Ok(((0..vertex_count as u32).collect(), 0..vertex_count)) };
    let mut corners = Accessor::open(indices.value(), 1, source)?.all(|[index]| index as u32);
    let (first, last) = (corners.iter().copied().min().unwrap_or(0), corners.iter().copied().max());
    let end = last.map_or(0, |last| last as usize + 1);
    if end > vertex_count {
        return Err(Cause::Invalid(format!(
            "accessor {indices} names vertex {}, but there are {vertex_count}",
            end - 1
        )));
    }
    corners.iter_mut().for_each(|corner| *corner -= first);
    Ok((corners, first as usize..end))
}

/// Strips, loops and fans as separate primitives, wound as the specification says.
fn listed(mode: Mode, corners: Vec<u32>) -> (Topology, Vec<u32>) {
    let strip = || corners.windows(2).flatten().copied();
    match mode {
        Mode::Points => (Topology::Points, corners),
        Mode::Lines => (Topology::Lines, corners),
        Mode::LineStrip => (Topology::Lines, strip().collect()),
        Mode::LineLoop => {
            (Topology::Lines, strip().chain(corners.last().copied()).chain(corners.first().copied()).collect())
        }
        Mode::Triangles => (Topology::Triangles, corners),
        Mode::TriangleStrip => {
            let triangle = |(at, three): (usize, &[u32])| [three[0], three[1 + at % 2], three[2 - at % 2]];
            (Topology::Triangles, corners.windows(3).enumerate().flat_map(triangle).collect())
        }
        Mode::TriangleFan => {
            (Topology::Triangles, corners.windows(2).skip(1).flat_map(|side| [side[0], side[1], corners[0]]).collect())
        }
    }
}

/// Reads a primitive's attributes for the vertices that it uses.
pub(super) struct Attributes<'a> {
    pub(super) primitive: &'a Primitive,
    pub(super) source: &'a Source<'a>,
    used: Range<usize>,
}

impl Attributes<'_> {
    fn vertices(&self, uv_sets: &[u32]) -> Result<Vertices, Cause> {
        let triple = |values| DVec3::from_array(values).as_vec3();
        let quad = |values| DVec4::from_array(values).as_vec4();
        // glTF's v runs down its images.
        let uv = |[u, v]: [f64; 2]| Vec2::new(u as f32, (1.0 - v) as f32);
        let second_uvs = |&set: &u32| self.read(Semantic::TexCoords(set), 2, |pair| uv(pair).extend(0.0).extend(0.0));
        let vertices = Vertices {
            positions: self.read(Semantic::Positions, 3, triple)?.unwrap_or_default(),
            normals: self.read(Semantic::Normals, 3, triple)?,
            uvs: self.read(Semantic::TexCoords(uv_sets.first().copied().unwrap_or(0)), 2, uv)?,
            colors: self.read(Semantic::Colors(0), 3, quad)?,
            extras: uv_sets.get(1).map(second_uvs).transpose()?.flatten(),
            tangents: self.read(Semantic::Tangents, 4, quad)?,
        };
        // Tangents mean nothing without the normals that they were made for.
        Ok(Vertices { tangents: vertices.tangents.filter(|_| vertices.normals.is_some()), ..vertices })
    }

    pub(super) fn read<T: Send, const N: usize>(
        &self,
        semantic: Semantic,
        least_width: usize,
        make: impl Fn([f64; N]) -> T + Sync,
    ) -> Result<Option<Vec<T>>, Cause> {
        self.read_accessor(self.primitive.attributes.get(&Checked::Valid(semantic)).copied(), least_width, make)
    }

    pub(super) fn read_accessor<T: Send, const N: usize>(
        &self,
        index: Option<json::Index<json::Accessor>>,
        least_width: usize,
        make: impl Fn([f64; N]) -> T + Sync,
    ) -> Result<Option<Vec<T>>, Cause> {
        let Some(index) = index else { return Ok(None) };
        let accessor = Accessor::open(index.value(), least_width, self.source)?;
        if accessor.count < self.used.end {
            return Err(Cause::Invalid(format!("accessor {index} has fewer elements than its primitive has vertices")));
        }
        Ok(Some(accessor.part(self.used.clone(), make)))
    }
}
