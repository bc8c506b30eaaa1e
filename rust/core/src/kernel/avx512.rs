//! The AVX-512 kernel.
//!
//! An [`Avx512`] comes only from a successful feature test, and a [`WideRegister`] only from an
//! [`Avx512`]. So holding either proves that the instructions exist.
#![allow(unsafe_code)]

use std::arch::x86_64::*;
use std::mem::{transmute, transmute_copy};

use super::avx2::{Register, codes, move_codes, proven};
use super::words::bit_operators;
use super::{Avx2, Bits, Flag, Plane, Simd, Words};
use crate::{Color, HOLES, Hole, HoleSet};

/// Proof that the processor has all of [`Avx2`], and AVX-512 F, BW, VL, VBMI, VBMI2 and
/// VPOPCNTDQ.
///
/// The last three leave out the first processors with AVX-512, which slow their clocks for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Avx512(Avx2);

#[derive(Clone, Copy)]
pub struct WideRegister(__m512i);

impl Avx512 {
    pub(super) fn detect() -> Option<Avx512> {
        // The compiler takes AVX-512 to imply FMA and F16C.
        let present = is_x86_feature_detected!("avx512f")
            && is_x86_feature_detected!("avx512bw")
            && is_x86_feature_detected!("avx512vl")
            && is_x86_feature_detected!("avx512vbmi")
            && is_x86_feature_detected!("avx512vbmi2")
            && is_x86_feature_detected!("avx512vpopcntdq")
            && is_x86_feature_detected!("fma")
            && is_x86_feature_detected!("f16c");
        Avx2::detect().filter(|_| present).map(Avx512)
    }

    /// The code of each hole, as a word.
    #[inline(always)]
    fn widen(self, holes: [Hole; 8]) -> WideRegister {
        WideRegister(proven!(_mm512_cvtepu8_epi64(codes(holes))))
    }

    /// A byte for each of a run of holes, which is zero unless the hole is in the set.
    #[inline(always)]
    fn pick(self, holes: HoleSet, picks: &[[u8; 64]; 2]) -> __m512i {
        // SAFETY: both types are 128 bytes in which every pattern is valid.
        let [places, bits]: [__m512i; 2] = unsafe { transmute(*picks) };
        proven!({
            let set = _mm512_castsi256_si512(self.load(holes.0).0);
            _mm512_and_si512(_mm512_permutexvar_epi8(places, set), bits)
        })
    }
}

#[inline(always)]
fn vector(words: [u64; 8]) -> __m512i {
    // SAFETY: both types are 64 bytes in which every pattern is valid.
    unsafe { transmute(words) }
}

impl Simd for Avx512 {
    type Words = Register;
    type Wide = WideRegister;
    type Plane = WideRegister;
    const IS_WIDE: bool = true;

    #[inline(always)]
    fn enter<R>(self, work: impl FnOnce() -> R) -> R {
        #[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt")]
        #[target_feature(
            enable = "avx512f,avx512bw,avx512vl,avx512vbmi,avx512vbmi2,avx512vpopcntdq"
        )]
        fn with_features<R>(work: impl FnOnce() -> R) -> R {
            work()
        }
        // SAFETY: `detect` found these features before it made `self`.
        unsafe { with_features(work) }
    }

    #[inline(always)]
    fn load(self, words: [u64; 4]) -> Register {
        self.0.load(words)
    }

    #[inline(always)]
    fn load_wide(self, words: [u64; 8]) -> WideRegister {
        WideRegister(vector(words))
    }

    #[inline(always)]
    fn splat(self, word: u64) -> WideRegister {
        self.load_wide([word; 8])
    }

    #[inline(always)]
    fn bits(self, holes: [Hole; 8]) -> WideRegister {
        // A rotation counts modulo 64, which drops the class.
        WideRegister(proven!(_mm512_rolv_epi64(
            _mm512_set1_epi64(1),
            _mm512_cvtepu8_epi64(codes(holes))
        )))
    }

    #[inline(always)]
    fn of_classes(self, by_class: Register, holes: [Hole; 8]) -> WideRegister {
        WideRegister(proven!({
            let classes = _mm512_srli_epi64::<6>(_mm512_cvtepu8_epi64(codes(holes)));
            _mm512_permutexvar_epi64(classes, _mm512_castsi256_si512(by_class.0))
        }))
    }

    #[inline(always)]
    fn move_each(self, taken: HoleSet, from: [Hole; 8], to: [Hole; 8], after: &mut [[u64; 8]; 4]) {
        move_codes(self, taken, [self.widen(from), self.widen(to)], after);
    }

    #[inline(always)]
    fn shuffle(self, holes: [Hole; 16], places: &[u8; 16]) -> [Hole; 16] {
        self.0.shuffle(holes, places)
    }

    #[inline(always)]
    fn prefetch<T>(self, value: &T) {
        self.0.prefetch(value);
    }

    /// By itself, the compiler uses registers of half the width.
    #[inline(always)]
    fn dot(self, left: &[i16; 128], right: &[i16; 128]) -> i32 {
        // SAFETY: both types are 512 bytes in which every pattern is valid.
        let [left, right]: [[__m512i; 4]; 2] = unsafe { transmute([*left, *right]) };
        proven!({
            let mut sums = _mm512_setzero_si512();
            for index in 0..left.len() {
                sums = _mm512_add_epi32(sums, _mm512_madd_epi16(left[index], right[index]));
            }
            _mm512_reduce_add_epi32(sums)
        })
    }

    #[inline(always)]
    fn numbers(self, holes: HoleSet, viewer: Color) -> u128 {
        let mut numbers = 0;
        for run in [0, 2] {
            let bits = self.pick(holes, &SPREADS[viewer as usize][run]);
            numbers |= u128::from(proven!(_mm512_test_epi8_mask(bits, bits))) << SPREAD_STARTS[run];
        }
        numbers
    }

    #[inline(always)]
    fn list_bits(self, bits: u128, places: &mut [u8; 136]) -> usize {
        let mut count = 0;
        for half in 0..2 {
            let (bits, mut all) = ((bits >> (64 * half)) as u64, [0; 8]);
            for (word, index) in all.iter_mut().zip(8 * half..) {
                *word = 0x0706_0504_0302_0100 + 0x0808_0808_0808_0808 * index;
            }
            // The form that zeroes the rest waits for its register's old value on AMD processors.
            let listed = proven!(_mm512_mask_compress_epi8(vector(all), bits, vector(all)));
            // SAFETY: both types are 64 bytes in which every pattern is valid.
            let listed: [u8; 64] = unsafe { transmute(listed) };
            *places[count..].first_chunk_mut().expect("there is room") = listed;
            count += bits.count_ones() as usize;
        }
        count
    }

    #[inline(always)]
    fn spread<F: Flag>(self, holes: HoleSet, viewer: Color, flags: &mut [F; HOLES]) -> bool {
        for (&first, picks) in SPREAD_STARTS[..2].iter().zip(&SPREADS[viewer as usize]) {
            let ones = proven!(_mm512_min_epu8(self.pick(holes, picks), _mm512_set1_epi8(1)));
            // SAFETY: after the minimum with 1, every byte is a valid `Flag`.
            let part: [F; 64] = unsafe { transmute_copy(&ones) };
            flags[first..][..64].copy_from_slice(&part);
        }
        true
    }
}

