//! Solving a small two-player game: the result of every position, under best play.
//!
//! A *table* has a byte for each pair of armies. It is 0 where neither side can force a win, or
//! where the armies overlap, and otherwise 1 + 2 * the plies to the end + whether the mover wins.

mod index;
mod retrograde;

use std::cmp::Reverse;

use sternhalma_core::{Move, Position, Progress, Rules, SetupError};

use crate::memory::size_text;
use crate::search::view::View;
use index::Armies;

/// The largest table. The next sizes are beyond most machines, where a system that overcommits
/// would grant the memory and then kill the process.
const MAX_BYTES: f64 = 8e9;

/// How a position ends under best play.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Verdict {
    plies: u8,
    mover_wins: bool,
}

impl Verdict {
    #[inline(always)]
    fn byte(self) -> u8 {
        1 + 2 * self.plies + u8::from(self.mover_wins)
    }

    #[inline(always)]
    fn of(byte: u8) -> Option<Verdict> {
        let bits = byte.checked_sub(1)?;
        Some(Verdict { plies: bits / 2, mover_wins: bits % 2 == 1 })
    }
}

/// What a table holds, over every placement of two full armies with red to move.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Totals {
    /// The placements.
    pub positions: u64,
    /// Those that the mover wins.
    pub wins: u64,
    /// Those that the mover loses.
    pub losses: u64,
    /// The plies of the longest win.
    pub longest: u8,
}

/// Makes and reads the table of one set of rules.
pub struct Solver {
    rules: Rules,
    armies: Armies,
}

impl Solver {
    /// Refuses at once a game of teams, or one that is too large.
    pub fn new(rules: Rules) -> Result<Solver, SetupError> {
        if let Some(teams) = rules.teams() {
            return Err(SetupError(format!(
                "only games of two players can be solved, and {teams} is for teams"
            )));
        }
        let bytes = choose(rules.holes().len(), rules.camp()).powi(2);
        if bytes > MAX_BYTES {
            let name = if rules == Rules::STANDARD {
                "the standard game".into()
            } else {
                rules.to_string()
            };
            return Err(SetupError(format!(
                "{name} is too large to solve: its {:.1e} positions need {}, and the limit is {}",
                positions(rules),
                size_text(bytes),
                size_text(MAX_BYTES)
            )));
        }
        Ok(Solver { rules, armies: Armies::new(rules) })
    }

    /// The length of the table.
    pub fn table_size(&self) -> usize {
        self.armies.len().pow(2)
    }

    /// The table. It means nothing if `progress` was stopped.
    pub fn solve(&self, threads: usize, progress: &Progress) -> Result<Vec<u8>, SetupError> {
        retrograde::solve(self.rules, &self.armies, threads, progress)
    }

    /// Counts the results in `table`.
    pub fn totals(&self, table: &[u8]) -> Totals {
        let mut counts = [0; 256];
        table.iter().for_each(|&byte| counts[usize::from(byte)] += 1);
        let positions = positions(self.rules) as u64;
        let mut totals = Totals { positions, wins: 0, losses: 0, longest: 0 };
        for (byte, count) in (0..=u8::MAX).zip(counts).filter(|&(_, count)| count > 0) {
            match Verdict::of(byte) {
                Some(Verdict { plies, mover_wins: true }) => {
                    (totals.wins, totals.longest) = (totals.wins + count, plies);
                }
                Some(_) => totals.losses += count,
                None => {}
            }
        }
        totals
    }

    /// The plies to the end: positive if the mover wins, negative if it loses, 0 if the game is
    /// over, and `None` if neither side can force a win.
    pub fn win_in(&self, table: &[u8], position: &Position) -> Result<Option<i32>, SetupError> {
        self.check(position)?;
        let signed =
            |Verdict { plies, mover_wins }| i32::from(plies) * if mover_wins { 1 } else { -1 };
        Ok(self.verdict(table, position).map(signed))
    }

    /// The moves that win soonest, or else that do not lose, or else that lose last, sorted.
    pub fn best_moves(&self, table: &[u8], position: &Position) -> Result<Vec<Move>, SetupError> {
        self.check(position)?;
        let worth = |chosen: Move| match self.verdict(table, &position.play_unchecked(chosen)) {
            Some(Verdict { plies, mover_wins: true }) => i32::from(plies) - 256,
            Some(Verdict { plies, .. }) => 256 - i32::from(plies),
            None => 0,
        };
        let mut moves = position.moves().sorted();
        let best = moves.iter().copied().map(worth).max();
        moves.retain(|&chosen| Some(worth(chosen)) == best);
        Ok(moves)
    }

    /// The best move that gains the most ground, so that an undecided game gets somewhere too.
    pub fn choose(&self, table: &[u8], position: &Position) -> Result<Move, SetupError> {
        let gain = |&chosen: &Move| Reverse(View::of(position.turn()).gain(chosen));
        Ok(self.best_moves(table, position)?.into_iter().min_by_key(gain).unwrap_or(Move::Pass))
    }

    fn verdict(&self, table: &[u8], position: &Position) -> Option<Verdict> {
        let mover = position.turn();
        if let Some(winner) = position.winner() {
            return Some(Verdict { plies: 0, mover_wins: winner == mover });
        }
        let [own, theirs] =
            [mover, mover.opposite()].map(|color| self.armies.rank_of(position, color));
        Verdict::of(*table.get(theirs * self.armies.len() + own)?)
    }

    fn check(&self, position: &Position) -> Result<(), SetupError> {
        let (rules, mover) = (self.rules, position.turn());
        let is_full = |color| position.pieces(color).len() == rules.camp();
        if position.rules() != rules {
            Err(SetupError(format!("this solution is for {rules}, and {position} has other rules")))
        } else if position.colors().count() != 2 || !is_full(mover) || !is_full(mover.opposite()) {
            Err(SetupError(format!(
                "a solution is for two opposite colours with full armies, unlike {position}"
            )))
        } else {
            Ok(())
        }
    }
}

fn positions(rules: Rules) -> f64 {
    let (holes, pieces) = (rules.holes().len(), rules.camp());
    choose(holes, pieces) * choose(holes - pieces, pieces)
}

/// The binomial coefficient, which is exact while it is small.
fn choose(items: usize, taken: usize) -> f64 {
    (0..taken)
        .fold(1.0, |ways, index| ways * items.saturating_sub(index) as f64 / (index + 1) as f64)
}
