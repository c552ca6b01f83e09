//! Scenes, the objects in them, and the models that objects share.

use std::{collections::HashMap, sync::Arc};

use glam::{Affine3A, Quat, Vec3, Vec4};
use rastile_math::Bounds;
use rayon::prelude::*;

use crate::{Environment, Light, Material, MaterialDefaults, Mesh};

/// Objects in one parallel task. Each takes only a few nanoseconds, so fewer would not pay for starting it.
const OBJECTS_PER_TASK: usize = 2048;

/// Everything that is drawn. Any of it may change between frames, at no cost beyond the frame's own.
#[derive(Clone, Debug)]
pub struct Scene {
    /// The objects. In a picture of ids, each has its position in this list plus one.
    pub objects: Vec<Object>,
    /// The lights, of any number.
    pub lights: Vec<Light>,
    /// The light that reaches every surface.
    pub ambient: Vec3,
    /// The light from all around, beside `ambient`.
    pub environment: Option<Environment>,
    /// Whether creases, and surfaces close behind others, get less of `ambient` and of the environment.
    pub ambient_occlusion: bool,
    /// Multiplies the light, before tone mapping.
    pub exposure: f32,
    /// How light that is brighter than white is brought into range.
    pub tone_mapping: ToneMapping,
    /// The linear colour and the alpha behind everything. Exposure and tone mapping leave it as it is.
    pub background: Vec4,
    /// Makes the background fade to this colour at the top of the picture.
    pub background_top: Option<Vec3>,
    /// The settings that a material gets where its own are `None`.
    pub defaults: MaterialDefaults,
    /// Whether the edges of the models' polygons are drawn.
    pub edges: Edges,
    /// The colour of those edges. `None` gives each its material's colour when alone, and black over surfaces.
    pub edge_color: Option<Vec3>,
    /// The width of lines and edges, in pixels: over 0, and at most 1,024.
    pub line_width: f32,
    /// The side of points, in pixels, with the same limits.
    pub point_size: f32,
    /// Whether points without normals are shaded by their depth, so that a cloud shows its relief (eye-dome lighting).
    pub eye_dome: bool,
}

impl Default for Scene {
    /// Nothing, against near black.
    fn default() -> Self {
        Self {
            objects: Vec::new(),
            lights: Vec::new(),
            ambient: Vec3::splat(0.1),
            environment: None,
            ambient_occlusion: false,
            exposure: 1.0,
            tone_mapping: ToneMapping::None,
            background: Vec4::new(0.02, 0.02, 0.025, 1.0),
            background_top: None,
            defaults: MaterialDefaults::default(),
            edges: Edges::Hidden,
            edge_color: None,
            line_width: 1.0,
            point_size: 2.0,
            eye_dome: false,
        }
    }
}

impl Scene {
    /// Makes the mip levels of every map now. The first frame that draws them does so otherwise.
    pub fn prepare(&self) {
        self.materials().for_each(Material::prepare);
    }

    /// About how much more memory [`prepare`](Self::prepare) takes.
    pub fn bytes_to_prepare(&self) -> usize {
        let textures = self.materials().flat_map(Material::textures);
        let each: HashMap<_, _> =
            textures.map(|texture| (std::ptr::from_ref(texture), texture.bytes_to_prepare())).collect();
        // A texture's texels, which are half as many bytes, are freed once its levels are made.
        (each.values().sum::<usize>() + each.values().max().unwrap_or(&0)) / 2
    }

    fn materials(&self) -> impl Iterator<Item = &Material> {
        let copies = self.objects.chunk_by(|one, other| Arc::ptr_eq(&one.model, &other.model));
        copies.flat_map(|copies| &copies[0].model.parts).map(|part| &*part.material)
    }

    /// Places a model at the origin, and returns the new object so that it can be moved.
    pub fn add(&mut self, model: impl Into<Arc<Model>>) -> &mut Object {
        let index = self.objects.len();
        self.objects.push(Object::new(model));
        &mut self.objects[index]
    }

    /// The box around the transformed box of every part.
    pub fn bounds(&self) -> Bounds {
        let of_task = |objects: &[Object]| objects.iter().map(Object::bounds).collect::<Bounds>();
        if self.objects.len() <= OBJECTS_PER_TASK {
            return of_task(&self.objects);
        }
        self.objects.par_chunks(OBJECTS_PER_TASK).map(of_task).reduce(|| Bounds::EMPTY, Bounds::union)
    }

