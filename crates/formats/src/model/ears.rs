//! Ear clipping (Meisters 1975) that ends with n − 2 triangles for any outline, even one that crosses itself.
//!
//! An ear is a convex corner whose triangle holds no reflex corner. The ear with the shortest diagonal is cut first,
//! and only its two neighbours need to be tested again. An outline that crosses itself may have no ear, and then loses
//! the corner with the shortest diagonal, so that the damage stays near the crossing. Libraries search the whole outline
//! there, which takes quadratic time, and then leave a hole.

use std::{cmp::Reverse, collections::BinaryHeap, ops::Range};

use glam::DVec2;

/// Passes `add` the triangles of an outline that winds counter-clockwise, as corners in the outline's own order.
pub(super) fn clip(points: &[DVec2], mut add: impl FnMut([usize; 3])) {
    let count = points.len();
    let sides = (0..count).map(|corner| [(corner + count - 1) % count, (corner + 1) % count]).collect();
    let mut outline = Outline { points, sides, reflex: ReflexTree::new(points) };
    (0..count).for_each(|corner| outline.classify(corner));
    let mut ranks: Vec<Option<Rank>> = (0..count).map(|corner| Some(outline.rank(corner))).collect();
    let mut queue: BinaryHeap<_> = ranks.iter().copied().zip(0..count).map(Reverse).collect();
    let mut left = count;
    while let Some(Reverse((rank, corner))) = queue.pop().filter(|_| left > 2) {
        if ranks[corner] != rank {
            continue;
        }
        let [previous, next] = outline.remove(corner);
        add([previous, corner, next]);
        ranks[corner] = None;
        left -= 1;
        for neighbour in [previous, next] {
            ranks[neighbour] = Some(outline.rank(neighbour));
            queue.push(Reverse((ranks[neighbour], neighbour)));
        }
    }
}

/// The least is cut first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    /// Two of the triangle's corners are at one place, as where an outline goes to a hole and back.
    Empty,
    /// With the bits of the diagonal's squared length, which are ordered as it is.
    Ear(u64),
    NoEar(u64),
}

/// What is left of the outline.
struct Outline<'a> {
    points: &'a [DVec2],
    /// The corners before and after each.
    sides: Vec<[usize; 2]>,
    reflex: ReflexTree,
}

impl Outline<'_> {
    fn triangle(&self, corner: usize) -> [DVec2; 3] {
        let [previous, next] = self.sides[corner];
        [previous, corner, next].map(|corner| self.points[corner])
    }

    fn is_convex(&self, corner: usize) -> bool {
        let [a, b, c] = self.triangle(corner);
        (b - a).perp_dot(c - b) > 0.0
    }

    fn classify(&mut self, corner: usize) {
        self.reflex.set(corner, !self.is_convex(corner));
    }

    fn rank(&self, corner: usize) -> Rank {
        let [a, b, c] = self.triangle(corner);
        let diagonal = a.distance_squared(c).to_bits();
        if a == b || b == c || c == a {
            Rank::Empty
        } else if self.is_convex(corner) && !self.reflex.has_any_in(&[a, b, c], 0..self.points.len()) {
            Rank::Ear(diagonal)
        } else {
            Rank::NoEar(diagonal)
        }
    }

    /// Returns the corner's two neighbours.
    fn remove(&mut self, corner: usize) -> [usize; 2] {
        let [previous, next] = self.sides[corner];
        self.sides[previous][1] = next;
        self.sides[next][0] = previous;
        self.reflex.set(corner, false);
        self.classify(previous);
        self.classify(next);
        [previous, next]
    }
}

/// A k-d tree of all the corners, which counts the reflex ones. A subtree is a range of nodes, with its root in the middle.
struct ReflexTree {
    nodes: Vec<Node>,
    node_of_corner: Vec<usize>,
}

#[derive(Default)]
struct Node {
    corner: usize,
    point: DVec2,
    is_reflex: bool,
    /// The box around the subtree, and how many reflex corners it has.
    bounds: [DVec2; 2],
    reflex_count: isize,
}

impl ReflexTree {
    fn new(points: &[DVec2]) -> Self {
        fn split(nodes: &mut [Node]) {
            let boxes = nodes.iter().map(|node| [node.point; 2]);
            let Some([min, max]) = boxes.reduce(|[min, max], [point, _]| [min.min(point), max.max(point)]) else {
                return;
            };
            let axis = (max - min).max_position();
            let (low, root, high) = nodes
                .select_nth_unstable_by(nodes.len() / 2, |one, other| one.point[axis].total_cmp(&other.point[axis]));
            root.bounds = [min, max];
            split(low);
            split(high);
        }
        let node = |(corner, &point)| Node { corner, point, ..Node::default() };
        let mut nodes: Vec<Node> = points.iter().enumerate().map(node).collect();
        split(&mut nodes);
        let mut node_of_corner = vec![0; nodes.len()];
        nodes.iter().enumerate().for_each(|(number, node)| node_of_corner[node.corner] = number);
        Self { nodes, node_of_corner }
    }

    fn set(&mut self, corner: usize, is_reflex: bool) {
        let target = self.node_of_corner[corner];
        let was_reflex = std::mem::replace(&mut self.nodes[target].is_reflex, is_reflex);
        let mut subtree = 0..self.nodes.len();
        while is_reflex != was_reflex && subtree.contains(&target) {
            let root = subtree.start.midpoint(subtree.end);
            self.nodes[root].reflex_count += if is_reflex { 1 } else { -1 };
            subtree = if target < root { subtree.start..root } else { root + 1..subtree.end };
        }
    }

    /// Whether a reflex corner lies in a triangle or on its sides, other than at its own corners.
    fn has_any_in(&self, triangle: &[DVec2; 3], subtree: Range<usize>) -> bool {
        let root = subtree.start.midpoint(subtree.end);
        let Some(node) = self.nodes[..subtree.end].get(root) else { return false };
        node.reflex_count > 0
            && touches(triangle, node.bounds)
            && (node.is_reflex && !triangle.contains(&node.point) && touches(triangle, [node.point; 2])
                || self.has_any_in(triangle, subtree.start..root)
                || self.has_any_in(triangle, root + 1..subtree.end))
    }
}

/// Whether a counter-clockwise triangle and a box have a point in common.
fn touches(&[a, b, c]: &[DVec2; 3], [min, max]: [DVec2; 2]) -> bool {
    let reaches_inside = |from: DVec2, to: DVec2| {
        let inward = (to - from).perp();
        (DVec2::select(inward.cmpgt(DVec2::ZERO), max, min) - from).dot(inward) >= 0.0
    };
    let boxes_overlap = min.cmple(a.max(b).max(c)).all() && max.cmpge(a.min(b).min(c)).all();
    boxes_overlap && reaches_inside(a, b) && reaches_inside(b, c) && reaches_inside(c, a)
}
