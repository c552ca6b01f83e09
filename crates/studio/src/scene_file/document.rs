//! A whole scene file: reading, checking and writing it.

use std::path::{Path, PathBuf};

use glam::{Vec3, Vec4};
use rastile_formats::{Cause, Error, files, limits::MAX_COPIES};
use serde::{Deserialize, Serialize};

use super::{
    CameraTable, EnvironmentTable, Fault, ImageTable, KeylessOverrides, LightTable, MotionTable, ObjectTable, Posing,
    RenderTable, Within,
    fault::{SourceText, check_numbers},
    spelling::is_default,
};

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
    /// `[environment]`
    #[serde(skip_serializing_if = "is_default")]
    pub environment: EnvironmentTable,
    /// Each `[[light]]`. With none and no environment, the scene stands in [the studio](crate::studio_lighting).
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub light: Vec<LightTable>,
    /// Each `[[object]]`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub object: Vec<ObjectTable>,
    /// `[motion]`
    #[serde(skip_serializing_if = "is_default")]
    pub motion: MotionTable,
    #[serde(skip)]
    pub(crate) overrides: KeylessOverrides,
    /// Loading writes it into the tables.
    #[serde(skip)]
    pub(super) posing: Posing,
    #[serde(skip)]
    pub(super) source: SourceText,
}

impl SceneFile {
    /// Reads a `.toml` file. Any other is taken for a model, and gives [the scene of that](Self::of_model).
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        if files::ending(path) != "toml" {
            return Ok(Self::of_model(path));
        }
        let bytes = files::read(path).map_err(|error| Cause::Io(error).at(path))?;
        // TOML has no bare CR, so one can only be meant as the end of a line.
        let text = String::from_utf8_lossy(&files::decoded(bytes)).replace("\r\n", "\n").replace('\r', "\n");
        if text.trim().is_empty() {
            return Err(Cause::invalid("the scene file is empty").at(path));
        }
        Self::from_source(SourceText { file: Some(path.to_owned()), text }, path.parent().unwrap_or(path))
    }

    /// Reads and checks a scene file's text. Its paths are relative to `folder`.
    pub fn parse(text: &str, folder: impl AsRef<Path>) -> Result<Self, Error> {
        Self::from_source(SourceText { file: None, text: text.to_owned() }, folder.as_ref())
    }

    fn from_source(source: SourceText, folder: &Path) -> Result<Self, Error> {
        let mut file: Self = toml::from_str(&source.text).map_err(|error| source.syntax_error(&error))?;
        let written = toml::from_str(&source.text).map_err(|error| source.syntax_error(&error))?;
        file.check(Some(&written)).map_err(|fault| source.error(fault))?;
        file.paths_mut().for_each(|path| *path = folder.join(&*path));
        Ok(Self { source, ..file })
    }

    /// A model alone, framed and lit, with a contact shadow on a backdrop that darkens towards its top.
    pub fn of_model(path: impl Into<PathBuf>) -> Self {
        const BACKDROP: Vec4 = Vec4::new(0.5, 0.525, 0.57, 1.0);
        const BACKDROP_TOP: Vec3 = Vec3::new(0.25, 0.28, 0.335);
        let mut file = Self::default();
        (file.image.background, file.image.background_top) = (Some(BACKDROP), Some(BACKDROP_TOP));
        file.render = RenderTable {
            ground: Some(true),
            polish: Some(true),
            eye_dome: Some(true),
            ambient_occlusion: Some(true),
            shadows: Some(false),
            ..file.render
        };
        let model = file.source.file.insert(path.into()).clone();
        Self { object: vec![ObjectTable { model: Some(model), ..ObjectTable::default() }], ..file }
    }

    /// The built-in scene that `rastile` shows when it is given no input.
    pub fn demo() -> Self {
        Self::parse(include_str!("../../scenes/demo.toml"), "").expect("the demo is a valid scene")
    }

    /// The same file with its models posed so. Loading it writes that into the tables of [`LoadedScene::file`](super::LoadedScene::file).
    #[must_use]
    pub fn posed(mut self, posing: &Posing) -> Self {
        self.motion.time = posing.time.or(self.motion.time);
        Self { posing: posing.clone(), ..self }
    }

    /// The same file, in which each model plays its first animation unless something else is chosen to move.
    #[must_use]
    pub fn animated(mut self) -> Self {
        self.overrides.plays_first = true;
        self
    }

    /// Whether an object may turn out to have an animation or poses, once the file is loaded.
    pub(crate) fn may_move(&self) -> bool {
        let is_asked_for = self.overrides.plays_first || self.posing.animation.is_some() || self.posing.time.is_some();
        self.object.iter().any(|table| {
            let may_be_animated = table.model.as_deref().is_some_and(may_hold_animations);
            table.animation.is_some() || !table.poses.is_empty() || is_asked_for && may_be_animated
        })
    }

    /// The scene file or the model that was opened, if this came from one.
    pub fn path(&self) -> Option<&Path> {
        self.source.file.as_deref()
    }

    /// The text of a file that gives the same scene wherever it is saved. It fails if a path is not Unicode.
    pub fn to_toml(&self) -> Result<String, Error> {
        let mut portable = self.clone();
        for path in portable.paths_mut() {
            *path = path.canonicalize().or_else(|_| std::path::absolute(&*path)).map_err(Cause::Io)?;
        }
        Ok(toml::to_string(&portable).map_err(Cause::invalid)?)
    }

    /// The models, the textures and the environment that the tables name, whether or not they exist.
    pub fn named_files(&self) -> impl Iterator<Item = &PathBuf> {
        let textures =
            self.object.iter().flat_map(|object| object.material.maps()).filter_map(|(_, map, _)| map?.file());
        self.object.iter().filter_map(|object| object.model.as_ref()).chain(textures).chain(self.environment.file())
    }

    fn paths_mut(&mut self) -> impl Iterator<Item = &mut PathBuf> {
        let of_objects =
            self.object.iter_mut().flat_map(|object| object.model.iter_mut().chain(object.material.paths_mut()));
        of_objects.chain(self.environment.file_mut())
    }

    /// Everything that can be checked without reading another file. `written` is the text's own tree, if it is known.
    pub(super) fn check(&self, written: Option<&toml::Value>) -> Result<(), Fault> {
        // Only a path that is not Unicode has no TOML form.
        let mut understood = self.clone();
        understood.paths_mut().for_each(|path| *path = PathBuf::new());
        check_numbers("", &toml::Value::try_from(understood).map_err(Cause::invalid)?, written)?;
        self.image.check().within("image")?;
        self.camera.check().within("camera")?;
        self.render.check().within("render")?;
        self.environment.check().within("environment")?;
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

/// The formats that are named here have no animations, so such a file need not be read to find that out.
fn may_hold_animations(model: &Path) -> bool {
    !matches!(files::ending(model).as_str(), "obj" | "stl" | "ply" | "3mf" | "off" | "xyz")
}
