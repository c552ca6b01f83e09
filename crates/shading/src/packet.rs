//! Packets of 16 pixels, and what the stages leave in them for one another.

use glam::{UVec2, Vec2};
use rastile_math::{
    View,
    grid::{LANE_X, LANE_Y, SUBPIXELS, TILE_BLOCKS, block_corner, sample_position},
    simd::*,
};
use rastile_raster::{FullBlock, PixelFragment};

/// Packets in a batch. More share each stage's start-up better, until they no longer fit the first-level cache.
pub(crate) const BATCH: usize = 16;

/// Floats in a primitive's record in the plane tables: three coefficients of four attributes.
pub(crate) const RECORD: usize = 12;

/// A bit for each of a batch's packets.
pub(crate) type PacketSet = u32;

/// Where 16 pixels are, and which primitives they show.
#[derive(Clone, Copy, Default)]
pub(crate) struct Pixels {
    /// The x and y in view space of the ray through each centre: at unit distance, if the view is in perspective.
    pub(crate) ray: [Lanes<f32>; 2],
    /// Each primitive's record in the plane tables. Only the first is set if there is one primitive.
    pub(crate) records: Lanes<i32>,
    pub(crate) one_primitive: bool,
}

impl Pixels {
    /// The x and y of each pixel's centre in the picture.
    #[inline(always)]
    pub(crate) fn centers<S: Simd>(&self, simd: S, view: &View) -> [F32s<S>; 2] {
        let x = self.ray[0].load(simd).fma(view.lens.focal.x, view.lens.center.x);
        let y = self.ray[1].load(simd).fma(view.lens.focal.y, view.lens.center.y);
        [x.floor() + 0.5, y.floor() + 0.5]
    }
}

/// Each block's [`block_corner`], ready to be added to a vector.
static BLOCK_CORNERS: [[f32; 2]; TILE_BLOCKS] = {
    let (mut corners, mut block) = ([[0.0; 2]; TILE_BLOCKS], 0);
    while block < TILE_BLOCKS {
        corners[block] = [block_corner(block)[0] as f32, block_corner(block)[1] as f32];
        block += 1;
    }
    corners
};

/// For each set of a pixel's four samples, how far their centroid is from the pixel's centre: in sub-pixels along x, then y.
const CENTROIDS: [[i8; 16]; 2] = {
    let (mut centroids, mut set) = ([[0; 16]; 2], 1usize);
    while set < 16 {
        let (mut x, mut y, mut sample) = (0, 0, 0);
        while sample < 4 {
            let (position, is_in_set) = (sample_position::<4>(sample), (set >> sample & 1) as i32);
            (x, y, sample) = (x + position.x * is_in_set, y + position.y * is_in_set, sample + 1);
        }
        centroids[0][set] = (x / set.count_ones() as i32 - SUBPIXELS / 2) as i8;
        centroids[1][set] = (y / set.count_ones() as i32 - SUBPIXELS / 2) as i8;
        set += 1;
    }
    centroids
};

/// Takes a pixel to the ray through its centre.
#[derive(Clone, Copy)]
pub(crate) struct Rays {
    per_pixel: Vec2,
    /// The ray through the first pixel's centre.
    first: Vec2,
    /// Whether a fragment's ray goes through the centroid of its samples instead. The pixel's centre may lie outside the
    /// triangle, and so on the far side of a wall that shadows it.
    uses_centroids: bool,
}

impl Rays {
    pub(crate) fn of(view: &View, uses_centroids: bool) -> Self {
        Self { per_pixel: view.lens.focal.recip(), first: (0.5 - view.lens.center) / view.lens.focal, uses_centroids }
    }

    /// The rays through the centres of the pixels in some columns and rows.
    #[inline(always)]
    fn aim<S: Simd>(self, places: [F32s<S>; 2], pixels: &mut Pixels) {
        for axis in 0..2 {
            pixels.ray[axis].store(places[axis].fma(self.per_pixel[axis], self.first[axis]));
        }
    }

    /// A block of the tile whose first pixel is `corner`.
    #[inline(always)]
    pub(crate) fn block<S: Simd>(
        self,
        simd: S,
        corner: UVec2,
        FullBlock { block, primitive }: FullBlock,
        pixels: &mut Pixels,
    ) {
        let (x, y) = (LANE_X.load(simd) + corner.x as i32, LANE_Y.load(simd) + corner.y as i32);
        let in_tile = &BLOCK_CORNERS[usize::from(block) % TILE_BLOCKS];
        self.aim([x.float() + in_tile[0], y.float() + in_tile[1]], pixels);
        (pixels.records[0], pixels.one_primitive) = (i32::from(primitive) * RECORD as i32, true);
    }

