//! From a scene to post-viewport triangles in the bins of 32×32 tiles, for cameras and lights alike.
//!
//! Binning has two levels. Once a pass, groups of meshlets are sorted into *regions* (macrotiles) by their bounding
//! boxes alone. Then one task takes each region from start to finish: it culls, transforms and bins a short *batch* of
//! the nearest meshlets, has the rasterizer draw it, and uses the depth so far to cull the next batch.
//!
//! The alternative is to bin every triangle for the whole screen, then rasterize. That transforms a meshlet once
//! where this transforms it in each region that it touches; but its bins go through main memory, every batch ends in
//! a barrier, and batches must therefore be too long to cull well.
//!
//! | step | module |
//! | --- | --- |
//! | frustum culling of boxes, and each region's candidates | `cull::frustum`, `cull::band`, `cull::candidates` |
//! | occlusion culling, from near to far | `cull::front_to_back`, `cull::hi_z` |
//! | positions to snapped vertices | `transform` |
//! | culling back faces, and triangles that miss every sample | `cull::triangles` |
//! | triangle set-up, and binning by size | `bins` |
//! | the loop that runs those steps | `geometry_stage`, `binner` |
//! | how much work that was, and what became of each primitive | `counts`, `census` |
//!
//! Nothing that reaches a sample depends on how the screen was cut into regions or the work into batches: vertices are
//! snapped on the whole screen's grid, edges are exact, and a tie in depth goes to the greater [`VisibilityId`].

mod binner;
mod bins;
mod census;
mod counts;
mod cull;
mod geometry_stage;
mod pass;
mod region;
mod tile;
mod transform;
mod visibility_id;

pub use binner::Binner;
pub use bins::entries::{Bins, BlockBin, EDGE_STEPS, LargeTriangle, SampleOffsets, SmallTriangles};
pub use census::{Census, Fate};
pub use counts::GeometryCounts;
pub use cull::{
    candidates::Candidates,
    frustum::{ClipBoxes, DEPTH, ScreenBoxes},
    hi_z::{HiZ, Occluders},
};
pub use pass::{Crop, MAX_STROKE_WIDTH, Pass, Purpose};
pub use region::{Region, RegionGrid};
pub use tile::{BlockAddress, REGION_BLOCKS, REGION_TILES, TileIndex, TileSet};
pub use visibility_id::{PrimitiveTable, TooDense, VisibilityId};
