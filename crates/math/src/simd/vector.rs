//! Sixteen 3D vectors, one component to a register.

use std::ops::{Add, Mul, Neg, Sub};

use glam::{Mat3A, Vec3, Vec4};

use super::basics::*;

/// Sixteen points, directions or colours.
#[derive(Clone, Copy, Debug)]
pub struct Vec3s<S: Simd> {
    /// The first components.
    pub x: F32s<S>,
    /// The second components.
    pub y: F32s<S>,
    /// The third components.
    pub z: F32s<S>,
}

impl<S: Simd> Vec3s<S> {
    /// From components.
    #[cfg_attr(optimized, inline(always))]
    pub fn new(x: F32s<S>, y: F32s<S>, z: F32s<S>) -> Self {
        Self { x, y, z }
    }

    /// One vector in every lane.
    #[cfg_attr(optimized, inline(always))]
    pub fn splat(simd: S, vector: Vec3) -> Self {
        Self::new(floats(simd, vector.x), floats(simd, vector.y), floats(simd, vector.z))
    }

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

    /// Reads vectors from memory.
    #[cfg_attr(optimized, inline(always))]
    pub fn load(simd: S, from: &[Lanes<f32>; 3]) -> Self {
        Self::new(from[0].load(simd), from[1].load(simd), from[2].load(simd))
    }

    /// Writes vectors to memory.
    #[cfg_attr(optimized, inline(always))]
    pub fn store(self, to: &mut [Lanes<f32>; 3]) {
        to[0].store(self.x);
        to[1].store(self.y);
        to[2].store(self.z);
    }

    /// The dot products.
    #[cfg_attr(optimized, inline(always))]
    pub fn dot(self, other: Self) -> F32s<S> {
        self.x.fma(other.x, self.y.fma(other.y, self.z * other.z))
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

    /// The cross products.
    #[cfg_attr(optimized, inline(always))]
    pub fn cross(self, other: Self) -> Self {
        Self::new(
            self.y.fma(other.z, -(self.z * other.y)),
            self.z.fma(other.x, -(self.x * other.z)),
            self.x.fma(other.y, -(self.y * other.x)),
        )
    }

    /// `self + other · factor`.
    #[cfg_attr(optimized, inline(always))]
    pub fn add_scaled(self, other: Self, factor: F32s<S>) -> Self {
        Self::new(other.x.fma(factor, self.x), other.y.fma(factor, self.y), other.z.fma(factor, self.z))
    }

    /// `self + a · b`, component by component.
    #[cfg_attr(optimized, inline(always))]
    pub fn add_product(self, a: Self, b: Self) -> Self {
        Self::new(a.x.fma(b.x, self.x), a.y.fma(b.y, self.y), a.z.fma(b.z, self.z))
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
        Self::new(self.x.within(0.0, 1.0), self.y.within(0.0, 1.0), self.z.within(0.0, 1.0))
    }
}

impl<S: Simd> Add for Vec3s<S> {
    type Output = Self;

    #[cfg_attr(optimized, inline(always))]
    fn add(self, other: Self) -> Self {
        Self::new(self.x + other.x, self.y + other.y, self.z + other.z)
    }
}

impl<S: Simd> Sub for Vec3s<S> {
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

impl<S: Simd> Mul for Vec3s<S> {
    type Output = Self;

    #[cfg_attr(optimized, inline(always))]
    fn mul(self, other: Self) -> Self {
        Self::new(self.x * other.x, self.y * other.y, self.z * other.z)
    }
}

impl<S: Simd> Mul<F32s<S>> for Vec3s<S> {
    type Output = Self;

    #[cfg_attr(optimized, inline(always))]
    fn mul(self, factor: F32s<S>) -> Self {
        Self::new(self.x * factor, self.y * factor, self.z * factor)
    }
}
