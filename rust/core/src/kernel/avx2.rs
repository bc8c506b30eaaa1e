//! The AVX2 kernel.
//!
//! An [`Avx2`] comes only from a successful feature test, and a [`Register`] only from an
//! [`Avx2`]. So holding either proves that the instructions exist.
#![allow(unsafe_code)]

use std::arch::x86_64::*;
use std::mem::{transmute, transmute_copy};

use super::words::bit_operators;
use super::{Bits, Flag, Pair, Plane, Simd, Words};
use crate::{Color, HOLES, Hole, HoleSet};

/// Proof that the processor has AVX2, BMI1, BMI2, LZCNT and POPCNT.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Avx2(());

#[derive(Clone, Copy)]
pub struct Register(pub(super) __m256i);

impl Avx2 {
    pub(super) fn detect() -> Option<Avx2> {
        let present = is_x86_feature_detected!("avx2")
            && is_x86_feature_detected!("bmi1")
            && is_x86_feature_detected!("bmi2")
            && is_x86_feature_detected!("lzcnt")
            && is_x86_feature_detected!("popcnt");
        present.then_some(Avx2(()))
    }
}

/// Runs intrinsics that take no pointer, in a method whose `self` is the proof.
macro_rules! proven {
    ($intrinsics:expr) => {
        // SAFETY: `self` is a kernel or its register, so the processor has the instructions.
        unsafe { $intrinsics }
    };
}
pub(super) use proven;

#[inline(always)]
fn vector(words: [u64; 4]) -> __m256i {
    // SAFETY: both types are 32 bytes in which every pattern is valid.
    unsafe { transmute(words) }
}

/// The codes of the holes, in the low half of a vector.
#[inline(always)]
pub(super) fn codes(holes: [Hole; 8]) -> __m128i {
    // SAFETY: a `Hole` is one byte, and any 16 bytes are a vector.
    unsafe { transmute([transmute::<[Hole; 8], u64>(holes), 0]) }
}

/// [`Simd::move_each`] from the codes of the holes, where a shift by 64 or more gives zero.
#[inline(always)]
pub(super) fn move_codes<S: Simd>(
    simd: S,
    taken: HoleSet,
    [from, to]: [S::Wide; 2],
    after: &mut [[u64; 8]; 4],
) {
    let one = simd.load_wide([1; 8]);
    for (class, after) in after.iter_mut().enumerate() {
        let first = simd.load_wide([64 * class as u64; 8]);
        let changed = one.shift_each_up(from ^ first) ^ one.shift_each_up(to ^ first);
        *after = (simd.load_wide([taken.0[class]; 8]) ^ changed).to_array();
    }
}

impl Avx2 {
    /// The code of each hole, as a word.
    #[inline(always)]
    fn widen(self, holes: [Hole; 8]) -> Pair<Register> {
        let low = proven!(_mm256_cvtepu8_epi64(codes(holes)));
        let high = proven!(_mm256_cvtepu8_epi64(_mm_bsrli_si128::<4>(codes(holes))));
        Pair(Register(low), Register(high))
    }

    /// A byte for each of a run of holes, which is zero unless the hole is in the set.
    #[inline(always)]
    fn pick(self, holes: HoleSet, picks: &[[u8; 32]; 3]) -> __m256i {
        let [a, b, c, d] = holes.0;
        // SAFETY: both types are 96 bytes in which every pattern is valid.
        let [from_low, from_high, bits]: [__m256i; 3] = unsafe { transmute(*picks) };
        proven!({
            let low = _mm256_shuffle_epi8(vector([a, b, a, b]), from_low);
            let high = _mm256_shuffle_epi8(vector([c, d, c, d]), from_high);
            _mm256_and_si256(_mm256_or_si256(low, high), bits)
        })
    }
}

impl Simd for Avx2 {
    type Words = Register;
    type Wide = Pair<Register>;
    type Plane = Register;

    #[inline(always)]
    fn enter<R>(self, work: impl FnOnce() -> R) -> R {
        #[target_feature(enable = "avx2,bmi1,bmi2,lzcnt,popcnt")]
        fn with_features<R>(work: impl FnOnce() -> R) -> R {
            work()
        }
        // SAFETY: `detect` found exactly these features before it made `self`.
        unsafe { with_features(work) }
    }

    #[inline(always)]
    fn load(self, words: [u64; 4]) -> Register {
        Register(vector(words))
    }

