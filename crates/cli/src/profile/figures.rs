//! Everything that a profile reports, as means for one frame, except that the triangles are those of one frame.
//! These types are the JSON.

use std::time::Duration;

use rastile::{
    Fate, FateCounts, FrameCensus, TILE_SIZE,
    profile::{Counts, Stage, StageTimes},
};
use serde::Serialize;

use super::job::JobTimes;
use crate::measure::{ByStage, Keyed, Machine, SceneStats, Split};

/// The lanes of a SIMD vector, which are also the pixels of a block.
const LANES: u64 = 16;

#[derive(Serialize)]
pub(super) struct ProfileFigures {
    pub(super) machine: Machine,
    #[serde(flatten)]
    pub(super) stats: SceneStats,
    pub(super) threads: usize,
    /// How many were profiled.
    pub(super) frames: u32,
    /// The wall time.
    pub(super) mean_ms: f64,
    /// Whether other programs took the CPU. The time that they took is then in `idle`.
    pub(super) disturbed: bool,
    /// The frame whose triangles are counted.
    pub(super) counted_frame: u32,
    pub(super) shares: ByStage,
    pub(super) cpu_ms: ByStage,
    pub(super) camera: ViewpointFigures,
    pub(super) shadows: ViewpointFigures,
    pub(super) overdraw: Overdraw,
    /// Of the lanes that went through shading, the fraction that held a pixel.
    pub(super) simd_lane_use: Option<f64>,
    pub(super) nanoseconds: Nanoseconds,
    /// The cost of a tile that has the heatmap's hottest colour.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) heatmap_hottest_us: Option<f64>,
    pub(super) job_ms: JobTimes,
    pub(super) verdict: String,
}

/// The work for the camera, or for all the lights' shadow maps.
#[derive(Serialize)]
pub(super) struct ViewpointFigures {
    pub(super) cpu_ms: ByStage,
    /// Each of [`TRIANGLE_COUNTS`], and then the mean of the visible triangles, which shadow maps do not count.
    pub(super) triangles: Keyed<u64>,
    /// How often a triangle is set up for the bins: once in each region that it touches.
    pub(super) setups: u64,
    pub(super) bin_entries: u64,
}

/// A count's key in JSON, its label in the table, and where it is read.
type CountRow = (&'static str, &'static str, fn(&FateCounts) -> u64);

pub(super) const TRIANGLE_COUNTS: [CountRow; 10] = [
    ("submitted", "submitted", FateCounts::submitted),
    ("outside_view", "  culled: outside the view", |counts| counts[Fate::OutsideView]),
    ("hidden", "  culled: hidden", |counts| counts[Fate::Hidden]),
    ("transformed", "  transformed", |counts| counts.reaching(Fate::WithoutSamples)),
    ("facing_away", "    culled: facing away", |counts| counts[Fate::FacingAway]),
    ("without_samples", "    culled: over no sample", |counts| counts[Fate::WithoutSamples]),
    ("clipped", "    clipped, then binned", |counts| counts[Fate::Clipped]),
    ("micro", "    micro: binned as samples", |counts| counts[Fate::Micro]),
    ("small", "    small: binned as blocks", |counts| counts[Fate::Small]),
    ("large", "    large: binned to tiles", |counts| counts[Fate::Large]),
];

/// Layers of work over the picture's pixels.
#[derive(Serialize)]
pub(super) struct Overdraw {
    /// Whole blocks and tiles count, whatever part of them the triangle covers.
    pub(super) rasterized: f64,
    pub(super) shaded: f64,
}

/// CPU time over the count of what it was spent on. Idle time is left out.
#[derive(Serialize)]
pub(super) struct Nanoseconds {
    /// Culling and set-up, for the camera and the lights.
    pub(super) per_submitted_triangle: Option<f64>,
    /// Set-up alone.
    pub(super) per_transformed_triangle: Option<f64>,
    /// Shading alone.
    pub(super) per_shaded_pixel: Option<f64>,
    /// Every stage.
    pub(super) per_pixel: f64,
}

