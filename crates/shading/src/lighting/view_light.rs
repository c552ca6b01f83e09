//! One light, in the camera's view space.

use glam::{UVec2, Vec2, Vec3};
use rastile_math::{View, grid::TILE_SIZE, length};
use rastile_scene::{Light, LightKind};

use crate::{packet::Rays, shadow::face::TileShadowState};

/// One light, with its intensity in its colours.
#[derive(Clone, Copy)]
pub(crate) struct ViewLight {
    pub(crate) source: Emitter,
    pub(crate) color: Vec3,
    pub(crate) specular: Vec3,
    pub(crate) ambient: Vec3,
    pub(crate) has_ambient: bool,
    /// A position in the frame's list of shadows.
    pub(crate) shadow: Option<usize>,
}

#[derive(Clone, Copy)]
pub(crate) enum Emitter {
    /// The unit direction towards it.
    Directional(Vec3),
    Positional(Positional),
}

#[derive(Clone, Copy)]
pub(crate) struct Positional {
    pub(crate) position: Vec3,
    /// The constant, linear and quadratic terms, for distances in view units.
    pub(crate) attenuation: [f32; 3],
    /// One over the distance at which the light has faded out, or 0.
    pub(crate) over_range: f32,
    pub(crate) cone: Option<Cone>,
}

/// A spot light's share falls linearly with the [gap](super::specular::gap) between its axis and the direction to it.
#[derive(Clone, Copy)]
pub(crate) struct Cone {
    /// The unit direction back along the axis.
    pub(super) backward: Vec3,
    /// The chords of the inner and the outer half-angle, between unit directions.
    pub(super) chords: [f32; 2],
    pub(super) chord_gain: u16,
    /// The gap of the outer half-angle, with that gain.
    pub(super) outer_gap: f32,
    /// How much the share rises for each unit of that gap.
    pub(super) steepness: f32,
    /// The sine and cosine of the outer half-angle.
    outer: (f32, f32),
}

impl Cone {
    fn new(backward: Vec3, half_angles: [f32; 2]) -> Self {
        /// A cone whose two angles are equal still fades, over this much of the gap.
        const SHARPEST_EDGE: f32 = 5e-7;
        const MOST_CHORD_GAIN: u16 = 64;
        let half_chords = half_angles.map(|degrees| libm::sinf(degrees.to_radians() / 2.0));
        let chord_gain = (half_chords[1].recip() as u16).clamp(1, MOST_CHORD_GAIN);
        let [inner_gap, outer_gap] = half_chords.map(|half_chord| half_chord * half_chord);
        let squared_gain = f32::from(chord_gain * chord_gain);
        Self {
            backward,
            chords: half_chords.map(|half_chord| 2.0 * half_chord),
            chord_gain,
            outer_gap: outer_gap * squared_gain,
            steepness: ((outer_gap - inner_gap).max(SHARPEST_EDGE) * squared_gain).recip(),
            outer: libm::sincosf(half_angles[1].to_radians()),
        }
    }
}

impl ViewLight {
    pub(super) fn new(light: &Light, view: &View, shadow: Option<usize>) -> Self {
        let backward = -(view.rotation * light.direction().unwrap_or(Vec3::ZERO));
        let cone = match light.kind {
            LightKind::Spot { cone, .. } => Some(Cone::new(backward, cone)),
            _ => None,
        };
        let source = light.source().map_or(Emitter::Directional(backward), |(position, fading)| {
            let attenuation = [fading.constant, fading.linear * view.unit, fading.quadratic * view.unit * view.unit];
            Emitter::Positional(Positional {
                position: view.view_point(position),
                attenuation,
                over_range: view.unit / light.range,
                cone,
            })
        });
        let [color, specular, ambient] =
            [light.color, light.specular.unwrap_or(light.color), light.ambient].map(|color| color * light.intensity);
        Self { source, color, specular, ambient, has_ambient: ambient != Vec3::ZERO, shadow }
    }

    /// Whether any of the light may reach into a sphere. Outside its cone, a spot light adds exactly nothing.
    #[inline]
    pub(crate) fn may_light(&self, sphere: impl FnOnce() -> BoundingSphere) -> bool {
        /// Covers the rounding of the cone's cosine.
        const MARGIN: f32 = 2e-3;
        let Emitter::Positional(Positional { position, cone: Some(cone), .. }) = self.source else { return true };
        let sphere = sphere();
        let (to_light, (sine, cosine)) = (position - sphere.center, cone.outer);
        let (along, across) = (to_light.dot(cone.backward), length(to_light.cross(cone.backward)));
        across * cosine - along * sine < sphere.radius + MARGIN * length(to_light)
    }

    /// What is left of the light in full shadow.
    pub(crate) fn ambient_alone(&self) -> Self {
        Self { color: Vec3::ZERO, specular: Vec3::ZERO, ..*self }
    }

    /// The part of the light that a shadow can take away.
    pub(crate) fn direct_alone(&self) -> Self {
        Self { ambient: Vec3::ZERO, has_ambient: false, ..*self }
    }
}

/// A sphere in view space.
#[derive(Clone, Copy, Default)]
pub(crate) struct BoundingSphere {
    pub(super) center: Vec3,
    pub(super) radius: f32,
}

impl BoundingSphere {
    /// A sphere around what a tile shows between two distances.
    #[inline(always)]
    pub(crate) fn around(&TileRays { center, half_size, perspective }: &TileRays, [near, far]: [f32; 2]) -> Self {
        let (middle, half_depth) = (near.midpoint(far), (far - near) / 2.0);
        let (center, across) = match perspective {
            true => (center * middle, center.abs() * half_depth + half_size * far),
            false => (center, half_size),
        };
        Self { center: center.extend(middle), radius: length(across.extend(half_depth)) }
    }
}

/// The rectangle of rays through one tile.
#[derive(Clone, Copy, Default)]
pub(crate) struct TileRays {
    pub(super) center: Vec2,
    pub(super) half_size: Vec2,
    pub(super) perspective: bool,
}

impl TileRays {
    #[inline(always)]
    pub(crate) fn new(view: &View, rays: Rays, corner: UVec2) -> Self {
        const HALF: f32 = TILE_SIZE as f32 / 2.0;
        Self {
            center: rays.through(corner.as_vec2() + HALF),
            half_size: rays.per_pixel * HALF,
            perspective: view.lens.perspective,
        }
    }
}

/// One light's term in the sums.
#[derive(Clone, Copy)]
pub(crate) struct LightTerm {
    pub(crate) light: ViewLight,
    /// The number of the light's shadow, or `None` if nothing shadows it here.
    pub(crate) shadow: Option<usize>,
}

impl LightTerm {
    /// What is left of a light in a tile, given what each shadow does to the whole tile.
    #[inline]
    pub(crate) fn in_tile(light: &ViewLight, shadow_states: &[TileShadowState]) -> Option<Self> {
        match light.shadow.map_or(TileShadowState::Lit, |shadow| shadow_states[shadow]) {
            TileShadowState::Lit => Some(Self::unshadowed(*light)),
            TileShadowState::Partial => Some(Self { light: *light, shadow: light.shadow }),
            TileShadowState::Shadowed => light.has_ambient.then(|| Self::unshadowed(light.ambient_alone())),
        }
    }

    pub(crate) fn unshadowed(light: ViewLight) -> Self {
        Self { light, shadow: None }
    }
}
