//! The choice of instruction set, made at run time.

use std::{fmt, str::FromStr};

use fearless_simd::Level;

/// An instruction set that this CPU has. Every level draws the same bytes.
///
/// The default is the best one. Parse `auto`, `avx512`, `avx2`, `sse4.2`, `sse2` or `neon` to pick another.
#[derive(Clone, Copy, Debug)]
pub struct SimdLevel {
    name: &'static str,
    level: Level,
}

/// Set by `--cfg avx2_only`, which makes kernels quicker to compile while one works on them.
pub const AVX2_ONLY: bool = cfg!(avx2_only);

/// The tokens of a level and of those below it, for [`dispatch!`](crate::dispatch).
#[inline]
pub fn tokens_of(level: SimdLevel) -> Level {
    level.level
}

/// Runs an expression with the token of a [`SimdLevel`]. The expression is compiled once for each kernel level.
///
/// SSE4.2 runs the SSE2 kernels. Both must emulate fused multiply-add, which outweighs all else that SSE4.2 adds.
#[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
#[macro_export]
macro_rules! dispatch {
    (@with $token:expr, $simd:pat => $body:expr) => {{
        let $simd = $token;
        $crate::simd::Simd::vectorize($token, #[inline(always)] || $body)
    }};
    ($level:expr, $simd:pat => $body:expr) => {{
        let tokens = $crate::level::tokens_of($level);
        match (tokens.as_avx512(), tokens.as_avx2(), tokens.as_sse2()) {
            (Some(token), ..) if const { !$crate::level::AVX2_ONLY } => $crate::dispatch!(@with token, $simd => $body),
            (_, Some(token), _) => $crate::dispatch!(@with token, $simd => $body),
            (.., Some(token)) if const { !$crate::level::AVX2_ONLY } => $crate::dispatch!(@with token, $simd => $body),
            _ => unreachable!("no kernel was compiled for this CPU"),
        }
    }};
}

/// Runs an expression with the token of a [`SimdLevel`].
#[cfg(not(any(target_arch = "x86", target_arch = "x86_64")))]
#[macro_export]
macro_rules! dispatch {
    ($level:expr, $simd:pat => $body:expr) => { fearless_simd::dispatch!($crate::level::tokens_of($level), $simd => $body) };
}

/// Why a [`SimdLevel`] cannot be used.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum SimdLevelError {
    /// No level has this name.
    #[error("unknown SIMD level `{0}`; expected auto, {names}", names = NAMES.join(", "))]
    Unknown(String),
    /// This CPU lacks the level.
    #[error("this CPU lacks {0}; its best level is {best}", best = SimdLevel::default())]
    Unavailable(String),
}

const NAMES: [&str; 5] = ["avx512", "avx2", "sse4.2", "sse2", "neon"];

impl SimdLevel {
    /// Every level that this CPU has, the best first.
    pub fn available() -> Vec<Self> {
        let best = Level::new();
        let levels: Vec<Self> = NAMES.into_iter().filter_map(|name| Self::within(best, name)).collect();
        if levels.is_empty() { vec![Self { name: "portable", level: best }] } else { levels }
    }

    fn within(best: Level, name: &'static str) -> Option<Self> {
        let level = match name {
            _ if AVX2_ONLY && name != "avx2" => return None,
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            "avx512" => Level::Avx512(best.as_avx512()?),
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            "avx2" => Level::Avx2(best.as_avx2()?),
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            "sse4.2" => Level::Sse4_2(best.as_sse4_2()?),
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            "sse2" => Level::Sse2(best.as_sse2()?),
            "neon" if cfg!(target_arch = "aarch64") => best,
            _ => return None,
        };
        Some(Self { name, level })
    }
}

impl Default for SimdLevel {
    fn default() -> Self {
        Self::available()[0]
    }
}

impl FromStr for SimdLevel {
    type Err = SimdLevelError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let name = text.to_ascii_lowercase();
        match Self::available().into_iter().find(|level| name == "auto" || level.name == name) {
            Some(level) => Ok(level),
            None if NAMES.contains(&name.as_str()) => Err(SimdLevelError::Unavailable(name)),
            None => Err(SimdLevelError::Unknown(text.to_owned())),
        }
    }
}

impl fmt::Display for SimdLevel {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(self.name)
    }
}
