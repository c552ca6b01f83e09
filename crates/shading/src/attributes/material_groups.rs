//! A list of visible primitives, sorted into groups that are shaded alike.

use glam::{Mat3A, Vec4};
use rastile_binning::Pass;
use rastile_math::simd::*;
use rastile_raster::PixelFragment;
use rastile_scene::{
    Mesh, Topology,
    prepared::{Draw, PackedVertex, PartId, PrimitiveId},
};

use crate::{
    packet::words_of,
    state::{ShadingPass, ShadingState, StateKey},
};

/// The size of the hash table of recently seen parts. A part that drops out of it only has its matrices found again.
const REMEMBERED_PARTS: usize = 64;

/// A part in view space.
pub(crate) struct ViewPart<'a> {
    id: PartId,
    pub(crate) mesh: &'a Mesh,
    pub(crate) corners: &'a [[u32; 3]],
    pub(crate) vertices: &'a [PackedVertex],
    /// The rows of the matrix from the mesh to view space.
    pub(crate) position_rows: [Float4; 3],
    /// The rows of its inverse transpose, at any scale. The first ends in −1 if it mirrors, and otherwise in 1. The
    /// second ends in 1 or −1 if only front or back faces are drawn, and otherwise in 0.
    pub(crate) normal_rows: [Float4; 3],
    group: u16,
}

