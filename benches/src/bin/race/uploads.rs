//! What is made once for a scene: programs, vertex arrays, textures and render targets.

use std::{
    collections::{HashMap, hash_map::Entry},
    hash::Hash,
    rc::Rc,
    sync::Arc,
};

use anyhow::Result;
use rastile::{Filter, Map, Samples, Scene, Shading, Shot, Texture, TextureKind, Wrap, glam::UVec2};

use crate::{
    batches::{self, Attribute, Batch, Batches},
    gl::{Column, Gl, Program, Sampling, ShadowMap, Target, VertexArray},
    glsl::{self, Output},
    tuning::{Srgb, Tuning},
};

pub(crate) struct Uploads {
    /// For each batch.
    pub(crate) colored: Vec<Drawable>,
    pub(crate) depth_only: Vec<Drawable>,
    /// For each shadowing light, unless nothing is lit.
    pub(crate) shadow_maps: Vec<ShadowMap>,
    pub(crate) picture: Target,
    /// Where four samples become one.
    pub(crate) resolved: Option<Target>,
}

/// All that is bound to draw a batch.
pub(crate) struct Drawable {
    pub(crate) program: Rc<Program>,
    pub(crate) vertices: VertexArray,
    /// Each with its unit.
    pub(crate) textures: Vec<(u32, glow::Texture)>,
}

impl Uploads {
    pub(crate) fn new(gl: &Gl, scene: &Scene, shot: &Shot, batches: &Batches, tuning: Tuning) -> Result<Self> {
        let srgb = tuning.srgb;
        let mut uploader = Uploader { gl, scene, shot, srgb, programs: HashMap::new(), textures: HashMap::new() };
        let mut drawables =
            |output| batches.0.iter().map(|batch| uploader.drawable(batch, output)).collect::<Result<Vec<_>>>();
        let is_lit = batches.0.iter().any(|batch| batch.draw.shading != Shading::Unlit);
        let shadow_maps = glsl::shadowing(scene)
            .filter(|_| is_lit)
            .map(|(light, shadow)| gl.shadow_map(UVec2::new(glsl::face_count(light), 1) * shadow.size, shadow.filter));
        let format = if srgb == Srgb::Polynomials { glow::RGBA8 } else { glow::SRGB8_ALPHA8 };
        let needs_resolving = shot.samples == Samples::Four;
        Ok(Self {
            colored: drawables(Output::Color)?,
            depth_only: drawables(Output::Depth)?,
            shadow_maps: shadow_maps.collect::<Result<_>>()?,
            picture: gl.target(shot.size, format, shot.samples)?,
            resolved: needs_resolving.then(|| gl.target(shot.size, format, Samples::One)).transpose()?,
        })
    }
}

/// Makes each program and texture once.
struct Uploader<'a> {
    gl: &'a Gl,
    scene: &'a Scene,
    shot: &'a Shot,
    srgb: Srgb,
    programs: HashMap<[String; 2], Rc<Program>>,
    textures: HashMap<(*const Texture, Sampling), glow::Texture>,
}

impl Uploader<'_> {
    fn drawable(&mut self, batch: &Batch, output: Output) -> Result<Drawable> {
        let (gl, sources) = (self.gl, glsl::sources(self.scene, self.shot, batch, output, self.srgb));
        let program = made_once(&mut self.programs, sources, |sources| gl.program(sources).map(Rc::new))?;
        let read_by_program = |(attribute, name, width)| {
            Some(Column { location: gl.attribute_location(&program, name)?, width, values: batch.column(attribute) })
        };
        let columns: Vec<Column> = Attribute::ALL.into_iter().filter_map(read_by_program).collect();
        let map_count = if output == Output::Color { usize::MAX } else { usize::from(batch.is_alpha_tested) };
        let maps = (0..).zip(batches::maps(batch.draw.material)).take(map_count);
        let textures = maps.filter_map(|(unit, map)| Some(self.texture(map?).map(|texture| (unit, texture))));
        let textures = textures.collect::<Result<_>>()?;
        Ok(Drawable { program, vertices: gl.vertex_array(&columns, &batch.indices())?, textures })
    }

    fn texture(&mut self, map: &Map) -> Result<glow::Texture> {
        let (minifying, magnifying) = match map.filter.unwrap_or(self.scene.defaults.filter) {
            Filter::Nearest => (glow::NEAREST, glow::NEAREST),
            Filter::Bilinear => (glow::LINEAR, glow::LINEAR),
            Filter::Pixelated => (glow::LINEAR_MIPMAP_LINEAR, glow::NEAREST),
            _ => (glow::LINEAR_MIPMAP_LINEAR, glow::LINEAR),
        };
        let wrap = map.wrap.unwrap_or(self.scene.defaults.wrap).map(|wrap| match wrap {
            Wrap::Repeat => glow::REPEAT,
            Wrap::Clamp => glow::CLAMP_TO_EDGE,
            Wrap::Mirror => glow::MIRRORED_REPEAT,
        });
        let sampling = Sampling { minifying, magnifying, wrap, decodes: self.srgb == Srgb::Formats };
        let format = if map.texture.kind() == TextureKind::Color { glow::SRGB8_ALPHA8 } else { glow::RGBA8 };
        made_once(&mut self.textures, (Arc::as_ptr(&map.texture), sampling), |_| {
            let (size, top_first) = (map.texture.size(), map.texture.to_rgba());
            let bottom_first: Vec<[u8; 4]> =
                top_first.as_chunks().0.rchunks(size.x as usize).flatten().copied().collect();
            self.gl.texture(size, format, &bottom_first, sampling)
        })
    }
}

fn made_once<K: Eq + Hash, T: Clone>(
    made: &mut HashMap<K, T>,
    key: K,
    make: impl FnOnce(&K) -> Result<T>,
) -> Result<T> {
    match made.entry(key) {
        Entry::Occupied(entry) => Ok(entry.get().clone()),
        Entry::Vacant(entry) => {
            let value = make(entry.key())?;
            Ok(entry.insert(value).clone())
        }
    }
}
