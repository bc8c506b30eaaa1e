//! What the generator asks of a kernel's registers.

use std::ops::{BitAnd, BitOr, BitXor};

/// One or more 64-bit words, with what a flood does to each.
pub trait Bits:
    Copy + BitAnd<Output = Self> + BitOr<Output = Self> + BitXor<Output = Self>
{
    fn without(self, removed: Self) -> Self;
    fn shift_up<const BITS: i32>(self) -> Self;
    fn shift_down<const BITS: i32>(self) -> Self;
    fn is_zero(self) -> bool;
    /// Adds to each word the number of set bits in its counterpart.
    fn add_ones_of(self, other: Self) -> Self;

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

/// One or more lots of four words, such as the classes of a board. Each lot is treated alike.
pub trait Words: Bits {
    type Array;

    fn to_array(self) -> Self::Array;
    /// The same four words in every lot.
    fn alike(self, words: [u64; 4]) -> Self;
    /// Shifts each word down by its counterpart.
    fn shift_each_down(self, counts: Self) -> Self;
    /// Shifts each word up by its counterpart.
    fn shift_each_up(self, counts: Self) -> Self;
    /// A bit for each word that is not zero.
    fn nonzero(self) -> u8;
    /// Puts word `i ^ FLIP` in place `i`.
    fn exchange<const FLIP: usize>(self) -> Self;
}

/// Implements `&`, `|` and `^`, in that order, for words that may be generic over other [`Bits`].
macro_rules! bit_operators {
    ($words:ty $(where $inner:ident)?, |$a:ident, $b:ident| $and:expr, $or:expr, $xor:expr) => {
        bit_operators!(@ BitAnd::bitand for $words $(where $inner)?, |$a, $b| $and);
        bit_operators!(@ BitOr::bitor for $words $(where $inner)?, |$a, $b| $or);
        bit_operators!(@ BitXor::bitxor for $words $(where $inner)?, |$a, $b| $xor);
    };
    (@ $operator:ident::$method:ident for $words:ty $(where $inner:ident)?, |$a:ident, $b:ident| $body:expr) => {
        impl$(<$inner: Bits>)? std::ops::$operator for $words {
            type Output = Self;

            #[inline(always)]
            fn $method(self, $b: Self) -> Self {
                let $a = self;
                $body
            }
        }
    };
}
pub(super) use bit_operators;

/// Two registers as one, so that the processor has two chains of work to overlap.
#[derive(Clone, Copy)]
pub struct Pair<W>(pub W, pub W);

bit_operators!(
    Pair<W> where W,
    |a, b| Pair(a.0 & b.0, a.1 & b.1),
    Pair(a.0 | b.0, a.1 | b.1),
    Pair(a.0 ^ b.0, a.1 ^ b.1)
);

impl<W: Bits> Bits for Pair<W> {
    #[inline(always)]
    fn without(self, removed: Self) -> Self {
        Pair(self.0.without(removed.0), self.1.without(removed.1))
    }

    #[inline(always)]
    fn shift_up<const BITS: i32>(self) -> Self {
        Pair(self.0.shift_up::<BITS>(), self.1.shift_up::<BITS>())
    }

    #[inline(always)]
    fn shift_down<const BITS: i32>(self) -> Self {
        Pair(self.0.shift_down::<BITS>(), self.1.shift_down::<BITS>())
    }

    #[inline(always)]
    fn is_zero(self) -> bool {
        (self.0 | self.1).is_zero()
    }

    #[inline(always)]
    fn add_ones_of(self, other: Self) -> Self {
        Pair(self.0.add_ones_of(other.0), self.1.add_ones_of(other.1))
    }

    #[inline(always)]
    fn row_up(self) -> Self {
        Pair(self.0.row_up(), self.1.row_up())
    }

    #[inline(always)]
    fn row_down(self) -> Self {
        Pair(self.0.row_down(), self.1.row_down())
    }
}

impl<W: Words<Array = [u64; 4]>> Words for Pair<W> {
    type Array = [u64; 8];

    #[inline(always)]
    fn to_array(self) -> [u64; 8] {
        let ([a, b, c, d], [e, f, g, h]) = (self.0.to_array(), self.1.to_array());
        [a, b, c, d, e, f, g, h]
    }

    #[inline(always)]
    fn alike(self, words: [u64; 4]) -> Self {
        Pair(self.0.alike(words), self.1.alike(words))
    }

    #[inline(always)]
    fn shift_each_down(self, counts: Self) -> Self {
        Pair(self.0.shift_each_down(counts.0), self.1.shift_each_down(counts.1))
    }

    #[inline(always)]
    fn shift_each_up(self, counts: Self) -> Self {
        Pair(self.0.shift_each_up(counts.0), self.1.shift_each_up(counts.1))
    }

    #[inline(always)]
    fn nonzero(self) -> u8 {
        self.0.nonzero() | self.1.nonzero() << 4
    }

    #[inline(always)]
    fn exchange<const FLIP: usize>(self) -> Self {
        Pair(self.0.exchange::<FLIP>(), self.1.exchange::<FLIP>())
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

    #[inline(always)]
    fn add_ones_of(self, other: u64) -> u64 {
        self + u64::from(other.count_ones())
    }
}

/// One byte, in which both 0 and 1 are valid. The kernels' safety rests on that, and no other crate
/// can name this trait to implement it.
pub trait Flag: Copy {}

impl Flag for bool {}

impl Flag for u8 {}
