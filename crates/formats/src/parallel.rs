//! A parallel map for coarse tasks, such as a mesh or an image each.
//!
//! Each use of rayon's iterators compiles their whole machinery again. Here that happens once for all the readers.

use std::sync::atomic::{AtomicUsize, Ordering};

use bytemuck::Zeroable;
use parking_lot::Mutex;
use rayon::prelude::*;

/// Does `work` on every item in parallel, and then yields the results in the items' order. So collecting them into a
/// `Result` gives the earliest item's error, whichever thread failed first.
pub fn map<T: Send, U: Send>(
    items: impl IntoIterator<Item = T>,
    work: impl Fn(T) -> U + Sync,
) -> impl Iterator<Item = U> {
    // Only one task ever takes a slot's lock, which is there to let it write.
    let slots: Vec<_> = items.into_iter().map(|item| Mutex::new((Some(item), None))).collect();
    for_each_index(slots.len(), &|index| {
        let (item, result) = &mut *slots[index].lock();
        *result = item.take().map(&work);
    });
    slots.into_iter().filter_map(|slot| slot.into_inner().1)
}

/// The lists of some `pieces` end to end. `convert` is given each value, and the number of its piece.
///
/// Fresh memory costs more than the copy does, so each task is the first to touch its own stretch.
pub(crate) fn concat<P: Sync, T: Copy + Sync, U: Zeroable + Send>(
    pieces: &[P],
    list: impl Fn(&P) -> &Vec<T>,
    convert: impl Fn(usize, T) -> U + Sync,
) -> Vec<U> {
    let lists: Vec<&Vec<T>> = pieces.iter().map(list).collect();
    let mut whole = bytemuck::zeroed_vec(lists.iter().map(|list| list.len()).sum());
    let stretches = stretches(&mut whole, lists.iter().map(|list| list.len()));
    let fill = |(number, stretch): (usize, &mut [U])| {
        stretch.iter_mut().zip(lists[number]).for_each(|(slot, &value)| *slot = convert(number, value));
    };
    map(stretches.enumerate().filter(|(_, stretch)| !stretch.is_empty()), fill).for_each(drop);
    whole
}

/// A slice, cut to some lengths.
pub(crate) fn stretches<T>(
    mut whole: &mut [T],
    lengths: impl Iterator<Item = usize>,
) -> impl Iterator<Item = &mut [T]> {
    lengths.map_while(move |length| whole.split_off_mut(..length))
}

fn for_each_index(count: usize, work: &(dyn Fn(usize) + Sync)) {
    // Whichever task a thread takes, it does the earliest item that is left. So a caller can put its longest first.
    let next = AtomicUsize::new(0);
    (0..count).into_par_iter().with_max_len(1).for_each(|_| work(next.fetch_add(1, Ordering::Relaxed)));
}
