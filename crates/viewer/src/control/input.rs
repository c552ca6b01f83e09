//! From the raw state of the keyboard and the mouse to what the user means.

use std::time::Duration;

use rastile::glam::{UVec2, Vec2};

use super::keys::{Action, Key, Push, SceneAction, ViewerAction};

/// The longest wait between the two presses of a double click.
const DOUBLE_CLICK_TIME: Duration = Duration::from_millis(400);
/// How many pixels the pointer may stray during a click, or between two.
const CLICK_SLACK: f32 = 4.0;
/// After a stall, held keys act for this long at most, so that nothing leaps out of sight.
const LONGEST_TICK: Duration = Duration::from_millis(250);
/// How many times faster held keys act with Shift.
const HASTE: f32 = 4.0;

/// What a window reports each time that it is polled.
#[derive(Clone, Debug, Default)]
pub(crate) struct InputState {
    /// Since the viewer started.
    pub(crate) time: Duration,
    /// Zero while the window is minimised, on some systems.
    pub(crate) size: UVec2,
    /// The keys that went down (true) or up since the last report, in order. A held key may go down again and again.
    pub(crate) keys: Vec<(Key, bool)>,
    pub(crate) pointer: Vec2,
    pub(crate) left_button: bool,
    /// Whether the middle or the right button is down.
    pub(crate) pan_button: bool,
    /// Notches of the wheel, away from the user.
    pub(crate) wheel: f32,
    /// Whether the window has gained or lost the focus.
    pub(crate) has_focus_changed: bool,
}

/// One thing that the user asks for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum UserCommand {
    Viewer(ViewerAction),
    Scene(SceneAction),
    /// A key was held for so many seconds.
    Push(Push, f32),
    /// A drag of so many pixels orbits the camera.
    Orbit(Vec2),
    /// A drag of so many pixels pans the camera.
    Pan(Vec2),
    /// The wheel turned by so many notches, over a pixel.
    Zoom(f32, Vec2),
    /// The left button went down and up on this pixel.
    Click(Vec2),
    /// A double click centres the view on what this pixel shows.
    Center(Vec2),
}

/// Remembers enough of earlier input to tell drags, double clicks and held keys.
#[derive(Default)]
pub(crate) struct Interpreter {
    last: InputState,
    held: Vec<Key>,
    /// When and where a press began that may be the first of a double click.
    click: Option<(Duration, Vec2)>,
    /// Where the left button went down, until that turns out to be a drag or a double click.
    press: Option<Vec2>,
}

impl Interpreter {
    /// What `input` asks for, and the seconds since the input before it.
    pub(crate) fn interpret(&mut self, input: &InputState) -> (Vec<UserCommand>, f32) {
        let seconds = input.time.saturating_sub(self.last.time).min(LONGEST_TICK).as_secs_f32();
        let mut commands = self.keyboard(input, seconds);
        commands.extend(self.drag(input));
        commands.extend(self.clicks(input));
        commands.extend((input.wheel != 0.0).then_some(UserCommand::Zoom(input.wheel, input.pointer)));
        self.last = input.clone();
        (commands, seconds)
    }

    fn keyboard(&mut self, input: &InputState, seconds: f32) -> Vec<UserCommand> {
        // A key that is let go in another window is never reported.
        if input.has_focus_changed {
            self.held.clear();
        }
        let (mut pressed, mut commands) = (Vec::new(), Vec::new());
        for &(key, is_down) in &input.keys {
            if !is_down {
                self.held.retain(|&held| held != key);
            } else if !self.held.contains(&key) {
                let modifier = [Key::Command, Key::Shift].into_iter().find(|modifier| self.held.contains(modifier));
                match modifier.and_then(|modifier| key.action_with(modifier)) {
                    Some(action) => commands.extend(command(action, true, seconds)),
                    None => pressed.extend((modifier != Some(Key::Command)).then_some(key)),
                }
                self.held.push(key);
            }
        }
        // A tap counts for one tick, however short it was.
        let still_held = self.held.iter().filter(|key| !pressed.contains(key) && !self.held.contains(&Key::Command));
        let seconds = if self.held.contains(&Key::Shift) { seconds * HASTE } else { seconds };
        let keys = pressed.iter().map(|key| (key, true)).chain(still_held.map(|key| (key, false)));
        commands.extend(keys.filter_map(|(key, is_new)| command(key.action()?, is_new, seconds)));
        commands
    }

    /// Only movement after the press counts as a drag, because on a touch screen the pointer jumps to each press.
    fn drag(&self, input: &InputState) -> Option<UserCommand> {
        let pixels = Some(input.pointer - self.last.pointer).filter(|&pixels| pixels != Vec2::ZERO)?;
        let pans = self.last.pan_button || (self.last.left_button && self.held.contains(&Key::Shift));
        if pans { Some(UserCommand::Pan(pixels)) } else { self.last.left_button.then_some(UserCommand::Orbit(pixels)) }
    }

