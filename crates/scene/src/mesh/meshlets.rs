//! Meshlets: small, compact pieces of a mesh, laid out for 16 lanes.
//!
//! A meshlet is the unit of culling, and its positions are transformed once for all its triangles. Sixteen meshlets
//! make a *group*, whose boxes are tested together.

use std::{f32::consts::SQRT_2, mem::take, ops::Range, sync::Arc};

use glam::{Vec3, Vec4};
use rastile_math::{
    Bounds,
    simd::{LANES, Lanes},
};
use rayon::prelude::*;

use super::{
    packed_triangle::{self, MESHLET_SIZE},
    partition::{self, Centered},
    vertex::{Topology, position_key},
};

/// A line or a point is drawn as a quad, whose four corners must fit a meshlet's positions.
const STROKES_PER_MESHLET: usize = MESHLET_SIZE / 4;

/// Where one meshlet's data lies.
#[derive(Clone, Debug)]
pub struct Meshlet {
    /// Its vectors in [`Meshlets::positions`].
    pub positions: Range<u32>,
    /// Its primitives. The first is a multiple of 16, so they also give its vectors in [`Meshlets::triangles`].
    pub primitives: Range<u32>,
}

/// Sixteen axis-aligned boxes.
#[derive(Clone, Debug, Default)]
pub struct Boxes {
    /// Their centres.
    pub center: [Lanes<f32>; 3],
    /// Half their sides.
    pub half_size: [Lanes<f32>; 3],
}

/// A mesh, cut up for the geometry stage. What does not depend on the positions is shared with its deformed copies.
#[derive(Clone, Debug, Default)]
pub struct Meshlets {
    /// What they are made of.
    pub topology: Topology,
    /// The meshlets. Each 16 in a row are a group.
    pub list: Arc<[Meshlet]>,
    /// Positions; spare lanes repeat a busy one. Triangles index them. Points have one vector for each 16, and lines
    /// two: the starts, then the ends.
    pub positions: Vec<[Lanes<f32>; 3]>,
    /// For points that have sizes of their own, the radius at each position.
    pub radii: Arc<[Lanes<f32>]>,
    /// How far the largest such point reaches past the mesh's bounds.
    pub padding: f32,
    /// For triangle meshes, each primitive's [`packed_triangle`].
    pub triangles: Arc<[Lanes<i32>]>,
    /// The same corners as bytes, for each meshlet: every triangle's first, then every second, then every third.
    pub corner_bytes: Arc<[[[u8; MESHLET_SIZE]; 3]]>,
    /// The boxes of each group's meshlets.
    pub meshlet_boxes: Vec<Boxes>,
    /// The boxes of each 16 groups.
    pub group_boxes: Vec<Boxes>,
    /// In a wireframe, the normals of the two faces beside each 16 edges. Empty in any other mesh.
    pub edge_faces: Vec<[[Lanes<f32>; 3]; 2]>,
    /// Whether the mesh's front faces hide its back faces from everywhere outside it.
    pub is_star_shaped: bool,
}

/// Which of a meshlet's corners share a position.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Welding {
    /// All at the same place, whatever their normals and texture coordinates. That is the fewest to transform.
    ByPosition,
    /// Only those of the same vertex, since a deformation may move the others apart.
    ByVertex,
}

/// The lists of [`Meshlets`] while they grow, and where their contents came from.
#[derive(Default)]
pub(super) struct MeshletBuild {
    list: Vec<Meshlet>,
    positions: Vec<[Lanes<f32>; 3]>,
    radii: Vec<Lanes<f32>>,
    triangles: Vec<Lanes<i32>>,
    corner_bytes: Vec<[[u8; MESHLET_SIZE]; 3]>,
    /// For each primitive slot, the source's primitive, or [`NO_PRIMITIVE`] in the gap at a meshlet's end.
    pub(super) order: Vec<u32>,
    /// For each position, the source's vertex. Kept only when welding by vertex.
    pub(super) position_sources: Vec<[u32; LANES]>,
}

pub(super) const NO_PRIMITIVE: u32 = u32::MAX;

