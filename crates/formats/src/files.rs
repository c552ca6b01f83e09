//! Reading and replacing whole files, and telling files and their versions apart.

use std::{
    borrow::Cow,
    fs::{self, File},
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher},
    io::{self, Write},
    path::{Component, Path, PathBuf},
    time::SystemTime,
};

use tempfile::NamedTempFile;

use crate::{Cause, Error, memory};

/// The name of the model that is read from standard input.
pub const STANDARD_INPUT: &str = "-";

/// Opens a regular file. A pipe or a device is refused, because it might never end.
pub(crate) fn open(path: &Path) -> io::Result<File> {
    if fs::metadata(path)?.is_file() { File::open(path) } else { Err(io::Error::other("not a regular file")) }
}

/// The bytes of a regular file.
pub fn read(path: &Path) -> io::Result<Vec<u8>> {
    let length = usize::try_from(open(path)?.metadata()?.len()).unwrap_or(usize::MAX);
    let _claim =
        memory::claim(length, "the file").map_err(|cause| io::Error::new(io::ErrorKind::OutOfMemory, cause))?;
    fs::read(path)
}

/// Text without its byte-order mark. UTF-16 becomes UTF-8, and any other encoding stays as it is, so that names which
/// differ as bytes still differ.
pub fn decoded<'a>(text: impl Into<Cow<'a, [u8]>>) -> Cow<'a, [u8]> {
    let from_utf16 = |bytes: &[u8], unit: fn([u8; 2]) -> u16| {
        let letters = char::decode_utf16(bytes.as_chunks().0.iter().copied().map(unit));
        letters.map(|letter| letter.unwrap_or(char::REPLACEMENT_CHARACTER)).collect::<String>().into_bytes().into()
    };
    let text = text.into();
    match &*text {
        [0xef, 0xbb, 0xbf, rest @ ..] => rest.to_vec().into(),
        [0xff, 0xfe, rest @ ..] => from_utf16(rest, u16::from_le_bytes),
        [0xfe, 0xff, rest @ ..] => from_utf16(rest, u16::from_be_bytes),
        _ => text,
    }
}

/// A file's ending in lower case, without the dot.
pub fn ending(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_ascii_lowercase()
}

/// A file's time and length, which tell one version of it from the next. A missing file has none.
pub type Stamp = Option<(SystemTime, u64)>;

/// The [`Stamp`] that a file has now.
pub fn stamp(path: &Path) -> Stamp {
    path.metadata().and_then(|metadata| Ok((metadata.modified()?, metadata.len()))).ok()
}

/// The one name of a file that may not exist yet: absolute, with links and dots resolved.
pub fn real_path(path: &Path) -> PathBuf {
    let path = Path::new(".").join(path);
    let resolved = |folder: &Path| Some(folder.canonicalize().ok()?.join(path.strip_prefix(folder).ok()?));
    without_dots(path.ancestors().find_map(resolved).as_ref().unwrap_or(&path))
}

/// A path with its `.` and `..` steps carried out, without asking the file system.
pub(crate) fn without_dots(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for step in path.components().filter(|&step| step != Component::CurDir) {
        if step == Component::ParentDir { _ = plain.pop() } else { plain.push(step) }
    }
    plain
}

/// Replaces a file whole, or leaves it as it was.
///
/// A symbolic link is followed. A file that exists keeps its permissions, and is refused if it is read-only. A device or a pipe, such as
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
        Ok(old) if old.is_file() && !is_descriptor => {
            check_writable(path).and_then(|()| replace(target, bytes, Some(old.permissions())))
        }
        Ok(_) => File::options().append(true).open(path).and_then(|mut stream| stream.write_all(bytes)),
        Err(error) if error.kind() == io::ErrorKind::NotFound => replace(target, bytes, None),
        Err(error) => Err(error),
    };
    written.map_err(|error| Cause::Io(error).at(path))
}

/// Refuses a file that is marked read-only, or that this user may not write. A rename would replace either.
pub fn check_writable(path: &Path) -> io::Result<()> {
    if fs::metadata(path)?.permissions().readonly() {
        return Err(io::Error::new(io::ErrorKind::PermissionDenied, "the file is read-only, so it is not replaced"));
    }
    File::options().write(true).open(path).map(drop)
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

/// A hidden file beside `path`, to be renamed to it. Its name comes from `path`, so the next write of `path` finds and
/// removes a draft that a killed run left behind.
fn draft_for(path: &Path) -> io::Result<NamedTempFile> {
    const RANDOM_LETTERS: usize = 6;
    let name = format!(".rastile-{:x}", BuildHasherDefault::<DefaultHasher>::default().hash_one(path.file_name()));
    let folder = path.parent().unwrap_or(path);
    // A draft that is locked belongs to a writer that is still at work.
    if open(&folder.join(&name)).is_ok_and(|left| left.try_lock().is_ok()) {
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
