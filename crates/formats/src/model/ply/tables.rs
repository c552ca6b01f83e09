//! A PLY file's rows, read into a column for each property that can be drawn.
//!
//! ply-rs would make a struct of each row and look each value up by name, and its text rows may not hold `nan` or `.5`.

use std::collections::HashMap;

use ply_rs_bw::ply::{ElementDef, Encoding, PropertyType, ScalarType};
use rastile_scene::prepared::Pages;

use super::header::Header;
use crate::{
    Cause, Error, Place,
    limits::MAX_VERTICES,
    model::{
        Reading,
        statements::{Statement, Statements, first_word, required_number, split_last_line},
    },
    parallel,
};

/// The names that one column goes by. The format fixes none, so these are the ones that its writers use.
pub(super) type Aliases = &'static [&'static str];

pub(super) const POSITION: [Aliases; 3] = [&["x"], &["y"], &["z"]];
pub(super) const NORMAL: [Aliases; 3] = [&["nx", "normal_x"], &["ny", "normal_y"], &["nz", "normal_z"]];
pub(super) const UV: [Aliases; 2] = [&["s", "u", "texture_u", "texture_s"], &["t", "v", "texture_v", "texture_t"]];
pub(super) const COLOR: [Aliases; 3] =
    [&["red", "r", "diffuse_red"], &["green", "g", "diffuse_green"], &["blue", "b", "diffuse_blue"]];
pub(super) const ENDS: [Aliases; 2] = [&["vertex1"], &["vertex2"]];
pub(super) const CORNERS: Aliases = &["vertex_indices", "vertex_index"];
pub(super) const CORNER_UVS: Aliases = &["texcoord"];
pub(super) const TEXTURE_NUMBER: Aliases = &["texnumber"];
pub(super) const SPLAT_COLOR: [Aliases; 3] = [&["f_dc_0"], &["f_dc_1"], &["f_dc_2"]];
pub(super) const SPLAT_SCALES: [Aliases; 3] = [&["scale_0"], &["scale_1"], &["scale_2"]];
pub(super) const SPLAT_OPACITY: Aliases = &["opacity"];

/// Whether a property may change the picture. Alpha does not: scanners leave it zero as often as full.
fn is_drawn(name: &str) -> bool {
    [
        &POSITION[..],
        &NORMAL,
        &UV,
        &COLOR,
        &ENDS,
        &SPLAT_COLOR,
        &SPLAT_SCALES,
        &[CORNERS, CORNER_UVS, TEXTURE_NUMBER, SPLAT_OPACITY],
    ]
    .concat()
    .concat()
    .contains(&name)
}

/// Each element's table, by its name.
pub(super) type Tables = HashMap<String, ElementTable>;

/// Columns by their names.
#[derive(Default)]
pub(super) struct ElementTable(HashMap<String, Column>);

/// One property of every row.
pub(super) struct Column {
    pub(super) kind: ScalarType,
    values: Pages<f64>,
    /// For a list, how many values each row has.
    lengths: Option<Vec<u32>>,
}

impl ElementTable {
    /// The column of single numbers that has the first of `names`.
    pub(super) fn scalars(&self, names: &[&str]) -> Option<(&[f64], &ScalarType)> {
        let column = names.iter().find_map(|&name| self.0.get(name))?;
        column.lengths.is_none().then_some((&column.values, &column.kind))
    }

    /// Each row's values in some columns, if they are all there.
    pub(super) fn rows<const N: usize>(&self, names: [Aliases; N]) -> Option<impl Iterator<Item = [f64; N]>> {
        let columns: Vec<&[f64]> = names.iter().map(|names| Some(self.scalars(names)?.0)).collect::<Option<_>>()?;
        Some((0..columns[0].len()).map(move |row| std::array::from_fn(|column| columns[column][row])))
    }

    /// Each row of the column of lists that has the first of `names`.
    pub(super) fn lists(&self, names: &[&str]) -> Option<impl Iterator<Item = &[f64]> + use<'_>> {
        let column = names.iter().find_map(|&name| self.0.get(name))?;
        let mut rest = &column.values[..];
        Some(column.lengths.as_ref()?.iter().map_while(move |&length| rest.split_off(..length as usize)))
    }
}

