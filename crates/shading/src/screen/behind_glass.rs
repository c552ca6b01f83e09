//! The picture without its glass, in premultiplied linear light, and ever more blurred copies of it.

use glam::{IVec2, UVec2, Vec4};
use rastile_binning::Crop;
use rastile_math::{FloatImage, View, simd::*};

/// What glass refracts.
#[derive(Default)]
pub struct BehindGlass {
    /// Each level is half as wide as the last, down to one texel.
    pub levels: Vec<FloatImage>,
}

impl BehindGlass {
    /// Makes room for a picture. All of it is stale.
    pub fn resize(&mut self, size: UVec2) {
        self.levels.resize_with(size.max_element().next_power_of_two().ilog2() as usize + 1, FloatImage::default);
        (0u32..).zip(&mut self.levels).for_each(|(level, image)| image.resize(((size - 1u32) >> level) + 1u32));
    }

    /// Repeats a finished level's edges in its border.
    pub fn finish_level(image: &mut FloatImage) {
        let last = image.size().as_ivec2() - 1;
        image.fill_border(|at| at.clamp(IVec2::ZERO, last));
    }

    /// Fills row `y` of the level after `finer`. Weighing 4×4 texels by (1, 3, 3, 1) leaves no trace of the grid.
    pub fn halve_row(finer: &FloatImage, y: usize, row: &mut [Float4]) {
        let rows = [-1, 0, 1, 2].map(|down| finer.bordered_row((2 * y as i32 + down).min(finer.size().y as i32)));
        let weighed = |[a, b, c, d]: [Vec4; 4]| (a + d + (b + c) * 3.0) / 8.0;
        let column = |x: usize| weighed(rows.map(|row| row[x.min(row.len() - 1)].into()));
        let mut left = [column(0), column(1)];
        for (x, texel) in row.iter_mut().enumerate() {
            let right = [column(2 * x + 2), column(2 * x + 3)];
            (*texel, left) = (weighed([left[0], left[1], right[0], right[1]]).into(), right);
        }
    }

    /// What the eye sees at some points in view space, through glass of some roughness.
    #[inline(always)]
    pub(crate) fn at<S: Simd>(
        &self,
        simd: S,
        view: &View,
        crop: Crop,
        points: Vec3s<S>,
        roughness: F32s<S>,
    ) -> [F32s<S>; 4] {
        /// Four samples this many texels apart hide the diamonds of bilinear filtering.
        const SPREAD: f32 = 0.35;
        /// The roughest glass blurs over the picture's side halved this many times.
        const WIDEST_BLUR: f32 = 3.5;
        let (lens, size) = (&view.lens, crop.picture_size);
        let scale = if lens.perspective { floats(simd, 1.0) / points.z.at_least(lens.near) } else { floats(simd, 1.0) };
        let (focal, center) = (lens.focal * crop.scale / size, (lens.center * crop.scale + crop.corner) / size);
        let uv = [(points.x * scale).fma(focal.x, center.x), (points.y * scale).fma(focal.y, center.y)];
        let levels = log2(floats(simd, size.max_element()));
        let level = (roughness * levels).min((levels - WIDEST_BLUR).at_least(0.0));
        let corners: &[[f32; 2]] = match level.simd_gt(1.0).any_true() {
            true => &[[-1.0, -1.0], [1.0, -1.0], [-1.0, 1.0], [1.0, 1.0]],
            false => &[[0.0, 0.0]],
        };
        let step = (exp2_of_product(level, floats(simd, 1.0)) - 2.0).at_least(0.0) * SPREAD;
        let mut sums = [floats(simd, 0.0); 4];
        for [right, down] in corners {
            let uv = [step.fma(right / size.x, uv[0]), step.fma(down / size.y, uv[1])];
            for (sum, field) in sums.iter_mut().zip(FloatImage::sample(&self.levels, uv, level)) {
                *sum = field.fma(1.0 / corners.len() as f32, *sum);
            }
        }
        sums
    }
}
