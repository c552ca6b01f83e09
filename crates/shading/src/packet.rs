//! Packets of 16 pixels, and what the stages leave in them for one another.

use std::ops::{Deref, DerefMut};

use glam::{UVec2, Vec2, Vec3};
use rastile_math::{
    View,
    grid::{BLOCK_SIZE, LANE_X, LANE_Y, SUBPIXELS, sample_position},
    simd::*,
};
use rastile_raster::PixelFragment;

/// Packets in a batch. More share each stage's start-up better, until they no longer fit the first-level cache.
pub(crate) const BATCH: usize = LANES;
/// The [`Fixed`] vectors of a batch, which hold a pair of packets each.
pub(crate) const PAIRS: usize = BATCH / 2;
/// A fraction for each pixel of a batch.
pub(crate) type Channel = [FixedLanes; PAIRS];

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
    /// Each pixel's unit direction to the eye.
    #[inline(always)]
    pub(crate) fn directions_to_eye<S: Simd>(&self, simd: S, view: &View) -> Vec3s<S> {
        match view.lens.perspective {
            true => -Vec3s::new(self.ray[0].load(simd), self.ray[1].load(simd), floats(simd, 1.0)).normalize(),
            false => Vec3s::splat(simd, Vec3::NEG_Z),
        }
    }

    /// The x and y of each pixel's centre in the picture.
    #[inline(always)]
    pub(crate) fn centers<S: Simd>(&self, simd: S, view: &View) -> [F32s<S>; 2] {
        let x = self.ray[0].load(simd).fma(view.lens.focal.x, view.lens.center.x);
        let y = self.ray[1].load(simd).fma(view.lens.focal.y, view.lens.center.y);
        [x.floor() + 0.5, y.floor() + 0.5]
    }
}

/// A 16-bit number for each block, two by two.
#[derive(Clone, Copy, Default)]
pub(crate) struct PerBlock([[i16; 2]; PAIRS]);

impl PerBlock {
    #[inline(always)]
    pub(crate) fn new<S: Simd>(numbers: I32s<S>) -> Self {
        let (low, high) = numbers.split();
        Self(bytemuck::cast(low.narrow(high).to_array()))
    }

    #[inline(always)]
    pub(crate) fn of_fractions<S: Simd>(fractions: F32s<S>, scale: f32) -> Self {
        Self::new(rounded(fractions, 32_768.0 * scale))
    }

    #[inline(always)]
    pub(crate) fn of_pair<S: Simd>(&self, simd: S, pair: usize) -> Fixed<S> {
        Fixed::for_each_packet(simd, self.0[pair % PAIRS])
    }
}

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
    pub(crate) per_pixel: Vec2,
    /// The ray through the first pixel's centre.
    first: Vec2,
    /// Whether a fragment's ray goes through the centroid of its samples instead. The pixel's centre may lie outside the
    /// triangle, and so on the far side of a wall that shadows it, or where its normal mirrors something else.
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

    /// The ray through a point that is measured in pixels from the picture's corner.
    #[inline(always)]
    pub(crate) fn through(self, point: Vec2) -> Vec2 {
        (point - 0.5) * self.per_pixel + self.first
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
    /// For a clearcoat: its own normal, which the normal map below it does not bend.
    pub(crate) clearcoat_normal: [Lanes<f32>; 3],
    /// A mirror that is smoother than this would sparkle, since its normal turns so much within one pixel.
    pub(crate) least_roughness: Lanes<f32>,
    /// The interpolated vertex colour and alpha.
    pub(crate) tint: [Lanes<f32>; 4],
    /// A bit for each lane that passed the alpha test.
    pub(crate) kept: u16,
}

/// Packets that go through each stage together. Those that are whole blocks come first.
#[derive(Default)]
pub(crate) struct Batch {
    all: [Packet; BATCH],
    len: usize,
    /// How many of the packets are whole blocks.
    pub(crate) blocks: usize,
    /// The centre and the primitive of each of those, a block to a lane. Spare lanes repeat the last.
    pub(crate) block_centers: Packet,
    /// The column and row of each block's first pixel, until its pixels have their rays.
    block_corners: Option<[Lanes<f32>; 2]>,
}

impl Batch {
    /// Starts a batch of `count` blocks, from the column and row of each one's first pixel, and its primitive.
    #[inline(always)]
    pub(crate) fn set_blocks<S: Simd>(&mut self, rays: Rays, count: usize, [x, y, primitives]: [I32s<S>; 3]) {
        const TO_CENTER: f32 = (BLOCK_SIZE - 1) as f32 / 2.0;
        let (centers, records) = (&mut self.block_centers.pixels, primitives * RECORD as i32);
        rays.aim([x.float() + TO_CENTER, y.float() + TO_CENTER], centers);
        centers.records.store(records);
        centers.one_primitive = records.simd_eq(records[0]).all_true();
        (self.len, self.blocks, self.block_corners) = (count, count, Some([x.float().into(), y.float().into()]));
    }

    /// Gives the blocks' pixels their rays and primitives. Stages that work block by block do not need them.
    #[inline(always)]
    pub(crate) fn find_rays<S: Simd>(&mut self, simd: S, rays: Rays) {
        let Some([lefts, tops]) = &self.block_corners else { return };
        let (x, y) = (LANE_X.load(simd).float(), LANE_Y.load(simd).float());
        for (block, Packet { pixels, .. }) in self.all[..self.blocks].iter_mut().enumerate() {
            rays.aim([x + lefts[block], y + tops[block]], pixels);
            (pixels.records[0], pixels.one_primitive) = (self.block_centers.pixels.records[block], true);
        }
        self.block_corners = None;
    }

    /// Adds as many fragments as there is room for, from the tile whose first pixel is `corner`.
    #[inline(always)]
    pub(crate) fn add_fragments<S: Simd>(&mut self, simd: S, rays: Rays, corner: UVec2, fragments: &[PixelFragment]) {
        for (packet, fragments) in self.all[self.len..].iter_mut().zip(fragments.chunks(LANES)) {
            rays.fragments(simd, corner, fragments, &mut packet.pixels);
            self.len += 1;
        }
    }
}

impl Deref for Batch {
    type Target = [Packet];

    #[inline(always)]
    fn deref(&self) -> &[Packet] {
        &self.all[..self.len]
    }
}

impl DerefMut for Batch {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [Packet] {
        &mut self.all[..self.len]
    }
}

/// From 1 to 16 fragments or full blocks. Spare lanes repeat the last.
#[inline(always)]
pub(crate) fn words_of<S: Simd>(simd: S, list: &[impl bytemuck::Pod]) -> I32s<S> {
    match bytemuck::cast_slice(list).first_chunk() {
        Some(words) => I32s::load_array_ref(simd, words),
        None => padded(bytemuck::cast_slice(list)).load(simd),
    }
}

#[inline(never)]
fn padded(words: &[i32]) -> Lanes<i32> {
    Lanes(std::array::from_fn(|lane| words[lane.min(words.len() - 1)]))
}
