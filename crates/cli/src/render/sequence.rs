//! Which frames a model gets, and where the camera is in each.

use std::ops::Range;

use anyhow::{Result, ensure};
use rastile::{
    Shot,
    formats::{LoadedScene, Motion, SceneFile, scene_file::MotionTable},
    glam::UVec2,
};

use super::{
    Arguments,
    arguments::Lights,
    camera_files,
    inputs::Input,
    orbits::{SIDES, Set, Sphere},
    pinhole::KnownCamera,
};

/// The most frames in a sequence: over an hour of film.
pub(super) const MAX_FRAMES: u32 = 100_000;

pub(super) enum Sequence {
    /// One frame of the scene's own motion.
    Still,
    /// The scene's own motion, or a turntable if it has none.
    Motion,
    Turntable(u32),
    Views(Sphere),
    Known(Vec<KnownCamera>),
    Sides,
}

impl Sequence {
    pub(super) fn asked_for(arguments: &Arguments) -> Result<Option<Self>> {
        let options = &arguments.sequence;
        let sphere = |count| Sphere { count, seed: options.seed.unwrap_or(0), is_upper_half: options.hemisphere };
        let known = options.cameras.as_ref().map(|path| camera_files::read(path, arguments.picture.strict));
        Ok((known.transpose()?.map(Self::Known))
            .or(options.turntable.map(Self::Turntable))
            .or(options.views.map(sphere).map(Self::Views))
            .or(options.animate.then_some(Self::Motion)))
    }

    /// The numbers of the frames that are drawn of an input.
    pub(super) fn frames(&self, input: &Input, arguments: &Arguments) -> Result<Range<u32>> {
        let count = match self {
            Self::Still => {
                return Ok(arguments.sequence.frame.map_or(0..1, |frame| frame..frame + 1));
            }
            Self::Motion => {
                // A file that cannot be opened is reported when its turn comes.
                let file = arguments.picture.open(input.path.as_deref()).ok();
                file.and_then(|file| file.motion.frames).unwrap_or(Motion::DEFAULT_FRAMES)
            }
            Self::Turntable(count) | Self::Views(Sphere { count, .. }) => *count,
            Self::Known(cameras) => u32::try_from(cameras.len())?,
            Self::Sides => SIDES.len() as u32,
        };
        ensure!(count <= MAX_FRAMES, "{count} frames are past the limit of {MAX_FRAMES}");
        let Some(frame) = arguments.sequence.frame else {
            return Ok(0..count);
        };
        ensure!(frame < count, "there is no frame {frame}: the last is {}", count - 1);
        Ok(frame..frame + 1)
    }

    /// Every frame's shot, or `None` where the scene's own motion moves the camera.
    pub(super) fn shots(&self, file: &SceneFile, loaded: &LoadedScene, size: Option<UVec2>) -> Option<Vec<Shot>> {
        let set = || Set::new(file, loaded);
        let cameras = match self {
            Self::Still => return None,
            Self::Motion if file.motion != MotionTable::default() => return None,
            Self::Motion => set().turntable(Motion::DEFAULT_FRAMES),
            Self::Turntable(count) => set().turntable(*count),
            Self::Views(sphere) => set().views(sphere),
            Self::Sides => set().sides(),
            Self::Known(cameras) => {
                let bounds = loaded.scene.bounds();
                return Some(cameras.iter().map(|camera| camera.shot(loaded, bounds, size)).collect());
            }
        };
        Some(cameras.into_iter().map(|camera| Shot { camera, ..loaded.shot }).collect())
    }

    /// Lights that go with the camera make the model seem to turn, but a data set's views must agree with each other.
    pub(super) fn default_lights(&self) -> Lights {
        if matches!(self, Self::Views(_) | Self::Known(_)) { Lights::Fixed } else { Lights::Follow }
    }

    /// What a contact sheet writes under a frame.
    pub(super) fn caption(&self, frame: u32) -> String {
        if matches!(self, Self::Sides) { SIDES[frame as usize].0.to_owned() } else { frame.to_string() }
    }
}
