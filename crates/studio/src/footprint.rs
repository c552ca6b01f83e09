//! Estimates of the memory that a frame takes, for the budget.
//!
//! The renderer's memory grows with the picture, the shadow maps, and the candidates: one for each part in each region of
//! a view that it touches. Those are counted on a sample of the parts.

use std::{collections::HashSet, sync::Arc};

use glam::{UVec2, Vec2};
use rastile_math::Bounds;
use rastile_scene::{Edges, Light, LightKind, Object, Part, Scene, Shadow, Shot};

/// A candidate, in a list that may have doubled.
pub(crate) const CANDIDATE_BYTES: usize = 80;
/// A pixel of a picture.
pub(crate) const PIXEL_BYTES: usize = 4;
/// What a pixel takes of the visibility buffer in a detailed scene.
const VISIBILITY_BYTES: usize = 8;
/// What a pixel takes of the picture that glass refracts, with its mip levels, and of the depth that occlusion is found from.
const BEHIND_GLASS_BYTES: usize = 22;
const OCCLUSION_BYTES: usize = 8;
const SHADOW_TEXEL_BYTES: usize = 2;
/// The edges of one triangle, and their meshlets.
const WIREFRAME_BYTES: usize = 128;
const TANGENT_BYTES: usize = 32;
const REGION_SIDE: f32 = 128.0;
const SAMPLED_PARTS: usize = 512;

/// The memory that a renderer needs for one frame, without the picture.
pub(crate) fn of_renderer(scene: &Scene, bounds: Bounds, shot: &Shot) -> usize {
    let sample = PartSample::of(scene);
    let intrinsics = shot.camera.projection.intrinsics(shot.size);
    let width_on_screen = |part: Bounds| {
        let distance = if intrinsics.is_perspective { part.center().distance(shot.camera.eye) } else { 1.0 };
        2.0 * part.radius() * intrinsics.focal.max_element() as f32 / distance
    };
    let of_shadow = |light: &Light| {
        /// Fitted maps have about as many texels as one of this many times the picture's side.
        const FITTED_SIDES: u32 = 2;
        const LARGEST_FITTED: u32 = 4096;
        let fitted = (FITTED_SIDES * shot.size.max_element()).min(LARGEST_FITTED);
        let side = Some(light.shadow?.size).filter(|&size| size != Shadow::AUTOMATIC).unwrap_or(fitted);
        let faces = if matches!(light.kind, LightKind::Point { .. }) { 6 } else { 1 };
        let candidates =
            sample.candidate_bytes(UVec2::splat(side), |part| side as f32 * part.radius() / bounds.radius());
        Some(candidates.saturating_add(faces * (side as usize).pow(2) * SHADOW_TEXEL_BYTES))
    };
    let is_glass = |part: &Part| part.material.physical.as_ref().is_some_and(|own| own.transmission > 0.0);
    let mut models = scene.objects.chunk_by(|one, other| Arc::ptr_eq(&one.model, &other.model));
    let has_glass = models.any(|copies| copies[0].model.parts.iter().any(is_glass));
    let screen_bytes =
        usize::from(has_glass) * BEHIND_GLASS_BYTES + usize::from(scene.ambient_occlusion) * OCCLUSION_BYTES;
    let of_camera = [
        shot.size.element_product() as usize * VISIBILITY_BYTES,
        shot.size.element_product() as usize * screen_bytes,
        sample.candidate_bytes(shot.size, width_on_screen),
        // Lights that follow the camera, and supersampling, each copy the list of objects.
        scene.objects.len() * size_of::<Object>(),
        of_derived_meshes(scene),
    ];
    scene.lights.iter().filter_map(of_shadow).chain(of_camera).fold(0, usize::saturating_add)
}

/// Meshes make their edges and their tangents when those are first drawn.
fn of_derived_meshes(scene: &Scene) -> usize {
    let models = scene.objects.chunk_by(|one, other| Arc::ptr_eq(&one.model, &other.model));
    let has_edges = scene.edges != Edges::Hidden;
    let mut seen = HashSet::new();
    let parts =
        models.flat_map(|copies| &copies[0].model.parts).filter(|part| has_edges || part.material.normal_map.is_some());
    let meshes = parts.map(|part| &part.mesh).filter(|mesh| seen.insert(Arc::as_ptr(mesh)));
    let edge_bytes = if has_edges { WIREFRAME_BYTES } else { 0 };
    meshes.map(|mesh| mesh.primitive_count() * edge_bytes + mesh.positions().len() * TANGENT_BYTES).sum()
}

/// The boxes of some of a scene's parts, evenly spread, and how many parts each stands for.
struct PartSample {
    boxes: Vec<Bounds>,
    stride: usize,
}

impl PartSample {
    fn of(scene: &Scene) -> Self {
        let count: usize = scene.objects.iter().map(|object| object.model.parts.len()).sum();
        // An odd stride keeps out of step with most grids.
        let stride = (count / SAMPLED_PARTS) | 1;
        let mut boxes = Vec::new();
        let mut next = 0;
        for Object { model, transform } in &scene.objects {
            while let Some(part) = model.parts.get(next) {
                let world_from_mesh = *transform * part.transform;
                boxes.push(Bounds::around(
                    part.mesh.bounds().corners().map(|corner| world_from_mesh.transform_point3(corner)),
                ));
                next += stride;
            }
            next -= model.parts.len();
        }
        Self { boxes, stride }
    }

    /// The candidates in a view of `size`, in which a box is `width` pixels wide.
    fn candidate_bytes(&self, size: UVec2, width: impl Fn(Bounds) -> f32) -> usize {
        let regions =
            |&part: &Bounds| (size.as_vec2().min(Vec2::splat(width(part))) / REGION_SIDE + 1.0).element_product();
        (self.boxes.iter().map(regions).sum::<f32>() * (self.stride * CANDIDATE_BYTES) as f32) as usize
    }
}
