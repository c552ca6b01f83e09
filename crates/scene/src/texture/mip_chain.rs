//! The mip levels of one or more textures, in the layout that the sampler reads.
//!
//! A texel holds the channels of all the textures side by side, so one fetch serves all of a material's maps. The levels
//! lie in one sheet, like this, so that each lane can read a level of its own with the same distance between rows:
//!
//! ```text
//! ┌───────────────┐
//! │       0       │    Each level has a border that repeats its opposite edge. So the sampler
//! │               │    wraps only the centre of a block of pixels, and never a single tap.
//! ├───────┬───┬─┬─┘
//! │   1   │ 2 ├─┘      Rows run from the bottom of a texture to its top.
//! └───────┴───┘
//! ```

use glam::UVec2;
use rastile_math::{SimdLevel, simd::*};
use rayon::prelude::*;

use super::{
    downsample::{Halving, OVERREAD, RowMemory},
    image::Image,
    shuffle::{OVERRUN, Shuffle, merge_rows},
};
use crate::pages::Pages;

const BYTES_PER_TASK: usize = 1 << 16;

/// A sheet of mip levels, from the full size down to 1×1.
pub struct MipChain {
    /// The first level's width and height.
    pub size: UVec2,
    /// The size of a texel: from 1 to 4, or 8.
    pub texel_bytes: usize,
    /// The distance between rows, in texels.
    pub pitch: usize,
    /// The number of the 1×1 level.
    pub last_level: usize,
    /// For the column and for the row of each level's first texel: a table of its low byte, and one of its high byte.
    /// Numbers past the last level repeat it.
    pub corners: [[[u8; 16]; 2]; 2],
    /// The texels. Each byte is 128 less than its channel, as a signed number.
    pub bytes: Pages<u8>,
}

impl MipChain {
    /// The width of each level's border, in texels.
    pub const BORDER: usize = 8;
    /// The most channels in a texel.
    pub const MOST_CHANNELS: usize = 8;

    /// Interleaves the channels of `images` of one size, in order. Each comes with whether its colours are sRGB.
    pub(super) fn new(images: &[(&Image, bool)]) -> Self {
        let (mut is_color, mut moves) = (Vec::new(), Vec::new());
        for &(image, is_srgb) in images {
            moves.push(image.channels().zip(is_color.len()..).collect::<Vec<_>>());
            is_color.extend(image.channels().map(|byte| is_srgb && Some(byte) != image.alpha));
        }
        // Downsampling needs the pattern of colours to repeat within a vector.
        if is_color.len() > 4 || is_color.iter().any(|&one| one != is_color[0]) {
            is_color.resize(is_color.len().next_power_of_two(), false);
        }
        let mut chain = Self::laid_out(images[0].0.size, is_color.len());
        let (simd, texel_bytes, width) = (SimdLevel::default(), chain.texel_bytes, chain.size.x as usize);
        let shuffles: Vec<_> = (images.iter().zip(moves))
            .map(|((image, _), moves)| Shuffle::new(image.texel_bytes, texel_bytes, moves.into_iter()))
            .collect();

        // Each level is made in a plain list of rows, from which the next is made too. The largest is made in place.
        let pitch = chain.pitch * texel_bytes;
        let first = Self::BORDER * (pitch + texel_bytes);
        fill_rows(&mut chain.bytes[first..][..chain.size.y as usize * pitch], pitch, &|y, _, row| {
            let rows = images.iter().map(|(image, _)| image.bytes_from_row(y));
            dispatch!(simd, simd => merge_rows(simd, &shuffles.iter().zip(rows).collect::<Vec<_>>(), width, texel_bytes, row));
        });
        let mut smaller: Vec<(Pages<u8>, usize)> = Vec::new();
        for level in 1..=chain.last_level {
            let (below, below_pitch) =
                smaller.last().map_or((&chain.bytes[first..], pitch), |(rows, pitch)| (rows, *pitch));
            let (halving, size) = (Halving::new(chain.size_of(level - 1), &is_color), chain.size_of(level));
            let pitch = size.x as usize * texel_bytes + OVERRUN.max(OVERREAD);
            let mut rows = Pages::zeroed(size.y as usize * pitch);
            fill_rows(&mut rows, pitch, &|y, memory, row| {
                dispatch!(simd, simd => halving.row(simd, below, below_pitch, y, memory, row));
            });
            smaller.push((rows, pitch));
        }
        chain.place(0, None);
        (1..).zip(smaller).for_each(|(level, (rows, pitch))| chain.place(level, Some((&rows, pitch))));
        chain
    }

