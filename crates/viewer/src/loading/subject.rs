//! A file that has loaded. It never changes, so all threads share it.

use std::path::{Path, PathBuf};

use rastile::{
    Camera, Object,
    formats::{AssetCache, Error, LoadedScene, SceneFile},
    glam::{DVec3, UVec2},
};

#[derive(Debug)]
pub(crate) struct Subject {
    /// `None` for the demo.
    pub(crate) path: Option<PathBuf>,
    pub(crate) file: SceneFile,
    /// With every shadow and without the ground, whatever the file says: both come and go while it is viewed.
    pub(crate) loaded: LoadedScene,
    pub(crate) hides_shadows: bool,
    pub(crate) has_ground: bool,
    /// The size that speeds and limits follow. It is never zero.
    pub(crate) radius: f32,
}

/// Each load is a subject of its own.
impl PartialEq for Subject {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Subject {
    pub(crate) fn load(path: Option<PathBuf>, mut file: SceneFile, cache: &AssetCache) -> Result<Self, Error> {
        let hides_shadows = file.render.shadows.take() == Some(false);
        let mut loaded = file.load(cache)?;
        let own_count = loaded.own_objects().len();
        let has_ground = loaded.scene.objects.len() > own_count;
        loaded.scene.objects.truncate(own_count);
        let radius = Some(loaded.scene.bounds().radius()).filter(|radius| radius.is_normal()).unwrap_or(1.0);
        Ok(Self { path, file, loaded, hides_shadows, has_ground, radius })
    }

    pub(crate) fn name(&self) -> String {
        name_of(self.path.as_deref())
    }

    /// The file's camera. One that frames the scene is fitted to a window of `size`.
    pub(crate) fn home_camera(&self, size: UVec2) -> Camera {
        let (table, LoadedScene { scene, shot, up, .. }) = (&self.file.camera, &self.loaded);
        if table.frames_scene() && size != shot.size { table.framed_camera(scene, *up, size) } else { shot.camera }
    }

    /// Whether it is framed about another upward direction than `earlier`, so that no view of that one suits it.
    pub(crate) fn is_turned_from(&self, earlier: &Self) -> bool {
        self.file.camera.frames_scene() && self.loaded.up != earlier.loaded.up
    }

    /// Whether the file, left as it is, has any shadow.
    pub(crate) fn shows_shadows(&self) -> bool {
        !self.hides_shadows && self.loaded.scene.lights.iter().any(|light| light.shadow.is_some())
    }

    /// The scale and the offset that take an object's point in the file to the scene.
    pub(crate) fn scene_from_file(&self) -> (f64, DVec3) {
        self.loaded.normalization.unwrap_or((1.0, -self.loaded.origin))
    }

    /// How many `[[object]]` tables there are.
    pub(crate) fn entry_count(&self) -> usize {
        self.file.object.len()
    }

    /// The objects that one table made. There is at least one.
    pub(crate) fn copies(&self, entry: usize) -> &[Object] {
        &self.loaded.scene.objects[self.loaded.entries[entry].clone()]
    }

    pub(crate) fn entry_name(&self, entry: usize) -> String {
        let table = &self.file.object[entry];
        match (&table.model, table.shape) {
            (Some(model), _) => name_of(Some(model)),
            (_, Some(shape)) => format!("{shape:?}").to_lowercase(),
            _ if table.lines.is_some() => "lines".to_owned(),
            _ => "points".to_owned(),
        }
    }
}

/// What an input is called on the screen.
pub(crate) fn name_of(path: Option<&Path>) -> String {
    path.map_or("demo".into(), |path| path.file_name().unwrap_or(path.as_os_str()).to_string_lossy()).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_framing_camera_keeps_its_planes_in_any_window() {
        let file = SceneFile::parse("camera = { near = 6, far = 7 }\n[[object]]\nshape = 'cube'", "").unwrap();
        let camera = Subject::load(None, file, &AssetCache::default()).unwrap().home_camera(UVec2::new(30, 50));
        assert_eq!((camera.near, camera.far), (Some(6.0), Some(7.0)));
    }
}
