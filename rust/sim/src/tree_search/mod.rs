//! Monte Carlo tree search in every game of a batch, in lockstep, so that one call of a network
//! evaluates a leaf of each tree.
//!
//! A tree has its own random stream and never looks at another, so threads change no result.

mod evaluation;
mod gumbel;
mod node;
mod puct;
mod tree;

use sternhalma_core::{AtLimit, Kernel, Progress, SetupError, dispatch, interruptible};
use sternhalma_engine::Random;

use crate::Batch;
use crate::encoding::{self, PASS};
use crate::memory::{claim, collected, repeated, with_room};
use crate::slot::Slot;
use crate::workers::Workers;
pub use evaluation::Logits;
use evaluation::Priors;
pub use gumbel::Gumbel;
use node::Edge;
pub use puct::Puct;
use tree::{SIMULATION_BYTES, Tree};

/// The most simulations of one search, in all its trees together. Each takes about a kilobyte.
pub const MAX_SIMULATIONS: u64 = 1 << 24;
/// The most leaves that one tree gives in a round.
pub const MAX_LEAVES: u32 = 1024;
/// The largest value that an evaluator may give, so that no sum of values overflows.
const MAX_VALUE: f64 = 1e30;
/// A subtree is kept if it has at most this many nodes for each simulation of the last search.
const KEPT_PER_SIMULATION: usize = 4;
/// Fewer leaves than this are not worth handing to another thread.
const LEAVES_PER_JOB: usize = 64;

/// What does not fit when the memory runs out.
const SEARCH: &str = "this search";

/// How a simulation finds its way down.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub enum Selection {
    Puct(Puct),
    Gumbel(Gumbel),
}

/// What a search found. The root of game i has `legal[offsets[i]..offsets[i + 1]]`.
pub struct Decisions {
    /// The action to play in each game.
    pub actions: Vec<i64>,
    /// By game, the root's mean value for each colour from the mover on.
    pub values: Vec<f32>,
    /// Where each root's actions start in the three lists that follow.
    pub offsets: Vec<i64>,
    /// The legal actions.
    pub legal: Vec<i64>,
    /// The training target of each.
    pub policy: Vec<f32>,
    /// The simulations that went through each, those of a kept subtree included.
    pub visits: Vec<i32>,
}

/// A tree for each game of a batch.
pub struct TreeSearch {
    selection: Selection,
    seed: u64,
    trees: Vec<Tree>,
    /// A batch without games, with the settings that leaves get.
    template: Batch,
    /// The searches that have begun, which names their random streams.
    searches: u64,
    /// The simulations that the last of them planned.
    planned: u32,
    /// Whether that search can still be added to.
    is_open: bool,
    /// The games that pad the leaves that wait, and the number of their legal actions.
    padding: (usize, usize),
}

impl TreeSearch {
    /// Empty trees for the games of `batch`.
    pub fn new(batch: &Batch, selection: Selection, seed: u64) -> Result<TreeSearch, SetupError> {
        claim(batch.size() * size_of::<Tree>())?;
        // A truncation is no result, so a search looks past it.
        let scored_at = (batch.at_limit == AtLimit::Score).then_some(batch.max_plies);
        let trees = batch.slots.iter().map(|&root| Tree::new(root, batch.seats(), scored_at));
        let (trees, mut template) = (collected(trees, SEARCH)?, batch.emptied(seed));
        (template.max_plies, template.autoreset) = (scored_at.unwrap_or(crate::MAX_PLIES), false);
        Ok(TreeSearch {
            selection,
            seed,
            trees,
            template,
            searches: 0,
            planned: 0,
            is_open: false,
            padding: (0, 0),
        })
    }

    /// The number of trees.
    pub fn size(&self) -> usize {
        self.trees.len()
    }

    /// Whether the rules can make the moves of one leaf take long to find.
    pub fn may_be_slow(&self) -> bool {
        self.template.rules().may_be_slow()
    }

    /// Begins a search of `simulations` in each game, and forgets any leaves that wait. One that
    /// `is_elastic` makes more in a tree that needs them to try each move that Gumbel considers.
    pub fn begin(
        &mut self,
        batch: &Batch,
        simulations: u32,
        is_elastic: bool,
    ) -> Result<(), SetupError> {
        let total = u64::from(simulations) * self.trees.len() as u64;
        if total > MAX_SIMULATIONS {
            return Err(SetupError(format!(
                "{simulations} simulations in each of {} trees are too many: a search makes at most \
                 {MAX_SIMULATIONS} in all, at about a kilobyte each",
                self.trees.len()
            )));
        }
        for (game, (tree, root)) in (0..).zip(self.trees.iter_mut().zip(&batch.slots)) {
            tree.begin(root, simulations, is_elastic, Random::new(self.seed, game, !self.searches));
        }
        (self.searches, self.planned, self.is_open) = (self.searches + 1, simulations, true);
        self.padding = (0, 0);
        Ok(())
    }

