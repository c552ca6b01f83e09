//! What each kind of light's shadow maps cover.

use glam::{Mat3A, UVec2, Vec2, Vec3};
use rastile_math::{Bounds, Lens, View};
use rastile_raster::SHADOW_NEAR_OVER_FAR;
use rastile_scene::{Light, LightKind};

/// A perspective map is this many texels wider than its light's cone or cube face, so that filters stay inside it.
const WIDENING_TEXELS: f32 = 8.0;
/// The near and far planes lie this share of the scene's size beyond it.
const DEPTH_MARGIN: f32 = 0.01;

/// The views of a light's maps, of `size` texels a side, in a scene that has this bounding box.
pub fn shadow_views(light: &Light, size: u32, scene: Bounds) -> Vec<View> {
    let scene = if scene.radius().is_normal() { scene } else { Bounds::around([Vec3::NEG_ONE, Vec3::ONE]) };
    let direction = light.direction().unwrap_or(Vec3::NEG_Y);
    match light.kind {
        LightKind::Directional { .. } => vec![around_scene(direction, size, scene)],
        LightKind::Spot { position, cone, .. } => {
            vec![from_point(position, direction, libm::tanf(cone[1].to_radians()), size, scene)]
        }
        LightKind::Point { position, .. } => Vec3::AXES
            .into_iter()
            .flat_map(|axis| [axis, -axis])
            .map(|axis| from_point(position, axis, 1.0, size, scene))
            .collect(),
    }
}

fn rotation_along(direction: Vec3) -> Mat3A {
    View::rotation_along(direction, if direction.y.abs() > 0.99 { Vec3::Z } else { Vec3::Y })
}

/// The tightest rectangle around the scene's box, seen along the light.
fn around_scene(direction: Vec3, size: u32, scene: Bounds) -> View {
    /// A flat scene that is seen edge-on still gets a map of this share of its size.
    const THINNEST: f32 = 1e-4;
    let rotation = rotation_along(direction);
    let half_size = (rotation.abs() * scene.half_size()).max(Vec3::splat(THINNEST * scene.radius()));
    let (center, reach) = (Vec2::splat(size as f32 / 2.0), half_size.z + 2.0 * DEPTH_MARGIN * scene.radius());
    let lens = Lens { perspective: false, focal: center / half_size.truncate(), center, near: -reach, far: reach };
    View::new(scene.center(), rotation, lens, UVec2::splat(size))
}

/// A square view whose half-angle has the tangent `slope`, before it is widened.
fn from_point(position: Vec3, direction: Vec3, slope: f32, size: u32, scene: Bounds) -> View {
    let to_farthest_corner = (scene.center() - position).abs() + scene.half_size();
    let far = to_farthest_corner.as_dvec3().length() as f32 * (1.0 + DEPTH_MARGIN);
    let center = Vec2::splat(size as f32 / 2.0);
    let focal = center / (slope * (1.0 + WIDENING_TEXELS / size as f32));
    let lens = Lens { perspective: true, focal, center, near: far * SHADOW_NEAR_OVER_FAR, far };
    View::new(position, rotation_along(direction), lens, UVec2::splat(size))
}
