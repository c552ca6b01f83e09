//! Wavefront OBJ, with its MTL libraries.
//!
//! Two parallel passes read the geometry: [`outline`] counts it, and [`parser`] parses it. tobj parses the materials. It
//! would read the geometry on one thread, which alone takes longer than the whole of a job may.

mod contents;
mod library;
mod map_statement;
mod material;
mod outline;
mod parser;
mod plain;
mod smoothing;
mod vertices;

use std::collections::HashMap;

use contents::{Contents, Elements};
use library::RunMaterial;
pub(super) use library::own_library_names;
use outline::Outline;
use rastile_scene::Topology;
use smoothing::Smoothing;

use super::{
    LoadedModel, RawMesh, RawVertices, Reading,
    assembly::{self, BuiltMesh},
    polygon::Triangulation,
};
use crate::{Cause, Error, parallel};

/// Each mesh with the line of its `usemtl`.
type Meshes = Vec<(usize, BuiltMesh)>;

/// How far the geometry has come when the materials are ready.
enum Shapes {
    Built(Meshes),
    /// Vertex colours make the meshes depend on the materials.
    Parsed(Contents),
}

pub(super) fn read(reading: &Reading) -> Result<LoadedModel, Error> {
    let outline = Outline::of(reading)?;
    let materials = || library::materials(&outline.names.libraries, &outline.names.runs, reading);
    let shapes = || -> Result<_, Error> {
        let contents = parser::parse(&outline, reading)?;
        let (origin, has_colors) = (contents.origin, !contents.tables.colors.is_empty());
        Ok((
            origin,
            if has_colors {
                Shapes::Parsed(contents)
            } else {
                Shapes::Built(build(contents, &HashMap::new(), reading)?)
            },
        ))
    };
    // Decoding an image cannot be shared between threads, so it starts first.
    let (materials, shapes) = rayon::join(materials, shapes);
    let (origin, meshes) = match shapes? {
        (origin, Shapes::Built(meshes)) => (origin, meshes),
        (origin, Shapes::Parsed(contents)) => (origin, build(contents, &materials, reading)?),
    };
    let part = |(line, mesh): (usize, BuiltMesh)| {
        mesh.into_part(materials.get(&line).map(|own| own.material.clone()), reading)
    };
    Ok(LoadedModel::new(meshes.into_iter().map(part).collect(), origin))
}

/// A mesh for the faces, one for the lines and one for the points of each run.
fn build(contents: Contents, materials: &HashMap<usize, RunMaterial>, reading: &Reading) -> Result<Meshes, Cause> {
    let Contents { tables, elements, smoothing, .. } = contents;
    let smoothing = Smoothing(smoothing);
    let runs: Vec<&[Elements]> =
        elements.chunk_by(|one, other| (one.run, one.topology) == (other.run, other.topology)).collect();
    let lines: Vec<usize> = runs.iter().map(|run| run[0].run).collect();
    let first_faces = runs.iter().scan(0, |next, run| Some(std::mem::replace(next, *next + face_count(run))));
    let raw = |run: &[Elements], first_face, (mut vertices, indices): (RawVertices, _)| {
        // A scan's vertex colours and its texture are the same picture twice, so their product would be far too dark.
        if vertices.uvs.is_some() && materials.get(&run[0].run).is_some_and(|own| own.has_color_map) {
            vertices.colors = None;
        }
        geometry_of(vertices, indices, run, &smoothing, first_face)
    };
    let meshes = match runs[..] {
        [lone] if vertices::are_tables(lone, &tables) => vec![raw(lone, 0, vertices::of_tables(lone, tables))],
        _ => {
            let of_run =
                move |(run, first_face): (&&[Elements], _)| raw(run, first_face, vertices::of_corners(run, &tables));
            parallel::map(runs.iter().zip(first_faces), of_run).collect()
        }
    };
    drop(elements);
    Ok(assembly::build_all(meshes, reading)?.into_iter().map(|mesh| (lines[mesh.source], mesh)).collect())
}

fn face_count(run: &[Elements]) -> usize {
    run.iter().map(|elements| elements.count).sum()
}

fn geometry_of(
    vertices: RawVertices,
    indices: Vec<u32>,
    run: &[Elements],
    smoothing: &Smoothing,
    first_face: usize,
) -> RawMesh {
    let topology = run[0].topology;
    let faces = first_face..first_face + face_count(run);
    if topology != Topology::Triangles {
        return RawMesh::new(topology, vertices, Some(indices));
    } else if indices.len() == 3 * faces.len() {
        return smoothing.apply(RawMesh::new(topology, vertices, Some(indices)), faces.clone(), faces);
    }
    let lengths = || {
        run.iter()
            .flat_map(|list| (0..list.count).map(|face| list.lengths.get(face).map_or(3, |&length| length as usize)))
    };
    let mut triangles = Triangulation::default();
    triangles.indices.reserve_exact(3 * (indices.len() - 2 * faces.len()));
    let mut corners = &indices[..];
    lengths()
        .map_while(|length| corners.split_off(..length))
        .for_each(|polygon| triangles.add_polygon(polygon, &vertices.positions));
    let face_of_triangle =
        faces.clone().zip(lengths()).flat_map(|(face, length)| std::iter::repeat_n(face, length - 2));
    smoothing.apply(RawMesh::of_polygons(vertices, triangles), faces, face_of_triangle)
}
