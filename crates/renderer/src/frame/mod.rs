//! One frame: its phases, in order.
//!
//! Each phase is a list of tasks that own disjoint parts of its output, so none needs a lock. The camera goes first,
//! because what it sees decides how little of each shadow map must be drawn.
//!
//! | phase | a task takes | module |
//! | --- | --- | --- |
//! | candidates | a run of objects | `regions` |
//! | visibility | a region of the picture | `regions`, `visibility` |
//! | shadow readers and candidates | a light's view, or a run of objects in it | `shadows` |
//! | shadow maps | a region of a map | `regions`, `shadows` |
//! | shading | a span of tiles | `output` |

mod crew;
mod cut;
mod output;
mod regions;
mod shadows;
mod vigil;
mod visibility;

use crew::Crew;
use rastile_binning::Pass;
use rastile_shading::{ChannelOrder, Lights};
use shadows::Shadows;
use visibility::Visibility;

use crate::{Error, Geometry};

/// The memory that frames reuse.
#[derive(Default)]
pub(crate) struct Frame {
    pub(crate) crew: Crew,
    visibility: Visibility,
    shadows: Shadows,
}

impl Frame {
    pub(crate) fn paint(&mut self, camera: &Pass, order: ChannelOrder, pixels: &mut [[u8; 4]]) -> Result<(), Error> {
        let visible = self.visibility.find(&mut self.crew, camera)?;
        let shadows = self.shadows.draw(&mut self.crew, camera, visible)?;
        let lights = Lights::new(camera.snapshot.scene, camera.view, shadows);
        output::paint(&mut self.crew, camera, &lights, visible, order, pixels);
        Ok(())
    }

    pub(crate) fn describe(&mut self, camera: &Pass) -> Result<Geometry, Error> {
        let visible = self.visibility.find(&mut self.crew, camera)?;
        Ok(output::describe(&mut self.crew, camera, visible))
    }
}
