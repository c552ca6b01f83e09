//! An environment's picture at each roughness, and the light that it gives matt surfaces.

use std::{f32::consts::PI, fmt};

use glam::{Mat3A, UVec2, Vec3, Vec3A, Vec4};
use rastile_math::{FloatImage, simd::*};
use rayon::prelude::*;

use super::{
    octahedral,
    prefilter::{Cell, Quadtree, WHOLE_ANGLE, lobe_angle},
};

/// The prefiltered levels. Level k is for the roughness ((k + 1) / 7)², and the first is a mirror's.
const LEVELS: usize = 7;
/// The side of a mirror's level at most, and that of the roughest levels. Each level has half the side of the last.
const SIDES: [u32; 2] = [512, 16];

/// The light from every direction, prefiltered for every roughness.
pub struct EnvironmentMap {
    /// Any pictures that are sharper than a mirror needs, for the background, and then the levels.
    images: Vec<FloatImage>,
    irradiance: Irradiance,
}

impl EnvironmentMap {
    /// The same light from everywhere.
    pub fn uniform(color: Vec3) -> Self {
        Self::from_fn(SIDES[1], |_| color)
    }

    /// From the linear light that comes from each unit direction. It is asked for about `side`² of them, where `side` is
    /// taken to a power of two from 16 to 2,048. What is negative or not a number counts as black.
    pub fn from_fn(side: u32, radiance: impl Fn(Vec3) -> Vec3 + Sync) -> Self {
        Self::sampled(side, 1, radiance)
    }

    /// The same, where each texel is the mean of `samples`² directions.
    pub(super) fn sampled(side: u32, samples: u32, radiance: impl Fn(Vec3) -> Vec3 + Sync) -> Self {
        /// Sums of brighter light could overflow.
        const BRIGHTEST: f32 = 1e12;
        let side = side.clamp(SIDES[1], 2048).next_power_of_two();
        let sample = |at: UVec2| {
            let point = octahedral::point((at.as_vec2() + 0.5) / (side * samples) as f32);
            radiance(point * point.length_recip()).map(|light| if light > 0.0 { light.min(BRIGHTEST) } else { 0.0 })
        };
        let sharpest = square(side, &|y, row| {
            for (x, texel) in (0..).zip(row) {
                let (first, mut sum) = (UVec2::new(x, y) * samples, Vec3::ZERO);
                for down in 0..samples {
                    (0..samples).for_each(|right| sum += sample(first + UVec2::new(right, down)));
                }
                *texel = (sum / (samples * samples) as f32).extend(1.0).into();
            }
        });
        Self::prefiltered(sharpest)
    }

    fn prefiltered(sharpest: FloatImage) -> Self {
        let first_level = (sharpest.size().x / SIDES[0]).max(1).ilog2() as usize;
        let mut images = vec![sharpest];
        while images.len() < first_level + LEVELS {
            let last = &images[images.len() - 1];
            images.push(if last.size().x > SIDES[1] { halved(last) } else { last.clone() });
        }
        // Where a lobe is narrower than a texel, halving has blurred the level enough already.
        let roughness = |level: usize| ((level + 1) as f32 / LEVELS as f32).powi(2);
        let levels = &mut images[first_level..];
        let is_wide =
            |level: &usize| lobe_angle(roughness(*level)) * levels[*level].size().x as f32 > 0.8 * WHOLE_ANGLE;
        let first_wide = (0..LEVELS).find(is_wide).unwrap_or(LEVELS - 1);
        let tree = Quadtree::of(&levels[first_wide]);
        levels.par_iter_mut().enumerate().skip(first_wide).for_each(|(level, image)| {
            tree.blur(roughness(level), image);
            wrap(image);
        });
        Self { images, irradiance: Irradiance::of(&tree.0[tree.0.len() - 1].1) }
    }

    /// The light that it gives matt surfaces.
    pub fn irradiance(&self) -> &Irradiance {
        &self.irradiance
    }

    /// What mirrors of some roughness show from directions of any length.
    #[inline(always)]
    pub fn reflection<S: Simd>(&self, directions: Vec3s<S>, roughness: F32s<S>) -> Vec3s<S> {
        let (levels, level) = (&self.images[self.images.len() - LEVELS..], roughness.sqrt().fma(LEVELS as f32, -1.0));
        Vec3s::xyz(FloatImage::sample(levels, octahedral::coordinates(directions), level))
    }

