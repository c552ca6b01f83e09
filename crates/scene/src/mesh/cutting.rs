//! Cutting primitives into meshlets, and joining the tasks' pieces.
//!
//! Fresh memory costs more than most steps here do, so the pieces hold only numbers, and each finished list is written once.

use std::ops::Range;

use glam::Vec3;
use rastile_math::simd::{LANES, Lanes};
use rayon::prelude::*;

use super::{
    builder::MeshBuilder,
    meshlets::{Meshlet, Meshlets, Welding, position_lanes},
    packed_triangle::{self, MESHLET_SIZE},
    partition::{self, Centered},
    vertex::{Topology, position_key},
};
use crate::pages::Pages;

/// A line or a point is drawn as a quad, whose four corners must fit a meshlet's positions.
const STROKES_PER_MESHLET: usize = MESHLET_SIZE / 4;
const MESHLET_CORNERS: usize = 3 * MESHLET_SIZE;
/// So many primitives can be partitioned within a core's cache.
const BLOCK_PRIMITIVES: usize = 1 << 16;

/// Fills the gap at a meshlet's end.
pub(super) const NO_PRIMITIVE: u32 = u32::MAX;

/// Meshlets, and where their contents came from.
pub(super) struct Cut {
    pub(super) meshlets: Meshlets,
    /// For each primitive slot, the builder's primitive or [`NO_PRIMITIVE`].
    pub(super) order: Pages<u32>,
    /// For each position, the builder's vertex.
    pub(super) position_sources: Pages<[u32; LANES]>,
    /// The builder's vertices in the order of their first use, so that a meshlet's lie together.
    pub(super) used: Pages<u32>,
    /// How much of `used` is filled.
    pub(super) used_count: usize,
    /// For each of the builder's vertices, its place in `used`.
    pub(super) numbers: Pages<u32>,
}

/// One task's meshlets. Their ranges count from its own start.
#[derive(Default)]
struct Piece {
    list: Vec<Meshlet>,
    corner_bytes: Vec<[[u8; MESHLET_SIZE]; 3]>,
    order: Vec<u32>,
    position_sources: Vec<[u32; LANES]>,
    /// Each meshlet's vertices, of which several may share a position.
    vertices: Vec<u32>,
}

/// A builder whose primitives are being cut.
pub(super) struct Cutter<'a> {
    pub(super) mesh: &'a MeshBuilder,
    pub(super) welding: Welding,
}

