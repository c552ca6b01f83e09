//! Which files a model may read.
//!
//! Models come from strangers, and what one names ends up in a picture or a converted file. So it may read only what
//! came with it: the files below its own folder, and the images in a folder of textures beside that one. A model that
//! is a link has two such folders, the link's and the target's. Links are resolved before any of this is asked.

use std::path::{Path, PathBuf};

use super::resolver::{Resolver, TEXTURE_FOLDERS, folder_of};
use crate::files;

/// glTF's own endings for a buffer, and two that exporters use.
const BUFFER_ENDINGS: [&str; 5] = ["bin", "glbin", "glbuf", "buf", "buffer"];

/// The kind of file that a model asks for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum FileKind {
    Image,
    MaterialLibrary,
    Buffer,
}

/// The real folders of one model.
pub(super) struct Access {
    home: Option<PathBuf>,
    /// Where the model's own link leads, if that is another folder. A cache keeps its files there under their hashes.
    pub(super) store: Option<PathBuf>,
}

impl Access {
    pub(super) fn of(model: &Path, resolver: &dyn Resolver) -> Self {
        // No file comes with a model on standard input.
        if model == Path::new(files::STANDARD_INPUT) {
            return Self { home: None, store: None };
        }
        let home = resolver.real_path(folder_of(model));
        let target_folder = resolver.real_path(model).and_then(|target| Some(target.parent()?.to_owned()));
        Self { store: target_folder.filter(|folder| Some(folder) != home.as_ref()), home }
    }

    /// Refuses a file that was found, with words that follow its name in a message.
    pub(super) fn check(&self, found: &Path, kind: FileKind, resolver: &dyn Resolver) -> Result<(), String> {
        let real = resolver.real_path(found).ok_or("cannot be reached")?;
        // Any bytes make a buffer, so only its name says that it is one. A link must lead to such a name too.
        let is_buffer = |path: &Path| BUFFER_ENDINGS.contains(&files::ending(path).as_str());
        let is_hash = real.extension().is_none() && self.store.is_some() && self.store.as_deref() == real.parent();
        if kind == FileKind::Buffer && !(is_buffer(found) && (is_buffer(&real) || is_hash)) {
            return Err(format!("is not read, because a buffer's name must end in .{}", BUFFER_ENDINGS.join(", .")));
        }
        let is_own = |folder: &PathBuf| {
            real.starts_with(folder) || kind == FileKind::Image && is_among_textures_beside(&real, folder)
        };
        if self.home.iter().chain(&self.store).any(is_own) || resolver.allows(&real) {
            return Ok(());
        }
        Err(format!("lies outside the model's folder; to read it, add --allow-folder {}", folder_of(&real).display()))
    }
}

fn is_among_textures_beside(file: &Path, folder: &Path) -> bool {
    let sibling = folder.parent().and_then(|parent| file.parent()?.strip_prefix(parent).ok()?.iter().next());
    sibling.is_some_and(|name| TEXTURE_FOLDERS.iter().any(|known| name.eq_ignore_ascii_case(known)))
}
