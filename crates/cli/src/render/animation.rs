//! Animated GIF and PNG files.

use anyhow::{Result, ensure};
use color_quant::NeuQuant;
use rastile::Image;

const SAME_SIZE: &str = "the frames of an animation must all have one size";

/// A frame with a palette of its own. One entry is exactly the backdrop, which would flicker if it were estimated.
pub(super) fn gif_frame(picture: &Image) -> gif::Frame<'static> {
    const BACKDROP: u8 = u8::MAX;
    /// Enough for the palette to settle.
    const TRAINING_PIXELS: usize = 30_000;
    /// A GIF's pixel is clear or opaque.
    const LEAST_OPAQUE: u8 = 128;
    let pixels = picture.pixels();
    let is_clear = |&[.., alpha]: &[u8; 4]| alpha < LEAST_OPAQUE;
    let has_holes = pixels.iter().any(is_clear);
    let is_backdrop = |pixel: &[u8; 4]| {
        if has_holes { is_clear(pixel) } else { *pixel == pixels[0] }
    };
    let opaque = |&[red, green, blue, _]: &[u8; 4]| [red, green, blue, u8::MAX];

    let others = pixels.iter().filter(|pixel| !is_backdrop(pixel));
    let stride = (others.clone().count() / TRAINING_PIXELS).max(1);
    let sampled: Vec<[u8; 4]> = others.step_by(stride).chain([&pixels[0]]).map(opaque).collect();
    let training = sampled.repeat(TRAINING_PIXELS.div_ceil(sampled.len()));
    let palette = NeuQuant::new(1, BACKDROP.into(), training.as_flattened());

    let mut indices = Vec::with_capacity(pixels.len());
    for run in pixels.chunk_by(|one, next| one == next) {
        let index = if is_backdrop(&run[0]) { BACKDROP } else { palette.index_of(&opaque(&run[0])) as u8 };
        indices.resize(indices.len() + run.len(), index);
    }
    let [red, green, blue, _] = pixels[0];
    let colors = [palette.color_map_rgb(), vec![red, green, blue]].concat();
    let [width, height] = picture.size().as_u16vec2().to_array();
    let mut frame = gif::Frame::from_palette_pixels(width, height, indices, colors, has_holes.then_some(BACKDROP));
    // A clear pixel must not show the frame before.
    frame.dispose = gif::DisposalMethod::Background;
    frame.make_lzw_pre_encoded();
    frame
}

pub(super) fn gif(mut frames: impl Iterator<Item = Result<gif::Frame<'static>>>, fps: u16) -> Result<Option<Vec<u8>>> {
    const TICKS_PER_SECOND: usize = 100;
    /// Browsers play a shorter delay as a much longer one.
    const LEAST_TICKS: usize = 2;
    let Some(first) = frames.next().transpose()? else {
        return Ok(None);
    };
    let (width, height) = (first.width, first.height);
    let mut encoder = gif::Encoder::new(Vec::new(), width, height, &[])?;
    encoder.set_repeat(gif::Repeat::Infinite)?;
    // Rounding each frame's start, and not its length, keeps the rate right on the whole.
    let start = |index: usize| index * TICKS_PER_SECOND / usize::from(fps);
    for (index, frame) in std::iter::once(Ok(first)).chain(frames).enumerate() {
        let mut frame = frame?;
        ensure!((frame.width, frame.height) == (width, height), SAME_SIZE);
        frame.delay = (start(index + 1) - start(index)).max(LEAST_TICKS) as u16;
        encoder.write_lzw_pre_encoded_frame(&frame)?;
    }
    Ok(Some(encoder.into_inner()?))
}

/// An animated PNG of `count` frames, which are compressed as they come.
pub(super) fn png(mut frames: impl Iterator<Item = Result<Image>>, count: usize, fps: u16) -> Result<Option<Vec<u8>>> {
    const FOREVER: u32 = 0;
    let mut file = Vec::new();
    let Some(first) = frames.next().transpose()? else {
        return Ok(None);
    };
    let size = first.size();
    let mut encoder = png::Encoder::new(&mut file, size.x, size.y);
    encoder.set_color(png::ColorType::Rgba);
    encoder.set_compression(png::Compression::Fast);
    encoder.set_animated(u32::try_from(count)?, FOREVER)?;
    encoder.set_frame_delay(1, fps)?;
    let mut writer = encoder.write_header()?;
    for frame in std::iter::once(Ok(first)).chain(frames) {
        let frame = frame?;
        ensure!(frame.size() == size, SAME_SIZE);
        writer.write_image_data(frame.pixels().as_flattened())?;
    }
    writer.finish()?;
    Ok(Some(file))
}
