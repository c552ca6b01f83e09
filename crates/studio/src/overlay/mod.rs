//! What is drawn over a finished picture: the captions of sheets, legends, and the viewer's panels.

mod canvas;
pub mod color;
mod font;
mod legend;
pub mod tiles;

pub use canvas::{CAPITAL, Canvas, LINE, MARGIN, PADDING, shortened, width_of};
pub use legend::{Key, Legend};
