//! Arithmetic with a number in each lane.

use crate::Simd;
use crate::kernel::{Bits, Plane};

/// A plane for each bit, the lowest first. Sums wrap.
#[derive(Clone, Copy)]
pub(super) struct Number<P, const BITS: usize>(pub [P; BITS]);

/// Holds [`MAX_MOVES_ANY_CAMP`](crate::MAX_MOVES_ANY_CAMP).
pub(super) type MoveCount<P> = Number<P, 10>;

/// The sum of three bits, and its carry.
#[inline(always)]
pub(super) fn full_add<P: Bits>(a: P, b: P, c: P) -> (P, P) {
    let odd = a ^ b;
    (odd ^ c, (a & b) | (odd & c))
}

/// Adds `planes` to `sum` two at a time. The carries replace the first of them, and are returned.
#[inline(always)]
fn carry_save<'a, P: Bits>(sum: &mut P, planes: &'a mut [P]) -> &'a mut [P] {
    let count = planes.len();
    for pair in 0..count / 2 {
        (*sum, planes[pair]) = full_add(planes[2 * pair], planes[2 * pair + 1], *sum);
    }
    if count % 2 == 1 {
        (*sum, planes[count / 2]) = (*sum ^ planes[count - 1], *sum & planes[count - 1]);
    }
    &mut planes[..count.div_ceil(2)]
}

impl<P: Plane, const BITS: usize> Number<P, BITS> {
    #[inline(always)]
    pub fn zero<S: Simd<Plane = P>>(simd: S) -> Self {
        Number([simd.splat(0); BITS])
    }

    /// Adds one for each of `planes` in which a lane is set.
    #[inline(always)]
    pub fn add_ones<const COUNT: usize>(&mut self, mut planes: [P; COUNT]) {
        let mut planes = &mut planes[..];
        // As a loop, this would hide the number of planes from the compiler, which then spills them.
        macro_rules! each_bit {
            ($($bit:literal)*) => {$(
                if let Some(sum) = self.0.get_mut($bit) {
                    planes = carry_save(sum, planes);
                }
            )*};
        }
        each_bit!(0 1 2 3 4 5);
        let mut carry = planes[0];
        for sum in self.0.iter_mut().skip(6) {
            (*sum, carry) = (*sum ^ carry, *sum & carry);
        }
    }

    /// In each lane, how many of `planes` are set. They are cleared.
    #[inline(always)]
    pub fn take_ones<S: Simd<Plane = P>, const COUNT: usize>(
        simd: S,
        planes: &mut [P; COUNT],
    ) -> Self {
        let mut count = Number::zero(simd);
        count.add_ones(*planes);
        *planes = [simd.splat(0); COUNT];
        count
    }

    #[inline(always)]
    pub fn add<const FEWER: usize>(&mut self, other: &Number<P, FEWER>) {
        let mut carry = self.0[0] & other.0[0];
        self.0[0] = self.0[0] ^ other.0[0];
        for (bit, sum) in self.0.iter_mut().enumerate().skip(1) {
            (*sum, carry) = match other.0.get(bit) {
                Some(&added) => full_add(*sum, added, carry),
                None => (*sum ^ carry, *sum & carry),
            };
        }
    }

    /// Subtracts `other`, and returns the lanes in which it was the greater.
    #[inline(always)]
    pub fn subtract<const FEWER: usize>(&mut self, other: &Number<P, FEWER>) -> P {
        let mut borrow = other.0[0].without(self.0[0]);
        self.0[0] = self.0[0] ^ other.0[0];
        for (bit, left) in self.0.iter_mut().enumerate().skip(1) {
            (*left, borrow) = match other.0.get(bit) {
                Some(&taken) => {
                    let differs = *left ^ taken;
                    (differs ^ borrow, (taken & differs) | borrow.without(differs))
                }
                None => (*left ^ borrow, borrow.without(*left)),
            };
        }
        borrow
    }

    /// Subtracts one in `lanes`, and returns those of them that were at zero. Called for a row of
    /// planes, it so picks the set bit whose index the number was.
    #[inline(always)]
    pub fn count_down(&mut self, lanes: P) -> P {
        self.subtract(&Number([lanes]))
    }

    /// The lanes in which the number is less than `other`.
    #[inline(always)]
    pub fn is_below(mut self, other: &Self) -> P {
        self.subtract(other)
    }

    #[inline(always)]
    pub fn equals<S: Simd<Plane = P>>(&self, simd: S, value: &Constant) -> P {
        let mut lanes = simd.splat(!0);
        for (&bit, &word) in self.0.iter().zip(&value.0) {
            lanes = lanes.without(bit ^ simd.splat(word));
        }
        lanes
    }

    #[inline(always)]
    pub fn nonzero(&self) -> P {
        let mut any = self.0[0];
        for &bit in &self.0[1..] {
            any = any | bit;
        }
        any
    }

    /// Sets the number to zero outside `lanes`.
    #[inline(always)]
    pub fn keep(&mut self, lanes: P) {
        for bit in &mut self.0 {
            *bit = *bit & lanes;
        }
    }

    /// Takes the low bits of `other` in `lanes`.
    #[inline(always)]
    pub fn replace<const MORE: usize>(&mut self, lanes: P, other: &Number<P, MORE>) {
        for (bit, &new) in self.0.iter_mut().zip(&other.0) {
            *bit = bit.without(lanes) | (new & lanes);
        }
    }

    /// Sets `lanes`, which are at zero, to the constant `value`.
    #[inline(always)]
    pub fn set<S: Simd<Plane = P>>(&mut self, simd: S, lanes: P, value: &Constant) {
        for (bit, &word) in self.0.iter_mut().zip(&value.0) {
            *bit = *bit | (lanes & simd.splat(word));
        }
    }

    /// The sum over `lanes`.
    #[inline(always)]
    pub fn total<S: Simd<Plane = P>>(&self, simd: S, lanes: P) -> u64 {
        let mut sums = simd.splat(0);
        for &bit in self.0.iter().rev() {
            sums = sums.shift_up::<1>().add_ones_of(bit & lanes);
        }
        sums.words().iter().sum()
    }
}

/// The same number for all lanes, as a word of ones or zeros for each bit.
#[derive(Clone, Copy)]
pub(super) struct Constant([u64; 10]);

impl Constant {
    #[inline(always)]
    pub fn new(value: usize) -> Constant {
        Constant(std::array::from_fn(|bit| (value as u64 >> bit & 1).wrapping_neg()))
    }
}
