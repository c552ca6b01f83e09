//! Files and meshes, the materials that restyle them, and the models that they are posed into.

use std::{collections::HashMap, path::PathBuf, sync::Arc};

use numpy::{PyReadonlyArrayDyn, PyUntypedArrayMethods};
use pyo3::prelude::*;
use rastile::{
    Mesh, MeshBuilder, Texture, Vertices,
    formats::{self, AssetCache, Disk, LoadedModel, scene_file::PartTable},
    glam::{DVec3, Vec3, Vec4},
    studio::{AnimationChoice, Restyling, posed_model},
};

use crate::{
    errors::{Failure, Outcome, from_json},
    targets::grouped,
    threads::in_pool,
};

type Floats<'py> = PyReadonlyArrayDyn<'py, f32>;

/// A model as its file or its arrays give it.
#[pyclass(frozen, module = "rastile._native")]
pub(crate) struct Asset(LoadedModel);

#[pymethods]
impl Asset {
    #[staticmethod]
    fn open(py: Python, path: PathBuf, allowed_folders: Vec<PathBuf>) -> PyResult<Self> {
        in_pool(py, || Ok(Self(Disk::allowing(&allowed_folders).load_model(path)?)))
    }

    #[staticmethod]
    fn from_bytes(py: Python, name: PathBuf, bytes: &[u8], files: HashMap<PathBuf, Vec<u8>>) -> PyResult<Self> {
        in_pool(py, || Ok(Self(formats::load_model_from(name, bytes, &files)?)))
    }

    /// A deformable mesh. Each row of `corners` is a triangle or a line, and without them it is a cloud.
    #[staticmethod]
    fn from_arrays(
        py: Python,
        positions: Floats,
        corners: Option<PyReadonlyArrayDyn<u32>>,
        normals: Option<Floats>,
        uvs: Option<Floats>,
        colors: Option<Floats>,
        crease_angle: f32,
    ) -> PyResult<Self> {
        let positions: &[Vec3] = grouped(&positions)?;
        let mut mesh = match &corners {
            Some(corners) if corners.shape().last() == Some(&2) => Mesh::lines(positions).indices(grouped(corners)?),
            Some(corners) => Mesh::triangles(positions).indices(grouped(corners)?),
            None => Mesh::points(positions),
        };
        mesh = with(mesh, normals.as_ref().map(grouped).transpose()?, MeshBuilder::normals);
        mesh = with(mesh, uvs.as_ref().map(grouped).transpose()?, MeshBuilder::uvs);
        mesh = with(mesh, colors.as_ref().map(quads).transpose()?, MeshBuilder::colors);
        let material = if colors.is_some() { rastile::Material::matt(Vec3::ONE) } else { rastile::Material::default() };
        let mesh = mesh.crease_angle(crease_angle).deformable();
        in_pool(py, || Ok(Self(rastile::Model::new(mesh.build()?, material).into())))
    }

    /// The same mesh with other vertices.
    fn with_vertices(
        &self,
        py: Python,
        positions: Floats,
        normals: Option<Floats>,
        colors: Option<Floats>,
    ) -> PyResult<Self> {
        let colors = colors.as_ref().map(quads).transpose()?;
        let mut vertices = Vertices::new(grouped(&positions)?);
        (vertices.normals, vertices.colors) = (normals.as_ref().map(grouped).transpose()?, colors.as_deref());
        let part = self.0.model.parts.first().ok_or(Failure::value("the model has no mesh"))?;
        let has_new_colors = colors.is_some() && part.mesh.colors().is_none();
        let material = if has_new_colors { rastile::Material::matt(Vec3::ONE).into() } else { part.material.clone() };
        in_pool(py, || Ok(Self(rastile::Model::new(part.mesh.with_vertices(&vertices)?, material).into())))
    }

    /// `pose` is the JSON of an animation, a moment and a list of parts.
    fn posed(&self, py: Python, material: Option<&Material>, pose: Option<&str>) -> PyResult<Model> {
        let posed = |(animation, seconds, parts): (Option<AnimationChoice>, f64, Vec<PartTable>)| {
            in_pool(py, || Ok(posed_model(&self.0, animation.as_ref(), &parts, seconds)?))
        };
        let model = pose.map(from_json).transpose()?.map_or_else(|| Ok(self.0.model.clone()), posed)?;
        let restyled = material.map(|material| material.0.applied_to(&model));
        Ok(Model { model: Arc::new(restyled.unwrap_or(model)), origin: self.0.origin })
    }

    /// What `rastile info --json` prints.
    fn info(&self) -> PyResult<String> {
        Ok(serde_json::to_string(&formats::ModelInfo::of(&self.0)).map_err(Failure::value)?)
    }

    fn files(&self) -> Vec<PathBuf> {
        self.0.files.clone()
    }

    fn warnings(&self) -> Vec<String> {
        self.0.warnings.iter().map(ToString::to_string).collect()
    }
}

fn with<T>(mesh: MeshBuilder, values: Option<T>, set: fn(MeshBuilder, T) -> MeshBuilder) -> MeshBuilder {
    values.into_iter().fold(mesh, set)
}

/// NumPy does not align its arrays as `Vec4` needs.
fn quads(array: &Floats) -> Outcome<Vec<Vec4>> {
    Ok(grouped::<_, [f32; 4]>(array)?.iter().copied().map(Vec4::from).collect())
}

/// A `material` table with its textures.
#[pyclass(frozen, module = "rastile._native")]
pub(crate) struct Material(Restyling);

#[pymethods]
impl Material {
    /// `images` holds RGBA texels for those of the table's maps that come from no file.
    #[new]
    fn new(py: Python, table: &str, images: HashMap<String, PyReadonlyArrayDyn<u8>>) -> PyResult<Self> {
        let mut texels = HashMap::new();
        for (key, image) in &images {
            let side = |axis: usize| image.shape().get(axis).map_or(0, |&side| u32::try_from(side).unwrap_or(0));
            texels.insert(key.as_str(), (side(1), side(0), grouped::<_, u8>(image)?));
        }
        let given = |key: &str, kind| {
            texels.get(key).map(|&(width, height, bytes)| Texture::from_rgba(width, height, bytes, kind)).transpose()
        };
        in_pool(py, || Ok(Self(Restyling::new(from_json(table)?, &AssetCache::default(), given)?)))
    }
}

/// A model in one pose and material.
#[pyclass(frozen, module = "rastile._native")]
#[derive(Default)]
pub(crate) struct Model {
    pub(crate) model: Arc<rastile::Model>,
    /// What was subtracted from its file's positions.
    pub(crate) origin: DVec3,
}

#[pymethods]
impl Model {
    /// A model of nothing, which keeps a hidden object's place in the list.
    #[new]
    fn new() -> Self {
        Self::default()
    }
}
