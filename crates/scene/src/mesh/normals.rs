//! Normals for triangles that lack them: smooth, with sharp creases kept.
//!
//! A corner's normal is the mean of the faces around its position, each weighed by its angle there (Thürmer and
//! Wüthrich 1998), leaving out those that lean from its own face by more than the crease angle. Nearly every position
//! lies on no crease, so one normal serves all its corners and nothing is renumbered.

use std::f32::consts::{FRAC_PI_4, PI};

use glam::Vec3;
use rayon::prelude::*;

use super::{
    builder::MeshBuilder,
    fans::{Fans, first_at_same_position},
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
    let firsts = first_at_same_position(&mesh.positions);
    let has_positions_only =
        mesh.normals.is_none() && mesh.uvs.is_none() && [&mesh.colors, &mesh.extras, &mesh.tangents] == [&None; 3];
    if has_positions_only {
        indices.par_iter_mut().with_min_len(FANS_PER_TASK).for_each(|vertex| *vertex = firsts[*vertex as usize]);
    }
    let (fans, surface) = (Fans::new(&indices, &firsts), Surface::new(mesh, &indices));
    let of_task = |first: usize| {
        let (mut found, mut scratch) = (FanNormals::default(), Scratch::default());
        (first..vertex_count.min(first + FANS_PER_TASK))
            .for_each(|fan| surface.find(fans.get(fan), &mut scratch, &mut found));
        found
    };
    let found: Vec<FanNormals> = (0..vertex_count).into_par_iter().step_by(FANS_PER_TASK).map(of_task).collect();
    drop((fans, firsts));
    mesh.normals.get_or_insert_with(|| vec![Vec3::ZERO; vertex_count]);
    found.into_iter().for_each(|found| found.apply(mesh, &mut indices));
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

/// Room for one fan, kept from each to the next.
#[derive(Default)]
struct Scratch {
    corners: Vec<Corner>,
    neighbours: Vec<Corner>,
}

struct Surface<'a> {
    positions: &'a [Vec3],
    faces: &'a [[u32; 3]],
    given: Option<&'a [Vec3]>,
    is_faceted: bool,
    crease_cosine: f32,
    half_crease_cosine: f32,
}

impl<'a> Surface<'a> {
    fn new(mesh: &'a MeshBuilder, indices: &'a [u32]) -> Self {
        /// Keeps faces that meet at just the crease angle smooth, however they were rounded.
        const SLACK: f32 = 1e-6;
        let crease = mesh.crease_angle.min(180.0).to_radians();
        Self {
            positions: &mesh.positions,
            faces: indices.as_chunks().0,
            given: mesh.normals.as_deref(),
            is_faceted: crease <= 0.0,
            crease_cosine: libm::cosf(crease) - SLACK,
            half_crease_cosine: libm::cosf(crease / 2.0),
        }
    }

    fn find(&self, fan: &[u32], Scratch { corners, neighbours }: &mut Scratch, found: &mut FanNormals) {
        corners.clear();
        if fan.is_empty() {
            return;
        }
        corners.extend(fan.iter().map(|&number| self.corner(number)));
        if !self.is_faceted {
            self.smooth(corners, neighbours);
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
            angle: angle(length, sides[0].dot(sides[1])),
        }
    }

    fn smooth(&self, corners: &mut [Corner], neighbours: &mut Vec<Corner>) {
        let weighted = |corner: &Corner| corner.normal * corner.angle;
        let mean = corners.iter().map(weighted).sum::<Vec3>().normalize_or_zero();
        // Faces within half the crease angle of one direction are all within the whole of it of each other.
        if corners.iter().all(|corner| corner.normal.dot(mean) > self.half_crease_cosine) {
            return corners.iter_mut().for_each(|corner| corner.normal = mean);
        }
        neighbours.clear();
        neighbours.extend(corners.iter().step_by(corners.len().div_ceil(MOST_NEIGHBOURS)));
        for Corner { normal: own, .. } in corners {
            let smooth =
                neighbours.iter().filter(|other| *own == Vec3::ZERO || other.normal.dot(*own) >= self.crease_cosine);
            *own = smooth.map(weighted).sum::<Vec3>().normalize_or(*own);
        }
    }
}

/// The angle whose sine and cosine are in this ratio, to within 0.002, which is plenty for a weight.
///
/// An acute one is π/4 + atan x, with x = (sine − cosine) / (sine + cosine). The arc tangent is Rajan et al.'s (2006).
#[inline]
fn angle(sine: f64, cosine: f64) -> f32 {
    let x = ((sine - cosine.abs()) / (sine + cosine.abs())) as f32;
    let acute = FRAC_PI_4 * (1.0 + x) + x * (1.0 - x.abs()) * (0.2447 + 0.0663 * x.abs());
    if cosine < 0.0 { PI - acute } else { acute }
}
