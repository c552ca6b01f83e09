//! Summing the lights at a batch, one light at a time. For one pixel and one light, this is:
//!
//! ```text
//! diffuse  += attenuation · (ambient + lit · color · max(n·l, 0))
//! specular += attenuation · lit · specular colour · highlight        where n·l > 0
//! ```
//!
//! Each light takes three short loops: its direction, its diffuse term and its highlight. The CPU overlaps more steps of
//! a short loop than of one long one.
//!
//! It is written once, for floats and for 16 bits. Directions other than the normal are kept at half length, so that no sum
//! of two leaves the range of a fraction.

use fearless_simd_macros::simd;
use glam::Vec3;
use rastile_math::{grid::set_bits, simd::*};

use super::{
    local::{LocalLight, LocalLights},
    precision::Precision,
    specular::{Highlight, SpecularModel, gap},
    view_light::{Cone, Emitter, ViewLight},
};
use crate::packet::{Channel, Packet, PacketSet};

/// One step's pixels, as the lights need them.
#[derive(Clone, Copy, Default)]
pub(crate) struct LitPoints<T> {
    /// The position in [`LocalLights::sphere`].
    pub(super) offset: [T; 3],
    normal: [T; 3],
    /// The direction to the eye, which for Phong is mirrored in the normal.
    view: [T; 3],
    n_dot_v: T,
    /// For the light that is being added: the direction to it, the share of it that arrives, and n·l.
    direction: [T; 3],
    share: T,
    n_dot_l: T,
    /// The sums of light, times the material's colours.
    pub(crate) diffuse: [T; 3],
    pub(crate) specular: [T; 3],
}

/// What is summed at each pixel.
pub(crate) struct LightSum<'a> {
    pub(crate) lights: &'a LocalLights,
    /// Shadow factors: for each shadow, each pixel's share of the light.
    pub(crate) lit: &'a [Channel],
    pub(crate) model: SpecularModel,
    pub(crate) highlight: Highlight,
}

