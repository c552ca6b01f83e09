//! Pictures of the whole view, for the effects that must see past their own tile. An earlier phase fills each, so shading
//! reads them with no lock.
//!
//! | module | what it holds |
//! | --- | --- |
//! | `depth_image` | the depth of each pixel |
//! | `horizons`, `occlusion` | ambient occlusion: finding it, and reading it |
//! | `behind_glass` | the scene without its glass, at every blur |

pub(crate) mod behind_glass;
pub(crate) mod depth_image;
pub(crate) mod horizons;
pub(crate) mod occlusion;
