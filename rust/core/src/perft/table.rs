//! A hash table for perft that cannot return a wrong count.
//!
//! An entry holds the whole position rather than a hash of it, and is read and written under a
//! lock. A table serves one count, where the rules are fixed and the depth implies the turn.

use std::sync::Mutex;

use crate::{PerftError, Position, Progress, SetupError};

/// Three bit planes that give each hole's colour, and in bits that no hole uses, the depth and
/// the colours that are placed.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Key([u64; 6]);

const SPARE_BITS: u32 = 57;

impl Key {
    pub fn new(position: &Position, depth: u32) -> Key {
        let mut words = [0; 6];
        for color in position.colors() {
            let pieces = position.pieces(color).iter();
            let numbers = pieces.fold(0u128, |numbers, hole| numbers | 1 << hole.number());
            for plane in (0..3).filter(|plane| (color as usize + 1) >> plane & 1 == 1) {
                words[2 * plane] |= numbers as u64;
                words[2 * plane + 1] |= (numbers >> 64) as u64;
            }
        }
        words[5] |= u64::from(depth) << SPARE_BITS;
        words[3] |= position.places().fold(0, |placed, color| placed | u64::from(color.bit()))
            << SPARE_BITS;
        Key(words)
    }

    fn depth(&self) -> u64 {
        self.0[5] >> SPARE_BITS
    }

    fn hash(&self) -> u64 {
        self.0.iter().fold(0, |hash, word| {
            let product = u128::from(hash ^ word) * 0x9E37_79B9_7F4A_7C15;
            (product >> 64) as u64 ^ product as u64
        })
    }
}

/// The deepest entry that came here, and the latest of the others. Depth 0 marks an empty one.
type Bucket = Mutex<[(Key, u64); 2]>;

pub(super) struct PerftTable(Vec<Bucket>);

impl PerftTable {
    /// A table of `megabytes` MiB, or none for 0.
    pub fn new(megabytes: usize, progress: &Progress) -> Result<Option<PerftTable>, PerftError> {
        let per_megabyte = (1 << 20) / size_of::<Bucket>();
        let mut buckets = Vec::new();
        buckets.try_reserve_exact(megabytes.saturating_mul(per_megabyte)).map_err(|_| {
            SetupError(format!("there is not enough memory for a hash table of {megabytes} MiB"))
        })?;
        for filled in 1..=megabytes {
            if progress.is_stopped() {
                return Err(PerftError::Stopped);
            }
            buckets.resize_with(filled * per_megabyte, Bucket::default);
        }
        Ok((megabytes > 0).then_some(PerftTable(buckets)))
    }

    fn bucket(&self, key: &Key) -> &Bucket {
        &self.0[((u128::from(key.hash()) * self.0.len() as u128) >> 64) as usize]
    }

    /// A busy bucket counts as a miss, so no thread ever waits.
    pub fn get(&self, key: &Key) -> Option<u64> {
        let entries = self.bucket(key).try_lock().ok()?;
        entries.iter().find(|(stored, _)| stored == key).map(|&(_, count)| count)
    }

    pub fn insert(&self, key: Key, count: u64) {
        if let Ok(mut entries) = self.bucket(&key).try_lock() {
            entries[1] = (key, count);
            if key.depth() >= entries[0].0.depth() {
                entries.swap(0, 1);
            }
        }
    }
}
