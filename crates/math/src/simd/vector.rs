//! 3D vectors, one component to a SIMD vector.

use std::ops::{Add, Mul, Neg, Sub};

use glam::{Mat3A, Vec3, Vec4};

use super::{basics::*, number::Number};

/// A point, direction or colour in each lane.
#[derive(Clone, Copy, Debug)]
pub struct Vector3<N> {
    /// The first components.
    pub x: N,
    /// The second components.
    pub y: N,
    /// The third components.
    pub z: N,
}

/// Sixteen vectors of floats.
pub type Vec3s<S> = Vector3<F32s<S>>;

impl<N: Number> Vector3<N> {
    /// From components.
    #[cfg_attr(optimized, inline(always))]
    pub fn new(x: N, y: N, z: N) -> Self {
        Self { x, y, z }
    }

    /// With three equal components.
    #[cfg_attr(optimized, inline(always))]
    pub fn grey(value: N) -> Self {
        Self::new(value, value, value)
    }

    /// One vector in every lane.
    #[cfg_attr(optimized, inline(always))]
    pub fn splat(simd: N::Simd, vector: Vec3) -> Self {
        Self::new(N::constant(simd, vector.x), N::constant(simd, vector.y), N::constant(simd, vector.z))
    }

    /// From the first and last of a step's packets.
    #[cfg_attr(optimized, inline(always))]
    pub fn from_floats(first: Vec3s<N::Simd>, last: Vec3s<N::Simd>) -> Self {
        Self::new(N::from_floats(first.x, last.x), N::from_floats(first.y, last.y), N::from_floats(first.z, last.z))
    }

    /// Reads vectors from memory.
    #[cfg_attr(optimized, inline(always))]
    pub fn load(simd: N::Simd, from: &[N::Stored; 3]) -> Self {
        Self::new(N::read(simd, &from[0]), N::read(simd, &from[1]), N::read(simd, &from[2]))
    }

    /// Writes vectors to memory.
    #[cfg_attr(optimized, inline(always))]
    pub fn store(self, to: &mut [N::Stored; 3]) {
        self.x.write(&mut to[0]);
        self.y.write(&mut to[1]);
        self.z.write(&mut to[2]);
    }

    /// The dot products.
    #[cfg_attr(optimized, inline(always))]
    pub fn dot(self, other: Self) -> N {
        self.x.multiply_add(other.x, self.y.multiply_add(other.y, self.z * other.z))
    }

    /// `self + other · factor`.
    #[cfg_attr(optimized, inline(always))]
    pub fn add_scaled(self, other: Self, factor: N) -> Self {
        self.add_product(other, Self::new(factor, factor, factor))
    }

    /// `self + other · factor`, stopping at the end of the range.
    #[cfg_attr(optimized, inline(always))]
    pub fn plus_scaled(self, Self { x, y, z }: Self, factor: N) -> Self {
        Self::new(x.multiply_plus(factor, self.x), y.multiply_plus(factor, self.y), z.multiply_plus(factor, self.z))
    }

    /// `self + a · b`, component by component.
    #[cfg_attr(optimized, inline(always))]
    pub fn add_product(self, a: Self, b: Self) -> Self {
        Self::new(a.x.multiply_add(b.x, self.x), a.y.multiply_add(b.y, self.y), a.z.multiply_add(b.z, self.z))
    }
}

impl<S: Simd> Vec3s<S> {
    /// The first three of four components.
    #[cfg_attr(optimized, inline(always))]
    pub fn xyz([x, y, z, _]: [F32s<S>; 4]) -> Self {
        Self { x, y, z }
    }

    /// With a fourth component.
    #[cfg_attr(optimized, inline(always))]
    pub fn extend(self, w: F32s<S>) -> [F32s<S>; 4] {
        [self.x, self.y, self.z, w]
    }

