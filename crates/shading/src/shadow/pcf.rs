//! Comparing pixels with a shadow map: percentage-closer filtering, or PCF (Reeves, Salesin and Cook 1987).
//!
//! A pixel's *shadow factor* is its share of the light. With the soft filter it is
//!
//! ```text
//! factor = 1 − Σ weight_x · weight_y · [texel > depth]   over the 4×4 texels from the first tap on
//! ```
//!
//! On each axis the weights are (1 − f, 1, 1, f) / 3, where f is the tap's fraction. That is the mean of 3×3 bilinear
//! comparisons.
//!
//! One pixel at a time, four rows of two neighbouring strips are compared with its depth, which leaves 32 bits. The
//! weighing is then done for 32 pixels at once, on those bits, so no texel is ever transposed.

use fearless_simd::{i32x8, u16x16, u16x32};
use fearless_simd_macros::simd;
use rastile_math::{
    grid::{BLOCK_SIZE, set_bits},
    simd::*,
};
use rastile_raster::ShadowMap;
use rastile_scene::ShadowFilter;

use crate::packet::{BATCH, PacketSet};

/// The fraction bits of a place in a map.
pub(super) const FRACTION_BITS: u32 = 8;
const STRIP_BITS: u32 = BLOCK_SIZE.ilog2();

/// Where one packet reads a map.
#[derive(Clone, Copy, Default)]
pub(crate) struct Lookup {
    /// The row of each pixel's first tap, among the map's bordered strips.
    rows: Lanes<i32>,
    /// The low 16 bits of the first tap's x and y, as [`Pairs`].
    places: Lanes<i32>,
    /// Each pixel's 16-bit depth in the light's view, in both halves of its lane.
    depths: Lanes<i32>,
    /// A bit for each texel that does not block the pixel. Its bytes are the upper two rows of the first strip and of the
    /// next, and then their lower two.
    open: Lanes<i32>,
}

impl Lookup {
    #[inline(always)]
    pub(super) fn set<S: Simd>(&mut self, map: &ShadowMap, [x, y]: [I32s<S>; 2], depth: I32s<S>) {
        let strip = Pairs(x >> (FRACTION_BITS + STRIP_BITS));
        self.rows.store(strip.dot(Pairs::splat(x.simd, map.pitch() as i32, 0)) + (y >> FRACTION_BITS));
        self.places.store(Pairs::new(x, y).0);
        self.depths.store(Pairs::new(depth, depth).0);
    }

    /// Asks for the cache lines that a few of the pixels read. Those of the others are mostly the same.
    #[inline(always)]
    pub(super) fn prefetch<S: Simd>(&self, simd: S, map: &ShadowMap, filter: ShadowFilter) {
        let strips = map.bordered_strips().as_ptr();
        for lane in [0, 3, 12, 15] {
            let first = strips.wrapping_add(self.rows[lane] as u32 as usize);
            prefetch(simd, first);
            if filter == ShadowFilter::Soft {
                prefetch(simd, first.wrapping_add(map.pitch() + BLOCK_SIZE - 1));
            }
        }
    }
}

/// Lowers the shadow factors in `lit` of the packets that are `served`. Each blocked tap may count twice.
#[simd]
#[inline(never)]
pub(super) fn darken<S: Simd>(
    simd: S,
    map: &ShadowMap,
    (filter, doubles_shadow): (ShadowFilter, bool),
    served: PacketSet,
    lookups: &mut [Lookup; BATCH],
    lit: &mut [FixedLanes],
) {
    align_stack();
    let next_strips = &map.bordered_strips()[map.pitch()..];
    // One comparison with this shows the compiler that both of a pixel's loads are in bounds.
    let starts = std::hint::black_box((next_strips.len() - BLOCK_SIZE) as u32) as usize;
    let strips = [&map.bordered_strips()[..starts + BLOCK_SIZE], &next_strips[..starts + BLOCK_SIZE]];
    for index in set_bits(served) {
        let Lookup { rows, places, depths, open } = &mut lookups[index % BATCH];
        if filter == ShadowFilter::Hard {
            for lane in 0..LANES {
                let texel =
                    strips[0][rows[lane] as u32 as usize][(places[lane] >> FRACTION_BITS) as usize % BLOCK_SIZE];
                open[lane] = -i32::from(texel <= depths[lane] as u16);
            }
            continue;
        }
        for lane in (0..LANES).step_by(2) {
            let [one, other] = [rows[lane], rows[lane + 1]].map(|row| row as u32 as usize);
            assert!(one < starts && other < starts);
            let depths = i32x8::splat(simd, depths[lane]).combine(i32x8::splat(simd, depths[lane + 1]));
            let mut excess = [Fixed::steps(simd, 0); 2];
            for (excess, strip) in excess.iter_mut().zip(strips) {
                let texels = u16x16::from_slice(simd, strip[one..one + BLOCK_SIZE].as_flattened())
                    .combine(u16x16::from_slice(simd, strip[other..other + BLOCK_SIZE].as_flattened()));
                *excess = Fixed(texels.saturating_sub(depths.bitcast::<u16x32<S>>()).cast_signed());
            }
            let bits = excess[0].zero_bits(excess[1]);
            (open[lane], open[lane + 1]) = (bits as i32, (bits >> u32::BITS) as i32);
        }
    }
    for (pair, (lookups, lit)) in lookups.as_chunks::<2>().0.iter().zip(lit).enumerate() {
        let [has_first, has_second] = [0, 1].map(|packet| -((served >> (2 * pair + packet) & 1) as i32));
        let blocked = [!lookups[0].open.load(simd) & has_first, !lookups[1].open.load(simd) & has_second];
        if (blocked[0] | blocked[1]).simd_eq(0).all_true() {
            continue;
        }
        let mut shadow = weigh(blocked, [lookups[0].places.load(simd), lookups[1].places.load(simd)]);
        if doubles_shadow {
            shadow = shadow.plus(shadow);
        }
        lit.store((Fixed::constant(simd, 1.0) - shadow).at_most(lit.load(simd)));
    }
}

