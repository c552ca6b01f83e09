//! What follows `map_Kd` or one of its kin: a file's name, with options before it or after it.

use std::path::{Path, PathBuf};

use crate::{
    Problem,
    model::{
        FileKind, Reading,
        maps::{MapFile, MapOptions},
        statements::{first_word, number, trimmed, unquoted, without_comment},
    },
};

pub(super) struct MapStatement {
    library: PathBuf,
    line: usize,
    name: Vec<u8>,
    options: MapOptions,
}

impl MapStatement {
    /// `None` if no file is named.
    pub(super) fn parse(text: &[u8], library: &Path, line: usize) -> Option<Self> {
        /// No statement has more options, and trying each dash of a name takes quadratic time.
        const MOST_DASHES: usize = 32;
        let mut options = MapOptions::PLAIN;
        let mut name = options.take_all(text, true);
        // A name may hold a dash after a space, so it ends only where all the rest is options.
        let bare = without_comment(name);
        let dashes = (1..bare.len()).filter(|&at| bare[at] == b'-' && bare[at - 1].is_ascii_whitespace());
        let with_rest = |end: usize| {
            let mut all = options;
            all.take_all(&bare[end..], false).is_empty().then_some((trimmed(&bare[..end]), all))
        };
        (name, options) = dashes.take(MOST_DASHES).find_map(with_rest).unwrap_or((name, options));
        let name = (!matches!(without_comment(name), b"" | b".")).then(|| name.to_vec())?;
        Some(Self { library: library.to_owned(), line, name, options })
    }

    pub(super) fn find(&self, reading: &Reading) -> Result<PathBuf, String> {
        let find = |name| reading.find(unquoted(name), &self.library, FileKind::Image);
        let bare = without_comment(&self.name);
        find(&self.name).or_else(|why| if bare == self.name { Err(why) } else { find(bare) })
    }

    /// The file, or a warning.
    pub(super) fn file(&self, reading: &Reading) -> Option<MapFile> {
        let warn = |why| reading.warn_at(Problem::MissingTexture, (&*self.library, self.line), why);
        Some(MapFile { path: self.find(reading).map_err(warn).ok()?, options: self.options })
    }
}

impl MapOptions {
    /// Takes the options that a text begins with, and returns the rest. A name that follows may look like a number.
    fn take_all<'a>(&mut self, mut text: &'a [u8], is_before_name: bool) -> &'a [u8] {
        loop {
            let (option, rest) = first_word(text);
            let (value, after_value) = first_word(rest);
            let numbers = |values: &mut [f32]| take_numbers(rest, values, is_before_name);
            text = match &option.to_ascii_lowercase()[..] {
                b"-s" => numbers(self.scale.as_mut()),
                b"-o" => numbers(self.offset.as_mut()),
                b"-bm" => numbers(std::slice::from_mut(&mut self.bump_strength)),
                b"-t" | b"-mm" | b"-boost" | b"-texres" => numbers(&mut []),
                b"-clamp" => {
                    self.is_clamped = value.eq_ignore_ascii_case(b"on");
                    after_value
                }
                b"-imfchan" => {
                    // The matte is alpha, and green stands for the luminance.
                    let channels = [(b"r", 0), (b"g", 1), (b"l", 1), (b"b", 2), (b"m", 3)];
                    self.channel =
                        channels.into_iter().find(|(letter, _)| value == *letter).map(|(_, channel)| channel);
                    after_value
                }
                b"-blendu" | b"-blendv" | b"-cc" | b"-type" | b"-colorspace" => after_value,
                _ => return text,
            };
        }
    }
}

/// Passes an option's numbers, keeps as many as fit in `values`, and returns the rest of the text.
fn take_numbers<'a>(mut text: &'a [u8], values: &mut [f32], leaves_last_word: bool) -> &'a [u8] {
    let mut values = values.iter_mut();
    while let (word, rest) = first_word(text)
        && !(leaves_last_word && rest.is_empty())
        && let Some(number) = number(word)
    {
        values.next().into_iter().filter(|_| !number.is_nan()).for_each(|value| *value = number as f32);
        text = rest;
    }
    text
}
