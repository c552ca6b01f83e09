//! Settings that win over a scene file's own: the command's picture flags, and the viewer's modes.

use glam::{UVec2, Vec3, Vec4};
use rastile_formats::{Place, Problem, Warning};
use rastile_math::grid::Samples;
use rastile_scene::{Cull, Edges, Filter, Framing, Scene, Shading, ToneMapping};

use crate::{
    Error,
    scene_file::{CameraOverrides, CameraTable, EnvironmentTable, KeylessOverrides, LoadedScene, SceneFile},
    section::Section,
};

/// Settings that win over a scene file's own, and over its models' materials. What is left at its default changes
/// nothing. Colours are linear.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Overrides {
    /// Width and height in pixels.
    pub size: Option<UVec2>,
    /// Samples in each pixel.
    pub samples: Option<Samples>,
    /// The colour and the alpha behind everything.
    pub background: Option<Vec4>,
    /// Makes the background transparent.
    pub no_background: bool,
    /// Every object's colour, which multiplies its textures and vertex colours. An alpha under 1 is its opacity.
    pub color: Option<Vec4>,
    /// How metallic every material is, which makes it physical.
    pub metallic: Option<f32>,
    /// How rough every material is, which makes it physical.
    pub roughness: Option<f32>,
    /// Which of its sets of materials every model has.
    pub variant: Option<String>,
    /// The light from all around. Each key that is given wins.
    pub environment: EnvironmentTable,
    /// Whether creases are darkened.
    pub ambient_occlusion: Option<bool>,
    /// Multiplies the light.
    pub exposure: Option<f32>,
    /// How bright light is brought into range.
    pub tone_mapping: Option<ToneMapping>,
    /// The lighting model of every material.
    pub shading: Option<Shading>,
    /// Which faces of every material are left out.
    pub cull: Option<Cull>,
    /// How the texels of every map are mixed.
    pub texture_filter: Option<Filter>,
    /// `true` gives the first light a shadow if no light has one. `false` removes every shadow, and so the ground.
    pub shadows: Option<bool>,
    /// Whether there is an invisible floor that catches shadows.
    pub ground: Option<bool>,
    /// Adds the lights in the models' own files.
    pub model_lights: bool,
    /// Whether the edges of polygons are drawn.
    pub edges: Option<Edges>,
    /// The colour of those edges.
    pub edge_color: Option<Vec3>,
    /// The width of lines and edges, in pixels.
    pub line_width: Option<f32>,
    /// The side of points, in pixels.
    pub point_size: Option<f32>,
    /// Scales and moves the scene into a unit cube around the origin, together with its camera and lights.
    pub normalize: bool,
    /// A plane that cuts one side of the scene away.
    pub section: Option<Section>,
    /// Where the camera is, and its lens.
    pub camera: CameraOverrides,
}

impl SceneFile {
    /// The same file with `overrides` written into its tables. Their values are checked when it is loaded.
    ///
    /// Three of them have no key, and so are not [written](Self::to_toml): the camera's `distance`, that `shadows` adds
    /// a shadow, and that `normalize` takes the camera and the lights along.
    #[must_use]
    pub fn with(mut self, overrides: &Overrides) -> Self {
        let image = &mut self.image;
        let clear =
            overrides.no_background.then(|| image.background.unwrap_or(Scene::default().background).with_w(0.0));
        image.background = overrides.background.or(clear).or(image.background);
        image.background_top = image.background_top.filter(|_| overrides.background.or(clear).is_none());
        image.size = overrides.size.or(image.size);
        image.samples = overrides.samples.map(|samples| samples as u32).or(image.samples);
        self.overrides = KeylessOverrides {
            has_fixed_size: self.overrides.has_fixed_size || overrides.size.is_some(),
            needs_shadow: self.overrides.needs_shadow || overrides.shadows == Some(true),
            normalizes_view: self.overrides.normalizes_view
                || overrides.normalize && self.render.normalize != Some(true),
            camera: if overrides.camera == CameraOverrides::default() {
                self.overrides.camera
            } else {
                overrides.camera
            },
            ..self.overrides
        };

        let hides_environment = overrides.background.is_some() || overrides.no_background;
        self.environment.background = self.environment.background.filter(|_| !hides_environment);
        self.environment = self.environment.with(&overrides.environment);
        let render = &mut self.render;
        render.ambient_occlusion = overrides.ambient_occlusion.or(render.ambient_occlusion);
        render.exposure = overrides.exposure.or(render.exposure);
        render.tone_mapping = overrides.tone_mapping.or(render.tone_mapping);
        render.shading = overrides.shading.or(render.shading);
        render.cull = overrides.cull.or(render.cull);
        render.texture_filter = overrides.texture_filter.or(render.texture_filter);
        render.edges = overrides.edges.or(render.edges);
        render.edge_color = overrides.edge_color.or(render.edge_color);
        render.line_width = overrides.line_width.or(render.line_width);
        render.point_size = overrides.point_size.or(render.point_size);
        render.shadows = overrides.shadows.or(render.shadows);
        render.ground = overrides.ground.or(overrides.shadows.filter(|&shadows| !shadows)).or(render.ground);
        render.model_lights = overrides.model_lights.then_some(true).or(render.model_lights);
        render.normalize = overrides.normalize.then_some(true).or(render.normalize);
        render.section = overrides.section.or(render.section);

        // `[render]` only gives defaults, so an override must also go to the materials to win over a model's choices.
        for material in self.object.iter_mut().map(|object| &mut object.material) {
            material.diffuse = overrides.color.map(Vec4::truncate).or(material.diffuse);
            material.opacity = overrides.color.map(|color| color.w).filter(|&alpha| alpha < 1.0).or(material.opacity);
            material.metallic = overrides.metallic.or(material.metallic);
            material.roughness = overrides.roughness.or(material.roughness);
            material.shading = overrides.shading.or(material.shading);
            material.cull = overrides.cull.or(material.cull);
            material.texture_filter = overrides.texture_filter.or(material.texture_filter);
        }
        for object in self.object.iter_mut().filter(|object| object.model.is_some()) {
            object.variant = overrides.variant.clone().or(object.variant.take());
        }
        overrides.camera.apply(&mut self.camera);
        self
    }
}

