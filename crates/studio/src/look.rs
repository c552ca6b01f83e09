//! The default look: the lights, the ground and the sheen that a bare model is given.

use glam::{Affine3A, UVec2, Vec2, Vec3};
use rastile_scene::{
    Camera, Cull, Framing, Light, Material, Model, Object, Scene, Shading, Shadow, Topology, prepared::shadow_catcher,
    shapes,
};

/// A photographer's three lights, placed around a camera, under a weak sky. The key, from above and to the left, comes
/// first and throws `shadow`; a cool fill comes from the right, and a rim from behind.
///
/// The sky shines straight down, so it does not turn with the other lights. Its shadow map is very coarse on purpose:
/// the filter blurs it into a soft contact shadow.
pub fn three_point(camera: &Camera, shadow: Option<Shadow>) -> Vec<Light> {
    const SKY_TEXELS: u32 = 48;
    let up = camera.up.normalize_or(Vec3::Y);
    let to_eye = (camera.eye - camera.target).as_dvec3().normalize_or_zero().as_vec3();
    let front = to_eye.reject_from_normalized(up).normalize_or(up.any_orthonormal_vector());
    let right = up.cross(front);
    let from = |x: f32, y: f32, z: f32| Light::directional(-(right * x + up * y + front * z));
    let sky_shadow = shadow.map(|_| Shadow { size: SKY_TEXELS, ..Shadow::default() });
    vec![
        Light { color: Vec3::new(0.8, 0.77, 0.72), shadow, ..from(-0.9, 1.0, 0.7) },
        Light { color: Vec3::new(0.2, 0.22, 0.24), ..from(0.8, -0.05, 0.8) },
        Light { color: Vec3::splat(0.45), ..from(0.9, 0.3, -1.0) },
        Light { color: Vec3::new(0.19, 0.2, 0.21), shadow: sky_shadow, ..Light::directional(-up) },
    ]
}

/// The model with a faint sheen and with pure black lifted to very dark grey, so that dark surfaces show their shape.
/// Parts that shared a material still do.
pub fn polished(model: &Model) -> Model {
    model.map_materials(polish)
}

fn polish(material: &Material) -> Material {
    const COAL: f32 = 0.03;
    const SHEEN: f32 = 0.06;
    const SHEEN_SHININESS: f32 = 24.0;
    /// A mirror has no diffuse colour, and would show this much of a studio's walls.
    const MIRRORED: f32 = 0.25;
    let mut material = material.clone();
    if material.shading == Some(Shading::Unlit) || material.shader.is_some() {
        return material;
    }
    if material.diffuse.max_element() < COAL {
        let hue = Some(material.diffuse / material.diffuse.max_element()).filter(|hue| hue.is_finite());
        material.diffuse = hue.map_or((material.specular * MIRRORED).max(Vec3::splat(COAL)), |hue| hue * COAL);
    }
    if material.specular.max_element() < SHEEN && material.specular_map.is_none() {
        (material.specular, material.shininess) = (Vec3::splat(SHEEN), SHEEN_SHININESS);
    }
    material
}

/// The size in pixels at which the points of a scene of nothing else nearly touch, so that a sparse cloud looks like a
/// surface. It is never less than the scene's own.
pub(crate) fn closing_point_size(scene: &Scene, picture: UVec2) -> f32 {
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

/// An invisible floor under everything in `scene`, which shows only the shadows that fall on it. Being transparent,
/// it never appears in depth, ids or normals. Add it after framing the scene.
///
/// Shadow maps must cover it, so it is little larger than the scene, and shadows fade away towards its edge.
pub fn ground(scene: &Scene, up: Vec3) -> Object {
    /// How far the ground reaches past the scene, for each unit of the scene's height.
    const MARGIN: f32 = 0.4;
    /// A flat scene counts as this high, for each unit of its half-width.
    const LEAST_HEIGHT: f32 = 0.2;
    /// The width of the fading band, in margins.
    const FADE: f32 = 1.3;
    /// A gap keeps the ground from tying in depth with a flat base. This is its share of the ground's half-width.
    const GAP: f32 = 1e-3;
    let turn = Framing { up, ..Framing::default() }.upright();
    let up = up.normalize_or(Vec3::Y);
    let center = scene.bounds().center_or_zero();
    let [below, above, east, west, south, north] =
        scene.support(center, [-up, up, turn * Vec3::X, turn * -Vec3::X, turn * Vec3::Z, turn * -Vec3::Z]);
    let footprint = Vec2::new(east.max(west), south.max(north));
    let margin = MARGIN * (below + above).max(LEAST_HEIGHT * footprint.max_element());
    let reach = footprint + margin;
    let gap = GAP * reach.max_element();
    let catcher = shadow_catcher((reach / (FADE * margin).max(f32::MIN_POSITIVE)).max(Vec2::ONE));
    let material = Material { shader: Some(catcher), cull: Some(Cull::Back), ..Material::default() };
    let scale = Vec3::new(reach.x, margin, reach.y);
    let transform = Affine3A::from_scale_rotation_translation(scale, turn, center - up * (below + gap));
    Object { transform, ..Object::new(Model::new(shapes::plane(), material)) }
}
