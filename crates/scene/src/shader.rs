//! Programmable shaders: a struct whose fields are its uniforms, in plain Rust.
//!
//! A shader says what it [`Needs`]. The pipeline's 16-lane kernels then filter the material's maps and trace the
//! lights and their shadows, and hand the results to [`Shader::fragment`] one pixel at a time.
//!
//! ```
//! # use rastile_scene::{Material, shader::*};
//! # use glam::{Vec3, Vec4};
//! /// Light in a few flat bands.
//! struct Toon {
//!     bands: f32,
//! }
//!
//! impl Shader for Toon {
//!     fn needs(&self) -> Needs {
//!         Needs { lights: true, ..Needs::NOTHING }
//!     }
//!
//!     fn fragment(&self, fragment: &Fragment) -> Option<Vec4> {
//!         let band = |light: Incident| (light.direction.dot(fragment.normal()) * self.bands).ceil().max(0.0) / self.bands;
//!         let light: Vec3 = fragment.lights().map(|light| light.color * light.lit * band(light)).sum();
//!         Some((fragment.albedo().truncate() * (light + 0.1)).extend(1.0))
//!     }
//! }
//!
//! let material = Material { shader: Some(Toon { bands: 3.0 }.into()), ..Material::matt(Vec3::X) };
//! ```

use std::{fmt, sync::Arc};

use glam::{Vec2, Vec3, Vec4};
use rastile_math::simd::{LANES, Lanes};

/// Your own vertex and fragment stages. Put one in [`Material::shader`](crate::Material::shader).
///
/// Both stages run on many threads and in no fixed order, so they should depend on their arguments alone.
pub trait Shader: Send + Sync + 'static {
    /// What the stages use and do. Whatever is not asked for costs nothing.
    fn needs(&self) -> Needs {
        Needs::NOTHING
    }

    /// Changes a vertex, in its mesh's own space. It runs once a frame for each vertex, however many objects share
    /// the mesh, and only if [`Needs::vertex_stage`] is set.
    fn vertex(&self, vertex: &mut Vertex) {
        let _ = vertex;
    }

    /// A pixel's linear colour and alpha. `None` makes a hole if [`Needs::discard`] is set, and is clear black
    /// otherwise.
    fn fragment(&self, fragment: &Fragment) -> Option<Vec4>;
}

/// What a [`Shader`] uses and does.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Needs {
    /// It reads the material's maps: through [`Fragment::albedo`], [`Fragment::gloss`], [`Fragment::emission`] and
    /// [`Fragment::normal`].
    pub maps: bool,
    /// It reads [`Fragment::lights`].
    pub lights: bool,
    /// It makes holes. It then also runs while rasterizing, for the camera and for each shadow, with no lights.
    pub discard: bool,
    /// Its alpha blends the surface over what lies behind. Such a surface throws no shadow.
    pub blend: bool,
    /// It gives clear black wherever no shadow falls, so it need not run there. This needs `lights` too.
    pub only_in_shadow: bool,
    /// It has a vertex stage, which moves no vertex farther than this finite distance. A longer move is shortened.
    pub vertex_stage: Option<f32>,
}

impl Needs {
    /// A fragment stage that reads only the surface's own attributes.
    pub const NOTHING: Self =
        Self { maps: false, lights: false, discard: false, blend: false, only_in_shadow: false, vertex_stage: None };
}

/// What the vertex stage may change. All of it is interpolated for the fragment stage.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Vertex {
    /// The position, in the mesh's space.
    pub position: Vec3,
    /// The normal, in the mesh's space.
    pub normal: Vec3,
    /// Where the maps are read.
    pub uv: Vec2,
    /// The linear colour and alpha; white if the mesh has none.
    pub color: Vec4,
    /// Four numbers to pass on; zero if the mesh has none.
    pub extras: Vec4,
}

