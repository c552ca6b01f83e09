//! Where the camera's tiles fall in a shadow map.
//!
//! Everything in a tile's slab lies between two rectangles: the tile at the slab's nearest depth and at its farthest. Its
//! footprint is the box around both as the light sees them, with a margin for the offset and the filter.

use fearless_simd_macros::simd;
use glam::Vec2;
use rastile_binning::{ClipBoxes, NEARNESS, Pass};
use rastile_math::{
    View,
    grid::{TILE_SIZE, set_bits},
    simd::*,
};
use rastile_raster::{Readers, ShadowLevels, ShadowMap, Slab, VisibleTile};
use rastile_scene::{
    Topology,
    prepared::{Boxes, PartId},
};

use super::{NORMAL_OFFSET_TEXELS, ShadowFace, Verdict, lookup::BIAS_LEVELS};

/// How far a filter's taps reach from a look-up, with room for rounding.
const FILTER_TEXELS: f32 = 3.0;

/// What a slab of one of the camera's tiles may read from a map.
#[derive(Clone, Copy, Default)]
pub(super) struct Footprint {
    /// The map's tiles, along x and along y. Empty if it reads none.
    tiles: [[u16; 2]; 2],
    /// The least and greatest level that is looked up.
    levels: [i32; 2],
    /// Whether it reaches the border, which is lit.
    overhangs: bool,
}

impl Footprint {
    fn rows(&self, tiles_across: usize) -> impl Iterator<Item = std::ops::Range<usize>> + use<> {
        let [[left, right], [top, bottom]] = self.tiles.map(|span| span.map(usize::from));
        (top..bottom).map(move |y| y * tiles_across + left..y * tiles_across + right)
    }

    /// `None` if the map is not read.
    #[inline]
    pub(super) fn verdict(&self, map: &ShadowMap) -> Option<Verdict> {
        let [least, greatest] = self.levels.map(|level| level + BIAS_LEVELS);
        let (mut lit, mut dark) = (true, !self.overhangs);
        for tile in self.rows(map.tiles_across()).flat_map(|row| &map.tiles()[row]) {
            lit &= least >= i32::from(tile.nearest);
            dark &= greatest < i32::from(tile.farthest);
            if !lit && !dark {
                return Some(Verdict::Mixed);
            }
        }
        (self.tiles[1][0] < self.tiles[1][1]).then_some(if lit { Verdict::Lit } else { Verdict::Dark })
    }
}

/// How far a look-up may lie from the point that it is for.
struct Margins {
    texels: Vec2,
    /// Nearness may change by this share of itself, and by this amount.
    relative: f32,
    absolute: f32,
}

impl Margins {
    fn of(view: &View) -> Self {
        const ROUNDING: f32 = 1e-4;
        let lens = &view.lens;
        let offset = NORMAL_OFFSET_TEXELS / lens.focal.min_element();
        if !lens.perspective {
            return Self {
                texels: lens.focal * offset + FILTER_TEXELS,
                relative: 0.0,
                absolute: offset / (lens.far - lens.near) + ROUNDING,
            };
        }
        // The offset grows with the distance from the light, which in the map's corners exceeds the depth.
        let slope = (lens.center.x + FILTER_TEXELS) / lens.focal.x;
        let share = offset * (1.0 + 2.0 * slope * slope).sqrt();
        let relative = (share / (1.0 - share).max(ROUNDING)) + ROUNDING;
        Self { texels: lens.focal * relative * (1.0 + slope) + FILTER_TEXELS, relative, absolute: 0.0 }
    }
}

impl ShadowFace {
    /// Finds who reads each tile of the map. `tiles` are what `camera` found visible, row by row.
    pub fn find_readers(&mut self, camera: &Pass, tiles: &[VisibleTile]) {
        self.readers.clear();
        self.readers.resize(self.map.tiles().len(), Readers::NONE);
        self.footprints.clear();
        self.footprints.resize(tiles.len(), Default::default());
        dispatch!(camera.simd.token(), simd => self.add_footprints(simd, camera, tiles));
    }

    #[simd]
    fn add_footprints<S: Simd>(&mut self, simd: S, camera: &Pass, tiles: &[VisibleTile]) {
        let (clip_from_screen, margins) =
            (self.clip_from_camera * camera.view.view_from_screen(), Margins::of(&self.view));
        let (mut flat_parts, across) = (FlatParts::default(), camera.view.tiles().x);
        for (batch, tiles) in tiles.chunks(LANES).enumerate() {
            for side in 0..2 {
                let mut slabs = [None; LANES];
                for (slab, tile) in slabs.iter_mut().zip(tiles).filter(|(_, tile)| !tile.is_empty()) {
                    *slab = [Some(tile.slabs.back), tile.slabs.front][side];
                }
                if slabs.iter().all(Option::is_none) {
                    continue;
                }
                let ends = ends_of_slabs(simd, batch * LANES, across, &slabs);
                let ends = [
                    ClipBoxes::transform(simd, &ends[0], &clip_from_screen),
                    ClipBoxes::transform(simd, &ends[1], &clip_from_screen),
                ];
                let projected = self.project(simd, &ends, &margins);
                for (lane, slab) in set_bits(projected.inside).filter_map(|lane| Some((lane, slabs[lane]?))) {
                    let sole_part =
                        slab.sole_part.filter(|&part| flat_parts.is_lit_on_the_side_seen(part, camera, &self.view));
                    let footprint = projected.footprint(lane);
                    self.add_readers(footprint, Readers { farthest: projected.farthest[lane], sole_part });
                    self.footprints[batch * LANES + lane][side] = footprint;
                }
            }
        }
    }

