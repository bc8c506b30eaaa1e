//! Gumbel search with sequential halving, from Danihelka, Guez, Schrittwieser and Silver, "Policy
//! improvement by planning with Gumbel" (2022). It improves a policy even with few simulations.

use rand_distr::Distribution;
use sternhalma_core::{MAX_PIECES_ANY_CAMP, Position};
use sternhalma_engine::Random;

use super::node::{Edge, Node, argmax};
use crate::encoding;

/// The moves that the paper considers at the root.
const CONSIDERED: usize = 16;

/// The settings of a Gumbel search.
#[derive(Clone, Copy, Debug)]
pub struct Gumbel {
    /// The most moves of the root that are visited, at least 1. Without it, they are the 16
    /// likeliest and any that are as likely as one of those.
    pub considered: Option<usize>,
    /// The scale of the root's Gumbel noise.
    pub noise: f64,
    /// With the visits of the most visited move, the weight of values against logits.
    pub c_visit: f64,
    /// A factor on that weight.
    pub c_scale: f64,
}

/// The state of sequential halving at one root.
pub(super) struct Halving {
    /// By edge, its logit with its noise.
    logits: Vec<f64>,
    /// By piece of the mover, the row that it has reached.
    rows: [i8; MAX_PIECES_ANY_CAMP],
    /// By edge, the simulations that this search has sent its way.
    visits: Vec<u32>,
    /// The simulations of each phase, before rounding to whole passes.
    per_phase: usize,
    /// The moves that are still in the running. A pass visits each of them once.
    width: usize,
    /// The passes that are done, which is the visits of the moves that this pass has yet to reach.
    passes: u32,
    /// The simulations of this phase so far.
    spent: usize,
}

impl Halving {
    /// Counts a simulation of the edge `index`.
    pub fn count(&mut self, index: usize) {
        self.visits[index] += 1;
        self.spent += 1;
        if self.spent.is_multiple_of(self.width) {
            self.passes += 1;
            if self.spent / self.width >= self.per_phase / self.width {
                (self.width, self.spent) = ((self.width / 2).max(self.width.min(2)), 0);
            }
        }
    }

    /// Whether the next simulation starts a phase, and so needs the values of all before it.
    pub fn is_between_phases(&self) -> bool {
        self.spent == 0
    }
}

/// The completed values of a node's moves, rescaled and weighted: the paper's σ(completed Q).
struct Sigma {
    /// The value of a move without a visit: the node's own, mixed with those of the visited.
    mixed: f64,
    lowest: f64,
    weight: f64,
}

impl Sigma {
    #[inline(always)]
    fn of(&self, edge: &Edge) -> f64 {
        self.of_value(if edge.visits > 0 { edge.value } else { self.mixed })
    }

    #[inline(always)]
    fn of_value(&self, value: f64) -> f64 {
        self.weight * (value - self.lowest)
    }
}

impl Gumbel {
    /// How many moves the halving starts with. The root's edges are in the order of their priors.
    pub(super) fn width(&self, root: &Node) -> usize {
        let edges = &root.edges;
        self.considered.map_or_else(
            || {
                let last = edges[CONSIDERED.min(edges.len()) - 1];
                edges.partition_point(|edge| edge.prior >= last.prior)
            },
            |considered| considered.min(edges.len()),
        )
    }

    pub(super) fn halving(
        &self,
        root: &Node,
        position: &Position,
        simulations: u32,
        random: &mut Random,
    ) -> Halving {
        let gumbel = rand_distr::Gumbel::new(0.0, 1.0).expect("the scale is positive");
        let logit = |edge: &Edge| {
            f64::from(edge.prior).ln() + self.noise * gumbel.sample(random.generator())
        };
        let width = self.width(root);
        let phases = width.next_power_of_two().ilog2().max(1);
        let (mover, mut rows) = (position.turn(), [0; MAX_PIECES_ANY_CAMP]);
        for (row, piece) in rows.iter_mut().zip(position.pieces(mover)) {
            *row = piece.seen_by(mover).axial().1;
        }
        Halving {
            rows,
            logits: root.edges.iter().map(logit).collect(),
            visits: vec![0; root.edges.len()],
            per_phase: (simulations / phases) as usize,
            width,
            passes: 0,
            spent: 0,
        }
    }

    #[inline(always)]
    pub(super) fn choose_at_root(&self, root: &Node, halving: &Halving) -> usize {
        self.best_with(halving.passes, root, halving)
    }

