//! A flood for each piece of the mover.

use super::{Edges, Flood, HouseRules, SweepPool};
use crate::kernel::{Bits, Simd, Words};
use crate::position::{PieceList, WIDTH};
use crate::{Hole, HoleSet, MAX_PIECES, compiled};

/// Starts floods from the edges of a board by class.
impl<W: Words<Array = [u64; 4]>> Edges<W> {
    #[inline(always)]
    fn flood(&self, origin: Hole) -> Flood<u64> {
        Flood::new(self.map(|by_class| by_class.to_array()[origin.class()]), origin.bit())
    }

    #[inline(always)]
    fn flood_each<S: Simd<Words = W>>(&self, simd: S, origins: [Hole; 8]) -> Flood<S::Wide> {
        let edges = self.map(
            #[inline(always)]
            |&by_class| simd.of_classes(by_class, origins),
        );
        Flood::new(edges, simd.bits(origins))
    }
}

/// Whether a chain leads from `origin` to `destination`.
#[inline(always)]
pub(crate) fn connects<S: Simd>(simd: S, taken: HoleSet, origin: Hole, destination: Hole) -> bool {
    let mut flood = Edges::by_class(simd.load(taken.0)).flood(origin).grown().grown();
    while flood.grow() != 0 {}
    origin.class() == destination.class() && flood.reached() & destination.bit() != 0
}

/// The chain to `destination`, an empty hole of the origin's class, with the fewest jumps and then
/// the lowest hole numbers.
#[inline(always)]
pub(crate) fn shortest_chain<S: Simd>(
    simd: S,
    taken: HoleSet,
    origin: Hole,
    destination: Hole,
) -> Option<Vec<Hole>> {
    // Jumps can be reversed, so a flood from the end gives the holes at each distance from it.
    let mut flood = Edges::by_class(simd.load(taken.0)).flood(destination);
    let (first_landings, mut layers, mut jumps) = (flood.edges.hop(origin.bit()), [0; 64], 1);
    layers[0] = destination.bit();
    while flood.frontier & first_landings == 0 {
        layers[jumps] = Some(flood.grow()).filter(|&layer| layer != 0)?;
        jumps += 1;
    }
    let mut chain = Vec::with_capacity(jumps + 1);
    chain.push(origin);
    for (index, layer) in layers[..jumps].iter().rev().enumerate() {
        chain.push(Hole::lowest(origin.class(), flood.edges.hop(chain[index].bit()) & layer));
    }
    Some(chain)
}

/// The holes that each of the first `LANES` pieces reaches by jumps, as a word of its class.
#[inline(always)]
pub(crate) fn landings<S: Simd, const LANES: usize>(
    simd: S,
    taken: HoleSet,
    pieces: &PieceList,
) -> [u64; LANES] {
    let (edges, [front, back]) = (Edges::by_class(simd.load(taken.0)), pieces.halves());
    let mut front = edges.flood_each(simd, front).grown();
    let back = if LANES <= 8 {
        while !front.grow().is_zero() {}
        [0; 8]
    } else if S::IS_WIDE || LANES > MAX_PIECES {
        let mut back = edges.flood_each(simd, back).grown();
        (front, back) = (front.grown().grown(), back.grown().grown());
        while !(front.grow() | back.grow()).is_zero() {}
        back.reached().to_array()
    } else {
        // These two would leave a third register half empty, while the integer units are idle.
        let (mut ninth, mut tenth) = (edges.flood(back[0]).grown(), edges.flood(back[1]).grown());
        while !(front.grow().is_zero() & (ninth.grow() | tenth.grow()).is_zero()) {}
        [ninth.reached(), tenth.reached(), 0, 0, 0, 0, 0, 0]
    };
    let mut landings = [0; LANES];
    landings.copy_from_slice(&[front.reached().to_array(), back].as_flattened()[..LANES]);
    landings
}

/// [`landings`] under house rules.
#[inline(never)]
pub(crate) fn landings_under<S: Simd>(
    simd: S,
    taken: HoleSet,
    pieces: &PieceList,
    rules: &HouseRules,
) -> [u64; WIDTH] {
    let mut landings = [[0; 8]; 2];
    compiled!(simd, {
        let edges = Edges::by_class(simd.load(taken.0));
        for (half, origins) in landings.iter_mut().zip(pieces.halves()) {
            if origins[0] != Hole::NOWHERE {
                let Flood { edges, frontier, .. } = edges.flood_each(simd, origins);
                let found = rules.landings(
                    &edges,
                    frontier,
                    #[inline(always)]
                    |by_class| simd.of_classes(simd.load(by_class), origins),
                );
                *half = found.to_array();
            }
        }
    });
    std::array::from_fn(|piece| landings.as_flattened()[piece])
}

impl<const CAPACITY: usize> SweepPool<CAPACITY> {
    /// Puts the floods of `pieces` in the `LANES` lanes from `first` on.
    #[inline(always)]
    pub fn put_pieces<S: Simd, const LANES: usize>(
        &mut self,
        simd: S,
        first: usize,
        taken: HoleSet,
        pieces: &PieceList,
    ) {
        let (edges, [front, back]) = (Edges::by_class(simd.load(taken.0)), pieces.halves());
        self.put(first, edges.flood_each(simd, front).into_sweep().to_arrays());
        let back = edges.flood_each(simd, back).into_sweep().to_arrays();
        if LANES > MAX_PIECES {
            self.put(first + 8, back);
        } else {
            self.put(first + 8, back.map(|&[ninth, tenth, ..]| [ninth, tenth]));
        }
    }
}
