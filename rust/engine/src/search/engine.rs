//! The engine, which sets up the search that a position calls for.

use std::thread;

use sternhalma_core::{Kernel, Move, Position, Progress, Rules, SetupError, Simd};
use sternhalma_core::{compiled, dispatch, interruptible};

use super::budget::Budget;
use super::claims::Claims;
use super::crowd::Crowd;
use super::deepening::{Analysis, Deepening};
use super::duel::Duel;
use super::finishing::keep_finishing_moves;
use super::limits::{Limits, out_of_range};
use super::networks::Networks;
use super::race::{EXACT_DEPTH, Race, with_turn};
use super::race_line::race_line;
use super::root_moves::{self, Phase, RootMove, final_distance, has_finished, prefer};
use super::transposition::TranspositionTable;
use super::user_network::UserNetwork;

/// WebAssembly starts no threads, and is much smaller without the code for them.
const HAS_THREADS: bool = !cfg!(target_family = "wasm");
/// Nor does it take a user's network.
const HAS_USER_NETWORKS: bool = !cfg!(target_family = "wasm");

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
    /// With one, the engine plays only the game that it is for.
    user_network: Option<UserNetwork>,
    table: TranspositionTable,
    threads: usize,
    /// The rules that the networks and the table's entries are for.
    rules: Rules,
    /// By colour, what is left of the last way home that was found.
    plans: [Vec<Move>; 6],
}

impl Engine {
    /// The largest hash table, in MiB.
    pub const MAX_HASH_MB: usize = 1 << 16;
    /// The most threads.
    const MAX_THREADS: usize = 1024;

    /// An engine with a hash table of `hash_mb` MiB. Threads serve two armies in contact.
    pub fn new(hash_mb: usize, threads: usize) -> Result<Engine, SetupError> {
        let settings =
            [("hash_mb", hash_mb, Engine::MAX_HASH_MB), ("threads", threads, Engine::MAX_THREADS)];
        for (name, value, most) in settings {
            if !(1..=most).contains(&value) {
                return Err(out_of_range(name, most as u64, value as u64));
            }
        }
        let (networks, table) =
            (Networks::fitted(Rules::STANDARD), TranspositionTable::new(hash_mb)?);
        let (rules, plans) = (Rules::STANDARD, Default::default());
        Ok(Engine { networks, user_network: None, table, threads, rules, plans })
    }

    /// This engine with `network`, if there is one. It then refuses to search any other game.
    #[must_use]
    pub fn with_network(mut self, network: Option<UserNetwork>) -> Engine {
        if let Some(network) = network {
            self.adopt(network.rules(), network.networks());
            self.user_network = Some(network);
        }
        self
    }

    /// Forgets all earlier searches, so that the next one is that of a new engine.
    pub fn clear(&mut self) {
        self.table.clear();
        self.plans = Default::default();
    }

    /// Gets ready for other rules, with their networks.
    pub(crate) fn adopt(&mut self, rules: Rules, networks: Networks) {
        (self.rules, self.networks) = (rules, networks);
        self.clear();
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
        let limits = limits.bounded();
        let budget = Budget::new(&limits, position.rules(), progress);
        // The caller's own move lists have to be whole.
        let on_depth = |analysis: &Analysis| interruptible(&|| false, || on_depth(analysis));
        budget.interrupting(|| self.search_within(position, &limits, &budget, on_depth))
    }

    fn search_within(
        &mut self,
        position: &Position,
        limits: &Limits,
        budget: &Budget,
        mut on_depth: impl FnMut(&Analysis),
    ) -> Result<Analysis, SetupError> {
        let root = position.normalized();
        if HAS_USER_NETWORKS && let Some(network) = &self.user_network {
            network.check(root.rules(), root.colors().count())?;
        }
        let mut allowed = allowed_moves(&root, limits)?;
        let distance = |&chosen: &Move| final_distance(&root, chosen, limits.plies_left);
        let least = allowed.iter().map(distance).min();
        allowed.retain(|chosen| Some(distance(chosen)) == least);
        if self.rules != root.rules() {
            self.adopt(root.rules(), Networks::fitted(root.rules()));
        } else if limits.is_level {
            self.clear();
        }
        let mut searched = allowed.clone();
        if root.places().next().is_some() || root.rules().has_teams() {
            // No proof looks for a lesser place, or for one colour's part of a win.
            prefer(&mut searched, |chosen| has_finished(&root.play_unchecked(chosen), root.turn()));
        }
        root_moves::drop_spoiling_moves(&root, &mut searched);
        let phase = root_moves::phase(&root, &self.networks);
        let is_unhindered = phase == Phase::Race && !root_moves::has_rival_in_target(&root);
        if is_unhindered && may_lose_its_way(limits, &root) {
            keep_finishing_moves(&root, &mut searched, &self.networks, budget);
        } else if phase != Phase::Race || root_moves::has_rival_ahead(&root) {
            // A rival that moves to and fro could otherwise make a race do the same.
            root_moves::drop_retreats(&root, &mut searched, &self.networks);
        }
        let candidates = root_moves::candidates(&root, &searched, limits.noise, limits.seed);

        self.table.age();
        let last_depth = limits.depth.unwrap_or(Limits::MAX_DEPTH);
        let mut deepening =
            Deepening::new(root, &allowed, last_depth, budget.counter(), &mut on_depth);
        (deepening.pause_at, deepening.plies_left) = (limits.pause_at, limits.plies_left);
        let mut analysis = dispatch!(Kernel::active(), |simd| {
            match phase {
                Phase::Duel => self.duel(simd, &mut deepening, &candidates, budget),
                Phase::Crowd => self.crowd(simd, &mut deepening, &candidates),
                Phase::Race => self.race(simd, &mut deepening, &candidates),
            }
        });
        analysis.nodes = deepening.nodes();
        Ok(analysis)
    }

