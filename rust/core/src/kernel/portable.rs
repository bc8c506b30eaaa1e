//! The kernel in plain Rust. The compiler maps it to SSE2 or NEON where it can.

use super::plane::PlainPlane;
use super::words::bit_operators;
use super::{Bits, Pair, Simd, Words};
use crate::Hole;

/// The instruction set that every processor has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Portable;

#[derive(Clone, Copy)]
pub struct Array([u64; 4]);

macro_rules! each {
    (|$i:ident| $word:expr) => {{
        let word = |$i: usize| $word;
        Array([word(0), word(1), word(2), word(3)])
    }};
}

impl Simd for Portable {
    type Words = Array;
    type Wide = Pair<Array>;
    type Plane = PlainPlane;

    #[inline(always)]
    fn enter<R>(self, work: impl FnOnce() -> R) -> R {
        work()
    }

    #[inline(always)]
    fn load(self, words: [u64; 4]) -> Array {
        Array(words)
    }

    #[inline(always)]
    fn load_wide(self, words: [u64; 8]) -> Pair<Array> {
        Pair(each!(|i| words[i]), each!(|i| words[4 + i]))
    }

    #[inline(always)]
    fn splat(self, word: u64) -> PlainPlane {
        PlainPlane([word; _])
    }

    #[inline(always)]
    fn bits(self, holes: [Hole; 8]) -> Pair<Array> {
        self.load_wide(holes.map(Hole::bit))
    }

    #[inline(always)]
    fn of_classes(self, by_class: Array, holes: [Hole; 8]) -> Pair<Array> {
        self.load_wide(holes.map(|hole| by_class.0[hole.class()]))
    }
}

bit_operators!(
    Array,
    |a, b| each!(|i| a.0[i] & b.0[i]),
    each!(|i| a.0[i] | b.0[i]),
    each!(|i| a.0[i] ^ b.0[i])
);

impl Bits for Array {
    #[inline(always)]
    fn without(self, removed: Array) -> Array {
        each!(|i| self.0[i] & !removed.0[i])
    }

    #[inline(always)]
    fn shift_up<const BITS: i32>(self) -> Array {
        each!(|i| self.0[i] << BITS)
    }

    #[inline(always)]
    fn shift_down<const BITS: i32>(self) -> Array {
        each!(|i| self.0[i] >> BITS)
    }

    #[inline(always)]
    fn is_zero(self) -> bool {
        (self.0[0] | self.0[2]) | (self.0[1] | self.0[3]) == 0
    }

    #[inline(always)]
    fn add_ones_of(self, other: Array) -> Array {
        each!(|i| self.0[i].add_ones_of(other.0[i]))
    }
}

impl Words for Array {
    type Array = [u64; 4];

    #[inline(always)]
    fn to_array(self) -> [u64; 4] {
        self.0
    }

    #[inline(always)]
    fn alike(self, words: [u64; 4]) -> Array {
        Array(words)
    }

    #[inline(always)]
    fn shift_each_down(self, counts: Array) -> Array {
        each!(|i| self.0[i] >> counts.0[i])
    }

    #[inline(always)]
    fn shift_each_up(self, counts: Array) -> Array {
        each!(|i| self.0[i] << counts.0[i])
    }

    #[inline(always)]
    fn nonzero(self) -> u8 {
        (0..4).fold(0, |bits, i| bits | u8::from(self.0[i] != 0) << i)
    }

    #[inline(always)]
    fn exchange<const FLIP: usize>(self) -> Array {
        each!(|i| self.0[i ^ FLIP])
    }
}