    /// A blank sheet. Each level goes to the right of the one before if it fits there, and otherwise on new rows.
    fn laid_out(size: UVec2, texel_bytes: usize) -> Self {
        /// With room for several narrow levels side by side, the rows of a tall texture can be counted in 15 bits.
        const LEAST_WIDTH: usize = 64;
        let pitch = (size.x as usize).max(LEAST_WIDTH) + 2 * Self::BORDER;
        let last_level = size.max_element().ilog2() as usize;
        let mut chain =
            Self { size, texel_bytes, pitch, last_level, corners: Default::default(), bytes: Pages::default() };
        let (mut left, mut top, mut bottom) = (pitch, 0, 0);
        for level in 0..=last_level {
            let bordered = chain.size_of(level).as_usizevec2() + 2 * Self::BORDER;
            if level == 1 || left + bordered.x > pitch {
                (left, top, bottom) = (0, bottom, bottom + bordered.y);
            }
            for (tables, start) in chain.corners.iter_mut().zip([left, top]) {
                let bytes = ((start + Self::BORDER) as u16).to_le_bytes();
                tables.iter_mut().zip(bytes).for_each(|(table, byte)| table[level..].fill(byte));
            }
            left += bordered.x;
        }
        // The sampler loads 16 bytes at a time.
        Self { bytes: Pages::zeroed(bottom * pitch * texel_bytes + OVERREAD), ..chain }
    }

    pub(super) fn size_of(&self, level: usize) -> UVec2 {
        (self.size >> level as u32).max(UVec2::ONE)
    }

    /// Copies a level's rows to the sheet, unless they are there already. Then makes its bytes signed, and adds its border.
    fn place(&mut self, level: usize, rows: Option<(&[u8], usize)>) {
        let size = self.size_of(level).as_usizevec2();
        let [left, top] = self.corner_of(level);
        let (pitch, border, length) =
            (self.pitch * self.texel_bytes, Self::BORDER * self.texel_bytes, size.x * self.texel_bytes);
        let start = left * self.texel_bytes;
        fill_rows(&mut self.bytes[top * pitch..][..size.y * pitch], pitch, &|y, _, row| {
            if let Some((rows, pitch)) = rows {
                row[start..][..length].copy_from_slice(&rows[y * pitch..][..length]);
            }
            row[start..][..length].iter_mut().for_each(|byte| *byte ^= 0x80);
            // Going outwards, each byte's source is in place by the time that it is read.
            for step in 0..border {
                row[start + length + step] = row[start + step];
                row[start - 1 - step] = row[start - 1 - step + length];
            }
        });
        let bordered_row = |y: usize| y * pitch + start - border..y * pitch + start + length + border;
        for step in 0..Self::BORDER {
            self.bytes.copy_within(bordered_row(top + step), bordered_row(top + size.y + step).start);
            self.bytes.copy_within(bordered_row(top - 1 - step + size.y), bordered_row(top - 1 - step).start);
        }
    }

    fn corner_of(&self, level: usize) -> [usize; 2] {
        self.corners.map(|[low, high]| usize::from(u16::from_le_bytes([low[level], high[level]])))
    }

    /// One channel of a level's texel, which may lie in its border.
    #[inline]
    pub(super) fn channel(&self, level: usize, x: i32, y: i32, byte: usize) -> u8 {
        let [left, top] = self.corner_of(level).map(|start| start as i32);
        self.bytes[((top + y) as usize * self.pitch + (left + x) as usize) * self.texel_bytes + byte] ^ 0x80
    }
}

type FillRow<'a> = dyn Fn(usize, &mut RowMemory, &mut [u8]) + Sync + 'a;

/// Has `fill` write each row, in parallel. It is not generic, so rayon's code is compiled only once.
fn fill_rows(rows: &mut [u8], pitch: usize, fill: &FillRow) {
    let rows_per_task = BYTES_PER_TASK.div_ceil(pitch);
    rows.par_chunks_mut(rows_per_task * pitch).enumerate().for_each(|(task, rows)| {
        let mut memory = RowMemory::default();
        (task * rows_per_task..).zip(rows.chunks_mut(pitch)).for_each(|(y, row)| fill(y, &mut memory, row));
    });
}
