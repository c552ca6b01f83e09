//! A scene file's tables, for a program that keeps its own objects and changes them between frames.

use std::sync::Arc;

use glam::DVec3;
use rastile_formats::{AssetCache, Cause, Error, LoadedModel, origin::Rescaling};
use rastile_scene::{Camera, Model, Scene, Texture, TextureError, TextureKind};

use super::{
    AnimationChoice, CameraTable, Fault, MaterialTable, PartTable, Within, articulation::Articulation,
    fault::SourceText, require,
};

/// A `material` table with its textures, ready to be applied to any model.
#[derive(Clone, Debug)]
pub struct Restyling {
    table: MaterialTable,
    textures: [Option<Arc<Texture>>; 4],
}

impl Restyling {
    /// Checks the table and reads its maps. `given` may supply the texture for a map's key instead.
    pub fn new(
        table: MaterialTable,
        cache: &AssetCache,
        given: impl Fn(&str, TextureKind) -> Result<Option<Texture>, TextureError>,
    ) -> Result<Self, Error> {
        table.check().map_err(error)?;
        let mut textures: [Option<Arc<Texture>>; 4] = Default::default();
        for (texture, (key, source, kind)) in textures.iter_mut().zip(table.maps()) {
            *texture = match given(key, kind).map_err(|error| Cause::Invalid(format!("`{key}`: {error}")))? {
                Some(given) => Some(Arc::new(given)),
                None => source.map(|source| source.texture(kind, cache)).transpose().map_err(error)?,
            };
        }
        Ok(Self { table, textures })
    }

    /// The model with the table's properties in each of its materials.
    pub fn applied_to(&self, model: &Model) -> Model {
        model.map_materials(|material| self.table.applied_to(material, &self.textures))
    }
}

/// A model at one moment of an animation, with its parts changed, as an `[[object]]` with those keys shows it.
pub fn posed_model(
    content: &LoadedModel,
    animation: Option<&AnimationChoice>,
    parts: &[PartTable],
    seconds: f64,
) -> Result<Model, Error> {
    let checked =
        parts.iter().try_for_each(PartTable::check).and(require(seconds >= 0.0, "time", "must not be negative"));
    let articulation = checked.and_then(|()| Articulation::new(&content.rig, animation, parts));
    Ok(articulation.map_err(error)?.model_at(seconds))
}

impl CameraTable {
    /// The camera of a table that gives its `eye` and `target`, and so needs no scene.
    pub fn placed(&self) -> Result<Camera, Error> {
        let checked = self.check().and(require(self.eye.and(self.target).is_some(), "eye", "or `target` is missing"));
        let up = self.up.unwrap_or(glam::Vec3::Y);
        let camera =
            |()| self.camera(&Scene::default(), Rescaling::from_origin(DVec3::ZERO), up, glam::UVec2::ONE, &[]);
        checked.and_then(camera).map_err(error)
    }

    /// Checks a table that is to frame a scene.
    pub(crate) fn check_framing(&self) -> Result<(), Error> {
        let rule = "or `use` cannot be given for a camera that frames the scene";
        self.check().and(require(self.frames_scene(), "eye", rule)).within("camera").map_err(error)
    }
}

fn error(fault: Fault) -> Error {
    SourceText::default().error(fault)
}
