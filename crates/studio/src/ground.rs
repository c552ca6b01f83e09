//! An invisible floor that shows only shadows.

use glam::{Affine3A, Quat, UVec2, Vec2, Vec3};
use rastile_math::grid::Samples;
use rastile_renderer::Renderer;
use rastile_scene::{
    Camera, Cull, Framing, Material, Model, Object, Part, Projection, Scene, Shot,
    prepared::{ContactShadow, shadow_catcher},
    shader::SharedShader,
    shapes,
};

/// An invisible floor under everything in `scene`. It shows the shadows of lights, and under an environment one soft
/// contact shadow. Being transparent, it never appears in depth, ids or normals. Add it after framing and lighting the scene.
pub fn ground(scene: &Scene, up: Vec3) -> Object {
    ground_under(scene, scene, up)
}

/// The [`ground`] of a `scene` whose objects move, placed under `room`, which holds them at every moment.
pub fn ground_under(scene: &Scene, room: &Scene, up: Vec3) -> Object {
    let floor = Floor::under(room, up);
    let throws_shadows = scene.environment.is_none() || scene.lights.iter().any(|light| light.shadow.is_some());
    let contact = scene.environment.as_ref().and_then(|_| floor.contact_shadow(scene));
    Object::new(Model { parts: contact.into_iter().chain(throws_shadows.then(|| floor.catcher())).collect() })
}

struct Floor {
    /// The point under the middle of the scene.
    center: Vec3,
    turn: Quat,
    /// How far the scene reaches from that point, along the floor's X and Z.
    footprint: Vec2,
    height: f32,
}

impl Floor {
    fn under(scene: &Scene, up: Vec3) -> Self {
        let turn = Framing { up, ..Framing::default() }.upright();
        let up = up.normalize_or(Vec3::Y);
        let center = scene.bounds().center_or_zero();
        let [below, above, east, west, south, north] =
            scene.support(center, [-up, up, turn * Vec3::X, turn * -Vec3::X, turn * Vec3::Z, turn * -Vec3::Z]);
        Self {
            center: center - up * below,
            turn,
            footprint: Vec2::new(east.max(west), south.max(north)),
            height: below + above,
        }
    }

    /// A plane that reaches `scale.x` and `scale.z` from the centre.
    fn plane(&self, scale: Vec3, shader: SharedShader) -> Part {
        /// A gap keeps the ground from tying in depth with a flat base. This is its share of the ground's half-width.
        const GAP: f32 = 1e-3;
        let material = Material { shader: Some(shader), cull: Some(Cull::Back), ..Material::default() };
        let center = self.center - self.turn * Vec3::Y * (GAP * scale.x.max(scale.z));
        Part {
            transform: Affine3A::from_scale_rotation_translation(scale, self.turn, center),
            ..Part::new(shapes::plane(), material)
        }
    }

    /// Shadow maps must cover it, so it is little larger than the scene, and shadows fade away towards its edge.
    fn catcher(&self) -> Part {
        /// How far it reaches past the scene, for each unit of the scene's height.
        const MARGIN: f32 = 0.4;
        /// A flat scene counts as this high, for each unit of its half-width.
        const LEAST_HEIGHT: f32 = 0.2;
        /// The width of the fading band, in margins.
        const FADE: f32 = 1.3;
        let margin = MARGIN * self.height.max(LEAST_HEIGHT * self.footprint.max_element());
        let reach = self.footprint + margin;
        let shader = shadow_catcher((reach / (FADE * margin).max(f32::MIN_POSITIVE)).max(Vec2::ONE));
        self.plane(Vec3::new(reach.x, margin, reach.y), shader)
    }

    /// The scene's depth is drawn from below, which gives the height of its underside. A scene of no size has none.
    fn contact_shadow(&self, scene: &Scene) -> Option<Part> {
        const SIDE: f32 = ContactShadow::SIDE as f32;
        /// A slender scene counts as this wide, for each unit of its height.
        const LEAST_HALF_WIDTH: f32 = 0.3;
        /// So few primitives are drawn before other threads could join in.
        const MOST_FOR_ONE_THREAD: usize = 30_000;
        let half_width = self.footprint.max_element().max(LEAST_HALF_WIDTH * self.height);
        let reach = half_width * SIDE / (SIDE - 2.0 * ContactShadow::REACH as f32);
        let camera = Camera {
            eye: self.center - self.turn * Vec3::Y * reach,
            target: self.center,
            up: self.turn * Vec3::Z,
            projection: Projection::Orthographic { height: 2.0 * reach },
            near: None,
            far: None,
        };
        let shot = Shot { camera, size: UVec2::splat(SIDE as u32), samples: Samples::One };
        let solids =
            Scene { objects: scene.objects.clone(), defaults: scene.defaults, point_size: 1.0, ..Scene::default() };
        let parts = solids.objects.iter().flat_map(|object| &object.model.parts);
        let is_small = parts.map(|part| part.mesh.primitive_count()).sum::<usize>() < MOST_FOR_ONE_THREAD;
        let mut renderer = if is_small { Renderer::single_threaded() } else { Renderer::new() };
        let below = renderer.geometry(&solids, &shot).ok()?;
        let height = |(&depth, &id): (&f32, &u32)| {
            if id == 0 { f32::INFINITY } else { (depth / reach - 1.0).max(0.0) * SIDE / 2.0 }
        };
        let heights = Vec::from_iter(below.depth.iter().zip(&below.ids).map(height));
        Some(self.plane(Vec3::splat(reach), ContactShadow::shader(&heights)))
    }
}
