//! Finding an item by its index, with few branches.

use std::hint::select_unpredictable;

use crate::Hole;

/// The part that holds item `index`, when the parts have these sizes, and the index within it.
#[inline(always)]
pub(super) fn locate(sizes: &[u32], index: u32) -> (usize, u32) {
    let (mut part, mut skipped, mut total) = (0, 0, 0);
    for size in &sizes[..sizes.len() - 1] {
        total += size;
        part += usize::from(total <= index);
        skipped = select_unpredictable(total <= index, total, skipped);
    }
    (part, index - skipped)
}

/// The hole of set bit number `index` in `word`, a part of the class `class`.
#[inline(always)]
pub(super) fn nth_hole(class: usize, mut word: u64, index: u32) -> Hole {
    // Most indices are small, and for those this has no branch. PDEP is slow before Zen 3.
    const UNROLLED: u32 = 4;
    for dropped in 0..UNROLLED {
        word &= word - u64::from(dropped < index);
    }
    Hole::lowest(class, (UNROLLED..index).fold(word, |word, _| word & (word - 1)))
}
