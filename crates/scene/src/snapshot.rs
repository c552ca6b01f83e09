//! A scene as one frame sees it: after vertex shaders have run, with edges added and defaults filled in.

use std::{collections::HashMap, sync::Arc};

use glam::{Affine3A, Vec3};
use rastile_math::Bounds;

use crate::{
    AlphaMode, Cull, Edges, Material, Mesh, Part, Physical, Scene, Shading, Topology, mesh::Meshlets,
    shader::SharedShader,
};

/// Names one part of one object, or that part's edges. Where surfaces tie in depth, the greater id wins.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct PartId {
    /// The object's position in the scene.
    pub object: u32,
    /// Twice the part's position in its model, plus one for its edges.
    part_and_edges: u32,
}

impl PartId {
    /// The part's position in its model.
    #[inline]
    pub fn part(self) -> usize {
        self.part_and_edges as usize / 2
    }

    /// Names a part of the same object, and not its edges.
    pub fn surface_of(self, part: usize) -> Self {
        Self { part_and_edges: 2 * part as u32, ..self }
    }

    /// Whether it names the part's edges.
    #[inline]
    pub fn is_edges(self) -> bool {
        self.part_and_edges % 2 == 1
    }

    /// A number that differs in its low bits between neighbouring objects, and between an object's parts.
    #[inline]
    pub fn hash(self) -> usize {
        /// Odd, and more than the ids of a two-part object.
        const OBJECT_STEP: usize = 5;
        self.object as usize * OBJECT_STEP + self.part_and_edges as usize
    }
}

/// Names one triangle, line or point of one object.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct PrimitiveId {
    /// Its part.
    pub part: PartId,
    /// Its position in the mesh's list of primitives, in which each meshlet starts at a multiple of 16.
    pub index: u32,
}

/// How a surface hides what lies behind it. Surfaces are drawn in this order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum AlphaClass {
    /// The surface hides all that is behind it.
    #[default]
    Opaque,
    /// The surface is opaque where it passes the alpha test, and has holes elsewhere.
    Masked,
    /// The surface is blended over what is behind it.
    Transparent,
}

/// Everything needed to draw one part.
#[derive(Clone, Copy)]
pub struct Draw<'a> {
    /// The geometry.
    pub mesh: &'a Mesh,
    /// Its look.
    pub material: &'a Material,
    /// The lighting model.
    pub shading: Shading,
    /// Which faces the camera leaves out.
    pub cull: Cull,
    /// Whether the part is lines or points without normals, which cannot be lit.
    pub lacks_normals: bool,
    /// Takes the mesh to the world.
    pub world_from_mesh: Affine3A,
}

impl<'a> Draw<'a> {
    /// The material's physical properties, if the part is drawn with them.
    #[inline]
    pub fn physical(&self) -> Option<&'a Physical> {
        let physical = self.material.physical.as_deref()?;
        let is_default = self.shading == Shading::BlinnPhong && self.material.shading.is_none();
        (is_default || self.shading == Shading::Flat).then_some(physical)
    }

    /// Those properties, if light passes through the part.
    #[inline]
    pub fn glass(&self) -> Option<&'a Physical> {
        self.physical().filter(|physical| physical.transmission > 0.0 && self.material.shader.is_none())
    }

    /// 1 if the camera draws only front faces, −1 if only back faces, and 0 if both.
    #[inline]
    pub fn side_drawn(&self) -> f32 {
        match self.cull {
            Cull::None => 0.0,
            Cull::Back => 1.0,
            Cull::Front => -1.0,
        }
    }
}

/// A scene as one frame sees it.
pub struct Snapshot<'a> {
    /// The scene.
    pub scene: &'a Scene,
    /// The box around it.
    pub bounds: Bounds,
    /// Whether a light has a shadow, and any material may read the lights.
    pub has_shadows: bool,
    /// Whether any part gets eye-dome lighting.
    pub has_eye_dome: bool,
    /// Whether light may pass through any part.
    pub has_glass: bool,
    /// Meshes after their vertex stage, by the addresses of the mesh and the shader.
    shaded_meshes: HashMap<[usize; 2], Mesh>,
    edge_material: Option<Material>,
    shaders: Vec<&'a SharedShader>,
}

impl<'a> Snapshot<'a> {
    /// Runs the vertex stages, and makes whatever a mesh makes on first use, so that no pass ever waits for it.
    pub fn new(scene: &'a Scene) -> Self {
        let edge_color = scene.edge_color.or((scene.edges == Edges::Overlaid).then_some(Vec3::ZERO));
        let edge_material = edge_color.map(|color| Material { emissive: color, ..Material::matt(Vec3::ZERO) });
        let (shaded_meshes, shaders) = Default::default();
        let mut snapshot = Self {
            scene,
            bounds: scene.bounds(),
            has_shadows: false,
            has_eye_dome: false,
            has_glass: false,
            shaded_meshes,
            edge_material,
            shaders,
        };
        for copies in scene.objects.chunk_by(|one, other| Arc::ptr_eq(&one.model, &other.model)) {
            copies[0].model.parts.iter().for_each(|part| snapshot.prepare(part));
        }
        snapshot.has_shadows &= scene.lights.iter().any(|light| light.shadow.is_some());
        snapshot
    }

    /// Whether a shader has read the lights without asking for them, and so has been given none.
    pub fn has_shader_missed_lights(&self) -> bool {
        self.shaders.iter().any(|shader| shader.has_missed_lights())
    }

