//! The first image of a DirectDraw Surface: a header, and then blocks of 4×4 texels or rows of packed ones.
//!
//! bcdec decodes the blocks. The image crate reads only three kinds, and drops the holes of the commonest.

use glam::Vec2;
use image::{Rgba, RgbaImage};

use super::texels::{claim_texels, unit_texel};
use crate::Cause;

const BLOCK_SIDE: u32 = 4;

/// The flag of a file whose encoding is named by four characters.
const HAS_FOUR_CC: u32 = 0x4;

/// The rows of a block, as RGBA.
type Block = [[u8; 4]; 16];

#[derive(Clone, Copy)]
enum Encoding {
    /// The bytes of a block, and its decoder.
    Blocks(usize, fn(&[u8], &mut Block)),
    /// The bytes of a texel, and the bits that hold its red, green, blue and alpha.
    Packed(usize, [u32; 4]),
}

pub(super) fn decode(bytes: &[u8]) -> Result<RgbaImage, Cause> {
    let cut_short = || Cause::invalid("the DDS image is cut short");
    let (header, mut data) = bytes.split_first_chunk::<128>().ok_or_else(cut_short)?;
    Cause::check(header.starts_with(b"DDS "), "not a DDS image")?;
    let words: [[u8; 4]; 32] = bytemuck::cast(*header);
    let [height, width, flags, _, bit_count, masks @ ..] =
        [3, 4, 20, 21, 22, 23, 24, 25, 26].map(|word| u32::from_le_bytes(words[word]));
    let _claim = claim_texels(width, height, 4)?;

    let encoding = match &words[21] {
        _ if flags & HAS_FOUR_CC == 0 => packed(flags, bit_count, masks),
        b"DX10" => {
            let extension = data.split_off(..20).ok_or_else(cut_short)?;
            of_dxgi_format(u32::from_le_bytes(bytemuck::pod_read_unaligned(&extension[..4])))
        }
        b"DXT1" => of_dxgi_format(71),
        b"DXT2" | b"DXT3" => of_dxgi_format(74),
        b"DXT4" | b"DXT5" => of_dxgi_format(77),
        b"ATI1" | b"BC4U" => of_dxgi_format(80),
        b"ATI2" | b"BC5U" => of_dxgi_format(83),
        _ => None,
    };
    match encoding.ok_or_else(|| Cause::Unsupported("this encoding of a DDS image".into()))? {
        Encoding::Blocks(length, decode_block) => {
            let [across, down] = [width, height].map(|side| side.div_ceil(BLOCK_SIDE));
            let data = data.get(..(across * down) as usize * length).ok_or_else(cut_short)?;
            let mut image = RgbaImage::new(width, height);
            let mut block = Block::default();
            for (number, bytes) in (0..).zip(data.chunks(length)) {
                decode_block(bytes, &mut block);
                for (within, texel) in (0..).zip(block) {
                    let x = number % across * BLOCK_SIDE + within % BLOCK_SIDE;
                    let y = number / across * BLOCK_SIDE + within / BLOCK_SIDE;
                    image.get_pixel_mut_checked(x, y).into_iter().for_each(|slot| *slot = Rgba(texel));
                }
            }
            Ok(image)
        }
        Encoding::Packed(length, masks) => {
            let data = data.get(..(width * height) as usize * length).ok_or_else(cut_short)?;
            Ok(RgbaImage::from_fn(width, height, |x, y| {
                unpack(&data[(y * width + x) as usize * length..][..length], masks)
            }))
        }
    }
}

/// The encoding of a file that has no code for it.
fn packed(flags: u32, bit_count: u32, [red, green, blue, alpha]: [u32; 4]) -> Option<Encoding> {
    const HAS_ALPHA: u32 = 0x3;
    const IS_GREY: u32 = 0x2_0000;
    let alpha = if flags & HAS_ALPHA == 0 { 0 } else { alpha };
    let masks = if flags & IS_GREY == 0 { [red, green, blue, alpha] } else { [red, red, red, alpha] };
    matches!(bit_count, 8 | 16 | 24 | 32).then_some(Encoding::Packed(bit_count as usize / 8, masks))
}

/// By the numbers of `DXGI_FORMAT`, where most encodings are listed as typeless, plain and sRGB.
fn of_dxgi_format(format: u32) -> Option<Encoding> {
    /// The bytes in a row of a [`Block`].
    const PITCH: usize = 16;
    Some(match format {
        27..=29 => Encoding::Packed(4, [0xff, 0xff00, 0xff_0000, 0xff00_0000]),
        61 => Encoding::Packed(1, [0xff, 0xff, 0xff, 0]),
        70..=72 => Encoding::Blocks(8, |bytes, block| bcdec_rs::bc1(bytes, block.as_flattened_mut(), PITCH)),
        73..=75 => Encoding::Blocks(16, |bytes, block| bcdec_rs::bc2(bytes, block.as_flattened_mut(), PITCH)),
        76..=78 => Encoding::Blocks(16, |bytes, block| bcdec_rs::bc3(bytes, block.as_flattened_mut(), PITCH)),
        79 | 80 => Encoding::Blocks(8, grey_block),
        82 | 83 => Encoding::Blocks(16, normal_block),
        87 | 90 | 91 => Encoding::Packed(4, [0xff_0000, 0xff00, 0xff, 0xff00_0000]),
        88 | 92 | 93 => Encoding::Packed(4, [0xff_0000, 0xff00, 0xff, 0]),
        97..=99 => Encoding::Blocks(16, |bytes, block| bcdec_rs::bc7(bytes, block.as_flattened_mut(), PITCH)),
        _ => return None,
    })
}

/// BC4 has one channel.
fn grey_block(bytes: &[u8], block: &mut Block) {
    let mut levels = [0; 16];
    bcdec_rs::bc4(bytes, &mut levels, BLOCK_SIDE as usize, false);
    *block = levels.map(|level| [level, level, level, u8::MAX]);
}

/// BC5 has two channels, which are the x and y of unit normals.
fn normal_block(bytes: &[u8], block: &mut Block) {
    let mut pairs = [[0; 2]; 16];
    bcdec_rs::bc5(bytes, pairs.as_flattened_mut(), 2 * BLOCK_SIDE as usize, false);
    *block = pairs.map(|pair| {
        let across = Vec2::from(pair.map(f32::from)) / 127.5 - 1.0;
        unit_texel(across.extend((1.0 - across.length_squared()).max(0.0).sqrt()) * 0.5 + 0.5)
    });
}

/// A channel that has no bits is full.
fn unpack(bytes: &[u8], masks: [u32; 4]) -> Rgba<u8> {
    let word = bytes.iter().rev().fold(0, |word, &byte| word << u8::BITS | u32::from(byte));
    let level = |mask: u32| (u64::from(word & mask) * 255 + u64::from(mask / 2)).checked_div(mask.into());
    Rgba(masks.map(|mask| level(mask).map_or(u8::MAX, |level| level as u8)))
}
