//! ZIP files, read in memory: as folders that a model and its textures are found in, and as 3MF's container.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, HashMap},
    io::{self, Cursor, Read},
    path::{Path, PathBuf},
};

use zip::{ZipArchive, result::ZipError};

use super::{Resolver, format::Format};
use crate::{Cause, files, memory, quoted};

/// An open ZIP file. Each file in it has the archive's own path, followed by its name there.
pub(super) struct Archive<'a> {
    zip: ZipArchive<Cursor<&'a [u8]>>,
    root: &'a Path,
    /// The files, by their paths in lower case.
    entries: BTreeMap<String, Entry>,
    /// The keys of the entries, by their file names in lower case.
    by_file_name: HashMap<String, Vec<String>>,
    /// The archive that this one lies in.
    outer: Option<&'a dyn Resolver>,
}

struct Entry {
    index: usize,
    path: PathBuf,
    length: u64,
}

fn key(path: &Path) -> String {
    files::without_dots(path).to_string_lossy().to_lowercase()
}

/// An entry's path below the archive, unless it is a folder, or hidden like the copies that macOS adds.
fn path_of(name: &str) -> Option<PathBuf> {
    let steps = name.split(['/', '\\']).filter(|step| !matches!(*step, "" | "." | "..") && !step.ends_with(':'));
    let is_hidden = steps.clone().any(|step| step == "__MACOSX" || step.starts_with('.') && step != ".rels");
    (!is_hidden && !name.ends_with(['/', '\\'])).then(|| steps.collect())
}

/// Whether a ZIP file lists a model, or is too damaged to tell, as a broken download is. Only its directory is read.
pub(super) fn may_hold_model(path: &Path) -> bool {
    let zip = files::open(path).ok().and_then(|file| ZipArchive::new(io::BufReader::new(file)).ok());
    let is_model = |path: PathBuf| Format::of_name(&path).is_some() || files::ending(&path) == "model";
    zip.is_none_or(|zip| zip.file_names().filter_map(|name| path_of(&name.ok()?)).any(is_model))
}

fn cause_of(error: ZipError) -> Cause {
    match error {
        ZipError::UnsupportedArchive(ZipError::PASSWORD_REQUIRED) => {
            Cause::Unsupported("an archive with a password".into())
        }
        error => Cause::Invalid(format!("the ZIP file is damaged or cut short: {error}")),
    }
}

impl<'a> Archive<'a> {
    pub(super) fn open(root: &'a Path, bytes: &'a [u8], outer: Option<&'a dyn Resolver>) -> Result<Self, Cause> {
        let mut zip = ZipArchive::new(Cursor::new(bytes)).map_err(cause_of)?;
        let mut entries = BTreeMap::new();
        for index in 0..zip.len() {
            let file = zip.by_index_raw(index).map_err(cause_of)?;
            if let Some(path) = path_of(&file.name().map_err(cause_of)?).map(|path| root.join(path)) {
                entries.insert(key(&path), Entry { index, path, length: file.size() });
            }
        }
        let mut by_file_name: HashMap<String, Vec<String>> = HashMap::new();
        for (whole, entry) in &entries {
            by_file_name
                .entry(key(entry.path.file_name().unwrap_or_default().as_ref()))
                .or_default()
                .push(whole.clone());
        }
        Ok(Self { zip, root, entries, by_file_name, outer })
    }

    /// The path of the file that has this name, in any case, from the top of the archive.
    pub(super) fn path(&self, name: &str) -> Option<&Path> {
        Some(&self.entries.get(&key(&self.root.join(path_of(name)?)))?.path)
    }

    /// A file's name from the top of the archive, for a message.
    pub(super) fn name(&self, path: &Path) -> String {
        quoted(path.strip_prefix(self.root).unwrap_or(path).as_os_str().as_encoded_bytes())
    }

    /// A file's contents. They are claimed from the memory budget at the length that the archive states, and held to it.
    pub(super) fn unpack(&self, path: &Path) -> Result<Vec<u8>, Cause> {
        let entry = self.entries.get(&key(path)).ok_or(io::Error::from(io::ErrorKind::NotFound))?;
        let length = usize::try_from(entry.length).unwrap_or(usize::MAX);
        let _claim = memory::claim(length, self.name(path))?;
        let mut zip = self.zip.clone();
        let mut file = zip.by_index(entry.index).map_err(cause_of)?;
        let mut bytes = Vec::with_capacity(length);
        // Reading on to the end makes the decoder compare the checksum.
        let excess = file.by_ref().take(entry.length).read_to_end(&mut bytes).and_then(|_| file.read(&mut [0]));
        let damaged = |why: &dyn std::fmt::Display| Cause::Invalid(format!("{} is damaged: {why}", self.name(path)));
        match excess.map_err(|error| damaged(&error))? {
            0 => Ok(bytes),
            _ => Err(damaged(&"it is longer than the archive says")),
        }
    }

    /// Whether it is a 3MF file under another name.
    pub(super) fn is_three_mf(&self) -> bool {
        self.path("_rels/.rels").is_some() && self.entries.keys().any(|path| path.ends_with(".model"))
    }

    /// The models, the best first: in the format that keeps the most, and then the largest.
    pub(super) fn models(&self) -> Result<Vec<&Path>, Cause> {
        let ranked = |entry: &'_ Entry| Some((Format::of_name(&entry.path)?, Reverse(entry.length)));
        let mut models = Vec::from_iter(self.entries.values().filter_map(|entry| Some((ranked(entry)?, &*entry.path))));
        models.sort_unstable();
        if !models.is_empty() {
            return Ok(models.into_iter().map(|(_, path)| path).collect());
        }
        let foreign = self.entries.values().find(|entry| super::format::is_foreign_model(&entry.path));
        let refusal = foreign.and_then(|entry| Some(Format::of(&entry.path, &[], 0).err()?.at(&*entry.path)));
        Err(refusal.map_or_else(|| Cause::invalid("the archive holds no model"), |error| Cause::Named(error.into())))
    }

    /// The file of this name that shares the most folders with `folder`. Downloads often move a model's textures.
    fn nearest(&self, folder: &Path, file_name: &Path) -> Option<&Entry> {
        /// Bounds the search in an archive that has one name in a great many folders.
        const MOST_NAMESAKES: usize = 256;
        let namesakes =
            self.by_file_name.get(&key(file_name))?.iter().take(MOST_NAMESAKES).map(|key| &self.entries[key]);
        namesakes
            .min_by_key(|entry| Reverse(entry.path.iter().zip(folder).take_while(|(own, other)| own == other).count()))
    }
}

/// All of an archive came with its model, so the model may read any of it, and nothing else.
impl Resolver for Archive<'_> {
    fn find(&self, folder: &Path, name: &Path) -> Option<PathBuf> {
        let bare_name = Some(name).filter(|name| name.iter().count() == 1);
        let own = self.entries.get(&key(&folder.join(name))).or_else(|| self.nearest(folder, bare_name?));
        own.map(|entry| entry.path.clone()).or_else(|| self.outer?.find(folder, name))
    }

    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        match self.outer.filter(|_| !self.entries.contains_key(&key(path))) {
            Some(outer) => outer.read(path),
            None => self.unpack(path).map_err(|cause| match cause.is_lack_of_memory() {
                true => io::Error::new(io::ErrorKind::OutOfMemory, cause),
                false => io::Error::other(cause),
            }),
        }
    }

    fn allows(&self, _: &Path) -> bool {
        true
    }
}