    /// Whether a search has begun from the positions that `batch` has now, and has not ended.
    pub fn is_searching(&self, batch: &Batch) -> bool {
        let mut pairs = self.trees.iter().zip(&batch.slots);
        self.is_open && pairs.all(|(tree, slot)| tree.has_root(slot))
    }

    /// Whether every tree has begun the simulations that were planned.
    pub fn is_done(&self) -> bool {
        self.trees.iter().all(|tree| tree.begun >= tree.planned)
    }

    /// The leaves that wait for [`TreeSearch::backup`]. Unless some do already, each tree first
    /// begins up to `per_tree` simulations, and with `is_capped` no more than were planned. As long
    /// as any root is new, the leaves are those roots instead. Copies pad them to `least` games,
    /// and [`TreeSearch::backup`] ignores the answers for those.
    ///
    /// After an error, or if `progress` was stopped, the search has ended and no leaf waits.
    pub fn select(
        &mut self,
        per_tree: u32,
        is_capped: bool,
        least: usize,
        progress: &Progress,
    ) -> Result<Batch, SetupError> {
        let leaves = self.descend(per_tree, is_capped, progress).and_then(|()| {
            let size = self.waiting().max(least);
            claim(size * size_of::<Slot>())?;
            let mut slots = with_room(size, SEARCH)?;
            slots.extend(self.trees.iter().flat_map(|tree| &tree.leaves).map(|leaf| leaf.slot));
            let (real, first_root) = (slots.len(), self.trees.first().map(|tree| tree.root));
            if let Some(filler) = slots.last().copied().or(first_root) {
                slots.resize(size, filler);
                self.padding = (size - real, (size - real) * filler.move_count());
            }
            Ok(self.template.with_games(slots))
        });
        if leaves.is_err() || progress.is_stopped() {
            self.trees.iter_mut().for_each(Tree::cancel);
            (self.is_open, self.padding) = (false, (0, 0));
        }
        leaves
    }

    fn descend(
        &mut self,
        per_tree: u32,
        is_capped: bool,
        progress: &Progress,
    ) -> Result<(), SetupError> {
        if self.waiting() > 0 {
            return Ok(());
        }
        if self.trees.iter().any(Tree::is_unevaluated) {
            return self.trees.iter_mut().try_for_each(Tree::select_root);
        }
        let ((workers, per_job), selection) = (self.workers(per_tree as usize), &self.selection);
        let descend = |trees: &mut [Tree]| {
            dispatch!(Kernel::active(), |simd| {
                for tree in trees.iter_mut() {
                    tree.select(simd, selection, per_tree, is_capped, progress)?;
                }
                Ok(())
            })?;
            claim(trees.iter().map(|tree| tree.leaves.len() * size_of::<[Edge; 4]>()).sum())
        };
        let jobs = self.trees.chunks_mut(per_job);
        let outcomes =
            workers.map(jobs, |trees| interruptible(&|| progress.is_stopped(), || descend(trees)));
        outcomes.into_iter().collect()
    }

    /// The number of leaves that wait.
    pub fn waiting(&self) -> usize {
        self.trees.iter().map(|tree| tree.leaves.len()).sum()
    }

    /// The number of answers that [`TreeSearch::backup`] takes: the leaves and their padding.
    pub fn rows(&self) -> usize {
        self.waiting() + self.padding.0
    }

    /// Gives the leaves that wait their priors, and their values by leaf from the mover on. If
    /// these are refused, or `progress` stops this early, the leaves go on waiting.
    pub fn backup(
        &mut self,
        mut logits: Logits,
        mut values: &[f64],
        progress: &Progress,
    ) -> Result<(), SetupError> {
        let (players, width) =
            (self.template.seats().count(), encoding::action_count(self.template.rules()));
        let (workers, per_job) = self.workers(self.waiting().div_ceil(self.trees.len().max(1)));
        self.check_sizes(logits, values, width)?;
        // The priors of every leaf come first, so that a bad logit changes no tree.
        let jobs = self.trees.chunks(per_job).map(|trees| {
            let leaves = trees.iter().flat_map(|tree| &tree.leaves);
            let count = trees.iter().map(|tree| tree.leaves.len()).sum::<usize>();
            let is_flat = matches!(logits, Logits::Flat(_));
            let legal =
                if is_flat { leaves.clone().map(|leaf| leaf.slot.moves.count()).sum() } else { 0 };
            (logits.split_off(legal, count * width), leaves, count)
        });
        let priors = workers.map(jobs, |(logits, leaves, count)| {
            claim(count * SIMULATION_BYTES)?;
            let (mut priors, mut all) = (Priors::new(logits), Vec::with_capacity(count));
            dispatch!(Kernel::active(), |simd| {
                for leaf in leaves.take_while(|_| !progress.is_stopped()) {
                    all.push(priors.next(simd, leaf)?);
                }
                Ok(all)
            })
        });
        let priors = priors.into_iter().collect::<Result<Vec<_>, SetupError>>()?;
        if progress.is_stopped() {
            return Ok(());
        }
        let jobs = self.trees.chunks_mut(per_job).zip(priors).map(|(trees, priors)| {
            (trees, values.split_off(..priors.len() * players).unwrap_or_default(), priors)
        });
        workers.map(jobs, |(trees, values, priors)| {
            let mut answers = priors.into_iter().zip(values.chunks(players));
            trees.iter_mut().for_each(|tree| tree.expand(&mut answers));
        });
        self.padding = (0, 0);
        Ok(())
    }

