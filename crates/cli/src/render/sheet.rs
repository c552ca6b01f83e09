//! Contact sheets: pictures in rows, each with a caption.

use anyhow::{Result, ensure};
use font8x8::{BASIC_FONTS, GREEK_FONTS, HIRAGANA_FONTS, LATIN_FONTS, UnicodeFonts};
use rastile::{Image, MAX_SIDE, glam::UVec2};

const PAPER: [u8; 4] = [32, 33, 37, u8::MAX];
const INK: [u8; 4] = [228, 229, 233, u8::MAX];
/// The side of a letter, and the space around pictures and captions, in dots.
const LETTER: u32 = 8;
const GAP: u32 = 4;
/// The dots grow by a pixel for each this many pixels of a cell's width.
const CELL_PIXELS_PER_DOT_PIXEL: u32 = 320;

/// Where a sheet's cells are.
#[derive(Clone, Copy)]
pub(super) struct Grid {
    columns: u32,
    rows: u32,
    cell: UVec2,
    /// The side of a dot, in pixels.
    dot: u32,
}

impl Grid {
    pub(super) const DEFAULT_CELL: UVec2 = UVec2::splat(256);

    pub(super) fn new(cells: usize, columns: Option<u32>, cell: UVec2) -> Result<Self> {
        let cells = u32::try_from(cells)?.max(1);
        let columns = columns.unwrap_or_else(|| (cells - 1).isqrt() + 1).min(cells);
        let grid = Self { columns, rows: cells.div_ceil(columns), cell, dot: 1 + cell.x / CELL_PIXELS_PER_DOT_PIXEL };
        ensure!(
            grid.size().max_element() <= MAX_SIDE,
            "a sheet of {cells} cells would be over {MAX_SIDE} pixels a side: use a smaller --size or other --columns"
        );
        Ok(grid)
    }

    /// The distance from one cell to the next.
    fn pitch(self) -> UVec2 {
        self.cell + UVec2::new(GAP, GAP + LETTER + GAP) * self.dot
    }

    fn size(self) -> UVec2 {
        let cells = self.pitch().saturating_mul(UVec2::new(self.columns, self.rows));
        cells.saturating_add(UVec2::splat(GAP * self.dot))
    }

    fn corner(self, index: u32) -> UVec2 {
        UVec2::new(index % self.columns, index / self.columns) * self.pitch() + GAP * self.dot
    }
}

pub(super) struct Sheet {
    grid: Grid,
    image: Image,
    filled: u32,
}

impl Sheet {
    pub(super) fn new(grid: Grid) -> Self {
        let mut image = Image::new(grid.size());
        image.pixels_mut().fill(PAPER);
        Self { grid, image, filled: 0 }
    }

    /// Fills the next cell.
    pub(super) fn add(&mut self, picture: Option<&Image>, caption: &str) {
        let Grid { cell, dot, .. } = self.grid;
        let corner = self.grid.corner(self.filled);
        self.filled += 1;
        for (y, row) in (0..).zip(picture.iter().flat_map(|picture| picture.pixels().chunks(cell.x as usize))) {
            self.span(corner + UVec2::Y * y, cell.x).copy_from_slice(row);
        }
        let letters = shortened(caption, (cell.x / (LETTER * dot)) as usize);
        let indent = (cell.x - letters.len() as u32 * LETTER * dot) / 2;
        for (position, letter) in (0..).zip(letters) {
            self.print(corner + UVec2::new(indent + position * LETTER * dot, cell.y + GAP * dot), letter);
        }
    }

    pub(super) fn into_image(self) -> Image {
        self.image
    }

    fn print(&mut self, corner: UVec2, letter: char) {
        let (dot, rows) = (self.grid.dot, glyph(letter).or_else(|| glyph('?')).unwrap_or_default());
        for y in 0..LETTER * dot {
            for column in (0..LETTER).filter(|column| rows[(y / dot) as usize] >> column & 1 == 1) {
                self.span(corner + UVec2::new(column * dot, y), dot).fill(INK);
            }
        }
    }

    fn span(&mut self, start: UVec2, length: u32) -> &mut [[u8; 4]] {
        let offset = start.y * self.image.size().x + start.x;
        &mut self.image.pixels_mut()[offset as usize..][..length as usize]
    }
}

fn glyph(letter: char) -> Option<[u8; 8]> {
    let western = BASIC_FONTS.get(letter).or_else(|| LATIN_FONTS.get(letter));
    western.or_else(|| GREEK_FONTS.get(letter)).or_else(|| HIRAGANA_FONTS.get(letter))
}

/// At most `room` letters. The end of a path says more than its start, so that is what stays.
fn shortened(text: &str, room: usize) -> Vec<char> {
    const CUT_MARK_DOTS: usize = 2;
    let letters: Vec<char> = text.chars().collect();
    let mut kept = letters[letters.len().saturating_sub(room)..].to_vec();
    if letters.len() > room {
        kept.iter_mut().take(CUT_MARK_DOTS).for_each(|letter| *letter = '.');
    }
    kept
}
