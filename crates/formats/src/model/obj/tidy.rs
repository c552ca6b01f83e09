//! OBJ text as exporters write it, checked and sorted into tables and elements.
//!
//! The text is cut into pieces, which are counted and then tidied in parallel. Afterwards every entry of a table is a
//! plain line of text, every index is checked and absolute, and every element is in the list of its run.

use std::{io::Write, ops::Add};

use rastile_scene::Topology;

use super::lists::{CornerIndices, Elements, Entries, NORMALS, POSITIONS, Table, UVS};
use crate::{
    Cause, Error, Problem,
    limits::MAX_VERTICES,
    model::{
        Reading,
        statements::{self, Statement, Statements, is_plain_number, leading_integer, number, required_number, words},
    },
    parallel, quoted,
};

/// What messages call the entries of each table.
const TABLES: [&str; 3] = ["vertex", "texture coordinate", "normal"];

/// A whole file, tidied.
#[derive(Default)]
pub(super) struct Tidy {
    pub(super) tables: [Table; 3],
    /// The faces, the lines and the points in turn, each in the file's order.
    pub(super) elements: Vec<Elements>,
    pub(super) has_colors: bool,
    /// The line and the rest of each `mtllib`.
    pub(super) libraries: Vec<(usize, Vec<u8>)>,
    /// The line and the rest of each `usemtl`.
    pub(super) runs: Vec<(usize, Vec<u8>)>,
    /// For each `s`, how many faces come before it, and its group. Group 0 is `off`.
    pub(super) smoothing: Vec<(usize, u32)>,
}

/// How much a stretch of text holds.
#[derive(Clone, Copy, Default)]
struct StatementCounts {
    lines: usize,
    tables: [usize; 3],
    elements: usize,
    /// The line of its last `usemtl`, or 0.
    run: usize,
}

impl StatementCounts {
    fn of(text: &[u8]) -> Self {
        let mut counts = Self::default();
        let mut statements = Statements::new(text, 0);
        for statement in &mut statements {
            match statement.split().0 {
                b"v" => counts.tables[POSITIONS] += 1,
                b"vt" => counts.tables[UVS] += 1,
                b"vn" => counts.tables[NORMALS] += 1,
                b"f" | b"fo" | b"l" | b"p" => counts.elements += 1,
                b"usemtl" => counts.run = statement.line,
                _ => {}
            }
        }
        Self { lines: statements.lines, ..counts }
    }
}

impl Add for StatementCounts {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        let tables = std::array::from_fn(|table| self.tables[table] + other.tables[table]);
        let run = if other.run == 0 { self.run } else { self.lines + other.run };
        Self { lines: self.lines + other.lines, tables, elements: self.elements + other.elements, run }
    }
}

pub(super) fn tidy(text: &[u8], reading: &Reading) -> Result<Tidy, Error> {
    let text = without_cut_line(text, reading);
    let texts = statements::pieces(text);
    let counts: Vec<StatementCounts> = parallel::map(&texts, |text| StatementCounts::of(text)).collect();
    let mut total = StatementCounts::default();
    let mut starts = Vec::new();
    for counts in counts {
        starts.push(total);
        total = total + counts;
    }
    if total.tables[POSITIONS] == 0 {
        return Err(why_no_vertices(text).into());
    }
    Cause::check_limit(total.tables.into_iter().fold(0, usize::max), MAX_VERTICES, "vertices")?;
    reading.reserve(total.tables[POSITIONS], total.elements.max(total.tables[POSITIONS]))?;
    let _claim = crate::memory::claim(2 * text.len(), "its geometry")?;
    let tidy_piece = |(text, &before): (&&[u8], &StatementCounts)| {
        Tidier { reading, before, total, corners: Vec::new(), piece: Piece::default() }.tidy(text)
    };
    Ok(Tidy::join(parallel::map(texts.iter().zip(&starts), tidy_piece).collect::<Result<_, _>>()?))
}

