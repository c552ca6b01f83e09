//! Cameras, each with the size of its picture.

use pyo3::prelude::*;
use rastile::{
    Bounds, Shot,
    formats::scene_file::CameraTable,
    glam::{DMat4, DVec3, UVec2},
    is_valid_size, studio,
};

use crate::errors::{Failure, from_json};

#[pyclass(frozen, module = "rastile._native")]
pub(crate) struct Camera(pub(crate) Shot);

#[pymethods]
impl Camera {
    /// `table` is the JSON of a scene file's `[camera]`. If there is a pose, as rows, it replaces the table's own.
    #[new]
    fn new(table: &str, size: [u32; 2], camera_to_world: Option<[[f64; 4]; 4]>) -> PyResult<Self> {
        let mut camera = from_json::<CameraTable>(table)?.placed().map_err(Failure::from)?;
        if let Some(rows) = camera_to_world {
            camera = studio::posed_camera(camera, &DMat4::from_cols_array_2d(&rows).transpose(), 1.0);
        }
        camera.view(checked_size(size)?, Bounds::EMPTY).map_err(Failure::value)?;
        Ok(Self(Shot::new(camera, size[0], size[1])))
    }

    /// The JSON of the table that gives this camera.
    fn table(&self) -> PyResult<String> {
        Ok(serde_json::to_string(&CameraTable::of(&self.0.camera, DVec3::ZERO)).map_err(Failure::value)?)
    }

    fn size(&self) -> (u32, u32) {
        self.0.size.into()
    }

    /// OpenCV's fx, fy, cx and cy.
    fn intrinsics(&self) -> [f64; 4] {
        let lens = self.0.camera.projection.intrinsics(self.0.size);
        [lens.focal.x, lens.focal.y, lens.center.x - 0.5, lens.center.y - 0.5]
    }

    fn camera_to_world(&self) -> [[f64; 4]; 4] {
        self.0.camera.world_from_camera().transpose().to_cols_array_2d()
    }
}

pub(crate) fn checked_size(size: [u32; 2]) -> Result<UVec2, Failure> {
    if is_valid_size(size.into()) { Ok(size.into()) } else { Err(rastile::Error::Size(size[0], size[1]).into()) }
}
