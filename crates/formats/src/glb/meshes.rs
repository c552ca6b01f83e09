//! Meshes as accessors, and parts as nodes.

use std::{collections::HashMap, sync::Arc};

use glam::{DAffine3, DMat3, DQuat, Vec2, Vec3, Vec4};
use gltf_json::{accessor, buffer, mesh};
use rastile_scene::{Material, Mesh, Part, Topology, UvSet};
use serde_json::{Value, json};

use super::{Builder, materials::Numbers, node};

/// Adds each mesh once, and returns a node for each part.
pub(super) fn add(file: &mut Builder, parts: &[Part], materials: &Numbers) -> Vec<Value> {
    let (mut primitives, mut meshes) = (HashMap::new(), HashMap::new());
    let add_part = |part: &Part| {
        let mesh = Arc::as_ptr(&part.mesh);
        let material = materials[&Arc::as_ptr(&part.material)];
        let mesh = *meshes.entry((mesh, material)).or_insert_with(|| {
            let used = UsedAttributes::of(&part.material);
            let mut primitive =
                primitives.entry((mesh, used)).or_insert_with(|| primitive(file, &part.mesh, used)).clone();
            primitive["material"] = json!(material);
            file.add("meshes", json!({ "primitives": [primitive] }))
        });
        placed(file, mesh, part.transform.as_daffine3())
    };
    parts.iter().filter(|part| part.mesh.primitive_count() > 0).map(add_part).collect()
}

/// A node's transform may not shear, so one that does is split between two nodes: M = (M V) Vᵀ, with the rotation V that
/// makes the columns of M V perpendicular (Hestenes 1958).
fn placed(file: &mut Builder, mesh: usize, transform: DAffine3) -> Value {
    const SWEEPS: usize = 8;
    const LEAST_COSINE: f64 = 1e-6;
    let mut turn = DQuat::IDENTITY;
    for axis in (0..3).cycle().take(3 * SWEEPS) {
        let columns = transform.matrix3 * DMat3::from_quat(turn);
        let (one, other) = (columns.col((axis + 1) % 3), columns.col((axis + 2) % 3));
        if one.dot(other).abs() > LEAST_COSINE * one.length() * other.length() {
            // The smaller of the two angles that would do keeps the columns in their order, so that every pair meets.
            let angle = libm::atan(2.0 * one.dot(other) / (one.length_squared() - other.length_squared())) / 2.0;
            turn = (turn * DQuat::from_axis_angle(DMat3::IDENTITY.col(axis), angle)).normalize();
        }
    }
    let mut outer = node(transform * DAffine3::from_quat(turn));
    if turn == DQuat::IDENTITY {
        outer["mesh"] = json!(mesh);
    } else {
        outer["children"] = json!([file.add("nodes", json!({ "mesh": mesh, "rotation": turn.inverse() }))]);
    }
    outer
}

/// The attributes that are written only if a material reads them.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct UsedAttributes {
    uvs: bool,
    second_uvs: bool,
    tangents: bool,
}

impl UsedAttributes {
    fn of(material: &Material) -> Self {
        let uv_sets: Vec<UvSet> = material.maps().map(|(_, map)| map.uv_set).collect();
        Self {
            uvs: !uv_sets.is_empty(),
            second_uvs: uv_sets.contains(&UvSet::Second),
            tangents: material.normal_map.is_some(),
        }
    }
}

fn primitive(file: &mut Builder, mesh: &Mesh, used: UsedAttributes) -> Value {
    let flipped = |uv: Vec2| [uv.x, 1.0 - uv.y];
    let zeros = || std::iter::repeat_n(flipped(Vec2::ZERO), mesh.positions().len());
    let positions = vectors(file, mesh.positions().map(|position| position.to_array()));
    let accessor = &mut file.lists.entry("accessors").or_default()[positions];
    (accessor["min"], accessor["max"]) = (json!(mesh.bounds().min), json!(mesh.bounds().max));
    let mut attributes = json!({ "POSITION": positions });
    let mut add = |name: &str, accessor: Option<usize>| {
        accessor.into_iter().for_each(|accessor| attributes[name] = json!(accessor));
    };
    let unit = |normal: Vec3| normal.normalize_or(Vec3::Y).to_array();
    add("NORMAL", mesh.normals().map(|normals| vectors(file, normals.map(unit))));
    let uvs = mesh.uvs().map(|uvs| vectors(file, uvs.map(flipped)));
    add("TEXCOORD_0", uvs.or_else(|| used.uvs.then(|| vectors(file, zeros()))));
    add("COLOR_0", mesh.colors().map(|colors| vectors(file, colors.iter().map(|color| color.saturate().to_array()))));
    if used.second_uvs {
        let given =
            mesh.extras().map(|extras| vectors(file, extras.iter().map(|extra| flipped(Vec2::new(extra.x, extra.y)))));
        add("TEXCOORD_1", given.or_else(|| Some(vectors(file, zeros()))));
    }
    if used.tangents && mesh.normals().is_some() {
        let unit = |tangent: &Vec4| tangent.truncate().normalize_or(Vec3::X).extend(tangent.w.signum()).to_array();
        add("TANGENT", Some(vectors(file, mesh.tangents().iter().map(unit))));
    }
    let mode = match mesh.topology() {
        Topology::Points => mesh::POINTS,
        Topology::Lines => mesh::LINES,
        Topology::Triangles => mesh::TRIANGLES,
    };
    json!({ "attributes": attributes, "indices": indices(file, mesh), "mode": mode })
}

/// Adds an accessor of floats, and returns its index.
fn vectors<const N: usize>(file: &mut Builder, values: impl ExactSizeIterator<Item = [f32; N]>) -> usize {
    let mut accessor = json!({ "count": values.len(), "type": format!("VEC{N}"), "componentType": accessor::FLOAT });
    let write = |bytes: &mut Vec<u8>| {
        values.for_each(|vector| bytes.extend_from_slice(vector.map(f32::to_le_bytes).as_flattened()));
    };
    accessor["bufferView"] = json!(file.add_view(Some(buffer::ARRAY_BUFFER), write));
    file.add("accessors", accessor)
}

fn indices(file: &mut Builder, mesh: &Mesh) -> usize {
    // The greatest value of each type is kept for restarting a strip.
    let is_short = mesh.positions().len() <= usize::from(u16::MAX);
    let (component, length) = if is_short { (accessor::UNSIGNED_SHORT, 2) } else { (accessor::UNSIGNED_INT, 4) };
    let write = |bytes: &mut Vec<u8>| {
        mesh.primitives().flatten().for_each(|index| bytes.extend_from_slice(&index.to_le_bytes()[..length]));
    };
    let view = file.add_view(Some(buffer::ELEMENT_ARRAY_BUFFER), write);
    let count = mesh.primitive_count() * mesh.topology().corners();
    file.add("accessors", json!({ "bufferView": view, "componentType": component, "count": count, "type": "SCALAR" }))
}
