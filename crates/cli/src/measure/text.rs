//! Tables and numbers for people.

use comfy_table::{CellAlignment, Table, presets};
pub(crate) use rastile::formats::printable;
pub(crate) use rastile_studio::text::{counted, grouped};

/// Rows under a header. The first column is set to the left, and the figures to the right.
pub(crate) fn table(header: &[&str], rows: impl IntoIterator<Item = impl Into<comfy_table::Row>>) -> String {
    let mut table = Table::new();
    table.load_style(presets::NOTHING).set_header(header).add_rows(rows);
    for column in table.column_iter_mut() {
        column.set_padding((2, 0));
        column.set_cell_alignment(if column.index == 0 { CellAlignment::Left } else { CellAlignment::Right });
    }
    table.trim_fmt()
}

/// A line for each of a report's terms, with its meaning.
pub(crate) fn glossary(terms: &[(&str, &str)]) -> String {
    let width = terms.iter().map(|(term, _)| term.len()).max().unwrap_or_default();
    Vec::from_iter(terms.iter().map(|(term, meaning)| format!("  {term:width$}  {meaning}"))).join("\n")
}

/// At least three significant digits, and at most three decimals.
pub(crate) fn figure(value: f64) -> String {
    let decimals = [100.0, 10.0, 1.0].into_iter().filter(|&limit| value < limit).count();
    format!("{value:.decimals$}")
}

/// `12.3 M`
pub(crate) fn with_prefix(value: f64) -> String {
    let prefix = [(1e12, " T"), (1e9, " G"), (1e6, " M"), (1e3, " k")].into_iter().find(|&(unit, _)| value >= unit);
    prefix.map_or_else(|| figure(value), |(unit, letter)| figure(value / unit) + letter)
}

pub(crate) fn percent(share: f64) -> String {
    format!("{:.1}%", 100.0 * share)
}

/// A figure that may be missing.
pub(crate) fn or_dash<T>(value: Option<T>, write: impl FnOnce(T) -> String) -> String {
    value.map_or_else(|| "-".into(), write)
}
