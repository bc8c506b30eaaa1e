//! The evaluation: small neural networks that estimate how many moves a colour still needs.
//!
//! A network sees the board from one colour's home, as that colour's pieces and all the others.
//! Its one hidden layer is a sum over pieces, so a move changes it by two rows of weights. The
//! activation is a clipped square, whose cross terms carry what single holes cannot: a piece left
//! behind the rest, the rungs of a ladder, and which holes of the target are filled first.
//! All arithmetic is on integers, so every processor gives the same result.
//!
//! The shipped networks have their units in pairs, of which one sees the board's mirror image. So
//! they judge a position and its image alike, and their files hold only one unit of each pair.

use std::sync::Arc;

use sternhalma_core::kernel::Portable;
use sternhalma_core::{Color, HOLES, Hole, Move, Position, Simd};

use super::view::View;

/// The width of the hidden layer.
pub const HIDDEN: usize = 128;
/// The pairs of units in a shipped network.
pub const PAIRS: usize = HIDDEN / 2;
/// The number of weights in a file: the rows, the direct weights and the heads, of [`PAIRS`] units.
pub const FILE_WEIGHTS: usize = INPUTS * PAIRS + INPUTS + 2 * PAIRS;
/// Where the inputs of other colours' pieces start. A colour's own start at 0.
pub const OTHERS: u8 = 128;
/// The input that is always on.
pub const BIAS: u8 = HOLES as u8;
/// The number of inputs. Every `u8` names one, which spares bounds checks.
pub const INPUTS: usize = 256;
/// The hidden value at which the activation saturates.
pub const FULL: i16 = 256;
/// The shift that turns the output sum into hundredths of a move.
pub const OUTPUT_SHIFT: u32 = 15;

/// The input that stands for the mirror image of what `input` stands for.
pub fn mirrored(input: u8) -> u8 {
    let hole = Hole::new((input & !OTHERS).into());
    hole.map_or(input, |hole| hole.reflected().number() as u8 | input & OTHERS)
}

/// Which of a network's two outputs to read.
#[derive(Clone, Copy)]
pub enum Head {
    /// For a colour that has just moved.
    Waiting,
    /// For the colour to move. Only the duel network has it.
    Moving,
}

#[derive(Clone, Copy)]
#[repr(align(64))]
pub struct Row(pub [i16; HIDDEN]);

#[derive(Clone)]
pub struct Network {
    pub rows: [Row; INPUTS],
    /// What each input adds to the cost directly.
    pub direct: [i16; INPUTS],
    pub heads: [Row; 2],
}

/// The hidden layer for one colour in one position.
#[derive(Clone, Copy)]
pub struct Accumulator {
    hidden: Row,
    direct: i32,
}

/// A move as the input that it turns off and the one that it turns on.
#[derive(Clone, Copy)]
pub struct Change(u8, u8);

impl Change {
    /// A move by the colour of `view`.
    #[inline(always)]
    pub fn own(view: &View, chosen: Move) -> Change {
        match chosen {
            Move::Piece(from, to) => Change(view.number[from], view.number[to]),
            Move::Pass => Change(BIAS, BIAS),
        }
    }

    /// A move by any other colour.
    #[inline(always)]
    pub fn other(view: &View, chosen: Move) -> Change {
        let Change(off, on) = Change::own(view, chosen);
        Change(off | OTHERS, on | OTHERS)
    }
}

impl Network {
    /// This network with `inputs` always on.
    pub fn with_inputs(&self, inputs: &[u8]) -> Arc<Network> {
        let (mut network, bias) = (self.clone(), usize::from(BIAS));
        let mut sums = Accumulator { hidden: self.rows[bias], direct: self.direct[bias].into() };
        inputs.iter().for_each(|&input| self.add(&mut sums, input));
        (network.rows[bias], network.direct[bias]) = (sums.hidden, sums.direct as i16);
        Arc::new(network)
    }

