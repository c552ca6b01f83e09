//! The syntax that OBJ, MTL, STL and PLY files share: statements, words and numbers, in every way that exporters write
//! them.

use std::borrow::Cow;

use bstr::ByteSlice;

use crate::{Cause, quoted};

/// Bytes of text for one task: enough to outweigh its start, and few enough to stay in cache.
pub(super) const PIECE_LENGTH: usize = 1 << 18;

/// One line that is not blank or a comment, joined with the lines that continue it.
pub(super) struct Statement<'a> {
    /// The number of its first line.
    pub(super) line: usize,
    pub(super) text: Cow<'a, [u8]>,
}

impl Statement<'_> {
    /// The first word, and the rest.
    #[inline]
    pub(super) fn split(&self) -> (&[u8], &[u8]) {
        first_word(&self.text)
    }

    /// An error that says what is wrong, and quotes the statement.
    pub(super) fn invalid(&self, fault: &str) -> Cause {
        Cause::Invalid(format!("{fault}: {}", quoted(&self.text)))
    }
}

/// The statements of a text whose lines end in LF, CRLF or CR.
pub(super) struct Statements<'a> {
    /// What has not been passed.
    pub(super) rest: &'a [u8],
    /// How many lines have been passed.
    pub(super) lines: usize,
    joins_lines: bool,
}

impl<'a> Statements<'a> {
    /// As OBJ and MTL have them, where a backslash at the end of a line continues it.
    pub(super) fn new(text: &'a [u8], lines_before: usize) -> Self {
        Self { rest: text, lines: lines_before, joins_lines: true }
    }

    /// As PLY and STL have them: one on each line, whatever it ends in.
    pub(super) fn unjoined(text: &'a [u8], lines_before: usize) -> Self {
        Self { joins_lines: false, ..Self::new(text, lines_before) }
    }

    #[inline(always)]
    fn next_line(&mut self) -> &'a [u8] {
        let (line, rest) = self.rest.split_at(memchr::memchr2(b'\n', b'\r', self.rest).unwrap_or(self.rest.len()));
        self.rest = if let [b'\r', b'\n', rest @ ..] | [_, rest @ ..] = rest { rest } else { rest };
        self.lines += 1;
        trimmed(line)
    }
}

impl<'a> Iterator for Statements<'a> {
    type Item = Statement<'a>;

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        while !self.rest.is_empty() {
            let mut piece = self.next_line();
            if matches!(piece, [] | [b'#', ..]) {
                continue;
            }
            let mut statement = Statement { line: self.lines, text: piece.into() };
            while self.joins_lines && is_continued(piece) {
                piece = self.next_line();
                let text = statement.text.to_mut();
                text.pop();
                text.push(b' ');
                text.extend(piece);
            }
            return Some(statement);
        }
        None
    }
}

/// A backslash at the end of a comment or of a Windows path continues nothing.
#[inline]
fn is_continued(line: &[u8]) -> bool {
    matches!(line, [b'\\'] | [.., b' ' | b'\t' | b'0'..=b'9', b'\\']) && !line.contains(&b'#')
}

/// The lines that have their ends, and what follows them. In a file that is cut short, that may be half a line.
pub(super) fn split_last_line(text: &[u8]) -> (&[u8], &[u8]) {
    text.split_at(memchr::memrchr2(b'\n', b'\r', text).map_or(0, |end| end + 1))
}

/// The first place in a stretch of text that follows a whole line which `may_end` accepts, given trimmed.
pub(super) fn first_cut(text: &[u8], may_end: fn(&[u8]) -> bool) -> Option<usize> {
    let mut ends = memchr::memchr2_iter(b'\n', b'\r', text);
    let mut start = ends.next()?;
    // Passing over empty lines also passes over the middle of a CRLF.
    let end = ends.find(|&end| {
        let line = trimmed(&text[std::mem::replace(&mut start, end)..end]);
        !line.is_empty() && may_end(line)
    })?;
    Some(end + if text.get(end..end + 2)? == b"\r\n" { 2 } else { 1 })
}

/// Whether no other line can continue this one.
pub(super) fn ends_statement(line: &[u8]) -> bool {
    !line.ends_with(b"\\")
}

/// Control characters count, since old tools end a file with Ctrl-Z or pad it with zeros.
#[inline]
fn is_space(byte: &u8) -> bool {
    *byte <= b' '
}

