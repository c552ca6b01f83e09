//! What a debug view draws.

use rastile_renderer::Image;

use crate::overlay::{Canvas, Legend};

/// A picture in false colours, and what they mean.
#[derive(Clone, Debug)]
pub struct DebugPicture {
    /// The picture, without the legend.
    pub image: Image,
    /// The legend.
    pub legend: Legend,
}

impl DebugPicture {
    /// The picture with its legend in a corner, if there is room.
    pub fn into_labelled(mut self) -> Image {
        self.legend.draw_if_it_fits(&mut Canvas::on_image(&mut self.image));
        self.image
    }
}
