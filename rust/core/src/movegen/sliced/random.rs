//! One attempt at a uniformly random move in each lane, by the draws of [`offer`].
//!
//! A lane whose candidate is not legal tries again in the next round, so the lanes need not have
//! the same colour to move.
//!
//! [`offer`]: crate::movegen::offer

use super::jumps::{Boards, Solver};
use super::lanes::{MAX_LANES, from_bytes, to_bytes};
use super::number::Number;
use super::{
    CLASSES, IN_ORDER, LARGE_CLASS, Moves, Planes, SMALL_CLASS, at, class_of_mut, pass, steps,
};
use crate::kernel::{Bits, Plane};
use crate::movegen::offer::{Candidate, Offer, Stream, index_under};
use crate::{HOLES, Simd};

/// A [`Stream`] for each lane, word by word.
#[repr(align(64))]
pub struct Streams([[u32; MAX_LANES]; 4]);

impl Default for Streams {
    fn default() -> Streams {
        Streams([[1; _]; 4])
    }
}

impl Streams {
    /// The stream of a lane.
    #[inline(always)]
    pub fn get(&self, lane: usize) -> Stream {
        Stream([self.0[0][lane], self.0[1][lane], self.0[2][lane], self.0[3][lane]])
    }

    /// Replaces the stream of a lane.
    #[inline(always)]
    pub fn set(&mut self, lane: usize, stream: Stream) {
        [self.0[0][lane], self.0[1][lane], self.0[2][lane], self.0[3][lane]] = stream.0;
    }
}

/// A byte for each lane, for each part of an [`Offer`] and of a [`Candidate`].
#[repr(align(64))]
struct Bytes {
    pieces: [u8; MAX_LANES],
    /// Two classes to a byte.
    jumpers: [[u8; MAX_LANES]; 2],
    /// The landings and the jumpers together.
    reached: [[u8; MAX_LANES]; 4],
    indices: [i16; MAX_LANES],
    /// The kind in the high half.
    kinds_and_pieces: [u8; MAX_LANES],
    options: [u8; MAX_LANES],
}

/// The working memory of an attempt.
pub(super) struct Attempt<P> {
    bytes: Bytes,
    jumpers: Planes<P>,
}

impl<P: Plane> Attempt<P> {
    pub fn new(zero: P) -> Box<Self> {
        let (row, rows) = ([0; MAX_LANES], [[0; MAX_LANES]; 4]);
        let bytes = Bytes {
            pieces: row,
            jumpers: [row; 2],
            reached: rows,
            indices: [0; _],
            kinds_and_pieces: row,
            options: row,
        };
        Box::new(Attempt { bytes, jumpers: [zero; _] })
    }

    /// Draws a candidate among the moves of `pieces`, of which each lane has `count`. Sets `moves`
    /// to those that are legal.
    #[inline(always)]
    pub fn run<S: Simd<Plane = P>>(
        &mut self,
        simd: S,
        (solver, boards): (&mut Solver<P>, Boards<P>),
        (pieces, count): (&Planes<P>, &Number<P, 4>),
        streams: &mut Streams,
        moves: &mut Moves<P>,
    ) {
        pass!(simd, {
            to_bytes(simd, &count.0, &mut self.bytes.pieces);
            let mut jumpers = [[simd.splat(0); 4]; 4];
            for (class, jumpers) in jumpers.iter_mut().enumerate() {
                *jumpers = self.offer(simd, solver, boards, pieces, class).0;
            }
            for (two, bytes) in jumpers.as_chunks::<2>().0.iter().zip(&mut self.bytes.jumpers) {
                to_bytes(simd, two.as_flattened(), bytes);
            }
        });
        pass!(simd, draw::<P>(&mut self.bytes, streams));
        let [a, b, c, d, low, middle, high, _] = from_bytes(simd, &self.bytes.kinds_and_pieces);
        let (classes, is_step) = (one_of(high, middle, low, simd.splat(!0)), high.without(low));
        pass!(simd, {
            let mut piece = Number([a, b, c, d]);
            for (&is_jump, class) in classes.iter().zip(CLASSES) {
                for plane in IN_ORDER[class].iter().copied().map(at) {
                    let candidates = (self.jumpers[plane] & is_jump) | (pieces[plane] & is_step);
                    moves.origins[plane] = piece.count_down(candidates);
                }
            }
        });

        let [a, b, c, d, e, f, ..] = from_bytes(simd, &self.bytes.options);
        let [east, south_east, south_west, west] = one_of(c, b, a, is_step);
        let directions =
            [east, south_east, south_west, west, (is_step & c).without(a), is_step & c & a];
        solver.land(simd, boards, &classes, Number([a, b, c, d, e, f]), moves, |_, _, _| {});
        steps::add_destinations(simd, &moves.origins, &directions, &mut moves.destinations);
        pass!(simd, {
            let mut is_legal = simd.splat(0);
            for plane in 0..HOLES {
                is_legal = is_legal | moves.destinations[plane].without(boards.taken[plane]);
            }
            moves.lanes = is_legal.without(boards.forbidden(simd, moves));
        });
    }

