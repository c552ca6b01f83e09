//! Wavefront OBJ, with its MTL libraries.
//!
//! tobj parses the faces and materials, but it is right only on plain files, its errors name no line, and it uses one
//! thread. So one pass first checks each file and keeps aside what tobj has no place for, and then tobj is given many
//! small, plain files at once.

mod batches;
mod library;
mod lists;
mod map_statement;
mod material;
mod plain;
mod smoothing;
mod tidy;

use std::collections::HashMap;

use batches::MaterialRun;
use glam::{DVec3, Vec3, Vec4};
use library::RunMaterial;
pub(super) use library::own_library_names;
use rastile_scene::Topology;
use smoothing::Smoothing;
use tidy::Tidy;

use super::{
    LoadedModel, RawMesh, RawVertices, Reading,
    assembly::{self, BuiltMesh},
    geometry,
    polygon::Triangulation,
};
use crate::{Error, files, origin, parallel};

pub(super) fn read(reading: &Reading) -> Result<LoadedModel, Error> {
    let Tidy { tables, elements, has_colors, libraries, runs, smoothing } =
        tidy::tidy(&files::decoded(reading.bytes()?), reading)?;
    let materials = || library::materials(&libraries, &runs, reading);
    // Only vertex colours make the meshes depend on the materials. Otherwise textures are decoded while they are built.
    let known_materials = has_colors.then(materials);
    let shapes = || {
        let mut runs = batches::parse(tables, elements, has_colors)?;
        known_materials.iter().for_each(|materials| drop_colors_under_maps(&mut runs, materials));
        build_meshes(runs, &Smoothing(smoothing), reading)
    };
    let (shapes, later_materials) = rayon::join(shapes, || (!has_colors).then(materials));
    let materials = known_materials.or(later_materials).unwrap_or_default();
    let (meshes, origin) = shapes?;
    let part = |(line, mesh): (usize, BuiltMesh)| {
        mesh.into_part(materials.get(&line).map(|own| own.material.clone()), reading)
    };
    Ok(LoadedModel::new(meshes.into_iter().map(part).collect(), origin))
}

/// A scan's vertex colours and its texture are the same picture twice, so their product would be far too dark.
fn drop_colors_under_maps(runs: &mut [MaterialRun], materials: &HashMap<usize, RunMaterial>) {
    let is_textured =
        |run: &MaterialRun| !run.uvs.is_empty() && materials.get(&run.line).is_some_and(|own| own.has_color_map);
    runs.iter_mut().filter(|run| is_textured(run)).for_each(|run| run.colors = Vec::new());
}

/// Each mesh with the line of its `usemtl`, and the origin that was taken from their positions.
type Meshes = (Vec<(usize, BuiltMesh)>, DVec3);

fn build_meshes(runs: Vec<MaterialRun>, smoothing: &Smoothing, reading: &Reading) -> Result<Meshes, Error> {
    let origin = origin::of(runs.iter().flat_map(|run| &run.positions).copied());
    // Nothing says whether colours run to 1 or to 255, except their values.
    let is_in_bytes = runs.iter().flat_map(|run| &run.colors).any(|color| color.max_element() >= 2.0);
    let white = if is_in_bytes { f32::from(u8::MAX) } else { 1.0 };
    let first_faces = runs.iter().scan(0, |next, run| Some(std::mem::replace(next, *next + run.lengths.len())));
    let first_faces: Vec<usize> = first_faces.collect();
    let lines: Vec<usize> = runs.iter().map(|run| run.line).collect();
    let raw = |(mut run, first_face): (MaterialRun, usize)| {
        geometry_of(take_vertices(&mut run, origin, white), run, smoothing, first_face)
    };
    let meshes = assembly::build_all(parallel::map(runs.into_iter().zip(first_faces), raw).collect(), reading)?;
    Ok((meshes.into_iter().map(|mesh| (lines[mesh.source], mesh)).collect(), origin))
}

fn take_vertices(run: &mut MaterialRun, origin: DVec3, white: f32) -> RawVertices {
    fn unless_empty<T>(values: &mut Vec<T>) -> Option<Vec<T>> {
        Some(std::mem::take(values)).filter(|values| !values.is_empty())
    }
    let color = |color: &Vec3| if color.is_nan() { Vec4::ONE } else { (color / white).extend(1.0) };
    let mut colors: Vec<Vec4> = std::mem::take(&mut run.colors).iter().map(color).collect();
    geometry::decode_colors(&mut colors);
    RawVertices {
        positions: std::mem::take(&mut run.positions).iter().map(|position| (position - origin).as_vec3()).collect(),
        normals: unless_empty(&mut run.normals),
        uvs: unless_empty(&mut run.uvs),
        colors: unless_empty(&mut colors),
        ..RawVertices::default()
    }
}

fn geometry_of(vertices: RawVertices, run: MaterialRun, smoothing: &Smoothing, first_face: usize) -> RawMesh {
    let MaterialRun { topology, indices, lengths, .. } = run;
    let faces = first_face..first_face + lengths.len();
    if topology != Topology::Triangles {
        return RawMesh::new(topology, vertices, Some(indices));
    } else if indices.len() == 3 * faces.len() {
        return smoothing.apply(RawMesh::new(topology, vertices, Some(indices)), faces.clone(), faces);
    }
    let mut triangles = Triangulation::default();
    let mut face_of_triangle = Vec::new();
    let mut corners = &indices[..];
    let polygons = lengths.iter().map_while(|&length| corners.split_off(..length as usize));
    for (face, polygon) in faces.clone().zip(polygons) {
        triangles.add_polygon(polygon, &vertices.positions);
        face_of_triangle.resize(triangles.polygon_edges.len(), face);
    }
    smoothing.apply(RawMesh::of_polygons(vertices, triangles), faces, face_of_triangle)
}