/// OBJ counts nothing, so a file shows that it is cut short only by ending in the middle of a statement.
fn without_cut_line<'a>(text: &'a [u8], reading: &Reading) -> &'a [u8] {
    let (whole_lines, last_line) = statements::split_last_line(text);
    let (keyword, rest) = statements::first_word(statements::trimmed(last_line));
    let words: Vec<&[u8]> = words(rest).collect();
    let indices = |corner: &&[u8]| corner.split(|&byte| byte == b'/').filter(|index| !index.is_empty()).count();
    let ends_in_number = words.last().is_some_and(|word| !b"-+eE".contains(&word[word.len() - 1]) && *word != b".");
    let is_cut = match keyword {
        b"v" => !ends_in_number || matches!(words.len(), 1 | 2 | 5),
        b"vn" => !ends_in_number || words.len() < 3,
        b"vt" => !ends_in_number,
        b"f" | b"l" => {
            !words.is_empty() && (!ends_in_number || words.last().map(indices) < words.iter().rev().nth(1).map(indices))
        }
        _ => false,
    };
    let is_continuation = statements::trimmed(whole_lines).ends_with(b"\\");
    if !is_cut || is_continuation || whole_lines.is_empty() {
        return text;
    }
    reading.warn(Problem::CutShort, 1, format!("it ends in {}", quoted(last_line)));
    whole_lines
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
    fn join(pieces: Vec<Piece>) -> Self {
        let mut tidy = Self::default();
        let mut faces_before = 0;
        for mut piece in pieces {
            tidy.tables.iter_mut().zip(piece.tables).for_each(|(table, entries)| table.append(entries));
            tidy.elements.extend(piece.elements.into_iter().flatten());
            tidy.has_colors |= piece.has_colors;
            tidy.libraries.append(&mut piece.libraries);
            tidy.runs.append(&mut piece.runs);
            tidy.smoothing.extend(piece.smoothing.iter().map(|&(faces, group)| (faces_before + faces, group)));
            faces_before += piece.face_count;
        }
        tidy.elements.sort_by_key(|elements| std::cmp::Reverse(elements.topology.corners()));
        tidy
    }
}

/// One piece of the text, tidied.
#[derive(Default)]
struct Piece {
    tables: [Entries; 3],
    /// The points, the lines and the faces of each run.
    elements: [Vec<Elements>; 3],
    face_count: usize,
    has_colors: bool,
    libraries: Vec<(usize, Vec<u8>)>,
    runs: Vec<(usize, Vec<u8>)>,
    smoothing: Vec<(usize, u32)>,
}

impl Piece {
    fn elements_of(&mut self, run: usize, topology: Topology) -> &mut Elements {
        let lists = &mut self.elements[topology.corners() - 1];
        if lists.last().is_none_or(|list| list.run != run) {
            lists.push(Elements { run, topology, corners: Vec::new(), lengths: Vec::new() });
        }
        let last = lists.len() - 1;
        &mut lists[last]
    }
}

struct Tidier<'a> {
    reading: &'a Reading<'a>,
    /// What comes before the statement at hand, and what the whole file holds.
    before: StatementCounts,
    total: StatementCounts,
    /// The corners of the element at hand.
    corners: Vec<CornerIndices>,
    piece: Piece,
}

