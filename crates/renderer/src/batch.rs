//! Many pictures at once, each on one thread. No thread then waits for another between phases.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use crossbeam::queue::ArrayQueue;
use rayon::prelude::*;

use crate::Renderer;

impl Renderer {
    /// Calls `draw` for every item, with a renderer that has this one's settings. Each thread takes whole items, which is
    /// the fastest way to many small pictures. If there are fewer items than threads, they share the threads instead.
    ///
    /// After an error no further item is begun, and the error of the earliest item is returned.
    pub fn render_batch<T: Send, E: Send>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        draw: impl Fn(&mut Renderer, T) -> Result<(), E> + Sync,
    ) -> Result<(), E> {
        let (items, threads) = (Vec::from_iter(items), self.threads());
        if threads == 1 || items.len() < threads {
            return items.into_iter().try_for_each(|item| draw(self, item));
        }
        let queue = ArrayQueue::new(items.len());
        items.into_iter().enumerate().for_each(|numbered| _ = queue.force_push(numbered));
        let mut helpers = std::mem::take(&mut self.helpers);
        helpers.resize_with(threads, Renderer::single_threaded);
        helpers.iter_mut().for_each(|helper| self.share_settings(helper));
        let has_failed = AtomicBool::new(false);
        let drain = |helper: &mut Renderer| {
            let mut turns = std::iter::from_fn(|| if has_failed.load(Relaxed) { None } else { queue.pop() });
            let failure = turns.find_map(|(number, item)| Some((number, draw(helper, item).err()?)));
            has_failed.fetch_or(failure.is_some(), Relaxed);
            failure
        };
        let earliest =
            self.install(|| helpers.par_iter_mut().with_max_len(1).filter_map(drain).min_by_key(|(number, _)| *number));
        self.helpers = helpers;
        earliest.map_or(Ok(()), |(_, error)| Err(error))
    }
}
