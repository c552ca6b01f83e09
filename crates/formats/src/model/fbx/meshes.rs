//! An FBX mesh, cut by its material slots, with the weights of its skin and the offsets of its blend shapes.

use glam::{DVec2, DVec3, Vec3};
use rastile_math::color::srgb_to_linear;
use rastile_scene::rig::{Influence, Joint, MorphTarget, Skin};

use super::{
    materials::color_texture,
    values::{affine, vector},
};
use crate::{
    Cause,
    limits::MAX_MOTION_NUMBERS,
    memory,
    model::{
        RawMesh,
        faces::{Corner, Faces, Gathered},
        rigging::split_by_mirroring,
    },
};

/// The most joints that move one vertex. ufbx lists the heaviest first.
const MOST_INFLUENCES: usize = 16;

/// The mesh's skin, which may have no joints, and its pieces with the material slot of each.
pub(super) fn read(mesh: &ufbx::Mesh) -> Result<(Skin, Vec<(usize, RawMesh)>), Cause> {
    let Some(node) = mesh.element.instances.first() else { return Ok(Default::default()) };
    let gathered = gather(mesh);
    let skin = mesh.skin_deformers.first().filter(|skin| !skin.clusters.is_empty());
    let set_count = skin.map_or(0, |skin| skin.max_weights_per_vertex.clamp(1, MOST_INFLUENCES).div_ceil(4));
    let vertex_count = mesh.num_vertices + gathered.iter().map(|piece| piece.sources.len()).sum::<usize>();
    let number_count = vertex_count.saturating_mul(4 * set_count + 3 * blend_channels(mesh).count());
    Cause::check_limit(number_count, MAX_MOTION_NUMBERS, "numbers in morph targets and joint weights")?;
    let _claim = memory::claim(number_count * size_of::<Influence>(), "its skins and blend shapes")?;

    // The last joint is the mesh's own node, which carries the vertices that no bone does.
    let own_joint = (node.as_ref(), &node.geometry_to_node);
    let bones = skin.iter().flat_map(|skin| &skin.clusters);
    let bones =
        bones.map(|cluster| cluster.bone_node.as_deref().map_or(own_joint, |bone| (bone, &cluster.geometry_to_bone)));
    let joints = Vec::from_iter(bones.chain([own_joint]));
    Cause::check_limit(joints.len(), u16::MAX.into(), "joints in a skin")?;
    let is_mirrored = |&(bone, bone_from_mesh): &(&ufbx::Node, &ufbx::Matrix)| {
        (affine(&bone.node_to_world) * affine(bone_from_mesh)).matrix3.determinant() < 0.0
    };
    let is_joint_mirrored = Vec::from_iter(joints.iter().map(is_mirrored));
    let offsets = Vec::from_iter(blend_channels(mesh).map(|channel| offsets_of(channel, mesh.num_vertices)));

    let mut pieces = Vec::new();
    for Gathered { key: slot, mesh: mut piece, sources } in gathered {
        if let Some(skin) = skin {
            let set = |set| sources.iter().map(|&vertex| influences(skin, vertex as usize, set)).collect();
            piece.vertices.influences = (0..set_count).map(set).collect();
        }
        let target = |all: &Vec<Vec3>| MorphTarget {
            positions: sources.iter().map(|&vertex| all[vertex as usize]).collect(),
            ..Default::default()
        };
        piece.vertices.targets = offsets.iter().map(target).collect();
        pieces.extend(split_by_mirroring(piece, &is_joint_mirrored).into_iter().map(|piece| (slot, piece)));
    }
    let joint = |(bone, bone_from_mesh): (&ufbx::Node, _)| Joint {
        node: bone.element.typed_id as usize,
        node_from_mesh: affine(bone_from_mesh),
    };
    Ok((Skin { joints: joints.into_iter().map(joint).collect() }, pieces))
}

