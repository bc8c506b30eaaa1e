//! Thread pools that survive a fork.

use std::sync::{Arc, Mutex};

use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::memory::is_free;

/// Somewhere to run jobs. Without a pool they run on the calling thread, with the same results.
pub(crate) struct Workers(Option<Arc<ThreadPool>>);

impl Workers {
    /// Threads of its own, for long work that should not hold up other callers.
    pub fn fresh(threads: usize) -> Workers {
        let build = || ThreadPoolBuilder::new().num_threads(threads).build().ok();
        // A thread that starts and then finds no memory of its own aborts the process.
        let is_possible = threads > 1 && is_free((48 << 20) + threads * (2 << 20));
        Workers(is_possible.then(build).flatten().map(Arc::new))
    }

    /// Threads that are kept between calls, for work too short to pay for starting them.
    pub fn shared(threads: usize) -> Workers {
        const MAX_POOLS: usize = 4;
        static POOLS: Mutex<(u32, Vec<Arc<ThreadPool>>)> = Mutex::new((0, Vec::new()));
        // Waiting could be forever, if a fork copied the lock while another thread held it.
        let Some(mut guard) = (threads > 1).then(|| POOLS.try_lock().ok()).flatten() else {
            return Workers(None);
        };
        let (owner, pools) = &mut *guard;
        if *owner != std::process::id() {
            // A forked child has the pools but not their threads, so even a drop could block.
            std::mem::forget(std::mem::take(pools));
            *owner = std::process::id();
        }
        if let Some(pool) = pools.iter().find(|pool| pool.current_num_threads() == threads) {
            return Workers(Some(Arc::clone(pool)));
        }
        let workers = Workers::fresh(threads);
        pools.splice(0..0, workers.0.clone());
        pools.truncate(MAX_POOLS);
        workers
    }

    /// The result of `work` for each job, in order.
    pub fn map<J: Send, R: Send>(
        &self,
        jobs: impl Iterator<Item = J>,
        work: impl Fn(J) -> R + Send + Sync,
    ) -> Vec<R> {
        let Some(pool) = &self.0 else { return jobs.map(work).collect() };
        let jobs: Vec<J> = jobs.collect();
        pool.install(|| jobs.into_par_iter().with_max_len(1).map(work).collect())
    }
}
