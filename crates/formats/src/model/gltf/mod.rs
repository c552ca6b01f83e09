//! glTF 2.0, as JSON or as one binary file.
//!
//! The gltf-json crate gives the JSON its types. Its validation is not used, because that refuses files for faults
//! which change no picture. Instead, every index is checked where it is followed.

mod accessor;
mod attributes;
mod baking;
mod buffers;
mod document;
mod images;
mod lights_and_cameras;
mod material;
mod metallic_roughness;
mod pose;
mod primitive;
mod resources;
mod tree;

use std::{collections::HashMap, sync::Arc};

use accessor::Accessor;
use attributes::AttributeReader;
use buffers::GltfFile;
pub(crate) use buffers::Resource;
use document::{Document, item, known};
use glam::{DAffine3, DVec3};
pub(crate) use images::FLIP_V;
pub(crate) use lights_and_cameras::WHITE_LUX;
use material::ParsedMaterial;
pub(crate) use metallic_roughness::MetallicRoughness;
use pose::MeshPose;
use rastile_scene::{Material, Mesh, Part};
pub(crate) use resources::Resources;
use tree::NodeTree;

use super::{FileKind, LoadedModel, Reading, loaded::part};
use crate::{Cause, Error, Problem, origin, parallel};

pub(super) fn read(reading: &Reading) -> Result<LoadedModel, Error> {
    let bytes = reading.bytes()?;
    let (document, blob) = Document::parse(&bytes)?;
    buffers::list_images(&document, reading);
    let source = GltfFile::open(&document, blob, reading);
    let tree = NodeTree::of(&document)?;
    let (poses, copies) = tree.copies(&source)?;
    let parsed = material::parse(&poses, &source)?;
    let (meshes, materials) =
        rayon::join(|| build_meshes(&poses, &tree, &parsed, &source), || baking::bake(&parsed, &source));
    let (parts, origin) = place(copies, &with_materials(meshes?, &materials), reading);
    let mut loaded = LoadedModel::new(parts, origin);
    lights_and_cameras::add(&mut loaded, &tree, &source);
    Ok(loaded)
}

/// A primitive's mesh, and the number of its material.
type Built = (Mesh, Option<usize>);

/// For each pose, those of its primitives that draw something.
fn build_meshes(
    poses: &[MeshPose],
    tree: &NodeTree,
    parsed: &HashMap<usize, ParsedMaterial>,
    source: &GltfFile,
) -> Result<Vec<Vec<Built>>, Cause> {
    let build_pose = |pose: &MeshPose| {
        let joints = pose.joints(&tree.world_from_node, source)?;
        let build = |primitive: &gltf_json::mesh::Primitive| {
            let material = primitive.material.map(|index| index.value());
            let uv_sets = material.and_then(|number| parsed.get(&number)).map_or(&[][..], |material| &material.uv_sets);
            let geometry = primitive::read(primitive, pose, &joints, uv_sets, source)?;
            let mesh = geometry.map_or(Ok(None), |geometry| geometry.build(source.reading))?;
            Ok(mesh.map(|mesh| (mesh, material)))
        };
        let primitives = &item(&source.document.meshes, pose.mesh, "mesh")?.primitives;
        parallel::map(primitives, build).filter_map(Result::transpose).collect()
    };
    parallel::map(poses, build_pose).collect()
}

fn with_materials(meshes: Vec<Vec<Built>>, materials: &HashMap<usize, Arc<Material>>) -> Vec<Vec<Part>> {
    let part_of = |(mesh, material): Built| part(mesh, material.and_then(|number| materials.get(&number).cloned()));
    meshes.into_iter().map(|built| built.into_iter().map(part_of).collect()).collect()
}

/// The parts of every copy, and the origin that was taken from their places.
fn place(mut copies: Vec<(usize, DAffine3)>, parts_of_poses: &[Vec<Part>], reading: &Reading) -> (Vec<Part>, DVec3) {
    let corners = |&(pose, transform): &(usize, DAffine3)| {
        let corners = parts_of_poses[pose].iter().flat_map(|part| part.mesh.bounds().corners());
        corners.map(move |corner| transform.transform_point3(corner.as_dvec3()))
    };
    // Files hide a node by giving it a scale of zero.
    copies.retain(|(_, transform)| transform.matrix3 != glam::DMat3::ZERO);
    let count = copies.len();
    copies.retain(|copy| copy.1.as_affine3a().is_finite() && corners(copy).all(|corner| corner.as_vec3().is_finite()));
    reading.warn(Problem::DroppedElement, count - copies.len(), "a node's transform is not finite");
    let origin = origin::of(copies.iter().flat_map(corners));
    let parts = copies.iter().flat_map(|&(pose, transform)| {
        let transform = (DAffine3::from_translation(-origin) * transform).as_affine3a();
        parts_of_poses[pose].iter().map(move |part| Part { transform, ..part.clone() })
    });
    (parts.collect(), origin)
}
