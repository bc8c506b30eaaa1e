//! Games from one start that each play a ply at a time, so that they share their floods.

use sternhalma_core::{Generator, Move, MoveSet, Position, Progress, Sampler, Simd};
use sternhalma_engine::{Agent, Player, Random};

use crate::{Seats, seats};

/// The games that are still going on, with an item for each in every list but the agents'.
pub(crate) struct Lockstep<'a> {
    /// The place that each game had at the start.
    games: Vec<usize>,
    positions: Vec<Position>,
    randoms: Vec<Random>,
    moves: Vec<MoveSet>,
    chosen: Vec<Move>,
    seats: Seats,
    agents: &'a [Agent],
    players: Vec<Player>,
    /// Large, so made only for an agent that needs them.
    generator: Option<Box<Generator>>,
    sampler: Option<Box<Sampler>>,
}

impl<'a> Lockstep<'a> {
    /// A game for each of `randoms`, up to [`sternhalma_core::SAMPLED_TOGETHER`].
    pub fn new(start: &Position, agents: &'a [Agent], randoms: Vec<Random>) -> Self {
        let count = randoms.len();
        Lockstep {
            games: (0..count).collect(),
            positions: vec![start.normalized(); count],
            randoms,
            moves: vec![MoveSet::NONE; count],
            chosen: vec![Move::Pass; count],
            seats: Seats::of(start),
            agents,
            players: seats::players(agents, start.rules()),
            generator: None,
            sampler: None,
        }
    }

    pub fn len(&self) -> usize {
        self.games.len()
    }

    /// Drops the games that are won, and reports each with its last position.
    #[inline(always)]
    pub fn retire_won(&mut self, mut report: impl FnMut(usize, &Position)) {
        if self.positions.iter().all(|position| position.winner().is_none()) {
            return;
        }
        for index in (0..self.len()).rev() {
            if self.positions[index].winner().is_some() {
                report(self.games.swap_remove(index), &self.positions.swap_remove(index));
                self.randoms.swap_remove(index);
                self.moves.swap_remove(index);
                self.chosen.swap_remove(index);
            }
        }
    }

    /// Plays one ply in every game, at random if it `is_opening`. None may be won.
    #[inline(always)]
    pub fn advance<S: Simd>(&mut self, simd: S, is_opening: bool, progress: &Progress) {
        let Lockstep { positions, randoms, moves, chosen, .. } = self;
        let Some(seat) = positions.first().map(|first| self.seats.seat(first.turn())) else {
            return;
        };
        if is_opening || self.agents[seat] == Agent::Random {
            let randoms = &mut randoms[..];
            let sampler = self.sampler.get_or_insert_default();
            sampler.draw(simd, positions, |index| randoms[index].bits(), chosen);
        } else {
            let generator = self.generator.get_or_insert_default();
            generator.renew(simd, positions.iter().zip(moves.iter_mut()));
            let games = positions.iter().zip(moves.iter()).zip(randoms);
            for (((position, moves), random), chosen) in games.zip(chosen.iter_mut()) {
                *chosen = self.players[seat].choose(position, moves, random, progress);
            }
        }
        for (position, &chosen) in positions.iter_mut().zip(chosen.iter()) {
            position.advance(chosen);
        }
    }

    /// Each game with its position.
    pub fn positions(&self) -> impl Iterator<Item = (usize, &Position)> {
        self.games.iter().copied().zip(&self.positions)
    }

    /// Each game with the move that it has just played.
    #[inline(always)]
    pub fn last_moves(&self) -> impl Iterator<Item = (usize, Move)> + Clone {
        self.games.iter().copied().zip(self.chosen.iter().copied())
    }
}
