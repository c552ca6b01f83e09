//! The second pass over an OBJ file, which parses each number once, in every way that exporters write them.

use glam::{DVec2, DVec3, Vec3};
use rastile_scene::Topology;

use super::{
    contents::{Contents, Elements, Piece},
    outline::{Counts, NORMALS, Outline, POSITIONS, UVS},
    plain::{self, Corner},
};
use crate::{
    Cause, Error, Problem,
    model::{
        Reading,
        statements::{Statement, Statements, first_numbers, leading_integer, number, without_leading_space, words},
    },
    parallel, quoted,
};

/// What messages call the entries of each table.
const TABLES: [&str; 3] = ["vertex", "texture coordinate", "normal"];

pub(super) fn parse(outline: &Outline, reading: &Reading) -> Result<Contents, Error> {
    let parse_piece = |(piece, counts): (&std::ops::Range<usize>, &[Counts])| {
        let [before, after] = [counts[0], counts[1]];
        let mut parser = Parser::new(reading, before, after, outline.total());
        let text = outline.text.read(piece.clone())?;
        let mut statements = Statements::new(&text, before.lines);
        loop {
            parser.plain_lines(&mut statements);
            let Some(statement) = statements.next() else { break };
            parser.statement(&statement).map_err(|cause| cause.at_line(statement.line))?;
        }
        Cause::check(parser.before.tables == after.tables, "the file changed while it was read")?;
        Ok(parser.piece)
    };
    let pieces = parallel::map(outline.text.pieces.iter().zip(outline.before.windows(2)), parse_piece);
    Ok(Contents::of(pieces.collect::<Result<_, Error>>()?))
}

struct Parser<'a> {
    reading: &'a Reading<'a>,
    /// What comes before the statement at hand, and what the whole file holds.
    before: Counts,
    total: Counts,
    /// Whether the file has texture coordinates or normals.
    has_others: bool,
    /// How many corners the next list of faces is made room for.
    expected_corners: usize,
    /// The corners of the element at hand.
    corners: Vec<Corner>,
    piece: Piece,
}

impl<'a> Parser<'a> {
    /// For the piece that lies between `before` and `after`.
    fn new(reading: &'a Reading<'a>, before: Counts, after: Counts, total: Counts) -> Self {
        let length = |table: usize| after.tables[table] - before.tables[table];
        let piece = Piece {
            positions: Vec::with_capacity(length(POSITIONS)),
            uvs: Vec::with_capacity(length(UVS)),
            normals: Vec::with_capacity(length(NORMALS)),
            ..Piece::default()
        };
        let has_others = total.tables[UVS] + total.tables[NORMALS] > 0;
        let expected_corners = 3 * (after.elements - before.elements);
        Self { reading, before, total, has_others, expected_corners, corners: Vec::new(), piece }
    }

    /// Takes lines for as long as they are [`plain`].
    #[inline(never)]
    fn plain_lines(&mut self, statements: &mut Statements) {
        let (mut text, mut lines) = (statements.rest, statements.lines);
        let mut corners = [[0; 3]; 4];
        while let Some(rest) = self.plain_line(text, &mut corners) {
            (text, lines) = (rest, lines + 1);
        }
        (statements.rest, statements.lines) = (text, lines);
    }

