//! OBJ text as exporters write it, to the plain OBJ that tobj reads right.
//!
//! The text is cut into pieces, which are counted and then tidied in parallel. In the tidy text every number is plain,
//! every index is checked and absolute, all vertices come first, and all the corners of a group have the same form.
//! Each `usemtl` run is a group named by its line, and lines and points are faces of two corners and of one.

use std::{io::Write, ops::Add};

use bstr::ByteSlice;
use rayon::prelude::*;

use crate::model::statements::{self, Statement, Statements, integer, is_plain_number, number, required_number, words};
use crate::{Cause, Error, Problem, error::quoted, limits::MAX_VERTICES, model::Reading};

/// The tables that a corner's three indices point into.
const TABLES: [&str; 3] = ["vertex", "texture coordinate", "normal"];
const POSITIONS: usize = 0;
const UVS: usize = 1;
const NORMALS: usize = 2;

/// Ends the tables of texture coordinates and normals, for corners that name none.
const SPARE_ENTRIES: &[u8] = b"vt 0 0\nvn 0 0 0\n";
/// Begins the run that comes before any `usemtl`.
const FIRST_GROUP: &[u8] = b"g 0\n";

/// The tidy text, and what tobj has no place for.
pub(super) struct Tidy {
    /// The text, in order.
    pub(super) texts: Vec<Vec<u8>>,
    /// The line and the rest of each `mtllib`.
    pub(super) libraries: Vec<(usize, Vec<u8>)>,
    /// The line and the rest of each `usemtl`.
    pub(super) runs: Vec<(usize, Vec<u8>)>,
    /// For each `s`, how many faces come before it, and its group. Group 0 is `off`.
    pub(super) smoothing: Vec<(usize, u32)>,
}

/// How much a stretch of text holds.
#[derive(Clone, Copy, Default)]
struct Counts {
    lines: usize,
    tables: [usize; 3],
    elements: usize,
}

impl Counts {
    fn of(text: &[u8]) -> Self {
        let (mut counts, mut statements) = (Self::default(), Statements::new(text, 0));
        for statement in &mut statements {
            match statement.split().0 {
                b"v" => counts.tables[POSITIONS] += 1,
                b"vt" => counts.tables[UVS] += 1,
                b"vn" => counts.tables[NORMALS] += 1,
                b"f" | b"fo" | b"l" | b"p" => counts.elements += 1,
                _ => {}
            }
        }
        Self { lines: statements.lines, ..counts }
    }
}

impl Add for Counts {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        let tables = std::array::from_fn(|table| self.tables[table] + other.tables[table]);
        Self { lines: self.lines + other.lines, tables, elements: self.elements + other.elements }
    }
}

pub(super) fn tidy(text: &[u8], reading: &Reading) -> Result<Tidy, Error> {
    let texts = statements::pieces(text);
    let counts: Vec<Counts> = texts.par_iter().map(|text| Counts::of(text)).collect();
    let mut total = Counts::default();
    let mut starts = Vec::new();
    for counts in counts {
        starts.push(total);
        total = total + counts;
    }
    if total.tables[POSITIONS] == 0 {
        return Err(reading.error(why_no_vertices(text)));
    }
    Cause::check_limit(total.tables[POSITIONS], MAX_VERTICES, "vertices").map_err(|cause| reading.error(cause))?;
    let tidy_piece = |(text, &before): (&&[u8], &Counts)| Tidier::new(reading, before, total).tidy(text);
    // Collecting straight into a `Result` would report whichever fault a thread met first.
    let pieces: Vec<Result<Piece, Error>> = texts.par_iter().zip(&starts).map(tidy_piece).collect();
    Ok(Tidy::join(pieces.into_iter().collect::<Result<_, _>>()?))
}

fn why_no_vertices(text: &[u8]) -> Cause {
    let first = Statements::new(text, 0).next();
    if text.contains(&0) {
        Cause::invalid("not an OBJ file: it is binary, or UTF-16 without a byte-order mark")
    } else if let Some(first) = first.filter(|first| !first.text.first().is_some_and(u8::is_ascii_lowercase)) {
        Cause::Invalid(format!("not an OBJ file: it begins with {}", quoted(first.text)))
    } else {
        Cause::Empty
    }
}