    /// The network that the weights of a file stand for. Of a hole and its mirror image, the one
    /// with the lower number has the direct weight of both.
    pub fn symmetric(weights: &[i16]) -> Arc<Network> {
        assert_eq!(weights.len(), FILE_WEIGHTS, "the weights are for another shape");
        let (rows, rest) = weights.split_at(INPUTS * PAIRS);
        let (direct, heads) = rest.split_at(INPUTS);
        let image = |input: usize| usize::from(mirrored(input as u8));
        let joined = |halves: &[i16], both: [usize; 2]| {
            Row(std::array::from_fn(|unit| halves[both[unit / PAIRS] * PAIRS + unit % PAIRS]))
        };
        Arc::new(Network {
            rows: std::array::from_fn(|input| joined(rows, [input, image(input)])),
            direct: std::array::from_fn(|input| direct[input.min(image(input))]),
            heads: [0, 1].map(|head| joined(heads, [head; 2])),
        })
    }

    /// The sums for the pieces of `color` as if they were alone on the board.
    #[inline(always)]
    pub fn accumulate_alone(&self, position: &Position, color: Color) -> Accumulator {
        let (view, bias) = (View::of(color), usize::from(BIAS));
        let mut sums = Accumulator { hidden: self.rows[bias], direct: self.direct[bias].into() };
        for &hole in position.pieces(color) {
            self.add(&mut sums, view.number[hole]);
        }
        sums
    }

    /// The sums for `color` among all the pieces.
    #[inline(always)]
    pub fn accumulate(&self, position: &Position, color: Color) -> Accumulator {
        let (view, mut sums) = (View::of(color), self.accumulate_alone(position, color));
        for other in Color::ALL {
            if other != color {
                for &hole in position.pieces(other) {
                    self.add(&mut sums, view.number[hole] | OTHERS);
                }
            }
        }
        sums
    }

    #[inline(always)]
    fn add(&self, sums: &mut Accumulator, input: u8) {
        for (sum, weight) in sums.hidden.0.iter_mut().zip(&self.rows[usize::from(input)].0) {
            *sum = sum.wrapping_add(*weight);
        }
        sums.direct += i32::from(self.direct[usize::from(input)]);
    }

    /// The sums after `change`.
    #[inline(always)]
    pub fn changed(&self, sums: &Accumulator, change: Change) -> Accumulator {
        let (off, on) = (&self.rows[usize::from(change.0)].0, &self.rows[usize::from(change.1)].0);
        let mut hidden = sums.hidden;
        for (unit, sum) in hidden.0.iter_mut().enumerate() {
            *sum = sum.wrapping_sub(off[unit]).wrapping_add(on[unit]);
        }
        Accumulator { hidden, direct: self.direct_after(sums, change) }
    }

    #[inline(always)]
    fn direct_after(&self, sums: &Accumulator, Change(off, on): Change) -> i32 {
        sums.direct - i32::from(self.direct[usize::from(off)])
            + i32::from(self.direct[usize::from(on)])
    }

    /// The moves that the colour still needs, in hundredths.
    #[inline(always)]
    pub fn cost(&self, sums: &Accumulator, head: Head) -> i32 {
        self.cost_after(sums, Change(BIAS, BIAS), head)
    }

    /// The cost after `change`, without storing the sums.
    #[inline(always)]
    pub fn cost_after(&self, sums: &Accumulator, change: Change, head: Head) -> i32 {
        self.cost_after_with(Portable, sums, change, head)
    }

    /// [`Network::cost_after`] in the widest vectors of `simd`.
    #[inline(always)]
    pub fn cost_after_with<S: Simd>(
        &self,
        simd: S,
        sums: &Accumulator,
        change: Change,
        head: Head,
    ) -> i32 {
        let (off, on) = (&self.rows[usize::from(change.0)].0, &self.rows[usize::from(change.1)].0);
        let (hidden, weights) = (&sums.hidden.0, &self.heads[head as usize].0);
        let (mut levels, mut weighted) = ([0; HIDDEN], [0; HIDDEN]);
        for unit in 0..HIDDEN {
            let level = hidden[unit].wrapping_sub(off[unit]).wrapping_add(on[unit]).clamp(0, FULL);
            // Output weights fit 8 bits, so this product fits 16.
            (levels[unit], weighted[unit]) = (level, level.wrapping_mul(weights[unit]));
        }
        (simd.dot(&levels, &weighted) >> OUTPUT_SHIFT) + self.direct_after(sums, change)
    }
}
