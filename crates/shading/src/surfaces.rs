//! A list of visible primitives, sorted into groups that are shaded alike.

use glam::{Mat3A, Vec4};
use rastile_binning::Pass;
use rastile_math::simd::Quad;
use rastile_scene::{
    Cull, Mesh, Topology,
    prepared::{Draw, PackedVertex, PartId, PrimitiveId},
};

use crate::recipe::{Goal, Recipe, RecipeKey};

/// How many recently seen parts are remembered. One that was forgotten is only placed again.
const REMEMBERED_PARTS: usize = 64;

/// A part in view space.
pub(crate) struct PlacedPart<'a> {
    id: PartId,
    pub(crate) mesh: &'a Mesh,
    pub(crate) corners: &'a [[u32; 3]],
    pub(crate) vertices: &'a [PackedVertex],
    /// The rows of the matrix from the mesh to view space.
    pub(crate) position_rows: [Quad; 3],
    /// The rows of its inverse transpose, at any scale. The first ends in −1 if it mirrors, and otherwise in 1. The
    /// second ends in 1 or −1 if only front or back faces are drawn, and otherwise in 0.
    pub(crate) normal_rows: [Quad; 3],
    group: u16,
}

impl<'a> PlacedPart<'a> {
    fn new(pass: &Pass, id: PartId, draw: &Draw<'a>, group: usize) -> Self {
        let view_from_mesh = pass.view.view_from_model(&draw.world_from_mesh);
        let (rows, translation) = (view_from_mesh.matrix3.transpose(), view_from_mesh.translation);
        // Cofactors are the inverse transpose times the determinant, and still exist when a scale is zero.
        let largest = rows.x_axis.abs().max(rows.y_axis.abs()).max(rows.z_axis.abs()).max_element();
        let Mat3A { x_axis: x, y_axis: y, z_axis: z } = rows * largest.recip();
        let handedness = if x.dot(y.cross(z)) < 0.0 { -1.0 } else { 1.0 };
        let side = match draw.cull {
            _ if draw.mesh.topology() != Topology::Triangles => 1.0,
            Cull::None => 0.0,
            Cull::Back => 1.0,
            Cull::Front => -1.0,
        };
        let (corners, vertices) = draw.mesh.packed();
        Self {
            id,
            mesh: draw.mesh,
            corners,
            vertices,
            position_rows: [
                rows.x_axis.extend(translation.x),
                rows.y_axis.extend(translation.y),
                rows.z_axis.extend(translation.z),
            ]
            .map(Vec4::into),
            normal_rows: [(y.cross(z), handedness), (z.cross(x), side), (x.cross(y), 0.0)]
                .map(|(row, end)| (row * handedness).extend(end).into()),
            group: group as u16,
        }
    }
}

/// The parts and recipes behind a list of primitives.
pub(crate) struct Surfaces<'a> {
    pub(crate) parts: Vec<PlacedPart<'a>>,
    /// One for each group, in order of first appearance.
    pub(crate) recipes: Vec<Recipe<'a>>,
    /// Each primitive's position in `parts`.
    part_of: Vec<u16>,
    remembered: [u16; REMEMBERED_PARTS],
}

impl<'a> Surfaces<'a> {
    pub(crate) fn new() -> Self {
        Self { parts: Vec::new(), recipes: Vec::new(), part_of: Vec::new(), remembered: [0; _] }
    }

    /// Replaces everything with what is behind `primitives`.
    pub(crate) fn identify(&mut self, pass: &Pass<'a>, primitives: &[PrimitiveId], goal: Goal) {
        self.parts.clear();
        self.recipes.clear();
        self.part_of.clear();
        for run in primitives.chunk_by(|one, other| one.part == other.part) {
            let id = run[0].part;
            let hint = id.hash() % REMEMBERED_PARTS;
            if self.parts.get(usize::from(self.remembered[hint])).is_none_or(|part| part.id != id) {
                self.remembered[hint] = self.parts.len() as u16;
                self.place(pass, id, goal);
            }
            self.part_of.extend(std::iter::repeat_n(self.remembered[hint], run.len()));
        }
    }

    fn place(&mut self, pass: &Pass<'a>, id: PartId, goal: Goal) {
        let draw = pass.snapshot.draw(id);
        let key = RecipeKey::of(&draw);
        let group = self.recipes.iter().rposition(|recipe| recipe.key == key).unwrap_or_else(|| {
            self.recipes.push(Recipe::new(pass.snapshot, &draw, goal));
            self.recipes.len() - 1
        });
        self.parts.push(PlacedPart::new(pass, id, &draw, group));
    }

    /// The part of the primitive at a position in the list.
    #[inline(always)]
    pub(crate) fn part(&self, primitive: usize) -> &PlacedPart<'a> {
        &self.parts[usize::from(self.part_of[primitive])]
    }

    /// Sorts things that each name a primitive by their groups, keeping their order within each.
    #[inline(always)]
    pub(crate) fn sort_by_group<T>(
        &self,
        things: impl Iterator<Item = T>,
        primitive_of: impl Fn(&T) -> usize,
        groups: &mut Vec<Vec<T>>,
    ) {
        groups.resize_with(groups.len().max(self.recipes.len()).max(1), Vec::new);
        groups[..self.recipes.len().max(1)].iter_mut().for_each(Vec::clear);
        if self.recipes.len() <= 1 {
            return groups[0].extend(things);
        }
        for thing in things {
            groups[usize::from(self.part(primitive_of(&thing)).group)].push(thing);
        }
    }
}
