//! A profile as tables.

use rastile::profile::Stage;

use super::figures::{ProfileFigures, TRIANGLE_COUNTS, ViewpointFigures};
use crate::measure::{
    BUSY_NOTE,
    text::{self, counted, figure, grouped, or_dash, percent},
};

const TERMS: [(&str, &str); 10] = [
    ("culling", "dropping boxes that are outside the view, or hidden behind what is drawn already"),
    ("setup", "transforming vertices, and sorting triangles into the bins of 32x32 tiles"),
    ("rasterizing", "finding the samples that each triangle covers, and testing their depth"),
    ("shading", "textures, lights and shadows, for what is visible"),
    ("output", "writing tiles to the picture or to a shadow map"),
    ("idle", "no CPU time: threads waited for each other, or other programs had the CPU"),
    ("lights", "the work for shadow maps, where a triangle counts once in each view of each map"),
    ("region", "a block of tiles that one thread bins and rasterizes"),
    ("overdraw", "how many times the work covers the picture"),
    ("SIMD lanes", "pixels are shaded 16 at a time, and the edges of triangles leave some lanes empty"),
];

pub(super) fn tables(figures: &ProfileFigures) -> String {
    let heading = format!(
        "{}\n{} ms a frame on {}, the mean of {}",
        figures.stats,
        figure(figures.mean_ms),
        counted(figures.threads, "thread"),
        counted(figures.frames as usize, "frame"),
    );
    let mut sections = vec![figures.machine.to_string(), heading, stages(figures), triangles(figures), work(figures)];
    sections.extend([rates(figures), figures.job_ms.table(), text::glossary(&TERMS)]);
    sections.extend(figures.disturbed.then(|| BUSY_NOTE.replace(". ", ".\n")));
    sections.push(figures.verdict.clone());
    sections.join("\n\n")
}

fn stages(figures: &ProfileFigures) -> String {
    const BAR_LENGTH: usize = 30;
    let rows =
        figures.cpu_ms.0.iter().zip(&figures.shares.0).enumerate().map(|(index, (&(name, time), &(_, share)))| {
            let [camera, lights] = [&figures.camera, &figures.shadows]
                .map(|viewpoint| or_dash(Stage::ALL.get(index), |&stage| figure(viewpoint.cpu_ms[stage])));
            let bar = "#".repeat((share * BAR_LENGTH as f64).round() as usize);
            [name.into(), camera, lights, figure(time), percent(share), format!("{bar:BAR_LENGTH$}")]
        });
    text::table(&["CPU ms a frame", "camera", "lights", "all", "share", ""], rows)
}

fn count_row(figures: &ProfileFigures, name: &str, count: impl Fn(&ViewpointFigures) -> Option<u64>) -> [String; 3] {
    [name.into(), or_dash(count(&figures.camera), grouped), or_dash(count(&figures.shadows), grouped)]
}

/// Each indented group of rows adds up to the row above it.
fn triangles(figures: &ProfileFigures) -> String {
    let row = |(index, &(_, name, _)): (usize, &(_, &str, _))| {
        count_row(figures, name, |view| Some(view.triangles.0[index].1))
    };
    let heading = format!("triangles in frame {}, each once", figures.counted_frame);
    text::table(&[&heading, "camera", "lights"], TRIANGLE_COUNTS.iter().enumerate().map(row))
}

fn work(figures: &ProfileFigures) -> String {
    let rows = [
        count_row(figures, "set-ups: a triangle in a region", |view| Some(view.setups)),
        count_row(figures, "bin entries: samples, blocks and tiles", |view| Some(view.bin_entries)),
        count_row(figures, "visible: a triangle in a tile", |view| {
            Some(view.triangles.0.get(TRIANGLE_COUNTS.len())?.1)
        }),
    ];
    text::table(&["work a frame", "camera", "lights"], rows)
}

fn rates(ProfileFigures { overdraw, simd_lane_use, nanoseconds, .. }: &ProfileFigures) -> String {
    let time = |nanoseconds: Option<f64>| or_dash(nanoseconds, |time| figure(time) + " ns");
    let rows = [
        ("overdraw: rasterized layers a pixel", figure(overdraw.rasterized)),
        ("overdraw: shaded layers a pixel", figure(overdraw.shaded)),
        ("SIMD lanes in use in shading", or_dash(*simd_lane_use, percent)),
        ("culling and setup, a submitted triangle", time(nanoseconds.per_submitted_triangle)),
        ("setup, a transformed triangle", time(nanoseconds.per_transformed_triangle)),
        ("shading, a shaded pixel", time(nanoseconds.per_shaded_pixel)),
        ("all stages, a pixel of the picture", time(Some(nanoseconds.per_pixel))),
    ];
    text::table(&["rates", ""], rows.into_iter().map(|(name, value)| [name.into(), value]))
}