    /// The scene's support function: how far it reaches from `origin` in each direction, as the greatest dot product
    /// with a vertex's offset. It is 0 for an empty scene.
    pub fn support<const N: usize>(&self, origin: Vec3, directions: [Vec3; N]) -> [f32; N] {
        let mut reach = [f32::NEG_INFINITY; N];
        for object in &self.objects {
            for part in &object.model.parts {
                let world_from_mesh = object.transform * part.transform;
                for (reach, direction) in reach.iter_mut().zip(directions) {
                    let offset = (Vec3::from(world_from_mesh.translation) - origin).dot(direction);
                    let local_direction = world_from_mesh.matrix3.transpose() * direction;
                    *reach = reach.max(offset + part.mesh.support(local_direction, *reach - offset));
                }
            }
        }
        reach.map(|reach| if reach.is_finite() { reach } else { 0.0 })
    }
}

/// A curve that brings linear light into the range of a picture. It is applied to each sample, before they are averaged.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum ToneMapping {
    /// Each channel stops at white. Unlit surfaces keep their exact colours.
    #[default]
    None,
    /// Khronos PBR Neutral: colours stay true, and only highlights fade to white. Unlit surfaces keep their exact colours.
    Neutral,
    /// Stephen Hill's fit of ACES, with three.js's gain: the contrast of film, for unlit surfaces too.
    Aces,
}

/// Whether the edges of the models' own polygons are drawn. A quad has no diagonal.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Edges {
    /// Only surfaces are drawn.
    #[default]
    Hidden,
    /// Edges are drawn over the surfaces.
    Overlaid,
    /// Only edges are drawn: a wireframe.
    Alone,
}

/// A model in a place.
#[derive(Clone, Debug)]
pub struct Object {
    /// What is drawn. Any number of objects may share it.
    pub model: Arc<Model>,
    /// Takes the model to the world. It may stretch and mirror.
    pub transform: Affine3A,
}

impl Object {
    /// A model at the origin.
    pub fn new(model: impl Into<Arc<Model>>) -> Self {
        Self { model: model.into(), transform: Affine3A::IDENTITY }
    }

    /// Moves the object by `offset`.
    pub fn translate(&mut self, offset: Vec3) -> &mut Self {
        self.transform = Affine3A::from_translation(offset) * self.transform;
        self
    }

    /// Turns the object about its own origin, counter-clockwise about the world direction `axis`.
    pub fn rotate(&mut self, axis: Vec3, degrees: f32) -> &mut Self {
        let turn = Affine3A::from_quat(Quat::from_axis_angle(axis.normalize_or(Vec3::Y), degrees.to_radians()));
        self.transform.matrix3 = turn.matrix3 * self.transform.matrix3;
        self
    }

    /// Enlarges the object about its own origin.
    pub fn scale(&mut self, factor: f32) -> &mut Self {
        self.transform.matrix3 *= factor;
        self
    }

    /// The box in the world around the transformed box of each part.
    pub fn bounds(&self) -> Bounds {
        self.model.parts.iter().map(|part| part.bounds().transformed(&(self.transform * part.transform))).collect()
    }
}

/// Meshes and their materials, which move as one.
#[derive(Clone, Debug, Default)]
pub struct Model {
    /// The parts. Cloning one shares its mesh and material.
    pub parts: Vec<Part>,
}

impl Model {
    /// A model of one part.
    pub fn new(mesh: impl Into<Arc<Mesh>>, material: impl Into<Arc<Material>>) -> Self {
        Self { parts: vec![Part::new(mesh, material)] }
    }

    /// The model with each material replaced. It shares the meshes, and parts that shared a material still do.
    #[must_use]
    pub fn map_materials(&self, mut replace: impl FnMut(&Material) -> Material) -> Self {
        let mut replaced = HashMap::new();
        let map_part = |part: &Part| {
            let shared =
                replaced.entry(Arc::as_ptr(&part.material)).or_insert_with(|| Arc::new(replace(&part.material)));
            Part { material: shared.clone(), ..part.clone() }
        };
        Self { parts: self.parts.iter().map(map_part).collect() }
    }

    /// The box around the transformed box of each part.
    pub fn bounds(&self) -> Bounds {
        self.parts.iter().map(|part| part.bounds().transformed(&part.transform)).collect()
    }
}

/// One mesh of a model, with its material.
#[derive(Clone, Debug)]
pub struct Part {
    /// The geometry.
    pub mesh: Arc<Mesh>,
    /// Its material.
    pub material: Arc<Material>,
    /// Takes the mesh to the model.
    pub transform: Affine3A,
    /// The number of its [node](crate::rig::Node), by which labels tell a model's parts apart.
    pub node: u32,
}

impl Part {
    /// A mesh at its model's origin.
    pub fn new(mesh: impl Into<Arc<Mesh>>, material: impl Into<Arc<Material>>) -> Self {
        Self { mesh: mesh.into(), material: material.into(), transform: Affine3A::IDENTITY, node: 0 }
    }

    /// The box around the mesh, wherever the material's shader moves it.
    fn bounds(&self) -> Bounds {
        let displacement = self.material.shader.as_ref().and_then(|shader| shader.needs().vertex_stage);
        self.mesh.bounds().padded(displacement.unwrap_or(0.0))
    }
}
