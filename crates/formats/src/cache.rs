//! Keeping models and textures for as long as their files do not change.

use std::{
    collections::HashMap,
    hash::Hash,
    path::{Path, PathBuf},
    sync::Arc,
};

use parking_lot::Mutex;
use rastile_scene::{EnvironmentMap, Texture, TextureKind};

use crate::{Cause, Disk, Error, LoadedModel, files, load_environment, quoted, texture::SharedImages};

/// Keeps models and textures from one load of a scene file to the next, for as long as their files do not change. Any
/// number of threads may share it. Drop it to free them.
#[derive(Debug, Default)]
pub struct AssetCache {
    disk: Disk,
    images: SharedImages,
    models: Cache<PathBuf, LoadedModel>,
    variants: Cache<(PathBuf, String), LoadedModel>,
    environments: Cache<PathBuf, EnvironmentMap>,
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
        let load = || self.disk.load_sharing(path, None, &self.images).map(Arc::new);
        get_or_load(&self.models, path.to_owned(), path, load, named_files)
    }

    /// [`model`](Self::model), with the materials of one of its [`variants`](LoadedModel::variants).
    pub fn variant(&self, path: impl AsRef<Path>, name: &str) -> Result<Arc<LoadedModel>, Error> {
        let path = path.as_ref();
        let load = || self.disk.load_sharing(path, Some(name), &self.images).map(Arc::new);
        let model = get_or_load(&self.variants, (path.to_owned(), name.to_owned()), path, load, named_files)?;
        let known = Vec::from_iter(model.variants.iter().map(quoted));
        let known = if known.is_empty() { "none".to_owned() } else { known.join(", ") };
        let unknown = format!("there is no variant {}: the model has {known}", quoted(name));
        Cause::check(model.variants.iter().any(|own| own == name), &unknown).map_err(|cause| cause.at(path))?;
        Ok(model)
    }

    /// [`load_environment`], unless the file is as it was.
    pub fn environment(&self, path: impl AsRef<Path>) -> Result<Arc<EnvironmentMap>, Error> {
        let path = path.as_ref();
        get_or_load(&self.environments, path.to_owned(), path, || load_environment(path).map(Arc::new), |_| Vec::new())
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

fn named_files(model: &LoadedModel) -> Vec<PathBuf> {
    [&model.files[..], &model.missing_files].concat()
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
