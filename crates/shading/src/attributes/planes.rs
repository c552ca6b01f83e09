//! Attributes as planes over the screen (Olano and Greer 1997).
//!
//! With vertices in view space, an attribute divided by distance is linear in a ray's slopes (x, y). The planes come
//! straight from the 3D vertices, so a triangle that was clipped needs no special case, and snapping costs no accuracy.
//! In an orthographic view the same holds with every distance taken as 1.
//!
//! Four attributes share a record, so that a packet of many triangles fetches each coefficient of all four in one load
//! for each lane.

use rastile_math::{grid::TILE_PIXELS, simd::*};

use crate::packet::{Pixels, RECORD};

/// The most primitives in one list.
pub(crate) const MOST_PRIMITIVES: usize = 4 * TILE_PIXELS;

const _: () = assert!(MOST_PRIMITIVES * RECORD <= u16::MAX as usize);

/// Four attributes that are interpolated together.
#[derive(Clone, Copy)]
pub(crate) enum Attributes {
    /// The normal, then 1 in perspective and the distance otherwise.
    Normal,
    /// The tangent and its handedness.
    Tangent,
    Color,
    Extras,
    /// The mesh's own u and v, for a user's shader.
    PlainUv,
    /// The u and v of the sampler that has this number, and 1.
    Uv(usize),
    /// Light at the vertices, and 1. The number is 2 · sum + component: sum 0 is of the unshadowed lights and sum n of the
    /// nth shadowed one, and component 0 is diffuse and 1 specular.
    Light(usize),
}

impl Attributes {
    #[inline(always)]
    fn index(self) -> usize {
        match self {
            Self::Normal => 0,
            Self::Tangent => 1,
            Self::Color => 2,
            Self::Extras => 3,
            Self::PlainUv => 4,
            Self::Uv(sampler) => 5 + 2 * sampler,
            Self::Light(nth) => 6 + 2 * nth,
        }
    }
}

/// For 16 triangles, the planes of 1 / w, and of the second and third corners' barycentric weights over w.
pub(crate) struct BarycentricPlanes<S: Simd> {
    planes: [[F32s<S>; 3]; 3],
    /// Negative where the corners wind counter-clockwise as the eye sees them.
    pub(crate) determinant: F32s<S>,
}

impl<S: Simd> BarycentricPlanes<S> {
    /// From a corner and the sides that leave it: the inverse of their matrix, by cross products.
    #[inline(always)]
    pub(crate) fn new(corner: Vec3s<S>, sides: [Vec3s<S>; 2]) -> Self {
        let across = sides[0].cross(sides[1]);
        let determinant = corner.dot(across);
        let scale = floats(determinant.simd, 1.0) / determinant;
        let [a, b, c] = [across * scale, sides[1].cross(corner) * scale, corner.cross(sides[0]) * scale];
        Self { planes: [[a.x, a.y, a.z], [b.x, b.y, b.z], [c.x, c.y, c.z]], determinant }
    }
}

/// The planes of a list of primitives.
#[derive(Default)]
pub(crate) struct Planes {
    /// Each is made when it is first needed.
    tables: Vec<Option<Float4Table>>,
    /// Each primitive's unit normal, and the directions in which a normal map's red and green bend it. Each is followed
    /// by 1 if it is the same at all three corners.
    pub(crate) flat_frames: Float4Table,
}

impl Planes {
    /// Stores the planes through four attributes' values at each corner, in the records at `offsets`.
    #[inline(always)]
    pub(crate) fn fit<S: Simd>(
        &mut self,
        attributes: Attributes,
        offsets: &Lanes<i32>,
        barycentrics: &BarycentricPlanes<S>,
        corners: &[[F32s<S>; 4]; 3],
    ) {
        if self.tables.len() <= attributes.index() {
            self.tables.resize_with(attributes.index() + 1, || None);
        }
        let table = self.tables[attributes.index()].get_or_insert_default();
        for coefficient in 0..3 {
            // value = first corner's + (second's − first's) · its weight + (third's − first's) · its weight
            let planes = &barycentrics.planes;
            let mut fields = corners[0];
            for field in 0..4 {
                let first = corners[0][field];
                let of_others = (corners[1][field] - first)
                    .fma(planes[1][coefficient], (corners[2][field] - first) * planes[2][coefficient]);
                fields[field] = first.fma(planes[0][coefficient], of_others);
            }
            scatter_float4s(fields, |lane, float4| *table.get_mut(offsets[lane] as u16, coefficient) = float4);
        }
    }

    #[inline(always)]
    pub(crate) fn of(&self, attributes: Attributes) -> PlaneTable<'_> {
        PlaneTable(self.tables[attributes.index()].as_ref().expect("the planes that a state reads have been fitted"))
    }

    /// A primitive's normal, if it is the same everywhere.
    #[inline(always)]
    pub(crate) fn flat_normal(&self, offset: u16) -> Option<&Float4> {
        Some(self.flat_frames.get(offset, 0)).filter(|normal| normal[3] != 0.0)
    }

    /// The directions in which a normal map's red and green bend a primitive's normal, if they are the same everywhere.
    #[inline(always)]
    pub(crate) fn flat_axes(&self, offset: u16) -> Option<[&Float4; 2]> {
        Some([self.flat_frames.get(offset, 1), self.flat_frames.get(offset, 2)]).filter(|[of_red, _]| of_red[3] != 0.0)
    }
}

/// The planes of four attributes.
#[derive(Clone, Copy)]
pub(crate) struct PlaneTable<'a>(&'a Float4Table);

impl PlaneTable<'_> {
    /// Each pixel's coefficients of x (0), of y (1), or its constants (2).
    #[inline(always)]
    fn coefficients<S: Simd, const ONE_PRIMITIVE: bool>(self, simd: S, pixels: &Pixels, nth: usize) -> [F32s<S>; 4] {
        if ONE_PRIMITIVE {
            let [a, b, c, d] = *self.0.get(pixels.records[0] as u16, nth);
            [floats(simd, a), floats(simd, b), floats(simd, c), floats(simd, d)]
        } else {
            self.0.gather(simd, &pixels.records, nth)
        }
    }

    /// The attributes over the distance at each pixel, and how they change along x and along y.
    #[inline(always)]
    pub(crate) fn with_slopes<S: Simd, const ONE_PRIMITIVE: bool>(self, simd: S, pixels: &Pixels) -> [[F32s<S>; 4]; 3] {
        let mut values = self.coefficients::<S, ONE_PRIMITIVE>(simd, pixels, 2);
        let mut slopes = [values; 2];
        for axis in 0..2 {
            slopes[axis] = self.coefficients::<S, ONE_PRIMITIVE>(simd, pixels, axis);
            for field in 0..4 {
                values[field] = slopes[axis][field].fma(pixels.ray[axis].load(simd), values[field]);
            }
        }
        [values, slopes[0], slopes[1]]
    }

    /// The attributes over the distance at each pixel.
    #[inline(always)]
    pub(crate) fn at<S: Simd>(self, simd: S, pixels: &Pixels) -> [F32s<S>; 4] {
        if pixels.one_primitive {
            self.with_slopes::<S, true>(simd, pixels)[0]
        } else {
            self.with_slopes::<S, false>(simd, pixels)[0]
        }
    }
}
