//! Selecting, hiding and isolating parts, and measuring between points.

use std::{collections::BTreeSet, sync::Arc};

use rastile::{
    formats::LoadedScene,
    glam::{UVec2, Vec3},
};
use rastile_studio::text::counted;

use crate::{
    facts,
    part_list::{ListLayout, NamedPart, parts_of},
    view_state::PartKey,
};

pub(crate) struct Inspection {
    pub(crate) parts: Arc<[NamedPart]>,
    /// A position in `parts`.
    pub(crate) selected: Option<usize>,
    /// The rows by which the list has been scrolled. A wheel may turn by less than one.
    scroll: f32,
    /// While measuring, the last one or two points that were clicked.
    pub(crate) ruler: Option<Vec<Vec3>>,
}

const NO_SELECTION: &str = "click a part first";

impl Inspection {
    pub(super) fn of(loaded: &LoadedScene) -> Self {
        Self { parts: parts_of(loaded).into(), selected: None, scroll: 0.0, ruler: None }
    }

    pub(crate) fn layout(&self, window: UVec2) -> ListLayout {
        ListLayout::new(window, self.parts.len(), self.scroll as usize)
    }

    pub(super) fn scroll_by(&mut self, notches: f32, window: UVec2) {
        const ROWS_PER_NOTCH: f32 = 3.0;
        let last = self.parts.len() - self.layout(window).shown.len();
        self.scroll = (self.scroll - notches * ROWS_PER_NOTCH).clamp(0.0, last as f32);
    }

    /// Selects a part, scrolls to it, and names it.
    pub(super) fn select(&mut self, key: Option<PartKey>, window: UVec2) -> Option<String> {
        self.selected = key.and_then(|key| self.parts.binary_search_by_key(&key, |part| part.key).ok());
        let (selected, shown) = (self.selected?, self.layout(window).shown);
        if !shown.contains(&selected) {
            self.scroll = selected.saturating_sub(shown.len() / 2) as f32;
        }
        Some(format!("part {} of {}: {}", selected + 1, self.parts.len(), self.parts[selected].name))
    }

    pub(super) fn selected_part(&self) -> Option<&NamedPart> {
        self.parts.get(self.selected?)
    }

    /// Hides the selected part, or shows it again.
    pub(super) fn toggle(&self, hidden: &mut BTreeSet<PartKey>) -> String {
        let Some(NamedPart { key, name, .. }) = self.selected_part() else { return NO_SELECTION.to_owned() };
        if hidden.remove(key) {
            return format!("{name} is shown");
        }
        hidden.insert(*key);
        format!("{name} is hidden")
    }

    /// Hides all the other parts. If they are hidden already, or no part is selected, it shows them all.
    pub(super) fn isolate(&self, hidden: &mut BTreeSet<PartKey>) -> String {
        let others =
            |own: &NamedPart| BTreeSet::from_iter(self.parts.iter().map(|part| part.key).filter(|&key| key != own.key));
        match self.selected_part().map(|part| (part, others(part))) {
            Some((part, others)) if others != *hidden => {
                *hidden = others;
                format!("only {} is shown", part.name)
            }
            _ if hidden.is_empty() && self.selected.is_none() => NO_SELECTION.to_owned(),
            _ => {
                hidden.clear();
                format!("showing {}", counted(self.parts.len(), "part"))
            }
        }
    }

    pub(super) fn toggle_ruler(&mut self) -> &'static str {
        self.ruler = self.ruler.is_none().then(Vec::new);
        if self.ruler.is_some() { "measuring: click two points" } else { "no longer measuring" }
    }

    /// Takes a point for the ruler. After the second it returns their distance, and how far apart they are on each axis.
    pub(super) fn measure_to(&mut self, point: Vec3, loaded: &LoadedScene) -> Option<String> {
        let points = self.ruler.as_mut()?;
        if points.len() == 2 {
            points.clear();
        }
        points.push(point);
        let [from, to] = *points.first_chunk()?;
        let [x, y, z] = (to - from).abs().to_array().map(|side| facts::length(side, loaded));
        Some(format!("distance {} (X {x}, Y {y}, Z {z})", facts::length(from.distance(to), loaded)))
    }
}
