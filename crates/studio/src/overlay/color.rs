//! Colours as windows have them, `0xAARRGGBB` in sRGB, and the palettes of panels and of false colours.

use glam::Vec3;

/// `0xAARRGGBB`. Where an opacity is given beside it, its own alpha is not used.
pub type Color = u32;

/// Black.
pub const OPAQUE: Color = 0xff00_0000;
/// What lies behind everything while there is no picture.
pub const BACKDROP: Color = 0x1b1e25;
/// A panel's ground.
pub const PANEL: Color = 0x0e1016;
/// Text on a panel.
pub const TEXT: Color = 0xeceff4;
/// Labels and remarks.
pub const DIM_TEXT: Color = 0xa3acbd;
/// Keys, headlines and what is selected.
pub const ACCENT: Color = 0xffc857;
/// Rules, and the empty part of a bar.
pub const TRACK: Color = 0x2c313d;

/// `over` on top of `under`, with `opacity` out of 255. Every byte is mixed alike, so they may be in any order.
#[inline]
pub fn mix(under: u32, over: u32, opacity: u8) -> u32 {
    // Every other byte lies far enough from the next to be multiplied in one word.
    const LOW_BYTES: u32 = 0x00ff_00ff;
    let weight = u32::from(opacity) + u32::from(opacity >> 7);
    let mixed = |under: u32, over: u32| (under & LOW_BYTES) * (256 - weight) + (over & LOW_BYTES) * weight;
    mixed(under, over) >> 8 & LOW_BYTES | mixed(under >> 8, over >> 8) & !LOW_BYTES
}

/// A colour as an opaque pixel of an [`Image`](rastile_renderer::Image).
#[inline]
pub fn rgba(color: Color) -> [u8; 4] {
    (color | OPAQUE).rotate_left(u8::BITS).to_be_bytes()
}

/// From three channels between 0 and 1.
pub fn pack(channels: Vec3) -> Color {
    let [red, green, blue] = (channels * 255.0 + 0.5).to_array().map(|channel| channel as u8);
    OPAQUE | u32::from_be_bytes([0, red, green, blue])
}

/// From deep blue at 0, through purple and orange, to pale yellow at 1. It brightens all the way.
pub fn heat(share: f32) -> Color {
    const STOPS: [Color; 6] = [0x10103a, 0x4b1d7f, 0x9c2d7f, 0xe5524f, 0xfba238, 0xfdf6b2];
    let position = share.clamp(0.0, 1.0) * (STOPS.len() - 1) as f32;
    let index = (position as usize).min(STOPS.len() - 2);
    mix(STOPS[index], STOPS[index + 1], ((position - index as f32) * 255.0) as u8)
}

/// A hue for each of many things, such as threads. Steps of the golden angle keep neighbours apart.
pub fn hue(number: usize) -> Color {
    const GOLDEN_TURN: f32 = 0.381_966;
    const FIRST_TURN: f32 = 0.57;
    const CHANNEL_TURNS: Vec3 = Vec3::new(0.0, 1.0 / 3.0, 2.0 / 3.0);
    /// A Fibonacci number, after which the steps nearly come round.
    const HUES: usize = 233;
    const MIDDLE: f32 = 0.6;
    let angles = (FIRST_TURN - (number % HUES) as f32 * GOLDEN_TURN - CHANNEL_TURNS) * std::f32::consts::TAU;
    pack(MIDDLE + (1.0 - MIDDLE) * angles.map(libm::cosf))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn mixing_reaches_both_ends() {
        assert_eq!([0, 255].map(|opacity| mix(0x0012ff00, 0xffff34ff, opacity)), [0x0012ff00, 0xffff34ff]);
    }
}
