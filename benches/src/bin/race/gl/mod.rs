//! OpenGL through EGL, with no display. The library is loaded when the race runs, so building needs neither.
//!
//! This is the project's only `unsafe`. A thread has one [`Gl`] at a time, whose context is current for all its life,
//! and every slice that OpenGL reads or fills is checked against the size that it is told.

mod calls;
mod resources;

use std::cell::Cell;

use anyhow::{Context, Result, anyhow, ensure};
pub(crate) use calls::{Call, Faces, Value};
use glow::HasContext;
use khronos_egl as egl;
pub(crate) use resources::{Column, Program, Sampling, ShadowMap, Target, VertexArray};

const WHAT_TO_INSTALL: &str =
    "the race needs EGL and Mesa's llvmpipe; on Debian or Ubuntu: apt-get install libegl1 libgl1-mesa-dri";
/// From `EGL_MESA_platform_surfaceless`.
const SURFACELESS_PLATFORM: egl::Enum = 0x31DD;

thread_local!(static HAS_CONTEXT: Cell<bool> = const { Cell::new(false) });

/// An OpenGL 4.3 context. Dropping it frees all that was made in it.
pub(crate) struct Gl {
    api: glow::Context,
    egl: egl::DynamicInstance<egl::EGL1_5>,
    display: egl::Display,
    context: egl::Context,
}

impl Gl {
    pub(crate) fn new() -> Result<Self> {
        ensure!(!HAS_CONTEXT.get(), "this thread has a context already");
        let gl = Self::open().context(WHAT_TO_INSTALL)?;
        HAS_CONTEXT.set(true);
        // SAFETY: the context is current.
        unsafe {
            gl.api.enable(glow::DEPTH_TEST);
            gl.api.depth_func(glow::LEQUAL);
            gl.api.enable(glow::FRAMEBUFFER_SRGB);
            gl.api.blend_func(glow::SRC_ALPHA, glow::ONE_MINUS_SRC_ALPHA);
        }
        Ok(gl)
    }

    fn open() -> Result<Self> {
        // SAFETY: the system's libEGL implements EGL.
        let egl =
            unsafe { egl::DynamicInstance::<egl::EGL1_5>::load_required() }.map_err(|error| anyhow!("{error}"))?;
        // SAFETY: this platform has no native display, and takes the default one.
        let display =
            unsafe { egl.get_platform_display(SURFACELESS_PLATFORM, egl::DEFAULT_DISPLAY, &[egl::ATTRIB_NONE]) }?;
        egl.initialize(display)?;
        egl.bind_api(egl::OPENGL_API)?;
        let wanted = [egl::SURFACE_TYPE, egl::PBUFFER_BIT, egl::RENDERABLE_TYPE, egl::OPENGL_BIT, egl::NONE];
        let config = egl.choose_first_config(display, &wanted)?.context("EGL offers no OpenGL")?;
        let version = [egl::CONTEXT_MAJOR_VERSION, 4, egl::CONTEXT_MINOR_VERSION, 3, egl::NONE];
        let context = egl.create_context(display, config, None, &version)?;
        egl.make_current(display, None, None, Some(context))?;
        let address_of =
            |name: &str| egl.get_proc_address(name).map_or(std::ptr::null(), |function| function as *const _);
        // SAFETY: the context is current, and `egl` keeps the library loaded for as long as its functions are held.
        let api = unsafe { glow::Context::from_loader_function(address_of) };
        Ok(Self { api, egl, display, context })
    }

    /// The renderer's name and Mesa's version.
    pub(crate) fn driver(&self) -> String {
        // SAFETY: the context is current, and both names are those of strings.
        let [renderer, version] =
            [glow::RENDERER, glow::VERSION].map(|name| unsafe { self.api.get_parameter_string(name) });
        format!("{renderer}, {}", version.find("Mesa").map_or(&*version, |start| &version[start..]))
    }

    /// Waits until all that was played has been drawn.
    pub(crate) fn finish(&self) {
        // SAFETY: the context is current.
        unsafe { self.api.finish() }
    }
}

impl Drop for Gl {
    fn drop(&mut self) {
        self.egl.make_current(self.display, None, None, None).ok();
        self.egl.destroy_context(self.display, self.context).ok();
        HAS_CONTEXT.set(false);
    }
}