/// The faces of each material slot.
fn gather(mesh: &ufbx::Mesh) -> Vec<Gathered<usize>> {
    fn at<T: Copy>(values: &[T], indices: &[u32], corner: usize) -> Option<T> {
        values.get(*indices.get(corner)? as usize).copied()
    }
    let positions = Vec::from_iter(mesh.vertices.iter().map(|&position| vector(position).as_vec3()));
    let (normals, colors) = (&mesh.vertex_normal, &mesh.vertex_color);
    // Games keep masks in the colours of a textured mesh, and some tools fill an unused set with black.
    let has_colors = colors.values.iter().any(|color| color.x + color.y + color.z > 0.0);
    let of_slot = |material: &ufbx::Ref<ufbx::Material>| {
        let texture = color_texture(material);
        let named = texture.and_then(|texture| mesh.uv_sets.iter().find(|set| *set.name == *texture.uv_set));
        (named.map_or(&mesh.vertex_uv, |set| &set.vertex_uv), has_colors && texture.is_none())
    };
    let slots = Vec::from_iter(mesh.materials.iter().map(of_slot));

    let mut faces = Faces::over(&positions);
    let mut polygon = Vec::new();
    for (number, face) in mesh.faces.iter().enumerate() {
        let slot = mesh.face_material.get(number).map_or(0, |&slot| slot as usize);
        let (uvs, has_colors) = slots.get(slot).copied().unwrap_or((&mesh.vertex_uv, has_colors));
        let corner = |corner: usize| {
            let position = *mesh.vertex_indices.get(corner).filter(|&&vertex| (vertex as usize) < positions.len())?;
            let color = at(&colors.values, &colors.indices, corner).filter(|_| has_colors);
            let color =
                color.map(|color| DVec3::new(color.x, color.y, color.z).as_vec3().saturate().map(srgb_to_linear));
            Some(Corner {
                position,
                normal: at(&normals.values, &normals.indices, corner).map(vector).unwrap_or_default().as_vec3(),
                uv: at(&uvs.values, &uvs.indices, corner).map_or(DVec2::ZERO, |uv| DVec2::new(uv.x, uv.y)).as_vec2(),
                color: color.unwrap_or(Vec3::ONE).extend(1.0),
            })
        };
        polygon.clear();
        polygon.extend((face.index_begin as usize..).take(face.num_indices as usize).filter_map(corner));
        faces.add(slot, &polygon);
    }
    faces.into_meshes(mesh.element.typed_id as usize)
}

/// One set of a vertex's influences.
fn influences(skin: &ufbx::SkinDeformer, vertex: usize, set: usize) -> [Influence; 4] {
    let of_vertex =
        |own: &ufbx::SkinVertex| skin.weights.get(own.weight_begin as usize..)?.get(..own.num_weights as usize);
    let weights = skin.vertices.get(vertex).and_then(of_vertex).unwrap_or_default();
    std::array::from_fn(|index| match (4 * set + index, weights) {
        (0, []) => Influence { joint: skin.clusters.len() as u16, weight: 1.0 },
        (index, weights) => {
            let influence =
                |own: &ufbx::SkinWeight| Influence { joint: own.cluster_index as u16, weight: own.weight as f32 };
            weights.get(index).map(influence).unwrap_or_default()
        }
    })
}

/// Each is one morph target, in this order.
pub(super) fn blend_channels(mesh: &ufbx::Mesh) -> impl Iterator<Item = &ufbx::BlendChannel> {
    mesh.blend_deformers.into_iter().flat_map(|deformer| &deformer.channels)
}

/// The offset of each position in a channel's last shape. The shapes on the way to it are not used.
fn offsets_of(channel: &ufbx::BlendChannel, position_count: usize) -> Vec<Vec3> {
    let mut all = vec![Vec3::ZERO; position_count];
    for (&vertex, &offset) in
        channel.target_shape.iter().flat_map(|shape| shape.offset_vertices.iter().zip(&shape.position_offsets))
    {
        all.get_mut(vertex as usize).into_iter().for_each(|own| *own = vector(offset).as_vec3());
    }
    all
}
