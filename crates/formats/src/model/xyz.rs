//! Scanners' lists of points (XYZ and PTS): a row of numbers for each point, and no agreed order of columns.
//!
//! The first three are the position. A line of names says what the others are, and without one their values do.

use bstr::ByteSlice;
use glam::{DVec3, Vec3};
use rastile_scene::Topology;

use super::{
    LoadedModel, RawMesh, RawVertices, Reading, assembly,
    geometry::decode_colors,
    statements::{PIECE_LENGTH, Statements, first_cut, number, required_number, words},
};
use crate::{Cause, Error, Problem, files, limits::MAX_VERTICES, memory, origin, parallel};

/// Columns after this many are not read.
const MOST_COLUMNS: usize = 16;

/// The rows of some lines.
#[derive(Default)]
struct Rows {
    /// `width` numbers for each row.
    values: Vec<f64>,
    width: usize,
    line_count: usize,
    /// The lines that have too few numbers.
    short_lines: Vec<usize>,
}

/// What stands before the first point.
#[derive(Default)]
struct Header {
    /// The names of the columns, in lower case.
    names: Vec<Vec<u8>>,
    /// Whether there is a count, as in Leica's PTS files, which put the intensity before the colour.
    has_count: bool,
}

pub(super) fn read(reading: &Reading) -> Result<LoadedModel, Error> {
    let text = files::decoded(reading.bytes()?);
    let (header, body, width) = split_header(&text)?;
    // A number takes two bytes of text at the least, and eight here. Its pieces are then copied into one list.
    let _claim = memory::claim(text.len().saturating_mul(4), "its points")?;
    let mut all = Rows { width, line_count: body.lines, ..Rows::default() };
    for piece in parallel::map(pieces(body.rest), |piece| Rows::read(piece, width)) {
        let piece = piece.map_err(|(cause, line)| cause.at_line(all.line_count + line))?;
        for line in piece.short_lines {
            reading.warn_at(Problem::DroppedElement, (reading.path, all.line_count + line), "a point lacks numbers");
        }
        all.values.extend(piece.values);
        all.line_count += piece.line_count;
    }
    Cause::check_limit(all.values.len() / width, MAX_VERTICES, "vertices")?;

    let (normal_column, color_column) = all.columns(&header);
    let (positions, origin) = origin::recentered(&Vec::from_iter(all.triples(0)));
    let colors = color_column.map(|column| {
        let brightest = all.triples(column).map(DVec3::max_element).fold(0.0, f64::max);
        let white = [1.0, u8::MAX.into()].into_iter().find(|&white| brightest <= white).unwrap_or(u16::MAX.into());
        let mut colors = Vec::from_iter(all.triples(column).map(|color| (color / white).as_vec3().extend(1.0)));
        decode_colors(&mut colors);
        colors
    });
    let normals = normal_column.map(|column| all.triples(column).map(|normal| normal.as_vec3()).collect());
    let cloud = RawMesh::new(Topology::Points, RawVertices { positions, normals, colors, ..Default::default() }, None);
    let parts = assembly::build_all(vec![cloud], reading)?.into_iter().map(|mesh| mesh.into_part(None, reading));
    Ok(LoadedModel { up: Vec3::Z, ..LoadedModel::new(parts.collect(), origin) })
}

/// Cuts a text between lines, into pieces for a task each.
fn pieces(mut text: &[u8]) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || {
        let cut = text.get(PIECE_LENGTH..).and_then(|tail| first_cut(tail, |_| true));
        text.split_off(..cut.map_or(text.len(), |cut| PIECE_LENGTH + cut)).filter(|piece| !piece.is_empty())
    })
}

/// A line's fields. Commas part them unless spaces or semicolons do, in which case a comma is a decimal point.
fn fields(line: &[u8]) -> impl Iterator<Item = &[u8]> {
    let is_parted_otherwise = line.contains(&b';') || !line.contains(&b',') || words(line).nth(2).is_some();
    let separator = if is_parted_otherwise { b';' } else { b',' };
    line.split(move |&byte| byte == separator).flat_map(words).filter(|&word| word != b",")
}

