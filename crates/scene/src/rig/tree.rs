//! The tree of nodes with what hangs on it, and the model that a pose of it makes.

use std::{collections::HashMap, sync::Arc};

use glam::{Affine3A, DAffine3, DVec3, Mat3A};
use rayon::prelude::*;

use super::{
    animation::Animation,
    deformer::Deformer,
    error::RigError,
    node::{Node, NodePose, Pose},
};
use crate::{Model, Part};

/// A part on its node.
#[derive(Clone, Debug)]
pub struct Attachment {
    /// Its `node` says which, and its `transform` takes the mesh to that node.
    pub part: Part,
    /// What moves its vertices. The mesh must then be [deformable](crate::MeshBuilder::deformable).
    pub deformer: Option<Arc<Deformer>>,
    /// The number of the skin whose joints place the vertices. The node and the part's transform then do not.
    pub skin: Option<usize>,
}

impl From<Part> for Attachment {
    /// A rigid part.
    fn from(part: Part) -> Self {
        Self { part, deformer: None, skin: None }
    }
}

/// The nodes that bend a mesh.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Skin {
    /// What an [`Influence`](super::Influence) counts along.
    pub joints: Vec<Joint>,
}

/// One node of a [`Skin`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Joint {
    /// Its number.
    pub node: usize,
    /// Takes the mesh's bind pose to the node: the inverse bind matrix.
    pub node_from_mesh: DAffine3,
}

/// A model's named nodes, the parts on them, and its skins and animations. A rig never changes; a [`Pose`] does.
#[derive(Clone, Debug, Default)]
pub struct Rig {
    nodes: Vec<Node>,
    attachments: Vec<Attachment>,
    skins: Vec<Skin>,
    animations: Vec<Animation>,
    /// The nodes' numbers, with each parent before its children.
    order: Vec<usize>,
    origin: DVec3,
}

impl Rig {
    /// Checks that the nodes form trees, in any order, and that every number names something.
    pub fn new(
        nodes: Vec<Node>,
        mut attachments: Vec<Attachment>,
        skins: Vec<Skin>,
        animations: Vec<Animation>,
    ) -> Result<Self, RigError> {
        (nodes.iter().filter_map(|node| node.parent))
            .chain(attachments.iter().map(|attachment| attachment.part.node as usize))
            .chain(skins.iter().flat_map(|skin| &skin.joints).map(|joint| joint.node))
            .chain(animations.iter().flat_map(|animation| &animation.channels).map(|channel| channel.node))
            .try_for_each(|node| RigError::check_index("node", node, nodes.len()))?;
        for Attachment { deformer, skin, .. } in &mut attachments {
            let joint_count = deformer.as_ref().map_or(0, |deformer| deformer.joint_count);
            // A part that no joint moves follows its node.
            skin.take_if(|_| joint_count == 0);
            if let Some(skin) = *skin {
                RigError::check_index("skin", skin, skins.len())?;
                RigError::check_index("joint", joint_count - 1, skins[skin].joints.len())?;
            }
        }
        Ok(Self { order: parents_first(&nodes)?, nodes, attachments, skins, animations, origin: DVec3::ZERO })
    }

    /// A rig with a node for each of a model's parts, which `name_of` names.
    pub fn of_model(model: &Model, name_of: impl Fn(&Part) -> String) -> Self {
        let attach = |(part, node): (&Part, u32)| Part { node, ..part.clone() }.into();
        Self {
            nodes: model.parts.iter().map(|part| Node { name: name_of(part), ..Node::default() }).collect(),
            attachments: model.parts.iter().zip(0..).map(attach).collect(),
            order: (0..model.parts.len()).collect(),
            ..Self::default()
        }
    }

    /// The same rig, whose models have `origin` subtracted before they are rounded to 32 bits.
    #[must_use]
    pub fn with_origin(self, origin: DVec3) -> Self {
        Self { origin, ..self }
    }

    /// The nodes. A node's number is its position here.
    pub fn nodes(&self) -> &[Node] {
        &self.nodes
    }

    /// The parts, each in its node's space.
    pub fn attachments(&self) -> &[Attachment] {
        &self.attachments
    }

    /// The skins.
    pub fn skins(&self) -> &[Skin] {
        &self.skins
    }

    /// The animations.
    pub fn animations(&self) -> &[Animation] {
        &self.animations
    }

    /// The numbers of the nodes with a name, in which `*` stands for any text.
    pub fn nodes_named(&self, pattern: &str) -> impl Iterator<Item = usize> {
        (0..self.nodes.len()).filter(move |&node| matches(pattern, &self.nodes[node].name))
    }

    /// The pose before any animation.
    pub fn rest_pose(&self) -> Pose {
        Pose { nodes: self.nodes.iter().map(|node| node.rest.clone()).collect() }
    }

    /// What takes each node to the model, in a pose.
    pub fn model_from_nodes(&self, pose: &Pose) -> Vec<DAffine3> {
        let mut places = vec![DAffine3::IDENTITY; self.nodes.len()];
        for &node in &self.order {
            let NodePose { transform, adjustment, .. } = self.pose_of(node, pose);
            let place =
                self.nodes[node].parent.map_or(DAffine3::IDENTITY, |parent| places[parent]) * transform.matrix();
            places[node] = DAffine3 {
                matrix3: adjustment.matrix3 * place.matrix3,
                translation: place.translation + adjustment.translation,
            };
        }
        places.iter_mut().for_each(|place| place.translation -= self.origin);
        places
    }

