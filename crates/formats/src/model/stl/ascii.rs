//! STL as text. Only `vertex` and the end of a facet change the geometry, and keywords may be in any case.

use glam::DVec3;

use super::weld::{BLOCK_TRIANGLES, Block, Blocks};
use crate::{
    Cause, Error, Problem,
    limits::MAX_VERTICES,
    model::{
        Reading,
        statements::{Statement, Statements, number, required_number, split_last_line, words},
    },
    origin, parallel, quoted,
};

/// About the bytes of a facet with short numbers.
const FACET_LENGTH: usize = 150;

pub(super) fn read(text: &[u8], reading: &Reading) -> Result<Blocks, Error> {
    let mut statements = Statements::unjoined(text, 0).peekable();
    let first = statements.peek().ok_or(Cause::Empty)?;
    let is_stl = first.text.to_ascii_lowercase().starts_with(b"solid");
    Cause::check(is_stl, &format!("not an STL file: it begins with {}", quoted(&first.text)))?;
    let facets = text.len() / FACET_LENGTH;
    reading.reserve(facets, facets)?;
    let mut solids = Solids::default();
    let is_last_line_open = !split_last_line(text).1.is_empty();
    while let Some(statement) = statements.next() {
        // A file that is cut short may end anywhere in a line.
        let may_be_cut = is_last_line_open && statements.peek().is_none();
        let begins_with = |keyword: &&str| statement.text.to_ascii_lowercase().starts_with(keyword.as_bytes());
        if !may_be_cut || ["endsolid", "end solid", "endfacet", "endloop"].iter().any(begins_with) {
            solids.add(&statement, reading).map_err(|cause| cause.at_line(statement.line))?;
        }
    }
    let Solids { corners, is_open, .. } = solids;
    reading.warn(Problem::CutShort, usize::from(is_open), "it has no `endsolid`");
    Cause::check_limit(corners.len() / 3, MAX_VERTICES / 3, "triangles")?;
    let origin = origin::of(corners.iter().copied());
    let block = |corners: &[DVec3]| {
        Block::of_corners(&Vec::from_iter(corners.iter().map(|&corner| (corner - origin).as_vec3())))
    };
    Ok((parallel::map(corners.chunks(3 * BLOCK_TRIANGLES), block).collect(), origin))
}

/// What has been read so far.
#[derive(Default)]
struct Solids {
    corners: Vec<DVec3>,
    facet: Vec<DVec3>,
    is_open: bool,
}

impl Solids {
    fn add(&mut self, statement: &Statement, reading: &Reading) -> Result<(), Cause> {
        let (keyword, rest) = statement.split();
        let is =
            |known: &str| keyword.get(..known.len()).is_some_and(|start| start.eq_ignore_ascii_case(known.as_bytes()));
        let warn = |problem| reading.warn_at(problem, (reading.path, statement.line), quoted(&statement.text));
        if is("vertex") {
            let mut numbers = words(rest).map(required_number);
            let mut next = || numbers.next().ok_or_else(|| statement.invalid("a vertex needs x y z"))?;
            self.facet.push(DVec3::new(next()?, next()?, next()?));
        } else if is("endloop") || is("endfacet") {
            if matches!(self.facet.len(), 1 | 2) {
                warn(Problem::DroppedElement);
            }
            let fan = self.facet.windows(2).skip(1).flat_map(|side| [self.facet[0], side[0], side[1]]);
            self.corners.extend(fan);
            self.facet.clear();
        } else if is("facet") {
            if words(rest).skip(1).any(|word| number(word).is_some_and(f64::is_nan)) {
                warn(Problem::NotFinite);
            }
        } else if is("solid") || is("end") {
            self.is_open = is("solid");
        } else if !is("outer") {
            warn(Problem::Unreadable);
        }
        Ok(())
    }
}
