//! Meshlets: small, compact pieces of a mesh, laid out for 16 lanes.
//!
//! A meshlet is the unit of culling, and its positions are transformed once for all its triangles. Sixteen meshlets
//! make a *group*, whose boxes are tested together.

use std::{f32::consts::SQRT_2, ops::Range, sync::Arc};

use glam::{Vec3, Vec4};
use rastile_math::{
    Bounds,
    simd::{LANES, Lanes},
};
use rayon::prelude::*;

use super::{packed_triangle::MESHLET_SIZE, vertex::Topology};

/// Where one meshlet's data lies.
#[derive(Clone, Debug)]
pub struct Meshlet {
    /// Its vectors in [`Meshlets::positions`].
    pub positions: Range<u32>,
    /// Its primitives. The first is a multiple of 16, so they also give its vectors in [`Meshlets::triangles`].
    pub primitives: Range<u32>,
}

impl Meshlet {
    /// The position in a mesh's `list` of the meshlet that holds a primitive slot.
    pub fn holding(list: &[Self], slot: u32) -> usize {
        list.partition_point(|meshlet| meshlet.primitives.start <= slot).saturating_sub(1)
    }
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
    /// For triangle meshes, each primitive's [`packed_triangle`](super::packed_triangle).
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

/// The positions of 16 vertices.
#[inline]
pub(super) fn position_lanes(vertices: &[u32; LANES], position: impl Fn(usize) -> Vec3) -> [Lanes<f32>; 3] {
    let mut lanes = [Lanes::default(); 3];
    for lane in 0..LANES {
        [lanes[0][lane], lanes[1][lane], lanes[2][lane]] = position(vertices[lane] as usize).to_array();
    }
    lanes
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
    pub(super) fn fit_boxes(&mut self) -> Bounds {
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
