//! PLY (Turk 1994): a header that describes some tables, and then their rows, as text or in either byte order.

mod header;
mod shapes;
mod tables;

use std::sync::Arc;

use rastile_scene::{Material, TextureKind};

use super::{FileKind, LoadedModel, Reading, loaded::part};
use crate::{Error, Problem, quoted, texture};

pub(super) fn read(reading: &Reading) -> Result<LoadedModel, Error> {
    let bytes = reading.bytes()?;
    let (header, body) = header::split(&bytes)?;
    let tables = tables::read(&header, body)?;
    drop(bytes);
    let (geometries, origin) = shapes::of(tables, reading)?;
    let textured = textured_material(&header.texture_files, reading);
    let mut parts = Vec::new();
    for geometry in geometries {
        let material = textured.clone().filter(|_| geometry.vertices.uvs.is_some());
        parts.extend(geometry.build(reading)?.map(|mesh| part(mesh, material)));
    }
    Ok(LoadedModel::new(parts, origin))
}

fn textured_material(files: &[Vec<u8>], reading: &Reading) -> Option<Arc<Material>> {
    let (name, others) = files.split_first()?;
    for other in others {
        reading.warn(Problem::Unsupported, 1, format!("a second texture, {}", quoted(other)));
    }
    let found = reading.find(name, reading.path, FileKind::Image);
    let path = found.map_err(|why| reading.warn(Problem::MissingTexture, 1, why)).ok()?;
    let texture = texture::from_image(&reading.image(&path)?, TextureKind::Color);
    Some(Arc::new(Material::textured(reading.texture(texture, &path)?)))
}
