//! The settings that a job refuses: those that are out of range, and those that it would have to ignore.

use rastile_math::grid::is_valid_size;
use rastile_renderer::MAX_SUPERSAMPLING;

use super::{Job, Layout, Outputs, targets::OutputTargets};
use crate::{CameraOverrides, DataSet, Error, LightMotion, Overrides, Preset, Sequence};

/// A bad setting would otherwise fail each model in turn. `sequence` is the job's, or the one that its outputs imply.
pub(super) fn check(job: &Job, targets: &OutputTargets, sequence: &Sequence) -> Result<(), Error> {
    check_ranges(job, targets)?;
    check_outputs(job, targets, sequence)?;
    check_sequence(job, sequence)
}

fn check_ranges(job: &Job, targets: &OutputTargets) -> Result<(), Error> {
    let Job { inputs, outputs, overrides, supersample, .. } = job;
    let has_outputs = outputs.picture.is_some() || targets.per_frame.len() + targets.cameras.len() > 0;
    Error::check(has_outputs && !inputs.list.is_empty(), "a job needs at least one input and one output")?;
    Error::check(overrides.size.is_none_or(is_valid_size), "the size is zero or past the limit")?;
    Error::check(matches!(supersample, None | Some(1..=MAX_SUPERSAMPLING)), "supersampling must be from 1 to 8")?;
    let is_positive = |number: Option<f32>| number.is_none_or(|number| number > 0.0);
    let are_positive =
        outputs.fps != Some(0) && is_positive(outputs.depth_scale) && is_positive(overrides.camera.distance);
    Error::check(are_positive, "the frames a second, the depth scale and the distance must be positive")
}

fn check_outputs(job: &Job, targets: &OutputTargets, sequence: &Sequence) -> Result<(), Error> {
    let Job { outputs, overrides, .. } = job;
    let is_animated = matches!(targets.layout, Some(Layout::Gif | Layout::Apng));
    let may_move = |input| job.open(input).is_ok_and(|file| file.may_move());
    let has_clock = || {
        (job.frame.is_some() || matches!(sequence, Sequence::Motion | Sequence::Turntable(_)))
            && job.inputs.list.iter().any(may_move)
    };
    let rule = "only an animated GIF or PNG, or a sequence in which a model moves, has frames a second";
    Error::check(outputs.fps.is_none() || is_animated || has_clock(), rule)?;
    Error::check(outputs.depth_scale.is_none() || targets.has_depth_png(), "only depth in a PNG has a depth scale")?;
    Error::check(outputs.ids_of.is_none() || outputs.ids.is_some(), "no ids are written, to be of parts or classes")?;
    let has_contents = !outputs.include.is_empty() || outputs.instances;
    Error::check(!has_contents || outputs.labels.is_some(), "only a file of labels includes arrays and instances")?;
    Error::check(outputs.columns.is_none() || outputs.sheet, "only a contact sheet has columns")?;
    let has_files = !outputs.is_stream() || targets.per_frame.len() + targets.cameras.len() > 0;
    Error::check(!job.skip_existing || has_files, "a stream has no existing files to skip")?;
    let is_clear = overrides.no_background || overrides.background.is_some_and(|color| color.w < 1.0);
    let is_clear_gif = targets.layout == Some(Layout::Gif) && is_clear;
    Error::check(!is_clear_gif || overrides.ground != Some(true), "a clear GIF cannot show the ground's soft shadow")?;

    let is_linear = targets.linear_format().is_some();
    Error::check(!is_linear || job.show.is_none(), "a debug view is no linear light: write it as a PNG")?;
    Error::check(!is_linear || job.supersample <= Some(1), "linear light is not supersampled: draw it larger instead")?;
    Error::check(
        !is_linear || overrides.tone_mapping.is_none_or(|curve| curve == Default::default()),
        "linear light is not tone-mapped",
    )?;

    let Overrides { background, shadows, ground, model_lights, edge_color, .. } = *overrides;
    let has_picture = targets.layout.is_some() || outputs.include.iter().any(|output| output.is_picture());
    let is_plain = job.supersample <= Some(1) && background.is_none() && !overrides.no_background;
    Error::check(job.show.is_none() || is_plain, "a debug view has its own background, and is not supersampled")?;
    let picture_settings = [
        (outputs.format.is_some() || outputs.sheet, "a format or a sheet needs a picture, and none is written"),
        (job.supersample > Some(1), "supersampling changes only the picture, and none is written"),
        (job.show.is_some(), "a debug view changes only the picture, and none is written"),
        (background.is_some(), "the background changes only the picture, and none is written"),
        (shadows == Some(true) || ground == Some(true), "shadows change only the picture, and none is written"),
        (model_lights || job.lights.is_some(), "lights change only the picture, and none is written"),
        (overrides.environment != Default::default(), "the environment changes only the picture, and none is written"),
        (
            overrides.exposure.is_some() || overrides.tone_mapping.is_some(),
            "exposure and tone mapping change only the picture, and none is written",
        ),
        (edge_color.is_some(), "the edge colour changes only the picture, and none is written"),
    ];
    picture_settings.into_iter().try_for_each(|(is_set, rule)| Error::check(!is_set || has_picture, rule))
}

