//! Fetching each lane's small patch of an image: eight bytes from each of a few rows.
//!
//! In general that is a load for each lane and row. But neighbouring pixels read neighbouring texels, so the 16 patches
//! often lie in one small *window*. A CPU that can permute the bytes of two whole vectors loads the window instead, and
//! picks the patches out of it in a quarter of the instructions. Both ways only move bytes, so they give the same ones.

use bytemuck::Pod;
use fearless_simd::{f64x2, u8x32, u8x64};

use super::{basics::*, instructions::prefetch, memory::unzip_in_fours, pairs::Pairs};

const PATCH_BYTES: usize = 8;
/// The width of a window. A vector holds two of its rows.
const WINDOW_BYTES: usize = 32;
/// The rows that one permutation reaches, which make a *band*.
const BAND_ROWS: usize = 4;
/// A window's two bands, and the rows that the tallest patch reaches below them.
const MOST_ROWS: usize = 2 * BAND_ROWS + 3;

/// Where 16 patches start.
#[derive(Clone, Copy, Default)]
pub struct PatchAddresses {
    /// Each lane's position in the image. Where a vector is one register, it is a column and a row until `find_windows`
    /// has run; if that finds a window, it is the number of the patch's first byte there, in all four bytes.
    starts: Lanes<i32>,
    /// The window's position in the image.
    window: u32,
    /// How many of the window's bands hold a start, or 0 if they fit no window.
    bands: u32,
    pitch: i32,
}

impl PatchAddresses {
    /// From each patch's first column and row. They cannot be fetched until [`find_windows`](Self::find_windows) has run.
    #[cfg_attr(optimized, inline(always))]
    pub fn set<S: Simd>(&mut self, corners: Pairs<S>, pitch: usize) {
        self.pitch = pitch as i32;
        self.starts.store(if is_one_register::<S>() {
            corners.0
        } else {
            corners.dot(Pairs::splat(corners.0.simd, 1, self.pitch))
        });
    }

    /// Finds the window, if any, of each of `all` in an image of `T`. Sixteen at once take the fewest steps.
    #[cfg_attr(optimized, inline(always))]
    pub fn find_windows<S: Simd, T>(simd: S, all: &mut [impl AsMut<Self>]) {
        let (size, band) = (size_of::<T>() as i32, BAND_ROWS as i32);
        let reach = Pairs::splat(simd, (WINDOW_BYTES - PATCH_BYTES) as i32 / size, 2 * band - 1);
        for some in all.chunks_mut(LANES).filter(|_| is_one_register::<S>()) {
            let (mut corners, last) = ([Pairs(ints(simd, 0)); LANES], some.len() - 1);
            for nth in 0..LANES {
                corners[nth] = Pairs(some[nth.min(last)].as_mut().starts.load(simd));
            }
            let [origins, ends] = Pairs::extremes_of_each(corners);
            let bands = ((ends - origins).y() >> band.ilog2()) + 1;
            let bands = Lanes::from((ends - origins).both_at_most(reach).select(bands, ints(simd, 0)));
            let origins = Lanes::from(origins.0);
            let (bands, origins) = (bands.in_memory(), origins.in_memory());
            for ((addresses, &bands), &origin) in some.iter_mut().zip(bands.iter()).zip(origins.iter()) {
                let addresses = addresses.as_mut();
                let corners = Pairs(addresses.starts.load(simd));
                (addresses.bands, addresses.window) =
                    (bands as u32, ((origin & 0xffff) + (origin >> 16) * addresses.pitch) as u32);
                addresses.starts.store(if bands == 0 {
                    corners.dot(Pairs::splat(simd, 1, addresses.pitch))
                } else {
                    let first_bytes =
                        (corners - Pairs(ints(simd, origin))).dot(Pairs::splat(simd, size, WINDOW_BYTES as i32));
                    reordered(first_bytes, [0, 0, 0, 0, 4, 4, 4, 4])
                });
            }
        }
    }
}

#[cfg(test)]
impl AsMut<Self> for PatchAddresses {
    fn as_mut(&mut self) -> &mut Self {
        self
    }
}

/// An image from which patches `ROWS` high are fetched.
pub struct Patches<'a, T, const ROWS: usize> {
    /// The image from its first row on, from its second, and so on.
    rows: [&'a [T]; MOST_ROWS],
    /// No start that passes this mask is out of bounds, so no fetch needs a check.
    mask: usize,
}