    fn check_sizes(&self, logits: Logits, values: &[f64], width: usize) -> Result<(), SetupError> {
        let leaves = self.trees.iter().flat_map(|tree| &tree.leaves);
        let (rows, players) = (self.rows(), self.template.seats().count());
        let (name, expected, found) = match logits {
            _ if values.len() != rows * players => ("values", rows * players, values.len()),
            Logits::Uniform => ("logits", 0, 0),
            Logits::Flat(flat) => {
                let legal: usize = leaves.map(|leaf| leaf.slot.moves.count()).sum();
                ("flat logits", legal + self.padding.1, flat.len())
            }
            Logits::Dense(dense) => ("dense logits", rows * width, dense.len()),
        };
        if expected != found {
            return Err(SetupError(format!("these leaves need {expected} {name}, not {found}")));
        }
        match values[..self.waiting() * players]
            .iter()
            .find(|value| value.is_nan() || value.abs() > MAX_VALUE)
        {
            Some(value) => Err(SetupError(format!("values must be finite, not {value:?}"))),
            None => Ok(()),
        }
    }

    /// Ends the search. A game that is over gets the pass, and its rewards as values.
    pub fn decide(&mut self) -> Result<Decisions, SetupError> {
        if !self.is_open || self.trees.iter().any(Tree::is_unevaluated) || self.waiting() > 0 {
            return Err(SetupError("a result needs a search: call select, and then backup".into()));
        }
        let (size, players) = (self.trees.len(), self.template.seats().count());
        claim(size * (size_of::<Slot>() + SIMULATION_BYTES))?;
        let roots = collected(self.trees.iter().map(|tree| tree.root), SEARCH)?;
        let (offsets, legal) =
            self.template.with_games(roots).legal_actions(&Progress::default())?;
        let mut all = Decisions {
            actions: repeated(PASS as i64, size, SEARCH)?,
            values: with_room(size * players, SEARCH)?,
            policy: repeated(0.0, legal.len(), SEARCH)?,
            visits: repeated(0, legal.len(), SEARCH)?,
            offsets,
            legal,
        };
        self.is_open = false;
        // By action, its place in `legal` for the game at hand. A banned action has no edge.
        let mut places = vec![0; encoding::action_count(self.template.rules())];
        for (game, tree) in self.trees.iter_mut().enumerate() {
            let own = all.offsets[game] as usize..all.offsets[game + 1] as usize;
            let (values, decision) = tree.decide(&self.selection)?;
            all.values.extend(values.into_iter().map(|value| value as f32));
            let Some((root, chosen, policy)) = decision else {
                all.policy[own.start] = 1.0;
                continue;
            };
            all.actions[game] = root.edges[chosen].action.into();
            own.for_each(|place| places[all.legal[place] as usize] = place);
            for (edge, share) in root.edges.iter().zip(policy) {
                let place = places[usize::from(edge.action)];
                (all.policy[place], all.visits[place]) = (share as f32, edge.visits as i32);
            }
        }
        Ok(all)
    }

    /// Keeps the subtree of each game's action.
    pub fn advance(&mut self, actions: &[i64]) {
        let (most_nodes, (workers, per_job)) =
            (KEPT_PER_SIMULATION * self.planned as usize, self.workers(4));
        workers.map(
            self.trees.chunks_mut(per_job).zip(actions.chunks(per_job)),
            |(trees, actions)| {
                dispatch!(Kernel::active(), |simd| for (tree, &action) in
                    trees.iter_mut().zip(actions)
                {
                    tree.advance(simd, action, most_nodes);
                })
            },
        );
        self.is_open = false;
    }

    /// Threads for a round with so many leaves a tree, and the trees of each job.
    fn workers(&self, per_tree: usize) -> (Workers, usize) {
        let per_job = LEAVES_PER_JOB.div_ceil(per_tree.max(1));
        let threads = if self.trees.len() > per_job { self.template.threads } else { 1 };
        (Workers::shared(threads), per_job)
    }
}
