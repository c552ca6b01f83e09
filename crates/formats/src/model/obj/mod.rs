//! Wavefront OBJ, with its MTL libraries.
//!
//! tobj parses the faces and materials, but it is right only on plain files, its errors name no line, and it uses one
//! thread. So one pass first checks each file and keeps aside what tobj has no place for, and then tobj is given many
//! small, plain files at once.

mod batches;
mod library;
mod lists;
mod maps;
mod plain;
mod smoothing;
mod tidy;

use batches::MaterialRun;
use glam::{DVec3, Vec3, Vec4};
use rastile_scene::{Mesh, Topology};
use smoothing::Smoothing;
use tidy::Tidy;

use super::{LoadedModel, RawMesh, RawVertices, Reading, geometry, loaded::part, polygon::Triangulation};
use crate::{Error, files, origin, parallel};

pub(super) fn read(reading: &Reading) -> Result<LoadedModel, Error> {
    let Tidy { tables, elements, has_colors, libraries, runs, smoothing } =
        tidy::tidy(&files::decoded(reading.bytes()?), reading)?;
    let shapes = || {
        let runs = batches::parse(tables, elements, has_colors)?;
        build_meshes(runs, &Smoothing(smoothing), reading)
    };
    let (shapes, materials) = rayon::join(shapes, || library::materials(&libraries, &runs, reading));
    let (meshes, origin) = shapes?;
    let parts = meshes.into_iter().map(|(line, mesh)| part(mesh, materials.get(&line).cloned()));
    Ok(LoadedModel::new(parts.collect(), origin))
}

/// Each mesh with the line of its `usemtl`, and the origin that was taken from their positions.
type Meshes = (Vec<(usize, Mesh)>, DVec3);

fn build_meshes(runs: Vec<MaterialRun>, smoothing: &Smoothing, reading: &Reading) -> Result<Meshes, Error> {
    let origin = origin::of(runs.iter().flat_map(|run| &run.positions).copied());
    // Nothing says whether colours run to 1 or to 255, except their values.
    let is_in_bytes = runs.iter().flat_map(|run| &run.colors).any(|color| color.max_element() >= 2.0);
    let white = if is_in_bytes { f32::from(u8::MAX) } else { 1.0 };
    let first_faces = runs.iter().scan(0, |next, run| Some(std::mem::replace(next, *next + run.lengths.len())));
    let first_faces: Vec<usize> = first_faces.collect();
    let build = |(mut run, first_face): (MaterialRun, usize)| {
        let line = run.line;
        let vertices = take_vertices(&mut run, origin, white);
        Ok(geometry_of(vertices, run, smoothing, first_face).build(reading)?.map(|mesh| (line, mesh)))
    };
    let meshes: Vec<Option<_>> =
        parallel::map(runs.into_iter().zip(first_faces), build).collect::<Result<_, Error>>()?;
    Ok((meshes.into_iter().flatten().collect(), origin))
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
