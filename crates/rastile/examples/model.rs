//! Loads the model that is named on the command line, frames it and lights it. Writes `model-picture.png`.

use rastile::{Renderer, Scene, Shadow, Shot, formats::load_model, studio};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let loaded = load_model(std::env::args_os().nth(1).unwrap_or("assets/models/knot.obj".into()))?;
    loaded.warnings.iter().for_each(|warning| eprintln!("warning: {warning}"));
    let mut scene = Scene::default();
    scene.add(loaded.model);
    let shot = Shot::framing(&scene, 640, 480);
    scene.lights = studio::three_point(&shot.camera, Some(Shadow::default()));
    Renderer::new().render(&scene, &shot)?.save("model-picture.png")?;
    Ok(())
}
