//! PUCT, as in AlphaZero: the value of a move, plus a bonus that follows its prior.

use rand_distr::{Distribution, Gamma, Gumbel};
use sternhalma_engine::Random;

use super::node::{Edge, Node, argmax};

/// The settings of PUCT.
#[derive(Clone, Copy, Debug)]
pub struct Puct {
    /// The weight of the bonus.
    pub c_puct: f64,
    /// The share of the root's priors that is replaced by Dirichlet noise.
    pub noise: f64,
    /// The concentration of that noise, over 0.
    pub alpha: f64,
    /// The action is drawn in proportion to its visits to the power of 1 over this.
    pub temperature: f64,
}

impl Puct {
    /// The priors of the root, with noise.
    pub(super) fn root_priors(&self, root: &Node, random: &mut Random) -> Vec<f64> {
        let mut priors = Vec::from_iter(root.edges.iter().map(|edge| f64::from(edge.prior)));
        if let Some(gamma) = Gamma::new(self.alpha, 1.0).ok().filter(|_| self.noise > 0.0) {
            let draws = Vec::from_iter(gamma.sample_iter(random.generator()).take(priors.len()));
            let total = draws.iter().sum::<f64>().max(f64::MIN_POSITIVE);
            for (prior, draw) in priors.iter_mut().zip(draws) {
                *prior += self.noise * (draw / total - *prior);
            }
        }
        priors
    }

    #[inline(always)]
    pub(super) fn choose_at_root(
        &self,
        root: &Node,
        mover: usize,
        unit: f64,
        priors: &[f64],
    ) -> usize {
        let score = self.scorer(root, mover, unit);
        argmax(root.edges.iter().zip(priors).map(|(edge, &prior)| score.of(edge, prior))).0
    }

    #[inline(always)]
    pub(super) fn choose(&self, node: &mut Node, mover: usize, unit: f64) -> usize {
        let score = self.scorer(node, mover, unit);
        let untried =
            node.next_untried().map(|(prior, _)| score.first_play + score.bonus * f64::from(prior));
        node.best_or_open(|edge| score.of(edge, edge.prior.into()), untried)
    }

    #[inline(always)]
    fn scorer(&self, node: &Node, mover: usize, unit: f64) -> Scorer {
        let visits = f64::from(node.visits);
        let bonus = unit * self.c_puct * visits.sqrt();
        Scorer { first_play: node.totals[mover] / visits, bonus, unit }
    }

    /// The index of the move to play, and the policy target: each move's share of the visits.
    pub(super) fn decide(&self, root: &Node, random: &mut Random) -> (usize, Vec<f64>) {
        let total: f64 = root.edges.iter().map(|edge| f64::from(edge.visits)).sum();
        // Before the first simulation there are only the priors to go by.
        let weight = |edge: &Edge| if total > 0.0 { edge.visits.into() } else { edge.prior.into() };
        let most = argmax(root.edges.iter().map(weight)).1;
        // The greatest logarithm after Gumbel noise is a draw in proportion to the weights.
        let gumbel = Gumbel::new(0.0, 1.0).expect("the scale is positive");
        let score = |edge: &Edge| match weight(edge) {
            weight if self.temperature > 0.0 => {
                f64::ln(weight) + self.temperature * gumbel.sample(random.generator())
            }
            weight if weight == most => edge.value,
            _ => f64::NEG_INFINITY,
        };
        let share = |edge: &Edge| weight(edge) / total.max(1.0);
        (argmax(root.edges.iter().map(score)).0, root.edges.iter().map(share).collect())
    }
}

struct Scorer {
    /// The value of a move that has no visit: that of its parent.
    first_play: f64,
    bonus: f64,
    /// What a win is worth.
    unit: f64,
}

impl Scorer {
    #[inline(always)]
    fn of(&self, edge: &Edge, prior: f64) -> f64 {
        let (visits, pending) = (f64::from(edge.visits), f64::from(edge.pending));
        let value = match (edge.visits, edge.pending) {
            (0, 0) => self.first_play,
            (_, 0) => edge.value,
            // A virtual loss for each, so that the leaves of one round differ.
            _ => (edge.value * visits - pending * self.unit) / (visits + pending),
        };
        value + self.bonus * prior / (1.0 + visits + pending)
    }
}
