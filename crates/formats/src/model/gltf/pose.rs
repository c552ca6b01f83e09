//! Morph targets and skins, in the pose that the file gives before any animation.

use glam::{DAffine3, DMat4, DVec3, Mat3, Mat4, Vec3};
use gltf_json::mesh::Semantic;

use super::{Accessor, AttributeReader, GltfFile, document::Node, item};
use crate::{Cause, model::geometry::RawVertices};

/// All that a node's vertices depend on. Nodes with equal poses share their meshes.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct MeshPose {
    pub(super) mesh: usize,
    skin: Option<usize>,
    /// The node's own morph weights, as their bits, to be compared.
    weights: Option<Vec<u32>>,
}

impl MeshPose {
    pub(super) fn new(mesh: usize, node: &Node) -> Self {
        let weights = node.weights.as_ref().map(|weights| bytemuck::cast_slice(weights).to_vec());
        Self { mesh, skin: node.skin, weights }
    }

    /// For each joint, the matrix from the mesh to the world. There are none without a skin.
    pub(super) fn joints(&self, world_from_node: &[DAffine3], source: &GltfFile) -> Result<Vec<Mat4>, Cause> {
        let Some(skin) = self.skin else { return Ok(Vec::new()) };
        let skin = item(&source.document.skins, skin, "skin")?;
        let stored = skin.inverse_bind_matrices.map(|index| Accessor::open(index.value(), 16, source)).transpose()?;
        let read = |stored: Accessor| {
            stored.first(stored.count.min(skin.joints.len()), |columns| DMat4::from_cols_array(&columns))
        };
        let joint_from_mesh = stored.map(read).into_iter().flatten().chain(std::iter::repeat(DMat4::IDENTITY));
        let joints = skin.joints.iter().zip(joint_from_mesh).map(|(node, joint_from_mesh)| {
            Ok((*item(world_from_node, node.value(), "node")? * joint_from_mesh).as_mat4())
        });
        joints.collect()
    }

    /// Adds each morph target's offsets, times its weight.
    pub(super) fn morph(&self, vertices: &mut RawVertices, attributes: &AttributeReader) -> Result<(), Cause> {
        let of_mesh = item(&attributes.source.document.meshes, self.mesh, "mesh")?.weights.as_deref();
        let weights: &[f32] = self.weights.as_deref().map(bytemuck::cast_slice).or(of_mesh).unwrap_or_default();
        let targets = attributes.primitive.targets.iter().flatten().zip(weights);
        for (target, &weight) in targets.filter(|&(_, &weight)| weight != 0.0) {
            let weighted = |offset| DVec3::from(offset).as_vec3() * weight;
            let offsets = |index| attributes.read_accessor(index, 3, weighted).map(Option::unwrap_or_default);
            for (position, offset) in vertices.positions.iter_mut().zip(offsets(target.positions)?) {
                *position += offset;
            }
            for (normal, offset) in vertices.normals.iter_mut().flatten().zip(offsets(target.normals)?) {
                *normal += offset;
            }
            for (tangent, offset) in vertices.tangents.iter_mut().flatten().zip(offsets(target.tangents)?) {
                *tangent += offset.extend(0.0);
            }
        }
        Ok(())
    }
}

/// Moves each vertex by the weighted mean of its joints' matrices. Returns which of them are mirrored, if any may be.
pub(super) fn skin(
    vertices: &mut RawVertices,
    joints: &[Mat4],
    attributes: &AttributeReader,
) -> Result<Vec<bool>, Cause> {
    if joints.is_empty() {
        return Ok(Vec::new());
    }
    let mut sums = vec![Mat4::ZERO; vertices.positions.len()];
    let mut set = 0;
    while let Some(numbers) =
        attributes.read(Semantic::Joints(set), 4, |four: [f64; 4]| four.map(|joint| joint as usize))?
        && let Some(weights) =
            attributes.read(Semantic::Weights(set), 4, |four: [f64; 4]| four.map(|weight| weight as f32))?
    {
        for ((sum, numbers), weights) in sums.iter_mut().zip(numbers).zip(weights) {
            for (joint, weight) in numbers.into_iter().zip(weights).filter(|&(_, weight)| weight != 0.0) {
                *sum += *item(joints, joint, "joint")? * weight;
            }
        }
        set += 1;
    }
    let mut is_mirrored = vec![false; sums.len()];
    // The last element is the sum of the weights.
    for (vertex, sum) in sums.into_iter().enumerate().filter(|(_, sum)| sum.w_axis.w != 0.0) {
        let matrix = sum / sum.w_axis.w;
        let linear = Mat3::from_mat4(matrix);
        is_mirrored[vertex] = linear.determinant() < 0.0;
        vertices.positions[vertex] = linear * vertices.positions[vertex] + matrix.w_axis.truncate();
        if let Some(normals) = &mut vertices.normals {
            normals[vertex] = (linear.inverse().transpose() * normals[vertex]).normalize_or(Vec3::ZERO);
        }
        if let Some(tangents) = &mut vertices.tangents {
            let handedness = if is_mirrored[vertex] { -tangents[vertex].w } else { tangents[vertex].w };
            tangents[vertex] = (linear * tangents[vertex].truncate()).normalize_or(Vec3::X).extend(handedness);
        }
    }
    Ok(is_mirrored)
}
