//! Games from one start, a game in each lane.

use super::choice::{Chooser, Mover, Turn};
use super::jumps::{Boards, ClassRules, Solver, class_rules};
use super::lanes::{self, MAX_LANES, flip};
use super::number::{Constant, Number};
use super::random::{Attempt, Streams};
use super::table::Table;
use super::{Moves, PLANE_HOLES, Planes, can_slice, pass, plane_of};
use crate::kernel::{Bits, Plane};
use crate::movegen::offer::ATTEMPTS;
use crate::{Color, Kernel, Move, Position, Simd, dispatch};

/// A block of games. A round is [`choose`](SlicedGames::choose) or
/// [`attempt`](SlicedGames::attempt), and then [`play`](SlicedGames::play).
pub trait SlicedGames {
    /// How many games fit, at most [`MAX_LANES`].
    fn lanes(&self) -> usize;

    /// Puts the start in `lanes`, which are idle.
    fn start(&mut self, lanes: &[usize]);

    /// Takes a lane from the start to a position that is neither won nor at the limit. It has
    /// armies of the same sizes, and the colours that have finished at the start still have.
    fn skip_to(&mut self, lane: usize, position: &Position, plies: u32);

    /// Makes a lane idle.
    fn stop(&mut self, lane: usize);

    /// Chooses a move in each lane, where `color` has to be to move. The candidates are all moves if
    /// `is_random` has 1, and for 0 those that gain the most in its [`Ranking`](crate::Ranking).
    ///
    /// `draw` is given each lane's number of candidates, and replaces it by an index in the order of
    /// [`MoveSet::nth`](crate::MoveSet::nth). A lane without a candidate passes. If it was greedy
    /// and has not finished, it is appended to `stalled`.
    fn choose(
        &mut self,
        color: Color,
        is_random: &[u8; MAX_LANES],
        draw: &mut dyn FnMut(&mut [u16]),
        stalled: &mut Vec<usize>,
    );

    /// Gives each `stalled` lane the legal move that `choose` finds, instead of the pass. Its position
    /// is right only about the pieces of `color`, the occupied holes, and so the moves.
    fn unstall(
        &mut self,
        color: Color,
        stalled: &[usize],
        choose: &mut dyn FnMut(usize, &Position) -> Move,
    );

    /// Tries to draw a random move in each lane, as a [`Sampler`](crate::Sampler) would.
    fn attempt(&mut self, streams: &mut Streams);

    /// Whether the last attempt in a lane failed. Its stream can then go on only in the lane.
    fn is_drawing(&self, lane: usize) -> bool;

    /// Writes each lane's move as the numbers of its two holes, or `pass`, or `none`.
    fn write_moves(&self, pass: u8, none: u8, moves: &mut [[u8; 2]]);

    /// Plays the moves, and lists the lanes whose games are then won or at their limit.
    fn play(&mut self, ended: &mut Vec<usize>);

    /// How many plies the game in a lane has.
    fn plies(&self, lane: usize) -> u32;

    /// The colours that have taken a place in a lane, the first first.
    fn places(&self, lane: usize) -> [Option<Color>; 6];

    /// The position in a lane that is not idle.
    fn position(&self, lane: usize) -> Position;
}

/// A block with every lane idle, or `None` if the rules need the flood. `start` is not won, and
/// `max_plies` is not zero.
pub fn sliced_games(
    kernel: Kernel,
    start: &Position,
    max_plies: u32,
) -> Option<Box<dyn SlicedGames>> {
    can_slice(start.rules()).then(|| dispatch!(kernel, |simd| Block::boxed(simd, start, max_plies)))
}

struct Block<S: Simd> {
    simd: S,
    table: Table<S>,
    rules: [ClassRules; 4],
    solver: Solver<S::Plane>,
    moves: Moves<S::Plane>,
    /// The lanes that play a move or a pass in this round.
    playing: S::Plane,
    /// For [`SlicedGames::choose`], made at its first call.
    chooser: Option<Box<Chooser<S>>>,
    movers: [Option<Mover>; 6],
    /// For [`SlicedGames::attempt`], likewise.
    attempt: Option<Box<Attempt<S::Plane>>>,
    /// The pieces to move in each lane.
    pieces: Option<Box<Planes<S::Plane>>>,
    /// Minus the number of attempts that have failed in this ply.
    failures: Number<S::Plane, { ATTEMPTS.ilog2() as usize }>,
}

impl<S: Simd> Block<S> {
    fn boxed(simd: S, start: &Position, max_plies: u32) -> Box<dyn SlicedGames> {
        let zero = simd.splat(0);
        Box::new(Block {
            simd,
            table: Table::new(simd, start, max_plies),
            rules: class_rules(start.rules(), &Vec::from_iter(start.colors())),
            solver: Solver::new(zero),
            moves: Moves { lanes: zero, origins: [zero; _], destinations: [zero; _] },
            playing: zero,
            chooser: None,
            movers: Default::default(),
            attempt: None,
            pieces: None,
            failures: Number::zero(simd),
        })
    }
}

/// Gives a lane that has no move yet the `chosen` one.
fn set_move<P: Plane>(moves: &mut Moves<P>, lane: usize, chosen: Move) {
    if let Move::Piece(origin, destination) = chosen {
        flip(&mut moves.origins[plane_of(origin)], lane);
        flip(&mut moves.destinations[plane_of(destination)], lane);
        flip(&mut moves.lanes, lane);
    }
}

impl<S: Simd> SlicedGames for Block<S> {
    fn lanes(&self) -> usize {
        S::Plane::LANES
    }

    fn start(&mut self, lanes: &[usize]) {
        pass!(self.simd, self.table.start(lanes));
    }

    fn skip_to(&mut self, lane: usize, position: &Position, plies: u32) {
        self.table.skip_to(lane, position, plies);
    }