fn check_sequence(job: &Job, sequence: &Sequence) -> Result<(), Error> {
    let camera = job.overrides.camera;
    match sequence {
        Sequence::Still => {
            let is_moved = job.frame > Some(0);
            Error::check(
                is_moved || job.lights != Some(LightMotion::Follow),
                "lights follow only a camera that moves",
            )?;
            let rule = "a bare model has no motion of its own to take a frame from: ask for an animation, a turntable or views";
            let is_animated = job.posing.animation.is_some() || job.posing.time.is_some();
            Error::check(!is_moved || is_animated || job.inputs.list.iter().any(|input| !input.is_bare_model()), rule)
        }
        Sequence::Random(views) => {
            let is_placed = camera.azimuth.or(camera.elevation).or(camera.distance).is_some();
            Error::check(!is_placed, "random views have no one azimuth, elevation or distance: give ranges")?;
            let has_lens = camera.fov.is_some() || camera.orthographic;
            Error::check(views.fov.is_none() || !has_lens, "a range of angles of view cannot go with one lens")?;
            let has_own = job.overrides.environment.has_source() || job.overrides.environment.rotation.is_some();
            let rule = "random environments are chosen and turned by lot, so they cannot go with one map or rotation";
            Error::check(views.environments.is_empty() || !has_own, rule)?;
            views.check()
        }
        Sequence::Cameras(_) | Sequence::CamerasOfEach(_) => {
            let rule = "known cameras have their own places and lenses, so only the upward direction may be set";
            Error::check(CameraOverrides { up: None, ..camera } == CameraOverrides::default(), rule)
        }
        Sequence::Views(views) | Sequence::DataSet(DataSet { views, .. }) => {
            let rule = "an elevation puts the views on one circle, so they cannot cover a hemisphere";
            Error::check(!views.hemisphere || camera.elevation.is_none(), rule)?;
            if let Sequence::DataSet(set) = sequence { check_data_set(job, set) } else { Ok(()) }
        }
        _ => Ok(()),
    }
}

fn check_data_set(job: &Job, set: &DataSet) -> Result<(), Error> {
    let Outputs { format, sheet, depth_scale, .. } = job.outputs;
    Error::check(format.is_none() && !sheet, "a data set's pictures are PNG files, one for each view")?;
    Error::check(job.frame.is_none(), "a data set has all its frames; to divide the work, use shards")?;
    let is_in_thousandths = depth_scale.is_none_or(|scale| scale == Outputs::DEFAULT_DEPTH_SCALE);
    Error::check(set.preset != Preset::Nerfstudio || is_in_thousandths, "Nerfstudio reads depth at a scale of 1000")?;
    let Overrides { size, camera, .. } = DataSet::overrides(job.overrides.clone());
    set.radius_and_distance(size.unwrap_or_default(), &camera).map(drop)
}
