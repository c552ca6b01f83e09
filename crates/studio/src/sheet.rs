//! Contact sheets: pictures in rows, each with a caption.

use glam::{IVec2, UVec2};
use rastile_formats::memory;
use rastile_math::grid::is_valid_size;
use rastile_renderer::Image;

use crate::{
    Error,
    footprint::PIXEL_BYTES,
    overlay::{Canvas, color::TEXT, shortened, width_of},
};

const PAPER: [u8; 4] = [32, 33, 37, u8::MAX];
/// The space around pictures, in points.
const GAP: u32 = 4;
/// From the bottom of one picture to the top of the next, in points. The caption stands between them.
const CAPTION_ROOM: u32 = 20;
/// A point grows by a pixel for each this many pixels of a cell's width.
const CELL_PIXELS_PER_POINT_PIXEL: u32 = 400;

/// Pictures of one size in rows, each with a caption.
#[derive(Clone, Debug)]
pub struct ContactSheet {
    size: UVec2,
    cell: UVec2,
    /// The side of a point, in pixels.
    point: u32,
    /// The top-left corners of the cells that are still empty.
    free_cells: std::vec::IntoIter<UVec2>,
    /// The memory is taken when the first cell is filled.
    image: Option<Image>,
}

impl ContactSheet {
    /// An empty sheet of `count` cells of the size `cell`. Without `columns`, it has about as many columns as rows.
    pub fn new(count: usize, columns: Option<u32>, cell: UVec2) -> Result<Self, Error> {
        Error::check(count > 0 && columns != Some(0) && is_valid_size(cell), "a sheet needs cells of a valid size")?;
        let cells = u32::try_from(count).unwrap_or(u32::MAX);
        let columns = columns.unwrap_or_else(|| (cells - 1).isqrt() + 1).min(cells);
        let point = 1 + cell.x / CELL_PIXELS_PER_POINT_PIXEL;
        let pitch = cell + UVec2::new(GAP, CAPTION_ROOM) * point;
        let margin = UVec2::splat(GAP * point);
        let size = pitch.saturating_mul(UVec2::new(columns, cells.div_ceil(columns))).saturating_add(margin);
        if !is_valid_size(size) {
            return Err(Error::SheetSize(count));
        }
        // Encoding the sheet takes about twice its own memory again.
        memory::check(3 * PIXEL_BYTES * size.element_product() as usize, "the contact sheet")?;
        let corners = (0..cells).map(|index| UVec2::new(index % columns, index / columns) * pitch + margin);
        Ok(Self { size, cell, point, free_cells: Vec::from_iter(corners).into_iter(), image: None })
    }

    /// Fills the next cell with a picture of the cells' size, or with only a caption.
    pub fn add(&mut self, picture: Option<&Image>, caption: &str) -> Result<(), Error> {
        let Self { cell, point, .. } = *self;
        Error::check(picture.is_none_or(|picture| picture.size() == cell), "a picture must have its cell's size")?;
        let corner = self.free_cells.next().ok_or(Error::Setting("the sheet has no empty cell left"))?;
        for (y, row) in (0..).zip(picture.map_or(&[][..], Image::pixels).chunks(cell.x as usize)) {
            self.span(corner + UVec2::Y * y, cell.x).copy_from_slice(row);
        }
        let room = (cell.x / point) as i32;
        let caption = shortened(&rastile_formats::printable(caption), room);
        let canvas = &mut Canvas::on_image(self.image.get_or_insert_with(|| blank(self.size))).scaled(point as f32);
        let below = canvas.in_points((corner + UVec2::Y * cell.y).as_vec2());
        if width_of(&caption) <= room {
            canvas.text(below + IVec2::new((room - width_of(&caption)) / 2, GAP as i32), &caption, TEXT);
        }
        Ok(())
    }

    /// The sheet as one picture.
    pub fn into_image(self) -> Image {
        self.image.unwrap_or_else(|| blank(self.size))
    }

    fn span(&mut self, start: UVec2, length: u32) -> &mut [[u8; 4]] {
        let pixels = self.image.get_or_insert_with(|| blank(self.size)).pixels_mut();
        &mut pixels[(start.y * self.size.x + start.x) as usize..][..length as usize]
    }
}

fn blank(size: UVec2) -> Image {
    let mut image = Image::new(size);
    image.pixels_mut().fill(PAPER);
    image
}
