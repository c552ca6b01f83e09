//! Shortcuts for plain lines, which are nearly all of any file.
//!
//! A plain line begins with `v`, `vt`, `vn` or `f` and a space, holds only decimals or positive indices, and ends in LF or
//! CRLF. Each function here gives up on anything else, and leaves it to the general code, which also finds the faults.

use crate::model::statements::{leading_decimal, take_digits};

/// An index into each table, counting from 1, or 0 where there is none.
pub(super) type Corner = [u32; 3];

/// The text after a line's end, if that comes next.
#[inline(always)]
fn after_end(text: &[u8]) -> Option<&[u8]> {
    match text {
        [b'\n', rest @ ..] | [b'\r', b'\n', rest @ ..] | [b' ', b'\n', rest @ ..] | [b' ', b'\r', b'\n', rest @ ..] => {
            Some(rest)
        }
        _ => None,
    }
}

/// The `N` numbers that follow a keyword, and the text after their line.
#[inline(always)]
pub(super) fn numbers<const N: usize>(mut text: &[u8]) -> Option<([f64; N], &[u8])> {
    let mut numbers = [0.0; N];
    // 3ds Max writes two spaces after `v`.
    if let [b' ', b' ', ..] = text {
        text = &text[1..];
    }
    for number in &mut numbers {
        (*number, text) = leading_decimal(text.strip_prefix(b" ")?)?;
    }
    Some((numbers, after_end(text)?))
}

/// Fills in the three or four `corners` that follow an `f`, for tables of these `lengths`. Returns how many there are, and
/// the text after their line.
#[inline(always)]
pub(super) fn face<'a>(
    mut text: &'a [u8],
    lengths: [usize; 3],
    corners: &mut [Corner; 4],
) -> Option<(usize, &'a [u8])> {
    for (number, corner) in corners.iter_mut().enumerate() {
        text = text.strip_prefix(b" ")?;
        *corner = [index(&mut text, lengths[0])?, 0, 0];
        if let [b'/', rest @ ..] = text {
            text = rest;
            if text.first() != Some(&b'/') {
                corner[1] = index(&mut text, lengths[1])?;
            }
            if let [b'/', rest @ ..] = text {
                text = rest;
                corner[2] = index(&mut text, lengths[2])?;
            }
        }
        if let Some(rest) = after_end(text).filter(|_| number >= 2) {
            return Some((number + 1, rest));
        }
    }
    None
}

#[inline(always)]
fn index(text: &mut &[u8], length: usize) -> Option<u32> {
    const MOST_DIGITS: usize = 10;
    let mut index = 0;
    (take_digits(text, &mut index) <= MOST_DIGITS && (1..=length as i64).contains(&index)).then_some(index as u32)
}

/// How many lines begin with `v`, `vt`, `vn` and `f`, if every line does and none is continued.
pub(super) fn count_lines(text: &[u8]) -> Option<[usize; 4]> {
    /// So many bytes can be counted in bytes, which lets the loop be vectorised.
    const STRETCH: usize = 224;
    #[inline(always)]
    fn kinds([first, second, third]: [u8; 3]) -> [bool; 4] {
        let is_table = |letter| (first == b'v') & (second == letter) & (third == b' ');
        [(first == b'v') & (second == b' '), is_table(b't'), is_table(b'n'), (first == b'f') & (second == b' ')]
    }
    let mut counts = kinds(*text.first_chunk()?).map(usize::from);
    let mut is_odd = false;
    let starts = text.len() - 3;
    for start in (0..starts).step_by(STRETCH) {
        let length = STRETCH.min(starts - start);
        let [ends, firsts, seconds, thirds] = [0, 1, 2, 3].map(|step| &text[start + step..][..length]);
        let (mut vertices, mut uvs, mut normals, mut faces) = (0_u8, 0_u8, 0_u8, 0_u8);
        for at in 0..length {
            let is_end = ends[at] == b'\n';
            let [is_vertex, is_uv, is_normal, is_face] = kinds([firsts[at], seconds[at], thirds[at]]);
            vertices += u8::from(is_end & is_vertex);
            uvs += u8::from(is_end & is_uv);
            normals += u8::from(is_end & is_normal);
            faces += u8::from(is_end & is_face);
            is_odd |= (firsts[at] == b'\r') & (seconds[at] != b'\n');
        }
        counts.iter_mut().zip([vertices, uvs, normals, faces]).for_each(|(sum, count)| *sum += usize::from(count));
    }
    let is_whole = text.ends_with(b"\n") && memchr::memchr(b'\\', text).is_none();
    (is_whole && !is_odd && memchr::memchr_iter(b'\n', text).count() == counts.iter().sum::<usize>()).then_some(counts)
}
