//! No output replaces an input, or another output of the same run.

use std::{
    collections::HashSet,
    hash::{BuildHasher, RandomState},
    path::{Component, Path, PathBuf},
};

use anyhow::{Result, ensure};
use rastile::{
    formats::AssetCache,
    rayon::{ThreadPool, prelude::*},
};

use super::plan::{Plan, Planned};

/// Checks every shard's files, so that all the shards come to the same verdict.
pub(super) fn check_plan(plan: &Plan, pool: &ThreadPool) -> Result<()> {
    let all_files = || plan.models.iter().flat_map(|model| plan.files_of(model)).chain(plan.catalogue_path());
    let named = plan.models.iter().filter_map(|model| model.input.path.as_ref());
    let inputs: HashSet<PathBuf> = named.chain(&plan.arguments.sequence.cameras).map(|path| real_path(path)).collect();
    let input_folders: HashSet<&Path> = inputs.iter().filter_map(|path| path.parent()).collect();
    let walked: Vec<PathBuf> =
        plan.arguments.inputs.iter().filter(|path| path.is_dir()).map(|path| real_path(path)).collect();

    // Hashes stand in for the names, of which a data set may have millions.
    let (hasher, mut seen, mut may_replace_texture) = (RandomState::new(), HashSet::new(), false);
    for file in all_files() {
        let real = real_path(&file);
        ensure!(!inputs.contains(&real), ReplacesInput(file));
        ensure!(!real.is_dir(), "{}: this is a folder; name a file, such as '{{model}}.png' in it", file.display());
        // A device, such as the null one, takes any number of outputs.
        let is_device = || real.exists() && !real.is_file();
        ensure!(
            seen.insert(hasher.hash_one(&real)) || is_device(),
            "{}: two outputs would have this name",
            file.display()
        );
        let is_near = |folder: &Path| input_folders.contains(folder) || walked.iter().any(|walked| walked == folder);
        may_replace_texture |= plan.is_many && real.is_file() && plan.wants(&real) && real.ancestors().any(is_near);
    }
    if may_replace_texture {
        // One model's picture may be named like the texture of another, which only reading them all can tell.
        let read = pool.install(|| plan.models.par_iter().flat_map_iter(|model| files_read(plan, model)).collect());
        check_files(plan, all_files(), &read)?;
    }
    Ok(())
}

/// Checks one model's outputs against the files that it turned out to name.
pub(super) fn check_model(plan: &Plan, model: &Planned, read: &[PathBuf]) -> Result<()> {
    let read = read.iter().filter(|&path| Some(path) != model.input.path.as_ref()).map(|path| real_path(path));
    check_files(plan, plan.files_of(model).chain(plan.catalogue_path()), &read.collect())
}

fn check_files(plan: &Plan, mut files: impl Iterator<Item = PathBuf>, read: &HashSet<PathBuf>) -> Result<()> {
    if read.is_empty() {
        return Ok(());
    }
    files.try_for_each(|file| {
        ensure!(!(file.is_file() && plan.wants(&file) && read.contains(&real_path(&file))), ReplacesInput(file));
        Ok(())
    })
}

#[derive(Debug, thiserror::Error)]
#[error("{}: this output would replace a file that is read", .0.display())]
pub(super) struct ReplacesInput(PathBuf);

/// A model that cannot be loaded is reported when its turn comes.
fn files_read(plan: &Plan, model: &Planned) -> Vec<PathBuf> {
    let file = plan.arguments.picture.open(model.input.path.as_deref()).ok();
    let loaded = file.and_then(|file| file.load(&AssetCache::default()).ok());
    loaded.map_or(Vec::new(), |loaded| loaded.files.iter().map(|path| real_path(path)).collect())
}

/// The one name of a file that may not exist yet: absolute, with links and dots resolved.
pub(super) fn real_path(path: &Path) -> PathBuf {
    let path = Path::new(".").join(path);
    let existing = path.ancestors().find_map(|part| Some((part.canonicalize().ok()?, path.strip_prefix(part).ok()?)));
    let (mut real, rest) = existing.unwrap_or((PathBuf::new(), &path));
    for part in rest.components() {
        if part == Component::ParentDir {
            real.pop();
        } else {
            real.push(part);
        }
    }
    real
}
