//! The files that a model or a scene file names, found without loading it.
//!
//! No output may replace one of them, even if the model is broken, needs an extension that rastile lacks, or never
//! shows that file. So this only searches the text for the keywords that names follow, and cannot fail.

use std::{
    collections::BTreeSet,
    io::Read,
    path::{Path, PathBuf},
};

use bstr::ByteSlice;
use memchr::memmem;

use super::{
    Disk, FileKind, LoadedModel, Reading,
    format::{Format, START_LENGTH, without_gz},
    obj,
};
use crate::{files, parallel};

/// A file is searched in blocks of this many bytes, since it may be larger than the memory.
const BLOCK: usize = 1 << 18;
/// No statement that names a file is longer. Blocks overlap by this much.
const LONGEST_STATEMENT: usize = 1 << 12;
/// The most words of one statement that may belong to a name.
const MOST_WORDS: usize = 24;

impl Disk {
    /// The existing files that some models or scene files name, and those that they name in turn.
    pub fn named_files(&self, paths: &[&Path]) -> BTreeSet<PathBuf> {
        let search =
            |path: &&Path| if files::ending(path) == "toml" { self.in_scene(path) } else { self.in_model(path) };
        parallel::map(paths, search).flatten().collect()
    }

    fn in_scene(&self, path: &Path) -> Vec<PathBuf> {
        let names = statements(path, "=", usize::MAX).into_iter().filter_map(|value| string_at_start(&value));
        let files = names.map(|name| path.with_file_name("").join(name)).filter(|file| file.is_file());
        files.flat_map(|file| self.in_model(&file)).collect()
    }

    /// The model's own file comes first.
    fn in_model(&self, path: &Path) -> Vec<PathBuf> {
        let reading = Reading::new(path, None, self);
        match format_of(path) {
            Some(Format::Obj) => search_obj(&reading),
            Some(Format::Gltf) => search_gltf(&reading),
            Some(Format::Ply) => {
                statements(path, "texturefile", BLOCK).iter().for_each(|name| find_image(name, path, &reading));
            }
            Some(Format::Collada) => search_collada(&reading),
            Some(Format::Fbx) => search_fbx(&reading),
            _ => {}
        }
        // The missing files include those that are there, but that the model may not read.
        let LoadedModel { files, missing_files, .. } = reading.finish(LoadedModel::default());
        files.into_iter().chain(missing_files.into_iter().filter(|file| file.is_file())).collect()
    }
}

/// A file's contents, unpacked if it is a gzip file.
fn open(path: &Path) -> Option<Box<dyn Read>> {
    let file = std::io::BufReader::new(files::open(path).ok()?);
    #[cfg(feature = "gzip")]
    if flate2::bufread::GzDecoder::new(std::io::BufReader::new(files::open(path).ok()?)).header().is_some() {
        return Some(Box::new(flate2::bufread::MultiGzDecoder::new(file)));
    }
    Some(Box::new(file))
}

fn format_of(path: &Path) -> Option<Format> {
    let mut start = Vec::new();
    open(path)?.take(START_LENGTH as u64).read_to_end(&mut start).ok();
    Format::of(&without_gz(path), &start, path.metadata().ok()?.len() as usize).ok()
}

fn search_collada(reading: &Reading) {
    for rest in ["<init_from>", "<ref>"].into_iter().flat_map(|tag| statements(reading.path, tag, usize::MAX)) {
        let name = rest.trim_start_with(|letter| letter.is_whitespace());
        let name = name.strip_prefix(b"<![CDATA[").unwrap_or(name);
        let name = name[..name.find_byte(b'<').unwrap_or(name.len())].replace("]]>", "").replace("&amp;", "&");
        reading.find_uri(name.to_str_lossy().trim().trim_start_matches("file://"), FileKind::Image).ok();
    }
}

/// A name follows `FileName` or `RelativeFilename`: in quotation marks, or in a binary file after `S` and its length.
fn search_fbx(reading: &Reading) {
    for rest in statements(reading.path, "filename", usize::MAX) {
        let name = match rest[..] {
            [b'"', ref quoted @ ..] => quoted.split_str("\"").next(),
            [b'S', low, high, 0, 0, ref name @ ..] => name.get(..u16::from_le_bytes([low, high]).into()),
            _ => None,
        };
        name.and_then(|name| reading.find(name, reading.path, FileKind::Image).ok());
    }
}