    fn clicks(&mut self, input: &InputState) -> Option<UserCommand> {
        self.click.take_if(|&mut (time, place)| {
            input.time > time + DOUBLE_CLICK_TIME || input.pointer.distance(place) > CLICK_SLACK
        });
        self.press.take_if(|place| input.pointer.distance(*place) > CLICK_SLACK);
        if !input.left_button || self.last.left_button {
            return self.press.take_if(|_| !input.left_button).map(UserCommand::Click);
        }
        let first_click = self.click.take();
        self.click = first_click.is_none().then_some((input.time, input.pointer));
        self.press = first_click.is_none().then_some(input.pointer);
        first_click.map(|_| UserCommand::Center(input.pointer))
    }
}

/// What an action asks for in a tick of so many seconds.
fn command(action: Action, is_new: bool, seconds: f32) -> Option<UserCommand> {
    match action {
        Action::Hold(push) => Some(UserCommand::Push(push, seconds)),
        Action::Scene(action) => is_new.then_some(UserCommand::Scene(action)),
        Action::Viewer(action) => is_new.then_some(UserCommand::Viewer(action)),
    }
}

#[cfg(test)]
mod tests {
    use rastile::glam::{Vec3, vec2};

    use super::*;

    /// The commands of inputs that come a tenth of a second apart.
    fn commands(inputs: impl IntoIterator<Item = InputState>) -> Vec<UserCommand> {
        let mut interpreter = Interpreter::default();
        let timed =
            inputs.into_iter().zip(1..).map(|(input, n)| InputState { time: Duration::from_millis(100) * n, ..input });
        timed.flat_map(|input| interpreter.interpret(&input).0).collect()
    }

    fn keys(keys: &[(Key, bool)]) -> InputState {
        InputState { keys: keys.to_vec(), ..InputState::default() }
    }

    fn mouse(x: f32, left_button: bool) -> InputState {
        InputState { pointer: vec2(x, 0.0), left_button, ..keys(&[]) }
    }

    const RIGHT: UserCommand = UserCommand::Push(Push::Move(Vec3::X), 0.1);

    #[test]
    fn a_repeating_key_acts_once() {
        let help = (Key::Char('H'), true);
        assert_eq!(commands([keys(&[help, help]), keys(&[help])]), [UserCommand::Viewer(ViewerAction::Help)]);
    }

    #[test]
    fn a_held_key_acts_until_it_is_let_go_and_a_tap_acts_too() {
        let [down, up] = [true, false].map(|is_down| (Key::Char('D'), is_down));
        assert_eq!(commands([keys(&[down]), keys(&[]), keys(&[up]), keys(&[])]), [RIGHT, RIGHT]);
        assert_eq!(commands([keys(&[down, up]), keys(&[])]), [RIGHT]);
    }

    #[test]
    fn a_change_of_focus_either_way_lets_go_of_every_key() {
        assert_eq!(
            commands([keys(&[(Key::Char('D'), true)]), InputState { has_focus_changed: true, ..keys(&[]) }, keys(&[])]),
            [RIGHT]
        );
    }

    #[test]
    fn the_desktops_shortcuts_are_left_alone() {
        assert_eq!(commands([keys(&[(Key::Command, true), (Key::Tab, true), (Key::Char('W'), true)])]), []);
        // minifb keeps Windows from closing the window itself.
        let quit = commands([keys(&[(Key::Command, true), (Key::Function(4), true)])]);
        assert_eq!(quit, [UserCommand::Viewer(ViewerAction::Quit)]);
    }

    #[test]
    fn drags_orbit_or_pan() {
        let drag = [mouse(50.0, true), mouse(70.0, true), mouse(75.0, false), mouse(90.0, false)];
        assert_eq!(commands(drag), [20.0, 5.0].map(|x| UserCommand::Orbit(vec2(x, 0.0))));
        let pan = [UserCommand::Pan(vec2(9.0, 0.0))];
        assert_eq!(commands([keys(&[(Key::Shift, true)]), mouse(0.0, true), mouse(9.0, true)]), pan);
        assert_eq!(commands([InputState { pan_button: true, ..mouse(0.0, false) }, mouse(9.0, false)]), pan);
    }

    #[test]
    fn only_two_quick_clicks_in_one_place_are_a_double_click() {
        let clicks = |presses: &[bool]| commands(presses.iter().map(|&is_down| mouse(8.0, is_down)));
        let (click, center) = (UserCommand::Click(vec2(8.0, 0.0)), UserCommand::Center(vec2(8.0, 0.0)));
        assert_eq!(clicks(&[true, false, true, false, true]), [click, center]);
        assert_eq!(clicks(&[true, false, false, false, false, false, true]), [click]);
        assert_eq!(commands([mouse(8.0, true), mouse(8.0, false), mouse(80.0, true)]), [click]);
    }
}
