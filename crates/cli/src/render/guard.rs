//! No output replaces an input, or another output of the same run.

use std::{
    collections::HashSet,
    hash::{BuildHasher, RandomState},
    path::PathBuf,
};

use anyhow::{Result, ensure};
use rastile::{
    formats::AssetCache,
    rayon::{ThreadPool, prelude::*},
};

use super::plan::{Plan, Planned};
use crate::paths::{InputFiles, real_path};

/// Checks every shard's files, so that all the shards come to the same verdict.
pub(super) fn check_plan(plan: &Plan, pool: &ThreadPool) -> Result<()> {
    let all_files = || plan.models.iter().flat_map(|model| plan.files_of(model)).chain(plan.catalogue_path());
    let named = plan.models.iter().filter_map(|model| model.input.path.as_ref());
    let inputs = InputFiles::new(named.chain(&plan.arguments.sequence.cameras));

    // Hashes stand in for the names, of which a data set may have millions.
    let (hasher, mut seen, mut may_replace_texture) = (RandomState::new(), HashSet::new(), false);
    for file in all_files() {
        inputs.check_output(&file)?;
        let real = real_path(&file);
        ensure!(!real.is_dir(), "{}: this is a folder; name a file, such as '{{model}}.png' in it", file.display());
        // A device, such as the null one, takes any number of outputs.
        let is_device = || real.exists() && !real.is_file();
        ensure!(
            seen.insert(hasher.hash_one(&real)) || is_device(),
            "{}: two outputs would have this name",
            file.display()
        );
        may_replace_texture |= plan.is_many && real.is_file() && plan.wants(&real);
    }
    if may_replace_texture {
        // One model's picture may be named like the texture of another, which only reading them all can tell.
        let read: HashSet<PathBuf> =
            pool.install(|| plan.models.par_iter().flat_map_iter(|model| files_read(plan, model)).collect());
        check_files(plan, all_files(), &InputFiles::new(&read))?;
    }
    Ok(())
}

/// Checks one model's outputs against the files that it turned out to name.
pub(super) fn check_model(plan: &Plan, model: &Planned, read: &[PathBuf]) -> Result<()> {
    let read = read.iter().filter(|&path| Some(path) != model.input.path.as_ref());
    check_files(plan, plan.files_of(model).chain(plan.catalogue_path()), &InputFiles::new(read))
}

fn check_files(plan: &Plan, files: impl Iterator<Item = PathBuf>, read: &InputFiles) -> Result<()> {
    Ok(files.filter(|file| plan.wants(file)).try_for_each(|file| read.check_output(&file))?)
}

/// A model that cannot be loaded is reported when its turn comes.
fn files_read(plan: &Plan, model: &Planned) -> Vec<PathBuf> {
    let file = plan.arguments.picture.open(model.input.path.as_deref()).ok();
    let loaded = file.and_then(|file| file.load(&AssetCache::default()).ok());
    loaded.map_or(Vec::new(), |loaded| loaded.files)
}
