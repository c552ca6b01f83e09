//! Programs, vertex arrays, textures and render targets.

use std::collections::HashMap;

use anyhow::{Error, Result, ensure};
use glow::HasContext;
use rastile::{
    Image, Samples, ShadowFilter,
    glam::{IVec2, UVec2},
};

use super::Gl;

/// From `EXT_texture_sRGB_decode`.
const TEXTURE_SRGB_DECODE: u32 = 0x8A48;
const DECODE: u32 = 0x8A49;
const SKIP_DECODE: u32 = 0x8A4A;

pub(crate) struct Program {
    pub(super) handle: glow::Program,
    /// Those that the shaders read.
    pub(super) uniforms: HashMap<String, glow::UniformLocation>,
}

/// One attribute of every vertex, of which the first `width` numbers count.
pub(crate) struct Column {
    pub(crate) location: u32,
    pub(crate) width: usize,
    pub(crate) values: Vec<[f32; 4]>,
}

#[derive(Clone, Copy)]
pub(crate) struct VertexArray {
    pub(super) handle: glow::VertexArray,
    pub(super) index_count: i32,
}

/// How a texture is read, in OpenGL's own constants.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Sampling {
    pub(crate) minifying: u32,
    pub(crate) magnifying: u32,
    pub(crate) wrap: [u32; 2],
    /// Whether sRGB texels are made linear before they are filtered.
    pub(crate) decodes: bool,
}

#[derive(Clone, Copy)]
pub(crate) struct Target {
    pub(super) framebuffer: glow::Framebuffer,
    pub(super) size: IVec2,
}

pub(crate) struct ShadowMap {
    pub(crate) target: Target,
    pub(crate) texture: glow::Texture,
}

impl Gl {
    /// From the sources of its vertex and fragment shaders.
    pub(crate) fn program(&self, sources: &[String; 2]) -> Result<Program> {
        let api = &self.api;
        // SAFETY: the context is current, and every handle was just made in it.
        unsafe {
            let handle = api.create_program().map_err(Error::msg)?;
            for (stage, source) in [glow::VERTEX_SHADER, glow::FRAGMENT_SHADER].into_iter().zip(sources) {
                let shader = api.create_shader(stage).map_err(Error::msg)?;
                api.shader_source(shader, source);
                api.compile_shader(shader);
                ensure!(api.get_shader_compile_status(shader), "GLSL: {}", api.get_shader_info_log(shader));
                api.attach_shader(handle, shader);
            }
            api.link_program(handle);
            ensure!(api.get_program_link_status(handle), "GLSL: {}", api.get_program_info_log(handle));
            let locate = |index| {
                let name = api.get_active_uniform(handle, index)?.name;
                Some((name.trim_end_matches("[0]").to_owned(), api.get_uniform_location(handle, &name)?))
            };
            Ok(Program { handle, uniforms: (0..api.get_active_uniforms(handle)).filter_map(locate).collect() })
        }
    }

    /// `None` if the program does not read the attribute.
    pub(crate) fn attribute_location(&self, program: &Program, name: &str) -> Option<u32> {
        // SAFETY: the context is current.
        unsafe { self.api.get_attrib_location(program.handle, name) }
    }

    /// Interleaves the columns.
    pub(crate) fn vertex_array(&self, columns: &[Column], indices: &[u32]) -> Result<VertexArray> {
        let (api, count) = (&self.api, columns.iter().map(|column| column.values.len()).min().unwrap_or(0));
        ensure!(indices.iter().all(|&index| (index as usize) < count), "an index is past the last vertex");
        let vertex = |index: usize| columns.iter().flat_map(move |column| &column.values[index][..column.width]);
        let vertices: Vec<f32> = (0..count).flat_map(vertex).copied().collect();
        let bytes_of = |column: &Column| (column.width * size_of::<f32>()) as i32;
        let (stride, index_count) = (columns.iter().map(bytes_of).sum(), i32::try_from(indices.len())?);
        let contents: [&[u8]; 2] = [bytemuck::cast_slice(&vertices), bytemuck::cast_slice(indices)];
        // SAFETY: the context is current, and each attribute lies inside the stride.
        unsafe {
            let (handle, mut offset) = (api.create_vertex_array().map_err(Error::msg)?, 0);
            api.bind_vertex_array(Some(handle));
            for (binding, bytes) in [glow::ARRAY_BUFFER, glow::ELEMENT_ARRAY_BUFFER].into_iter().zip(contents) {
                api.bind_buffer(binding, Some(api.create_buffer().map_err(Error::msg)?));
                api.buffer_data_u8_slice(binding, bytes, glow::STATIC_DRAW);
            }
            for column in columns {
                api.enable_vertex_attrib_array(column.location);
                api.vertex_attrib_pointer_f32(column.location, column.width as i32, glow::FLOAT, false, stride, offset);
                offset += bytes_of(column);
            }
            Ok(VertexArray { handle, index_count })
        }
    }

    /// From its texels, bottom row first.
    pub(crate) fn texture(&self, size: UVec2, format: u32, texels: &[[u8; 4]], how: Sampling) -> Result<glow::Texture> {
        ensure!(texels.len() == size.as_usizevec2().element_product(), "a texture's texels do not fill it");
        let (api, has_mips) = (&self.api, how.minifying == glow::LINEAR_MIPMAP_LINEAR);
        let texture = self.bound_texture(size, format, if has_mips { size.max_element().ilog2() + 1 } else { 1 })?;
        let ([width, height], data) =
            (size.as_ivec2().to_array(), glow::PixelUnpackData::Slice(Some(texels.as_flattened())));
        // SAFETY: the context is current, and `texels` has four bytes for each texel.
        unsafe {
            api.tex_sub_image_2d(glow::TEXTURE_2D, 0, 0, 0, width, height, glow::RGBA, glow::UNSIGNED_BYTE, data);
            api.generate_mipmap(glow::TEXTURE_2D);
        }
        self.set_sampling(how);
        Ok(texture)
    }

