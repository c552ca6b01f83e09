//! Calls that are recorded, so that only the driver's work is timed when they are played.

use glow::HasContext;
use rastile::{
    Cull,
    glam::{Mat3, Mat4, UVec2, Vec3},
};

use super::{Gl, Program, Target, VertexArray};

pub(crate) enum Call {
    /// Binds the whole of a target, and clears it to this colour.
    Begin(Target, Vec3),
    Viewport {
        corner: UVec2,
        size: UVec2,
    },
    /// By slope, and by steps.
    DepthBias(Option<[f32; 2]>),
    WriteColor(bool),
    WriteDepth(bool),
    Blend(bool),
    Faces(Faces),
    Program(glow::Program),
    Uniform(glow::UniformLocation, Value),
    Texture(u32, glow::Texture),
    Draw(VertexArray),
    Resolve {
        from: Target,
        to: Target,
    },
    Flush,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Faces {
    pub(crate) front_is_clockwise: bool,
    pub(crate) cull: Cull,
}

/// A uniform, or an array of them.
#[derive(Clone)]
pub(crate) enum Value {
    Scalars(Vec<f32>),
    Vectors(Vec<Vec3>),
    Linear(Mat3),
    Matrices(Vec<Mat4>),
}

impl Program {
    pub(crate) fn binding(&self) -> Call {
        Call::Program(self.handle)
    }

    /// The call that sets a uniform, if the program reads it.
    pub(crate) fn setting(&self, name: &str, value: Value) -> Option<Call> {
        Some(Call::Uniform(*self.uniforms.get(name)?, value))
    }
}

impl Gl {
    /// The calls must have been recorded with this context's objects.
    pub(crate) fn play(&self, calls: &[Call]) {
        calls.iter().for_each(|call| self.call(call));
    }

    fn call(&self, call: &Call) {
        let api = &self.api;
        // SAFETY: the context is current. A draw reads only its own array's indices, which were checked against its
        // vertices.
        unsafe {
            let switch = |feature, is_on| if is_on { api.enable(feature) } else { api.disable(feature) };
            match *call {
                Call::Begin(target, color) => {
                    api.bind_framebuffer(glow::FRAMEBUFFER, Some(target.framebuffer));
                    api.viewport(0, 0, target.size.x, target.size.y);
                    api.clear_color(color.x, color.y, color.z, 1.0);
                    api.clear(glow::COLOR_BUFFER_BIT | glow::DEPTH_BUFFER_BIT);
                }
                Call::Viewport { corner, size } => {
                    api.viewport(corner.x as i32, corner.y as i32, size.x as i32, size.y as i32);
                }
                Call::DepthBias(bias) => {
                    let [slope, steps] = bias.unwrap_or_default();
                    switch(glow::POLYGON_OFFSET_FILL, bias.is_some());
                    api.polygon_offset(slope, steps);
                }
                Call::WriteColor(writes) => api.color_mask(writes, writes, writes, writes),
                Call::WriteDepth(writes) => api.depth_mask(writes),
                Call::Blend(blends) => switch(glow::BLEND, blends),
                Call::Faces(Faces { front_is_clockwise, cull }) => {
                    api.front_face(if front_is_clockwise { glow::CW } else { glow::CCW });
                    api.cull_face(if cull == Cull::Front { glow::FRONT } else { glow::BACK });
                    switch(glow::CULL_FACE, cull != Cull::None);
                }
                Call::Program(program) => api.use_program(Some(program)),
                Call::Uniform(ref location, ref value) => self.set_uniform(location, value),
                Call::Texture(unit, texture) => {
                    api.active_texture(glow::TEXTURE0 + unit);
                    api.bind_texture(glow::TEXTURE_2D, Some(texture));
                }
                Call::Draw(vertices) => {
                    api.bind_vertex_array(Some(vertices.handle));
                    api.draw_elements(glow::TRIANGLES, vertices.index_count, glow::UNSIGNED_INT, 0);
                }
                Call::Resolve { from, to } => self.resolve_samples(from, to),
                Call::Flush => api.flush(),
            }
        }
    }

    fn set_uniform(&self, location: &glow::UniformLocation, value: &Value) {
        let (api, location) = (&self.api, Some(location));
        // SAFETY: the context is current, and glow takes each count from its slice.
        unsafe {
            match value {
                Value::Scalars(values) => api.uniform_1_f32_slice(location, values),
                Value::Vectors(values) => api.uniform_3_f32_slice(location, bytemuck::cast_slice(values)),
                Value::Linear(matrix) => api.uniform_matrix_3_f32_slice(location, false, matrix.as_ref()),
                Value::Matrices(values) => {
                    api.uniform_matrix_4_f32_slice(location, false, bytemuck::cast_slice(values));
                }
            }
        }
    }

    fn resolve_samples(&self, from: Target, to: Target) {
        let (api, [width, height]) = (&self.api, to.size.to_array());
        // SAFETY: the context is current, and no pointer is passed.
        unsafe {
            api.bind_framebuffer(glow::READ_FRAMEBUFFER, Some(from.framebuffer));
            api.bind_framebuffer(glow::DRAW_FRAMEBUFFER, Some(to.framebuffer));
            api.blit_framebuffer(0, 0, width, height, 0, 0, width, height, glow::COLOR_BUFFER_BIT, glow::NEAREST);
        }
    }
}
