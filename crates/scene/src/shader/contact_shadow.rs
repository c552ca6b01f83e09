//! The soft shadow that light from a wide sky leaves on the floor under a model.
//!
//! The higher a part of the model is, the wider and fainter its shadow. So the floor's map is built from the top down:
//! each layer of heights is added, and then everything so far is blurred a little more.

use glam::{Vec2, Vec4};

use super::{
    fragment::Fragment,
    stages::{Needs, Shader, SharedShader},
};

/// The shader of a square floor, whose texture coordinates run over it once.
pub struct ContactShadow {
    /// The alpha at each texel, row by row along rising v.
    darkness: Vec<f32>,
}

impl ContactShadow {
    /// Texels a side.
    pub const SIDE: usize = 128;
    /// How many texels a shadow spreads at most.
    pub const REACH: usize = 26;

    /// From the height of the model's underside over each texel, in texels, or infinity where there is none.
    pub fn shader(heights: &[f32]) -> SharedShader {
        /// From the top down: a layer's greatest height, its opacity, and the radius of the two blurs that follow it.
        const LAYERS: [(f32, f32, usize); 6] =
            [(90.0, 0.15, 5), (40.0, 0.4, 4), (18.0, 0.55, 3), (8.0, 0.7, 2), (3.0, 0.8, 1), (1.0, 0.9, 1)];
        /// What lies lower adds to the widest layers too. Otherwise a flat base would hide all of its own shadow.
        const SPILLS: [f32; 3] = [0.08, 0.12, 0.16];
        const DARKEST: f32 = 0.85;
        let (mut darkness, mut spare) = (vec![0.0; heights.len()], vec![0.0; heights.len()]);
        for (layer, &(top, opacity, radius)) in LAYERS.iter().enumerate() {
            // A height is shared between the two layers beside it, so that a slope throws no steps.
            let above = layer.checked_sub(1).map_or(2.0 * top, |above| LAYERS[above].0);
            let below = LAYERS.get(layer + 1).map_or(-f32::MAX, |below| below.0);
            let spill = SPILLS.get(layer).copied().unwrap_or(0.0);
            for (darkness, &height) in darkness.iter_mut().zip(heights) {
                *darkness += spill * (1.0 - height / top).max(0.0);
                *darkness +=
                    opacity * ((above - height) / (above - top)).min((height - below) / (top - below)).max(0.0);
            }
            for _ in 0..2 {
                blur_and_transpose(&darkness, radius, &mut spare);
                blur_and_transpose(&spare, radius, &mut darkness);
            }
        }
        darkness.iter_mut().for_each(|darkness| *darkness = darkness.clamp(0.0, DARKEST));
        Self { darkness }.into()
    }

    #[inline]
    fn darkness_at(&self, uv: Vec2) -> f32 {
        let place = (uv * Self::SIDE as f32 - 0.5).max(Vec2::ZERO).min(Vec2::splat(Self::SIDE as f32 - 1.001));
        let (x, y) = (place.x as u8, place.y as u8);
        let (right, up) = (place.x - f32::from(x), place.y - f32::from(y));
        let rows = &self.darkness[usize::from(y) * Self::SIDE + usize::from(x)..][..Self::SIDE + 2];
        let [lower, upper] = [0, Self::SIDE].map(|first| rows[first] + (rows[first + 1] - rows[first]) * right);
        lower + (upper - lower) * up
    }
}

/// A box blur down the columns, which become the rows of `to`.
fn blur_and_transpose(from: &[f32], radius: usize, to: &mut [f32]) {
    const SIDE: usize = ContactShadow::SIDE;
    let (rows, weight) = (from.as_chunks::<SIDE>().0, 1.0 / (2 * radius + 1) as f32);
    let mut sums = [0.0; SIDE];
    for y in 0..SIDE + radius {
        let entering = rows.get(y).unwrap_or(&[0.0; _]);
        let leaving = rows.get(y.wrapping_sub(2 * radius + 1)).unwrap_or(&[0.0; _]);
        for x in 0..SIDE {
            sums[x] += (entering[x] - leaving[x]) * weight;
        }
        if let Some(middle) = y.checked_sub(radius) {
            to.as_chunks_mut::<SIDE>().0.iter_mut().zip(sums).for_each(|(column, sum)| column[middle] = sum);
        }
    }
}

impl Shader for ContactShadow {
    fn needs(&self) -> Needs {
        Needs { blend: true, overlay: true, ..Needs::NOTHING }
    }

    #[inline]
    fn fragment(&self, fragment: &Fragment) -> Option<Vec4> {
        /// The shadow fades out over this share of the picture's height, so that no edge of the picture cuts it off.
        const FADE: f32 = 0.09;
        let (pixel, size) = (fragment.pixel(), fragment.picture_size());
        let inside = ((pixel.min(size - pixel) - 0.5) / (FADE * size.min_element())).max(Vec2::ZERO).min(Vec2::ONE);
        let fade = (inside * inside * (3.0 - 2.0 * inside)).element_product();
        Some(Vec4::W * self.darkness_at(fragment.uv()) * fade)
    }
}
