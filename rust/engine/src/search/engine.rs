//! Iterative deepening over the search that a position calls for.

use std::thread;
use std::time::Duration;

use sternhalma_core::{Kernel, Move, Position, Progress, Rules, SetupError, Simd};
use sternhalma_core::{compiled, dispatch};

use super::budget::{Budget, Meter};
use super::conduct::{self, Candidate, Phase};
use super::crowd::{self, Crowd};
use super::duel::Duel;
use super::geometry::with_turn;
use super::limits::{Limits, out_of_range};
use super::network::Networks;
use super::proof::{Proof, Prover};
use super::race::{MAX_WIDTH, Plan, Race};
use super::table::Table;
use super::{MOVE, TEMPO};

/// What a search found.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Analysis {
    /// The move to play.
    pub best: Move,
    /// The mover's lead over the best rival in hundredths of a move. Without a rival, it is minus
    /// the moves that are left.
    pub score: i32,
    /// The plies to a proven win, negative for a loss.
    pub win_in: Option<i32>,
    /// The last iteration that was finished.
    pub depth: u32,
    /// The positions that were evaluated.
    pub nodes: u64,
    /// The expected line of play, which starts with `best`.
    pub pv: Vec<Move>,
}

/// The result of one iteration.
pub(super) struct Line {
    pub moves: Vec<Move>,
    pub score: i32,
}

/// A computer player that remembers its work from one search to the next.
///
/// ```
/// use sternhalma_core::{Position, Progress, Rules};
/// use sternhalma_engine::{Engine, Limits};
///
/// let start = Position::start(2, Rules::STANDARD)?;
/// let mut engine = Engine::new(16, 1)?;
/// let analysis = engine.search(&start, &Limits::level(3)?, &Progress::default(), |_| ())?;
/// assert!(start.moves().contains(analysis.best));
/// # Ok::<(), sternhalma_core::SetupError>(())
/// ```
pub struct Engine {
    pub(crate) networks: Networks,
    table: Table,
    threads: usize,
    /// The rules that the table's entries are for.
    rules: Rules,
    /// By colour, what is left of the last way home that was found.
    plans: [Vec<Move>; 6],
}

impl Engine {
    /// The largest hash table, in MiB.
    pub const MAX_HASH_MB: usize = 1 << 16;
    /// The most threads.
    pub const MAX_THREADS: usize = 1024;

    /// An engine with a hash table of `hash_mb` MiB. Threads serve two armies in contact.
    pub fn new(hash_mb: usize, threads: usize) -> Result<Engine, SetupError> {
        let settings =
            [("hash_mb", hash_mb, Engine::MAX_HASH_MB), ("threads", threads, Engine::MAX_THREADS)];
        for (name, value, most) in settings {
            if !(1..=most).contains(&value) {
                return Err(out_of_range(name, most as u64, value as u64));
            }
        }
        let (networks, table) = (Networks::tuned(), Table::new(hash_mb)?);
        Ok(Engine { networks, table, threads, rules: Rules::STANDARD, plans: Default::default() })
    }

    /// Forgets all earlier searches, so that the next one is that of a new engine.
    pub fn clear(&mut self) {
        self.table.clear();
        self.plans = Default::default();
    }

    /// Finds a move, within one second if `limits` has no limit.
    ///
    /// `on_depth` gets the result of each finished iteration. When `progress` is stopped, the best
    /// move so far is returned. A search also ends once more work cannot change its result.
    pub fn search(
        &mut self,
        position: &Position,
        limits: &Limits,
        progress: &Progress,
        mut on_depth: impl FnMut(&Analysis),
    ) -> Result<Analysis, SetupError> {
        limits.validate()?;
        let mut limits = limits.clone();
        if limits.depth.is_none() && limits.nodes.is_none() {
            limits.time.get_or_insert(Duration::from_secs(1));
        }
        let budget = Budget::new(&limits, position.rules(), progress);
        let root = position.normalized();
        let allowed = allowed_moves(&root, &limits.only)?;
        let mut sporting = allowed.clone();
        conduct::keep_sporting(&root, &mut sporting);
        let candidates = conduct::candidates(&root, &sporting, limits.noise, limits.seed);

        if std::mem::replace(&mut self.rules, root.rules()) != root.rules() {
            self.clear();
        }
        self.table.age();
        let mut deepening = Deepening {
            root,
            last_depth: limits.depth.unwrap_or(Limits::MAX_DEPTH),
            meter: budget.meter(),
            prover: Prover::new(&root, &allowed),
            proof: None,
            on_depth: &mut on_depth,
        };
        let mut analysis = dispatch!(Kernel::active(), |simd| {
            match conduct::phase(&root, &self.networks) {
                Phase::Duel => self.duel(simd, &mut deepening, &candidates, &budget),
                Phase::Crowd => self.crowd(simd, &mut deepening, &candidates),
                Phase::Race => self.race(simd, &mut deepening, &candidates),
            }
        });
        analysis.nodes = deepening.meter.nodes();
        Ok(analysis)
    }

