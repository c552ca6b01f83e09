//! All the room that a rig takes up as it moves.

use std::{collections::HashSet, sync::Arc};

use glam::{IVec3, Vec3};
use rayon::prelude::*;

use super::{node::Pose, tree::Rig};
use crate::{Mesh, Model, Part};

impl Rig {
    /// A stand-in that holds the model in each of `count` poses. It is for measuring and framing, not for drawing.
    ///
    /// A deformed mesh is kept only as its outermost vertices. Its box is exact, and in other directions it may fall
    /// short by 3% of its radius.
    pub fn envelope(&self, count: usize, pose: impl Fn(usize) -> Pose + Sync) -> Model {
        let address = |part: &Part| Arc::as_ptr(&part.mesh).addr();
        let rigid: HashSet<usize> = self.attachments().iter().map(|attachment| address(&attachment.part)).collect();
        let reduce = |part: Part| {
            let mesh = if rigid.contains(&address(&part)) { part.mesh } else { outline(&part.mesh)? };
            Some(Part { mesh, ..part })
        };
        let in_pose = |number| Vec::from_iter(self.model(&pose(number)).parts.into_iter().filter_map(reduce));
        let poses: Vec<Vec<Part>> = (0..count).into_par_iter().map(in_pose).collect();
        let mut seen = HashSet::new();
        let is_new = |part: &Part| seen.insert((address(part), part.transform.to_cols_array().map(f32::to_bits)));
        Model { parts: poses.into_iter().flatten().filter(is_new).collect() }
    }
}

/// The vertex that lies farthest towards each of the 98 outer points of a 5×5×5 lattice.
fn outline(mesh: &Mesh) -> Option<Arc<Mesh>> {
    let lattice = (0..125).map(|index| IVec3::new(index % 5, index / 5 % 5, index / 25) - 2);
    let mut points: Vec<Vec3> = mesh.positions().take(1).collect();
    for direction in lattice.filter(|point| point.abs().max_element() == 2).map(|point| point.as_vec3()) {
        // The points that are known already rule out most meshlets.
        let to_beat = points.iter().map(|point| point.dot(direction)).fold(f32::NEG_INFINITY, f32::max);
        points.extend(mesh.farthest_position(direction, to_beat));
    }
    Mesh::points(points).build().ok().map(Arc::new)
}
