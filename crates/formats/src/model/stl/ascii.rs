//! STL as text. Only `vertex` and the end of a facet change the geometry, and keywords may be in any case.

use glam::DVec3;

use super::weld::{self, BATCH_TRIANGLES, Welder};
use crate::{
    Cause, Error, Problem,
    limits::MAX_VERTICES,
    model::{
        RawMesh, Reading,
        statements::{Statement, Statements, first_numbers, first_word, number, split_last_line, words},
        text::Text,
    },
    origin, parallel, quoted,
};

/// About the bytes of a facet with short numbers.
const FACET_LENGTH: usize = 150;
/// So many pieces of text hold about one block of triangles.
const PIECES_PER_BLOCK: usize = 48;

/// The mesh, and the origin that was taken from its positions.
pub(super) fn read(reading: &Reading) -> Result<(RawMesh, DVec3), Error> {
    let text = Text::of(reading, |line| begins_with(line, "endfacet"))?;
    let start = text.read(text.pieces[0].clone())?;
    let first = Statements::unjoined(&start, 0).next().ok_or(Cause::Empty)?;
    Cause::check(
        begins_with(&first.text, "solid"),
        &format!("not an STL file: it begins with {}", quoted(&first.text)),
    )?;
    let facets = reading.length().map_err(Cause::Io)? / FACET_LENGTH;
    reading.reserve(facets, facets)?;

    let mut pieces = Vec::new();
    let (mut lines_before, mut is_open) = (0, false);
    for piece in parallel::map(&text.pieces, |piece| Piece::of(&text.read(piece.clone()).map_err(|cause| (cause, 0))?))
    {
        let piece = piece.map_err(|(cause, line)| cause.at_line(lines_before + line))?;
        for (problem, line, example) in piece.problems {
            reading.warn_at(problem, (reading.path, lines_before + line), example);
        }
        lines_before += piece.lines;
        is_open = piece.is_open.unwrap_or(is_open);
        pieces.push(piece.corners);
    }
    reading.warn(Problem::CutShort, usize::from(is_open), "it has no `endsolid`");

    let blocks = Vec::from_iter(pieces.chunks(PIECES_PER_BLOCK));
    let corner_counts: Vec<usize> = blocks.iter().map(|block| block.iter().map(Vec::len).sum()).collect();
    Cause::check_limit(corner_counts.iter().sum::<usize>() / 3, MAX_VERTICES / 3, "triangles")?;
    let origin = origin::of(parallel::map(&pieces, |corners| origin::outline(corners, |corner| corner)).flatten());
    let weld_block = |block: usize, welder: &mut Welder, indices: &mut [u32]| {
        let batches = || blocks[block].iter().flat_map(|corners| corners.chunks(3 * BATCH_TRIANGLES));
        for (corners, indices) in batches().zip(parallel::stretches(indices, batches().map(<[DVec3]>::len))) {
            welder.number(&Vec::from_iter(corners.iter().map(|&corner| (corner - origin).as_vec3())), indices);
        }
        Ok(())
    };
    Ok((weld::blocks(&corner_counts, weld_block)?.0, origin))
}

#[inline]
fn begins_with(text: &[u8], keyword: &str) -> bool {
    text.get(..keyword.len()).is_some_and(|start| start.eq_ignore_ascii_case(keyword.as_bytes()))
}

/// Some whole facets. Its lines are counted from its own start.
#[derive(Default)]
struct Piece {
    corners: Vec<DVec3>,
    /// The corners of the facet at hand.
    facet: Vec<DVec3>,
    lines: usize,
    /// Whether it leaves a solid open, if it begins or ends any.
    is_open: Option<bool>,
    problems: Vec<(Problem, usize, String)>,
}

impl Piece {
    /// A fault comes with its line.
    fn of(text: &[u8]) -> Result<Self, (Cause, usize)> {
        // A file that is cut short may end anywhere in a line.
        let (whole_lines, last_line) = split_last_line(text);
        let is_whole =
            ["endsolid", "end solid", "endfacet", "endloop"].iter().any(|end| begins_with(last_line.trim_ascii(), end));
        let mut piece = Self::default();
        let mut statements = Statements::unjoined(if is_whole { text } else { whole_lines }, 0);
        for statement in &mut statements {
            piece.add(&statement).map_err(|cause| (cause, statement.line))?;
        }
        Ok(Self { lines: statements.lines, ..piece })
    }

    fn add(&mut self, statement: &Statement) -> Result<(), Cause> {
        let is = |keyword| begins_with(&statement.text, keyword);
        let rest = || first_word(&statement.text).1;
        let mut warn = |problem| self.problems.push((problem, statement.line, quoted(&statement.text)));
        if is("vertex") {
            let (position, 3) = first_numbers(rest())? else { return Err(statement.invalid("a vertex needs x y z")) };
            self.facet.push(DVec3::from_array(position));
        } else if is("endloop") || is("endfacet") {
            if matches!(self.facet.len(), 1 | 2) {
                warn(Problem::DroppedElement);
            }
            let fan = self.facet.windows(2).skip(1).flat_map(|side| [self.facet[0], side[0], side[1]]);
            self.corners.extend(fan);
            self.facet.clear();
        } else if is("facet") {
            if words(rest()).skip(1).any(|word| number(word).is_some_and(f64::is_nan)) {
                warn(Problem::NotFinite);
            }
        } else if is("solid") || is("end") {
            self.is_open = Some(is("solid"));
        } else if !is("outer") {
            warn(Problem::Unreadable);
        }
        Ok(())
    }
}