impl<'a, T: Pod, const ROWS: usize> Patches<'a, T, ROWS> {
    const WIDTH: usize = WINDOW_BYTES / size_of::<T>();
    const HEIGHT: usize = 2 * BAND_ROWS + ROWS - 1;

    /// How long the memory of an image of `count` elements must be. Pages that are never written cost nothing.
    pub fn padded_length(count: usize, pitch: usize) -> usize {
        count.next_power_of_two() + (Self::HEIGHT - 1) * pitch + Self::WIDTH
    }

    /// `texels` has a [`padded_length`](Self::padded_length).
    #[cfg_attr(optimized, inline(always))]
    pub fn new(texels: &'a [T], pitch: usize) -> Self {
        let starts = (texels.len() - (Self::HEIGHT - 1) * pitch - Self::WIDTH) as u32;
        // If the compiler knew how the mask was made, it would narrow the sums, and then fail to match them.
        let mask = std::hint::black_box((1u32 << starts.ilog2()) - 1) as usize;
        let mut rows = [texels; MOST_ROWS];
        for row in 0..Self::HEIGHT {
            rows[row] = &texels[row * pitch..][..mask + Self::WIDTH];
        }
        Self { rows, mask }
    }

    /// For each row, two vectors that hold each patch's bytes in `order`. A start that is out of range reads any texel.
    #[cfg_attr(optimized, inline(always))]
    pub fn fetch<S: Simd>(
        &self,
        simd: S,
        addresses: &PatchAddresses,
        order: [u8; PATCH_BYTES],
    ) -> [[I32s<S>; 2]; ROWS] {
        match addresses.bands {
            1 if is_one_register::<S>() => self.pick::<S, 1>(simd, addresses, order),
            2 if is_one_register::<S>() => self.pick::<S, 2>(simd, addresses, order),
            _ => self.gather(simd, &addresses.starts, order),
        }
    }

    /// Asks for most of the cache lines that [`fetch`](Self::fetch) will read from an image.
    #[cfg_attr(optimized, inline(always))]
    pub fn prefetch<S: Simd>(simd: S, texels: &[T], pitch: usize, addresses: &PatchAddresses) {
        /// Lanes in every row and column of a block. Their texels share cache lines with nearly all of the others.
        const DIAGONAL: [usize; 4] = [0, 5, 10, 15];
        if is_one_register::<S>() && addresses.bands > 0 {
            let middle = texels.as_ptr().wrapping_add(addresses.window as usize + Self::WIDTH / 2);
            let last_band = middle.wrapping_add((addresses.bands as usize - 1) * (BAND_ROWS - 1) * pitch);
            for row in 0..BAND_ROWS - 1 {
                prefetch(simd, middle.wrapping_add(row * pitch));
                prefetch(simd, last_band.wrapping_add((row + ROWS) * pitch));
            }
            return;
        }
        for lane in DIAGONAL {
            for row in 0..ROWS {
                prefetch(simd, texels.as_ptr().wrapping_add(addresses.starts[lane] as u32 as usize + row * pitch));
            }
        }
    }

    /// A patch's later rows are picked with the same indices, from bands that start that much lower.
    #[cfg_attr(optimized, inline(always))]
    fn pick<S: Simd, const BANDS: usize>(
        &self,
        simd: S,
        addresses: &PatchAddresses,
        order: [u8; 8],
    ) -> [[I32s<S>; 2]; ROWS] {
        let mut window = [u8x32::splat(simd, 0); MOST_ROWS];
        for row in 0..BANDS * BAND_ROWS + ROWS - 1 {
            window[row] = u8x32::from_slice(simd, self.bytes_at::<WINDOW_BYTES>(row, addresses.window));
        }
        let mut words = [[ints(simd, 0); 2]; ROWS];
        for (word, &bytes) in order.as_chunks().0.iter().enumerate() {
            let indices = addresses.starts.load(simd) + i32::from_ne_bytes(bytes);
            for row in 0..ROWS {
                for band in 0..BANDS {
                    let rows = &window[band * BAND_ROWS + row..];
                    let picked =
                        rows[0].combine(rows[1]).concat_swizzle_dyn(rows[2].combine(rows[3]), indices.to_bytes());
                    let is_earlier = addresses.starts.load(simd).simd_ge(0) & Mask::splat(simd, band > 0);
                    words[row][word] = is_earlier.select(words[row][word], picked.bitcast());
                }
            }
        }
        words
    }

