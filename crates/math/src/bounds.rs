//! Axis-aligned boxes.

use glam::{Affine3A, BVec3, Vec3};

/// An axis-aligned box.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    /// The corner with the least coordinates.
    pub min: Vec3,
    /// The corner with the greatest coordinates.
    pub max: Vec3,
}

impl Bounds {
    /// The box that holds nothing, and adds nothing to a [`union`](Self::union).
    pub const EMPTY: Self = Self { min: Vec3::INFINITY, max: Vec3::NEG_INFINITY };

    /// The smallest box around some points.
    pub fn around(points: impl IntoIterator<Item = Vec3>) -> Self {
        points.into_iter().fold(Self::EMPTY, |bounds, point| bounds.union(Self { min: point, max: point }))
    }

    /// Whether the box holds no point.
    pub fn is_empty(self) -> bool {
        self.min.x > self.max.x
    }

    /// The smallest box around both.
    #[inline]
    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// The middle of the box.
    #[inline]
    pub fn center(self) -> Vec3 {
        self.min * 0.5 + self.max * 0.5
    }

    /// The middle of the box, or the origin if it is empty.
    pub fn center_or_zero(self) -> Vec3 {
        if self.is_empty() { Vec3::ZERO } else { self.center() }
    }

    /// Half the length of each side.
    #[inline]
    pub fn half_size(self) -> Vec3 {
        self.max * 0.5 - self.min * 0.5
    }

    /// The distance from the centre to a corner.
    pub fn radius(self) -> f32 {
        self.half_size().as_dvec3().length() as f32
    }

    /// The box with every face moved outwards by `margin`.
    #[inline]
    pub fn padded(self, margin: f32) -> Self {
        Self { min: self.min - margin, max: self.max + margin }
    }

    /// The eight corners.
    pub fn corners(self) -> [Vec3; 8] {
        std::array::from_fn(|n| Vec3::select(BVec3::new(n & 1 != 0, n & 2 != 0, n & 4 != 0), self.max, self.min))
    }

    /// The smallest box around the transformed corners (Arvo 1990).
    #[inline]
    pub fn transformed(self, transform: &Affine3A) -> Self {
        if self.is_empty() {
            return self;
        }
        let center = transform.transform_point3(self.center());
        let half_size = transform.matrix3.abs() * self.half_size();
        Self { min: center - half_size, max: center + half_size }
    }
}

impl FromIterator<Bounds> for Bounds {
    fn from_iter<T: IntoIterator<Item = Bounds>>(boxes: T) -> Self {
        boxes.into_iter().fold(Self::EMPTY, Self::union)
    }
}
