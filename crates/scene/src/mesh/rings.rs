//! The neighbours around each vertex, from which a deformed mesh gets its normals.
//!
//! With the vertex as the origin, the cross product of two neighbours in a row is twice the area of the face between
//! them, along its normal. So one walk around the ring gives the mean normal of the faces, weighed by their areas. Where
//! the faces do not join up, the ring passes through the vertex itself, whose products are zero.
//!
//! Which faces count is decided once, from the mesh as it was built, so its creases stay sharp and its seams smooth.

use glam::{Vec3, Vec3A, Vec3Swizzles};
use rayon::prelude::*;

use super::{
    fans::{Fans, first_at_same_position},
    vertex::{PackedVertex, VERTICES_PER_TASK},
};

/// Around a position with more corners than this, as at a cone's tip, a vertex has only its own faces, and they are
/// not joined up. That keeps the work linear.
const MOST_CORNERS: usize = 64;

/// Every vertex's ring, in the caller's numbers.
#[derive(Default)]
pub(super) struct Rings {
    /// Where each ring begins in `neighbours`, and where the last one ends.
    starts: Vec<usize>,
    neighbours: Vec<u32>,
}

impl Rings {
    /// `faces` index `vertices`, whose numbers for the caller are in `sources`. Vertices at one position share their
    /// faces if their normals are within half the crease angle, and never if there is none.
    pub(super) fn new(vertices: &[PackedVertex], faces: &[u32], sources: &[u32], crease_angle: Option<f32>) -> Self {
        let firsts = first_at_same_position(&Vec::from_iter(vertices.iter().map(PackedVertex::position)));
        let of_positions = Fans::new(faces, &firsts);
        let of_vertices = Fans::new(faces, &Vec::from_iter(0..vertices.len() as u32));
        let least_cosine = crease_angle.map_or(f32::INFINITY, |angle| libm::cosf(angle.min(180.0).to_radians() / 2.0));
        let far_side = |&corner: &u32| {
            let corner = corner as usize;
            [1, 2].map(|step| sources[faces[corner / 3 * 3 + (corner + step) % 3] as usize])
        };
        let ring_of = |vertex: usize| {
            let is_smooth_with = |&&corner: &&u32| {
                let other = faces[corner as usize] as usize;
                other == vertex || vertices[other].normal().dot(vertices[vertex].normal()) > least_cosine
            };
            let fan = of_positions.get(firsts[vertex] as usize);
            let fan = if fan.len() > MOST_CORNERS { of_vertices.get(vertex) } else { fan };
            chain(fan.iter().filter(is_smooth_with).map(far_side).collect(), sources[vertex])
        };
        let rings: Vec<Vec<u32>> =
            (0..vertices.len()).into_par_iter().with_min_len(VERTICES_PER_TASK).map(ring_of).collect();
        let ends = rings.iter().scan(0, |end, ring| {
            *end += ring.len();
            Some(*end)
        });
        Self { starts: std::iter::once(0).chain(ends).collect(), neighbours: rings.concat() }
    }

    /// A vector along the normal of the vertex at `center`. It is zero if the faces have no area.
    #[inline]
    pub(super) fn normal(&self, vertex: usize, center: Vec3, positions: &[Vec3]) -> Vec3 {
        let center = Vec3A::from(center);
        let mut previous = Vec3A::ZERO;
        let mut previous_turned = Vec3A::ZERO;
        let mut sum = Vec3A::ZERO;
        // a × b = (a · b.yzx − a.yzx · b).yzx, and the last shuffle can wait until the products are summed.
        for &neighbour in &self.neighbours[self.starts[vertex]..self.starts[vertex + 1]] {
            let spoke = Vec3A::from(positions[neighbour as usize]) - center;
            let turned = spoke.yzx();
            sum += previous * turned - previous_turned * spoke;
            (previous, previous_turned) = (spoke, turned);
        }
        sum.yzx().into()
    }
}

/// Joins the faces' far sides end to end, going through `center` wherever the next does not follow on.
fn chain(mut sides: Vec<[u32; 2]>, center: u32) -> Vec<u32> {
    let mut ring = Vec::with_capacity(sides.len() + 1);
    while !sides.is_empty() {
        let next = sides.iter().take(MOST_CORNERS).position(|[from, _]| Some(from) == ring.last());
        let [from, to] = sides.swap_remove(next.unwrap_or(0));
        if next.is_none() {
            ring.extend((!ring.is_empty()).then_some(center));
            ring.push(from);
        }
        ring.push(to);
    }
    ring
}
