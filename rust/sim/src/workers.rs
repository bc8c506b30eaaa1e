//! Thread pools that survive a fork.

use std::sync::{Arc, Mutex};

use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::memory::is_free;

/// The calling thread, and a pool of others that share its jobs. Any number give the same results.
pub(crate) struct Workers(Option<Arc<ThreadPool>>);

impl Workers {
    /// Threads of its own, for long work that should not hold up other callers.
    pub fn fresh(threads: usize) -> Workers {
        let build = || ThreadPoolBuilder::new().num_threads(threads - 1).build().ok();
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
        if let Some(pool) = pools.iter().find(|pool| pool.current_num_threads() == threads - 1) {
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
        let mut results = Vec::from_iter(jobs.iter().map(|_| None));
        let helpers = pool.current_num_threads().min(jobs.len().saturating_sub(1));
        let queue = Mutex::new(jobs.into_iter().zip(&mut results));
        // Working from both ends, the caller gets much the same jobs in each call, still cached.
        let next = |is_caller: bool| {
            let mut queue = queue.lock().expect("no job runs under the lock");
            if is_caller { queue.next() } else { queue.next_back() }
        };
        let drain = |is_caller| {
            while let Some((job, result)) = next(is_caller) {
                *result = Some(work(job));
            }
        };
        // The caller works too, since waking a thread can take as long as a short job.
        pool.in_place_scope(|scope| {
            (0..helpers).for_each(|_| scope.spawn(|_| drain(false)));
            drain(true);
        });
        drop(queue);
        results.into_iter().map(|result| result.expect("the queue is empty")).collect()
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Barrier;
    use std::thread;

    use super::*;

    #[test]
    fn results_are_in_the_order_of_their_jobs() {
        for (threads, jobs) in [(1, 5), (2, 0), (2, 1), (2, 100), (5, 3), (5, 100)] {
            let squares = Workers::fresh(threads).map(0..jobs, |job| job * job);
            assert_eq!(squares, Vec::from_iter((0..jobs).map(|job| job * job)));
        }
    }

    #[test]
    fn the_caller_is_one_of_the_threads_that_work_at_once() {
        let all_working = Barrier::new(3);
        let threads = Workers::fresh(3).map(0..3, |_| {
            all_working.wait();
            thread::current().id()
        });
        assert_eq!(threads[0], thread::current().id());
    }
}
