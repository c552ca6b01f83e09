//! Where the camera's tiles fall in a shadow map.
//!
//! All that a tile shows in one of its depth ranges lies between two rectangles: the tile at the range's nearest depth,
//! and at its farthest. Its *footprint* is the box around both as the light sees them, with a margin for the normal offset
//! and the filter.

use fearless_simd_macros::simd;
use glam::Vec2;
use rastile_binning::{ClipBoxes, DEPTH, Pass};
use rastile_math::{
    View,
    grid::{TILE_SIZE, set_bits},
    simd::*,
};
use rastile_raster::{DepthRange, ShadowDepth, ShadowReceivers, VisibleTile};
use rastile_scene::{
    Topology,
    prepared::{Boxes, PartId},
};

use super::face::{Footprint, ShadowFace};

/// How far a filter's taps reach from a look-up, with room for rounding.
const FILTER_TEXELS: f32 = 3.0;

/// How far a look-up may lie from the point that it is for.
struct Margins {
    texels: Vec2,
    /// Depth may change by this share of itself, and by this amount.
    relative: f32,
    absolute: f32,
}

impl Margins {
    fn of(face: &ShadowFace) -> Self {
        const ROUNDING: f32 = 1e-4;
        let View { lens, size, .. } = &face.cascade.view;
        let offset = face.bias.normal_offset * (1.0 + face.bias.to_eye) / lens.focal.min_element();
        if let ShadowDepth::Linear { scale } = face.cascade.encoding {
            return Self {
                texels: lens.focal * offset + FILTER_TEXELS,
                relative: 0.0,
                absolute: offset / (lens.far - lens.near) + ROUNDING / scale,
            };
        }
        // The offset grows with the distance from the light, which in the map's corners exceeds the depth.
        let slope = (lens.center.max(size.as_vec2() - lens.center).max_element() + FILTER_TEXELS) / lens.focal.x;
        let share = offset * (1.0 + 2.0 * slope * slope).sqrt();
        let relative = (share / (1.0 - share).max(ROUNDING)) + ROUNDING;
        Self { texels: lens.focal * relative * (1.0 + slope) + FILTER_TEXELS, relative, absolute: 0.0 }
    }
}

impl ShadowFace {
    /// Finds the receivers of each tile of the map that must be drawn. `tiles` are what `camera` found visible, row by row.
    pub fn find_receivers(&mut self, camera: &Pass, tiles: &[VisibleTile]) {
        self.receivers.clear();
        self.receivers.resize(self.map.tiles().len(), ShadowReceivers::NONE);
        self.footprints.clear();
        self.footprints.resize(tiles.len(), Default::default());
        dispatch!(camera.simd, simd => self.add_footprints(simd, camera, tiles));
        self.keep_drawn_tiles();
    }

    #[simd]
    fn add_footprints<S: Simd>(&mut self, simd: S, camera: &Pass, tiles: &[VisibleTile]) {
        let clip_from_screen = self.clip_from_camera * camera.view.view_from_screen();
        let margins = Margins::of(self);
        // The cascade's distances as depths, widened for rounding.
        let [start, end] = self.distances.map(|distance| {
            camera.view.depth_at(if camera.view.lens.perspective { distance.max(0.0) } else { distance })
        });
        let within_cascade = |range: DepthRange| {
            let depths = [range.depths[0].max(end * 0.9999), range.depths[1].min(start * 1.0001)];
            (depths[0] <= depths[1]).then_some(DepthRange { depths, ..range })
        };
        let mut flat_parts = FlatParts::default();
        // A lane is one of the camera's tiles. All their back ranges go first, and then all their front ranges.
        for (vector, tiles) in tiles.chunks(LANES).enumerate() {
            for which in 0..2 {
                let mut ranges = [None; LANES];
                for (range, tile) in ranges.iter_mut().zip(tiles).filter(|(_, tile)| !tile.is_empty()) {
                    *range = [Some(tile.ranges.back), tile.ranges.front][which].and_then(within_cascade);
                }
                if ranges.iter().all(Option::is_none) {
                    continue;
                }
                let ends = ends_of_ranges(simd, vector * LANES, camera.view.tiles().x, &ranges);
                let ends = [
                    ClipBoxes::transform(simd, &ends[0], &clip_from_screen),
                    ClipBoxes::transform(simd, &ends[1], &clip_from_screen),
                ];
                let projected = self.project(simd, &ends, &margins);
                for (lane, range) in set_bits(projected.inside).filter_map(|lane| Some((lane, ranges[lane]?))) {
                    let only_part = range
                        .only_part
                        .filter(|&part| flat_parts.is_lit_on_the_side_seen(part, camera, &self.cascade.view));
                    let footprint = projected.footprint(lane);
                    self.add_receivers(footprint, ShadowReceivers { farthest: projected.farthest[lane], only_part });
                    self.footprints[vector * LANES + lane][which] = footprint;
                }
            }
        }
    }

    #[inline(always)]
    fn add_receivers(&mut self, footprint: Footprint, ShadowReceivers { farthest, only_part }: ShadowReceivers) {
        for row in footprint.rows(self.map.tiles_across()) {
            for receivers in &mut self.receivers[row] {
                receivers.only_part = only_part.filter(|_| !receivers.any() || receivers.only_part == only_part);
                receivers.farthest = if farthest < receivers.farthest { farthest } else { receivers.farthest };
            }
        }
    }