    /// Helper threads search the same position, and speed the first one up through the table.
    fn duel<S: Simd>(
        &self,
        simd: S,
        deepening: &mut Deepening,
        candidates: &[Candidate],
        budget: &Budget,
    ) -> Analysis {
        let (root, last_depth) = (deepening.root, deepening.last_depth);
        let start =
            || compiled!(simd, Duel::new(&root, candidates, &self.networks.duel, &self.table));
        let help = |index: u32| {
            let (mut duel, mut meter) = (start(), budget.meter());
            for depth in 2 + index % 2..=last_depth {
                duel.deepen(simd, depth, &mut meter);
                if meter.is_spent() {
                    break;
                }
            }
            meter.report();
        };
        // Threads that live only for this call leave nothing behind to break after a fork.
        thread::scope(|scope| {
            let (mut duel, mut helpers) = (start(), 1..self.threads as u32);
            let analysis = deepening.run(simd, |depth, meter| {
                // Shallow iterations end sooner than a thread starts.
                while depth > 4
                    && !meter.is_spent()
                    && let Some(index) = helpers.next()
                    && thread::Builder::new().spawn_scoped(scope, move || help(index)).is_ok()
                {
                    meter.report();
                }
                (duel.deepen(simd, depth, meter), false)
            });
            budget.close();
            analysis
        })
    }

    fn crowd<S: Simd>(
        &self,
        simd: S,
        deepening: &mut Deepening,
        candidates: &[Candidate],
    ) -> Analysis {
        let root = deepening.root;
        let mut crowd = compiled!(simd, Crowd::new(&root, candidates, &self.networks.crowd));
        deepening.run(simd, |depth, meter| (crowd.deepen(simd, depth, meter), false))
    }

    /// Each iteration doubles the width of the beam.
    fn race<S: Simd>(
        &mut self,
        simd: S,
        deepening: &mut Deepening,
        candidates: &[Candidate],
    ) -> Analysis {
        /// Ways of up to this many moves are ruled out exactly, from iteration 6 on.
        const EXACT_MOVES: u32 = 4;
        /// The rival's plan only serves the score and the line, so a narrow beam will do.
        const RIVAL_WIDTH: usize = 256;

        let (root, networks) = (deepening.root, &self.networks);
        let (mover, rival) = (root.turn(), root.after(root.turn()));
        let mut own = compiled!(simd, Race::new(&root, candidates, networks));
        let their_root = with_turn(root, rival);
        let their_moves = conduct::candidates(&their_root, &their_root.moves().sorted(), 0, 0);
        let mut theirs = (root.colors().count() == 2)
            .then(|| compiled!(simd, Race::new(&their_root, &their_moves, networks)));

        let mut widest = 0;
        let analysis = deepening.run(simd, |depth, meter| {
            let width = (1 << depth.min(30)).min(MAX_WIDTH);
            if depth == 1 {
                meter.spend(candidates.len());
            } else {
                own.resume(&self.plans[mover as usize]);
                if !own.is_exact() && width > widest {
                    own.widen(simd, width, meter);
                    widest = width;
                }
                let is_short =
                    own.plan().cost() <= MOVE * (1 + EXACT_MOVES.min(1 + depth / 2)) as i32;
                if is_short
                    && own.plan().remainder.is_none()
                    && !own.is_exact()
                    && widest < MAX_WIDTH
                {
                    own.widen(simd, MAX_WIDTH, meter);
                    widest = MAX_WIDTH;
                }
                if let Some(theirs) = &mut theirs
                    && !theirs.is_exact()
                    && width <= RIVAL_WIDTH
                {
                    theirs.widen(simd, width, meter);
                }
            }
            let line = race_line(
                simd,
                &root,
                own.plan(),
                theirs.as_ref().map(Race::plan),
                networks,
                meter,
            );
            (Some(line), own.is_exact() && depth > 4 || width == MAX_WIDTH)
        });
        self.plans[mover as usize] = own.plan().moves[1..].to_vec();
        analysis
    }
}

