//! The face that closes a solid where a plane has cut it.
//!
//! The cut's segments are joined into loops, and what lies within an odd number of loops is filled. So winding does not
//! matter, a hollow stays open, and a surface that encloses nothing gets no cap.

use std::collections::HashMap;

use glam::Vec3;
use lyon_tessellation::{
    BuffersBuilder, FillOptions, FillTessellator, FillVertex, VertexBuffers,
    math::point,
    path::{Path, Polygon},
};
use rastile_scene::Mesh;

/// The cap over the closed loops among some segments in a plane, if there are any, and the segments that are in none.
pub(super) fn fill(segments: Vec<[Vec3; 2]>, normal: Vec3) -> (Option<Mesh>, Vec<[Vec3; 2]>) {
    let (loops, open) = join(segments);
    (normal.try_normalize().and_then(|normal| tessellate(&loops, normal)), open)
}

/// The closed loops, and the other segments.
fn join(mut segments: Vec<[Vec3; 2]>) -> (Vec<Vec<Vec3>>, Vec<[Vec3; 2]>) {
    // Adding zero makes −0 the same as 0.
    let key = |end: Vec3| (end + 0.0).to_array().map(f32::to_bits);
    // Faces that lie back to back are cut along one segment twice.
    segments.iter_mut().for_each(|ends| ends.sort_by_key(|&end| key(end)));
    segments.sort_by_key(|ends| ends.map(key));
    segments.dedup();
    segments.retain(|[start, end]| start != end);
    let mut meeting: HashMap<[u32; 3], Vec<usize>> = HashMap::new();
    for (number, ends) in segments.iter().enumerate() {
        ends.iter().for_each(|&end| meeting.entry(key(end)).or_default().push(number));
    }
    let (mut loops, mut open) = (Vec::new(), Vec::new());
    let mut is_used = vec![false; segments.len()];
    for first in 0..segments.len() {
        let mut chain = vec![segments[first][0]];
        let mut next = Some(first).filter(|&first| !is_used[first]);
        while let Some(number) = next {
            is_used[number] = true;
            let [one, other] = segments[number];
            let end = if chain.last() == Some(&one) { other } else { one };
            chain.push(end);
            let onward = meeting.entry(key(end)).or_default();
            next = (end != chain[0])
                .then(|| std::iter::from_fn(|| onward.pop()).find(|&number| !is_used[number]))
                .flatten();
        }
        if chain.len() > 3 && chain.first() == chain.last() {
            loops.push(chain);
        } else {
            open.extend(chain.windows(2).map(|ends| [ends[0], ends[1]]));
        }
    }
    (loops, open)
}

fn tessellate(loops: &[Vec<Vec3>], normal: Vec3) -> Option<Mesh> {
    /// The loops are scaled to about this size, for which the tessellator's own tolerances are made.
    const SIZE: f32 = 1000.0;
    let origin = *loops.first()?.first()?;
    let unit = loops.iter().flatten().map(|corner| corner.distance(origin)).fold(f32::MIN_POSITIVE, f32::max) / SIZE;
    let (across, up) = normal.any_orthonormal_pair();
    let mut path = Path::builder();
    for corners in loops {
        let flat = corners[1..]
            .iter()
            .map(|&corner| (corner - origin) / unit)
            .map(|offset| point(offset.dot(across), offset.dot(up)));
        let points = Vec::from_iter(flat);
        points
            .iter()
            .all(|point| point.is_finite())
            .then(|| path.add_polygon(Polygon { points: &points, closed: true }))?;
    }
    let mut triangles: VertexBuffers<Vec3, u32> = VertexBuffers::new();
    let placed = |vertex: FillVertex| origin + (across * vertex.position().x + up * vertex.position().y) * unit;
    let options = FillOptions::even_odd().with_tolerance(1e-3);
    FillTessellator::new()
        .tessellate_path(&path.build(), &options, &mut BuffersBuilder::new(&mut triangles, placed))
        .ok()?;
    let VertexBuffers { vertices, mut indices } = triangles;
    for [a, b, c] in indices.as_chunks_mut().0 {
        let [first, second, third] = [*a, *b, *c].map(|vertex| vertices[vertex as usize]);
        if (second - first).cross(third - first).dot(normal) < 0.0 {
            std::mem::swap(b, c);
        }
    }
    // The cut parts have the outline among their own edges.
    let (normals, polygon_edges) = (vec![normal; vertices.len()], vec![0; indices.len() / 3]);
    Mesh::triangles(vertices).indices(indices).normals(normals).polygon_edges(polygon_edges).build().ok()
}
