//! Environments from pictures of longitude and latitude, as HDR panoramas are stored.

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use glam::{Vec2, Vec3};

use super::map::EnvironmentMap;

/// A number of texels that does not match a picture's size.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("an environment needs one texel or more, and as many as its width times its height")]
pub struct EnvironmentError;

impl EnvironmentMap {
    /// From a panorama of linear light, top row first. Its middle is +X, three quarters across is +Z, and its top is +Y.
    pub fn from_equirectangular(width: u32, height: u32, texels: &[[f32; 3]]) -> Result<Self, EnvironmentError> {
        if texels.is_empty() || texels.len() as u64 != u64::from(width) * u64::from(height) {
            return Err(EnvironmentError);
        }
        let (size, last) = (Vec2::new(width as f32, height as f32), [width, height].map(|side| side as usize - 1));
        let radiance = |Vec3 { x, y, z }| {
            let uv = Vec2::new(0.5 + angle(z, x) / TAU, angle((x * x + z * z).sqrt(), y) / PI);
            // Each place is counted from half a texel before the first, so that converting it rounds down.
            let place = uv * size + 0.5;
            let (right, lower) = (place.x as u32 as usize, place.y as u32 as usize);
            let columns =
                [right.checked_sub(1).unwrap_or(last[0]).min(last[0]), if right > last[0] { 0 } else { right }];
            let [upper_row, lower_row] = [lower.saturating_sub(1), lower].map(|row| {
                let [one, other] = columns.map(|column| Vec3::from(texels[row.min(last[1]) * width as usize + column]));
                one.lerp(other, place.x - right as f32)
            });
            upper_row.lerp(lower_row, place.y - lower as f32)
        };
        // Several samples in each texel keep the power of a sun that is one texel wide.
        let side = (width / 2).clamp(64, 2048);
        Ok(Self::sampled(side, width.div_ceil(2 * side).clamp(2, 4), radiance))
    }
}

/// `atan2(y, x)` to 2·10⁻⁵, several times as fast as libm's, by Hastings's polynomial.
#[inline]
fn angle(y: f32, x: f32) -> f32 {
    let is_steep = y.abs() > x.abs();
    let ratio = if is_steep { x / y } else { y / (x.abs() + f32::MIN_POSITIVE) }.abs();
    let square = ratio * ratio;
    let octant = ratio
        * [-0.085_133, 0.180_141, -0.330_299_5, 0.999_866].iter().fold(0.020_835_1, |sum, term| sum * square + term);
    let quadrant = if is_steep { FRAC_PI_2 - octant } else { octant };
    (if x < 0.0 { PI - quadrant } else { quadrant }).copysign(y)
}
