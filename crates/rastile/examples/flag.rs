//! A vertex stage that waves a flag, whose shadow waves with it. Writes `flag.png`.

use rastile::{
    Camera, Light, Material, Model, Renderer, Scene, Shot,
    glam::{Vec3, Vec4, vec3},
    shader::{Fragment, Needs, Shader, Vertex},
    shapes,
};

struct Wave {
    height: f32,
    /// Radians along the flag.
    frequency: f32,
    /// Change this between frames to set the flag moving.
    phase: f32,
}

impl Shader for Wave {
    fn needs(&self) -> Needs {
        Needs { lights: true, vertex_stage: Some(self.height), ..Needs::NOTHING }
    }

    /// The wave grows from nothing at the pole, where u is 0.
    fn vertex(&self, vertex: &mut Vertex) {
        let (u, angle) = (vertex.uv.x, self.frequency * vertex.uv.x + 2.0 * vertex.uv.y + self.phase);
        let slope = self.height * (angle.sin() + u * self.frequency * angle.cos()) / 2.0;
        vertex.position.y += self.height * u * angle.sin();
        vertex.normal = vec3(-slope, 1.0, 0.0);
    }

    fn fragment(&self, fragment: &Fragment) -> Option<Vec4> {
        let stripe = if (fragment.uv().y - 0.5).abs() < 0.17 { Vec3::splat(0.9) } else { vec3(0.03, 0.2, 0.6) };
        let light: f32 =
            fragment.lights().map(|light| light.lit * light.direction.dot(fragment.normal()).max(0.0)).sum();
        Some((stripe * (light + 0.15)).extend(1.0))
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let cloth =
        Material { shader: Some(Wave { height: 0.25, frequency: 11.0, phase: 0.0 }.into()), ..Material::default() };
    let mut scene = Scene::default();
    scene.add(Model::new(shapes::sheet(96), cloth)).rotate(Vec3::X, 90.0).translate(vec3(0.0, 2.0, 0.0));
    let pole = scene.add(Model::new(shapes::cube(), Material::default())).translate(vec3(-1.03, 1.55, 0.0));
    pole.transform *= rastile::glam::Affine3A::from_scale(vec3(0.03, 1.55, 0.03));
    scene.add(Model::new(shapes::plane(), Material::matt(Vec3::splat(0.5)))).scale(4.0);
    scene.lights.push(Light::directional(vec3(0.5, -1.0, -0.8)).with_shadow());

    let camera = Camera::look_at(vec3(2.0, 3.2, 5.0), vec3(0.4, 1.3, -0.5));
    Renderer::new().render(&scene, &Shot::new(camera, 640, 480))?.save("flag.png")?;
    Ok(())
}