    /// The light from directions of any length, as sharp as pixels that span `pixel_angle` radians can show it.
    #[inline(always)]
    pub fn radiance<S: Simd>(&self, directions: Vec3s<S>, pixel_angle: f32) -> Vec3s<S> {
        let texels_in_pixel = (pixel_angle * self.images[0].size().x as f32 / WHOLE_ANGLE) as u32;
        let image = (texels_in_pixel.max(1).ilog2() as usize).min(self.images.len() - LEVELS + 1);
        let uv = octahedral::coordinates(directions);
        Vec3s::xyz(FloatImage::sample(&self.images[image..=image], uv, floats(uv[0].simd, 0.0)))
    }
}

impl fmt::Debug for EnvironmentMap {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "EnvironmentMap({})", self.images[0].size())
    }
}

/// An octahedral map, each of whose rows `fill` writes.
fn square(side: u32, fill: &(dyn Fn(u32, &mut [Float4]) + Sync)) -> FloatImage {
    const TEXELS_PER_TASK: usize = 1 << 13;
    let mut image = FloatImage::default();
    image.resize(UVec2::splat(side));
    let pitch = image.pitch();
    let rows = image.rows_mut().par_chunks_mut(pitch).with_min_len(TEXELS_PER_TASK / pitch).enumerate();
    rows.for_each(|(y, row)| fill(y as u32, &mut row[..side as usize]));
    wrap(&mut image);
    image
}

fn wrap(image: &mut FloatImage) {
    let side = image.size().x as i32;
    image.fill_border(|at| octahedral::across_edge(at, side));
}

fn halved(image: &FloatImage) -> FloatImage {
    square(image.size().x / 2, &|y, row| {
        let [upper, lower] = [0, 1].map(|down| image.bordered_row(2 * y as i32 + down)[1..].as_chunks::<2>().0);
        for ((texel, &[a, b]), &[c, d]) in row.iter_mut().zip(upper).zip(lower) {
            *texel = ((Vec4::from(a) + Vec4::from(b) + Vec4::from(c) + Vec4::from(d)) / 4.0).into();
        }
    })
}

/// What a white matt surface shows, as a quadratic in its unit normal n: `linear · n + nᵀ · quadratic · n` in each
/// channel. That is the same as nine spherical harmonics (Ramamoorthi and Hanrahan 2001).
#[derive(Clone, Copy, Debug)]
pub struct Irradiance {
    /// For red, green and blue.
    pub linear: [Vec3A; 3],
    /// For red, green and blue. Each is symmetric.
    pub quadratic: [Mat3A; 3],
}

impl Irradiance {
    /// To the second order, max(n·l, 0) is 3/32 + (n·l)/2 + 15/32 (n·l)².
    fn of(cells: &[Cell]) -> Self {
        let (mut linear, mut quadratic) = ([Vec3A::ZERO; 3], [Mat3A::ZERO; 3]);
        let scale = 4.0 / cells.iter().map(|cell| cell.power.w).sum::<f32>();
        debug_assert!((scale * PI - 1.0).abs() < 0.05, "the cells cover the sphere");
        for cell in cells {
            let l = Vec3A::from(cell.direction);
            let square = Mat3A::IDENTITY * (3.0 / 32.0) + Mat3A::from_cols(l * l.x, l * l.y, l * l.z) * (15.0 / 32.0);
            for channel in 0..3 {
                linear[channel] += l * (0.5 * scale * cell.power[channel]);
                quadratic[channel] += square * (scale * cell.power[channel]);
            }
        }
        Self { linear, quadratic }
    }

    /// The same light in another space, times `intensity`, and with `ambient` added.
    #[must_use]
    pub fn placed(&self, other_from_map: Mat3A, intensity: f32, ambient: Vec3) -> Self {
        let turned = |channel: usize| other_from_map * self.quadratic[channel] * other_from_map.transpose();
        Self {
            linear: self.linear.map(|linear| other_from_map * linear * intensity),
            quadratic: std::array::from_fn(|channel| turned(channel) * intensity + Mat3A::IDENTITY * ambient[channel]),
        }
    }

    /// The light at unit normals.
    #[inline(always)]
    pub fn at<S: Simd>(&self, Vec3s { x, y, z }: Vec3s<S>) -> Vec3s<S> {
        let mut channels = [x; 3];
        for ((channel, linear), Mat3A { x_axis, y_axis, z_axis }) in
            channels.iter_mut().zip(self.linear).zip(self.quadratic)
        {
            let of_x = x.fma(x_axis.x, y.fma(2.0 * x_axis.y, z.fma(2.0 * x_axis.z, linear.x)));
            let of_y = y.fma(y_axis.y, z.fma(2.0 * y_axis.z, linear.y));
            *channel = x.fma(of_x, y.fma(of_y, z * z.fma(z_axis.z, linear.z))).at_least(0.0);
        }
        Vec3s::new(channels[0], channels[1], channels[2])
    }
}
