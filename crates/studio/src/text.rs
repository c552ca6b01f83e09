//! Text for people: the font of contact sheets and of the viewer, and counts in words.

use font8x8::{BASIC_FONTS, GREEK_FONTS, HIRAGANA_FONTS, LATIN_FONTS, UnicodeFonts};
use glam::UVec2;

/// The side of a letter, in dots.
pub const LETTER_SIDE: u32 = 8;

/// The dots that are inked in a line of text, from its top-left corner. A letter that the font lacks is drawn as `?`.
pub fn dots(text: &str) -> impl Iterator<Item = UVec2> {
    (0..).zip(text.chars()).flat_map(|(place, letter)| {
        let rows = glyph(letter).or_else(|| glyph('?')).unwrap_or_default();
        let square = (0..LETTER_SIDE).flat_map(|y| (0..LETTER_SIDE).map(move |x| UVec2::new(x, y)));
        let inked = square.filter(move |dot| rows[dot.y as usize] >> dot.x & 1 == 1);
        inked.map(move |dot| dot + UVec2::X * place * LETTER_SIDE)
    })
}

fn glyph(letter: char) -> Option<[u8; 8]> {
    let western = BASIC_FONTS.get(letter).or_else(|| LATIN_FONTS.get(letter));
    western.or_else(|| GREEK_FONTS.get(letter)).or_else(|| HIRAGANA_FONTS.get(letter))
}

/// `1,234,567`
pub fn grouped(count: u64) -> String {
    if count < 1000 { count.to_string() } else { format!("{},{:03}", grouped(count / 1000), count % 1000) }
}

/// `1 light`, `2 lights`
pub fn counted(count: usize, noun: &str) -> String {
    format!("{} {noun}{}", grouped(count as u64), if count == 1 { "" } else { "s" })
}

#[cfg(test)]
mod tests {
    #[test]
    fn thousands_are_grouped() {
        assert_eq!([0, 999, 1_002_030].map(super::grouped), ["0", "999", "1,002,030"]);
    }
}
