//! Sweeps: one scene at many triangle sizes or resolutions, and the point at which set-up overtakes shading.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use clap::ValueEnum;
use rastile::{
    Image, MAX_SIDE, Model, Object, Projection, Shot,
    formats::SceneFile,
    glam::{Affine3A, Quat, UVec2, Vec3},
    profile::Stage,
    shapes,
};
use serde::Serialize;

use crate::measure::{ByStage, FrameTimes, Machine, SceneStats, Split, Workload, suite, text};

const SHEET: &str = include_str!("../../scenes/sheet.toml");
/// In pixels. Each is a quarter of the one before.
const TRIANGLE_AREAS: [f64; 10] = [8192.0, 2048.0, 512.0, 128.0, 32.0, 8.0, 2.0, 0.5, 0.125, 0.03125];
/// A sheet of eight million triangles takes over a gigabyte to build, so finer ones are left out.
const MOST_SLICES: f64 = 2048.0;
/// A turn in radians that keeps the sheet's edges off the pixel grid.
const SHEET_TURN: f32 = 0.02;
/// Factors of the picture's sides.
const SCALES: [f32; 6] = [0.0625, 0.125, 0.25, 0.5, 1.0, 2.0];
const DEFAULT_SCENE: &str = "many-objects";

#[derive(Clone, Copy, PartialEq, Serialize, ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Variable {
    /// A lit sheet that fills the picture, cut into ever smaller triangles
    TriangleSize,
    /// One scene, from a sixteenth of its width and height to twice them [default scene: many-objects]
    Resolution,
}

impl Variable {
    /// The name and the file of the scene that is swept.
    pub(super) fn scene(self, inputs: &[PathBuf]) -> Result<(&Path, SceneFile)> {
        let input = match (self, inputs) {
            (Self::TriangleSize, []) => return Ok(("sheet".as_ref(), SceneFile::parse(SHEET, "")?)),
            (Self::TriangleSize, _) => bail!("--sweep triangle-size draws a sheet of its own, and takes no scene"),
            (Self::Resolution, []) => Path::new(DEFAULT_SCENE),
            (Self::Resolution, [input]) => input,
            (Self::Resolution, _) => bail!("--sweep resolution takes one scene"),
        };
        Ok((input, suite::open(input)?))
    }

    pub(super) fn unit(self) -> &'static str {
        match self {
            Self::TriangleSize => "pixels a triangle",
            Self::Resolution => "pixels in the picture",
        }
    }
}

#[derive(Serialize)]
pub(super) struct Sweep<'a> {
    pub(super) machine: &'a Machine,
    pub(super) sweep: Variable,
    pub(super) points: Vec<Point>,
    /// The value under which set-up takes longer than shading, if the sweep passes it.
    pub(super) crossover: Option<f64>,
    pub(super) verdict: String,
}

#[derive(Serialize)]
pub(super) struct Point {
    #[serde(flatten)]
    pub(super) stats: SceneStats,
    #[serde(flatten)]
    pub(super) figures: PointFigures,
}

#[derive(Serialize)]
pub(super) struct PointFigures {
    /// In the variable's unit.
    pub(super) value: f64,
    pub(super) threads: usize,
    #[serde(flatten)]
    times: FrameTimes,
    pub(super) cpu_ms: ByStage,
}

fn each_triangle_size(
    workload: &mut Workload,
    mut measure: impl FnMut(&mut Workload, f64) -> Result<()>,
) -> Result<()> {
    let size = workload.loaded.shot.size.as_vec2();
    let pixels = workload.stats().pixels();
    let material = workload.loaded.scene.objects[0].model.parts[0].material.clone();
    let stretch = Vec3::new(size.x / size.y, 1.0, 1.0);
    let transform = Affine3A::from_scale_rotation_translation(stretch, Quat::from_rotation_y(SHEET_TURN), Vec3::ZERO);
    let mut slices = TRIANGLE_AREAS.map(|area| (pixels / (2.0 * area)).sqrt().round().clamp(1.0, MOST_SLICES)).to_vec();
    slices.dedup();
    for slices in slices {
        let sheet = Object::new(Model::new(shapes::sheet(slices as u32), material.clone()));
        workload.loaded.scene.objects = vec![Object { transform, ..sheet }];
        measure(workload, pixels / (2.0 * slices * slices))?;
    }
    Ok(())
}

