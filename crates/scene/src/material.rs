//! How surfaces look.

use std::sync::Arc;

use glam::Vec3;

use crate::{Filter, Map, MapRole, Physical, Texture, Wrap, shader::SharedShader};

/// How a surface looks. Its colours are linear. What is `None` comes from the scene's [`MaterialDefaults`].
///
/// ```text
/// albedo = diffuse · diffuse_map · vertex colour
/// gloss  = specular · specular_map
/// colour = emissive · emissive_map + scene.ambient · albedo
///        + Σ lights  attenuation · (light.ambient · albedo
///                                   + lit · (light.color · albedo · max(n·l, 0) + light.specular · gloss · highlight))
/// ```
///
/// With [`physical`](Self::physical), it follows glTF's model instead, and `specular` and `shininess` are not used.
#[derive(Clone, Debug)]
pub struct Material {
    /// The colour that is scattered in every direction.
    pub diffuse: Vec3,
    /// The colour of highlights.
    pub specular: Vec3,
    /// The colour that is given off with no light.
    pub emissive: Vec3,
    /// The exponent of highlights: the greater, the smaller they are.
    pub shininess: f32,
    /// Under 1, the surface is blended over what lies behind it. It throws a shadow where its alpha is 0.9 or more, and
    /// shows in depth, ids and normals where that is over 0.5.
    pub opacity: f32,
    /// Multiplies `diffuse`, and gives the alpha.
    pub diffuse_map: Option<Map>,
    /// Multiplies `specular`.
    pub specular_map: Option<Map>,
    /// Multiplies `emissive`.
    pub emissive_map: Option<Map>,
    /// Bends the normal. Red points along rising u, and green along rising v.
    pub normal_map: Option<Map>,
    /// Multiplies the normal map's slopes.
    pub normal_scale: f32,
    /// Makes the material physical, unless its `shading` asks for another model.
    pub physical: Option<Box<Physical>>,
    /// The lighting model.
    pub shading: Option<Shading>,
    /// Which faces are left out.
    pub cull: Option<Cull>,
    /// What the alpha of texels and vertices does.
    pub alpha: Option<AlphaMode>,
    /// Your own vertex and fragment stages, in place of the lighting model.
    pub shader: Option<SharedShader>,
}

impl Default for Material {
    /// Matt light grey.
    fn default() -> Self {
        Self {
            diffuse: Vec3::splat(0.8),
            specular: Vec3::ZERO,
            emissive: Vec3::ZERO,
            shininess: 32.0,
            opacity: 1.0,
            diffuse_map: None,
            specular_map: None,
            emissive_map: None,
            normal_map: None,
            normal_scale: 1.0,
            physical: None,
            shading: None,
            cull: None,
            alpha: None,
            shader: None,
        }
    }
}

impl Material {
    /// A matt colour.
    pub fn matt(diffuse: Vec3) -> Self {
        Self { diffuse, ..Self::default() }
    }

    /// A colour with white highlights, like plastic.
    pub fn glossy(diffuse: Vec3) -> Self {
        Self { diffuse, specular: Vec3::splat(0.4), shininess: 48.0, ..Self::default() }
    }

    /// A colour that ignores the lights.
    pub fn unlit(diffuse: Vec3) -> Self {
        Self { diffuse, shading: Some(Shading::Unlit), ..Self::default() }
    }

    /// A matt picture.
    pub fn textured(texture: impl Into<Arc<Texture>>) -> Self {
        Self { diffuse: Vec3::ONE, diffuse_map: Some(Map::new(texture)), ..Self::default() }
    }

    /// A physical material with this base colour.
    pub fn physical(base_color: Vec3, physical: Physical) -> Self {
        let (specular, shininess) = physical.highlight();
        Self { diffuse: base_color, specular, shininess, physical: Some(physical.into()), ..Self::default() }
    }

    /// The material itself if it is physical, and otherwise the dielectric that looks most like it.
    #[must_use]
    pub fn to_physical(&self) -> Self {
        /// Even matt surfaces reflect a little, but no dielectric reflects over twice as much as glass.
        const STRENGTHS: [f32; 2] = [1.0, 2.0];
        const MATT_ROUGHNESS: f32 = 0.55;
        let dielectric = || {
            let (plain, is_matt) = (Physical::default(), self.specular == Vec3::ZERO);
            let strength = self.specular * Physical::reflectance_of(self.shininess) / plain.dielectric_reflectance();
            let peak = strength.max_element();
            Box::new(Physical {
                roughness: if is_matt { MATT_ROUGHNESS } else { Physical::roughness_of(self.shininess) },
                specular_color: if peak > 0.0 {
                    strength / peak * peak.clamp(STRENGTHS[0], STRENGTHS[1])
                } else {
                    Vec3::ONE
                },
                maps: self.specular_map.iter().map(|map| (MapRole::SpecularColor, map.clone())).collect(),
                ..plain
            })
        };
        Self { physical: self.physical.clone().or_else(|| Some(dielectric())), ..self.clone() }
    }

