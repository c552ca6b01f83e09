//! The split of a whole job: from the model's file to one PNG file, as `rastile render` would do it.

use std::time::{Duration, Instant};

use anyhow::Result;
use rastile::{
    Renderer,
    formats::{PictureFormat, encode_picture, write_atomically},
};
use rastile_formats::Step;
use serde::Serialize;

use crate::measure::{
    Workload,
    text::{self, figure},
};

/// Wall times in milliseconds. Images are decoded while geometry is read and prepared, so the steps may add up to more
/// than the whole.
#[derive(Serialize)]
pub(super) struct JobTimes {
    read: f64,
    decode: f64,
    prepare: f64,
    draw: f64,
    encode: f64,
    write: f64,
    whole: f64,
}

impl JobTimes {
    /// Finishes the job of a scene that has just taken `loading` to load, with a renderer that has drawn nothing yet.
    pub(super) fn measure(workload: &mut Workload, renderer: &mut Renderer, loading: Duration) -> Result<Self> {
        let milliseconds = |time: Duration| 1e3 * time.as_secs_f64();
        let folder = tempfile::tempdir()?;
        let mut last = Instant::now();
        let mut lap = || milliseconds(std::mem::replace(&mut last, Instant::now()).elapsed());
        workload.loaded.scene.prepare();
        let mip_levels = lap();
        workload.draw(renderer, workload.pass.start)?;
        let draw = lap();
        let file = encode_picture(workload.image.pixels().as_flattened(), workload.image.size(), PictureFormat::Png)?;
        let encode = lap();
        write_atomically(folder.path().join("picture.png"), &file)?;
        let write = lap();
        let [read, decode, meshes] = [Step::Read, Step::Decode, Step::Prepare].map(|step| milliseconds(step.time()));
        let whole = milliseconds(loading) + mip_levels + draw + encode + write;
        Ok(Self { read, decode, prepare: meshes + mip_levels, draw, encode, write, whole })
    }

    pub(super) fn table(&self) -> String {
        let Self { read, decode, prepare, draw, encode, write, whole } = *self;
        let rows = [
            ("read", read),
            ("decode", decode),
            ("prepare", prepare),
            ("draw", draw),
            ("encode", encode),
            ("write", write),
            ("whole", whole),
        ];
        text::table(
            &["the job of one picture", "wall ms"],
            rows.into_iter().map(|(step, time)| [step.into(), figure(time)]),
        )
    }
}
