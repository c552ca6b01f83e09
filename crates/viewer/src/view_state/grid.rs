//! A grid of lines on the ground under a scene.

use rastile::{
    Bounds, Framing, Material, Mesh, Model, Object,
    glam::{Affine3A, Vec3, Vec4},
};

/// The side of a square: the greatest of 1, 2 or 5 times a power of ten of which the scene is at least five across.
pub(crate) fn step(bounds: Bounds) -> f32 {
    let widest = Some((bounds.max - bounds.min).max_element() / 5.0)
        .filter(|side| side.is_normal() && *side > 0.0)
        .unwrap_or(1.0);
    let power = 10.0_f32.powi(widest.log10().floor() as i32);
    [5.0, 2.0].map(|factor| factor * power).into_iter().find(|&step| step <= widest).unwrap_or(power)
}

/// Its lines pass through the origin's, if they reach so far. They fade towards the rim.
pub(super) fn under(bounds: Bounds, up: Vec3) -> Option<Object> {
    const REACH: i32 = 14;
    const COLOR: Vec3 = Vec3::splat(0.07);
    const OPACITY: f32 = 0.6;
    /// The grid lies this many squares below the scene, so that it does not tie in depth with a flat base.
    const GAP: f32 = 0.02;
    let (step, turn) = (step(bounds), Framing { up, ..Framing::default() }.upright());
    let upright = Some(bounds).filter(|bounds| !bounds.is_empty())?.transformed(&Affine3A::from_quat(turn.inverse()));
    let center = ((upright.center() / step).round() * step).with_y(upright.min.y - GAP * step);

    let pieces =
        (-REACH..=REACH).flat_map(|line| (-REACH..REACH).flat_map(move |start| [(line, start), (line, start + 1)]));
    let along_z = pieces.map(|(x, z)| Vec3::new(x as f32, 0.0, z as f32));
    let ends = Vec::from_iter(along_z.clone().chain(along_z.map(|end| Vec3::new(end.z, 0.0, end.x))));
    let colors = Vec::from_iter(ends.iter().map(|end| Vec4::ONE.with_w((1.0 - end.length() / REACH as f32).max(0.0))));
    let material = Material { opacity: OPACITY, alpha: Some(rastile::AlphaMode::Blend), ..Material::unlit(COLOR) };
    let transform = Affine3A::from_scale_rotation_translation(Vec3::splat(step), turn, turn * center);
    Some(Object { transform, ..Object::new(Model::new(Mesh::lines(ends).colors(colors).build().ok()?, material)) })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_square_is_a_round_length() {
        let steps = [1.2, 30.0, 70.0].map(|side| step(Bounds { min: Vec3::ZERO, max: Vec3::splat(side) }));
        assert!(Vec3::from(steps).abs_diff_eq(Vec3::new(0.2, 5.0, 10.0), 1e-6), "{steps:?}");
    }
}
