//! What became of the geometry.

use std::ops::AddAssign;

/// Counts of primitives at each step from the scene to the bins.
///
/// A meshlet that touches several regions is met in each, so from `hidden` on a primitive may count several times.
/// A line or a point counts as two triangles from `transformed` on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct GeometryCounts {
    /// In the scene.
    pub submitted: u64,
    /// In objects and groups whose boxes hold no sample of the view.
    pub outside_view: u64,
    /// In groups and meshlets whose boxes lie behind what was already drawn.
    pub hidden: u64,
    /// In meshlets that were transformed, and not then found to be hidden.
    pub transformed: u64,
    /// Of those, dropped for the way that they face.
    pub facing_away: u64,
    /// Of those, cut by the near plane or the guard band.
    pub clipped: u64,
    /// Binned as the samples that they cover.
    pub micro: u64,
    /// Binned as the blocks that they touch.
    pub small: u64,
    /// Binned to the tiles that they touch.
    pub large: u64,
    /// Samples, blocks and tiles in the bins.
    pub bin_entries: u64,
}

impl GeometryCounts {
    /// How many triangles reached the bins.
    pub fn binned(&self) -> u64 {
        self.micro + self.small + self.large
    }

    /// How many were transformed, and then found to have no area or no sample of the region in their box.
    pub fn without_samples(&self) -> u64 {
        self.transformed.saturating_sub(self.facing_away + self.clipped + self.binned())
    }
}

impl AddAssign for GeometryCounts {
    fn add_assign(&mut self, other: Self) {
        self.submitted += other.submitted;
        self.outside_view += other.outside_view;
        self.hidden += other.hidden;
        self.transformed += other.transformed;
        self.facing_away += other.facing_away;
        self.clipped += other.clipped;
        self.micro += other.micro;
        self.small += other.small;
        self.large += other.large;
        self.bin_entries += other.bin_entries;
    }
}
