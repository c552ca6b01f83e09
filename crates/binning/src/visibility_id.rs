//! What the visibility buffer holds in place of a colour: the id of the primitive that is seen.

use rastile_scene::prepared::{MESHLET_SIZE, PrimitiveId};

/// Names a primitive inside one region: 128 times its meshlet's number there, plus its own number in the meshlet.
///
/// Meshlets are numbered in the scene's order, so two primitives' ids compare alike in every region.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct VisibilityId(pub i32);

impl VisibilityId {
    /// The id of a sample that no primitive covers.
    pub const NONE: Self = Self(-1);
    /// The most meshlets that one region can number.
    const MOST_MESHLETS: u64 = (i32::MAX as u64 + 1) / MESHLET_SIZE as u64;

    /// The id of a meshlet's first primitive.
    #[inline(always)]
    pub(crate) fn first_of(meshlet: u32) -> Self {
        Self((meshlet * MESHLET_SIZE as u32) as i32)
    }

    #[inline(always)]
    fn meshlet(self) -> usize {
        self.0 as u32 as usize / MESHLET_SIZE
    }
}

/// More geometry overlaps than ids can number in one region, or than is worth listing in all of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TooDense;

/// Takes a region's [`VisibilityId`]s back to the scene's primitives.
#[derive(Default)]
pub struct PrimitiveTable {
    /// Each meshlet's first primitive. Only the meshlets that were drawn are filled in.
    meshlets: Vec<PrimitiveId>,
}

impl PrimitiveTable {
    /// Makes room for a region's meshlets.
    pub(crate) fn reserve(&mut self, meshlets: u64) -> Result<(), TooDense> {
        if meshlets > VisibilityId::MOST_MESHLETS {
            return Err(TooDense);
        }
        self.meshlets.resize(self.meshlets.len().max(meshlets as usize), PrimitiveId::default());
        Ok(())
    }

    /// Records a meshlet by its first primitive.
    #[inline(always)]
    pub(crate) fn insert(&mut self, first_id: VisibilityId, first: PrimitiveId) {
        self.meshlets[first_id.meshlet()] = first;
    }

    /// The primitive that has an id.
    #[inline(always)]
    pub fn primitive(&self, id: VisibilityId) -> PrimitiveId {
        let first = self.meshlets[id.meshlet()];
        PrimitiveId { index: first.index + id.0 as u32 % MESHLET_SIZE as u32, ..first }
    }
}
