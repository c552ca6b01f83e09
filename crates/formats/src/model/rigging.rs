//! How the reader of a format with a tree of nodes hands over its model.
//!
//! 1. It makes a [`RawMesh`] of each mesh in its bind pose, with its vertices' `influences` and `targets` if it has any.
//!    A skinned one goes through [`split_by_mirroring`].
//! 2. [`build_all`](super::assembly::build_all) builds them, and `into_attachment` gives each its material.
//! 3. It clones those attachments onto their nodes and skins, and makes a [`Rig`] of it all, in the file's own space.
//! 4. [`LoadedModel::of_rig`] recentres that, and poses it at rest.

use glam::{DMat3, DVec3};
use rastile_scene::{
    Model, Topology,
    rig::{Attachment, Rig},
};

use super::{LoadedModel, RawMesh, Reading};
use crate::{Problem, origin};

impl LoadedModel {
    /// The model of a rig at rest, with Y up.
    pub(super) fn of_rig(mut rig: Rig, reading: &Reading) -> Self {
        let rest = rig.rest_pose();
        let places = rig.model_from_nodes(&rest);
        let mut model = rig.model(&rest);

        let is_collapsed = |Attachment { part, skin, .. }: &&Attachment| {
            skin.is_none() && places[part.node as usize].matrix3 * part.transform.matrix3.as_dmat3() == DMat3::ZERO
        };
        let expected = rig.attachments().iter().filter(|attachment| !is_collapsed(attachment)).count();
        let lost = expected.saturating_sub(model.parts.len());
        reading.warn(Problem::DroppedElement, lost, "a node's transform is not finite");

        // Far from the origin, 32 bits give only a rough middle. The model around that gives the exact one.
        let mut origin = DVec3::ZERO;
        for _ in 0..2 {
            let middle = origin::of(corners(&model).map(|corner| corner + origin));
            if middle == origin {
                break;
            }
            origin = middle;
            rig = rig.with_origin(origin);
            model = rig.model(&rest);
        }
        Self { model, rig: rig.into(), origin, up: glam::Vec3::Y, ..Self::default() }
    }
}

fn corners(model: &Model) -> impl Iterator<Item = DVec3> {
    model.parts.iter().flat_map(|part| {
        part.mesh.bounds().corners().map(|corner| part.transform.as_daffine3().transform_point3(corner.as_dvec3()))
    })
}

/// A skinned mesh's triangles that its joints mirror at rest, and the others. A part is mirrored only as a whole, and
/// then keeps its front faces in front.
pub(super) fn split_by_mirroring(mesh: RawMesh, is_joint_mirrored: &[bool]) -> Vec<RawMesh> {
    let is_mixed = is_joint_mirrored.contains(&true) && is_joint_mirrored.contains(&false);
    if !is_mixed || mesh.topology != Topology::Triangles {
        return vec![mesh];
    }
    let is_mirrored = |triangle: usize| {
        let of_vertex = |vertex: usize| mesh.vertices.influences.iter().flat_map(move |set| set[vertex]);
        let votes = mesh.triangle(triangle).into_iter().flat_map(of_vertex).map(|influence| {
            let is_mirrored = is_joint_mirrored.get(usize::from(influence.joint)) == Some(&true);
            if is_mirrored { influence.weight } else { -influence.weight }
        });
        votes.sum::<f32>() > 0.0
    };
    [false, true].map(|side| mesh.subset(|triangle| is_mirrored(triangle) == side)).into()
}
