//! The last phase: from what each tile shows to its part of the picture.

use glam::UVec2;
use rastile_binning::Pass;
use rastile_math::grid::TILE_SIZE;
use rastile_raster::VisibleTile;
use rastile_shading::{ChannelOrder, Lights, TileShader};

use super::{
    scheduler::Scheduler,
    split::{Rectangle, split_rows},
};
use crate::profile::{PhaseKind, Stage};

/// A thread's share of the picture is cut into at least this many spans, so that the last to finish is short. Longer
/// spans reuse more set-up from tile to tile, and write longer runs of memory.
const SPANS_PER_THREAD: u32 = 16;
/// A span's tiles wait in the core's own cache until they are written.
const MOST_TILES_IN_SPAN: u32 = 64;

/// Runs of tiles along a row, in pixels, which together cover the picture.
pub(super) fn spans(camera: &Pass, threads: usize) -> Vec<Rectangle> {
    let (size, tiles) = (camera.view.size, camera.view.tiles());
    let per_row = if threads > 1 { (SPANS_PER_THREAD * threads as u32).div_ceil(tiles.y) } else { 1 };
    let span = UVec2::new(tiles.x.div_ceil(per_row.max(tiles.x.div_ceil(MOST_TILES_IN_SPAN))), 1) * TILE_SIZE as u32;
    let rows = (0..size.y).step_by(span.y as usize);
    let origins = rows.flat_map(|y| (0..size.x).step_by(span.x as usize).map(move |x| UVec2::new(x, y)));
    origins.map(|origin| Rectangle { origin, size: span.min(size - origin) }).collect()
}

/// Each tile of a span: its first column in the span, its place on the screen, and what it shows.
pub(super) fn tiles_of<'a>(
    span: &Rectangle,
    camera: &Pass,
    visible: &'a [VisibleTile],
) -> impl Iterator<Item = (usize, UVec2, &'a VisibleTile)> + use<'a> {
    let (origin, across) = (span.origin, camera.view.tiles().x);
    (0..span.size.x).step_by(TILE_SIZE).map(move |column| {
        let tile = (origin + UVec2::X * column) / TILE_SIZE as u32;
        (column as usize, tile, &visible[(tile.y * across + tile.x) as usize])
    })
}

pub(super) fn draw_color(
    scheduler: &mut Scheduler,
    camera: &Pass,
    lights: &Lights,
    visible: &[VisibleTile],
    order: ChannelOrder,
    pixels: &mut [[u8; 4]],
) {
    let spans = spans(camera, scheduler.planned_threads());
    let tasks = spans.iter().zip(split_rows(pixels, camera.view.size.x as usize, &spans)).collect();
    scheduler.run(PhaseKind::Shading, tasks, |worker, (span, mut rows)| {
        let mut shader = TileShader::new(*camera, lights, &mut worker.shading);
        let stopwatch = &mut worker.stopwatch;
        shader.begin_color(span.origin.y, Some(order));
        let tiles: Vec<_> = tiles_of(span, camera, visible).collect();
        for run in tiles.chunk_by(|(.., one), (.., next)| one.is_empty() == next.is_empty()) {
            let (column, _, first) = run[0];
            if shader.shows_only_background(first) {
                run.iter().for_each(|&(_, tile, _)| stopwatch.lap_tile(Stage::Output, tile));
                shader.write_background(&mut rows, column..(column + run.len() * TILE_SIZE).min(span.size.x as usize));
            } else {
                for (index, &(_, tile, visible)) in run.iter().enumerate() {
                    if let Some((.., next)) = run.get(index + 1) {
                        shader.prefetch_tile(next);
                    }
                    shader.shade_tile(tile, visible);
                    stopwatch.lap_tile(Stage::Shading, tile);
                }
                shader.write_tiles(&mut rows, column);
            }
            stopwatch.lap(Stage::Output);
        }
        stopwatch.counts.shading += shader.counts();
    });
}

/// Draws premultiplied linear light into rows that are `pitch` apart.
pub(super) fn draw_linear(
    scheduler: &mut Scheduler,
    camera: &Pass,
    lights: &Lights,
    visible: &[VisibleTile],
    pixels: &mut [[f32; 4]],
    pitch: usize,
) {
    let spans = spans(camera, scheduler.planned_threads());
    let tasks = spans.iter().zip(split_rows(pixels, pitch, &spans)).collect();
    scheduler.run(PhaseKind::Shading, tasks, |worker, (span, mut rows)| {
        let mut shader = TileShader::new(*camera, lights, &mut worker.shading);
        shader.begin_color(span.origin.y, None);
        for (column, tile, visible) in tiles_of(span, camera, visible) {
            shader.shade_tile(tile, visible);
            worker.stopwatch.lap_tile(Stage::Shading, tile);
            shader.write_linear(&mut rows, column);
            worker.stopwatch.lap(Stage::Output);
        }
        worker.stopwatch.counts.shading += shader.counts();
    });
}
