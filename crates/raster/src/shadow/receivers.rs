//! The surfaces on which one tile of a shadow map may throw a shadow.

use rastile_scene::prepared::PartId;

/// The visible pixels that will look up one tile of a shadow map.
#[derive(Clone, Copy, Debug)]
pub struct ShadowReceivers {
    /// The depth, in the light's view, of the one farthest from the light. Nothing behind it is drawn.
    pub farthest: f32,
    /// A flat part, if they all lie on it. It cannot shadow itself, so it need not be drawn in the tile.
    pub only_part: Option<PartId>,
}

impl ShadowReceivers {
    /// No pixel looks the tile up, so it is not drawn at all.
    pub const NONE: Self = Self { farthest: f32::INFINITY, only_part: None };

    /// Whether any pixel looks the tile up.
    #[inline]
    pub fn any(&self) -> bool {
        self.farthest != f32::INFINITY
    }
}
