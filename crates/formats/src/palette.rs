//! A palette for a picture, by cutting its colours into boxes (Heckbert 1982).
//!
//! The box whose colours vary most is cut at their mean, across the channel that varies most, until there are enough. The
//! cuts make a tree, so finding a pixel's entry takes a few comparisons and no search.

use std::{collections::BinaryHeap, ops::Range};

pub(crate) struct Palette {
    /// The root comes first.
    nodes: Vec<Node>,
    /// The mean colour of each box.
    pub(crate) colors: Vec<[u8; 3]>,
}

#[derive(Clone, Copy)]
enum Node {
    /// Colours whose `channel` is at most `level` go to the node `lower`, and the others to the one after it.
    Cut {
        channel: u8,
        level: u8,
        lower: u16,
    },
    Entry(u8),
}

/// Some of the sampled colours. Boxes are ordered by their squared error.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct ColorBox {
    error: u64,
    node: usize,
    ends: [usize; 2],
    widest_channel: usize,
    sums: [u64; 3],
}

impl ColorBox {
    fn of(samples: &[[u8; 3]], range: Range<usize>, node: usize) -> Self {
        let count = range.len() as u64;
        let (mut sums, mut squares) = ([0; 3], [0; 3]);
        for color in &samples[range.clone()] {
            for channel in 0..3 {
                sums[channel] += u64::from(color[channel]);
                squares[channel] += u64::from(color[channel]).pow(2);
            }
        }
        // This rounds up, so an error is zero only where a channel is the same in every colour.
        let errors = [0, 1, 2].map(|channel| squares[channel] - sums[channel].pow(2) / count);
        Self {
            error: errors.iter().sum(),
            node,
            ends: [range.start, range.end],
            widest_channel: (0..3).max_by_key(|&channel| errors[channel]).unwrap_or(0),
            sums,
        }
    }

    fn count(&self) -> u64 {
        (self.ends[1] - self.ends[0]) as u64
    }
}

impl Palette {
    /// At most `size` entries, up to 256, for at least one sample. With few enough colours, each has its own.
    pub(crate) fn of(mut samples: Vec<[u8; 3]>, size: usize) -> Self {
        let mut nodes = vec![Node::Entry(0)];
        let mut boxes = BinaryHeap::from([ColorBox::of(&samples, 0..samples.len(), 0)]);
        while boxes.len() < size
            && boxes.peek().is_some_and(|worst| worst.error > 0)
            && let Some(worst) = boxes.pop()
        {
            let ([start, end], channel) = (worst.ends, worst.widest_channel);
            let level = (worst.sums[channel] / worst.count()) as u8;
            let mut middle = start;
            for at in start..end {
                samples.swap(at, middle);
                middle += usize::from(samples[middle][channel] <= level);
            }
            nodes[worst.node] = Node::Cut { channel: channel as u8, level, lower: nodes.len() as u16 };
            for half in [start..middle, middle..end] {
                boxes.push(ColorBox::of(&samples, half, nodes.len()));
                nodes.push(Node::Entry(0));
            }
        }
        let mut colors = Vec::new();
        for leaf in boxes.into_sorted_vec() {
            nodes[leaf.node] = Node::Entry(colors.len() as u8);
            colors.push(leaf.sums.map(|sum| ((sum + leaf.count() / 2) / leaf.count()) as u8));
        }
        Self { nodes, colors }
    }

    /// The entry for any colour.
    #[inline]
    pub(crate) fn index_of(&self, color: [u8; 3]) -> u8 {
        let mut node = self.nodes[0];
        loop {
            match node {
                Node::Entry(index) => return index,
                Node::Cut { channel, level, lower } => {
                    node = self.nodes[usize::from(lower) + usize::from(color[usize::from(channel)] > level)];
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn few_colours_are_exact_and_many_are_near() {
        let worst_error = |colors: Vec<[u8; 3]>| {
            let palette = Palette::of(colors.clone(), 255);
            let errors =
                |color: &[u8; 3]| std::iter::zip(*color, palette.colors[usize::from(palette.index_of(*color))]);
            colors.iter().flat_map(errors).map(|(given, found)| given.abs_diff(found)).max()
        };
        assert_eq!(worst_error(vec![[9, 9, 9]]), Some(0));
        assert_eq!(
            worst_error((0..255).map(|level: u8| [level, level / 2, level.wrapping_mul(37)]).collect()),
            Some(0)
        );
        // 255 squares of 4×4 colours nearly cover this plane.
        assert!(worst_error((0..64).flat_map(|red| (0..64).map(move |green| [red, green, 7])).collect()) <= Some(4));
    }
}
