//! Monte Carlo tree search in every game of a batch, in lockstep, so that one call of a network
//! evaluates a leaf of each tree.
//!
//! A tree has its own random stream and never looks at another, so threads change no result.

mod evaluation;
mod gumbel;
mod node;
mod puct;
mod tree;

use sternhalma_core::{Kernel, SetupError, dispatch};
use sternhalma_engine::Random;

use crate::Batch;
use crate::encoding::{self, PASS};
use crate::workers::Workers;
pub use evaluation::Logits;
use evaluation::Priors;
pub use gumbel::Gumbel;
pub use puct::Puct;
use tree::Tree;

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

/// How a simulation finds its way down.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub enum Selection {
    Puct(Puct),
    Gumbel(Gumbel),
}

/// What a search found. The root of game i has `legal[offsets[i]..offsets[i + 1]]`.
#[derive(Default)]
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
}

impl TreeSearch {
    /// Empty trees for the games of `batch`.
    pub fn new(batch: &Batch, selection: Selection, seed: u64) -> TreeSearch {
        let trees = batch.slots.iter().map(|&root| Tree::new(root, batch.seats())).collect();
        let mut template = batch.with_games(Vec::new(), Vec::new());
        (template.max_plies, template.autoreset) = (crate::MAX_PLIES, false);
        TreeSearch { selection, seed, trees, template, searches: 0, planned: 0, is_open: false }
    }

    /// Begins a search of `simulations` in each game, and forgets any leaves that wait.
    pub fn begin(&mut self, batch: &Batch, simulations: u32) -> Result<(), SetupError> {
        let total = u64::from(simulations) * self.trees.len() as u64;
        if total > MAX_SIMULATIONS {
            return Err(SetupError(format!(
                "{simulations} simulations in each of {} trees are too many: a search makes at most \
                 {MAX_SIMULATIONS} in all, at about a kilobyte each",
                self.trees.len()
            )));
        }
        for (game, (tree, root)) in (0..).zip(self.trees.iter_mut().zip(&batch.slots)) {
            tree.begin(root, simulations, Random::new(self.seed, game, !self.searches));
        }
        (self.searches, self.planned, self.is_open) = (self.searches + 1, simulations, true);
        Ok(())
    }

    /// Whether a search has begun from the positions that `batch` has now, and has not ended.
    pub fn is_searching(&self, batch: &Batch) -> bool {
        let mut pairs = self.trees.iter().zip(&batch.slots);
        self.is_open
            && pairs.all(|(tree, slot)| {
                (tree.root.position, tree.root.is_over) == (slot.position, slot.is_over)
            })
    }

    /// Whether every tree has begun the simulations that were planned.
    pub fn is_done(&self) -> bool {
        self.trees.iter().all(|tree| tree.begun >= tree.planned)
    }

    /// The leaves that wait for [`TreeSearch::backup`]. Unless some do already, each tree first
    /// begins up to `per_tree` simulations, and with `is_capped` no more than were planned. As long
    /// as any root is new, the leaves are those roots instead.
    pub fn select(&mut self, per_tree: u32, is_capped: bool) -> Batch {
        let is_new_round = self.waiting() == 0;
        if is_new_round && self.trees.iter().any(Tree::is_unevaluated) {
            self.trees.iter_mut().for_each(Tree::select_root);
        } else if is_new_round {
            let (workers, per_job) = self.workers(per_tree as usize);
            workers.map(self.trees.chunks_mut(per_job), |trees| {
                dispatch!(Kernel::active(), |simd| for tree in trees {
                    let left =
                        if is_capped { tree.planned.saturating_sub(tree.begun) } else { per_tree };
                    tree.select(simd, &self.selection, per_tree.min(left));
                })
            });
        }
        let mut slots = Vec::with_capacity(self.waiting());
        self.trees.iter().for_each(|tree| slots.extend(tree.leaves.iter().map(|leaf| leaf.slot)));
        self.template.with_games(slots.clone(), slots)
    }

    /// The number of leaves that wait.
    pub fn waiting(&self) -> usize {
        self.trees.iter().map(|tree| tree.leaves.len()).sum()
    }

