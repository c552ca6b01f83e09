//! One model's loading: the files that it names, and the problems met on the way.

use std::{
    borrow::Cow,
    collections::{BTreeMap, BTreeSet},
    io::{self, Read, Seek},
    path::{Path, PathBuf},
    sync::Arc,
};

use parking_lot::Mutex;
use rastile_scene::{Cull, Material, Texture};

use super::{
    LoadedModel, Resolver,
    access::{Access, FileKind},
    loaded::AssetNames,
    resolver::{self, folder_of},
};
use crate::{
    Cause, Place, Problem,
    activity::{InStep, Step},
    error::quoted,
    files,
    memory::{self, Claim},
    texture::{Image, SharedImages},
    warning::Warnings,
};

/// The state that a model's reader shares between its threads.
pub(super) struct Reading<'a> {
    /// The model's own file.
    pub(super) path: &'a Path,
    /// That file's contents, if the caller has them in memory.
    bytes: Option<&'a [u8]>,
    pub(super) resolver: &'a dyn Resolver,
    /// The outermost ZIP file that the model lies in, which is then its only file.
    pub(super) archive: Option<&'a Path>,
    /// Which of the model's sets of materials is wanted.
    pub(super) variant: Option<String>,
    access: Access,
    pub(super) images: SharedImages,
    embedded: Mutex<BTreeMap<PathBuf, Arc<[u8]>>>,
    named_files: Mutex<BTreeSet<PathBuf>>,
    missing_files: Mutex<BTreeSet<PathBuf>>,
    names: Mutex<AssetNames>,
    warnings: Warnings,
    /// The memory for the geometry that is being read.
    reserved: Mutex<Vec<Claim>>,
    /// It ends once the geometry is read.
    step: Mutex<Option<InStep>>,
    /// The first lack of memory that a reader went on from.
    shortage: Mutex<Option<Cause>>,
}

impl<'a> Reading<'a> {
    pub(super) fn new(path: &'a Path, bytes: Option<&'a [u8]>, resolver: &'a dyn Resolver) -> Self {
        let (images, embedded, named_files, missing_files, names, warnings, reserved, shortage) = Default::default();
        Self {
            path,
            bytes,
            resolver,
            archive: None,
            variant: None,
            access: Access::of(path, resolver),
            images,
            embedded,
            named_files,
            missing_files,
            names,
            warnings,
            reserved,
            step: Mutex::new(None),
            shortage,
        }
    }

