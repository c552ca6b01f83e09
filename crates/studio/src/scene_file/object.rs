//! `[[object]]`: what is drawn, and where.

use std::{path::PathBuf, sync::Arc};

use glam::{DAffine3, DMat3, DVec3, UVec3, Vec3};
use rastile_formats::{
    AssetCache, Cause, LoadedModel,
    limits::{MAX_FRAMES, MAX_SLICES},
    memory, origin,
};
use rastile_scene::{Material, Mesh, MeshBuilder, Model, shapes};
use serde::{Deserialize, Serialize};

use super::{
    AnimationChoice, Fault, MaterialTable, PartTable, PoseTable, Rotation, Scale, Within, at_most_one, forbid,
    material::check_colors, require, spelling::is_default, transform::check_turn_and_stretch,
};

/// `[[object]]`: one of `model`, `shape`, `lines` and `points`, in a place or in a grid of places.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "a table")]
pub struct ObjectTable {
    /// A model file.
    pub model: Option<PathBuf>,
    /// Which of the model's sets of materials it has, by name.
    pub variant: Option<String>,
    /// A built-in shape.
    pub shape: Option<Shape>,
    /// A sphere's cells around its equator (64).
    pub slices: Option<u32>,
    /// The two ends of each line segment in turn.
    pub lines: Option<Vec<DVec3>>,
    /// A cloud of points.
    pub points: Option<Vec<DVec3>>,
    /// A linear colour for each position in `lines` or `points`.
    pub colors: Option<Vec<Vec3>>,
    /// Where its origin goes.
    pub position: Option<DVec3>,
    /// How it is turned about its origin.
    pub rotation: Option<Rotation>,
    /// How it is stretched before it is turned.
    pub scale: Option<Scale>,
    /// Copies of it.
    pub grid: Option<Grid>,
    /// Where it is in each frame, between its `scale` and its `rotation`. After the last they begin again.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub poses: Vec<PoseTable>,
    /// Its class, in labels (0).
    pub label: Option<u32>,
    /// Which of the model's animations plays.
    pub animation: Option<AnimationChoice>,
    /// Each `[[object.part]]`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub part: Vec<PartTable>,
    /// The numbers, from 0, of nodes whose own meshes are left out. Unlike names, they tell any two nodes apart.
    #[serde(skip_serializing_if = "std::collections::BTreeSet::is_empty")]
    pub hidden_nodes: std::collections::BTreeSet<u32>,
    /// What is replaced in each of its materials.
    #[serde(skip_serializing_if = "is_default")]
    pub material: MaterialTable,
}

/// One of the [`shapes`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Shape {
    /// [`shapes::plane`]
    Plane,
    /// [`shapes::cube`]
    Cube,
    /// [`shapes::sphere`]
    Sphere,
}

/// Copies that are moved by whole steps in world space: x fastest, then y.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table such as { count = [x, y, z], step = [x, y, z] }")]
pub struct Grid {
    /// How many there are along each axis.
    pub count: UVec3,
    /// The distance between them along each axis.
    pub step: DVec3,
}

impl Grid {
    const SINGLE: Self = Self { count: UVec3::ONE, step: DVec3::ZERO };

    /// How far one copy is from the first.
    pub(super) fn offset(&self, copy: usize) -> DVec3 {
        let copy = copy as u32;
        let count = self.count;
        UVec3::new(copy % count.x, copy / count.x % count.y, copy / count.x / count.y).as_dvec3() * self.step
    }
}

impl ObjectTable {
    pub(super) fn check(&self) -> Result<(), Fault> {
        const LEAST_SLICES: u32 = 4;
        let contents = [
            ("model", self.model.is_some()),
            ("shape", self.shape.is_some()),
            ("lines", self.lines.is_some()),
            ("points", self.points.is_some()),
        ];
        at_most_one(&contents)?;
        require(contents.iter().any(|&(_, is_given)| is_given), "model", "or `shape`, `lines` or `points` is missing")?;
        if let Some(slices) = self.slices {
            require(self.shape == Some(Shape::Sphere), "slices", "applies only to a sphere")?;
            let fits = (LEAST_SLICES..=MAX_SLICES).contains(&slices);
            require(fits, "slices", &format!("must be from {LEAST_SLICES} to {MAX_SLICES}"))?;
        }
        self.check_strokes()?;
        check_turn_and_stretch(self.rotation, self.scale)?;
        for (index, pose) in self.poses.iter().enumerate() {
            check_turn_and_stretch(pose.rotation, pose.scale).within(index).within("poses")?;
        }
        Cause::check_limit(self.poses.len(), MAX_FRAMES as usize, "poses").within("poses")?;
        for (index, part) in self.part.iter().enumerate() {
            part.check().within(index).within("part")?;
        }
        let model_keys = [
            ("variant", self.variant.is_some()),
            ("animation", self.animation.is_some()),
            ("part", !self.part.is_empty()),
        ];
        if self.model.is_none() {
            forbid(&model_keys, "applies only to a `model`")?;
        }
        require(self.copy_count() > 0, "grid", "needs a count of at least 1 along each axis")?;
        self.material.check().within("material")
    }

