//! The normals of positions that lie on no crease, which are nearly all of a scan's.
//!
//! These need no list of the faces around each position. One pass over the faces sums their normals, and a second finds the
//! positions where some face leans far from the sum. Each thread owns a range of the positions and visits the faces that
//! touch it, in order, so every sum is the same on any number of threads.

use std::{
    f32::consts::{FRAC_PI_4, PI},
    ops::Range,
};

use glam::Vec3;
use rayon::prelude::*;

/// Faces are passed over this many at a time.
const FACES_PER_BLOCK: usize = 1 << 11;
const BATCH: usize = 64;

/// A mesh's faces, with their corners numbered by position.
pub(super) struct Faces<'a> {
    pub(super) positions: &'a [Vec3],
    pub(super) vertices: &'a [[u32; 3]],
    /// For each vertex, the first at its position. That is the number of its fan.
    pub(super) firsts: &'a [u32],
    /// The fans that each block of faces touches lie in this range.
    spans: Vec<Range<usize>>,
}

impl<'a> Faces<'a> {
    pub(super) fn new(positions: &'a [Vec3], vertices: &'a [[u32; 3]], firsts: &'a [u32]) -> Self {
        let span = |faces: &[[u32; 3]]| {
            let fans = faces.as_flattened().iter().map(|&vertex| firsts[vertex as usize]);
            let (least, greatest) =
                fans.fold((u32::MAX, 0), |(least, greatest), fan| (fan.min(least), fan.max(greatest)));
            least as usize..greatest as usize + 1
        };
        Self { positions, vertices, firsts, spans: vertices.par_chunks(FACES_PER_BLOCK).map(span).collect() }
    }

    /// Visits each face that has a corner in some `fans`, with its number and its corners' fans, counted from the first of
    /// those. The fans of its other corners come out too large.
    #[inline(always)]
    fn for_each_touching(&self, fans: Range<usize>, mut visit: impl FnMut(usize, [usize; 3])) {
        for (block, faces) in self.vertices.chunks(FACES_PER_BLOCK).enumerate() {
            if self.spans[block].start >= fans.end || self.spans[block].end <= fans.start {
                continue;
            }
            for (face, vertices) in (block * FACES_PER_BLOCK..).zip(faces) {
                let within = |corner: usize| (self.firsts[vertices[corner] as usize] as usize).wrapping_sub(fans.start);
                let [a, b, c] = [within(0), within(1), within(2)];
                if a.min(b).min(c) < fans.len() {
                    visit(face, [a, b, c]);
                }
            }
        }
    }

    /// The same faces in batches.
    #[inline(always)]
    fn for_each_batch(&self, fans: Range<usize>, mut visit: impl FnMut(&Batch)) {
        let mut batch = Batch { count: 0, fans: [[0; 3]; BATCH], corners: [[[0.0; BATCH]; 3]; 3] };
        self.for_each_touching(fans, |face, fans| {
            let lane = batch.count % BATCH;
            batch.fans[lane] = fans;
            for (corner, vertex) in batch.corners.iter_mut().zip(self.vertices[face]) {
                [corner[0][lane], corner[1][lane], corner[2][lane]] = self.positions[vertex as usize].to_array();
            }
            batch.count += 1;
            if batch.count == BATCH {
                visit(&batch);
                batch.count = 0;
            }
        });
        visit(&batch);
    }

