//! What a fragment stage reads: one lane of the values that the kernels found for 16 pixels.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use glam::{Vec2, Vec3, Vec4};
use rastile_math::simd::{LANES, Lanes};

/// One pixel of a surface. Positions and directions are in the world.
#[derive(Clone, Copy)]
pub struct Fragment<'a> {
    pub(super) lanes: &'a FragmentLanes,
    pub(super) lane: usize,
    /// What to set if the lights are read, when the shader did not ask for them.
    pub(super) missed_lights: Option<&'a AtomicBool>,
}

/// How one light arrives at a [`Fragment`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Incident {
    /// The unit direction towards the light.
    pub direction: Vec3,
    /// Its colour times its intensity, faded by distance and by its cone, but not by its shadow.
    pub color: Vec3,
    /// 1 in full light and 0 in full shadow.
    pub lit: f32,
}

impl Fragment<'_> {
    #[inline]
    fn get<const N: usize>(&self, lanes: &[Lanes<f32>; N]) -> [f32; N] {
        std::array::from_fn(|component| lanes[component][self.lane % LANES])
    }

    /// The point on the surface.
    #[inline]
    pub fn position(&self) -> Vec3 {
        self.get(&self.lanes.position).into()
    }

    /// The unit normal on the side that is seen, after the normal map.
    #[inline]
    pub fn normal(&self) -> Vec3 {
        self.get(&self.lanes.normal).into()
    }

    /// The unit direction towards the eye.
    #[inline]
    pub fn to_eye(&self) -> Vec3 {
        self.get(&self.lanes.to_eye).into()
    }

    /// The pixel's centre, in pixels from the picture's top-left corner.
    #[inline]
    pub fn pixel(&self) -> Vec2 {
        self.get(&self.lanes.pixel).into()
    }

    /// The picture's width and height in pixels.
    #[inline]
    pub fn picture_size(&self) -> Vec2 {
        self.lanes.picture_size
    }

    /// The texture coordinates.
    #[inline]
    pub fn uv(&self) -> Vec2 {
        self.get(&self.lanes.uv).into()
    }

    /// What the vertex stage or the mesh put in [`Vertex::extras`](super::Vertex::extras).
    #[inline]
    pub fn extras(&self) -> Vec4 {
        self.get(&self.lanes.extras).into()
    }

    /// The material's diffuse colour and opacity, times the vertex colour and the diffuse map.
    #[inline]
    pub fn albedo(&self) -> Vec4 {
        Vec3::from(self.get(&self.lanes.albedo)).extend(self.lanes.alpha[self.lane % LANES])
    }

    /// The material's specular colour times its specular map.
    #[inline]
    pub fn gloss(&self) -> Vec3 {
        self.get(&self.lanes.gloss).into()
    }

    /// The material's emissive colour times its emissive map.
    #[inline]
    pub fn emission(&self) -> Vec3 {
        self.get(&self.lanes.emission).into()
    }

    /// A physical material's metalness times its map, and otherwise 0.
    #[inline]
    pub fn metallic(&self) -> f32 {
        self.lanes.metallic[self.lane % LANES]
    }

    /// A physical material's roughness times its map, and otherwise the roughness that matches the shininess.
    #[inline]
    pub fn roughness(&self) -> f32 {
        self.lanes.roughness[self.lane % LANES]
    }

    /// What a white matt surface here would show of the environment and the ambient light, before occlusion. This and
    /// the next two are zero unless the shader sets [`Needs::surroundings`](super::Needs::surroundings).
    #[inline]
    pub fn irradiance(&self) -> Vec3 {
        self.get(&self.lanes.irradiance).into()
    }

    /// What a white metal of this [`roughness`](Self::roughness) would show of them.
    #[inline]
    pub fn reflection(&self) -> Vec3 {
        self.get(&self.lanes.reflection).into()
    }

    /// The share of that light which the occlusion map and ambient occlusion let through.
    #[inline]
    pub fn occlusion(&self) -> f32 {
        self.lanes.occlusion[self.lane % LANES]
    }

    /// The scene's lights, in order. The shader must set [`Needs::lights`](super::Needs::lights).
    #[inline]
    pub fn lights(&self) -> impl ExactSizeIterator<Item = Incident> {
        self.missed_lights.inspect(|missed| missed.store(true, Relaxed));
        self.lanes.lights.iter().map(|light| Incident {
            direction: self.get(&light.direction).into(),
            color: self.get(&light.color).into(),
            lit: light.lit[self.lane % LANES],
        })
    }
}

/// The values behind 16 [`Fragment`]s.
#[derive(Clone, Default)]
#[expect(missing_docs, reason = "each field is the method of its name on `Fragment`")]
pub struct FragmentLanes {
    pub position: [Lanes<f32>; 3],
    pub normal: [Lanes<f32>; 3],
    pub to_eye: [Lanes<f32>; 3],
    pub pixel: [Lanes<f32>; 2],
    pub uv: [Lanes<f32>; 2],
    pub extras: [Lanes<f32>; 4],
    pub albedo: [Lanes<f32>; 3],
    pub alpha: Lanes<f32>,
    pub gloss: [Lanes<f32>; 3],
    pub emission: [Lanes<f32>; 3],
    pub metallic: Lanes<f32>,
    pub roughness: Lanes<f32>,
    pub irradiance: [Lanes<f32>; 3],
    pub reflection: [Lanes<f32>; 3],
    pub occlusion: Lanes<f32>,
    pub picture_size: Vec2,
    pub lights: Vec<IncidentLanes>,
}

/// The values behind 16 [`Incident`]s.
#[expect(missing_docs, reason = "each field is the one of its name in `Incident`")]
#[derive(Clone, Copy, Default)]
pub struct IncidentLanes {
    pub direction: [Lanes<f32>; 3],
    pub color: [Lanes<f32>; 3],
    pub lit: Lanes<f32>,
}