    /// One row of a matrix times (x, y, z, 1).
    #[cfg_attr(optimized, inline(always))]
    pub fn dot_row(self, row: &Vec4) -> F32s<S> {
        let row: &[f32; 4] = row.as_ref();
        self.x.fma(row[0], self.y.fma(row[1], self.z.fma(row[2], row[3])))
    }

    /// The vectors times the inverse, which is the transpose, of `rotation`.
    #[cfg_attr(optimized, inline(always))]
    pub fn rotate_inverse(self, rotation: &Mat3A) -> Self {
        let simd = self.x.simd;
        Self::new(
            self.dot(Self::splat(simd, rotation.x_axis.into())),
            self.dot(Self::splat(simd, rotation.y_axis.into())),
            self.dot(Self::splat(simd, rotation.z_axis.into())),
        )
    }

    /// From `self` where `share` is 0 to `other` where it is 1.
    #[cfg_attr(optimized, inline(always))]
    pub fn lerp(self, other: Self, share: F32s<S>) -> Self {
        self.add_scaled(other - self, share)
    }

    /// The greatest component of each.
    #[cfg_attr(optimized, inline(always))]
    pub fn max_element(self) -> F32s<S> {
        self.x.max(self.y).max(self.z)
    }

    /// Each component held between two bounds. NaN becomes `low`.
    #[cfg_attr(optimized, inline(always))]
    pub fn within(self, low: f32, high: f32) -> Self {
        Self::new(self.x.within(low, high), self.y.within(low, high), self.z.within(low, high))
    }

    /// The cross products.
    #[cfg_attr(optimized, inline(always))]
    pub fn cross(self, other: Self) -> Self {
        Self::new(
            self.y.fma(other.z, -(self.z * other.y)),
            self.z.fma(other.x, -(self.x * other.z)),
            self.x.fma(other.y, -(self.y * other.x)),
        )
    }

    /// One over the lengths. It is finite for a zero vector.
    #[cfg_attr(optimized, inline(always))]
    pub fn length_recip(self) -> F32s<S> {
        let squared = self.x.fma(self.x, self.y.fma(self.y, self.z.fma(self.z, f32::MIN_POSITIVE)));
        floats(squared.simd, 1.0) / squared.sqrt()
    }

    /// Scaled to unit length. A zero vector stays zero.
    #[cfg_attr(optimized, inline(always))]
    pub fn normalize(self) -> Self {
        self * self.length_recip()
    }

    /// Each component held in [0, 1]. NaN becomes 0.
    #[cfg_attr(optimized, inline(always))]
    pub fn saturate(self) -> Self {
        self.within(0.0, 1.0)
    }
}

impl<N: Number> Add for Vector3<N> {
    type Output = Self;

    #[cfg_attr(optimized, inline(always))]
    fn add(self, other: Self) -> Self {
        Self::new(self.x.plus(other.x), self.y.plus(other.y), self.z.plus(other.z))
    }
}

impl<N: Number> Sub for Vector3<N> {
    type Output = Self;

    #[cfg_attr(optimized, inline(always))]
    fn sub(self, other: Self) -> Self {
        Self::new(self.x - other.x, self.y - other.y, self.z - other.z)
    }
}

impl<S: Simd> Neg for Vec3s<S> {
    type Output = Self;

    #[cfg_attr(optimized, inline(always))]
    fn neg(self) -> Self {
        Self::new(-self.x, -self.y, -self.z)
    }
}

impl<N: Number> Mul for Vector3<N> {
    type Output = Self;

    #[cfg_attr(optimized, inline(always))]
    fn mul(self, other: Self) -> Self {
        Self::new(self.x * other.x, self.y * other.y, self.z * other.z)
    }
}

impl<N: Number> Mul<N> for Vector3<N> {
    type Output = Self;

    #[cfg_attr(optimized, inline(always))]
    fn mul(self, factor: N) -> Self {
        Self::new(self.x * factor, self.y * factor, self.z * factor)
    }
}
