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

use std::{
    collections::HashMap,
    hash::{DefaultHasher, Hash, Hasher},
};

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
use rastile_scene::{Cull, Part};
pub(crate) use resources::Resources;
use tree::NodeTree;

use super::{
    FileKind, LoadedModel, RawMesh, Reading,
    assembly::{self, BuiltMesh},
};
use crate::{Cause, Error, Problem, origin, parallel};

pub(super) fn read(reading: &Reading) -> Result<LoadedModel, Error> {
    let bytes = reading.bytes()?;
    let (document, blob) = Document::parse(&bytes, reading)?;
    buffers::list_images(&document, reading);
    let source = GltfFile::open(&document, blob, reading);
    let tree = NodeTree::of(&document)?;
    let (poses, copies) = tree.copies(&source)?;
    let parsed = material::parse(&poses, &source)?;
    let (meshes, materials) =
        rayon::join(|| build_meshes(&poses, &copies, &tree, &parsed, &source), || baking::bake(&parsed, &source));
    let mut parts_of_poses = vec![Vec::new(); poses.len()];
    for (Owner { pose, material }, mesh) in meshes? {
        parts_of_poses[pose].push(mesh.into_part(material.and_then(|number| materials.get(&number).cloned()), reading));
    }
    let (parts, origin) = place(copies, &parts_of_poses, reading);
    let mut loaded = LoadedModel::new(parts, origin);
    lights_and_cameras::add(&mut loaded, &tree, &source);
    Ok(loaded)
}

/// The numbers of a primitive's pose and material.
#[derive(Clone, Copy)]
struct Owner {
    pose: usize,
    material: Option<usize>,
}

/// The meshes of every pose's primitives.
fn build_meshes(
    poses: &[MeshPose],
    copies: &[(usize, DAffine3)],
    tree: &NodeTree,
    parsed: &HashMap<usize, ParsedMaterial>,
    source: &GltfFile,
) -> Result<Vec<(Owner, BuiltMesh)>, Cause> {
    // Poses are in the same space if their copies have the same transforms.
    let mut places = vec![DefaultHasher::new(); poses.len()];
    for (pose, transform) in copies {
        transform.to_cols_array().map(f64::to_bits).hash(&mut places[*pose]);
    }
    let read_pose = |(number, pose): (usize, &MeshPose)| {
        let joints = pose.joints(&tree.world_from_node, source)?;
        let read = |primitive: &gltf_json::mesh::Primitive| {
            let owner = Owner { pose: number, material: primitive.material.map(|index| index.value()) };
            let material = owner.material.and_then(|number| parsed.get(&number));
            let uv_sets = material.map_or(&[][..], |material| &material.uv_sets);
            let is_one_sided = material.is_some_and(|material| material.plain.cull == Some(Cull::Back));
            let mesh = primitive::read(primitive, pose, &joints, uv_sets, source)?;
            Ok(mesh.map(|mesh| (owner, RawMesh { is_one_sided, place: places[number].finish(), ..mesh })))
        };
        let primitives = &item(&source.document.meshes, pose.mesh, "mesh")?.primitives;
        parallel::map(primitives, read).filter_map(Result::transpose).collect()
    };
    let read: Vec<Vec<_>> = parallel::map(poses.iter().enumerate(), read_pose).collect::<Result<_, Cause>>()?;
    let (owners, meshes): (Vec<Owner>, Vec<RawMesh>) = read.into_iter().flatten().unzip();
    Ok(assembly::build_all(meshes, source.reading)?.into_iter().map(|mesh| (owners[mesh.source], mesh)).collect())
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
