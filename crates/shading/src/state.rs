//! The shading state: which stages run for the pixels of one material, and with what settings.

use glam::{Affine2, Vec3};
use rastile_binning::Pass;
use rastile_scene::{
    AlphaMode, Filter, Map, Material, Shading, Texture, Topology, UvSet, Wrap,
    prepared::{AlphaClass, Draw, Snapshot},
    shader::SharedShader,
};

use crate::lighting::specular::{Highlight, SpecularModel};

/// Why pixels are being shaded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ShadingPass {
    Color,
    /// To find whether they are there at all.
    AlphaTest,
    /// For their depth and normal.
    Geometry,
}

/// What a map is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum TextureSlot {
    Diffuse,
    Specular,
    Emissive,
    Normal,
}

impl TextureSlot {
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
    pub(crate) coordinates_from: TextureSlot,
    /// The first map that reads the same texels with the same weights.
    pub(crate) taps_from: TextureSlot,
}

/// Parts whose keys are equal are shaded together.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct StateKey {
    material: usize,
    shading: Shading,
    topology: Topology,
    has_colors: bool,
    has_extras: bool,
    lacks_normals: bool,
}

impl StateKey {
    #[inline]
    pub(crate) fn of(draw: &Draw) -> Self {
        Self {
            material: std::ptr::from_ref(draw.material).addr(),
            shading: draw.shading,
            topology: draw.mesh.topology(),
            has_colors: draw.mesh.colors().is_some(),
            has_extras: draw.mesh.extras().is_some(),
            lacks_normals: draw.lacks_normals,
        }
    }
}

/// Where the lights are evaluated.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum LightingRate {
    Unlit,
    PerVertex,
    PerPixel,
}

pub(crate) struct ShadingState<'a> {
    pub(crate) key: StateKey,
    pub(crate) shading_pass: ShadingPass,
    pub(crate) material: &'a Material,
    pub(crate) shading: Shading,
    pub(crate) topology: Topology,
    pub(crate) shader: Option<&'a SharedShader>,
    pub(crate) alpha: AlphaMode,
    /// The alpha under which a transparent surface fails the alpha test, in a pass that does not blend.
    pub(crate) opaque_alpha: Option<f32>,
    /// Whether the emissive colour is added. Lines and points without normals have it, though they are unlit.
    pub(crate) emits: bool,
    pub(crate) has_eye_dome: bool,
    /// By [`TextureSlot`].
    pub(crate) maps: [Option<Sampling<'a>>; 4],
    pub(crate) lighting: LightingRate,
    /// Whether the material has highlights.
    pub(crate) glossy: bool,
    /// Whether the material's colours are the same everywhere and it is lit at the vertices, so that the whole colour
    /// can be found there.
    pub(crate) is_shaded_at_vertices: bool,
    pub(crate) specular_model: SpecularModel,
    pub(crate) has_colors: bool,
    pub(crate) has_extras: bool,
}

