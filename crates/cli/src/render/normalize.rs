//! `--normalize`. A scene file's own key moves only the objects; the flag must take its camera and lights along.

use anyhow::Result;
use rastile::{
    formats::{AssetCache, LoadedScene, SceneFile},
    glam::DVec3,
};

pub(super) fn load(file: &mut SceneFile) -> Result<LoadedScene> {
    let cache = AssetCache::default();
    if file.render.normalize.replace(true) == Some(true) {
        return Ok(file.load(&cache)?);
    }
    // Until it has been moved, the file's camera may be impossible among the moved objects.
    let (camera, lights) = (std::mem::take(&mut file.camera), file.light.clone());
    let measured = file.load(&cache)?;
    file.camera = camera;
    if let Some((scale, offset)) = measured.normalization {
        move_camera_and_lights(file, scale, offset);
    }
    Ok(if file.camera == Default::default() && file.light == lights { measured } else { file.load(&cache)? })
}

fn move_camera_and_lights(file: &mut SceneFile, scale: f64, offset: DVec3) {
    let camera = &mut file.camera;
    let lamps = file.light.iter_mut().map(|light| &mut light.position);
    for point in lamps.chain([&mut camera.eye, &mut camera.target]).flatten() {
        *point = *point * scale + offset;
    }
    let scale = scale as f32;
    let sides = [&mut camera.sides, &mut camera.frustum].into_iter().flatten().flatten();
    for length in [&mut camera.near, &mut camera.far, &mut camera.height].into_iter().flatten().chain(sides) {
        *length *= scale;
    }
    for [_, linear, quadratic] in file.light.iter_mut().filter_map(|light| light.attenuation.as_mut()) {
        (*linear, *quadratic) = (*linear / scale, *quadratic / (scale * scale));
    }
}
