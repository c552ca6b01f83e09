//! Frames, batches and instances.

use std::sync::Arc;

use numpy::{IntoPyArray, PyArray1, PyReadonlyArrayDyn};
use parking_lot::Mutex;
use pyo3::{prelude::*, types::PyDict};
use rastile::{Coverage, Output, Request, Samples, Shot, Target, rayon::ThreadPool};

use crate::{
    camera::Camera,
    errors::{Failure, Outcome, guarded},
    files::Frames,
    scene::{Rows, Scene},
    targets::{Targets, grouped},
    threads::{interruptibly, keep_work_on_this_thread, pool},
};

/// The samples in a pixel, the factor of supersampling, and the pixels of one backdrop or of one for each frame.
type Quality<'py> = (u32, u32, Option<PyReadonlyArrayDyn<'py, u8>>);

/// The count of some pixels, and their box's first column and row, width and height.
type CoverageRow = [i64; 5];

/// An object's visible and full coverage, its visible fraction, and the pixels of its mask.
type InstanceRow<'py> = ([CoverageRow; 2], f32, Bound<'py, PyArray1<u32>>);

#[pyclass(frozen, module = "rastile._native")]
pub(crate) struct Renderer {
    pool: Arc<ThreadPool>,
    /// A call takes it out while it draws. A call on another thread then makes its own, and one that panics loses it.
    idle: Mutex<Option<Box<rastile::Renderer>>>,
}

#[pymethods]
impl Renderer {
    #[new]
    fn new(py: Python, threads: Option<usize>) -> PyResult<Self> {
        Ok(Self { pool: pool(py, threads)?, idle: Mutex::default() })
    }

    fn threads(&self) -> usize {
        self.pool.current_num_threads()
    }

    /// Draws the first of the scenes and cameras. Flow leads to the last of each.
    fn draw(
        &self,
        py: Python,
        scenes: Vec<PyRef<Scene>>,
        cameras: Vec<PyRef<Camera>>,
        quality: Quality,
        arrays: &Bound<PyDict>,
    ) -> PyResult<()> {
        let shots = Shots::new(&scenes, &cameras, &quality, 2)?;
        let mut arrays = Targets::borrow(arrays)?;
        let targets = arrays.split(1)?.into_iter().flatten().collect();
        py.detach(|| self.on_caller(|renderer| shots.draw(renderer, 0, targets)))
    }

    /// A list has one item for all the frames, or one for each. `moved` names some objects, and holds their poses in
    /// each frame.
    fn draw_batch(
        &self,
        count: usize,
        scenes: Vec<PyRef<Scene>>,
        cameras: Vec<PyRef<Camera>>,
        moved: (Vec<usize>, PyReadonlyArrayDyn<f64>),
        quality: Quality,
        arrays: &Bound<PyDict>,
    ) -> PyResult<()> {
        let shots =
            Shots { moved: &moved.0, poses: grouped(&moved.1)?, ..Shots::new(&scenes, &cameras, &quality, count)? };
        self.batch(count, arrays, |renderer, frame, targets| shots.draw(renderer, frame, targets))
    }

    /// Draws `count` of a file's frames, from `first` on.
    fn draw_frames(
        &self,
        frames: &Frames,
        first: u32,
        count: usize,
        supersample: u32,
        arrays: &Bound<PyDict>,
    ) -> PyResult<()> {
        self.batch(count, arrays, |renderer, frame, targets| {
            Ok(frames.0.draw(renderer, first.saturating_add(frame as u32), supersample, targets)?)
        })
    }

    fn instances<'py>(&self, py: Python<'py>, scene: &Scene, camera: &Camera) -> PyResult<Vec<InstanceRow<'py>>> {
        let find = |renderer: &mut rastile::Renderer| {
            Ok(renderer.instances(&scene.seen_from(&camera.0.camera, []), &camera.0)?)
        };
        let instances = py.detach(|| self.on_caller(find))?.into_iter().take(scene.labels.len());
        Ok(instances
            .map(|own| ([own.visible, own.full].map(row_of), own.visible_fraction(), own.mask.into_pyarray(py)))
            .collect())
    }
}

