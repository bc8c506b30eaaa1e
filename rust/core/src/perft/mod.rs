//! Perft: counting the sequences of moves of a given length.

pub(crate) mod deep;
mod layers;
mod replies;
mod siblings;
mod table;
mod walker;

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::thread;

use crate::{Kernel, Move, PerftError, Position, Progress, SetupError, interruptible};
use table::PerftTable;
use walker::{is_sliced, walker};

/// The settings of a count. None of them but `depth` changes the result.
#[derive(Clone, Copy, Debug)]
pub struct Perft<'a> {
    /// The length of the sequences, up to [`Perft::MAX_DEPTH`].
    pub depth: u32,
    /// The number of threads, from 1 to [`Perft::MAX_THREADS`].
    pub threads: usize,
    /// The size of the hash table in MiB, up to [`Perft::MAX_HASH_MB`], or 0 for none.
    pub hash_mb: usize,
    /// The move generator.
    pub kernel: Kernel,
    /// Where to report, and to look for a request to stop.
    pub progress: Option<&'a Progress>,
}

/// A subtree to count: the index of the root move that leads to it, its parent, and its move.
type Job = (usize, Position, Move);

impl Perft<'_> {
    /// The greatest depth.
    pub const MAX_DEPTH: u32 = 20;
    /// The most threads.
    pub const MAX_THREADS: usize = 1024;
    /// The largest hash table, in MiB.
    pub const MAX_HASH_MB: usize = 1 << 20;

    /// One thread, no hash table, and the active kernel.
    pub fn new(depth: u32) -> Self {
        Perft { depth, threads: 1, hash_mb: 0, kernel: Kernel::active(), progress: None }
    }

    /// The number of sequences. A won position has no move, and a forced pass is one.
    pub fn count(&self, position: &Position) -> Result<u64, PerftError> {
        self.validate(0)?;
        if self.depth == 0 {
            return Ok(1);
        }
        let counts = self.divide(position)?.into_iter().map(|(_, count)| count);
        exact(counts.fold(0, u64::saturating_add))
    }

    /// The number of sequences that start with each move, in the order of the moves.
    pub fn divide(&self, position: &Position) -> Result<Vec<(Move, u64)>, PerftError> {
        self.validate(1)?;
        let unwatched = Progress::default();
        let progress = self.progress.unwrap_or(&unwatched);
        let table = PerftTable::new(self.hash_mb, progress)?;
        let is_stopped = || progress.is_stopped();
        let moves = interruptible(&is_stopped, || position.moves().sorted());
        let (jobs, depth) = interruptible(&is_stopped, || self.split(position, &moves));
        progress.plan(jobs.len() as u64);

        // A thread takes small jobs several at a time, so that together they fill the lanes.
        let share = match depth {
            _ if !is_sliced(position.rules()) => 1,
            ..=2 => 256,
            3 => jobs.len().div_ceil(4 * self.threads).clamp(1, 16),
            _ => 1,
        };
        let next_job = AtomicU64::new(0);
        let counts: Vec<AtomicU64> = moves.iter().map(|_| AtomicU64::new(0)).collect();
        let work = || {
            let mut walker = walker(self.kernel, table.as_ref(), progress);
            let next_share = || jobs.chunks(share).nth(next_job.fetch_add(1, Relaxed) as usize);
            while let Some(jobs) = next_share() {
                // Jobs of the first ply have one parent.
                for family in jobs.chunk_by(|_, _| depth + 1 == self.depth) {
                    walker.add(
                        &family[0].1,
                        &Vec::from_iter(family.iter().map(|job| job.2)),
                        depth,
                    );
                }
                for ((root, ..), count) in jobs.iter().zip(walker.finish()) {
                    let add = |sum: u64| Some(sum.saturating_add(count));
                    counts[*root]
                        .fetch_update(Relaxed, Relaxed, add)
                        .expect("`add` never declines");
                }
                progress.complete(jobs.len() as u64);
            }
        };
        let work = || interruptible(&is_stopped, work);
        // Threads that live only for this call leave nothing behind to break after a fork.
        thread::scope(|scope| {
            for _ in 1..if depth > 1 { self.threads.min(jobs.len().div_ceil(share)) } else { 1 } {
                if thread::Builder::new().spawn_scoped(scope, work).is_err() {
                    break;
                }
            }
            work();
        });
        if progress.is_stopped() {
            return Err(PerftError::Stopped);
        }
        let counts = counts.into_iter().map(|count| exact(count.into_inner()));
        moves.into_iter().zip(counts).map(|(first, count)| Ok((first, count?))).collect()
    }

    /// Cuts the tree into enough jobs to balance threads and to show progress. Returns their depth.
    fn split(&self, position: &Position, moves: &[Move]) -> (Vec<Job>, u32) {
        const ENOUGH_JOBS: usize = 500;
        let firsts = moves.iter().enumerate().map(|(root, &first)| (root, *position, first));
        let (mut jobs, mut depth): (Vec<Job>, _) = (firsts.collect(), self.depth - 1);
        while depth > 3 && jobs.len() < ENOUGH_JOBS {
            for (root, before, chosen) in std::mem::take(&mut jobs) {
                let parent = before.play_unchecked(chosen);
                parent.moves().for_each(|next| jobs.push((root, parent, next)));
            }
            depth -= 1;
        }
        (jobs, depth)
    }

    fn validate(&self, least_depth: usize) -> Result<(), SetupError> {
        let settings = [
            ("depth", self.depth as usize, least_depth, Self::MAX_DEPTH as usize),
            ("threads", self.threads, 1, Self::MAX_THREADS),
            ("hash_mb", self.hash_mb, 0, Self::MAX_HASH_MB),
        ];
        for (name, value, least, most) in settings {
            if !(least..=most).contains(&value) {
                return Err(SetupError(format!(
                    "{name} must be from {least} to {most}, not {value}"
                )));
            }
        }
        Ok(())
    }
}

/// Sums saturate, so the largest value stands for an overflow.
fn exact(count: u64) -> Result<u64, PerftError> {
    if count == u64::MAX {
        return Err(SetupError("the count does not fit 64 bits; use a smaller depth".into()).into());
    }
    Ok(count)
}
