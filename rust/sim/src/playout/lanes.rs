//! Games in the lanes of the sliced kernel. A lane whose game ends takes the next one.

use sternhalma_core::{Color, MAX_LANES, SetupError, SlicedGames, Streams, sliced_games};
use sternhalma_engine::{Agent, Greedy, Noise, Random, reserve};

use super::job::{Job, Unfinished};
use super::{KEPT_MOVES, Simulation};
use crate::Seats;
use crate::encoding::{STORED_PASS, StoredMove};

/// A round costs as much as about this many plies of the flood, however few lanes are in use.
const MIN_GAMES: usize = 80;

/// Growing a list for each game in each round is slow, so this many rounds are gathered first.
const LOGGED_ROUNDS: usize = 64;

/// In the log, a lane that made no move in a round.
const NO_MOVE: u8 = STORED_PASS - 1;

#[derive(Clone, Copy)]
struct Game {
    index: usize,
    /// The first row of the log that is this game's.
    first_row: usize,
}

struct Lanes {
    block: Box<dyn SlicedGames>,
    games: Vec<Option<Game>>,
    idle: Vec<usize>,
    streams: Box<Streams>,
    randoms: Vec<Random>,
    /// The draw of each lane in this round.
    bits: Vec<u64>,
    greedy: Box<Greedy>,
    /// By lane, the moves of its game that have left the log.
    moves: Vec<Vec<StoredMove>>,
    /// By round and lane. The padding keeps a lane's moves out of each other's way in the cache.
    log: Vec<[StoredMove; MAX_LANES + 32]>,
}

/// Plays games of the job for as long as lanes pay, and returns those that it has not finished.
pub(super) fn play(job: &mut Job) -> Result<Vec<Unfinished>, SetupError> {
    let Simulation { start, kernel, max_plies, opening_plies, .. } = job.simulation;
    let is_worth_it = job.games_left() >= MIN_GAMES
        && *max_plies > 0
        && start.winner().is_none()
        && !job.agents.iter().any(|agent| agent.is_slow());
    let Some(block) = is_worth_it.then(|| sliced_games(*kernel, start, *max_plies)).flatten()
    else {
        return Ok(Vec::new());
    };
    let (mut lanes, mut listed) = (Lanes::new(block, job), Vec::new());
    // Agents play in step, so a game joins when its turn comes.
    let opening = (0..*opening_plies as usize % job.agents.len()).map(drop);
    let first_turn = opening.fold(start.turn(), |color, ()| start.after(color));
    let (mut turn, is_all_random) = (first_turn, job.is_all_random());
    while job.games_left() + lanes.in_use() >= MIN_GAMES && !job.progress.is_stopped() {
        if turn == first_turn {
            lanes.fill(job, &mut listed)?;
        }
        if is_all_random {
            lanes.block.attempt(&mut lanes.streams);
        } else {
            lanes.choose(turn, &job.agents[Seats::of(start).seat(turn)], &mut listed);
            turn = start.after(turn);
        }
        lanes.play(job, &mut listed)?;
    }
    lanes.into_unfinished(job)
}

impl Lanes {
    fn new(block: Box<dyn SlicedGames>, job: &Job) -> Lanes {
        let count = block.lanes().min(job.games_left());
        Lanes {
            block,
            games: vec![None; count],
            idle: (0..count).collect(),
            streams: Box::default(),
            randoms: vec![Random::new(0, 0, 0); count],
            bits: vec![0; count],
            greedy: Box::new(Greedy::new(0.0, job.simulation.start.rules().board())),
            moves: vec![Vec::new(); count],
            log: Vec::new(),
        }
    }

    fn in_use(&self) -> usize {
        self.games.len() - self.idle.len()
    }

    /// Begins games in the idle lanes.
    fn fill(&mut self, job: &mut Job, filled: &mut Vec<usize>) -> Result<(), SetupError> {
        filled.clear();
        filled.extend(self.idle.drain(self.idle.len().saturating_sub(job.games_left())..));
        if !filled.is_empty() {
            self.block.start(filled);
        }
        for &lane in &*filled {
            let Some(game) = job.next_game()? else {
                self.block.stop(lane);
                self.idle.push(lane);
                continue;
            };
            self.games[lane] = Some(Game { index: game.index, first_row: self.log.len() });
            self.streams.set(lane, game.stream);
            self.randoms[lane] = game.random;
            if game.plies > 0 || job.roots.is_some() {
                self.block.skip_to(lane, &game.position, game.plies);
                self.moves[lane].extend(game.moves);
            }
        }
        Ok(())
    }

