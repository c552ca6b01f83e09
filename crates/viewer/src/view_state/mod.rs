//! A loaded file plus all that the user has changed.
//!
//! The changes are written into a copy of the file's tables, and the objects on the screen are built from that copy. So
//! the scene file that is printed draws the same picture.

pub(crate) mod grid;
mod modes;
mod pose;

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

pub(crate) use modes::{Mode, Modes};
pub(crate) use pose::ObjectPose;
use rastile::{
    Camera, Edges, Environment, Light, Scene, Shot,
    formats::{
        LoadedScene, SceneFile,
        scene_file::{CameraTable, LightTable},
    },
    glam::{UVec2, Vec3},
    studio::{self, Overrides},
};

/// Names a part: the meshes on one node of one `[[object]]`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct PartKey {
    /// The object's position in the file.
    pub(crate) entry: usize,
    pub(crate) node: u32,
}

/// Everything that decides a picture. It is cheap to copy and to compare.
#[derive(Clone, Debug)]
pub(crate) struct ViewState {
    pub(crate) loaded: Arc<LoadedScene>,
    pub(crate) camera: Camera,
    pub(crate) size: UVec2,
    pub(crate) modes: Modes,
    /// The pose of each `[[object]]` that was moved, by its position in the file.
    pub(crate) poses: BTreeMap<usize, ObjectPose>,
    /// The degrees by which the lights have turned about the scene's own camera target.
    pub(crate) light_turn: f32,
    /// How long the objects' animations and poses have played.
    pub(crate) seconds: f64,
    pub(crate) hidden: Arc<BTreeSet<PartKey>>,
    /// The camera whose culling is shown.
    pub(crate) frozen: Option<Camera>,
}

impl PartialEq for ViewState {
    fn eq(&self, other: &Self) -> bool {
        let view = |state: &Self| (state.camera, state.size, state.modes.view, state.frozen, state.light_turn);
        self.has_objects_of(other) && view(self) == view(other)
    }
}

impl ViewState {
    /// The file as it was loaded, in a window of `size`.
    pub(crate) fn new(loaded: Arc<LoadedScene>, size: UVec2) -> Self {
        Self {
            camera: loaded.shot.camera,
            loaded,
            size,
            modes: Modes::default(),
            poses: BTreeMap::new(),
            light_turn: 0.0,
            seconds: 0.0,
            hidden: Arc::default(),
            frozen: None,
        }
    }

    pub(crate) fn shot(&self) -> Shot {
        let samples = self.modes.overrides.samples.unwrap_or(self.loaded.shot.samples);
        Shot { camera: self.camera, size: self.size, samples }
    }

    /// Whether the count of samples is only the default, which no key, flag or file asked for.
    pub(crate) fn allows_drafts(&self) -> bool {
        let is_chosen = self.modes.overrides.samples.is_some() || self.loaded.file.image.samples.is_some();
        self.shows_colors() && !is_chosen
    }

    /// Whether the picture is no debug view.
    pub(crate) fn shows_colors(&self) -> bool {
        self.modes.view.is_none() && self.frozen.is_none()
    }

    /// Whether a grid lies under the scene. It would be in the way of a debug view.
    pub(crate) fn has_grid(&self) -> bool {
        self.modes.shows_grid && self.shows_colors()
    }

    /// The same state without a wireframe or a grid, for finding the surface under the pointer.
    pub(crate) fn solid(&self) -> Self {
        let mut solid = self.clone();
        solid.modes.overrides.edges = Some(Edges::Hidden);
        solid.modes.shows_grid = false;
        solid
    }

    /// The file's objects in their poses and modes, with no lights and no ground.
    pub(crate) fn objects(&self) -> Scene {
        self.loaded.rearranged(&self.scene_file())
    }

    /// What a camera should frame, and a ground lie under, if the objects move: the room that they take in all frames.
    pub(crate) fn sweep(&self) -> Option<Scene> {
        self.loaded.rearranged_sweep(&self.scene_file())
    }

    /// The moment that the objects show.
    pub(crate) fn time(&self) -> f64 {
        self.loaded.file.motion.time.unwrap_or(0.0) + self.seconds
    }

