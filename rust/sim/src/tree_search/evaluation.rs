//! An evaluator's answers: checking them, and turning logits into priors.

use sternhalma_core::{SetupError, Simd};

use super::node::Untried;
use super::tree::Leaf;
use crate::encoding;
use crate::lister::Lister;

/// The logits of some leaves.
#[derive(Clone, Copy)]
pub enum Logits<'a> {
    /// Every legal move is equally likely.
    Uniform,
    /// One for each legal action, leaf after leaf.
    Flat(&'a [f32]),
    /// A row for each leaf, with one for every action. Those of illegal actions are not read.
    Dense(&'a [f32]),
}

/// Reads the logits of one leaf after another.
pub(super) struct Priors<'a> {
    logits: Logits<'a>,
    lister: Lister,
    weights: Vec<f32>,
}

impl<'a> Logits<'a> {
    /// Splits off the logits of the first leaves, which have so many legal actions or `cells`.
    pub(super) fn split_off(&mut self, legal: usize, cells: usize) -> Logits<'a> {
        match self {
            Logits::Uniform => Logits::Uniform,
            Logits::Flat(rest) => Logits::Flat(rest.split_off(..legal).unwrap_or_default()),
            Logits::Dense(rest) => Logits::Dense(rest.split_off(..cells).unwrap_or_default()),
        }
    }
}

impl<'a> Priors<'a> {
    pub fn new(logits: Logits<'a>) -> Priors<'a> {
        Priors { logits, lister: Lister::new(), weights: Vec::new() }
    }

    /// The moves of the next leaf with the softmax of their logits, which must be usable.
    /// A move whose share is 0 is banned, and left out.
    #[inline(always)]
    pub fn next<S: Simd>(&mut self, simd: S, leaf: &Leaf) -> Result<Vec<Untried>, SetupError> {
        let (lots, leaf) = (leaf.lots, &leaf.slot);
        let Priors { logits, lister, weights } = self;
        weights.clear();
        lister.list(simd, std::slice::from_ref(leaf), false, |_| 1);
        let actions = lister.actions();
        match logits.split_off(actions.len(), encoding::action_count(leaf.position.rules())) {
            Logits::Uniform => {
                let prior = 1.0 / actions.len() as f32;
                return Ok(actions
                    .iter()
                    .map(|&action| Untried::new(action, prior, lots))
                    .collect());
            }
            Logits::Flat(own) => weights.extend(own),
            Logits::Dense(row) => {
                weights.extend(actions.iter().map(|&action| row[usize::from(action)]))
            }
        }
        let highest = weights.iter().copied().fold(f32::NEG_INFINITY, f32::max);
        weights.iter_mut().for_each(|weight| *weight = (*weight - highest).exp());
        let total: f32 = weights.iter().sum();
        if total.is_nan() {
            return Err(SetupError(format!(
                "the logits of legal actions must be finite, or -inf for some of them, unlike those of {}",
                leaf.position
            )));
        }
        let untried = |(&action, weight): (&u16, &f32)| Untried::new(action, weight / total, lots);
        let mut moves = Vec::from_iter(actions.iter().zip(weights.iter()).map(untried));
        moves.retain(|each| each.prior() > 0.0);
        Ok(moves)
    }
}