    #[inline(always)]
    fn load_wide(self, [a, b, c, d, e, f, g, h]: [u64; 8]) -> Pair<Register> {
        Pair(self.load([a, b, c, d]), self.load([e, f, g, h]))
    }

    #[inline(always)]
    fn splat(self, word: u64) -> Register {
        self.load([word; 4])
    }

    #[inline(always)]
    fn bits(self, holes: [Hole; 8]) -> Pair<Register> {
        proven!({
            let low = _mm_and_si128(codes(holes), _mm_set1_epi8(63));
            let high = _mm_bsrli_si128::<4>(low);
            Pair(
                Register(_mm256_sllv_epi64(vector([1; 4]), _mm256_cvtepu8_epi64(low))),
                Register(_mm256_sllv_epi64(vector([1; 4]), _mm256_cvtepu8_epi64(high))),
            )
        })
    }

    #[inline(always)]
    fn of_classes(self, by_class: Register, holes: [Hole; 8]) -> Pair<Register> {
        proven!({
            // The permutation moves half-words, so class k asks for halves 2k and 2k + 1.
            let doubled = _mm_srli_epi16::<5>(_mm_unpacklo_epi8(codes(holes), codes(holes)));
            let low = _mm_or_si128(_mm_and_si128(doubled, _mm_set1_epi8(6)), _mm_set1_epi16(256));
            let high = _mm_bsrli_si128::<8>(low);
            Pair(
                Register(_mm256_permutevar8x32_epi32(by_class.0, _mm256_cvtepu8_epi32(low))),
                Register(_mm256_permutevar8x32_epi32(by_class.0, _mm256_cvtepu8_epi32(high))),
            )
        })
    }

    #[inline(always)]
    fn prefetch<T>(self, value: &T) {
        proven!(_mm_prefetch::<_MM_HINT_T0>(std::ptr::from_ref(value).cast()));
    }

    #[inline(always)]
    fn move_each(self, taken: HoleSet, from: [Hole; 8], to: [Hole; 8], after: &mut [[u64; 8]; 4]) {
        move_codes(self, taken, [self.widen(from), self.widen(to)], after);
    }

    #[inline(always)]
    fn shuffle(self, holes: [Hole; 16], places: &[u8; 16]) -> [Hole; 16] {
        // SAFETY: a `Hole` is one byte, and any 16 bytes are a vector.
        let codes: __m128i = unsafe { transmute(holes) };
        // SAFETY: any 16 bytes are a vector.
        let places: __m128i = unsafe { transmute(*places) };
        let picked = proven!(_mm_shuffle_epi8(codes, _mm_and_si128(places, _mm_set1_epi8(15))));
        // SAFETY: with no place over 15, every byte is one of `holes`.
        unsafe { transmute(picked) }
    }

    #[inline(always)]
    fn numbers(self, holes: HoleSet, viewer: Color) -> u128 {
        let mut numbers = 0;
        for (&first, picks) in SPREAD_STARTS.iter().zip(&SPREADS[viewer as usize]) {
            let bits = self.pick(holes, picks);
            let absent = proven!(_mm256_movemask_epi8(_mm256_cmpeq_epi8(bits, vector([0; 4]))));
            numbers |= u128::from(!absent as u32) << first;
        }
        numbers
    }

    #[inline(always)]
    fn spread<F: Flag>(self, holes: HoleSet, viewer: Color, flags: &mut [F; HOLES]) -> bool {
        for (&first, picks) in SPREAD_STARTS.iter().zip(&SPREADS[viewer as usize]) {
            let ones = proven!(_mm256_min_epu8(self.pick(holes, picks), _mm256_set1_epi8(1)));
            // SAFETY: after the minimum with 1, every byte is a valid `Flag`.
            let part: [F; 32] = unsafe { transmute_copy(&ones) };
            flags[first..][..32].copy_from_slice(&part);
        }
        true
    }
}

/// Four runs of 32 flags that cover the board.
const SPREAD_STARTS: [usize; 4] = [0, 32, 64, HOLES - 32];

/// By viewer and run, where each flag is in a set: its byte in the low half or in the high half,
/// and its bit there. A shuffle turns the index 128 into zero.
static SPREADS: [[[[u8; 32]; 3]; 4]; 6] = {
    let mut spreads = [[[[128; 32]; 3]; 4]; 6];
    let mut index = 0;
    while index < 6 * 4 * 32 {
        let (viewer, run, flag) = (index / 128, index / 32 % 4, index % 32);
        let code = Hole::ALL[SPREAD_STARTS[run] + flag].rotated(viewer).code();
        spreads[viewer][run][code / 128][flag] = (code / 8 % 16) as u8;
        spreads[viewer][run][2][flag] = 1 << (code % 8);
        index += 1;
    }
    spreads
};