    fn has_objects_of(&self, other: &Self) -> bool {
        let changes = |state: &Self| (state.modes.section, state.has_grid(), state.ground_normal(), state.seconds);
        let is_same_model = Arc::ptr_eq(&self.loaded, &other.loaded) && self.modes.overrides == other.modes.overrides;
        is_same_model && self.poses == other.poses && self.hidden == other.hidden && changes(self) == changes(other)
    }

    /// Which way the ground faces, if there is one. A scene file takes it from the camera's `up`.
    fn ground_normal(&self) -> Option<Vec3> {
        /// Under this cosine the camera counts as rolled, and the ground does not roll with it.
        const UPRIGHT: f32 = 0.9999;
        let is_upright = self.loaded.up.normalize_or_zero().dot(self.camera.up.normalize_or_zero()) > UPRIGHT;
        (self.loaded.file.render.ground == Some(true)).then_some(if is_upright {
            self.camera.up
        } else {
            self.loaded.up
        })
    }

    fn lights(&self) -> Vec<Light> {
        let LoadedScene { scene, shot, up, .. } = &*self.loaded;
        let switched = self.modes.overrides.shadows.map(|shadows| self.loaded.lights_with_shadows(shadows));
        let turned = |light: &Light| light.orbited(shot.camera.target, *up, self.light_turn);
        switched.as_ref().unwrap_or(&scene.lights).iter().map(turned).collect()
    }

    fn environment(&self) -> Option<Environment> {
        let own = self.loaded.scene.environment.clone()?;
        let background = self.modes.overrides.environment.background.unwrap_or(own.background);
        Some(Environment { rotation: own.rotation + self.light_turn, background, ..own })
    }

    /// A scene file whose first frame is this picture.
    pub(crate) fn scene_file(&self) -> SceneFile {
        let loaded = &self.loaded;
        let Shot { size, samples, .. } = self.shot();
        // The lights are written out one by one, each with its shadow or without.
        let overrides =
            Overrides { size: Some(size), samples: Some(samples), shadows: None, ..self.modes.overrides.clone() };
        let mut file = loaded.file.clone().with(&overrides);
        file.motion.time = Some(self.time()).filter(|_| self.seconds != 0.0).or(file.motion.time);
        file.camera = CameraTable::of(&self.camera, loaded.origin);
        file.light = self.lights().iter().map(|light| LightTable::of(light, loaded.origin)).collect();
        file.environment = self.environment().map(|own| loaded.file.environment.placed_as(&own)).unwrap_or_default();
        file.render.section = self.modes.section(loaded);
        for part in self.hidden.iter() {
            file.object[part.entry].hidden_nodes.insert(part.node);
        }
        (file.render.model_lights, file.render.shadows) = (None, None);
        // Normalising again would undo the moves, so its effect is written into every table.
        let rewrites_all = file.render.normalize.take_if(|_| !self.poses.is_empty()) == Some(true);
        for (entry, table) in file.object.iter_mut().enumerate() {
            if let Some(pose) = self.poses.get(&entry).copied().or(rewrites_all.then(ObjectPose::default)) {
                pose.write_to(table, loaded, entry);
            }
        }
        file
    }
}

/// Keeps the scene of the last state, since most frames move nothing but the camera.
#[derive(Default)]
pub(crate) struct SceneCache(Option<(ViewState, Scene)>);

impl SceneCache {
    pub(crate) fn set(&mut self, state: &ViewState) -> &Scene {
        self.0.take_if(|(last, _)| !state.has_objects_of(last));
        let (_, scene) = self.0.get_or_insert_with(|| {
            let mut scene = state.objects();
            (scene.lights, scene.environment) = (state.lights(), state.environment());
            if let Some(up) = state.ground_normal() {
                scene.objects.push(studio::ground_under(&scene, state.sweep().as_ref().unwrap_or(&scene), up));
            }
            scene.objects.extend(state.has_grid().then(|| grid::under(state.loaded.bounds, state.loaded.up)).flatten());
            (state.clone(), scene)
        });
        (scene.lights, scene.environment) = (state.lights(), state.environment());
        scene
    }
}