    pub(crate) fn shadow_map(&self, size: UVec2, filter: ShadowFilter) -> Result<ShadowMap> {
        let (api, texture) = (&self.api, self.bound_texture(size, glow::DEPTH_COMPONENT24, 1)?);
        let filter = if filter == ShadowFilter::Soft { glow::LINEAR } else { glow::NEAREST };
        self.set_sampling(Sampling {
            minifying: filter,
            magnifying: filter,
            wrap: [glow::CLAMP_TO_EDGE; 2],
            decodes: true,
        });
        let target = self.bound_target(size)?;
        // SAFETY: the context is current, and the texture and the framebuffer are bound.
        unsafe {
            api.tex_parameter_i32(glow::TEXTURE_2D, glow::TEXTURE_COMPARE_MODE, glow::COMPARE_REF_TO_TEXTURE as i32);
            api.framebuffer_texture(glow::FRAMEBUFFER, glow::DEPTH_ATTACHMENT, Some(texture), 0);
            api.draw_buffer(glow::NONE);
        }
        self.check_target().map(|()| ShadowMap { target, texture })
    }

    /// A picture with a depth buffer.
    pub(crate) fn target(&self, size: UVec2, format: u32, samples: Samples) -> Result<Target> {
        let (api, target) = (&self.api, self.bound_target(size)?);
        let samples = if samples == Samples::One { 0 } else { samples as i32 };
        for (attachment, format) in
            [(glow::COLOR_ATTACHMENT0, format), (glow::DEPTH_ATTACHMENT, glow::DEPTH_COMPONENT24)]
        {
            // SAFETY: the context is current, and the framebuffer is bound.
            unsafe {
                let buffer = Some(api.create_renderbuffer().map_err(Error::msg)?);
                api.bind_renderbuffer(glow::RENDERBUFFER, buffer);
                api.renderbuffer_storage_multisample(glow::RENDERBUFFER, samples, format, target.size.x, target.size.y);
                api.framebuffer_renderbuffer(glow::FRAMEBUFFER, attachment, glow::RENDERBUFFER, buffer);
            }
        }
        self.check_target().map(|()| target)
    }

    /// What a target with one sample a pixel holds, made opaque.
    pub(crate) fn read(&self, target: Target) -> Image {
        let mut image = Image::new(target.size.as_uvec2());
        let data = glow::PixelPackData::Slice(Some(image.pixels_mut().as_flattened_mut()));
        // SAFETY: the context is current, and the image has four bytes for each of the target's pixels.
        unsafe {
            self.api.bind_framebuffer(glow::READ_FRAMEBUFFER, Some(target.framebuffer));
            self.api.read_pixels(0, 0, target.size.x, target.size.y, glow::RGBA, glow::UNSIGNED_BYTE, data);
        }
        image.pixels_mut().iter_mut().for_each(|[.., alpha]| *alpha = u8::MAX);
        image
    }

    /// Mesa's own checks are off, to save it their time, so sizes are checked here.
    fn checked_size(&self, size: UVec2) -> Result<IVec2> {
        // SAFETY: the context is current.
        let longest = unsafe { self.api.get_parameter_i32(glow::MAX_TEXTURE_SIZE) };
        let fits = size.max_element() <= longest.unsigned_abs();
        ensure!(fits, "llvmpipe cannot hold {}x{} texels; its limit is {longest} a side", size.x, size.y);
        Ok(size.as_ivec2())
    }

    fn bound_texture(&self, size: UVec2, format: u32, levels: u32) -> Result<glow::Texture> {
        let size = self.checked_size(size)?;
        // SAFETY: the context is current.
        unsafe {
            let texture = self.api.create_texture().map_err(Error::msg)?;
            self.api.bind_texture(glow::TEXTURE_2D, Some(texture));
            self.api.tex_storage_2d(glow::TEXTURE_2D, levels as i32, format, size.x, size.y);
            Ok(texture)
        }
    }

    fn set_sampling(&self, Sampling { minifying, magnifying, wrap, decodes }: Sampling) {
        for (parameter, value) in [
            (glow::TEXTURE_MIN_FILTER, minifying),
            (glow::TEXTURE_MAG_FILTER, magnifying),
            (glow::TEXTURE_WRAP_S, wrap[0]),
            (glow::TEXTURE_WRAP_T, wrap[1]),
            (TEXTURE_SRGB_DECODE, if decodes { DECODE } else { SKIP_DECODE }),
        ] {
            // SAFETY: the context is current.
            unsafe { self.api.tex_parameter_i32(glow::TEXTURE_2D, parameter, value as i32) }
        }
    }

    fn bound_target(&self, size: UVec2) -> Result<Target> {
        let size = self.checked_size(size)?;
        // SAFETY: the context is current.
        unsafe {
            let framebuffer = self.api.create_framebuffer().map_err(Error::msg)?;
            self.api.bind_framebuffer(glow::FRAMEBUFFER, Some(framebuffer));
            Ok(Target { framebuffer, size })
        }
    }

    fn check_target(&self) -> Result<()> {
        // SAFETY: the context is current.
        let status = unsafe { self.api.check_framebuffer_status(glow::FRAMEBUFFER) };
        ensure!(status == glow::FRAMEBUFFER_COMPLETE, "llvmpipe cannot draw to this target (status {status:#x})");
        Ok(())
    }
}
