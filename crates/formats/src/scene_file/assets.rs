//! The models, shapes and textures that a scene names: each made once, and all in parallel.

use std::{
    collections::{BTreeSet, HashMap, HashSet},
    hash::Hash,
    path::{Path, PathBuf},
    sync::Arc,
    time::SystemTime,
};

use parking_lot::Mutex;
use rastile_scene::{Material, Model, Texture, TextureKind};
use rayon::prelude::*;

use super::{
    MapSource, ObjectTable, Shape,
    fault::{Fault, Within},
};
use crate::{Error, LoadedModel, Warning, load_model, load_texture};

/// Keeps models and textures from one [`SceneFile::load`](super::SceneFile::load) to the next, for as long as their
/// files do not change. Any number of threads may share it. Drop it to free them.
#[derive(Debug, Default)]
pub struct AssetCache {
    models: Shelf<PathBuf, LoadedModel>,
    textures: Shelf<(PathBuf, TextureKind), Texture>,
}

impl AssetCache {
    /// [`load_model`], unless the model and every file that it named are as they were.
    pub fn model(&self, path: impl AsRef<Path>) -> Result<Arc<LoadedModel>, Error> {
        let path = path.as_ref();
        self.models.get(
            path.to_owned(),
            path,
            || load_model(path),
            |model| model.files.iter().chain(&model.missing_files).collect(),
        )
    }

    /// [`load_texture`], unless the file is as it was.
    pub fn texture(&self, path: impl AsRef<Path>, kind: TextureKind) -> Result<Arc<Texture>, Error> {
        let path = path.as_ref();
        self.textures.get((path.to_owned(), kind), path, || load_texture(path, kind), |_| Vec::new())
    }
}

/// What tells one version of a file from the next.
#[derive(Clone, Debug, PartialEq)]
struct Stamp {
    file: PathBuf,
    time_and_length: Option<(SystemTime, u64)>,
}

impl Stamp {
    fn of(file: &Path) -> Self {
        let time_and_length = file.metadata().and_then(|metadata| Ok((metadata.modified()?, metadata.len()))).ok();
        Self { file: file.to_owned(), time_and_length }
    }
}

#[derive(Debug)]
struct Shelf<K, T>(Mutex<HashMap<K, Stamped<T>>>);

type Stamped<T> = (Arc<T>, Vec<Stamp>);

impl<K, T> Default for Shelf<K, T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: Eq + Hash, T> Shelf<K, T> {
    /// The lock is not held while loading: that uses rayon, so its thread may pick up a task that wants the lock.
    fn get(
        &self,
        key: K,
        file: &Path,
        load: impl FnOnce() -> Result<T, Error>,
        other_files: fn(&T) -> Vec<&PathBuf>,
    ) -> Result<Arc<T>, Error> {
        let kept = self.0.lock().get(&key).cloned();
        if let Some((asset, _)) = kept.filter(|(_, stamps)| stamps.iter().all(|old| *old == Stamp::of(&old.file))) {
            return Ok(asset);
        }
        // Stamping first means that a file which is saved meanwhile is read again next time.
        let mut stamps = vec![Stamp::of(file)];
        let asset = Arc::new(load()?);
        stamps.extend(other_files(&asset).into_iter().map(|file| Stamp::of(file)));
        self.0.lock().insert(key, (asset.clone(), stamps));
        Ok(asset)
    }
}

/// Everything that some objects name. Asking for anything else is a bug.
pub(super) struct Assets<'a> {
    models: Made<&'a Path, LoadedModel>,
    shapes: Made<(Shape, u32), LoadedModel>,
    textures: Made<TextureKey<'a>, Texture>,
}

type Made<K, T> = HashMap<K, Arc<T>>;

/// A [`MapSource`] that can be hashed.
#[derive(Clone, PartialEq, Eq, Hash)]
enum TextureKey<'a> {
    File(&'a Path, TextureKind),
    Checker(u32, Option<[u32; 6]>, TextureKind),
}

impl<'a> TextureKey<'a> {
    fn new(source: &'a MapSource, kind: TextureKind) -> Self {
        match source {
            MapSource::File(path) => Self::File(path, kind),
            MapSource::Checker(checker) => Self::Checker(checker.squares, checker.colors.map(bytemuck::cast), kind),
        }
    }
}

impl<'a> Assets<'a> {
    pub(super) fn gather(objects: &'a [ObjectTable], cache: &AssetCache) -> Result<Self, Fault> {
        let numbered = || objects.iter().enumerate();
        let models = numbered().filter_map(|(index, object)| {
            let path = object.model.as_deref()?;
            Some((path, move || cache.model(path).within("model").within(index)))
        });
        let shapes = objects.iter().filter_map(ObjectTable::shape_key).map(|(shape, slices)| {
            ((shape, slices), move || Ok(Arc::new(Model::new(shape.mesh(slices), Material::default()).into())))
        });
        let maps = numbered().flat_map(|(index, object)| object.material.maps().map(|map| (index, map)));
        let textures = maps.filter_map(|(index, (key, source, kind))| {
            let source = source?;
            let make = move || match source {
                MapSource::File(path) => cache.texture(path, kind).within(key),
                MapSource::Checker(checker) => checker.texture(kind).within(key),
            };
            Some((TextureKey::new(source, kind), move || make().within("material").within(index)))
        });
        let (models, textures) = rayon::join(|| make_each_once(models), || make_each_once(textures));
        Ok(Self { models: models?, textures: textures?, shapes: make_each_once(shapes)? })
    }

    pub(super) fn model(&self, path: &Path) -> Arc<LoadedModel> {
        self.models[path].clone()
    }

    pub(super) fn shape(&self, key: (Shape, u32)) -> Arc<LoadedModel> {
        self.shapes[&key].clone()
    }

    pub(super) fn texture(&self, source: &MapSource, kind: TextureKind) -> Arc<Texture> {
        self.textures[&TextureKey::new(source, kind)].clone()
    }

    /// Every file that was read.
    pub(super) fn files(&self) -> impl Iterator<Item = &Path> {
        let textures = self.textures.keys().filter_map(|key| match *key {
            TextureKey::File(path, _) => Some(path),
            TextureKey::Checker(..) => None,
        });
        self.models.values().flat_map(|model| &model.files).map(PathBuf::as_path).chain(textures)
    }

    pub(super) fn missing_files(&self) -> Vec<PathBuf> {
        let files: BTreeSet<_> = self.models.values().flat_map(|model| &model.missing_files).collect();
        files.into_iter().cloned().collect()
    }

    /// The models' warnings, in the order of their files.
    pub(super) fn warnings(&self) -> Vec<Warning> {
        let mut models: Vec<_> = self.models.iter().collect();
        models.sort_by_key(|&(path, _)| path);
        models.into_iter().flat_map(|(_, model)| model.warnings.clone()).collect()
    }
}

/// Runs the first job of each key, in parallel. A failure is that of the earliest job that failed.
fn make_each_once<K: Clone + Eq + Hash + Send, T: Send + Sync>(
    jobs: impl Iterator<Item = (K, impl FnOnce() -> Result<Arc<T>, Fault> + Send)>,
) -> Result<Made<K, T>, Fault> {
    let mut seen = HashSet::new();
    let jobs: Vec<_> = jobs.filter(|(key, _)| seen.insert(key.clone())).collect();
    let made: Vec<_> = jobs.into_par_iter().map(|(key, make)| Ok((key, make()?))).collect();
    made.into_iter().collect()
}