/// Two runs of 64 flags that cover the board, and one that follows the first and goes past it.
const SPREAD_STARTS: [usize; 3] = [0, HOLES - 64, 64];

/// By viewer and run, where each flag is in a set: its byte, and its bit there.
static SPREADS: [[[[u8; 64]; 2]; 3]; 6] = {
    let mut spreads = [[[[0; 64]; 2]; 3]; 6];
    let mut index = 0;
    while index < 6 * 3 * 64 {
        let (viewer, run, flag) = (index / 192, index / 64 % 3, index % 64);
        if SPREAD_STARTS[run] + flag < HOLES {
            let code = Hole::ALL[SPREAD_STARTS[run] + flag].rotated(viewer).code();
            spreads[viewer][run][0][flag] = (code / 8) as u8;
            spreads[viewer][run][1][flag] = 1 << (code % 8);
        }
        index += 1;
    }
    spreads
};

bit_operators!(
    WideRegister,
    |a, b| WideRegister(proven!(_mm512_and_si512(a.0, b.0))),
    WideRegister(proven!(_mm512_or_si512(a.0, b.0))),
    WideRegister(proven!(_mm512_xor_si512(a.0, b.0)))
);

impl Bits for WideRegister {
    #[inline(always)]
    fn without(self, removed: Self) -> Self {
        WideRegister(proven!(_mm512_andnot_si512(removed.0, self.0)))
    }

    #[inline(always)]
    fn shift_up<const BITS: i32>(self) -> Self {
        WideRegister(proven!(_mm512_sllv_epi64(self.0, _mm512_set1_epi64(BITS.into()))))
    }

    #[inline(always)]
    fn shift_down<const BITS: i32>(self) -> Self {
        WideRegister(proven!(_mm512_srlv_epi64(self.0, _mm512_set1_epi64(BITS.into()))))
    }

    #[inline(always)]
    fn is_zero(self) -> bool {
        proven!(_mm512_test_epi64_mask(self.0, self.0)) == 0
    }

    #[inline(always)]
    fn add_ones_of(self, other: Self) -> Self {
        WideRegister(proven!(_mm512_add_epi64(self.0, _mm512_popcnt_epi64(other.0))))
    }
}

impl Words for WideRegister {
    type Array = [u64; 8];

    #[inline(always)]
    fn to_array(self) -> [u64; 8] {
        // SAFETY: both types are 64 bytes in which every pattern is valid.
        unsafe { transmute(self.0) }
    }

    #[inline(always)]
    fn alike(self, [a, b, c, d]: [u64; 4]) -> Self {
        WideRegister(vector([a, b, c, d, a, b, c, d]))
    }

    #[inline(always)]
    fn shift_each_down(self, counts: Self) -> Self {
        WideRegister(proven!(_mm512_srlv_epi64(self.0, counts.0)))
    }

    #[inline(always)]
    fn shift_each_up(self, counts: Self) -> Self {
        WideRegister(proven!(_mm512_sllv_epi64(self.0, counts.0)))
    }

    #[inline(always)]
    fn nonzero(self) -> u8 {
        proven!(_mm512_test_epi64_mask(self.0, self.0))
    }

    #[inline(always)]
    fn exchange<const FLIP: usize>(self) -> Self {
        let places = vector(std::array::from_fn(|place| (place ^ FLIP) as u64));
        WideRegister(proven!(_mm512_permutexvar_epi64(places, self.0)))
    }
}

impl Plane for WideRegister {
    const WORDS: usize = 8;

    #[inline(always)]
    fn words(&self) -> &[u64] {
        // SAFETY: the register is 8 words, and is aligned for them.
        unsafe { transmute::<&__m512i, &[u64; 8]>(&self.0) }
    }

    #[inline(always)]
    fn words_mut(&mut self) -> &mut [u64] {
        // SAFETY: the register is 8 words, is aligned for them, and may hold any pattern.
        unsafe { transmute::<&mut __m512i, &mut [u64; 8]>(&mut self.0) }
    }
}
