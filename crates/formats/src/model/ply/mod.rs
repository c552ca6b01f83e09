//! PLY (Turk 1994): a header that describes some tables, and then their rows, as text or in either byte order.

mod header;
mod shapes;
mod splats;
mod tables;

use std::{
    collections::{BTreeMap, BTreeSet},
    path::PathBuf,
    sync::Arc,
};

use rastile_scene::Material;

use super::{FileKind, LoadedModel, Reading, assembly};
use crate::{Error, Problem, parallel, texture::alpha};

pub(super) fn read(reading: &Reading) -> Result<LoadedModel, Error> {
    let bytes = reading.bytes()?;
    let (header, body) = header::split(&bytes)?;
    let files: Vec<_> =
        header.texture_files.iter().map(|name| reading.find(name, reading.path, FileKind::Image)).collect();
    let tables = tables::read(&header, body, reading)?;
    drop(bytes);
    let (shapes, origin) = shapes::of(tables, reading)?;
    let (mut meshes, textures): (Vec<_>, Vec<_>) = shapes.into_iter().unzip();
    let materials = textured_materials(textures.iter().flatten().copied().collect(), &files, reading);
    let material_of = |mesh: usize| materials.get(&textures[mesh]?).cloned();
    // A scan's vertex colours and its texture are the same picture twice.
    for (_, mesh) in meshes.iter_mut().enumerate().filter(|&(number, _)| material_of(number).is_some()) {
        mesh.vertices.colors = None;
    }
    let part = |mesh: assembly::BuiltMesh| {
        let material = material_of(mesh.source);
        mesh.into_part(material, reading)
    };
    Ok(LoadedModel::new(assembly::build_all(meshes, reading)?.into_iter().map(part).collect(), origin))
}

/// The material of each texture that is `used` and can be had, by its number.
fn textured_materials(
    used: BTreeSet<usize>,
    files: &[Result<PathBuf, String>],
    reading: &Reading,
) -> BTreeMap<usize, Arc<Material>> {
    let mut numbers_by_file = BTreeMap::new();
    for number in used.into_iter().filter(|_| !files.is_empty()) {
        match files.get(number).cloned().unwrap_or_else(|| Err(format!("the header names no texture {number}"))) {
            Ok(path) => numbers_by_file.entry(reading.identity(&path)).or_insert((path, Vec::new())).1.push(number),
            Err(why) => reading.warn(Problem::MissingTexture, 1, why),
        }
    }
    let materials = parallel::map(numbers_by_file.into_values(), |(path, numbers)| {
        let texture = reading.texture(alpha::color_map(&*reading.image(&path)?), &path)?;
        Some(numbers.into_iter().zip(std::iter::repeat(Arc::new(Material::textured(texture)))))
    });
    materials.flatten().flatten().collect()
}
