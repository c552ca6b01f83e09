//! Morph targets and linear blend skinning: from a mesh's bind pose to its vertices in another.

use glam::{Affine3A, Mat3A, Vec3, Vec3A, Vec4};
use rayon::prelude::*;

use super::error::RigError;
use crate::{Mesh, MeshError, Vertices};

const VERTICES_PER_TASK: usize = 1024;

/// How much one joint moves one vertex.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Influence {
    /// The joint's position in its [`Skin`](super::Skin).
    pub joint: u16,
    /// Its share. A vertex's weights are divided by their sum, and one that has none stays where it is.
    pub weight: f32,
}

/// A shape that a mesh can be blended towards. Each list holds an offset for every vertex, or is empty.
#[derive(Clone, Debug, Default)]
pub struct MorphTarget {
    /// What a weight of 1 adds to the positions.
    pub positions: Vec<Vec3>,
    /// The same for the normals.
    pub normals: Vec<Vec3>,
    /// The same for the tangents.
    pub tangents: Vec<Vec3>,
}

/// The attributes that a [deformable](crate::MeshBuilder::deformable) mesh was built from, in that order.
#[derive(Clone, Debug, Default)]
pub struct BindPose {
    /// The positions.
    pub positions: Vec<Vec3>,
    /// Without them, the normals follow the faces.
    pub normals: Option<Vec<Vec3>>,
    /// They are used only together with normals.
    pub tangents: Option<Vec<Vec4>>,
}

/// What moves the vertices of one mesh: first its morph targets, and then a skin's joints.
#[derive(Clone, Debug)]
pub struct Deformer {
    bind_pose: BindPose,
    influences: Vec<Vec<[Influence; 4]>>,
    targets: Vec<MorphTarget>,
    /// How many joints its skin must have.
    pub(super) joint_count: usize,
    /// The joint with the most weight in all. The mesh counts as mirrored when that joint is.
    pub(super) leading_joint: usize,
}

impl Deformer {
    /// `influences` holds any number of sets, each with four influences for every vertex.
    pub fn new(
        bind_pose: BindPose,
        influences: Vec<Vec<[Influence; 4]>>,
        targets: Vec<MorphTarget>,
    ) -> Result<Self, RigError> {
        let expected = bind_pose.positions.len();
        let offsets = targets.iter().flat_map(|target| [&target.positions, &target.normals, &target.tangents]);
        let misfit = (offsets.filter(|offsets| !offsets.is_empty()).map(|offsets| ("offsets", offsets.len())))
            .chain(influences.iter().map(|set| ("influences", set.len())))
            .chain(bind_pose.normals.as_ref().map(|normals| ("normals", normals.len())))
            .chain(bind_pose.tangents.as_ref().map(|tangents| ("tangents", tangents.len())))
            .find(|&(_, found)| found != expected);
        if let Some((attribute, found)) = misfit {
            return Err(MeshError::AttributeLength { attribute, found, expected }.into());
        }
        let used = influences.iter().flatten().flatten().filter(|influence| influence.weight != 0.0);
        let mut totals = Vec::new();
        for influence in used {
            totals.resize(totals.len().max(usize::from(influence.joint) + 1), 0.0);
            totals[usize::from(influence.joint)] += f64::from(influence.weight);
        }
        let leading_joint = (0..totals.len()).max_by(|&one, &other| totals[one].total_cmp(&totals[other])).unwrap_or(0);
        Ok(Self { bind_pose, influences, targets, joint_count: totals.len(), leading_joint })
    }

    /// How many morph targets it has.
    pub fn target_count(&self) -> usize {
        self.targets.len()
    }

    /// Whether these weights leave every vertex where it is.
    pub(super) fn ignores(&self, weights: &[f32]) -> bool {
        weights.iter().take(self.targets.len()).all(|&weight| weight == 0.0)
    }