/// The header, the statements from the first point on, and that point's count of columns.
fn split_header(text: &[u8]) -> Result<(Header, Statements<'_>, usize), Error> {
    let mut header = Header::default();
    let mut statements = Statements::unjoined(text, 0);
    loop {
        let body = Statements::unjoined(statements.rest, statements.lines);
        let statement = statements.next().ok_or(Cause::Empty)?;
        let line = statement.text.trim_start_with(|letter| letter == '/');
        let numbers = fields(line).map_while(number).count();
        if numbers >= 3 && line.len() == statement.text.len() {
            return Ok((header, body, numbers.min(MOST_COLUMNS)));
        }
        if header.has_count
            && fields(line).next().is_some_and(|symbol| symbol.len() <= 2)
            && fields(line).skip(1).map_while(number).count() >= 3
        {
            return Err(Cause::Unsupported("the XYZ format of molecules".into()).at_line(statement.line));
        }
        header.has_count |= numbers == 1;
        header.names =
            fields(line).map(|name| name.trim_with(|letter| "\",".contains(letter)).to_ascii_lowercase()).collect();
    }
}

impl Rows {
    /// An error comes with its line in this piece.
    fn read(text: &[u8], width: usize) -> Result<Self, (Cause, usize)> {
        let mut rows = Self { width, ..Self::default() };
        let mut statements = Statements::unjoined(text, 0);
        for statement in statements.by_ref().filter(|statement| !statement.text.starts_with(b"//")) {
            let start = rows.values.len();
            for field in fields(&statement.text).take(width) {
                rows.values.push(required_number(field).map_err(|cause| (cause, statement.line))?);
            }
            let count = rows.values.len() - start;
            if count < width {
                rows.values.truncate(start);
                // Each scan in a PTS file begins with its count.
                rows.short_lines.extend((count > 1).then_some(statement.line));
            }
        }
        Ok(Self { line_count: statements.lines, ..rows })
    }

    fn triples(&self, column: usize) -> impl Iterator<Item = DVec3> {
        self.values.chunks_exact(self.width).map(move |row| DVec3::from_slice(&row[column..]))
    }

    /// The first of the three columns of the normal, and of the colour.
    fn columns(&self, header: &Header) -> (Option<usize>, Option<usize>) {
        let starts = 3..self.width - 2;
        if header.names.first().is_some_and(|name| name == b"x") {
            let is_named =
                |column: usize, names: &[&[u8]]| header.names.get(column).is_some_and(|own| names.contains(&&own[..]));
            let named = |names: &[&[u8]]| starts.clone().find(|&column| is_named(column, names));
            return (named(&[b"nx", b"normal_x"]), named(&[b"r", b"red", b"rf"]));
        }
        let finite = |column| self.triples(column).filter(|triple| triple.is_finite());
        // Pure red, green and blue have unit length too, but they are never negative.
        let is_normal = |&column: &usize| {
            finite(column).all(|normal| (normal.length() - 1.0).abs() < 0.02 || normal == DVec3::ZERO)
                && finite(column).any(|normal| normal.min_element() < 0.0 || normal != normal.round())
        };
        let normal = starts.clone().find(is_normal);
        let is_color = |&column: &usize| {
            let is_within =
                |white: f64| finite(column).all(|color| color.min_element() >= 0.0 && color.max_element() <= white);
            let is_whole = || finite(column).all(|color| color == color.round());
            normal.is_none_or(|normal| normal.abs_diff(column) >= 3)
                && (is_within(1.0) || is_within(u16::MAX.into()) && is_whole())
        };
        (normal, if header.has_count { starts.rev().find(is_color) } else { starts.clone().find(is_color) })
    }
}
