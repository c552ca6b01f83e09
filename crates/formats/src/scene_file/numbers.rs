//! The two rules that hold for every key: numbers are finite, and a list has no more of them than its key takes.

use toml::Value;

use super::{
    SceneFile,
    fault::{Fault, Within},
};
use crate::Cause;

/// `written` is the text's own tree. toml drops the end of a list that is too long without a word, so that is found
/// by holding what was written against what was understood.
pub(super) fn check(file: &SceneFile, written: Option<&Value>) -> Result<(), Fault> {
    // Only a path that is not Unicode has no TOML form.
    let mut file = file.clone();
    file.paths_mut().for_each(|path| *path = Default::default());
    check_value("", &Value::try_from(file).map_err(Cause::invalid)?, written)
}

fn check_value(key: &str, understood: &Value, written: Option<&Value>) -> Result<(), Fault> {
    match understood {
        Value::Float(number) if !(*number as f32).is_finite() => {
            Err(Cause::Invalid(format!("`{key}` must be finite, and under {:.1e}", f32::MAX)).into())
        }
        Value::Array(items) => {
            if let Some(list) = written.and_then(Value::as_array).filter(|list| list.len() > items.len()) {
                return Err(Cause::Invalid(format!("`{key}` takes {} numbers, not {}", items.len(), list.len())).into());
            }
            let check = |(index, item)| check_value(key, item, written.and_then(|list| list.get(index))).within(index);
            items.iter().enumerate().try_for_each(check)
        }
        Value::Table(table) => table.iter().try_for_each(|(key, value)| {
            check_value(key, value, written.and_then(|table| table.get(key))).within(key.as_str())
        }),
        _ => Ok(()),
    }
}