    /// Sets the `normals` of the fans from `first` on. Those are zero where the cosine between some face and the mean is not
    /// over `least_cosine`, or where a face is too small or too large for 32 bits. Returns whether there are any such.
    pub(super) fn smooth(&self, first: usize, normals: &mut [Vec3], least_cosine: f32) -> bool {
        let fans = first..first + normals.len();
        // Writing first maps each fresh page once. Adding to it would map it to be read, and then again to be written.
        normals.fill(std::hint::black_box(Vec3::ZERO));
        self.for_each_batch(fans.clone(), |batch| {
            let (units, angles) = (batch.unit_normals(), batch.angles());
            for (lane, fans) in batch.fans[..batch.count].iter().enumerate() {
                for corner in 0..3 {
                    if let Some(sum) = normals.get_mut(fans[corner]) {
                        *sum += at(&units, lane) * angles[corner][lane];
                    }
                }
            }
        });
        normals.iter_mut().for_each(|normal| *normal = normal.normalize_or_zero());
        let mut has_creases = false;
        self.for_each_batch(fans, |batch| {
            let units = batch.unit_normals();
            for (lane, fans) in batch.fans[..batch.count].iter().enumerate() {
                for &fan in fans {
                    if let Some(normal) =
                        normals.get_mut(fan).filter(|normal| normal.dot(at(&units, lane)) <= least_cosine)
                    {
                        *normal = Vec3::ZERO;
                        has_creases = true;
                    }
                }
            }
        });
        has_creases
    }

    /// The corners of the fans from `first` on whose `normals` are zero, in rising order.
    pub(super) fn creased_corners(&self, first: usize, normals: &[Vec3]) -> Vec<u32> {
        let is_creased: Vec<bool> = normals.iter().map(|&normal| normal == Vec3::ZERO).collect();
        let mut creased = Vec::new();
        self.for_each_touching(first..first + normals.len(), |face, corners| {
            for corner in 0..3 {
                if is_creased.get(corners[corner]) == Some(&true) {
                    creased.push((3 * face + corner) as u32);
                }
            }
        });
        creased
    }
}

/// Three numbers for each face of a batch, laid out so that loops over the faces are vectorised.
type Triples = [[f32; BATCH]; 3];

#[inline(always)]
fn at(triples: &Triples, lane: usize) -> Vec3 {
    Vec3::new(triples[0][lane], triples[1][lane], triples[2][lane])
}

/// Some faces. The lanes past `count` are stale.
struct Batch {
    count: usize,
    fans: [[usize; 3]; BATCH],
    corners: [Triples; 3],
}

impl Batch {
    /// What `make` makes of the sides that leave each face's corners.
    #[inline(always)]
    fn map(&self, make: impl Fn([Vec3; 3]) -> [f32; 3]) -> Triples {
        let mut made = [[0.0; BATCH]; 3];
        for lane in 0..BATCH {
            let [a, b, c] = [at(&self.corners[0], lane), at(&self.corners[1], lane), at(&self.corners[2], lane)];
            [made[0][lane], made[1][lane], made[2][lane]] = make([b - a, c - b, a - c]);
        }
        made
    }

    /// They are zero for faces whose areas 32 bits cannot hold well.
    fn unit_normals(&self) -> Triples {
        self.map(|sides| {
            let area = sides[2].cross(sides[0]);
            let square = area.length_squared();
            let (unit, is_safe) = (area * square.sqrt().recip(), (1e-30 < square) & (square < 1e30));
            let if_safe = |value: f32| if is_safe { value } else { 0.0 };
            [if_safe(unit.x), if_safe(unit.y), if_safe(unit.z)]
        })
    }

    fn angles(&self) -> Triples {
        self.map(|[a, b, c]| {
            let sine = c.cross(a).length();
            [angle(sine, -c.dot(a)), angle(sine, -a.dot(b)), angle(sine, -b.dot(c))]
        })
    }
}

/// The angle whose sine and cosine are in this ratio, to within 0.002, which is plenty for a weight.
///
/// An acute one is π/4 + atan x, with x = (sine − cosine) / (sine + cosine). The arc tangent is Rajan et al.'s (2006).
#[inline(always)]
pub(super) fn angle(sine: f32, cosine: f32) -> f32 {
    let x = (sine - cosine.abs()) / (sine + cosine.abs());
    let acute = FRAC_PI_4 * (1.0 + x) + x * (1.0 - x.abs()) * (0.2447 + 0.0663 * x.abs());
    if cosine < 0.0 { PI - acute } else { acute }
}