#[inline]
pub(super) fn trimmed(text: &[u8]) -> &[u8] {
    let start = text.iter().position(|byte| !is_space(byte)).unwrap_or(0);
    let end = text.iter().rposition(|byte| !is_space(byte)).map_or(0, |last| last + 1);
    &text[start..end]
}

/// The first word of a trimmed text, and the rest.
#[inline]
pub(super) fn first_word(text: &[u8]) -> (&[u8], &[u8]) {
    let (word, rest) = text.split_at(text.iter().position(is_space).unwrap_or(text.len()));
    (word, trimmed(rest))
}

/// The words of a list of numbers, up to its comment.
pub(super) fn words(mut text: &[u8]) -> impl Iterator<Item = &[u8]> {
    std::iter::from_fn(move || {
        text = &text[text.iter().position(|byte| !is_space(byte))?..];
        // The `#` in `1.#INF` begins no comment.
        let goes_on =
            |at: usize| text[at] > b'#' || !is_space(&text[at]) && (text[at] != b'#' || text[..at].ends_with(b"."));
        let length = (0..text.len()).find(|&at| !goes_on(at)).unwrap_or(text.len());
        text.split_off(..length).filter(|word| !word.is_empty())
    })
}

/// A name without the comment after it. A `#` within a word or before a digit, as in `Material #25`, begins none.
pub(super) fn without_comment(name: &[u8]) -> &[u8] {
    let starts_comment =
        |&hash: &usize| name[..hash].last().is_none_or(is_space) && !name.get(hash + 1).is_some_and(u8::is_ascii_digit);
    trimmed(&name[..memchr::memchr_iter(b'#', name).find(starts_comment).unwrap_or(name.len())])
}

/// A name without the double quotes around it.
pub(super) fn unquoted(name: &[u8]) -> &[u8] {
    if let [b'"', inner @ .., b'"'] = name { inner } else { name }
}

/// A text from its next word on.
#[inline]
pub(super) fn without_leading_space(mut text: &[u8]) -> &[u8] {
    while let [first, rest @ ..] = text
        && is_space(first)
    {
        text = rest;
    }
    text
}

/// The first numbers of a list, up to its comment, and how many there are. Those that it lacks are zero.
#[inline(always)]
pub(super) fn first_numbers<const N: usize>(mut text: &[u8]) -> Result<([f64; N], usize), Cause> {
    let mut numbers = [0.0; N];
    for (count, slot) in numbers.iter_mut().enumerate() {
        text = without_leading_space(text);
        if text.is_empty() {
            return Ok((numbers, count));
        }
        (*slot, text) = match leading_decimal(text).filter(|(_, rest)| rest.first().is_none_or(is_space)) {
            Some(read) => read,
            None => match words(text).next() {
                Some(word) => (required_number(word)?, &text[word.len()..]),
                None => return Ok((numbers, count)),
            },
        };
    }
    Ok((numbers, N))
}

/// The plain decimal that a text begins with, and the rest.
///
/// It takes only digits and a power of ten that floats hold exactly, so that one division rounds rightly (Clinger 1990).
#[inline(always)]
pub(super) fn leading_decimal(text: &[u8]) -> Option<(f64, &[u8])> {
    const MOST_DIGITS: usize = f64::DIGITS as usize;
    const POWERS_OF_TEN: [f64; 23] = [
        1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19,
        1e20, 1e21, 1e22,
    ];
    let is_negative = text.first() == Some(&b'-');
    let mut rest = &text[usize::from(is_negative)..];
    let mut digits = 0;
    let whole = take_digits(&mut rest, &mut digits);
    let fraction = if rest.first() == Some(&b'.') {
        rest.split_off_first().map_or(0, |_| take_digits(&mut rest, &mut digits))
    } else {
        0
    };
    let mut exponent = -(fraction as i64);
    if let [b'e' | b'E', after @ ..] = rest {
        let (written, after) = leading_integer(after);
        (exponent, rest) = (exponent + written?, after);
    }
    if !(1..=MOST_DIGITS).contains(&(whole + fraction)) {
        return None;
    }
    let power = POWERS_OF_TEN.get(usize::try_from(exponent.unsigned_abs()).ok()?)?;
    let size = if exponent > 0 { digits as f64 * power } else { digits as f64 / power };
    // Signs cannot be predicted, so this sets the bit and does not branch.
    Some((f64::from_bits(size.to_bits() | u64::from(is_negative) << 63), rest))
}

