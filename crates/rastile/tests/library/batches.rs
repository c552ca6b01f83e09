//! Jobs: what they write, and what they tell their caller.

use rastile::{
    Renderer,
    formats::{AssetCache, Cause, PictureFormat, Problem, SceneFile, encode_picture, load_cameras},
    glam::uvec2,
    studio::{
        Error, Frames, Overrides, Sequence, Views,
        batch::{Event, Inputs, Job, Outputs, Report, Shard},
    },
};

use crate::{Folder, obj::CORNERS};

/// A job that draws three views of each of so many models, in the folder `in`.
fn job_of(folder: &Folder, models: usize) -> Job {
    for number in 0..models {
        folder.write(&format!("in/{number:02}.obj"), format!("{CORNERS}v 0 0 {}\nf 1 2 3\nf 1 2 -1", number + 1));
    }
    Job {
        inputs: Inputs::find([folder.path("in")]).unwrap(),
        outputs: Outputs { picture: Some(folder.path("out/{model}/{frame}.png")), ..Outputs::default() },
        overrides: Overrides { size: Some(uvec2(24, 16)), ..Overrides::default() },
        sequence: Sequence::Views(Views::new(3)),
        threads: Some(2),
        ..Job::default()
    }
}

fn reports(job: &Job) -> (Vec<Report>, Result<(), Error>) {
    let mut reports = Vec::new();
    let outcome = job.run(|event| {
        if let Event::Model(report) = event {
            reports.push(report);
        }
        Ok(())
    });
    (reports, outcome)
}

#[test]
fn a_job_writes_the_frames_that_a_program_would_draw_itself() {
    let folder = Folder::new();
    let mut job = job_of(&folder, 2);
    job.outputs.cameras = Some(folder.path("out/{model}/cameras.json"));
    let (reports, outcome) = reports(&job);
    outcome.unwrap();
    let Report { input, frames: 3, outputs, error: None, .. } = &reports[1] else { panic!("{reports:?}") };
    let loaded = SceneFile::open(input).unwrap().with(&job.overrides).load(&AssetCache::default()).unwrap();
    let cameras = load_cameras(&outputs[3]).unwrap().cameras;
    for (frame, (scene, shot)) in Frames::new(loaded, &job.sequence, None).unwrap().iter().enumerate() {
        let picture = Renderer::new().render(&scene, &shot).unwrap();
        let file = encode_picture(picture.pixels().as_flattened(), shot.size, PictureFormat::Png).unwrap();
        assert!(std::fs::read(&outputs[frame]).unwrap() == file, "{frame}");
        assert!(cameras[frame].world_from_camera.abs_diff_eq(shot.camera.world_from_camera(), 1e-12));
    }
}

#[test]
fn reports_hold_typed_errors_and_warnings_in_the_order_of_the_inputs() {
    let folder = Folder::new();
    folder.write("in/empty.obj", "");
    folder.write("in/lost.obj", format!("mtllib lost.mtl\n{CORNERS}f 1 2 3"));
    let job = job_of(&folder, 1);
    let (lenient, outcome) = reports(&job);
    assert!(matches!(outcome, Err(Error::ModelsFailed(1, 3))), "{outcome:?}");
    assert_eq!(lenient.iter().map(|report| report.name.to_str().unwrap()).collect::<Vec<_>>(), ["00", "empty", "lost"]);
    assert!(matches!(&lenient[1].error, Some(Error::File(error)) if matches!(error.cause, Cause::Empty)));
    assert_eq!((lenient[2].frames, lenient[2].warnings[0].problem), (3, Problem::MissingLibrary));
    assert!(matches!(reports(&Job { strict: true, ..job }).0[2].error, Some(Error::Strict(_))));
}

#[test]
fn progress_rises_to_the_total_whatever_is_skipped_or_fails() {
    let folder = Folder::new();
    folder.write("in/empty.obj", "");
    folder.write("out/00/1.png", "kept");
    let mut progress = Vec::new();
    let outcome = Job { skip_existing: true, ..job_of(&folder, 2) }.run(|event| {
        progress.extend(if let Event::Progress(done, total) = event { Some((done, total)) } else { None });
        Ok(())
    });
    assert!(outcome.is_err() && progress.is_sorted() && progress.last() == Some(&(9, 9)), "{progress:?}");
}

#[test]
fn a_stream_goes_to_the_caller_who_may_stop_the_job() {
    let folder = Folder::new();
    let mut job = Job { sequence: Sequence::Turntable(10_000), ..job_of(&folder, 40) };
    job.outputs.picture = Some("-".into());
    let mut pictures = 0;
    let outcome = job.run(|event| {
        pictures += usize::from(matches!(event, Event::Bytes(bytes) if bytes.starts_with(b"\x89PNG")));
        if pictures < 5 { Ok(()) } else { Err("enough".into()) }
    });
    assert!(matches!(&outcome, Err(Error::Stopped(cause)) if cause.to_string() == "enough"), "{outcome:?}");
    assert_eq!(pictures, 5);
}

#[test]
fn a_job_may_run_inside_a_pool_of_one_thread() {
    let folder = Folder::new();
    let job = job_of(&folder, 2);
    assert_eq!(rastile::thread_pool(1).unwrap().install(|| reports(&job)).0.len(), 2);
}

#[test]
fn a_job_with_a_bad_setting_is_refused_before_a_model_is_read() {
    let folder = Folder::new();
    let mistakes: [fn(&mut Job); 10] = [
        |job| job.inputs.list.clear(),
        |job| job.outputs.picture = None,
        |job| job.inputs.list[1].name = job.inputs.list[0].name.clone(),
        |job| job.sequence = Sequence::Turntable(0),
        |job| job.frame = Some(3),
        |job| job.threads = Some(0),
        |job| job.supersample = Some(0),
        |job| job.outputs.fps = Some(0),
        |job| job.outputs.depth_scale = Some(f32::NAN),
        |job| job.overrides.size = Some(uvec2(0, 1)),
    ];
    for (index, mistake) in mistakes.into_iter().enumerate() {
        let mut job = job_of(&folder, 2);
        mistake(&mut job);
        let (reports, outcome) = reports(&job);
        assert!(outcome.is_err() && reports.is_empty() && !folder.path("out").exists(), "{index}: {outcome:?}");
    }
    assert!(Shard::new(0, 2).is_err() && Shard::new(3, 2).is_err() && Inputs::find([""; 0]).is_err());
}
