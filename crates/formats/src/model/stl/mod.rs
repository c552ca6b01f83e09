//! STL: bare triangles, as text or as binary records.
//!
//! The normals in the file are not used. They are flat at best, and often zero or wrong.

mod ascii;
mod binary;
mod colors;
mod weld;

use super::{LoadedModel, Reading, assembly};
use crate::{Cause, Error};

pub(super) fn read(reading: &Reading) -> Result<LoadedModel, Error> {
    let (mut mesh, origin, spare_words) = match binary::triangle_count(reading)? {
        Some(count) => binary::read(reading, count)?,
        None => ascii::read(reading).map(|(mesh, origin)| (mesh, origin, Vec::new()))?,
    };
    let header =
        reading.excerpt(0, reading.length().map_err(Cause::Io)?.min(binary::COMMENT_LENGTH)).map_err(Cause::Io)?;
    let material = colors::apply(&mut mesh, &header, &spare_words);
    let parts =
        assembly::build_all(vec![mesh], reading)?.into_iter().map(|mesh| mesh.into_part(material.clone(), reading));
    Ok(LoadedModel { up: glam::Vec3::Z, ..LoadedModel::new(parts.collect(), origin) })
}
