//! The trait that users implement, and the handle through which materials share it.

use std::{
    fmt,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
};

use glam::{Vec2, Vec3, Vec4};
use rastile_math::simd::{LANES, Lanes};

use super::fragment::{Fragment, FragmentLanes};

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
    /// It reads the material's maps: through [`Fragment::albedo`], [`Fragment::gloss`], [`Fragment::emission`],
    /// [`Fragment::normal`], [`Fragment::metallic`] and [`Fragment::roughness`].
    pub maps: bool,
    /// It reads [`Fragment::lights`]. Drawing with a shader that reads them without this is an error.
    pub lights: bool,
    /// It discards fragments, which makes holes. It then also runs while rasterizing, for the camera and for each shadow, with no lights.
    pub discard: bool,
    /// Its alpha blends the surface over what lies behind. Like one that discards, it then also runs while
    /// rasterizing shadows and depth, with no lights, to find where it is opaque enough for those.
    pub blend: bool,
    /// It gives clear black wherever no shadow falls, so it need not run there. This needs `lights` too.
    pub only_in_shadow: bool,
    /// It only tints what lies behind it, and never shows in shadows, depth, ids or normals. This needs `blend` too.
    pub overlay: bool,
    /// It reads [`Fragment::irradiance`], [`Fragment::reflection`] or [`Fragment::occlusion`].
    pub surroundings: bool,
    /// It has a vertex stage, which moves no vertex farther than this finite distance. A longer move is shortened.
    pub vertex_stage: Option<f32>,
}

impl Needs {
    /// A fragment stage that reads only the surface's own attributes.
    pub const NOTHING: Self = Self {
        maps: false,
        lights: false,
        discard: false,
        blend: false,
        only_in_shadow: false,
        overlay: false,
        surroundings: false,
        vertex_stage: None,
    };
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

/// A [`Shader`] of any type, which materials can share. Make one with `.into()`.
#[derive(Clone)]
pub struct SharedShader {
    needs: Needs,
    stages: Arc<dyn Stages>,
    /// Set once the fragment stage has read the lights although `needs` does not ask for them.
    has_missed_lights: Arc<AtomicBool>,
}

impl<T: Shader> From<T> for SharedShader {
    fn from(shader: T) -> Self {
        let mut needs = shader.needs();
        needs.vertex_stage = needs.vertex_stage.map(|distance| distance.max(0.0));
        Self { needs, stages: Arc::new(shader), has_missed_lights: Arc::default() }
    }
}

impl SharedShader {
    /// What the shader declared.
    #[inline]
    pub fn needs(&self) -> Needs {
        self.needs
    }

    pub(crate) fn has_missed_lights(&self) -> bool {
        self.has_missed_lights.load(Relaxed)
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

impl FragmentLanes {
    /// Runs a shader's fragment stage. Returns a bit for each lane that it kept.
    #[inline]
    pub fn shade(&self, shader: &SharedShader, colors: &mut [Lanes<f32>; 4]) -> u16 {
        let missed_lights = Some(&*shader.has_missed_lights).filter(|_| !shader.needs.lights);
        shader.stages.fragments(Fragment { lanes: self, lane: 0, missed_lights }, colors)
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
    fn fragments(&self, first: Fragment, colors: &mut [Lanes<f32>; 4]) -> u16;
}

impl<T: Shader> Stages for T {
    fn vertex(&self, vertex: &mut Vertex) {
        Shader::vertex(self, vertex);
    }

    fn fragments(&self, first: Fragment, colors: &mut [Lanes<f32>; 4]) -> u16 {
        let mut kept = 0;
        for lane in 0..LANES {
            let color = self.fragment(&Fragment { lane, ..first });
            kept |= u16::from(color.is_some()) << lane;
            for (channel, value) in colors.iter_mut().zip(color.unwrap_or(Vec4::ZERO).to_array()) {
                channel[lane] = value;
            }
        }
        kept
    }
}
