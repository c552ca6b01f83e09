//! Turns requests into frames.

use rastile::{
    Bounds, Camera, Error, FateCounts, Object, Renderer, Samples, Scene, Shot, SimdLevel, View,
    glam::Vec2,
    profile::{Profile, hottest_cost},
    studio::DebugView,
};
use rastile_studio::overlay::{Legend, tiles};

use super::ArgbImage;
use crate::{
    threads::Hit,
    view_state::{PartKey, SceneCache, ViewState},
};

/// What the tiles are coloured by.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Tint {
    Cost,
    Thread,
}

/// How much care a frame gets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Quality {
    /// One sample for every four pixels.
    Coarse,
    /// One sample a pixel.
    Draft,
    /// As `render` draws it.
    Full,
    /// Supersampled, or else with its triangles counted.
    Refined,
}

/// A picture to draw, and how.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct FrameRequest {
    pub(crate) state: ViewState,
    pub(crate) threads: usize,
    pub(crate) tint: Option<Tint>,
    pub(crate) quality: Quality,
    pub(crate) selected: Option<PartKey>,
    /// Whether the figures are shown, which must be those of a full frame.
    pub(crate) wants_census: bool,
}

impl FrameRequest {
    pub(crate) fn can_be_refined(&self) -> bool {
        self.state.allows_drafts() && self.tint.is_none() && !self.wants_census
    }
}

/// A finished picture, and what the overlay says about it.
pub(crate) struct DrawnFrame {
    pub(crate) picture: ArgbImage,
    pub(crate) profile: Profile,
    /// What its false colours mean, if it has any.
    pub(crate) legend: Option<Legend>,
    pub(crate) view: View,
    pub(crate) samples: Samples,
    pub(crate) quality: Quality,
    /// The box around the selected part, as it is posed here.
    pub(crate) selection: Option<Bounds>,
    pub(crate) census: Option<FateCounts>,
}

pub(crate) struct Painter {
    renderer: Renderer,
    scenes: SceneCache,
    /// A coarse frame before it is enlarged.
    small: ArgbImage,
}

impl Painter {
    pub(crate) fn new(threads: usize, simd: SimdLevel) -> Result<Self, Error> {
        Ok(Self { renderer: new_renderer(threads, simd)?, scenes: SceneCache::default(), small: ArgbImage::default() })
    }

    /// Draws into a picture that is no longer needed.
    pub(crate) fn paint(&mut self, request: &FrameRequest, mut picture: ArgbImage) -> Result<DrawnFrame, Error> {
        /// Sixteen samples a pixel, with four of them shaded.
        const REFINING_FACTOR: u32 = 2;
        if request.threads != self.renderer.threads() {
            self.renderer = new_renderer(request.threads, self.renderer.simd())?;
        }
        let Self { renderer, scenes, small } = self;
        let &FrameRequest { ref state, quality, .. } = request;
        let samples =
            if matches!(quality, Quality::Coarse | Quality::Draft) { Samples::One } else { state.shot().samples };
        let scene = renderer.install(|| scenes.set(state));
        let shot = &Shot { samples, ..state.shot() };
        let census =
            (quality == Quality::Refined && request.wants_census).then(|| renderer.census(scene, shot)).transpose()?;
        let debug_picture = match state.frozen {
            Some(camera) => Some(DebugView::draw_culling(renderer, scene, &Shot { camera, ..*shot }, shot)?),
            None => state.modes.view.map(|view| view.draw(renderer, scene, shot)).transpose()?,
        };
        picture.resize(shot.size);
        match (&debug_picture, quality) {
            (Some(debug_picture), _) => picture.copy_image(&debug_picture.image),
            (_, Quality::Refined) if request.can_be_refined() => {
                picture.copy_image(&renderer.render_supersampled(scene, shot, REFINING_FACTOR)?);
            }
            (_, Quality::Coarse) => {
                let halved = halved(shot);
                small.resize(halved.size);
                renderer.render_argb(scene, &halved, &mut small.pixels)?;
                picture.copy_doubled(small);
            }
            _ => renderer.render_argb(scene, shot, &mut picture.pixels)?,
        }
        let profile = renderer.profile().cloned().unwrap_or_default();
        let costs = || profile.tiles.iter().map(|tile| tile.time);
        let legend = request.tint.map(|tint| match tint {
            Tint::Cost => tiles::tint_by_cost(&mut picture.canvas(), costs(), hottest_cost(costs())),
            Tint::Thread => tiles::tint_by_thread(&mut picture.canvas(), &profile),
        });
        Ok(DrawnFrame {
            picture,
            legend: legend.or(debug_picture.map(|debug_picture| debug_picture.legend)),
            profile,
            view: view_of(state)?,
            samples,
            quality,
            selection: request.selected.map(|part| bounds_of(part, scene, state)).filter(|bounds| !bounds.is_empty()),
            census: census.map(|census| census.camera),
        })
    }

    /// The surface that a pixel shows.
    pub(crate) fn pick(&mut self, state: &ViewState, pixel: Vec2) -> Result<Option<Hit>, Error> {
        let pixel = pixel.as_uvec2().min(state.size - 1);
        let scene = self.scenes.set(&state.solid());
        let (geometry, primitives) = self.renderer.primitives(scene, &state.shot())?;
        let index = pixel.y as usize * state.size.x as usize + pixel.x as usize;
        let point = view_of(state)?.world_point(pixel.as_vec2() + 0.5, geometry.depth[index]);
        Ok(primitives[index].map(|primitive| {
            let object = primitive.part.object as usize;
            let entry = state.loaded.entries.partition_point(|copies| copies.end <= object);
            Hit { point, part: PartKey { entry, node: scene.objects[object].model.parts[primitive.part.part()].node } }
        }))
    }
}

/// The same view with half as many pixels each way. An odd side gains a pixel, which is cut off again.
fn halved(shot: &Shot) -> Shot {
    let size = (shot.size + 1) / 2;
    let intrinsics = shot.camera.projection.intrinsics(shot.size).scaled(rastile::glam::DVec2::splat(0.5));
    Shot { camera: Camera { projection: intrinsics.projection(size), ..shot.camera }, size, ..*shot }
}

/// The box around a part in the first and the last copy of its object, which are the opposite corners of a grid.
fn bounds_of(key: PartKey, scene: &Scene, state: &ViewState) -> Bounds {
    let copies = state.loaded.entries.get(key.entry).map_or(&[][..], |copies| &scene.objects[copies.clone()]);
    let of_copy = |copy: &Object| {
        let parts = copy.model.parts.iter().filter(|part| part.node == key.node);
        parts.map(|part| part.mesh.bounds().transformed(&(copy.transform * part.transform))).collect::<Bounds>()
    };
    copies.first().into_iter().chain(copies.last()).map(of_copy).collect()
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
    Ok(state.camera.view(state.size, Bounds::EMPTY)?)
}
