//! Nodes, and where they are at one moment. Transforms have 64 bits, so that long chains and far places stay exact.

use glam::{DAffine3, DQuat, DVec3};

/// A named place in a [`Rig`](super::Rig): a part, a joint or a group.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Node {
    /// It may be empty, and need not be unique.
    pub name: String,
    /// The number of the node that carries it.
    pub parent: Option<usize>,
    /// Its pose before any animation.
    pub rest: NodePose,
}

/// Every node of a [`Rig`](super::Rig) at one moment. Start from [`rest_pose`](super::Rig::rest_pose).
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Pose {
    /// By the nodes' numbers. A node that is missing here is at rest.
    pub nodes: Vec<NodePose>,
}

/// One node at one moment.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct NodePose {
    /// Takes the node to its parent. Animations set it.
    pub transform: NodeTransform,
    /// The weight of each morph target of its parts. Animations set them, and those that are missing are zero.
    pub weights: Vec<f32>,
    /// A further change, along the model's own axes: its matrix turns and stretches the node about the node's origin,
    /// and its translation then moves it. The node's descendants go along.
    pub adjustment: DAffine3,
    /// Leaves out the parts of the node and of its descendants.
    pub is_hidden: bool,
}

/// What takes a node to its parent.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum NodeTransform {
    /// Any affine transform. An animation that drives the node drops its shear.
    Matrix(DAffine3),
    /// Factors that an animation can drive one by one.
    Trs(Trs),
}

impl Default for NodeTransform {
    fn default() -> Self {
        Self::Trs(Trs::default())
    }
}

impl NodeTransform {
    /// The whole transform.
    pub fn matrix(&self) -> DAffine3 {
        match self {
            Self::Matrix(matrix) => *matrix,
            Self::Trs(factors) => factors.matrix(),
        }
    }

    /// The transform's factors.
    pub fn trs(&self) -> Trs {
        match *self {
            Self::Trs(factors) => factors,
            Self::Matrix(matrix) if matrix.matrix3.determinant().is_normal() => {
                let (scale, rotation, translation) = matrix.to_scale_rotation_translation();
                Trs { translation, rotation, scale }
            }
            Self::Matrix(matrix) => Trs { translation: matrix.translation, scale: DVec3::ZERO, ..Trs::default() },
        }
    }
}

/// A stretch, then a turn, then a move: the matrix T · R · S.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Trs {
    /// The move.
    pub translation: DVec3,
    /// The turn, of any length. Files round their quaternions, and a few leave them zero, which is no turn.
    pub rotation: DQuat,
    /// The stretch along each axis.
    pub scale: DVec3,
}

impl Default for Trs {
    fn default() -> Self {
        Self { translation: DVec3::ZERO, rotation: DQuat::IDENTITY, scale: DVec3::ONE }
    }
}

impl Trs {
    /// The product of the factors.
    pub fn matrix(&self) -> DAffine3 {
        DAffine3::from_scale_rotation_translation(self.scale, unit(self.rotation), self.translation)
    }
}

/// The same turn as a unit quaternion.
pub(super) fn unit(rotation: DQuat) -> DQuat {
    if rotation.length_squared() == 0.0 { DQuat::IDENTITY } else { rotation.normalize() }
}
