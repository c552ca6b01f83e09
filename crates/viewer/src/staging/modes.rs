//! The ways of drawing that keys step through.

use rastile::{Cull, Edges, Filter, Samples, Shading, ShadowFilter, formats::scene_file::Keyword};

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
    pub(super) shading: Option<Shading>,
    pub(super) filter: Option<Filter>,
    pub(super) cull: Option<Cull>,
    /// `Some(None)` is no shadows at all.
    pub(super) shadows: Option<Option<ShadowFilter>>,
    pub(super) samples: Option<Samples>,
    pub(crate) channel: Channel,
}

const EDGES: &[(&str, Edges)] = &[("wireframe", Edges::Alone), ("edges", Edges::Overlaid), ("shaded", Edges::Hidden)];
const SHADOWS: &[(&str, Option<ShadowFilter>)] =
    &[("soft", Some(ShadowFilter::Soft)), ("hard", Some(ShadowFilter::Hard)), ("off", None)];
const SAMPLES: &[(&str, Samples)] = &[("1", Samples::One), ("4", Samples::Four)];
const CHANNELS: &[(&str, Channel)] =
    &[("colour", Channel::Color), ("depth", Channel::Depth), ("normals", Channel::Normals)];

impl Modes {
    /// Takes a setting's next choice, and names it.
    pub(crate) fn step(&mut self, mode: Mode, subject: &Subject) -> String {
        let (scene, shot) = (&subject.loaded.scene, &subject.loaded.shot);
        let (setting, choice) = match mode {
            Mode::Edges => ("", step(self.edges.get_or_insert(scene.edges), EDGES)),
            Mode::Shading => ("shading: ", step(self.shading.get_or_insert(scene.defaults.shading), Shading::WORDS)),
            Mode::Filter => ("texture filter: ", step(self.filter.get_or_insert(scene.defaults.filter), Filter::WORDS)),
            Mode::Cull => ("culled faces: ", step(self.cull.get_or_insert(scene.defaults.cull), Cull::WORDS)),
            Mode::Shadows => ("shadows: ", step(self.shadows.get_or_insert(subject.shadow_filter()), SHADOWS)),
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
