//! Python's exceptions for the library's errors and panics, and the library's tables from Python's JSON.

use std::{io, path::Path};

use pyo3::{
    PyErr, PyResult,
    exceptions::{PyRuntimeError, PyValueError},
};
use rastile::{
    MeshError,
    formats::{self, Cause},
    studio,
};
use serde::de::DeserializeOwned;

/// An exception that is yet to be raised. `?` makes one from any of the library's errors.
pub(crate) struct Failure(pub(crate) PyErr);

pub(crate) type Outcome<T> = Result<T, Failure>;

impl Failure {
    pub(crate) fn value(message: impl ToString) -> Self {
        Self(PyValueError::new_err(message.to_string()))
    }
}

impl From<Failure> for PyErr {
    fn from(failure: Failure) -> Self {
        failure.0
    }
}

impl From<PyErr> for Failure {
    fn from(error: PyErr) -> Self {
        Self(error)
    }
}

impl From<formats::Error> for Failure {
    /// An `OSError` of the right kind where the system refused, and otherwise a `ValueError`.
    fn from(error: formats::Error) -> Self {
        let mut cause = &error.cause;
        while let Cause::Named(inner) = cause {
            cause = &inner.cause;
        }
        match cause {
            Cause::Io(refusal) => Self(io::Error::new(refusal.kind(), error.to_string()).into()),
            Cause::Panic(_) => Self(PyRuntimeError::new_err(error.to_string())),
            _ => Self::value(error),
        }
    }
}

impl From<studio::Error> for Failure {
    fn from(error: studio::Error) -> Self {
        if let studio::Error::File(error) = error { error.into() } else { Self::value(error) }
    }
}

impl From<rastile::Error> for Failure {
    fn from(error: rastile::Error) -> Self {
        Self::value(error)
    }
}

impl From<MeshError> for Failure {
    fn from(error: MeshError) -> Self {
        Self::value(error)
    }
}

/// Turns a panic into a `RuntimeError`. PyO3's own exception for one would pass by `except Exception`.
pub(crate) fn guarded<T>(work: impl FnOnce() -> Outcome<T>) -> PyResult<T> {
    Ok(rastile_formats::catch_panic(Path::new("this call"), work)?)
}

/// One of the library's tables. An error names the key that is at fault.
pub(crate) fn from_json<T: DeserializeOwned>(text: &str) -> Outcome<T> {
    let value: serde_json::Value = serde_json::from_str(text).map_err(Failure::value)?;
    serde_path_to_error::deserialize(value).map_err(Failure::value)
}