impl Tidy {
    fn join(mut pieces: Vec<Piece>) -> Self {
        let mut tidy = Self { texts: Vec::new(), libraries: Vec::new(), runs: Vec::new(), smoothing: Vec::new() };
        let has_colors = pieces.iter().any(|piece| piece.has_colors);
        let mut faces_before = 0;
        for piece in &mut pieces {
            let vertices = std::mem::take(&mut piece.vertices);
            tidy.texts.push(if has_colors && piece.lacks_colors { with_every_color(&vertices) } else { vertices });
            tidy.libraries.append(&mut piece.libraries);
            tidy.runs.append(&mut piece.runs);
            tidy.smoothing.extend(piece.smoothing.iter().map(|&(faces, group)| (faces_before + faces, group)));
            faces_before += piece.face_count;
        }
        tidy.texts.push(SPARE_ENTRIES.to_vec());
        for kind in [Element::Face, Element::Line, Element::Point] {
            tidy.texts.push(FIRST_GROUP.to_vec());
            tidy.texts.extend(pieces.iter_mut().map(|piece| std::mem::take(&mut piece.elements[kind as usize])));
        }
        tidy
    }
}

/// tobj needs a colour on every vertex or on none. NaNs stand for white, whose value is not yet known.
fn with_every_color(vertices: &[u8]) -> Vec<u8> {
    let mut padded = Vec::new();
    for line in vertices.lines() {
        let lacks_color = line.starts_with(b"v ") && words(line).skip(1).count() == 3;
        padded.extend(line);
        padded.extend(if lacks_color { &b" NaN NaN NaN\n"[..] } else { b"\n" });
    }
    padded
}

#[derive(Clone, Copy, PartialEq)]
enum Element {
    Face,
    Line,
    Point,
}

/// One piece of the text, tidied.
#[derive(Default)]
struct Piece {
    vertices: Vec<u8>,
    /// The text of each kind of [`Element`].
    elements: [Vec<u8>; 3],
    face_count: usize,
    has_colors: bool,
    lacks_colors: bool,
    libraries: Vec<(usize, Vec<u8>)>,
    runs: Vec<(usize, Vec<u8>)>,
    smoothing: Vec<(usize, u32)>,
}

struct Tidier<'a> {
    reading: &'a Reading<'a>,
    /// What comes before the statement at hand, and what the whole file holds.
    before: Counts,
    total: Counts,
    /// The indices of each corner of the element at hand, or 0 where it has none.
    corners: Vec<[usize; 3]>,
    piece: Piece,
}

impl<'a> Tidier<'a> {
    fn new(reading: &'a Reading, before: Counts, total: Counts) -> Self {
        Self { reading, before, total, corners: Vec::new(), piece: Piece::default() }
    }

    fn tidy(mut self, text: &[u8]) -> Result<Piece, Error> {
        for statement in Statements::new(text, self.before.lines) {
            self.statement(&statement).map_err(|cause| cause.at((self.reading.path, statement.line)))?;
        }
        Ok(self.piece)
    }

    fn statement(&mut self, statement: &Statement) -> Result<(), Cause> {
        let (keyword, rest) = statement.split();
        match keyword {
            b"v" => self.vertex(statement)?,
            b"vt" => self.entry(UVS, statement)?,
            b"vn" => self.entry(NORMALS, statement)?,
            b"f" | b"fo" => self.element(Element::Face, statement)?,
            b"l" => self.element(Element::Line, statement)?,
            b"p" => self.element(Element::Point, statement)?,
            b"s" => self.piece.smoothing.push((self.piece.face_count, smoothing_group(rest))),
            b"mtllib" => self.piece.libraries.push((statement.line, rest.to_vec())),
            b"usemtl" => {
                self.piece.runs.push((statement.line, rest.to_vec()));
                self.piece.elements.iter_mut().try_for_each(|text| writeln!(text, "g {}", statement.line))?;
            }
            b"curv" | b"curv2" | b"surf" | b"call" => self.warn(Problem::Unsupported, statement),
            _ if IGNORED.split(' ').any(|known| known.as_bytes() == keyword) => {}
            _ => self.warn(Problem::Unreadable, statement),
        }
        Ok(())
    }

    fn warn(&self, problem: Problem, statement: &Statement) {
        self.reading.warn_at(problem, (self.reading.path, statement.line), quoted(&statement.text));
    }

    /// A position, and after it nothing, a weight that only curves use, a colour, or a colour and an alpha.
    fn vertex(&mut self, statement: &Statement) -> Result<(), Cause> {
        let mut words = words(statement.split().1);
        self.piece.vertices.push(b'v');
        let axes = self.copy_numbers(words.by_ref().take(3), statement)?;
        let after_position = self.piece.vertices.len();
        match (axes, self.copy_numbers(words.take(3), statement)?) {
            (3, 3) => self.piece.has_colors = true,
            (3, 0 | 1) => {
                self.piece.vertices.truncate(after_position);
                self.piece.lacks_colors = true;
            }
            _ => {
                return Err(Cause::Invalid(format!(
                    "a vertex needs x y z or x y z r g b: {}",
                    quoted(&statement.text)
                )));
            }
        }
        self.piece.vertices.push(b'\n');
        self.before.tables[POSITIONS] += 1;
        if self.total.elements == 0 {
            let (vertex, [positions, _, normals]) = (self.before.tables[POSITIONS], self.total.tables);
            let normal = (normals == positions).then_some(vertex);
            write_face(&mut self.piece.elements[Element::Point as usize], [(vertex, None, normal)]);
        }
        Ok(())
    }

