//! A network in floating point, fitted by Adam.

use sternhalma_core::{Board, Color, HOLES, Hole, Kernel, Position, Rules, dispatch};

use super::Kind;
use crate::Random;
use crate::search::MOVE;
use crate::search::network::{BIAS, FULL, HIDDEN, Head, INPUTS, Network, OTHERS, OUTPUT_SHIFT};
use crate::search::networks::{Family, rule_inputs};
use crate::search::view::View;

/// A position, and what a network should say of it, in hundredths of a move.
#[derive(Clone, Copy)]
pub struct Sample {
    pub position: Position,
    pub question: Question,
    pub answer: f32,
}

#[derive(Clone, Copy)]
pub enum Question {
    /// What this colour needs, after its move.
    Cost(Color),
    /// The mover's lead over its one rival.
    Lead,
}

/// The hidden units that other games than the standard one use. A unit that starts as zeros stays
/// so, and takes next to no room in a compressed package.
const VARIANT_UNITS: usize = 32;

/// The floats in the widest vector.
const LANES: usize = 16;

/// The weights lie in one list, in the order of a weights file.
const DIRECT: usize = INPUTS * HIDDEN;
const HEADS: usize = DIRECT + INPUTS;
const WEIGHTS: usize = HEADS + 2 * HIDDEN;

/// What 1.0 becomes in a weights file, and the largest magnitude that cannot overflow there.
fn scale_and_limit(index: usize) -> (f32, f32) {
    let full = f32::from(FULL);
    match index {
        ..DIRECT => (full, 2.0),
        DIRECT..HEADS => (MOVE as f32, 30.0),
        _ => {
            let scale = (MOVE << OUTPUT_SHIFT) as f32 / (full * full);
            (scale, 127.0 / scale)
        }
    }
}

pub struct Trainer {
    weights: Vec<f32>,
    limits: Vec<f32>,
    gradient: Vec<f32>,
    momentum: Vec<f32>,
    variance: Vec<f32>,
    steps: i32,
    /// The number of each hole's mirror image.
    mirror: [u8; HOLES],
}

/// One colour's part in an answer.
struct Term {
    inputs: Vec<u8>,
    levels: [f32; HIDDEN],
    head: usize,
    sign: f32,
}

impl Trainer {
    pub const BATCH: usize = 512;

    /// A network that knows only that a piece costs more the further it is from the target.
    pub fn fresh(family: Family, kind: Kind, random: &mut Random) -> Trainer {
        let (board, units) = match family {
            Family::Standard => (Board::Star121, HIDDEN),
            Family::Corner4 => (Board::Star121, VARIANT_UNITS),
            Family::Corner3 => (Board::Star73, VARIANT_UNITS),
            Family::Corner2 => (Board::Star37, VARIANT_UNITS),
        };
        let mut uniform = |size: f32| size * (random.below(2001) as f32 / 1000.0 - 1.0);
        let mut weights = vec![0.0; WEIGHTS];
        weights[usize::from(BIAS) * HIDDEN..][..units].fill(0.35);
        for head in weights[HEADS..].chunks_mut(HIDDEN) {
            head[..units].fill_with(|| uniform(0.1));
        }
        for hole in Rules::on(board, None).expect("a corner is a camp").holes().iter() {
            let other = (kind != Kind::Solo).then_some(hole.number() + usize::from(OTHERS));
            for input in [hole.number()].into_iter().chain(other) {
                weights[input * HIDDEN..][..units].fill_with(|| uniform(0.08));
            }
            let distance = hole.distance(board.target_tip(Color::Red)) as f32;
            weights[DIRECT + hole.number()] = 0.25 * (distance - 2.0);
        }
        Trainer::with(weights)
    }

    pub fn resume(network: &Network) -> Trainer {
        let rows = network.rows.iter().flat_map(|row| row.0);
        let all = rows.chain(network.direct).chain(network.heads.iter().flat_map(|row| row.0));
        let unscaled = |(index, weight)| f32::from(weight) / scale_and_limit(index).0;
        Trainer::with(all.enumerate().map(unscaled).collect())
    }

    fn with(weights: Vec<f32>) -> Trainer {
        let mirror = Hole::ALL.map(|hole| hole.reflected().number() as u8);
        Trainer {
            weights,
            limits: (0..WEIGHTS).map(|index| scale_and_limit(index).1).collect(),
            gradient: vec![0.0; WEIGHTS],
            momentum: vec![0.0; WEIGHTS],
            variance: vec![0.0; WEIGHTS],
            steps: 0,
            mirror,
        }
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let scaled = |(index, weight): (usize, &f32)| weight * scale_and_limit(index).0;
        let weights = self.weights.iter().enumerate().map(scaled);
        weights.flat_map(|weight| (weight.round() as i16).to_le_bytes()).collect()
    }

