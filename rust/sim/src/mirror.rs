//! Values for each action, reflected left to right.

use std::sync::LazyLock;

use sternhalma_core::{HOLES, Hole};

use crate::encoding::{PASS, first_action};

/// The number of each hole's reflection.
static REFLECTED: LazyLock<[u8; HOLES]> =
    LazyLock::new(|| Hole::ALL.map(|hole| hole.reflected().number() as u8));

/// Writes `values` to `out` in the order of the reflected position's actions. Both have a row of
/// every action for each of `movers`, which are the first planes of observations.
pub fn mirror_values<T: Copy>(movers: &[[u8; HOLES]], values: &[T], out: &mut [T]) {
    let (reflected, width) = (&*REFLECTED, (values.len() / movers.len().max(1)).max(1));
    let mut pieces = Vec::new();
    let rows = values.chunks_exact(width).zip(out.chunks_exact_mut(width));
    for (mover, (values, out)) in movers.iter().zip(rows) {
        let holes = mover.iter().zip(reflected).filter(|(flag, _)| **flag != 0);
        pieces.clear();
        pieces.extend(holes.map(|(_, &hole)| hole).zip(0..width / HOLES));
        pieces.sort_unstable();
        for rank in 0..width / HOLES {
            let piece = pieces.get(rank).map_or(rank, |&(_, piece)| piece);
            let from = &values[first_action(piece)..][..HOLES];
            for (cell, &hole) in out[first_action(rank)..][..HOLES].iter_mut().zip(reflected) {
                *cell = from[usize::from(hole)];
            }
        }
        out[PASS] = values[PASS];
    }
}
