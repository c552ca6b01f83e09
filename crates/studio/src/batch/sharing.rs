//! The models that several of a job's scene files name. Each is read once, and kept until the last of them has it.

use std::{
    collections::{BTreeMap, HashMap},
    path::{Path, PathBuf},
    sync::Arc,
};

use parking_lot::Mutex;
use rastile_formats::{AssetCache, LoadedModel, files::real_path};

use super::Input;

#[derive(Default)]
pub(super) struct SharedModels(HashMap<PathBuf, Mutex<Shared>>);

#[derive(Default)]
struct Shared {
    /// How many scene files are yet to take it.
    takers: usize,
    model: Option<Arc<LoadedModel>>,
}

impl SharedModels {
    pub(super) fn among<'a>(inputs: impl Iterator<Item = &'a Input>) -> Self {
        let mut all: HashMap<PathBuf, Mutex<Shared>> = HashMap::new();
        for identity in inputs.flat_map(|input| models_of(input).into_keys()) {
            all.entry(identity).or_default().get_mut().takers += 1;
        }
        all.retain(|_, shared| shared.get_mut().takers > 1);
        Self(all)
    }

    /// Puts an input's shared models in its cache, with `read` for those that nobody has read yet. A model that fails
    /// is left for the input to fail on.
    ///
    /// It waits while another thread reads the same model, so it must not be called on one of rayon's.
    pub(super) fn hand_over(
        &self,
        input: &Input,
        cache: &AssetCache,
        read: impl Fn(&Path) -> Option<Arc<LoadedModel>>,
    ) {
        self.take(input, |path, model| match model {
            Some(model) => cache.insert_model(path, model.clone()),
            None => *model = read(path),
        });
    }

    /// Notes that an input will not be loaded.
    pub(super) fn pass_over(&self, input: &Input) {
        self.take(input, |_, _| {});
    }

    fn take(&self, input: &Input, using: impl Fn(&Path, &mut Option<Arc<LoadedModel>>)) {
        for (identity, path) in if self.0.is_empty() { BTreeMap::new() } else { models_of(input) } {
            let Some(mut shared) = self.0.get(&identity).map(Mutex::lock) else { continue };
            using(&path, &mut shared.model);
            shared.takers = shared.takers.saturating_sub(1);
            if shared.takers == 0 {
                shared.model = None;
            }
        }
    }
}

/// The path of each model that a scene file names, by what is equal for all the paths to it. A link to a model is
/// another model, since it finds its textures from its own folder.
fn models_of(input: &Input) -> BTreeMap<PathBuf, PathBuf> {
    let file = (!input.is_bare_model()).then(|| input.open().ok()).flatten();
    let paths = file.into_iter().flat_map(|file| file.object).filter_map(|object| object.model);
    paths.filter_map(|path| Some((real_path(path.parent()?).join(path.file_name()?), path))).collect()
}