    /// The footprints of 16 depth ranges, from the rectangles at their two ends.
    #[inline(always)]
    fn project<S: Simd>(&self, simd: S, [far, near]: &[ClipBoxes<S>; 2], margins: &Margins) -> Projected {
        let size = self.cascade.view.size.x as f32;
        let (on_far, on_near) = (far.project(), near.project());
        let mut projected = Projected::default();
        let (mut inside, mut overhangs) = (Mask::splat(simd, true), Mask::splat(simd, false));
        for axis in 0..2 {
            let margin = margins.texels[axis];
            let (low, high) = (floats(simd, -margin), floats(simd, size + margin));
            inside &= (far.reaches_up_to(axis, low) | near.reaches_up_to(axis, low))
                & (far.reaches_down_to(axis, high) | near.reaches_down_to(axis, high));
            let (least, greatest) =
                (on_far.min[axis].min(on_near.min[axis]) - margin, on_far.max[axis].max(on_near.max[axis]) + margin);
            overhangs |= !(least.simd_ge(0.0) & greatest.simd_le(size));
            let (first, last) =
                (least.within(0.0, size - 1.0).truncated(), greatest.within(0.0, size - 1.0).truncated());
            projected.tiles[axis] = [(first >> TILE_SIZE.ilog2()).into(), ((last >> TILE_SIZE.ilog2()) + 1).into()];
        }
        let farthest =
            on_far.min[DEPTH].min(on_near.min[DEPTH]).fma(1.0 - margins.relative.min(1.0), -margins.absolute);
        let farthest = farthest.within(self.cascade.view.far_depth(), 1.0);
        let nearest = on_far.max[DEPTH].max(on_near.max[DEPTH]).fma(1.0 + margins.relative, margins.absolute);
        let encoding = self.cascade.encoding;
        projected.depths = [encoding.quantize(farthest).into(), encoding.quantize(nearest).into()];
        Projected { farthest: farthest.into(), inside: inside.bits(), overhangs: overhangs.bits(), ..projected }
    }
}

/// The rectangles of 16 tiles from number `first` on, at the farthest depth of their `ranges` and at the nearest.
#[inline(always)]
fn ends_of_ranges<S: Simd>(simd: S, first: usize, across: u32, ranges: &[Option<DepthRange>; LANES]) -> [Boxes; 2] {
    const HALF_TILE: f32 = TILE_SIZE as f32 / 2.0;
    // The row is the tile's number divided by `across`. Adding a half keeps the float quotient clear of whole numbers.
    let middle = (LANE_INDEX.load(simd) + first as i32).float() + 0.5;
    let row = (middle / across as f32).floor();
    let (x, y) = (row.fma(-(across as f32), middle) * TILE_SIZE as f32, row.fma(TILE_SIZE as f32, HALF_TILE));
    let half_size = [HALF_TILE, HALF_TILE, 0.0].map(|side| Lanes([side; LANES]));
    let flat = Boxes { center: [x.into(), y.into(), Lanes::default()], half_size };
    let mut ends = [flat.clone(), flat];
    for (lane, range) in ranges.iter().enumerate() {
        [ends[0].center[DEPTH][lane], ends[1].center[DEPTH][lane]] = range.unwrap_or_default().depths;
    }
    ends
}

/// Sixteen footprints.
#[derive(Default)]
struct Projected {
    tiles: [[Lanes<i32>; 2]; 2],
    depths: [Lanes<i32>; 2],
    farthest: Lanes<f32>,
    inside: u16,
    overhangs: u16,
}

impl Projected {
    #[inline(always)]
    fn footprint(&self, lane: usize) -> Footprint {
        Footprint {
            tiles: self.tiles.each_ref().map(|span| span.each_ref().map(|end| end[lane] as u16)),
            depths: self.depths.each_ref().map(|depth| depth[lane]),
            overhangs: self.overhangs >> lane & 1 == 1,
        }
    }
}

/// The last part that was tested for flatness, and the result. Tile after tile asks about the same floor.
#[derive(Default)]
struct FlatParts(Option<(PartId, bool)>);

impl FlatParts {
    /// Whether a part's box has no thickness, and the light and the camera are on the same side of it. The part then cannot
    /// shadow itself.
    fn is_lit_on_the_side_seen(&mut self, part: PartId, camera: &Pass, light: &View) -> bool {
        if let Some((_, answer)) = self.0.filter(|&(known, _)| known == part) {
            return answer;
        }
        let draw = camera.snapshot.draw(part);
        let bounds = draw.mesh.bounds();
        let mesh_from_world = draw.world_from_mesh.inverse();
        let axis = bounds.half_size().min_position();
        let side = |view: &View| match view.lens.perspective {
            true => mesh_from_world.transform_point3(view.eye)[axis] - bounds.min[axis],
            false => -mesh_from_world.transform_vector3a(view.rotation.row(2))[axis],
        };
        let is_flat = bounds.half_size()[axis] == 0.0 && draw.mesh.topology() == Topology::Triangles;
        self.0.insert((part, is_flat && side(camera.view).signum() == side(light).signum())).1
    }
}
