//! The 121 holes and their geometry.

use std::cmp::Ordering;
use std::num::NonZeroU8;

use super::grid::{DIRECTIONS, code_at};
use crate::Color;

/// The number of holes on the board.
pub const HOLES: usize = 121;

pub(crate) const ROW_LENGTHS: [usize; 17] =
    [1, 2, 3, 4, 13, 12, 11, 10, 9, 10, 11, 12, 13, 4, 3, 2, 1];

/// A hole of the star. Holes order by their number, which is reading order.
///
/// A jump changes both axial coordinates by an even amount, so a chain stays within one of four
/// parity classes, and each class fits a `u64`. A hole is stored as `64 * class + bit`.
///
/// ```
/// use sternhalma_core::Hole;
///
/// let centre: Hole = "i5".parse()?;
/// assert_eq!((centre.number(), centre.axial()), (60, (0, 0)));
/// assert_eq!(centre.distance("a1".parse()?), 8);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Hole(NonZeroU8);

#[derive(Clone, Copy)]
struct Geometry {
    number: u8,
    q: i8,
    r: i8,
    corner: Option<Color>,
}

impl Hole {
    /// Every hole, by number.
    pub const ALL: [Hole; HOLES] = {
        let mut all = [Hole::NOWHERE; HOLES];
        let mut number = 0;
        while number < HOLES {
            let (q, r) = axial_of_number(number);
            all[number] = Hole::at(q, r).unwrap();
            number += 1;
        }
        all
    };

    /// Pads piece lists. Its bit is off the board, so it has no neighbour and no jump.
    pub(crate) const NOWHERE: Hole = Hole::from_code(63);

    /// The hole with this number, from 0 to 120.
    #[inline]
    pub fn new(number: usize) -> Option<Hole> {
        BY_NUMBER.get(number).copied()
    }

    /// The hole at these axial coordinates. The centre is (0, 0), and `r` grows downwards.
    pub const fn at(q: i8, r: i8) -> Option<Hole> {
        match code_at(q, r) {
            Some(code) => Some(Hole::from_code(code)),
            None => None,
        }
    }

    /// The hole's number in reading order.
    #[inline(always)]
    pub const fn number(self) -> usize {
        GEOMETRY[self.code()].number as usize
    }

    /// The axial coordinates `(q, r)`.
    #[inline(always)]
    pub const fn axial(self) -> (i8, i8) {
        (GEOMETRY[self.code()].q, GEOMETRY[self.code()].r)
    }

    /// The colour whose home this hole belongs to.
    #[inline(always)]
    pub const fn corner(self) -> Option<Color> {
        GEOMETRY[self.code()].corner
    }

    /// The next hole in one of the [`DIRECTIONS`].
    #[inline(always)]
    pub const fn neighbor(self, direction: usize) -> Option<Hole> {
        let neighbor = NEIGHBORS[self.code()][direction];
        if neighbor.code() == self.code() { None } else { Some(neighbor) }
    }

    /// The next hole in each direction, or this one where the board ends. Code without branches
    /// can then treat the edge like any other taken hole.
    #[doc(hidden)]
    #[inline(always)]
    pub const fn neighbors_or_self(self) -> &'static [Hole; 6] {
        &NEIGHBORS[self.code()]
    }

    /// The fewest steps to `other` on an empty board.
    pub const fn distance(self, other: Hole) -> u32 {
        let ((q, r), (other_q, other_r)) = (self.axial(), other.axial());
        let (dq, dr) = ((q - other_q) as i32, (r - other_r) as i32);
        (dq.unsigned_abs() + dr.unsigned_abs() + (dq + dr).unsigned_abs()) / 2
    }

    /// Where this hole lands when the board turns clockwise by `sixths` of a circle.
    pub const fn rotated(self, sixths: usize) -> Hole {
        let (mut q, mut r) = self.axial();
        let mut turns = sixths % 6;
        while turns > 0 {
            (q, r) = (-r, q + r);
            turns -= 1;
        }
        Hole::at(q, r).unwrap()
    }

    /// Where this hole lands when the board is reflected left to right.
    #[doc(hidden)]
    pub const fn reflected(self) -> Hole {
        let (q, r) = self.axial();
        Hole::at(-q - r, r).unwrap()
    }

    /// Where this hole appears once the board is turned to put the home of `color` on top.
    #[inline(always)]
    pub const fn seen_by(self, color: Color) -> Hole {
        BY_NUMBER[self.number_seen_by(color)]
    }

    /// The number of [`Hole::seen_by`].
    #[inline(always)]
    pub const fn number_seen_by(self, color: Color) -> usize {
        VIEWS[color as usize][self.code()] as usize
    }

    /// The reverse of [`Hole::number_seen_by`].
    #[doc(hidden)]
    #[inline(always)]
    pub const fn numbered_by(color: Color, number: usize) -> Hole {
        BY_VIEW[color as usize][number]
    }

    #[inline(always)]
    pub(crate) const fn from_code(code: u8) -> Hole {
        // Bit 0 of class 0 is off the board, so no hole takes the second arm.
        match NonZeroU8::new(code) {
            Some(code) => Hole(code),
            None => Hole(NonZeroU8::MAX),
        }
    }

    /// The hole of the lowest bit that is set in `word`, a part of the class `class`.
    #[inline(always)]
    pub(crate) const fn lowest(class: usize, word: u64) -> Hole {
        Hole::from_code((64 * class as u32 + word.trailing_zeros()) as u8)
    }

    #[inline(always)]
    pub(crate) const fn code(self) -> usize {
        self.0.get() as usize
    }

    #[inline(always)]
    pub(crate) const fn class(self) -> usize {
        self.code() / 64
    }

    /// This hole alone, as a word of its class.
    #[inline(always)]
    pub(crate) const fn bit(self) -> u64 {
        1 << (self.code() % 64)
    }
}

