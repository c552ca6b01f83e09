//! Decoding each image file once, however many materials and models name it.
//!
//! Nothing is kept alive here. A file's texels come from whoever still holds them, or from a texture that was made of them.

use std::{
    collections::HashMap,
    io,
    path::{Path, PathBuf},
    sync::{Arc, Weak},
};

use image::RgbaImage;
use parking_lot::Mutex;
use rastile_scene::{Texture, TextureKind};

use super::{decoding, texels::claim_texels};
use crate::{Cause, Error, files};

/// A decoded image.
pub(crate) struct Image {
    pub(crate) texels: RgbaImage,
    record: SharedRecord,
}

type SharedRecord = Arc<Mutex<Record>>;

/// What has been made of one image.
#[derive(Debug, Default)]
struct Record {
    image: Weak<Image>,
    textures: Vec<Weak<Texture>>,
    is_cut_short: bool,
}

impl Record {
    fn textures(&self) -> impl Iterator<Item = Arc<Texture>> {
        self.textures.iter().filter_map(Weak::upgrade)
    }
}

impl Image {
    /// The message for an image that [is cut short](Self::is_cut_short).
    pub(crate) const CUT_SHORT: &str = "the JPEG image has no end";

    /// An image that lies inside a model's file.
    pub(crate) fn embedded(bytes: &[u8]) -> Result<Arc<Self>, Cause> {
        let record = Record { is_cut_short: decoding::is_cut_jpeg(bytes), ..Record::default() };
        Ok(Arc::new(Self { texels: decoding::decode(bytes, None)?, record: Arc::new(record.into()) }))
    }

    pub(crate) fn is_cut_short(&self) -> bool {
        self.record.lock().is_cut_short
    }

    /// The texels as they are. Everyone who asks for one kind gets the same texture.
    pub(crate) fn texture(&self, kind: TextureKind) -> Result<Arc<Texture>, Cause> {
        let known = |record: &Record| record.textures().find(|texture| texture.kind() == kind);
        if let Some(texture) = known(&self.record.lock()) {
            return Ok(texture);
        }
        // The lock is not held meanwhile: this uses rayon, so its thread may pick up a task that wants the lock.
        let (width, height) = self.texels.dimensions();
        let _claim = claim_texels(width, height)?;
        let made = Arc::new(Texture::from_rgba(width, height, &self.texels, kind).map_err(Cause::invalid)?);
        let mut record = self.record.lock();
        Ok(known(&record).unwrap_or_else(|| {
            record.textures.push(Arc::downgrade(&made));
            made
        }))
    }
}

/// A file's real path, and the stamp that it has now.
type Version = (PathBuf, files::Stamp);

/// The image files that one model or one cache has read. Its clones share them.
#[derive(Clone, Debug, Default)]
pub(crate) struct SharedImages(Arc<Mutex<HashMap<Version, SharedRecord>>>);

impl SharedImages {
    /// The image in the file `name`, which is `read` only if its texels are nowhere in memory.
    pub(crate) fn get(
        &self,
        version: Version,
        name: &Path,
        read: impl FnOnce() -> io::Result<Vec<u8>>,
    ) -> Result<Arc<Image>, Cause> {
        let shared = self.0.lock().entry(version).or_default().clone();
        let mut record = shared.lock();
        if let Some(image) = record.image.upgrade() {
            return Ok(image);
        }
        let texels_of =
            |texture: Arc<Texture>| RgbaImage::from_raw(texture.size().x, texture.size().y, texture.to_rgba());
        let known = record.textures().find_map(texels_of);
        let texels = known.map(Ok).unwrap_or_else(|| {
            let bytes = read()?;
            record.is_cut_short = decoding::is_cut_jpeg(&bytes);
            decoding::decode(&bytes, Some(name))
        })?;
        let image = Arc::new(Image { texels, record: shared.clone() });
        record.image = Arc::downgrade(&image);
        Ok(image)
    }

    /// The texture of a file that the user named, which must be whole.
    pub(crate) fn texture(&self, path: &Path, kind: TextureKind) -> Result<Arc<Texture>, Error> {
        let image = self.get((files::real_path(path), files::stamp(path)), path, || files::read(path));
        let whole = |image: Arc<Image>| Cause::check(!image.is_cut_short(), Image::CUT_SHORT).and(image.texture(kind));
        image.and_then(whole).map_err(|cause| cause.at(path))
    }
}
