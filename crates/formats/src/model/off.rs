//! OFF, Geomview's format: counts, vertices, and polygons that may each have a colour.
//!
//! Letters before `OFF` say what follows each position: `N` a normal, `C` a colour, and `ST` texture coordinates.

use bstr::ByteSlice;
use glam::{DVec3, DVec4, Vec3, Vec4};
use rastile_math::color::srgb_to_linear;

use super::{
    LoadedModel, Reading, assembly,
    faces::{Corner, Faces},
    statements::{Statement, Statements, required_number, words},
};
use crate::{Cause, Error, Problem, files, limits::MAX_VERTICES, memory, origin};

#[derive(Default)]
struct Header {
    has_normals: bool,
    has_colors: bool,
    has_uvs: bool,
    vertex_count: usize,
    face_count: usize,
}

pub(super) fn read(reading: &Reading) -> Result<LoadedModel, Error> {
    let text = files::decoded(reading.bytes()?);
    let mut statements = Statements::unjoined(&text, 0);
    let header = Header::read(&mut statements)?;
    Cause::check_limit(header.vertex_count, MAX_VERTICES, "vertices")?;
    // A vertex or a corner takes two bytes of text at the least, and most take eight or more.
    let _claim = memory::claim(text.len() / 8 * Corner::BYTES, "its meshes")?;
    let mut row = Vec::new();
    let (mut positions, mut vertices) = (Vec::new(), Vec::new());
    for statement in statements.by_ref().take(header.vertex_count) {
        read_row(&statement, &mut row)?;
        let vertex = header.vertex(&row, positions.len() as u32);
        vertices.push(vertex.ok_or_else(|| statement.invalid("a vertex has too few numbers").at_line(statement.line))?);
        positions.push(DVec3::from_slice(&row));
    }
    reading.check_count(positions.len(), header.vertex_count, "vertices")?;
    let (positions, origin) = origin::recentered(&positions);

    let mut faces = Faces::over(&positions);
    let mut polygon = Vec::new();
    let mut face_count = 0;
    for statement in statements.take(header.face_count) {
        read_row(&statement, &mut row)?;
        face_count += 1;
        match read_face(&row, &vertices, &mut polygon).map_err(|cause| cause.at_line(statement.line))? {
            true => faces.add((), &polygon),
            false => reading.warn_at(Problem::DroppedElement, (reading.path, statement.line), "a face lacks corners"),
        }
    }
    reading.check_count(face_count, header.face_count, "faces")?;
    if header.face_count == 0 {
        vertices.into_iter().for_each(|vertex| faces.add((), &[vertex]));
    }
    let meshes = faces.into_meshes(0).into_iter().map(|gathered| gathered.mesh).collect();
    let parts = assembly::build_all(meshes, reading)?.into_iter().map(|mesh| mesh.into_part(None, reading));
    Ok(LoadedModel { up: Vec3::Z, ..LoadedModel::new(parts.collect(), origin) })
}

fn read_row(statement: &Statement, row: &mut Vec<f64>) -> Result<(), Error> {
    row.clear();
    let read = words(&statement.text).try_for_each(|word| required_number(word).map(|number| row.push(number)));
    read.map_err(|cause| cause.at_line(statement.line))
}

impl Header {
    /// The keyword may be left out. ModelNet's files have the counts glued to it.
    fn read(statements: &mut Statements) -> Result<Self, Error> {
        let first = statements.next().ok_or(Cause::Empty)?;
        let (letters, rest) = first.text.split_once_str("OFF").unwrap_or((b"", &first.text));
        if letters.find_byteset(b"4n").is_some() || rest.contains_str("BINARY") {
            return Err(Cause::Unsupported("OFF that is binary, or has other than three dimensions,".into()).into());
        }
        let counts = match words(rest).next() {
            Some(_) => Statement { line: first.line, text: rest.into() },
            None => statements.next().ok_or(Cause::Empty)?,
        };
        let mut numbers = words(&counts.text).map(|word| word.to_str().ok()?.parse().ok());
        let invalid = || counts.invalid("expected the counts of vertices and faces").at_line(counts.line);
        Ok(Self {
            has_normals: letters.contains(&b'N'),
            has_colors: letters.contains(&b'C'),
            has_uvs: letters.contains_str("ST"),
            vertex_count: numbers.next().flatten().ok_or_else(invalid)?,
            face_count: numbers.next().flatten().ok_or_else(invalid)?,
        })
    }

    /// The attributes in a vertex's row. No texture can be named, so its coordinates are not kept.
    fn vertex(&self, row: &[f64], number: u32) -> Option<Corner> {
        let (normal, rest) = row.get(3..)?.split_at_checked(if self.has_normals { 3 } else { 0 })?;
        let channels = rest.get(..rest.len().checked_sub(if self.has_uvs { 2 } else { 0 })?)?;
        Some(Corner {
            normal: normal.first_chunk().map_or(Vec3::ZERO, |&normal| DVec3::from(normal).as_vec3()),
            color: color(channels).filter(|_| self.has_colors).unwrap_or(Vec4::ONE),
            ..Corner::at(number)
        })
    }
}

/// Fills `polygon` from a count, that many vertices and perhaps a colour. Returns whether all the corners are there.
fn read_face(row: &[f64], vertices: &[Corner], polygon: &mut Vec<Corner>) -> Result<bool, Cause> {
    let split = row.split_first().and_then(|(&count, rest)| rest.split_at_checked(count as usize));
    let Some((indices, channels)) = split.filter(|(indices, _)| !indices.is_empty()) else { return Ok(false) };
    let color = color(channels);
    polygon.clear();
    for &index in indices {
        let vertex = vertices.get(index as usize).filter(|vertex| f64::from(vertex.position) == index);
        let absent = || format!("there is no vertex {index}: the file has {}, counting from 0", vertices.len());
        let vertex = vertex.ok_or_else(|| Cause::Invalid(absent()))?;
        polygon.push(Corner { color: color.unwrap_or(vertex.color), ..*vertex });
    }
    Ok(true)
}

/// An sRGB colour that runs to 1, or to 255 if any channel is over 1. A lone number is an index into no palette.
fn color(channels: &[f64]) -> Option<Vec4> {
    let white = if channels.iter().any(|&channel| channel > 1.0) { f64::from(u8::MAX) } else { 1.0 };
    let color = DVec4::from((DVec3::from(*channels.first_chunk()?) / white, 1.0)).as_vec4();
    Some(color.truncate().saturate().map(srgb_to_linear).extend(color.w))
}
