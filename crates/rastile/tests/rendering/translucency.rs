//! Translucent surfaces in depth, in shadows, and in their thousands.

use rastile::{
    AlphaMode, Camera, Filter, Light, Material, Mesh, Model, Renderer, Samples, Scene, Shot, Texture, TextureKind,
    glam::{Vec3, Vec4, uvec2, vec2, vec3},
    shapes,
};

use crate::{at_pixel, clear_scene, linear, pixel_of, pixel_shot, render};

/// A floor, and above it a pane that is seen from above and throws its shadow 3 units aside.
fn pane_over_a_floor(material: Material) -> (Scene, Shot) {
    let mut scene = clear_scene();
    scene.add(Model::new(shapes::plane(), Material::matt(Vec3::ONE))).scale(8.0);
    scene.add(Model::new(shapes::plane(), material)).translate(Vec3::Y);
    scene.lights.push(Light::directional(vec3(0.0, -1.0, 3.0)).with_shadow());
    (scene, Shot::new(Camera::look_at(vec3(0.0, 12.0, 2.0), Vec3::Z), 128, 128))
}

/// Whether the pane at `x` shows in the ids, and whether it throws a shadow.
fn is_seen_and_casts(scene: &Scene, shot: &Shot, x: f32) -> (bool, bool) {
    let pixel = shot.camera.view(shot.size, scene.bounds()).unwrap().pixel_of(vec3(x, 1.0, 0.0)).unwrap().as_uvec2();
    let id = Renderer::new().geometry(scene, shot).unwrap().ids[(pixel.y * shot.size.x + pixel.x) as usize];
    (id == 2, pixel_of(&render(scene, shot), scene, shot, vec3(x, 0.0, 3.0))[0] == 0)
}

#[test]
fn opacity_decides_depth_and_shadow() {
    for (opacity, expected) in
        [(0.5, (false, false)), (0.51, (true, false)), (0.89, (true, false)), (0.9, (true, true))]
    {
        let (scene, shot) = pane_over_a_floor(Material { opacity, ..Material::default() });
        assert_eq!(is_seen_and_casts(&scene, &shot, 0.0), expected, "{opacity}");
    }
}

#[test]
fn each_texel_decides_for_itself() {
    let texture = Texture::from_fn(3, 1, TextureKind::Color, |x, _| [255, 255, 255, [100, 200, 254][x as usize]]);
    let (mut scene, shot) =
        pane_over_a_floor(Material { alpha: Some(AlphaMode::Blend), ..Material::textured(texture.unwrap()) });
    scene.defaults.filter = Filter::Nearest;
    let found = [-0.67, 0.0, 0.67].map(|x| is_seen_and_casts(&scene, &shot, x));
    assert_eq!(found, [(false, false), (true, false), (true, true)]);
}

#[test]
fn hundreds_of_layers_blend_in_order_of_depth() {
    const LAYERS: usize = 300;
    const ALPHA: f32 = 0.01;
    // The nearer half is red and the farther half blue, and they are listed in a shuffled order.
    let ranks = || (0..LAYERS).map(|nth| nth * 131 % LAYERS);
    let positions: Vec<_> = ranks().map(|rank| at_pixel(vec2(4.0, 4.0), -(rank as f32) / 8.0)).collect();
    let colors: Vec<_> = ranks().map(|rank| if rank < LAYERS / 2 { Vec3::X } else { Vec3::Z }.extend(1.0)).collect();
    let mut scene = Scene { background: Vec4::W, point_size: 4.0, ..clear_scene() };
    let material = Material { opacity: ALPHA, ..Material::unlit(Vec3::ONE) };
    scene.add(Model::new(Mesh::points(positions).colors(colors).build().unwrap(), material));
    let let_through = (1.0 - ALPHA).powi(LAYERS as i32 / 2);
    let expected = vec3(1.0, 0.0, let_through) * (1.0 - let_through);
    for samples in [Samples::One, Samples::Four] {
        let color = linear(render(&scene, &pixel_shot(uvec2(8, 8), samples)).pixel(4, 4));
        assert!(color.abs_diff_eq(expected, 0.01), "{color} for {expected}");
    }
}
