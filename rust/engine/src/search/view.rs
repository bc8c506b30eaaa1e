//! The board as each colour sees it: hole numbers, rows and hash keys.

use std::sync::LazyLock;

use sternhalma_core::{Color, Hole, HoleMap, HoleSet, Move, Position, Rules};

/// What a search looks up for the pieces of one colour.
pub struct View {
    /// Hole numbers once the colour's home is on top.
    pub number: HoleMap<u8>,
    /// Rows from 0 at the tip of the home to 16 at the tip of the target.
    pub row: HoleMap<i8>,
    /// The two neighbours on the next row and then the two on the same, padded with the hole itself.
    pub steps: HoleMap<[Hole; 4]>,
    /// By row, the holes on it and beyond.
    pub from_row: [HoleSet; 18],
    key: HoleMap<u64>,
}

impl View {
    #[inline(always)]
    pub fn of(color: Color) -> &'static View {
        static VIEWS: LazyLock<[View; 6]> = LazyLock::new(|| Color::ALL.map(View::new));
        &VIEWS[color as usize]
    }

    fn new(color: Color) -> View {
        let row = HoleMap::from_fn(|hole| hole.seen_by(color).axial().1 + 8);
        let mut steps = HoleMap::filled([Hole::ALL[0]; 4]);
        for hole in Hole::ALL {
            steps[hole] = [hole; 4];
            for (gain, pair) in [1, 0].into_iter().zip(steps[hole].chunks_mut(2)) {
                let around = HoleSet::around(hole).iter().filter(|&to| row[to] == row[hole] + gain);
                pair.iter_mut().zip(around).for_each(|(step, to)| *step = to);
            }
        }
        let from_row = |first| Hole::ALL.into_iter().filter(|&to| row[to] >= first as i8).collect();
        View {
            number: HoleMap::from_fn(|hole| hole.seen_by(color).number() as u8),
            row,
            steps,
            from_row: std::array::from_fn(from_row),
            key: HoleMap::from_fn(|hole| scramble(128 * color as u64 + hole.number() as u64)),
        }
    }

    /// The rows that a move gains.
    #[inline(always)]
    pub fn gain(&self, chosen: Move) -> i8 {
        match chosen {
            Move::Piece(origin, destination) => self.row[destination] - self.row[origin],
            Move::Pass => 0,
        }
    }

    /// The hash key of these pieces.
    pub fn army_key(&self, pieces: &[Hole]) -> u64 {
        pieces.iter().fold(0, |key, &hole| key ^ self.key[hole])
    }

    /// What a move changes in [`View::army_key`].
    #[inline(always)]
    pub fn move_key(&self, chosen: Move) -> u64 {
        match chosen {
            Move::Piece(origin, destination) => self.key[origin] ^ self.key[destination],
            Move::Pass => 0,
        }
    }
}

/// A function that hashes whole positions under `rules`. Its keys are the same in every process.
pub fn position_key(rules: Rules) -> impl Fn(&Position) -> u64 {
    let rules =
        rules.to_string().bytes().fold(u64::MAX, |key, byte| scramble(key ^ u64::from(byte)));
    move |position| {
        let order = [position.turn()].into_iter().chain(position.places());
        let key = order.fold(rules, |key, color| scramble(key ^ color as u64));
        position
            .colors()
            .fold(key, |key, color| key ^ View::of(color).army_key(position.pieces(color)))
    }
}

/// The SplitMix64 finaliser: unrelated bits for each input.
pub const fn scramble(input: u64) -> u64 {
    let bits = input.wrapping_add(0x9E37_79B9_7F4A_7C15);
    let bits = (bits ^ (bits >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    let bits = (bits ^ (bits >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
    bits ^ (bits >> 31)
}