    /// The best of the root's moves that have had just these `visits` in this search.
    #[inline(always)]
    fn best_with(&self, visits: u32, root: &Node, halving: &Halving) -> usize {
        let sigma = self.sigma(root);
        let score = |((edge, logit), &own): ((&Edge, &f64), &u32)| {
            if own == visits { logit + sigma.of(edge) } else { f64::NEG_INFINITY }
        };
        let scores = root.edges.iter().zip(&halving.logits).zip(&halving.visits).map(score);
        let (first, best) = argmax(scores.clone());
        if self.noise > 0.0 || visits == 0 {
            return first;
        }
        // Where the values single out several moves alike, the rear piece goes first, because a
        // straggler costs more than any distance shows. Values that tell nothing favour no move.
        let mut rivals = root.edges.iter().zip(&halving.visits).filter(|(_, own)| **own == visits);
        if rivals.all(|(edge, _)| edge.value >= root.edges[first].value) {
            return first;
        }
        let row = |&index: &usize| halving.rows[encoding::split(root.edges[index].action.into()).0];
        let tied = scores.enumerate().filter(|&(_, score)| score == best).map(|(index, _)| index);
        tied.min_by_key(row).unwrap_or(first)
    }

    /// Below the root, the move whose share of the visits is furthest under the improved policy.
    #[inline(always)]
    pub(super) fn choose(&self, node: &mut Node) -> usize {
        let (untried, sigma) = (node.next_untried(), self.sigma(node));
        // Measuring σ from its highest keeps the powers finite.
        let highest = node
            .edges
            .iter()
            .map(|edge| sigma.of(edge))
            .fold(sigma.of_value(sigma.mixed), f64::max);
        let weight = |edge: &Edge| f64::from(edge.prior) * (sigma.of(edge) - highest).exp();
        let visits = |edge: &Edge| f64::from(edge.visits) + f64::from(edge.pending);
        let unvisited = (sigma.of_value(sigma.mixed) - highest).exp();
        let total = node.edges.iter().map(weight).sum::<f64>()
            + untried.map_or(0.0, |(_, mass)| mass * unvisited);
        let all_visits = 1.0 + node.edges.iter().map(visits).sum::<f64>();
        let untried = untried.map(|(prior, _)| f64::from(prior) * unvisited / total);
        node.best_or_open(|edge| weight(edge) / total - visits(edge) / all_visits, untried)
    }

    /// The index of the move to play, and the policy target: the priors, improved by the values.
    pub(super) fn decide(&self, root: &Node, halving: &Halving) -> (usize, Vec<f64>) {
        let sigma = self.sigma(root);
        let highest = argmax(root.edges.iter().map(|edge| sigma.of(edge))).1;
        let weight = |edge: &Edge| f64::from(edge.prior) * (sigma.of(edge) - highest).exp();
        let total: f64 = root.edges.iter().map(weight).sum();
        let most = halving.visits.iter().copied().max().unwrap_or(0);
        (
            self.best_with(most, root, halving),
            root.edges.iter().map(|edge| weight(edge) / total).collect(),
        )
    }

    #[inline(always)]
    fn sigma(&self, node: &Node) -> Sigma {
        const MIN_RANGE: f64 = 1e-8;
        let (mut mass, mut weighted, mut most, mut seen) = (0.0, 0.0, 0, 0);
        let (mut lowest, mut highest) = (f64::INFINITY, f64::NEG_INFINITY);
        for edge in node.edges.iter().filter(|edge| edge.visits > 0) {
            seen += 1;
            mass += f64::from(edge.prior);
            weighted += f64::from(edge.prior) * edge.value;
            (lowest, highest, most) =
                (lowest.min(edge.value), highest.max(edge.value), most.max(edge.visits));
        }
        let visited = if most > 0 { f64::from(node.visits - 1) * weighted / mass } else { 0.0 };
        let mixed = (node.raw_value + visited) / f64::from(node.visits);
        // Once every move has a value of its own, the mixed one must not widen their range.
        let mixed = if seen == node.width() { lowest } else { mixed };
        let (lowest, highest) = (lowest.min(mixed), highest.max(mixed));
        let weight =
            (self.c_visit + f64::from(most)) * self.c_scale / (highest - lowest).max(MIN_RANGE);
        Sigma { mixed, lowest, weight }
    }
}
