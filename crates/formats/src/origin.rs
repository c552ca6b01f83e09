//! Recentring: moving far-away geometry to the origin, so that 32-bit floats can hold its shape.
//!
//! At a survey's five million metres, one float is half a metre from the next. Positions therefore stay 64-bit until
//! one origin has been taken from them all.

use glam::{DVec3, Vec3};

/// A change of scale and origin, which takes the point p to p · `scale` + `offset`.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
pub struct Rescaling {
    /// The factor of every length.
    pub scale: f64,
    /// Where the origin goes.
    pub offset: DVec3,
}

impl Rescaling {
    /// Subtracts `origin`, and changes no length.
    pub fn from_origin(origin: DVec3) -> Self {
        Self { scale: 1.0, offset: -origin }
    }

    /// Where a point goes.
    pub fn apply(self, point: DVec3) -> DVec3 {
        point * self.scale + self.offset
    }
}

/// Something this many times its own size from the origin has lost seven of its 24 bits.
const FAR_OVER_SIZE: f64 = 128.0;

/// The same for the bulk of a model that has strays. It is greater, so that a mere patch of fine detail is not taken for one.
const FAR_OVER_BULK: f64 = 4096.0;

/// What to subtract from some points: the middle of the finite ones if they are far away for their size, else zero.
///
/// A survey may have a few strays at zero, so the middle of the bulk serves if that of the whole does not.
pub fn of(points: impl IntoIterator<Item = DVec3>) -> DVec3 {
    const MOST_SAMPLES: usize = 512;
    let mut sample = Vec::new();
    let mut stride = 1;
    let sampled = points.into_iter().enumerate().map(|(index, point)| {
        if index & (stride - 1) == 0 {
            sample.push(point);
            if sample.len() == MOST_SAMPLES {
                sample = sample.iter().copied().step_by(2).collect();
                stride *= 2;
            }
        }
        point
    });
    let if_far = |(center, side): (DVec3, f64), ratio| (center.abs().max_element() > ratio * side).then_some(center);
    let of_whole = span(sampled).and_then(|whole| if_far(whole, FAR_OVER_SIZE));
    of_whole.or_else(|| if_far(bulk(sample)?, FAR_OVER_BULK)).unwrap_or(DVec3::ZERO)
}

/// Some points in 32 bits with their [origin](of) taken from them, and that origin.
pub fn recentered(points: &[DVec3]) -> (Vec<Vec3>, DVec3) {
    let origin = of(points.iter().copied());
    (points.iter().map(|&point| (point - origin).as_vec3()).collect(), origin)
}

/// A sample of some points, and two whose box is that of all the finite ones. Tasks that each hold many can give [`of`] these.
pub(crate) fn outline<T: Copy>(points: &[T], widen: impl Fn(T) -> DVec3) -> Vec<DVec3> {
    /// A prime, so that the sample of a grid has no columns.
    const STRIDE: usize = 61;
    const LEAST_SAMPLES: usize = 256;
    let points = || points.iter().map(|&point| widen(point));
    let stride = (points().len() / LEAST_SAMPLES).clamp(1, STRIDE);
    points().step_by(stride).chain(extremes(points()).into_iter().flatten().filter(|_| stride > 1)).collect()
}

/// The [`span`] of the points without the outer tenths along each axis, if that has a size.
fn bulk(mut points: Vec<DVec3>) -> Option<(DVec3, f64)> {
    points.retain(|point| point.as_vec3().is_finite());
    let outer = points.len() / 10;
    let mut corners = [DVec3::ZERO; 2];
    for axis in 0..3 {
        points.sort_unstable_by(|one, other| one[axis].total_cmp(&other[axis]));
        corners[0][axis] = points.get(outer)?[axis];
        corners[1][axis] = points[points.len() - 1 - outer][axis];
    }
    span(corners).filter(|&(_, side)| side > 0.0)
}

/// The middle and the longest side of the box around the finite points, if there are any.
pub fn span(points: impl IntoIterator<Item = DVec3>) -> Option<(DVec3, f64)> {
    let [min, max] = extremes(points)?;
    Some(((min + max) / 2.0, (max - min).max_element()))
}

fn extremes(points: impl IntoIterator<Item = DVec3>) -> Option<[DVec3; 2]> {
    let boxes = points.into_iter().filter(|point| point.as_vec3().is_finite()).map(|point| [point; 2]);
    boxes.reduce(|[min, max], [point, _]| [min.min(point), max.max(point)])
}