impl<'a> ShadingState<'a> {
    pub(crate) fn new(pass: &Pass, draw: &Draw<'a>, shading_pass: ShadingPass) -> Self {
        let snapshot = pass.snapshot;
        let opaque_alpha = pass.opaque_alpha().filter(|_| snapshot.alpha_class(draw) == AlphaClass::Transparent);
        let &Draw { material, shading, .. } = draw;
        let key = StateKey::of(draw);
        let shader = material.shader.as_ref().filter(|shader| {
            shading_pass == ShadingPass::Color
                || (shading_pass == ShadingPass::AlphaTest && (shader.needs().discard || opaque_alpha.is_some()))
        });
        let lighting = match shading {
            _ if shading_pass != ShadingPass::Color || shader.is_some() => LightingRate::Unlit,
            Shading::Unlit => LightingRate::Unlit,
            Shading::Gouraud => LightingRate::PerVertex,
            Shading::BlinnPhong | Shading::Phong | Shading::Flat => LightingRate::PerPixel,
        };
        let is_bare = draw.lacks_normals && shading_pass == ShadingPass::Color && shader.is_none();
        let emits = lighting != LightingRate::Unlit || (is_bare && material.shading != Some(Shading::Unlit));
        let glossy = lighting != LightingRate::Unlit && material.specular != Vec3::ZERO;
        let takes_normal_map = key.topology == Topology::Triangles
            && (shader.is_some() || matches!(shading, Shading::BlinnPhong | Shading::Phong));
        let shader_reads = shader.is_some_and(|shader| shader.needs().maps);
        let wanted = [
            (
                &material.diffuse_map,
                shader_reads
                    || shading_pass == ShadingPass::AlphaTest
                    || (shading_pass == ShadingPass::Color && shader.is_none()),
            ),
            (&material.specular_map, shader_reads || glossy),
            (&material.emissive_map, shader_reads || emits),
            (
                &material.normal_map,
                takes_normal_map
                    && (shader_reads || lighting == LightingRate::PerPixel || shading_pass == ShadingPass::Geometry),
            ),
        ];
        let mut maps: [Option<Sampling>; 4] = [None; 4];
        for (slot, (map, is_wanted)) in TextureSlot::ALL.into_iter().zip(wanted) {
            if let (Some(map), true) = (map, is_wanted) {
                maps[slot as usize] = Some(sampling(snapshot, map, slot, &maps));
            }
        }
        Self {
            key,
            shading_pass,
            material,
            shading,
            topology: key.topology,
            shader,
            alpha: snapshot.alpha_mode(material),
            opaque_alpha,
            emits,
            has_eye_dome: is_bare && snapshot.has_eye_dome && key.topology == Topology::Points,
            maps,
            lighting,
            glossy,
            is_shaded_at_vertices: lighting == LightingRate::PerVertex
                && !key.has_colors
                && maps.iter().all(Option::is_none),
            specular_model: match shading {
                _ if !glossy => SpecularModel::None,
                Shading::Phong => SpecularModel::Phong(Highlight::new(material.shininess)),
                _ => SpecularModel::Blinn(Highlight::new(material.shininess / 2.0)),
            },
            has_colors: key.has_colors && shading_pass != ShadingPass::Geometry,
            has_extras: key.has_extras,
        }
    }

    #[inline(always)]
    pub(crate) fn map(&self, slot: TextureSlot) -> Option<&Sampling<'a>> {
        self.maps[slot as usize].as_ref()
    }

    /// Whether pixels need their normals, and perhaps their positions.
    #[inline(always)]
    pub(crate) fn needs_normals(&self) -> bool {
        self.lighting == LightingRate::PerPixel || self.exposes_position()
    }

    /// Whether something other than the lights reads the pixels' positions.
    #[inline(always)]
    pub(crate) fn exposes_position(&self) -> bool {
        self.shader.is_some() || self.shading_pass == ShadingPass::Geometry || self.has_eye_dome
    }

    /// How many sums of light each vertex has: the whole colour, or the diffuse and any specular light.
    #[inline(always)]
    pub(crate) fn vertex_components(&self) -> usize {
        1 + usize::from(self.glossy && !self.is_shaded_at_vertices)
    }

    /// Whether a pixel's colour depends on nothing but its normal and how the lights arrive.
    pub(crate) fn is_plain(&self) -> bool {
        self.maps.iter().all(Option::is_none)
            && !self.glossy
            && !self.has_eye_dome
            && !self.has_colors
            && self.lighting != LightingRate::PerVertex
            && self.shader.is_none()
    }
}

fn sampling<'a>(snapshot: &Snapshot, map: &'a Map, slot: TextureSlot, earlier: &[Option<Sampling>]) -> Sampling<'a> {
    let defaults = &snapshot.scene.defaults;
    let same = earlier.iter().flatten().find(|other| (other.uv_set, other.transform) == (map.uv_set, map.transform));
    let (filter, wrap) = (map.filter.unwrap_or(defaults.filter), map.wrap.unwrap_or(defaults.wrap));
    let coordinates = same.map_or(slot, |other| other.coordinates_from);
    let alike = earlier.iter().flatten().find(|other| {
        (other.coordinates_from, other.filter, other.wrap, other.texture.size())
            == (coordinates, filter, wrap, map.texture.size())
    });
    let taps = alike.map_or(slot, |other| other.taps_from);
    Sampling {
        texture: &map.texture,
        uv_set: map.uv_set,
        transform: map.transform,
        filter,
        wrap,
        coordinates_from: coordinates,
        taps_from: taps,
    }
}
