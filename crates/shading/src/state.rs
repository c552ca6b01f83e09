//! The shading state: which stages run for the pixels of one material, and with what settings.

use glam::{Mat2, Vec2, Vec3};
use rastile_binning::Pass;
use rastile_scene::{
    AlphaMode, Map, MapRole, Material, Physical, Shading, ToneMapping, Topology,
    prepared::{AlphaClass, Draw},
    shader::SharedShader,
};

use crate::{
    lighting::specular::{Highlight, SpecularModel},
    texture::settings::{MapChannels, Sampler},
};

/// Why pixels are being shaded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ShadingPass {
    Color,
    /// To find whether they are there at all.
    AlphaTest,
    /// For their depth and normal.
    Geometry,
}

/// Parts whose keys are equal are shaded together.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct StateKey {
    material: usize,
    shading: Shading,
    topology: Topology,
    has_colors: bool,
    /// Whether the vertices' colours lie between 0 and 1.
    has_unit_colors: bool,
    has_extras: bool,
    lacks_normals: bool,
    /// For glass, the bits of the factor by which the part enlarges its mesh, and so its thickness.
    scale: u32,
}

impl StateKey {
    #[inline]
    pub(crate) fn of(draw: &Draw) -> Self {
        let [least, greatest] = draw.mesh.color_range();
        Self {
            has_unit_colors: least.min_element() >= 0.0 && greatest.max_element() <= 1.0,
            material: std::ptr::from_ref(draw.material).addr(),
            shading: draw.shading,
            topology: draw.mesh.topology(),
            has_colors: draw.mesh.colors().is_some(),
            has_extras: draw.mesh.extras().is_some(),
            lacks_normals: draw.lacks_normals,
            scale: draw.glass().map_or(0, |_| libm::cbrtf(draw.world_from_mesh.matrix3.determinant().abs()).to_bits()),
        }
    }
}

