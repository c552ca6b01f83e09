//! The spaces between the world and the screen, for cameras and lights alike.
//!
//! - *View space* has its origin at the eye, x to the right, y down and z forward. Its unit is a power of two near
//!   the scene's size, so that products of lengths neither overflow nor vanish, whatever the world's units.
//! - *Clip space* is (x·w, y·w, depth·w, w), with x and y in pixels.
//! - *Depth* is reversed-Z throughout rastile: it is 1 at the near plane and falls with distance, so **a greater depth
//!   is nearer**. It is linear on the screen. In perspective it is near / distance, which a float keeps to the same
//!   relative precision everywhere.
//! - *Distance* is a length along the view's axis. The depth pictures that users get hold distances.

use glam::{Affine3A, Mat3A, Mat4, UVec2, Vec2, Vec3, Vec3A, Vec4};

/// How view space maps to pixels.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Lens {
    /// Whether x and y are divided by the distance.
    pub perspective: bool,
    /// Pixels to a unit: of slope in perspective, and of length otherwise.
    pub focal: Vec2,
    /// The pixel coordinates of the view's axis.
    pub center: Vec2,
    /// The least distance that is drawn.
    pub near: f32,
    /// The greatest distance that is drawn.
    pub far: f32,
}

/// A place to look from, a lens, and a grid of pixels.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct View {
    /// The origin of view space, in the world.
    pub eye: Vec3,
    /// Turns world directions into view directions.
    pub rotation: Mat3A,
    /// The length of view space's unit, in world units.
    pub unit: f32,
    /// The lens, in view units.
    pub lens: Lens,
    /// Width and height in pixels.
    pub size: UVec2,
}

impl View {
    /// The rotation of a view along the unit vector `forward`, with `up` towards the top of the picture.
    pub fn rotation_along(forward: Vec3, up: Vec3) -> Mat3A {
        let right = forward.cross(up).normalize();
        Mat3A::from_cols(right.into(), forward.cross(right).into(), forward.into()).transpose()
    }

    /// A view through `lens`, which is given in world units.
    pub fn new(eye: Vec3, rotation: Mat3A, lens: Lens, size: UVec2) -> Self {
        const EXPONENT_BITS: u32 = 0xff << 23;
        // A near plane that is fitted just off the eye says nothing about the scene's size.
        let near = lens.near.max(lens.far * 1e-7);
        let typical_length =
            if lens.perspective { near.sqrt() * lens.far.sqrt() } else { size.y as f32 / lens.focal.y.abs() };
        let unit = f32::from_bits(typical_length.to_bits() & EXPONENT_BITS);
        let focal = if lens.perspective { lens.focal } else { lens.focal * unit };
        Self { eye, rotation, unit, lens: Lens { focal, near: lens.near / unit, far: lens.far / unit, ..lens }, size }
    }

    /// A world point in view space.
    #[inline]
    pub fn view_point(&self, world: Vec3) -> Vec3 {
        self.rotation * (world - self.eye) / self.unit
    }

    /// Takes view space to the world.
    fn world_from_view(&self) -> Affine3A {
        Affine3A { matrix3: self.rotation.transpose() * self.unit, translation: self.eye.into() }
    }

    /// Takes a model to view space. The eye is subtracted first, so nothing is lost far from the world's origin.
    #[inline]
    pub fn view_from_model(&self, world_from_model: &Affine3A) -> Affine3A {
        let turn_and_scale = self.rotation * self.unit.recip();
        Affine3A {
            matrix3: turn_and_scale * world_from_model.matrix3,
            translation: turn_and_scale * (world_from_model.translation - Vec3A::from(self.eye)),
        }
    }

    /// Takes another view's space to this one's.
    pub fn view_from_other(&self, other: &Self) -> Affine3A {
        self.view_from_model(&other.world_from_view())
    }

    /// Takes view space to clip space.
    #[inline]
    pub fn clip_from_view(&self) -> Mat4 {
        let Lens { perspective, focal, center, near, far } = self.lens;
        let (z_axis, w_axis) = if perspective {
            (Vec4::new(center.x, center.y, 0.0, 1.0), Vec4::new(0.0, 0.0, near, 0.0))
        } else {
            (Vec4::Z / (near - far), Vec4::new(center.x, center.y, far / (far - near), 1.0))
        };
        Mat4::from_cols(Vec4::X * focal.x, Vec4::Y * focal.y, z_axis, w_axis)
    }

    /// Takes (x, y, depth, 1) on the screen back to view space, up to a positive factor.
    pub fn view_from_screen(&self) -> Mat4 {
        let Lens { perspective, focal, center, near, far } = self.lens;
        let corner = -center / focal;
        let (z_axis, w_axis) = if perspective {
            (Vec4::W / near, corner.extend(1.0).extend(0.0))
        } else {
            (Vec4::Z * (near - far), corner.extend(far).extend(1.0))
        };
        Mat4::from_cols(Vec4::X / focal.x, Vec4::Y / focal.y, z_axis, w_axis)
    }

    /// The depth of the far plane.
    #[inline]
    pub fn far_depth(&self) -> f32 {
        if self.lens.perspective { self.lens.near / self.lens.far } else { 0.0 }
    }

    /// The distance along the view's axis, in view units, that has this depth.
    #[inline]
    pub fn distance_at(&self, depth: f32) -> f32 {
        let Lens { perspective, near, far, .. } = self.lens;
        if perspective { near / depth } else { far + depth * (near - far) }
    }

    /// Where a world point appears, in pixels from the picture's top-left corner. `None` if it is behind a
    /// perspective view's eye.
    pub fn pixel_of(&self, world: Vec3) -> Option<Vec2> {
        let clip = self.clip_from_view() * self.view_point(world).extend(1.0);
        (clip.w > 0.0).then(|| Vec2::new(clip.x, clip.y) / clip.w)
    }

    /// The depth at a distance along the view's axis, in view units.
    #[inline]
    pub fn depth_at(&self, distance: f32) -> f32 {
        let Lens { perspective, near, far, .. } = self.lens;
        if perspective { near / distance } else { (far - distance) / (far - near) }
    }

    /// The side of a pixel at a distance along the view's axis, both in view units. It is the longer side if they differ.
    #[inline]
    pub fn pixel_size_at(&self, distance: f32) -> f32 {
        (if self.lens.perspective { distance } else { 1.0 }) / self.lens.focal.min_element()
    }

    /// The world point that lies at `pixel`, at `distance` world units along the view's axis.
    pub fn world_point(&self, pixel: Vec2, distance: f32) -> Vec3 {
        let z = distance / self.unit;
        let across = (pixel - self.lens.center) / self.lens.focal * if self.lens.perspective { z } else { 1.0 };
        self.world_from_view().transform_point3(across.extend(z))
    }

    /// How many tiles cover the picture, across and down.
    #[inline]
    pub fn tiles(&self) -> UVec2 {
        crate::grid::tiles_over(self.size)
    }
}
