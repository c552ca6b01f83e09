//! Normals for triangles that lack them: smooth, with sharp creases kept.
//!
//! A corner's normal is the mean of the faces around its position, each weighed by its angle there (Thürmer and
//! Wüthrich 1998), leaving out those that lean from its own face by more than the crease angle. Nearly every position
//! lies on no crease, and is left to [`gentle`](super::gentle). Only the others have their corners gathered and compared.
//!
//! A face that is wound against its neighbours is smooth with them all the same, and its normals point out of its own
//! front. Both sides of a surface are shaded alike, so the picture is that of a mesh which is wound one way.

use glam::Vec3;
use rayon::prelude::*;

use super::{
    builder::MeshBuilder,
    fans::{Fans, first_at_same_position},
    gentle::{Faces, angle},
    winding::{self, Neighbours},
};

/// Around a position with more faces than this, as at a cone's tip, only so many are compared with each corner.
/// That keeps the work linear.
const MOST_NEIGHBOURS: usize = 64;

const FANS_PER_TASK: usize = 1 << 12;

/// Gives a normal to each corner whose vertex has none. A vertex on a crease becomes several.
pub(super) fn complete(mesh: &mut MeshBuilder) {
    if mesh.normals.as_ref().is_some_and(|normals| !normals.contains(&Vec3::ZERO)) {
        return;
    }
    let vertex_count = mesh.positions.len();
    let mut indices = mesh.indices.take().unwrap_or_else(|| (0..vertex_count as u32).collect());
    let firsts = &first_at_same_position(&mesh.positions)[..];
    let has_positions_only =
        mesh.normals.is_none() && mesh.uvs.is_none() && [&mesh.colors, &mesh.extras, &mesh.tangents] == [&None; 3];
    if has_positions_only {
        indices.par_iter_mut().with_min_len(FANS_PER_TASK).for_each(|vertex| *vertex = firsts[*vertex as usize]);
    }
    let faces = Faces::new(&mesh.positions, indices.as_chunks().0, firsts);
    let surface = Surface::new(mesh, &indices, firsts);
    let of_share = |first: usize, normals: &mut [Vec3]| -> Vec<FanNormals> {
        if !surface.is_faceted && surface.groups.is_none() && !faces.smooth(first, normals, surface.gentle_cosine) {
            return Vec::new();
        }
        let fan_of = |corner: u32| firsts[indices[corner as usize] as usize] as usize - first;
        let fans = Fans::of_corners(faces.creased_corners(first, normals).iter().copied(), normals.len(), fan_of);
        let of_task = |start: usize| {
            let (mut found, mut scratch) = (FanNormals::default(), Scratch::default());
            (start..normals.len().min(start + FANS_PER_TASK))
                .for_each(|fan| surface.find(fans.get(fan), &mut scratch, &mut found));
            found
        };
        (0..normals.len()).into_par_iter().step_by(FANS_PER_TASK).map(of_task).collect()
    };
    let mut normals: Vec<Vec3> = bytemuck::zeroed_vec(vertex_count);
    let share = vertex_count.div_ceil(rayon::current_num_threads()).max(FANS_PER_TASK);
    let found: Vec<Vec<FanNormals>> =
        normals.par_chunks_mut(share).enumerate().map(|(number, normals)| of_share(number * share, normals)).collect();

    for (vertex, &first) in firsts.iter().enumerate().filter(|&(vertex, &first)| first as usize != vertex) {
        normals[vertex] = normals[first as usize];
    }
    let given = mesh.normals.iter().flatten().zip(&mut normals);
    given.filter(|(given, _)| **given != Vec3::ZERO).for_each(|(given, normal)| *normal = *given);
    mesh.normals = Some(normals);
    found.into_iter().flatten().for_each(|found| found.apply(mesh, &mut indices));
    mesh.indices = Some(indices);
}

/// The normals of some fans.
#[derive(Default)]
struct FanNormals {
    /// Vertices, and the normal that each takes.
    normals: Vec<(u32, Vec3)>,
    /// Vertices that are needed again with another normal.
    copies: Vec<(u32, Vec3)>,
    /// Corners, and which of `copies` each moves to.
    moved_corners: Vec<(u32, u32)>,
}

