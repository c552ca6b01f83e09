//! `rastile._native`, on which the Python package in `../rastile` is built.
//!
//! That package holds all that changes, and checks the shapes of arrays. Every class here but the renderer is frozen, so
//! any call may release the interpreter's lock while it works.
//!
//! | module | what it holds |
//! | --- | --- |
//! | `errors` | exceptions from errors and panics, and tables from JSON |
//! | `threads` | the pools, which a forked process starts anew, and Ctrl-C |
//! | `models`, `scene`, `camera` | what is drawn, and how it is seen |
//! | `renderer`, `targets` | frames and batches, drawn into NumPy's arrays |
//! | `files` | the command's own frames of a file, and pictures as files |

mod camera;
mod errors;
mod files;
mod models;
mod renderer;
mod scene;
mod targets;
mod threads;

use pyo3::prelude::*;

#[pymodule(name = "_native")]
fn native(module: &Bound<PyModule>) -> PyResult<()> {
    module.add("VERSION", env!("CARGO_PKG_VERSION"))?;
    module.add("OUTPUTS", targets::outputs())?;
    module.add(
        "LINEAR_OF_LEVEL",
        Vec::from_iter((0..=u8::MAX).map(|level| rastile::srgb_to_linear(f32::from(level) / 255.0))),
    )?;
    module.add_class::<camera::Camera>()?;
    module.add_class::<files::Frames>()?;
    module.add_class::<models::Asset>()?;
    module.add_class::<models::Material>()?;
    module.add_class::<models::Model>()?;
    module.add_class::<renderer::Renderer>()?;
    module.add_class::<scene::Scene>()?;
    module.add_class::<scene::Stage>()?;
    module.add_function(wrap_pyfunction!(files::encode_png, module)?)?;
    module.add_function(wrap_pyfunction!(files::save_picture, module)?)
}
