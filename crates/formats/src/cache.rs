//! Keeping models and textures for as long as their files do not change.

use std::{
    collections::HashMap,
    hash::Hash,
    path::{Path, PathBuf},
    sync::Arc,
};

use parking_lot::Mutex;
use rastile_scene::{Texture, TextureKind};

use crate::{Disk, Error, LoadedModel, files, texture::SharedImages};

/// Keeps models and textures from one load of a scene file to the next, for as long as their files do not change. Any
/// number of threads may share it. Drop it to free them.
#[derive(Debug, Default)]
pub struct AssetCache {
    disk: Disk,
    images: SharedImages,
    models: Cache<PathBuf, LoadedModel>,
    textures: Cache<(PathBuf, TextureKind), Texture>,
}

/// Each asset, with the stamps that its files had when it was read.
type Cache<K, T> = Mutex<HashMap<K, (Arc<T>, Vec<(PathBuf, files::Stamp)>)>>;

impl AssetCache {
    /// An empty cache whose models may read what `disk` allows.
    pub fn on(disk: Disk) -> Self {
        Self { disk, ..Self::default() }
    }

    /// [`Disk::load_model`], unless the model and every file that it named are as they were.
    pub fn model(&self, path: impl AsRef<Path>) -> Result<Arc<LoadedModel>, Error> {
        let path = path.as_ref();
        let named_files = |model: &LoadedModel| [&model.files[..], &model.missing_files].concat();
        get_or_load(
            &self.models,
            path.to_owned(),
            path,
            || self.disk.load_sharing(path, &self.images).map(Arc::new),
            named_files,
        )
    }

    /// Keeps a model that was loaded elsewhere, as that of `path`. Its files are not watched.
    pub fn insert_model(&self, path: &Path, model: Arc<LoadedModel>) {
        self.models.lock().insert(path.to_owned(), (model, Vec::new()));
    }

    /// [`load_texture`](crate::load_texture), unless the file is as it was.
    pub fn texture(&self, path: impl AsRef<Path>, kind: TextureKind) -> Result<Arc<Texture>, Error> {
        let path = path.as_ref();
        get_or_load(&self.textures, (path.to_owned(), kind), path, || self.images.texture(path, kind), |_| Vec::new())
    }
}

/// The lock is not held while loading: that uses rayon, so its thread may pick up a task that wants the lock.
fn get_or_load<K: Eq + Hash, T>(
    cache: &Cache<K, T>,
    key: K,
    file: &Path,
    load: impl FnOnce() -> Result<Arc<T>, Error>,
    named_files: fn(&T) -> Vec<PathBuf>,
) -> Result<Arc<T>, Error> {
    let kept = cache.lock().get(&key).cloned();
    if let Some((asset, _)) = kept.filter(|(_, stamps)| stamps.iter().all(|(file, old)| *old == files::stamp(file))) {
        return Ok(asset);
    }
    // Stamping first means that a file which is saved meanwhile is read again next time.
    let mut stamps = vec![(file.to_owned(), files::stamp(file))];
    let asset = load()?;
    stamps.extend(named_files(&asset).iter().map(|file| (file.clone(), files::stamp(file))));
    cache.lock().insert(key, (asset.clone(), stamps));
    Ok(asset)
}