/// The weighted share of the taps that are blocked, from two packets' bits and places.
#[inline(always)]
fn weigh<S: Simd>(blocked: [I32s<S>; 2], places: [I32s<S>; 2]) -> Fixed<S> {
    /// With this weight for a tap, and 255 for a row, all the taps come to a little under 1.
    const TAP: u8 = 14;
    const ALL_TAPS: f32 = 9.0 * 255.0 * TAP as f32;
    /// By a row's four bits: the weight of its first three taps, and that of its last less its first.
    const AT_START: [u8; 16] = row_weights([1, 1, 1, 0]);
    const TO_END: [u8; 16] = row_weights([-1, 0, 0, 1]);
    /// By the first tap's column in its strip: the factor that moves it to a byte's fifth bit.
    const TO_FIFTH_BIT: [u8; 16] = [16, 8, 4, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0];
    let simd = places[0].simd;
    let [x, y] = halves(places);
    let [upper, lower] = halves(blocked);
    let (low_nibbles, low_byte) = (Fixed::steps(simd, 0x0f0f), Fixed::steps(simd, 0xff));

    let (first, next) = ((upper & low_byte) | lower.shift_up(8), upper.shift_down(8) | (lower & low_byte.shift_up(8)));

    // Each byte gets one row of both strips, and is then shifted to start at the first tap.
    let rows_0_and_2 = (first & low_nibbles) | (next & low_nibbles).shift_up(4);
    let rows_1_and_3 = (first.shift_down(4) & low_nibbles) | (next & low_nibbles.shift_up(4));
    let shift =
        (x.shift_down(FRACTION_BITS) & Fixed::steps(simd, BLOCK_SIZE as i16 - 1)).look_up(TO_FIFTH_BIT) & low_byte;
    let rows =
        [rows_0_and_2.times(shift).shift_down(4) & low_nibbles, rows_1_and_3.times(shift).shift_down(4) & low_nibbles];

    // The rows' weights are (1 − f, 1) and (1, f), as bytes.
    let weights = [Fixed(!(y & low_byte).0), y.shift_up(8) | low_byte];
    let at_start = weights[0].weigh(rows[0].look_up(AT_START)) + weights[1].weigh(rows[1].look_up(AT_START));
    let to_end = weights[0].weigh(rows[0].look_up(TO_END)) + weights[1].weigh(rows[1].look_up(TO_END));
    let sum = at_start + to_end * (x & low_byte).shift_up(7);
    return sum.multiply_plus(Fixed::constant(simd, 32_769.0 / ALL_TAPS - 1.0), sum);

    /// For each set of four taps, the sum of their `weights` as a signed byte.
    const fn row_weights(weights: [i8; 4]) -> [u8; 16] {
        let (mut table, mut entry) = ([0u8; 16], 0);
        while entry < 16 * 4 {
            let (set, tap) = (entry / 4, entry % 4);
            table[set] = table[set].wrapping_add_signed((set >> tap & 1) as i8 * weights[tap] * TAP as i8);
            entry += 1;
        }
        table
    }
}

/// The low halves of two packets' lanes, and their high halves.
#[inline(always)]
fn halves<S: Simd>([first, second]: [I32s<S>; 2]) -> [Fixed<S>; 2] {
    let [low, high] = Fixed(first.bitcast()).join(Fixed(second.bitcast()));
    [Fixed(low.bitcast()), Fixed(high.bitcast())]
}
