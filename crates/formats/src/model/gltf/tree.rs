//! The tree of nodes: where each one is, and which copies of which meshes the scene draws.

use std::collections::HashMap;

use glam::{DAffine3, DQuat, DVec3};

use super::{
    Accessor, GltfFile, MeshPose,
    buffers::size,
    document::{Document, Node, compose, item},
};
use crate::{
    Cause,
    limits::{MAX_COPIES, MAX_NODE_DEPTH, MAX_VERTICES},
};

pub(super) struct NodeTree {
    /// For every node, since a joint need not be in the scene.
    pub(super) world_from_node: Vec<DAffine3>,
    /// The nodes of the scene that is drawn, in the file's order.
    pub(super) drawn: Vec<usize>,
}

/// Each distinct pose, and for each copy its pose and its place.
type Copies = (Vec<MeshPose>, Vec<(usize, DAffine3)>);

impl NodeTree {
    /// A file that has no scene is drawn whole.
    pub(super) fn of(document: &Document) -> Result<Self, Cause> {
        let nodes = &document.nodes;
        let mut is_drawn = vec![document.scenes.is_empty(); nodes.len()];
        if !document.scenes.is_empty() {
            for &root in &item(&document.scenes, document.scene, "scene")?.nodes {
                item(nodes, root, "node")?;
                is_drawn[root] = true;
            }
        }
        let mut world_from_node = vec![None; nodes.len()];
        let mut pending: Vec<_> = roots(nodes)?.map(|root| (root, DAffine3::IDENTITY, 1)).collect();
        while let Some((node, world_from_parent, depth)) = pending.pop() {
            Cause::check_limit(depth, MAX_NODE_DEPTH, "levels of nodes")?;
            let transform = *world_from_node[node].insert(world_from_parent * nodes[node].parent_from_node());
            for &child in &nodes[node].children {
                is_drawn[child] |= is_drawn[node];
                pending.push((child, transform, depth + 1));
            }
        }
        // With one parent each, the nodes that no root leads to are those in or under a cycle.
        let reached = |(node, transform): (usize, Option<DAffine3>)| {
            transform.ok_or_else(|| Cause::Invalid(format!("the ancestors of node {node} form a cycle")))
        };
        let world_from_node = world_from_node.into_iter().enumerate().map(reached).collect::<Result<_, _>>()?;
        Ok(Self { world_from_node, drawn: (0..nodes.len()).filter(|&node| is_drawn[node]).collect() })
    }

    /// Everything is counted against the limits before anything is read.
    pub(super) fn copies(&self, source: &GltfFile) -> Result<Copies, Cause> {
        let (mut poses, mut numbers) = (Vec::new(), HashMap::new());
        let mut placed = Vec::new();
        let (mut part_count, mut element_count) = (0_usize, 0_usize);
        for &number in &self.drawn {
            let node = &source.document.nodes[number];
            let Some(mesh_number) = node.mesh else { continue };
            let mesh = item(&source.document.meshes, mesh_number, "mesh")?;
            let instances = Instances::of(node, source)?;
            part_count = part_count.saturating_add(instances.count.saturating_mul(mesh.primitives.len().max(1)));
            Cause::check_limit(part_count, MAX_COPIES, "copies")?;
            let pose = *numbers.entry(MeshPose::new(mesh_number, node)).or_insert_with_key(|pose| {
                element_count = element_count.saturating_add(corner_count(mesh, source.document));
                poses.push(pose.clone());
                poses.len() - 1
            });
            Cause::check_limit(element_count, MAX_VERTICES, "corners")?;
            // A skin's joints place its vertices, whatever the node says.
            let place = if node.skin.is_some() { DAffine3::IDENTITY } else { self.world_from_node[number] };
            placed.push((pose, place, instances));
        }
        let copies = placed.into_iter().flat_map(|(pose, world_from_node, instances)| {
            instances.transforms().map(move |node_from_copy| (pose, world_from_node * node_from_copy))
        });
        Ok((poses, copies.collect()))
    }
}

fn roots(nodes: &[Node]) -> Result<impl Iterator<Item = usize>, Cause> {
    let mut has_parent = vec![false; nodes.len()];
    for &child in nodes.iter().flat_map(|node| &node.children) {
        item(nodes, child, "node")?;
        if std::mem::replace(&mut has_parent[child], true) {
            return Err(Cause::Invalid(format!("node {child} has two parents, or is in a cycle")));
        }
    }
    Ok((0..nodes.len()).filter(move |&node| !has_parent[node]))
}

/// The corners that a mesh's accessors claim. The file's length does not bound them, since primitives may share one.
fn corner_count(mesh: &gltf_json::Mesh, document: &Document) -> usize {
    let of_primitive = |primitive: &gltf_json::mesh::Primitive| {
        let accessor = primitive.indices.or(primitive.attributes.values().next().copied())?;
        Some(size(document.accessors.get(accessor.value())?.count))
    };
    mesh.primitives.iter().filter_map(of_primitive).fold(0, usize::saturating_add)
}

/// A node's copies: one, or those of `EXT_mesh_gpu_instancing`.
struct Instances<'a> {
    count: usize,
    /// The translations, rotations and scales.
    accessors: [Option<Accessor<'a>>; 3],
}

impl<'a> Instances<'a> {
    fn of(node: &Node, source: &'a GltfFile) -> Result<Self, Cause> {
        let open = |name: &str, width| {
            let index = node.extensions.instancing.as_ref().and_then(|instancing| instancing.attributes.get(name));
            index.map(|&index| Accessor::open(index, width, source)).transpose()
        };
        let accessors = [open("TRANSLATION", 3)?, open("ROTATION", 4)?, open("SCALE", 3)?];
        Ok(Self { count: accessors.iter().flatten().map(|accessor| accessor.count).min().unwrap_or(1), accessors })
    }

    fn transforms(self) -> impl Iterator<Item = DAffine3> {
        let Self { count, accessors: [translations, rotations, scales] } = self;
        let triples = |accessor: Option<Accessor>, default| {
            accessor.map_or_else(|| vec![default; count], |accessor| accessor.first(count, DVec3::from))
        };
        let (translations, scales) = (triples(translations, DVec3::ZERO), triples(scales, DVec3::ONE));
        let rotations =
            rotations.map_or_else(|| vec![DQuat::IDENTITY; count], |accessor| accessor.first(count, DQuat::from_array));
        (0..count).map(move |copy| compose(translations[copy], rotations[copy], scales[copy]))
    }
}
