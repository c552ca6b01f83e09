//! Starting the drawing and the loading thread, and what they tell the main one.

use std::thread::{Builder, JoinHandle};

use rastile::{formats::LoadedScene, glam::Vec3};

use crate::{Error, error::AnyError, view_state::PartKey};

/// Why the surface under a pixel is wanted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum PickPurpose {
    Center,
    Select,
    Measure,
}

/// The surface under a pixel.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Hit {
    pub(crate) point: Vec3,
    pub(crate) part: PartKey,
}

/// News for the main thread.
pub(crate) enum Message {
    /// A file of this name is being read.
    Loading(String),
    Loaded(Result<Box<LoadedScene>, AnyError>),
    /// What lay under a click.
    Picked(PickPurpose, Option<Hit>),
    Notice(String),
}

pub(crate) fn spawn(name: &str, work: impl FnOnce() + Send + 'static) -> Result<JoinHandle<()>, Error> {
    Builder::new().name(name.to_owned()).spawn(work).map_err(Error::Thread)
}
