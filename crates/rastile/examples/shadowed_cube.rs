//! A textured cube that throws a shadow on a floor. Writes `shadowed_cube.png`.

use rastile::{
    Camera, Light, Material, Model, Renderer, Scene, Shot, Texture, TextureKind,
    glam::{Vec3, vec3},
    shapes,
};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let chequer =
        |x: u32, y: u32| if (x / 64 + y / 64).is_multiple_of(2) { [235, 110, 40, 255] } else { [245, 235, 215, 255] };
    let texture = Texture::from_fn(256, 256, TextureKind::Color, chequer)?;

    let mut scene = Scene::default();
    scene.add(Model::new(shapes::cube(), Material::textured(texture))).rotate(Vec3::Y, 20.0).translate(Vec3::Y);
    scene.add(Model::new(shapes::plane(), Material::matt(Vec3::splat(0.6)))).scale(5.0);
    scene.lights.push(Light::directional(vec3(-1.0, -1.3, -0.4)).with_shadow());

    let camera = Camera::look_at(vec3(1.0, 4.0, 7.0), vec3(-0.3, 0.6, 0.0));
    Renderer::new().render(&scene, &Shot::new(camera, 640, 480))?.save("shadowed_cube.png")?;
    Ok(())
}