/// The primitives to be cut into meshlets.
pub(super) struct Primitives<'a, V> {
    pub(super) topology: Topology,
    pub(super) welding: Welding,
    pub(super) positions: &'a [Vec3],
    pub(super) radii: Option<&'a [f32]>,
    pub(super) primitive_count: usize,
    /// The vertex at each corner of each primitive in turn.
    pub(super) vertex_at: V,
}

impl<V: Fn(usize) -> usize + Sync> Primitives<'_, V> {
    pub(super) fn build(&self) -> MeshletBuild {
        let run = if self.topology == Topology::Triangles { MESHLET_SIZE } else { STROKES_PER_MESHLET };
        let mut items: Vec<Centered> = (0..self.primitive_count as u32)
            .into_par_iter()
            .with_min_len(run * LANES)
            .map(|primitive| Centered {
                center: self.vertices(primitive).map(|vertex| self.positions[vertex]).sum(),
                primitive,
            })
            .collect();
        partition::into_runs(&mut items, run, run * LANES);
        let pieces: Vec<MeshletBuild> = items
            .par_chunks_mut(run * LANES)
            .map(|items| {
                let mut piece = MeshletBuild::default();
                items.chunks_mut(run).for_each(|items| self.add_run(items, &mut piece));
                piece
            })
            .collect();
        drop(items);
        let mut whole = MeshletBuild::default();
        pieces.into_iter().for_each(|piece| whole.append(piece));
        whole
    }

    fn vertices(&self, primitive: u32) -> impl Iterator<Item = usize> {
        let corners = self.topology.corners();
        (0..corners).map(move |corner| (self.vertex_at)(primitive as usize * corners + corner))
    }

    /// Adds one meshlet, or several if the run's triangles share too few positions.
    fn add_run(&self, items: &mut [Centered], to: &mut MeshletBuild) {
        if self.topology != Topology::Triangles {
            return self.add_meshlet(items, &self.stroke_vertices(items), &[], to);
        }
        if let Some((vertices, triangles)) = self.weld(items) {
            return self.add_meshlet(items, &vertices, &triangles, to);
        }
        let (low, high) = partition::halves(items, LANES);
        self.add_run(low, to);
        self.add_run(high, to);
    }

    fn stroke_vertices(&self, items: &[Centered]) -> Vec<u32> {
        let mut vertices = Vec::new();
        for batch in items.chunks(LANES) {
            for end in 0..self.topology.corners() {
                let strokes = (0..LANES).map(|lane| batch.get(lane).unwrap_or(&batch[0]).primitive as usize);
                vertices.extend(strokes.map(|stroke| (self.vertex_at)(stroke * self.topology.corners() + end) as u32));
            }
        }
        vertices
    }

    /// The run's distinct positions, as vertices, and its packed triangles; or `None` if there are too many.
    fn weld(&self, items: &[Centered]) -> Option<(Vec<u32>, Vec<i32>)> {
        const SLOT_BITS: u32 = 11;
        const EMPTY: u8 = u8::MAX;
        let key = |vertex: usize| match self.welding {
            Welding::ByPosition => position_key(self.positions[vertex]),
            Welding::ByVertex => [vertex as u32, 0, 0],
        };
        // Fetching every corner first lets the cache misses overlap.
        let mut corners = [(0, [0; 3]); 3 * MESHLET_SIZE];
        for (triangle, item) in corners.as_chunks_mut::<3>().0.iter_mut().zip(items) {
            for corner in 0..3 {
                let vertex = (self.vertex_at)(3 * item.primitive as usize + corner);
                triangle[corner] = (vertex as u32, key(vertex));
            }
        }
        // A hash table with linear probing, so sparse that a probe is rare. Whether a position is new cannot be
        // predicted, so each is written down where an empty slot leads, and only a new one moves the count on.
        let mut slots = [EMPTY; 1 << SLOT_BITS];
        let (mut known, mut count, mut numbers) = ([(0, [0; 3]); 1 << u8::BITS], 0, [0; 3 * MESHLET_SIZE]);
        for (number, &(vertex, key)) in numbers.iter_mut().zip(&corners[..3 * items.len()]) {
            let hash = key.iter().fold(0u32, |hash, &word| (hash.rotate_left(13) ^ word).wrapping_mul(0x9e37_79b9));
            let mut slot = (hash >> (u32::BITS - SLOT_BITS)) as usize;
            known[usize::from(count)] = (vertex, key);
            while known[usize::from(slots[slot].min(count))].1 != key {
                slot = (slot + 1) % slots.len();
            }
            slots[slot] = slots[slot].min(count);
            *number = usize::from(slots[slot]);
            count += u8::from(slots[slot] == count);
            if usize::from(count) > MESHLET_SIZE {
                return None;
            }
        }
        let triangles = numbers.as_chunks().0[..items.len()].iter().enumerate();
        let vertices = known[..usize::from(count)].iter().map(|&(vertex, _)| vertex);
        Some((vertices.collect(), triangles.map(|(number, &corners)| packed_triangle::pack(corners, number)).collect()))
    }

    fn add_meshlet(&self, items: &[Centered], vertices: &[u32], triangles: &[i32], to: &mut MeshletBuild) {
        let (first_position, first_primitive) = (to.positions.len() as u32, to.order.len() as u32);
        for batch in vertices.chunks(LANES) {
            let sources = std::array::from_fn(|lane| *batch.get(lane).unwrap_or(&batch[0]));
            to.positions.push(position_lanes(&sources, |vertex| self.positions[vertex]));
            to.radii.extend(self.radii.map(|radii| Lanes(sources.map(|vertex| radii[vertex as usize].abs()))));
            if self.welding == Welding::ByVertex {
                to.position_sources.push(sources);
            }
        }
        let padded = |batch: &[i32]| Lanes(std::array::from_fn(|lane| batch.get(lane).copied().unwrap_or(0)));
        to.triangles.extend(triangles.chunks(LANES).map(padded));
        if self.topology == Topology::Triangles {
            let mut bytes = [[0; MESHLET_SIZE]; 3];
            for (corners, number) in triangles.iter().map(|&triangle| packed_triangle::unpack(triangle)) {
                (0..3).for_each(|corner| bytes[corner][number] = corners[corner] as u8);
            }
            to.corner_bytes.push(bytes);
        }
        to.order.extend(items.iter().map(|item| item.primitive));
        to.list.push(Meshlet {
            positions: first_position..to.positions.len() as u32,
            primitives: first_primitive..to.order.len() as u32,
        });
        to.order.resize(to.order.len().next_multiple_of(LANES), NO_PRIMITIVE);
    }
}