fn each_resolution(workload: &mut Workload, mut measure: impl FnMut(&mut Workload, f64) -> Result<()>) -> Result<()> {
    let Shot { camera, size, .. } = workload.loaded.shot;
    let is_calibrated = matches!(camera.projection, Projection::Intrinsics { .. });
    ensure!(!is_calibrated, "{}: a camera's intrinsics hold for one size, so it cannot be swept", workload.name);
    let mut sizes = SCALES.map(|scale| (size.as_vec2() * scale).round().as_uvec2().max(UVec2::ONE)).to_vec();
    sizes.dedup();
    for size in sizes.into_iter().filter(|size| size.max_element() <= MAX_SIDE) {
        workload.loaded.shot.size = size;
        workload.image = Image::new(size);
        measure(workload, size.as_dvec2().element_product())?;
    }
    Ok(())
}

impl<'a> Sweep<'a> {
    pub(super) fn measure(
        sweep: Variable,
        workload: &mut Workload,
        machine: &'a Machine,
        threads: usize,
    ) -> Result<Self> {
        let mut points: Vec<Point> = Vec::new();
        let measure = |workload: &mut Workload, value| {
            let (times, split) = machine
                .on_threads(threads, |renderer| Ok((workload.time(renderer)?, Split::measure(workload, renderer)?)))?;
            let figures = PointFigures { value, threads, times, cpu_ms: split.cpu_ms() };
            points.push(Point { stats: workload.stats(), figures });
            Ok(())
        };
        match sweep {
            Variable::TriangleSize => each_triangle_size(workload, measure)?,
            Variable::Resolution => each_resolution(workload, measure)?,
        }
        points.sort_by(|one, other| other.figures.value.total_cmp(&one.figures.value));
        let ratio =
            |PointFigures { value, cpu_ms, .. }: &PointFigures| (*value, cpu_ms[Stage::Setup] / cpu_ms[Stage::Shading]);
        let ratios: Vec<(f64, f64)> = points.iter().map(|point| ratio(&point.figures)).collect();
        let crossover = crossover(&ratios);
        let verdict = match crossover {
            Some(value) => {
                format!("Set-up overtakes shading under about {} {}.", text::with_prefix(value), sweep.unit())
            }
            None if ratios.iter().all(|&(_, ratio)| ratio > 1.0) => {
                "Set-up takes longer than shading throughout.".into()
            }
            None => "Set-up does not overtake shading in this range.".into(),
        };
        Ok(Self { machine, sweep, points, crossover, verdict })
    }

    pub(super) fn title(&self) -> String {
        let Point { stats, figures } = &self.points[0];
        format!("CPU time in each stage: {} on {}", stats.short_name(), text::counted(figures.threads, "thread"))
    }

    pub(super) fn table(&self) -> String {
        let header = ["size", "triangles", "pixels/triangle", "mean ms", "spread"];
        let header = [header.as_slice(), &Stage::ALL.map(Stage::name)].concat();
        let rows = self.points.iter().map(|Point { stats, figures }| {
            let mut row = vec![
                format!("{}x{}", stats.width, stats.height),
                text::grouped(stats.triangles),
                text::or_dash((stats.triangles > 0).then(|| stats.pixels() / stats.triangles as f64), text::figure),
                text::figure(figures.times.mean_ms),
                text::or_dash(figures.times.spread, |spread| format!("±{}", text::percent(spread))),
            ];
            row.extend(Stage::ALL.map(|stage| text::figure(figures.cpu_ms[stage])));
            row
        });
        let is_disturbed = self.points.iter().any(|point| point.figures.times.disturbed);
        let caveat = if is_disturbed {
            "Other programs took the CPU, so the means are too long. The stages hold only CPU time.\n\n"
        } else {
            ""
        };
        format!(
            "{}\n\n{}, in ms\n{}\n\n{caveat}{}",
            self.machine,
            self.title(),
            text::table(&header, rows),
            self.verdict
        )
    }
}

/// Where a ratio first rises past 1, on a straight line between two points on logarithmic axes.
fn crossover(ratios: &[(f64, f64)]) -> Option<f64> {
    let mut pairs = ratios.iter().zip(ratios.iter().skip(1));
    let (&(from, under), &(to, over)) = pairs.find(|(before, after)| before.1 <= 1.0 && after.1 > 1.0)?;
    Some(from * (to / from).powf(under.ln() / (under.ln() - over.ln()))).filter(|value| value.is_finite())
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_crossover_lies_between_its_two_points() {
        assert_eq!(super::crossover(&[(64.0, 0.1), (16.0, 0.5), (4.0, 2.0)]), Some(8.0));
        assert_eq!(super::crossover(&[(16.0, 0.5), (4.0, 0.9)]), None);
    }
}
