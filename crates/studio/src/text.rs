//! Numbers for people.

/// `1,234,567`
pub fn grouped(count: u64) -> String {
    if count < 1000 { count.to_string() } else { format!("{},{:03}", grouped(count / 1000), count % 1000) }
}

/// A length to four digits, as in `0.1235`, `12.5` and `123457`.
pub fn rounded(number: f32) -> String {
    let decimals = (3.0 - libm::log10f(number.abs()).floor()).clamp(0.0, 12.0) as usize;
    let text = format!("{number:.decimals$}");
    if text.contains('.') { text.trim_end_matches('0').trim_end_matches('.').to_owned() } else { text }
}

/// `1 light`, `2 lights`
pub fn counted(count: usize, noun: &str) -> String {
    format!("{} {noun}{}", grouped(count as u64), if count == 1 { "" } else { "s" })
}

#[cfg(test)]
mod tests {
    #[test]
    fn thousands_are_grouped_and_lengths_are_rounded() {
        assert_eq!([0, 999, 1_002_030].map(super::grouped), ["0", "999", "1,002,030"]);
        assert_eq!([0.0, 0.123_456, 12.5, 1200.4].map(super::rounded), ["0", "0.1235", "12.5", "1200"]);
    }
}