    #[cfg_attr(optimized, inline(always))]
    fn gather<S: Simd>(&self, simd: S, starts: &Lanes<i32>, order: [u8; 8]) -> [[I32s<S>; 2]; ROWS] {
        let [a, b, c, d] = starts.as_chunks().0 else { unreachable!("a vector is four groups of four") };
        let [a, b, c, d] =
            [self.fetch_four(simd, a), self.fetch_four(simd, b), self.fetch_four(simd, c), self.fetch_four(simd, d)];
        let mut words = [[ints(simd, 0); 2]; ROWS];
        for row in 0..ROWS {
            let mut pairs = [floats(simd, 0.0); 2];
            for pair in 0..2 {
                let patches = a[row][pair].combine(b[row][pair]).combine(c[row][pair].combine(d[row][pair]));
                pairs[pair] = reordered(patches.bitcast(), order).float_bits();
            }
            let [first, second] = unzip_in_fours(pairs[0], pairs[1]);
            words[row] = [first.int_bits(), second.int_bits()];
        }
        words
    }

    /// For each row, the eight bytes at each of four starts, two by two. As floats, a pair takes one instruction fewer.
    #[cfg_attr(optimized, inline(always))]
    fn fetch_four<S: Simd>(&self, simd: S, starts: &[i32; 4]) -> [[f64x2<S>; 2]; ROWS] {
        let mut pairs = [[f64x2::splat(simd, 0.0); 2]; ROWS];
        for pair in 0..2 {
            for row in 0..ROWS {
                let first = f64::from_ne_bytes(*self.bytes_at(row, starts[2 * pair] as u32));
                let second = f64::from_ne_bytes(*self.bytes_at(row, starts[2 * pair + 1] as u32));
                pairs[row][pair] = f64x2::splat(simd, first).zip_low(f64x2::splat(simd, second));
            }
            // Without this barrier, the compiler masks the starts in a vector and extracts them one by one.
            std::hint::black_box(());
        }
        pairs
    }

    #[cfg_attr(optimized, inline(always))]
    fn bytes_at<const COUNT: usize>(&self, row: usize, start: u32) -> &'a [u8; COUNT] {
        let start = start as usize & self.mask;
        bytemuck::cast_slice(&self.rows[row][start..start + Self::WIDTH]).first_chunk().expect("a window is the widest")
    }
}

/// Each eight bytes in another order.
#[cfg_attr(optimized, inline(always))]
fn reordered<S: Simd>(words: I32s<S>, order: [u8; 8]) -> I32s<S> {
    let (first, to_second) = (u64::from_ne_bytes(order), u64::from_ne_bytes([8; 8]));
    let indices: [u8; 16] = bytemuck::cast([first, first + to_second]);
    words.swizzle_dyn_within_blocks(u8x64::block_splat(indices.simd_into(words.simd)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{SimdLevel, dispatch};

    #[test]
    fn patches_are_the_same_however_far_apart() {
        const PITCH: usize = 41;
        const ORDER: [u8; 8] = [0, 4, 2, 6, 1, 5, 3, 7];
        let length = Patches::<u16, 4>::padded_length(PITCH * PITCH, PITCH);
        let image: Vec<u16> = (0..length).map(|texel| (texel * 40_503) as u16).collect();
        for (level, spread) in SimdLevel::available().into_iter().flat_map(|level| (0..256).map(move |n| (level, n))) {
            let x: [i32; LANES] = std::array::from_fn(|lane| 3 + (lane as i32 * 17) % (1 + spread % 16));
            let y: [i32; LANES] = std::array::from_fn(|lane| 5 + (lane as i32 * 19 + 2) % (1 + spread / 16));
            let fetched = dispatch!(level, simd => {
                let mut addresses = PatchAddresses::default();
                addresses.set(Pairs::new(Lanes(x).load(simd), Lanes(y).load(simd)), PITCH);
                PatchAddresses::find_windows::<_, u16>(simd, std::slice::from_mut(&mut addresses));
                Patches::<u16, 4>::new(&image, PITCH).fetch(simd, &addresses, ORDER).map(|row| row.map(Lanes::from))
            });
            for (row, lane) in (0..4).flat_map(|row| (0..LANES).map(move |lane| (row, lane))) {
                let patch: &[u8] = bytemuck::cast_slice(&image[(y[lane] as usize + row) * PITCH + x[lane] as usize..]);
                let bytes: [u8; 8] = bytemuck::cast(fetched[row].map(|words| words[lane]));
                assert_eq!(bytes, ORDER.map(|byte| patch[usize::from(byte)]), "{level}, spread {spread}");
            }
        }
    }
}