impl LightSum<'_> {
    /// Fills one of `points` for each step over `packets`, and sums the lights there. Returns the steps that have a highlight.
    #[simd]
    #[inline(never)]
    pub(crate) fn at_packets<S: Simd, N: Precision<Simd = S>>(
        &self,
        simd: S,
        packets: &[Packet],
        points: &mut [LitPoints<N::Stored>],
    ) -> PacketSet {
        align_stack();
        let &LocalLights { sphere, to_eye_from_ray, .. } = self.lights;
        let any_positional = self.lights.list.iter().any(|light| light.spread.is_some());
        let (to_radii, to_center) =
            (floats(simd, sphere.radius.recip()), Vec3s::splat(simd, -sphere.center / sphere.radius));
        let (eye_z, ambient) = (N::constant(simd, to_eye_from_ray.z), self.scaled(simd, self.lights.ambient));
        let points = &mut points[..packets.len().div_ceil(N::PACKETS)];
        for (step, point) in points.iter_mut().enumerate() {
            let [first, last] = N::packets_of(step, packets.len()).map(|packet| &packets[packet]);
            if any_positional {
                let first = to_center.add_scaled(Vec3s::load(simd, &first.position), to_radii);
                let last = to_center.add_scaled(Vec3s::load(simd, &last.position), to_radii);
                Vector3::<N>::from_floats(first, last).store(&mut point.offset);
            }
            let normal = Vector3::<N>::from_floats(Vec3s::load(simd, &first.normal), Vec3s::load(simd, &last.normal));
            if self.model != SpecularModel::None {
                let mut across = [eye_z; 2];
                for axis in 0..2 {
                    let [first, last] = [&first.pixels.ray[axis], &last.pixels.ray[axis]];
                    across[axis] =
                        N::from_floats(first.load(simd) * to_eye_from_ray.x, last.load(simd) * to_eye_from_ray.x);
                }
                self.set_view(point, normal, Vector3::new(across[0], across[1], eye_z));
            }
            Self::begin(point, normal, ambient);
        }
        self.accumulate::<S, N>(simd, points)
    }

    /// Sums the lights at 16 vertices, in floats.
    #[inline(always)]
    pub(crate) fn at_vertices<S: Simd>(&self, position: Vec3s<S>, normal: Vec3s<S>, point: &mut LitPoints<Lanes<f32>>) {
        let simd = position.x.simd;
        let is_perspective = self.lights.to_eye_from_ray.x != 0.0;
        position.store(&mut point.offset);
        self.set_view(point, normal, if is_perspective { -position } else { Vec3s::splat(simd, Vec3::NEG_Z) });
        Self::begin(point, normal, self.scaled(simd, self.lights.ambient));
        self.accumulate::<S, F32s<S>>(simd, std::slice::from_mut(point));
    }

    /// A colour, as the sums count it.
    #[inline(always)]
    fn scaled<N: Precision>(&self, simd: N::Simd, color: Vec3) -> Vector3<N> {
        Vector3::splat(simd, color * self.lights.over_headroom)
    }

    #[inline(always)]
    fn begin<N: Precision>(point: &mut LitPoints<N::Stored>, normal: Vector3<N>, ambient: Vector3<N>) {
        normal.store(&mut point.normal);
        ambient.store(&mut point.diffuse);
        Vector3::<N>::splat(normal.x.level(), Vec3::ZERO).store(&mut point.specular);
    }

    #[inline(always)]
    fn set_view<N: Precision>(&self, point: &mut LitPoints<N::Stored>, normal: Vector3<N>, to_eye: Vector3<N>) {
        let (mut view, _) = N::half_unit(to_eye);
        let n_dot_v = normal.dot(view);
        if self.model == SpecularModel::Phong {
            let along_normal = normal * n_dot_v;
            view = along_normal - (view - along_normal);
        }
        view.store(&mut point.view);
        n_dot_v.write(&mut point.n_dot_v);
    }

    #[inline(always)]
    fn accumulate<S: Simd, N: Precision<Simd = S>>(&self, simd: S, points: &mut [LitPoints<N::Stored>]) -> PacketSet {
        let (mut highlighted, power) = (0, N::power(simd, self.highlight));
        for light in &self.lights.list {
            let near_highlight = match light.spread {
                Some(_) => {
                    Self::find_directions::<S, N>(simd, light, points);
                    self.add_diffuse::<S, N, true>(simd, light, points)
                }
                None => self.add_diffuse::<S, N, false>(simd, light, points),
            };
            if near_highlight != 0 {
                self.add_specular::<S, N>(simd, light, &power, near_highlight, points);
            }
            highlighted |= near_highlight;
        }
        highlighted
    }

    #[simd]
    #[inline(never)]
    fn find_directions<S: Simd, N: Precision<Simd = S>>(
        simd: S,
        light: &LocalLight,
        points: &mut [LitPoints<N::Stored>],
    ) {
        align_stack();
        let incoming = Incoming::<N>::new(simd, light);
        for point in points {
            let (direction, share) = incoming.at(Vector3::load(simd, &point.offset));
            direction.store(&mut point.direction);
            share.write(&mut point.share);
        }
    }

    /// Returns the steps that may have a highlight. Listing them spares a branch that the CPU would often mispredict.
    #[simd]
    #[inline(never)]
    fn add_diffuse<S: Simd, N: Precision<Simd = S>, const POSITIONAL: bool>(
        &self,
        simd: S,
        light: &LocalLight,
        points: &mut [LitPoints<N::Stored>],
    ) -> PacketSet {
        align_stack();
        let (color, way) = (self.scaled::<N>(simd, light.color), Vector3::<N>::splat(simd, light.way));
        let ambient = self.scaled::<N>(simd, light.ambient.unwrap_or_default());
        let (lit, lobe) = (light.shadow.map(|shadow| &self.lit[shadow]), Lobe::<N>::new(simd, self, light));
        let mut near_highlight = 0;
        for (step, point) in points.iter_mut().enumerate() {
            let (direction, mut share) = match POSITIONAL {
                true => (Vector3::load(simd, &point.direction), N::read(simd, &point.share)),
                false => (way, N::constant(simd, 1.0)),
            };
            let mut diffuse = Vector3::<N>::load(simd, &point.diffuse);
            if light.ambient.is_some() {
                diffuse = diffuse.plus_scaled(ambient, share);
            }
            let n_dot_l = Vector3::<N>::load(simd, &point.normal).dot(direction).positive_part();
            if let Some(lit) = lit {
                let lit = N::from_fixed(simd, lit, step);
                share = if POSITIONAL { share * lit } else { lit };
            }
            let strength = if POSITIONAL || lit.is_some() { n_dot_l * share } else { n_dot_l };
            diffuse.plus_scaled(color, strength.plus(strength)).store(&mut point.diffuse);
            if self.model != SpecularModel::None {
                share.write(&mut point.share);
                n_dot_l.write(&mut point.n_dot_l);
                near_highlight |= PacketSet::from(lobe.holds_any(point, direction, n_dot_l)) << step;
            }
        }
        near_highlight
    }

    #[simd]
    #[inline(never)]
    fn add_specular<S: Simd, N: Precision<Simd = S>>(
        &self,
        simd: S,
        light: &LocalLight,
        power: &N::Power,
        steps: PacketSet,
        points: &mut [LitPoints<N::Stored>],
    ) {
        align_stack();
        let (color, way) = (self.scaled::<N>(simd, light.specular), Vector3::<N>::splat(simd, light.way));
        let (chord_gain, halfway_scale) =
            (N::gain(simd, self.highlight.chord_gain), N::constant(simd, light.halfway_scale));
        let (zero, half) = (N::constant(simd, 0.0), N::constant(simd, 0.5));
        for step in set_bits(steps) {
            let point = &mut points[step];
            let direction = if light.spread.is_some() { Vector3::load(simd, &point.direction) } else { way };
            let view = Vector3::<N>::load(simd, &point.view);
            let gap = if self.model == SpecularModel::Phong {
                gap(direction, view, chord_gain)
            } else {
                let quarter = (direction + view) * halfway_scale;
                gap(N::half_unit(quarter + quarter).0, Vector3::<N>::load(simd, &point.normal) * half, chord_gain)
            };
            let share = N::read(simd, &point.n_dot_l).if_above(zero, N::read(simd, &point.share), zero);
            (N::highlight(gap, power) * share).write(&mut point.share);
        }
        for step in set_bits(steps) {
            let LitPoints { specular, share, .. } = &mut points[step];
            Vector3::<N>::load(simd, specular).plus_scaled(color, N::read(simd, share)).store(specular);
        }
    }
}

