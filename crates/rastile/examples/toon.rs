//! A fragment stage that lights in flat bands and inks the outline. Writes `toon.png`.

use rastile::{
    Camera, Light, Material, Model, Renderer, Scene, Shot,
    glam::{Vec3, Vec4, vec3},
    shader::{Fragment, Incident, Needs, Shader},
    shapes,
};

struct Toon {
    bands: f32,
    /// Where the surface faces the eye less than this, it is inked.
    outline: f32,
}

impl Shader for Toon {
    fn needs(&self) -> Needs {
        Needs { lights: true, ..Needs::NOTHING }
    }

    fn fragment(&self, fragment: &Fragment) -> Option<Vec4> {
        if fragment.normal().dot(fragment.to_eye()) < self.outline {
            return Some(Vec4::W);
        }
        let banded = |light: Incident| {
            let brightness = light.direction.dot(fragment.normal()).max(0.0) * light.lit;
            light.color * (brightness * self.bands).round() / self.bands
        };
        let light = fragment.lights().map(banded).sum::<Vec3>() + 0.15;
        Some((fragment.albedo().truncate() * light).extend(1.0))
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let toon = |color| Material { shader: Some(Toon { bands: 3.0, outline: 0.28 }.into()), ..Material::matt(color) };
    let mut scene = Scene { background: Vec4::new(0.5, 0.7, 0.9, 1.0), ..Scene::default() };
    scene.add(Model::new(shapes::sphere(96), toon(vec3(0.8, 0.15, 0.1)))).translate(Vec3::Y);
    scene.add(Model::new(shapes::sphere(96), toon(vec3(0.9, 0.6, 0.05)))).scale(0.5).translate(vec3(1.4, 0.5, 1.0));
    scene.add(Model::new(shapes::plane(), Material::matt(vec3(0.4, 0.6, 0.25)))).scale(4.0);
    scene.lights.push(Light::directional(vec3(-1.0, -1.2, -0.7)).with_shadow());

    let camera = Camera::look_at(vec3(0.0, 2.4, 5.0), vec3(0.2, 0.7, 0.0));
    Renderer::new().render(&scene, &Shot::new(camera, 640, 480))?.save("toon.png")?;
    Ok(())
}
