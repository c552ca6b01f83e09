//! The names under which time is counted.

use std::{
    iter::Sum,
    ops::{Add, Index, IndexMut},
    time::Duration,
};

/// A kind of work.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    /// Choosing what to draw: boxes against the view and the depth so far, and planning the tasks.
    Culling,
    /// From vertices to filled bins.
    Setup,
    /// Coverage, depth tests, and compacting the visibility buffer.
    Rasterizing,
    /// Attributes, textures, lights, shadow look-ups, blending and encoding; and the alpha test.
    Shading,
    /// Writing tiles to the picture or to a shadow map.
    Output,
}

impl Stage {
    /// All of them, in the pipeline's order.
    pub const ALL: [Self; 5] = [Self::Culling, Self::Setup, Self::Rasterizing, Self::Shading, Self::Output];

    /// One word in lower case.
    pub fn name(self) -> &'static str {
        ["culling", "setup", "rasterizing", "shading", "output"][self as usize]
    }
}

/// A time for each [`Stage`], which indexes it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct StageTimes([Duration; Stage::ALL.len()]);

impl StageTimes {
    /// Their sum.
    pub fn total(&self) -> Duration {
        self.0.iter().sum()
    }
}

impl Index<Stage> for StageTimes {
    type Output = Duration;

    fn index(&self, stage: Stage) -> &Duration {
        &self.0[stage as usize]
    }
}

impl IndexMut<Stage> for StageTimes {
    fn index_mut(&mut self, stage: Stage) -> &mut Duration {
        &mut self.0[stage as usize]
    }
}

impl Add for StageTimes {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(Stage::ALL.map(|stage| self[stage] + other[stage]))
    }
}

impl Sum for StageTimes {
    fn sum<I: Iterator<Item = Self>>(times: I) -> Self {
        times.fold(Self::default(), Self::add)
    }
}

/// Whose view work is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Viewpoint {
    /// The picture.
    Camera,
    /// The shadow maps.
    Lights,
}

/// What a phase's tasks do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PhaseKind {
    /// The one task that leads from a phase to the next.
    Planning,
    /// Sort objects into the picture's regions.
    Candidates,
    /// Bin and rasterize the picture's regions.
    Visibility,
    /// Find which tiles of the shadow maps are read, and sort objects into the maps' regions.
    ShadowCandidates,
    /// Bin and rasterize the maps' regions.
    ShadowMaps,
    /// Shade and write the picture's tiles.
    Shading,
}

impl PhaseKind {
    /// A few words in lower case.
    pub fn name(self) -> &'static str {
        ["planning", "candidates", "visibility", "shadow candidates", "shadow maps", "shading"][self as usize]
    }

    /// Whose view the phase is for.
    pub fn viewpoint(self) -> Viewpoint {
        if matches!(self, Self::ShadowCandidates | Self::ShadowMaps) { Viewpoint::Lights } else { Viewpoint::Camera }
    }
}