    /// Chooses a move in each lane, with the draws that `agent` makes in a single game.
    fn choose(&mut self, color: Color, agent: &Agent, stalled: &mut Vec<usize>) {
        let Lanes { block, randoms, bits, greedy, .. } = self;
        let noise = Noise::new(if let Agent::Greedy { noise } = *agent { noise } else { 1.0 });
        let mut is_random = [0; MAX_LANES];
        for ((random, is_random), bits) in randoms.iter_mut().zip(&mut is_random).zip(&mut *bits) {
            *bits = random.bits();
            *is_random = noise.strikes(*bits).into();
        }
        let draw = &mut |counts: &mut [u16]| {
            for (count, &bits) in counts.iter_mut().zip(&*bits) {
                *count = Random::scale(bits, usize::from(*count)) as u16;
            }
        };
        stalled.clear();
        block.choose(color, &is_random, draw, stalled);
        block.unstall(color, stalled, &mut |lane, position| {
            greedy.sidestep(position, &position.moves(), &mut randoms[lane])
        });
    }

    /// Plays the chosen moves, and notes the games that are then over.
    fn play(&mut self, job: &mut Job, ended: &mut Vec<usize>) -> Result<(), SetupError> {
        if job.simulation.keep_moves {
            if self.log.len() == LOGGED_ROUNDS {
                (0..self.games.len()).try_for_each(|lane| self.read_log(lane))?;
                self.log.clear();
                self.games.iter_mut().flatten().for_each(|game| game.first_row = 0);
            }
            let mut row = [[0; 2]; _];
            self.block.write_moves(STORED_PASS, NO_MOVE, &mut row[..self.games.len()]);
            self.log.push(row);
        }
        self.block.play(ended);
        for &lane in &*ended {
            let plies = self.block.plies(lane);
            // A position is slow to take out of its lane, and only a score needs it.
            if job.simulation.is_scored() && plies == job.simulation.max_plies {
                let (end, index) = (self.block.position(lane), self.vacate(lane)?);
                job.results.note(index, plies, &end, &mut self.moves[lane])?;
            } else {
                let (index, places) =
                    (self.vacate(lane)?, self.block.places(lane).into_iter().flatten());
                job.results.note_places(index, plies, places, &mut self.moves[lane])?;
            }
        }
        if !ended.is_empty() {
            job.progress.complete(ended.len() as u64);
        }
        Ok(())
    }

    /// Adds a game's part of the log to its own list.
    fn read_log(&mut self, lane: usize) -> Result<(), SetupError> {
        let Some(game) = self.games[lane] else { return Ok(()) };
        let (mut moves, mut count) = ([[0; 2]; LOGGED_ROUNDS], 0);
        for row in &self.log[game.first_row..] {
            moves[count % LOGGED_ROUNDS] = row[lane];
            count += usize::from(row[lane][0] != NO_MOVE);
        }
        reserve(&mut self.moves[lane], count, KEPT_MOVES)?;
        self.moves[lane].extend_from_slice(&moves[..count]);
        Ok(())
    }

    /// Hands each game over to the flood, as soon as it is not in the middle of a draw.
    fn into_unfinished(mut self, job: &mut Job) -> Result<Vec<Unfinished>, SetupError> {
        let mut unfinished = Vec::new();
        while !job.progress.is_stopped() {
            for lane in 0..self.games.len() {
                if self.games[lane].is_some() && !self.block.is_drawing(lane) {
                    let (position, plies) = (self.block.position(lane), self.block.plies(lane));
                    let (stream, random) = (self.streams.get(lane), self.randoms[lane].clone());
                    let index = self.vacate(lane)?;
                    let moves = std::mem::take(&mut self.moves[lane]);
                    unfinished.push(Unfinished { index, position, plies, stream, random, moves });
                }
            }
            if self.in_use() == 0 {
                break;
            }
            self.block.attempt(&mut self.streams);
            self.play(job, &mut Vec::new())?;
        }
        Ok(unfinished)
    }

    /// Makes a lane idle, and returns the index of its game, whose moves are then all in its list.
    fn vacate(&mut self, lane: usize) -> Result<usize, SetupError> {
        self.read_log(lane)?;
        self.block.stop(lane);
        self.idle.push(lane);
        Ok(self.games[lane].take().expect("the lane was in use").index)
    }
}
