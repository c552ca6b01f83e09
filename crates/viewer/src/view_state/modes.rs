//! The ways of drawing that keys step through.

use rastile::{
    Cull, Edges, Filter, Samples, Shading, ToneMapping,
    formats::{LoadedScene, scene_file::Keyword},
    studio::Overrides,
};

/// One of the settings in [`Modes`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Mode {
    Edges,
    Shading,
    Filter,
    Cull,
    Shadows,
    Samples,
    ToneMapping,
    AmbientOcclusion,
    Environment,
    /// By this many thirds of a stop.
    Exposure(i8),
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

/// What the user chose.
#[derive(Clone, Debug, Default)]
pub(crate) struct Modes {
    /// These win over the file's settings as the flags of the same names do, through reloads too.
    pub(super) overrides: Overrides,
    pub(crate) channel: Channel,
}

const EDGES: &[(&str, Edges)] = &[("wireframe", Edges::Alone), ("edges", Edges::Overlaid), ("shaded", Edges::Hidden)];
const SWITCH: &[(&str, bool)] = &[("on", true), ("off", false)];
const SAMPLES: &[(&str, Samples)] = &[("1", Samples::One), ("4", Samples::Four)];
const CHANNELS: &[(&str, Channel)] =
    &[("colour", Channel::Color), ("depth", Channel::Depth), ("normals", Channel::Normals)];

impl Modes {
    /// Takes a setting's next choice, and names it.
    pub(crate) fn step(&mut self, mode: Mode, loaded: &LoadedScene) -> String {
        let LoadedScene { scene, shot, .. } = loaded;
        let Overrides {
            edges,
            shading,
            texture_filter,
            cull,
            shadows,
            samples,
            tone_mapping,
            ambient_occlusion,
            environment,
            exposure,
            ..
        } = &mut self.overrides;
        let has_shadows = scene.lights.iter().any(|light| light.shadow.is_some());
        let (setting, choice) = match mode {
            Mode::Edges => ("", step(edges.get_or_insert(scene.edges), EDGES)),
            Mode::Shading => ("shading: ", step(shading.get_or_insert(scene.defaults.shading), Shading::WORDS)),
            Mode::Filter => {
                ("texture filter: ", step(texture_filter.get_or_insert(scene.defaults.filter), Filter::WORDS))
            }
            Mode::Cull => ("culled faces: ", step(cull.get_or_insert(scene.defaults.cull), Cull::WORDS)),
            Mode::Shadows => ("shadows: ", step(shadows.get_or_insert(has_shadows), SWITCH)),
            Mode::Samples => ("samples: ", step(samples.get_or_insert(shot.samples), SAMPLES)),
            Mode::ToneMapping => {
                ("tone mapping: ", step(tone_mapping.get_or_insert(scene.tone_mapping), ToneMapping::WORDS))
            }
            Mode::AmbientOcclusion => {
                ("ambient occlusion: ", step(ambient_occlusion.get_or_insert(scene.ambient_occlusion), SWITCH))
            }
            Mode::Environment => match &scene.environment {
                Some(own) => {
                    ("environment behind: ", step(environment.background.get_or_insert(own.background), SWITCH))
                }
                None => ("", "the scene has no environment"),
            },
            Mode::Exposure(thirds) => {
                const THIRD_OF_A_STOP: f32 = 1.259_921;
                let exposure = exposure.get_or_insert(scene.exposure);
                *exposure = (*exposure * THIRD_OF_A_STOP.powi(thirds.into())).clamp(1e-6, 1e6);
                return format!("exposure: {exposure:.3}");
            }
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
