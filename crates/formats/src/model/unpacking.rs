//! From a path to the model that it means, through standard input, gzip and ZIP files.

use std::{io::Read, path::Path};

use parking_lot::Mutex;

#[cfg(feature = "zip")]
use super::archive::Archive;
use super::{
    Reading, Resolver,
    format::{Format, START_LENGTH},
};
use crate::{Cause, Error, Place, files::STANDARD_INPUT, memory, texture::SharedImages};

/// What is done with a model once it is laid bare. The format is never an archive's.
pub(super) type Work<'a, T> = &'a dyn Fn(Format, Reading) -> Result<T, Error>;

/// Does `work` on the model at a path on the disk, which may be `-` or lead into a ZIP file.
pub(super) fn on_disk<T>(path: &Path, disk: &dyn Resolver, images: &SharedImages, work: Work<T>) -> Result<T, Error> {
    if path == Path::new(STANDARD_INPUT) {
        let bytes = standard_input().map_err(|cause| cause.at(path))?;
        return unpacked(Reading::new(path, Some(&bytes), disk), 0, work);
    }
    #[cfg(feature = "zip")]
    if let Some((archive, member)) = split_at_archive(path) {
        let in_archive = |error| in_file(error, archive);
        return in_zip(Reading::new(archive, None, disk), Some(&member), 0, work).map_err(in_archive);
    }
    let mut reading = Reading::new(path, None, disk);
    reading.images = images.clone();
    unpacked(reading, 0, work)
}

/// Does `work` on the model that a file is or holds. The file lies within `depth` archives.
pub(super) fn unpacked<T>(reading: Reading, depth: usize, work: Work<T>) -> Result<T, Error> {
    let path = reading.path;
    let recognize = || {
        let length = reading.length()?;
        let name = if depth > 0 { &super::format::without_gz(path) } else { path };
        Format::of(name, &reading.excerpt(0, length.min(START_LENGTH))?, length)
    };
    let done = recognize().map_err(Error::from).and_then(|format| match format {
        #[cfg(feature = "gzip")]
        Format::Gzip | Format::Zip if depth == crate::limits::MAX_ARCHIVE_DEPTH => {
            Err(Cause::TooLarge { what: "archives within each other", limit: depth }.into())
        }
        #[cfg(feature = "gzip")]
        Format::Gzip => {
            let packed = reading.bytes()?;
            let bytes = read_all(flate2::bufread::MultiGzDecoder::new(&packed[..])).map_err(|cause| match cause {
                Cause::Io(error) => Cause::Invalid(format!("the gzip file is damaged or cut short: {error}")),
                cause => cause,
            })?;
            drop(packed);
            unpacked(reading.of_contents(path, &bytes, reading.resolver), depth + 1, work)
        }
        #[cfg(feature = "zip")]
        Format::Zip => in_zip(reading, None, depth, work),
        format => work(format, reading),
    });
    done.map_err(|error| in_file(error, path))
}

/// A reader's errors are all in the model's own file, so they are given its name here.
fn in_file(Error { place, cause }: Error, path: &Path) -> Error {
    cause.at(Place { file: place.file.or(Some(path.to_owned())), ..place })
}

/// A path through a ZIP file, as that file's path and a name within it.
#[cfg(feature = "zip")]
pub(super) fn split_at_archive(path: &Path) -> Option<(&Path, String)> {
    let archive =
        path.ancestors().skip(1).find(|above| Format::of_name(above) == Some(Format::Zip) && above.is_file())?;
    Some((archive, path.strip_prefix(archive).ok()?.to_string_lossy().into_owned()))
}

/// Does `work` on one `member` of a ZIP file, or else on its best model.
#[cfg(feature = "zip")]
fn in_zip<T>(reading: Reading, member: Option<&str>, depth: usize, work: Work<T>) -> Result<T, Error> {
    let packed = reading.bytes()?;
    let archive = Archive::open(reading.path, &packed, reading.archive.map(|_| reading.resolver))?;
    if member.is_none() && archive.is_three_mf() {
        Format::ThreeMf.check_built()?;
        return work(Format::ThreeMf, reading.of_contents(reading.path, &packed, reading.resolver));
    }
    let absent = |member| Cause::Invalid(format!("the archive has no file {}", crate::quoted(member)));
    let models = match member {
        Some(member) => vec![archive.path(member).ok_or_else(|| absent(member))?],
        None => archive.models()?,
    };
    let bytes = archive.unpack(models[0])?;
    let mut inner = reading.of_contents(models[0], &bytes, &archive);
    inner.archive = reading.archive.or(Some(reading.path));
    // The same model in another format is no loss.
    let is_other =
        |path: &&&Path| path.file_stem() != models[0].file_stem() || path.extension() == models[0].extension();
    for other in models[1..].iter().filter(is_other) {
        let example = format!("{}; to draw it, give {} as the model", archive.name(other), other.display());
        inner.warn_at(crate::Problem::OtherModel, reading.path, example);
    }
    unpacked(inner, depth + 1, work)
}

/// Standard input can be read only once, and a command may load its model again, so its bytes are kept.
fn standard_input() -> Result<std::sync::Arc<Vec<u8>>, Cause> {
    static BYTES: Mutex<Option<std::sync::Arc<Vec<u8>>>> = Mutex::new(None);
    let mut kept = BYTES.lock();
    let bytes = kept.clone().map_or_else(|| read_all(std::io::stdin().lock()).map(Into::into), Ok)?;
    Ok(kept.insert(bytes).clone())
}

/// All of a stream of unknown length, within the memory budget.
fn read_all(mut stream: impl Read) -> Result<Vec<u8>, Cause> {
    const FIRST_LENGTH: usize = 1 << 16;
    let mut bytes = Vec::new();
    loop {
        let step = FIRST_LENGTH.max(bytes.len() / 2);
        // Growing may copy what is there already.
        let _claim = memory::claim(bytes.len() + step, "the unpacked file")?;
        bytes.reserve_exact(step);
        if stream.by_ref().take(step as u64).read_to_end(&mut bytes)? < step {
            return Ok(bytes);
        }
    }
}