    fn check_strokes(&self) -> Result<(), Fault> {
        let is_pairs = |ends: &Vec<DVec3>| !ends.is_empty() && ends.len().is_multiple_of(2);
        require(self.lines.as_ref().is_none_or(is_pairs), "lines", "needs two positions for each line")?;
        require(self.points.as_ref().is_none_or(|points| !points.is_empty()), "points", "needs a position")?;
        let Some(colors) = &self.colors else { return Ok(()) };
        let positions = self.lines.as_ref().or(self.points.as_ref()).map(Vec::len);
        let is_one_each = positions == Some(colors.len());
        require(is_one_each, "colors", "needs one colour for each position in `lines` or `points`")?;
        check_colors(&[("colors", colors.iter().copied().reduce(Vec3::min))])
    }

    pub(super) fn grid_or_single(&self) -> Grid {
        self.grid.unwrap_or(Grid::SINGLE)
    }

    pub(super) fn copy_count(&self) -> usize {
        let counts = self.grid_or_single().count.to_array();
        counts.into_iter().fold(1, |copies, count| copies.saturating_mul(count as usize))
    }

    /// The factors of `scale` along each axis.
    pub fn stretch(&self) -> DVec3 {
        Scale::factors(self.scale)
    }

    /// The matrix of `rotation`.
    pub fn turn(&self) -> DMat3 {
        Rotation::matrix(self.rotation)
    }

    /// Takes the first copy to the world, in one of its `poses` if it has any.
    pub(super) fn transform(&self, pose: usize) -> DAffine3 {
        let stretch = DMat3::from_diagonal(self.stretch());
        let position = self.position.unwrap_or_default();
        if self.poses.is_empty() {
            return DAffine3::from_mat3_translation(self.turn() * stretch, position);
        }
        let pose = self.poses[pose % self.poses.len()].matrix();
        DAffine3::from_mat3_translation(self.turn(), position) * pose * DAffine3::from_mat3(stretch)
    }

    /// What the object draws, before its `material` is applied.
    pub(super) fn content(&self, cache: &AssetCache) -> Result<Arc<LoadedModel>, Fault> {
        const DEFAULT_SLICES: u32 = 64;
        if let Some((path, name)) = self.model.as_ref().zip(self.variant.as_ref()) {
            return cache.variant(path, name).within("variant");
        }
        let mesh = match (&self.model, self.shape, &self.lines) {
            (Some(path), ..) => return cache.model(path).within("model"),
            (_, Some(Shape::Plane), _) => shapes::plane(),
            (_, Some(Shape::Cube), _) => shapes::cube(),
            (_, Some(Shape::Sphere), _) => sphere(self.slices.unwrap_or(DEFAULT_SLICES)).within("slices")?,
            (.., Some(ends)) => return self.strokes(ends, Mesh::lines),
            _ => return self.strokes(self.points.as_deref().unwrap_or_default(), Mesh::points),
        };
        Ok(Arc::new(Model::new(mesh, Material::default()).into()))
    }

    fn strokes(&self, positions: &[DVec3], start: fn(Vec<Vec3>) -> MeshBuilder) -> Result<Arc<LoadedModel>, Fault> {
        let origin = origin::of(positions.iter().copied());
        let mesh = start(positions.iter().map(|&position| (position - origin).as_vec3()).collect());
        let (mesh, material) = match &self.colors {
            None => (mesh, Material::default()),
            Some(colors) => {
                let opaque: Vec<_> = colors.iter().map(|color| color.extend(1.0)).collect();
                (mesh.colors(opaque), Material::matt(Vec3::ONE))
            }
        };
        let mut content = LoadedModel::from(Model::new(mesh.build().map_err(Cause::invalid)?, material));
        content.origin = origin;
        Ok(Arc::new(content))
    }
}

fn sphere(slices: u32) -> Result<Mesh, Cause> {
    let triangles = (slices as usize).pow(2);
    // Its attributes are made first, and take about half as much again.
    let _claim = memory::claim(memory::for_mesh(triangles / 2, triangles) / 2 * 3, "the sphere")?;
    Ok(shapes::sphere(slices))
}
