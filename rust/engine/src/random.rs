//! Reproducible random streams.

use rand_core::{Rng, SeedableRng};
use rand_xoshiro::{SplitMix64, Xoshiro256PlusPlus};

/// A random stream, named by three numbers.
#[derive(Clone, Debug)]
pub struct Random(Xoshiro256PlusPlus);

/// The first state of a [`Random`].
///
/// Making a stream reads all of it at once, which is slow just after its words were written. So a
/// caller that needs many streams makes all their seeds first.
#[derive(Clone, Copy, Debug)]
pub struct Seed([[u8; 8]; 4]);

impl Seed {
    /// The seed of one `draw` in one `game`. Different arguments never give the same.
    #[inline(always)]
    pub fn new(seed: u64, game: u64, draw: u64) -> Seed {
        // Each word is a bijection of its argument, given the word before it.
        let mix = |bits| SplitMix64::seed_from_u64(bits).next_u64();
        let first = mix(seed);
        let second = mix(first ^ game);
        let third = mix(second ^ draw);
        Seed([first, second, third, mix(third)].map(u64::to_le_bytes))
    }
}

impl From<&Seed> for Random {
    #[inline(always)]
    fn from(seed: &Seed) -> Random {
        let mut state = [0; 32];
        state.copy_from_slice(seed.0.as_flattened());
        Random(Xoshiro256PlusPlus::from_seed(state))
    }
}

impl Random {
    /// The stream of [`Seed::new`].
    #[inline(always)]
    pub fn new(seed: u64, game: u64, draw: u64) -> Random {
        Random::from(&Seed::new(seed, game, draw))
    }

    /// 64 random bits.
    #[inline(always)]
    pub fn bits(&mut self) -> u64 {
        self.0.next_u64()
    }

    /// The generator, for drawing from other distributions.
    pub fn generator(&mut self) -> &mut impl Rng {
        &mut self.0
    }

    /// A number from 0 up to, but not including, `bound`.
    #[inline(always)]
    pub fn below(&mut self, bound: usize) -> usize {
        Random::scale(self.bits(), bound)
    }

    /// [`Random::below`] from bits that were drawn before the bound was known.
    #[inline(always)]
    pub fn scale(bits: u64, bound: usize) -> usize {
        ((u128::from(bits) * bound as u128) >> 64) as usize
    }

    /// True with the given probability.
    #[inline(always)]
    pub fn chance(&mut self, probability: f64) -> bool {
        ((self.bits() >> 11) as f64) < probability * (1u64 << 53) as f64
    }
}
