//! The tree of nodes: where each one is, and which copies of which meshes the scene draws.

use std::collections::{HashMap, HashSet};

use glam::{DAffine3, DQuat, DVec3};
use gltf_json::{Index, mesh::Semantic, validation::Checked};
use rastile_scene::rig::{self, Animation, NodePose, Property, Trs};

use super::{
    Accessor, GltfFile,
    buffers::size,
    document::{Document, Node, item},
};
use crate::{
    Cause,
    limits::{MAX_COPIES, MAX_MOTION_NUMBERS, MAX_NODE_DEPTH, MAX_VERTICES},
    memory,
};

pub(super) struct NodeTree {
    /// For every node, since a joint need not be in the scene.
    pub(super) world_from_node: Vec<DAffine3>,
    /// The nodes of the scene that is drawn, in the file's order.
    pub(super) drawn: Vec<usize>,
}

/// A mesh, with the skin that bends it. The nodes that have the same two share what is built.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Shape {
    pub(super) mesh: usize,
    pub(super) skin: Option<usize>,
}

/// One copy of a shape in the scene.
pub(super) struct ShapeCopy {
    /// Its position in the list of shapes.
    pub(super) shape: usize,
    pub(super) node: usize,
    pub(super) node_from_mesh: DAffine3,
}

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
            let transform = *world_from_node[node].insert(world_from_parent * nodes[node].transform().matrix());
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

    /// Each distinct shape, and every copy. Everything is counted against the limits before any mesh is read.
    pub(super) fn copies(
        &self,
        animations: &[Animation],
        source: &GltfFile,
    ) -> Result<(Vec<Shape>, Vec<ShapeCopy>), Cause> {
        /// A closed surface has this many, and few meshes have more.
        const CORNERS_PER_VERTEX: usize = 6;
        /// A copy's place, its attachment and its part, each in a list that may have doubled.
        const COPY_BYTES: usize = 600;
        let channels = animations.iter().flat_map(|animation| &animation.channels);
        let morphing: HashSet<usize> =
            channels.filter(|channel| channel.property() == Property::Weights).map(|channel| channel.node()).collect();
        let (mut shapes, mut numbers, mut poses) = (Vec::new(), HashMap::new(), HashSet::new());
        let mut placed = Vec::new();
        let (mut part_count, mut element_count, mut motion_count) = (0_usize, 0_usize, 0_usize);
        for &number in &self.drawn {
            let node = &source.document.nodes[number];
            let Some(mesh_number) = node.mesh else { continue };
            let mesh = item(&source.document.meshes, mesh_number, "mesh")?;
            let instances = Instances::of(node, source)?;
            part_count = part_count.saturating_add(instances.count.saturating_mul(mesh.primitives.len().max(1)));
            Cause::check_limit(part_count, MAX_COPIES, "copies")?;
            let shape = *numbers.entry(Shape { mesh: mesh_number, skin: node.skin }).or_insert_with_key(|shape| {
                motion_count = motion_count.saturating_add(motion_number_count(mesh, source.document));
                shapes.push(*shape);
                shapes.len() - 1
            });
            // Each distinct pose of a shape takes the memory of a mesh.
            let weights = node.weights.as_deref().map(bytemuck::cast_slice::<f32, u32>);
            if poses.insert((shape, weights, morphing.get(&number))) {
                element_count = element_count.saturating_add(corner_count(mesh, source.document));
            }
            Cause::check_limit(element_count, MAX_VERTICES, "corners")?;
            Cause::check_limit(motion_count, MAX_MOTION_NUMBERS, "numbers in morph targets and joint weights")?;
            placed.push((shape, number, instances));
        }
        source.reading.reserve(element_count / CORNERS_PER_VERTEX, element_count / 3)?;
        let _claim = memory::claim(part_count * COPY_BYTES, "its copies")?;
        memory::check(motion_count * size_of::<f32>(), "its morph targets and skins")?;
        let copies = placed.into_iter().flat_map(|(shape, node, instances)| {
            instances.transforms().map(move |node_from_mesh| ShapeCopy { shape, node, node_from_mesh })
        });
        Ok((shapes, copies.collect()))
    }
}

/// The nodes of a document whose [tree](NodeTree::of) is sound. One that has no name takes its mesh's.
pub(super) fn rig_nodes(document: &Document) -> Vec<rig::Node> {
    let convert = |node: &Node| {
        let mesh = node.mesh.and_then(|mesh| document.meshes.get(mesh));
        let name = node.name.as_str().or(mesh.and_then(|mesh| mesh.name.as_deref())).unwrap_or_default();
        let weights = node.weights.clone().or_else(|| mesh?.weights.clone()).unwrap_or_default();
        let rest = NodePose { transform: node.transform(), weights, ..NodePose::default() };
        rig::Node { name: name.to_owned(), parent: None, rest }
    };
    let mut nodes: Vec<rig::Node> = document.nodes.iter().map(convert).collect();
    for (parent, node) in document.nodes.iter().enumerate() {
        node.children.iter().for_each(|&child| nodes[child].parent = Some(parent));
    }
    nodes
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

/// The numbers that a mesh's morph targets and joint weights claim, for the vertices that its primitives can use.
fn motion_number_count(mesh: &gltf_json::Mesh, document: &Document) -> usize {
    let of_primitive = |primitive: &gltf_json::mesh::Primitive| {
        let count = |index: Index<gltf_json::Accessor>| Some(size(document.accessors.get(index.value())?.count));
        let vertex_count = count(*primitive.attributes.get(&Checked::Valid(Semantic::Positions))?)?;
        let used = vertex_count.min(primitive.indices.and_then(count).unwrap_or(usize::MAX));
        let targets = primitive.targets.iter().flatten();
        let offsets = targets.flat_map(|target| [target.positions, target.normals, target.tangents]).flatten();
        let weights = primitive.attributes.keys().filter(|key| matches!(key, Checked::Valid(Semantic::Weights(_))));
        Some(used.saturating_mul(3 * offsets.count() + 4 * weights.count()))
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
        (0..count).map(move |copy| {
            Trs { translation: translations[copy], rotation: rotations[copy], scale: scales[copy] }.matrix()
        })
    }
}
