//! The instruction sets that the move generator is compiled for, and the choice between them.
//!
//! The generator is written once, over [`Simd`]. [`dispatch!`](crate::dispatch) compiles a piece
//! of code for each kernel and picks at run time, so it belongs outside a hot loop.

#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx512;
mod plane;
#[cfg_attr(all(target_arch = "wasm32", target_feature = "simd128"), path = "simd128.rs")]
mod portable;
mod words;

use std::sync::LazyLock;

pub(crate) use plane::Plane;
pub use portable::Portable;
pub(crate) use words::{Bits, Flag, Pair, Words};
#[cfg(target_arch = "x86_64")]
pub use {avx2::Avx2, avx512::Avx512};

use crate::{Color, HOLES, Hole, HoleSet, SetupError};

/// An instruction set that this processor is known to have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kernel {
    /// Plain Rust, for any processor.
    Portable(Portable),
    /// AVX2, with the bit instructions of its generation.
    #[cfg(target_arch = "x86_64")]
    Avx2(Avx2),
    /// AVX-512, as in Ice Lake, Zen 4 and later.
    #[cfg(target_arch = "x86_64")]
    Avx512(Avx512),
}

impl Kernel {
    /// The kernel that runs anywhere.
    pub const PORTABLE: Kernel = Kernel::Portable(Portable);

    /// The kernels that this processor can run, the fastest first.
    pub fn available() -> impl Iterator<Item = Kernel> {
        [
            #[cfg(target_arch = "x86_64")]
            Avx512::detect().map(Kernel::Avx512),
            #[cfg(target_arch = "x86_64")]
            Avx2::detect().map(Kernel::Avx2),
            Some(Kernel::PORTABLE),
        ]
        .into_iter()
        .flatten()
    }

    /// The kernel that `STERNHALMA_KERNEL` names, or the fastest if it is unset or empty.
    ///
    /// # Errors
    ///
    /// If it names no kernel that this processor can run.
    pub fn requested() -> Result<Kernel, SetupError> {
        let wanted = std::env::var_os("STERNHALMA_KERNEL").unwrap_or_default();
        let fits =
            |kernel: &Kernel| wanted.is_empty() || wanted.eq_ignore_ascii_case(kernel.name());
        Kernel::available().find(fits).ok_or_else(|| {
            let names: Vec<_> = Kernel::available().map(Kernel::name).collect();
            SetupError(format!(
                "STERNHALMA_KERNEL is {wanted:?}, but this processor's kernels are {}",
                names.join(", ")
            ))
        })
    }

    /// The kernel in use, which is the one [requested](Kernel::requested) at the first call.
    ///
    /// # Panics
    ///
    /// If there is no such kernel.
    #[inline]
    pub fn active() -> Kernel {
        static ACTIVE: LazyLock<Kernel> =
            LazyLock::new(|| Kernel::requested().unwrap_or_else(|error| panic!("{error}")));
        // WebAssembly has one kernel and no environment.
        if cfg!(target_arch = "wasm32") { Kernel::PORTABLE } else { *ACTIVE }
    }

    /// `avx512`, `avx2` or `portable`.
    pub const fn name(self) -> &'static str {
        match self {
            Kernel::Portable(_) => "portable",
            #[cfg(target_arch = "x86_64")]
            Kernel::Avx2(_) => "avx2",
            #[cfg(target_arch = "x86_64")]
            Kernel::Avx512(_) => "avx512",
        }
    }
}

/// Evaluates `body` with `simd` bound to the [`Simd`] of a [`Kernel`], and compiled for it.
///
/// ```
/// use sternhalma_core::{Kernel, Position, Rules, dispatch};
///
/// let start = Position::start(3, Rules::STANDARD).unwrap();
/// assert_eq!(dispatch!(Kernel::active(), |simd| start.moves_with(simd).count()), 14);
/// ```
#[macro_export]
macro_rules! dispatch {
    ($kernel:expr, |$simd:ident| $body:expr) => {
        match $kernel {
            $crate::Kernel::Portable($simd) => $crate::compiled!($simd, $body),
            #[cfg(target_arch = "x86_64")]
            $crate::Kernel::Avx2($simd) => $crate::compiled!($simd, $body),
            #[cfg(target_arch = "x86_64")]
            $crate::Kernel::Avx512($simd) => $crate::compiled!($simd, $body),
        }
    };
}

/// Evaluates `body` in a function that is compiled for the instruction set of `simd`.
///
/// Only inlined code gains from it. So a generic function is either `#[inline(always)]` or, when
/// it is recursive or large, wraps its body in this macro.
#[macro_export]
macro_rules! compiled {
    ($simd:expr, $body:expr) => {
        $crate::Simd::enter(
            $simd,
            #[inline(always)]
            || $body,
        )
    };
}

