//! 3MF's meshes, cut into a part for each look that their triangles have.

use std::{
    collections::{BTreeMap, BTreeSet},
    ops::Range,
    sync::Arc,
};

use glam::{DVec3, UVec2, Vec2, Vec4};
use rastile_scene::{AlphaMode, Filter, Map, Material, TextureKind};

use super::{
    document::{Document, Object, Triangle},
    properties::{Property, Srgb, TextureFile, blend, encoded, linear},
    slicers::Project,
};
use crate::{
    Cause, Problem,
    limits::MAX_VERTICES,
    memory,
    model::{
        Reading,
        archive::Archive,
        assembly,
        faces::{Corner, Faces, Gathered},
        geometry::renumber,
        groups::Group,
    },
    origin, parallel,
    texture::{self, Image},
};

/// Some triangles of an object.
pub(super) struct Volume<'a> {
    pub(super) document: &'a Document,
    pub(super) object: &'a Object,
    pub(super) triangles: Range<usize>,
    /// The number of a slicer's filament, from 1, for the triangles that have no colour of their own.
    pub(super) filament: usize,
}

/// What triangles must agree in to share a material.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Look<'a> {
    Plain,
    VertexColors,
    Material(&'a str, Srgb),
    Filament(usize, Srgb),
    /// Layers from the bottom up, of which some are textures, each with whether it multiplies.
    Textured(Vec<(Layer<'a>, bool)>),
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Layer<'a> {
    Color(Srgb),
    Texture(&'a TextureFile),
}

/// The group of each volume's parts, with the number that came with the volume.
pub(super) fn build_all(
    volumes: Vec<(usize, Volume)>,
    project: &Project,
    archive: &Archive,
    reading: &Reading,
) -> Result<Vec<(usize, Group)>, Cause> {
    let corner_count = volumes.iter().map(|(_, volume)| 3 * volume.triangles.len()).sum();
    Cause::check_limit(corner_count, MAX_VERTICES, "corners")?;
    let claim = memory::claim(corner_count * Corner::BYTES / 2, "its meshes")?;
    let gathered =
        parallel::map(volumes.iter().enumerate(), |(place, (_, volume))| volume.gather(place, project, reading));
    let (mut groups, mut meshes, mut owners) = (Vec::new(), Vec::new(), Vec::new());
    for ((number, _), (of_volume, origin)) in volumes.iter().zip(gathered) {
        for Gathered { key, mesh, .. } in of_volume {
            owners.push((groups.len(), key));
            meshes.push(mesh);
        }
        groups.push((*number, Group::of_parts(Vec::new(), origin)));
    }
    drop(claim);
    let materials = materials(owners.iter().map(|(_, look)| look).collect(), archive, reading);
    for mesh in assembly::build_all(meshes, reading)? {
        let (group, look) = &owners[mesh.source];
        groups[*group].1.parts.push(mesh.into_part(materials[look].clone(), reading));
    }
    Ok(groups)
}

impl<'a> Volume<'a> {
    /// The meshes by their looks, and the origin that was taken from their positions.
    fn gather(&self, place: usize, project: &Project, reading: &Reading) -> (Vec<Gathered<Look<'a>>>, DVec3) {
        let triangles = &self.object.triangles[self.triangles.clone()];
        let mut corners = Vec::from_iter(triangles.iter().flat_map(|triangle| triangle.vertices));
        let used = match triangles.len() == self.object.triangles.len() {
            true => self.object.positions.clone(),
            false => renumber(&mut corners).into_iter().map(|vertex| self.object.positions[vertex as usize]).collect(),
        };
        let (positions, origin) = origin::recentered(&used);
        let mut faces = Faces::over(&positions);
        let mut layers = Default::default();
        let mut undefined = 0;
        for (triangle, vertices) in triangles.iter().zip(corners.as_chunks::<3>().0) {
            let mut corners = vertices.map(Corner::at);
            let own = triangle.properties.map(|properties| self.dress(properties, &mut corners, &mut layers, reading));
            undefined += usize::from(own == Some(None));
            faces.add(self.painted(triangle, own.flatten(), project), &corners);
        }
        reading.warn(Problem::UnknownMaterial, undefined, "a triangle's property");
        (faces.into_meshes(place), origin)
    }

    /// A triangle without a look of its own has the filament that is painted on it, or else its volume's.
    fn painted(&self, triangle: &Triangle, own: Option<Look<'a>>, project: &Project) -> Look<'a> {
        let filament = |number: usize| Some(Look::Filament(number, (*project.filaments.get(number.checked_sub(1)?)?)?));
        own.or_else(|| filament(triangle.paint.into())).or_else(|| filament(self.filament)).unwrap_or(Look::Plain)
    }

    /// Gives corners their colours or coordinates, and returns their look, unless a property is undefined.
    fn dress(
        &self,
        (group, indices): (u32, [u32; 3]),
        corners: &mut [Corner; 3],
        layers: &mut [Vec<(Property<'a>, bool)>; 3],
        reading: &Reading,
    ) -> Option<Look<'a>> {
        for (index, layers) in indices.into_iter().zip(&mut *layers) {
            self.document.properties.layers(group, index, layers)?;
        }
        if let [(Property::Material(name, color), _)] = layers[0][..] {
            return Some(Look::Material(name, color));
        }
        let uvs_of = |layer: usize| {
            let uv = |corner: usize| if let Property::Texel(_, uv) = layers[corner][layer].0 { Some(uv) } else { None };
            Some([uv(0)?, uv(1)?, uv(2)?])
        };
        let Some(uvs): Option<[Vec2; 3]> = (0..layers[0].len()).rev().find_map(uvs_of) else {
            for (corner, layers) in corners.iter_mut().zip(&*layers) {
                corner.color =
                    flatten(layers.iter().map(|&(layer, multiplies)| (Layer::of(layer), multiplies)), |_| Vec4::ONE);
            }
            return Some(Look::VertexColors);
        };
        corners.iter_mut().zip(uvs).for_each(|(corner, uv)| corner.uv = uv);
        // The layers become one texture, which they can only if they lie alike.
        let lying_alike = (0..layers[0].len()).filter(|&layer| uvs_of(layer).is_none_or(|own| own == uvs));
        let kept = Vec::from_iter(lying_alike.map(|layer| (Layer::of(layers[0][layer].0), layers[0][layer].1)));
        if kept.len() < layers[0].len() {
            reading.warn(Problem::Unsupported, 1, "a texture under another that has other coordinates");
        }
        Some(Look::Textured(kept))
    }
}

impl<'a> Layer<'a> {
    fn of(property: Property<'a>) -> Self {
        match property {
            Property::Material(_, color) | Property::Color(color) => Self::Color(color),
            Property::Texel(texture, _) => Self::Texture(texture),
        }
    }

    fn texture(&(layer, _): &(Self, bool)) -> Option<&'a TextureFile> {
        if let Self::Texture(texture) = layer { Some(texture) } else { None }
    }
}

/// The linear colour of some layers on white.
fn flatten<'a>(layers: impl Iterator<Item = (Layer<'a>, bool)>, texel: impl Fn(&TextureFile) -> Vec4) -> Vec4 {
    layers.enumerate().fold(Vec4::ONE, |below, (index, (layer, multiplies))| match layer {
        // The alpha of the lowest colour has nothing to show through to.
        Layer::Color(color) if index == 0 => linear(color).with_w(1.0),
        Layer::Color(color) => blend(below, linear(color), multiplies),
        Layer::Texture(texture) => blend(below, texel(texture), multiplies),
    })
}

type Images<'a> = BTreeMap<&'a TextureFile, Arc<Image>>;

fn materials<'a, 'b>(
    looks: BTreeSet<&'b Look<'a>>,
    archive: &Archive,
    reading: &Reading,
) -> BTreeMap<&'b Look<'a>, Option<Arc<Material>>> {
    let layers = looks.iter().flat_map(|look| if let Look::Textured(layers) = look { &layers[..] } else { &[] });
    let decode = |file: &'a TextureFile| {
        let path = file.path.as_ref().map_err(|uri| reading.warn(Problem::MissingTexture, 1, uri)).ok()?;
        let warn = |cause: Cause| reading.warn(Problem::BrokenTexture, 1, reading.tolerate(cause));
        reading.embed(path, &archive.unpack(path).map_err(warn).ok()?);
        Some((file, reading.image(path)?))
    };
    let images: Images =
        parallel::map(BTreeSet::from_iter(layers.filter_map(Layer::texture)), decode).flatten().collect();
    let solid = |color| Material { opacity: linear(color).w, ..Material::matt(linear(color).truncate()) };
    let material = |look: &Look| match *look {
        Look::Plain => None,
        Look::VertexColors => Some(Arc::new(Material::matt(glam::Vec3::ONE))),
        // A print is never wholly clear: writers that leave alpha at 0 mean nothing by it.
        Look::Material(name, [red, green, blue, 0]) => {
            Some(reading.named_material(solid([red, green, blue, u8::MAX]), name.to_owned()))
        }
        Look::Material(name, color) => Some(reading.named_material(solid(color), name.to_owned())),
        Look::Filament(number, color) => {
            Some(reading.named_material(Material { opacity: 1.0, ..solid(color) }, format!("filament {number}")))
        }
        Look::Textured(ref layers) => textured(layers, &images, reading).map(Arc::new),
    };
    parallel::map(looks, |look| (look, material(look))).collect()
}

/// The material of some layers, with a texture as large as their largest.
fn textured(layers: &[(Layer, bool)], images: &Images, reading: &Reading) -> Option<Material> {
    let used = layers.iter().filter_map(Layer::texture).filter_map(|file| images.get_key_value(file));
    let (top, top_image) = used.clone().next_back()?;
    let size_of = |image: &Image| image.decoded.size();
    let size = used.map(|(_, image)| size_of(image)).fold(UVec2::ONE, UVec2::max);
    let is_as_it_is = layers.len() == 1 && top_image.decoded.least_alpha() == 1.0;
    let flattened = |x, y| {
        let texel = |image: &Arc<Image>| linear(image.texels()[(UVec2::new(x, y) * size_of(image) / size).into()].0);
        encoded(flatten(layers.iter().copied(), |file| images.get(file).map_or(Vec4::ONE.with_w(0.0), texel)))
    };
    let made = if is_as_it_is {
        top_image.texture(TextureKind::Color)
    } else {
        texture::from_fn(size.into(), TextureKind::Color, flattened)
    };
    let texture = reading.texture(made, top.path.as_ref().ok()?)?;
    let map = Map { wrap: Some(top.wrap()), filter: top.is_nearest.then_some(Filter::Pixelated), ..Map::new(texture) };
    Some(Material { diffuse_map: Some(map), alpha: Some(AlphaMode::Opaque), ..Material::matt(glam::Vec3::ONE) })
}
