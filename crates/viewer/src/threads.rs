//! Starting the drawing and the loading thread, and what they tell the main one.

use std::thread::{Builder, JoinHandle};

use rastile::{formats::LoadedScene, glam::Vec3};

use crate::{Error, error::AnyError};

/// News for the main thread.
pub(crate) enum Message {
    /// A file of this name is being read.
    Loading(String),
    Loaded(Result<Box<LoadedScene>, AnyError>),
    /// The point that lay under a double click.
    Picked(Option<Vec3>),
    Notice(String),
}

pub(crate) fn spawn(name: &str, work: impl FnOnce() + Send + 'static) -> Result<JoinHandle<()>, Error> {
    Builder::new().name(name.to_owned()).spawn(work).map_err(Error::Thread)
}
