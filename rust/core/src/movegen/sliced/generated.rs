//! Straight-line code that the build script derives from the board's geometry.
//!
//! These come once for the large class and once for the three small ones:
//!
//! - `find_jumpers` finds the pieces that have a first jump.
//! - `factor`, `forward` and `back` are the passes of the elimination. See [`super::jumps`].
//! - `forward_from` is `forward` for sources on one hole. It also notes their steps.
//! - `count_back` is `back`, but adds what is reached, and six more planes, to a count.
//!
//! These serve the whole board:
//!
//! - `add_destinations` finds the hole next to each lane's origin, in its one of six directions.
//! - `decode_holes` fills each plane, and flips it in the lanes that have the code of its hole.
//! - `CODES` has the hole of each plane.

use std::hint::black_box;

use super::number::full_add;
use super::{Class, LARGE_CLASS, Planes, SMALL_CLASS};
use crate::kernel::Bits;

/// A board, turned so that a small class lies where class 1 does. Sharing the code of the small
/// classes keeps a round within the processor's cache of decoded instructions.
#[derive(Clone, Copy)]
pub struct View<'a, P> {
    large: [&'a [P; LARGE_CLASS / 3]; 3],
    center: &'a [P; 1],
    small: [&'a [P; SMALL_CLASS]; 3],
}

impl<'a, P> View<'a, P> {
    #[inline(always)]
    pub fn new(planes: &'a Planes<P>, class: usize) -> Self {
        let (large, small) = planes.split_at(LARGE_CLASS);
        let ((large, center), small) = (large.as_chunks(), small.as_chunks().0);
        // Two bits for each part. An array here would be copied at every call.
        let turns = 0b01_00_10_01_00_u32 >> (2 * (class.saturating_sub(1) % 4));
        let [a, b, c] = [turns, turns >> 2, turns >> 4].map(|part| (part as usize % 4).min(2));
        View {
            large: [&large[a], &large[b], &large[c]],
            center: &center.as_chunks().0[0],
            small: [&small[a], &small[b], &small[c]],
        }
    }
}

include!(concat!(env!("OUT_DIR"), "/sliced.rs"));
