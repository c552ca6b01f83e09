//! The syntax that OBJ, MTL, STL and PLY files share: statements, words and numbers, in every way that exporters write
//! them.

use std::borrow::Cow;

use bstr::ByteSlice;

use crate::{Cause, quoted};

/// Bytes of text for one task: enough to outweigh its start, and few enough to stay in cache.
const PIECE_LENGTH: usize = 1 << 18;

/// One line that is not blank or a comment, joined with the lines that continue it.
pub(super) struct Statement<'a> {
    /// The number of its first line.
    pub(super) line: usize,
    pub(super) text: Cow<'a, [u8]>,
}

impl Statement<'_> {
    /// The first word, and the rest.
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

    fn next_line(&mut self) -> &'a [u8] {
        let (line, rest) = self.rest.split_at(memchr::memchr2(b'\n', b'\r', self.rest).unwrap_or(self.rest.len()));
        self.rest = if let [b'\r', b'\n', rest @ ..] | [_, rest @ ..] = rest { rest } else { rest };
        self.lines += 1;
        trimmed(line)
    }
}

impl<'a> Iterator for Statements<'a> {
    type Item = Statement<'a>;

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
fn is_continued(line: &[u8]) -> bool {
    matches!(line, [b'\\'] | [.., b' ' | b'\t' | b'0'..=b'9', b'\\']) && !line.contains(&b'#')
}

/// The lines that have their ends, and what follows them. In a file that is cut short, that may be half a line.
pub(super) fn split_last_line(text: &[u8]) -> (&[u8], &[u8]) {
    text.split_at(memchr::memrchr2(b'\n', b'\r', text).map_or(0, |end| end + 1))
}

/// Cuts a text between statements, into pieces for a task each.
pub(super) fn pieces(mut text: &[u8]) -> Vec<&[u8]> {
    let mut pieces = Vec::new();
    while let Some(tail) = text.get(PIECE_LENGTH..) {
        let mut ends = memchr::memchr2_iter(b'\n', b'\r', tail).map(|end| PIECE_LENGTH + end);
        // Passing over empty lines also passes over the middle of a CRLF.
        let ends_statement = |&end: &usize| {
            let line = text[..end].rsplit(|byte| b"\n\r".contains(byte)).next();
            line.is_some_and(|line| !line.is_empty() && !trimmed(line).ends_with(b"\\"))
        };
        let Some(end) = ends.find(ends_statement) else { break };
        let end = end + if text[end..].starts_with(b"\r\n") { 2 } else { 1 };
        pieces.push(&text[..end]);
        text = &text[end..];
    }
    pieces.push(text);
    pieces
}

/// Control characters count, since old tools end a file with Ctrl-Z or pad it with zeros.
fn is_space(byte: &u8) -> bool {
    *byte <= b' '
}

pub(super) fn trimmed(text: &[u8]) -> &[u8] {
    let start = text.iter().position(|byte| !is_space(byte)).unwrap_or(0);
    let end = text.iter().rposition(|byte| !is_space(byte)).map_or(0, |last| last + 1);
    &text[start..end]
}

/// The first word of a trimmed text, and the rest.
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

/// Whether a word is a finite number in the plainest spelling, which takes less time to see than to read it.
pub(super) fn is_plain_number(word: &[u8]) -> bool {
    let digits = word.strip_prefix(b"-").unwrap_or(word);
    let whole = digits.iter().take_while(|byte| byte.is_ascii_digit()).count();
    let fraction = digits[whole..].strip_prefix(b".").unwrap_or(&digits[whole..]);
    (1..=f32::MAX_10_EXP as usize).contains(&whole) && fraction.iter().all(u8::is_ascii_digit)
}

/// A number in any spelling. One that 32 bits cannot hold is a NaN.
pub(super) fn number(word: &[u8]) -> Option<f64> {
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
    let (mut value, mut length) = (0, 0);
    while let Some(digit @ b'0'..=b'9') = digits.get(length)
        && length < MOST_DIGITS
    {
        (value, length) = (10 * value + i64::from(digit - b'0'), length + 1);
    }
    if length == 0 { (None, word) } else { (Some(sign * value), &digits[length..]) }
}