fn search_obj(reading: &Reading) {
    let mut lists = statements(reading.path, "mtllib", usize::MAX);
    lists.extend(obj::own_library_names(reading.path));
    let find = |name| reading.find(name, reading.path, FileKind::MaterialLibrary).ok();
    let libraries: BTreeSet<_> = lists.iter().flat_map(|list| runs_of_words(list)).filter_map(find).collect();
    for library in &libraries {
        for line in statements(library, "\n", usize::MAX) {
            let (keyword, arguments) = line.split_at(line.find_byteset(b" \t").unwrap_or(line.len()));
            if !keyword.starts_with(b"#") && !keyword.eq_ignore_ascii_case(b"newmtl") {
                find_image(arguments, library, reading);
            }
        }
    }
}

fn search_gltf(reading: &Reading) {
    for uri in statements(reading.path, "\"uri\"", usize::MAX).iter().filter_map(|value| string_at_start(value)) {
        let unescaped: Vec<u8> = percent_encoding::percent_decode_str(&uri).collect();
        for name in [&unescaped, uri.as_bytes()].into_iter().filter(|name| !name.starts_with(b"data:")) {
            reading.find(name, reading.path, FileKind::Image).ok();
        }
    }
}

/// A name may hold spaces and stand among options, so the longest run of words that names a file is taken.
fn find_image(words: &[u8], referrer: &Path, reading: &Reading) {
    runs_of_words(words).into_iter().find(|name| reading.find(name, referrer, FileKind::Image).is_ok());
}

/// What follows each `keyword`, in any case, within about `length` bytes of a file's start.
fn statements(path: &Path, keyword: &str, length: usize) -> BTreeSet<Vec<u8>> {
    let mut statements = BTreeSet::new();
    let Some(mut file) = open(path).map(|file| file.take(length as u64)) else { return statements };
    // JSON and XML may be all one line, and FBX may be binary.
    let has_lines = !keyword.starts_with(['"', '<']) && keyword != "filename";
    let mut block = Vec::new();
    loop {
        let is_last = !file.by_ref().take(BLOCK as u64).read_to_end(&mut block).is_ok_and(|count| count == BLOCK);
        let mut text = files::decoded(&block[..]).into_owned();
        if has_lines {
            text.iter_mut().for_each(|byte| *byte = if *byte == b'\r' { b'\n' } else { *byte });
        }
        for start in memmem::find_iter(&text.to_ascii_lowercase(), keyword) {
            let rest = &text[start + keyword.len()..text.len().min(start + LONGEST_STATEMENT)];
            let rest = &rest[rest.find_not_byteset(b": \t\n").unwrap_or(rest.len())..];
            // A line that the block cuts short comes again in the next.
            let end = rest.find_byte(b'\n').filter(|_| has_lines).or((is_last || !has_lines).then_some(rest.len()));
            statements.extend(end.map(|end| rest[..end].to_vec()));
        }
        if is_last {
            return statements;
        }
        // Each block starts with the file's first bytes, which may be its byte-order mark.
        block.drain(size_of::<u32>()..block.len() - 2 * LONGEST_STATEMENT);
    }
}

/// Every run of whole words that has a letter, from the longest to the shortest, without quotation marks.
fn runs_of_words(text: &[u8]) -> Vec<&[u8]> {
    let offset = |word: &[u8]| word.as_ptr().addr() - text.as_ptr().addr();
    let words = text.split(|byte| b" \t\"".contains(byte)).filter(|word| !word.is_empty()).take(MOST_WORDS);
    let spans: Vec<_> = words.map(|word| (offset(word), offset(word) + word.len())).collect();
    let runs =
        (1..=spans.len()).rev().flat_map(|count| spans.windows(count).map(move |run| run[0].0..run[count - 1].1));
    let has_letter = |run: &&[u8]| run.iter().any(|byte| byte.is_ascii_alphabetic() || !byte.is_ascii());
    runs.map(|run| &text[run]).filter(has_letter).collect()
}

/// The string that a JSON or TOML value starts with.
fn string_at_start(value: &[u8]) -> Option<String> {
    let value = value.to_str_lossy();
    match value.strip_prefix('\'') {
        Some(literal) => Some(literal.split_once('\'')?.0.to_owned()),
        None => serde_json::Deserializer::from_str(&value).into_iter().next()?.ok(),
    }
}
