//! Lights and their shadows.

use glam::{Quat, Vec3};
use rastile_math::grid::MAX_SIDE;

/// A light. Its colours are linear.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Light {
    /// Its type, position and direction.
    pub kind: LightKind,
    /// Its diffuse colour, which surfaces scatter.
    pub color: Vec3,
    /// The colour of its highlights. `None` is the same as `color`.
    pub specular: Option<Vec3>,
    /// Its ambient colour, which it adds in shadow too, and whichever way a surface faces.
    pub ambient: Vec3,
    /// Multiplies all three colours.
    pub intensity: f32,
    /// A point or spot light fades out at this distance, as glTF's do: it is multiplied by 1 − (d / range)⁴.
    pub range: f32,
    /// Its shadow map, if it throws shadows.
    pub shadow: Option<Shadow>,
}

/// Where a light is and where it shines.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LightKind {
    /// Parallel rays, like the sun's.
    Directional {
        /// The way that the light travels, of any length.
        direction: Vec3,
    },
    /// Rays in every direction from a point.
    Point {
        /// The point.
        position: Vec3,
        /// How the light fades with distance.
        attenuation: Attenuation,
    },
    /// A cone of rays from a point.
    Spot {
        /// The point.
        position: Vec3,
        /// The cone's axis, of any length.
        direction: Vec3,
        /// How the light fades with distance.
        attenuation: Attenuation,
        /// The half-angles in degrees at which the light begins to fade and is gone.
        cone: [f32; 2],
    },
}

/// At distance d, a light is divided by `constant + linear · d + quadratic · d²`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Attenuation {
    /// The term that is the same everywhere.
    pub constant: f32,
    /// The factor of the distance.
    pub linear: f32,
    /// The factor of the distance squared.
    pub quadratic: f32,
}

impl Attenuation {
    /// No fading.
    pub const NONE: Self = Self { constant: 1.0, linear: 0.0, quadratic: 0.0 };
}

/// A light's shadow map.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shadow {
    /// Texels a side, up to 16,384, of a map that covers the whole scene. A point light has six such maps. With
    /// [`AUTOMATIC`](Self::AUTOMATIC), the default, maps are fitted to what the camera sees, and are sharp at any scale.
    pub size: u32,
    /// How the edges of shadows look.
    pub filter: ShadowFilter,
}

impl Shadow {
    /// The `size` that leaves the choice of maps to the renderer.
    pub const AUTOMATIC: u32 = 0;
}

impl Default for Shadow {
    fn default() -> Self {
        Self { size: Self::AUTOMATIC, filter: ShadowFilter::Soft }
    }
}

/// How a shadow map is read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ShadowFilter {
    /// One texel of the map is compared with the surface's depth.
    Hard,
    /// Percentage-closer filtering (PCF): 4×4 texels are compared, and the results are averaged with weights.
    #[default]
    Soft,
}

/// A light that cannot exist.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum LightError {
    /// A position or colour holds a NaN or an infinity.
    #[error("a light's position, colours and intensity must be finite")]
    NotFinite,
    /// The direction is zero or not finite.
    #[error("a light's direction must be finite and not zero")]
    Direction,
    /// The light would be infinite or negative somewhere.
    #[error("a light's attenuation needs a positive term and no negative one")]
    Attenuation,
    /// The range is not positive.
    #[error("a light's range must be over 0")]
    Range,
    /// The angles are out of order or range.
    #[error(
        "a spot light's cone needs 0 <= inner <= outer <= 180 degrees and outer > 0, and outer < 90 to throw a shadow"
    )]
    Cone,
    /// The map is too large.
    #[error("a shadow map's size must be from 1 to {MAX_SIDE}")]
    ShadowSize,
}

impl Light {
    fn white(kind: LightKind) -> Self {
        Self {
            kind,
            color: Vec3::ONE,
            specular: None,
            ambient: Vec3::ZERO,
            intensity: 1.0,
            range: f32::INFINITY,
            shadow: None,
        }
    }

    /// White parallel rays that travel in `direction`.
    pub fn directional(direction: Vec3) -> Self {
        Self::white(LightKind::Directional { direction })
    }

    /// A white point light that does not fade.
    pub fn point(position: Vec3) -> Self {
        Self::white(LightKind::Point { position, attenuation: Attenuation::NONE })
    }

    /// A white spot light that fades between the half-angles `cone`, in degrees, and not with distance.
    pub fn spot(position: Vec3, direction: Vec3, cone: [f32; 2]) -> Self {
        Self::white(LightKind::Spot { position, direction, attenuation: Attenuation::NONE, cone })
    }

    /// The same light with a soft shadow.
    #[must_use]
    pub fn with_shadow(self) -> Self {
        Self { shadow: Some(Shadow::default()), ..self }
    }

    /// The same light after it has turned counter-clockwise about the line along `axis` through `pivot`.
    #[must_use]
    pub fn orbited(mut self, pivot: Vec3, axis: Vec3, degrees: f32) -> Self {
        if degrees == 0.0 {
            return self;
        }
        let turn = Quat::from_axis_angle(axis.normalize_or(Vec3::Y), degrees.to_radians());
        if let LightKind::Point { position, .. } | LightKind::Spot { position, .. } = &mut self.kind {
            *position = pivot + turn * (*position - pivot);
        }
        if let LightKind::Directional { direction } | LightKind::Spot { direction, .. } = &mut self.kind {
            *direction = turn * *direction;
        }
        self
    }

    /// Where the light is, and how it fades, unless it is directional.
    pub fn source(&self) -> Option<(Vec3, Attenuation)> {
        match self.kind {
            LightKind::Point { position, attenuation } | LightKind::Spot { position, attenuation, .. } => {
                Some((position, attenuation))
            }
            LightKind::Directional { .. } => None,
        }
    }

    /// The unit direction of the light's axis, unless it is a point light.
    pub fn direction(&self) -> Option<Vec3> {
        match self.kind {
            LightKind::Directional { direction } | LightKind::Spot { direction, .. } => {
                Some(direction.as_dvec3().normalize().as_vec3())
            }
            LightKind::Point { .. } => None,
        }
    }

    /// Checks that the light can exist. Rendering does this too.
    pub fn validate(&self) -> Result<(), LightError> {
        let (position, fading) = self.source().unwrap_or((Vec3::ZERO, Attenuation::NONE));
        let terms = Vec3::new(fading.constant, fading.linear, fading.quadratic);
        let colors = [self.color, self.specular.unwrap_or(self.color), self.ambient];
        let cone_is_right = |[inner, outer]: [f32; 2]| {
            (0.0..=outer).contains(&inner) && outer > 0.0 && outer <= 180.0 && (outer < 90.0 || self.shadow.is_none())
        };
        if !position.is_finite() || !colors.iter().all(|&color| (color * self.intensity).is_finite()) {
            Err(LightError::NotFinite)
        } else if self.direction().is_some_and(|direction| !direction.is_finite()) {
            Err(LightError::Direction)
        } else if !(terms.is_finite() && terms.min_element() >= 0.0 && terms.max_element() > 0.0) {
            Err(LightError::Attenuation)
        } else if self.range <= 0.0 || self.range.is_nan() {
            Err(LightError::Range)
        } else if matches!(self.kind, LightKind::Spot { cone, .. } if !cone_is_right(cone)) {
            Err(LightError::Cone)
        } else if self.shadow.is_some_and(|shadow| shadow.size > MAX_SIDE) {
            Err(LightError::ShadowSize)
        } else {
            Ok(())
        }
    }
}
