//! The shader of an invisible floor that shows only the shadows which fall on it.

use glam::{Vec2, Vec4};

use super::{
    fragment::{Fragment, Incident},
    stages::{Needs, Shader, SharedShader},
};

/// A shadow catcher whose shadows fade away in a band along its edge. `bands_in_reach` is how many widths of that band lie
/// between the middle and the edge, along u and along v.
pub fn shadow_catcher(bands_in_reach: Vec2) -> SharedShader {
    ShadowCatcher { bands_in_reach }.into()
}
/// The ground's shader. It is black, and its alpha is the share of the light that shadows block.
struct ShadowCatcher {
    bands_in_reach: Vec2,
}

impl Shader for ShadowCatcher {
    fn needs(&self) -> Needs {
        Needs { lights: true, blend: true, only_in_shadow: true, ..Needs::NOTHING }
    }

    fn fragment(&self, fragment: &Fragment) -> Option<Vec4> {
        /// The opacity of the shadow from straight above. Long shadows are fainter.
        const DARKEST: f32 = 0.5;
        /// A light that is dimmer than this throws a fainter shadow.
        const FULL_STRENGTH: f32 = 0.2;
        let normal = fragment.normal();
        let let_through = |light: Incident| {
            let rise = light.direction.dot(normal).max(0.0);
            let strength = light.color.max_element() / FULL_STRENGTH;
            1.0 - DARKEST * rise * rise * strength.min(1.0) * (1.0 - light.lit)
        };
        let darkness = 1.0 - fragment.lights().filter(|light| light.lit < 1.0).map(let_through).product::<f32>();
        let to_edge = 1.0 - (2.0 * fragment.uv() - 1.0).abs();
        let into_band = (1.0 - to_edge * self.bands_in_reach).max(Vec2::ZERO).length().min(1.0);
        let fade = 1.0 - into_band * into_band * (3.0 - 2.0 * into_band);
        Some(Vec4::W * darkness * fade)
    }
}