    /// The reading of a file that this one's holds. It takes over the warnings so far.
    #[cfg(feature = "gzip")]
    pub(super) fn of_contents<'b>(
        &'b self,
        path: &'b Path,
        bytes: &'b [u8],
        resolver: &'b dyn Resolver,
    ) -> Reading<'b> {
        Reading { archive: self.archive, warnings: self.warnings.take(), ..Reading::new(path, Some(bytes), resolver) }
    }

    /// The contents of the model's own file.
    pub(super) fn bytes(&self) -> Result<Cow<'a, [u8]>, Cause> {
        self.bytes.map_or_else(|| Ok(files::read(self.path)?.into()), |bytes| Ok(bytes.into()))
    }

    /// The length of the model's own file.
    pub(super) fn length(&self) -> io::Result<usize> {
        self.bytes.map_or_else(|| Ok(files::open(self.path)?.metadata()?.len() as usize), |bytes| Ok(bytes.len()))
    }

    /// Part of the model's own file, which must lie within its [length](Self::length). The rest is not read.
    pub(super) fn excerpt(&self, start: usize, length: usize) -> io::Result<Cow<'a, [u8]>> {
        if let Some(bytes) = self.bytes {
            return Ok(bytes[start..][..length].into());
        }
        let mut file = files::open(self.path)?;
        let mut bytes = vec![0; length];
        file.seek(io::SeekFrom::Start(start as u64))?;
        file.read_exact(&mut bytes).map(|()| bytes.into())
    }

    /// Claims the memory for geometry that is about to be read, and refuses at once what could not then be built.
    pub(super) fn reserve(&self, vertices: usize, primitives: usize) -> Result<(), Cause> {
        /// A position and a normal, or three indices and what a reader keeps beside them.
        const RAW_BYTES: usize = 24;
        let raw = vertices.saturating_add(primitives).saturating_mul(RAW_BYTES);
        let claim = memory::claim(memory::for_mesh(vertices, primitives).saturating_add(raw), "its geometry")?;
        self.reserved.lock().push(claim);
        Ok(())
    }

    /// Begins the step of reading.
    pub(super) fn begin(&self) {
        *self.step.lock() = Some(Step::Read.begin());
    }

    /// Ends that step and what was [reserved](Self::reserve), once the geometry is read and its true size is known.
    pub(super) fn release(&self) {
        self.reserved.lock().clear();
        self.step.lock().take();
    }

    /// The words for a failure that the reader goes on from. If it is a lack of memory, the model is refused in the end:
    /// its picture must not depend on what else was in memory.
    pub(super) fn tolerate(&self, cause: impl Into<Cause>) -> String {
        let cause = cause.into();
        let words = cause.to_string();
        if cause.is_lack_of_memory() {
            self.shortage.lock().get_or_insert(cause);
        }
        words
    }

    /// Fails if memory has run short in anything that was [tolerated](Self::tolerate).
    pub(super) fn check_memory(&self) -> Result<(), Cause> {
        self.shortage.lock().take().map_or(Ok(()), Err)
    }

    /// Notes a problem in the model's own file.
    pub(super) fn warn(&self, problem: Problem, count: usize, example: impl Into<String>) {
        self.warnings.add(problem, count, self.path.into(), example.into());
    }

    /// Notes a problem in any file.
    pub(super) fn warn_at(&self, problem: Problem, place: impl Into<Place>, example: impl Into<String>) {
        self.warnings.add(problem, 1, place.into(), example.into());
    }

    /// Passes a file that holds at least half of what it counts, with a warning if it lacks any. Less is likelier to be
    /// something else than a model.
    pub(super) fn check_count(&self, held: usize, counted: usize, what: &str) -> Result<(), Cause> {
        let mismatch = format!("the header counts {counted} {what}, but the file holds {held}");
        Cause::check(held >= counted.div_ceil(2), &mismatch)?;
        self.warn(Problem::CutShort, usize::from(held < counted), mismatch);
        Ok(())
    }

    /// The file that `name` means in the file `referrer`, or why there is none that may be read.
    pub(super) fn find(&self, name: &[u8], referrer: &Path, kind: FileKind) -> Result<PathBuf, String> {
        let candidates = resolver::candidates(name);
        let file_name = candidates.last().filter(|_| kind == FileKind::Image);
        let guesses: Vec<PathBuf> = file_name.into_iter().flat_map(|name| resolver::among_textures(name)).collect();
        let mut folders = vec![folder_of(referrer), folder_of(self.path)];
        folders.dedup();
        folders.extend(self.access.store.as_deref());
        let places = [&candidates, &guesses].into_iter().flat_map(|names| {
            folders.iter().flat_map(move |folder| names.iter().filter_map(move |name| self.resolver.find(folder, name)))
        });
        // A path on the exporter's machine may exist here too, while the file that is meant lies beside the model.
        let mut refusal = None;
        for found in places {
            match self.access.check(&found, kind, self.resolver) {
                Ok(()) => {
                    self.named_files.lock().insert(found.clone());
                    return Ok(found);
                }
                Err(why) => _ = refusal.get_or_insert((found, why)),
            }
        }
        // A user would supply the file under its whole name, beside the model, or in the first folder of textures.
        let likely = candidates.iter().take(2).chain(candidates.last()).chain(guesses.first());
        let places = likely.flat_map(|name| folders.iter().map(move |folder| folder.join(name)));
        let mut missing_files = self.missing_files.lock();
        missing_files.extend(places.filter(|place| self.resolver.real_path(place).is_none()));
        let Some((refused, why)) = refusal else { return Err(quoted(name)) };
        missing_files.insert(refused);
        Err(format!("{} {why}", quoted(name)))
    }

    /// [`find`](Self::find), for a URI in the model's own file.
    pub(super) fn find_uri(&self, uri: &str, kind: FileKind) -> Result<PathBuf, String> {
        // Not every exporter escapes its names.
        let unescaped: Vec<u8> = percent_encoding::percent_decode_str(uri).collect();
        let find = |name: &[u8]| self.find(name, self.path, kind);
        let found = find(&unescaped).or_else(|why| find(uri.as_bytes()).map_err(|_| why));
        found.map_err(|why| match uri.split_once("://") {
            Some((scheme, _)) if scheme != "file" => format!("{} is on a network, and is never fetched", quoted(uri)),
            _ => why,
        })
    }

    /// What is equal for all the paths to one file.
    pub(super) fn identity(&self, path: &Path) -> PathBuf {
        self.resolver.real_path(path).unwrap_or_else(|| path.to_owned())
    }

    /// Keeps an image that lies within the model's own file, under a `path` that leads through that file.
    #[cfg(any(feature = "3mf", feature = "fbx"))]
    pub(super) fn embed(&self, path: &Path, bytes: &[u8]) {
        self.embedded.lock().entry(path.to_owned()).or_insert_with(|| bytes.into());
    }

    /// The stamp of a file that was found, unless the model is in memory.
    pub(super) fn stamp(&self, path: &Path) -> files::Stamp {
        self.bytes.map_or_else(|| files::stamp(path), |_| None)
    }

    /// The image in a file that was [found](Self::find) or embedded, or a warning.
    pub(super) fn image(&self, path: &Path) -> Option<Arc<Image>> {
        let embedded = self.embedded.lock().get(path).cloned();
        let holder = if embedded.is_some() { self.path } else { path };
        let version = (self.identity(path), self.stamp(holder));
        let read = || embedded.map_or_else(|| self.resolver.read(path), |bytes| Ok(bytes.to_vec()));
        let image = self.images.get(version, path, read);
        let image = image.map_err(|cause| self.warn_at(Problem::BrokenTexture, path, self.tolerate(cause))).ok()?;
        if image.is_cut_short() {
            self.warn_at(Problem::CutShort, path, Image::CUT_SHORT);
        }
        Some(image)
    }

    /// A material that culls back faces, and is otherwise the same. Parts that shared the one share the other.
    pub(super) fn one_sided(&self, material: Arc<Material>) -> Arc<Material> {
        let mut names = self.names.lock();
        let pair = names.one_sided.entry(Arc::as_ptr(&material).addr());
        pair.or_insert_with(|| [Arc::new(Material { cull: Some(Cull::Back), ..(*material).clone() }), material])[0]
            .clone()
    }

    /// Shares a material, and remembers what its file calls it.
    pub(super) fn named_material(&self, material: Material, name: String) -> Arc<Material> {
        let material = Arc::new(material);
        self.names.lock().materials.push((material.clone(), name));
        material
    }

    /// Remembers where a texture came from.
    pub(super) fn named_texture(&self, texture: Arc<Texture>, name: String) -> Arc<Texture> {
        self.names.lock().textures.push((texture.clone(), name));
        texture
    }

    /// Names a texture that was made from the image in a file, or warns that it could not be made.
    pub(super) fn texture(&self, made: Result<Arc<Texture>, Cause>, path: &Path) -> Option<Arc<Texture>> {
        let texture = made.map_err(|cause| self.warn_at(Problem::BrokenTexture, path, self.tolerate(cause))).ok()?;
        Some(self.named_texture(texture, path.display().to_string()))
    }

    /// Adds all that was gathered to the model.
    pub(super) fn finish(self, loaded: LoadedModel) -> LoadedModel {
        let own_files = std::iter::once(self.path.to_owned()).chain(self.named_files.into_inner());
        let (files, missing_files) = match self.archive {
            Some(archive) => (vec![archive.to_owned()], Vec::new()),
            None => (own_files.collect(), self.missing_files.into_inner().into_iter().collect()),
        };
        LoadedModel {
            files,
            missing_files,
            names: self.names.into_inner().completed(),
            warnings: self.warnings.into_list(),
            ..loaded
        }
        .with_rig()
    }
}
