//! What the stages of shading read and write, beside their packets.

use rastile_math::simd::*;
use rastile_scene::prepared::FragmentLanes;

use crate::{
    attributes::planes::{Attributes, Planes},
    lighting::{
        accumulate::LitPoints,
        lights::Lights,
        local::LocalLights,
        view_light::{LightTerm, TileRays},
    },
    output::colors::Colors,
    packet::{BATCH, Channel, PAIRS, Packet},
    shadow::{face::TileShadowState, lookup::Lookups},
    state::ShadingState,
    texture::sampler::{Plans, Samples},
};

/// What the stages read.
pub(crate) struct Context<'a> {
    pub(crate) state: &'a ShadingState<'a>,
    pub(crate) planes: &'a Planes,
    pub(crate) lights: &'a Lights<'a>,
    /// The tile's number among the camera's.
    pub(crate) tile: usize,
    pub(crate) tile_rays: TileRays,
    /// What each shadow does to the tile as a whole.
    pub(crate) shadow_states: &'a [TileShadowState],
    /// The least and greatest distance in the tile. No shadow was drawn for anything outside them.
    pub(crate) distances: [f32; 2],
    /// The empty range of distances between a silhouette and its background. No shadow was drawn for it.
    pub(crate) gap: Option<[f32; 2]>,
    /// The lights that may reach the tile.
    pub(crate) terms: &'a [LightTerm],
}

/// What the stages write, beside the packets.
#[derive(Default)]
pub(crate) struct Workspace {
    pub(crate) plans: Plans,
    /// One for each of the state's samplers.
    pub(crate) samples: Vec<Samples>,
    pub(crate) lookups: Lookups,
    /// The shadow factors: for each shadow that partly covers the tile, the share of its light at each pixel.
    pub(crate) lit: Vec<Channel>,
    pub(crate) local_lights: LocalLights,
    pub(crate) float_points: [LitPoints<Lanes<f32>>; BATCH],
    pub(crate) fixed_points: [LitPoints<FixedLanes>; PAIRS],
    pub(crate) colors: Colors,
    pub(crate) custom: FragmentLanes,
}

impl<'a> Context<'a> {
    /// For a pass that has no lights. Its pixels lie between two distances.
    #[inline(always)]
    pub(crate) fn unlit(state: &'a ShadingState, planes: &'a Planes, lights: &'a Lights, distances: [f32; 2]) -> Self {
        Self {
            state,
            planes,
            lights,
            tile: 0,
            tile_rays: TileRays::default(),
            shadow_states: &[],
            distances,
            gap: None,
            terms: &[],
        }
    }

    /// Four attributes at each pixel.
    #[inline(always)]
    pub(crate) fn interpolated<S: Simd>(&self, simd: S, attributes: Attributes, packet: &Packet) -> [F32s<S>; 4] {
        let ([a, b, c, d], w) = (self.planes.of(attributes).at(simd, &packet.pixels), packet.w.load(simd));
        [a * w, b * w, c * w, d * w]
    }

    /// The share of a shadow's light that reaches a packet.
    #[inline(always)]
    pub(crate) fn shadow_factor<S: Simd>(
        &self,
        simd: S,
        lit: &[Channel],
        shadow: Option<usize>,
        packet: usize,
    ) -> F32s<S> {
        match shadow.map(|shadow| (shadow, self.shadow_states[shadow])) {
            None | Some((_, TileShadowState::Lit)) => floats(simd, 1.0),
            Some((shadow, TileShadowState::Partial)) => F32s::from_fixed(simd, &lit[shadow], packet),
            Some((_, TileShadowState::Shadowed)) => floats(simd, 0.0),
        }
    }
}
