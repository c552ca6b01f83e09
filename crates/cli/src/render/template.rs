//! Output names with `{model}` and `{frame:4}` in them.

use std::{
    ffi::{OsStr, OsString},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail};
use clap_lex::OsStrExt;

pub(super) struct Template {
    text: PathBuf,
    pieces: Vec<Piece>,
}

enum Piece {
    Text(OsString),
    Model,
    Frame { digits: usize },
}

impl Template {
    /// Braces around anything but a word in lower case are plain text, and `{{` is one brace.
    pub(super) fn parse(text: &Path) -> Result<Self> {
        let (mut pieces, mut rest) = (Vec::new(), text.as_os_str());
        while let Some((before, after)) = rest.split_once("{") {
            let field = after.split_once("}").filter(|&(field, _)| is_field(field));
            let (piece, after) = match field {
                Some((field, after)) => (parse_field(field).with_context(|| text.display().to_string())?, after),
                None => (Piece::Text("{".into()), after.strip_prefix("{").unwrap_or(after)),
            };
            pieces.extend([Piece::Text(before.to_owned()), piece]);
            rest = after;
        }
        pieces.push(Piece::Text(rest.to_owned()));
        Ok(Self { text: text.to_owned(), pieces })
    }

    /// The name as it was written.
    pub(super) fn text(&self) -> &Path {
        &self.text
    }

    pub(super) fn has_model(&self) -> bool {
        self.pieces.iter().any(|piece| matches!(piece, Piece::Model))
    }

    pub(super) fn has_frame(&self) -> bool {
        self.pieces.iter().any(|piece| matches!(piece, Piece::Frame { .. }))
    }

    pub(super) fn path(&self, model: &Path, frame: u32) -> PathBuf {
        let mut path = OsString::new();
        for piece in &self.pieces {
            match piece {
                Piece::Text(text) => path.push(text),
                Piece::Model => path.push(model),
                Piece::Frame { digits } => path.push(format!("{frame:0digits$}")),
            }
        }
        path.into()
    }
}

fn is_field(text: &OsStr) -> bool {
    let name = text.split_once(":").map_or(text, |(name, _)| name);
    !name.is_empty() && name.as_encoded_bytes().iter().all(u8::is_ascii_lowercase)
}

fn parse_field(field: &OsStr) -> Result<Piece> {
    const MOST_DIGITS: usize = 20;
    let field = field.to_string_lossy();
    let digits = field.strip_prefix("frame:").and_then(|digits| digits.parse().ok());
    Ok(match (&*field, digits) {
        ("model", _) => Piece::Model,
        ("frame", _) => Piece::Frame { digits: 1 },
        (_, Some(digits @ ..=MOST_DIGITS)) => Piece::Frame { digits },
        _ => {
            bail!("{{{field}}} is not {{model}}, {{frame}} or {{frame:4}}; write {{{{ for a brace")
        }
    })
}
