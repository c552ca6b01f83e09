//! Whether a picture shows anything of its model.
//!
//! A model that cannot be seen may still throw a shadow, so a picture that is not blank proves nothing. Most pictures
//! are cleared by one bright pixel. The rest are drawn again without their ground, first small and then at full size.

use glam::UVec2;
use rastile_renderer::{Error, Image, Renderer};
use rastile_scene::{Camera, Scene, Shot};

/// A difference of this many levels cannot be seen.
const UNSEEN_LEVELS: u8 = 2;
/// The longer side of the first, small picture.
const PROBE_SIDE: u32 = 32;

/// Whether the `picture` of `scene` shows nothing of its first `own_objects`.
pub(crate) fn is_empty(
    picture: &Image,
    scene: &Scene,
    own_objects: usize,
    shot: &Shot,
    renderer: &mut Renderer,
) -> Result<bool, Error> {
    // An environment behind the model has light patches of its own.
    let has_plain_backdrop = scene.environment.as_ref().is_none_or(|environment| !environment.background);
    Ok(!(has_plain_backdrop && has_light_patch(picture)) && shows_nothing(scene, own_objects, shot, renderer)?)
}

/// [`is_empty`], without a picture to look at.
pub(crate) fn shows_nothing(
    scene: &Scene,
    own_objects: usize,
    shot: &Shot,
    renderer: &mut Renderer,
) -> Result<bool, Error> {
    let alone = Scene { objects: scene.objects[..own_objects].to_vec(), ..scene.clone() };
    let backdrop = Scene { objects: Vec::new(), ..scene.clone() };
    for shot in [small(shot), *shot] {
        let [with, without] = [renderer.render(&alone, &shot)?, renderer.render(&backdrop, &shot)?];
        if with.pixels().iter().zip(without.pixels()).any(|(&with, &without)| is_distinct(with, without)) {
            return Ok(false);
        }
    }
    Ok(true)
}

/// Whether some pixel is lighter than every corner, which no shadow on the backdrop could be.
fn has_light_patch(picture: &Image) -> bool {
    /// A prime, so that the pixels which are looked at form no columns.
    const STRIDE: usize = 13;
    let last = picture.size() - 1;
    let corners = [(0, 0), (last.x, 0), (0, last.y), (last.x, last.y)].map(|(x, y)| picture.pixel(x, y));
    let lightest = |channel: usize| corners.iter().map(|corner| corner[channel]).max().unwrap_or(0);
    let limits = [0, 1, 2].map(|channel| lightest(channel).saturating_add(UNSEEN_LEVELS));
    let is_light = |&[red, green, blue, alpha]: &[u8; 4]| {
        alpha > UNSEEN_LEVELS && (red > limits[0] || green > limits[1] || blue > limits[2])
    };
    let (top, bottom) = picture.pixels().split_at(picture.pixels().len() / 2);
    bottom.iter().chain(top).step_by(STRIDE).any(is_light)
}

fn is_distinct(one: [u8; 4], other: [u8; 4]) -> bool {
    let is_seen = one[3].max(other[3]) > UNSEEN_LEVELS;
    is_seen && one.iter().zip(other).any(|(one, other)| one.abs_diff(other) > UNSEEN_LEVELS)
}

/// The same view in a picture of few pixels.
fn small(shot: &Shot) -> Shot {
    let size = (shot.size / shot.size.max_element().div_ceil(PROBE_SIDE)).max(UVec2::ONE);
    let intrinsics = shot.camera.projection.intrinsics(shot.size).scaled(size.as_dvec2() / shot.size.as_dvec2());
    Shot { camera: Camera { projection: intrinsics.projection(size), ..shot.camera }, size, ..*shot }
}
