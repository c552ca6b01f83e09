//! The texture that users hold. It keeps its texels as they were given until it is first drawn, and from then on shares a
//! [`MipChain`] with the other maps of that material. So its texels are never held twice.

use std::{
    fmt,
    sync::{Arc, OnceLock},
};

use glam::UVec2;
use parking_lot::Mutex;
use rayon::prelude::*;

use super::{
    image::{Image, TextureError, texel_count},
    mip_chain::MipChain,
};
use crate::pages::Pages;

/// What a texture's red, green and blue mean. Alpha is always linear.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TextureKind {
    /// sRGB colours, as in diffuse, specular and emissive maps.
    Color,
    /// Plain numbers, as in normal maps.
    Data,
}

/// A picture with its mip levels. Its sides need not be equal, or powers of two. A clone shares its texels.
#[derive(Clone)]
pub struct Texture {
    size: UVec2,
    kind: TextureKind,
    least_alpha: u8,
    texels: Arc<Texels>,
}

struct Texels {
    /// It is dropped once `stored` is set. No pass takes the lock.
    given: Mutex<Option<Arc<Image>>>,
    stored: OnceLock<StoredTexture>,
}

/// Where the sampler finds a texture.
pub struct StoredTexture {
    /// Its levels, which other textures may share.
    pub chain: Arc<MipChain>,
    /// The bytes of a texel that hold red, green and blue.
    pub color: [usize; 3],
    /// The byte that holds alpha, unless the texture is opaque.
    pub alpha: Option<usize>,
}

impl Texture {
    /// From four bytes a texel, top row first, as image files have them.
    pub fn from_rgba(width: u32, height: u32, bytes: &[u8], kind: TextureKind) -> Result<Self, TextureError> {
        let (expected, found) = (4 * texel_count(UVec2::new(width, height))?, bytes.len());
        if expected != found {
            return Err(TextureError::Length { expected, found });
        }
        Self::from_bytes(width, height, bytes.to_vec(), kind)
    }

    /// From grey, grey and alpha, RGB or RGBA, top row first. The number of bytes tells which, and they are not copied.
    pub fn from_bytes(width: u32, height: u32, bytes: Vec<u8>, kind: TextureKind) -> Result<Self, TextureError> {
        Pages::from(bytes).into_texture(UVec2::new(width, height), kind)
    }

    fn of_image(image: Arc<Image>, kind: TextureKind) -> Self {
        let (size, least_alpha) = (image.size, image.least_alpha);
        let texels = Arc::new(Texels { given: Mutex::new(Some(image)), stored: OnceLock::new() });
        Self { size, kind, least_alpha, texels }
    }

    /// The same texels, meaning something else. They are not copied unless this texture has been drawn.
    pub fn with_kind(&self, kind: TextureKind) -> Self {
        if kind == self.kind {
            return self.clone();
        }
        let copy = || Arc::new(Image::new(self.size, self.to_rgba().into()).expect("a texture has a valid size"));
        Self::of_image(self.given().unwrap_or_else(copy), kind)
    }

    /// About how many bytes it will take to make the mip levels, or 0 once they are made.
    pub(crate) fn bytes_to_prepare(&self) -> usize {
        self.given().map_or(0, |image| 2 * image.channels().count() * self.size.element_product() as usize)
    }

    /// From the RGBA of each column and row. Row 0 is the top.
    pub fn from_fn(
        width: u32,
        height: u32,
        kind: TextureKind,
        texel: impl Fn(u32, u32) -> [u8; 4] + Sync,
    ) -> Result<Self, TextureError> {
        let mut texels = vec![[0; 4]; texel_count(UVec2::new(width, height))?];
        texels.par_chunks_mut(width as usize).enumerate().for_each(|(y, row)| {
            (0..).zip(row).for_each(|(x, slot)| *slot = texel(x, y as u32));
        });
        Self::from_bytes(width, height, texels.into_flattened(), kind)
    }

    /// Width and height in texels.
    pub fn size(&self) -> UVec2 {
        self.size
    }

    /// What the texels mean.
    pub fn kind(&self) -> TextureKind {
        self.kind
    }

