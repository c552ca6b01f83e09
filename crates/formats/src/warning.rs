//! What is wrong with a file that can still be drawn.

use std::{
    collections::{BTreeMap, BTreeSet},
    fmt,
};

use parking_lot::Mutex;

use crate::{Place, printable};

/// The most occurrences of one problem that are kept. A file may have a problem on every line.
const MOST_EXAMPLES: usize = 100;

/// Every occurrence of one kind of problem in a model. It displays as one line.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Warning {
    /// The kind.
    pub problem: Problem,
    /// How often it occurs.
    pub count: usize,
    /// Where it first occurs.
    pub place: Place,
    /// What is there: a name, a statement or a cause.
    pub example: String,
    /// The places and examples that follow the first, up to a hundred in all.
    pub further: Vec<(Place, String)>,
}

impl Warning {
    /// One occurrence of a problem.
    pub fn new(problem: Problem, place: impl Into<Place>, example: impl Into<String>) -> Self {
        Self { problem, count: 1, place: place.into(), example: example.into(), further: Vec::new() }
    }
}

impl fmt::Display for Warning {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&printable(format_args!("{}{}: {}", self.place, self.problem, self.example)))?;
        if self.count > 1 { write!(formatter, " (and {} more)", self.count - 1) } else { Ok(()) }
    }
}

/// A kind of problem that does not stop a model from being drawn. It displays with what is done about it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Problem {
    /// A material library is not there, or may not be read.
    MissingLibrary,
    /// A material is used that no library defines.
    UnknownMaterial,
    /// A texture is not there, or may not be read.
    MissingTexture,
    /// A texture cannot be decoded.
    BrokenTexture,
    /// A number is a NaN or an infinity.
    NotFinite,
    /// A face, line or point lacks a corner, or has one that is not finite.
    DroppedElement,
    /// A statement or a value makes no sense.
    Unreadable,
    /// The file uses a feature that is not drawn.
    Unsupported,
    /// A picture shows nothing of the model.
    EmptyPicture,
    /// A setting asks for something that the model lacks.
    NoEffect,
    /// A file ends before all that it should hold.
    CutShort,
    /// Every material is wholly transparent.
    Invisible,
    /// An archive holds another model than the one that is drawn.
    OtherModel,
    /// A converted file lacks something that its source has.
    NotConverted,
}

impl fmt::Display for Problem {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            Self::MissingLibrary => "a material library is missing",
            Self::UnknownMaterial => "an undefined material is drawn grey",
            Self::MissingTexture => "a texture is missing",
            Self::BrokenTexture => "a texture cannot be decoded",
            Self::NotFinite => "a number is not finite",
            Self::DroppedElement => "a broken face, line or point is left out",
            Self::Unreadable => "something unreadable is skipped",
            Self::Unsupported => "an unsupported feature is ignored",
            Self::EmptyPicture => "the picture shows nothing of the model",
            Self::NoEffect => "a setting has no effect",
            Self::CutShort => "a file that is cut short is drawn as far as it goes",
            Self::Invisible => "an invisible model is drawn opaque",
            Self::NotConverted => "something is not converted",
            Self::OtherModel => "another model in the archive is left out",
        })
    }
}

/// Gathers problems from any thread. The result does not depend on the order in which they arrive.
#[derive(Default)]
pub(crate) struct Warnings(Mutex<BTreeMap<Problem, Occurrences>>);

#[derive(Default)]
struct Occurrences {
    count: usize,
    earliest: BTreeSet<(Place, String)>,
}

impl Warnings {
    pub(crate) fn add(&self, problem: Problem, count: usize, place: Place, example: String) {
        if count == 0 {
            return;
        }
        let mut warnings = self.0.lock();
        let known = warnings.entry(problem).or_default();
        known.count += count;
        known.earliest.insert((place, example));
        if known.earliest.len() > MOST_EXAMPLES {
            known.earliest.pop_last();
        }
    }

    /// Moves all that has been gathered into a new list.
    #[cfg(feature = "gzip")]
    pub(crate) fn take(&self) -> Self {
        Self(std::mem::take(&mut *self.0.lock()).into())
    }

    pub(crate) fn into_list(self) -> Vec<Warning> {
        let warning = |(problem, Occurrences { count, mut earliest })| {
            let (place, example) = earliest.pop_first()?;
            Some(Warning { problem, count, place, example, further: earliest.into_iter().collect() })
        };
        self.0.into_inner().into_iter().filter_map(warning).collect()
    }
}
