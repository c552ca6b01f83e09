//! One frame: its phases, in order.
//!
//! Each phase is a list of tasks that own disjoint parts of its output, so none needs a lock. The camera goes first,
//! because what it sees decides how little of each shadow map must be drawn.
//!
//! | phase | a task takes | module |
//! | --- | --- | --- |
//! | candidates | a run of objects | `regions` |
//! | visibility | a region of the picture | `regions`, `visibility` |
//! | shadow receivers and candidates | a light's view, or a run of objects in it | `shadows` |
//! | shadow maps | a region of a map | `regions`, `shadows` |
//! | shading | a span of tiles | `shading` |
//!
//! `scheduler` hands the tasks to the threads, and `split` cuts a phase's output into the parts that they own.

mod casters;
mod regions;
mod scheduler;
mod shading;
mod shadows;
mod spin_wait;
mod split;
mod visibility;

use rastile_binning::Pass;
use rastile_shading::{ChannelOrder, Lights};
use scheduler::Scheduler;
use shadows::Shadows;
use visibility::Visibility;

use crate::{error::Error, image::Geometry};

/// The memory that frames reuse.
#[derive(Default)]
pub(crate) struct Frame {
    pub(crate) scheduler: Scheduler,
    visibility: Visibility,
    pub(crate) shadows: Shadows,
}

impl Frame {
    pub(crate) fn draw_color(
        &mut self,
        camera: &Pass,
        order: ChannelOrder,
        pixels: &mut [[u8; 4]],
    ) -> Result<(), Error> {
        self.visibility.find(&mut self.scheduler, camera)?;
        let visible = &self.visibility.tiles;
        let shadows = self.shadows.draw(&mut self.scheduler, camera, visible)?;
        let mut lights = Lights::new(camera, shadows);
        if camera.snapshot.has_eye_dome {
            lights = lights.with_depth(&self.visibility.depth, visible);
        }
        shading::draw_color(&mut self.scheduler, camera, &lights, visible, order, pixels);
        Ok(())
    }

    pub(crate) fn draw_geometry(&mut self, camera: &Pass) -> Result<Geometry, Error> {
        self.visibility.find(&mut self.scheduler, camera)?;
        let visible = &self.visibility.tiles;
        Ok(shading::draw_geometry(&mut self.scheduler, camera, visible))
    }
}
