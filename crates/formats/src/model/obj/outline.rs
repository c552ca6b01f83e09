//! The first pass over an OBJ file, which counts its statements and reads no number.
//!
//! The counts let every piece be parsed on its own, with its relative indices, line numbers and material known. The names
//! of the materials let their textures be decoded meanwhile.

use super::plain;
use crate::{
    Cause, Problem,
    limits::MAX_VERTICES,
    model::{
        Reading,
        statements::{self, Statements, words},
        text::Text,
    },
    parallel, quoted,
};

/// The tables that a corner's three indices point into.
pub(super) const POSITIONS: usize = 0;
pub(super) const UVS: usize = 1;
pub(super) const NORMALS: usize = 2;

/// What a file holds, and where.
pub(super) struct Outline<'a> {
    pub(super) text: Text<'a>,
    /// What comes before each piece, and then what the whole file holds.
    pub(super) before: Vec<Counts>,
    pub(super) names: MaterialNames,
}

/// How much a stretch of text holds.
#[derive(Clone, Copy, Default)]
pub(super) struct Counts {
    pub(super) lines: usize,
    pub(super) tables: [usize; 3],
    /// The statements of faces, lines and points.
    pub(super) elements: usize,
    /// The line of its last `usemtl`, or 0.
    pub(super) run: usize,
}

/// The line and the rest of each statement that names a material or a library of them.
#[derive(Default)]
pub(super) struct MaterialNames {
    pub(super) libraries: Vec<(usize, Vec<u8>)>,
    pub(super) runs: Vec<(usize, Vec<u8>)>,
}

impl<'a> Outline<'a> {
    pub(super) fn of(reading: &'a Reading<'a>) -> Result<Self, Cause> {
        let mut text = Text::of(reading, statements::ends_statement)?;
        let last = text.pieces.len() - 1;
        text.pieces[last].end -= cut_line_length(&text.read(text.pieces[last].clone())?, last == 0, reading);
        let mut total = Counts::default();
        let mut before = vec![total];
        let mut names = MaterialNames::default();
        for counted in parallel::map(&text.pieces, |piece| Ok::<_, Cause>(count(&text.read(piece.clone())?))) {
            let (counts, own_names) = counted?;
            let in_file = |(line, name)| (total.lines + line, name);
            names.libraries.extend(own_names.libraries.into_iter().map(in_file));
            names.runs.extend(own_names.runs.into_iter().map(in_file));
            total = Counts {
                lines: total.lines + counts.lines,
                tables: std::array::from_fn(|table| total.tables[table] + counts.tables[table]),
                elements: total.elements + counts.elements,
                run: names.runs.last().map_or(0, |&(line, _)| line),
            };
            before.push(total);
        }
        if total.tables[POSITIONS] == 0 {
            return Err(why_no_vertices(&text.read(text.pieces[0].clone())?));
        }
        Cause::check_limit(total.tables.into_iter().fold(0, usize::max), MAX_VERTICES, "vertices")?;
        reading.reserve(total.tables[POSITIONS], total.elements.max(total.tables[POSITIONS]))?;
        Ok(Self { text, before, names })
    }

    pub(super) fn total(&self) -> Counts {
        self.before[self.text.pieces.len()]
    }
}

/// Lines are counted from the piece's start.
fn count(piece: &[u8]) -> (Counts, MaterialNames) {
    let (mut counts, mut names) = (Counts::default(), MaterialNames::default());
    if let Some(kinds @ [positions, uvs, normals, elements]) = plain::count_lines(piece) {
        return (Counts { lines: kinds.iter().sum(), tables: [positions, uvs, normals], elements, run: 0 }, names);
    }
    let mut statements = Statements::new(piece, 0);
    for statement in &mut statements {
        match statement.split() {
            (b"v", _) => counts.tables[POSITIONS] += 1,
            (b"vt", _) => counts.tables[UVS] += 1,
            (b"vn", _) => counts.tables[NORMALS] += 1,
            (b"f" | b"fo" | b"l" | b"p", _) => counts.elements += 1,
            (b"usemtl", name) => names.runs.push((statement.line, name.to_vec())),
            (b"mtllib", name) => names.libraries.push((statement.line, name.to_vec())),
            _ => {}
        }
    }
    (Counts { lines: statements.lines, ..counts }, names)
}

/// OBJ counts nothing, so a file shows that it is cut short only by ending in the middle of a statement.
/// This is the length of that statement in the last piece, or 0.
fn cut_line_length(text: &[u8], is_whole_file: bool, reading: &Reading) -> usize {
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
    if !is_cut || is_continuation || is_whole_file && whole_lines.is_empty() {
        return 0;
    }
    reading.warn(Problem::CutShort, 1, format!("it ends in {}", quoted(last_line)));
    last_line.len()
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
