//! Why some nodes, parts and animations make no rig.

use crate::MeshError;

/// Why some nodes, parts and animations make no rig.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum RigError {
    /// A number names no node, skin or joint.
    #[error("there is no {what} {index}: there are {count}")]
    NoSuch {
        /// What it should name.
        what: &'static str,
        /// The number.
        index: usize,
        /// How many there are.
        count: usize,
    },
    /// A node lies in or under a cycle.
    #[error("the ancestors of node {0} form a cycle")]
    Cycle(usize),
    /// A channel has no keys, or their times fall or are not finite.
    #[error("the times of a channel's keys must be finite, and must not fall")]
    KeyTimes,
    /// A channel's values do not go with its times.
    #[error("a channel has {values} numbers for {keys} keys, or one that is not finite")]
    KeyValues {
        /// How many times it has.
        keys: usize,
        /// How many numbers it has.
        values: usize,
    },
    /// The influences or a morph target do not have a value for each vertex.
    #[error(transparent)]
    Mesh(#[from] MeshError),
}

impl RigError {
    pub(super) fn check_index(what: &'static str, index: usize, count: usize) -> Result<(), Self> {
        if index < count { Ok(()) } else { Err(Self::NoSuch { what, index, count }) }
    }
}
