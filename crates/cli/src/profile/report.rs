//! A profile as tables.

use rastile::profile::Stage;

use super::figures::{ProfileFigures, TRIANGLE_COUNTS, ViewpointFigures};
use crate::measure::text::{self, counted, figure, grouped, or_dash, percent};

pub(super) fn tables(figures: &ProfileFigures) -> String {
    let heading = format!(
        "{}\n{} ms a frame on {}, the mean of {}",
        figures.stats,
        figure(figures.mean_ms),
        counted(figures.threads, "thread"),
        counted(figures.frames as usize, "frame"),
    );
    [
        figures.machine.to_string(),
        heading,
        stages(figures),
        triangles(figures),
        rates(figures),
        figures.job_ms.table(),
        figures.verdict.clone(),
    ]
    .join("\n\n")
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

fn triangles(figures: &ProfileFigures) -> String {
    let row = |name: &str, count: &dyn Fn(&ViewpointFigures) -> Option<u64>| {
        [name.into(), or_dash(count(&figures.camera), grouped), or_dash(count(&figures.shadows), grouped)]
    };
    let counted_row = |name, index: usize| row(name, &|view| Some(view.triangles.0.get(index)?.1));
    let rows = TRIANGLE_COUNTS.iter().enumerate().map(|(index, (_, name, _))| counted_row(name, index)).chain([
        row("bin entries", &|view| Some(view.bin_entries)),
        counted_row("visible, once in each tile", TRIANGLE_COUNTS.len()),
    ]);
    text::table(&["triangles a frame", "camera", "lights"], rows)
}

fn rates(ProfileFigures { overdraw, simd_lane_use, nanoseconds, heatmap_hottest_us, .. }: &ProfileFigures) -> String {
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
    let scale = heatmap_hottest_us.map(|time| ("heatmap: a yellow tile (purple is 0)", figure(time) + " µs"));
    text::table(&["rates", ""], rows.into_iter().chain(scale).map(|(name, value)| [name.into(), value]))
}
