//! Large buffers in huge pages.
//!
//! The first write to each page of fresh memory is a fault. For a texture or a large mesh, those faults cost as much as
//! filling the memory does. One huge page stands for 512 small ones, but most Linux systems give it only on request.

use std::ops::{Deref, DerefMut};

use bytemuck::Pod;
use memmap2::MmapMut;
use rayon::prelude::*;

const HUGE_PAGE: usize = 2 << 20;

/// A list of a fixed length.
pub struct Pages<T>(Memory<T>);

enum Memory<T> {
    Heap(Vec<T>),
    /// Whole pages, and how many of their bytes are used.
    Mapped(MmapMut, usize),
}

impl<T: Pod> Pages<T> {
    /// A list of zeros.
    pub fn zeroed(length: usize) -> Self {
        let bytes = length * size_of::<T>();
        // Linux aligns a mapping to a huge page if its length is a multiple of one.
        let pages = (bytes >= HUGE_PAGE).then(|| MmapMut::map_anon(bytes.next_multiple_of(HUGE_PAGE)).ok()).flatten();
        let Some(pages) = pages else { return bytemuck::zeroed_vec(length).into() };
        #[cfg(target_os = "linux")]
        pages.advise_range(memmap2::Advice::HugePage, 0, bytes / HUGE_PAGE * HUGE_PAGE).ok();
        Self(Memory::Mapped(pages, bytes))
    }

    /// What `make` makes of each of `sources`, in parallel.
    pub(crate) fn mapped<S: Sync>(sources: &[S], make: impl Fn(&S) -> T + Sync) -> Self
    where
        T: Send,
    {
        const ITEMS_PER_TASK: usize = 1 << 12;
        let mut list = Self::zeroed(sources.len());
        list.par_chunks_mut(ITEMS_PER_TASK).zip(sources.par_chunks(ITEMS_PER_TASK)).for_each(|(slots, sources)| {
            for (slot, source) in slots.iter_mut().zip(sources) {
                *slot = make(source);
            }
        });
        list
    }

    /// Some lists, end to end.
    pub(crate) fn concat<'a>(lists: impl Iterator<Item = &'a [T]> + Clone) -> Self {
        let mut whole = Self::zeroed(lists.clone().map(<[T]>::len).sum());
        let mut start = 0;
        for list in lists {
            whole[start..][..list.len()].copy_from_slice(list);
            start += list.len();
        }
        whole
    }
}

impl<T> From<Vec<T>> for Pages<T> {
    fn from(list: Vec<T>) -> Self {
        Self(Memory::Heap(list))
    }
}

impl<T> Default for Pages<T> {
    fn default() -> Self {
        Vec::new().into()
    }
}

impl<T: Pod> Clone for Pages<T> {
    fn clone(&self) -> Self {
        self.to_vec().into()
    }
}

impl<T: Pod> std::fmt::Debug for Pages<T> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "Pages({})", self.len())
    }
}

impl<T: Pod> Deref for Pages<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        match &self.0 {
            Memory::Heap(list) => list,
            Memory::Mapped(pages, bytes) => bytemuck::cast_slice(&pages[..*bytes]),
        }
    }
}

impl<T: Pod> DerefMut for Pages<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        match &mut self.0 {
            Memory::Heap(list) => list,
            Memory::Mapped(pages, bytes) => bytemuck::cast_slice_mut(&mut pages[..*bytes]),
        }
    }
}
