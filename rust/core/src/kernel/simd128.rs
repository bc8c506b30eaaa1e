//! The portable kernel of WebAssembly with SIMD128.
//!
//! A module cannot ask what it runs on, so this takes the place of `portable.rs` when it is built.

use std::arch::wasm32::*;

use super::plane::PlainPlane;
use super::words::bit_operators;
use super::{Bits, Pair, Simd, Words};
use crate::Hole;

/// The instruction set that the module was built for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Portable;

/// Two words in one register.
#[derive(Clone, Copy)]
pub struct Half(v128);

type Quad = Pair<Half>;

#[inline(always)]
fn quad([a, b, c, d]: [u64; 4]) -> Quad {
    Pair(Half(u64x2(a, b)), Half(u64x2(c, d)))
}

impl Simd for Portable {
    type Words = Quad;
    type Wide = Pair<Quad>;
    type Plane = PlainPlane;

    #[inline(always)]
    fn enter<R>(self, work: impl FnOnce() -> R) -> R {
        work()
    }

    #[inline(always)]
    fn load(self, words: [u64; 4]) -> Quad {
        quad(words)
    }

    #[inline(always)]
    fn load_wide(self, [a, b, c, d, e, f, g, h]: [u64; 8]) -> Pair<Quad> {
        Pair(quad([a, b, c, d]), quad([e, f, g, h]))
    }

    #[inline(always)]
    fn splat(self, word: u64) -> PlainPlane {
        PlainPlane([word; _])
    }

    #[inline(always)]
    fn bits(self, holes: [Hole; 8]) -> Pair<Quad> {
        self.load_wide(holes.map(Hole::bit))
    }

    #[inline(always)]
    fn of_classes(self, by_class: Quad, holes: [Hole; 8]) -> Pair<Quad> {
        let by_class = by_class.to_array();
        self.load_wide(holes.map(|hole| by_class[hole.class()]))
    }
}

bit_operators!(
    Half,
    |a, b| Half(v128_and(a.0, b.0)),
    Half(v128_or(a.0, b.0)),
    Half(v128_xor(a.0, b.0))
);

impl Bits for Half {
    #[inline(always)]
    fn without(self, removed: Half) -> Half {
        Half(v128_andnot(self.0, removed.0))
    }

    #[inline(always)]
    fn shift_up<const BITS: i32>(self) -> Half {
        Half(u64x2_shl(self.0, BITS as u32))
    }

    #[inline(always)]
    fn shift_down<const BITS: i32>(self) -> Half {
        Half(u64x2_shr(self.0, BITS as u32))
    }

    #[inline(always)]
    fn is_zero(self) -> bool {
        !v128_any_true(self.0)
    }

    #[inline(always)]
    fn add_ones_of(self, other: Half) -> Half {
        let ones = |word: u64| u64::from(word.count_ones());
        let (low, high) = (u64x2_extract_lane::<0>(other.0), u64x2_extract_lane::<1>(other.0));
        Half(u64x2_add(self.0, u64x2(ones(low), ones(high))))
    }
}

impl Words for Quad {
    type Array = [u64; 4];

    #[inline(always)]
    fn to_array(self) -> [u64; 4] {
        let Pair(Half(first), Half(second)) = self;
        let (low, high) = (u64x2_extract_lane::<0>, u64x2_extract_lane::<1>);
        [low(first), high(first), low(second), high(second)]
    }

    #[inline(always)]
    fn alike(self, words: [u64; 4]) -> Quad {
        quad(words)
    }

    #[inline(always)]
    fn shift_each_down(self, counts: Quad) -> Quad {
        let ([a, b, c, d], [e, f, g, h]) = (self.to_array(), counts.to_array());
        quad([a >> e, b >> f, c >> g, d >> h])
    }

    #[inline(always)]
    fn shift_each_up(self, counts: Quad) -> Quad {
        let ([a, b, c, d], [e, f, g, h]) = (self.to_array(), counts.to_array());
        quad([a << e, b << f, c << g, d << h])
    }

    #[inline(always)]
    fn nonzero(self) -> u8 {
        let bits = |Half(words)| i64x2_bitmask(i64x2_ne(words, u64x2(0, 0)));
        bits(self.0) | bits(self.1) << 2
    }

    #[inline(always)]
    fn exchange<const FLIP: usize>(self) -> Quad {
        let words = self.to_array();
        quad([words[FLIP], words[1 ^ FLIP], words[2 ^ FLIP], words[3 ^ FLIP]])
    }
}
