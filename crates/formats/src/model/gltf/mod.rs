//! glTF 2.0, as JSON or as one binary file.
//!
//! The gltf crate splits the container and gives the JSON its types. Its validated `Document` is not used, because
//! it refuses files for faults that change no picture, and panics on some others. Every index is checked where it is
//! followed.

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
mod tree;

use std::{collections::HashMap, sync::Arc};

use buffers::{Buffers, GltfFile};
use document::{Document, item};
use glam::{DAffine3, DVec3};
pub(crate) use images::FLIP_V;
pub(crate) use lights_and_cameras::WHITE_LUX;
use material::ParsedMaterial;
pub(crate) use metallic_roughness::MetallicRoughness;
use pose::MeshPose;
use rastile_scene::{Material, Mesh, Part};
use rayon::prelude::*;
use tree::NodeTree;

use super::{LoadedModel, Reading, loaded::part};
use crate::{Error, Problem, origin};

pub(super) fn read(reading: &Reading) -> Result<LoadedModel, Error> {
    let bytes = reading.bytes()?;
    let (document, blob) = Document::parse(&bytes, reading.path)?;
    buffers::list_images(&document, reading);
    let source = GltfFile { document: &document, buffers: Buffers::load(&document, blob, reading), reading };
    let in_file = |cause| reading.error(cause);
    let tree = NodeTree::of(&document).map_err(in_file)?;
    let (poses, copies) = tree.copies(&source).map_err(in_file)?;
    let parsed_materials = material::parse(&poses, &source).map_err(in_file)?;
    let (meshes, materials) = rayon::join(
        || build_meshes(&poses, &tree, &parsed_materials, &source),
        || baking::bake(&parsed_materials, &source),
    );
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
    parsed_materials: &HashMap<usize, ParsedMaterial>,
    source: &GltfFile,
) -> Result<Vec<Vec<Built>>, Error> {
    let in_file = |cause| source.reading.error(cause);
    let build_pose = |pose: &MeshPose| {
        let joints = pose.joints(&tree.world_from_node, source).map_err(in_file)?;
        let build = |primitive: &gltf::json::mesh::Primitive| {
            let material = primitive.material.map(|index| index.value());
            let uv_sets =
                material.and_then(|number| parsed_materials.get(&number)).map_or(&[][..], |parsed| &parsed.uv_sets);
            let geometry = primitive::read(primitive, pose, &joints, uv_sets, source).map_err(in_file)?;
            let mesh = geometry.map_or(Ok(None), |geometry| geometry.build(source.reading))?;
            Ok(mesh.map(|mesh| (mesh, material)))
        };
        let primitives = &item(&source.document.meshes, pose.mesh, "mesh").map_err(in_file)?.primitives;
        let built: Vec<Result<Option<Built>, Error>> = primitives.par_iter().map(build).collect();
        built.into_iter().filter_map(Result::transpose).collect()
    };
    // Collecting straight into a `Result` would report whichever fault a thread met first.
    poses.par_iter().map(build_pose).collect::<Vec<_>>().into_iter().collect()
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
    // A scale of zero is how a node is hidden.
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
