//! What the three uses of shading share: a thread's memory, and setting up a list of primitives.

use std::ops::AddAssign;

use fearless_simd_macros::simd;
use rastile_binning::Pass;
use rastile_math::simd::*;
use rastile_raster::{Layer, VisibleTile, WholeBlock};
use rastile_scene::prepared::PrimitiveId;

use crate::{
    Lights,
    batch::{BATCH, Packet},
    canvas::Canvas,
    lighting::Term,
    planes::Planes,
    primitives::{self, Fetched},
    recipe::{Goal, Lit},
    shadow::Verdict,
    stages::Workspace,
    surfaces::Surfaces,
};

/// How much was shaded.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ShadingCounts {
    /// Primitives that are visible, once for each tile that shows them.
    pub primitives: u64,
    /// Pixels that show a surface, once for each primitive in them.
    pub fragments: u64,
    /// Vectors of 16 lanes that went through the stages.
    pub packets: u64,
    /// The lanes of those that held a pixel.
    pub busy_lanes: u64,
}

impl AddAssign for ShadingCounts {
    fn add_assign(&mut self, other: Self) {
        self.primitives += other.primitives;
        self.fragments += other.fragments;
        self.packets += other.packets;
        self.busy_lanes += other.busy_lanes;
    }
}

/// A thread's working memory for shading, kept from frame to frame.
#[derive(Default)]
pub struct ShadingMemory {
    groups: WordTable,
    scratch: Scratch,
}

#[derive(Default)]
pub(crate) struct Scratch {
    pub(crate) planes: Planes,
    pub(crate) packets: [Packet; BATCH],
    pub(crate) workspace: Workspace,
    pub(crate) canvas: Canvas,
    pub(crate) verdicts: Vec<Verdict>,
    pub(crate) terms: Vec<Term>,
    /// For each group: positions in the list of primitives, then its whole blocks and its loose pixels.
    pub(crate) members: Vec<Vec<u16>>,
    pub(crate) blocks: Vec<Vec<WholeBlock>>,
    pub(crate) pixels: Vec<LaneQueue<1>>,
}

/// Shades tiles of one pass, on one thread.
pub struct TileShader<'a> {
    pub(crate) pass: Pass<'a>,
    pub(crate) lights: &'a Lights<'a>,
    pub(crate) memory: &'a mut Scratch,
    pub(crate) surfaces: Surfaces<'a>,
    /// The primitives whose planes are set up, if they are few. Neighbouring tiles of a floor show the same ones.
    prepared: Vec<PrimitiveId>,
    pub(crate) counts: ShadingCounts,
}

impl<'a> TileShader<'a> {
    /// A shader for the view of `pass`. Use each for one purpose: colour, holes, or geometry.
    pub fn new(pass: Pass<'a>, lights: &'a Lights<'a>, memory: &'a mut ShadingMemory) -> Self {
        let (memory, surfaces) = (&mut memory.scratch, Surfaces::new(&mut memory.groups));
        Self { pass, lights, memory, surfaces, prepared: Vec::new(), counts: ShadingCounts::default() }
    }

    /// How much has been shaded.
    pub fn counts(&self) -> ShadingCounts {
        self.counts
    }

    /// Sets up a layer's primitives, and sorts its blocks and pixels by group.
    #[inline(always)]
    pub(crate) fn prepare_layer<S: Simd>(&mut self, simd: S, layer: &Layer, goal: Goal) {
        self.prepare(simd, &layer.primitives, goal);
        self.surfaces.sort_by_group(
            layer.blocks().iter().copied(),
            |block| block.primitive.into(),
            &mut self.memory.blocks,
        );
        self.surfaces.sort_pixels(simd, &layer.pixels, &mut self.memory.pixels);
        self.counts.primitives += layer.primitives.len() as u64;
        self.counts.fragments += (layer.blocks().len() * LANES + layer.pixels.len()) as u64;
    }

    /// The least and greatest distance in a tile.
    #[inline(always)]
    pub(crate) fn distances(&self, visible: &VisibleTile) -> [f32; 2] {
        let [farthest, nearest] = visible.slabs.nearness();
        [nearest, farthest].map(|nearness| self.pass.view.distance_at(nearness))
    }

    /// The distances between a tile's slabs.
    #[inline(always)]
    pub(crate) fn gap(&self, visible: &VisibleTile) -> Option<[f32; 2]> {
        Some(
            [visible.slabs.front?.nearness[0], visible.slabs.back.nearness[1]]
                .map(|nearness| self.pass.view.distance_at(nearness)),
        )
    }

    /// Groups `primitives` by recipe, and fits their planes.
    #[simd]
    #[inline(never)]
    pub(crate) fn prepare<S: Simd>(&mut self, simd: S, primitives: &[PrimitiveId], goal: Goal) {
        if self.prepared == primitives {
            return;
        }
        self.prepared.clear();
        self.prepared.extend_from_slice(if primitives.len() <= LANES { primitives } else { &[] });
        self.surfaces.identify(&self.pass, primitives, goal);
        self.surfaces.find_vertices(simd, primitives);
        let Scratch { planes, packets, members, .. } = &mut *self.memory;
        self.surfaces.sort_by_group(0..primitives.len() as u16, |&member| member.into(), members);
        for (recipe, members) in self.surfaces.recipes.iter().zip(members) {
            planes.reserve(if recipe.lit == Lit::AtVertices { 2 * (1 + self.lights.shadows.len()) } else { 0 });
            for members in members.chunks(LANES) {
                primitives::set_up(
                    simd,
                    &Fetched::new(&self.surfaces, members, recipe.topology),
                    recipe,
                    self.lights,
                    planes,
                    packets,
                );
            }
        }
    }
}
