//! What the stages of shading read and write, beside their packets.

use rastile_math::simd::*;
use rastile_scene::prepared::FragmentLanes;

use crate::{
    attributes::planes::{Attributes, Planes},
    lighting::{accumulate::LightTerm, lights::Lights},
    packet::{BATCH, Packet},
    shadow::{face::TileShadowState, lookup::Lookups},
    state::ShadingState,
    texture::sampler::{Taps, Texels},
};

/// What the stages read.
pub(crate) struct Context<'a> {
    pub(crate) state: &'a ShadingState<'a>,
    pub(crate) planes: &'a Planes,
    pub(crate) lights: &'a Lights<'a>,
    /// The tile's number among the camera's.
    pub(crate) tile: usize,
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
    /// By [`TextureSlot`](crate::state::TextureSlot).
    pub(crate) taps: [Taps; 4],
    pub(crate) texels: [[Texels; BATCH]; 4],
    pub(crate) lookups: Lookups,
    /// The shadow factors: for each shadow that partly covers the tile, the share of its light at each pixel.
    pub(crate) lit: Vec<[Lanes<f32>; BATCH]>,
    pub(crate) custom: FragmentLanes,
}

impl Context<'_> {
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
        workspace: &Workspace,
        shadow: Option<usize>,
        packet: usize,
    ) -> F32s<S> {
        match shadow.map(|shadow| (shadow, self.shadow_states[shadow])) {
            None | Some((_, TileShadowState::Lit)) => floats(simd, 1.0),
            Some((shadow, TileShadowState::Partial)) => workspace.lit[shadow][packet].load(simd),
            Some((_, TileShadowState::Shadowed)) => floats(simd, 0.0),
        }
    }
}
