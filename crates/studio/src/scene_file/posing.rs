//! Animations and hidden parts that a caller chooses. They go into the tables once the models are known.

use glam::Vec3;
use rastile_scene::rig::Rig;

use super::{AnimationChoice, ObjectTable, PartTable};

/// How a scene's models are posed, whatever its file says. What is left at its default changes nothing.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Posing {
    /// The animation of every model that has such a one.
    pub animation: Option<AnimationChoice>,
    /// The moment of the first frame, in seconds. If nothing in the scene moves, each model's first animation is chosen.
    pub time: Option<f64>,
    /// The names of the nodes that are left out. A `*` stands for any text.
    pub hidden: Vec<String>,
    /// Turns a bare model so that its own upward direction is this one. Models of all formats then share one world.
    pub upright: Option<Vec3>,
}

impl Posing {
    /// Writes itself into the tables of the objects that it concerns, and returns what concerns none. `plays_first`
    /// chooses each model's first animation if nothing else moves.
    pub(super) fn apply(&self, plays_first: bool, objects: &mut [ObjectTable], rigs: &[&Rig]) -> Vec<String> {
        let mut lacks = Vec::new();
        let moves = |table: &ObjectTable| table.animation.is_some() || !table.poses.is_empty();
        let needs_default = (plays_first || self.time.is_some()) && !objects.iter().any(moves);
        if let Some(choice) = self.animation.clone().or(needs_default.then_some(AnimationChoice::Number(1))) {
            // If no model has the chosen animation, those that have others say so as they are loaded.
            let is_found = rigs.iter().any(|rig| choice.find(rig).is_ok());
            let is_concerned =
                |rig: &Rig| if is_found { choice.find(rig).is_ok() } else { !rig.animations().is_empty() };
            for (table, _) in objects.iter_mut().zip(rigs).filter(|(_, rig)| is_concerned(rig)) {
                table.animation = Some(choice.clone());
            }
            let is_asked_for = self.animation.is_some() || self.time.is_some();
            if is_asked_for && !rigs.iter().any(|rig| is_concerned(rig)) {
                lacks.push("there is no animation to play".to_owned());
            }
        }
        for name in &self.hidden {
            let has_node = |(table, rig): &(&mut ObjectTable, &&Rig)| {
                table.model.is_some() && rig.nodes_named(name).next().is_some()
            };
            let hidden = PartTable { name: name.clone(), hidden: Some(true), ..PartTable::default() };
            let concerned = objects.iter_mut().zip(rigs).filter(has_node);
            if concerned.map(|(table, _)| table.part.push(hidden.clone())).count() == 0 {
                lacks.push(format!("no node is named {}", rastile_formats::quoted(name)));
            }
        }
        lacks
    }
}
