//! A parallel map for coarse tasks, such as a mesh or an image each.
//!
//! Each use of rayon's iterators compiles their whole machinery again. Here that happens once for all the readers.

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

fn for_each_index(count: usize, work: &(dyn Fn(usize) + Sync)) {
    (0..count).into_par_iter().for_each(work);
}
