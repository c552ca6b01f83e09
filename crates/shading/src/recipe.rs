//! What must be worked out for the pixels of one material.

use glam::{Affine2, Vec3};
use rastile_scene::{
    AlphaMode, Filter, Map, Material, Shading, Texture, Topology, UvSet, Wrap,
    prepared::{Draw, Snapshot},
    shader::SharedShader,
};

use crate::lighting::Highlight;

/// Why pixels are being shaded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Goal {
    Color,
    /// To find whether they are there at all.
    Holes,
    /// For their depth and normal.
    Geometry,
}

/// What a map is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Role {
    Diffuse,
    Specular,
    Emissive,
    Normal,
}

impl Role {
    pub(crate) const ALL: [Self; 4] = [Self::Diffuse, Self::Specular, Self::Emissive, Self::Normal];
}

/// One map, with the scene's defaults filled in.
#[derive(Clone, Copy)]
pub(crate) struct Sampling<'a> {
    pub(crate) texture: &'a Texture,
    pub(crate) uv_set: UvSet,
    pub(crate) transform: Affine2,
    pub(crate) filter: Filter,
    pub(crate) wrap: [Wrap; 2],
    /// The first map that has the same coordinates, and whose planes this one reads.
    pub(crate) coordinates: Role,
    /// The first map that reads the same texels with the same weights.
    pub(crate) taps: Role,
}

/// Parts whose keys are equal are shaded together.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct RecipeKey {
    material: usize,
    shading: Shading,
    topology: Topology,
    has_colors: bool,
    has_extras: bool,
}

impl RecipeKey {
    #[inline]
    pub(crate) fn of(draw: &Draw) -> Self {
        Self {
            material: std::ptr::from_ref(draw.material).addr(),
            shading: draw.shading,
            topology: draw.mesh.topology(),
            has_colors: draw.mesh.colors().is_some(),
            has_extras: draw.mesh.extras().is_some(),
        }
    }
}

/// Where the lights are evaluated.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Lit {
    Nowhere,
    AtVertices,
    AtPixels,
}

pub(crate) struct Recipe<'a> {
    pub(crate) key: RecipeKey,
    pub(crate) goal: Goal,
    pub(crate) material: &'a Material,
    pub(crate) shading: Shading,
    pub(crate) topology: Topology,
    pub(crate) shader: Option<&'a SharedShader>,
    pub(crate) alpha: AlphaMode,
    /// By [`Role`].
    pub(crate) maps: [Option<Sampling<'a>>; 4],
    pub(crate) lit: Lit,
    pub(crate) glossy: bool,

    /// Whether the material's colours are the same everywhere and it is lit at the vertices, so that the whole colour
    /// can be found there.
    pub(crate) colors_vertices: bool,
    pub(crate) highlight: Highlight,
    pub(crate) has_colors: bool,
    pub(crate) has_extras: bool,
}

impl<'a> Recipe<'a> {
    pub(crate) fn new(snapshot: &Snapshot, draw: &Draw<'a>, goal: Goal) -> Self {
        let (key, material, shading) = (RecipeKey::of(draw), draw.material, draw.shading);
        let shader = material
            .shader
            .as_ref()
            .filter(|shader| goal == Goal::Color || (goal == Goal::Holes && shader.needs().discard));
        let lit = match shading {
            _ if goal != Goal::Color || shader.is_some() => Lit::Nowhere,
            Shading::Unlit => Lit::Nowhere,
            Shading::Gouraud => Lit::AtVertices,
            Shading::BlinnPhong | Shading::Phong | Shading::Flat => Lit::AtPixels,
        };
        let glossy = lit != Lit::Nowhere && material.specular != Vec3::ZERO;
        let bends_normals = key.topology == Topology::Triangles
            && (shader.is_some() || matches!(shading, Shading::BlinnPhong | Shading::Phong));
        let shader_reads = shader.is_some_and(|shader| shader.needs().maps);
        let wanted = [
            (&material.diffuse_map, shader_reads || goal == Goal::Holes || (goal == Goal::Color && shader.is_none())),
            (&material.specular_map, shader_reads || glossy),
            (&material.emissive_map, shader_reads || lit != Lit::Nowhere),
            (&material.normal_map, bends_normals && (shader_reads || lit == Lit::AtPixels || goal == Goal::Geometry)),
        ];
        let mut maps: [Option<Sampling>; 4] = [None; 4];
        for (role, (map, is_wanted)) in Role::ALL.into_iter().zip(wanted) {
            if let (Some(map), true) = (map, is_wanted) {
                maps[role as usize] = Some(sampling(snapshot, map, role, &maps));
            }
        }
        Self {
            key,
            goal,
            material,
            shading,
            topology: key.topology,
            shader,
            alpha: snapshot.alpha_mode(material),
            maps,
            lit,
            glossy,
            colors_vertices: lit == Lit::AtVertices && !key.has_colors && maps.iter().all(Option::is_none),

            highlight: Highlight::new(if glossy { material.shininess } else { 0.0 }, shading),
            has_colors: key.has_colors && goal != Goal::Geometry,
            has_extras: key.has_extras,
        }
    }

    #[inline(always)]
    pub(crate) fn map(&self, role: Role) -> Option<&Sampling<'a>> {
        self.maps[role as usize].as_ref()
    }

    /// Whether pixels need their normals, and perhaps their positions.
    #[inline(always)]
    pub(crate) fn needs_normals(&self) -> bool {
        self.lit == Lit::AtPixels || self.shader.is_some() || self.goal == Goal::Geometry
    }

    /// How many sums of light each vertex has: the whole colour, or the diffuse and any specular light.
    #[inline(always)]
    pub(crate) fn vertex_terms(&self) -> usize {
        1 + usize::from(self.glossy && !self.colors_vertices)
    }

    /// Whether a pixel's colour depends on nothing but its normal and how the lights arrive.
    pub(crate) fn is_plain(&self) -> bool {
        self.maps.iter().all(Option::is_none)
            && !self.glossy
            && !self.has_colors
            && self.lit != Lit::AtVertices
            && self.shader.is_none()
    }
}

fn sampling<'a>(snapshot: &Snapshot, map: &'a Map, role: Role, earlier: &[Option<Sampling>]) -> Sampling<'a> {
    let defaults = &snapshot.scene.defaults;
    let same = earlier.iter().flatten().find(|other| (other.uv_set, other.transform) == (map.uv_set, map.transform));
    let (filter, wrap) = (map.filter.unwrap_or(defaults.filter), map.wrap.unwrap_or(defaults.wrap));
    let coordinates = same.map_or(role, |other| other.coordinates);
    let alike = earlier.iter().flatten().find(|other| {
        (other.coordinates, other.filter, other.wrap, other.texture.size())
            == (coordinates, filter, wrap, map.texture.size())
    });
    let taps = alike.map_or(role, |other| other.taps);
    Sampling { texture: &map.texture, uv_set: map.uv_set, transform: map.transform, filter, wrap, coordinates, taps }
}