impl FanNormals {
    fn apply(self, mesh: &mut MeshBuilder, indices: &mut [u32]) {
        fn append<T: Copy>(values: &mut Vec<T>, copies: &[(u32, Vec3)]) {
            copies.iter().for_each(|&(vertex, _)| values.push(values[vertex as usize]));
        }
        let first_copy = mesh.positions.len() as u32;
        self.moved_corners.into_iter().for_each(|(corner, copy)| indices[corner as usize] = first_copy + copy);
        append(&mut mesh.positions, &self.copies);
        mesh.uvs.iter_mut().for_each(|uvs| append(uvs, &self.copies));
        [&mut mesh.colors, &mut mesh.extras, &mut mesh.tangents]
            .into_iter()
            .flatten()
            .for_each(|values| append(values, &self.copies));
        let normals = mesh.normals.get_or_insert_default();
        self.normals.into_iter().for_each(|(vertex, normal)| normals[vertex as usize] = normal);
        normals.extend(self.copies.into_iter().map(|(_, normal)| normal));
    }

    /// Adds the corners of one vertex. The first keeps the vertex, and those that agree with each other share a copy.
    fn add_vertex(&mut self, corners: &[Corner]) {
        let (vertex, first_copy) = (corners[0].vertex, self.copies.len());
        self.normals.push((vertex, corners[0].normal));
        for corner in corners.iter().filter(|corner| corner.normal != corners[0].normal) {
            let mut recent = (first_copy..self.copies.len()).rev().take(MOST_NEIGHBOURS);
            let copy = recent.find(|&copy| self.copies[copy].1 == corner.normal).unwrap_or_else(|| {
                self.copies.push((vertex, corner.normal));
                self.copies.len() - 1
            });
            self.moved_corners.push((corner.number, copy as u32));
        }
    }
}

#[derive(Clone, Copy)]
struct Corner {
    number: u32,
    vertex: u32,
    /// Its face's at first, and its own in the end.
    normal: Vec3,
    angle: f32,
}

impl Corner {
    fn weighted_normal(&self) -> Vec3 {
        self.normal * self.angle
    }
}

/// Room for one fan, kept from each to the next.
#[derive(Default)]
struct Scratch {
    corners: Vec<Corner>,
    at_crease: CreaseScratch,
}

#[derive(Default)]
struct CreaseScratch {
    faces: Vec<Corner>,
    neighbours: Vec<Neighbours>,
}

struct Surface<'a> {
    positions: &'a [Vec3],
    faces: &'a [[u32; 3]],
    /// For each vertex, the first at its position.
    firsts: &'a [u32],
    given: Option<&'a [Vec3]>,
    groups: Option<&'a [u32]>,
    is_faceted: bool,
    crease_cosine: f32,
    /// Faces whose cosines to their mean normal are over this are all smooth with each other.
    gentle_cosine: f32,
}

impl<'a> Surface<'a> {
    fn new(mesh: &'a MeshBuilder, indices: &'a [u32], firsts: &'a [u32]) -> Self {
        /// Faces that lean further from their mean than this, in radians, have their winding checked.
        const STEEPEST_GENTLE: f32 = 0.7;
        /// Keeps faces that meet at just the crease angle smooth, however they were rounded.
        const SLACK: f32 = 1e-6;
        let crease = mesh.crease_angle.min(180.0).to_radians();
        Self {
            positions: &mesh.positions,
            faces: indices.as_chunks().0,
            firsts,
            given: mesh.normals.as_deref(),
            groups: mesh.smoothing_groups.as_deref(),
            is_faceted: crease <= 0.0,
            crease_cosine: libm::cosf(crease) - SLACK,
            // Faces within half the crease angle of one direction are all within the whole of it of each other.
            gentle_cosine: libm::cosf((crease / 2.0).min(STEEPEST_GENTLE)),
        }
    }

