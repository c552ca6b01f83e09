//! FBX, binary or text, through ufbx: nodes, meshes, materials, skins, blend shapes and animations.
//!
//! ufbx turns the file's axes and units into Y up and metres, and its many kinds of transform into plain ones.

mod animations;
mod budget;
mod materials;
mod meshes;
mod values;

use rastile_scene::{
    Part,
    rig::{Attachment, Node, NodePose, NodeTransform, Rig, Skin, Trs},
};
use ufbx::{ErrorType, SceneRoot, WarningType};

use super::{LoadedModel, Reading, assembly};
use crate::{
    Cause, Error, Problem,
    limits::{MAX_COPIES, MAX_NODE_DEPTH},
    memory, parallel, quoted,
};

pub(super) fn read(reading: &Reading) -> Result<LoadedModel, Error> {
    let scene = parse(&reading.bytes()?)?;
    warn_of_losses(&scene, reading);
    // The scene may be shared between threads, though no reference into it may.
    let read_meshes = parallel::map(0..scene.meshes.len(), |number| meshes::read(&scene.meshes[number]));
    let (mut skins, mut owners, mut raw_meshes) = (Vec::<Skin>::new(), Vec::new(), Vec::new());
    for (number, read) in read_meshes.enumerate() {
        let (skin, by_slot) = read?;
        skins.push(skin);
        for (slot, mesh) in by_slot {
            owners.push((number, slot));
            raw_meshes.push(mesh);
        }
    }
    let (built, materials) =
        rayon::join(|| assembly::build_all(raw_meshes, reading), || materials::read(&scene, reading));

    let mut attachments = Vec::new();
    for mesh in built? {
        let (number, slot) = owners[mesh.source];
        let nodes = &scene.meshes[number].element.instances;
        Cause::check_limit(attachments.len() + nodes.len(), MAX_COPIES, "copies")?;
        for node in nodes.iter().filter(|node| node.visible) {
            let material = node.materials.get(slot).and_then(|material| materials.get(&material.element.typed_id));
            let own = mesh.clone().into_attachment(material.cloned(), reading);
            let transform = values::affine(&node.geometry_to_node).as_affine3a();
            let part = Part { node: node.element.typed_id, transform, ..own.part };
            attachments.push(Attachment { part, skin: Some(number), deformer: own.deformer });
        }
    }
    let nodes = scene.nodes.iter().map(|node| rig_node(node)).collect();
    let rig = Rig::new(nodes, attachments, skins, animations::read(&scene, reading)).map_err(Cause::invalid)?;
    Ok(LoadedModel { is_in_meters: true, ..LoadedModel::of_rig(rig, reading) })
}

fn parse(bytes: &[u8]) -> Result<SceneRoot, Cause> {
    let parsed = budget::within(bytes.len(), |allocator| {
        let options = ufbx::LoadOpts {
            temp_allocator: allocator(),
            result_allocator: allocator(),
            file_format: ufbx::FileFormat::Fbx,
            target_axes: ufbx::CoordinateAxes::right_handed_y_up(),
            target_unit_meters: 1.0,
            inherit_mode_handling: ufbx::InheritModeHandling::HelperNodes,
            clean_skin_weights: true,
            use_blender_pbr_material: true,
            node_depth_limit: MAX_NODE_DEPTH as u32,
            ..Default::default()
        };
        ufbx::load_memory(bytes, options).map_err(Box::new)
    })?;
    let scene = parsed.map_err(|error| match error.type_ {
        ErrorType::EmptyFile => Cause::Empty,
        ErrorType::TruncatedFile | ErrorType::Unknown => Cause::invalid("the FBX file is damaged or cut short"),
        ErrorType::UnsupportedVersion => Cause::Unsupported("this version of FBX".into()),
        _ => Cause::Invalid(format!("not valid FBX: {}", quoted(&*error.description))),
    })?;
    let corner_count = scene.meshes.iter().map(|mesh| mesh.num_indices).sum::<usize>();
    Cause::check_limit(corner_count, crate::limits::MAX_VERTICES, "corners")?;
    memory::check(corner_count * super::faces::Corner::BYTES, "its meshes")?;
    Ok(scene)
}

fn warn_of_losses(scene: &ufbx::Scene, reading: &Reading) {
    let is_loss = |kind| {
        matches!(kind, WarningType::TruncatedArray | WarningType::IndexClamped | WarningType::MissingGeometryData)
    };
    for warning in scene.metadata.warnings.iter().filter(|warning| is_loss(warning.type_)) {
        reading.warn(Problem::Unreadable, warning.count, quoted(&*warning.description));
    }
    reading.warn(Problem::Unsupported, scene.nurbs_surfaces.len(), "a NURBS surface");
    reading.warn(Problem::Unsupported, scene.cache_deformers.len(), "a cache of vertices");
}

fn rig_node(node: &ufbx::Node) -> Node {
    let ufbx::Transform { translation, rotation, scale } = node.local_transform;
    let factors = Trs {
        translation: values::vector(translation),
        rotation: values::rotation(rotation),
        scale: values::vector(scale),
    };
    let weights = node.mesh.iter().flat_map(|mesh| meshes::blend_channels(mesh)).map(|channel| channel.weight as f32);
    Node {
        name: node.element.name.to_string(),
        parent: node.parent.as_ref().map(|parent| parent.element.typed_id as usize),
        rest: NodePose { transform: NodeTransform::Trs(factors), weights: weights.collect(), ..NodePose::default() },
    }
}
