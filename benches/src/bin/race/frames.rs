//! A frame as a list of OpenGL calls: shadow maps, perhaps a depth prepass, what is opaque, and then transparent.
//!
//! Batches outside a view are left out, the rest are sorted by depth, and no state is set twice.

use std::{collections::HashSet, rc::Rc};

use anyhow::Result;
use rastile::{
    Bounds, Cull, Scene, Shot, View,
    glam::{Affine3A, Mat3, Mat4, UVec2, Vec3, Vec4},
    linear_to_srgb,
};
use rastile_scene::prepared::AlphaClass;
use rastile_shading::shadow_views;

use crate::{
    batches::{self, Batches},
    gl::{Call, Faces, Value},
    glsl::{self, FIRST_SHADOW_UNIT},
    tuning::{Srgb, Tuning},
    uploads::{Drawable, Uploads},
};

/// A look-up moves this many texels along the normal, as rastile's does.
const NORMAL_OFFSET_TEXELS: f32 = 1.5;
/// A shadow map's depth is pushed back by its slope over this many texels, and by this many of its smallest steps.
const DEPTH_BIAS: [f32; 2] = [1.5, 4.0];

type Uniforms = Vec<(&'static str, Value)>;

pub(crate) struct Recorder<'a> {
    batches: &'a Batches<'a>,
    uploads: &'a Uploads,
    tuning: Tuning,
    calls: Vec<Call>,
}

/// A batch in one of its places.
struct Instance<'a> {
    batch: usize,
    place: &'a Affine3A,
    depth: f32,
}

impl<'a> Recorder<'a> {
    pub(crate) fn new(batches: &'a Batches<'a>, uploads: &'a Uploads, tuning: Tuning) -> Self {
        Self { batches, uploads, tuning, calls: Vec::new() }
    }

    pub(crate) fn record(&mut self, scene: &Scene, shot: &Shot) -> Result<Vec<Call>> {
        let (uploads, camera) = (self.uploads, shot.camera.view(shot.size, scene.bounds())?);
        let mut uniforms = self.record_shadow_maps(scene);
        let positions = scene.lights.iter().map(|light| light.source().map_or(Vec3::ZERO, |(position, _)| position));
        let directions = scene.lights.iter().map(|light| light.direction().unwrap_or_default());
        uniforms.extend([
            ("eye", Value::Vectors(vec![camera.eye])),
            ("backward", Value::Vectors(vec![(-camera.rotation.row(2)).into()])),
            ("light_positions", Value::Vectors(positions.collect())),
            ("light_directions", Value::Vectors(directions.collect())),
        ]);
        let background = scene.background.truncate();
        let background =
            if self.tuning.srgb == Srgb::Polynomials { background.map(linear_to_srgb) } else { background };
        self.calls.push(Call::Begin(uploads.picture, background));

        let clip_from_world = clip_from_world(&camera);
        let (transparent, opaque): (Vec<Instance>, Vec<Instance>) = self
            .near_to_far(clip_from_world)
            .partition(|instance| self.batches.0[instance.batch].alpha_class == AlphaClass::Transparent);
        if self.tuning.depth_prepass {
            self.calls.push(Call::WriteColor(false));
            self.record_draws(opaque.iter(), &uploads.depth_only, clip_from_world, true, &Vec::new());
            self.calls.extend([Call::WriteColor(true), Call::WriteDepth(false)]);
        }
        self.record_draws(opaque.iter(), &uploads.colored, clip_from_world, true, &uniforms);
        self.calls.extend([Call::WriteDepth(false), Call::Blend(true)]);
        self.record_draws(transparent.iter().rev(), &uploads.colored, clip_from_world, true, &uniforms);
        self.calls.extend([Call::WriteDepth(true), Call::Blend(false)]);
        self.calls.extend(uploads.resolved.map(|to| Call::Resolve { from: uploads.picture, to }));
        self.calls.push(Call::Flush);
        Ok(std::mem::take(&mut self.calls))
    }

    /// Returns the uniforms with which the maps are read.
    fn record_shadow_maps(&mut self, scene: &Scene) -> Uniforms {
        let (uploads, mut lookups, mut normal_offsets) = (self.uploads, Vec::new(), Vec::new());
        self.calls.push(Call::DepthBias(Some(DEPTH_BIAS)));
        for (unit, ((light, shadow), map)) in
            (FIRST_SHADOW_UNIT..).zip(glsl::shadowing(scene).zip(&uploads.shadow_maps))
        {
            let views = shadow_views(light, shadow.size, scene.bounds());
            self.calls.push(Call::Begin(map.target, Vec3::ZERO));
            for (face, view) in (0..).zip(&views) {
                let clip_from_world = clip_from_world(view);
                let in_view = self.near_to_far(clip_from_world);
                let casters: Vec<Instance> = in_view.filter(|it| self.batches.0[it.batch].casts_shadow).collect();
                self.calls.push(Call::Viewport { corner: UVec2::X * face * shadow.size, size: view.size });
                self.record_draws(casters.iter(), &uploads.depth_only, clip_from_world, false, &Vec::new());
                let half_face = Vec3::new(0.5 / views.len() as f32, 0.5, 0.5);
                let center = half_face * Vec3::new((2 * face + 1) as f32, 1.0, 1.0);
                lookups.push(Mat4::from_translation(center) * Mat4::from_scale(half_face) * clip_from_world);
            }
            let View { lens, unit: view_unit, .. } = views[0];
            let texel = if lens.perspective { 1.0 } else { view_unit } / lens.focal.min_element();
            normal_offsets.push(NORMAL_OFFSET_TEXELS * texel);
            self.calls.push(Call::Texture(unit, map.texture));
        }
        self.calls.push(Call::DepthBias(None));
        vec![("shadow_from_world", Value::Matrices(lookups)), ("normal_offsets", Value::Scalars(normal_offsets))]
    }

