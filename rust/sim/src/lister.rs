//! Lists of legal moves, made without a branch for each, which the processor could not predict.

use sternhalma_core::{HOLES, MAX_PIECES, MAX_PIECES_ANY_CAMP, Simd};

use crate::slot::Slot;

/// The most moves that a game's list may be padded to.
pub const MAX_WIDTH: usize = 1024;

/// So many games are listed together. With fewer, reading a list would wait for its stores.
pub(crate) const LISTED_TOGETHER: usize = 4;

/// A power of two, so that a remainder can replace the check of an index.
const ROOM: usize = LISTED_TOGETHER * MAX_WIDTH;

/// Columns are copied in whole runs, since a loop over the rest would end unpredictably.
const RUN: usize = 32;

/// A byte for each move. A write is longer than it need be, and the next one covers the excess.
type Column = [u8; ROOM + 136];

/// The moves of a few games, one game after another, each with rising actions in its mover's view.
pub(crate) struct Lister {
    pieces: Column,
    origins: Column,
    destinations: Column,
    actions: [u16; ROOM],
    count: usize,
    /// By game and piece, a bit for the number of each destination.
    numbers: [[u128; MAX_PIECES_ANY_CAMP]; LISTED_TOGETHER],
}

impl Lister {
    pub fn new() -> Lister {
        Lister {
            pieces: [0; _],
            origins: [0; _],
            destinations: [0; _],
            actions: [0; _],
            count: 0,
            numbers: [[0; _]; _],
        }
    }

    /// Lists up to [`LISTED_TOGETHER`] games. After each, the pass pads the list to `end(index)`,
    /// which is how a game without a move gets it.
    #[inline(always)]
    pub fn list<S: Simd>(
        &mut self,
        simd: S,
        slots: &[Slot],
        with_origins: bool,
        end: impl Fn(usize) -> usize,
    ) {
        // Two passes, so that no store has to wait for its address.
        for (Slot { position, moves, .. }, numbers) in slots.iter().zip(&mut self.numbers) {
            let mover = position.turn();
            for (piece, numbers) in numbers[..moves.origins().len()].iter_mut().enumerate() {
                *numbers = simd.numbers(moves.destinations(piece), mover);
            }
        }
        let mut count = 0;
        for (index, (slot, numbers)) in slots.iter().zip(&self.numbers).enumerate() {
            let origins = if slot.is_over { &[] } else { slot.moves.origins() };
            let mover = slot.position.turn();
            for (piece, (origin, &numbers)) in origins.iter().zip(numbers).enumerate() {
                *cells(&mut self.pieces, count) = [piece as u8; 64];
                if with_origins {
                    *cells(&mut self.origins, count) = [origin.number_seen_by(mover) as u8; 64];
                }
                count += simd.list_bits(numbers, cells(&mut self.destinations, count));
            }
            let end = end(index).max(count);
            while count < end {
                // The pass is the action after the tenth piece's last hole.
                *cells(&mut self.pieces, count) = [MAX_PIECES as u8 - 1; 128];
                *cells(&mut self.origins, count) = [HOLES as u8; 128];
                *cells(&mut self.destinations, count) = [HOLES as u8; 128];
                count += 128;
            }
            count = end;
        }
        self.count = count;
        // The actions are worked out in narrow numbers, of which a register takes many.
        let moves = runs(&self.pieces, count).zip(runs(&self.destinations, count));
        for (actions, (pieces, destinations)) in
            self.actions.as_chunks_mut().0.iter_mut().zip(moves)
        {
            *actions = std::array::from_fn::<_, RUN, _>(|index| {
                let piece = pieces[index];
                let first = u16::from(piece) * HOLES as u16 + u16::from(piece >= MAX_PIECES as u8);
                first + u16::from(destinations[index])
            });
        }
    }

    #[inline(always)]
    pub fn actions(&self) -> &[u16] {
        &self.actions[..self.count]
    }

    /// Copies the actions to the start of `cells`, and may write over some cells after them.
    #[inline(always)]
    pub fn write_actions<T: From<u16>>(&self, cells: &mut [T]) {
        widen(&self.actions, self.count, cells);
    }

    /// The same for the origins, if they were asked for, and the destinations. Both are [`HOLES`]
    /// for the pass.
    #[inline(always)]
    pub fn write_holes<T: From<u16>>(&self, origins: &mut [T], destinations: &mut [T]) {
        widen(&self.origins, self.count, origins);
        widen(&self.destinations, self.count, destinations);
    }
}

/// The runs that cover the first `count` numbers.
#[inline(always)]
fn runs<N>(column: &[N], count: usize) -> impl Iterator<Item = &[N; RUN]> {
    column.as_chunks().0[..count.div_ceil(RUN)].iter()
}

#[inline(always)]
fn widen<N: Copy + Into<u16>, T: From<u16>>(column: &[N], count: usize, cells: &mut [T]) {
    let wide = |number: N| T::from(number.into());
    if let Some(cells) = cells.get_mut(..count.next_multiple_of(RUN)) {
        for (cells, &run) in cells.as_chunks_mut().0.iter_mut().zip(runs(column, count)) {
            *cells = run.map(wide);
        }
    } else {
        cells.iter_mut().zip(&column[..count]).for_each(|(cell, &number)| *cell = wide(number));
    }
}

#[inline(always)]
fn cells<const COUNT: usize>(column: &mut Column, first: usize) -> &mut [u8; COUNT] {
    column[first % ROOM..].first_chunk_mut().expect("a column has room after its end")
}
