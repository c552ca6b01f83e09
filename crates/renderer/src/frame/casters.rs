//! Whether anything that casts a shadow has changed since the last frame.

use std::{
    mem,
    sync::{Arc, Weak},
};

use glam::Affine3A;
use rastile_scene::{Edges, MaterialDefaults, Model, Scene};

/// All that a shadow map's texels depend on, beside its view.
#[derive(Default)]
pub(super) struct Casters {
    /// While a model has a `Weak`, it cannot be changed in place, and no other model can take its address. So an equal
    /// address means an equal model.
    objects: Vec<(Weak<Model>, Affine3A)>,
    settings: (MaterialDefaults, Edges),
}

impl Casters {
    /// Remembers a scene, and returns whether it casts the same shadows as the last one.
    pub(super) fn replace(&mut self, scene: &Scene) -> bool {
        let settings = (scene.defaults, scene.edges);
        let mut is_same =
            mem::replace(&mut self.settings, settings) == settings && self.objects.len() == scene.objects.len();
        self.objects.resize_with(scene.objects.len(), Default::default);
        for ((model, transform), object) in self.objects.iter_mut().zip(&scene.objects) {
            if model.as_ptr() != Arc::as_ptr(&object.model) {
                *model = Arc::downgrade(&object.model);
                is_same = false;
            }
            is_same &= mem::replace(transform, object.transform) == object.transform;
        }
        // A shader that shapes a shadow may depend on something outside the scene, such as a clock.
        let copies = scene.objects.chunk_by(|one, other| Arc::ptr_eq(&one.model, &other.model));
        let mut shaders = copies.flat_map(|copies| &copies[0].model.parts).flat_map(|part| &part.material.shader);
        is_same && !shaders.any(|shader| shader.needs().discard || shader.needs().vertex_stage.is_some())
    }
}
