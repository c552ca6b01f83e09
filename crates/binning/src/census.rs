//! What became of each primitive of a view, counted once however many regions met it.
//!
//! [`GeometryCounts`](crate::GeometryCounts) counts the work that was done, which is nearly free. A census costs more
//! than its frame, so it is taken only on request: the binner then keeps a journal, from which it is made.

use std::{collections::BTreeMap, ops::Range, sync::Arc};

use glam::{Mat3, Vec4Swizzles};
use rastile_scene::{
    Topology,
    prepared::{MESHLET_SIZE, Meshlet, Meshlets, PackedVertex, PartId, PrimitiveId},
};

use crate::{
    pass::Pass,
    visibility_id::{PrimitiveTable, VisibilityId},
};

/// How far a primitive got on its way to the bins, in the region where it got farthest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fate {
    /// Its bounding box holds no sample of the view.
    #[default]
    OutsideView,
    /// Its bounding box lies behind what was already drawn.
    Hidden,
    /// It was transformed, and has no area or no sample of the view in its box.
    WithoutSamples,
    /// It was transformed, and dropped for the way that it faces.
    FacingAway,
    /// The near plane or the guard band cut it, and what was left was binned.
    Clipped,
    /// It was binned as the samples that it covers.
    Micro,
    /// It was binned as the blocks that it touches.
    Small,
    /// It was binned to the tiles that it touches.
    Large,
}

impl Fate {
    /// From the earliest end to the latest.
    pub const ALL: [Self; 8] = [
        Self::OutsideView,
        Self::Hidden,
        Self::WithoutSamples,
        Self::FacingAway,
        Self::Clipped,
        Self::Micro,
        Self::Small,
        Self::Large,
    ];

    /// Whether the primitive reached the bins.
    pub fn is_binned(self) -> bool {
        self >= Self::Clipped
    }
}

/// A line of the journal. Meshlets are named by their positions in their mesh.
pub(crate) enum Event {
    Hidden(PartId, Range<u32>),
    /// With the sign that a drawn triangle's area has on the screen, or 0 for either.
    Transformed(PartId, u32, f32),
    Binned(VisibilityId, Fate),
}

/// The events of one region. While it is closed, noting one is a branch.
#[derive(Default)]
pub(crate) struct Journal(pub(crate) Option<Vec<Event>>);

impl Journal {
    #[inline(always)]
    pub(crate) fn is_open(&self) -> bool {
        self.0.is_some()
    }

    #[inline(always)]
    pub(crate) fn note(&mut self, event: Event) {
        if let Some(events) = &mut self.0 {
            append(events, event);
        }
    }
}

#[cold]
fn append(events: &mut Vec<Event>, event: Event) {
    events.push(event);
}

/// The [`Fate`] of every primitive in one view. An invisible floor is left out, as it is no part of what is drawn.
#[derive(Clone, Debug, Default)]
pub struct Census(BTreeMap<PartId, PartFates>);

#[derive(Clone, Debug)]
struct PartFates {
    meshlets: Arc<[Meshlet]>,
    is_hidden: Vec<bool>,
    /// The fates in each meshlet that was transformed, by its position.
    transformed: BTreeMap<usize, [Fate; MESHLET_SIZE]>,
}

impl PartFates {
    /// A primitive's meshlet, and its number in that.
    fn place_of(&self, index: u32) -> (usize, usize) {
        let meshlet = Meshlet::holding(&self.meshlets, index);
        (meshlet, (index - self.meshlets[meshlet].primitives.start) as usize % MESHLET_SIZE)
    }

    fn raise(&mut self, meshlet: usize, number: usize, fate: Fate) {
        let own = &mut self.transformed.entry(meshlet).or_insert([Fate::WithoutSamples; MESHLET_SIZE])[number];
        *own = fate.max(*own);
    }
}

impl Census {
    pub(crate) fn add(&mut self, events: Vec<Event>, pass: &Pass, table: &PrimitiveTable) {
        for event in events {
            let part = match event {
                Event::Hidden(part, _) | Event::Transformed(part, ..) => part,
                Event::Binned(id, _) => table.primitive(id).part,
            };
            let draw = pass.snapshot.draw(part);
            if draw.material.is_shadow_catcher() {
                continue;
            }
            let meshlets = &Meshlets::of(draw.mesh).list;
            let new = || PartFates {
                meshlets: meshlets.clone(),
                is_hidden: vec![false; meshlets.len()],
                transformed: BTreeMap::new(),
            };
            let fates = self.0.entry(part).or_insert_with(new);
            match event {
                Event::Hidden(_, range) => fates.is_hidden[range.start as usize..range.end as usize].fill(true),
                Event::Binned(id, fate) => {
                    let (meshlet, number) = fates.place_of(table.primitive(id).index);
                    fates.raise(meshlet, number, fate);
                }
                Event::Transformed(_, meshlet, area_sign) => {
                    let (corners, vertices) = PackedVertex::of(draw.mesh);
                    let clip_from_mesh = pass.clip_from_mesh(&draw);
                    let to_clip =
                        |vertex: u32| (clip_from_mesh * vertices[vertex as usize].position().extend(1.0)).xyw();
                    for (number, slot) in meshlets[meshlet as usize].primitives.clone().enumerate() {
                        // This determinant has the sign of the area on the screen, even behind the eye (Olano and Greer 1997).
                        let area = || {
                            let [a, b, c] = corners[slot as usize].map(to_clip);
                            Mat3::from_cols(a, b - a, c - a).determinant()
                        };
                        let faces_away = draw.mesh.topology() == Topology::Triangles && area() * area_sign < 0.0;
                        fates.raise(
                            meshlet as usize,
                            number,
                            if faces_away { Fate::FacingAway } else { Fate::WithoutSamples },
                        );
                    }
                }
            }
        }
    }

    /// Takes in what another thread found in other regions of the same view.
    pub fn merge(&mut self, other: Self) {
        for (part, theirs) in other.0 {
            let own = self.0.entry(part).or_insert_with(|| theirs.clone());
            own.is_hidden.iter_mut().zip(theirs.is_hidden).for_each(|(own, theirs)| *own |= theirs);
            for (meshlet, fates) in theirs.transformed {
                fates.into_iter().enumerate().for_each(|(number, fate)| own.raise(meshlet, number, fate));
            }
        }
    }

    /// What became of one primitive.
    pub fn fate(&self, primitive: PrimitiveId) -> Fate {
        let Some(fates) = self.0.get(&primitive.part) else { return Fate::OutsideView };
        let (meshlet, number) = fates.place_of(primitive.index);
        let untransformed = if fates.is_hidden[meshlet] { Fate::Hidden } else { Fate::OutsideView };
        fates.transformed.get(&meshlet).map_or(untransformed, |fates| fates[number])
    }

    /// Adds to `counts`, by fate, every primitive that is not outside the view.
    pub fn tally(&self, counts: &mut [u64; Fate::ALL.len()]) {
        for fates in self.0.values() {
            for (position, meshlet) in fates.meshlets.iter().enumerate() {
                let count = meshlet.primitives.len();
                match fates.transformed.get(&position) {
                    Some(each) => each[..count].iter().for_each(|&fate| counts[fate as usize] += 1),
                    None => counts[Fate::Hidden as usize] += count as u64 * u64::from(fates.is_hidden[position]),
                }
            }
        }
    }
}
