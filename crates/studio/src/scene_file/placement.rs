//! Putting each `[[object]]` and its copies in the scene.
//!
//! Objects are placed in 64 bits. One last [`Rescaling`], the same for all, then brings them near the origin or into
//! the unit cube, and only its result is rounded to 32.

use std::{collections::BTreeSet, ops::Range, sync::Arc};

use glam::{Affine3A, DAffine3, DVec3};
use rastile_formats::{
    Cause, LoadedModel,
    limits::MAX_PARTS,
    memory::{self, Claim},
    origin::Rescaling,
};
use rastile_scene::{Light, Model, Object, Part, Scene};
use rayon::prelude::*;

use super::{MotionTable, ObjectTable, assets::ObjectAssets, camera::ModelCamera, rescale, spelling::is_default};
use crate::{footprint::CANDIDATE_BYTES, look::Polish};

/// One `[[object]]` in one frame, with the model that it names.
pub(super) struct PlacedObject<'a> {
    pub(super) table: &'a ObjectTable,
    pub(super) assets: &'a ObjectAssets,
    /// Takes the first copy to the file's world, and so puts a recentred model back where its file had it.
    world_from_model: DAffine3,
    /// The moment of its animation.
    seconds: f64,
}

/// Claims the memory for every object's copies, and for its own list of parts. Refuses more parts than any view holds.
pub(super) fn claim_memory(objects: &[PlacedObject]) -> Result<Claim, Cause> {
    let counts = || objects.iter().map(|object| (object.table.copy_count(), object.assets.content.model.parts.len()));
    let part_count = counts().fold(0, |sum: usize, (copies, parts)| sum.saturating_add(copies.saturating_mul(parts)));
    Cause::check_limit(part_count, MAX_PARTS, "parts, counting those of each copy")?;
    // Each list is copied once more: the objects to frame them, and the parts to change their materials.
    let bytes = counts().map(|(copies, parts)| 2 * (copies * size_of::<Object>() + parts * size_of::<Part>()));
    let claim = memory::claim(bytes.sum(), "its copies")?;
    memory::check(part_count * CANDIDATE_BYTES, "drawing it").map(|()| claim)
}

impl<'a> PlacedObject<'a> {
    pub(super) fn new(table: &'a ObjectTable, assets: &'a ObjectAssets, motion: &MotionTable, frame: u32) -> Self {
        let object = Self { table, assets, world_from_model: DAffine3::IDENTITY, seconds: motion.time_of(frame) };
        object.in_pose(motion.pose_of(frame))
    }

    fn in_pose(&self, pose: usize) -> Self {
        let world_from_model = self.table.transform(pose) * DAffine3::from_translation(self.assets.content.origin);
        Self { world_from_model, ..*self }
    }

    fn in_every_pose(&self) -> impl Iterator<Item = Self> {
        (0..self.table.poses.len().max(1)).map(|pose| self.in_pose(pose))
    }

    /// Whether it differs from frame to frame.
    pub(super) fn moves(&self) -> bool {
        self.assets.duration() > 0.0 || self.table.poses.len() > 1
    }

    /// Points in the file's world whose box is that of all the copies, in every frame.
    pub(super) fn corners(&self) -> impl Iterator<Item = DVec3> {
        self.corners_of(self.assets.extent())
    }

    /// [`corners`](Self::corners), of the model without its strays.
    pub(super) fn main_corners(&self) -> impl Iterator<Item = DVec3> {
        self.corners_of(self.main_extent())
    }

    fn main_extent(&self) -> &Model {
        self.assets.without_strays.as_deref().unwrap_or(self.assets.extent())
    }

    fn corners_of(&self, model: &Model) -> impl Iterator<Item = DVec3> {
        let farthest = self.table.grid_or_single().offset(self.table.copy_count() - 1);
        let corners = self.in_every_pose().flat_map(move |Self { world_from_model, .. }| {
            model.parts.iter().flat_map(move |part| {
                let world_from_mesh = world_from_model * part.transform.as_daffine3();
                part.mesh.bounds().corners().map(|corner| world_from_mesh.transform_point3(corner.as_dvec3()))
            })
        });
        corners.flat_map(move |corner| [corner, corner + farthest])
    }

    /// Stand-ins that hold all the copies in every frame, without strays. Of a grid, only the corners matter.
    pub(super) fn sweep(&self, rescaling: Rescaling) -> Vec<Object> {
        let model = Arc::new(self.main_extent().clone());
        let [x, y, z] = self.table.grid_or_single().count.to_array().map(|count| count as usize);
        let corner = |bits: usize| (bits & 1) * (x - 1) + (bits >> 1 & 1) * (y - 1) * x + (bits >> 2) * (z - 1) * x * y;
        let corners = BTreeSet::from_iter((0..8).map(corner));
        let transforms = self
            .in_every_pose()
            .flat_map(|object| corners.iter().map(move |&copy| object.scene_from_copy(copy, rescaling)));
        transforms.map(|transform| Object { model: model.clone(), transform }).collect()
    }

    fn scene_from_copy(&self, copy: usize, Rescaling { scale, offset }: Rescaling) -> Affine3A {
        let scene_from_world = DAffine3::from_translation(offset) * DAffine3::from_scale(DVec3::splat(scale));
        let step = DAffine3::from_translation(self.table.grid_or_single().offset(copy));
        (scene_from_world * step * self.world_from_model).as_affine3a()
    }

    /// Adds the copies, with the table's `material` applied, and returns which of the scene's objects they are.
    pub(super) fn add_to(&self, scene: &mut Scene, rescaling: Rescaling, polish: Polish) -> Range<usize> {
        const COPIES_PER_TASK: usize = 1 << 14;
        let ObjectAssets { content, textures, articulation, .. } = self.assets;
        let posed = articulation.as_ref().map(|articulation| articulation.model_at(self.seconds));
        let posed = posed.as_ref().unwrap_or(&content.model);
        let is_as_loaded = polish == Polish::None && is_default(&self.table.material);
        let restyle = |material| self.table.material.applied_to(&material, textures);
        let mut model = if is_as_loaded { posed.clone() } else { polish.apply(posed, restyle) };
        model.parts.retain(|part| !self.table.hidden_nodes.contains(&part.node));
        let model = Arc::new(model);
        let object = |copy| Object { model: model.clone(), transform: self.scene_from_copy(copy, rescaling) };
        let first = scene.objects.len();
        let copies = (0..self.table.copy_count()).into_par_iter().with_min_len(COPIES_PER_TASK);
        scene.objects.par_extend(copies.map(object));
        first..scene.objects.len()
    }

    /// The model's own cameras, at its first copy.
    pub(super) fn cameras(&self, rescaling: Rescaling) -> Vec<ModelCamera> {
        let transform = self.scene_from_copy(0, rescaling);
        let LoadedModel { cameras, camera_aspects, .. } = &*self.assets.content;
        let placed = |(&camera, &aspect)| ModelCamera { camera: rescale::camera(camera, transform), aspect };
        cameras.iter().zip(camera_aspects).map(placed).collect()
    }

    /// The model's own lights, at every copy.
    pub(super) fn lights(&self, rescaling: Rescaling) -> impl Iterator<Item = Light> {
        self.assets.content.lights.iter().flat_map(move |&light| {
            (0..self.table.copy_count()).map(move |copy| rescale::light(light, self.scene_from_copy(copy, rescaling)))
        })
    }
}
