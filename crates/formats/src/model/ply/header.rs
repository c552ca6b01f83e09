//! A PLY file's header. ply-rs parses each line that describes the tables; comments may be in any encoding.

use bstr::ByteSlice;
use ply_rs_bw::{
    parser::Parser,
    ply::{DefaultElement, ElementDef, Encoding},
};

use crate::{
    Cause, Error,
    model::statements::{Statements, first_word, unquoted},
};

pub(super) struct Header {
    pub(super) encoding: Encoding,
    pub(super) elements: Vec<ElementDef>,
    /// The names in MeshLab's `comment TextureFile` lines.
    pub(super) texture_files: Vec<Vec<u8>>,
    pub(super) line_count: usize,
}

/// The header, and the bytes after it.
pub(super) fn split(bytes: &[u8]) -> Result<(Header, &[u8]), Error> {
    let mut statements = Statements::unjoined(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes), 0);
    let is_ply = statements.next().ok_or(Cause::Empty)?.text.eq_ignore_ascii_case(b"ply");
    Cause::check(is_ply, "not a PLY file: it does not begin with `ply`")?;
    let parser = Parser::<DefaultElement>::new();
    let mut plain = String::from("ply\n");
    let mut texture_files = Vec::new();
    while !plain.ends_with("\nend_header\n") {
        let statement = statements.next().ok_or_else(|| Cause::invalid("the header has no `end_header`"))?;
        let (keyword, rest) = statement.split();
        if matches!(keyword, b"format" | b"element" | b"property" | b"end_header") {
            let line = statement.text.to_str_lossy();
            let malformed = |_| statement.invalid("not a PLY header's line").at_line(statement.line);
            parser.read_header_line(&line).map_err(malformed)?;
            plain.extend([&line, "\n"]);
        } else if let (tag, name) = first_word(rest)
            && tag.eq_ignore_ascii_case(b"TextureFile")
        {
            texture_files.push(unquoted(name).to_vec());
        }
    }
    let disordered = |_| Cause::invalid("the header needs one `format`, and an `element` before any `property`");
    let parsed = parser.read_ply_header(&mut plain.as_bytes()).map_err(disordered)?;
    let elements = parsed.elements.into_values().collect();
    Ok((Header { encoding: parsed.encoding, elements, texture_files, line_count: statements.lines }, statements.rest))
}