    /// Makes the mip levels of the material's maps now. The first frame that draws them does so otherwise.
    pub fn prepare(&self) {
        Texture::store_together(self.textures());
    }

    /// The maps' textures, in the order in which they are stored together.
    pub(crate) fn textures(&self) -> impl Iterator<Item = &Texture> {
        self.maps().map(|(_, map)| &*map.texture)
    }

    /// Whether it shows nothing but shadows on what lies behind it, as an invisible floor does.
    pub fn is_shadow_catcher(&self) -> bool {
        self.shader.as_ref().map(|shader| shader.needs()).is_some_and(|needs| needs.only_in_shadow || needs.overlay)
    }

    /// Every map that the material has, and what it is for.
    pub fn maps(&self) -> impl Iterator<Item = (MapRole, &Map)> {
        let own = [&self.diffuse_map, &self.normal_map, &self.specular_map, &self.emissive_map];
        let own = MapRole::COMMON.into_iter().zip(own).filter_map(|(role, map)| Some((role, map.as_ref()?)));
        let physical = self.physical.iter().flat_map(|physical| &physical.maps).map(|(&role, map)| (role, map));
        own.chain(physical.filter(|(role, _)| !MapRole::COMMON.contains(role)))
    }

    /// Every map that the material has.
    pub fn maps_mut(&mut self) -> impl Iterator<Item = &mut Map> {
        let own = [&mut self.diffuse_map, &mut self.specular_map, &mut self.emissive_map, &mut self.normal_map];
        own.into_iter().flatten().chain(self.physical.iter_mut().flat_map(|physical| physical.maps.values_mut()))
    }

    /// Gives the material a map. One that only physical materials have is dropped if this is none.
    pub fn set_map(&mut self, role: MapRole, map: Map) {
        match (role, &mut self.physical) {
            (MapRole::Diffuse, _) => self.diffuse_map = Some(map),
            (MapRole::Normal, _) => self.normal_map = Some(map),
            (MapRole::Specular, _) => self.specular_map = Some(map),
            (MapRole::Emissive, _) => self.emissive_map = Some(map),
            (_, Some(physical)) => _ = physical.maps.insert(role, map),
            (_, None) => {}
        }
    }

    /// The map whose coordinates give the tangents: the normal map, or else the clearcoat's.
    #[inline]
    pub fn tangent_map(&self) -> Option<&Map> {
        self.normal_map.as_ref().or_else(|| self.physical.as_ref()?.maps.get(&MapRole::ClearcoatNormal))
    }
}

/// What a scene's materials use where they do not say.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct MaterialDefaults {
    /// See [`Material::shading`].
    pub shading: Shading,
    /// See [`Material::cull`].
    pub cull: Cull,
    /// See [`Material::alpha`].
    pub alpha: AlphaMode,
    /// See [`Map::filter`].
    pub filter: Filter,
    /// See [`Map::wrap`].
    pub wrap: [Wrap; 2],
}

/// A lighting model.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Shading {
    /// At each pixel, with highlights where the normal is halfway between the light and the eye.
    #[default]
    BlinnPhong,
    /// At each pixel, with highlights where the light's reflection meets the eye.
    Phong,
    /// Blinn-Phong at each vertex, with no normal map.
    Gouraud,
    /// With each triangle's own normal, and no normal map: physical if the material is, and otherwise Blinn-Phong.
    Flat,
    /// The albedo alone.
    Unlit,
}

/// Which faces the camera leaves out. Front faces wind counter-clockwise. Both faces always throw shadows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Cull {
    /// Both are drawn.
    #[default]
    None,
    /// Back faces are left out.
    Back,
    /// Front faces are left out.
    Front,
}

/// What alpha does. A surface's alpha is its diffuse map's times its vertices'.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum AlphaMode {
    /// Alpha is ignored, and the surface hides what is behind it.
    Opaque,
    /// The alpha test: where alpha is under this cutoff the surface has a hole, and so has its shadow.
    Mask(f32),
    /// Alpha multiplies the opacity, and the surface is blended over what is behind it.
    Blend,
}

impl Default for AlphaMode {
    fn default() -> Self {
        Self::Mask(0.5)
    }
}
