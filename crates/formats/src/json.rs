//! JSON as other programs write it.

use std::borrow::Cow;

/// The same text with each whole number such as `4.0` or `1e2` spelled as an integer, and every line where it was.
///
/// JSON has only one kind of number, and Python writes these where serde wants an integer.
pub(crate) fn with_plain_integers(text: &[u8]) -> Cow<'_, [u8]> {
    /// Every integer up to this is exact in 64 bits.
    const GREATEST: f64 = (1_u64 << f64::MANTISSA_DIGITS) as f64;
    let mut plain = Vec::new();
    let mut copied = 0;
    let mut at = 0;
    while let Some(&byte) = text.get(at) {
        let length = match byte {
            b'"' => string_length(&text[at..]),
            b'-' | b'0'..=b'9' => text[at..].iter().take_while(|byte| b"0123456789.eE+-".contains(byte)).count(),
            _ => 1,
        };
        let word = &text[at..at + length];
        if byte.is_ascii_digit()
            && !word.iter().all(u8::is_ascii_digit)
            && let Some(number) = str::from_utf8(word).ok().and_then(|word| word.parse::<f64>().ok())
            && number.fract() == 0.0
            && number <= GREATEST
        {
            plain.extend_from_slice(&text[copied..at]);
            plain.extend_from_slice(itoa::Buffer::new().format(number as u64).as_bytes());
            copied = at + length;
        }
        at += length;
    }
    if copied == 0 { text.into() } else { [&plain, &text[copied..]].concat().into() }
}

/// The length of the string that a text begins with, quotes included.
fn string_length(text: &[u8]) -> usize {
    let mut length = 1;
    while let Some(found) = text.get(length..).and_then(|rest| memchr::memchr2(b'"', b'\\', rest)) {
        if text[length + found] == b'"' {
            return length + found + 1;
        }
        length += found + 2;
    }
    text.len()
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_whole_numbers_outside_strings_change() {
        let text = br#"{"a\"4.0": [4.0, 1e2, 0.5, -1.0, 10, 1e300], "\\": 2.50E1}"#;
        assert_eq!(*super::with_plain_integers(text), *br#"{"a\"4.0": [4, 100, 0.5, -1.0, 10, 1e300], "\\": 25}"#);
    }
}
