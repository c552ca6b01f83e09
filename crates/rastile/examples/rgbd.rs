//! What a calibrated depth camera would capture. Writes `rgbd_color.png`, and `rgbd_depth.png` in millimetres.

use rastile::{
    Camera, Light, Material, Model, Projection, Renderer, Scene, Shot,
    formats::{encode_depth_png16, write_atomically},
    glam::{Vec3, vec2, vec3},
    shapes,
};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut scene = Scene::default();
    scene.add(Model::new(shapes::plane(), Material::default())).scale(3.0);
    scene
        .add(Model::new(shapes::cube(), Material::matt(vec3(0.7, 0.4, 0.1))))
        .scale(0.2)
        .translate(vec3(-0.3, 0.2, 0.0));
    scene
        .add(Model::new(shapes::sphere(64), Material::glossy(vec3(0.1, 0.3, 0.8))))
        .scale(0.2)
        .translate(vec3(0.3, 0.2, 0.2));
    scene.lights.push(Light::point(vec3(1.0, 2.0, 1.5)).with_shadow());

    let projection = Projection::Intrinsics { focal: vec2(525.0, 525.0), principal_point: vec2(319.5, 239.5) };
    let shot = Shot::new(Camera { projection, ..Camera::look_at(vec3(0.2, 0.9, 1.5), Vec3::Y * 0.1) }, 640, 480);
    let mut renderer = Renderer::new();
    renderer.render(&scene, &shot)?.save("rgbd_color.png")?;

    let geometry = renderer.geometry(&scene, &shot)?;
    let millimetres: Vec<u16> = geometry.depth.iter().map(|metres| (metres * 1000.0).round() as u16).collect();
    write_atomically("rgbd_depth.png", &encode_depth_png16(&millimetres, shot.size)?)?;
    println!("the ball covers {} pixels", geometry.ids.iter().filter(|&&id| id == 3).count());
    Ok(())
}
