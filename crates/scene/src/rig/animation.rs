//! Key frames, and the values between them. The interpolations are those of glTF 2.0's appendix C.

use std::sync::Arc;

use glam::{DQuat, DVec3};

use super::{
    error::RigError,
    node::{NodePose, NodeTransform, Pose, unit},
};

/// One movement of a [`Rig`](super::Rig), such as a walk.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Animation {
    /// It may be empty.
    pub name: String,
    /// What it drives.
    pub channels: Vec<Channel>,
}

impl Animation {
    /// The time of its last key, in seconds. It begins at 0.
    pub fn duration(&self) -> f32 {
        self.channels.iter().filter_map(|channel| channel.times.last().copied()).fold(0.0, f32::max)
    }

    /// Sets what it drives in `pose`, and leaves the rest. Before a channel's first key and after its last, that key holds.
    pub fn apply(&self, seconds: f64, pose: &mut Pose) {
        for channel in &self.channels {
            if let Some(node) = pose.nodes.get_mut(channel.node) {
                channel.apply(seconds, node);
            }
        }
    }
}

/// What a [`Channel`] drives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Property {
    /// A value is x, y and z.
    Translation,
    /// A value is a quaternion's x, y, z and w.
    Rotation,
    /// A value is x, y and z.
    Scale,
    /// A value is a number for each morph target.
    Weights,
}

/// How a value goes from one key to the next.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Interpolation {
    /// It holds, and then jumps.
    Step,
    /// At a steady rate. A rotation takes the shorter way round.
    #[default]
    Linear,
    /// Along a Hermite spline. Each key has three values: the arriving slope for each second, the value itself, and the
    /// leaving slope.
    CubicSpline,
}

impl Interpolation {
    fn values_per_key(self) -> usize {
        if self == Self::CubicSpline { 3 } else { 1 }
    }
}

/// One property of one node through time.
#[derive(Clone, Debug, PartialEq)]
pub struct Channel {
    pub(super) node: usize,
    property: Property,
    interpolation: Interpolation,
    times: Arc<[f32]>,
    values: Arc<[f32]>,
}

impl Channel {
    /// `times` are in seconds, and `values` holds the numbers of each key in turn.
    pub fn new(
        node: usize,
        property: Property,
        interpolation: Interpolation,
        times: impl Into<Arc<[f32]>>,
        values: impl Into<Arc<[f32]>>,
    ) -> Result<Self, RigError> {
        let channel = Self { node, property, interpolation, times: times.into(), values: values.into() };
        let Self { times, values, .. } = &channel;
        if times.is_empty() || !times.is_sorted() || !times.iter().all(|time| time.is_finite()) {
            return Err(RigError::KeyTimes);
        }
        let width = match property {
            Property::Translation | Property::Scale => 3,
            Property::Rotation => 4,
            Property::Weights => channel.width(),
        };
        let has_all = values.len() == width * times.len() * interpolation.values_per_key();
        if !has_all || !values.iter().all(|value| value.is_finite()) {
            return Err(RigError::KeyValues { keys: times.len(), values: values.len() });
        }
        Ok(channel)
    }

    /// The same keys, for another node.
    #[must_use]
    pub fn for_node(&self, node: usize) -> Self {
        Self { node, ..self.clone() }
    }

    /// The number of the node that it drives.
    pub fn node(&self) -> usize {
        self.node
    }

    /// What it drives there.
    pub fn property(&self) -> Property {
        self.property
    }

    /// The numbers in one value.
    fn width(&self) -> usize {
        self.values.len() / (self.times.len() * self.interpolation.values_per_key())
    }

    fn apply(&self, seconds: f64, node: &mut NodePose) {
        let span = self.span_at(seconds);
        let number = |index| self.interpolated(&span, index);
        let mut factors = node.transform.trs();
        match self.property {
            Property::Weights => {
                node.weights = (0..self.width()).map(|index| number(index) as f32).collect();
                return;
            }
            Property::Translation => factors.translation = DVec3::from_array(std::array::from_fn(number)),
            Property::Scale => factors.scale = DVec3::from_array(std::array::from_fn(number)),
            Property::Rotation if self.interpolation == Interpolation::Linear => {
                let of_key = |key| unit(DQuat::from_array(std::array::from_fn(|index| self.stored(key, index))));
                factors.rotation = of_key(span.from).slerp(of_key(span.to), span.share);
            }
            Property::Rotation => factors.rotation = DQuat::from_array(std::array::from_fn(number)),
        }
        node.transform = NodeTransform::Trs(factors);
    }

    /// Times are compared in the keys' own 32 bits, so that a step which is written at 0.1 s has been taken at 0.1 s.
    fn span_at(&self, seconds: f64) -> Span {
        let passed = self.times.partition_point(|&time| time <= seconds as f32);
        let from = passed.saturating_sub(1);
        let to = passed.min(self.times.len() - 1);
        let length = f64::from(self.times[to]) - f64::from(self.times[from]);
        let share = if length > 0.0 { ((seconds - f64::from(self.times[from])) / length).clamp(0.0, 1.0) } else { 0.0 };
        Span { from, to, length, share }
    }

    fn stored(&self, value: usize, index: usize) -> f64 {
        self.values[value * self.width() + index].into()
    }

    /// One of the numbers of the value within a span.
    fn interpolated(&self, &Span { from, to, length, share }: &Span, index: usize) -> f64 {
        let stored = |value| self.stored(value, index);
        match self.interpolation {
            Interpolation::Step => stored(from),
            Interpolation::Linear => stored(from) + (stored(to) - stored(from)) * share,
            Interpolation::CubicSpline => {
                let (start, leaving) = (stored(3 * from + 1), stored(3 * from + 2));
                let (arriving, end) = (stored(3 * to), stored(3 * to + 1));
                let rest = 1.0 - share;
                let eased = share * share * (3.0 - 2.0 * share);
                start + (end - start) * eased + length * share * rest * (leaving * rest - arriving * share)
            }
        }
    }
}

/// The keys on either side of a moment. Outside the keys, both are the nearest.
struct Span {
    from: usize,
    to: usize,
    /// The seconds between them.
    length: f64,
    /// How much of that has passed.
    share: f64,
}