/// The positions of 16 vertices.
#[inline]
pub(super) fn position_lanes(vertices: &[u32; LANES], position: impl Fn(usize) -> Vec3) -> [Lanes<f32>; 3] {
    let mut lanes = [Lanes::default(); 3];
    for lane in 0..LANES {
        [lanes[0][lane], lanes[1][lane], lanes[2][lane]] = position(vertices[lane] as usize).to_array();
    }
    lanes
}

impl MeshletBuild {
    /// Moves the lists into finished meshlets.
    pub(super) fn take_meshlets(&mut self, topology: Topology) -> Meshlets {
        let mut meshlets = Meshlets {
            topology,
            list: take(&mut self.list).into(),
            positions: take(&mut self.positions),
            radii: take(&mut self.radii).into(),
            triangles: take(&mut self.triangles).into(),
            corner_bytes: take(&mut self.corner_bytes).into(),
            ..Meshlets::default()
        };
        meshlets.fit_boxes();
        meshlets
    }

    fn append(&mut self, piece: Self) {
        let shifted = |range: Range<u32>, by: usize| range.start + by as u32..range.end + by as u32;
        let (positions, primitives) = (self.positions.len(), self.order.len());
        self.list.extend(piece.list.into_iter().map(|meshlet| Meshlet {
            positions: shifted(meshlet.positions, positions),
            primitives: shifted(meshlet.primitives, primitives),
        }));
        self.positions.extend(piece.positions);
        self.triangles.extend(piece.triangles);
        self.corner_bytes.extend(piece.corner_bytes);
        self.radii.extend(piece.radii);
        self.order.extend(piece.order);
        self.position_sources.extend(piece.position_sources);
    }
}

