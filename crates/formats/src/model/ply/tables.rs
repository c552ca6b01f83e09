//! A PLY file's rows, read into a column for each property that can be drawn.
//!
//! ply-rs would make a struct of each row and look each value up by name, and its text rows may not hold `nan` or `.5`.

use std::collections::HashMap;

use ply_rs_bw::ply::{ElementDef, Encoding, PropertyType, ScalarType};

use super::header::Header;
use crate::{
    Cause, Error, Place,
    limits::MAX_VERTICES,
    model::statements::{Statement, Statements, first_word, required_number},
    quoted,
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

/// Whether a property may change the picture. Alpha does not: scanners leave it zero as often as full.
fn is_drawn(name: &str) -> bool {
    [&POSITION[..], &NORMAL, &UV, &COLOR, &ENDS, &[CORNERS, CORNER_UVS]].concat().concat().contains(&name)
}

/// Each element's table, by its name.
pub(super) type Tables = HashMap<String, ElementTable>;

/// Columns by their names.
#[derive(Default)]
pub(super) struct ElementTable(HashMap<String, Column>);

/// One property of every row.
pub(super) struct Column {
    pub(super) kind: ScalarType,
    values: Vec<f64>,
    /// For a list, how many values each row has.
    lengths: Option<Vec<u32>>,
}

impl ElementTable {
    /// The column of single numbers that has the first of `names`.
    pub(super) fn scalars(&self, names: &[&str]) -> Option<(&[f64], &ScalarType)> {
        let column = names.iter().find_map(|&name| self.0.get(name))?;
        column.lengths.is_none().then_some((&column.values, &column.kind))
    }

    /// Each row of the column of lists that has the first of `names`.
    pub(super) fn lists(&self, names: &[&str]) -> Option<impl Iterator<Item = &[f64]> + use<'_>> {
        let column = names.iter().find_map(|&name| self.0.get(name))?;
        let mut rest = &column.values[..];
        Some(column.lengths.as_ref()?.iter().map_while(move |&length| rest.split_off(..length as usize)))
    }
}

pub(super) fn read(header: &Header, body: &[u8]) -> Result<Tables, Error> {
    check_counts(header, body.len())?;
    match header.encoding {
        Encoding::Ascii => {
            read_all(header, TextValues { rows: Statements::new(body, header.line_count), row: None, at: 0 })
        }
        Encoding::BinaryLittleEndian => read_all(header, BinaryValues::<false>(body)),
        Encoding::BinaryBigEndian => read_all(header, BinaryValues::<true>(body)),
    }
}

/// Refuses counts that the file is too short for, given that every value takes at least a byte.
fn check_counts(header: &Header, mut room: usize) -> Result<(), Cause> {
    for ElementDef { name, count, properties } in &header.elements {
        let too_many =
            || Cause::Invalid(format!("the header counts {count} of {}, more than the file holds", quoted(name)));
        room = room.checked_sub(count.saturating_mul(properties.len())).ok_or_else(too_many)?;
        Cause::check_limit(*count, MAX_VERTICES, "rows of one element")?;
    }
    Ok(())
}

fn read_all(header: &Header, mut values: impl Values) -> Result<Tables, Error> {
    let mut tables = Tables::new();
    for element in header.elements.iter().filter(|element| !element.properties.is_empty()) {
        let table = read_table(element, &mut values);
        let table = table.map_err(|cause| cause.at(Place { file: None, line: values.line() }))?;
        tables.insert(element.name.clone(), table);
    }
    Ok(tables)
}

fn read_table(element: &ElementDef, values: &mut impl Values) -> Result<ElementTable, Cause> {
    let plan = |(name, property): (&String, &ply_rs_bw::ply::PropertyDef)| {
        let (length_kind, kind) = match property.data_type.clone() {
            PropertyType::Scalar(kind) => (None, kind),
            PropertyType::List(length_kind, kind) => (Some(length_kind), kind),
        };
        let lengths = length_kind.is_some().then(Vec::new);
        (length_kind, is_drawn(name), Column { kind, values: Vec::new(), lengths })
    };
    let mut columns: Vec<_> = element.properties.iter().map(plan).collect();
    for _ in 0..element.count {
        values.next_row();
        for (length_kind, is_kept, column) in &mut columns {
            let length = length_kind.as_ref().map_or(Ok(1.0), |kind| values.next(kind))? as u32;
            column.lengths.iter_mut().for_each(|lengths| lengths.push(length));
            for _ in 0..length {
                let value = values.next(&column.kind)?;
                if *is_kept {
                    column.values.push(value);
                }
            }
        }
    }
    let named = element.properties.keys().zip(columns).filter(|(_, (_, is_kept, _))| *is_kept);
    Ok(ElementTable(named.map(|(name, (.., column))| (name.clone(), column)).collect()))
}

/// The numbers of a body in turn. 64-bit floats hold every type exactly.
trait Values {
    fn next(&mut self, kind: &ScalarType) -> Result<f64, Cause>;

    fn next_row(&mut self) {}

    fn line(&self) -> Option<usize> {
        None
    }
}

fn cut_short() -> Cause {
    Cause::invalid("the file is cut short: it holds less than its header counts")
}

struct TextValues<'a> {
    rows: Statements<'a>,
    row: Option<Statement<'a>>,
    /// How much of the row has been read.
    at: usize,
}

impl Values for TextValues<'_> {
    fn next(&mut self, _: &ScalarType) -> Result<f64, Cause> {
        let row = self.row.as_ref().ok_or_else(cut_short)?;
        let (word, rest) = first_word(&row.text[self.at..]);
        self.at = row.text.len() - rest.len();
        if word.is_empty() { Err(row.invalid("a row lacks a number")) } else { required_number(word) }
    }

    fn next_row(&mut self) {
        (self.row, self.at) = (self.rows.next(), 0);
    }

    fn line(&self) -> Option<usize> {
        Some(self.rows.lines)
    }
}

struct BinaryValues<'a, const IS_BIG_ENDIAN: bool>(&'a [u8]);

impl<const IS_BIG_ENDIAN: bool> BinaryValues<'_, IS_BIG_ENDIAN> {
    /// The next bytes, least significant first.
    #[inline]
    fn take<const N: usize>(&mut self) -> Result<[u8; N], Cause> {
        let (&(mut bytes), rest) = self.0.split_first_chunk().ok_or_else(cut_short)?;
        self.0 = rest;
        if IS_BIG_ENDIAN {
            bytes.reverse();
        }
        Ok(bytes)
    }
}

impl<const IS_BIG_ENDIAN: bool> Values for BinaryValues<'_, IS_BIG_ENDIAN> {
    #[inline]
    fn next(&mut self, kind: &ScalarType) -> Result<f64, Cause> {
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
