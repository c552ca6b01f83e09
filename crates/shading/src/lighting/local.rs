//! The lights as one batch sees them.
//!
//! All of a batch lies in one small sphere, whatever triangles it shows. Measured from the sphere's centre, the way to a
//! light is nearly the same at every pixel, so its length and its attenuation are short polynomials, and all of it fits 16
//! bits. How large the sphere looks from the light, its *spread*, bounds their error to about one 8-bit level. Where any
//! bound fails, the batch is lit in floats.

use glam::{Vec3, Vec4, vec4};
use rastile_math::length;
use rastile_scene::Material;

use super::{
    lights::Lights,
    precision::{MOST_SPREAD, UNIT_ERROR},
    specular::{Highlight, SpecularModel},
    view_light::{BoundingSphere, Cone, Emitter, LightTerm, Positional, TileRays, ViewLight},
};

/// Sums are divided by their bound, the *headroom*. Up to this, a 16-bit step of theirs is under the darkest 8-bit level.
const MOST_HEADROOM: f32 = 8.0;
/// The error that the edge of a cone may add to a light's share.
const MOST_CONE_ERROR: f32 = 0.01;
/// The rounding of a 16-bit chord, which a narrow cone's gain magnifies.
const CHORD_ROUNDING: f32 = 8e-5;

/// One light. At a pixel that lies at `offset` in the sphere, the way to it is `way − spread · offset`.
#[derive(Clone, Copy)]
pub(crate) struct LocalLight {
    pub(super) way: Vec3,
    /// `None` for a directional light.
    pub(super) spread: Option<f32>,
    /// In floats: the three terms of the attenuation, and one over the range. In 16 bits: the attenuation over its peak,
    /// as a quadratic in the stretch.
    pub(super) falloff: [f32; 4],
    /// The cone, if its edge may cross the batch.
    pub(super) cone: Option<Cone>,
    /// Takes the sum of the directions to the light and to the eye to about a quarter of the unit length.
    pub(super) halfway_scale: f32,
    /// Each is multiplied by the material's colour. In 16 bits it has the attenuation's peak in it too.
    pub(super) color: Vec3,
    pub(super) specular: Vec3,
    pub(super) ambient: Option<Vec3>,
    pub(super) shadow: Option<usize>,
}

#[derive(Default)]
pub(crate) struct LocalLights {
    pub(super) list: Vec<LocalLight>,
    pub(super) ambient: Vec3,
    /// Pixels' offsets are measured from its centre, in radii.
    pub(super) sphere: BoundingSphere,
    /// Takes a ray to a direction to the eye of about half length. Its z is for the ray's own, which is 1.
    pub(super) to_eye_from_ray: Vec3,
    /// What the sums of light are divided by.
    pub(crate) headroom: u16,
    pub(super) over_headroom: f32,
    /// Whether these are the 16-bit lights of all of a group's pixels in a tile, so that no batch needs its own.
    pub(crate) serve_whole_tile: bool,
}

impl LocalLights {
    /// For floats, which need no sphere and no headroom.
    #[inline]
    pub(crate) fn set_exact(&mut self, ambient: Vec3, terms: &[LightTerm], material: &Material, perspective: bool) {
        self.list.clear();
        self.list.extend(terms.iter().map(|term| LocalLight::exact(term, material)));
        self.ambient = ambient * material.diffuse;
        self.sphere = BoundingSphere { center: Vec3::ZERO, radius: 1.0 };
        self.to_eye_from_ray = if perspective { Vec3::NEG_ONE } else { Vec3::NEG_Z };
        (self.headroom, self.over_headroom) = (1, 1.0);
    }

    /// For 16 bits, and for pixels of a tile that lie between two distances. Returns whether every bound holds.
    #[inline]
    pub(crate) fn try_fixed(
        &mut self,
        lights: &Lights,
        terms: &[LightTerm],
        (material, model): (&Material, SpecularModel),
        tile: &TileRays,
        distances: [f32; 2],
    ) -> bool {
        let center_ray = if tile.perspective { tile.center.extend(1.0) } else { Vec3::Z };
        let over_length = length(center_ray).recip();
        let eye_spread = if tile.perspective { length(tile.half_size.extend(0.0)) * over_length } else { 0.0 };
        self.to_eye_from_ray = if tile.perspective { Vec3::NEG_ONE } else { Vec3::NEG_Z } * (over_length / 2.0);
        self.sphere = BoundingSphere::around(tile, distances);
        self.ambient = lights.ambient * material.diffuse;
        self.list.clear();

        // Directional lights count even in full shadow, so that a floor is rounded alike in all its tiles.
        let mut peaks =
            [lights.directional_peaks[0] * material.diffuse, lights.directional_peaks[1] * material.specular];
        let mut holds = model == SpecularModel::None || eye_spread < MOST_SPREAD;
        for term in terms {
            let mut light = LocalLight::exact(term, material);
            if let Emitter::Positional(source) = &term.light.source {
                match light.fit(source, self.sphere) {
                    Fit::Dark => continue,
                    Fit::TooNear => return false,
                    Fit::Bounded => {}
                }
                peaks = [peaks[0] + light.color + light.ambient.unwrap_or_default(), peaks[1] + light.specular];
            }
            if model == SpecularModel::Blinn {
                let length = length(2.0 * light.way - center_ray * over_length);
                light.halfway_scale = 0.5 / length;
                holds &=
                    light.halfway_scale < 1.0 && 2.0 * light.spread.unwrap_or(0.0) + eye_spread < MOST_SPREAD * length;
            }
            self.list.push(light);
        }
        let peak = peaks[0].max(peaks[1]).max_element();
        self.headroom = (peak.ceil() as u16).max(1);
        self.over_headroom = f32::from(self.headroom).recip();
        holds && peak <= MOST_HEADROOM
    }