/// A file that is cut short gives its whole rows.
pub(super) fn read(header: &Header, body: &[u8], reading: &Reading) -> Result<Tables, Error> {
    let elements: Vec<&ElementDef> = header.elements.iter().filter(|element| !element.properties.is_empty()).collect();
    let counted = elements.iter().fold(0_usize, |sum, element| sum.saturating_add(element.count));
    // Every row takes at least a byte.
    let too_many = format!("the header counts {counted} rows, more than the file holds");
    Cause::check(counted / 2 <= body.len(), &too_many)?;
    elements.iter().try_for_each(|element| Cause::check_limit(element.count, MAX_VERTICES, "rows of one element"))?;
    let rows = |name: &str| elements.iter().find(|element| element.name == name).map_or(0, |element| element.count);
    reading.reserve(rows("vertex"), rows("face").max(rows("vertex")))?;
    let (tables, held) = match header.encoding {
        Encoding::Ascii => read_all(&elements, TextValues::new(body, header.line_count, counted)),
        Encoding::BinaryLittleEndian => read_all(&elements, BinaryValues::<false>(body)),
        Encoding::BinaryBigEndian => read_all(&elements, BinaryValues::<true>(body)),
    }?;
    reading.check_count(held, counted, "rows")?;
    Ok(tables)
}

/// The tables, and how many rows they have.
fn read_all(elements: &[&ElementDef], mut values: impl Values) -> Result<(Tables, usize), Error> {
    let mut tables = Tables::new();
    let mut held = 0;
    for element in elements {
        let read = values
            .even_table(element)
            .map_or_else(|| read_table(element, &mut values), |table| Ok((table, element.count)));
        let (table, rows) = read.map_err(|cause| cause.at(Place { file: None, line: values.line() }))?;
        tables.insert(element.name.clone(), table);
        held += rows;
        if rows < element.count {
            break;
        }
    }
    Ok((tables, held))
}

fn read_table(element: &ElementDef, values: &mut impl Values) -> Result<(ElementTable, usize), Cause> {
    let plan = |(name, property): (&String, &ply_rs_bw::ply::PropertyDef)| {
        let (length_kind, kind) = match property.data_type.clone() {
            PropertyType::Scalar(kind) => (None, kind),
            PropertyType::List(length_kind, kind) => (Some(length_kind), kind),
        };
        let lengths = length_kind.is_some().then(Vec::new);
        (length_kind, is_drawn(name), Column { kind, values: Pages::default(), lengths }, Vec::new())
    };
    let mut columns: Vec<_> = element.properties.iter().map(plan).collect();
    let mut read_row = || {
        values.next_row();
        for (length_kind, is_kept, column, kept) in &mut columns {
            let length = length_kind.as_ref().map_or(Ok(1.0), |kind| values.next(kind))? as u32;
            column.lengths.iter_mut().for_each(|lengths| lengths.push(length));
            for _ in 0..length {
                let value = values.next(&column.kind)?;
                if *is_kept {
                    kept.push(value);
                }
            }
        }
        Ok(())
    };
    let rows = match (0..element.count).find_map(|row| Some((row, read_row().err()?))) {
        None => element.count,
        Some((row, Stop::End)) => row,
        Some((_, Stop::Fault(cause))) => return Err(*cause),
    };
    for (.., column, kept) in &mut columns {
        column.lengths.as_mut().map_or_else(|| kept.truncate(rows), |lengths| lengths.truncate(rows));
        column.values = std::mem::take(kept).into();
    }
    let named = element.properties.keys().zip(columns).filter(|(_, (_, is_kept, ..))| *is_kept);
    Ok((ElementTable(named.map(|(name, (.., column, _))| (name.clone(), column)).collect()), rows))
}

/// Why there is no next number.
enum Stop {
    End,
    Fault(Box<Cause>),
}

/// The numbers of a body in turn. 64-bit floats hold every type exactly.
trait Values {
    fn next(&mut self, kind: &ScalarType) -> Result<f64, Stop>;

    fn next_row(&mut self) {}

    /// A whole table at once, if its rows are all there and all have one length in bytes.
    fn even_table(&mut self, _: &ElementDef) -> Option<ElementTable> {
        None
    }

    fn line(&self) -> Option<usize> {
        None
    }
}

struct TextValues<'a> {
    rows: Statements<'a>,
    row: Option<Statement<'a>>,
    /// How much of the row has been read.
    at: usize,
    /// How many rows are to follow it.
    rows_left: usize,
    is_last_line_open: bool,
}

impl<'a> TextValues<'a> {
    fn new(body: &'a [u8], lines_before: usize, rows_left: usize) -> Self {
        let is_last_line_open = !split_last_line(body).1.is_empty();
        Self { rows: Statements::unjoined(body, lines_before), row: None, at: 0, rows_left, is_last_line_open }
    }

    /// Whether the file may have been cut in the middle of this row.
    fn may_be_cut(&self) -> bool {
        self.is_last_line_open && self.rows.rest.is_empty()
    }
}