    /// Counts all that the jumpers of a class reach, and returns how many they are.
    #[inline(always)]
    fn offer<S: Simd<Plane = P>>(
        &mut self,
        simd: S,
        solver: &mut Solver<P>,
        boards: Boards<P>,
        pieces: &Planes<P>,
        class: usize,
    ) -> Number<P, 4> {
        let mut chains = solver.factor(simd, boards, class);
        chains.find_jumpers(pieces, &mut self.jumpers);
        let jumpers = class_of_mut(&mut self.jumpers, class);
        chains.spread(jumpers);
        let mut reached = Number::zero(simd);
        chains.count(&[simd.splat(0); 6], &mut reached);
        to_bytes(simd, &reached.0[..6], &mut self.bytes.reached[class]);
        let mut count = Number::<P, 4>::zero(simd);
        match jumpers.first_chunk::<SMALL_CLASS>().filter(|_| class > 0) {
            Some(jumpers) => count.add_ones(*jumpers),
            None => count.add_ones::<LARGE_CLASS>(*jumpers),
        }
        count
    }
}

/// Those of `lanes` in which three bits make 0, 1, 2 and 3.
#[inline(always)]
fn one_of<P: Bits>(high: P, middle: P, low: P, lanes: P) -> [P; 4] {
    let (under_two, two_or_three) = (lanes.without(high | middle), lanes.without(high) & middle);
    [under_two.without(low), under_two & low, two_or_three.without(low), two_or_three & low]
}

/// Separate loops, so that each has the narrowest numbers that it can.
#[inline(always)]
fn draw<P: Plane>(bytes: &mut Bytes, streams: &mut Streams) {
    #[inline(always)]
    fn offer(bytes: &Bytes, lane: usize) -> Offer {
        let mut offer = Offer { pieces: bytes.pieces[lane], ..Offer::default() };
        for class in 0..4 {
            offer.jumpers[class] = bytes.jumpers[class / 2][lane] >> (class % 2 * 4) & 15;
            offer.landings[class] = bytes.reached[class][lane] - offer.jumpers[class];
        }
        offer
    }
    for lane in 0..P::LANES {
        bytes.indices[lane] = offer(bytes, lane).size().max(1);
    }
    for lane in 0..P::LANES {
        let mut stream = streams.get(lane);
        bytes.indices[lane] = index_under(bytes.indices[lane], stream.bits());
        streams.set(lane, stream);
    }
    for lane in 0..P::LANES {
        let Candidate { kind, piece, option } = offer(bytes, lane).candidate(bytes.indices[lane]);
        (bytes.kinds_and_pieces[lane], bytes.options[lane]) = (kind << 4 | piece, option);
    }
}
