//! Which of the faces around one position are wound against the rest.
//!
//! Two faces that are wound alike run along their common edge in opposite directions. Going from face to face across
//! the edges that meet at the position therefore sorts them into two camps, however sharply the surface bends there.

/// A corner's neighbours in its face, as numbers that are equal for equal positions.
#[derive(Clone, Copy)]
pub(super) struct Neighbours {
    pub(super) next: u32,
    pub(super) previous: u32,
}

/// The corners of the smaller camp. On a clean surface there are none.
///
/// `are_parallel` tells whether two corners' faces have the same normal. If those run the same way along an edge, one
/// lies on the other, and neither is wound wrongly.
pub(super) fn reversed(fan: &[Neighbours], are_parallel: impl Fn(usize, usize) -> bool) -> Vec<usize> {
    /// Up to this many corners, comparing every pair is quicker than sorting.
    const FEW: usize = 16;
    let arrivals = |corner: &Neighbours| fan.iter().filter(|other| other.next == corner.next).count();
    let departures = |corner: &Neighbours| fan.iter().filter(|other| other.previous == corner.previous).count();
    if fan.len() <= FEW && fan.iter().all(|corner| arrivals(corner) == 1 && departures(corner) == 1) {
        return Vec::new();
    }

    let edges = |(corner, ends): (usize, &Neighbours)| [(ends.next, corner, 0), (ends.previous, corner, 1)];
    let mut edges: Vec<(u32, usize, usize)> = fan.iter().enumerate().flat_map(edges).collect();
    edges.sort_unstable();
    // Across each of a corner's two edges: the other corner, and whether their windings differ. An edge with more than
    // two faces says nothing about either.
    let mut links = vec![[None; 2]; fan.len()];
    for edge in edges.chunk_by(|one, other| one.0 == other.0) {
        if let &[(_, one, one_side), (_, other, other_side)] = edge {
            let differ = one_side == other_side && !are_parallel(one, other);
            links[one][one_side] = Some((other, differ));
            links[other][other_side] = Some((one, differ));
        }
    }

    let mut is_seen = vec![false; fan.len()];
    let mut reversed = Vec::new();
    for first in 0..fan.len() {
        let mut camps = [Vec::new(), Vec::new()];
        let mut pending = vec![(first, false)];
        while let Some((corner, camp)) = pending.pop() {
            if !std::mem::replace(&mut is_seen[corner], true) {
                camps[usize::from(camp)].push(corner);
                pending.extend(links[corner].into_iter().flatten().map(|(other, differ)| (other, camp != differ)));
            }
        }
        reversed.extend(camps.into_iter().min_by_key(Vec::len).unwrap_or_default());
    }
    reversed
}
