//! A scene as one frame sees it: after vertex shaders have run, with edges added and defaults filled in.

use std::{collections::HashMap, sync::Arc};

use glam::{Affine3A, Vec3};
use rastile_math::Bounds;

use crate::{AlphaMode, Cull, Edges, Material, Mesh, Part, Scene, Shading, Topology};

/// Names one part of one object, or that part's edges. Where surfaces tie in depth, the greater id wins.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct PartId {
    /// The object's position in the scene.
    pub object: u32,
    /// Twice the part's position in its model, plus one for its edges.
    part_and_edges: u32,
}

impl PartId {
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
    /// Its slot in the part's mesh.
    pub slot: u32,
}

/// How a surface hides what lies behind it. Surfaces are drawn in this order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Coat {
    /// Wholly.
    #[default]
    Opaque,
    /// Wholly, but it has holes, which the rasterizer must ask shading about.
    Cutout,
    /// Partly.
    Glass,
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
    /// Takes the mesh to the world.
    pub world_from_mesh: Affine3A,
}

/// A scene as one frame sees it.
pub struct Snapshot<'a> {
    /// The scene.
    pub scene: &'a Scene,
    /// The box around it.
    pub bounds: Bounds,
    /// Whether a light has a shadow, and any material may read the lights.
    pub has_shadows: bool,
    /// Meshes after their vertex stage, by the addresses of the mesh and the shader.
    shaded_meshes: HashMap<[usize; 2], Mesh>,
    edge_material: Option<Material>,
}

impl<'a> Snapshot<'a> {
    /// Runs the vertex stages, and makes whatever a mesh makes on first use, so that no pass ever waits for it.
    pub fn new(scene: &'a Scene) -> Self {
        let edge_color = scene.edge_color.or((scene.edges == Edges::Overlaid).then_some(Vec3::ZERO));
        let edge_material = edge_color.map(|color| Material { emissive: color, ..Material::matt(Vec3::ZERO) });
        let mut snapshot =
            Self { scene, bounds: scene.bounds(), has_shadows: false, shaded_meshes: HashMap::new(), edge_material };
        for copies in scene.objects.chunk_by(|one, other| Arc::ptr_eq(&one.model, &other.model)) {
            copies[0].model.parts.iter().for_each(|part| snapshot.prepare(part));
        }
        snapshot.has_shadows &= scene.lights.iter().any(|light| light.shadow.is_some());
        snapshot
    }

    fn prepare(&mut self, part: &Part) {
        let shading = part.material.shading.unwrap_or(self.scene.defaults.shading);
        self.has_shadows |= shading != Shading::Unlit || part.material.shader.is_some();
        if let (Some(key), Some(shader)) = (vertex_stage_key(part), &part.material.shader) {
            let shade = || part.mesh.with_shaded_vertices(|vertex| shader.shade_vertex(vertex));
            self.shaded_meshes.entry(key).or_insert_with(shade);
        }
        let mesh = self.mesh_of(part);
        if part.material.normal_map.is_some() {
            mesh.tangents();
        }
        if self.shows_edges_of(part) {
            mesh.wireframe();
        }
    }

    #[inline(always)]
    fn mesh_of<'b>(&'b self, part: &'b Part) -> &'b Mesh {
        vertex_stage_key(part).map_or(&part.mesh, |key| &self.shaded_meshes[&key])
    }

    /// A wireframe shows the edges of triangles, unless they only darken what is behind them, as a shadow's ground does.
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

    /// The mesh of one part.
    #[inline(always)]
    pub fn mesh(&self, id: PartId) -> &Mesh {
        self.draw(id).mesh
    }

    /// Everything needed to draw one part.
    #[inline(always)]
    pub fn draw(&self, id: PartId) -> Draw<'_> {
        let object = &self.scene.objects[id.object as usize];
        let (part, edges) = (&object.model.parts[id.part_and_edges as usize / 2], id.part_and_edges % 2 == 1);
        let (defaults, mesh) = (&self.scene.defaults, self.mesh_of(part));
        let (mesh, material, shading) = match (edges, &self.edge_material) {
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
            world_from_mesh: object.transform * part.transform,
        }
    }

    /// How a part hides what lies behind it.
    #[inline]
    pub fn coat(&self, draw: &Draw) -> Coat {
        let blends = self.alpha_mode(draw.material) == AlphaMode::Blend && least_alpha(draw) < 1.0;
        if draw.material.opacity < 1.0 || blends || is_blending_shader(draw.material) {
            Coat::Glass
        } else if self.has_holes(draw) {
            Coat::Cutout
        } else {
            Coat::Opaque
        }
    }

    /// Whether a part's alpha or shader may make holes in it.
    #[inline]
    pub fn has_holes(&self, draw: &Draw) -> bool {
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
    draw.mesh.least_alpha() * draw.material.diffuse_map.as_ref().map_or(1.0, |map| map.texture.least_alpha())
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
