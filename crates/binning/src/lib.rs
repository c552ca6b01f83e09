//! From a scene to post-viewport triangles in the bins of 32×32 tiles, for cameras and lights alike.
//!
//! Binning has two levels. Once a pass, groups of clusters are sorted into *regions* of a few tiles by their boxes
//! alone. Then one task takes each region from start to finish: it culls, transforms and bins a short *wave* of the
//! nearest clusters, has the rasterizer draw it, and uses the depth so far to cull the next wave.
//!
//! The alternative is to bin every triangle for the whole screen, then rasterize. That transforms a cluster once
//! where this transforms it in each region that it touches; but its bins go through main memory, every wave ends in
//! a barrier, and waves must therefore be too long to cull well.
//!
//! | step | module |
//! | --- | --- |
//! | boxes to screen rectangles | `boxes` |
//! | objects to each region's candidates | `candidates` |
//! | candidates to waves, front to back | `waves`, `occlusion` |
//! | positions to snapped vertices | `vertices`, `strokes` |
//! | triangles to size classes | `classify`, `clip` |
//! | edges and depth planes | `setup` |
//! | each class to its bins | `micro`, `small`, `large` |
//!
//! Nothing that reaches a sample depends on how the screen was cut into regions or the work into waves: vertices are
//! snapped on the whole screen's grid, edges are exact, and ties in depth go to the greater [key](Roster).

mod binner;
mod bins;
mod boxes;
mod candidates;
mod classify;
mod clip;
mod counts;
mod large;
mod micro;
mod occlusion;
mod pass;
mod region;
mod setup;
mod small;
mod strokes;
mod vertices;
mod waves;

pub use binner::Binner;
pub use bins::{Bins, BlockBin, EDGE_STEPS, LargeTriangle, SampleBin, SampleOffsets, SmallTriangles, TileEntry};
pub use boxes::{ClipBoxes, NEARNESS, ScreenBoxes};
pub use candidates::Candidates;
pub use counts::GeometryCounts;
pub use occlusion::{Occluders, Occlusion};
pub use pass::{MAX_STROKE_WIDTH, Pass, Purpose};
pub use region::{REGION_BLOCKS, REGION_TILES, Region, RegionGrid};
pub use waves::{NO_KEY, Roster, TooDense};