    /// `mesh` with its targets weighed and its vertices moved by `joints`, of which there are none without a skin.
    pub(super) fn deform(&self, mesh: &Mesh, weights: &[f32], joints: &[Affine3A]) -> Result<Mesh, MeshError> {
        let active =
            Vec::from_iter(self.targets.iter().zip(weights.iter().copied()).filter(|&(_, weight)| weight != 0.0));
        let mut posed = self.bind_pose.clone();
        let mut normals = posed.normals.iter_mut().flat_map(|normals| normals.chunks_mut(VERTICES_PER_TASK));
        let mut tangents = posed.tangents.iter_mut().flat_map(|tangents| tangents.chunks_mut(VERTICES_PER_TASK));
        let run = |(task, positions)| Run {
            first: task * VERTICES_PER_TASK,
            positions,
            normals: normals.next().unwrap_or_default(),
            tangents: tangents.next().unwrap_or_default(),
        };
        let runs: Vec<Run> = posed.positions.chunks_mut(VERTICES_PER_TASK).enumerate().map(run).collect();
        runs.into_par_iter().for_each(|mut run| {
            active.iter().for_each(|&(target, weight)| run.morph(target, weight));
            if !joints.is_empty() {
                run.skin(&self.influences, joints);
            }
        });
        let normals = posed.normals.as_deref();
        let tangents = normals.and(posed.tangents.as_deref());
        mesh.with_vertices(&Vertices { normals, tangents, ..Vertices::new(&posed.positions) })
    }
}

/// The vertices of one task. The lists of attributes that the mesh lacks are empty.
struct Run<'a> {
    first: usize,
    positions: &'a mut [Vec3],
    normals: &'a mut [Vec3],
    tangents: &'a mut [Vec4],
}

impl Run<'_> {
    fn morph(&mut self, target: &MorphTarget, weight: f32) {
        let [positions, normals, tangents] = [&target.positions, &target.normals, &target.tangents]
            .map(|offsets| offsets.get(self.first..).unwrap_or_default().iter().map(move |&offset| offset * weight));
        self.positions.iter_mut().zip(positions).for_each(|(position, offset)| *position += offset);
        self.normals.iter_mut().zip(normals).for_each(|(normal, offset)| *normal += offset);
        self.tangents.iter_mut().zip(tangents).for_each(|(tangent, offset)| *tangent += offset.extend(0.0));
    }

    fn skin(&mut self, influences: &[Vec<[Influence; 4]>], joints: &[Affine3A]) {
        for (index, position) in self.positions.iter_mut().enumerate() {
            let Some(matrix) = blend(influences.iter().flat_map(|set| &set[self.first + index]), joints) else {
                continue;
            };
            *position = matrix.transform_point3(*position);
            let Mat3A { x_axis, y_axis, z_axis } = matrix.matrix3;
            // The cofactors are the inverse transpose times the determinant.
            let cofactors = Mat3A::from_cols(y_axis.cross(z_axis), z_axis.cross(x_axis), x_axis.cross(y_axis));
            let handedness = Vec3::from(cofactors.x_axis).dot(x_axis.into()).signum();
            if let Some(normal) = self.normals.get_mut(index) {
                *normal = cofactors * *normal * handedness;
            }
            if let Some(tangent) = self.tangents.get_mut(index) {
                *tangent = (matrix.matrix3 * tangent.truncate()).normalize_or(Vec3::X).extend(tangent.w * handedness);
            }
        }
    }
}

/// The weighted mean of some joints' matrices, unless the weights sum to nothing.
#[inline]
fn blend<'a>(influences: impl Iterator<Item = &'a Influence>, joints: &[Affine3A]) -> Option<Affine3A> {
    let mut linear = Mat3A::ZERO;
    let mut translation = Vec3A::ZERO;
    let mut total = 0.0;
    for &Influence { joint, weight } in influences.filter(|influence| influence.weight != 0.0) {
        linear += joints[usize::from(joint)].matrix3 * weight;
        translation += joints[usize::from(joint)].translation * weight;
        total += weight;
    }
    (total != 0.0).then(|| Affine3A { matrix3: linear * total.recip(), translation: translation * total.recip() })
}
