//! Single primitives, for inspecting the pipeline: what became of each, and which one each pixel shows.

use std::ops::Index;

use rastile_binning::Census;
pub use rastile_binning::Fate;
use rastile_scene::{Scene, Shot, prepared::PrimitiveId};

use crate::{Error, Geometry, Renderer};

/// What became of the primitives of one frame. Each counts once, and an invisible floor's do not count.
#[derive(Clone, Debug)]
pub struct FrameCensus {
    /// For the camera.
    pub camera: FateCounts,
    /// For the lights, where a primitive counts once in each view of each shadow map.
    pub lights: FateCounts,
    fates: Census,
}

impl FrameCensus {
    /// What the camera did with a primitive that [`Renderer::primitives`] has named.
    pub fn fate(&self, primitive: PrimitiveId) -> Fate {
        self.fates.fate(primitive)
    }
}

/// How many primitives met each [`Fate`], by which it is indexed. They add up to those that were submitted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct FateCounts([u64; Fate::ALL.len()]);

impl FateCounts {
    fn of<'a>(censuses: impl IntoIterator<Item = &'a Census>, submitted: u64) -> Self {
        let mut counts = Self::default();
        censuses.into_iter().for_each(|census| census.tally(&mut counts.0));
        counts.0[Fate::OutsideView as usize] = submitted.saturating_sub(counts.submitted());
        counts
    }

    /// All the primitives.
    pub fn submitted(&self) -> u64 {
        self.0.iter().sum()
    }

    /// Those whose fate is `fate` or a later one.
    pub fn reaching(&self, fate: Fate) -> u64 {
        self.0[fate as usize..].iter().sum()
    }
}

impl Index<Fate> for FateCounts {
    type Output = u64;

    fn index(&self, fate: Fate) -> &u64 {
        &self.0[fate as usize]
    }
}

impl Renderer {
    /// Draws a frame to find what becomes of each primitive. That takes several times as long as drawing it alone.
    pub fn census(&mut self, scene: &Scene, shot: &Shot) -> Result<FrameCensus, Error> {
        let was_profiling = std::mem::replace(&mut self.is_profiling, true);
        self.frame.scheduler.begin_census();
        let drawn = self.render(scene, shot);
        let mut censuses = self.frame.scheduler.end_census();
        self.is_profiling = was_profiling;
        drawn?;
        let submitted = self
            .profile()
            .map(|profile| [profile.camera_counts, profile.light_counts].map(|counts| counts.geometry.submitted));
        let [by_camera, by_lights] = submitted.unwrap_or_default();
        let floors = scene
            .objects
            .iter()
            .flat_map(|object| &object.model.parts)
            .filter(|part| part.material.is_shadow_catcher());
        let of_floors: usize = floors.map(|part| part.mesh.primitive_count()).sum();
        let fates = censuses.remove(&None).unwrap_or_default();
        let camera = FateCounts::of([&fates], by_camera.saturating_sub(of_floors as u64));
        Ok(FrameCensus { camera, lights: FateCounts::of(censuses.values(), by_lights), fates })
    }

    /// [`geometry`](Self::geometry), and the primitive that each pixel shows, row by row from the top.
    pub fn primitives(&mut self, scene: &Scene, shot: &Shot) -> Result<(Geometry, Vec<Option<PrimitiveId>>), Error> {
        let geometry = self.geometry(scene, shot)?;
        let mut primitives = vec![None; geometry.ids.len()];
        for (pixel, primitive) in self.frame.covered_pixels(shot.size) {
            primitives[(pixel.y * shot.size.x + pixel.x) as usize] = Some(primitive);
        }
        Ok((geometry, primitives))
    }
}
