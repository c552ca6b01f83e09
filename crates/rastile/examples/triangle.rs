//! A first triangle, with a colour at each corner. Writes `triangle.png`.

use rastile::{
    Camera, Material, Mesh, Model, Renderer, Scene, Shot,
    glam::{Vec3, vec3},
};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let corners = [vec3(-1.0, -0.8, 0.0), vec3(1.0, -0.8, 0.0), vec3(0.0, 0.9, 0.0)];
    let mesh = Mesh::triangles(corners).colors(Vec3::AXES.map(|color| color.extend(1.0))).build()?;
    let mut scene = Scene::default();
    scene.add(Model::new(mesh, Material::unlit(Vec3::ONE)));

    let camera = Camera::look_at(vec3(0.0, 0.0, 3.0), Vec3::ZERO);
    Renderer::new().render(&scene, &Shot::new(camera, 640, 480))?.save("triangle.png")?;
    Ok(())
}
