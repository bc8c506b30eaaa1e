//! Registers as planes: one bit for each of many positions.

use super::Bits;
use super::words::bit_operators;

/// A register whose bits are lanes, each of which belongs to another position.
pub trait Plane: Bits + Send {
    const WORDS: usize;
    const BYTES: usize = 8 * Self::WORDS;
    const LANES: usize = 64 * Self::WORDS;

    fn words(&self) -> &[u64];
    fn words_mut(&mut self) -> &mut [u64];
}

/// The plane of the portable kernel, as wide as a register of SSE2 or NEON.
#[derive(Clone, Copy)]
#[repr(align(16))]
pub struct PlainPlane(pub(super) [u64; 2]);

bit_operators!(
    PlainPlane,
    |a, b| PlainPlane([a.0[0] & b.0[0], a.0[1] & b.0[1]]),
    PlainPlane([a.0[0] | b.0[0], a.0[1] | b.0[1]]),
    PlainPlane([a.0[0] ^ b.0[0], a.0[1] ^ b.0[1]])
);

impl Bits for PlainPlane {
    #[inline(always)]
    fn without(self, removed: Self) -> Self {
        PlainPlane([self.0[0] & !removed.0[0], self.0[1] & !removed.0[1]])
    }

    #[inline(always)]
    fn shift_up<const BITS: i32>(self) -> Self {
        PlainPlane([self.0[0] << BITS, self.0[1] << BITS])
    }

    #[inline(always)]
    fn shift_down<const BITS: i32>(self) -> Self {
        PlainPlane([self.0[0] >> BITS, self.0[1] >> BITS])
    }

    #[inline(always)]
    fn is_zero(self) -> bool {
        self.0[0] | self.0[1] == 0
    }

    #[inline(always)]
    fn add_ones_of(self, other: Self) -> Self {
        PlainPlane([self.0[0].add_ones_of(other.0[0]), self.0[1].add_ones_of(other.0[1])])
    }
}

impl Plane for PlainPlane {
    const WORDS: usize = 2;

    #[inline(always)]
    fn words(&self) -> &[u64] {
        &self.0
    }

    #[inline(always)]
    fn words_mut(&mut self) -> &mut [u64] {
        &mut self.0
    }
}
