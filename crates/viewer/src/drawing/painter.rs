//! Turns requests into frames.

use rastile::{
    Error, Renderer, Samples, Shot, SimdLevel, View,
    glam::{Vec2, Vec3},
    profile::Profile,
};

use super::{ArgbImage, Tint};
use crate::view_state::{Channel, SceneCache, ViewState};

/// A picture to draw, and how.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct FrameRequest {
    pub(crate) state: ViewState,
    pub(crate) threads: usize,
    pub(crate) tint: Option<Tint>,
    /// Whether one sample a pixel will do, whatever the view's state says.
    pub(crate) is_draft: bool,
}

/// A finished picture, and what the overlay says about it.
pub(crate) struct DrawnFrame {
    pub(crate) picture: ArgbImage,
    pub(crate) profile: Profile,
    pub(crate) tint: Option<Tint>,
    pub(crate) view: View,
    pub(crate) samples: Samples,
    pub(crate) is_draft: bool,
}

pub(crate) struct Painter {
    renderer: Renderer,
    scenes: SceneCache,
}

impl Painter {
    pub(crate) fn new(threads: usize, simd: SimdLevel) -> Result<Self, Error> {
        Ok(Self { renderer: new_renderer(threads, simd)?, scenes: SceneCache::default() })
    }

    /// Draws into a picture that is no longer needed.
    pub(crate) fn paint(&mut self, request: &FrameRequest, mut picture: ArgbImage) -> Result<DrawnFrame, Error> {
        if request.threads != self.renderer.threads() {
            self.renderer = new_renderer(request.threads, self.renderer.simd())?;
        }
        let &FrameRequest { ref state, tint, is_draft, .. } = request;
        let samples =
            if is_draft || state.modes.channel != Channel::Color { Samples::One } else { state.shot().samples };
        let scene = self.scenes.set(state);
        let shot = &Shot { samples, ..state.shot() };
        picture.resize(shot.size);
        match state.modes.channel {
            Channel::Color => self.renderer.render_argb(scene, shot, &mut picture.pixels)?,
            Channel::Depth => picture.paint_depth(&self.renderer.geometry(scene, shot)?),
            Channel::Normals => picture.paint_normals(&self.renderer.geometry(scene, shot)?),
        }
        let profile = self.renderer.profile().cloned().unwrap_or_default();
        if let Some(tint) = tint {
            picture.tint(tint, &profile);
        }
        Ok(DrawnFrame { picture, profile, tint, view: view_of(state)?, samples, is_draft })
    }

    /// The point of the scene that a pixel shows.
    pub(crate) fn pick(&mut self, state: &ViewState, pixel: Vec2) -> Result<Option<Vec3>, Error> {
        let pixel = pixel.as_uvec2().min(state.size - 1);
        let geometry = self.renderer.geometry(self.scenes.set(&state.solid()), &state.shot())?;
        let index = pixel.y as usize * state.size.x as usize + pixel.x as usize;
        let view = view_of(state)?;
        Ok((geometry.ids[index] != 0).then(|| view.world_point(pixel.as_vec2() + 0.5, geometry.depth[index])))
    }
}

fn new_renderer(threads: usize, simd: SimdLevel) -> Result<Renderer, Error> {
    let mut renderer = Renderer::with_threads(threads)?;
    renderer.set_simd(simd);
    renderer.set_keeping_shadows(true);
    renderer.set_profiling(true);
    Ok(renderer)
}

/// For going between pixels and points, where the clip planes do not matter.
fn view_of(state: &ViewState) -> Result<View, Error> {
    Ok(state.camera.view(state.size, rastile::Bounds::EMPTY)?)
}
