//! Gouraud shading (1971): the lights are summed at the vertices, and the sums are interpolated.
//!
//! Shadows are still found at each pixel. So the light that no shadow affects makes one sum, and each light that has a
//! shadow makes one more. A sum has a diffuse *component*, and perhaps a specular one.

use fearless_simd_macros::simd;
use glam::Vec3;
use rastile_math::simd::*;

use super::{
    accumulate::{LightSum, LitPoints},
    lights::Lights,
    local::LocalLights,
};
use crate::{
    attributes::planes::{Attributes, BarycentricPlanes, Planes},
    context::Context,
    packet::{Channel, Packet},
    shadow::face::TileShadowState,
    state::ShadingState,
};

/// Sums the lights at the corners of 16 triangles, which are given as positions and normals, and fits planes to the sums.
#[simd]
#[inline(never)]
pub(crate) fn fit<S: Simd>(
    simd: S,
    (offsets, barycentrics): (&Lanes<i32>, &BarycentricPlanes<S>),
    corners: &[[Vec3s<S>; 3]; 2],
    state: &ShadingState,
    lights: &Lights,
    local: &mut LocalLights,
    planes: &mut Planes,
) {
    let one = floats(simd, 1.0);
    for (number, terms) in lights.at_vertices.iter().enumerate() {
        let ambient = if number == 0 { lights.ambient } else { Vec3::ZERO };
        local.set_exact(ambient, terms, state.material, lights.view.lens.perspective);
        let sum = LightSum { lights: local, lit: &[], model: state.specular_model, highlight: state.highlight };
        let (mut components, mut point) = ([[[one; 4]; 3]; 2], LitPoints::default());
        for corner in 0..3 {
            sum.at_vertices(corners[0][corner], corners[1][corner], &mut point);
            let (diffuse, specular) = (Vec3s::load(simd, &point.diffuse), Vec3s::load(simd, &point.specular));
            components[0][corner] =
                if state.vertex_components() == 1 { diffuse + specular } else { diffuse }.extend(one);
            components[1][corner] = specular.extend(one);
        }
        for (component, values) in components[..state.vertex_components()].iter().enumerate() {
            planes.fit(Attributes::Light(2 * number + component), offsets, barycentrics, values);
        }
    }
}

impl Context<'_> {
    /// Sets each packet's light to what was found at the vertices, less what shadows take at each pixel.
    #[simd]
    #[inline(never)]
    pub(crate) fn interpolate_light<S: Simd>(
        &self,
        simd: S,
        lit: &[Channel],
        packets: &[Packet],
        points: &mut [LitPoints<Lanes<f32>>],
    ) {
        let shadows =
            (0..self.shadow_states.len()).filter(|&shadow| self.shadow_states[shadow] != TileShadowState::Shadowed);
        for shadow in std::iter::once(None).chain(shadows.map(Some)) {
            for component in 0..self.state.vertex_components() {
                let planes = self.planes.of(Attributes::Light(2 * shadow.map_or(0, |shadow| shadow + 1) + component));
                for (index, (packet, point)) in packets.iter().zip(points.iter_mut()).enumerate() {
                    let (light, share) =
                        (planes.at(simd, &packet.pixels), self.shadow_factor(simd, lit, shadow, index));
                    let light =
                        Vec3s::xyz(light) * if self.lights.view.lens.perspective { share / light[3] } else { share };
                    let sum = if component == 0 { &mut point.diffuse } else { &mut point.specular };
                    if shadow.is_none() { light } else { light + Vec3s::load(simd, sum) }.store(sum);
                }
            }
        }
    }
}
