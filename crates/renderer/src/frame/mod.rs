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
//! | ambient occlusion, if it is on | a band of rows | `screen` |
//! | shading | a span of tiles | `shading` |
//! | labels | a span of tiles | `labels`, `surfaces` |
//!
//! Glass shows what lies behind it, so a scene that has any is first drawn without it, in linear light.
//!
//! `scheduler` hands the tasks to the threads, and `split` cuts a phase's output into the parts that they own.

mod casters;
mod labels;
mod regions;
mod scheduler;
mod screen;
mod shading;
mod shadows;
mod spin_wait;
mod split;
mod surfaces;
mod visibility;

use glam::UVec2;
pub(crate) use labels::LabelSources;
use rastile_binning::Pass;
use rastile_math::grid::{Samples, TILE_SIZE, tiles_over};
use rastile_scene::prepared::PrimitiveId;
use rastile_shading::{BehindGlass, ChannelOrder, Lights};
use scheduler::Scheduler;
use screen::Occlusion;
use shadows::Shadows;
use visibility::Visibility;

use crate::{error::Error, output::Target};

/// The memory that frames reuse.
#[derive(Default)]
pub(crate) struct Frame {
    pub(crate) scheduler: Scheduler,
    visibility: Visibility,
    pub(crate) shadows: Shadows,
    occlusion: Occlusion,
    behind_glass: BehindGlass,
    /// Set while the crops of a supersampled picture are drawn. They read the two above as the whole picture left them.
    pub(crate) keeps_screen_images: bool,
}

/// Where a picture goes.
pub(crate) enum ColorTarget<'a> {
    Encoded(ChannelOrder, &'a mut [[u8; 4]]),
    /// Premultiplied linear light, and the distance between its rows.
    Linear(&'a mut [[f32; 4]], usize),
}

impl Frame {
    pub(crate) fn draw_color(&mut self, camera: &Pass, target: ColorTarget) -> Result<(), Error> {
        if !camera.snapshot.has_glass {
            return self.draw_phases(camera, None, target);
        }
        let mut behind = std::mem::take(&mut self.behind_glass);
        if !self.keeps_screen_images {
            behind.resize(camera.view.size);
            let pitch = behind.levels[0].pitch();
            self.draw_phases(
                &Pass { view: &screen::view_behind_glass(camera), skips_glass: true, ..*camera },
                None,
                ColorTarget::Linear(behind.levels[0].rows_mut(), pitch),
            )?;
            screen::blur(&mut self.scheduler, &mut behind);
        }
        let result = self.draw_phases(camera, Some(&behind), target);
        self.behind_glass = behind;
        result
    }

    fn draw_phases(
        &mut self,
        camera: &Pass,
        behind_glass: Option<&BehindGlass>,
        target: ColorTarget,
    ) -> Result<(), Error> {
        self.visibility.find(&mut self.scheduler, camera)?;
        let (scheduler, visible, depth) = (&mut self.scheduler, &self.visibility.tiles, &self.visibility.depth);
        let mut lights = Lights::new(camera, self.shadows.draw(scheduler, camera, visible)?);
        lights.behind_glass = behind_glass;
        if camera.snapshot.has_eye_dome {
            lights = lights.with_depth(depth, visible);
        }
        if camera.snapshot.scene.ambient_occlusion {
            if !self.keeps_screen_images {
                self.occlusion.find(scheduler, camera, depth);
            }
            lights.occlusion = Some(&self.occlusion.image);
        }
        match target {
            ColorTarget::Encoded(order, pixels) => {
                shading::draw_color(scheduler, camera, &lights, visible, order, pixels);
            }
            ColorTarget::Linear(pixels, pitch) => {
                shading::draw_linear(scheduler, camera, &lights.linear(), visible, pixels, pitch);
            }
        }
        Ok(())
    }

    /// Finds what the camera's pass of labels sees. `after_picture` is the pass of a picture that has just been drawn
    /// from the same view, whose visibility buffer serves again if it holds the same surfaces.
    pub(crate) fn find_labelled(&mut self, camera: &Pass, after_picture: Option<&Pass>) -> Result<(), Error> {
        let blended = self.visibility.tiles.iter().flat_map(|tile| tile.transparent());
        let mut blended = blended.flat_map(|layer| &layer.primitives);
        let is_reusable = after_picture.is_some_and(|picture| picture.samples == Samples::One)
            && blended.all(|id| camera.alpha_class(&camera.snapshot.draw(id.part)).is_none());
        if is_reusable { Ok(()) } else { self.visibility.find(&mut self.scheduler, camera) }
    }

    /// Writes the labels of what was [found](Self::find_labelled).
    pub(crate) fn draw_labels(&mut self, camera: &Pass, sources: LabelSources, targets: &mut [Target]) {
        labels::draw(&mut self.scheduler, camera, sources, &self.visibility.tiles, targets);
    }

    /// Shades what was found again, with no lights. The pass's scene may have other materials.
    pub(crate) fn draw_unlit(&mut self, camera: &Pass, pixels: &mut [[u8; 4]]) {
        let (lights, visible) = (Lights::none(camera), &self.visibility.tiles);
        shading::draw_color(&mut self.scheduler, camera, &lights, visible, ChannelOrder::Rgba, pixels);
    }

    /// The pixels in which a surface was found, in a picture of `size`, each with its primitive.
    pub(crate) fn covered_pixels(&self, size: UVec2) -> impl Iterator<Item = (UVec2, PrimitiveId)> {
        let across = tiles_over(size).x;
        let pixels = (0..).zip(&self.visibility.tiles).flat_map(move |(number, tile)| {
            let corner = UVec2::new(number % across, number / across) * TILE_SIZE as u32;
            let place = move |([x, y], primitive): ([usize; 2], usize)| {
                (corner + UVec2::new(x as u32, y as u32), tile.opaque.primitives[primitive])
            };
            labels::pixels_of(&tile.opaque).map(place)
        });
        pixels.filter(move |(pixel, _)| pixel.cmplt(size).all())
    }
}
