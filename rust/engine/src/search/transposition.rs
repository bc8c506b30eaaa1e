//! The transposition table of the duel, which threads share without locks.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use sternhalma_core::{Hole, Move, SetupError, Simd};

/// How a stored score relates to the true one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bound {
    Upper,
    Lower,
    Exact,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Entry {
    pub best: Move,
    pub score: i16,
    pub depth: u8,
    pub bound: Bound,
}

/// The key XOR the data, then the data, so that a torn write matches no key.
#[derive(Default)]
struct Slot(AtomicU64, AtomicU64);

#[derive(Default)]
#[repr(align(64))]
struct Bucket([Slot; 4]);

pub struct TranspositionTable {
    buckets: Vec<Bucket>,
    /// Counts searches, and stamps their entries.
    epoch: u16,
    /// Entries from before this epoch count as empty.
    first_valid: u16,
}

impl TranspositionTable {
    pub fn new(megabytes: usize) -> Result<TranspositionTable, SetupError> {
        let size = megabytes.saturating_mul((1 << 20) / size_of::<Bucket>());
        let mut buckets = Vec::new();
        buckets.try_reserve_exact(size).map_err(|_| {
            SetupError(format!("there is not enough memory for a hash table of {megabytes} MiB"))
        })?;
        buckets.resize_with(size, Bucket::default);
        Ok(TranspositionTable { buckets, epoch: 1, first_valid: 1 })
    }

    /// Begins a search: what is stored stays valid, but is the first to be replaced.
    pub fn age(&mut self) {
        if self.epoch == u16::MAX {
            self.buckets.fill_with(Bucket::default);
            (self.epoch, self.first_valid) = (0, 1);
        }
        self.epoch += 1;
    }

    /// Makes the table behave as a new one, almost always without touching its memory.
    pub fn clear(&mut self) {
        self.age();
        self.first_valid = self.epoch;
    }

    #[inline(always)]
    fn slots(&self, key: u64) -> &[Slot; 4] {
        &self.buckets[((u128::from(key) * self.buckets.len() as u128) >> 64) as usize].0
    }

    #[inline(always)]
    pub fn prefetch<S: Simd>(&self, simd: S, key: u64) {
        simd.prefetch(self.slots(key));
    }

    #[inline(always)]
    pub fn get(&self, key: u64) -> Option<Entry> {
        for slot in self.slots(key) {
            let data = slot.1.load(Relaxed);
            if slot.0.load(Relaxed) ^ data == key && epoch_of(data) >= self.first_valid {
                return Some(unpack(data));
            }
        }
        None
    }

    #[inline(always)]
    pub fn insert(&self, key: u64, entry: Entry) {
        let worth = |slot: &&Slot| {
            let data = slot.1.load(Relaxed);
            if epoch_of(data) < self.first_valid {
                i32::MIN + 1
            } else if slot.0.load(Relaxed) ^ data == key {
                i32::MIN
            } else {
                i32::from(depth_of(data)) - 4 * i32::from(self.epoch - epoch_of(data))
            }
        };
        if let Some(slot) = self.slots(key).iter().min_by_key(worth) {
            let data = pack(entry, self.epoch);
            slot.0.store(key ^ data, Relaxed);
            slot.1.store(data, Relaxed);
        }
    }
}

fn pack(entry: Entry, epoch: u16) -> u64 {
    let [origin, destination] = match entry.best {
        Move::Piece(origin, destination) => [origin.number() as u8, destination.number() as u8],
        Move::Pass => [u8::MAX; 2],
    };
    let ([low, high], [early, late]) = (entry.score.to_le_bytes(), epoch.to_le_bytes());
    let bound = entry.bound as u8;
    u64::from_le_bytes([origin, destination, low, high, entry.depth, bound, early, late])
}

#[inline(always)]
fn unpack(data: u64) -> Entry {
    let [origin, destination, low, high, depth, bound, ..] = data.to_le_bytes();
    let holes = Hole::new(origin.into()).zip(Hole::new(destination.into()));
    Entry {
        best: holes.map_or(Move::Pass, |(origin, destination)| Move::Piece(origin, destination)),
        score: i16::from_le_bytes([low, high]),
        depth,
        bound: [Bound::Upper, Bound::Lower, Bound::Exact][usize::from(bound) % 3],
    }
}

#[inline(always)]
fn depth_of(data: u64) -> u8 {
    (data >> 32) as u8
}

#[inline(always)]
fn epoch_of(data: u64) -> u16 {
    (data >> 48) as u16
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_entry_outlives_a_search_but_no_clearing_even_when_the_epoch_wraps() {
        let best = Move::Piece(Hole::ALL[0], Hole::ALL[120]);
        let entry = Entry { best, score: -123, depth: 9, bound: Bound::Lower };
        let mut table = TranspositionTable::new(1).unwrap();
        table.insert(7, entry);
        table.age();
        assert_eq!((table.get(7), table.get(8)), (Some(entry), None));
        for _ in 0..70_000 {
            table.clear();
            assert_eq!(table.get(7), None);
        }
    }
}
