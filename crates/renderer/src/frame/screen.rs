//! The phases that fill pictures of the whole view for shading to read: ambient occlusion, and the blurs behind glass.

use glam::UVec2;
use rastile_binning::Pass;
use rastile_math::simd::LANES;
use rastile_math::{Lens, View};
use rastile_scene::Part;
use rastile_shading::{BehindGlass, DepthImage, DistanceGrid, OcclusionImage};

use super::scheduler::Scheduler;
use crate::profile::{PhaseKind, Stage};

/// Ambient occlusion, and its working memory.
#[derive(Default)]
pub(super) struct Occlusion {
    grid: DistanceGrid,
    /// How open each point is before it is smoothed, inside a margin of one point.
    open: Vec<f32>,
    pub(super) image: OcclusionImage,
}

impl Occlusion {
    /// Each step reads rows of the last that other tasks wrote, so each is a phase of its own.
    pub(super) fn find(&mut self, scheduler: &mut Scheduler, camera: &Pass, depth: &DepthImage) {
        let (Self { grid, open, image }, view) = (self, camera.view);
        grid.resize(view.size);
        let (size, step) = (grid.size(), grid.step());
        let (rows, pitch) = grid.resize(view.size);
        fill_rows(scheduler, rows, pitch, size, |y, row| DistanceGrid::fill_row(depth, view, step, y, row));

        let vectors = UVec2::new(size.x.next_multiple_of(LANES as u32), size.y);
        let open_pitch = vectors.x as usize + 2;
        open.resize(open_pitch * (size.y as usize + 2), 1.0);
        let rows = &mut open[open_pitch + 1..][..open_pitch * size.y as usize];
        fill_rows(scheduler, rows, open_pitch, vectors, |y, row| grid.find_open(camera.simd, view, y, row));

        let (rows, pitch) = image.resize(grid, view);
        fill_rows(scheduler, rows, pitch, vectors, |y, row| {
            OcclusionImage::smooth_row(camera.simd, view, grid, (open, open_pitch), y, row);
        });
    }
}

/// Makes the other levels from the first.
pub(super) fn blur(scheduler: &mut Scheduler, behind: &mut BehindGlass) {
    BehindGlass::finish_level(&mut behind.levels[0]);
    for level in 1..behind.levels.len() {
        let (done, rest) = behind.levels.split_at_mut(level);
        let (finer, image) = (&done[level - 1], &mut rest[0]);
        let (pitch, size) = (image.pitch(), image.size());
        fill_rows(scheduler, image.rows_mut(), pitch, size, |y, row| BehindGlass::halve_row(finer, y, row));
        BehindGlass::finish_level(image);
    }
}

/// One phase, whose tasks are bands of rows.
fn fill_rows<T: Send>(
    scheduler: &mut Scheduler,
    rows: &mut [T],
    pitch: usize,
    size: UVec2,
    fill: impl Fn(usize, &mut [T]) + Sync,
) {
    const POINTS_PER_TASK: usize = 1 << 13;
    let rows_per_task = POINTS_PER_TASK.div_ceil(pitch);
    let bands = (0..).step_by(rows_per_task).zip(rows.chunks_mut(rows_per_task * pitch)).collect();
    scheduler.run(PhaseKind::Shading, bands, |worker, (first, band)| {
        (first..).zip(band.chunks_mut(pitch)).for_each(|(y, row)| fill(y, &mut row[..size.x as usize]));
        worker.stopwatch.lap(Stage::Shading);
    });
}

/// The camera's view from the nearest glass onwards. Glass would otherwise refract things that stand in front of it too.
pub(super) fn view_behind_glass(camera: &Pass) -> View {
    let view = *camera.view;
    let mut nearest = f32::INFINITY;
    for object in &camera.snapshot.scene.objects {
        let is_glass = |part: &&Part| part.material.physical.as_ref().is_some_and(|own| own.transmission > 0.0);
        for part in object.model.parts.iter().filter(is_glass) {
            let view_from_mesh = view.view_from_model(&(object.transform * part.transform));
            let distances = part.mesh.bounds().corners().map(|corner| view_from_mesh.transform_point3(corner).z);
            nearest = distances.into_iter().fold(nearest, f32::min);
        }
    }
    let near = if nearest < view.lens.far { nearest.max(view.lens.near) } else { view.lens.near };
    View { lens: Lens { near, ..view.lens }, ..view }
}