/// Proof that an instruction set is present, and the way to its vectors.
pub trait Simd: Copy + Send + Sync + 'static {
    /// Four words in one register.
    #[doc(hidden)]
    type Words: Words<Array = [u64; 4]>;

    /// Eight words, in one register or two.
    #[doc(hidden)]
    type Wide: Words<Array = [u64; 8]>;

    /// Whether that is one register.
    #[doc(hidden)]
    const IS_WIDE: bool = false;

    /// The widest register, as a bit for each of many positions.
    #[doc(hidden)]
    type Plane: Plane;

    /// Calls `work` from a function with the instruction set enabled.
    #[doc(hidden)]
    fn enter<R>(self, work: impl FnOnce() -> R) -> R;

    #[doc(hidden)]
    fn load(self, words: [u64; 4]) -> Self::Words;

    #[doc(hidden)]
    fn load_wide(self, words: [u64; 8]) -> Self::Wide;

    /// The plane whose every word is `word`.
    #[doc(hidden)]
    fn splat(self, word: u64) -> Self::Plane;

    /// Each hole alone, as a word of its class.
    #[doc(hidden)]
    fn bits(self, holes: [Hole; 8]) -> Self::Wide;

    /// From a word for each class, the word of each hole's class.
    #[doc(hidden)]
    fn of_classes(self, by_class: Self::Words, holes: [Hole; 8]) -> Self::Wide;

    /// Writes `taken` after each of eight moves, by class and move.
    #[doc(hidden)]
    #[inline(always)]
    fn move_each(self, taken: HoleSet, from: [Hole; 8], to: [Hole; 8], after: &mut [[u64; 8]; 4]) {
        *after = taken.0.map(|word| [word; 8]);
        for (lane, (from, to)) in from.into_iter().zip(to).enumerate() {
            after[from.class()][lane] ^= from.bit();
            after[to.class()][lane] ^= to.bit();
        }
    }

    /// The hole at each of `places`, taken modulo 16.
    #[doc(hidden)]
    #[inline(always)]
    fn shuffle(self, holes: [Hole; 16], places: &[u8; 16]) -> [Hole; 16] {
        places.map(|place| holes[usize::from(place) % 16])
    }

    /// Asks for the cache line of `value`, without waiting for it.
    #[doc(hidden)]
    #[inline(always)]
    fn prefetch<T>(self, _value: &T) {}

    /// The wrapping sum of the products of two rows, as a neural network's output needs.
    #[doc(hidden)]
    #[inline(always)]
    fn dot(self, left: &[i16; 128], right: &[i16; 128]) -> i32 {
        let mut total = 0i32;
        for index in 0..left.len() {
            total = total.wrapping_add(i32::from(left[index]) * i32::from(right[index]));
        }
        total
    }

    /// The holes as bits, by their numbers in the view of `viewer`.
    #[doc(hidden)]
    #[inline(always)]
    fn numbers(self, holes: HoleSet, viewer: Color) -> u128 {
        holes.iter().fold(0, |numbers, hole| numbers | 1 << hole.number_seen_by(viewer))
    }

    /// Writes the place of each bit that is set, rising, and returns how many there are. The rest of
    /// `places` then means nothing.
    #[doc(hidden)]
    #[inline(always)]
    fn list_bits(self, bits: u128, places: &mut [u8; 136]) -> usize {
        let (bytes, mut count) = (bits.to_le_bytes(), 0);
        for (index, &byte) in bytes.iter().enumerate() {
            let eight = SET_BITS[usize::from(byte)] + 0x0808_0808_0808_0808 * index as u64;
            *places[count..].first_chunk_mut().expect("there is room") = eight.to_le_bytes();
            count += byte.count_ones() as usize;
        }
        count
    }

    /// Writes a flag for each hole, by its number in the view of `viewer`. Returns false, and
    /// writes nothing, if the instruction set has no quick way.
    #[doc(hidden)]
    #[inline(always)]
    fn spread<F: Flag>(self, _holes: HoleSet, _viewer: Color, _flags: &mut [F; HOLES]) -> bool {
        false
    }
}

/// By byte, the place of each bit that is set, as the bytes of a word.
static SET_BITS: [u64; 256] = {
    let (mut table, mut byte) = ([0; 256], 1usize);
    while byte < 256 {
        table[byte] = table[byte & (byte - 1)] << 8 | byte.trailing_zeros() as u64;
        byte += 1;
    }
    table
};
