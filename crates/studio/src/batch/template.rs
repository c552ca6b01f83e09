//! Output names with `{model}` and `{frame:4}` in them.

use std::{
    ffi::{OsStr, OsString},
    path::{Path, PathBuf},
};

use clap_lex::OsStrExt;

use crate::Error;

pub(super) struct Template {
    /// The name as it was written.
    pub(super) text: PathBuf,
    segments: Vec<Segment>,
}

enum Segment {
    Text(OsString),
    Model,
    Frame { digits: usize },
}

impl Template {
    /// Braces around anything but a word in lower case are plain text, and `{{` is one brace.
    pub(super) fn parse(text: &Path) -> Result<Self, Error> {
        let mut segments = Vec::new();
        let mut rest = text.as_os_str();
        while let Some((before, after)) = rest.split_once("{") {
            let field = after.split_once("}").filter(|&(field, _)| is_field(field));
            let (segment, after) = match field {
                Some((field, after)) => (parse_field(field, text)?, after),
                None => (Segment::Text("{".into()), after.strip_prefix("{").unwrap_or(after)),
            };
            segments.extend([Segment::Text(before.to_owned()), segment]);
            rest = after;
        }
        segments.push(Segment::Text(rest.to_owned()));
        Ok(Self { text: text.to_owned(), segments })
    }

    pub(super) fn has_model(&self) -> bool {
        self.segments.iter().any(|segment| matches!(segment, Segment::Model))
    }

    pub(super) fn has_frame(&self) -> bool {
        self.segments.iter().any(|segment| matches!(segment, Segment::Frame { .. }))
    }

    pub(super) fn path(&self, model: &Path, frame: u32) -> PathBuf {
        let mut path = OsString::new();
        for segment in &self.segments {
            match segment {
                Segment::Text(text) => path.push(text),
                Segment::Model => path.push(model),
                Segment::Frame { digits } => path.push(format!("{frame:0digits$}")),
            }
        }
        path.into()
    }
}

fn is_field(text: &OsStr) -> bool {
    let name = text.split_once(":").map_or(text, |(name, _)| name);
    !name.is_empty() && name.as_encoded_bytes().iter().all(u8::is_ascii_lowercase)
}

fn parse_field(field: &OsStr, text: &Path) -> Result<Segment, Error> {
    const MOST_DIGITS: usize = 20;
    let field = field.to_string_lossy();
    let digits = field.strip_prefix("frame:").and_then(|digits| digits.parse().ok());
    let unknown = format!("{{{field}}} is not {{model}}, {{frame}} or {{frame:4}}; write {{{{ for a brace");
    match (&*field, digits) {
        ("model", _) => Ok(Segment::Model),
        ("frame", _) => Ok(Segment::Frame { digits: 1 }),
        (_, Some(digits @ ..=MOST_DIGITS)) => Ok(Segment::Frame { digits }),
        _ => Err(Error::OutputName(text.to_owned(), unknown)),
    }
}
