//! Who will read a tile, which decides how little of it must be drawn.

use rastile_scene::prepared::PartId;

/// Who will read a tile. For a camera that is the whole picture; for a light, the visible pixels that fall in it.
#[derive(Clone, Copy, Debug)]
pub struct Readers {
    /// The nearness of the farthest. Nothing behind it is drawn.
    pub farthest: f32,
    /// A flat part, if they all lie on it.
    pub sole_part: Option<PartId>,
}

impl Readers {
    /// A tile that is not drawn at all.
    pub const NONE: Self = Self { farthest: f32::INFINITY, sole_part: None };

    /// Whether the tile is read.
    #[inline]
    pub fn any(&self) -> bool {
        self.farthest != f32::INFINITY
    }
}
