//! STL: bare triangles, as text or as binary records.
//!
//! The normals in the file are not used. They are flat at best, and often zero or wrong.

mod ascii;
mod binary;
mod colors;
mod weld;

use super::{LoadedModel, Reading, assembly};
use crate::{Cause, Error, files};

pub(super) fn read(reading: &Reading) -> Result<LoadedModel, Error> {
    let (blocks, origin) = match binary::triangle_count(reading)? {
        Some(count) => binary::read(reading, count)?,
        None => ascii::read(&files::decoded(reading.bytes()?), reading)?,
    };
    let spare_words: Vec<u16> = blocks.iter().flat_map(|block| &block.spare_words).copied().collect();
    let mut mesh = weld::joined(blocks);
    let header =
        reading.excerpt(0, reading.length().map_err(Cause::Io)?.min(binary::COMMENT_LENGTH)).map_err(Cause::Io)?;
    let material = colors::apply(&mut mesh, &header, &spare_words);
    let parts =
        assembly::build_all(vec![mesh], reading)?.into_iter().map(|mesh| mesh.into_part(material.clone(), reading));
    Ok(LoadedModel { up: glam::Vec3::Z, ..LoadedModel::new(parts.collect(), origin) })
}
