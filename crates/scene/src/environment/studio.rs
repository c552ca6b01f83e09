//! The built-in environment: a grey photographer's studio with softboxes, seen from its middle. The camera is towards +Z.
//!
//! White walls would leave metal and glass with nothing to show. So the room is dim, with a darker band low on the wall,
//! and most of the light comes from a few large shapes whose edges a curved mirror can draw.

use std::sync::{Arc, OnceLock};

use glam::{Vec2, Vec3, vec2, vec3};

use super::map::EnvironmentMap;

const SIDE: u32 = 256;

/// Each softbox's direction, half its width and height as slopes, and its radiance.
const SOFTBOXES: [(Vec3, Vec2, Vec3); 5] = [
    // The key, high on the left; the fill, on the right; and one overhead.
    (vec3(-0.72, 0.85, 0.5), vec2(0.42, 0.36), vec3(3.2, 3.1, 3.0)),
    (vec3(0.9, 0.15, 0.45), vec2(0.28, 0.5), vec3(0.8, 0.85, 0.95)),
    (vec3(0.1, 1.0, -0.25), vec2(0.6, 0.3), vec3(1.1, 1.1, 1.1)),
    // Two tall strips behind the model, which outline dark shapes.
    (vec3(0.8, 0.2, -0.75), vec2(0.13, 0.6), vec3(4.2, 4.3, 4.6)),
    (vec3(-0.9, 0.15, -0.6), vec2(0.1, 0.55), vec3(2.2, 2.2, 2.2)),
];

/// The room's radiance at heights that are evenly spaced from straight down to straight up.
const ROOM: [f32; 11] = [0.19, 0.24, 0.3, 0.32, 0.25, 0.1, 0.14, 0.21, 0.24, 0.24, 0.22];

impl EnvironmentMap {
    /// The built-in studio, in which metal, glass, white plastic and black rubber all show their shape. It is made once.
    pub fn studio() -> Arc<Self> {
        static STUDIO: OnceLock<Arc<EnvironmentMap>> = OnceLock::new();
        // It is not made inside the cell: that uses rayon, so its thread may pick up a task that asks for it.
        let map = STUDIO.get().cloned().unwrap_or_else(|| {
            let softboxes = SOFTBOXES.map(Softbox::new);
            Arc::new(Self::from_fn(SIDE, |direction| radiance(direction, &softboxes)))
        });
        STUDIO.get_or_init(|| map).clone()
    }
}

struct Softbox {
    toward: Vec3,
    /// Its axes, over its half-sizes.
    axes: [Vec3; 2],
    /// It lies wholly within this cosine of `toward`.
    least_cosine: f32,
    /// How quickly it fades in from its edges, along each axis.
    sharpness: Vec2,
    radiance: Vec3,
}

impl Softbox {
    fn new((toward, half_size, radiance): (Vec3, Vec2, Vec3)) -> Self {
        /// The slope over which an edge fades. It spans several texels, so that a large mirror shows no steps.
        const EDGE: f32 = 0.09;
        let toward = toward.normalize();
        let across = Vec3::Y.cross(toward).normalize();
        let axes = [across / half_size.x, toward.cross(across) / half_size.y];
        Self { toward, axes, least_cosine: half_size.extend(1.0).length_recip(), sharpness: half_size / EDGE, radiance }
    }
}

#[inline]
fn radiance(direction: Vec3, softboxes: &[Softbox]) -> Vec3 {
    let height = (direction.y + 1.0) * (0.4999 * (ROOM.len() - 1) as f32);
    let below = usize::from(height as u8);
    let room = ROOM[below] + (ROOM[below + 1] - ROOM[below]) * (height - below as f32);
    // The wall behind the camera is lighter, so that a flat mirror which faces it is not dark.
    let mut light = Vec3::splat(room + 0.18 * direction.z.max(0.0));
    for softbox in softboxes {
        let cosine = direction.dot(softbox.toward);
        if cosine > softbox.least_cosine {
            let place = (Vec2::from(softbox.axes.map(|axis| direction.dot(axis))) / cosine).abs();
            let inside = ((1.0 - place) * softbox.sharpness).max(Vec2::ZERO).min(Vec2::ONE);
            // Its middle is brighter than its corners, as a real one's is.
            let glow = 1.3 - 0.35 * place.length_squared();
            light += softbox.radiance * (inside * inside * (3.0 - 2.0 * inside)).element_product() * glow;
        }
    }
    light
}