/// Where the lights are evaluated.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum LightingRate {
    Unlit,
    PerVertex,
    PerPixel,
    /// At each pixel too, by glTF's model.
    Physical,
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
    /// The physical properties, which a user's shader may read too.
    pub(crate) physical: Option<&'a Physical>,
    /// Whether the environment or ambient occlusion changes the pixels' light.
    pub(crate) has_surroundings: bool,
    /// Whether ambient occlusion applies. It is found for the nearest opaque surface, so it never does to one that blends.
    pub(crate) is_occluded: bool,
    /// Whether exposure and tone mapping apply.
    pub(crate) is_tone_mapped: bool,
    /// By [`MapRole`].
    maps: [Option<MapChannels>; MapRole::COUNT],
    pub(crate) samplers: Vec<Sampler<'a>>,
    /// Takes the normal map's red and green to steps along the tangent and across it.
    pub(crate) normal_axes: Mat2,
    pub(crate) lighting: LightingRate,
    /// Whether the material has highlights.
    pub(crate) glossy: bool,
    /// Whether the material's colours and highlights are in the range that 16 bits can hold.
    pub(crate) fits_fixed: bool,
    pub(crate) highlight: Highlight,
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
            _ if draw.physical().is_some() => LightingRate::Physical,
            Shading::Unlit => LightingRate::Unlit,
            Shading::Gouraud => LightingRate::PerVertex,
            Shading::BlinnPhong | Shading::Phong | Shading::Flat => LightingRate::PerPixel,
        };
        let is_bare = draw.lacks_normals && shading_pass == ShadingPass::Color && shader.is_none();
        let emits = lighting != LightingRate::Unlit || (is_bare && material.shading != Some(Shading::Unlit));
        let glossy =
            matches!(lighting, LightingRate::PerPixel | LightingRate::PerVertex) && material.specular != Vec3::ZERO;
        let takes_normal_map = key.topology == Topology::Triangles
            && (shader.is_some() || matches!(shading, Shading::BlinnPhong | Shading::Phong));
        let shader_reads = shader.is_some_and(|shader| shader.needs().maps);
        let is_physical = lighting == LightingRate::Physical;
        let bends_normals = takes_normal_map
            && (shader_reads
                || is_physical
                || lighting == LightingRate::PerPixel
                || shading_pass == ShadingPass::Geometry);
        let is_wanted = |role: MapRole| match role {
            MapRole::Diffuse => {
                shader_reads
                    || shading_pass == ShadingPass::AlphaTest
                    || (shading_pass == ShadingPass::Color && shader.is_none())
            }
            MapRole::Normal => bends_normals,
            MapRole::Specular => shader_reads || glossy,
            MapRole::Emissive => shader_reads || emits,
            MapRole::Metallic | MapRole::Roughness | MapRole::Glossiness | MapRole::Occlusion => {
                shader_reads || is_physical
            }
            MapRole::ClearcoatNormal => is_physical && bends_normals,
            _ => is_physical,
        };
        let (mut samplers, mut maps) = (Vec::new(), [None; MapRole::COUNT]);
        for (role, map) in material.maps().filter(|&(role, _)| is_wanted(role)) {
            maps[role as usize] = Some(MapChannels::new(map, &snapshot.scene.defaults, &mut samplers));
        }
        let scene = snapshot.scene;
        let reads_surroundings = lighting != LightingRate::Unlit
            || (shading_pass == ShadingPass::Color && shader.is_some_and(|shader| shader.needs().surroundings));
        let is_occluded = reads_surroundings
            && scene.ambient_occlusion
            && draw.glass().is_none()
            && snapshot.alpha_class(draw) != AlphaClass::Transparent;
        let has_surroundings = is_occluded || (reads_surroundings && scene.environment.is_some());
        let is_lit = lighting != LightingRate::Unlit || shader.is_some_and(|shader| !shader.needs().overlay);
        let is_tone_mapped = shading_pass == ShadingPass::Color
            && (scene.tone_mapping == ToneMapping::Aces
                || is_lit && (scene.tone_mapping != ToneMapping::None || scene.exposure != 1.0));
        let are_fractions = |color: Vec3| color.min_element() >= 0.0 && color.max_element() <= 1.0;
        let fits_fixed = key.has_unit_colors
            && !(is_physical || has_surroundings || is_tone_mapped)
            && are_fractions(material.diffuse)
            && are_fractions(material.emissive)
            && (!glossy
                || (material.specular.min_element() >= 0.0 && Highlight::FIXED_RANGE.contains(&material.shininess)));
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
            physical: material.physical.as_deref(),
            has_surroundings,
            is_occluded,
            is_tone_mapped,
            maps,
            samplers,
            normal_axes: material
                .normal_map
                .as_ref()
                .map_or(Mat2::IDENTITY, |map| axes_of(map) * material.normal_scale),
            fits_fixed,
            highlight: if glossy { Highlight::new(material.shininess) } else { Highlight::default() },
            lighting,
            glossy,
            specular_model: match shading {
                _ if !glossy => SpecularModel::None,
                Shading::Phong => SpecularModel::Phong,
                _ => SpecularModel::Blinn,
            },
            has_colors: key.has_colors && shading_pass != ShadingPass::Geometry,
            has_extras: key.has_extras,
        }
    }

    #[inline(always)]
    pub(crate) fn map(&self, role: MapRole) -> Option<&MapChannels> {
        self.maps[role as usize].as_ref()
    }

    /// The normal map or else the clearcoat's, which need tangents.
    #[inline(always)]
    pub(crate) fn tangent_map(&self) -> Option<&MapChannels> {
        self.map(MapRole::Normal).or(self.map(MapRole::ClearcoatNormal))
    }

    /// For glass, the factor by which its part enlarges the mesh.
    #[inline(always)]
    pub(crate) fn scale(&self) -> f32 {
        f32::from_bits(self.key.scale)
    }

    /// Whether pixels need their normals, and perhaps their positions.
    #[inline(always)]
    pub(crate) fn needs_normals(&self) -> bool {
        matches!(self.lighting, LightingRate::PerPixel | LightingRate::Physical)
            || self.has_surroundings
            || self.exposes_position()
    }

    /// Whether something other than the lights reads the pixels' positions.
    #[inline(always)]
    pub(crate) fn exposes_position(&self) -> bool {
        self.shader.is_some()
            || self.shading_pass == ShadingPass::Geometry
            || self.has_eye_dome
            || self.is_occluded
            || self.key.scale != 0
    }

    /// How many components a sum of light has at a vertex. Diffuse and specular light are kept apart if either is still
    /// to be multiplied by a colour.
    #[inline(always)]
    pub(crate) fn vertex_components(&self) -> usize {
        1 + usize::from(self.glossy && (self.has_colors || !self.samplers.is_empty()))
    }

    /// Whether a pixel's colour depends on nothing but its normal and how the lights arrive.
    pub(crate) fn is_plain(&self) -> bool {
        self.samplers.is_empty()
            && !self.glossy
            && !self.has_eye_dome
            && !self.has_colors
            && !self.has_surroundings
            && matches!(self.lighting, LightingRate::Unlit | LightingRate::PerPixel)
            && self.shader.is_none()
    }
}

/// The directions of a map's own u and v among the mesh's, which its transform may turn and mirror.
pub(crate) fn axes_of(map: &Map) -> Mat2 {
    let along_u = map.transform.matrix2.inverse().x_axis.normalize_or(Vec2::X);
    Mat2::from_cols(along_u, along_u.perp() * map.transform.matrix2.determinant().signum())
}