    /// From 1 to 16 pixels of the tile whose first pixel is `corner`. Spare lanes repeat the last.
    #[inline(always)]
    pub(crate) fn fragments<S: Simd>(self, simd: S, corner: UVec2, fragments: &[PixelFragment], pixels: &mut Pixels) {
        let words = words_of(simd, fragments);
        // From the lowest, the bits are: x in the block, y in the block, the block's x, and the block's y.
        let (x, y) = ((words & 3) | (words >> 2 & 0b11100), (words >> 2 & 3) | (words >> 5 & 0b11100));
        let mut places = [(x + corner.x as i32).float(), (y + corner.y as i32).float()];
        if self.uses_centroids {
            let samples = (words >> PixelFragment::SAMPLES_SHIFT & PixelFragment::ALL_SAMPLES as i32) << 24;
            for axis in 0..2 {
                let table = fearless_simd::i8x64::block_splat(CENTROIDS[axis].simd_into(simd));
                let offset = table.swizzle_dyn_within_blocks(samples.to_bytes()).bitcast::<I32s<S>>() >> 24;
                places[axis] = offset.float().fma(1.0 / SUBPIXELS as f32, places[axis]);
            }
        }
        self.aim(places, pixels);
        pixels.records.store(Pairs(words.shift_down(PixelFragment::PRIMITIVE_SHIFT)).dot(Pairs::splat(
            simd,
            RECORD as i32,
            0,
        )));
        pixels.one_primitive = false;
    }
}

/// One packet's values. Vectors are in view space; each is set only if the state needs it.
#[derive(Clone, Copy, Default)]
pub(crate) struct Packet {
    pub(crate) pixels: Pixels,
    /// What an interpolated attribute is multiplied by: the distance in perspective, and otherwise 1.
    pub(crate) w: Lanes<f32>,
    pub(crate) position: [Lanes<f32>; 3],
    /// Of unit length, on the side that is seen.
    pub(crate) normal: [Lanes<f32>; 3],
    pub(crate) to_eye: [Lanes<f32>; 3],
    /// The specular light, which the material's specular colour will multiply.
    pub(crate) specular: [Lanes<f32>; 3],
    /// Whether there is any highlight. If not, `specular` is stale.
    pub(crate) has_highlight: bool,
    /// The interpolated vertex colour and alpha.
    pub(crate) tint: [Lanes<f32>; 4],
    /// The diffuse light until the last stage, which replaces it with the linear colour and alpha. Only alpha is clamped.
    pub(crate) color: [Lanes<f32>; 4],
    /// A bit for each lane that passed the alpha test.
    pub(crate) kept: u16,
}

impl Packet {
    #[inline(always)]
    pub(crate) fn set_rgb<S: Simd>(&mut self, color: Vec3s<S>) {
        color.store(self.light_mut(0));
    }

    #[inline(always)]
    pub(crate) fn set_light<S: Simd>(&mut self, diffuse: Vec3s<S>, specular: Option<Vec3s<S>>) {
        self.set_rgb(diffuse);
        self.has_highlight = specular.is_some();
        if let Some(specular) = specular {
            specular.store(&mut self.specular);
        }
    }

    /// Where the diffuse (0) or the specular (1) light is kept.
    #[inline(always)]
    pub(crate) fn light_mut(&mut self, component: usize) -> &mut [Lanes<f32>; 3] {
        if component == 0 { self.color.first_chunk_mut().expect("there are four channels") } else { &mut self.specular }
    }

    #[inline(always)]
    pub(crate) fn specular<S: Simd>(&self, simd: S) -> Vec3s<S> {
        if self.has_highlight { Vec3s::load(simd, &self.specular) } else { Vec3s::splat(simd, glam::Vec3::ZERO) }
    }

    #[inline(always)]
    pub(crate) fn rgb<S: Simd>(&self, simd: S) -> Vec3s<S> {
        Vec3s::new(self.color[0].load(simd), self.color[1].load(simd), self.color[2].load(simd))
    }
}

/// From 1 to 16 fragments. Spare lanes repeat the last.
#[inline(always)]
pub(crate) fn words_of<S: Simd>(simd: S, fragments: &[PixelFragment]) -> I32s<S> {
    match bytemuck::cast_slice(fragments).first_chunk() {
        Some(words) => I32s::load_array_ref(simd, words),
        None => padded(fragments).load(simd),
    }
}

#[inline(never)]
fn padded(fragments: &[PixelFragment]) -> Lanes<i32> {
    let mut words = Lanes([fragments[fragments.len() - 1].0; LANES]);
    words[..fragments.len()].copy_from_slice(bytemuck::cast_slice(fragments));
    words
}
