//! Wavefront OBJ, with its MTL libraries.
//!
//! tobj parses the faces and materials, but it is right only on plain files, and its errors name no line. So one pass
//! first checks each file and rewrites it in the plain form, and keeps aside what tobj has no place for.

mod library;
mod maps;
mod statements;
mod tidy;

use std::io::{self, BufReader, Read};

use glam::{DVec2, DVec3, Vec4};
use library::Materials;
use rastile_scene::{Part, Topology};
use rayon::prelude::*;

use super::{
    LoadedModel, Reading,
    geometry::{self, Geometry, Vertices},
    polygon::Triangles,
};
use crate::{Cause, Error, files, origin};

pub(super) fn read(reading: &Reading) -> Result<LoadedModel, Error> {
    let tidy = tidy::tidy(&files::read_text(reading.path)?, reading)?;
    let (shapes, materials) =
        rayon::join(|| read_shapes(tidy.texts, reading), || Materials::read(&tidy.libraries, &tidy.runs, reading));
    let (runs, origin) = shapes?;
    let build = |run: Run| {
        let mesh = run.geometry.build(reading)?;
        Ok(mesh.map(|mesh| Part::new(mesh, materials.of_run(run.line))))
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
fn read_shapes(texts: Vec<Vec<u8>>, reading: &Reading) -> Result<(Vec<Run>, DVec3), Error> {
    let options = tobj::LoadOptions { single_index: true, ..Default::default() };
    let mut text = BufReader::new(Joined { current: Default::default(), rest: texts.into_iter() });
    let parsed = tobj::load_obj_buf(&mut text, &options, |_| Ok(Default::default()));
    let (mut groups, _) = parsed.map_err(|error| reading.error(Cause::invalid(error)))?;
    groups.retain(|group| !group.mesh.indices.is_empty());

    let origin = origin::of(groups.iter().flat_map(|group| triples(&group.mesh.positions)));
    // Nothing says whether colours run to 1 or to 255, except their values.
    let is_in_bytes = groups.iter().flat_map(|group| &group.mesh.vertex_color).any(|&channel| channel >= 2.0);
    let white = if is_in_bytes { f64::from(u8::MAX) } else { 1.0 };
    let run = |group: tobj::Model| Run {
        line: group.name.parse().unwrap_or(0),
        geometry: geometry_of(vertices_of(&group.mesh, origin, white), group.mesh),
    };
    Ok((groups.into_par_iter().map(run).collect(), origin))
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

fn geometry_of(vertices: Vertices, mesh: tobj::Mesh) -> Geometry {
    let topology = match mesh.face_arities.first() {
        None => Topology::Triangles,
        Some(1) => Topology::Points,
        Some(2) => Topology::Lines,
        Some(_) => {
            let (mut triangles, mut corners) = (Triangles::default(), &mesh.indices[..]);
            for polygon in mesh.face_arities.iter().map_while(|&count| corners.split_off(..count as usize)) {
                triangles.add_polygon(polygon, &vertices.positions);
            }
            return Geometry::of_polygons(vertices, triangles);
        }
    };
    Geometry::new(topology, vertices, Some(mesh.indices))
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
