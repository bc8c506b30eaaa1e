//! Watching and stopping long work.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};

/// Lets another thread watch long work, and stop it.
#[derive(Debug, Default)]
pub struct Progress {
    stopped: AtomicBool,
    done: AtomicU64,
    total: AtomicU64,
}

impl Progress {
    /// Asks the work to end soon.
    pub fn stop(&self) {
        self.stopped.store(true, Relaxed);
    }

    /// Whether [`Progress::stop`] was called.
    #[inline(always)]
    pub fn is_stopped(&self) -> bool {
        self.stopped.load(Relaxed)
    }

    /// The parts of the work that are done, and their number in all.
    pub fn parts(&self) -> (u64, u64) {
        (self.done.load(Relaxed), self.total.load(Relaxed))
    }

    /// Announces more parts to do.
    pub fn plan(&self, parts: u64) {
        self.total.fetch_add(parts, Relaxed);
    }

    /// Reports parts as done.
    pub fn complete(&self, parts: u64) {
        self.done.fetch_add(parts, Relaxed);
    }
}
