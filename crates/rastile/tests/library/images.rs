//! Image files: TIFF, DDS, and the faults of TGA and JPEG.

use std::{io::Cursor, sync::Arc};

use image::{ImageFormat, Rgb, RgbImage};
use rastile::{
    TextureKind,
    formats::{AssetCache, LoadedModel, Problem, load_texture},
};

use crate::{Folder, obj::CORNERS, png, problems};

fn with_map(name: &str, image: &[u8]) -> LoadedModel {
    let folder = Folder::new();
    folder.write(name, image);
    folder.write("a.mtl", format!("newmtl a\nmap_Kd {name}\n"));
    folder.load("a.obj", format!("mtllib a.mtl\n{CORNERS}f 1 2 3"))
}

#[track_caller]
fn texels(name: &str, image: &[u8]) -> Vec<[u8; 4]> {
    load_texture(Folder::new().write(name, image), TextureKind::Color).unwrap().to_rgba().as_chunks().0.to_vec()
}

fn encoded(image: &RgbImage, format: ImageFormat) -> Vec<u8> {
    let mut file = Cursor::new(Vec::new());
    image.write_to(&mut file, format).unwrap();
    file.into_inner()
}

/// A TIFF file of one row and one strip. `tags` are further ones, each with one short value.
fn tiff(width: u16, tags: &[[u16; 2]], strip: &[u8]) -> Vec<u8> {
    let mut tags = [&[[256, width], [257, 1], [273, 8], [278, 1], [279, strip.len() as u16]], tags].concat();
    tags.sort_unstable();
    let entries = tags.iter().flat_map(|&[tag, value]| [tag, 3, 1, 0, value, 0]);
    let directory: Vec<u8> =
        [tags.len() as u16].into_iter().chain(entries).chain([0, 0]).flat_map(u16::to_le_bytes).collect();
    [b"II*\0", &(8 + strip.len() as u32).to_le_bytes()[..], strip, &directory].concat()
}

#[test]
fn tiff_may_hold_colours_greys_or_jpeg() {
    let [bits, compression, meaning, samples] = [258, 259, 262, 277];
    let colors = tiff(2, &[[bits, 8], [meaning, 2], [samples, 3]], &[1, 2, 3, 4, 5, 6]);
    assert_eq!(texels("a.tif", &colors), [[1, 2, 3, 255], [4, 5, 6, 255]]);
    assert_eq!(texels("a.tif", &tiff(1, &[[bits, 16], [meaning, 1]], &[100, 100])), [[100, 100, 100, 255]]);
    let jpeg = encoded(&RgbImage::from_pixel(8, 1, Rgb([200, 90, 30])), ImageFormat::Jpeg);
    let texel = texels("a.tiff", &tiff(8, &[[bits, 8], [compression, 7], [meaning, 6], [samples, 3]], &jpeg))[0];
    assert!(texel.iter().zip([200, 90, 30, 255]).all(|(level, expected)| level.abs_diff(expected) < 4), "{texel:?}");
}

/// `format` is the header's flags, code, bit count and masks.
fn dds([width, height]: [u32; 2], format: &[u32], data: &[u8]) -> Vec<u8> {
    let mut words = [0; 32];
    words[..5].copy_from_slice(&[u32::from_le_bytes(*b"DDS "), 124, 0, height, width]);
    words[20..][..format.len()].copy_from_slice(format);
    [words.map(u32::to_le_bytes).as_flattened(), data].concat()
}

#[test]
fn dds_may_hold_blocks_or_packed_texels() {
    let coded = |code: &[u8; 4]| [4, u32::from_le_bytes(*code)];
    // Blue, then red, in the order that makes the fourth index a hole.
    let block = [0x1f, 0, 0, 0xf8, 0b11_01_00, 0b01, 0, 0];
    let [blue, red, hole] = [[0, 0, 255, 255], [255, 0, 0, 255], [0; 4]];
    assert_eq!(texels("a.dds", &dds([3, 2], &coded(b"DXT1"), &block)), [blue, red, hole, red, blue, blue]);
    let extended = [&[71][..], &[0; 19], &block].concat();
    assert_eq!(texels("a.dds", &dds([1, 1], &coded(b"DX10"), &extended)), [blue]);
    let with_alpha = [[90, 0, 0, 0, 0, 0, 0, 0], block].concat();
    assert_eq!(texels("a.dds", &dds([1, 1], &coded(b"DXT5"), &with_alpha)), [[0, 0, 255, 90]]);
    let flat = [128, 0, 0, 0, 0, 0, 0, 0].repeat(2);
    assert_eq!(texels("a.dds", &dds([1, 1], &coded(b"ATI2"), &flat)), [[128, 128, 255, 255]]);
    assert_eq!(texels("a.dds", &dds([1, 1], &[0x40, 0, 16, 0xf800, 0x7e0, 0x1f], &[0, 0xf8])), [red]);
    let bgra = dds([1, 1], &[0x41, 0, 32, 0xff_0000, 0xff00, 0xff, 0xff00_0000], &[1, 2, 3, 4]);
    assert_eq!(texels("a.dds", &bgra), [[3, 2, 1, 4]]);
    assert_eq!(problems(&with_map("a.dds", &dds([16_384; 2], &coded(b"DXT1"), &block))), [Problem::BrokenTexture]);
}

#[test]
fn a_tga_that_counts_no_alpha_bits_is_opaque_unless_it_holds_a_cut_out() {
    for (alpha_bits, stored, expected) in
        [(0, [0, 0], [255, 255]), (0, [9, 200], [255, 255]), (0, [0, 255], [0, 255]), (8, [9, 200], [9, 200])]
    {
        let header = [0, 0, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 2, 0, 1, 0, 32, alpha_bits];
        let file = [&header, stored.map(|alpha| [0, 0, 200, alpha]).as_flattened()].concat();
        assert_eq!(texels("a.tga", &file), expected.map(|alpha| [200, 0, 0, alpha]));
    }
}

#[test]
fn a_jpeg_that_is_cut_short_is_a_warning() {
    let whole = encoded(&RgbImage::from_fn(64, 64, |x, y| Rgb([(x * y) as u8, 0, 0])), ImageFormat::Jpeg);
    let comment_with_end_marker = [0xff, 0xfe, 0, 4, 0xff, 0xd9];
    let whole = [&whole[..2], &comment_with_end_marker, &whole[2..]].concat();
    assert_eq!(problems(&with_map("a.jpg", &[&whole[..], b"trailer"].concat())), []);
    let cut = &whole[..whole.len() * 3 / 4];
    let model = with_map("a.jpg", cut);
    assert_eq!((problems(&model), model.textures().len()), (vec![Problem::CutShort], 1));
    assert!(load_texture(Folder::new().write("a.jpg", cut), TextureKind::Color).is_err());
}

#[test]
fn one_file_gives_one_texture_by_any_path_and_in_any_model() {
    let (folder, cache) = (Folder::new(), AssetCache::default());
    let image = folder.write("maps/a.png", png(&[[9, 9, 9, 255]]));
    folder.write("a.mtl", "newmtl a\nmap_Kd maps/a.png\nmap_Ke MAPS/../maps/A.png\n");
    let text = format!("mtllib a.mtl\n{CORNERS}f 1 2 3");
    let texture = cache.texture(image, TextureKind::Color).unwrap();
    for name in ["a.obj", "b.obj"] {
        let model = cache.model(folder.write(name, &text)).unwrap();
        assert!(matches!(&model.textures()[..], [(only, _)] if Arc::ptr_eq(only, &texture)));
    }
}
