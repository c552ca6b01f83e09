//! Groups that place each other, as 3MF's components and COLLADA's nodes do, unfolded into a tree.
//!
//! A group may be placed any number of times, so a small file can mean a great many nodes. They are counted first.

use glam::{DAffine3, DVec3};
use rastile_scene::{
    Part,
    rig::{Node, NodePose, NodeTransform, Rig},
};

use super::{LoadedModel, Reading};
use crate::{Cause, limits::MAX_COPIES, memory};

/// Some parts and other groups, in one place.
#[derive(Default)]
pub(super) struct Group {
    /// A group with no name and no transform is no node of its own: it belongs to the one that places it.
    pub(super) name: String,
    pub(super) parent_from_group: DAffine3,
    pub(super) parts: Vec<Part>,
    /// The numbers of the groups that it places.
    pub(super) children: Vec<usize>,
}

impl Group {
    /// The parts of meshes whose positions had `origin` taken from them.
    pub(super) fn of_parts(parts: Vec<Part>, origin: DVec3) -> Self {
        Self { parent_from_group: DAffine3::from_translation(origin), parts, ..Self::default() }
    }
}

/// The model of the last group, which places the others.
pub(super) fn unfold(groups: &[Group], reading: &Reading) -> Result<LoadedModel, Cause> {
    /// A node is kept, posed and placed, in lists that grow by doubling.
    const BYTES_PER_COPY: usize = 4 * size_of::<Node>();
    let (mut count, mut name_length) = (0, 0);
    walk(groups, (), |group, ()| {
        count += 1 + group.parts.len();
        name_length += group.name.len();
        Cause::check_limit(count, MAX_COPIES, "copies")
    })?;
    let _claim = memory::claim(count * BYTES_PER_COPY + name_length, "its copies")?;
    let (mut nodes, mut attachments) = (Vec::new(), Vec::new());
    walk(groups, None, |group, parent| {
        let is_parents_own = group.name.is_empty() && group.parent_from_group == DAffine3::IDENTITY;
        let node = parent.filter(|_| is_parents_own).unwrap_or_else(|| {
            let rest = NodePose { transform: NodeTransform::Matrix(group.parent_from_group), ..NodePose::default() };
            nodes.push(Node { name: group.name.clone(), parent, rest });
            nodes.len() - 1
        });
        attachments.extend(group.parts.iter().map(|part| Part { node: node as u32, ..part.clone() }.into()));
        Ok(Some(node))
    })?;
    Ok(LoadedModel::of_rig(Rig::new(nodes, attachments, Vec::new(), Vec::new()).map_err(Cause::invalid)?, reading))
}

/// Visits every placing of every group, in the file's order. Each visit is given what its parent's returned.
fn walk<'a, T: Copy>(
    groups: &'a [Group],
    start: T,
    mut visit: impl FnMut(&'a Group, T) -> Result<T, Cause>,
) -> Result<(), Cause> {
    let mut pending = vec![(&groups[groups.len() - 1], start, 1)];
    while let Some((group, of_parent, depth)) = pending.pop() {
        Cause::check(depth <= groups.len(), "an object or a node is placed within itself")?;
        let own = visit(group, of_parent)?;
        pending.extend(group.children.iter().rev().map(|&child| (&groups[child], own, depth + 1)));
        Cause::check_limit(pending.len(), MAX_COPIES, "copies")?;
    }
    Ok(())
}
