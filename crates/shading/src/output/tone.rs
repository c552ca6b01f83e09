//! Exposure and tone mapping: from linear light of any brightness to linear light that a picture can hold.

use fearless_simd_macros::simd;
use glam::{Mat3A, Vec3};
use rastile_math::simd::*;
use rastile_scene::ToneMapping;

#[derive(Clone, Copy)]
pub(crate) struct Tone {
    pub(crate) curve: ToneMapping,
    pub(crate) exposure: f32,
}

impl Tone {
    #[simd]
    #[inline(never)]
    pub(crate) fn apply<S: Simd>(self, simd: S, colors: &mut [[Lanes<f32>; 3]]) {
        /// Every curve has long reached white here, and its square is finite.
        const BRIGHTEST: f32 = 1e15;
        align_stack();
        for stored in colors {
            let color = (Vec3s::load(simd, stored) * floats(simd, self.exposure)).within(0.0, BRIGHTEST);
            match self.curve {
                ToneMapping::Neutral => neutral(color),
                ToneMapping::Aces => aces(color),
                _ => color,
            }
            .store(stored);
        }
    }
}

/// Khronos PBR Neutral. It takes away what a dielectric reflects, and squeezes only the brightest quarter.
#[inline(always)]
fn neutral<S: Simd>(color: Vec3s<S>) -> Vec3s<S> {
    const REFLECTANCE: f32 = 0.04;
    const KNEE: f32 = 0.8 - REFLECTANCE;
    const DESATURATION: f32 = 0.15;
    let simd = color.x.simd;
    let least = color.x.min(color.y).min(color.z).min(2.0 * REFLECTANCE);
    let color = color - Vec3s::grey((least * least).fma(-0.25 / REFLECTANCE, least));
    let peak = color.max_element().max(KNEE);
    if !peak.simd_gt(KNEE).any_true() {
        return color;
    }
    let squeezed = floats(simd, -(1.0 - KNEE) * (1.0 - KNEE)) / (peak + (1.0 - 2.0 * KNEE)) + 1.0;
    let kept = floats(simd, 1.0) / (peak - squeezed).fma(DESATURATION, 1.0);
    Vec3s::grey(squeezed.fma(-kept, squeezed)).add_scaled(color, squeezed * kept / peak)
}

/// Stephen Hill's fit of the ACES transforms, after three.js's gain.
#[inline(always)]
fn aces<S: Simd>(color: Vec3s<S>) -> Vec3s<S> {
    const GAIN: f32 = 1.0 / 0.6;
    /// Each matrix is given by its rows, and so is stored transposed.
    const TO_ACES: Mat3A =
        Mat3A::from_cols_array(&[0.59719, 0.35458, 0.04823, 0.076, 0.90834, 0.01566, 0.0284, 0.13383, 0.83777]);
    const FROM_ACES: Mat3A = Mat3A::from_cols_array(&[
        1.60475, -0.53108, -0.07367, -0.10208, 1.10813, -0.00605, -0.00327, -0.07276, 1.07602,
    ]);
    let Vec3s { x, y, z } = (color * Vec3s::splat(color.x.simd, Vec3::splat(GAIN))).rotate_inverse(&TO_ACES);
    let mut channels = [x, y, z];
    for value in &mut channels {
        *value =
            value.polynomial([-0.000_090_537, 0.024_578_6, 1.0]) / value.polynomial([0.238_081, 0.432_951, 0.983_729]);
    }
    Vec3s::new(channels[0], channels[1], channels[2]).rotate_inverse(&FROM_ACES)
}
