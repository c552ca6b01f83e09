//! A scene at one moment: its stage, and its models in their places.

use std::sync::Arc;

use numpy::PyReadonlyArrayDyn;
use pyo3::prelude::*;
use rastile::{
    Object, ObjectLabel, Shot,
    formats::{AssetCache, SceneFile},
    glam::{DAffine3, DMat4, DVec3},
    studio::{self, Views},
};

use crate::{
    camera::{Camera, checked_size},
    errors::{Failure, from_json},
    models::Model,
    targets::grouped,
    threads::in_pool,
};

/// A 4×4 matrix, as NumPy lays it out.
pub(crate) type Rows = [[f64; 4]; 4];

/// A scene's settings and lights.
#[pyclass(frozen, module = "rastile._native")]
pub(crate) struct Stage {
    stage: studio::Stage,
    /// Spares the next stage of the same scene the reading of its files.
    cache: Arc<AssetCache>,
}

#[pymethods]
impl Stage {
    /// `tables` is the JSON of a scene file that has no objects.
    #[new]
    fn new(py: Python, tables: &str, earlier: Option<&Self>) -> PyResult<Self> {
        let cache = earlier.map_or_else(Arc::default, |earlier| earlier.cache.clone());
        in_pool(py, || Ok(Self { stage: studio::Stage::new(&from_json::<SceneFile>(tables)?, &cache)?, cache }))
    }
}

#[pyclass(frozen, module = "rastile._native")]
pub(crate) struct Scene {
    stage: Py<Stage>,
    objects: Vec<Object>,
    origins: Vec<DVec3>,
    pub(crate) labels: Vec<ObjectLabel>,
}

#[pymethods]
impl Scene {
    #[new]
    fn new(
        stage: Py<Stage>,
        models: Vec<PyRef<Model>>,
        poses: PyReadonlyArrayDyn<f64>,
        classes: Vec<u32>,
    ) -> PyResult<Self> {
        let object = |(model, pose): (&PyRef<Model>, _)| Object {
            model: model.model.clone(),
            transform: transform(pose, model.origin),
        };
        let label = |(model, class): (&PyRef<Model>, u32)| ObjectLabel { class, origin: model.origin.as_vec3() };
        Ok(Self {
            stage,
            objects: models.iter().zip(grouped(&poses)?).map(object).collect(),
            origins: models.iter().map(|model| model.origin).collect(),
            labels: models.iter().zip(classes).map(label).collect(),
        })
    }

    /// The least and the greatest corner of the box around the objects, if they have any parts.
    fn bounds(&self) -> Option<[[f32; 3]; 2]> {
        let bounds: rastile::Bounds = self.objects.iter().map(Object::bounds).collect();
        (!bounds.is_empty()).then_some([bounds.min.into(), bounds.max.into()])
    }

    /// Cameras that frame the objects. `table` is the JSON of a `[camera]` without an eye. There is one, or a turntable
    /// of them, or views by their count, seed and hemisphere.
    fn cameras(
        &self,
        py: Python,
        table: &str,
        size: [u32; 2],
        turntable: Option<u32>,
        views: Option<(u32, u64, bool)>,
    ) -> PyResult<Vec<Camera>> {
        let views = views.map(|(count, seed, hemisphere)| Views { count, seed, hemisphere });
        let sequence = turntable.map(studio::Sequence::Turntable).or(views.map(studio::Sequence::Views));
        in_pool(py, || {
            let (stage, size) = (&self.stage.get().stage, checked_size(size)?);
            let cameras = stage.cameras(&self.objects, &from_json(table)?, size, &sequence.unwrap_or_default());
            let cameras = cameras.map_err(Failure::from)?.into_iter();
            Ok(cameras.map(|camera| Camera(Shot::new(camera, size.x, size.y))).collect())
        })
    }
}

impl Scene {
    /// The library's scene as a camera sees it, with some objects, by their positions in the list, in other poses.
    pub(crate) fn seen_from<'a>(
        &self,
        camera: &rastile::Camera,
        moved: impl IntoIterator<Item = (&'a usize, &'a Rows)>,
    ) -> rastile::Scene {
        let mut objects = self.objects.clone();
        for (&index, pose) in moved {
            objects[index].transform = transform(pose, self.origins[index]);
        }
        self.stage.get().stage.scene(objects, camera)
    }
}

/// A pose applies to the file's own coordinates, so it first puts a recentred model back.
fn transform(pose: &Rows, origin: DVec3) -> rastile::glam::Affine3A {
    (DAffine3::from_mat4(DMat4::from_cols_array_2d(pose).transpose()) * DAffine3::from_translation(origin))
        .as_affine3a()
}