impl Overrides {
    /// Refuses the overrides that would change nothing in a scene that was loaded with them, and warns of those that
    /// ask for something which its model lacks.
    pub fn check_effect(&self, loaded: &LoadedScene) -> Result<Option<Warning>, Error> {
        let LoadedScene { file, scene, .. } = loaded;
        let CameraOverrides { fov, fill, distance, .. } = self.camera;
        let is_perspective = loaded.shot.camera.projection.is_perspective();
        let rule = "the distance and the fill both say how far away a perspective camera is: give one";
        Error::check(distance.is_none() || fill.is_none() || !is_perspective, rule)?;
        let rule = "an orthographic camera that frames the scene has no angle of view: use the fill";
        Error::check(fov.is_none() || is_perspective || !file.camera.frames_scene(), rule)?;
        let rule = "an edge colour needs edges or a wireframe";
        Error::check(self.edge_color.is_none() || scene.edges != Edges::Hidden, rule)?;
        let rule = "the ground shows only shadows, and no light throws one: turn shadows on";
        let has_shadows = scene.environment.is_some() || scene.lights.iter().any(|light| light.shadow.is_some());
        Error::check(self.ground != Some(true) || has_shadows, rule)?;
        let rule = "shadows need a light, and an environment throws none: add a light in a scene file";
        Error::check(self.shadows != Some(true) || !scene.lights.is_empty(), rule)?;
        let has_model = file.object.iter().any(|object| object.model.is_some());
        Error::check(self.variant.is_none() || has_model, "only a model has variants, and the scene has none")?;
        let lacks_lights = self.model_lights && loaded.has_studio_lights;
        let place = file.path().map_or(Place::default(), Place::from);
        Ok(lacks_lights
            .then(|| Warning::new(Problem::NoEffect, place, "there are no lights of the model's own to use")))
    }
}

impl CameraOverrides {
    fn apply(&self, camera: &mut CameraTable) {
        if self.model_camera.is_some() {
            *camera = CameraTable { model_camera: self.model_camera, ..CameraTable::default() };
        }
        camera.up = self.up.or(camera.up);
        if self.azimuth.or(self.elevation).or(self.fill).is_some() {
            self.place(camera);
        }
        if self.fov.is_some() {
            (camera.fov, camera.height, camera.sides, camera.orthographic) = (self.fov, None, None, None);
        }
        if self.fov.is_some() || self.orthographic {
            (camera.frustum, camera.intrinsics) = (None, None);
        }
        camera.orthographic = self.orthographic.then_some(true).or(camera.orthographic);
    }

    fn place(&self, camera: &mut CameraTable) {
        /// No camera can look along its own `up`, so a swing stops short of the poles, by enough degrees that rounding
        /// the eye does not roll the picture.
        const STEEPEST_SWING: f32 = 89.9;
        let up = camera.up.unwrap_or(Vec3::Y);
        let sight = camera.eye.zip(camera.target);
        let own = sight.map(|(eye, target)| Framing::looking_from((eye - target).normalize().as_vec3(), up));
        let azimuth = self.azimuth.or(own.map(|own| own.azimuth)).or(camera.azimuth);
        let elevation = self.elevation.or(own.map(|own| own.elevation)).or(camera.elevation);
        if let (Some((eye, target)), Some((azimuth, elevation)), None) = (sight, azimuth.zip(elevation), self.fill) {
            let elevation = elevation.clamp(-STEEPEST_SWING, STEEPEST_SWING);
            let to_eye = Framing { azimuth, elevation, up, ..Framing::default() }.to_eye();
            camera.eye = Some(target + to_eye.as_dvec3() * eye.distance(target));
            return;
        }
        // The near and far planes of a placed camera would cut the scene when it is seen from anywhere else.
        let was_framing = camera.frames_scene();
        let is_parallel = camera.height.is_some() || camera.sides.is_some();
        *camera = CameraTable {
            azimuth,
            elevation,
            up: camera.up,
            fill: self.fill.or(camera.fill),
            fov: camera.fov,
            orthographic: is_parallel.then_some(true).or(camera.orthographic),
            near: camera.near.filter(|_| was_framing),
            far: camera.far.filter(|_| was_framing),
            ..CameraTable::default()
        };
    }
}
