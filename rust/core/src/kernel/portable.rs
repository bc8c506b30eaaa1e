//! The kernel in plain Rust. The compiler maps it to SSE2 or NEON where it can.

use std::ops::{BitAnd, BitOr, BitXor};

use super::{Bits, Simd, Words};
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

    #[inline(always)]
    fn enter<R>(self, work: impl FnOnce() -> R) -> R {
        work()
    }

    #[inline(always)]
    fn load(self, words: [u64; 4]) -> Array {
        Array(words)
    }

    #[inline(always)]
    fn bits(self, holes: [Hole; 4]) -> Array {
        each!(|i| holes[i].bit())
    }

    #[inline(always)]
    fn of_classes(self, [a, b, c, d]: [Array; 4], holes: [Hole; 4]) -> [Array; 4] {
        let pick = |by_class: Array| each!(|i| by_class.0[holes[i].class()]);
        [pick(a), pick(b), pick(c), pick(d)]
    }
}

macro_rules! operator {
    ($operator:ident, $method:ident) => {
        impl $operator for Array {
            type Output = Array;

            #[inline(always)]
            fn $method(self, other: Array) -> Array {
                each!(|i| self.0[i].$method(other.0[i]))
            }
        }
    };
}
operator!(BitAnd, bitand);
operator!(BitOr, bitor);
operator!(BitXor, bitxor);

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
}

impl Words for Array {
    #[inline(always)]
    fn to_array(self) -> [u64; 4] {
        self.0
    }

    #[inline(always)]
    fn shift_each_down(self, counts: [u64; 4]) -> Array {
        each!(|i| self.0[i] >> counts[i])
    }

    #[inline(always)]
    fn shift_each_up(self, counts: [u64; 4]) -> Array {
        each!(|i| self.0[i] << counts[i])
    }

    #[inline(always)]
    fn exchange<const FLIP: usize>(self) -> Array {
        each!(|i| self.0[i ^ FLIP])
    }

    #[inline(always)]
    fn add_ones_of(self, other: Array) -> Array {
        each!(|i| self.0[i] + u64::from(other.0[i].count_ones()))
    }
}

impl Bits for u64 {
    #[inline(always)]
    fn without(self, removed: u64) -> u64 {
        self & !removed
    }

    #[inline(always)]
    fn shift_up<const BITS: i32>(self) -> u64 {
        self << BITS
    }

    #[inline(always)]
    fn shift_down<const BITS: i32>(self) -> u64 {
        self >> BITS
    }

    #[inline(always)]
    fn is_zero(self) -> bool {
        self == 0
    }
}
