//! One scene's race.
//!
//! llvmpipe is given every advantage that leaves the work the same. Its calls are recorded beforehand, so culling,
//! sorting and matrices cost it nothing; its frames may overlap; and none is read back. rastile's time holds all of that.

use std::{path::Path, time::Instant};

use anyhow::{Context, Result, ensure};
use rastile::{Image, Renderer, Shadow, formats::LoadedScene};
use serde::{Deserialize, Serialize};

use crate::{
    agreement::Difference,
    batches::Batches,
    frames::Recorder,
    gl::{Call, Gl},
    tuning::{Srgb, Tuning},
    uploads::Uploads,
};

/// Each of llvmpipe's settings is tried on this many frames, spread over the motion.
const TRIAL_FRAMES: u32 = 4;
/// It is tried again and again for this long, and its best time counts.
const TRIAL_SECONDS: f64 = 0.25;
/// The side of a shadow map for which the scene gives none.
const STATED_SHADOW_SIZE: u32 = 2048;

/// The result for one scene.
#[derive(Serialize, Deserialize)]
pub(crate) struct Heat {
    pub(crate) scene: String,
    /// llvmpipe's name for itself, and Mesa's version.
    pub(crate) driver: String,
    pub(crate) tuning: Tuning,
    pub(crate) llvmpipe_ms: f64,
    pub(crate) rastile_ms: f64,
    pub(crate) ratio: f64,
    pub(crate) difference: Difference,
}

impl Heat {
    /// With `picture_prefix`, both pictures are written to names that begin so.
    pub(crate) fn run(scene: &Path, threads: usize, rounds: u32, picture_prefix: Option<&Path>) -> Result<Self> {
        let driver = Gl::new()?.driver();
        ensure!(driver.contains("llvmpipe"), "EGL gave {driver}, not llvmpipe");
        let mut loaded = rastile_benches::load_plain(scene)?;
        loaded.warnings.iter().for_each(|warning| eprintln!("warning: {warning}"));
        // OpenGL has no cascades of its own, so both sides draw one map over the whole scene.
        for shadow in loaded.scene.lights.iter_mut().filter_map(|light| light.shadow.as_mut()) {
            if shadow.size == Shadow::AUTOMATIC {
                shadow.size = STATED_SHADOW_SIZE;
            }
        }
        let (frames, tuning) = (loaded.motion.frames, fastest_tuning(&mut loaded)?);

        let llvmpipe = Llvmpipe::new(&mut loaded, tuning, 0..frames)?;
        let (pool, mut renderer) = (rastile::thread_pool(threads)?, Renderer::new());
        let (mut ours, mut llvmpipe_ms, mut rastile_ms) = (Image::new(loaded.shot.size), f64::INFINITY, f64::INFINITY);
        for _ in 0..rounds {
            llvmpipe_ms = llvmpipe_ms.min(llvmpipe.frame_ms());
            rastile_ms = rastile_ms.min(pool.install(|| rastile_frame_ms(&mut loaded, &mut renderer, &mut ours))?);
        }
        drop(llvmpipe);

        let exact = Tuning { srgb: Srgb::AfterFiltering, ..tuning };
        let theirs = Llvmpipe::new(&mut loaded, exact, frames - 1..frames)?.picture();
        if let Some(prefix) = picture_prefix {
            save(prefix, "rastile", &ours, &loaded)?;
            save(prefix, "llvmpipe", &theirs, &loaded)?;
        }
        let (ratio, difference) = (llvmpipe_ms / rastile_ms, Difference::between(&ours, &theirs));
        Ok(Self { scene: scene.display().to_string(), driver, tuning, llvmpipe_ms, rastile_ms, ratio, difference })
    }
}

fn fastest_tuning(loaded: &mut LoadedScene) -> Result<Tuning> {
    let frames = (0..loaded.motion.frames).step_by(loaded.motion.frames.div_ceil(TRIAL_FRAMES) as usize);
    let mut trials = Vec::new();
    for tuning in Tuning::candidates(Batches::of(&loaded.scene)?.can_merge()) {
        let (llvmpipe, start) = (Llvmpipe::new(loaded, tuning, frames.clone())?, Instant::now());
        while start.elapsed().as_secs_f64() < TRIAL_SECONDS {
            trials.push((llvmpipe.frame_ms(), tuning));
        }
    }
    Ok(trials.into_iter().min_by(|one, other| one.0.total_cmp(&other.0)).context("nothing was tried")?.1)
}

/// Draws the whole motion, after one frame to warm up.
fn rastile_frame_ms(loaded: &mut LoadedScene, renderer: &mut Renderer, image: &mut Image) -> Result<f64> {
    let frames = loaded.motion.frames;
    let mut draw = |frame| {
        loaded.go_to_frame(frame);
        renderer.render_into(&loaded.scene, &loaded.shot, image.pixels_mut())
    };
    draw(0)?;
    let start = Instant::now();
    (0..frames).try_for_each(draw)?;
    Ok(ms_each(start, frames as usize))
}

fn ms_each(start: Instant, frames: usize) -> f64 {
    1e3 * start.elapsed().as_secs_f64() / frames as f64
}

fn save(prefix: &Path, side: &str, picture: &Image, loaded: &LoadedScene) -> Result<()> {
    let path = prefix.with_file_name(format!("{}-{side}.png", prefix.file_name().unwrap_or_default().display()));
    let is_input = |place| loaded.files.iter().any(|input| input.canonicalize().is_ok_and(|input| input == place));
    ensure!(!path.canonicalize().is_ok_and(is_input), "{}: the scene reads this file", path.display());
    path.parent().map_or(Ok(()), std::fs::create_dir_all).with_context(|| path.display().to_string())?;
    Ok(picture.save(path)?)
}

/// A context that holds the scene, and the calls of some of its frames.
struct Llvmpipe {
    gl: Gl,
    uploads: Uploads,
    frames: Vec<Vec<Call>>,
}

impl Llvmpipe {
    /// Draws the first frame too, which has llvmpipe compile the shaders.
    fn new(loaded: &mut LoadedScene, tuning: Tuning, frames: impl Iterator<Item = u32>) -> Result<Self> {
        let (gl, scene) = (Gl::new()?, loaded.scene.clone());
        let batches = Batches::of(&scene)?;
        let batches = if tuning.merged { batches.merged() } else { batches };
        let uploads = Uploads::new(&gl, &scene, &loaded.shot, &batches, tuning)?;
        let mut recorder = Recorder::new(&batches, &uploads, tuning);
        let record = |frame| {
            loaded.go_to_frame(frame);
            recorder.record(&loaded.scene, &loaded.shot)
        };
        let frames: Vec<Vec<Call>> = frames.map(record).collect::<Result<_>>()?;
        gl.play(&frames[0]);
        gl.finish();
        Ok(Self { gl, uploads, frames })
    }

    fn frame_ms(&self) -> f64 {
        let start = Instant::now();
        self.frames.iter().for_each(|calls| self.gl.play(calls));
        self.gl.finish();
        ms_each(start, self.frames.len())
    }

    /// The frame that was drawn last.
    fn picture(&self) -> Image {
        self.gl.read(self.uploads.resolved.unwrap_or(self.uploads.picture))
    }
}