    #[inline(always)]
    fn add_readers(&mut self, footprint: Footprint, Readers { farthest, sole_part }: Readers) {
        for row in footprint.rows(self.map.tiles_across()) {
            for readers in &mut self.readers[row] {
                readers.sole_part = sole_part.filter(|_| !readers.any() || readers.sole_part == sole_part);
                readers.farthest = if farthest < readers.farthest { farthest } else { readers.farthest };
            }
        }
    }

    #[inline(always)]
    fn project<S: Simd>(&self, simd: S, [far, near]: &[ClipBoxes<S>; 2], margins: &Margins) -> Projected {
        let (size, on_far, on_near) = (self.view.size.x as f32, far.project(), near.project());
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
            on_far.min[NEARNESS].min(on_near.min[NEARNESS]).fma(1.0 - margins.relative.min(1.0), -margins.absolute);
        let farthest = farthest.within(self.view.far_nearness(), 1.0);
        let nearest = on_far.max[NEARNESS].max(on_near.max[NEARNESS]).fma(1.0 + margins.relative, margins.absolute);
        let levels = ShadowLevels::of(&self.view);
        projected.levels = [levels.level(farthest).into(), levels.level(nearest).into()];
        Projected { farthest: farthest.into(), inside: inside.bits(), overhangs: overhangs.bits(), ..projected }
    }
}

/// A slab of each of 16 tiles from number `first` on, at their farthest nearness and at their nearest.
#[inline(always)]
fn ends_of_slabs<S: Simd>(simd: S, first: usize, across: u32, slabs: &[Option<Slab>; LANES]) -> [Boxes; 2] {
    const HALF_TILE: f32 = TILE_SIZE as f32 / 2.0;
    // Through a tile's middle, the quotient is too far from a whole number for rounding to matter.
    let middle = (LANE_INDEX.load(simd) + first as i32).float() + 0.5;
    let row = (middle / across as f32).floor();
    let (x, y) = (row.fma(-(across as f32), middle) * TILE_SIZE as f32, row.fma(TILE_SIZE as f32, HALF_TILE));
    let half_size = [HALF_TILE, HALF_TILE, 0.0].map(|side| Lanes([side; LANES]));
    let flat = Boxes { center: [x.into(), y.into(), Lanes::default()], half_size };
    let mut ends = [flat.clone(), flat];
    for (lane, slab) in slabs.iter().enumerate() {
        [ends[0].center[NEARNESS][lane], ends[1].center[NEARNESS][lane]] = slab.unwrap_or_default().nearness;
    }
    ends
}

/// Sixteen footprints.
#[derive(Default)]
struct Projected {
    tiles: [[Lanes<i32>; 2]; 2],
    levels: [Lanes<i32>; 2],
    farthest: Lanes<f32>,
    inside: u16,
    overhangs: u16,
}

impl Projected {
    #[inline(always)]
    fn footprint(&self, lane: usize) -> Footprint {
        Footprint {
            tiles: self.tiles.each_ref().map(|span| span.each_ref().map(|end| end[lane] as u16)),
            levels: self.levels.each_ref().map(|level| level[lane]),
            overhangs: self.overhangs >> lane & 1 == 1,
        }
    }
}

/// Remembers the last answer, since tile after tile asks about the same floor.
#[derive(Default)]
struct FlatParts(Option<(PartId, bool)>);

impl FlatParts {
    /// Whether a part lies in one plane, with the light and the camera on the same side. It then cannot shadow itself.
    fn is_lit_on_the_side_seen(&mut self, part: PartId, camera: &Pass, light: &View) -> bool {
        if let Some((_, answer)) = self.0.filter(|&(known, _)| known == part) {
            return answer;
        }
        let draw = camera.snapshot.draw(part);
        let (bounds, mesh_from_world) = (draw.mesh.bounds(), draw.world_from_mesh.inverse());
        let axis = bounds.half_size().min_position();
        let side = |view: &View| match view.lens.perspective {
            true => mesh_from_world.transform_point3(view.eye)[axis] - bounds.min[axis],
            false => -mesh_from_world.transform_vector3a(view.rotation.row(2))[axis],
        };
        let is_flat = bounds.half_size()[axis] == 0.0 && draw.mesh.topology() == Topology::Triangles;
        self.0.insert((part, is_flat && side(camera.view).signum() == side(light).signum())).1
    }
}
