//! The two instruction sets that the move generator is compiled for, and the choice between them.
//!
//! The generator is written once, over [`Simd`]. [`dispatch!`](crate::dispatch) compiles a piece
//! of code for each kernel and picks at run time, so it belongs outside a hot loop.

#[cfg(target_arch = "x86_64")]
mod avx2;
mod portable;

use std::ops::{BitAnd, BitOr, BitXor};
use std::sync::LazyLock;

#[cfg(target_arch = "x86_64")]
pub use avx2::Avx2;
pub use portable::Portable;

use crate::{Color, HOLES, Hole, HoleSet};

/// An instruction set that this processor is known to have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kernel {
    /// Plain Rust, for any processor.
    Portable(Portable),
    /// AVX2, with the bit instructions of its generation.
    #[cfg(target_arch = "x86_64")]
    Avx2(Avx2),
}

impl Kernel {
    /// The kernel that runs anywhere.
    pub const PORTABLE: Kernel = Kernel::Portable(Portable);

    /// The fastest kernel that this processor can run.
    pub fn best() -> Kernel {
        #[cfg(target_arch = "x86_64")]
        if let Some(avx2) = Avx2::detect() {
            return Kernel::Avx2(avx2);
        }
        Kernel::PORTABLE
    }

    /// The kernel in use: the best, unless `STERNHALMA_KERNEL` is `portable` at the first call.
    #[inline]
    pub fn active() -> Kernel {
        static ACTIVE: LazyLock<Kernel> = LazyLock::new(|| {
            let wanted = std::env::var("STERNHALMA_KERNEL").unwrap_or_default();
            if wanted.eq_ignore_ascii_case("portable") { Kernel::PORTABLE } else { Kernel::best() }
        });
        *ACTIVE
    }

    /// `avx2` or `portable`.
    pub const fn name(self) -> &'static str {
        match self {
            Kernel::Portable(_) => "portable",
            #[cfg(target_arch = "x86_64")]
            Kernel::Avx2(_) => "avx2",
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
pub trait Simd: Copy + Send + Sync {
    /// Four words in one register.
    #[doc(hidden)]
    type Words: Words;

    /// Calls `work` from a function with the instruction set enabled.
    #[doc(hidden)]
    fn enter<R>(self, work: impl FnOnce() -> R) -> R;

    #[doc(hidden)]
    fn load(self, words: [u64; 4]) -> Self::Words;

    /// Each hole alone, as a word of its class.
    #[doc(hidden)]
    fn bits(self, holes: [Hole; 4]) -> Self::Words;

    /// For each of `by_class`, the word of each hole's class.
    #[doc(hidden)]
    fn of_classes(self, by_class: [Self::Words; 4], holes: [Hole; 4]) -> [Self::Words; 4];

    /// Writes a flag for each hole, by its number in the view of `viewer`. Returns false, and
    /// writes nothing, if the instruction set has no quick way.
    #[doc(hidden)]
    #[inline(always)]
    fn spread(self, _holes: HoleSet, _viewer: Color, _flags: &mut [bool; HOLES]) -> bool {
        false
    }
}

/// One or more 64-bit words, with what a flood does to each.
#[doc(hidden)]
pub trait Bits:
    Copy + BitAnd<Output = Self> + BitOr<Output = Self> + BitXor<Output = Self>
{
    fn without(self, removed: Self) -> Self;
    fn shift_up<const BITS: i32>(self) -> Self;
    fn shift_down<const BITS: i32>(self) -> Self;
    fn is_zero(self) -> bool;

    /// Shifts up by 8. The top bytes must be zero.
    #[inline(always)]
    fn row_up(self) -> Self {
        self.shift_up::<8>()
    }

    /// Shifts down by 8. The top bytes become anything.
    #[inline(always)]
    fn row_down(self) -> Self {
        self.shift_down::<8>()
    }
}

/// Four 64-bit words, worked on side by side.
#[doc(hidden)]
pub trait Words: Bits {
    fn to_array(self) -> [u64; 4];
    /// Shifts each word down by its own count.
    fn shift_each_down(self, counts: [u64; 4]) -> Self;
    /// Shifts each word up by its own count.
    fn shift_each_up(self, counts: [u64; 4]) -> Self;
    /// Puts word `i ^ FLIP` in place `i`.
    fn exchange<const FLIP: usize>(self) -> Self;
    /// Adds to each word the number of set bits in its counterpart.
    fn add_ones_of(self, other: Self) -> Self;
}
