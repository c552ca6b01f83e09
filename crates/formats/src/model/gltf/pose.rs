//! Morph targets and skins.

use glam::{DAffine3, DMat4, DVec3, Vec3};
use gltf_json::mesh::Semantic;
use rastile_scene::rig::{Influence, Joint, MorphTarget, Skin};

use super::{Accessor, AttributeReader, GltfFile, item};
use crate::{Cause, Problem};

pub(super) fn skin(number: usize, source: &GltfFile) -> Result<Skin, Cause> {
    let skin = item(&source.document.skins, number, "skin")?;
    let stored = skin.inverse_bind_matrices.map(|index| Accessor::open(index.value(), 16, source)).transpose()?;
    let matrix = |columns| DAffine3::from_mat4(DMat4::from_cols_array(&columns));
    let read = |stored: Accessor| stored.first(stored.count.min(skin.joints.len()), matrix);
    let matrices = stored.map(read).into_iter().flatten().chain(std::iter::repeat(DAffine3::IDENTITY));
    let joints = skin.joints.iter().zip(matrices).map(|(node, node_from_mesh)| {
        item(&source.document.nodes, node.value(), "node")?;
        Ok(Joint { node: node.value(), node_from_mesh })
    });
    Ok(Skin { joints: joints.collect::<Result<_, Cause>>()? })
}

/// A list of offsets that cannot be read is left out with a warning, and one of zeros is not kept.
pub(super) fn morph_targets(attributes: &AttributeReader) -> Vec<MorphTarget> {
    let offsets = |index| {
        let read = attributes.read_accessor(index, 3, |offset| DVec3::from(offset).as_vec3());
        let warn = |cause| attributes.source.reading.warn(Problem::Unreadable, 1, format!("a morph target: {cause}"));
        let offsets = read.map_err(warn).ok().flatten();
        offsets.filter(|offsets| offsets.iter().any(|&offset| offset != Vec3::ZERO)).unwrap_or_default()
    };
    let targets = attributes.primitive.targets.iter().flatten().map(|target| MorphTarget {
        positions: offsets(target.positions),
        normals: offsets(target.normals),
        tangents: offsets(target.tangents),
    });
    targets.collect()
}

/// Each set of joints and weights.
pub(super) fn influences(attributes: &AttributeReader) -> Result<Vec<Vec<[Influence; 4]>>, Cause> {
    let mut sets = Vec::new();
    while let Some(joints) = attributes.read(Semantic::Joints(sets.len() as u32), 4, |four: [f64; 4]| four)?
        && let Some(weights) = attributes.read(Semantic::Weights(sets.len() as u32), 4, |four: [f64; 4]| four)?
    {
        let of_vertex = |(joints, weights): ([f64; 4], [f64; 4])| {
            std::array::from_fn(|slot| Influence { joint: joints[slot] as u16, weight: weights[slot] as f32 })
        };
        sets.push(joints.into_iter().zip(weights).map(of_vertex).collect());
    }
    Ok(sets)
}