impl Renderer {
    fn with<T>(&self, work: impl FnOnce(&mut rastile::Renderer) -> Outcome<T>) -> PyResult<T> {
        let mut renderer = self.idle.lock().take().unwrap_or_default();
        renderer.set_keeping_shadows(true);
        let result = guarded(|| work(&mut renderer))?;
        *self.idle.lock() = Some(renderer);
        Ok(result)
    }

    /// With one thread, waking another would only cost time.
    fn on_caller<T: Send>(&self, work: impl FnOnce(&mut rastile::Renderer) -> Outcome<T> + Send) -> PyResult<T> {
        if self.threads() > 1 {
            return self.pool.install(|| self.with(work));
        }
        keep_work_on_this_thread();
        self.with(work)
    }

    fn batch(
        &self,
        count: usize,
        arrays: &Bound<PyDict>,
        draw: impl Fn(&mut rastile::Renderer, usize, Vec<Target>) -> Outcome<()> + Sync,
    ) -> PyResult<()> {
        let mut borrowed = Targets::borrow(arrays)?;
        let frames = borrowed.split(count)?.into_iter().enumerate();
        interruptibly(arrays.py(), &self.pool, |interruption| {
            self.with(|renderer| {
                renderer.render_batch(frames, |renderer, (frame, targets)| {
                    interruption.check()?;
                    draw(renderer, frame, targets)
                })
            })
        })
    }
}

fn row_of(coverage: Coverage) -> CoverageRow {
    let [x, y, width, height] = coverage.coco_box();
    [coverage.pixels.into(), x, y, width, height]
}

/// The frames of one call. Where a list is shorter than they are, its last item serves the rest.
struct Shots<'a> {
    count: usize,
    scenes: Vec<&'a Scene>,
    shots: Vec<Shot>,
    moved: &'a [usize],
    poses: &'a [Rows],
    supersample: u32,
    backdrops: Option<&'a [[u8; 3]]>,
}

impl<'a> Shots<'a> {
    fn new(scenes: &'a [PyRef<Scene>], cameras: &[PyRef<Camera>], quality: &'a Quality, count: usize) -> Outcome<Self> {
        let samples = match quality.0 {
            1 => Samples::One,
            4 => Samples::Four,
            other => return Err(Failure::value(format!("samples must be 1 or 4, not {other}"))),
        };
        Ok(Self {
            count,
            scenes: scenes.iter().map(|scene| &**scene).collect(),
            shots: cameras.iter().map(|camera| Shot { samples, ..camera.0 }).collect(),
            moved: &[],
            poses: &[],
            supersample: quality.1,
            backdrops: quality.2.as_ref().map(grouped).transpose()?,
        })
    }

    fn scene(&self, frame: usize) -> &Scene {
        self.scenes[frame.min(self.scenes.len() - 1)]
    }

    fn at(&self, frame: usize) -> (rastile::Scene, Shot) {
        let shot = self.shots[frame.min(self.shots.len() - 1)];
        let poses = &self.poses[frame * self.moved.len()..];
        (self.scene(frame).seen_from(&shot.camera, self.moved.iter().zip(poses)), shot)
    }

    fn draw(&self, renderer: &mut rastile::Renderer, frame: usize, targets: Vec<Target>) -> Outcome<()> {
        let (scene, shot) = self.at(frame);
        let has_flow = targets.iter().any(|(output, _)| *output == Output::Flow);
        let next = has_flow.then(|| self.at((frame + 1).min(self.count - 1)));
        let mut request = Request::new(&scene, shot);
        request.objects = &self.scene(frame).labels;
        request.next = next.as_ref().map(|(scene, shot)| (scene, *shot));
        request.supersample = self.supersample;
        request.backdrop = self.backdrops.and_then(|all| {
            let mut each = all.chunks(shot.size.element_product() as usize);
            each.clone().nth(frame).or(each.next())
        });
        Ok(renderer.render_targets(&request, targets)?)
    }
}
