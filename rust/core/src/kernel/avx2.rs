//! The AVX2 kernel, and the only `unsafe` code in the project.
//!
//! An [`Avx2`] comes only from a successful feature test, and a [`Register`] only from an
//! [`Avx2`]. So holding either proves that the instructions exist.
#![allow(unsafe_code)]

use std::arch::x86_64::*;
use std::mem::transmute;
use std::ops::{BitAnd, BitOr, BitXor};

use super::{Simd, Words};
use crate::Hole;

/// Proof that the processor has AVX2, BMI1, BMI2, LZCNT and POPCNT.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Avx2(());

#[derive(Clone, Copy)]
pub struct Register(__m256i);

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
        // SAFETY: `self` is an `Avx2` or a `Register`, so the processor has the instructions.
        unsafe { $intrinsics }
    };
}

#[inline(always)]
fn vector(words: [u64; 4]) -> __m256i {
    // SAFETY: both types are 32 bytes in which every pattern is valid.
    unsafe { transmute(words) }
}

#[inline(always)]
fn packed_codes(holes: [Hole; 4]) -> i32 {
    i32::from_le_bytes(holes.map(|hole| hole.code() as u8))
}

impl Simd for Avx2 {
    type Words = Register;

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
    fn bits(self, holes: [Hole; 4]) -> Register {
        Register(proven!({
            let codes = _mm256_cvtepu8_epi64(_mm_cvtsi32_si128(packed_codes(holes)));
            _mm256_sllv_epi64(vector([1; 4]), _mm256_and_si256(codes, vector([63; 4])))
        }))
    }

    #[inline(always)]
    fn of_classes(self, [a, b, c, d]: [Register; 4], holes: [Hole; 4]) -> [Register; 4] {
        proven!({
            // The permutation moves half-words, so class k asks for halves 2k and 2k + 1.
            let codes = _mm_cvtsi32_si128(packed_codes(holes));
            let doubled = _mm256_cvtepu8_epi32(_mm_unpacklo_epi8(codes, codes));
            let low = _mm256_andnot_si256(_mm256_set1_epi32(1), _mm256_srli_epi32::<5>(doubled));
            let halves = _mm256_or_si256(low, vector([1 << 32; 4]));
            [
                Register(_mm256_permutevar8x32_epi32(a.0, halves)),
                Register(_mm256_permutevar8x32_epi32(b.0, halves)),
                Register(_mm256_permutevar8x32_epi32(c.0, halves)),
                Register(_mm256_permutevar8x32_epi32(d.0, halves)),
            ]
        })
    }
}

macro_rules! operator {
    ($operator:ident, $method:ident, $intrinsic:ident) => {
        impl $operator for Register {
            type Output = Register;

            #[inline(always)]
            fn $method(self, other: Register) -> Register {
                Register(proven!($intrinsic(self.0, other.0)))
            }
        }
    };
}
operator!(BitAnd, bitand, _mm256_and_si256);
operator!(BitOr, bitor, _mm256_or_si256);
operator!(BitXor, bitxor, _mm256_xor_si256);

impl Words for Register {
    #[inline(always)]
    fn to_array(self) -> [u64; 4] {
        // SAFETY: both types are 32 bytes in which every pattern is valid.
        unsafe { transmute(self.0) }
    }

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
    fn shift_each_down(self, counts: [u64; 4]) -> Register {
        Register(proven!(_mm256_srlv_epi64(self.0, vector(counts))))
    }

    #[inline(always)]
    fn shift_each_up(self, counts: [u64; 4]) -> Register {
        Register(proven!(_mm256_sllv_epi64(self.0, vector(counts))))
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

    #[inline(always)]
    fn is_zero(self) -> bool {
        proven!(_mm256_testz_si256(self.0, self.0)) == 1
    }

    #[inline(always)]
    fn count_ones(self) -> u64 {
        self.to_array().iter().map(|word| u64::from(word.count_ones())).sum()
    }
}