    /// The model in a pose. It shares the rig's rigid meshes, and the others are deformed in parallel.
    ///
    /// A part is left out if it is hidden, if its node has a scale of zero, as files hide nodes, or if the pose takes
    /// it past the largest number.
    pub fn model(&self, pose: &Pose) -> Model {
        let places = self.model_from_nodes(pose);
        let mut is_hidden = vec![false; self.nodes.len()];
        for &node in &self.order {
            let is_parent_hidden = self.nodes[node].parent.is_some_and(|parent| is_hidden[parent]);
            is_hidden[node] = is_parent_hidden || self.pose_of(node, pose).is_hidden;
        }
        let shown = || self.attachments.iter().filter(|attachment| !is_hidden[attachment.part.node as usize]);

        // Nodes that deform one mesh alike share the result.
        let deformations: HashMap<_, _> =
            shown().filter_map(|attachment| Some((self.deformation_key(attachment, pose)?, attachment))).collect();
        let deformed: HashMap<_, _> = (Vec::from_iter(deformations).into_par_iter())
            .map(|(key, attachment)| (key, self.deformed(attachment, pose, &places)))
            .collect();

        let place = |attachment: &Attachment| {
            let own = &attachment.part;
            let mut part = own.clone();
            if attachment.skin.is_none() {
                part.transform = (places[own.node as usize] * own.transform.as_daffine3()).as_affine3a();
            }
            if let Some(key) = self.deformation_key(attachment, pose) {
                let Part { mesh, transform, .. } = deformed[&key].clone()?;
                part.mesh = mesh;
                part.transform = if attachment.skin.is_some() { transform } else { part.transform };
            }
            let bounds = part.mesh.bounds().transformed(&part.transform);
            let is_finite = part.transform.is_finite() && bounds.min.is_finite() && bounds.max.is_finite();
            let is_collapsed = part.transform.matrix3 == Mat3A::ZERO;
            (is_finite && !is_collapsed).then_some(part)
        };
        Model { parts: shown().filter_map(place).collect() }
    }

    fn pose_of<'a>(&'a self, node: usize, pose: &'a Pose) -> &'a NodePose {
        pose.nodes.get(node).unwrap_or(&self.nodes[node].rest)
    }

    /// All that a part's vertices depend on in a pose, unless they stay as they were built.
    fn deformation_key<'a>(&'a self, attachment: &Attachment, pose: &'a Pose) -> Option<DeformationKey<'a>> {
        let deformer = attachment.deformer.as_ref()?;
        let weights = &self.pose_of(attachment.part.node as usize, pose).weights;
        let addresses = [Arc::as_ptr(deformer).addr(), Arc::as_ptr(&attachment.part.mesh).addr()];
        let is_deformed = attachment.skin.is_some() || !deformer.ignores(weights);
        is_deformed.then(|| (addresses, attachment.skin, bytemuck::cast_slice(weights)))
    }

    /// The part with its mesh deformed, and with the transform that takes it to the model if it has a skin.
    ///
    /// That transform takes over the mirroring and the far position of the leading joint. So a mirrored mesh keeps its
    /// front faces in front, as any part does, and the vertices keep their precision.
    fn deformed(&self, attachment: &Attachment, pose: &Pose, places: &[DAffine3]) -> Option<Part> {
        let Attachment { part, deformer, skin } = attachment;
        let deformer = deformer.as_ref()?;
        let joints = skin.map_or(&[][..], |skin| &self.skins[skin].joints[..deformer.joint_count]);
        let joints = Vec::from_iter(joints.iter().map(|joint| places[joint.node] * joint.node_from_mesh));
        let mut model_from_mesh = Affine3A::IDENTITY;
        if let Some(leader) = joints.get(deformer.leading_joint) {
            model_from_mesh.matrix3.x_axis.x = if leader.matrix3.determinant() < 0.0 { -1.0 } else { 1.0 };
            model_from_mesh.translation = leader.translation.as_vec3a();
        }
        let mesh_from_model = model_from_mesh.as_daffine3().inverse();
        let joints = Vec::from_iter(joints.iter().map(|&joint| (mesh_from_model * joint).as_affine3a()));
        let mesh = deformer.deform(&part.mesh, &self.pose_of(part.node as usize, pose).weights, &joints).ok()?;
        Some(Part { mesh: Arc::new(mesh), transform: model_from_mesh, ..part.clone() })
    }
}

/// The addresses of a deformer and a mesh, a skin's number, and the bits of the morph targets' weights.
type DeformationKey<'a> = ([usize; 2], Option<usize>, &'a [u32]);

/// The nodes' numbers, with each parent before its children.
fn parents_first(nodes: &[Node]) -> Result<Vec<usize>, RigError> {
    let mut order = Vec::with_capacity(nodes.len());
    let mut is_listed = vec![false; nodes.len()];
    for node in 0..nodes.len() {
        let ancestors = std::iter::successors(Some(node), |&node| nodes[node].parent);
        let mut unlisted = Vec::from_iter(ancestors.take_while(|&node| !is_listed[node]).take(nodes.len() + 1));
        if unlisted.len() > nodes.len() {
            return Err(RigError::Cycle(node));
        }
        unlisted.reverse();
        unlisted.iter().for_each(|&node| is_listed[node] = true);
        order.extend(unlisted);
    }
    Ok(order)
}

/// Whether `name` is `pattern`, with any text in place of each `*`.
fn matches(pattern: &str, name: &str) -> bool {
    let Some((head, tail)) = pattern.split_once('*') else { return pattern == name };
    let (middle, end) = tail.rsplit_once('*').unwrap_or(("", tail));
    let between = name.strip_prefix(head).and_then(|rest| rest.strip_suffix(end));
    between.and_then(|rest| middle.split('*').try_fold(rest, |rest, piece| Some(rest.split_once(piece)?.1))).is_some()
}
