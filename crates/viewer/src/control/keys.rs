//! The one table of keys, from which come the controls, the help overlay, `--help` and the manual's list.

use std::fmt::{self, Write};

use rastile::glam::Vec3;

use crate::view_state::Mode;

/// A key that the viewer knows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Key {
    /// A capital, a digit or a mark.
    Char(char),
    Space,
    Tab,
    Enter,
    Escape,
    Left,
    Right,
    Up,
    Down,
    Delete,
    Home,
    /// F1 to F12.
    Function(u8),
    Shift,
    /// Control, Alt or the system's key. Whatever is pressed with it belongs to the desktop.
    Command,
}

impl fmt::Display for Key {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Char(character) => formatter.write_char(*character),
            Self::Function(number) => write!(formatter, "F{number}"),
            named => write!(formatter, "{named:?}"),
        }
    }
}

/// What a key does.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Action {
    /// It acts for as long as it is held.
    Hold(Push),
    /// It acts once on the scene or the camera.
    Scene(SceneAction),
    /// It acts once on the viewer.
    Viewer(ViewerAction),
}

/// What a held key does. Directions are relative to the view: x to the right, y up, and z towards the eye along the
/// ground.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Push {
    Move(Vec3),
    /// Counter-clockwise about this axis.
    Turn(Vec3),
    /// Counter-clockwise from above, if positive.
    TurnLights(f32),
    /// Keeps more of the scene, if positive.
    MoveSection(f32),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum SceneAction {
    /// Frames the scene from a direction with this name, azimuth and elevation.
    Look(&'static str, f32, f32),
    Orthographic,
    Walk,
    Reset,
    NextObject,
    Step(Mode),
    PreviousView,
    Freeze,
    Measure,
    HidePart,
    IsolatePart,
    Play,
    /// Pauses, and goes this many frames on.
    Skip(i32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ViewerAction {
    AddThreads(isize),
    Figures,
    Facts,
    Parts,
    Tint,
    Browse(isize),
    SwapUp,
    NextAnimation,
    Screenshot,
    Print,
    SaveView,
    Help,
    Quit,
}

/// One line of the table.
pub(crate) struct KeyRow {
    gesture: &'static str,
    keys: &'static [(Key, Action)],
    pub(crate) meaning: &'static str,
}

impl KeyRow {
    /// What to press.
    pub(crate) fn label(&self) -> String {
        let keys: Vec<String> = self.keys.iter().map(|(key, _)| key.to_string()).collect();
        self.gesture.to_owned() + &keys.join(" ")
    }
}

const fn mouse(gesture: &'static str, meaning: &'static str) -> KeyRow {
    KeyRow { gesture, keys: &[], meaning }
}

const fn keys(keys: &'static [(Key, Action)], meaning: &'static str) -> KeyRow {
    KeyRow { gesture: "", keys, meaning }
}

/// Every control, under its heading.
pub(crate) const TABLE: &[(&str, &[KeyRow])] = {
    use Action::{Hold, Scene, Viewer};
    use Key::{Char, Function};
    use Push::{Move, MoveSection, Turn, TurnLights};
    use SceneAction::{Look, Skip, Step};
    use ViewerAction::{AddThreads, Browse};
    /// The elevation of a cube's diagonal.
    const ISOMETRIC: f32 = 35.264_39;
    const CAMERA: &[KeyRow] = &[
        mouse("Left drag", "orbit, or look around on a walk"),
        mouse("Middle drag", "pan; a right drag or a Shift drag also pans"),
        mouse("Wheel", "zoom towards the pointer"),
        mouse("Double click", "centre the view on that point"),
        keys(&[(Char('1'), Scene(Look("front", 0.0, 0.0)))], "view from the front"),
        keys(&[(Char('3'), Scene(Look("right", 90.0, 0.0)))], "view from the right"),
        keys(&[(Char('7'), Scene(Look("top", 0.0, 90.0)))], "view from the top"),
        keys(&[(Char('9'), Scene(Look("corner", 45.0, ISOMETRIC)))], "view from a corner"),
        keys(&[(Char('5'), Scene(SceneAction::Orthographic))], "orthographic or perspective"),
        keys(&[(Char('Z'), Viewer(ViewerAction::SwapUp))], "make Z or Y the model's up axis"),
        keys(&[(Char('G'), Scene(SceneAction::Walk))], "walk: W A S D move the camera"),
        keys(&[(Key::Enter, Scene(SceneAction::Reset))], "reset camera, objects and lights"),
    ];
    const OBJECTS: &[KeyRow] = &[
        keys(&[(Char('W'), Hold(Move(Vec3::NEG_Z))), (Char('S'), Hold(Move(Vec3::Z)))], "move away, nearer"),
        keys(&[(Char('A'), Hold(Move(Vec3::NEG_X))), (Char('D'), Hold(Move(Vec3::X)))], "move left, right"),
        keys(&[(Char('Q'), Hold(Move(Vec3::NEG_Y))), (Char('E'), Hold(Move(Vec3::Y)))], "move down, up"),
        keys(&[(Char('I'), Hold(Turn(Vec3::NEG_X))), (Char('K'), Hold(Turn(Vec3::X)))], "turn up, down"),
        keys(&[(Char('J'), Hold(Turn(Vec3::NEG_Y))), (Char('L'), Hold(Turn(Vec3::Y)))], "turn left, right"),
        keys(&[(Char('U'), Hold(Turn(Vec3::Z))), (Char('O'), Hold(Turn(Vec3::NEG_Z)))], "roll left, right"),
        keys(&[(Key::Tab, Scene(SceneAction::NextObject))], "select the next object"),
    ];
    const PICTURE: &[KeyRow] = &[
        keys(&[(Key::Space, Scene(Step(Mode::Edges)))], "show wireframe, edges or shaded"),
        keys(&[(Char('M'), Scene(Step(Mode::Shading)))], "next shading mode"),
        keys(&[(Char('T'), Scene(Step(Mode::Filter)))], "next texture filter"),
        keys(&[(Char('C'), Scene(Step(Mode::Cull)))], "cull back, front or no faces"),
        keys(&[(Char('X'), Scene(Step(Mode::Shadows)))], "shadows off or on"),
        keys(&[(Char('N'), Scene(Step(Mode::Samples)))], "one or four samples a pixel"),
        keys(&[(Char('2'), Scene(Step(Mode::ToneMapping)))], "next tone curve"),
        keys(&[(Char('4'), Scene(Step(Mode::AmbientOcclusion)))], "ambient occlusion off or on"),
        keys(&[(Char('6'), Scene(Step(Mode::Environment)))], "show or hide the environment"),
        keys(
            &[(Char('-'), Scene(Step(Mode::Exposure(-1)))), (Char('='), Scene(Step(Mode::Exposure(1))))],
            "less, more exposure",
        ),
        keys(&[(Char(','), Hold(TurnLights(-1.0))), (Char('.'), Hold(TurnLights(1.0)))], "turn the lights"),
        keys(&[(Char('R'), Scene(SceneAction::Play))], "run or pause the motion"),
        keys(&[(Char('Y'), Viewer(ViewerAction::NextAnimation))], "play the model's next animation"),
        keys(&[(Key::Down, Scene(Skip(-1))), (Key::Up, Scene(Skip(1)))], "previous, next frame of it"),
    ];
    const INSPECTING: &[KeyRow] = &[
        mouse("Click", "select a part, in the picture or in the list"),
        keys(&[(Key::Delete, Scene(SceneAction::HidePart))], "hide or show the selected part"),
        keys(&[(Key::Home, Scene(SceneAction::IsolatePart))], "show only that part, or all again"),
        keys(&[(Function(2), Viewer(ViewerAction::Facts))], "show dimensions, counts and warnings"),
        keys(&[(Function(3), Viewer(ViewerAction::Parts))], "show the list of parts"),
        keys(&[(Function(4), Scene(Step(Mode::Grid)))], "show a grid and the axes"),
        keys(&[(Function(5), Scene(SceneAction::Measure))], "measure between two clicks"),
        keys(&[(Function(6), Scene(Step(Mode::Section)))], "cut a section across X, Y or Z"),
        keys(&[(Function(7), Hold(MoveSection(-1.0))), (Function(8), Hold(MoveSection(1.0)))], "cut away more, less"),
    ];
    const PIPELINE: &[KeyRow] = &[
        keys(&[(Char('V'), Scene(Step(Mode::View)))], "next debug view; with Shift, the previous"),
        keys(&[(Char('0'), Scene(SceneAction::Freeze))], "freeze the camera, to see what it culls"),
        keys(&[(Char('['), Viewer(AddThreads(-1))), (Char(']'), Viewer(AddThreads(1)))], "one thread fewer, one more"),
        keys(&[(Char('F'), Viewer(ViewerAction::Figures))], "show the figures, nothing, or the status line"),
        keys(&[(Char('B'), Viewer(ViewerAction::Tint))], "colour tiles by cost or by thread"),
    ];
    const FILES: &[KeyRow] = &[
        keys(&[(Key::Left, Viewer(Browse(-1))), (Key::Right, Viewer(Browse(1)))], "previous, next model in folder"),
        keys(&[(Function(12), Viewer(ViewerAction::Screenshot))], "save a screenshot"),
        keys(&[(Char('P'), Viewer(ViewerAction::Print))], "print the view as a scene file"),
        keys(&[(Function(9), Viewer(ViewerAction::SaveView))], "save the view as a scene file"),
        keys(&[(Char('H'), Viewer(ViewerAction::Help))], "show or hide the keys"),
        keys(&[(Key::Escape, Viewer(ViewerAction::Quit))], "quit"),
    ];
    &[
        ("Camera", CAMERA),
        ("Objects", OBJECTS),
        ("Picture", PICTURE),
        ("Inspecting", INSPECTING),
        ("Pipeline", PIPELINE),
        ("General", FILES),
    ]
};

fn bindings() -> impl Iterator<Item = (Key, Action)> {
    TABLE.iter().flat_map(|&(_, rows)| rows).flat_map(|row| row.keys).copied()
}

impl Key {
    pub(crate) fn action(self) -> Option<Action> {
        bindings().find(|&(key, _)| key == self).map(|(_, action)| action)
    }

    /// What it does while a modifier is held, if that is something else. Alt+F4 never reaches Windows through minifb.
    pub(crate) fn action_with(self, modifier: Self) -> Option<Action> {
        match (modifier, self) {
            (Self::Shift, Self::Char('V')) => Some(Action::Scene(SceneAction::PreviousView)),
            (Self::Command, Self::Function(4)) => Some(Action::Viewer(ViewerAction::Quit)),
            _ => None,
        }
    }
}

/// The characters in the longest label.
fn label_width() -> usize {
    TABLE.iter().flat_map(|&(_, rows)| rows).map(|row| row.label().len()).max().unwrap_or_default()
}

/// Every key and mouse gesture with its meaning, as indented lines of plain text.
pub fn key_list() -> String {
    let width = label_width();
    let line = |row: &KeyRow| format!("    {:width$}  {}\n", row.label(), row.meaning);
    TABLE.iter().map(|(heading, rows)| format!("  {heading}\n{}", rows.iter().map(line).collect::<String>())).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_key_has_two_meanings() {
        for (key, action) in bindings() {
            assert_eq!(key.action(), Some(action), "{key}");
        }
    }

    #[test]
    fn the_manual_lists_exactly_these_keys() {
        let mut list = "| Group | Press | To |\n| --- | --- | --- |\n".to_owned();
        for (heading, rows) in TABLE {
            for (index, row) in rows.iter().enumerate() {
                let group = if index == 0 { format!("**{heading}** ") } else { String::new() };
                list += &format!("| {group}| `{}` | {} |\n", row.label(), row.meaning);
            }
        }
        let manual = std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/viewer.md")).unwrap();
        assert!(manual.replace('\r', "").contains(&format!("\n{list}\n")), "docs/viewer.md should hold:\n{list}");
    }
}