    /// Gives the leaves that wait their priors, and their values by leaf from the mover on. If
    /// these are refused, the leaves go on waiting.
    pub fn backup(&mut self, mut logits: Logits, mut values: &[f64]) -> Result<(), SetupError> {
        let (players, width) =
            (self.template.seats().count(), encoding::action_count(self.template.rules()));
        let (workers, per_job) = self.workers(self.waiting().div_ceil(self.trees.len().max(1)));
        self.check_sizes(logits, values, width)?;
        // The priors of every leaf come first, so that a bad logit changes no tree.
        let jobs = self.trees.chunks(per_job).map(|trees| {
            let slots =
                Vec::from_iter(trees.iter().flat_map(|tree| &tree.leaves).map(|leaf| &leaf.slot));
            let is_flat = matches!(logits, Logits::Flat(_));
            let legal = if is_flat { slots.iter().map(|slot| slot.moves.count()).sum() } else { 0 };
            (logits.split_off(legal, slots.len() * width), slots)
        });
        let priors = workers.map(jobs, |(logits, slots)| {
            let (mut priors, mut all) = (Priors::new(logits), Vec::with_capacity(slots.len()));
            dispatch!(Kernel::active(), |simd| {
                for slot in slots {
                    all.push(priors.next(simd, slot)?);
                }
                Ok(all)
            })
        });
        let priors = priors.into_iter().collect::<Result<Vec<_>, SetupError>>()?;
        let jobs = self.trees.chunks_mut(per_job).zip(priors).map(|(trees, priors)| {
            (trees, values.split_off(..priors.len() * players).unwrap_or_default(), priors)
        });
        workers.map(jobs, |(trees, values, priors)| {
            let mut answers = priors.into_iter().zip(values.chunks(players));
            trees.iter_mut().for_each(|tree| tree.expand(&mut answers));
        });
        Ok(())
    }

    fn check_sizes(&self, logits: Logits, values: &[f64], width: usize) -> Result<(), SetupError> {
        let leaves = self.trees.iter().flat_map(|tree| &tree.leaves);
        let (name, expected, found) = match logits {
            _ if values.len() != self.waiting() * self.template.seats().count() => {
                ("values", self.waiting() * self.template.seats().count(), values.len())
            }
            Logits::Uniform => ("logits", 0, 0),
            Logits::Flat(flat) => {
                ("flat logits", leaves.map(|leaf| leaf.slot.moves.count()).sum(), flat.len())
            }
            Logits::Dense(rows) => ("dense logits", self.waiting() * width, rows.len()),
        };
        if expected != found {
            return Err(SetupError(format!("these leaves need {expected} {name}, not {found}")));
        }
        match values.iter().find(|value| value.is_nan() || value.abs() > MAX_VALUE) {
            Some(value) => Err(SetupError(format!("values must be finite, not {value:?}"))),
            None => Ok(()),
        }
    }

    /// Ends the search. A game that is over gets the pass, and its rewards as values.
    pub fn decide(&mut self) -> Result<Decisions, SetupError> {
        if !self.is_open || self.trees.iter().any(Tree::is_unevaluated) || self.waiting() > 0 {
            return Err(SetupError("a result needs a search: call select, and then backup".into()));
        }
        self.is_open = false;
        let mut all = Decisions { offsets: vec![0], ..Decisions::default() };
        for tree in &mut self.trees {
            let (values, decision) = tree.decide(&self.selection);
            all.values.extend(values.into_iter().map(|value| value as f32));
            if let Some((root, chosen, policy)) = decision {
                all.actions.push(root.edges[chosen].action.into());
                all.legal.extend(root.edges.iter().map(|edge| i64::from(edge.action)));
                all.visits.extend(root.edges.iter().map(|edge| edge.visits as i32));
                all.policy.extend(policy.into_iter().map(|share| share as f32));
            } else {
                all.actions.push(PASS as i64);
                all.legal.push(PASS as i64);
                all.visits.push(0);
                all.policy.push(1.0);
            }
            all.offsets.push(all.legal.len() as i64);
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
