//! Telling a model from the few strays that lie far from it, as scans and broken exports have them.
//!
//! Strays are few, far, and too small to see in a picture that holds them all. A floor of two triangles under a
//! detailed statue is few and far, but plain to see, so it is no stray.

use std::{borrow::Cow, collections::HashMap, sync::Arc};

use glam::Vec3;
use rastile_math::Bounds;

use crate::{Material, Mesh, Model, Object, Part, Scene, Topology};

/// Strays make a model's box at least this many times as long.
const LEAST_GROWTH: f32 = 8.0;

/// The same for strays that are joined to the model, which might be a pole or a cable.
const LEAST_GROWTH_IF_JOINED: f32 = 32.0;

/// Strays cover less than this share of a square on the whole box's longest side.
const GREATEST_COVER: f64 = 0.01;

impl Scene {
    /// The scene to frame: this one, with each model [without its strays](Model::without_strays).
    pub fn without_strays(&self) -> Cow<'_, Self> {
        let address = |object: &Object| Arc::as_ptr(&object.model);
        let mut stand_ins = HashMap::new();
        for copies in self.objects.chunk_by(|one, other| address(one) == address(other)) {
            stand_ins.entry(address(&copies[0])).or_insert_with(|| copies[0].model.without_strays().map(Arc::new));
        }
        if stand_ins.values().all(Option::is_none) {
            return Cow::Borrowed(self);
        }
        let mut scene = self.clone();
        for object in &mut scene.objects {
            object.model = stand_ins[&address(object)].as_ref().unwrap_or(&object.model).clone();
        }
        Cow::Owned(scene)
    }
}

impl Model {
    /// If a few far strays would shrink the model to a dot, a stand-in with the outline of the rest. It is for
    /// measuring and framing, not for drawing.
    ///
    /// Strays are at most a twentieth of the vertices, or a quarter of them up to 24. They make the model's box over
    /// 8 times as long, or 32 times if they are joined to it, and cover under 1% of a picture that holds them.
    pub fn without_strays(&self) -> Option<Self> {
        let vertex_count: usize = self.parts.iter().map(|part| part.mesh.positions().len()).sum();
        let few = (vertex_count / 20).max((vertex_count / 4).min(24));
        let length = longest_side(self.bounds());
        let bulk = self.bulk(vertex_count, few)?;
        if longest_side(bulk) == 0.0 || length <= LEAST_GROWTH * longest_side(bulk) {
            return None;
        }
        let near = self.surroundings(bulk);
        let (whole, cut): (Vec<&Part>, Vec<&Part>) = self.parts.iter().partition(|part| holds_part(near, part));
        let kept: Vec<Vec3> = cut.iter().flat_map(|part| positions(part)).filter(|&point| holds(near, point)).collect();
        let stray_count = cut.iter().map(|part| part.mesh.positions().len()).sum::<usize>() - kept.len();
        if stray_count > few {
            return None;
        }
        let (cover, is_joined) = cut.iter().fold((0.0, false), |(cover, is_joined), part| {
            let (own_cover, is_own_joined) = measure_strays(part, near, length);
            (cover + own_cover, is_joined || is_own_joined)
        });
        let mut stand_in = Self { parts: whole.into_iter().cloned().collect() };
        stand_in.parts.extend(outline(&kept));
        let growth = if is_joined { LEAST_GROWTH_IF_JOINED } else { LEAST_GROWTH };
        (cover < GREATEST_COVER && length > growth * longest_side(stand_in.bounds())).then_some(stand_in)
    }

    /// The box around a sample of the vertices, without the outermost along each axis.
    fn bulk(&self, vertex_count: usize, few: usize) -> Option<Bounds> {
        const SAMPLES: usize = 1024;
        let stride = vertex_count.div_ceil(SAMPLES).max(1);
        let mut sample = Vec::new();
        let mut next = 0;
        for part in &self.parts {
            while let Some(position) = part.mesh.position(next) {
                sample.push(part.transform.transform_point3(position));
                next += stride;
            }
            next -= part.mesh.positions().len();
        }
        // Twice the share of the strays is left out, since a sample may hold more than its share.
        let outer = (2 * few / stride).min(sample.len() / 4);
        let inner = sample.len().checked_sub(outer + 1)?;
        let mut bulk = Bounds::EMPTY;
        for axis in 0..3 {
            let mut nth =
                |rank| sample.select_nth_unstable_by(rank, |one, other| one[axis].total_cmp(&other[axis])).1[axis];
            bulk.min[axis] = nth(outer);
            bulk.max[axis] = nth(inner);
        }
        Some(bulk)
    }

    /// A cube around the bulk, which is doubled until there is a gap around it. If no gap comes soon, the model fades
    /// into a haze, and the first cube is taken.
    fn surroundings(&self, bulk: Bounds) -> Bounds {
        let cubes =
            [1.0, 2.0, 4.0, 8.0].map(|sides| Bounds::around([bulk.center()]).padded(sides * longest_side(bulk)));
        let mut is_shell_used = [false; 4];
        for point in self.parts.iter().filter(|part| !holds_part(cubes[0], part)).flat_map(positions) {
            cubes.iter().position(|&cube| holds(cube, point)).into_iter().for_each(|shell| is_shell_used[shell] = true);
        }
        cubes[is_shell_used[1..].iter().position(|is_used| !is_used).unwrap_or(0)]
    }
}

/// The share of a square of `side` that a part's primitives outside `near` cover, and whether any reaches inside.
fn measure_strays(part: &Part, near: Bounds, side: f32) -> (f64, bool) {
    /// A line is about a pixel of a thumbnail wide.
    const LINE_WIDTH: f64 = 1.0 / 256.0;
    if part.mesh.topology() == Topology::Points {
        return (0.0, false);
    }
    let positions: Vec<Vec3> = positions(part).collect();
    let is_near = |&vertex: &u32| holds(near, positions[vertex as usize]);
    let mut cover = 0.0;
    let mut is_joined = false;
    for corners in part.mesh.primitives().filter(|corners| !corners.iter().all(is_near)) {
        let position = |corner: usize| positions[corners[corner] as usize].as_dvec3() / f64::from(side);
        let edge = |corner| position(corner) - position(0);
        cover += if corners.len() == 3 { edge(1).cross(edge(2)).length() / 2.0 } else { edge(1).length() * LINE_WIDTH };
        is_joined |= corners.iter().any(is_near);
    }
    (cover, is_joined)
}

/// A cloud of some of the points, which has the box of them all.
fn outline(points: &[Vec3]) -> Option<Part> {
    const MOST_POINTS: usize = 1 << 14;
    let directions = Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]);
    let farthest = |along: Vec3| points.iter().max_by(|one, other| one.dot(along).total_cmp(&other.dot(along)));
    let sample = points.iter().step_by(points.len().div_ceil(MOST_POINTS).max(1));
    let mesh = Mesh::points(Vec::from_iter(sample.chain(directions.filter_map(farthest)).copied())).build().ok()?;
    (!points.is_empty()).then(|| Part::new(mesh, Material::default()))
}

fn positions(part: &Part) -> impl Iterator<Item = Vec3> {
    part.mesh.positions().map(|position| part.transform.transform_point3(position))
}

fn holds(bounds: Bounds, point: Vec3) -> bool {
    point.cmpge(bounds.min).all() && point.cmple(bounds.max).all()
}

fn holds_part(bounds: Bounds, part: &Part) -> bool {
    bounds.union(part.mesh.bounds().transformed(&part.transform)) == bounds
}

fn longest_side(bounds: Bounds) -> f32 {
    2.0 * bounds.half_size().max_element()
}
