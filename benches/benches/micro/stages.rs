//! Each stage's own time in whole frames of the scenes that lean on it.
//!
//! The stages feed one another through the cache, and culling depends on the depth drawn so far, so a stage that ran
//! alone on canned input would time something else. The renderer's profile reads the clock around each instead.

use std::time::Duration;

use anyhow::Result;
use criterion::{Criterion, SamplingMode};
use rastile::{Image, Renderer, profile::Stage};

const CASES: [(Stage, &[&str]); 5] = [
    (Stage::Culling, &["many-objects", "tiny-triangles"]),
    (Stage::Setup, &["many-objects", "tiny-triangles"]),
    (Stage::Rasterizing, &["large-triangles", "overdraw", "tiny-triangles", "thumbnail"]),
    (Stage::Shading, &["large-triangles", "many-lights", "overdraw", "tiny-triangles", "thumbnail"]),
    (Stage::Output, &["large-triangles"]),
];

/// Criterion would choose its counts from a stage's time, but each iteration costs a whole frame.
const WARM_UP_TIME: Duration = Duration::from_millis(100);
const MEASUREMENT_TIME: Duration = Duration::from_secs(1);

pub(crate) fn run(criterion: &mut Criterion) -> Result<()> {
    for (stage, scenes) in CASES {
        let mut group = criterion.benchmark_group(format!("stage/{}", stage.name()));
        group.sampling_mode(SamplingMode::Flat).warm_up_time(WARM_UP_TIME).measurement_time(MEASUREMENT_TIME);
        for &name in scenes {
            let loaded = rastile_benches::load(name)?;
            let (mut renderer, mut image) = (Renderer::new(), Image::new(loaded.shot.size));
            renderer.set_profiling(true);
            let mut time_in_stage = || {
                renderer.render_into(&loaded.scene, &loaded.shot, image.pixels_mut()).expect("the suite can be drawn");
                renderer.profile().expect("profiling is on").stages()[stage]
            };
            group.bench_function(name, |bencher| {
                bencher.iter_custom(|frames| (0..frames).map(|_| time_in_stage()).sum());
            });
        }
        group.finish();
    }
    Ok(())
}
