//! The renderer: its threads, its settings, and the checks before a frame.

use std::sync::Arc;

use rastile_binning::{Crop, MAX_STROKE_WIDTH, Pass, Purpose};
use rastile_math::{SimdLevel, grid::is_valid_size};
use rastile_scene::{Scene, Shot, prepared::Snapshot};
use rastile_shading::ChannelOrder;
use rayon::ThreadPool;

use crate::{
    error::{Error, MAX_THREADS},
    frame::{ColorTarget, Frame},
    image::{Image, LinearImage},
    profile::Profile,
};

/// Starts a pool of `threads` threads.
pub fn thread_pool(threads: usize) -> Result<ThreadPool, Error> {
    if !(1..=MAX_THREADS).contains(&threads) {
        return Err(Error::ThreadCount(threads));
    }
    Ok(rayon::ThreadPoolBuilder::new().num_threads(threads).thread_name(|index| format!("rastile {index}")).build()?)
}

#[derive(Default)]
pub(crate) enum Threads {
    #[default]
    CurrentPool,
    Own(Arc<ThreadPool>),
    CallerAlone,
}

impl Threads {
    /// Runs `work` in the pool, if there is one.
    pub(crate) fn install<T: Send>(&self, work: impl FnOnce() -> T + Send) -> T {
        match self {
            Self::Own(pool) => pool.install(work),
            Self::CurrentPool => rayon::scope(|_| work()),
            Self::CallerAlone => work(),
        }
    }
}

/// Draws scenes. Keep one for many frames: it keeps its working memory.
///
/// No setting but [`set_exact_shading`](Self::set_exact_shading) changes a pixel. Several renderers may draw one scene at once.
#[derive(Default)]
pub struct Renderer {
    pub(crate) threads: Threads,
    simd: SimdLevel,
    draws_hidden: bool,
    is_exact: bool,
    keeps_shadows: bool,
    pub(crate) is_profiling: bool,
    planned_threads: Option<usize>,
    /// Set while a part of a larger picture is drawn.
    pub(crate) crop: Option<Crop>,
    pub(crate) frame: Frame,
    /// A picture on its way to an output of three channels.
    pub(crate) spare_pixels: Vec<[u8; 4]>,
    /// The renderers of a batch, one for each thread.
    pub(crate) helpers: Vec<Renderer>,
}

impl Renderer {
    /// A renderer that borrows the rayon pool that it is called in, which is usually the global one.
    pub fn new() -> Self {
        Self::default()
    }

    /// A renderer with a pool of its own.
    pub fn with_threads(threads: usize) -> Result<Self, Error> {
        Ok(Self::with_pool(Arc::new(thread_pool(threads)?)))
    }

    /// A renderer that shares your pool.
    pub fn with_pool(pool: Arc<ThreadPool>) -> Self {
        Self { threads: Threads::Own(pool), ..Self::default() }
    }

    /// A renderer whose passes stay on the calling thread. One on each thread is the fastest way to many small pictures.
    pub fn single_threaded() -> Self {
        Self { threads: Threads::CallerAlone, ..Self::default() }
    }

    /// How many threads would draw a frame that the calling thread asked for.
    pub fn threads(&self) -> usize {
        match &self.threads {
            Threads::CurrentPool => rayon::current_num_threads(),
            Threads::Own(pool) => pool.current_num_threads(),
            Threads::CallerAlone => 1,
        }
    }

    /// Runs `work` in the renderer's pool, if it has one, so that posing or loading a model uses the same threads.
    pub fn install<T: Send>(&self, work: impl FnOnce() -> T + Send) -> T {
        self.threads.install(work)
    }

    /// Gives another renderer this one's settings.
    pub(crate) fn share_settings(&self, other: &mut Self) {
        (other.simd, other.draws_hidden, other.is_exact) = (self.simd, self.draws_hidden, self.is_exact);
        other.set_keeping_shadows(self.keeps_shadows);
    }

    /// The instruction set in use.
    pub fn simd(&self) -> SimdLevel {
        self.simd
    }

    /// Picks an instruction set other than the best.
    pub fn set_simd(&mut self, level: SimdLevel) {
        self.simd = level;
    }

    /// Whether what is out of view or hidden is skipped early, as it is by default. Turn it off to see what that saves.
    pub fn set_culling(&mut self, culling: bool) {
        self.draws_hidden = !culling;
    }

    /// Whether every pixel is lit in floats. By default, 16 bits are used wherever their error is bounded to about one
    /// 8-bit level, which is faster.
    pub fn set_exact_shading(&mut self, exact: bool) {
        self.is_exact = exact;
    }

    /// Whether shadow maps are kept from frame to frame while only the camera moves. By default they are not.
    ///
    /// The renderer then holds a `Weak` to each model, so change a model with `Arc::make_mut`, not `Arc::get_mut`.
    pub fn set_keeping_shadows(&mut self, keeping: bool) {
        self.keeps_shadows = keeping;
        self.frame.shadows.keep_tiles(keeping);
    }

    /// Whether frames are timed and counted, for [`profile`](Self::profile).
    pub fn set_profiling(&mut self, profiling: bool) {
        self.is_profiling = profiling;
    }

    /// Splits each frame into the tasks that `threads` threads would get, for [`Profile::replay`]. `None` splits it
    /// for the threads that there are.
    pub fn set_planned_threads(&mut self, threads: Option<usize>) {
        self.planned_threads = threads.map(|threads| threads.clamp(1, MAX_THREADS));
    }

