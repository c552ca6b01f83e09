//! From a pixel's point in the world to its place on the mesh, and on to where that place is in the next frame.

use glam::{Affine3A, DVec3, Vec2, Vec3};
use rastile_math::View;
use rastile_scene::{
    Part,
    prepared::{PackedVertex, PartId, PrimitiveId, Snapshot},
};

/// One visible primitive. A line repeats its start, and a point itself.
pub(super) struct Surface {
    in_world: [Vec3; 3],
    pub(super) in_model: [Vec3; 3],
    /// The dot products of an offset from the first corner with these are the other two corners' weights.
    duals: [DVec3; 2],
    /// How far each corner moves to the next frame, if there is one and it has the part.
    steps: Option<[Vec3; 3]>,
}

impl Surface {
    pub(super) fn new(id: PrimitiveId, snapshot: &Snapshot, next: Option<&Snapshot>) -> Self {
        let draw = snapshot.draw(id.part);
        let (corners, vertices) = PackedVertex::of(draw.mesh);
        let corners = corners[id.index as usize];
        let placed = |vertices: &[PackedVertex], transform: Affine3A| {
            corners.map(|vertex| transform.transform_point3(Vec3::from_slice(&vertices[vertex as usize].position_u)))
        };
        let in_world = placed(vertices, draw.world_from_mesh);
        let steps = next.and_then(|next| {
            let later = next.draw(counterpart(id.part, snapshot, next)?);
            // A mesh that was replaced with another has no vertices to follow, so only its transform counts.
            let is_same_mesh = draw.mesh.has_connectivity_of(later.mesh);
            let moved =
                placed(if is_same_mesh { PackedVertex::of(later.mesh).1 } else { vertices }, later.world_from_mesh);
            Some(std::array::from_fn(|corner| moved[corner] - in_world[corner]))
        });
        let in_model = placed(vertices, part_of(id.part, snapshot).transform);
        Self { in_world, in_model, duals: duals(in_world.map(|corner| corner.as_dvec3())), steps }
    }

    /// The corners' weights at a point. Snapping may leave a pixel's centre just outside, so they are clamped.
    #[inline]
    pub(super) fn barycentrics(&self, point: Vec3) -> Vec3 {
        let offset = (point - self.in_world[0]).as_dvec3();
        let [second, third] = self.duals.map(|dual| dual.dot(offset) as f32);
        let weights = Vec3::new(1.0 - second - third, second, third).max(Vec3::ZERO);
        weights / weights.element_sum()
    }

    /// How many pixels a point moves to the next frame's view.
    #[inline]
    pub(super) fn flow(&self, point: Vec3, view: &View, next: &View) -> Option<Vec2> {
        let moved = point + mixed(self.steps?, self.barycentrics(point));
        Some(next.pixel_of(moved)? - view.pixel_of(point)?)
    }
}

#[inline]
pub(super) fn mixed([a, b, c]: [Vec3; 3], weights: Vec3) -> Vec3 {
    a * weights.x + b * weights.y + c * weights.z
}

pub(super) fn part_of<'a>(id: PartId, snapshot: &Snapshot<'a>) -> &'a Part {
    &snapshot.scene.objects[id.object as usize].model.parts[id.part()]
}

/// The basis that is dual to a triangle's two sides, in its plane. A line has only the first, and a point neither.
fn duals([a, b, c]: [DVec3; 3]) -> [DVec3; 2] {
    let sides = [b - a, c - a];
    let normal = sides[0].cross(sides[1]);
    let over_squared_length = |vector: DVec3| Some(vector / vector.length_squared()).filter(|dual| dual.is_finite());
    match over_squared_length(normal) {
        Some(normal) => [sides[1].cross(normal), normal.cross(sides[0])],
        None => [over_squared_length(sides[0]).unwrap_or_default(), DVec3::ZERO],
    }
}

/// The same part in the next frame. Parts before it may have come or gone, so it is found by its node.
fn counterpart(id: PartId, snapshot: &Snapshot, next: &Snapshot) -> Option<PartId> {
    let [parts, later] = [snapshot, next].map(|frame| &frame.scene.objects[id.object as usize].model.parts);
    let node = parts[id.part()].node;
    if parts.len() == later.len() && later[id.part()].node == node {
        return Some(id.surface_of(id.part()));
    }
    let rank = parts[..id.part()].iter().filter(|part| part.node == node).count();
    (0..later.len()).filter(|&part| later[part].node == node).nth(rank).map(|part| id.surface_of(part))
}
