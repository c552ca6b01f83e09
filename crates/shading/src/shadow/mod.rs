//! Shadow mapping (Williams 1978), driven by what the camera sees.
//!
//! 1. The camera's visibility is found before any shadow map is drawn, and `views` and `cascades` point each light's maps.
//! 2. `footprints` projects each of the camera's tiles into each map. Only the map's tiles under a footprint are drawn,
//!    and no deeper than their farthest *receiver*, which is a visible pixel that will look them up.
//! 3. Once the maps are drawn, the same footprints show which of the camera's tiles are wholly lit or wholly shadowed.
//! 4. In the other tiles, `lookup` projects each pixel into the map, and `pcf` compares it with the texels there.

pub(crate) mod cascades;
pub(crate) mod face;
mod footprints;
pub(crate) mod light_shadow;
pub(crate) mod lookup;
mod pcf;
pub(crate) mod views;
