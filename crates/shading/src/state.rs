//! The shading state: which stages run for the pixels of one material, and with what settings.

use glam::{Mat2, Vec2, Vec3};
use rastile_binning::Pass;
use rastile_scene::{
    AlphaMode, Map, Material, Shading, Topology,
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

/// What a map is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum TextureSlot {
    Diffuse,
    Specular,
    Emissive,
    Normal,
}

impl TextureSlot {
    const COUNT: usize = Self::Normal as usize + 1;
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
    maps: [Option<MapChannels>; TextureSlot::COUNT],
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
        let mut samplers = Vec::new();
        let maps = wanted.map(|(map, is_wanted)| {
            map.as_ref().filter(|_| is_wanted).map(|map| MapChannels::new(map, &snapshot.scene.defaults, &mut samplers))
        });
        let are_fractions = |color: Vec3| color.min_element() >= 0.0 && color.max_element() <= 1.0;
        let fits_fixed = key.has_unit_colors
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
    pub(crate) fn map(&self, slot: TextureSlot) -> Option<&MapChannels> {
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
            && self.lighting != LightingRate::PerVertex
            && self.shader.is_none()
    }
}

/// The directions of a map's own u and v among the mesh's, which its transform may turn and mirror.
fn axes_of(map: &Map) -> Mat2 {
    let along_u = map.transform.matrix2.inverse().x_axis.normalize_or(Vec2::X);
    Mat2::from_cols(along_u, along_u.perp() * map.transform.matrix2.determinant().signum())
}
