//! The panel that shows the machine at work: the frame rate, and where each frame's time goes.

use std::time::Duration;

use rastile::{
    Fate, Samples, SimdLevel,
    glam::{IVec2, Vec2, ivec2},
    profile::Stage,
};
use rastile_studio::{
    overlay::{
        CAPITAL, Canvas, LINE, PADDING,
        color::{ACCENT, Color, DIM_TEXT, PANEL, TEXT, TRACK},
    },
    text::grouped,
};

use crate::{
    drawing::{DrawnFrame, Quality},
    history::{FrameRecord, History},
};

const WIDTH: i32 = 200;
const HEADLINE_ZOOM: i32 = 2;
const GRAPH_HEIGHT: i32 = 56;
const BAR_WIDTH: i32 = 2;
/// Between the panel's parts.
const GAP: i32 = 10;
const STAGE_COLORS: [Color; Stage::ALL.len()] = [0xb48ef0, 0x58a6ff, 0x4fd6b0, 0xffa657, 0xf778ba];
const IDLE_COLOR: Color = 0x596173;

/// The parts of a frame's time, from the bottom of the graph: the stages, and then the wait.
fn parts() -> impl Iterator<Item = (&'static str, Color, impl Fn(&FrameRecord) -> Duration)> {
    let stages = Stage::ALL.into_iter().map(Some).zip(STAGE_COLORS).chain([(None, IDLE_COLOR)]);
    stages.map(|(stage, color)| {
        let time = move |record: &FrameRecord| stage.map_or_else(|| record.idle(), |stage| record.time_in(stage));
        (stage.map_or("idle", Stage::name), color, time)
    })
}

/// Returns where the panel ends.
pub(super) fn draw(canvas: &mut Canvas, rate: &str, history: &History, frame: &DrawnFrame, simd: SimdLevel) -> i32 {
    let samples = match (frame.quality, frame.samples) {
        (Quality::Coarse, _) => "¼ while moving",
        (Quality::Draft, _) => "1 while moving",
        (_, Samples::One) => "1",
        _ => "4",
    };
    // Counting each triangle once takes longer than drawing it.
    let counted = |fate| frame.census.map_or("when still".to_owned(), |census| grouped(census.reaching(fate)));
    let facts = [
        ("triangles", counted(Fate::OutsideView)),
        ("not culled", counted(Fate::Clipped)),
        ("bin entries", grouped(frame.profile.camera_counts.geometry.bin_entries)),
        ("samples", samples.to_owned()),
        ("threads", frame.profile.threads.to_string()),
        ("SIMD", simd.to_string()),
    ];
    let headline = CAPITAL * HEADLINE_ZOOM;
    let lines = (parts().count() + facts.len()) as i32;
    let height = headline + GRAPH_HEIGHT + lines * LINE + 3 * GAP - (LINE - CAPITAL);
    let mut pen = canvas.place_panel(Vec2::ZERO, ivec2(WIDTH, height), PANEL);
    let bottom = pen.y + height + PADDING;

    canvas.large_text(pen, rate, ACCENT, HEADLINE_ZOOM);
    let wall = milliseconds(history.mean(|record| record.wall));
    canvas.text_before(pen + ivec2(WIDTH, headline - CAPITAL), &wall, TEXT);
    pen.y += headline + GAP;
    draw_graph(canvas, pen, history);
    pen.y += GRAPH_HEIGHT + GAP;
    for (name, color, time) in parts() {
        canvas.fill(pen, IVec2::splat(CAPITAL), color);
        canvas.text(pen + IVec2::X * LINE, name, DIM_TEXT);
        canvas.text_before(pen + IVec2::X * WIDTH, &milliseconds(history.mean(time)), TEXT);
        pen.y += LINE;
    }
    canvas.fill(pen, ivec2(WIDTH, 1), TRACK);
    pen.y += GAP;
    for (name, value) in facts {
        canvas.text(pen, name, DIM_TEXT);
        canvas.text_before(pen + IVec2::X * WIDTH, &value, TEXT);
        pen.y += LINE;
    }
    bottom
}

/// A stacked bar for each frame, the newest on the right.
fn draw_graph(canvas: &mut Canvas, corner: IVec2, history: &History) {
    const BACKGROUND_OPACITY: u8 = 110;
    let records: Vec<&FrameRecord> = history.records().take((WIDTH / BAR_WIDTH) as usize).collect();
    let top = graph_top(&records);
    canvas.blend(corner, ivec2(WIDTH, GRAPH_HEIGHT), TRACK, BACKGROUND_OPACITY);
    for (age, record) in (1..).zip(records) {
        let mut total = Duration::ZERO;
        let mut floor = GRAPH_HEIGHT;
        for (_, color, time) in parts() {
            total += time(record);
            let ceiling = ((1.0 - total.div_duration_f32(top)).max(0.0) * GRAPH_HEIGHT as f32).round() as i32;
            canvas.fill(corner + ivec2(WIDTH - age * BAR_WIDTH, ceiling), ivec2(BAR_WIDTH, floor - ceiling), color);
            floor = ceiling;
        }
    }
    let label = format!("{} ms", top.as_millis());
    for (offset, color) in [(3, PANEL), (2, TEXT)] {
        canvas.text(corner + offset, &label, color);
    }
}

/// The time at the graph's top. It is a power of two of milliseconds, so that it seldom changes, and the slowest tenth
/// of the frames may go past it.
fn graph_top(records: &[&FrameRecord]) -> Duration {
    const HEADROOM: f32 = 1.25;
    let mut walls: Vec<Duration> = records.iter().map(|record| record.wall).collect();
    walls.sort_unstable();
    let slow = walls.get(walls.len() * 9 / 10).copied().unwrap_or_default().mul_f32(HEADROOM);
    Duration::from_millis((slow.as_millis() as u64 + 1).next_power_of_two())
}

fn milliseconds(time: Duration) -> String {
    let count = time.as_secs_f32() * 1e3;
    format!("{count:.*} ms", if count < 100.0 { 2 } else { 0 })
}
