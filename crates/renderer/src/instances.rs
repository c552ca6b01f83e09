//! What a detector is to find: each object's boxes, its whole mask, and how much of it is seen.

use glam::{IVec2, UVec2, Vec2};
use rastile_binning::{Pass, Purpose};
use rastile_math::{
    Bounds, View,
    grid::{MAX_SIDE, Samples},
};
use rastile_scene::{Scene, Shot, prepared::Snapshot};

use crate::{
    Error, Renderer,
    frame::Frame,
    output::{Output, Request},
};

/// A rectangle of whole pixels, as COCO and BOP give it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PixelBox {
    /// Its first column and row.
    pub corner: IVec2,
    /// Its width and height.
    pub size: UVec2,
}

/// Some pixels: how many there are, and the box around them if there are any.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Coverage {
    /// How many there are.
    pub pixels: u32,
    /// The box around them.
    pub bounds: Option<PixelBox>,
}

impl Coverage {
    /// The box's first column and row, its width and its height. They are all zero if there are no pixels.
    pub fn coco_box(&self) -> [i64; 4] {
        self.bounds.map_or([0; 4], |PixelBox { corner, size }| {
            [corner.x.into(), corner.y.into(), size.x.into(), size.y.into()]
        })
    }

    fn add(&mut self, pixel: IVec2) {
        let PixelBox { corner, size } = self.bounds.unwrap_or(PixelBox { corner: pixel, size: UVec2::ONE });
        let (least, end) = (corner.min(pixel), (corner + size.as_ivec2()).max(pixel + 1));
        *self =
            Self { pixels: self.pixels + 1, bounds: Some(PixelBox { corner: least, size: (end - least).as_uvec2() }) };
    }
}

/// One object in one picture, by the same rule as [`Output::Ids`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Instance {
    /// The pixels that show it.
    pub visible: Coverage,
    /// The pixels that would show it if it were alone. They count up to the picture's own size beyond each of its sides.
    pub full: Coverage,
    /// Those of them that lie in the picture, each as its row times the width plus its column, in rising order.
    pub mask: Vec<u32>,
}

impl Instance {
    /// The share of it that is neither hidden nor cut off by the picture's sides. It is 0 if it is out of view.
    pub fn visible_fraction(&self) -> f32 {
        self.visible.pixels as f32 / self.full.pixels.max(1) as f32
    }
}

impl Renderer {
    /// An [`Instance`] for each of the scene's objects. Each is rasterized alone, so this takes longer than labels do.
    pub fn instances(&mut self, scene: &Scene, shot: &Shot) -> Result<Vec<Instance>, Error> {
        let arrays = self.render_arrays(&Request::new(scene, *shot), &[Output::Ids])?;
        let mut instances = vec![Instance::default(); scene.objects.len()];
        for (pixel, &id) in (0..).zip(arrays.integers(Output::Ids).unwrap_or_default()).filter(|&(_, &id)| id > 0) {
            instances[id as usize - 1].visible.add(UVec2::new(pixel % shot.size.x, pixel / shot.size.x).as_ivec2());
        }
        self.draw(scene, &Shot { samples: Samples::One, ..*shot }, Purpose::Geometry, |frame, camera| {
            let mut alone = Scene { objects: Vec::new(), lights: Vec::new(), ..scene.clone() };
            for (object, instance) in scene.objects.iter().zip(&mut instances) {
                alone.objects = vec![object.clone()];
                instance.find_full(frame, &Pass { snapshot: &Snapshot::new(&alone), ..*camera })?;
            }
            Ok(())
        })?;
        Ok(instances)
    }
}

impl Instance {
    /// The camera's scene holds only this object.
    fn find_full(&mut self, frame: &mut Frame, camera: &Pass) -> Result<(), Error> {
        let size = camera.view.size;
        frame.find_labelled(camera, None)?;
        for pixel in frame.covered_pixels(camera.view.size).map(|(pixel, _)| pixel) {
            self.full.add(pixel.as_ivec2());
            self.mask.push(pixel.y * size.x + pixel.x);
        }
        self.mask.sort_unstable();
        if lies_within(camera.snapshot.bounds, camera.view) {
            return Ok(());
        }
        let margin = size.min((MAX_SIDE - size) / 2);
        let mut wide = View { size: size + 2 * margin, ..*camera.view };
        wide.lens.center += margin.as_vec2();
        let camera = &Pass { view: &wide, ..*camera };
        frame.find_labelled(camera, None)?;
        let pixels = frame
            .covered_pixels(camera.view.size)
            .map(|(pixel, _)| pixel)
            .map(|pixel| pixel.as_ivec2() - margin.as_ivec2());
        let is_outside = |pixel: &IVec2| pixel.min_element() < 0 || pixel.cmpge(size.as_ivec2()).any();
        pixels.filter(is_outside).for_each(|pixel| self.full.add(pixel));
        Ok(())
    }
}

fn lies_within(bounds: Bounds, view: &View) -> bool {
    let is_inside = |pixel: Vec2| pixel.min_element() >= 0.0 && pixel.cmple(view.size.as_vec2()).all();
    bounds.is_empty() || bounds.corners().into_iter().all(|corner| view.pixel_of(corner).is_some_and(is_inside))
}
