//! Lettering in DejaVu Sans, which has the accents of Latin, and Greek and Cyrillic. Each glyph is rasterized once.

use std::{
    collections::HashMap,
    sync::{Arc, LazyLock},
};

use ab_glyph::{Font, FontRef, GlyphId, ScaleFont, point};
use glam::IVec2;
use parking_lot::Mutex;

/// A glyph may start at this many places within a pixel, which keeps the spacing of small text even.
const SUBPIXELS: f32 = 3.0;
/// The cache starts again when it holds this many glyphs, as a window that is resized asks for ever new sizes.
const MOST_GLYPHS: usize = 1 << 12;

static FONT: LazyLock<FontRef> =
    LazyLock::new(|| FontRef::try_from_slice(dejavu::sans::regular()).expect("the font is built in"));

/// How much of each pixel a glyph covers, row by row.
#[derive(Default)]
pub(super) struct Bitmap {
    /// From the pen to its top-left pixel.
    pub(super) corner: IVec2,
    pub(super) width: usize,
    pub(super) coverage: Vec<u8>,
}

/// A letter's glyph and its advance, for lines that are one unit high.
fn glyph_of(letter: char) -> (GlyphId, f32) {
    static KNOWN: LazyLock<Mutex<HashMap<char, (GlyphId, f32)>>> = LazyLock::new(Mutex::default);
    *KNOWN.lock().entry(letter).or_insert_with(|| {
        let id = FONT.glyph_id(letter);
        (id, FONT.as_scaled(1.0).h_advance(id))
    })
}

/// The width of a text whose lines are `height` high.
pub(super) fn width(text: &str, height: f32) -> f32 {
    text.chars().map(|letter| glyph_of(letter).1).sum::<f32>() * height
}

/// Each glyph of a text, with the pixels from the text's start to its pen.
pub(super) fn glyphs(text: &str, height: f32) -> impl Iterator<Item = (i32, Arc<Bitmap>)> {
    text.chars().map(glyph_of).scan(0.0, move |pen: &mut f32, (id, advance)| {
        let start = (*pen * SUBPIXELS).round() / SUBPIXELS;
        *pen += advance * height;
        Some((start as i32, bitmap(id, height, (start.fract() * SUBPIXELS).round() as u8)))
    })
}

fn bitmap(id: GlyphId, height: f32, subpixel: u8) -> Arc<Bitmap> {
    type Cache = HashMap<(GlyphId, u32, u8), Arc<Bitmap>>;
    static CACHE: LazyLock<Mutex<Cache>> = LazyLock::new(Mutex::default);
    let mut cache = CACHE.lock();
    if cache.len() >= MOST_GLYPHS {
        cache.clear();
    }
    let rasterize = || {
        let outline =
            FONT.outline_glyph(id.with_scale_and_position(height, point(f32::from(subpixel) / SUBPIXELS, 0.0)))?;
        let bounds = outline.px_bounds();
        let width = bounds.width() as usize;
        let mut coverage = vec![0; width * bounds.height() as usize];
        // Light letters on a dark ground look thin when they are mixed in sRGB, so partial coverage is raised.
        outline.draw(|x, y, share| coverage[y as usize * width + x as usize] = ((share + share.sqrt()) * 127.5) as u8);
        Some(Bitmap { corner: IVec2::new(bounds.min.x as i32, bounds.min.y as i32), width, coverage })
    };
    cache.entry((id, height.to_bits(), subpixel)).or_insert_with(|| rasterize().unwrap_or_default().into()).clone()
}

#[cfg(test)]
mod tests {
    #[test]
    fn accents_and_other_alphabets_have_glyphs_of_their_own() {
        let ids = "eéěőłßαЖ→".chars().map(|letter| super::glyph_of(letter).0.0);
        assert_eq!(std::collections::BTreeSet::from_iter(ids.filter(|&id| id != 0)).len(), 9);
    }
}