pub(crate) const fn row_and_column(number: usize) -> (usize, usize) {
    let (mut row, mut column) = (0, number);
    while column >= ROW_LENGTHS[row] {
        column -= ROW_LENGTHS[row];
        row += 1;
    }
    (row, column)
}

const fn axial_of_number(number: usize) -> (i8, i8) {
    let (row, column) = row_and_column(number);
    let r = row as i8 - 8;
    let half_steps_from_axis = 2 * column as i8 + 1 - ROW_LENGTHS[row] as i8;
    ((half_steps_from_axis - r) / 2, r)
}

/// Builds a table by hole code at compile time.
macro_rules! hole_table {
    ($blank:expr, |$hole:ident| $value:expr) => {{
        let mut table = [$blank; 256];
        let mut number = 0;
        while number < $crate::HOLES {
            let $hole = $crate::Hole::ALL[number];
            table[$hole.code()] = $value;
            number += 1;
        }
        table
    }};
}
pub(crate) use hole_table;

static BY_NUMBER: [Hole; HOLES] = Hole::ALL;

static GEOMETRY: [Geometry; 256] = {
    let mut table = [Geometry { number: u8::MAX, q: 0, r: 0, corner: None }; 256];
    let mut number = 0;
    while number < HOLES {
        let (q, r) = axial_of_number(number);
        let corner = match (q, r, -q - r) {
            (_, ..-4, _) => Some(Color::Red),
            (5.., _, _) => Some(Color::Yellow),
            (_, _, ..-4) => Some(Color::Green),
            (_, 5.., _) => Some(Color::Blue),
            (..-4, _, _) => Some(Color::Purple),
            (_, _, 5..) => Some(Color::Orange),
            _ => None,
        };
        table[Hole::ALL[number].code()] = Geometry { number: number as u8, q, r, corner };
        number += 1;
    }
    table
};

static NEIGHBORS: [[Hole; 6]; 256] = hole_table!([Hole::NOWHERE; 6], |hole| {
    let (q, r) = hole.axial();
    let mut around = [hole; 6];
    let mut direction = 0;
    while direction < 6 {
        if let Some(next) = Hole::at(q + DIRECTIONS[direction].0, r + DIRECTIONS[direction].1) {
            around[direction] = next;
        }
        direction += 1;
    }
    around
});

static VIEWS: [[u8; 256]; 6] = {
    let mut views = [[0; 256]; 6];
    let mut color = 0;
    while color < 6 {
        views[color] = hole_table!(u8::MAX, |hole| hole.rotated(6 - color).number() as u8);
        color += 1;
    }
    views
};

static BY_VIEW: [[Hole; HOLES]; 6] = {
    let (mut holes, mut index) = ([Hole::ALL; 6], 0);
    while index < 6 * HOLES {
        holes[index / HOLES][index % HOLES] = Hole::ALL[index % HOLES].rotated(index / HOLES);
        index += 1;
    }
    holes
};

impl Ord for Hole {
    fn cmp(&self, other: &Hole) -> Ordering {
        self.number().cmp(&other.number())
    }
}

impl PartialOrd for Hole {
    fn partial_cmp(&self, other: &Hole) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}
