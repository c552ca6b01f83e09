//! A scene that is ready to be measured, and the timed loop.
//!
//! Passes are drawn in stretches. Within one, the clock is read once between frames and never stopped, so the frames'
//! times add up to its wall time. A stretch that another program disturbed is drawn again.

use std::{
    ops::Range,
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use anyhow::{Context, Result};
use clap::Args;
use rastile::{
    Image, Renderer, Topology,
    formats::{AssetCache, LoadedScene, SceneFile},
    profile::Profile,
};
use rastile_formats::catch_panic;
use rastile_studio::guard::{OutputGuard, check_outputs};
use serde::{Deserialize, Serialize};

use super::{
    FrameTimes, Machine,
    disturbance::Watch,
    text,
    timing::{Length, Run},
};
use crate::{
    messages::report_warnings,
    options::{PictureOptions, SimdOption},
};

/// Warming up sizes the renderer's memory and wakes the cores. It ends early if a whole pass has been drawn.
const WARM_UP_TIME: Duration = Duration::from_millis(200);

/// A stretch ends with the first pass that ends after this long.
const STRETCH_TIME: Duration = Duration::from_millis(150);
/// Disturbed stretches are drawn again until there have been this many, or they have taken `MOST_WASTED`.
const MOST_RETRIES: usize = 6;
const MOST_WASTED: Duration = Duration::from_millis(1500);
/// A run is disturbed if more than this share of the time that it keeps was.
const TOLERATED_SHARE: f64 = 0.1;

// The flags that `bench` and `profile` share.
#[derive(Args)]
pub(crate) struct MeasureOptions {
    #[command(flatten)]
    length: Length,
    /// Bind each thread to one CPU, in the system's order
    #[arg(long, help_heading = "Machine")]
    pin: bool,
    #[command(flatten)]
    simd: SimdOption,
    #[command(flatten)]
    picture: PictureOptions,
}

impl MeasureOptions {
    /// Whether any flag places the camera or adds to the scene.
    pub(crate) fn changes_view(&self) -> bool {
        let overrides = self.picture.overrides();
        overrides.camera != Default::default() || overrides.ground == Some(true)
    }

    pub(crate) fn machine(&self) -> Machine {
        Machine::this(self.simd.simd, self.pin)
    }

    /// Loads a scene with the flags applied, and checks that none of the run's `outputs` replaces one of its files.
    pub(crate) fn load(&self, name: &Path, file: SceneFile, outputs: &[&Option<PathBuf>]) -> Result<Workload> {
        let outputs = || outputs.iter().copied().flatten();
        let disk = self.picture.folders.disk();
        check_outputs(&disk, file.path().as_slice(), outputs().cloned(), false)?;
        let overrides = self.picture.overrides();
        let mut loaded =
            catch_panic(name, || file.with(&overrides).posed(&self.picture.posing()).load(&AssetCache::on(disk)))?;
        loaded.warnings.extend(overrides.check_effect(&loaded).with_context(|| name.display().to_string())?);
        report_warnings(&loaded.warnings, self.picture.strict)?;
        let guard = OutputGuard::new(loaded.files.iter().chain(&loaded.missing_files));
        outputs().try_for_each(|output| guard.check(output))?;
        let pass = self.length.pass(loaded.motion.frames);
        let image = Image::new(loaded.shot.size);
        Ok(Workload { name: name.display().to_string(), loaded, image, pass, length: self.length })
    }
}

/// What is measured: passes over some frames of a scene, drawn into one picture.
pub(crate) struct Workload {
    pub(crate) name: String,
    pub(crate) loaded: LoadedScene,
    pub(crate) image: Image,
    /// The frames of the motion that one pass draws.
    pub(crate) pass: Range<u32>,
    length: Length,
}

impl Workload {
    /// The wall times of frames drawn with profiling off.
    pub(crate) fn time(&mut self, renderer: &mut Renderer) -> Result<FrameTimes> {
        renderer.set_profiling(false);
        Ok(FrameTimes::of(self.repeat(renderer, |_, wall| Some(wall))?, self.pass.len()))
    }

    /// Draws the same frames with profiling on, and keeps what `observe` makes of the profile of each.
    pub(crate) fn profile<T>(&mut self, renderer: &mut Renderer, observe: impl Fn(&Profile) -> T) -> Result<Run<T>> {
        renderer.set_profiling(true);
        self.repeat(renderer, |renderer, _| renderer.profile().map(&observe))
    }

    /// Warms up, then draws pass after pass, and shows `observe` the renderer and the wall time after each frame.
    fn repeat<T>(
        &mut self,
        renderer: &mut Renderer,
        observe: impl Fn(&Renderer, Duration) -> Option<T>,
    ) -> Result<Run<T>> {
        let cold = Instant::now();
        let first = self.pass.start;
        for frame in self.pass.clone().take_while(|&frame| frame == first || cold.elapsed() < WARM_UP_TIME) {
            self.draw(renderer, frame)?;
        }
        let mut run = Run { frames: Vec::new(), dropped_repeats: 0, is_disturbed: false };
        let [mut kept, mut kept_disturbed, mut wasted] = [Duration::ZERO; 3];
        let (mut repeats, mut retries) = (0, 0);
        while !self.length.is_over(repeats, kept) {
            let (watch, start, first_frame) = (Watch::start(), Instant::now(), run.frames.len());
            let (mut last, mut passes) = (start, 0);
            while last - start < STRETCH_TIME && !self.length.is_over(repeats + passes, kept + (last - start)) {
                for frame in self.pass.clone() {
                    self.draw(renderer, frame)?;
                    let now = Instant::now();
                    run.frames.extend(observe(renderer, now - last));
                    last = now;
                }
                passes += 1;
            }
            let (elapsed, is_disturbed) = (last - start, watch.finish());
            if is_disturbed && retries < MOST_RETRIES && wasted < MOST_WASTED {
                run.frames.truncate(first_frame);
                run.dropped_repeats += passes as usize;
                retries += 1;
                wasted += elapsed;
                continue;
            }
            repeats += passes;
            kept += elapsed;
            kept_disturbed += elapsed * u32::from(is_disturbed);
        }
        Ok(Run { is_disturbed: kept_disturbed > kept.mul_f64(TOLERATED_SHARE), ..run })
    }

    /// Moves the objects, the camera and the lights to a frame of the motion, and draws it.
    pub(crate) fn draw(&mut self, renderer: &mut Renderer, frame: u32) -> Result<()> {
        // Models are posed on the threads that are measured. Entering their pool would cost other scenes time.
        if self.loaded.has_moving_objects() {
            renderer.install(|| self.loaded.go_to_frame(frame));
        } else {
            self.loaded.go_to_frame(frame);
        }
        let drawn = renderer.render_into(&self.loaded.scene, &self.loaded.shot, self.image.pixels_mut());
        drawn.with_context(|| self.name.clone())
    }

    pub(crate) fn stats(&self) -> SceneStats {
        let LoadedScene { scene, shot, .. } = &self.loaded;
        let objects = self.loaded.own_objects();
        let meshes = objects.iter().flat_map(|object| &object.model.parts).map(|part| &part.mesh);
        let surfaces = meshes.filter(|mesh| mesh.topology() == Topology::Triangles);
        SceneStats {
            scene: self.name.clone(),
            width: shot.size.x,
            height: shot.size.y,
            samples: shot.samples as u32,
            triangles: surfaces.map(|mesh| mesh.primitive_count() as u64).sum(),
            objects: objects.len(),
            lights: scene.lights.len(),
        }
    }
}

/// A scene's name, size and counts, as reports give them.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct SceneStats {
    pub(crate) scene: String,
    pub(crate) width: u32,
    pub(crate) height: u32,
    pub(crate) samples: u32,
    pub(crate) triangles: u64,
    objects: usize,
    lights: usize,
}

impl SceneStats {
    pub(crate) fn pixels(&self) -> f64 {
        f64::from(self.width) * f64::from(self.height)
    }

    /// The name without its folders, for plots.
    pub(crate) fn short_name(&self) -> String {
        text::printable(Path::new(&self.scene).file_name().unwrap_or_default().display())
    }
}

impl std::fmt::Display for SceneStats {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        let counts = [
            text::counted(self.samples as usize, "sample"),
            text::counted(self.triangles as usize, "triangle"),
            text::counted(self.objects, "object"),
            text::counted(self.lights, "light"),
        ];
        write!(formatter, "{}: {}x{}, {}", text::printable(&self.scene), self.width, self.height, counts.join(", "))
    }
}
