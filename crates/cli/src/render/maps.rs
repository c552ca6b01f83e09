//! Depth, ids and normals as files: NumPy arrays, which are exact, or PNG pictures.

use anyhow::{Result, bail, ensure};
use rastile::{
    Geometry,
    formats::{PictureFormat, encode_depth_png16, encode_npy, encode_picture},
    glam::Vec3,
};

use super::{arguments::DataOptions, template::Template};

pub(super) struct Map {
    pub(super) quantity: Quantity,
    pub(super) name: Template,
    pub(super) is_png: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Quantity {
    Depth,
    Ids,
    Normals,
}

impl Map {
    pub(super) fn all_in(options: &DataOptions) -> Result<Vec<Self>> {
        let asked =
            [(Quantity::Depth, &options.depth), (Quantity::Ids, &options.ids), (Quantity::Normals, &options.normals)];
        let named = asked.into_iter().filter_map(|(quantity, name)| Some((quantity, name.as_ref()?)));
        let maps = named.map(|(quantity, name)| {
            let is_png = match name.extension().map(|ending| ending.to_ascii_lowercase()) {
                Some(ending) if ending == "png" => true,
                Some(ending) if ending == "npy" => false,
                _ => bail!("{}: the name for depth, ids or normals must end in .npy or .png", name.display()),
            };
            Ok(Self { quantity, name: Template::parse(name)?, is_png })
        });
        maps.collect()
    }

    pub(super) fn encode(&self, geometry: &Geometry, depth_scale: f32) -> Result<Vec<u8>> {
        let (size, [width, height]) = (geometry.size, geometry.size.as_usizevec2().to_array());
        Ok(match (self.quantity, self.is_png) {
            (Quantity::Depth, false) => encode_npy(&geometry.depth, &[height, width])?,
            (Quantity::Ids, false) => encode_npy(&geometry.ids, &[height, width])?,
            (Quantity::Normals, false) => {
                encode_npy::<f32>(bytemuck::cast_slice(&geometry.normals), &[height, width, 3])?
            }
            (Quantity::Depth, true) => encode_depth_png16(&depth_levels(geometry, depth_scale)?, size)?,
            (Quantity::Ids, true) => encode_depth_png16(&id_levels(&geometry.ids)?, size)?,
            (Quantity::Normals, true) => {
                let colors: Vec<_> = geometry.normals.iter().copied().map(normal_color).collect();
                encode_picture(colors.as_flattened(), size, PictureFormat::Png)?
            }
        })
    }
}

/// Level 0 is kept for the background. A depth that does not fit is an error, as a clamped one would pass for true.
fn depth_levels(geometry: &Geometry, scale: f32) -> Result<Vec<u16>> {
    const TOP_LEVEL: f32 = u16::MAX as f32;
    let farthest = geometry.depth.iter().copied().fold(0.0, f32::max);
    ensure!(
        (farthest * scale).round() <= TOP_LEVEL,
        "a depth of {farthest} does not fit 16 bits at --depth-scale {scale}: \
         use a scale under {}, --normalize, or .npy",
        TOP_LEVEL / farthest
    );
    ensure!(
        geometry.depth.iter().all(|&depth| depth >= 0.0),
        "some of the scene is behind the orthographic camera, and a PNG holds no negative depth: \
         move the eye back, give the camera a `near`, or use .npy"
    );
    let level = |(&depth, &id): (&f32, &u32)| {
        if id == 0 { 0 } else { ((depth * scale).round() as u16).max(1) }
    };
    Ok(geometry.depth.iter().zip(&geometry.ids).map(level).collect())
}

fn id_levels(ids: &[u32]) -> Result<Vec<u16>> {
    let levels: Result<_, _> = ids.iter().map(|&id| u16::try_from(id)).collect();
    levels.or_else(|_| bail!("ids over {} do not fit a PNG: use .npy", u16::MAX))
}

/// Each component from -1 to 1 as a level from 0 to 255. The background is black, which no unit normal is.
fn normal_color(normal: Vec3) -> [u8; 4] {
    let levels = if normal == Vec3::ZERO { Vec3::ZERO } else { ((normal + 1.0) / 2.0 * f32::from(u8::MAX)).round() };
    levels.as_u8vec3().extend(u8::MAX).to_array()
}
