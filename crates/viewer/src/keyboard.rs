//! From minifb's reports of keys and characters to the viewer's keys, the same on every system.

use std::time::{Duration, Instant};

use minifb::Key as SystemKey;

use crate::control::keys::Key;

/// The letters on the digits' keys of a French keyboard. X11 reports those keys only as the characters that they type.
const FRENCH_DIGITS: [(char, char); 8] =
    [('&', '1'), ('é', '2'), ('"', '3'), ('(', '5'), ('è', '7'), ('_', '8'), ('ç', '9'), ('à', '0')];
/// A held key types its character again within this time, once it has begun to repeat.
const REPEAT_TIME: Duration = Duration::from_millis(120);

#[derive(Default)]
pub(crate) struct Keyboard {
    /// The system's keys that are down, of those that the viewer knows.
    held: Vec<SystemKey>,
    /// Whether the last report was of a key going down, which the next character then belongs to.
    expects_character: bool,
    last_character: Option<(char, Instant)>,
}

impl Keyboard {
    /// Several of the system's keys may be one of the viewer's, which is down while any of them is. macOS reports both
    /// Shift keys whenever either changes, the idle one as going up.
    pub(crate) fn on_key(&mut self, system_key: SystemKey, is_down: bool) -> Option<(Key, bool)> {
        let key = translate(system_key);
        self.expects_character = is_down && !matches!(key, Some(Key::Shift | Key::Command));
        let key = key?;
        self.held.retain(|&held| held != system_key);
        self.held.extend(is_down.then_some(system_key));
        (is_down || !self.held.iter().any(|&held| translate(held) == Some(key))).then_some((key, is_down))
    }

    /// The digit that was tapped, if a character comes from a digit's key that was not reported itself.
    pub(crate) fn on_character(&mut self, character: char, now: Instant) -> Option<Key> {
        let last = self.last_character.replace((character, now));
        let is_repeat = last.is_some_and(|(last, then)| last == character && now - then < REPEAT_TIME);
        let digit = FRENCH_DIGITS.into_iter().find(|&(letter, digit)| [letter, digit].contains(&character));
        digit.filter(|_| !std::mem::take(&mut self.expects_character) && !is_repeat).map(|(_, digit)| Key::Char(digit))
    }

    /// A key that is let go in another window is never reported.
    pub(crate) fn on_focus_change(&mut self) {
        self.held.clear();
    }
}

fn translate(key: SystemKey) -> Option<Key> {
    use SystemKey::*;
    let place_in = |first: SystemKey, last: SystemKey| (first..=last).contains(&key).then(|| key as u8 - first as u8);
    let in_run = |first, last, start: u8| place_in(first, last).map(|place| Key::Char(char::from(start + place)));
    Some(match key {
        Space => Key::Space,
        Tab => Key::Tab,
        Enter | NumPadEnter => Key::Enter,
        Escape => Key::Escape,
        Left => Key::Left,
        Right => Key::Right,
        Up => Key::Up,
        Down => Key::Down,
        // A Mac's key of that name is Backspace.
        Delete | Backspace => Key::Delete,
        Home => Key::Home,
        LeftShift | RightShift => Key::Shift,
        LeftCtrl | RightCtrl | LeftAlt | RightAlt | LeftSuper | RightSuper => Key::Command,
        Comma => Key::Char(','),
        Minus | NumPadMinus => Key::Char('-'),
        Equal | NumPadPlus => Key::Char('='),
        Period => Key::Char('.'),
        // Many layouts have no key for a bracket.
        LeftBracket | PageDown => Key::Char('['),
        RightBracket | PageUp => Key::Char(']'),
        _ => {
            let function = place_in(F1, F12).map(|place| Key::Function(place + 1));
            return function.or(in_run(A, Z, b'A')).or(in_run(Key0, Key9, b'0')).or(in_run(NumPad0, NumPad9, b'0'));
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn letters_digits_and_function_keys_keep_their_names() {
        let keys = [SystemKey::A, SystemKey::W, SystemKey::Key9, SystemKey::NumPad5].map(translate);
        assert_eq!(keys, ['A', 'W', '9', '5'].map(|character| Some(Key::Char(character))));
        assert_eq!([SystemKey::F12, SystemKey::Pause].map(translate), [Some(Key::Function(12)), None]);
    }

    #[test]
    fn shift_stays_down_when_macos_reports_the_other_one_as_up() {
        let mut keyboard = Keyboard::default();
        let reports = [(SystemKey::LeftShift, true), (SystemKey::RightShift, false), (SystemKey::LeftShift, false)];
        let keys = reports.map(|(key, is_down)| keyboard.on_key(key, is_down));
        assert_eq!(keys, [Some((Key::Shift, true)), None, Some((Key::Shift, false))]);
    }

    #[test]
    fn a_french_digit_counts_once_and_another_layouts_characters_do_not_count() {
        let (mut keyboard, now) = (Keyboard::default(), Instant::now());
        assert_eq!(
            ['&', '&', '3', 'x'].map(|letter| keyboard.on_character(letter, now)),
            [Some(Key::Char('1')), None, Some(Key::Char('3')), None]
        );
        keyboard.on_key(SystemKey::Key7, true);
        assert_eq!(keyboard.on_character('&', now), None);
    }
}