fn allowed_moves(root: &Position, only: &[Move]) -> Result<Vec<Move>, SetupError> {
    if let Some(winner) = root.winner() {
        return Err(SetupError(format!("there is nothing to search: {winner} has won")));
    }
    let mut moves = Vec::with_capacity(128);
    root.moves().for_each(|chosen| moves.push(chosen));
    if let Some(illegal) = only.iter().find(|chosen| !moves.contains(chosen)) {
        return Err(SetupError(format!("{illegal} cannot be searched: it is not a legal move")));
    }
    moves.retain(|chosen| only.is_empty() || only.contains(chosen));
    Ok(moves)
}

/// Plays the plans against each other for as long as they stay legal. Colours without one play
/// what the crowd network predicts.
fn race_line<S: Simd>(
    simd: S,
    root: &Position,
    own: &Plan,
    theirs: Option<&Plan>,
    networks: &Networks,
    meter: &mut Meter,
) -> Line {
    let mover = root.turn();
    let (mut position, mut moves) = (root.play_unchecked(own.moves[0]), vec![own.moves[0]]);
    let mut own_moves = own.moves[1..].iter().copied();
    let mut their_moves = theirs.map(|plan| plan.moves.iter().copied());
    while position.winner().is_none() && own_moves.len() > 0 {
        let next = match &mut their_moves {
            _ if position.turn() == mover => own_moves.next(),
            Some(planned) => planned.next(),
            None => Some(crowd::predict(simd, &networks.crowd, &position, meter)),
        };
        let Some(next) = next.filter(|&next| position.moves().contains(next)) else { break };
        position.advance(next);
        moves.push(next);
    }
    let rivals = root.colors().filter(|&color| color != mover);
    let rival_cost = theirs
        .map(Plan::cost)
        .or_else(|| rivals.map(|rival| networks.solo_cost(root, rival)).min());
    Line { moves, score: rival_cost.map_or(0, |cost| cost + TEMPO) - own.cost() }
}

/// The loop that all three searches share.
struct Deepening<'a> {
    root: Position,
    last_depth: u32,
    meter: Meter<'a>,
    prover: Prover<'a>,
    proof: Option<Proof>,
    on_depth: &'a mut dyn FnMut(&Analysis),
}

impl Deepening<'_> {
    /// `iterate` returns its line, if it got as far as one, and whether that line is final.
    fn run<S: Simd>(
        &mut self,
        simd: S,
        mut iterate: impl FnMut(u32, &mut Meter) -> (Option<Line>, bool),
    ) -> Analysis {
        self.proof = self.prover.immediate();
        let mut line = Line { moves: Vec::new(), score: 0 };
        let mut finished = 0;
        for depth in 1..=self.last_depth {
            let (deeper, is_final) = iterate(depth, &mut self.meter);
            line = deeper.unwrap_or(line);
            if depth > 1 && self.meter.is_spent() {
                break;
            }
            finished = depth;
            self.prove(simd, depth, is_final);
            let analysis = self.analysis(&line, depth);
            (self.on_depth)(&analysis);
            self.meter.report();
            let is_won = self.proof.as_ref().is_some_and(|proof| proof.winner == self.root.turn());
            if is_final || is_won || self.meter.is_spent() {
                break;
            }
        }
        self.analysis(&line, finished)
    }

    /// Gives the prover a share of the work, and a large one when nothing else is left to do.
    fn prove<S: Simd>(&mut self, simd: S, depth: u32, is_final: bool) {
        const LEAST_NODES: u64 = 10_000;
        const FINAL_NODES: u64 = 2_000_000;
        // Alone on the board, the race is its own proof.
        if self.proof.is_none() && self.root.colors().count() > 1 {
            let (plies, allowance) = if is_final || depth == self.last_depth {
                (self.last_depth, FINAL_NODES)
            } else {
                (depth, LEAST_NODES + self.meter.nodes() / 4)
            };
            self.proof = self.prover.prove(simd, plies, allowance, &mut self.meter);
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
            if proof.winner == self.root.turn() {
                (pv, score, win_in) = (proof.line.clone(), score.max(TEMPO), Some(plies));
            } else {
                // The loser keeps racing, even if another move would put the end off.
                (score, win_in) = (score.min(-TEMPO), Some(-plies));
            }
        }
        Analysis { best: pv[0], score, win_in, depth, nodes: self.meter.nodes(), pv }
    }
}
