//! Loading texels and weighing them.
//!
//! For one channel of one pixel, this is `Σ weight · texel` over the four taps in each of two levels.
//!
//! Two 16-byte loads bring a pixel's lower and upper taps, with all their channels. They are weighed where they land, one
//! pixel to each 128 bits. Only the sums are transposed, to one channel in each vector, and only once for both levels.
//! A pixel's *place* is its position among the eight that share 128 bits of a [`Fixed`] vector.

use fearless_simd::u8x16;
use fearless_simd_macros::simd;
use rastile_math::simd::*;
use rastile_scene::prepared::MipChain;

use super::taps::Taps;
use crate::packet::{Channel, PAIRS};

const LOAD: usize = 16;

/// Filters the first `pairs` of `taps`, and sets one of `channels` for each byte of a texel, from 0 to 1.
#[inline(always)]
pub(super) fn filter<S: Simd>(
    simd: S,
    chain: &MipChain,
    taps: &[[Taps; PAIRS]],
    pairs: usize,
    channels: &mut [Channel; MipChain::MOST_CHANNELS],
) {
    match (chain.texel_bytes == MipChain::MOST_CHANNELS, taps) {
        (false, [finer]) => filter_narrow(simd, chain, [finer], pairs, channels),
        (false, [finer, coarser]) => filter_narrow(simd, chain, [finer, coarser], pairs, channels),
        (true, [finer]) => filter_wide(simd, chain, [finer], pairs, channels),
        (true, [finer, coarser]) => filter_wide(simd, chain, [finer, coarser], pairs, channels),
        _ => unreachable!("a pixel reads one level or two"),
    }
}

/// For texels of up to four bytes. The first half of a load holds the left tap and the right one.
#[simd]
#[inline(never)]
fn filter_narrow<S: Simd, const LEVELS: usize>(
    simd: S,
    chain: &MipChain,
    levels: [&[Taps; PAIRS]; LEVELS],
    pairs: usize,
    channels: &mut [Channel; MipChain::MOST_CHANNELS],
) {
    align_stack();
    let (rows, orders) = (Rows::of(chain), &NARROW_ORDERS[(chain.texel_bytes - 1) % 4]);
    for pair in 0..pairs.min(PAIRS) {
        let twos = [
            two_narrow_pixels::<S, LEVELS, 0, 1>(simd, &rows, levels, pair, orders),
            two_narrow_pixels::<S, LEVELS, 2, 3>(simd, &rows, levels, pair, orders),
            two_narrow_pixels::<S, LEVELS, 4, 5>(simd, &rows, levels, pair, orders),
            two_narrow_pixels::<S, LEVELS, 6, 7>(simd, &rows, levels, pair, orders),
        ];
        store_transposed(twos, pair, &mut channels[..4]);
    }
}

/// The four channels of the pixels in two places, interleaved. The places are constants, since the compiler does not always
/// unroll a loop over them.
#[inline(always)]
fn two_narrow_pixels<S: Simd, const LEVELS: usize, const FIRST: usize, const SECOND: usize>(
    simd: S,
    rows: &Rows,
    levels: [&[Taps; PAIRS]; LEVELS],
    pair: usize,
    orders: &NarrowOrders,
) -> Fixed<S> {
    let first = narrow_pixel::<S, LEVELS, FIRST>(simd, rows, levels, pair, orders);
    let [left, right] = first.zip::<2>(narrow_pixel::<S, LEVELS, SECOND>(simd, rows, levels, pair, orders));
    left + right
}

/// The weighed channels of a pixel's left column, and then those of its right column.
#[inline(always)]
fn narrow_pixel<S: Simd, const LEVELS: usize, const PLACE: usize>(
    simd: S,
    rows: &Rows,
    levels: [&[Taps; PAIRS]; LEVELS],
    pair: usize,
    orders: &NarrowOrders,
) -> Fixed<S> {
    let mut sum = Fixed::steps(simd, 0);
    for level in 0..LEVELS {
        let taps = &levels[level][pair];
        let both_columns = taps.weights[0].load(simd).zip::<2>(taps.weights[1].load(simd))[PLACE / 4];
        let weights = both_columns.shuffle(Fixed::repeated(simd, orders.weights[PLACE % 4]));
        sum = sum + weights.weigh(rows.load(simd, taps, PLACE)[0]);
    }
    finished(sum.shuffle(Fixed::repeated(simd, orders.columns_apart)))
}

/// Byte shuffles for one size of texel. Each 16 bits of a weighed pixel are one channel of its left column, and from the
/// texel's size on, one of its right column.
struct NarrowOrders {
    /// For each of four pixels, from their left and right weights in turn to the weight of each channel.
    weights: [[u8; 16]; 4],
    /// Moves the right column's channels to the upper half.
    columns_apart: [u8; 16],
}

static NARROW_ORDERS: [NarrowOrders; 4] =
    [NarrowOrders::new(1), NarrowOrders::new(2), NarrowOrders::new(3), NarrowOrders::new(4)];

impl NarrowOrders {
    const fn new(texel_bytes: usize) -> Self {
        let (mut orders, mut byte) = (Self { weights: [[0; 16]; 4], columns_apart: [0; 16] }, 0);
        while byte < 16 {
            let (channel, mut pixel) = (byte / 2, 0);
            orders.columns_apart[byte] = (2 * (channel % 4 + channel / 4 * texel_bytes) + byte % 2) as u8;
            while pixel < 4 {
                orders.weights[pixel][byte] = (4 * pixel + if channel < texel_bytes { 0 } else { 2 } + byte % 2) as u8;
                pixel += 1;
            }
            byte += 1;
        }
        orders
    }
}

