//! What the three uses of shading share: a thread's memory, and setting up a list of primitives.

use std::ops::AddAssign;

use fearless_simd_macros::simd;
use rastile_binning::Pass;
use rastile_math::simd::*;
use rastile_raster::{FullBlock, Layer, VisibleTile};
use rastile_scene::prepared::PrimitiveId;

use crate::{
    attributes::{
        fit::{SixteenPrimitives, fit_planes},
        material_groups::MaterialGroups,
        planes::Planes,
    },
    context::Workspace,
    lighting::{lights::Lights, view_light::LightTerm},
    output::color_buffer::TileColorBuffer,
    packet::Batch,
    shadow::face::TileShadowState,
    state::ShadingPass,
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

/// The opaque layer and the first few transparent ones each keep their own set-up. Deeper layers share the last.
const KEPT_LAYERS: usize = 5;

/// A thread's working memory for shading, kept from frame to frame.
#[derive(Default)]
pub struct ShadingMemory {
    layers: [(WordTable, Planes); KEPT_LAYERS],
    scratch: Scratch,
}

#[derive(Default)]
pub(crate) struct Scratch {
    pub(crate) batch: Batch,
    pub(crate) workspace: Workspace,
    pub(crate) color_buffer: TileColorBuffer,
    pub(crate) shadow_states: Vec<TileShadowState>,
    pub(crate) terms: Vec<LightTerm>,
    /// For each group of a layer: its positions in the list of primitives, its full blocks, and its fragments.
    members: Vec<Vec<u16>>,
    pub(crate) blocks: Vec<Vec<FullBlock>>,
    pub(crate) fragments: Vec<LaneQueue<1>>,
}

/// A list of primitives, ready to be shaded.
pub(crate) struct LayerSetup<'a> {
    pub(crate) groups: MaterialGroups<'a>,
    pub(crate) planes: &'a mut Planes,
    /// The primitives, if they are few. The next tile of a floor or a window pane shows the same ones, and needs no set-up.
    primitives: Vec<PrimitiveId>,
}

/// Shades tiles of one pass, on one thread.
pub struct TileShader<'a> {
    pub(crate) pass: Pass<'a>,
    pub(crate) lights: &'a Lights<'a>,
    pub(crate) memory: &'a mut Scratch,
    pub(crate) setups: [LayerSetup<'a>; KEPT_LAYERS],
    pub(crate) counts: ShadingCounts,
}

impl<'a> TileShader<'a> {
    /// A shader for the view of `pass`. Use each for one purpose: colour, the alpha test, or geometry.
    pub fn new(
        pass: Pass<'a>,
        lights: &'a Lights<'a>,
        ShadingMemory { layers, scratch }: &'a mut ShadingMemory,
    ) -> Self {
        let setups = layers.each_mut().map(|(groups, planes)| LayerSetup {
            groups: MaterialGroups::new(groups),
            planes,
            primitives: Vec::new(),
        });
        Self { pass, lights, memory: scratch, setups, counts: ShadingCounts::default() }
    }

    /// How much has been shaded.
    pub fn counts(&self) -> ShadingCounts {
        self.counts
    }

    /// Sets up a layer's primitives in one of the `setups`, and sorts its blocks and fragments by group.
    #[inline(always)]
    pub(crate) fn set_up_layer<S: Simd>(&mut self, simd: S, setup: usize, layer: &Layer, shading_pass: ShadingPass) {
        self.set_up(simd, setup, &layer.primitives, shading_pass);
        let groups = &self.setups[setup].groups;
        groups.sort_by_group(layer.blocks().iter().copied(), |block| block.primitive.into(), &mut self.memory.blocks);
        groups.sort_fragments(simd, &layer.fragments, &mut self.memory.fragments);
        self.counts.primitives += layer.primitives.len() as u64;
        self.counts.fragments += (layer.blocks().len() * LANES + layer.fragments.len()) as u64;
    }

    /// The least and greatest distance in a tile.
    #[inline(always)]
    pub(crate) fn distances(&self, visible: &VisibleTile) -> [f32; 2] {
        let [farthest, nearest] = visible.ranges.depths();
        [nearest, farthest].map(|depth| self.pass.view.distance_at(depth))
    }

    /// The distances between a tile's two depth ranges, if it has two.
    #[inline(always)]
    pub(crate) fn gap(&self, visible: &VisibleTile) -> Option<[f32; 2]> {
        Some(
            [visible.ranges.front?.depths[0], visible.ranges.back.depths[1]]
                .map(|depth| self.pass.view.distance_at(depth)),
        )
    }

    /// Groups `primitives` by their shading state, and fits their planes.
    #[simd]
    #[inline(never)]
    pub(crate) fn set_up<S: Simd>(
        &mut self,
        simd: S,
        setup: usize,
        primitives: &[PrimitiveId],
        shading_pass: ShadingPass,
    ) {
        let LayerSetup { groups, planes, primitives: known } = &mut self.setups[setup];
        if known == primitives {
            return;
        }
        known.clear();
        known.extend_from_slice(if primitives.len() <= LANES { primitives } else { &[] });
        groups.identify(&self.pass, primitives, shading_pass);
        groups.find_vertices(simd, primitives);
        let Scratch { workspace, members, .. } = &mut *self.memory;
        groups.sort_by_group(0..primitives.len() as u16, |&member| member.into(), members);
        for (state, members) in groups.states.iter().zip(members) {
            for members in members.chunks(LANES) {
                fit_planes(
                    simd,
                    &SixteenPrimitives::new(groups, members, state.topology),
                    state,
                    self.lights,
                    planes,
                    &mut workspace.local_lights,
                );
            }
        }
    }
}