    fn find(&self, fan: &[u32], Scratch { corners, at_crease }: &mut Scratch, found: &mut FanNormals) {
        corners.clear();
        if fan.is_empty() {
            return;
        }
        corners.extend(fan.iter().map(|&number| self.corner(number)));
        match self.groups {
            _ if self.is_faceted => {}
            None => self.smooth(corners, at_crease),
            Some(groups) => {
                let group = |corner: &Corner| groups[corner.number as usize / 3];
                corners.sort_by_key(group);
                let each_group = corners.chunk_by_mut(|one, other| group(one) == group(other));
                each_group
                    .filter(|corners| group(&corners[0]) != 0)
                    .for_each(|corners| self.smooth(corners, at_crease));
            }
        }
        corners.retain(|corner| self.given.is_none_or(|given| given[corner.vertex as usize] == Vec3::ZERO));
        corners.sort_by_key(|corner| corner.vertex);
        corners.chunk_by(|one, other| one.vertex == other.vertex).for_each(|corners| found.add_vertex(corners));
    }

    /// A face with no area has no normal and no weight. 64 bits keep the products of any coordinates in range.
    #[inline]
    fn corner(&self, number: u32) -> Corner {
        const STEPS: [[usize; 3]; 3] = [[0, 1, 2], [1, 2, 0], [2, 0, 1]];
        let (face, [at, next, previous]) = (&self.faces[number as usize / 3], STEPS[number as usize % 3]);
        let position = |corner: usize| self.positions[face[corner] as usize].as_dvec3();
        let sides = [position(next) - position(at), position(previous) - position(at)];
        let area = sides[0].cross(sides[1]);
        let length = area.length();
        if length == 0.0 {
            return Corner { number, vertex: face[at], normal: Vec3::ZERO, angle: 0.0 };
        }
        Corner {
            number,
            vertex: face[at],
            normal: (area * length.recip()).as_vec3(),
            angle: angle(1.0, (sides[0].dot(sides[1]) / length).clamp(-1e30, 1e30) as f32),
        }
    }

    fn smooth(&self, corners: &mut [Corner], CreaseScratch { faces, neighbours }: &mut CreaseScratch) {
        const PARALLEL_COSINE: f32 = 0.999;
        if self.smooth_if_gentle(corners) {
            return;
        }
        neighbours.clear();
        neighbours.extend(corners.iter().map(|corner| self.neighbours_of(corner.number as usize)));
        let are_parallel = |one: usize, other: usize| corners[one].normal.dot(corners[other].normal) > PARALLEL_COSINE;
        let reversed = winding::reversed(neighbours, are_parallel);
        let reverse = |corners: &mut [Corner]| reversed.iter().for_each(|&corner| corners[corner].normal *= -1.0);
        reverse(corners);
        if reversed.is_empty() || !self.smooth_if_gentle(corners) {
            faces.clear();
            faces.extend(corners.iter().step_by(corners.len().div_ceil(MOST_NEIGHBOURS)));
            corners.iter_mut().for_each(|corner| corner.normal = self.mean_near(corner.normal, faces));
        }
        reverse(corners);
    }

    /// Gives all the corners their mean normal, if none leans far from it.
    #[inline]
    fn smooth_if_gentle(&self, corners: &mut [Corner]) -> bool {
        let mean = corners.iter().map(Corner::weighted_normal).sum::<Vec3>().normalize_or_zero();
        let is_gentle = corners.iter().all(|corner| corner.normal.dot(mean) > self.gentle_cosine);
        if is_gentle {
            corners.iter_mut().for_each(|corner| corner.normal = mean);
        }
        is_gentle
    }

    fn neighbours_of(&self, corner: usize) -> Neighbours {
        let [next, previous] = [1, 2].map(|step| self.firsts[self.faces[corner / 3][(corner + step) % 3] as usize]);
        Neighbours { next, previous }
    }

    /// The mean normal of the `faces` that lie within the crease angle of `own`.
    fn mean_near(&self, own: Vec3, faces: &[Corner]) -> Vec3 {
        /// A sum that reaches less far than this along `own` has cancelled out. The weights are angles in radians.
        const CANCELLED: f32 = 1e-3;
        let sum_within = |cosine: f32| {
            let near = faces.iter().filter(|face| own == Vec3::ZERO || face.normal.dot(own) >= cosine);
            near.map(Corner::weighted_normal).sum::<Vec3>()
        };
        let sum = sum_within(self.crease_cosine);
        // Faces that lie back to back cancel, and then only those that face the same way as `own` count.
        let has_cancelled = self.crease_cosine < 0.0 && sum.dot(own) < CANCELLED;
        if has_cancelled { sum_within(CANCELLED) } else { sum }.normalize_or(own)
    }
}
