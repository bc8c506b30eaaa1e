//! The loop that deepens a search, tries for a proof beside it, and reports.

use sternhalma_core::{Move, Position, Simd};

use super::TEMPO;
use super::budget::NodeCounter;
use super::proof::{Proof, Prover};

/// What a search found.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Analysis {
    /// The move to play.
    pub best: Move,
    /// The lead of the mover, or of its team, over the best rival in hundredths of a move. Without
    /// a rival, it is minus the moves that are left.
    pub score: i32,
    /// The plies to a proven win, negative for a loss. Without a rival, it is the length of the
    /// shortest way that was found.
    pub win_in: Option<i32>,
    /// The last iteration that was finished.
    pub depth: u32,
    /// The positions that were evaluated.
    pub nodes: u64,
    /// The expected line of play, which starts with `best`.
    pub pv: Vec<Move>,
    /// Whether a deeper search would find the same.
    pub(super) is_final: bool,
}

/// The result of one iteration.
pub struct Line {
    pub moves: Vec<Move>,
    pub score: i32,
}

/// The loop that all three searches share.
pub struct Deepening<'a> {
    pub root: Position,
    pub last_depth: u32,
    pub pause_at: Option<u32>,
    pub plies_left: Option<usize>,
    counter: NodeCounter<'a>,
    prover: Prover<'a>,
    proof: Option<Proof>,
    on_depth: &'a mut dyn FnMut(&Analysis),
}

impl<'a> Deepening<'a> {
    /// A forced win may start with any of `allowed`.
    pub fn new(
        root: Position,
        allowed: &'a [Move],
        last_depth: u32,
        counter: NodeCounter<'a>,
        on_depth: &'a mut dyn FnMut(&Analysis),
    ) -> Deepening<'a> {
        let prover = Prover::new(&root, allowed);
        let proof = prover.immediate().filter(|_| root.places().next().is_none());
        let (pause_at, plies_left) = (None, None);
        Deepening { root, last_depth, pause_at, plies_left, counter, proof, prover, on_depth }
    }

    /// The nodes of all threads so far.
    pub fn nodes(&self) -> u64 {
        self.counter.nodes()
    }

    /// `iterate` returns its line, if it got as far as one, and whether that line is final.
    pub fn run<S: Simd>(
        &mut self,
        simd: S,
        mut iterate: impl FnMut(u32, &mut NodeCounter) -> (Option<Line>, bool),
    ) -> Analysis {
        let mut line = Line { moves: Vec::new(), score: 0 };
        let mut finished = 0;
        for depth in 1..=self.last_depth {
            let (deeper, is_final) = iterate(depth, &mut self.counter);
            line = deeper.unwrap_or(line);
            if depth > 1 && self.counter.is_spent() {
                break;
            }
            finished = depth;
            self.prove(simd, depth, is_final);
            let analysis = self.analysis(&line, depth);
            (self.on_depth)(&analysis);
            self.counter.report();
            let is_won = self.proof.as_ref().is_some_and(|proof| proof.is_won);
            let is_done = self.pause_at.map_or(is_won, |last| depth == last);
            if is_final || is_done || self.counter.is_spent() {
                return Analysis { is_final, ..analysis };
            }
        }
        self.analysis(&line, finished)
    }

    /// Gives the prover a share of the work, and a large one when nothing else is left to do.
    fn prove<S: Simd>(&mut self, simd: S, depth: u32, is_final: bool) {
        const MIN_NODES: u64 = 1_000;
        const FINAL_NODES: u64 = 1_000_000;
        /// Longer proofs are out of reach.
        const MAX_ROUNDS: u32 = 4;
        // Alone on the board, the race is its own proof.
        let is_open = self.root.colors().count() > 1 && self.root.places().next().is_none();
        if self.proof.is_none() && is_open {
            let (plies, allowance) = if is_final || depth == self.last_depth {
                (self.last_depth, FINAL_NODES)
            } else {
                (depth, MIN_NODES + self.counter.nodes() / 64)
            };
            let plies = plies.min(MAX_ROUNDS * self.root.colors().count() as u32);
            self.proof = self.prover.prove(simd, plies, allowance, &mut self.counter);
        }
    }

    fn analysis(&self, line: &Line, depth: u32) -> Analysis {
        let (mut pv, mut score) = (line.moves.clone(), line.score);
        let mut win_in = None;
        if self.root.colors().count() == 1 {
            let end = pv.iter().fold(self.root, |position, &next| position.play_unchecked(next));
            win_in = end.winner().map(|_| pv.len() as i32);
        } else if let Some(proof) = &self.proof {
            let plies = proof.plies as i32;
            if proof.is_won {
                (pv, score, win_in) = (proof.line.clone(), score.max(TEMPO), Some(plies));
            } else {
                // The loser keeps racing, even if another move would put the end off.
                (score, win_in) = (score.min(-TEMPO), Some(-plies));
            }
        }
        let left = self.plies_left.unwrap_or(usize::MAX);
        Analysis {
            best: pv[0],
            score,
            win_in: win_in.filter(|plies| plies.unsigned_abs() as usize <= left),
            depth,
            nodes: self.counter.nodes(),
            pv,
            is_final: false,
        }
    }
}