/// One pixel of a surface. Positions and directions are in the world.
#[derive(Clone, Copy)]
pub struct Fragment<'a> {
    lanes: &'a FragmentLanes,
    lights: &'a [IncidentLanes],
    lane: usize,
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

    /// The texture coordinates.
    #[inline]
    pub fn uv(&self) -> Vec2 {
        self.get(&self.lanes.uv).into()
    }

    /// What the vertex stage or the mesh put in [`Vertex::extras`].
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

    /// The scene's lights, in order, if [`Needs::lights`] is set.
    #[inline]
    pub fn lights(&self) -> impl ExactSizeIterator<Item = Incident> {
        self.lights.iter().map(|light| Incident {
            direction: self.get(&light.direction).into(),
            color: self.get(&light.color).into(),
            lit: light.lit[self.lane % LANES],
        })
    }
}

/// The values behind 16 [`Fragment`]s.
#[doc(hidden)]
#[derive(Clone, Copy, Default)]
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
}

/// The values behind 16 [`Incident`]s.
#[doc(hidden)]
#[derive(Clone, Copy, Default)]
pub struct IncidentLanes {
    pub direction: [Lanes<f32>; 3],
    pub color: [Lanes<f32>; 3],
    pub lit: Lanes<f32>,
}

/// A [`Shader`] of any type, which materials can share. Make one with `.into()`.
#[derive(Clone)]
pub struct SharedShader {
    needs: Needs,
    stages: Arc<dyn Stages>,
}

impl<T: Shader> From<T> for SharedShader {
    fn from(shader: T) -> Self {
        let mut needs = shader.needs();
        needs.vertex_stage = needs.vertex_stage.map(|distance| distance.max(0.0));
        Self { needs, stages: Arc::new(shader) }
    }
}

impl SharedShader {
    /// What the shader declared.
    #[inline]
    pub fn needs(&self) -> Needs {
        self.needs
    }

    /// Runs the fragment stage on 16 fragments. Returns the lanes that it kept.
    #[doc(hidden)]
    #[inline]
    pub fn shade(&self, lanes: &FragmentLanes, lights: &[IncidentLanes], colors: &mut [Lanes<f32>; 4]) -> u16 {
        self.stages.fragments(lanes, lights, colors)
    }

    /// Runs the vertex stage, and holds it to the distance that it declared.
    pub(crate) fn shade_vertex(&self, vertex: &mut Vertex) {
        let (before, limit) = (vertex.position, self.needs.vertex_stage.unwrap_or(0.0));
        self.stages.vertex(vertex);
        let step = vertex.position - before;
        if !step.is_finite() {
            vertex.position = before;
        } else if step.length() > limit {
            vertex.position = before + step.clamp_length_max(limit);
        }
    }

    /// Equal for clones of one shader.
    pub(crate) fn address(&self) -> usize {
        Arc::as_ptr(&self.stages).addr()
    }
}

impl fmt::Debug for SharedShader {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "SharedShader({:?})", self.needs)
    }
}

/// One virtual call shades 16 fragments, with the user's stage inlined into the loop.
trait Stages: Send + Sync {
    fn vertex(&self, vertex: &mut Vertex);
    fn fragments(&self, lanes: &FragmentLanes, lights: &[IncidentLanes], colors: &mut [Lanes<f32>; 4]) -> u16;
}

impl<T: Shader> Stages for T {
    fn vertex(&self, vertex: &mut Vertex) {
        Shader::vertex(self, vertex);
    }

    fn fragments(&self, lanes: &FragmentLanes, lights: &[IncidentLanes], colors: &mut [Lanes<f32>; 4]) -> u16 {
        let mut kept = 0;
        for lane in 0..LANES {
            let color = self.fragment(&Fragment { lanes, lights, lane });
            kept |= u16::from(color.is_some()) << lane;
            for (channel, value) in colors.iter_mut().zip(color.unwrap_or(Vec4::ZERO).to_array()) {
                channel[lane] = value;
            }
        }
        kept
    }
}
