//! The positions that threads are searching just now, so that others can turn to their siblings.
//!
//! A claim is only a hint. One that is lost or overwritten costs repeated work, and no move.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

const SLOTS: usize = 1024;

pub struct Claims(Box<[AtomicU64; SLOTS]>);

impl Claims {
    /// Nearer to the leaves, a claim costs more than the work that it saves.
    pub const MIN_DEPTH: i32 = 4;

    pub fn new() -> Claims {
        Claims(Box::new([const { AtomicU64::new(0) }; SLOTS]))
    }

    /// Claims the position with this key, and returns whether it was free.
    #[inline(always)]
    pub fn claim(&self, key: u64) -> bool {
        self.0[key as usize % SLOTS].swap(key, Relaxed) != key
    }

    #[inline(always)]
    pub fn release(&self, key: u64) {
        self.0[key as usize % SLOTS].store(0, Relaxed);
    }
}
