//! Decoding each image file once, however many materials and models name it.
//!
//! Nothing is kept alive here. A file's texels come from whoever still holds them, or from a texture that was made of them.

use std::{
    collections::HashMap,
    io,
    path::{Path, PathBuf},
    sync::{Arc, OnceLock, Weak},
};

use image::RgbaImage;
use parking_lot::Mutex;
use rastile_scene::{Texture, TextureKind};

use super::decoding;
use crate::{Cause, Error, files};

/// A decoded image.
pub(crate) struct Image {
    /// The texels, as the decoder gave them.
    pub(crate) decoded: Texture,
    rgba: OnceLock<RgbaImage>,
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
        Ok(Arc::new(Self {
            decoded: decoding::decode(bytes, None)?,
            rgba: OnceLock::new(),
            record: Arc::new(record.into()),
        }))
    }

    pub(crate) fn is_cut_short(&self) -> bool {
        self.record.lock().is_cut_short
    }

    /// A copy of the texels that can be read one by one, for making other maps of them.
    pub(crate) fn texels(&self) -> &RgbaImage {
        let [width, height] = self.decoded.size().to_array();
        let copy = || RgbaImage::from_raw(width, height, self.decoded.to_rgba()).unwrap_or_default();
        self.rgba.get_or_init(copy)
    }

    /// The texels as they are. Everyone who asks for one kind gets the same texture.
    pub(crate) fn texture(&self, kind: TextureKind) -> Result<Arc<Texture>, Cause> {
        let mut record = self.record.lock();
        let known = record.textures().find(|texture| texture.kind() == kind);
        Ok(known.unwrap_or_else(|| {
            let made = Arc::new(self.decoded.with_kind(kind));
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
        let known = record.textures().next().map(Arc::unwrap_or_clone);
        let decoded = known.map(Ok).unwrap_or_else(|| {
            let bytes = read()?;
            record.is_cut_short = decoding::is_cut_jpeg(&bytes);
            decoding::decode(&bytes, Some(name))
        })?;
        let image = Arc::new(Image { decoded, rgba: OnceLock::new(), record: shared.clone() });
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
