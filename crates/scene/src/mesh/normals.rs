//! Normals for triangles that lack them: smooth, with sharp creases kept.
//!
//! A corner's normal is the mean of the faces around its position, each weighed by its angle there (Thürmer and
//! Wüthrich 1998), leaving out those that lean from its own face by more than the crease angle.

use glam::Vec3;
use rayon::prelude::*;

use super::MeshBuilder;

/// Around a position with more faces than this, as at a cone's tip, only so many are compared with each corner.
/// That keeps the work linear.
const MOST_NEIGHBOURS: usize = 64;

/// Gives a normal to each corner whose vertex has none. A vertex on a crease becomes several.
pub(super) fn complete(mesh: &mut MeshBuilder) {
    let given = mesh.normals.as_deref();
    if given.is_some_and(|normals| !normals.contains(&Vec3::ZERO)) {
        return;
    }
    let generated = corner_normals(mesh);
    let normal_at = |corner: usize| {
        given
            .map(|normals| normals[mesh.vertex_at(corner)])
            .filter(|&normal| normal != Vec3::ZERO)
            .unwrap_or(generated[corner])
    };
    if mesh.indices.is_none() {
        mesh.normals = Some((0..generated.len()).map(normal_at).collect());
        return;
    }

    // A vertex keeps its latest copy for as long as its corners agree on the normal.
    let (mut sources, mut normals) = (Vec::new(), Vec::<Vec3>::new());
    let mut latest_copy = vec![u32::MAX; mesh.positions.len()];
    let indices = (0..generated.len()).map(|corner| {
        let (vertex, normal) = (mesh.vertex_at(corner), normal_at(corner));
        if normals.get(latest_copy[vertex] as usize) != Some(&normal) {
            latest_copy[vertex] = normals.len() as u32;
            sources.push(vertex as u32);
            normals.push(normal);
        }
        latest_copy[vertex]
    });
    mesh.indices = Some(indices.collect());
    mesh.normals = Some(normals);
    mesh.positions = super::picked(&mesh.positions, &sources);
    mesh.uvs = mesh.uvs.take().map(|uvs| super::picked(&uvs, &sources));
    for attribute in [&mut mesh.colors, &mut mesh.extras, &mut mesh.tangents] {
        *attribute = attribute.take().map(|values| super::picked(&values, &sources));
    }
}

fn corner_normals(mesh: &MeshBuilder) -> Vec<Vec3> {
    let position = |corner: usize| mesh.positions[mesh.vertex_at(corner)];
    let faces: Vec<Vec3> = (0..mesh.corner_count() / 3)
        .into_par_iter()
        .map(|face| super::face_normal([0, 1, 2].map(|corner| position(3 * face + corner))))
        .collect();
    if mesh.crease_angle <= 0.0 {
        return faces.iter().flat_map(|&normal| [normal; 3]).collect();
    }
    let least_cosine = libm::cosf(mesh.crease_angle.min(180.0).to_radians()) - 1e-6;

    let mut by_position: Vec<([u32; 3], u32)> = (0..mesh.corner_count())
        .into_par_iter()
        .map(|corner| (super::position_key(position(corner)), corner as u32))
        .collect();
    by_position.par_sort_unstable();
    // Once a position's corners are together its key has done its job, and the normal takes its place.
    by_position.par_chunk_by_mut(|one, other| one.0 == other.0).for_each_init(Vec::new, |around, corners| {
        around.clear();
        around.extend(corners.iter().step_by(corners.len().div_ceil(MOST_NEIGHBOURS)).map(|&(_, corner)| {
            let (face, corner) = (corner as usize / 3, corner as usize);
            let sides = [1, 2].map(|step| position(3 * face + (corner + step) % 3) - position(corner));
            (faces[face], sides[0].normalize_or_zero().dot(sides[1].normalize_or_zero()))
        }));
        around.iter_mut().for_each(|(_, cosine)| *cosine = libm::acosf(cosine.clamp(-1.0, 1.0)));
        for (slot, corner) in corners {
            let own = faces[*corner as usize / 3];
            let smooth = around.iter().filter(|(face, _)| own == Vec3::ZERO || face.dot(own) >= least_cosine);
            let sum: Vec3 = smooth.map(|&(face, angle)| face * angle).sum();
            *slot = bytemuck::cast(sum.normalize_or(own));
        }
    });
    let mut normals = vec![Vec3::ZERO; by_position.len()];
    for (normal, corner) in by_position {
        normals[corner as usize] = bytemuck::cast(normal);
    }
    normals
}
