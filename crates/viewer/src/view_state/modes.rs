//! The ways of drawing that keys step through.

use rastile::{
    Cull, Edges, Filter, Samples, Shading, ToneMapping,
    formats::{LoadedScene, scene_file::Keyword},
    glam::Vec3,
    studio::{DebugView, Overrides, Section},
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
    View,
    Grid,
    Section,
}

/// What the user chose.
#[derive(Clone, Debug, Default)]
pub(crate) struct Modes {
    /// These win over the file's settings as the flags of the same names do, through reloads too.
    pub(super) overrides: Overrides,
    pub(crate) view: Option<DebugView>,
    pub(crate) shows_grid: bool,
    /// `Some(None)` removes the file's own section.
    pub(super) section: Option<Option<Section>>,
}

const EDGES: &[(&str, Edges)] = &[("wireframe", Edges::Alone), ("edges", Edges::Overlaid), ("shaded", Edges::Hidden)];
const SWITCH: &[(&str, bool)] = &[("on", true), ("off", false)];
const SAMPLES: &[(&str, Samples)] = &[("1", Samples::One), ("4", Samples::Four)];
const SECTIONS: &[(&str, Option<Vec3>)] =
    &[("X", Some(Vec3::X)), ("Y", Some(Vec3::Y)), ("Z", Some(Vec3::Z)), ("off", None)];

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
            Mode::View => return self.step_view(1),
            Mode::Grid => ("grid and axes: ", step(&mut self.shows_grid, SWITCH)),
            Mode::Section => {
                let mut side = self.section.unwrap_or(loaded.file.render.section).map(|section| section.side);
                let name = step(&mut side, SECTIONS);
                self.section = Some(side.map(Section::halving));
                ("section: ", name)
            }
        };
        format!("{setting}{choice}")
    }

    /// Goes so many places through the debug views and the colours, and names where it ends. Culling has a key of its own.
    pub(crate) fn step_view(&mut self, places: isize) -> String {
        let debug_views = DebugView::WORDS.iter().map(|&(_, view)| view).filter(|&view| view != DebugView::Culling);
        let views = Vec::from_iter(debug_views.map(Some).chain([None]));
        let place = views.iter().position(|&view| view == self.view).unwrap_or_default() as isize + places;
        self.view = views[place.rem_euclid(views.len() as isize) as usize];
        self.view.map_or("colour", Keyword::word).to_owned()
    }

    pub(super) fn section(&self, loaded: &LoadedScene) -> Option<Section> {
        self.section.unwrap_or(loaded.file.render.section)
    }

    /// Keeps a further share of the scene, if there is a section.
    pub(crate) fn move_section(&mut self, share: f32, loaded: &LoadedScene) {
        let moved = |section: Section| Some(Section { keep: (section.keep + share).clamp(0.0, 1.0), ..section });
        self.section = self.section(loaded).map(moved).or(self.section);
    }

    /// The words for each setting that is not as the file has it, and for a section.
    pub(crate) fn active(&self, loaded: &LoadedScene) -> Vec<String> {
        fn changed<T: Copy + PartialEq>(
            chosen: Option<T>,
            own: T,
            choices: &[(&str, T)],
            setting: &str,
        ) -> Option<String> {
            let (name, _) = choices.iter().find(|&&(_, choice)| Some(choice) == chosen && choice != own)?;
            Some(format!("{setting}{name}"))
        }
        let LoadedScene { scene, shot, .. } = loaded;
        let Overrides { edges, shading, texture_filter, cull, shadows, samples, .. } = self.overrides;
        let words = [
            self.view.map(|view| view.word().to_owned()),
            changed(edges, scene.edges, EDGES, ""),
            changed(shading, scene.defaults.shading, Shading::WORDS, ""),
            changed(texture_filter, scene.defaults.filter, Filter::WORDS, ""),
            changed(cull, scene.defaults.cull, Cull::WORDS, "culling "),
            changed(shadows, scene.lights.iter().any(|light| light.shadow.is_some()), SWITCH, "shadows "),
            changed(samples, shot.samples, SAMPLES, "samples: "),
            self.section(loaded).map(|section| format!("section at {:.0}%", 100.0 * section.keep)),
        ];
        words.into_iter().flatten().collect()
    }
}

fn step<T: Copy + PartialEq>(setting: &mut T, choices: &[(&'static str, T)]) -> &'static str {
    let next = choices.iter().position(|(_, choice)| choice == setting).map_or(0, |index| index + 1);
    let (name, choice) = choices[next % choices.len()];
    *setting = choice;
    name
}