    /// The least alpha of any texel, from 0 to 1.
    pub fn least_alpha(&self) -> f32 {
        f32::from(self.least_alpha) / 255.0
    }

    /// The bytes that [`from_rgba`](Self::from_rgba) would make this texture from.
    pub fn to_rgba(&self) -> Vec<u8> {
        fn gather(
            size: UVec2,
            color: [usize; 3],
            alpha: Option<usize>,
            read: impl Fn(usize, usize, usize) -> u8,
        ) -> Vec<u8> {
            let places = (0..size.y as usize).rev().flat_map(|y| (0..size.x as usize).map(move |x| (x, y)));
            let texels = places.map(|(x, y)| {
                let [red, green, blue] = color.map(|byte| read(x, y, byte));
                [red, green, blue, alpha.map_or(u8::MAX, |byte| read(x, y, byte))]
            });
            texels.collect::<Vec<_>>().into_flattened()
        }
        if let Some(image) = self.given() {
            return gather(self.size, image.color, image.alpha, |x, y, byte| {
                image.bytes_from_row(y)[x * image.texel_bytes + byte]
            });
        }
        let StoredTexture { chain, color, alpha } = StoredTexture::of(self);
        gather(self.size, *color, *alpha, |x, y, byte| chain.channel(0, x as i32, y as i32, byte))
    }

    fn given(&self) -> Option<Arc<Image>> {
        self.texels.given.lock().clone()
    }

    /// Makes the mip levels of those of a material's textures that have none yet. Each shares a chain with the earlier
    /// ones of its size, as far as their channels fit.
    pub(crate) fn store_together<'a>(textures: impl Iterator<Item = &'a Self>) {
        let mut groups: Vec<Vec<(&Self, Arc<Image>)>> = Vec::new();
        for texture in textures.filter(|texture| texture.texels.stored.get().is_none()) {
            let is_listed = groups.iter().flatten().any(|(other, _)| Arc::ptr_eq(&other.texels, &texture.texels));
            let Some(image) = texture.given().filter(|_| !is_listed) else { continue };
            let has_room = |group: &&mut Vec<(&Self, Arc<Image>)>| {
                let channels = group.iter().map(|(_, other)| other).chain([&image]).flat_map(|image| image.channels());
                group[0].0.size == texture.size && channels.count() <= MipChain::MOST_CHANNELS
            };
            match groups.iter_mut().find(has_room) {
                Some(group) => group.push((texture, image)),
                None => groups.push(vec![(texture, image)]),
            }
        }
        // No lock is held while a chain is built, since rayon may run a task that wants the same one. If two threads
        // build it, the first to finish wins.
        for group in groups {
            let images: Vec<_> =
                group.iter().map(|(texture, image)| (&**image, texture.kind == TextureKind::Color)).collect();
            let (chain, mut first_byte) = (Arc::new(MipChain::new(&images)), 0);
            for (texture, image) in &group {
                let place = |byte: usize| first_byte + image.channels().take_while(|&earlier| earlier < byte).count();
                let stored = StoredTexture {
                    chain: chain.clone(),
                    color: image.color.map(place),
                    alpha: image.alpha.map(place),
                };
                texture.texels.stored.get_or_init(|| stored);
                *texture.texels.given.lock() = None;
                first_byte += image.channels().count();
            }
        }
    }
}

impl Pages<u8> {
    /// [`Texture::from_bytes`], for a decoder that has written its texels here.
    pub fn into_texture(self, size: UVec2, kind: TextureKind) -> Result<Texture, TextureError> {
        Ok(Texture::of_image(Arc::new(Image::new(size, self)?), kind))
    }
}

impl StoredTexture {
    /// Where a texture is stored.
    ///
    /// # Panics
    /// If no [`Snapshot`](crate::prepared::Snapshot) has held a material with this texture.
    #[inline]
    pub fn of(texture: &Texture) -> &Self {
        texture.texels.stored.get().expect("a snapshot stores the textures of its materials")
    }
}

impl fmt::Debug for Texture {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "Texture({:?}, {})", self.kind, self.size)
    }
}
