//! Positions as the rows of a deep count's layers.
//!
//! Checkpoints rely on the order of these rows, so a change to a key needs a new version of theirs.

use std::array;
use std::collections::TryReserveError;

use crate::board::hole_set::numbered_holes;
use crate::{Color, HOLES, Hole, Move, Position, Progress, Rules};

/// The armies of a position, from the one that moved last to the one to move. Each has a bit for
/// every hole number, and [`PLACED`]. Of two mirror images, the lesser key stands for both.
pub(super) type Key<const N: usize> = [u128; N];

/// A position, and the number of sequences that reach it.
pub(super) type Row<const N: usize> = (Key<N>, u128);

const PLACED: u128 = 1 << 127;

/// By hole number.
static BITS: [u128; HOLES] = {
    let (mut bits, mut number) = ([0; HOLES], 0);
    while number < HOLES {
        bits[number] = 1 << number;
        number += 1;
    }
    bits
};

/// What the positions of one game tree have in common.
pub(super) struct Tree<const N: usize> {
    rules: Rules,
    /// In turn order, from the root's mover.
    colors: [Color; N],
    /// By number, the bit of each hole's reflection. With other colours than red and blue, a
    /// reflection would change the targets or the order of turns.
    reflection: Option<[u128; HOLES]>,
}

impl<const N: usize> Tree<N> {
    pub fn new(root: &Position) -> Tree<N> {
        let colors = array::from_fn(|ply| (0..ply).fold(root.turn(), |color, _| root.after(color)));
        let is_symmetric = root.colors().all(|color| matches!(color, Color::Red | Color::Blue));
        let reflection =
            is_symmetric.then(|| Hole::ALL.map(|hole| BITS[hole.reflected().number()]));
        Tree { rules: root.rules(), colors, reflection }
    }

    /// The key of a position at `ply`.
    pub fn key(&self, position: &Position, ply: u32) -> Key<N> {
        let colors = self.colors_at(ply);
        let key_by = |bits: &[u128; HOLES]| {
            let mut key = [0; N];
            for (army, &color) in key.iter_mut().zip(&colors) {
                let placed = if position.is_placed(color) { PLACED } else { 0 };
                *army =
                    position.pieces(color).iter().fold(placed, |all, at| all | bits[at.number()]);
            }
            key
        };
        let key = key_by(&BITS);
        self.reflection.as_ref().map_or(key, |reflection| key.min(key_by(reflection)))
    }

    /// Calls `visit` with the position of `key`, each of its moves, and the mover's army after it.
    #[inline(always)]
    pub fn for_each_move(
        &self,
        key: &Key<N>,
        ply: u32,
        mut visit: impl FnMut(&Position, Move, u128),
    ) {
        let Some(parent) = self.position(key, ply) else { return };
        parent.moves().for_each(
            #[inline(always)]
            |chosen| {
                let changed = match chosen {
                    Move::Piece(origin, destination) => {
                        BITS[origin.number()] | BITS[destination.number()]
                    }
                    Move::Pass => 0,
                };
                visit(&parent, chosen, key[N - 1] ^ changed);
            },
        );
    }

    /// The colours of a key's armies.
    fn colors_at(&self, ply: u32) -> [Color; N] {
        array::from_fn(|rank| self.colors[(ply as usize + N - 1 - rank) % N])
    }

    /// The position of a key, unless its game is over. The order of the places is lost, which
    /// changes no count.
    fn position(&self, key: &Key<N>, ply: u32) -> Option<Position> {
        let armies = || self.colors_at(ply).into_iter().zip(*key);
        let places: Vec<Color> =
            armies().filter(|(_, army)| army & PLACED != 0).map(|(color, _)| color).collect();
        if places.len() == N || !places.is_empty() && !self.rules.has(Rules::PLAY_ON) {
            return None;
        }
        let pieces =
            armies().flat_map(|(color, army)| numbered_holes(army).map(move |at| (color, at)));
        let position =
            Position::with_places(pieces, self.colors[ply as usize % N], self.rules, &places);
        Some(position.expect("a key is made from a position"))
    }
}

/// Sorts `rows`, in steps that are short enough for `progress` to stop.
pub(super) fn sort<const N: usize>(rows: &mut [Row<N>], progress: &Progress) {
    const ROWS_AT_ONCE: usize = 1 << 20;
    if progress.is_stopped() {
        return;
    }
    if rows.len() <= ROWS_AT_ONCE {
        return rows.sort_unstable();
    }
    let (lesser, _, greater) = rows.select_nth_unstable(rows.len() / 2);
    sort(lesser, progress);
    sort(greater, progress);
}

/// Rows as they travel to another process.
pub(super) fn bytes_of<const N: usize>(rows: &[Row<N>]) -> Result<Vec<u8>, TryReserveError> {
    let (words, mut bytes) =
        (rows.iter().flat_map(|(key, paths)| key.iter().chain([paths])), Vec::new());
    bytes.try_reserve_exact(size_of_val(rows))?;
    bytes.extend(words.flat_map(|word| word.to_le_bytes()));
    Ok(bytes)
}

pub(super) fn rows_of<const N: usize>(bytes: &[u8]) -> Result<Vec<Row<N>>, TryReserveError> {
    let row = |words: &[[u8; 16]]| {
        (array::from_fn(|rank| u128::from_le_bytes(words[rank])), u128::from_le_bytes(words[N]))
    };
    let mut rows = Vec::new();
    rows.try_reserve_exact(bytes.len() / size_of::<Row<N>>())?;
    rows.extend(bytes.as_chunks().0.chunks_exact(N + 1).map(row));
    Ok(rows)
}
