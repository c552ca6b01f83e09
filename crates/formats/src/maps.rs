//! Depth, ids and normals as the bytes of files: NumPy arrays, which are exact, or PNG pictures.

use std::path::Path;

use glam::{UVec2, Vec3};

use crate::{Cause, Error, PictureFormat, encode_depth_png16, encode_npy, encode_picture, files};

/// A kind of file for depth, ids or normals.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum MapFormat {
    /// A NumPy array, with a row for each row of the picture.
    Npy,
    /// A picture: 16-bit grey for depth and ids, and 8-bit colour for normals.
    Png,
}

impl MapFormat {
    /// The format that a file's ending names.
    pub fn from_path(path: impl AsRef<Path>) -> Result<Self, Error> {
        match files::ending(path.as_ref()).as_str() {
            "npy" => Ok(Self::Npy),
            "png" => Ok(Self::Png),
            _ => Err(Cause::invalid("the name for depth, ids or normals must end in .npy or .png").at(path.as_ref())),
        }
    }
}

/// The file of a depth map. A PNG holds depth × `scale`, and keeps level 0 for the pixels whose id is 0.
///
/// A depth that does not fit a PNG is an error, because a clamped depth would be taken for a true one.
pub fn encode_depth(depth: &[f32], ids: &[u32], size: UVec2, format: MapFormat, scale: f32) -> Result<Vec<u8>, Error> {
    const TOP_LEVEL: f32 = u16::MAX as f32;
    const NEGATIVE: &str = "some of the scene is behind the orthographic camera, and a PNG holds no negative depth: \
                            move the eye back, give the camera a `near`, or use .npy";
    if format == MapFormat::Npy {
        return encode_npy(depth, &[size.y as usize, size.x as usize]);
    }
    let farthest = depth.iter().copied().fold(0.0, f32::max);
    let too_far = format!(
        "a depth of {farthest} does not fit 16 bits at a depth scale of {scale}: \
         use a scale under {}, normalize the scene, or use .npy",
        TOP_LEVEL / farthest
    );
    Cause::check(scale > 0.0, "the depth scale must be positive")?;
    Cause::check((farthest * scale).round() <= TOP_LEVEL, &too_far)?;
    Cause::check(depth.iter().all(|&depth| depth >= 0.0), NEGATIVE)?;
    let level = |(&depth, &id): (&f32, &u32)| if id == 0 { 0 } else { ((depth * scale).round() as u16).max(1) };
    encode_depth_png16(&Vec::from_iter(depth.iter().zip(ids).map(level)), size)
}

/// The file of each pixel's object id. An id that does not fit a PNG is an error.
pub fn encode_ids(ids: &[u32], size: UVec2, format: MapFormat) -> Result<Vec<u8>, Error> {
    if format == MapFormat::Npy {
        return encode_npy(ids, &[size.y as usize, size.x as usize]);
    }
    let levels: Result<Vec<u16>, _> = ids.iter().map(|&id| u16::try_from(id)).collect();
    encode_depth_png16(&levels.map_err(|_| Cause::invalid("ids over 65535 do not fit a PNG: use .npy"))?, size)
}

/// The file of a normal map. A PNG holds (n + 1) / 2 × 255, and black where the normal is zero.
pub fn encode_normals(normals: &[Vec3], size: UVec2, format: MapFormat) -> Result<Vec<u8>, Error> {
    if format == MapFormat::Npy {
        return encode_npy::<f32>(bytemuck::cast_slice(normals), &[size.y as usize, size.x as usize, 3]);
    }
    let color = |&normal: &Vec3| {
        let levels = if normal == Vec3::ZERO { normal } else { ((normal + 1.0) / 2.0 * f32::from(u8::MAX)).round() };
        levels.as_u8vec3().extend(u8::MAX).to_array()
    };
    encode_picture(Vec::from_iter(normals.iter().map(color)).as_flattened(), size, PictureFormat::Png)
}
