//! The bit-sliced kernel: the moves of hundreds of positions at once.
//!
//! A [`Plane`] is a register with one bit, or lane, for each position. A board is a plane for each
//! hole, so every position goes through the same instructions, and none waits for another.

mod choice;
mod games;
mod generated;
mod jumps;
mod lanes;
mod leaves;
mod levels;
mod number;
mod random;
mod steps;
mod table;

use std::ops::Range;

#[cfg(doc)]
use crate::kernel::Plane;
use crate::{HOLES, Hole, Rules};
pub use games::{SlicedGames, sliced_games};
pub use lanes::MAX_LANES;
pub(crate) use leaves::{Branch, Leaves};
pub use random::Streams;

/// Whether the kernel knows how pieces move under `rules`. A long jump depends on which piece is
/// lifted, and a finished chain on its path, so neither is reachability in one graph.
pub fn can_slice(rules: Rules) -> bool {
    !rules.has(Rules::LONG_JUMPS) && !rules.has(Rules::FINISH_CHAINS)
}

/// A plane for each hole, class by class, and then padding.
type Planes<P> = [P; PLANES];
const PLANES: usize = CLASSES[3].start + LARGE_CLASS;

/// A move in each of some lanes, as one set bit in each of two boards.
struct Moves<P> {
    /// The boards mean nothing in the other lanes.
    lanes: P,
    origins: Planes<P>,
    destinations: Planes<P>,
}

/// A plane for each hole of one parity class.
type Class<P> = [P; LARGE_CLASS];
const LARGE_CLASS: usize = 37;
const SMALL_CLASS: usize = 28;

/// The planes of each class.
const CLASSES: [Range<usize>; 4] = [0..37, 37..65, 65..93, 93..HOLES];

/// A plane of the padding, which is always taken and holds no piece.
const WALL: u8 = 127;

/// The hole of each plane.
static PLANE_HOLES: [Hole; HOLES] = {
    let (mut holes, mut plane) = (Hole::ALL, 0);
    while plane < HOLES {
        holes[plane] = Hole::from_code(generated::CODES[plane]);
        plane += 1;
    }
    holes
};

/// By hole code, the index of its plane.
static INDICES: [u8; 256] = {
    let (mut indices, mut plane) = ([WALL; 256], 0);
    while plane < HOLES {
        indices[generated::CODES[plane] as usize] = plane as u8;
        plane += 1;
    }
    indices
};

/// The indices of the planes, in the order in which a `HoleSet` gives their holes.
const IN_ORDER: [u8; HOLES] = {
    let (mut order, mut code, mut count) = ([0; HOLES], 0, 0);
    while count < HOLES {
        order[count] = INDICES[code];
        count += (INDICES[code] != WALL) as usize;
        code += 1;
    }
    order
};

/// The index of the plane of `hole`.
#[inline(always)]
fn plane_of(hole: Hole) -> usize {
    at(INDICES[hole.code()])
}

/// Runs `body` with `plane` as each plane of `class` in turn, in the order of [`IN_ORDER`]. The
/// indices are constants, which halves the work.
macro_rules! each_in_order {
    ($class:expr, |$plane:ident| $body:block) => {
        match $class {
            0 => each_in_order!(@ 0, $plane, $body),
            1 => each_in_order!(@ 1, $plane, $body),
            2 => each_in_order!(@ 2, $plane, $body),
            _ => each_in_order!(@ 3, $plane, $body),
        }
    };
    (@ $class:literal, $plane:ident, $body:block) => {
        each_in_order!(@ $class, $plane, $body, 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20
            21 22 23 24 25 26 27 28 29 30 31 32 33 34 35 36)
    };
    (@ $class:literal, $plane:ident, $body:block, $($index:literal)*) => {{$(
        if let Some($plane) = const { $crate::movegen::sliced::in_order($class, $index) } $body
    )*}};
}
use each_in_order;

const fn in_order(class: usize, index: usize) -> Option<usize> {
    let place = CLASSES[class].start + index;
    if place < CLASSES[class].end { Some(IN_ORDER[place] as usize) } else { None }
}

/// The planes of a class. After those of a small one come others, which must be left alone.
#[inline(always)]
fn class_of<P>(planes: &Planes<P>, class: usize) -> &Class<P> {
    planes[CLASSES[class].start..].first_chunk().expect("the padding is long enough")
}

#[inline(always)]
fn class_of_mut<P>(planes: &mut Planes<P>, class: usize) -> &mut Class<P> {
    planes[CLASSES[class].start..].first_chunk_mut().expect("the padding is long enough")
}

/// A stored index of a plane, in a form that needs no bounds check.
#[inline(always)]
fn at(index: u8) -> usize {
    usize::from(index & WALL)
}

/// Runs `body` in a function of its own. In a larger one, the compiler would keep so many planes
/// for later that they spill from the registers.
macro_rules! pass {
    ($simd:expr, $body:expr) => {
        $crate::movegen::sliced::apart(
            $simd,
            #[inline(always)]
            || $body,
        )
    };
}
use pass;

#[inline(never)]
fn apart<S: crate::Simd, R>(simd: S, work: impl FnOnce() -> R) -> R {
    simd.enter(work)
}