    #[inline(always)]
    fn plain_line<'t>(&mut self, text: &'t [u8], corners: &mut [Corner; 4]) -> Option<&'t [u8]> {
        let (table, rest) = match text {
            [b'f', rest @ ..] => {
                let list = self.piece.elements[2].last_mut().filter(|list| list.run == self.before.run)?;
                let (count, rest) = plain::face(rest, self.total.tables, corners)?;
                corners[..count].iter().for_each(|&corner| list.add_corner(corner, self.has_others));
                list.end_face(count);
                self.piece.face_count += 1;
                return Some(rest);
            }
            [b'v', b't', rest @ ..] => {
                let ([u, v], rest) = plain::numbers(rest)?;
                self.piece.uvs.push(DVec2::new(u, v).as_vec2());
                (UVS, rest)
            }
            [b'v', b'n', rest @ ..] => {
                let ([x, y, z], rest) = plain::numbers(rest)?;
                self.piece.normals.push(DVec3::new(x, y, z).normalize_or_zero().as_vec3());
                (NORMALS, rest)
            }
            [b'v', rest @ ..] if self.total.elements > 0 && self.piece.colors.is_empty() => {
                let ([x, y, z], rest) = plain::numbers(rest)?;
                self.piece.positions.push(DVec3::new(x, y, z));
                (POSITIONS, rest)
            }
            _ => return None,
        };
        self.before.tables[table] += 1;
        Some(rest)
    }

    #[inline]
    fn statement(&mut self, statement: &Statement) -> Result<(), Cause> {
        match statement.split() {
            (b"v", rest) => self.vertex(rest, statement)?,
            (b"vt", rest) => {
                let (uv, _) = self.entry(UVS, 1, rest, statement)?;
                self.piece.uvs.push(DVec2::from(uv.map(|value| if value.is_nan() { 0.0 } else { value })).as_vec2());
            }
            (b"vn", rest) => {
                let (normal, _) = self.entry(NORMALS, 3, rest, statement)?;
                self.piece.normals.push(DVec3::from_array(normal).normalize_or_zero().as_vec3());
            }
            (b"f" | b"fo", rest) => self.element(Topology::Triangles, rest, statement)?,
            (b"l", rest) => self.element(Topology::Lines, rest, statement)?,
            (b"p", rest) => self.element(Topology::Points, rest, statement)?,
            (b"s", rest) => self.piece.smoothing.push((self.piece.face_count, smoothing_group(rest))),
            (b"usemtl", _) => self.before.run = statement.line,
            (b"curv" | b"curv2" | b"surf" | b"call", _) => self.warn(Problem::Unsupported, statement),
            (keyword, _) if IGNORED.split(' ').any(|known| known.as_bytes() == keyword) => {}
            _ => self.warn(Problem::Unreadable, statement),
        }
        Ok(())
    }

    #[cold]
    fn warn(&self, problem: Problem, statement: &Statement) {
        self.reading.warn_at(problem, (self.reading.path, statement.line), quoted(&statement.text));
    }

    /// Counts an entry of a table, and returns its numbers and how many it has, which must be at least `needed`.
    #[inline]
    fn entry<const N: usize>(
        &mut self,
        table: usize,
        needed: usize,
        text: &[u8],
        statement: &Statement,
    ) -> Result<([f64; N], usize), Cause> {
        let (numbers, count) = first_numbers::<N>(text)?;
        if count < needed {
            return Err(statement.invalid(&format!("a {} lacks a number", TABLES[table])));
        }
        if numbers.iter().sum::<f64>().is_nan() {
            numbers.iter().filter(|value| value.is_nan()).for_each(|_| self.warn(Problem::NotFinite, statement));
        }
        self.before.tables[table] += 1;
        Ok((numbers, count))
    }

    /// A position, and after it nothing, a weight that only curves use, a colour, or a colour and an alpha.
    #[inline]
    fn vertex(&mut self, text: &[u8], statement: &Statement) -> Result<(), Cause> {
        let ([x, y, z, red, green, blue], count) = self.entry(POSITIONS, 0, text, statement)?;
        match count {
            3 | 4 => {}
            6 => {
                self.piece.colors.resize(self.piece.positions.len(), Vec3::NAN);
                self.piece.colors.push(DVec3::new(red, green, blue).as_vec3());
            }
            _ => return Err(statement.invalid("a vertex needs x y z or x y z r g b")),
        }
        self.piece.positions.push(DVec3::new(x, y, z));
        if self.total.elements == 0 {
            let vertex = self.before.tables[POSITIONS] as u32;
            let normal = if self.total.tables[NORMALS] == self.total.tables[POSITIONS] { vertex } else { 0 };
            self.corners.clear();
            self.corners.push([vertex, 0, normal]);
            self.add_element(Topology::Points);
        }
        Ok(())
    }

    #[inline]
    fn element(&mut self, topology: Topology, mut text: &[u8], statement: &Statement) -> Result<(), Cause> {
        self.corners.clear();
        while !matches!(text, [] | [b'#', ..]) {
            let (corner, rest) = self.corner(text)?;
            self.corners.push(corner);
            text = without_leading_space(rest);
        }
        if self.corners.len() < topology.corners() {
            self.warn(Problem::DroppedElement, statement);
        } else {
            self.add_element(topology);
        }
        Ok(())
    }

    /// Adds the corners at hand as a face, as the segments of a line, or as points.
    #[inline]
    fn add_element(&mut self, topology: Topology) {
        let (run, lists) = (self.before.run, &mut self.piece.elements[topology.corners() - 1]);
        if lists.last().is_none_or(|list| list.run != run) {
            let room = std::mem::take(&mut self.expected_corners);
            let (positions, others) =
                (Vec::with_capacity(room), Vec::with_capacity(room * usize::from(self.has_others)));
            lists.push(Elements { run, topology, positions, others, ..Elements::default() });
        }
        let Some(list) = lists.last_mut() else { return };
        let mut add = |&corner: &Corner| list.add_corner(corner, self.has_others);
        if topology == Topology::Triangles {
            self.corners.iter().for_each(add);
            list.end_face(self.corners.len());
            self.piece.face_count += 1;
        } else {
            self.corners.windows(topology.corners()).flatten().for_each(&mut add);
        }
    }

    /// The absolute indices of the `v`, `v/t`, `v//n` or `v/t/n` that a text begins with, and the rest of the text. An
    /// index into a table that the file lacks is ignored.
    #[inline(always)]
    fn corner<'t>(&self, text: &'t [u8]) -> Result<(Corner, &'t [u8]), Cause> {
        let (Some(position), mut rest) = leading_integer(text) else { return Err(not_a_corner(text)) };
        let mut written = [None; 2];
        for slot in &mut written {
            let [b'/', after @ ..] = rest else { break };
            (*slot, rest) = leading_integer(after);
        }
        rest = rest.strip_prefix(b"/").unwrap_or(rest);
        if rest.first().is_some_and(|&next| next > b' ' && next != b'#') {
            return Err(not_a_corner(text));
        }
        let other = |table: usize| match written[table - 1] {
            Some(index) if self.total.tables[table] > 0 => self.absolute(index, table),
            _ => Ok(0),
        };
        Ok(([self.absolute(position, POSITIONS)?, other(UVS)?, other(NORMALS)?], rest))
    }

    #[inline(always)]
    fn absolute(&self, written: i64, table: usize) -> Result<u32, Cause> {
        let length = self.total.tables[table];
        let index = if written < 0 { self.before.tables[table] as i64 + 1 + written } else { written };
        if (1..=length as i64).contains(&index) { Ok(index as u32) } else { Err(no_such_entry(written, table, length)) }
    }
}

#[cold]
fn no_such_entry(written: i64, table: usize, length: usize) -> Cause {
    Cause::Invalid(format!("there is no {} {written}: the file has {length}, counting from 1", TABLES[table]))
}

#[cold]
fn not_a_corner(text: &[u8]) -> Cause {
    let word = words(text).next().unwrap_or(text);
    Cause::Invalid(format!("{} is not a corner such as 1, 1/2, 1//3 or 1/2/3", quoted(word)))
}

/// Statements that name things, or only set up curves and other programs' displays.
const IGNORED: &str = "g o mtllib mg vp cstype deg bmat step parm trim hole scrv sp end con ctech stech bevel \
                       c_interp d_interp lod maplib usemap shadow_obj trace_obj csh";

fn smoothing_group(name: &[u8]) -> u32 {
    match words(name).next() {
        None | Some(b"off" | b"null") => 0,
        Some(word) => number(word).map_or(1, |group| group as u32),
    }
}
