//! Colours as the window has them, `0xAARRGGBB` in sRGB, and the few ways in which the viewer mixes them.

use rastile::glam::Vec3;

pub(crate) type Color = u32;

pub(crate) const OPAQUE: Color = 0xff00_0000;
/// What lies behind everything while there is no picture.
pub(crate) const BACKDROP: Color = 0x1b1e25;

/// `over` on top of `under`, with `opacity` out of 255. The result is opaque.
pub(crate) fn mix(under: Color, over: Color, opacity: u8) -> Color {
    // Red and blue lie far enough apart to be multiplied in one word.
    const RED_AND_BLUE: u32 = 0xff00ff;
    const GREEN: u32 = 0x00ff00;
    let weight = u32::from(opacity) + u32::from(opacity >> 7);
    let mixed = |mask: u32| (((under & mask) * (256 - weight) + (over & mask) * weight) >> 8) & mask;
    OPAQUE | mixed(RED_AND_BLUE) | mixed(GREEN)
}

/// From three channels between 0 and 1.
pub(crate) fn pack(channels: Vec3) -> Color {
    let [red, green, blue] = (channels * 255.0 + 0.5).to_array().map(|channel| channel as u8);
    OPAQUE | u32::from_be_bytes([0, red, green, blue])
}

/// From deep blue at 0, through purple and orange, to pale yellow at 1. It brightens all the way.
pub(crate) fn heat(share: f32) -> Color {
    const STOPS: [Color; 6] = [0x10103a, 0x4b1d7f, 0x9c2d7f, 0xe5524f, 0xfba238, 0xfdf6b2];
    let position = share.clamp(0.0, 1.0) * (STOPS.len() - 1) as f32;
    let index = (position as usize).min(STOPS.len() - 2);
    mix(STOPS[index], STOPS[index + 1], ((position - index as f32) * 255.0) as u8)
}

/// A hue for each thread. Steps of the golden angle keep any number of them apart.
pub(crate) fn of_thread(thread: usize) -> Color {
    const GOLDEN_TURN: f32 = 0.381_966;
    const FIRST_TURN: f32 = 0.57;
    const CHANNEL_TURNS: Vec3 = Vec3::new(0.0, 1.0 / 3.0, 2.0 / 3.0);
    const MIDDLE: f32 = 0.6;
    let angles = (FIRST_TURN - thread as f32 * GOLDEN_TURN - CHANNEL_TURNS) * std::f32::consts::TAU;
    pack(MIDDLE + (1.0 - MIDDLE) * angles.map(f32::cos))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn mixing_reaches_both_ends() {
        assert_eq!([0, 255].map(|opacity| mix(0x12ff00, 0xff34ff, opacity)), [0xff12ff00, 0xffff34ff]);
    }
}