/// For texels of eight bytes. The first half of a load is the left tap, and the second the right one.
#[simd]
#[inline(never)]
fn filter_wide<S: Simd, const LEVELS: usize>(
    simd: S,
    chain: &MipChain,
    levels: [&[Taps; PAIRS]; LEVELS],
    pairs: usize,
    channels: &mut [Channel; MipChain::MOST_CHANNELS],
) {
    align_stack();
    let rows = Rows::of(chain);
    for pair in 0..pairs.min(PAIRS) {
        let [a, b] = two_wide_pixels::<S, LEVELS, 0, 1>(simd, &rows, levels, pair);
        let [c, d] = two_wide_pixels::<S, LEVELS, 2, 3>(simd, &rows, levels, pair);
        let [e, f] = two_wide_pixels::<S, LEVELS, 4, 5>(simd, &rows, levels, pair);
        let [g, h] = two_wide_pixels::<S, LEVELS, 6, 7>(simd, &rows, levels, pair);
        store_transposed([a, c, e, g], pair, &mut channels[..4]);
        store_transposed([b, d, f, h], pair, &mut channels[4..]);
    }
}

/// The first four channels and the last four of the pixels in two places, interleaved.
#[inline(always)]
fn two_wide_pixels<S: Simd, const LEVELS: usize, const FIRST: usize, const SECOND: usize>(
    simd: S,
    rows: &Rows,
    levels: [&[Taps; PAIRS]; LEVELS],
    pair: usize,
) -> [Fixed<S>; 2] {
    let first = wide_pixel::<S, LEVELS, FIRST>(simd, rows, levels, pair);
    first.zip::<2>(wide_pixel::<S, LEVELS, SECOND>(simd, rows, levels, pair))
}

#[inline(always)]
fn wide_pixel<S: Simd, const LEVELS: usize, const PLACE: usize>(
    simd: S,
    rows: &Rows,
    levels: [&[Taps; PAIRS]; LEVELS],
    pair: usize,
) -> Fixed<S> {
    let this_place = Fixed::steps(simd, i16::from_le_bytes([2 * PLACE as u8, 2 * PLACE as u8 + 1]));
    let mut sum = Fixed::steps(simd, 0);
    for level in 0..LEVELS {
        let taps = &levels[level][pair];
        let ([left, right], [left_weights, right_weights]) = (rows.load(simd, taps, PLACE), &taps.weights);
        sum = sum
            + left_weights.load(simd).shuffle(this_place).weigh(left)
            + right_weights.load(simd).shuffle(this_place).weigh(right);
    }
    finished(sum)
}

/// Makes the compiler find a pixel's sum here. It would otherwise check the addresses of all 32 pixels first, and spill them.
#[inline(always)]
fn finished<S: Simd>(sum: Fixed<S>) -> Fixed<S> {
    let mut stored = FixedLanes::default();
    stored.store(sum);
    std::hint::black_box(&stored);
    sum
}

/// Finishes transposing four channels of eight places, and turns their sums into fractions.
#[inline(always)]
fn store_transposed<S: Simd>([a, b, c, d]: [Fixed<S>; 4], pair: usize, channels: &mut [Channel]) {
    /// A sum is 255 · (the channel − 128). This makes it 255 · the channel + 1, and the factor takes 255² to 1.
    const OFFSET: i16 = 128 * 255 + 1;
    const FACTOR: u16 = (i16::MAX as u32 * 65_536 / (255 * 255)) as u16;
    let (first_places, last_places) = (a.zip::<4>(b), c.zip::<4>(d));
    for half in 0..2 {
        let sums = first_places[half].zip::<8>(last_places[half]);
        for nth in 0..2 {
            channels[2 * half + nth][pair].store((sums[nth] + Fixed::steps(a.level(), OFFSET)).scale_unsigned(FACTOR));
        }
    }
}

/// A chain's bytes, and the same from its second row on.
struct Rows<'a> {
    lower: &'a [u8],
    upper: &'a [u8],
    /// How many addresses a load can start at. One comparison with it shows the compiler that both loads are in bounds.
    starts: usize,
}

impl<'a> Rows<'a> {
    #[inline(always)]
    fn of(chain: &'a MipChain) -> Self {
        let upper = &chain.bytes[chain.pitch * chain.texel_bytes..];
        let starts = std::hint::black_box((upper.len() - LOAD) as u32) as usize;
        Self { lower: &chain.bytes[..starts + LOAD], upper: &upper[..starts + LOAD], starts }
    }

    /// The texels of the four pixels in one place, each lower byte beside its upper one: the first 8 bytes, then the last.
    #[inline(always)]
    fn load<S: Simd>(&self, simd: S, taps: &Taps, place: usize) -> [Fixed<S>; 2] {
        let (mut lower, mut upper) = ([u8x16::splat(simd, 0); 4], [u8x16::splat(simd, 0); 4]);
        for nth in 0..4 {
            let address = taps.addresses[place % 2][4 * nth + place / 2] as u32 as usize;
            assert!(address < self.starts);
            lower[nth] = u8x16::from_slice(simd, &self.lower[address..address + LOAD]);
            upper[nth] = u8x16::from_slice(simd, &self.upper[address..address + LOAD]);
        }
        let lower = Fixed::from_bytes(lower[0].combine(lower[1]).combine(lower[2].combine(lower[3])));
        lower.zip::<1>(Fixed::from_bytes(upper[0].combine(upper[1]).combine(upper[2].combine(upper[3]))))
    }
}