impl Cutter<'_> {
    pub(super) fn cut(&self) -> Cut {
        let count = self.mesh.corner_count() / self.mesh.topology.corners();
        let pieces: Vec<Piece> = if self.is_in_order(count) {
            (0..count).into_par_iter().step_by(BLOCK_PRIMITIVES).map(|first| self.block(first, count)).collect()
        } else {
            self.partitioned(0..count).par_chunks_mut(self.run() * LANES).map(|items| self.piece(items)).collect()
        };
        self.join(&pieces)
    }

    /// The primitives in a full meshlet.
    fn run(&self) -> usize {
        if self.mesh.topology == Topology::Triangles { MESHLET_SIZE } else { STROKES_PER_MESHLET }
    }

    /// Whether a large mesh's triangles come in patches or rows, so that blocks of them can be cut apart from each other.
    fn is_in_order(&self, count: usize) -> bool {
        const LEAST_BLOCKS: usize = 8;
        /// A square patch has about 0.75, spare lanes included.
        const MOST_POSITIONS_PER_TRIANGLE: f32 = 0.9;
        let is_compact = |quarter: usize| {
            let positions = LANES * self.block(count / 4 * quarter, count).position_sources.len();
            positions as f32 <= MOST_POSITIONS_PER_TRIANGLE * BLOCK_PRIMITIVES as f32
        };
        self.mesh.topology == Topology::Triangles
            && count >= LEAST_BLOCKS * BLOCK_PRIMITIVES
            && rayon::join(|| is_compact(1), || is_compact(3)) == (true, true)
    }

    fn block(&self, first: usize, count: usize) -> Piece {
        self.piece(&mut self.partitioned(first..count.min(first + BLOCK_PRIMITIVES)))
    }

    fn partitioned(&self, primitives: Range<usize>) -> Vec<Centered> {
        let each = self.mesh.topology.corners();
        let centered = |primitive: usize| {
            let position = |corner: usize| self.mesh.positions[self.mesh.vertex_at(primitive * each + corner)];
            let center =
                if each == 3 { position(0) + position(1) + position(2) } else { (0..each).map(position).sum::<Vec3>() };
            Centered { center, primitive: primitive as u32 }
        };
        let mut items: Vec<Centered> =
            primitives.into_par_iter().with_min_len(self.run() * LANES).map(centered).collect();
        partition::into_runs(&mut items, self.run(), self.run() * LANES);
        items
    }

    fn piece(&self, items: &mut [Centered]) -> Piece {
        // This is room enough for a smooth surface, whose lists then never move.
        let mut piece = Piece {
            corner_bytes: Vec::with_capacity(items.len().div_ceil(MESHLET_SIZE)),
            order: Vec::with_capacity(items.len()),
            position_sources: Vec::with_capacity(items.len() / LANES),
            vertices: Vec::with_capacity(items.len()),
            ..Piece::default()
        };
        for items in items.chunks_mut(self.run()) {
            if self.mesh.topology == Topology::Triangles {
                self.add_triangles(items, &mut piece);
            } else {
                self.add_strokes(items, &mut piece);
            }
        }
        piece
    }

    fn add_strokes(&self, items: &[Centered], to: &mut Piece) {
        let each = self.mesh.topology.corners();
        let vertex = |item: &Centered, end: usize| self.mesh.vertex_at(item.primitive as usize * each + end) as u32;
        to.vertices.extend(items.iter().flat_map(|item| (0..each).map(move |end| vertex(item, end))));
        let ends = |batch| (0..each).map(move |end| padded(batch, |item| vertex(item, end)));
        to.add_meshlet(items, items.chunks(LANES).flat_map(ends));
    }

    /// Adds one meshlet, or several if the triangles share too few positions.
    fn add_triangles(&self, items: &mut [Centered], to: &mut Piece) {
        let mut corners = [0; MESHLET_CORNERS];
        for (triangle, item) in corners.as_chunks_mut::<3>().0.iter_mut().zip(&*items) {
            *triangle = std::array::from_fn(|corner| self.mesh.vertex_at(3 * item.primitive as usize + corner) as u32);
        }
        // Most corners repeat a vertex, which is quicker to see than that they repeat a position.
        let of_corners = Distinct::of(&corners[..3 * items.len()], |vertex| vertex);
        let first_vertex = to.vertices.len();
        to.vertices.extend(of_corners.firsts().iter().map(|&corner| corners[usize::from(corner)]));
        let vertices = &to.vertices[first_vertex..];
        let mut keys = [[0; 3]; MESHLET_CORNERS];
        for (key, &vertex) in keys.iter_mut().zip(vertices) {
            *key = match self.welding {
                Welding::ByPosition => position_key(self.mesh.positions[vertex as usize]),
                Welding::ByVertex => [vertex, 0, 0],
            };
        }
        let mix = |hash: u32, word: u32| hash.wrapping_mul(SPREAD).rotate_left(13) ^ word;
        let of_vertices = Distinct::of(&keys[..vertices.len()], |key| key.into_iter().fold(0, mix));
        if of_vertices.count > MESHLET_SIZE {
            to.vertices.truncate(first_vertex);
            let (low, high) = partition::halves(items, LANES);
            self.add_triangles(low, to);
            return self.add_triangles(high, to);
        }
        let mut bytes = [[0; MESHLET_SIZE]; 3];
        for (triangle, vertices) in of_corners.numbers.as_chunks::<3>().0[..items.len()].iter().enumerate() {
            (0..3)
                .for_each(|corner| bytes[corner][triangle] = of_vertices.numbers[usize::from(vertices[corner])] as u8);
        }
        to.corner_bytes.push(bytes);
        let source = |&vertex: &u16| corners[usize::from(of_corners.firsts[usize::from(vertex)])];
        to.add_meshlet(items, of_vertices.firsts().chunks(LANES).map(|batch| padded(batch, source)));
    }

    fn join(&self, pieces: &[Piece]) -> Cut {
        let mesh = self.mesh;
        let renumber = || {
            (
                number_by_first_use(pieces, mesh.positions.len()),
                Pages::concat(pieces.iter().map(|piece| &piece.order[..])),
            )
        };
        let lay_out = || {
            let position_sources = Pages::concat(pieces.iter().map(|piece| &piece.position_sources[..]));
            let corner_bytes = || pieces.iter().flat_map(|piece| &piece.corner_bytes).copied();
            let sources = position_sources.par_iter().with_min_len(MESHLET_SIZE);
            let radii = mesh.radii.as_ref().filter(|_| mesh.topology == Topology::Points).map(|radii| {
                position_sources
                    .iter()
                    .map(|sources| Lanes(sources.map(|vertex| radii[vertex as usize].abs())))
                    .collect()
            });
            let mut meshlets = Meshlets {
                topology: mesh.topology,
                list: shifted_list(pieces).into(),
                positions: sources.map(|sources| position_lanes(sources, |vertex| mesh.positions[vertex])).collect(),
                radii: radii.unwrap_or_default(),
                triangles: packed_triangles(pieces),
                corner_bytes: exactly(corner_bytes().count(), corner_bytes()),
                ..Meshlets::default()
            };
            meshlets.fit_boxes();
            (meshlets, position_sources)
        };
        let (((used, used_count, numbers), order), (meshlets, position_sources)) = rayon::join(renumber, lay_out);
        Cut { meshlets, order, position_sources, used, used_count, numbers }
    }
}

