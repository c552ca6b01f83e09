//! XML, as a stream of tags for files that are mostly tags, and as a tree for the others.
//!
//! Names lose their namespace prefixes. No document type is read, so no entity can expand or name a file.

use std::borrow::Cow;

use bstr::ByteSlice;
use quick_xml::{
    Reader,
    events::{BytesStart, Event},
};

use crate::{Cause, Error, memory, quoted};

/// The deepest nesting of elements. Trees are walked by recursion.
const MOST_DEPTH: usize = 512;

/// An element's opening tag.
pub(super) struct Tag<'a> {
    pub(super) name: &'a [u8],
    /// The values are still escaped.
    attributes: Vec<(&'a [u8], Cow<'a, [u8]>)>,
}

impl<'a> Tag<'a> {
    fn of(start: &'a BytesStart) -> Result<Self, Cause> {
        let mut attributes = Vec::new();
        for attribute in start.attributes().with_checks(false) {
            let attribute = attribute.map_err(not_xml)?;
            attributes.push((attribute.key.local_name().into_inner(), attribute.value));
        }
        Ok(Self { name: start.local_name().into_inner(), attributes })
    }

    /// An attribute that holds no escapes, such as a number.
    pub(super) fn raw(&self, name: &str) -> Option<&[u8]> {
        self.attributes.iter().find(|(key, _)| *key == name.as_bytes()).map(|(_, value)| &value[..])
    }

    pub(super) fn text(&self, name: &str) -> Option<String> {
        self.raw(name).map(unescaped)
    }
}

/// An escape that XML does not define stays as it is.
fn unescaped(text: &[u8]) -> String {
    let text = text.to_str_lossy();
    quick_xml::escape::unescape(&text).unwrap_or(Cow::Borrowed(&text)).into_owned()
}

fn not_xml(error: impl ToString) -> Cause {
    Cause::Invalid(format!("not valid XML: {}", quoted(error.to_string().replace('`', "'"))))
}

/// What [`visit`] meets.
pub(super) enum Step<'a, 'tag> {
    Open(&'tag Tag<'tag>),
    /// The end of an element, with what stood after its opening tag or its last child.
    Close(&'a [u8]),
}

/// Calls `visitor` for the opening and the closing of every element. Its errors get the line that it was at.
pub(super) fn visit<'a>(
    text: &'a [u8],
    mut visitor: impl FnMut(Step<'a, '_>) -> Result<(), Cause>,
) -> Result<(), Error> {
    let mut reader = Reader::from_reader(text);
    reader.config_mut().allow_dangling_amp = true;
    let mut depth = 0;
    let mut text_start = 0;
    loop {
        let start = reader.buffer_position() as usize;
        let visited = match reader.read_event() {
            Ok(Event::Start(tag)) => {
                depth += 1;
                Cause::check_limit(depth, MOST_DEPTH, "levels of XML elements")
                    .and_then(|()| visitor(Step::Open(&Tag::of(&tag)?)))
            }
            Ok(Event::Empty(tag)) => {
                Tag::of(&tag).and_then(|tag| visitor(Step::Open(&tag))).and_then(|()| visitor(Step::Close(&[])))
            }
            Ok(Event::End(_)) => {
                depth -= 1;
                visitor(Step::Close(&text[text_start..start]))
            }
            Ok(Event::Eof) if depth == 0 => return Ok(()),
            Ok(Event::Eof) => Err(Cause::invalid("the XML is cut short")),
            Ok(_) => continue,
            Err(error) => Err(not_xml(error)),
        };
        visited.map_err(|cause| cause.at_line(1 + memchr::memchr_iter(b'\n', &text[..start]).count()))?;
        text_start = reader.buffer_position() as usize;
    }
}

/// An element, with all that is in it.
#[derive(Default)]
pub(super) struct Element<'a> {
    pub(super) name: String,
    attributes: Vec<(String, String)>,
    pub(super) children: Vec<Self>,
    /// What a leaf holds, as it is written.
    written: &'a [u8],
}

impl<'a> Element<'a> {
    /// The root of a document.
    pub(super) fn parse(text: &'a [u8]) -> Result<Self, Error> {
        let marks = memchr::memchr2_iter(b'<', b'=', text).count();
        let _claim = memory::claim(marks.saturating_mul(2 * size_of::<Self>()), "its XML")?;
        let mut open = vec![Self::default()];
        visit(text, |step| {
            match step {
                Step::Open(tag) => {
                    let attributes = tag.attributes.iter().map(|(key, value)| (unescaped(key), unescaped(value)));
                    open.push(Self { name: unescaped(tag.name), attributes: attributes.collect(), ..Self::default() });
                }
                Step::Close(written) => {
                    let closed = open.pop().map(|closed| Self { written, ..closed });
                    open.last_mut().into_iter().zip(closed).for_each(|(parent, closed)| parent.children.push(closed));
                }
            }
            Ok(())
        })?;
        let root = open.pop().and_then(|top| top.children.into_iter().next());
        root.ok_or_else(|| if text.trim_ascii().is_empty() { Cause::Empty } else { Cause::invalid("not XML") }.into())
    }

    pub(super) fn get(&self, attribute: &str) -> Option<&str> {
        self.attributes.iter().find(|(key, _)| key == attribute).map(|(_, value)| value.as_str())
    }

    /// The children of one name.
    pub(super) fn all(&self, name: &str) -> impl Iterator<Item = &Self> {
        self.children.iter().filter(move |child| child.name == name)
    }

    /// What a leaf holds without its comments and CDATA marks, and with its escapes left in.
    pub(super) fn content(&self) -> Cow<'a, [u8]> {
        if !self.written.contains(&b'<') {
            return self.written.into();
        }
        let mut pieces = self.written.split_str("<!--");
        let first = pieces.next();
        let later = pieces.filter_map(|piece| Some(piece.split_once_str("-->")?.1));
        bstr::concat(first.into_iter().chain(later)).replace("<![CDATA[", "").replace("]]>", "").into()
    }

    /// What a leaf holds, as text.
    pub(super) fn text(&self) -> String {
        unescaped(self.content().trim_ascii())
    }

    /// The first element down a path of names, such as `asset/unit`.
    pub(super) fn at(&self, path: &str) -> Option<&Self> {
        path.split('/').try_fold(self, |element, name| element.children.iter().find(|child| child.name == name))
    }
}
