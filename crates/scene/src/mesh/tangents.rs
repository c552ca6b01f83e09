//! Tangents for normal maps, from texture coordinates (Lengyel 2001).

use glam::{Vec3, Vec4, Vec4Swizzles};

use super::vertex::PackedVertex;

/// For each vertex: the mean direction of rising u over its faces, made perpendicular to the normal, and the sign
/// that turns normal × tangent towards rising v. The coordinates are the x and y of `second_set`, if there is one.
pub(super) fn generate<'a>(
    vertices: &[PackedVertex],
    second_set: Option<&[Vec4]>,
    primitives: impl Iterator<Item = &'a [u32]>,
) -> Vec<Vec4> {
    let mut rising = vec![[Vec3::ZERO; 2]; vertices.len()];
    for corners in primitives.filter(|corners| corners.len() == 3) {
        let [a, b, c] = [0, 1, 2].map(|corner| vertices[corners[corner] as usize]);
        let sides = [b.position() - a.position(), c.position() - a.position()].map(Vec3::as_dvec3);
        let uvs = [0, 1, 2]
            .map(|corner| corners[corner] as usize)
            .map(|at| second_set.map_or(vertices[at].uv(), |uvs| uvs[at].xy()));
        let steps = [uvs[1] - uvs[0], uvs[2] - uvs[0]].map(|step| step.as_dvec2());
        let uv_area = steps[0].perp_dot(steps[1]);
        let along_u = ((sides[0] * steps[1].y - sides[1] * steps[0].y) * uv_area).normalize_or_zero();
        let along_v = ((sides[1] * steps[0].x - sides[0] * steps[1].x) * uv_area).normalize_or_zero();
        for &vertex in corners {
            rising[vertex as usize][0] += along_u.as_vec3();
            rising[vertex as usize][1] += along_v.as_vec3();
        }
    }
    let tangents = vertices.iter().zip(rising).map(|(vertex, [along_u, along_v])| {
        let normal = vertex.normal().normalize_or(Vec3::Y);
        let tangent = along_u.reject_from_normalized(normal).normalize_or(normal.any_orthonormal_vector());
        tangent.extend(if normal.cross(tangent).dot(along_v) < 0.0 { -1.0 } else { 1.0 })
    });
    tangents.collect()
}