impl ProfileFigures {
    pub(super) fn new(
        machine: Machine,
        stats: SceneStats,
        threads: usize,
        split: &Split,
        (counted_frame, census): (u32, &FrameCensus),
        hottest: Option<Duration>,
        job_ms: JobTimes,
    ) -> Self {
        let stages = split.stages();
        let all_pixels = stats.pixels() * f64::from(split.frames);
        let Counts { raster, shading, mut geometry } = split.camera_counts;
        geometry += split.light_counts.geometry;
        let in_blocks_and_tiles = raster.blocks * LANES + raster.plane_tiles * (TILE_SIZE * TILE_SIZE) as u64;
        let rasterized = raster.samples as f64 / f64::from(stats.samples) + in_blocks_and_tiles as f64;
        let each = |time: Duration, count| ratio(time.as_nanos() as f64, count);
        Self {
            threads,
            frames: split.frames,
            mean_ms: split.mean_ms(split.wall),
            disturbed: split.is_disturbed,
            counted_frame,
            shares: split.shares(),
            cpu_ms: split.cpu_ms(),
            camera: ViewpointFigures::new(
                split,
                split.camera,
                split.camera_counts,
                &census.camera,
                Some(shading.primitives),
            ),
            shadows: ViewpointFigures::new(split, split.lights, split.light_counts, &census.lights, None),
            overdraw: Overdraw { rasterized: rasterized / all_pixels, shaded: shading.fragments as f64 / all_pixels },
            simd_lane_use: ratio(shading.busy_lanes as f64, shading.packets * LANES),
            nanoseconds: Nanoseconds {
                per_submitted_triangle: each(stages[Stage::Culling] + stages[Stage::Setup], geometry.submitted),
                per_transformed_triangle: each(stages[Stage::Setup], geometry.transformed),
                per_shaded_pixel: each(split.camera[Stage::Shading], shading.fragments),
                per_pixel: stages.total().as_nanos() as f64 / all_pixels,
            },
            heatmap_hottest_us: hottest.map(|time| time.div_duration_f64(Duration::from_micros(1))),
            job_ms,
            verdict: verdict(split),
            machine,
            stats,
        }
    }
}

impl ViewpointFigures {
    fn new(
        split: &Split,
        times: StageTimes,
        Counts { geometry, .. }: Counts,
        fates: &FateCounts,
        visible: Option<u64>,
    ) -> Self {
        let mean = |sum: u64| (sum as f64 / f64::from(split.frames)).round() as u64;
        let triangles = TRIANGLE_COUNTS.iter().map(|&(key, _, count)| (key, count(fates)));
        let triangles = Keyed(triangles.chain(visible.map(|visible| ("visible", mean(visible)))).collect());
        Self {
            cpu_ms: ByStage::of(times, |sum| split.mean_ms(sum)),
            triangles,
            setups: mean(geometry.binned() + geometry.clipped),
            bin_entries: mean(geometry.bin_entries),
        }
    }
}

fn ratio(total: f64, count: u64) -> Option<f64> {
    (count > 0).then(|| total / count as f64)
}

/// One sentence on the largest share, and on what would shrink it.
fn verdict(split: &Split) -> String {
    let stages = split.stages();
    let stage = Stage::ALL.into_iter().max_by_key(|&stage| stages[stage]).unwrap_or(Stage::Shading);
    // What other programs took looks like waiting, so a disturbed run is judged by its CPU time alone.
    let (whole, whole_name) = match split.is_disturbed {
        true => (stages.total(), "CPU time"),
        false => (stages.total() + split.idle, "time"),
    };
    let percent = |time: Duration| (100.0 * time.div_duration_f64(whole)).round();
    if split.idle > stages[stage] && !split.is_disturbed {
        let idle = percent(split.idle);
        return format!("Waiting limits this scene ({idle}% of the time): fewer threads would draw it nearly as fast.");
    }
    let (limit, remedy) = match stage {
        Stage::Culling => ("Culling", "fewer, larger objects"),
        Stage::Setup => ("Triangle set-up", "fewer triangles"),
        Stage::Rasterizing => ("Rasterizing", "fewer layers, samples or pixels"),
        Stage::Shading => ("Shading", "fewer pixels, lights, maps or transparent layers"),
        Stage::Output => ("Writing pixels", "a smaller picture"),
    };
    let for_lights = split.lights[stage] > split.camera[stage];
    let place = if for_lights { ", mostly in shadow maps" } else { "" };
    let is_per_texel = for_lights && !matches!(stage, Stage::Culling | Stage::Setup);
    let remedy = if is_per_texel { "fewer or smaller shadow maps" } else { remedy };
    format!(
        "{limit} limits this scene ({}% of the {whole_name}{place}): {remedy} would help most.",
        percent(stages[stage])
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_verdict_names_the_largest_share() {
        let mut split = Split { idle: Duration::from_millis(1), ..Split::default() };
        assert!(verdict(&split).starts_with("Waiting limits this scene (100%"));
        split.camera[Stage::Shading] = Duration::from_millis(3);
        assert!(verdict(&split).starts_with("Shading limits this scene (75% of the time):"));
        split.lights[Stage::Setup] = Duration::from_millis(4);
        assert!(verdict(&split).starts_with("Triangle set-up limits this scene (50% of the time, mostly in shadow"));
        (split.idle, split.is_disturbed) = (Duration::from_secs(1), true);
        assert!(verdict(&split).starts_with("Triangle set-up limits this scene (57% of the CPU time"));
    }
}
