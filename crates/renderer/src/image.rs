//! What a renderer returns.

use glam::{UVec2, Vec3};

/// A picture of 8-bit sRGB pixels with straight alpha, row by row from the top.
#[derive(Clone, PartialEq, Eq)]
pub struct Image {
    size: UVec2,
    pixels: Vec<[u8; 4]>,
}

impl Image {
    /// A picture of clear black.
    ///
    /// # Panics
    /// If no memory could hold it. That takes a size that is not [valid](rastile_math::grid::is_valid_size).
    pub fn new(size: UVec2) -> Self {
        Self { size, pixels: vec![[0; 4]; size.x as usize * size.y as usize] }
    }

    /// A picture of your pixels, unless there are too few or too many for its size.
    pub fn from_pixels(size: UVec2, pixels: Vec<[u8; 4]>) -> Option<Self> {
        (pixels.len() == size.x as usize * size.y as usize).then_some(Self { size, pixels })
    }

    /// Width and height in pixels.
    pub fn size(&self) -> UVec2 {
        self.size
    }

    /// Each pixel's red, green, blue and alpha.
    pub fn pixels(&self) -> &[[u8; 4]] {
        &self.pixels
    }

    /// The pixels, to be changed or [drawn into](crate::Renderer::render_into).
    pub fn pixels_mut(&mut self) -> &mut [[u8; 4]] {
        &mut self.pixels
    }

    /// Gives up the pixels, without copying them.
    pub fn into_pixels(self) -> Vec<[u8; 4]> {
        self.pixels
    }

    /// The pixel in column `x` and row `y`.
    ///
    /// # Panics
    /// If it lies outside the picture.
    pub fn pixel(&self, x: u32, y: u32) -> [u8; 4] {
        self.pixels[y as usize * self.size.x as usize..][..self.size.x as usize][x as usize]
    }

    /// Writes a PNG, JPEG, WebP or BMP file, by the name's ending. A file that exists is replaced whole or left as it was.
    #[cfg(feature = "formats")]
    pub fn save(&self, path: impl AsRef<std::path::Path>) -> Result<(), rastile_formats::Error> {
        let format = rastile_formats::PictureFormat::from_path(&path)?;
        let file = rastile_formats::encode_picture(self.pixels.as_flattened(), self.size, format)?;
        rastile_formats::files::write_atomically(path, &file)
    }
}

impl std::fmt::Debug for Image {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "Image({}x{})", self.size.x, self.size.y)
    }
}

/// A picture of linear light, row by row from the top.
#[derive(Clone, Debug, PartialEq)]
pub struct LinearImage {
    /// Width and height in pixels.
    pub size: UVec2,
    /// Each pixel's red, green, blue and alpha. The colours are premultiplied by the alpha, as OpenEXR has them.
    pub pixels: Vec<[f32; 4]>,
}

impl LinearImage {
    /// Writes an OpenEXR or NumPy file, by the name's ending. A file that exists is replaced whole or left as it was.
    #[cfg(feature = "formats")]
    pub fn save(&self, path: impl AsRef<std::path::Path>) -> Result<(), rastile_formats::Error> {
        let format = rastile_formats::PictureFormat::from_path(&path)?;
        rastile_formats::files::write_atomically(
            path,
            &rastile_formats::encode_linear(&self.pixels, self.size, format)?,
        )
    }
}

/// The nearest surface whose alpha is over one half at each pixel's centre, row by row from the top. All is zero where there is none.
#[derive(Clone, Debug, PartialEq)]
pub struct Geometry {
    /// Width and height in pixels.
    pub size: UVec2,
    /// The distance along the view's axis, in world units.
    pub depth: Vec<f32>,
    /// The object's position in the scene, plus one.
    pub ids: Vec<u32>,
    /// The unit normal in the world, after the normal map, on the side that is seen.
    pub normals: Vec<Vec3>,
}

impl Geometry {
    pub(crate) fn new(size: UVec2) -> Self {
        let count = size.x as usize * size.y as usize;
        Self { size, depth: vec![0.0; count], ids: vec![0; count], normals: bytemuck::zeroed_vec(count) }
    }
}