impl Values for TextValues<'_> {
    fn next(&mut self, _: &ScalarType) -> Result<f64, Stop> {
        let row = self.row.as_ref().ok_or(Stop::End)?;
        let (word, rest) = first_word(&row.text[self.at..]);
        self.at = row.text.len() - rest.len();
        let number = if word.is_empty() { Err(row.invalid("a row lacks a number")) } else { required_number(word) };
        number.map_err(|cause| if self.may_be_cut() { Stop::End } else { Stop::Fault(cause.into()) })
    }

    fn next_row(&mut self) {
        (self.row, self.at) = (self.rows.next(), 0);
        self.rows_left -= 1;
        // The last number before a cut may have lost some digits.
        if self.may_be_cut() && self.rows_left > 0 {
            self.row = None;
        }
    }

    fn line(&self) -> Option<usize> {
        Some(self.rows.lines)
    }
}

struct BinaryValues<'a, const IS_BIG_ENDIAN: bool>(&'a [u8]);

impl<const IS_BIG_ENDIAN: bool> BinaryValues<'_, IS_BIG_ENDIAN> {
    /// The next bytes, least significant first.
    #[inline]
    fn take<const N: usize>(&mut self) -> Result<[u8; N], Stop> {
        let (&(mut bytes), rest) = self.0.split_first_chunk().ok_or(Stop::End)?;
        self.0 = rest;
        if IS_BIG_ENDIAN {
            bytes.reverse();
        }
        Ok(bytes)
    }
}

impl<const IS_BIG_ENDIAN: bool> Values for BinaryValues<'_, IS_BIG_ENDIAN> {
    fn even_table(&mut self, element: &ElementDef) -> Option<ElementTable> {
        const ROWS_PER_TASK: usize = 1 << 14;
        // The first row says where each property's length and values begin, and how many values there are.
        let mut first_row = Self(self.0);
        let mut places = Vec::new();
        for (name, property) in &element.properties {
            let start = self.0.len() - first_row.0.len();
            let (length, kind) = match &property.data_type {
                PropertyType::Scalar(kind) => (None, kind),
                PropertyType::List(length_kind, kind) => (Some(first_row.next(length_kind).ok()? as usize), kind),
            };
            places.push((name, kind, length, start..self.0.len() - first_row.0.len()));
            (0..length.unwrap_or(1)).try_for_each(|_| first_row.next(kind).map(drop)).ok()?;
        }
        let stride = self.0.len() - first_row.0.len();
        let (rows, rest) = self.0.split_at_checked(element.count.checked_mul(stride)?)?;
        let mut length_bytes = places.iter().flat_map(|(.., bytes)| bytes.clone());
        if !length_bytes.all(|at| rows.chunks_exact(stride).all(|row| row[at] == self.0[at])) {
            return None;
        }
        self.0 = rest;
        let column = |(name, kind, length, bytes): (&String, &ScalarType, Option<usize>, std::ops::Range<usize>)| {
            let each = length.unwrap_or(1);
            let mut values = Pages::zeroed(element.count * each);
            let fill = |(rows, values): (&[u8], &mut [f64])| {
                for (row, values) in rows.chunks_exact(stride).zip(values.chunks_exact_mut(each)) {
                    let mut row = BinaryValues::<IS_BIG_ENDIAN>(&row[bytes.end..]);
                    values.iter_mut().for_each(|value| *value = row.next(kind).unwrap_or(f64::NAN));
                }
            };
            let tasks = rows.chunks(ROWS_PER_TASK * stride).zip(values.chunks_mut(ROWS_PER_TASK * each.max(1)));
            parallel::map(tasks, fill).for_each(drop);
            let lengths = length.map(|length| vec![length as u32; element.count]);
            (name.clone(), Column { kind: kind.clone(), values, lengths })
        };
        Some(ElementTable(places.into_iter().filter(|(name, ..)| is_drawn(name)).map(column).collect()))
    }

    #[inline(always)]
    fn next(&mut self, kind: &ScalarType) -> Result<f64, Stop> {
        Ok(match kind {
            ScalarType::Char => i8::from_le_bytes(self.take()?).into(),
            ScalarType::UChar => u8::from_le_bytes(self.take()?).into(),
            ScalarType::Short => i16::from_le_bytes(self.take()?).into(),
            ScalarType::UShort => u16::from_le_bytes(self.take()?).into(),
            ScalarType::Int => i32::from_le_bytes(self.take()?).into(),
            ScalarType::UInt => u32::from_le_bytes(self.take()?).into(),
            ScalarType::Float => f32::from_le_bytes(self.take()?).into(),
            ScalarType::Double => f64::from_le_bytes(self.take()?),
        })
    }
}
