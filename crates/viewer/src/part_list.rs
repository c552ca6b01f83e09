//! A scene's parts by name, and where their list lies in the window.

use std::{collections::BTreeMap, ops::Range};

use rastile::{
    formats::{LoadedScene, printable},
    glam::{IVec2, UVec2, Vec2, ivec2},
    rig::Rig,
};
use rastile_studio::overlay::{CAPITAL, Canvas, LINE, MARGIN, PADDING};

use crate::{loading::name_of, view_state::PartKey};

pub(crate) const WIDTH: i32 = 250;
const MOST_ROWS: usize = 18;

/// The meshes on one node of one `[[object]]`.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct NamedPart {
    pub(crate) key: PartKey,
    pub(crate) name: String,
    pub(crate) primitives: usize,
}

/// What an `[[object]]` is called.
pub(crate) fn object_name(loaded: &LoadedScene, entry: usize) -> String {
    let table = &loaded.file.object[entry];
    match (&table.model, table.shape) {
        (Some(model), _) => name_of(Some(model)),
        (_, Some(shape)) => format!("{shape:?}").to_lowercase(),
        _ => if table.lines.is_some() { "lines" } else { "points" }.to_owned(),
    }
}

/// Every part, in the order of their keys.
pub(crate) fn parts_of(loaded: &LoadedScene) -> Vec<NamedPart> {
    let mut parts = Vec::new();
    for (entry, rig) in loaded.rigs().enumerate() {
        let mut counts: BTreeMap<u32, usize> = BTreeMap::new();
        rig.attachments()
            .iter()
            .for_each(|own| *counts.entry(own.part.node).or_default() += own.part.mesh.primitive_count());
        let (object, is_whole) = (object_name(loaded, entry), counts.len() == 1);
        for (number, (node, primitives)) in (1..).zip(counts) {
            let name = match (node_name(rig, node), loaded.entries.len()) {
                (None, _) if is_whole => object.clone(),
                (own, 1) => own.unwrap_or_else(|| format!("part {number}")),
                (own, _) => format!("{object}: {}", own.unwrap_or_else(|| format!("part {number}"))),
            };
            parts.push(NamedPart { key: PartKey { entry, node }, name, primitives });
        }
    }
    parts
}

/// A node's name, or that of a close ancestor, since exporters often name only the group.
fn node_name(rig: &Rig, node: u32) -> Option<String> {
    const MOST_GENERATIONS: usize = 4;
    let line = std::iter::successors(rig.nodes().get(node as usize), |node| rig.nodes().get(node.parent?));
    line.take(MOST_GENERATIONS).find(|node| !node.name.is_empty()).map(|node| printable(&node.name))
}

/// The panel of the list, in the bottom right corner: a heading, and a row for each part that there is room for.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct ListLayout {
    /// In points.
    pub(crate) corner: IVec2,
    pub(crate) content: IVec2,
    /// The parts that have rows.
    pub(crate) shown: Range<usize>,
    scale: f32,
}

impl ListLayout {
    /// For `count` parts, scrolled down by as much of `scroll` rows as can be.
    pub(crate) fn new(window: UVec2, count: usize, scroll: usize) -> Self {
        let scale = Canvas::scale_for(window);
        let size = (window.as_vec2() / scale).as_ivec2();
        let room = ((size.y - 2 * (MARGIN + PADDING) - CAPITAL) / LINE).max(1) as usize;
        let rows = count.min(MOST_ROWS).min(room);
        let (first, content) = (scroll.min(count - rows), ivec2(WIDTH, rows as i32 * LINE + CAPITAL));
        Self { corner: size - content - 2 * PADDING - MARGIN, content, shown: first..first + rows, scale }
    }

    /// The top left of the text in a part's row.
    pub(crate) fn pen_of(&self, part: usize) -> IVec2 {
        self.corner + PADDING + IVec2::Y * LINE * (part - self.shown.start + 1) as i32
    }

    pub(crate) fn covers(&self, pixel: Vec2) -> bool {
        let point = (pixel / self.scale).as_ivec2() - self.corner;
        point.cmpge(IVec2::ZERO).all() && point.cmplt(self.content + 2 * PADDING).all()
    }

    /// The part whose row holds a pixel that the list [covers](Self::covers).
    pub(crate) fn part_at(&self, pixel: Vec2) -> Option<usize> {
        let y = (pixel.y / self.scale) as i32 + (LINE - CAPITAL) / 2;
        self.shown.clone().find(|&part| (0..LINE).contains(&(y - self.pen_of(part).y)))
    }
}
