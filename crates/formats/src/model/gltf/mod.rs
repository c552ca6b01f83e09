//! glTF 2.0, as JSON or as one binary file.
//!
//! The gltf-json crate gives the JSON its types. Its validation is not used, because that refuses files for faults
//! which change no picture. Instead, every index is checked where it is followed.

mod accessor;
mod animations;
mod attributes;
mod buffers;
mod document;
#[cfg(feature = "draco")]
mod draco;
mod images;
mod lights_and_cameras;
mod material;
#[cfg(feature = "meshopt")]
mod meshopt;
mod pose;
mod primitive;
pub(crate) mod properties;
mod resources;
mod texturing;
mod tree;
mod variants;

use std::{
    collections::{BTreeSet, HashMap},
    hash::{DefaultHasher, Hash, Hasher},
};

use accessor::Accessor;
use attributes::AttributeReader;
pub(crate) use buffers::Resource;
use buffers::{Buffers, GltfFile};
use document::{Document, item, known};
pub(crate) use images::FLIP_V;
pub(crate) use lights_and_cameras::WHITE_LUX;
use material::ParsedMaterial;
use rastile_scene::{
    Cull, Part,
    rig::{Attachment, Rig, Skin},
};
pub(crate) use resources::Resources;
use tree::{NodeTree, Shape, ShapeCopy};

use super::{
    FileKind, LoadedModel, RawMesh, Reading,
    assembly::{self, BuiltMesh},
    rigging, tangents,
};
use crate::{Cause, Error, parallel};

/// Rewrites the parts of a document that one extension has compressed, so that the rest of the reader sees plain ones.
type Decompression = fn(&mut Document, &mut Buffers) -> Result<(), Cause>;

const DECOMPRESSIONS: &[Decompression] = &[
    #[cfg(feature = "meshopt")]
    meshopt::decode_views,
    #[cfg(feature = "draco")]
    draco::decode_primitives,
];

pub(super) fn read(reading: &Reading) -> Result<LoadedModel, Error> {
    let bytes = reading.bytes()?;
    let (mut document, blob) = Document::parse(&bytes, reading)?;
    let variants = variants::names(&document);
    if let Some(variant) = variants.iter().position(|name| Some(name) == reading.variant.as_ref()) {
        variants::select(&mut document, variant);
    }
    buffers::list_images(&document, reading);
    let mut buffers = Buffers::read(&document, blob, reading);
    DECOMPRESSIONS.iter().try_for_each(|decompress| decompress(&mut document, &mut buffers))?;
    let source = GltfFile::new(&document, buffers, reading);
    let tree = NodeTree::of(&document)?;
    let animations = animations::read(&source);
    let (shapes, copies) = tree.copies(&animations, &source)?;
    let mut skins = vec![Skin::default(); document.skins.len()];
    for number in BTreeSet::from_iter(shapes.iter().filter_map(|shape| shape.skin)) {
        skins[number] = pose::skin(number, &source)?;
    }
    let parsed = material::parse(&shapes, &source)?;
    let build = || build_meshes(&shapes, &copies, &skins, &tree, &parsed, &source);
    let (meshes, materials) = rayon::join(build, || texturing::complete(&parsed, &source));
    let mut attachments_of_shapes = vec![Vec::new(); shapes.len()];
    for (Owner { shape, material }, mesh) in meshes? {
        let attachment = mesh.into_attachment(material.and_then(|number| materials.get(&number).cloned()), reading);
        attachments_of_shapes[shape].push(Attachment { skin: shapes[shape].skin, ..attachment });
    }
    let attachments =
        copies.iter().flat_map(|copy| attachments_of_shapes[copy.shape].iter().map(|own| attach(own, copy)));
    let rig = Rig::new(tree::rig_nodes(&document), attachments.collect(), skins, animations).map_err(Cause::invalid)?;
    let mut loaded = LoadedModel { is_in_meters: true, variants, ..LoadedModel::of_rig(rig, reading) };
    lights_and_cameras::add(&mut loaded, &tree, &source);
    Ok(loaded)
}

fn attach(own: &Attachment, copy: &ShapeCopy) -> Attachment {
    let part = Part { node: copy.node as u32, transform: copy.node_from_mesh.as_affine3a(), ..own.part.clone() };
    Attachment { part, deformer: own.deformer.clone(), skin: own.skin }
}

/// The numbers of a primitive's shape and material.
#[derive(Clone, Copy)]
struct Owner {
    shape: usize,
    material: Option<usize>,
}

/// The meshes of every shape's primitives.
fn build_meshes(
    shapes: &[Shape],
    copies: &[ShapeCopy],
    skins: &[Skin],
    tree: &NodeTree,
    parsed: &HashMap<usize, ParsedMaterial>,
    source: &GltfFile,
) -> Result<Vec<(Owner, BuiltMesh)>, Cause> {
    // Shapes are in the same space if they have the same skin, or if their copies have the same transforms.
    let mut places = vec![DefaultHasher::new(); shapes.len()];
    for copy in copies {
        let transform = (tree.world_from_node[copy.node] * copy.node_from_mesh).to_cols_array().map(f64::to_bits);
        shapes[copy.shape].skin.ok_or(transform).hash(&mut places[copy.shape]);
    }
    let read_shape = |(number, shape): (usize, &Shape)| {
        let joints = shape.skin.iter().flat_map(|&skin| &skins[skin].joints);
        let matrices = joints.map(|joint| tree.world_from_node[joint.node].matrix3 * joint.node_from_mesh.matrix3);
        let is_joint_mirrored = Vec::from_iter(matrices.map(|matrix| matrix.determinant() < 0.0));
        let read = |primitive: &gltf_json::mesh::Primitive| {
            let owner = Owner { shape: number, material: primitive.material.map(|index| index.value()) };
            let material = owner.material.and_then(|number| parsed.get(&number));
            let uv_sets = material.map_or(&[][..], |material| &material.uv_sets);
            let is_one_sided = material.is_some_and(|material| material.plain.cull == Some(Cull::Back));
            let mut mesh = primitive::read(primitive, !is_joint_mirrored.is_empty(), uv_sets, source)?;
            if let Some((mesh, uv_set)) = mesh.as_mut().zip(material.and_then(ParsedMaterial::tangent_uv_set)) {
                tangents::add(mesh, uv_set);
            }
            let pieces = mesh.into_iter().flat_map(|mesh| rigging::split_by_mirroring(mesh, &is_joint_mirrored));
            Ok(Vec::from_iter(
                pieces.map(|mesh| (owner, RawMesh { is_one_sided, place: places[number].finish(), ..mesh })),
            ))
        };
        parallel::map(&item(&source.document.meshes, shape.mesh, "mesh")?.primitives, read).collect()
    };
    let read: Vec<Vec<Vec<_>>> = parallel::map(shapes.iter().enumerate(), read_shape).collect::<Result<_, Cause>>()?;
    let (owners, meshes): (Vec<Owner>, Vec<RawMesh>) = read.into_iter().flatten().flatten().unzip();
    Ok(assembly::build_all(meshes, source.reading)?.into_iter().map(|mesh| (owners[mesh.source], mesh)).collect())
}
