//! The results of games that end in any order.

use std::ops::Range;

use sternhalma_core::{Color, Position, Rules, SetupError};
use sternhalma_engine::reserve;

use super::{Games, KEPT_MOVES, RESULTS, Simulation};
use crate::Seats;
use crate::encoding::StoredMove;
use crate::memory::{repeated, with_room};

pub(super) struct Results {
    /// With the moves in the order in which the games ended.
    games: Games,
    /// Where each game's moves are, if they are kept.
    spans: Vec<Range<usize>>,
    seats: Seats,
    plays_on: bool,
    is_scored: bool,
}

impl Results {
    pub fn new(simulation: &Simulation, count: usize) -> Result<Results, SetupError> {
        let games = Games {
            winners: repeated(-1, count, RESULTS)?,
            places: repeated(-1, count * simulation.places_per_game(), RESULTS)?,
            scored: repeated(false, if simulation.is_scored() { count } else { 0 }, RESULTS)?,
            plies: repeated(0, count, RESULTS)?,
            moves: Vec::new(),
        };
        Ok(Results {
            games,
            spans: repeated(0..0, if simulation.keep_moves { count } else { 0 }, RESULTS)?,
            seats: Seats::of(&simulation.start),
            plays_on: simulation.start.rules().has(Rules::PLAY_ON),
            is_scored: simulation.is_scored(),
        })
    }

    /// Notes the end of the game at `index`, which is won or at its limit, and takes its `moves`.
    pub fn note(
        &mut self,
        index: usize,
        plies: u32,
        end: &Position,
        moves: &mut Vec<StoredMove>,
    ) -> Result<(), SetupError> {
        if self.is_scored && end.winner().is_none() {
            self.games.scored[index] = true;
            return self.note_places(index, plies, end.scored_places(), moves);
        }
        self.note_places(index, plies, end.places(), moves)
    }

    /// [`Results::note`] for a game whose places are known.
    pub fn note_places(
        &mut self,
        index: usize,
        plies: u32,
        places: impl Iterator<Item = Color>,
        moves: &mut Vec<StoredMove>,
    ) -> Result<(), SetupError> {
        let (games, players) = (&mut self.games, self.seats.count());
        let (mut seats, mut placed) = ([-1; 6], 0);
        for color in places {
            seats[placed] = self.seats.seat(color) as i8;
            placed += 1;
        }
        games.plies[index] = plies as i32;
        if self.plays_on {
            games.places[index * players..][..players].copy_from_slice(&seats[..players]);
        }
        if !self.plays_on || placed == players {
            games.winners[index] = seats[0];
        }
        if let Some(span) = self.spans.get_mut(index) {
            reserve(&mut games.moves, moves.len(), KEPT_MOVES)?;
            *span = games.moves.len()..games.moves.len() + moves.len();
            games.moves.append(moves);
        }
        Ok(())
    }

    pub fn into_games(self) -> Result<Games, SetupError> {
        let mut moves = with_room(self.games.moves.len(), KEPT_MOVES)?;
        for span in self.spans {
            moves.extend_from_slice(&self.games.moves[span]);
        }
        Ok(Games { moves, ..self.games })
    }
}
