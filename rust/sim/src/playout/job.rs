//! One thread's share of a run, and the plies that it plays with the flood.
//!
//! A game has two random streams. Its opening, and all of it if every agent is random, is drawn
//! from one, and the agents draw from the other. So the openings are the same whoever plays.

use std::ops::Range;

use sternhalma_core::{
    Generator, Move, MoveSet, Position, Progress, SAMPLED_TOGETHER, Sampled, Sampler, SetupError,
    Simd, Stream, dispatch,
};
use sternhalma_engine::{Agent, Player, Random, reserve};

use super::results::Results;
use super::{Games, KEPT_MOVES, Roots, Simulation, lanes};
use crate::encoding::{self, StoredMove};
use crate::{Seats, seats, slot};

/// A game that has begun.
pub(super) struct Unfinished {
    pub index: usize,
    pub position: Position,
    pub plies: u32,
    pub stream: Stream,
    pub random: Random,
    pub moves: Vec<StoredMove>,
}

impl Sampled for Unfinished {
    #[inline(always)]
    fn position(&self) -> &Position {
        &self.position
    }

    #[inline(always)]
    fn stream(&mut self) -> &mut Stream {
        &mut self.stream
    }
}

pub(super) struct Job<'a> {
    pub simulation: &'a Simulation,
    pub agents: &'a [Agent],
    pub progress: &'a Progress,
    pub results: Results,
    pub roots: Option<Roots<'a>>,
    start: Position,
    first_number: u64,
    /// The indices of the games that have not begun.
    waiting: Range<usize>,
    /// Games that are past their openings.
    opened: Vec<Unfinished>,
    players: Vec<Player>,
    /// Large, so made only when they are needed.
    sampler: Option<Box<Sampler>>,
    generator: Option<Box<Generator>>,
}

impl<'a> Job<'a> {
    pub fn new(
        simulation: &'a Simulation,
        agents: &'a [Agent],
        roots: Option<Roots<'a>>,
        numbers: Range<u64>,
        progress: &'a Progress,
    ) -> Result<Self, SetupError> {
        let count = (numbers.end - numbers.start) as usize;
        Ok(Job {
            simulation,
            agents,
            progress,
            results: Results::new(simulation, count)?,
            roots,
            start: simulation.start.normalized(),
            first_number: numbers.start,
            waiting: 0..count,
            opened: Vec::new(),
            players: seats::players(agents, simulation.start.rules()),
            sampler: None,
            generator: None,
        })
    }

    /// Plays in lanes while there are enough games for that, and then with the flood.
    pub fn run(mut self) -> Result<Games, SetupError> {
        // The lanes may leave more games than the flood takes at a time.
        let (mut games, left) = (Vec::new(), lanes::play(&mut self)?);
        self.opened.extend(left);
        loop {
            while games.len() < SAMPLED_TOGETHER
                && let Some(game) = self.next_game()?
            {
                games.push(game);
            }
            if games.is_empty() || self.progress.is_stopped() {
                return self.results.into_games();
            }
            self.flood(&mut games, u32::MAX, self.is_all_random())?;
        }
    }

    pub fn is_all_random(&self) -> bool {
        self.agents.iter().all(|agent| *agent == Agent::Random)
    }

    /// At most how many more games [`Job::next_game`] gives.
    pub fn games_left(&self) -> usize {
        self.waiting.len() + self.opened.len()
    }

    /// A game that goes on after its opening. Those that end sooner are noted.
    pub fn next_game(&mut self) -> Result<Option<Unfinished>, SetupError> {
        while self.opened.is_empty() && !self.waiting.is_empty() && !self.progress.is_stopped() {
            let mut games = std::mem::take(&mut self.opened);
            games.extend(self.waiting.by_ref().take(SAMPLED_TOGETHER).map(|index| {
                let number = self.first_number + index as u64;
                let (position, plies, number) = match self.roots {
                    None => (self.start, 0, number),
                    Some(Roots { roots, count }) => {
                        let root = &roots[(number / count) as usize];
                        (root.position, root.plies, root.first_game + number % count)
                    }
                };
                let mut random = Random::new(self.simulation.seed, number, 0);
                let [low, high] = [random.bits(), random.bits()];
                let stream =
                    Stream([low as u32, (low >> 32) as u32, high as u32, (high >> 32) as u32 | 1]);
                Unfinished { index, position, plies, stream, random, moves: Vec::new() }
            }));
            let plies = if self.is_all_random() { 0 } else { self.simulation.opening_plies };
            self.flood(&mut games, plies, true)?;
            self.opened = games;
        }
        Ok(self.opened.pop())
    }

    /// Plays up to so many `plies` in each of `games`, and takes out those that end.
    fn flood(
        &mut self,
        games: &mut Vec<Unfinished>,
        plies: u32,
        is_sampled: bool,
    ) -> Result<(), SetupError> {
        let Simulation { max_plies, keep_moves, kernel, .. } = *self.simulation;
        let is_over = |game: &mut Unfinished| slot::is_over(&game.position, game.plies, max_plies);
        let (mut legal, mut chosen) = (Vec::new(), [Move::Pass; SAMPLED_TOGETHER]);
        dispatch!(kernel, |simd| {
            for ply in 0..=plies {
                if games.iter_mut().any(is_over) {
                    for Unfinished { index, position, plies, mut moves, .. } in
                        games.extract_if(.., is_over)
                    {
                        self.results.note(index, plies, &position, &mut moves)?;
                        self.progress.complete(1);
                    }
                }
                if ply == plies || games.is_empty() || self.progress.is_stopped() {
                    break;
                }
                let chosen = &mut chosen[..games.len()];
                if is_sampled {
                    self.sampler.get_or_insert_default().draw(simd, games, chosen);
                } else {
                    self.ask_agents(simd, games, &mut legal, chosen);
                }
                for (game, &chosen) in games.iter_mut().zip(&*chosen) {
                    if keep_moves {
                        reserve(&mut game.moves, 1, KEPT_MOVES)?;
                        game.moves.push(encoding::store(chosen));
                    }
                    game.position.advance(chosen);
                    game.plies += 1;
                }
            }
            Ok(())
        })
    }

    /// The agents' moves, which are those that they would make in lanes.
    #[inline(always)]
    fn ask_agents<S: Simd>(
        &mut self,
        simd: S,
        games: &mut [Unfinished],
        legal: &mut Vec<MoveSet>,
        chosen: &mut [Move],
    ) {
        legal.resize(games.len(), MoveSet::NONE);
        let positions = games.iter().map(|game| &game.position);
        self.generator.get_or_insert_default().renew(simd, positions.zip(&mut *legal));
        let (seats, max_plies) = (Seats::of(&self.start), self.simulation.max_plies);
        for ((Unfinished { position, plies, random, .. }, legal), chosen) in
            games.iter_mut().zip(legal).zip(chosen)
        {
            let seat = seats.seat(position.turn());
            let left = self.simulation.is_scored().then(|| (max_plies - *plies) as usize);
            *chosen = match self.agents[seat] {
                Agent::Random => legal.nth(|count| random.below(count)),
                _ => self.players[seat].choose(position, legal, left, random, self.progress),
            };
        }
    }
}
