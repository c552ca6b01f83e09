//! Physical materials: glTF's metallic-roughness model and the layers of its extensions, in floats.
//!
//! ```text
//! base   = what the diffuse and the specular lobe reflect + what passes through from behind
//! cloth  = base · what the sheen lets through + the sheen + emission
//! colour = cloth · what the clearcoat lets through + what the clearcoat reflects
//! ```
//!
//! | module | what it holds |
//! | --- | --- |
//! | `point` | a packet's properties, from the material and its maps |
//! | `microfacet` | GGX, and the share of all light that it reflects |
//! | `layer` | a specular lobe over a diffuse one: the base, and the clearcoat |
//! | `sheen`, `transmission` | the fuzz on cloth, and light from behind |
//! | `stack` | the layers in order |
//! | `blinn_phong` | the same surroundings on the older materials |

mod blinn_phong;
mod layer;
mod microfacet;
pub(crate) mod point;
mod sheen;
mod stack;
mod transmission;
