//! One primitive's vertices and corners.

use std::ops::Range;

use glam::Mat4;
use gltf_json::{
    mesh::{Mode, Primitive, Semantic},
    validation::Checked,
};
use rastile_scene::Topology;

use super::{Accessor, AttributeReader, GltfFile, MeshPose, known, pose};
use crate::{Cause, Problem, model::geometry::RawMesh};

/// `uv_sets` are the texture coordinates that the material reads. A primitive without positions draws nothing.
pub(super) fn read(
    primitive: &Primitive,
    pose: &MeshPose,
    joints: &[Mat4],
    uv_sets: &[u32],
    source: &GltfFile,
) -> Result<Option<RawMesh>, Cause> {
    let Some(positions) = primitive.attributes.get(&Checked::Valid(Semantic::Positions)) else {
        source.reading.warn(Problem::DroppedElement, 1, "a primitive has no positions");
        return Ok(None);
    };
    let (corners, used) = corners(primitive, Accessor::open(positions.value(), 3, source)?.count, source)?;
    let attributes = AttributeReader { primitive, used, source };
    let mut vertices = attributes.vertices(uv_sets)?;
    pose.morph(&mut vertices, &attributes)?;
    pose::skin(&mut vertices, joints, &attributes)?;
    let (topology, mut indices) = listed(known(&primitive.mode, "mode")?, corners);
    let spare = indices.len() % topology.corners();
    source.reading.warn(Problem::DroppedElement, spare.min(1), "a primitive ends before its last corner");
    indices.truncate(indices.len() - spare);
    Ok(Some(RawMesh::new(topology, vertices, Some(indices))))
}

/// The vertices that the corners span, and the corners counted from the first of them. Primitives often share one
/// long accessor, and each then reads only its own stretch.
fn corners(primitive: &Primitive, vertex_count: usize, source: &GltfFile) -> Result<(Vec<u32>, Range<usize>), Cause> {
    let Some(indices) = primitive.indices else { return Ok(((0..vertex_count as u32).collect(), 0..vertex_count)) };
    let mut corners = Accessor::open(indices.value(), 1, source)?.all(|[index]| index as u32);
    let first = corners.iter().copied().min().unwrap_or(0);
    let last = corners.iter().max().map(|&last| last as usize);
    if let Some(last) = last.filter(|&last| last >= vertex_count) {
        return Err(Cause::Invalid(format!("accessor {indices} names vertex {last}, but there are {vertex_count}")));
    }
    corners.iter_mut().for_each(|corner| *corner -= first);
    Ok((corners, first as usize..last.map_or(0, |last| last + 1)))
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
