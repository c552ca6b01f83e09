//! A COLLADA document's elements by their ids, and the lists of numbers in them.

use std::collections::HashMap;

use crate::{
    Cause,
    model::{
        statements::{required_number, words},
        xml::Element,
    },
    quoted,
};

/// The elements that have ids. Exporters give one id to elements of different kinds, so the kind is part of the key.
pub(super) struct Library<'a>(HashMap<(&'a str, &'a str), &'a Element<'a>>);

impl<'a> Library<'a> {
    pub(super) fn of(root: &'a Element<'a>) -> Self {
        let mut elements = HashMap::new();
        let mut pending = vec![root];
        while let Some(element) = pending.pop() {
            if let Some(id) = element.get("id") {
                elements.entry((element.name.as_str(), id)).or_insert(element);
            }
            pending.extend(element.children.iter().rev());
        }
        Self(elements)
    }

    /// The element of a kind that a URL within the document names, with or without its `#` and its escapes.
    pub(super) fn find(&self, kind: &str, url: &str) -> Option<&'a Element<'a>> {
        let id = url.strip_prefix('#').unwrap_or(url);
        let elements: &HashMap<(&str, &str), &'a Element<'a>> = &self.0;
        let unescaped =
            || elements.get(&(kind, &percent_encoding::percent_decode_str(id).decode_utf8_lossy())).copied();
        elements.get(&(kind, id)).copied().or_else(unescaped)
    }

    /// [`find`](Self::find), for an element that the model cannot do without.
    pub(super) fn get(&self, kind: &str, url: Option<&str>) -> Result<&'a Element<'a>, Cause> {
        let url = url.unwrap_or_default();
        self.find(kind, url).ok_or_else(|| match url.find('#') {
            Some(1..) => Cause::Unsupported(format!("the {kind} {} in another file", quoted(url))),
            _ => Cause::Invalid(format!("there is no {kind} {}", quoted(url))),
        })
    }
}

pub(super) fn numbers(element: &Element) -> Result<Vec<f64>, Cause> {
    words(&element.content()).map(required_number).collect()
}