    /// The root mean square error, in moves.
    pub fn error(&self, samples: &[Sample]) -> f32 {
        let some = samples.iter().step_by(7);
        let squares = some.clone().map(|sample| self.miss(sample, false, &mut Vec::new()).powi(2));
        (squares.sum::<f32>() / some.len() as f32).sqrt()
    }

    /// One step on a batch of samples, each mirrored or not.
    pub fn learn(&mut self, batch: &[(Sample, bool)], rate: f32) {
        dispatch!(Kernel::active(), |_simd| {
            let mut terms = Vec::new();
            for (sample, is_mirrored) in batch {
                // The Huber loss: a wild result pulls no harder than one that is two moves off.
                let slope = self.miss(sample, *is_mirrored, &mut terms).clamp(-2.0, 2.0);
                for term in terms.drain(..) {
                    self.add_gradient(&term, slope * term.sign);
                }
            }
            self.step(rate);
        })
    }

    /// How far the network is above the answer, in moves.
    #[inline(always)]
    fn miss(&self, sample: &Sample, is_mirrored: bool, terms: &mut Vec<Term>) -> f32 {
        let position = &sample.position;
        let parts = match sample.question {
            Question::Cost(color) => &[(color, Head::Waiting, 1.0)][..],
            Question::Lead => &[
                (position.after(position.turn()), Head::Waiting, 1.0),
                (position.turn(), Head::Moving, -1.0),
            ],
        };
        let mut miss = -sample.answer / MOVE as f32;
        for &(color, head, sign) in parts {
            let inputs = self.inputs(position, color, is_mirrored);
            let (mut sums, mut cost) = ([0.0f32; HIDDEN], 0.0);
            for &input in &inputs {
                let row = &self.weights[usize::from(input) * HIDDEN..][..HIDDEN];
                for unit in 0..HIDDEN {
                    sums[unit] += row[unit];
                }
                cost += self.weights[DIRECT + usize::from(input)];
            }
            let head = HEADS + head as usize * HIDDEN;
            // A floating-point sum vectorises only if it is written lane by lane.
            let weights = &self.weights[head..][..HIDDEN];
            let (mut levels, mut lanes) = ([0.0; HIDDEN], [0.0; LANES]);
            for unit in 0..HIDDEN {
                levels[unit] = sums[unit].clamp(0.0, 1.0);
            }
            for first in (0..HIDDEN).step_by(LANES) {
                for (lane, unit) in lanes.iter_mut().zip(first..) {
                    *lane += levels[unit] * levels[unit] * weights[unit];
                }
            }
            miss += sign * (cost + lanes.iter().sum::<f32>());
            terms.push(Term { inputs, levels, head, sign });
        }
        miss
    }

    fn inputs(&self, position: &Position, color: Color, is_mirrored: bool) -> Vec<u8> {
        let (view, mut inputs) = (View::of(color), Vec::with_capacity(64));
        inputs.push(BIAS);
        inputs.extend(rule_inputs(position.rules()));
        for owner in Color::ALL {
            inputs.extend(position.pieces(owner).iter().map(|&hole| {
                let number = view.number[hole];
                let number = if is_mirrored { self.mirror[usize::from(number)] } else { number };
                if owner == color { number } else { number | OTHERS }
            }));
        }
        inputs
    }

    #[inline(always)]
    fn add_gradient(&mut self, term: &Term, slope: f32) {
        let weights = &self.weights[term.head..][..HIDDEN];
        let head = &mut self.gradient[term.head..][..HIDDEN];
        let mut slopes = [0.0; HIDDEN];
        for unit in 0..HIDDEN {
            let level = term.levels[unit];
            head[unit] += slope * level * level;
            slopes[unit] = if level < 1.0 { 2.0 * slope * level * weights[unit] } else { 0.0 };
        }
        for &input in &term.inputs {
            let row = &mut self.gradient[usize::from(input) * HIDDEN..][..HIDDEN];
            for unit in 0..HIDDEN {
                row[unit] += slopes[unit];
            }
            self.gradient[DIRECT + usize::from(input)] += slope;
        }
    }

    #[inline(always)]
    fn step(&mut self, rate: f32) {
        self.steps += 1;
        let rate = rate * (1.0 - 0.999f32.powi(self.steps)).sqrt();
        let (weights, limits) = (&mut self.weights[..WEIGHTS], &self.limits[..WEIGHTS]);
        let (momentum, variance) = (&mut self.momentum[..WEIGHTS], &mut self.variance[..WEIGHTS]);
        for (index, gradient) in self.gradient[..WEIGHTS].iter_mut().enumerate() {
            // The tiny terms keep unused weights clear of subnormal numbers, which are slow.
            momentum[index] = 0.9 * momentum[index] + 0.1 * *gradient + 1e-20;
            variance[index] = 0.999 * variance[index] + 0.001 * *gradient * *gradient + 1e-20;
            let change = rate * momentum[index] / (variance[index].sqrt() + 1e-3);
            weights[index] = (weights[index] - change).max(-limits[index]).min(limits[index]);
            *gradient = 0.0;
        }
    }
}