bit_operators!(
    Register,
    |a, b| Register(proven!(_mm256_and_si256(a.0, b.0))),
    Register(proven!(_mm256_or_si256(a.0, b.0))),
    Register(proven!(_mm256_xor_si256(a.0, b.0)))
);

impl Bits for Register {
    #[inline(always)]
    fn without(self, removed: Register) -> Register {
        Register(proven!(_mm256_andnot_si256(removed.0, self.0)))
    }

    #[inline(always)]
    fn shift_up<const BITS: i32>(self) -> Register {
        Register(proven!(_mm256_slli_epi64::<BITS>(self.0)))
    }

    #[inline(always)]
    fn shift_down<const BITS: i32>(self) -> Register {
        Register(proven!(_mm256_srli_epi64::<BITS>(self.0)))
    }

    #[inline(always)]
    fn row_up(self) -> Register {
        // Byte shifts run on the shuffle units, which a flood otherwise leaves idle.
        Register(proven!(_mm256_bslli_epi128::<1>(self.0)))
    }

    #[inline(always)]
    fn row_down(self) -> Register {
        Register(proven!(_mm256_bsrli_epi128::<1>(self.0)))
    }

    #[inline(always)]
    fn is_zero(self) -> bool {
        proven!(_mm256_testz_si256(self.0, self.0)) == 1
    }

    #[inline(always)]
    fn add_ones_of(self, other: Register) -> Register {
        const ONES_OF_0_TO_7: u64 = 0x0302_0201_0201_0100;
        const ONES_OF_8_TO_15: u64 = 0x0403_0302_0302_0201;
        Register(proven!({
            let table = vector([ONES_OF_0_TO_7, ONES_OF_8_TO_15, ONES_OF_0_TO_7, ONES_OF_8_TO_15]);
            let low = _mm256_and_si256(other.0, _mm256_set1_epi8(15));
            let high = _mm256_and_si256(_mm256_srli_epi16::<4>(other.0), _mm256_set1_epi8(15));
            let ones =
                _mm256_add_epi8(_mm256_shuffle_epi8(table, low), _mm256_shuffle_epi8(table, high));
            _mm256_add_epi64(self.0, _mm256_sad_epu8(ones, _mm256_setzero_si256()))
        }))
    }
}

impl Words for Register {
    type Array = [u64; 4];

    #[inline(always)]
    fn to_array(self) -> [u64; 4] {
        // SAFETY: both types are 32 bytes in which every pattern is valid.
        unsafe { transmute(self.0) }
    }

    #[inline(always)]
    fn alike(self, words: [u64; 4]) -> Register {
        Register(vector(words))
    }

    #[inline(always)]
    fn shift_each_down(self, counts: Register) -> Register {
        Register(proven!(_mm256_srlv_epi64(self.0, counts.0)))
    }

    #[inline(always)]
    fn shift_each_up(self, counts: Register) -> Register {
        Register(proven!(_mm256_sllv_epi64(self.0, counts.0)))
    }

    #[inline(always)]
    fn nonzero(self) -> u8 {
        let is_zero = proven!(_mm256_castsi256_pd(_mm256_cmpeq_epi64(self.0, vector([0; 4]))));
        proven!(_mm256_movemask_pd(is_zero)) as u8 ^ 15
    }

    #[inline(always)]
    fn exchange<const FLIP: usize>(self) -> Register {
        Register(proven!(match FLIP {
            1 => _mm256_permute4x64_epi64::<0b10_11_00_01>(self.0),
            2 => _mm256_permute4x64_epi64::<0b01_00_11_10>(self.0),
            3 => _mm256_permute4x64_epi64::<0b00_01_10_11>(self.0),
            _ => self.0,
        }))
    }
}

impl Plane for Register {
    const WORDS: usize = 4;

    #[inline(always)]
    fn words(&self) -> &[u64] {
        // SAFETY: the register is 4 words, and is aligned for them.
        unsafe { transmute::<&__m256i, &[u64; 4]>(&self.0) }
    }

    #[inline(always)]
    fn words_mut(&mut self) -> &mut [u64] {
        // SAFETY: the register is 4 words, is aligned for them, and may hold any pattern.
        unsafe { transmute::<&mut __m256i, &mut [u64; 4]>(&mut self.0) }
    }
}