    /// A texture coordinate, whose v may be left out, or a normal.
    fn entry(&mut self, table: usize, statement: &Statement) -> Result<(), Cause> {
        let ((keyword, rest), needed) = (statement.split(), if table == UVS { 2 } else { 3 });
        self.piece.vertices.extend(keyword);
        match self.copy_numbers(words(rest).take(needed), statement)? {
            1 if table == UVS => self.piece.vertices.extend(b" 0\n"),
            count if count == needed => self.piece.vertices.push(b'\n'),
            _ => {
                return Err(Cause::Invalid(format!("a {} lacks a number: {}", TABLES[table], quoted(&statement.text))));
            }
        }
        self.before.tables[table] += 1;
        Ok(())
    }

    /// Returns how many there were.
    fn copy_numbers<'w>(
        &mut self,
        words: impl Iterator<Item = &'w [u8]>,
        statement: &Statement,
    ) -> Result<usize, Cause> {
        let mut count = 0;
        for word in words {
            count += 1;
            if is_plain_number(word) {
                self.piece.vertices.push(b' ');
                self.piece.vertices.extend(word);
                continue;
            }
            let value = required_number(word)?;
            if value.is_nan() {
                self.warn(Problem::NotFinite, statement);
            }
            write!(self.piece.vertices, " {value:e}")?;
        }
        Ok(count)
    }

    fn element(&mut self, kind: Element, statement: &Statement) -> Result<(), Cause> {
        self.corners.clear();
        for word in words(statement.split().1) {
            self.corners.push(self.corner(word)?);
        }
        let or_spare = |index: usize, table: usize| {
            let length = self.total.tables[table];
            (length > 0).then_some(if index == 0 { length + 1 } else { index })
        };
        let full = |&[vertex, uv, normal]: &[usize; 3]| (vertex, or_spare(uv, UVS), or_spare(normal, NORMALS));
        let text = &mut self.piece.elements[kind as usize];
        match (kind, self.corners.len()) {
            (Element::Face, 3..) => {
                write_face(text, self.corners.iter().map(full));
                self.piece.face_count += 1;
            }
            (Element::Line, 2..) => self.corners.windows(2).for_each(|ends| write_face(text, ends.iter().map(full))),
            (Element::Point, 1..) => self.corners.iter().for_each(|point| write_face(text, [full(point)])),
            _ => self.warn(Problem::DroppedElement, statement),
        }
        Ok(())
    }

    /// The absolute indices of `v`, `v/t`, `v//n` or `v/t/n`. An index into a table that the file lacks means nothing.
    fn corner(&self, word: &[u8]) -> Result<[usize; 3], Cause> {
        let not_a_corner = || Cause::Invalid(format!("{} is not a corner such as 1, 1/2, 1//3 or 1/2/3", quoted(word)));
        let mut corner = [0; 3];
        for (table, digits) in word.splitn(TABLES.len(), |&byte| byte == b'/').enumerate() {
            let length = self.total.tables[table];
            if table != POSITIONS && (digits.is_empty() || length == 0) {
                continue;
            }
            let written: i64 = integer(digits).ok_or_else(not_a_corner)?;
            let index = if written < 0 { self.before.tables[table] as i64 + 1 + written } else { written };
            if !(1..=length as i64).contains(&index) {
                let name = TABLES[table];
                return Err(Cause::Invalid(format!("there is no {name} {written}: the file's run from 1 to {length}")));
            }
            corner[table] = index as usize;
        }
        Ok(corner)
    }
}

/// Statements that name things, or only set up curves and other programs' displays.
const IGNORED: &str = "g o mg vp cstype deg bmat step parm trim hole scrv sp end con ctech stech bevel c_interp \
                       d_interp lod maplib usemap shadow_obj trace_obj csh";

fn smoothing_group(name: &[u8]) -> u32 {
    match words(name).next() {
        None | Some(b"off" | b"null") => 0,
        Some(word) => number(word).map_or(1, |group| group as u32),
    }
}

fn write_face(text: &mut Vec<u8>, corners: impl IntoIterator<Item = (usize, Option<usize>, Option<usize>)>) {
    let mut digits = itoa::Buffer::new();
    text.push(b'f');
    for (vertex, uv, normal) in corners {
        text.push(b' ');
        text.extend(digits.format(vertex).as_bytes());
        for index in [uv, normal].into_iter().take(if normal.is_some() { 2 } else { usize::from(uv.is_some()) }) {
            text.push(b'/');
            text.extend(index.map_or("", |index| digits.format(index)).as_bytes());
        }
    }
    text.push(b'\n');
}