impl<'a> ViewPart<'a> {
    fn new(pass: &Pass, id: PartId, draw: &Draw<'a>, group: usize) -> Self {
        let view_from_mesh = pass.view.view_from_model(&draw.world_from_mesh);
        let (rows, translation) = (view_from_mesh.matrix3.transpose(), view_from_mesh.translation);
        // Cofactors are the inverse transpose times the determinant, and still exist when a scale is zero.
        let largest = rows.x_axis.abs().max(rows.y_axis.abs()).max(rows.z_axis.abs()).max_element();
        let Mat3A { x_axis: x, y_axis: y, z_axis: z } = rows * largest.recip();
        let handedness = if x.dot(y.cross(z)) < 0.0 { -1.0 } else { 1.0 };
        let side = if draw.mesh.topology() == Topology::Triangles { draw.side_drawn() } else { 1.0 };
        let (corners, vertices) = PackedVertex::of(draw.mesh);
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

/// The parts and states behind a list of primitives.
pub(crate) struct MaterialGroups<'a> {
    pub(crate) parts: Vec<ViewPart<'a>>,
    /// One for each group, in order of first appearance.
    pub(crate) states: Vec<ShadingState<'a>>,
    /// Each primitive's position in `parts`.
    part_of: Vec<u16>,
    /// Each primitive's position in `states`, if there are several.
    group_of: &'a mut WordTable,
    /// Each primitive's vertex indices, and its vertices.
    pub(crate) indices: Vec<&'a [u32; 3]>,
    pub(crate) vertices: Vec<[&'a PackedVertex; 3]>,
    remembered: [u16; REMEMBERED_PARTS],
}

impl<'a> MaterialGroups<'a> {
    pub(crate) fn new(group_of: &'a mut WordTable) -> Self {
        let (parts, states, part_of, indices, vertices) = Default::default();
        Self { parts, states, part_of, group_of, indices, vertices, remembered: [0; _] }
    }

    /// Replaces everything with what is behind `primitives`.
    pub(crate) fn identify(&mut self, pass: &Pass<'a>, primitives: &[PrimitiveId], shading_pass: ShadingPass) {
        self.parts.clear();
        self.states.clear();
        self.part_of.clear();
        for run in primitives.chunk_by(|one, next| one.part == next.part) {
            let (id, start) = (run[0].part, self.part_of.len());
            let hint = id.hash() % REMEMBERED_PARTS;
            if self.parts.get(usize::from(self.remembered[hint])).is_none_or(|part| part.id != id) {
                self.remembered[hint] = self.parts.len() as u16;
                self.place(pass, id, shading_pass);
            }
            self.part_of.resize(start + run.len(), self.remembered[hint]);
        }
        if self.states.len() > 1 {
            for (group, &part) in self.group_of.iter_mut().zip(&self.part_of) {
                *group = self.parts[usize::from(part)].group.into();
            }
        }
    }

    /// Follows each primitive to its vertices. They are rarely in the cache, so each step asks for all of the next.
    #[inline(always)]
    pub(crate) fn find_vertices<S: Simd>(&mut self, simd: S, primitives: &[PrimitiveId]) {
        let parts = self.part_of.iter().map(|&part| &self.parts[usize::from(part)]);
        self.indices.clear();
        self.indices.extend(parts.clone().zip(primitives).map(|(part, primitive)| {
            let indices = &part.corners[primitive.index as usize];
            prefetch(simd, indices);
            indices
        }));
        self.vertices.clear();
        self.vertices.extend(parts.zip(&self.indices).map(|(part, &&[a, b, c])| {
            let vertices = [&part.vertices[a as usize], &part.vertices[b as usize], &part.vertices[c as usize]];
            vertices.into_iter().for_each(|vertex| prefetch(simd, vertex));
            if let Some(colors) = part.mesh.colors() {
                prefetch(simd, colors.as_ptr().wrapping_add(a as usize));
            }
            vertices
        }));
    }

    fn place(&mut self, pass: &Pass<'a>, id: PartId, shading_pass: ShadingPass) {
        let draw = pass.snapshot.draw(id);
        let key = StateKey::of(&draw);
        let group = self.states.iter().rposition(|state| state.key == key).unwrap_or_else(|| {
            self.states.push(ShadingState::new(pass, &draw, shading_pass));
            self.states.len() - 1
        });
        self.parts.push(ViewPart::new(pass, id, &draw, group));
    }

    /// The part of the primitive at a position in the list.
    #[inline(always)]
    pub(crate) fn part(&self, primitive: usize) -> &ViewPart<'a> {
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
        groups.resize_with(groups.len().max(self.states.len()).max(1), Vec::new);
        groups[..self.states.len().max(1)].iter_mut().for_each(Vec::clear);
        if self.states.len() <= 1 {
            return groups[0].extend(things);
        }
        for thing in things {
            groups[self.group_of[primitive_of(&thing)] as usize].push(thing);
        }
    }

    /// Sorts fragments by group, 16 at a time. With one group there is nothing to do, and `groups` is left stale.
    #[inline(always)]
    pub(crate) fn sort_fragments<S: Simd>(&self, simd: S, pixels: &[PixelFragment], groups: &mut Vec<LaneQueue<1>>) {
        if self.states.len() == 1 {
            return;
        }
        groups.resize_with(groups.len().max(self.states.len()), LaneQueue::default);
        groups[..self.states.len()].iter_mut().for_each(LaneQueue::clear);
        for pixels in pixels.chunks(LANES) {
            let words = words_of(simd, pixels);
            let group_of_lane = Lanes::from(self.group_of.gather(words.shift_down(PixelFragment::PRIMITIVE_SHIFT)));
            let (busy, mut unsorted) = (first_lanes(simd, pixels.len()), u16::MAX >> (LANES - pixels.len()));
            while unsorted != 0 {
                let group = group_of_lane[unsorted.trailing_zeros() as usize % LANES];
                let members = group_of_lane.load(simd).simd_eq(group) & busy;
                unsorted &= !members.bits();
                groups[group as usize].push(members, [words]);
            }
        }
    }

    /// One group's fragments, after [`sort_fragments`](Self::sort_fragments).
    #[inline(always)]
    pub(crate) fn fragments_of<'p>(
        &self,
        group: usize,
        all: &'p [PixelFragment],
        sorted: &'p [LaneQueue<1>],
    ) -> &'p [PixelFragment] {
        if self.states.len() == 1 { all } else { bytemuck::cast_slice(sorted[group].fields()[0]) }
    }
}