/// The unit direction from some points to a light, and the share of it that its attenuation and its cone leave.
#[inline(always)]
pub(crate) fn arrival<S: Simd>(light: &ViewLight, position: &[Lanes<f32>; 3], simd: S) -> (Vec3s<S>, F32s<S>) {
    if let Emitter::Directional(direction) = light.source {
        return (Vec3s::splat(simd, direction), floats(simd, 1.0));
    }
    let local = LocalLight::colorless(light);
    let (half_direction, share) = Incoming::new(simd, &local).at(Vec3s::load(simd, position));
    (half_direction + half_direction, share)
}

/// How one light arrives.
struct Incoming<N> {
    way: Vector3<N>,
    spread: N,
    falloff: [N; 4],
    cone: Option<ConeEdge<N>>,
}

struct ConeEdge<N> {
    backward: Vector3<N>,
    chord_gain: Gain<N>,
    outer_gap: N,
    /// Their product is the cone's steepness.
    fraction: N,
    gain: Gain<N>,
}

impl<N: Precision> Incoming<N> {
    #[inline(always)]
    fn new(simd: N::Simd, light: &LocalLight) -> Self {
        /// Only floats meet cones that are steeper than this, and their fraction may be over 1.
        const MOST_GAIN: u16 = 255;
        let [a, b, c, d] = light.falloff;
        let falloff = [N::constant(simd, a), N::constant(simd, b), N::constant(simd, c), N::constant(simd, d)];
        let spread = N::constant(simd, -light.spread.unwrap_or(0.0));
        let mut incoming = Self { way: Vector3::splat(simd, light.way), spread, falloff, cone: None };
        if let Some(Cone { backward, chord_gain, outer_gap, steepness, .. }) = light.cone {
            let gain = (steepness as u16).min(MOST_GAIN) + 1;
            incoming.cone = Some(ConeEdge {
                backward: Vector3::splat(simd, backward / 2.0),
                chord_gain: N::gain(simd, chord_gain),
                outer_gap: N::constant(simd, outer_gap),
                fraction: N::constant(simd, steepness / f32::from(gain)),
                gain: N::gain(simd, gain),
            });
        }
        incoming
    }

    /// The direction to a light that has a position, and what its attenuation and its cone leave of it.
    #[inline(always)]
    fn at(&self, offset: Vector3<N>) -> (Vector3<N>, N) {
        let (direction, measure) = N::half_unit(self.way.add_scaled(offset, self.spread));
        let mut share = N::attenuation(measure, &self.falloff);
        if let Some(cone) = &self.cone {
            let inside = (cone.outer_gap - gap(direction, cone.backward, cone.chord_gain)).positive_part();
            share = share * (inside * cone.fraction).amplified(cone.gain).at_most(N::constant(share.level(), 1.0));
        }
        (direction, share)
    }
}

/// The directions in which one light has a highlight.
struct Lobe<N> {
    is_phong: bool,
    /// For Phong, a quarter of the least cosine that has a highlight. For Blinn, its square.
    least: N,
}

impl<N: Precision> Lobe<N> {
    #[inline(always)]
    fn new(simd: N::Simd, sum: &LightSum, light: &LocalLight) -> Self {
        /// Covers the errors of the directions' lengths.
        const SLACK: f32 = 0.01;
        let cosine = sum.highlight.least_cosine_for(light.specular.max_element()) - SLACK;
        let is_phong = sum.model == SpecularModel::Phong;
        Self { is_phong, least: N::constant(simd, if is_phong { cosine / 4.0 } else { cosine * cosine.abs() }) }
    }

    /// Whether any of a step's pixels may lie in the lobe.
    #[inline(always)]
    fn holds_any(&self, point: &LitPoints<N::Stored>, direction: Vector3<N>, n_dot_l: N) -> bool {
        let simd = n_dot_l.level();
        let l_dot_v = direction.dot(Vector3::load(simd, &point.view));
        if self.is_phong {
            return l_dot_v.any_above(self.least);
        }
        // The cosine is n · (l + v) / |l + v|, and its square needs no root.
        let along_normal = n_dot_l.plus(N::read(simd, &point.n_dot_v));
        (along_normal * along_normal).any_above((l_dot_v + l_dot_v).plus(N::constant(simd, 0.5)) * self.least)
    }
}
