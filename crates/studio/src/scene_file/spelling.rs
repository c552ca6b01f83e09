//! How the scene's own types are spelled in TOML. Each module is for serde's `with` attribute on an optional key.

use glam::Vec4;
use rastile_scene::{Cull, Edges, Filter, Shading, ShadowFilter, ToneMapping, Wrap};

/// Whether a table may be left out when a file is written.
pub(super) fn is_default<T: Default + PartialEq>(table: &T) -> bool {
    *table == T::default()
}

/// A choice that scene files spell as a word.
pub trait Keyword: Copy + PartialEq + 'static {
    /// Each word, and what it means.
    const WORDS: &[(&str, Self)];

    /// The word for this choice.
    fn word(self) -> &'static str {
        Self::WORDS.iter().find(|(_, choice)| *choice == self).map_or("", |(word, _)| word)
    }

    /// The choice that a word means, or a message that lists the words.
    fn from_word(word: &str) -> Result<Self, String> {
        Self::WORDS.iter().find(|(known, _)| *known == word).map(|&(_, choice)| choice).ok_or_else(|| {
            let words: Vec<&str> = Self::WORDS.iter().map(|&(word, _)| word).collect();
            format!("unknown word `{word}`, expected one of `{}`", words.join("`, `"))
        })
    }
}

impl Keyword for Shading {
    const WORDS: &[(&str, Self)] = &[
        ("blinn-phong", Self::BlinnPhong),
        ("phong", Self::Phong),
        ("gouraud", Self::Gouraud),
        ("flat", Self::Flat),
        ("unlit", Self::Unlit),
    ];
}

impl Keyword for Cull {
    const WORDS: &[(&str, Self)] = &[("none", Self::None), ("back", Self::Back), ("front", Self::Front)];
}

impl Keyword for Filter {
    const WORDS: &[(&str, Self)] = &[
        ("nearest", Self::Nearest),
        ("pixelated", Self::Pixelated),
        ("bilinear", Self::Bilinear),
        ("trilinear", Self::Trilinear),
        ("anisotropic", Self::Anisotropic),
    ];
}

impl Keyword for ToneMapping {
    const WORDS: &[(&str, Self)] = &[("none", Self::None), ("neutral", Self::Neutral), ("aces", Self::Aces)];
}

impl Keyword for Wrap {
    const WORDS: &[(&str, Self)] = &[("repeat", Self::Repeat), ("clamp", Self::Clamp), ("mirror", Self::Mirror)];
}

impl Keyword for Edges {
    const WORDS: &[(&str, Self)] = &[("hidden", Self::Hidden), ("overlaid", Self::Overlaid), ("alone", Self::Alone)];
}

impl Keyword for ShadowFilter {
    const WORDS: &[(&str, Self)] = &[("soft", Self::Soft), ("hard", Self::Hard)];
}

/// A [`Keyword`].
pub(super) mod word {
    use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error};

    use super::Keyword;

    pub(crate) fn serialize<S: Serializer>(choice: &Option<impl Keyword>, to: S) -> Result<S::Ok, S::Error> {
        choice.map(Keyword::word).serialize(to)
    }

    pub(crate) fn deserialize<'de, D: Deserializer<'de>, T: Keyword>(from: D) -> Result<Option<T>, D::Error> {
        let word = Option::<String>::deserialize(from)?;
        word.map(|word| T::from_word(&word)).transpose().map_err(Error::custom)
    }
}

/// One [`Wrap`] for both axes, or one for each.
pub(super) mod wrap_pair {
    use rastile_scene::Wrap;
    use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error};

    use super::Keyword;

    #[derive(Deserialize)]
    #[serde(untagged, expecting = "`wrap` takes a word, or a pair of words")]
    enum WrapWords {
        Both(String),
        Each([String; 2]),
    }

    pub(crate) fn serialize<S: Serializer>(pair: &Option<[Wrap; 2]>, to: S) -> Result<S::Ok, S::Error> {
        pair.map(|pair| pair.map(Keyword::word)).serialize(to)
    }

    pub(crate) fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Option<[Wrap; 2]>, D::Error> {
        let wrap = |word: &String| Wrap::from_word(word).map_err(Error::custom);
        Ok(Some(match WrapWords::deserialize(from)? {
            WrapWords::Both(word) => [wrap(&word)?; 2],
            WrapWords::Each([along_u, along_v]) => [wrap(&along_u)?, wrap(&along_v)?],
        }))
    }
}

/// Reads a colour whose alpha may be left out.
pub(super) fn color_and_alpha<'de, D: serde::Deserializer<'de>>(from: D) -> Result<Option<Vec4>, D::Error> {
    match <Vec<f32> as serde::Deserialize>::deserialize(from)?[..] {
        [red, green, blue] => Ok(Some(Vec4::new(red, green, blue, 1.0))),
        [red, green, blue, alpha] => Ok(Some(Vec4::new(red, green, blue, alpha))),
        ref list => Err(serde::de::Error::invalid_length(list.len(), &"red, green, blue and perhaps alpha")),
    }
}
