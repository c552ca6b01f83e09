//! From a bad value to its line.
//!
//! Tables are plain data and know no lines. A fault gathers the keys that lead to it as it is handed up, and only
//! then is the text searched for them.

use std::path::PathBuf;

use toml::de::DeValue;

use crate::{Cause, Error, Place};

/// A bad value.
pub(super) struct Fault {
    /// The way to it from the top of the document, last step first.
    steps: Vec<Step>,
    cause: Cause,
}

/// A key in a table, or a position in an array.
pub(super) enum Step {
    Key(String),
    Index(usize),
}

impl From<&str> for Step {
    fn from(key: &str) -> Self {
        Self::Key(key.to_owned())
    }
}

impl From<usize> for Step {
    fn from(index: usize) -> Self {
        Self::Index(index)
    }
}

impl From<Cause> for Fault {
    fn from(cause: Cause) -> Self {
        Self { steps: Vec::new(), cause }
    }
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        Cause::Named(Box::new(error)).into()
    }
}

/// Says where a failure lies.
pub(super) trait Within<T> {
    /// Adds one step to the front of the way.
    fn within(self, step: impl Into<Step>) -> Result<T, Fault>;
}

impl<T, E: Into<Fault>> Within<T> for Result<T, E> {
    fn within(self, step: impl Into<Step>) -> Result<T, Fault> {
        self.map_err(|error| {
            let mut fault = error.into();
            fault.steps.push(step.into());
            fault
        })
    }
}

/// Fails with "`key` `rule`" unless the rule holds.
pub(super) fn require(holds: bool, key: &str, rule: &str) -> Result<(), Fault> {
    if holds { Ok(()) } else { Err(Cause::Invalid(format!("`{key}` {rule}"))).within(key) }
}

/// Fails with "`key` `rule`" for the first of `keys` that is given.
pub(super) fn forbid(keys: &[(&str, bool)], rule: &str) -> Result<(), Fault> {
    keys.iter().try_for_each(|&(key, is_given)| require(!is_given, key, rule))
}

/// Fails if more than one of `keys` is given.
pub(super) fn at_most_one(keys: &[(&str, bool)]) -> Result<(), Fault> {
    let Some(first) = keys.iter().position(|&(_, is_given)| is_given) else { return Ok(()) };
    forbid(&keys[first + 1..], &format!("cannot go with `{}`", keys[first].0))
}

/// Where a document came from. Its text is empty if a program made it.
#[derive(Clone, Debug, Default)]
pub(super) struct Source {
    pub(super) file: Option<PathBuf>,
    pub(super) text: String,
}

impl Source {
    pub(super) fn syntax_error(&self, error: &toml::de::Error) -> Error {
        let mut message = error.message().trim().replace('\n', ", ");
        if let Some(key) = error.span().and_then(|span| self.text.get(span)).filter(|_| message == "duplicate key") {
            message = format!("{} is given twice", crate::error::quoted(key.as_bytes()));
        }
        Cause::invalid(message).at(self.place(error.span().map(|span| span.start)))
    }

    /// The fault at the line of its value, or of the nearest table around it if the value is not in the text.
    pub(super) fn error(&self, fault: Fault) -> Error {
        let offset = toml::de::DeTable::parse(&self.text).ok().and_then(|document| {
            let document = DeValue::Table(document.into_inner());
            let values = fault.steps.iter().rev().scan(&document, |value, step| {
                let inner = match step {
                    Step::Key(key) => value.get(key.as_str()),
                    Step::Index(index) => value.get(*index),
                }?;
                *value = inner.get_ref();
                Some(inner.span().start)
            });
            values.last()
        });
        match fault.cause {
            Cause::Named(error) if self.text.is_empty() => *error,
            cause => cause.at(self.place(offset)),
        }
    }

    /// A fault in a value that a program has put in place of the text's.
    pub(super) fn error_without_line(&self, fault: Fault) -> Error {
        fault.cause.at(self.place(None))
    }

    fn place(&self, offset: Option<usize>) -> Place {
        let line = |offset| 1 + self.text.bytes().take(offset).filter(|&byte| byte == b'\n').count();
        Place { file: self.file.clone(), line: offset.map(line) }
    }
}
