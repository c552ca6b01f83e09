//! STL: bare triangles, as text or as binary records.
//!
//! The normals in the file are not used. They are flat at best, and often zero or wrong.

mod ascii;
mod binary;
mod weld;

use super::{LoadedModel, Reading, loaded::part};
use crate::{Error, files};

pub(super) fn read(reading: &Reading) -> Result<LoadedModel, Error> {
    let (blocks, origin) = match binary::triangle_count(reading)? {
        Some(count) => binary::read(reading, count)?,
        None => ascii::read(&files::decoded(reading.bytes()?), reading)?,
    };
    let parts = weld::joined(blocks).build(reading)?.map(|mesh| part(mesh, None));
    Ok(LoadedModel { up: glam::Vec3::Z, ..LoadedModel::new(parts.into_iter().collect(), origin) })
}
