//! One shadow map, with its view and what it must hold in this frame.

use glam::Mat4;
use rastile_raster::{ShadowMap, ShadowReceivers};

use super::cascades::Cascade;

/// What keeps a surface from shadowing itself ("acne"), in texels.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct ShadowBias {
    /// A look-up is moved this far along the surface's normal (Holbert 2011).
    pub(super) normal_offset: f32,
    /// It is also moved towards the eye, and so out of any corner that the eye can see into, by this share of that offset.
    pub(super) to_eye: f32,
    /// A caster is pushed away from the light by as much as its depth changes over this distance.
    pub slope: f32,
    /// Whether each blocked tap counts twice, so that a pixel with half of its taps blocked is wholly shadowed.
    pub(super) doubles_shadow: bool,
}

impl ShadowBias {
    /// For a map of a stated size, whose texels may be large: small offsets, and the filter's whole width.
    pub(super) const STATED: Self = Self { normal_offset: 1.5, to_eye: 0.0, slope: 1.5, doubles_shadow: false };
    /// For fitted maps. Where a wall meets a floor, half of the floor's taps fall outside the wall, and a slope bias would
    /// push the wall behind the rest. Either would draw a bright seam along the corner.
    pub(super) const AUTOMATIC: Self = Self { normal_offset: 2.5, to_eye: 0.5, slope: 0.0, doubles_shadow: true };
}

/// A look-up also counts as this many 16-bit steps nearer than its point, which covers the rounding of both depths.
pub(super) const BIAS_STEPS: i32 = 1;

/// What a shadow does to a whole tile of the camera.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum TileShadowState {
    Lit,
    Shadowed,
    /// Each pixel must be looked up.
    Partial,
}

/// The part of a map that one depth range of one of the camera's tiles may look up.
#[derive(Clone, Copy, Default)]
pub(super) struct Footprint {
    /// The range of the map's tiles along x, and along y. It is empty if the map is not looked up.
    pub(super) tiles: [[u16; 2]; 2],
    /// The least and greatest 16-bit depth that is looked up.
    pub(super) depths: [i32; 2],
    /// Whether it reaches past the map's edge, where all is lit.
    pub(super) overhangs: bool,
}

impl Footprint {
    /// The numbers of its tiles in each row of the map.
    pub(super) fn rows(&self, tiles_across: usize) -> impl Iterator<Item = std::ops::Range<usize>> + use<> {
        let [[left, right], [top, bottom]] = self.tiles.map(|span| span.map(usize::from));
        (top..bottom).map(move |y| y * tiles_across + left..y * tiles_across + right)
    }

    /// Compares the footprint's depths with the range of each tile under it. `None` if the map is not looked up.
    #[inline]
    pub(super) fn state(&self, map: &ShadowMap) -> Option<TileShadowState> {
        let [least, greatest] = self.depths.map(|depth| depth + BIAS_STEPS);
        let (mut lit, mut shadowed) = (true, !self.overhangs);
        for tile in self.rows(map.tiles_across()).flat_map(|row| &map.tiles()[row]) {
            lit &= least >= i32::from(tile.nearest);
            shadowed &= greatest < i32::from(tile.farthest);
            if !lit && !shadowed {
                return Some(TileShadowState::Partial);
            }
        }
        (self.tiles[1][0] < self.tiles[1][1]).then_some(if lit {
            TileShadowState::Lit
        } else {
            TileShadowState::Shadowed
        })
    }
}

/// One of a light's shadow maps: a cascade of its only view, or of a face of a point light's cube map.
#[derive(Default)]
pub struct ShadowFace {
    /// The light's view.
    pub cascade: Cascade,
    /// How acne is prevented.
    pub bias: ShadowBias,
    /// The pixels that look it up are from the first to the second of these distances from the camera.
    pub(super) distances: [f32; 2],
    /// The number of its view among the light's views.
    pub(super) cube_face: i32,
    /// The normal offset in the camera's view units: at unit distance from the light, if that has a position.
    pub(super) normal_offset: f32,
    /// Its depth.
    pub map: ShadowMap,
    /// The receivers of each tile that must be drawn in this frame, row by row.
    pub receivers: Vec<ShadowReceivers>,
    /// The receivers for which each tile was last drawn. Empty if the view or the scene has changed since.
    pub(super) drawn_for: Vec<ShadowReceivers>,
    /// Takes the camera's view space to this view's clip space.
    pub(super) clip_from_camera: Mat4,
    /// One for each depth range of each of the camera's tiles.
    pub(super) footprints: Vec<[Footprint; 2]>,
}

impl ShadowFace {
    /// Whether any pixel of one of the camera's tiles may look the map up.
    #[inline]
    pub(super) fn serves(&self, tile: usize) -> bool {
        self.footprints[tile].iter().any(|footprint| footprint.tiles[1][0] < footprint.tiles[1][1])
    }

    /// Takes the receivers off the tiles that an earlier frame has already drawn well enough for them.
    pub(super) fn keep_drawn_tiles(&mut self) {
        if self.drawn_for.is_empty() {
            return self.drawn_for.extend_from_slice(&self.receivers);
        }
        for (receivers, drawn_for) in self.receivers.iter_mut().zip(&mut self.drawn_for).filter(|(now, _)| now.any()) {
            if drawn_for.farthest <= receivers.farthest && drawn_for.only_part == receivers.only_part {
                *receivers = ShadowReceivers::NONE;
            } else {
                // A scene that has stood still for a frame is likely to stay so. The tile is drawn to its full depth, once.
                receivers.farthest = self.cascade.view.far_depth();
                *drawn_for = *receivers;
            }
        }
    }
}