    /// The instances whose boxes may be in view.
    fn near_to_far(&self, clip_from_world: Mat4) -> std::vec::IntoIter<Instance<'a>> {
        let mut instances = Vec::new();
        for (number, batch) in self.batches.0.iter().enumerate() {
            let bounds = batch.bounds();
            instances.extend(batch.places.iter().filter_map(|place| {
                Some(Instance { batch: number, place, depth: depth_in_view(clip_from_world * *place, bounds)? })
            }));
        }
        instances.sort_by(|one, other| one.depth.total_cmp(&other.depth));
        instances.into_iter()
    }

    fn record_draws<'b>(
        &mut self,
        instances: impl Iterator<Item = &'b Instance<'b>>,
        drawables: &[Drawable],
        clip_from_world: Mat4,
        culls_faces: bool,
        shared: &Uniforms,
    ) {
        let (mut bound_batch, mut bound_program, mut bound_faces, mut prepared) = (None, None, None, HashSet::new());
        for &Instance { batch, place, .. } in instances {
            let Drawable { program, vertices, textures } = &drawables[batch];
            if bound_program.replace(Rc::as_ptr(program)) != bound_program {
                self.calls.push(program.binding());
            }
            if prepared.insert(Rc::as_ptr(program)) {
                self.calls.extend(shared.iter().filter_map(|(name, value)| program.setting(name, value.clone())));
            }
            if bound_batch.replace(batch) != bound_batch {
                self.calls.extend(textures.iter().map(|&(unit, texture)| Call::Texture(unit, texture)));
            }
            let cull = if culls_faces { self.batches.0[batch].draw.cull } else { Cull::None };
            // Rows run from the top, which mirrors every winding.
            let faces = Faces { front_is_clockwise: !batches::mirrors(place), cull };
            if bound_faces.replace(faces) != bound_faces {
                self.calls.push(Call::Faces(faces));
            }
            let own = [
                ("clip_from_mesh", Value::Matrices(vec![clip_from_world * *place])),
                ("world_from_mesh", Value::Matrices(vec![(*place).into()])),
                ("normal_matrix", Value::Linear(Mat3::from(batches::normal_matrix(place)))),
                ("handedness", Value::Scalars(vec![place.matrix3.determinant().signum()])),
            ];
            self.calls.extend(own.into_iter().filter_map(|(name, value)| program.setting(name, value)));
            self.calls.push(Call::Draw(*vertices));
        }
    }
}

/// To OpenGL's clip space, with the picture's top row first in memory.
fn clip_from_world(view: &View) -> Mat4 {
    /// rastile fits near planes all but at the eye. OpenGL's 24-bit depth would then be the same for the whole scene.
    const LEAST_NEAR_OVER_FAR: f32 = 1e-4;
    let mut view = *view;
    if view.lens.perspective {
        view.lens.near = view.lens.near.max(view.lens.far * LEAST_NEAR_OVER_FAR);
    }
    // rastile's has pixels for x and y, and a depth that falls from 1.
    let scale = (2.0 / view.size.as_vec2()).extend(-2.0 / (1.0 - view.far_depth()));
    let gl_from_rastile = Mat4::from_translation(Vec3::new(-1.0, -1.0, -1.0 - scale.z)) * Mat4::from_scale(scale);
    gl_from_rastile * view.clip_from_view() * view.view_from_model(&Affine3A::IDENTITY)
}

/// The depth of a box's centre, unless one side of the frustum has all its corners outside.
fn depth_in_view(clip_from_mesh: Mat4, bounds: Bounds) -> Option<f32> {
    let corners = bounds.corners().map(|corner| clip_from_mesh * corner.extend(1.0));
    let outside = |at: &Vec4| {
        at.truncate().cmpgt(Vec3::splat(at.w)).bitmask() << 3 | at.truncate().cmplt(Vec3::splat(-at.w)).bitmask()
    };
    let all_outside = corners.iter().fold(u32::MAX, |sides, corner| sides & outside(corner));
    (all_outside == 0).then(|| (clip_from_mesh * bounds.center().extend(1.0)).z)
}
