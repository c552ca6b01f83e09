//! One machine's share of a run.

use std::str::FromStr;

/// Items are dealt out in turn, like cards, so that neighbours of like cost go to different shards.
#[derive(Clone, Copy, Debug)]
pub(super) struct Shard {
    /// From 0.
    index: usize,
    count: usize,
}

impl Shard {
    pub(super) const WHOLE: Self = Self { index: 0, count: 1 };

    pub(super) fn owns(self, item: usize) -> bool {
        item % self.count == self.index
    }

    pub(super) fn is_whole(self) -> bool {
        self.count == 1
    }
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let parse = |(number, count): (&str, &str)| {
            Some(Self { index: number.parse::<usize>().ok()?.checked_sub(1)?, count: count.parse().ok()? })
        };
        let shard = text.split_once('/').and_then(parse).filter(|shard| shard.index < shard.count);
        shard.ok_or("expected K/N with K from 1 to N, such as 1/8")
    }
}
