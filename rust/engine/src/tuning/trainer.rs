//! A network in floating point, fitted by Adam.

use sternhalma_core::{Board, Color, Kernel, Position, Rules, dispatch};

use super::Kind;
use crate::Random;
use crate::search::MOVE;
use crate::search::network::{BIAS, FULL, Head, INPUTS, OTHERS, OUTPUT_SHIFT};
use crate::search::network::{FILE_WEIGHTS as WEIGHTS, PAIRS, mirrored};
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

/// The pairs of units that other games than the standard one use. One that starts as zeros stays
/// so, and takes next to no room in a compressed package.
const VARIANT_PAIRS: usize = 32;

/// The floats in the widest vector.
const LANES: usize = 16;

/// The weights lie in one list, in the order of a weights file.
const DIRECT: usize = INPUTS * PAIRS;
const HEADS: usize = DIRECT + INPUTS;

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
    /// By input, its mirror image.
    images: [u8; INPUTS],
}

/// One colour's part in an answer.
struct Term {
    inputs: Vec<u8>,
    /// Of the units that see the board, and of those that see its mirror image.
    levels: [[f32; PAIRS]; 2],
    head: usize,
    sign: f32,
}

impl Trainer {
    pub const BATCH: usize = 512;

    /// A network that knows only that a piece costs more the further it is from the target.
    pub fn fresh(family: Family, kind: Kind, random: &mut Random) -> Trainer {
        let (board, units) = match family {
            Family::Standard => (Board::Star121, PAIRS),
            Family::Corner4 => (Board::Star121, VARIANT_PAIRS),
            Family::Corner3 => (Board::Star73, VARIANT_PAIRS),
            Family::Corner2 => (Board::Star37, VARIANT_PAIRS),
        };
        let mut uniform = |size: f32| size * (random.below(2001) as f32 / 1000.0 - 1.0);
        let mut weights = vec![0.0; WEIGHTS];
        weights[usize::from(BIAS) * PAIRS..][..units].fill(0.35);
        for head in weights[HEADS..].chunks_mut(PAIRS) {
            head[..units].fill_with(|| uniform(0.1));
        }
        for hole in Rules::on(board, None).expect("a corner is a camp").holes().iter() {
            let other = (kind != Kind::Solo).then_some(hole.number() + usize::from(OTHERS));
            for input in [hole.number()].into_iter().chain(other) {
                weights[input * PAIRS..][..units].fill_with(|| uniform(0.08));
            }
            let distance = hole.distance(board.target_tip(Color::Red)) as f32;
            weights[DIRECT + hole.number()] = 0.25 * (distance - 2.0);
        }
        Trainer::with(weights)
    }

    pub fn resume(weights: &[i16]) -> Trainer {
        let unscaled = |(index, &weight)| f32::from(weight) / scale_and_limit(index).0;
        Trainer::with(weights.iter().enumerate().map(unscaled).collect())
    }

    fn with(weights: Vec<f32>) -> Trainer {
        Trainer {
            weights,
            limits: (0..WEIGHTS).map(|index| scale_and_limit(index).1).collect(),
            gradient: vec![0.0; WEIGHTS],
            momentum: vec![0.0; WEIGHTS],
            variance: vec![0.0; WEIGHTS],
            steps: 0,
            images: std::array::from_fn(|input| mirrored(input as u8)),
        }
    }

    /// The weights as a file has them.
    pub fn weights(&self) -> Vec<i16> {
        let scaled = |(index, weight): (usize, &f32)| weight * scale_and_limit(index).0;
        let weights = self.weights.iter().enumerate().map(scaled);
        weights.map(|weight| weight.round() as i16).collect()
    }

    /// The root mean square error, in moves.
    pub fn error(&self, samples: &[Sample]) -> f32 {
        let some = samples.iter().step_by(7);
        let squares = some.clone().map(|sample| self.miss(sample, &mut Vec::new()).powi(2));
        (squares.sum::<f32>() / some.len() as f32).sqrt()
    }

    /// One step on a batch of samples.
    pub fn learn(&mut self, batch: &[Sample], rate: f32) {
        dispatch!(Kernel::active(), |_simd| {
            let mut terms = Vec::new();
            for sample in batch {
                // The Huber loss: a wild result pulls no harder than one that is two moves off.
                let slope = self.miss(sample, &mut terms).clamp(-2.0, 2.0);
                for term in terms.drain(..) {
                    self.add_gradient(&term, slope * term.sign);
                }
            }
            self.step(rate);
        })
    }

    /// How far the network is above the answer, in moves.
    #[inline(always)]
    fn miss(&self, sample: &Sample, terms: &mut Vec<Term>) -> f32 {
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
            let inputs = inputs(position, color);
            let (mut levels, mut cost) = ([[0.0f32; PAIRS]; 2], 0.0);
            for &input in &inputs {
                let [seen, image] = self.both_views(input);
                let (row, twin) = (&self.weights[seen * PAIRS..], &self.weights[image * PAIRS..]);
                let (row, twin) = (&row[..PAIRS], &twin[..PAIRS]);
                for unit in 0..PAIRS {
                    levels[0][unit] += row[unit];
                    levels[1][unit] += twin[unit];
                }
                cost += self.weights[DIRECT + seen.min(image)];
            }
            let head = HEADS + head as usize * PAIRS;
            // A floating-point sum vectorises only if it is written lane by lane.
            let weights = &self.weights[head..][..PAIRS];
            let mut lanes = [0.0; LANES];
            for level in levels.as_flattened_mut() {
                *level = level.clamp(0.0, 1.0);
            }
            for first in (0..PAIRS).step_by(LANES) {
                for (lane, unit) in lanes.iter_mut().zip(first..) {
                    *lane += (levels[0][unit].powi(2) + levels[1][unit].powi(2)) * weights[unit];
                }
            }
            miss += sign * (cost + lanes.iter().sum::<f32>());
            terms.push(Term { inputs, levels, head, sign });
        }
        miss
    }

    #[inline(always)]
    fn both_views(&self, input: u8) -> [usize; 2] {
        [input.into(), self.images[usize::from(input)].into()]
    }

    #[inline(always)]
    fn add_gradient(&mut self, term: &Term, slope: f32) {
        let weights = &self.weights[term.head..][..PAIRS];
        let head = &mut self.gradient[term.head..][..PAIRS];
        let mut slopes = [[0.0; PAIRS]; 2];
        for (slopes, levels) in slopes.iter_mut().zip(&term.levels) {
            for unit in 0..PAIRS {
                let level = levels[unit];
                head[unit] += slope * level * level;
                slopes[unit] = if level < 1.0 { 2.0 * slope * level * weights[unit] } else { 0.0 };
            }
        }
        for &input in &term.inputs {
            let views = self.both_views(input);
            for (slopes, seen) in slopes.iter().zip(views) {
                let row = &mut self.gradient[seen * PAIRS..][..PAIRS];
                for unit in 0..PAIRS {
                    row[unit] += slopes[unit];
                }
            }
            self.gradient[DIRECT + views[0].min(views[1])] += slope;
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

fn inputs(position: &Position, color: Color) -> Vec<u8> {
    let (view, mut inputs) = (View::of(color), Vec::with_capacity(64));
    inputs.push(BIAS);
    inputs.extend(rule_inputs(position.rules()));
    for owner in Color::ALL {
        let first = if owner == color { 0 } else { OTHERS };
        inputs.extend(position.pieces(owner).iter().map(|&hole| view.number[hole] | first));
    }
    inputs
}
