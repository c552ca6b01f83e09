//! Images in, and pictures and arrays out.

use rastile::{
    TextureKind,
    formats::{PictureFormat, encode_npy, encode_picture, load_texture, write_atomically},
    glam::UVec2,
};

use crate::Folder;

#[test]
fn lossless_pictures_come_back_as_textures_whatever_their_names() {
    let (folder, pixels) = (Folder::new(), [1, 2, 3, 255, 4, 5, 6, 128]);
    for format in [PictureFormat::Png, PictureFormat::Bmp, PictureFormat::WebP] {
        write_atomically(folder.path("a.jpg"), &encode_picture(&pixels, UVec2::new(1, 2), format).unwrap()).unwrap();
        assert_eq!(load_texture(folder.path("a.jpg"), TextureKind::Color).unwrap().to_rgba(), pixels);
    }
    assert!(encode_picture(&pixels, UVec2::new(2, 2), PictureFormat::Png).is_err());
}

#[test]
fn a_jpeg_is_laid_on_white_in_linear_light() {
    for (alpha, expected) in [(0, 255), (128, 187), (255, 0)] {
        let file = encode_picture(&[0, 0, 0, alpha], UVec2::ONE, PictureFormat::Jpeg).unwrap();
        let pixel = image::load_from_memory(&file).unwrap().into_rgb8().into_raw();
        assert!(pixel.iter().all(|level| level.abs_diff(expected) <= 1), "{alpha}: {pixel:?}");
    }
}

#[test]
fn a_texture_past_the_limit_is_refused() {
    let folder = Folder::new();
    assert!(load_texture(folder.write("a.png", crate::png(&vec![[0; 4]; 16_384])), TextureKind::Data).is_ok());
    let error = load_texture(folder.write("a.png", crate::png(&vec![[0; 4]; 16_385])), TextureKind::Data).unwrap_err();
    assert!(error.to_string().contains("16384 texels a side"), "{error}");
}

#[test]
fn an_array_has_numpys_aligned_header() {
    let file = encode_npy(&[1.5_f32, 2.5], &[1, 2]).unwrap();
    let (header, values) = file.split_at(file.len() - 8);
    assert!(header.starts_with(b"\x93NUMPY") && header.ends_with(b"\n") && header.len().is_multiple_of(64));
    assert!(String::from_utf8_lossy(header).contains("'shape': (1, 2, )"));
    assert_eq!(values[..4], 1.5_f32.to_ne_bytes());
}