/// Appends the digits that a text begins with to `value`, and returns how many there were.
#[inline(always)]
pub(super) fn take_digits(text: &mut &[u8], value: &mut i64) -> usize {
    const POWERS_OF_TEN: [i64; 8] = [1, 10, 100, 1_000, 10_000, 100_000, 1_000_000, 10_000_000];
    const EACH_BYTE: u64 = u64::MAX / 0xff;
    // Up to seven digits are found and added up within one word, with no branch on their number (Lemire 2021).
    if let Some(&bytes) = text.first_chunk() {
        let digits = u64::from_le_bytes(bytes) ^ (EACH_BYTE * u64::from(b'0'));
        let others = (digits.wrapping_add(EACH_BYTE * (0x80 - 10)) | digits) & (EACH_BYTE * 0x80);
        let count = others.trailing_zeros() as usize / 8;
        if let Some(power) = POWERS_OF_TEN.get(count) {
            let digits = digits << 8 << (56 - 8 * count);
            let pairs = (digits.wrapping_mul(10 << 8 | 1) >> 8) & 0x00ff_00ff_00ff_00ff;
            let fours = (pairs.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_ffff_0000_ffff;
            *value = value.wrapping_mul(*power).wrapping_add((fours.wrapping_mul(10_000 << 32 | 1) >> 32) as i64);
            *text = &text[count..];
            return count;
        }
    }
    let length = text.len();
    while let [digit @ b'0'..=b'9', rest @ ..] = *text {
        *value = value.wrapping_mul(10).wrapping_add(i64::from(digit - b'0'));
        *text = rest;
    }
    length - text.len()
}

/// A number in any spelling. One that 32 bits cannot hold is a NaN.
pub(super) fn number(word: &[u8]) -> Option<f64> {
    if let Some((value, [])) = leading_decimal(word) {
        return Some(value);
    }
    let value = word.to_str().ok()?.parse().ok().or_else(|| oddly_spelled_number(word))?;
    Some(if (value as f32).is_finite() { value } else { f64::NAN })
}

/// [`number`], where nothing else may stand.
pub(super) fn required_number(word: &[u8]) -> Result<f64, Cause> {
    number(word).ok_or_else(|| Cause::Invalid(format!("{} is not a number", quoted(word))))
}

/// Decimal commas, Fortran's exponents, and the NaNs and infinities of Microsoft's C libraries.
fn oddly_spelled_number(word: &[u8]) -> Option<f64> {
    let word = word.to_str().ok()?.trim_end_matches(',').replace(',', ".").to_ascii_lowercase();
    let is_not_finite = ["1.#", "nan("].iter().any(|start| word.trim_start_matches(['-', '+']).starts_with(start));
    if is_not_finite { Some(f64::NAN) } else { word.replace('d', "e").parse().ok() }
}

/// The whole number, with or without a sign, that a word begins with, and the rest of the word.
#[inline]
pub(super) fn leading_integer(word: &[u8]) -> (Option<i64>, &[u8]) {
    const MOST_DIGITS: usize = i64::MAX.ilog10() as usize;
    let (sign, digits) = match word {
        [b'-', digits @ ..] => (-1, digits),
        [b'+', digits @ ..] | digits => (1, digits),
    };
    let (mut value, mut rest) = (0, digits);
    if (1..=MOST_DIGITS).contains(&take_digits(&mut rest, &mut value)) {
        (Some(sign * value), rest)
    } else {
        (None, word)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn decimals_are_rounded_as_the_standard_library_rounds_them() {
        let mut state = 1_u64;
        for _ in 0..20_000 {
            state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            let digits = (state >> (state >> 58)).to_string();
            let (whole, fraction) = digits.split_at((state >> 20) as usize % (digits.len() + 1));
            let exponent = ["", "e-7", "E+03", "e-30", "e12"][(state >> 30) as usize % 5];
            let word = format!("{}{whole}.{fraction}{exponent}", ["", "-", "+"][(state >> 40) as usize % 3]);
            let expected: f64 = word.parse().unwrap();
            assert_eq!(number(word.as_bytes()).map(f64::to_bits), Some(expected.to_bits()), "{word}");
            assert_eq!(first_numbers(format!(" {word} 2#3").as_bytes()).unwrap(), ([expected, 2.0, 0.0], 2));
        }
    }
}
