//! Physical materials: glTF's metallic-roughness model, and the layers that its extensions add.

use std::collections::BTreeMap;

use glam::Vec3;

use crate::{Map, MapRole};

/// What makes a [`Material`](crate::Material) physical. Its base colour is the material's `diffuse`.
///
/// Each property is glTF's of the same name. One that is left at its default costs nothing to draw.
#[derive(Clone, Debug)]
pub struct Physical {
    /// From 0 for a dielectric, such as plastic or glass, to 1 for a metal.
    pub metallic: f32,
    /// From 0 for a mirror to 1 for chalk.
    pub roughness: f32,
    /// How much of the occlusion map applies.
    pub occlusion_strength: f32,
    /// The index of refraction, which also sets how much a dielectric reflects.
    pub ior: f32,
    /// Multiplies a dielectric's reflection at every angle.
    pub specular: f32,
    /// Multiplies a dielectric's reflection head on.
    pub specular_color: Vec3,
    /// For the specular-glossiness workflow: the reflection head on, in place of `metallic`, `ior` and both of the above.
    pub reflectance: Option<Vec3>,
    /// How much clear varnish lies over the surface, from 0 to 1.
    pub clearcoat: f32,
    /// The varnish's roughness.
    pub clearcoat_roughness: f32,
    /// Multiplies the slopes of the varnish's normal map.
    pub clearcoat_normal_scale: f32,
    /// The colour of the fuzz on cloth. Black means none.
    pub sheen_color: Vec3,
    /// The fuzz's roughness.
    pub sheen_roughness: f32,
    /// The share of a dielectric's diffuse light that passes through instead, as through glass.
    pub transmission: f32,
    /// How far that light travels inside, in the mesh's units. At 0 the surface is a thin sheet, and bends no light.
    pub thickness: f32,
    /// What white light becomes after `attenuation_distance` inside.
    pub attenuation_color: Vec3,
    /// That distance, in the world's units.
    pub attenuation_distance: f32,
    /// The maps that multiply these properties. The first four roles are the material's own, and are not read here.
    pub maps: BTreeMap<MapRole, Map>,
}

impl Default for Physical {
    /// Satin plastic.
    fn default() -> Self {
        Self {
            metallic: 0.0,
            roughness: 0.5,
            occlusion_strength: 1.0,
            ior: 1.5,
            specular: 1.0,
            specular_color: Vec3::ONE,
            reflectance: None,
            clearcoat: 0.0,
            clearcoat_roughness: 0.0,
            clearcoat_normal_scale: 1.0,
            sheen_color: Vec3::ZERO,
            sheen_roughness: 0.0,
            transmission: 0.0,
            thickness: 0.0,
            attenuation_color: Vec3::ONE,
            attenuation_distance: f32::INFINITY,
            maps: BTreeMap::new(),
        }
    }
}

impl Physical {
    /// What a dielectric reflects head on, before `specular` and `specular_color`.
    #[inline]
    pub fn dielectric_reflectance(&self) -> f32 {
        let ratio = (self.ior - 1.0) / (self.ior + 1.0);
        ratio * ratio
    }

    /// The roughness whose highlight is as wide as a Blinn-Phong one: α² = 2 / (shininess + 2), with α the square of
    /// the roughness (Walter et al. 2007).
    pub fn roughness_of(shininess: f32) -> f32 {
        (2.0 / (shininess.max(0.0) + 2.0)).sqrt().sqrt()
    }

    /// How much of all light a Blinn-Phong highlight reflects, for each unit of its peak.
    pub fn reflectance_of(shininess: f32) -> f32 {
        8.0 / (shininess.max(0.0) + 8.0)
    }

    /// The specular colour and the shininess that stand in for this surface under the other lighting models.
    pub fn highlight(&self) -> (Vec3, f32) {
        /// A lower exponent ends its highlight in a hard edge, and a higher one aliases.
        const EXPONENTS: [f32; 2] = [4.0, 512.0];
        const BRIGHTEST: f32 = 0.7;
        let alpha = self.roughness * self.roughness;
        let shininess = (2.0 / (alpha * alpha) - 2.0).clamp(EXPONENTS[0], EXPONENTS[1]);
        (Vec3::splat((self.dielectric_reflectance() / Self::reflectance_of(shininess)).min(BRIGHTEST)), shininess)
    }
}