impl Meshlets {
    /// A meshlet's positions.
    #[inline(always)]
    pub fn positions_of(&self, meshlet: &Meshlet) -> &[[Lanes<f32>; 3]] {
        &self.positions[meshlet.positions.start as usize..meshlet.positions.end as usize]
    }

    /// A meshlet's packed triangles.
    #[inline(always)]
    pub fn triangles_of(&self, meshlet: &Meshlet) -> &[Lanes<i32>] {
        &self.triangles[meshlet.primitives.start as usize / LANES..(meshlet.primitives.end as usize).div_ceil(LANES)]
    }

    /// Every position of a meshlet.
    pub(super) fn points_of(&self, meshlet: &Meshlet) -> impl Iterator<Item = Vec3> {
        self.positions_of(meshlet)
            .iter()
            .flat_map(|[x, y, z]| (0..LANES).map(|lane| Vec3::new(x[lane], y[lane], z[lane])))
    }

    /// The same meshlets with other positions, and the box around those.
    pub(super) fn moved_to(&self, positions: Vec<[Lanes<f32>; 3]>) -> (Self, Bounds) {
        let mut moved = Self {
            topology: self.topology,
            list: self.list.clone(),
            positions,
            radii: self.radii.clone(),
            triangles: self.triangles.clone(),
            corner_bytes: self.corner_bytes.clone(),
            ..Self::default()
        };
        let bounds = moved.fit_boxes();
        (moved, bounds)
    }

    /// Fits the boxes of meshlets and groups to the positions. Returns the box around them all.
    fn fit_boxes(&mut self) -> Bounds {
        // A point's square faces the camera, so its corners may reach √2 times its radius along any axis.
        let padding = |radii: &[Lanes<f32>]| SQRT_2 * radii.iter().flat_map(|radii| radii.0).fold(0.0, f32::max);
        let radii_of =
            |meshlet: &Meshlet| self.radii.get(meshlet.positions.start as usize..meshlet.positions.end as usize);
        let meshlets = self.list.par_iter().with_min_len(4 * LANES);
        let tight: Vec<Bounds> = meshlets.map(|meshlet| bounds_of(self.positions_of(meshlet))).collect();
        let pad = |(bounds, meshlet): (&Bounds, _)| bounds.padded(radii_of(meshlet).map_or(0.0, padding));
        let of_meshlets: Vec<Bounds> = tight.iter().zip(self.list.iter()).map(pad).collect();
        let of_groups: Vec<Bounds> = of_meshlets.chunks(LANES).map(|group| group.iter().copied().collect()).collect();
        self.padding = padding(&self.radii);
        self.meshlet_boxes = of_meshlets.chunks(LANES).map(Boxes::around).collect();
        self.group_boxes = of_groups.chunks(LANES).map(Boxes::around).collect();
        tight.into_iter().collect()
    }
}

/// The box around some vectors of positions, found four lanes at a time.
fn bounds_of(positions: &[[Lanes<f32>; 3]]) -> Bounds {
    let mut least = [Vec4::INFINITY; 3];
    let mut greatest = [Vec4::NEG_INFINITY; 3];
    for vectors in positions {
        for axis in 0..3 {
            for &four in vectors[axis].0.as_chunks().0 {
                least[axis] = least[axis].min(Vec4::from_array(four));
                greatest[axis] = greatest[axis].max(Vec4::from_array(four));
            }
        }
    }
    Bounds { min: least.map(Vec4::min_element).into(), max: greatest.map(Vec4::max_element).into() }
}

impl Boxes {
    fn around(boxes: &[Bounds]) -> Self {
        let mut packed = Self::default();
        for (lane, bounds) in boxes.iter().enumerate() {
            for axis in 0..3 {
                packed.center[axis][lane] = bounds.center()[axis];
                packed.half_size[axis][lane] = bounds.half_size()[axis];
            }
        }
        packed
    }

    /// One of the boxes.
    pub(super) fn get(&self, lane: usize) -> Bounds {
        let [center, half_size] = [&self.center, &self.half_size].map(|[x, y, z]| Vec3::new(x[lane], y[lane], z[lane]));
        Bounds { min: center - half_size, max: center + half_size }
    }
}