    /// Where the last frame's time went, if it was drawn with profiling on.
    pub fn profile(&self) -> Option<&Profile> {
        self.frame.scheduler.profile()
    }

    /// Draws a new picture.
    pub fn render(&mut self, scene: &Scene, shot: &Shot) -> Result<Image, Error> {
        check_size(shot)?;
        let mut image = Image::new(shot.size);
        self.render_into(scene, shot, image.pixels_mut())?;
        Ok(image)
    }

    /// Draws into your buffer of red, green, blue and alpha, row by row from the top.
    pub fn render_into(&mut self, scene: &Scene, shot: &Shot, pixels: &mut [[u8; 4]]) -> Result<(), Error> {
        self.draw_color(scene, shot, ChannelOrder::Rgba, pixels)
    }

    /// Draws into your buffer of `0xAARRGGBB` words, as windows want them.
    pub fn render_argb(&mut self, scene: &Scene, shot: &Shot, pixels: &mut [u32]) -> Result<(), Error> {
        self.draw_color(scene, shot, ChannelOrder::Argb32, bytemuck::cast_slice_mut(pixels))
    }

    /// Draws a picture of linear light, which is exposed but neither tone-mapped nor held to white.
    pub fn render_linear(&mut self, scene: &Scene, shot: &Shot) -> Result<LinearImage, Error> {
        check_size(shot)?;
        let mut pixels = vec![[0.0; 4]; shot.size.element_product() as usize];
        let target = ColorTarget::Linear(&mut pixels, shot.size.x as usize);
        self.draw(scene, shot, Purpose::Color, |frame, pass| frame.draw_color(pass, target))?;
        Ok(LinearImage { size: shot.size, pixels })
    }

    fn draw_color(
        &mut self,
        scene: &Scene,
        shot: &Shot,
        order: ChannelOrder,
        pixels: &mut [[u8; 4]],
    ) -> Result<(), Error> {
        check_size(shot)?;
        let (expected, found) = (shot.size.element_product() as usize, pixels.len());
        if expected != found {
            return Err(Error::BufferLength { expected, found });
        }
        self.draw(scene, shot, Purpose::Color, |frame, pass| {
            frame.draw_color(pass, ColorTarget::Encoded(order, pixels))
        })
    }

    /// Runs `passes` on the renderer's threads, with the camera's view of the scene.
    pub(crate) fn draw<T: Send>(
        &mut self,
        scene: &Scene,
        shot: &Shot,
        purpose: Purpose,
        passes: impl FnOnce(&mut Frame, &Pass) -> Result<T, Error> + Send,
    ) -> Result<T, Error> {
        let threads = self.threads();
        let Self { simd, draws_hidden, is_exact, crop, ref mut frame, .. } = *self;
        frame.scheduler.begin_frame(threads, self.planned_threads.unwrap_or(threads), self.is_profiling);
        let draw = || {
            check_scene(scene)?;
            let snapshot = &Snapshot::new(scene);
            let view = &shot.camera.view(shot.size, snapshot.bounds)?;
            let result = passes(
                frame,
                &Pass {
                    snapshot,
                    view,
                    samples: shot.samples,
                    purpose,
                    slope_bias: 0.0,
                    is_exact,
                    crop: crop.unwrap_or(Crop::whole(shot.size)),
                    skips_glass: false,
                    culling: !draws_hidden,
                    simd,
                },
            );
            if snapshot.has_shader_missed_lights() { Err(Error::UndeclaredLights) } else { result }
        };
        let result = self.threads.install(draw);
        self.frame.scheduler.end_frame(shot.size);
        result
    }
}

pub(crate) fn check_size(shot: &Shot) -> Result<(), Error> {
    if is_valid_size(shot.size) { Ok(()) } else { Err(Error::Size(shot.size.x, shot.size.y)) }
}

pub(crate) fn check_scene(scene: &Scene) -> Result<(), Error> {
    if ![scene.line_width, scene.point_size].iter().all(|&width| width > 0.0 && width <= MAX_STROKE_WIDTH) {
        return Err(Error::StrokeWidth);
    }
    let (intensity, rotation) = scene.environment.as_ref().map_or((0.0, 0.0), |own| (own.intensity, own.rotation));
    if !(scene.exposure > 0.0 && intensity >= 0.0 && (scene.exposure + intensity + rotation).is_finite()) {
        return Err(Error::Exposure);
    }
    for (index, light) in scene.lights.iter().enumerate() {
        light.validate().map_err(|error| Error::Light(index, error))?;
    }
    let mut index = 0;
    for copies in scene.objects.chunk_by(|one, other| Arc::ptr_eq(&one.model, &other.model)) {
        let parts = &copies[0].model.parts;
        if parts.iter().filter_map(|part| part.material.shader.as_ref()?.needs().vertex_stage).any(f32::is_infinite) {
            return Err(Error::VertexStage(index));
        }
        let are_parts_finite = parts.iter().all(|part| part.transform.is_finite());
        if let Some(copy) = copies.iter().position(|copy| !(are_parts_finite && copy.transform.is_finite())) {
            return Err(Error::Transform(index + copy));
        }
        index += copies.len();
    }
    Ok(())
}
