//! Gaussian splats (Kerbl et al. 2023), drawn as opaque points that cover as much as they do.
//!
//! A file holds what training optimised: the constant term of the colour's spherical harmonics, the logit of the
//! opacity, and the logarithms of the three standard deviations.

use std::f64::consts::FRAC_PI_2;

use glam::{DVec3, Vec4};
use rastile_scene::Topology;

use super::tables::{ElementTable, SPLAT_COLOR, SPLAT_OPACITY, SPLAT_SCALES};
use crate::model::{RawMesh, RawVertices, geometry::decode_colors};

/// The first spherical harmonic, 1 / (2√π).
const CONSTANT_HARMONIC: f64 = 0.282_094_791_773_878_14;

/// Fainter splats are left out, since a point is never less than a pixel.
const LEAST_OPACITY: f64 = 0.03;

/// The sRGB colours of a table of splats, made linear.
pub(super) fn colors(table: &ElementTable) -> Option<Vec<Vec4>> {
    let color = |terms| (DVec3::from(terms) * CONSTANT_HARMONIC + 0.5).as_vec3().extend(1.0);
    let mut colors: Vec<Vec4> = table.rows(SPLAT_COLOR)?.map(color).collect();
    decode_colors(&mut colors);
    Some(colors)
}

/// The cloud of a table's vertices, with sizes if they are splats.
pub(super) fn cloud(table: &ElementTable, vertices: RawVertices) -> RawMesh {
    // Flat splats have no third scale.
    let [first, second, third] = SPLAT_SCALES.map(|names| table.scalars(names).map(|(values, _)| values));
    let (Some(first), Some(second), Some((logits, _))) = (first, second, table.scalars(SPLAT_OPACITY)) else {
        return RawMesh::new(Topology::Points, vertices, None);
    };
    let opacity = |splat: usize| (1.0 + libm::exp(-logits[splat])).recip();
    // Seen from its broad side, a splat's alpha adds up to 2π σ₁ σ₂ times its opacity. A square has 4 r².
    let radius = |splat: usize| {
        let mut scales = [first[splat], second[splat], third.map_or(f64::NEG_INFINITY, |third| third[splat])];
        scales.sort_unstable_by(f64::total_cmp);
        (FRAC_PI_2 * opacity(splat) * libm::exp(scales[1] + scales[2])).sqrt() as f32
    };
    // The colours hold the lighting already.
    let vertices = RawVertices { radii: Some((0..logits.len()).map(radius).collect()), normals: None, ..vertices };
    let shown = (0..logits.len()).filter(|&splat| opacity(splat) >= LEAST_OPACITY).map(|splat| splat as u32);
    RawMesh::new(Topology::Points, vertices, Some(shown.collect()))
}
