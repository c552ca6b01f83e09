//! Scene files: one TOML document for a picture, its camera, its lights and its objects.
//!
//! A [`SceneFile`] is that document as plain data, whose [tables](ImageTable) may be changed before it is
//! [loaded](SceneFile::load) or [written](SceneFile::to_toml). A key that is `None` takes its default.
//!
//! ```
//! # use rastile_formats::{AssetCache, SceneFile};
//! let mut file = SceneFile::parse("[[object]]\nshape = 'cube'", ".")?;
//! file.camera.azimuth = Some(90.0);
//! let loaded = file.load(&AssetCache::default())?;
//! assert!(loaded.shot.camera.eye.x > 1.0);
//! # Ok::<(), rastile_formats::Error>(())
//! ```

mod assets;
mod camera;
mod fault;
mod light;
mod loaded;
mod material;
mod numbers;
mod object;
mod settings;
mod spelling;

use std::path::{Path, PathBuf};

pub use assets::AssetCache;
pub use camera::CameraTable;
use fault::{Fault, Source, Within};
use glam::{Vec3, Vec4};
pub use light::{LightTable, LightType, ShadowTable, ensure_shadow};
pub use loaded::{LoadedScene, Motion};
pub use material::{Alpha, Checker, MapSource, MaterialTable};
pub use object::{Grid, ObjectTable, Rotation, Scale, Shape};
use serde::{Deserialize, Serialize};
pub use settings::{ImageTable, MotionTable, RenderTable};
pub use spelling::Keyword;

use crate::{Cause, Error, files, is_model, limits::MAX_COPIES};

/// A scene file's tables.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SceneFile {
    /// `[image]`
    #[serde(skip_serializing_if = "is_default")]
    pub image: ImageTable,
    /// `[camera]`
    #[serde(skip_serializing_if = "is_default")]
    pub camera: CameraTable,
    /// `[render]`
    #[serde(skip_serializing_if = "is_default")]
    pub render: RenderTable,
    /// Each `[[light]]`. Without any, three lights are placed around the camera, under a weak sky.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub light: Vec<LightTable>,
    /// Each `[[object]]`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub object: Vec<ObjectTable>,
    /// `[motion]`
    #[serde(skip_serializing_if = "is_default")]
    pub motion: MotionTable,
    /// Whether loading [gives a light a shadow](ensure_shadow) if none has one. No key sets it, and it is not written.
    #[serde(skip)]
    pub needs_shadow: bool,
    #[serde(skip)]
    source: Source,
}

fn is_default<T: Default + PartialEq>(table: &T) -> bool {
    *table == T::default()
}

impl SceneFile {
    /// Reads a `.toml` file, or makes [the scene of a model](Self::of_model).
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        if is_model(path) {
            return Ok(Self::of_model(path));
        }
        // A file that is not there is the likelier mistake, so it is the first to be reported.
        path.metadata().map_err(|error| Cause::Io(error).at(path))?;
        if files::ending(path) != "toml" {
            return Err(Cause::invalid("not a scene (.toml) or a model (.obj, .stl, .ply, .gltf, .glb)").at(path));
        }
        // TOML has no bare CR, so one can only be meant as the end of a line.
        let text = String::from_utf8_lossy(&files::read_text(path)?).replace("\r\n", "\n").replace('\r', "\n");
        if text.trim().is_empty() {
            return Err(Cause::invalid("the scene file is empty").at(path));
        }
        Self::from_source(Source { file: Some(path.to_owned()), text }, path.parent().unwrap_or(path))
    }

    /// Reads and checks a scene file's text. Its paths are relative to `folder`.
    pub fn parse(text: &str, folder: impl AsRef<Path>) -> Result<Self, Error> {
        Self::from_source(Source { file: None, text: text.to_owned() }, folder.as_ref())
    }

    fn from_source(source: Source, folder: &Path) -> Result<Self, Error> {
        let mut file: Self = toml::from_str(&source.text).map_err(|error| source.syntax_error(&error))?;
        let written = toml::from_str(&source.text).map_err(|error| source.syntax_error(&error))?;
        file.check(Some(&written)).map_err(|fault| source.error(fault))?;
        file.paths_mut().for_each(|path| *path = folder.join(&*path));
        Ok(Self { source, ..file })
    }

    /// A model alone, framed and lit, which throws its shadow on a grey backdrop.
    pub fn of_model(path: impl Into<PathBuf>) -> Self {
        const BACKDROP: Vec4 = Vec4::new(0.17, 0.178, 0.2, 1.0);
        const AMBIENT: Vec3 = Vec3::splat(0.11);
        Self {
            image: ImageTable { background: Some(BACKDROP), ..ImageTable::default() },
            render: RenderTable {
                ground: Some(true),
                polish: Some(true),
                ambient: Some(AMBIENT),
                ..RenderTable::default()
            },
            object: vec![ObjectTable { model: Some(path.into()), ..ObjectTable::default() }],
            ..Self::default()
        }
    }

    /// The text of a file that gives the same scene wherever it is saved. It fails if a path is not Unicode.
    pub fn to_toml(&self) -> Result<String, Error> {
        let mut portable = self.clone();
        for path in portable.paths_mut() {
            *path = path.canonicalize().or_else(|_| std::path::absolute(&*path)).map_err(Cause::Io)?;
        }
        Ok(toml::to_string(&portable).map_err(Cause::invalid)?)
    }

    /// The models and the textures that the tables name, whether or not they exist.
    pub fn named_files(&self) -> impl Iterator<Item = &PathBuf> {
        let maps = self.object.iter().flat_map(|object| object.material.maps());
        let textures = maps.filter_map(|(_, source, _)| match source? {
            MapSource::File(path) => Some(path),
            MapSource::Checker(_) => None,
        });
        self.object.iter().filter_map(|object| object.model.as_ref()).chain(textures)
    }

    fn paths_mut(&mut self) -> impl Iterator<Item = &mut PathBuf> {
        self.object.iter_mut().flat_map(|object| object.model.iter_mut().chain(object.material.paths_mut()))
    }

    /// Everything that can be checked without reading another file. `written` is the text's own tree, if it is known.
    fn check(&self, written: Option<&toml::Value>) -> Result<(), Fault> {
        numbers::check(self, written)?;
        self.image.check().within("image")?;
        self.camera.check().within("camera")?;
        self.render.check().within("render")?;
        self.motion.check().within("motion")?;
        for (index, light) in self.light.iter().enumerate() {
            light.check().within(index).within("light")?;
        }
        let mut copies: usize = 0;
        for (index, object) in self.object.iter().enumerate() {
            copies = copies.saturating_add(object.copy_count());
            let is_within_limit = Cause::check_limit(copies, MAX_COPIES, "copies").within("grid");
            object.check().and(is_within_limit).within(index).within("object")?;
        }
        Ok(())
    }
}