    fn prepare(&mut self, part: &'a Part) {
        part.material.prepare();
        self.shaders.extend(&part.material.shader);
        let shading = part.material.shading.unwrap_or(self.scene.defaults.shading);
        self.has_shadows |= shading != Shading::Unlit || part.material.shader.is_some();
        if let (Some(key), Some(shader)) = (vertex_stage_key(part), &part.material.shader) {
            let shade = || part.mesh.with_shaded_vertices(|vertex| shader.shade_vertex(vertex));
            self.shaded_meshes.entry(key).or_insert_with(shade);
        }
        self.has_eye_dome |=
            self.scene.eye_dome && part.mesh.topology() == Topology::Points && !part.mesh.has_normals();
        self.has_glass |= part.material.physical.as_ref().is_some_and(|physical| physical.transmission > 0.0);
        let mesh = self.mesh_of(part);
        if let Some(map) = part.material.tangent_map() {
            mesh.tangents_for(map.uv_set);
        }
        if self.shows_edges_of(part) {
            mesh.wireframe();
        }
    }

    #[inline(always)]
    fn mesh_of<'b>(&'b self, part: &'b Part) -> &'b Mesh {
        vertex_stage_key(part).map_or(&part.mesh, |key| &self.shaded_meshes[&key])
    }

    /// Whether a part's edges are drawn. A part with a blending shader, such as the shadow-catching ground, has none.
    #[inline]
    fn shows_edges_of(&self, part: &Part) -> bool {
        self.scene.edges != Edges::Hidden
            && part.mesh.topology() == Topology::Triangles
            && !is_blending_shader(&part.material)
    }

    /// What is drawn of one object.
    #[inline]
    pub fn parts_of(&self, object: usize) -> impl Iterator<Item = PartId> {
        (0..).zip(&self.scene.objects[object].model.parts).flat_map(move |(index, part)| {
            let edges = self.shows_edges_of(part);
            let surface = !edges || self.scene.edges == Edges::Overlaid;
            (u32::from(!surface)..1 + u32::from(edges))
                .map(move |edges| PartId { object: object as u32, part_and_edges: 2 * index + edges })
        })
    }

    /// The meshlets of one part.
    #[inline(always)]
    pub fn meshlets(&self, id: PartId) -> &Meshlets {
        Meshlets::of(self.draw(id).mesh)
    }

    /// Everything needed to draw one part.
    #[inline(always)]
    pub fn draw(&self, id: PartId) -> Draw<'_> {
        let object = &self.scene.objects[id.object as usize];
        let part = &object.model.parts[id.part()];
        let edges = id.is_edges();
        let (defaults, mesh) = (&self.scene.defaults, self.mesh_of(part));
        let (mesh, material, shading) = match (edges, &self.edge_material) {
            // The edges' material is black and emissive. Unlit, it would take on the mesh's vertex colours.
            (true, Some(material)) => (mesh.wireframe(), material, Shading::BlinnPhong),
            (true, None) => (mesh.wireframe(), &*part.material, Shading::Unlit),
            (false, _) if !mesh.has_normals() => (mesh, &*part.material, Shading::Unlit),
            (false, _) => (mesh, &*part.material, part.material.shading.unwrap_or(defaults.shading)),
        };
        // A line or a point has no face of its own to take a normal from.
        let faceless = shading == Shading::Flat && mesh.topology() != Topology::Triangles;
        Draw {
            mesh,
            material,
            shading: if faceless { Shading::BlinnPhong } else { shading },
            cull: part.material.cull.unwrap_or(defaults.cull),
            lacks_normals: !mesh.has_normals(),
            world_from_mesh: object.transform * part.transform,
        }
    }

    /// How a part hides what lies behind it.
    #[inline]
    pub fn alpha_class(&self, draw: &Draw) -> AlphaClass {
        let blends = self.alpha_mode(draw.material) == AlphaMode::Blend && least_alpha(draw) < 1.0;
        if draw.material.opacity < 1.0 || blends || is_blending_shader(draw.material) {
            AlphaClass::Transparent
        } else if self.is_alpha_tested(draw) {
            AlphaClass::Masked
        } else {
            AlphaClass::Opaque
        }
    }

    /// The least and greatest alpha with which a part may be blended.
    #[inline]
    pub fn alpha_range(&self, draw: &Draw) -> [f32; 2] {
        let opacity = draw.material.opacity;
        match &draw.material.shader {
            // Passes that ask about alpha have no lights, and so no shadow.
            Some(shader) if shader.needs().only_in_shadow || shader.needs().overlay => [0.0; 2],
            Some(_) => [0.0, 1.0],
            None if self.alpha_mode(draw.material) == AlphaMode::Blend => [opacity * least_alpha(draw), opacity],
            None => [opacity; 2],
        }
    }

    /// Whether a part's alpha or shader may make holes in it.
    #[inline]
    pub fn is_alpha_tested(&self, draw: &Draw) -> bool {
        matches!(self.alpha_mode(draw.material), AlphaMode::Mask(cutoff) if least_alpha(draw) < cutoff)
            || draw.material.shader.as_ref().is_some_and(|shader| shader.needs().discard)
    }

    /// What a material's alpha does.
    #[inline]
    pub fn alpha_mode(&self, material: &Material) -> AlphaMode {
        material.alpha.unwrap_or(self.scene.defaults.alpha)
    }
}

#[inline]
fn least_alpha(draw: &Draw) -> f32 {
    draw.mesh.color_range()[0].w.min(1.0)
        * draw.material.diffuse_map.as_ref().map_or(1.0, |map| map.texture.least_alpha())
}

#[inline]
fn is_blending_shader(material: &Material) -> bool {
    material.shader.as_ref().is_some_and(|shader| shader.needs().blend)
}

#[inline]
fn vertex_stage_key(part: &Part) -> Option<[usize; 2]> {
    let shader = part.material.shader.as_ref().filter(|shader| shader.needs().vertex_stage.is_some())?;
    Some([Arc::as_ptr(&part.mesh).addr(), shader.address()])
}