impl Piece {
    fn add_meshlet(&mut self, items: &[Centered], position_sources: impl Iterator<Item = [u32; LANES]>) {
        let (first_position, first_primitive) = (self.position_sources.len() as u32, self.order.len() as u32);
        self.position_sources.extend(position_sources);
        self.order.extend(items.iter().map(|item| item.primitive));
        self.list.push(Meshlet {
            positions: first_position..self.position_sources.len() as u32,
            primitives: first_primitive..self.order.len() as u32,
        });
        self.order.resize(self.order.len().next_multiple_of(LANES), NO_PRIMITIVE);
    }
}

/// A vertex for each lane. Spare lanes repeat the first.
#[inline]
fn padded<T>(batch: &[T], vertex: impl Fn(&T) -> u32) -> [u32; LANES] {
    std::array::from_fn(|lane| vertex(batch.get(lane).unwrap_or(&batch[0])))
}

/// 2³² over the golden ratio, which spreads near keys over a product's top bits (Fibonacci hashing).
const SPREAD: u32 = 0x9e37_79b9;

/// The distinct keys among those of one meshlet.
struct Distinct {
    count: usize,
    /// Where each is first met.
    firsts: [u16; MESHLET_CORNERS],
    /// For each key, which of them it is.
    numbers: [u16; MESHLET_CORNERS],
}

impl Distinct {
    /// A hash table with linear probing, so sparse that a probe is rare. Whether a key is new cannot be predicted, so each
    /// is written down as if it were, and only a new one moves the count on.
    #[inline]
    fn of<K: Copy + PartialEq>(keys: &[K], hash: impl Fn(K) -> u32) -> Self {
        const SLOT_BITS: u32 = 11;
        let mut slots = [u16::MAX; 1 << SLOT_BITS];
        let (mut count, mut firsts, mut numbers) = (0, [0; MESHLET_CORNERS], [0; MESHLET_CORNERS]);
        for (at, &key) in (0..).zip(keys) {
            let mut slot = (hash(key).wrapping_mul(SPREAD) >> (u32::BITS - SLOT_BITS)) as usize;
            while keys[usize::from(slots[slot].min(at))] != key {
                slot = (slot + 1) % slots.len();
            }
            let first = slots[slot].min(at);
            slots[slot] = first;
            firsts[count] = at;
            numbers[usize::from(at)] = count as u16;
            numbers[usize::from(at)] = numbers[usize::from(first)];
            count += usize::from(first == at);
        }
        Self { count, firsts, numbers }
    }

