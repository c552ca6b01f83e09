//! Programmable shaders: a struct whose fields are its uniforms, in plain Rust.
//!
//! A shader says what it [`Needs`]. The pipeline's 16-lane kernels then filter the material's maps and evaluate
//! the lights and their shadows, and hand the results to [`Shader::fragment`] one pixel at a time.
//!
//! ```
//! # use rastile_scene::{Material, shader::*};
//! # use glam::{Vec3, Vec4};
//! /// Light in a few flat bands.
//! struct Toon {
//!     bands: f32,
//! }
//!
//! impl Shader for Toon {
//!     fn needs(&self) -> Needs {
//!         Needs { lights: true, ..Needs::NOTHING }
//!     }
//!
//!     fn fragment(&self, fragment: &Fragment) -> Option<Vec4> {
//!         let band = |light: Incident| (light.direction.dot(fragment.normal()) * self.bands).ceil().max(0.0) / self.bands;
//!         let light: Vec3 = fragment.lights().map(|light| light.color * light.lit * band(light)).sum();
//!         Some((fragment.albedo().truncate() * (light + 0.1)).extend(1.0))
//!     }
//! }
//!
//! let material = Material { shader: Some(Toon { bands: 3.0 }.into()), ..Material::matt(Vec3::X) };
//! ```

pub(crate) mod contact_shadow;
pub(crate) mod fragment;
pub(crate) mod shadow_catcher;
mod stages;

pub use fragment::{Fragment, Incident};
pub use stages::{Needs, Shader, SharedShader, Vertex};

pub use crate::texture::Sampler;
