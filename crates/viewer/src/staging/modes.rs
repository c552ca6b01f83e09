//! The ways of drawing that keys step through.

use rastile::{
    Cull, Edges, Filter, Material, Samples, Shading,
    formats::scene_file::{Keyword, MaterialTable},
};

use crate::loading::Subject;

/// One of the settings in [`Modes`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Mode {
    Edges,
    Shading,
    Filter,
    Cull,
    Shadows,
    Samples,
    Channel,
}

/// What each pixel shows of its surface.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Channel {
    #[default]
    Color,
    Depth,
    Normals,
}

/// What the user chose. Whatever is `None` follows the file, through reloads too.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Modes {
    pub(super) edges: Option<Edges>,
    pub(super) finish: Finish,
    pub(super) shadows: Option<bool>,
    pub(super) samples: Option<Samples>,
    pub(crate) channel: Channel,
}

/// The choices that win over every material's own, as the flags of the same names do.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Finish {
    shading: Option<Shading>,
    filter: Option<Filter>,
    cull: Option<Cull>,
}

impl Finish {
    pub(super) fn applied_to(self, own: &Material) -> Material {
        let mut material =
            Material { shading: self.shading.or(own.shading), cull: self.cull.or(own.cull), ..own.clone() };
        material.maps_mut().for_each(|map| map.filter = self.filter.or(map.filter));
        material
    }

    pub(super) fn write_to(self, table: &mut MaterialTable) {
        table.shading = self.shading.or(table.shading);
        table.texture_filter = self.filter.or(table.texture_filter);
        table.cull = self.cull.or(table.cull);
    }
}

const EDGES: &[(&str, Edges)] = &[("wireframe", Edges::Alone), ("edges", Edges::Overlaid), ("shaded", Edges::Hidden)];
const SHADOWS: &[(&str, bool)] = &[("on", true), ("off", false)];
const SAMPLES: &[(&str, Samples)] = &[("1", Samples::One), ("4", Samples::Four)];
const CHANNELS: &[(&str, Channel)] =
    &[("colour", Channel::Color), ("depth", Channel::Depth), ("normals", Channel::Normals)];

impl Modes {
    /// Takes a setting's next choice, and names it.
    pub(crate) fn step(&mut self, mode: Mode, subject: &Subject) -> String {
        let (scene, shot) = (&subject.loaded.scene, &subject.loaded.shot);
        let (finish, defaults) = (&mut self.finish, scene.defaults);
        let (setting, choice) = match mode {
            Mode::Edges => ("", step(self.edges.get_or_insert(scene.edges), EDGES)),
            Mode::Shading => ("shading: ", step(finish.shading.get_or_insert(defaults.shading), Shading::WORDS)),
            Mode::Filter => ("texture filter: ", step(finish.filter.get_or_insert(defaults.filter), Filter::WORDS)),
            Mode::Cull => ("culled faces: ", step(finish.cull.get_or_insert(defaults.cull), Cull::WORDS)),
            Mode::Shadows => ("shadows: ", step(self.shadows.get_or_insert(subject.shows_shadows()), SHADOWS)),
            Mode::Samples => ("samples: ", step(self.samples.get_or_insert(shot.samples), SAMPLES)),
            Mode::Channel => ("", step(&mut self.channel, CHANNELS)),
        };
        format!("{setting}{choice}")
    }
}

fn step<T: Copy + PartialEq>(setting: &mut T, choices: &[(&'static str, T)]) -> &'static str {
    let next = choices.iter().position(|(_, choice)| choice == setting).map_or(0, |index| index + 1);
    let (name, choice) = choices[next % choices.len()];
    *setting = choice;
    name
}
