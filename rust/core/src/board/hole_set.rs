//! Sets of holes.

use std::fmt;
use std::ops::{BitAnd, BitOr, BitXor, Sub};

use crate::board::hole::hole_table;
use crate::{HOLES, Hole};

/// A set of holes: one word for each parity class. It iterates class by class, not by number.
///
/// ```
/// use sternhalma_core::{Color, HoleSet, Rules};
///
/// let exits = HoleSet::around("d1".parse()?) - Rules::STANDARD.home(Color::Red);
/// assert!(exits.sorted().map(|hole| hole.to_string()).eq(["e5", "e6"]));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct HoleSet(pub(crate) [u64; 4]);

impl HoleSet {
    /// No hole.
    pub const EMPTY: HoleSet = HoleSet([0; 4]);

    /// Every hole of the full star.
    pub const BOARD: HoleSet = {
        let (mut board, mut number) = (HoleSet::EMPTY, 0);
        while number < HOLES {
            board = board.with(Hole::ALL[number]);
            number += 1;
        }
        board
    };

    /// One hole alone.
    #[inline(always)]
    pub fn only(hole: Hole) -> HoleSet {
        SINGLES[hole.code()]
    }

    /// The neighbours of `hole`.
    #[inline(always)]
    pub fn around(hole: Hole) -> HoleSet {
        SURROUNDINGS[hole.code()]
    }

    /// This set and `hole`.
    #[must_use]
    pub const fn with(mut self, hole: Hole) -> HoleSet {
        self.0[hole.class()] |= hole.bit();
        self
    }

    /// Whether `hole` is in the set.
    #[inline(always)]
    pub const fn contains(&self, hole: Hole) -> bool {
        self.0[hole.class()] & hole.bit() != 0
    }

    /// The number of holes.
    #[inline(always)]
    pub const fn len(&self) -> usize {
        let [a, b, c, d] = self.0;
        (a.count_ones() + b.count_ones() + c.count_ones() + d.count_ones()) as usize
    }

    /// Whether there is no hole.
    #[inline(always)]
    pub const fn is_empty(&self) -> bool {
        let [a, b, c, d] = self.0;
        a | b | c | d == 0
    }

    /// The holes whose neighbour in `direction` is in the set.
    #[inline(always)]
    pub(crate) fn behind(self, direction: usize) -> HoleSet {
        HoleSet(std::array::from_fn(
            #[inline(always)]
            |class| {
                let Shift { holes, next_class, bits } = SHIFTS[direction][class];
                self.0[next_class].rotate_right(bits) & holes
            },
        ))
    }

    /// The holes, class by class.
    #[inline(always)]
    pub fn iter(self) -> impl Iterator<Item = Hole> {
        (0..4).flat_map(move |class| holes_of(class, self.0[class]))
    }

    #[inline(always)]
    pub(crate) fn of_class(self, class: usize) -> impl Iterator<Item = Hole> {
        holes_of(class, self.0[class])
    }

    /// The holes by rising number.
    pub fn sorted(self) -> impl Iterator<Item = Hole> {
        numbered_holes(self.iter().fold(0, |numbers, hole| numbers | 1 << hole.number()))
    }
}

/// The holes whose numbers are the bits of `numbers`, rising.
#[inline(always)]
pub(crate) fn numbered_holes(mut numbers: u128) -> impl Iterator<Item = Hole> {
    std::iter::from_fn(move || {
        let hole = Hole::new(numbers.trailing_zeros() as usize)?;
        numbers &= numbers - 1;
        Some(hole)
    })
}

/// The holes in `word`, a part of the class `class`. Within a class, bits rise with hole numbers.
#[inline(always)]
pub(crate) fn holes_of(class: usize, mut word: u64) -> impl Iterator<Item = Hole> {
    std::iter::from_fn(move || {
        (word != 0).then(|| {
            let hole = Hole::lowest(class, word);
            word &= word - 1;
            hole
        })
    })
}

static SINGLES: [HoleSet; 256] = hole_table!(HoleSet::EMPTY, |hole| HoleSet::EMPTY.with(hole));

static SURROUNDINGS: [HoleSet; 256] = hole_table!(HoleSet::EMPTY, |hole| {
    let (mut around, mut direction) = (HoleSet::EMPTY, 0);
    while direction < 6 {
        if let Some(neighbor) = hole.neighbor(direction) {
            around = around.with(neighbor);
        }
        direction += 1;
    }
    around
});

/// The `holes` of a class that have a neighbour in some direction, and where that neighbour is.
#[derive(Clone, Copy)]
struct Shift {
    holes: u64,
    next_class: usize,
    bits: u32,
}

/// By direction and class.
const SHIFTS: [[Shift; 4]; 6] = {
    let (mut shifts, mut index) = ([[Shift { holes: 0, next_class: 0, bits: 0 }; 4]; 6], 0);
    while index < 6 * HOLES {
        let (direction, hole) = (index / HOLES, Hole::ALL[index % HOLES]);
        if let Some(next) = hole.neighbor(direction) {
            let holes = shifts[direction][hole.class()].holes | hole.bit();
            let bits = (next.code().wrapping_sub(hole.code()) % 64) as u32;
            shifts[direction][hole.class()] = Shift { holes, next_class: next.class(), bits };
        }
        index += 1;
    }
    shifts
};

macro_rules! set_operator {
    ($operator:ident, $method:ident, $combine:expr) => {
        impl $operator for HoleSet {
            type Output = HoleSet;

            #[inline(always)]
            fn $method(self, other: HoleSet) -> HoleSet {
                let ([a, b, c, d], [e, f, g, h]) = (self.0, other.0);
                HoleSet([$combine(a, e), $combine(b, f), $combine(c, g), $combine(d, h)])
            }
        }
    };
}
set_operator!(BitAnd, bitand, u64::bitand);
set_operator!(BitOr, bitor, u64::bitor);
set_operator!(BitXor, bitxor, u64::bitxor);
set_operator!(Sub, sub, |kept: u64, removed: u64| kept & !removed);

impl FromIterator<Hole> for HoleSet {
    #[inline]
    fn from_iter<I: IntoIterator<Item = Hole>>(holes: I) -> HoleSet {
        holes.into_iter().fold(HoleSet::EMPTY, |set, hole| set | HoleSet::only(hole))
    }
}

impl fmt::Debug for HoleSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.sorted()).finish()
    }
}