    /// Whether a flat surface's light at a block's centre can stand for all of the block. Parallel rays give it the same
    /// diffuse light everywhere, so only highlights change, as the direction to the eye turns by up to `turn`.
    #[inline]
    pub(crate) fn are_even_over(&self, turn: f32, model: SpecularModel, highlight: Highlight) -> bool {
        /// Over a radian, a highlight changes by at most this many 8-bit levels, times √(its peak · the shininess).
        const STEEPEST: f32 = 120.0;
        const MOST_ERROR: f32 = 0.75;
        let error = |light: &LocalLight| {
            let turn = if model == SpecularModel::Blinn { turn * 2.0 * light.halfway_scale } else { turn };
            STEEPEST * turn * (light.specular.max_element() * highlight.shininess).sqrt()
        };
        self.list.iter().all(|light| light.spread.is_none()) && self.list.iter().map(error).sum::<f32>() <= MOST_ERROR
    }
}

/// What a light that has a position does to a sphere.
enum Fit {
    Dark,
    Bounded,
    /// It changes too much over the sphere for 16 bits.
    TooNear,
}

impl LocalLight {
    #[inline(always)]
    fn exact(&LightTerm { ref light, shadow }: &LightTerm, material: &Material) -> Self {
        Self {
            color: light.color * material.diffuse,
            specular: light.specular * material.specular,
            ambient: light.has_ambient.then_some(light.ambient * material.diffuse),
            shadow,
            ..Self::colorless(light)
        }
    }

    /// Where a light is and how it fades, in floats.
    #[inline(always)]
    pub(super) fn colorless(light: &ViewLight) -> Self {
        let (way, spread, falloff, cone) = match light.source {
            Emitter::Directional(direction) => (direction / 2.0, None, [0.0; 4], None),
            Emitter::Positional(Positional {
                position,
                attenuation: [constant, linear, quadratic],
                over_range,
                cone,
            }) => (position, Some(1.0), [constant, linear, quadratic, over_range], cone),
        };
        let (color, specular) = (Vec3::ZERO, Vec3::ZERO);
        Self { way, spread, falloff, cone, halfway_scale: 1.0, color, specular, ambient: None, shadow: None }
    }

    /// Measures the light from a sphere's centre, at such a scale that the way to it has about half length.
    #[inline(always)]
    fn fit(&mut self, source: &Positional, sphere: BoundingSphere) -> Fit {
        /// The attenuation is fitted over at least this spread, so that rounding does not swamp its differences.
        const LEAST_FITTED_SPREAD: f32 = 0.02;
        let to_light = source.position - sphere.center;
        let distance = length(to_light);
        let (direction, spread) = (to_light / distance, sphere.radius / distance);
        if (distance - sphere.radius) * source.over_range >= 1.0 {
            return Fit::Dark;
        }
        if spread >= MOST_SPREAD || spread.is_nan() || source.over_range > 0.0 {
            return Fit::TooNear;
        }
        if let Some(cone) = &source.cone {
            // No direction in the sphere is farther than this chord from the centre's.
            let (chord, slack) = (length(direction - cone.backward), 1.01 * spread);
            if chord - slack > cone.chords[1] {
                return Fit::Dark;
            }
            self.cone = source.cone.filter(|_| chord + slack > cone.chords[0]);
            let rounding = (CHORD_ROUNDING * f32::from(cone.chord_gain)).max(UNIT_ERROR / 8.0);
            let error = (UNIT_ERROR * (spread / MOST_SPREAD).powi(2)).max(rounding) * cone.steepness;
            if self.cone.is_some() && error > MOST_CONE_ERROR {
                return Fit::TooNear;
            }
        }
        // The parabola goes through the stretches −step, 0 and step. The fourth is the nearest point's, with a margin.
        let (step, [constant, linear, quadratic]) = (spread.max(LEAST_FITTED_SPREAD), source.attenuation);
        let distances = distance / (1.0 + vec4(-step, 0.0, step, 1.03 * step / (1.0 - step)));
        let attenuations = Vec4::ONE / (constant + distances * (linear + distances * quadratic));
        let [farther, middle, nearer, _] = (attenuations / attenuations.w).to_array();
        self.falloff =
            [middle, (nearer - farther) / (4.0 * step), (nearer.midpoint(farther) - middle) / (2.0 * step * step), 0.0];
        (self.way, self.spread) = (direction / 2.0, Some(spread / 2.0));
        (self.color, self.specular) = (self.color * attenuations.w, self.specular * attenuations.w);
        self.ambient = self.ambient.map(|ambient| ambient * attenuations.w);
        Fit::Bounded
    }
}