    /// Helper threads search the same position, and speed the first one up through the table.
    fn duel<S: Simd>(
        &self,
        simd: S,
        deepening: &mut Deepening,
        candidates: &[RootMove],
        budget: &Budget,
    ) -> Analysis {
        /// Shallower iterations end sooner than a thread starts.
        const SHARED_DEPTH: u32 = 5;

        let (root, last_depth) = (deepening.root, deepening.last_depth);
        let claims = (self.threads > 1).then(Claims::new);
        let start = || {
            compiled!(
                simd,
                Duel::new(simd, &root, candidates, &self.networks, &self.table, claims.as_ref())
            )
        };
        let help = || {
            let (mut duel, mut counter) = (start(), budget.counter());
            for depth in SHARED_DEPTH - 1..=last_depth {
                duel.deepen(simd, depth, &mut counter);
                if counter.is_spent() {
                    break;
                }
            }
            counter.report();
        };
        let help = || budget.interrupting(help);
        // Threads that live only for this call leave nothing behind to break after a fork.
        thread::scope(|scope| {
            let (mut duel, mut helpers) = (start(), 1..self.threads);
            let analysis = deepening.run(simd, |depth, counter| {
                while HAS_THREADS
                    && depth >= SHARED_DEPTH
                    && !counter.is_spent()
                    && helpers.next().is_some()
                    && thread::Builder::new().spawn_scoped(scope, help).is_ok()
                {
                    counter.report();
                }
                (duel.deepen(simd, depth, counter), false)
            });
            budget.close();
            analysis
        })
    }

    fn crowd<S: Simd>(
        &self,
        simd: S,
        deepening: &mut Deepening,
        candidates: &[RootMove],
    ) -> Analysis {
        let root = deepening.root;
        let mut crowd = compiled!(simd, Crowd::new(simd, &root, candidates, &self.networks.crowd));
        deepening.run(simd, |depth, counter| (crowd.deepen(simd, depth, counter), false))
    }

    fn race<S: Simd>(
        &mut self,
        simd: S,
        deepening: &mut Deepening,
        candidates: &[RootMove],
    ) -> Analysis {
        /// The rival's plan only serves the score and the line, so a narrow beam will do.
        const RIVAL_DEPTH: u32 = 8;

        let (root, networks) = (deepening.root, &self.networks);
        let (mover, rival) = (root.turn(), root.after(root.turn()));
        let mut own = compiled!(simd, Race::new(&root, candidates, networks));
        let their_root = with_turn(root, rival);
        let their_moves = root_moves::candidates(&their_root, &their_root.moves().sorted(), 0, 0);
        let mut theirs = (root.colors().count() == 2)
            .then(|| compiled!(simd, Race::new(&their_root, &their_moves, networks)));

        own.resume(&self.plans[mover as usize]);

        let analysis = deepening.run(simd, |depth, counter| {
            let mut is_final = own.deepen(simd, depth, counter);
            if let Some(theirs) = theirs.as_mut().filter(|_| depth <= RIVAL_DEPTH) {
                is_final &= theirs.deepen(simd, depth, counter);
            }
            let their_plan = theirs.as_ref().map(Race::plan);
            (Some(race_line(simd, &root, own.plan(), their_plan, networks, counter)), is_final)
        });
        self.plans[mover as usize] = own.plan().moves[1..].to_vec();
        analysis
    }
}

/// Whether a race under these limits may not find, or not keep to, a whole way home.
fn may_lose_its_way(limits: &Limits, root: &Position) -> bool {
    limits.depth.is_some_and(|depth| depth < EXACT_DEPTH)
        || limits.is_level && root.colors().count() == 1
}

pub(super) fn allowed_moves(root: &Position, limits: &Limits) -> Result<Vec<Move>, SetupError> {
    let only = &limits.only;
    if limits.pause_at.is_some() {
        // One line of several gets its moves from here in the first place.
        return Ok(only.clone());
    }
    if let Some(winner) = root.winner() {
        return Err(SetupError(format!("there is nothing to search: {winner} has won")));
    }
    let mut moves = Vec::with_capacity(128);
    root.moves().for_each(|chosen| moves.push(chosen));
    for &chosen in only {
        if !moves.contains(&chosen) {
            // A list that was interrupted lacks some legal moves.
            if !root.is_legal(chosen) {
                return Err(SetupError(format!(
                    "{chosen} cannot be searched: it is not a legal move"
                )));
            }
            moves.push(chosen);
        }
    }
    moves.retain(|chosen| only.is_empty() || only.contains(chosen));
    Ok(moves)
}
