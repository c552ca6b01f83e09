//! Bad values in a scene file, and finding their lines.
//!
//! Parsed tables do not remember lines. So a [`Fault`] collects the keys that lead to its value as it is returned from
//! table to table, and the text is then searched for those keys.

use std::path::PathBuf;

use rastile_formats::{Cause, Error, Place, quoted};
use toml::{Value, de::DeValue};

/// A bad value.
pub(super) struct Fault {
    /// The keys and the positions in arrays that lead to it, the innermost first.
    steps: Vec<String>,
    cause: Cause,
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
    /// Adds the key or the position in an array under which the failure lies.
    fn within(self, step: impl ToString) -> Result<T, Fault>;
}

impl<T, E: Into<Fault>> Within<T> for Result<T, E> {
    fn within(self, step: impl ToString) -> Result<T, Fault> {
        self.map_err(|error| {
            let mut fault = error.into();
            fault.steps.push(step.to_string());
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

/// The two rules for every key: numbers are finite, and a list has no more of them than its key takes.
///
/// `written` is the text's own tree. toml silently drops the end of a list that is too long, so that is found by
/// comparing what was written with what was understood.
pub(super) fn check_numbers(key: &str, understood: &Value, written: Option<&Value>) -> Result<(), Fault> {
    match understood {
        Value::Float(number) if !(*number as f32).is_finite() => {
            Err(Cause::Invalid(format!("`{key}` must be finite, and under {:.1e}", f32::MAX)).into())
        }
        Value::Array(items) => {
            if let Some(list) = written.and_then(Value::as_array).filter(|list| list.len() > items.len()) {
                return Err(Cause::Invalid(format!("`{key}` takes {} numbers, not {}", items.len(), list.len())).into());
            }
            let check =
                |(index, item)| check_numbers(key, item, written.and_then(|list| list.get(index))).within(index);
            items.iter().enumerate().try_for_each(check)
        }
        Value::Table(table) => table.iter().try_for_each(|(key, value)| {
            check_numbers(key, value, written.and_then(|table| table.get(key))).within(key)
        }),
        _ => Ok(()),
    }
}

/// Where a document came from. Its text is empty if a program made it.
#[derive(Clone, Debug, Default)]
pub(super) struct SourceText {
    pub(super) file: Option<PathBuf>,
    pub(super) text: String,
}

impl SourceText {
    pub(super) fn syntax_error(&self, error: &toml::de::Error) -> Error {
        let mut message = error.message().trim().replace('\n', ", ");
        if let Some(key) = error.span().and_then(|span| self.text.get(span)).filter(|_| message == "duplicate key") {
            message = format!("{} is given twice", quoted(key));
        }
        Cause::invalid(message).at(self.place(error.span().map(|span| span.start)))
    }

    /// The fault at the line of its value, or of the nearest table around it if the value is not in the text.
    pub(super) fn error(&self, fault: Fault) -> Error {
        let offset = toml::de::DeTable::parse(&self.text).ok().and_then(|document| {
            let document = DeValue::Table(document.into_inner());
            let values = fault.steps.iter().rev().scan(&document, |value, step| {
                let inner = value.get(step.as_str()).or_else(|| value.get(step.parse::<usize>().ok()?))?;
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
