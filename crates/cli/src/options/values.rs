//! The values that flags take, from their text.

use std::path::PathBuf;

use clap::builder::{PathBufValueParser, PossibleValuesParser, TypedValueParser};
use rastile::{
    MAX_SIDE,
    formats::{limits::MAX_STROKE_PIXELS, scene_file::Keyword},
    glam::{UVec2, Vec3, Vec4},
    srgb_to_linear,
    studio::batch::Shard,
};

pub(super) fn size(text: &str) -> Result<UVec2, String> {
    let side = |side: &str| side.trim().parse().ok().filter(|side| (1..=MAX_SIDE).contains(side));
    let (width, height) = text.split_once(['x', 'X']).unwrap_or((text, text));
    let sides = side(width).zip(side(height)).map(UVec2::from);
    sides.ok_or_else(|| format!("expected WIDTHxHEIGHT, each from 1 to {MAX_SIDE}, such as 1280x720"))
}

/// One of the words that scene files use.
pub(crate) fn keyword<T: Keyword + Send + Sync>() -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(T::WORDS.iter().map(|&(word, _)| word)).try_map(|word| T::from_word(&word))
}

/// A finite number for which `fits` holds.
fn number(text: &str, fits: impl Fn(f32) -> bool, expected: &str) -> Result<f32, String> {
    let number = text.trim().parse().ok().filter(|&number: &f32| number.is_finite() && fits(number));
    number.ok_or_else(|| format!("expected {expected}"))
}

pub(super) fn section(text: &str) -> Result<rastile::studio::Section, String> {
    let (side, keep) = text.split_once(':').unwrap_or((text, "0.5"));
    let keep = number(keep, |share| (0.0..=1.0).contains(&share), "a share from 0 to 1 after the colon")?;
    Ok(rastile::studio::Section { side: direction(side)?, keep })
}

pub(super) fn azimuth(text: &str) -> Result<f32, String> {
    number(text, |_| true, "a number of degrees")
}

pub(super) fn elevation(text: &str) -> Result<f32, String> {
    number(text, |degrees| degrees.abs() <= 90.0, "degrees from -90 to 90")
}

pub(super) fn fov(text: &str) -> Result<f32, String> {
    number(text, |degrees| degrees > 0.0 && degrees < 180.0, "degrees between 0 and 180")
}

pub(crate) fn positive(text: &str) -> Result<f32, String> {
    number(text, |number| number > 0.0, "a positive number")
}

pub(super) fn share(text: &str) -> Result<f32, String> {
    number(text, |number| (0.0..=1.0).contains(&number), "a number from 0 to 1")
}

pub(super) fn stroke_pixels(text: &str) -> Result<f32, String> {
    let expected = format!("pixels, over 0 and at most {MAX_STROKE_PIXELS}");
    number(text, |pixels| pixels > 0.0 && pixels <= MAX_STROKE_PIXELS, &expected)
}

/// A number of bytes, with a prefix from K to T for a power of 1024, as Docker and Slurm write it.
pub(crate) fn bytes(text: &str) -> Result<usize, &'static str> {
    let text = text.trim().to_ascii_uppercase();
    let text = text.trim_end_matches('B').trim_end_matches('I');
    let prefixed = (1..).zip("KMGT".chars()).find_map(|(power, prefix)| Some((text.strip_suffix(prefix)?, power)));
    let size = prefixed.and_then(|(digits, power)| Some(digits.trim().parse::<f64>().ok()? * 1024_f64.powi(power)));
    size.filter(|&size| size >= 1.0)
        .map(|size| size as usize)
        .ok_or("expected a size with its unit, such as 500M or 2G")
}

/// Finite numbers between commas.
fn list(text: &str) -> Option<Vec<f32>> {
    text.split(',').map(|number| number.trim().parse().ok().filter(|number: &f32| number.is_finite())).collect()
}

/// The least and the greatest value, or one number for both.
pub(crate) fn range(text: &str) -> Result<[f32; 2], &'static str> {
    match list(text).as_deref() {
        Some(&[only]) => Ok([only; 2]),
        Some(&[least, greatest]) => Ok([least, greatest]),
        _ => Err("expected the least and the greatest value, such as 10,60"),
    }
}

/// An axis such as `z`, `+Z` or `-y`, or three numbers.
pub(super) fn direction(text: &str) -> Result<Vec3, String> {
    let (sign, name) = text.strip_prefix('-').map_or((1.0, text.trim_start_matches('+')), |name| (-1.0, name));
    let axis = ["x", "y", "z"].iter().position(|axis| axis.eq_ignore_ascii_case(name));
    let written = || Vec3::from_array(list(text)?.try_into().ok()?).try_normalize();
    let direction = axis.map(|axis| Vec3::AXES[axis] * sign).or_else(written);
    direction.ok_or_else(|| "expected an axis such as +Z or -Y, or a direction such as 0,1,1".into())
}

/// A CSS colour, or linear numbers as scene files have them, as linear light and alpha.
pub(super) fn color_and_alpha(text: &str) -> Result<Vec4, String> {
    let color = match list(text).as_deref() {
        Some(&[red, green, blue]) => Some(Vec4::new(red, green, blue, 1.0)),
        Some(&[red, green, blue, alpha]) => Some(Vec4::new(red, green, blue, alpha)),
        _ => csscolorparser::parse(text).ok().map(|css| {
            let encoded = Vec4::from_array(css.to_array()).saturate();
            encoded.truncate().map(srgb_to_linear).extend(encoded.w)
        }),
    };
    let is_right = |color: &Vec4| color.is_finite() && color.min_element() >= 0.0 && color.max_element() <= 1.0;
    color.filter(is_right).ok_or_else(|| {
        "expected a CSS colour such as white or '#3080ff', or linear values from 0 to 1 such as 0.8,0.1,0.1".into()
    })
}

pub(super) fn opaque_color(text: &str) -> Result<Vec3, String> {
    let color = color_and_alpha(text)?;
    if color.w == 1.0 { Ok(color.truncate()) } else { Err("this colour cannot have an alpha".into()) }
}

pub(crate) fn shard(text: &str) -> Result<Shard, &'static str> {
    let shard = |(number, count): (&str, &str)| Shard::new(number.parse().ok()?, count.parse().ok()?).ok();
    text.split_once('/').and_then(shard).ok_or("expected K/N with K from 1 to N, such as 1/8")
}

/// A file for `bench` or `profile` to write. It is checked at once, since the measuring may take long. A name with no
/// ending, such as a device's, passes too.
pub(crate) fn output(endings: &'static [&str]) -> impl TypedValueParser<Value = PathBuf> {
    PathBufValueParser::new().try_map(move |path| {
        let is_known = path.extension().is_none_or(|its| endings.iter().any(|ending| its.eq_ignore_ascii_case(ending)));
        anyhow::ensure!(is_known, "the name must end in .{}", endings.join(" or ."));
        let has_folder = std::path::absolute(&path)?.parent().is_some_and(|folder| folder.is_dir());
        anyhow::ensure!(has_folder && !path.is_dir(), "expected the name of a file in a folder that exists");
        Ok(path)
    })
}

/// The endings of still pictures.
pub(crate) const PICTURE: &[&str] = &["png", "jpg", "jpeg", "bmp"];
