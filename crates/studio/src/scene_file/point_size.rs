//! How large a cloud's points are when nothing says.

use glam::UVec2;
use rastile_scene::{Scene, Topology};

/// The size in pixels at which the points of a scene of nothing else nearly touch, so that a sparse cloud looks like a
/// surface. It is never less than the scene's own.
pub(super) fn closing_point_size(scene: &Scene, picture: UVec2) -> f32 {
    /// However few the points are, at least this many of them fit across the picture.
    const FEWEST_ACROSS: f32 = 72.0;
    /// The points' areas add up to this many squares on the picture's shorter side: a shape has a back as well as a front.
    const OVERLAP: f32 = 2.0;
    let mut meshes = scene.objects.iter().flat_map(|object| &object.model.parts).map(|part| &part.mesh);
    let count = meshes.try_fold(0, |sum, mesh| {
        (mesh.topology() == Topology::Points && mesh.radii().is_none()).then(|| sum + mesh.primitive_count())
    });
    let across = count.map_or(f32::INFINITY, |count| (count as f32 / OVERLAP).sqrt().max(FEWEST_ACROSS));
    (picture.min_element() as f32 / across).round().max(scene.point_size)
}
