//! Ordering primitives so that each run of them is compact in space.
//!
//! The set is cut at the median of its longest axis until it is small, as a k-d tree is. Cuts fall on multiples of
//! the run length, so every run but the last is full, and neighbouring runs stay neighbours.

use std::cmp::Ordering;

use glam::Vec3;
use rastile_math::Bounds;

/// A primitive's number, and the sum of its corners, which orders primitives as their centres would.
#[derive(Clone, Copy)]
pub(super) struct Centered {
    pub(super) center: Vec3,
    pub(super) primitive: u32,
}

/// Reorders `items` into compact runs of `run` items, and those into compact groups of `group` items.
pub(super) fn into_runs(items: &mut [Centered], run: usize, group: usize) {
    const LEAST_FOR_A_THREAD: usize = 4096;
    if items.len() <= run {
        return;
    }
    let whole = if items.len() > group { group } else { run };
    let parallel = items.len() >= LEAST_FOR_A_THREAD;
    let (low, high) = halves(items, whole);
    if parallel {
        rayon::join(|| into_runs(low, run, group), || into_runs(high, run, group));
    } else {
        into_runs(low, run, group);
        into_runs(high, run, group);
    }
}

/// Cuts `items` across their longest axis, near the middle, at a multiple of `whole`.
pub(super) fn halves(items: &mut [Centered], whole: usize) -> (&mut [Centered], &mut [Centered]) {
    /// The axis need only be about the longest, so a sample of this many items decides it.
    const SAMPLE: usize = 64;
    let sample = items.iter().step_by(items.len().div_ceil(SAMPLE));
    let axis = Bounds::around(sample.map(|item| item.center)).half_size().max_position();
    let middle = items.len().div_ceil(whole) / 2 * whole;
    [select::<0>, select::<1>, select::<2>][axis](items, middle);
    items.split_at_mut(middle)
}

/// A constant axis and a plain comparison keep the inner loop short. Centres are sums of finite numbers, so none is a NaN.
fn select<const AXIS: usize>(items: &mut [Centered], middle: usize) {
    items.select_nth_unstable_by(middle, |one, other| {
        one.center[AXIS].partial_cmp(&other.center[AXIS]).unwrap_or(Ordering::Equal)
    });
}