    fn stop(&mut self, lane: usize) {
        self.table.stop(lane);
    }

    fn choose(
        &mut self,
        color: Color,
        is_random: &[u8; MAX_LANES],
        draw: &mut dyn FnMut(&mut [u16]),
        stalled: &mut Vec<usize>,
    ) {
        let Block { simd, table, rules, solver, moves, playing, .. } = self;
        let (simd, lanes) = (*simd, S::Plane::LANES);
        let chooser = self.chooser.get_or_insert_with(|| Box::new(Chooser::new(simd)));
        let mover =
            self.movers[color as usize].get_or_insert_with(|| Mover::new(table.rules(), color));
        pass!(simd, {
            *playing = table.turns[color as usize];
            let moving = playing.without(table.finished[color as usize]);
            let random = moving & lanes::from_bytes(simd, is_random)[0];
            let boards = Boards { taken: &table.taken, rules, turns: &table.turns };
            let (pieces, greedy) = (table.army(color), moving.without(random));
            let turn = Turn { mover, boards, pieces, random, greedy };
            let count = chooser.count(solver, &turn);
            lanes::list(greedy.without(count.nonzero()), stalled);

            let (mut low, mut high, mut numbers) = ([0; MAX_LANES], [0; MAX_LANES], [0; MAX_LANES]);
            lanes::to_bytes(simd, &count.0[..8], &mut low);
            lanes::to_bytes(simd, &count.0[8..], &mut high);
            for lane in 0..lanes {
                numbers[lane] = u16::from_le_bytes([low[lane], high[lane]]);
            }
            draw(&mut numbers[..lanes]);
            for lane in 0..lanes {
                [low[lane], high[lane]] = numbers[lane].to_le_bytes();
            }
            let mut index = Number::zero(simd);
            index.0[..8].copy_from_slice(&lanes::from_bytes(simd, &low));
            index.0[8..].copy_from_slice(&lanes::from_bytes(simd, &high)[..2]);
            chooser.choose(solver, &turn, index, moves);
        });
    }

    fn unstall(
        &mut self,
        color: Color,
        stalled: &[usize],
        choose: &mut dyn FnMut(usize, &Position) -> Move,
    ) {
        if !stalled.is_empty() {
            self.table.visit_movers(color, stalled, |lane, position| {
                set_move(&mut self.moves, lane, choose(lane, position));
            });
        }
    }

    fn attempt(&mut self, streams: &mut Streams) {
        let Block { simd, table, rules, solver, moves, playing, failures, .. } = self;
        let (simd, mut hopeless) = (*simd, Vec::new());
        let attempt = self.attempt.get_or_insert_with(|| Attempt::new(simd.splat(0)));
        let pieces = self.pieces.get_or_insert_with(|| Box::new([simd.splat(0); _]));
        pass!(simd, {
            let (mut count, [mut live, mut finished]) = (Number::zero(simd), [simd.splat(0); 2]);
            for color in table.colors() {
                let lanes = table.turns[color as usize];
                count.set(simd, lanes, &Constant::new(table.army_size(color)));
                (live, finished) =
                    (live | lanes, finished | (lanes & table.finished[color as usize]));
            }
            table.gather_movers(pieces);
            let boards = Boards { taken: &table.taken, rules, turns: &table.turns };
            attempt.run(simd, (solver, boards), (pieces, &count), streams, moves);
            moves.lanes = moves.lanes.without(finished);
            let failed = live.without(moves.lanes | finished);
            failures.count_down(failed);
            failures.keep(failed);
            *playing = live.without(failures.nonzero());
            lanes::list(failed & *playing, &mut hopeless);
            if !hopeless.is_empty() {
                for plane in moves.origins.iter_mut().chain(&mut moves.destinations) {
                    *plane = *plane & moves.lanes;
                }
            }
        });
        for lane in hopeless {
            let mut stream = streams.get(lane);
            set_move(&mut self.moves, lane, stream.draw_from(&self.table.position(lane).moves()));
            streams.set(lane, stream);
        }
    }

    fn is_drawing(&self, lane: usize) -> bool {
        self.failures.0.iter().any(|bit| lanes::is_set(bit, lane))
    }

    fn write_moves(&self, pass: u8, none: u8, moves: &mut [[u8; 2]]) {
        let mut numbers = [none; 256];
        numbers[1] = pass;
        for (number, hole) in numbers[128..].iter_mut().zip(&PLANE_HOLES) {
            *number = hole.number() as u8;
        }
        let (simd, mut codes) = (self.simd, [[0; MAX_LANES]; 2]);
        pass!(simd, {
            for (codes, holes) in
                codes.iter_mut().zip([&self.moves.origins, &self.moves.destinations])
            {
                let mut bits = Number([self.moves.lanes; 8]);
                bits.0[..7].copy_from_slice(&lanes::encode(simd, holes));
                bits.keep(self.moves.lanes);
                bits.0[0] = bits.0[0] | self.playing.without(self.moves.lanes);
                lanes::to_bytes(simd, &bits.0, codes);
            }
        });
        for (holes, (&from, &to)) in moves.iter_mut().zip(codes[0].iter().zip(&codes[1])) {
            *holes = [numbers[usize::from(from)], numbers[usize::from(to)]];
        }
    }

    fn play(&mut self, ended: &mut Vec<usize>) {
        pass!(self.simd, self.table.play(&self.moves, self.playing, ended));
    }

    fn plies(&self, lane: usize) -> u32 {
        self.table.plies(lane)
    }

    fn places(&self, lane: usize) -> [Option<Color>; 6] {
        self.table.places[lane]
    }

    fn position(&self, lane: usize) -> Position {
        self.table.position(lane)
    }
}
