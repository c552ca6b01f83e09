//! A section: a plane cuts the meshes themselves, so that shadows, edges, depth and ids all agree with the picture.
//!
//! Only the parts that the plane passes through are built again. `clip` cuts a mesh, and `cap` closes a solid's cut.

mod cap;
mod clip;

use std::{collections::BTreeMap, sync::Arc};

use glam::{Affine3A, Vec3, Vec4};
use rastile_formats::parallel;
use rastile_scene::{Material, Mesh, Model, Object, Part};
use serde::{Deserialize, Serialize};

/// The colour of the faces that a section cuts through a solid.
const CAP_COLOR: Vec3 = Vec3::new(0.8, 0.16, 0.07);

/// `section`: a plane that cuts one side of the scene away.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table with a `side`")]
pub struct Section {
    /// The direction towards the side that is removed, of any length.
    pub side: Vec3,
    /// The share of the scene's extent along that direction that is kept, from 0 to 1.
    #[serde(default = "half")]
    pub keep: f32,
}

fn half() -> f32 {
    0.5
}

impl Section {
    /// Through the middle of the scene.
    pub fn halving(side: Vec3) -> Self {
        Self { side, keep: half() }
    }

    pub(crate) fn is_valid(&self) -> bool {
        self.side.try_normalize().is_some() && (0.0..=1.0).contains(&self.keep)
    }

    /// The plane in a scene that reaches as far as `corners` do, unless there are none.
    pub(crate) fn plane(&self, corners: impl Iterator<Item = Vec3>) -> Option<Plane> {
        let normal = self.side.try_normalize()?;
        let heights = corners.map(|corner| [corner.dot(normal); 2]);
        let [least, greatest] =
            heights.reduce(|[least, greatest], [height, _]| [least.min(height), greatest.max(height)])?;
        Some(Plane(normal.extend(-(least * (1.0 - self.keep) + greatest * self.keep))))
    }
}

/// What lies above this plane is removed.
#[derive(Clone, Copy)]
pub(crate) struct Plane(Vec4);

impl Plane {
    fn height(self, point: Vec3) -> f32 {
        self.0.truncate().dot(point) + self.0.w
    }

    /// The same plane in the space that `transform` starts from.
    fn before(self, transform: &Affine3A) -> Self {
        Self((transform.matrix3.transpose() * self.0.truncate()).extend(self.height(transform.translation.into())))
    }

    /// Cuts some objects. Each keeps its place in the list, even if nothing is left of it.
    pub(crate) fn cut(self, objects: &mut [Object]) {
        let (nothing, cap) = (Arc::new(Model::default()), Arc::new(Material::matt(CAP_COLOR)));
        let mut crossed = Vec::new();
        for object in objects {
            match object.bounds().corners().into_iter().filter(|&corner| self.height(corner) > 0.0).count() {
                0 => {}
                8 => object.model = nothing.clone(),
                _ => crossed.push(object),
            }
        }
        let cut =
            |object: &mut Object| object.model = self.before(&object.transform).cut_model(&object.model, &cap).into();
        parallel::map(crossed, cut).for_each(drop);
    }

    fn clip(self, mesh: &Arc<Mesh>) -> (Option<Arc<Mesh>>, Vec<[Vec3; 2]>) {
        clip::clip(mesh, &|point| self.height(point))
    }

    fn cut_model(self, model: &Model, cap_material: &Arc<Material>) -> Model {
        let mut parts = Vec::new();
        // The parts on one node may together be one solid of several materials.
        let mut outlines: BTreeMap<u32, Vec<[Vec3; 2]>> = BTreeMap::new();
        for (part, (mesh, outline)) in
            model.parts.iter().zip(parallel::map(&model.parts, |part| self.before(&part.transform).clip(&part.mesh)))
        {
            parts.extend(mesh.map(|mesh| Part { mesh, ..part.clone() }));
            let placed = outline.into_iter().map(|ends| ends.map(|end| part.transform.transform_point3(end)));
            outlines.entry(part.node).or_default().extend(placed);
        }
        // So may all that is left over, as the materials of a file without nodes do.
        let mut open = Vec::new();
        for (node, outline) in outlines {
            let (mesh, rest) = cap::fill(outline, self.0.truncate());
            parts.extend(mesh.map(|mesh| Part { node, ..Part::new(mesh, cap_material.clone()) }));
            open.extend(rest.into_iter().map(|segment| (node, segment)));
        }
        let node = open.first().map_or(0, |&(node, _)| node);
        let (mesh, _) = cap::fill(open.into_iter().map(|(_, segment)| segment).collect(), self.0.truncate());
        parts.extend(mesh.map(|mesh| Part { node, ..Part::new(mesh, cap_material.clone()) }));
        Model { parts }
    }
}
