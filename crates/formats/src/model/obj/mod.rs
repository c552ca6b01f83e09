//! Wavefront OBJ, with its MTL libraries.
//!
//! tobj parses the faces and materials, but it is right only on plain files, and its errors name no line. So one pass
//! first checks each file and rewrites it in the plain form, and keeps aside what tobj has no place for.

mod library;
mod maps;
mod smoothing;
mod tidy;

use std::io::{self, BufReader, Read};

use glam::{DVec2, DVec3, Vec4};
use library::Materials;
use rastile_scene::{Part, Topology};
use rayon::prelude::*;
use smoothing::Smoothing;

use super::{
    LoadedModel, Reading,
    geometry::{self, Geometry, Vertices},
    polygon::Triangles,
};
use crate::{Cause, Error, files, origin};

pub(super) fn read(reading: &Reading) -> Result<LoadedModel, Error> {
    let tidy = tidy::tidy(&files::read_text(reading.path)?, reading)?;
    let (shapes, materials) = rayon::join(
        || read_shapes(tidy.texts, &Smoothing(tidy.smoothing), reading),
        || Materials::read(&tidy.libraries, &tidy.runs, reading),
    );
    let (runs, origin) = shapes?;
    let build = |run: Run| {
        let mesh = run.geometry.build(reading)?;
        Ok(mesh.map(|mesh| super::part(mesh, materials.of_run(run.line))))
    };
    let parts: Vec<Option<Part>> = runs.into_par_iter().map(build).collect::<Result<_, Error>>()?;
    Ok(LoadedModel::new(parts.into_iter().flatten().collect(), origin))
}

/// The faces, the lines or the points that follow one `usemtl`.
struct Run {
    /// The line of the `usemtl`, or 0 before the first.
    line: usize,
    geometry: Geometry,
}

/// The runs, and the origin that was taken from their positions.
fn read_shapes(texts: Vec<Vec<u8>>, smoothing: &Smoothing, reading: &Reading) -> Result<(Vec<Run>, DVec3), Error> {
    let options = tobj::LoadOptions { single_index: true, ..Default::default() };
    let mut text = BufReader::new(Joined { current: Default::default(), rest: texts.into_iter() });
    let parsed = tobj::load_obj_buf(&mut text, &options, |_| Ok(Default::default()));
    let (mut groups, _) = parsed.map_err(|error| reading.error(Cause::invalid(error)))?;
    groups.retain(|group| !group.mesh.indices.is_empty());

    let origin = origin::of(groups.iter().flat_map(|group| triples(&group.mesh.positions)));
    // Nothing says whether colours run to 1 or to 255, except their values.
    let is_in_bytes = groups.iter().flat_map(|group| &group.mesh.vertex_color).any(|&channel| channel >= 2.0);
    let white = if is_in_bytes { f64::from(u8::MAX) } else { 1.0 };
    let first_faces =
        groups.iter().scan(0, |next, group| Some(std::mem::replace(next, *next + face_count(&group.mesh))));
    let first_faces: Vec<usize> = first_faces.collect();
    let run = |(group, first_face): (tobj::Model, usize)| Run {
        line: group.name.parse().unwrap_or(0),
        geometry: geometry_of(vertices_of(&group.mesh, origin, white), group.mesh, smoothing, first_face),
    };
    Ok((groups.into_par_iter().zip(first_faces).map(run).collect(), origin))
}

/// Numbers that are not finite have had their warning. Only positions keep them, for their faces to be dropped.
fn vertices_of(mesh: &tobj::Mesh, origin: DVec3, white: f64) -> Vertices {
    fn unless_empty<T>(values: impl Iterator<Item = T>) -> Option<Vec<T>> {
        Some(values.collect::<Vec<T>>()).filter(|values| !values.is_empty())
    }
    let uv = |&pair: &[f64; 2]| DVec2::from(pair.map(|value| if value.is_nan() { 0.0 } else { value })).as_vec2();
    let color = |color: DVec3| if color.is_nan() { Vec4::ONE } else { (color / white).as_vec3().extend(1.0) };
    let mut colors = unless_empty(triples(&mesh.vertex_color).map(color));
    colors.iter_mut().for_each(|colors| geometry::decode_colors(colors));
    Vertices {
        positions: triples(&mesh.positions).map(|position| (position - origin).as_vec3()).collect(),
        normals: unless_empty(triples(&mesh.normals).map(|normal| normal.normalize_or_zero().as_vec3())),
        uvs: unless_empty(mesh.texcoords.as_chunks().0.iter().map(uv)),
        colors,
        ..Vertices::default()
    }
}

/// tobj lists no arities if every face is a triangle.
fn face_count(mesh: &tobj::Mesh) -> usize {
    if mesh.face_arities.is_empty() { mesh.indices.len() / 3 } else { mesh.face_arities.len() }
}

fn geometry_of(vertices: Vertices, mesh: tobj::Mesh, smoothing: &Smoothing, first_face: usize) -> Geometry {
    let faces = first_face..first_face + face_count(&mesh);
    match mesh.face_arities.first() {
        Some(1) => Geometry::new(Topology::Points, vertices, Some(mesh.indices)),
        Some(2) => Geometry::new(Topology::Lines, vertices, Some(mesh.indices)),
        None => smoothing.apply(Geometry::new(Topology::Triangles, vertices, Some(mesh.indices)), faces.clone(), faces),
        Some(_) => {
            let (mut triangles, mut corners) = (Triangles::default(), &mesh.indices[..]);
            let polygons = mesh.face_arities.iter().map_while(|&count| corners.split_off(..count as usize));
            let mut face_of_triangle = Vec::new();
            for (face, polygon) in faces.clone().zip(polygons) {
                triangles.add_polygon(polygon, &vertices.positions);
                face_of_triangle.resize(triangles.polygon_edges.len(), face);
            }
            smoothing.apply(Geometry::of_polygons(vertices, triangles), faces, face_of_triangle)
        }
    }
}

fn triples(values: &[f64]) -> impl Iterator<Item = DVec3> {
    values.as_chunks().0.iter().copied().map(DVec3::from_array)
}

/// Reads texts one after another, and frees each when it is done.
struct Joined {
    current: io::Cursor<Vec<u8>>,
    rest: std::vec::IntoIter<Vec<u8>>,
}

impl Read for Joined {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut length = self.current.read(buffer)?;
        while length == 0
            && let Some(next) = self.rest.next()
        {
            self.current = io::Cursor::new(next);
            length = self.current.read(buffer)?;
        }
        Ok(length)
    }
}
