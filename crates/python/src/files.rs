//! The frames that the command would draw of a file, and pictures as files.

use std::path::PathBuf;

use numpy::PyReadonlyArrayDyn;
use pyo3::prelude::*;
use rastile::{
    Edges, Image, Samples,
    formats::scene_file::EnvironmentTable,
    formats::{self, AssetCache, Disk, PictureFormat, SceneFile, scene_file::Keyword},
    glam::{UVec2, Vec3, Vec4},
    studio::{self, AnimationChoice, CameraOverrides, Overrides, Posing, Sequence, Views},
};
use serde::Deserialize;

use crate::{
    camera::Camera,
    errors::{Failure, Outcome, from_json},
    targets::grouped,
    threads::in_pool,
};

/// The command's flags, by their own names.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Flags {
    size: Option<UVec2>,
    samples: Option<u32>,
    background: Option<Vec4>,
    no_background: bool,
    color: Option<Vec4>,
    metallic: Option<f32>,
    roughness: Option<f32>,
    variant: Option<String>,
    environment: Option<PathBuf>,
    environment_intensity: Option<f32>,
    environment_rotation: Option<f32>,
    show_environment: bool,
    ambient_occlusion: Option<bool>,
    exposure: Option<f32>,
    tone_mapping: Option<String>,
    shading: Option<String>,
    cull: Option<String>,
    texture_filter: Option<String>,
    shadows: Option<bool>,
    ground: Option<bool>,
    model_lights: bool,
    wireframe: bool,
    edges: bool,
    edge_color: Option<Vec3>,
    line_width: Option<f32>,
    point_size: Option<f32>,
    normalize: bool,
    up: Option<Vec3>,
    azimuth: Option<f32>,
    elevation: Option<f32>,
    fov: Option<f32>,
    orthographic: bool,
    fill: Option<f32>,
    distance: Option<f32>,
    model_camera: Option<usize>,
    animation: Option<AnimationChoice>,
    time: Option<f64>,
    hide: Vec<String>,
    upright: Option<Vec3>,
    fps: Option<u16>,
    animate: bool,
    turntable: Option<u32>,
    views: Option<u32>,
    seed: u64,
    hemisphere: bool,
    allow_folder: Vec<PathBuf>,
}

impl Flags {
    fn overrides(&self) -> Outcome<Overrides> {
        let &Self { up, azimuth, elevation, fov, orthographic, fill, distance, model_camera, .. } = self;
        let samples = |count| match count {
            1 => Ok(Samples::One),
            4 => Ok(Samples::Four),
            _ => Err(Failure::value("samples must be 1 or 4")),
        };
        Ok(Overrides {
            size: self.size,
            samples: self.samples.map(samples).transpose()?,
            background: self.background,
            no_background: self.no_background,
            color: self.color,
            section: None,
            metallic: self.metallic,
            roughness: self.roughness,
            variant: self.variant.clone(),
            environment: EnvironmentTable {
                map: self.environment.clone(),
                intensity: self.environment_intensity,
                rotation: self.environment_rotation,
                background: self.show_environment.then_some(true),
                ..EnvironmentTable::default()
            },
            ambient_occlusion: self.ambient_occlusion,
            exposure: self.exposure,
            tone_mapping: keyword("tone_mapping", &self.tone_mapping)?,
            shading: keyword("shading", &self.shading)?,
            cull: keyword("cull", &self.cull)?,
            texture_filter: keyword("texture_filter", &self.texture_filter)?,
            shadows: self.shadows,
            ground: self.ground,
            model_lights: self.model_lights,
            edges: self.wireframe.then_some(Edges::Alone).or(self.edges.then_some(Edges::Overlaid)),
            edge_color: self.edge_color,
            line_width: self.line_width,
            point_size: self.point_size,
            normalize: self.normalize,
            camera: CameraOverrides { up, azimuth, elevation, fov, orthographic, fill, distance, model_camera },
        })
    }

    fn sequence(&self) -> Outcome<Sequence> {
        let views = self.views.map(|count| Views { count, seed: self.seed, hemisphere: self.hemisphere });
        let asked = [
            self.animate.then_some(Sequence::Motion),
            self.turntable.map(Sequence::Turntable),
            views.map(Sequence::Views),
        ];
        match &Vec::from_iter(asked.into_iter().flatten())[..] {
            [] => Ok(Sequence::Still),
            [sequence] => Ok(sequence.clone()),
            _ => Err(Failure::value("give only one of animate, turntable and views")),
        }
    }
}

fn keyword<T: Keyword>(name: &str, word: &Option<String>) -> Outcome<Option<T>> {
    word.as_deref().map(T::from_word).transpose().map_err(|refusal| Failure::value(format!("{name}: {refusal}")))
}

#[pyclass(frozen, module = "rastile._native")]
pub(crate) struct Frames(pub(crate) studio::Frames);

#[pymethods]
impl Frames {
    /// `flags` is JSON.
    #[new]
    fn new(py: Python, path: PathBuf, flags: &str) -> PyResult<Self> {
        let flags: Flags = from_json(flags)?;
        let (overrides, sequence) = (flags.overrides()?, flags.sequence()?);
        let posing =
            Posing { animation: flags.animation, time: flags.time, hidden: flags.hide, upright: flags.upright };
        in_pool(py, || {
            let mut file = SceneFile::open(&path)?.with(&overrides).posed(&posing);
            file.motion.fps = flags.fps.or(file.motion.fps);
            if flags.animate && formats::is_model(&path) {
                file = file.animated();
            }
            let mut loaded = file.load(&AssetCache::on(Disk::allowing(&flags.allow_folder)))?;
            loaded.warnings.extend(overrides.check_effect(&loaded)?);
            Ok(Self(studio::Frames::new(loaded, &sequence, None)?))
        })
    }

    fn count(&self) -> usize {
        self.0.iter().len()
    }

    fn camera(&self, frame: u32) -> Camera {
        Camera(self.0.shot(frame))
    }

    fn warnings(&self) -> Vec<String> {
        self.0.loaded().warnings.iter().map(ToString::to_string).collect()
    }
}

fn image(rgba: &PyReadonlyArrayDyn<u8>, size: [u32; 2]) -> Outcome<Image> {
    Image::from_pixels(size.into(), grouped(rgba)?.to_vec()).ok_or(Failure::value("the pixels do not fit the size"))
}

#[pyfunction]
pub(crate) fn save_picture(py: Python, path: PathBuf, rgba: PyReadonlyArrayDyn<u8>, size: [u32; 2]) -> PyResult<()> {
    let image = image(&rgba, size)?;
    in_pool(py, || Ok(image.save(path)?))
}

#[pyfunction]
pub(crate) fn encode_png(py: Python, rgba: PyReadonlyArrayDyn<u8>, size: [u32; 2]) -> PyResult<Vec<u8>> {
    let rgba: &[u8] = grouped(&rgba)?;
    in_pool(py, || Ok(formats::encode_picture(rgba, size.into(), PictureFormat::Png)?))
}
