//! Animated GIF and PNG files.

use std::io::{self, Write};

use glam::UVec2;
use rastile_math::grid::is_valid_size;

use crate::{Cause, Error, memory, npy::check_length, palette::Palette};

const NO_FRAMES: &str = "an animation needs at least one frame, and at least one frame a second";
const SAME_SIZE: &str = "the frames of an animation must all have one size";

/// A file in memory, which asks the budget before it grows.
#[derive(Default)]
struct GrowingFile(Vec<u8>);

impl Write for GrowingFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if bytes.len() > self.0.capacity() - self.0.len() {
            let more = bytes.len().max(self.0.len() / 4);
            memory::check(more, "the animation to grow").map_err(io::Error::other)?;
            self.0.reserve_exact(more);
        }
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// One frame of a GIF, with a palette of its own, already compressed. Frames may be made in parallel.
#[derive(Clone, Debug)]
pub struct GifFrame(gif::Frame<'static>);

impl GifFrame {
    /// From sRGB pixels, top row first. A pixel is clear if its alpha is under one half, and otherwise opaque.
    pub fn new(pixels: &[[u8; 4]], size: UVec2) -> Result<Self, Error> {
        Cause::check(is_valid_size(size), "a frame is empty, or larger than a picture may be")?;
        check_length(pixels.len(), &[size.y as usize, size.x as usize])?;
        let mut frame = quantized(pixels, size);
        // A clear pixel must not show the frame before.
        frame.dispose = gif::DisposalMethod::Background;
        frame.make_lzw_pre_encoded();
        Ok(Self(frame))
    }
}

/// One entry of the palette is exactly the backdrop's colour, which would flicker if it were estimated.
fn quantized(pixels: &[[u8; 4]], size: UVec2) -> gif::Frame<'static> {
    const BACKDROP: u8 = u8::MAX;
    /// Enough to meet every colour that covers more than a speck.
    const SAMPLES: usize = 30_000;
    const LEAST_OPAQUE: u8 = 128;
    let is_clear = |&[.., alpha]: &[u8; 4]| alpha < LEAST_OPAQUE;
    let has_holes = pixels.iter().any(is_clear);
    let is_backdrop = |pixel: &[u8; 4]| if has_holes { is_clear(pixel) } else { *pixel == pixels[0] };
    let opaque = |&[red, green, blue, _]: &[u8; 4]| [red, green, blue];

    let others = pixels.iter().filter(|pixel| !is_backdrop(pixel));
    let stride = (others.clone().count() / SAMPLES).max(1);
    let palette = Palette::of(others.step_by(stride).chain([&pixels[0]]).map(opaque).collect(), BACKDROP.into());

    let mut indices = Vec::with_capacity(pixels.len());
    for run in pixels.chunk_by(|one, next| one == next) {
        let index = if is_backdrop(&run[0]) { BACKDROP } else { palette.index_of(opaque(&run[0])) };
        indices.resize(indices.len() + run.len(), index);
    }
    let mut colors = palette.colors;
    colors.resize(usize::from(BACKDROP) + 1, opaque(&pixels[0]));
    let colors = colors.into_flattened();
    gif::Frame::from_palette_pixels(size.x as u16, size.y as u16, indices, colors, has_holes.then_some(BACKDROP))
}

/// A GIF that loops for ever, at `fps` frames a second. A GIF plays at most 50.
pub fn encode_gif(frames: impl IntoIterator<Item = GifFrame>, fps: u16) -> Result<Vec<u8>, Error> {
    const TICKS_PER_SECOND: usize = 100;
    /// Browsers play a shorter delay as a much longer one.
    const LEAST_TICKS: usize = 2;
    let mut frames = frames.into_iter().map(|frame| frame.0).peekable();
    let &gif::Frame { width, height, .. } = frames.peek().filter(|_| fps > 0).ok_or(Cause::invalid(NO_FRAMES))?;
    let mut encoder = gif::Encoder::new(GrowingFile::default(), width, height, &[]).map_err(Cause::invalid)?;
    encoder.set_repeat(gif::Repeat::Infinite).map_err(Cause::invalid)?;
    // Rounding each frame's start, and not its length, keeps the rate right on the whole.
    let start = |index: usize| index * TICKS_PER_SECOND / usize::from(fps);
    for (index, mut frame) in frames.enumerate() {
        Cause::check((frame.width, frame.height) == (width, height), SAME_SIZE)?;
        frame.delay = (start(index + 1) - start(index)).max(LEAST_TICKS) as u16;
        encoder.write_lzw_pre_encoded_frame(&frame).map_err(Cause::invalid)?;
    }
    Ok(encoder.into_inner().map_err(Cause::invalid)?.0)
}

/// An animated PNG of exactly `count` frames that loops for ever. Each frame is its size and its sRGB pixels, and is
/// compressed as soon as it comes.
pub fn encode_apng(
    frames: impl IntoIterator<Item = (UVec2, Vec<[u8; 4]>)>,
    count: u32,
    fps: u16,
) -> Result<Vec<u8>, Error> {
    const FOREVER: u32 = 0;
    let mut frames = frames.into_iter().peekable();
    let &(size, _) = frames.peek().filter(|_| fps > 0).ok_or(Cause::invalid(NO_FRAMES))?;
    let mut file = GrowingFile::default();
    let mut encoder = png::Encoder::new(&mut file, size.x, size.y);
    encoder.set_color(png::ColorType::Rgba);
    encoder.set_compression(png::Compression::Fast);
    encoder.validate_sequence(true);
    encoder.set_animated(count, FOREVER).and_then(|()| encoder.set_frame_delay(1, fps)).map_err(Cause::invalid)?;
    let mut writer = encoder.write_header().map_err(Cause::invalid)?;
    for (frame_size, pixels) in frames {
        Cause::check(frame_size == size, SAME_SIZE)?;
        writer.write_image_data(pixels.as_flattened()).map_err(Cause::invalid)?;
    }
    writer.finish().map_err(Cause::invalid)?;
    Ok(file.0)
}