impl Tidier<'_> {
    fn tidy(mut self, text: &[u8]) -> Result<Piece, Error> {
        for statement in Statements::new(text, self.before.lines) {
            self.statement(&statement).map_err(|cause| cause.at_line(statement.line))?;
        }
        Ok(self.piece)
    }

    fn statement(&mut self, statement: &Statement) -> Result<(), Cause> {
        let (keyword, rest) = statement.split();
        match keyword {
            b"v" => self.vertex(statement)?,
            b"vt" => self.entry(UVS, statement)?,
            b"vn" => self.entry(NORMALS, statement)?,
            b"f" | b"fo" => self.element(Topology::Triangles, statement)?,
            b"l" => self.element(Topology::Lines, statement)?,
            b"p" => self.element(Topology::Points, statement)?,
            b"s" => self.piece.smoothing.push((self.piece.face_count, smoothing_group(rest))),
            b"mtllib" => self.piece.libraries.push((statement.line, rest.to_vec())),
            b"usemtl" => {
                self.piece.runs.push((statement.line, rest.to_vec()));
                self.before.run = statement.line;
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
        let axes = self.copy_numbers(POSITIONS, words.by_ref().take(3), statement)?;
        let after_position = self.piece.tables[POSITIONS].text.len();
        match (axes, self.copy_numbers(POSITIONS, words.take(3), statement)?) {
            (3, 3) => self.piece.has_colors = true,
            (3, 0 | 1) => self.piece.tables[POSITIONS].text.truncate(after_position),
            _ => return Err(statement.invalid("a vertex needs x y z or x y z r g b")),
        }
        self.end_entry(POSITIONS);
        if self.total.elements == 0 {
            let vertex = self.before.tables[POSITIONS] as u32;
            let normal = if self.total.tables[NORMALS] == self.total.tables[POSITIONS] { vertex } else { 0 };
            self.piece.elements_of(self.before.run, Topology::Points).push(&[[vertex, 0, normal]]);
        }
        Ok(())
    }

    /// A texture coordinate, whose v may be left out, or a normal.
    fn entry(&mut self, table: usize, statement: &Statement) -> Result<(), Cause> {
        let needed = if table == UVS { 2 } else { 3 };
        match self.copy_numbers(table, words(statement.split().1).take(needed), statement)? {
            1 if table == UVS => self.piece.tables[UVS].text.extend(b" 0"),
            count if count == needed => {}
            _ => return Err(statement.invalid(&format!("a {} lacks a number", TABLES[table]))),
        }
        self.end_entry(table);
        Ok(())
    }

    fn end_entry(&mut self, table: usize) {
        self.piece.tables[table].end_entry();
        self.before.tables[table] += 1;
    }

    /// Returns how many there were.
    fn copy_numbers<'w>(
        &mut self,
        table: usize,
        words: impl Iterator<Item = &'w [u8]>,
        statement: &Statement,
    ) -> Result<usize, Cause> {
        let mut count = 0;
        for word in words {
            count += 1;
            if is_plain_number(word) {
                self.piece.tables[table].text.push(b' ');
                self.piece.tables[table].text.extend_from_slice(word);
                continue;
            }
            let value = required_number(word)?;
            if value.is_nan() {
                self.warn(Problem::NotFinite, statement);
            }
            write!(self.piece.tables[table].text, " {value:e}")?;
        }
        Ok(count)
    }

    fn element(&mut self, topology: Topology, statement: &Statement) -> Result<(), Cause> {
        self.corners.clear();
        for word in words(statement.split().1) {
            self.corners.push(self.corner(word)?);
        }
        if self.corners.len() < topology.corners() {
            self.warn(Problem::DroppedElement, statement);
            return Ok(());
        }
        let elements = self.piece.elements_of(self.before.run, topology);
        if topology == Topology::Triangles {
            elements.push(&self.corners);
            self.piece.face_count += 1;
        } else {
            self.corners.windows(topology.corners()).for_each(|corners| elements.push(corners));
        }
        Ok(())
    }

    /// The absolute indices of `v`, `v/t`, `v//n` or `v/t/n`. An index into a table that the file lacks is ignored.
    #[inline]
    fn corner(&self, word: &[u8]) -> Result<CornerIndices, Cause> {
        let mut corner = [0; 3];
        let mut rest = word;
        for table in [POSITIONS, UVS, NORMALS] {
            let (written, after) = leading_integer(rest);
            rest = match after {
                [b'/', rest @ ..] => rest,
                [] => after,
                _ => return Err(not_a_corner(word)),
            };
            match written {
                Some(written) if self.total.tables[table] > 0 => corner[table] = self.absolute(written, table)?,
                None if table == POSITIONS => return Err(not_a_corner(word)),
                _ => {}
            }
        }
        if rest.is_empty() { Ok(corner) } else { Err(not_a_corner(word)) }
    }

    #[inline]
    fn absolute(&self, written: i64, table: usize) -> Result<u32, Cause> {
        let length = self.total.tables[table];
        let index = if written < 0 { self.before.tables[table] as i64 + 1 + written } else { written };
        if (1..=length as i64).contains(&index) {
            return Ok(index as u32);
        }
        Err(Cause::Invalid(format!("there is no {} {written}: the file has {length}, counting from 1", TABLES[table])))
    }
}

#[cold]
fn not_a_corner(word: &[u8]) -> Cause {
    Cause::Invalid(format!("{} is not a corner such as 1, 1/2, 1//3 or 1/2/3", quoted(word)))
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
