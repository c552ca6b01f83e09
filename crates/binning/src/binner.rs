//! One region's way from its candidates to filled bins, a batch of meshlets at a time.

use rastile_math::{grid::Samples, simd::*};

use crate::{
    bins::entries::Bins,
    census::Census,
    counts::GeometryCounts,
    cull::{
        candidates::Candidates,
        front_to_back::{CullContext, FrontToBack},
        hi_z::Occluders,
    },
    geometry_stage::GeometryStage,
    pass::Pass,
    region::Region,
    visibility_id::{PrimitiveTable, TooDense},
};

/// A thread's working memory for binning regions.
///
/// After [`begin`](Self::begin), call [`cull_batch`](Self::cull_batch) and [`bin_batch`](Self::bin_batch) in turn, and
/// rasterize the [`bins`](Self::bins) after each, until the first returns `false`.
#[derive(Default)]
pub struct Binner {
    region: Region,
    order: FrontToBack,
    stage: GeometryStage,
}

impl Binner {
    /// Starts on a region. `sources` are the candidates of each run of objects, in the scene's order.
    pub fn begin(&mut self, region: Region, sources: &[Candidates]) -> Result<(), TooDense> {
        self.region = region;
        self.stage.counts = GeometryCounts::default();
        self.order.begin(&region, sources)
    }

    /// Keeps a journal from now until [`close_journal`](Self::close_journal).
    pub fn open_journal(&mut self) {
        [&mut self.order.journal, &mut self.stage.journal].into_iter().for_each(|journal| journal.0 = Some(Vec::new()));
    }

    /// Adds what has become of the region's primitives to their view's census.
    pub fn close_journal(&mut self, pass: &Pass, census: &mut Census) {
        for events in [self.order.journal.0.take(), self.stage.journal.0.take()].into_iter().flatten() {
            census.add(events, pass, &self.order.primitive_table);
        }
    }

    /// Chooses the nearest meshlets that are not hidden. Returns `false` if there are none left.
    pub fn cull_batch(&mut self, pass: &Pass, occluders: &Occluders) -> bool {
        let context = CullContext { pass, region: &self.region, occluders };
        dispatch!(pass.simd, simd => self.order.next_batch(simd, &context, &mut self.stage.counts));
        !self.order.batch.is_empty()
    }

    /// Transforms, clips and sets up those meshlets' triangles, and replaces the bins with theirs.
    pub fn bin_batch(&mut self, pass: &Pass, occluders: &Occluders) {
        let context = CullContext { pass, region: &self.region, occluders };
        dispatch!(pass.simd, simd => match pass.samples {
            Samples::One => self.stage.bin_batch::<_, 1>(simd, context, &self.order),
            Samples::Four => self.stage.bin_batch::<_, 4>(simd, context, &self.order),
        });
    }

    /// The last batch's bins.
    pub fn bins(&self) -> &Bins {
        &self.stage.bins
    }

    /// Whether the last batch was the final one.
    pub fn is_finished(&self) -> bool {
        self.order.is_finished()
    }

    /// The primitives behind the visibility ids of every batch so far.
    pub fn primitive_table(&self) -> &PrimitiveTable {
        &self.order.primitive_table
    }

    /// What has become of the region's geometry so far.
    pub fn counts(&self) -> GeometryCounts {
        self.stage.counts
    }
}
