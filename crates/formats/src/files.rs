//! Whole files, in and out.

use std::{
    fs::{self, File},
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher},
    io::{self, Read, Write},
    path::{Path, PathBuf},
};

use encoding_rs_io::DecodeReaderBytesBuilder;
use tempfile::NamedTempFile;

use crate::{Cause, Error};

/// The bytes of a file.
pub(crate) fn read(path: &Path) -> Result<Vec<u8>, Error> {
    read_through(path, |file| file)
}

/// The bytes of a text file, with no byte-order mark. UTF-16 becomes UTF-8, and any other encoding stays as it is, so
/// that names which differ as bytes still differ.
pub(crate) fn read_text(path: &Path) -> Result<Vec<u8>, Error> {
    read_through(path, decoded)
}

/// Passes text through as [`read_text`] does.
pub(crate) fn decoded(bytes: impl Read) -> impl Read {
    DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes)
}

/// A regular file and its length. A pipe or a device might never end.
pub(crate) fn open(path: &Path) -> io::Result<(File, u64)> {
    let metadata = fs::metadata(path)?;
    if metadata.is_file() {
        Ok((File::open(path)?, metadata.len()))
    } else {
        Err(io::Error::other("not a regular file"))
    }
}

fn read_through<R: Read>(path: &Path, reader: impl FnOnce(File) -> R) -> Result<Vec<u8>, Error> {
    let read = || {
        let (file, length) = open(path)?;
        let mut bytes = Vec::new();
        bytes.try_reserve_exact(usize::try_from(length).unwrap_or(usize::MAX))?;
        reader(file).read_to_end(&mut bytes)?;
        Ok(bytes)
    };
    read().map_err(|error| Cause::Io(error).at(path))
}

/// A file's ending in lower case, without the dot.
pub(crate) fn ending(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}

/// Replaces a file whole, or leaves it as it was.
///
/// A symbolic link is followed, and a file that exists keeps its permissions. A device or a pipe, such as
/// `/dev/stdout`, is written to and never replaced.
pub fn write_atomically(path: impl AsRef<Path>, bytes: &[u8]) -> Result<(), Error> {
    /// As many as Linux follows.
    const MOST_LINKS: usize = 40;
    let path = path.as_ref();
    let follow = |link: &PathBuf| Some(link.parent()?.join(link.read_link().ok()?));
    let links: Vec<PathBuf> = std::iter::successors(Some(path.to_owned()), follow).take(MOST_LINKS).collect();
    let is_descriptor = links.iter().any(|link| link.starts_with("/proc") || link.starts_with("/dev/fd"));
    let target = links.last().map_or(path, PathBuf::as_path);
    let written = match fs::metadata(path) {
        Ok(old) if old.is_file() && !is_descriptor => replace(target, bytes, Some(old.permissions())),
        Ok(_) => File::options().append(true).open(path).and_then(|mut stream| stream.write_all(bytes)),
        Err(error) if error.kind() == io::ErrorKind::NotFound => replace(target, bytes, None),
        Err(error) => Err(error),
    };
    written.map_err(|error| Cause::Io(error).at(path))
}

fn replace(path: &Path, bytes: &[u8], permissions: Option<fs::Permissions>) -> io::Result<()> {
    let mut draft = draft_for(path)?;
    draft.as_file_mut().write_all(bytes)?;
    if let Some(permissions) = permissions {
        draft.as_file().set_permissions(permissions)?;
    }
    draft.persist(path)?;
    Ok(())
}

/// A hidden file beside `path`. It is named after it, so that what a killed run left goes when the file is next written.
fn draft_for(path: &Path) -> io::Result<NamedTempFile> {
    const RANDOM_LETTERS: usize = 6;
    let name = format!(".rastile-{:x}", BuildHasherDefault::<DefaultHasher>::default().hash_one(path.file_name()));
    let folder = path.parent().unwrap_or(path);
    // A draft that is locked belongs to a writer that is still at work.
    if open(&folder.join(&name)).is_ok_and(|(left, _)| left.try_lock().is_ok()) {
        fs::remove_file(folder.join(&name)).ok();
    }
    // tempfile's own files are private to their owner, which a picture should not be.
    let create = |letters| {
        tempfile::Builder::new().prefix(&name).rand_bytes(letters).make_in(folder, |path| File::create_new(path))
    };
    let draft = create(0).or_else(|_| create(RANDOM_LETTERS))?;
    draft.as_file().try_lock().ok();
    Ok(draft)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_draft_is_swept_away_once_its_writer_has_gone() {
        let folder = tempfile::tempdir().unwrap();
        let (path, count) = (folder.path().join("a.png"), || folder.path().read_dir().unwrap().count());
        let (writer, _) = draft_for(&path).unwrap().keep().unwrap();
        write_atomically(&path, b"first").unwrap();
        assert_eq!(count(), 2);
        drop(writer);
        write_atomically(&path, b"second").unwrap();
        assert_eq!((count(), fs::read(&path).unwrap()), (1, b"second".to_vec()));
    }
}