    fn firsts(&self) -> &[u16] {
        &self.firsts[..self.count]
    }
}

/// Collects from a range, whose length the standard library trusts. So even an `Arc` is filled in place.
fn exactly<T, C: FromIterator<T>>(length: usize, mut items: impl Iterator<Item = T>) -> C {
    (0..length).map(|_| items.next().expect("the items have been counted")).collect()
}

fn shifted_list(pieces: &[Piece]) -> Vec<Meshlet> {
    let shifted = |range: &Range<u32>, by: usize| range.start + by as u32..range.end + by as u32;
    let mut list = Vec::new();
    let (mut positions, mut primitives) = (0, 0);
    for piece in pieces {
        list.extend(piece.list.iter().map(|meshlet| Meshlet {
            positions: shifted(&meshlet.positions, positions),
            primitives: shifted(&meshlet.primitives, primitives),
        }));
        positions += piece.position_sources.len();
        primitives += piece.order.len();
    }
    list
}

/// Lines and points have none.
fn packed_triangles<C: FromIterator<Lanes<i32>>>(pieces: &[Piece]) -> C {
    let meshlets = || {
        pieces
            .iter()
            .flat_map(|piece| piece.list.iter().map(|meshlet| meshlet.primitives.len()).zip(&piece.corner_bytes))
    };
    let vectors = meshlets().flat_map(|(count, bytes)| {
        (0..count).step_by(LANES).map(move |first| {
            let [a, b, c] = [0, 1, 2].map(|corner| &bytes[corner].as_chunks::<LANES>().0[first / LANES]);
            let pack =
                |lane: usize| packed_triangle::pack([a[lane].into(), b[lane].into(), c[lane].into()], first + lane);
            Lanes(std::array::from_fn(|lane| if first + lane < count { pack(lane) } else { 0 }))
        })
    });
    exactly(meshlets().map(|(count, _)| count.div_ceil(LANES)).sum(), vectors)
}

/// [`Cut::used`], its count, and [`Cut::numbers`].
fn number_by_first_use(pieces: &[Piece], vertex_count: usize) -> (Pages<u32>, usize, Pages<u32>) {
    // As in `Distinct`, each vertex is written down, and only a new one moves the count on.
    let (mut all_used, mut all_numbers) = (Pages::zeroed(vertex_count + 1), Pages::zeroed(vertex_count));
    let (used, numbers, mut count): (&mut [u32], &mut [u32], _) = (&mut all_used, &mut all_numbers, 0);
    numbers.fill(u32::MAX);
    for piece in pieces {
        for &vertex in &piece.vertices {
            let number = &mut numbers[vertex as usize];
            used[count as usize] = vertex;
            *number = count.min(*number);
            count += u32::from(*number == count);
        }
    }
    (all_used, count as usize, all_numbers)
}

impl Cut {
    /// The vertices of each primitive slot, by their new numbers. A line repeats its start, and a point itself. A gap has
    /// the first vertex.
    pub(super) fn corners(&self, mesh: &MeshBuilder) -> Pages<[u32; 3]> {
        let (each, numbers) = (mesh.topology.corners(), &self.numbers[..]);
        let (second, third) = (1 % each, 2 % each);
        Pages::mapped(&self.order, |&primitive| {
            let vertex = |corner: usize| numbers[mesh.vertex_at(primitive as usize * each + corner)];
            if primitive == NO_PRIMITIVE { [0; 3] } else { [vertex(0), vertex(second), vertex(third)] }
        })
    }
}
