//! The best few moves of a position, each with its own line and score (MultiPV).
//!
//! In each round, every line is a search to one depth among the moves that the lines before it
//! have left. That works for all three searches alike. Only whole rounds are reported, so that
//! the scores can be compared.

use std::cmp::Reverse;

use sternhalma_core::{Move, Position, Progress, SetupError};

use super::budget::Budget;
use super::engine::allowed_moves;
use super::root_moves::final_distance;
use super::{Analysis, Engine, Limits};

impl Engine {
    /// The best `lines` moves, or all if there are fewer. Proven wins come first, the quickest
    /// first, and then the highest scores. On a last turn before scoring, the nearest come first.
    ///
    /// The limits are for all lines together. `on_depth` gets the lines of each depth that all of
    /// them reached, and the last of those are returned. A single line is [`Engine::search`].
    pub fn analyze(
        &mut self,
        position: &Position,
        limits: &Limits,
        lines: usize,
        progress: &Progress,
        mut on_depth: impl FnMut(&[Analysis]),
    ) -> Result<Vec<Analysis>, SetupError> {
        match lines {
            0 => return Err(SetupError("lines must be at least 1, not 0".into())),
            1 => {
                let report = |line: &Analysis| on_depth(std::slice::from_ref(line));
                return Ok(vec![self.search(position, limits, progress, report)?]);
            }
            _ => limits.validate()?,
        }
        let limits = limits.bounded();
        let budget = Budget::new(&limits, position.rules(), progress);
        let moves = budget.interrupting(|| allowed_moves(&position.normalized(), &limits))?;
        let lines = lines.min(moves.len());
        let mut rounds = Rounds { position, limits: &limits, progress, budget, moves, nodes: 0 };

        let (mut found, mut ranked) = (Vec::<Analysis>::new(), Vec::new());
        for depth in 1..=limits.depth.unwrap_or(Limits::MAX_DEPTH) {
            // A line that is final among the same moves as before need not be searched again.
            found.truncate(found.iter().take_while(|line| line.is_final).count());
            while found.len() < lines
                && let Some(line) = rounds.next_line(self, &found, depth)?
            {
                found.push(line);
            }
            if found.len() < lines {
                break;
            }
            let at_depth =
                |line: &Analysis| Analysis { depth, nodes: rounds.nodes, ..line.clone() };
            ranked = found.iter().map(at_depth).collect();
            ranked.sort_by_key(|line| {
                let distance = final_distance(position, line.best, limits.plies_left);
                (distance, plies_to_win(line).unwrap_or(i32::MAX), Reverse(line.score))
            });
            on_depth(&ranked);
            // Alone on the board, a way home is no proof that there is no shorter one.
            let is_won = |line| plies_to_win(line).is_some() && position.colors().count() > 1;
            if found.iter().all(|line| line.is_final || is_won(line)) {
                break;
            }
        }
        ranked.iter_mut().for_each(|line| line.nodes = rounds.nodes);
        Ok(ranked)
    }
}

fn plies_to_win(line: &Analysis) -> Option<i32> {
    line.win_in.filter(|&plies| plies > 0)
}

/// What the searches of one analysis share.
struct Rounds<'a> {
    position: &'a Position,
    limits: &'a Limits,
    progress: &'a Progress,
    budget: Budget<'a>,
    moves: Vec<Move>,
    nodes: u64,
}

impl Rounds<'_> {
    /// The best line that starts unlike those `found`, if the limits let it reach `depth`.
    /// Depth 1 is always reached.
    fn next_line(
        &mut self,
        engine: &mut Engine,
        found: &[Analysis],
        depth: u32,
    ) -> Result<Option<Analysis>, SetupError> {
        let nodes = self.limits.nodes.map(|most| most.saturating_sub(self.nodes));
        if depth > 1 && (nodes == Some(0) || self.budget.is_out_of_time()) {
            return Ok(None);
        }
        let is_new = |chosen: &Move| found.iter().all(|line| line.best != *chosen);
        let limits = Limits {
            nodes: nodes.map(|left| left.max(1)),
            time: self.budget.time_left(),
            only: self.moves.iter().copied().filter(is_new).collect(),
            pause_at: Some(depth),
            ..self.limits.clone()
        };
        let line = engine.search(self.position, &limits, self.progress, |_| ())?;
        self.nodes += line.nodes;
        Ok((line.depth == depth || line.is_final).then_some(line))
    }
}
