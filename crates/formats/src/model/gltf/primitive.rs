//! One primitive's vertices and corners.

use glam::Vec4;
use gltf_json::{
    mesh::{Mode, Primitive, Semantic},
    validation::Checked,
};
use rastile_scene::Topology;

use super::{Accessor, AttributeReader, GltfFile, accessor::Selection, known, pose};
use crate::{
    Cause, Problem, memory,
    model::geometry::{RawMesh, renumber},
};

/// `uv_sets` are the texture coordinates that the material reads. A primitive without positions draws nothing.
pub(super) fn read(
    primitive: &Primitive,
    is_skinned: bool,
    uv_sets: &[u32],
    source: &GltfFile,
) -> Result<Option<RawMesh>, Cause> {
    let Some(positions) = primitive.attributes.get(&Checked::Valid(Semantic::Positions)) else {
        source.reading.warn(Problem::DroppedElement, 1, "a primitive has no positions");
        return Ok(None);
    };
    let corners = corners(primitive, Accessor::open(positions.value(), 3, source)?.count, source)?;
    let (topology, mut indices) = listed(known(&primitive.mode, "mode")?, corners);
    let spare = indices.len() % topology.corners();
    indices.truncate(indices.len() - spare);
    if source.is_cut_short {
        let held = vertices_held(primitive, source)?;
        let whole =
            indices.chunks(topology.corners()).filter(|corners| corners.iter().all(|&vertex| (vertex as usize) < held));
        indices = whole.flatten().copied().collect();
    } else {
        source.reading.warn(Problem::DroppedElement, spare.min(1), "a primitive ends before its last corner");
    }
    let attributes = AttributeReader { primitive, used: select(&mut indices), source };
    let _claim = memory::claim(attributes.used.len() * primitive.attributes.len() * size_of::<Vec4>(), "its geometry")?;
    let mut vertices = attributes.vertices(uv_sets)?;
    vertices.targets = pose::morph_targets(&attributes);
    if is_skinned {
        vertices.influences = pose::influences(&attributes)?;
    }
    // glTF demands flat normals where there are none.
    Ok(Some(RawMesh { crease_angle: Some(0.0), ..RawMesh::new(topology, vertices, Some(indices)) }))
}

fn corners(primitive: &Primitive, vertex_count: usize, source: &GltfFile) -> Result<Vec<u32>, Cause> {
    let Some(index) = primitive.indices else { return Ok((0..vertex_count as u32).collect()) };
    let indices = Accessor::open(index.value(), 1, source)?;
    let corners = indices.first(indices.count, |[index]| index as u32);
    match corners.iter().max().filter(|&&last| last as usize >= vertex_count && !source.is_cut_short) {
        Some(last) => {
            Err(Cause::Invalid(format!("accessor {index} names vertex {last}, but there are {vertex_count}")))
        }
        None => Ok(corners),
    }
}

/// How many vertices have all their attributes, in a file that is cut short.
fn vertices_held(primitive: &Primitive, source: &GltfFile) -> Result<usize, Cause> {
    let mut counts = primitive.attributes.values().map(|index| Ok(Accessor::open(index.value(), 1, source)?.count));
    counts.try_fold(usize::MAX, |least, count: Result<usize, Cause>| Ok(least.min(count?)))
}

/// The vertices to read, along which the corners are then counted. Primitives often share one long accessor, and each
/// must read only its own share of it: a stretch, or vertices from all over it.
fn select(corners: &mut [u32]) -> Selection {
    let first = corners.iter().copied().min().unwrap_or(0);
    let span = first as usize..corners.iter().max().map_or(0, |&last| last as usize + 1);
    if span.len() > corners.len() {
        return Selection::Listed(renumber(corners));
    }
    corners.iter_mut().for_each(|corner| *corner -= first);
    Selection::Span(span)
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
