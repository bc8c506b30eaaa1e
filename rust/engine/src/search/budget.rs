//! Counting nodes, and noticing when a search has to end.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::time::Duration;

use sternhalma_core::{Progress, Rules, interruptible};
use web_time::Instant;

use super::Limits;

/// The limits of one search, shared by its threads.
pub struct Budget<'a> {
    progress: &'a Progress,
    deadline: Option<Instant>,
    most_nodes: u64,
    /// How many nodes may pass between two looks at the clock.
    stride: u64,
    nodes: AtomicU64,
    is_closed: AtomicBool,
}

impl<'a> Budget<'a> {
    pub fn new(limits: &Limits, rules: Rules, progress: &'a Progress) -> Budget<'a> {
        Budget {
            progress,
            deadline: limits.time.and_then(|time| Instant::now().checked_add(time)),
            most_nodes: limits.nodes.unwrap_or(u64::MAX),
            // Under slow rules a single list of moves can take milliseconds.
            stride: if rules.may_be_slow() { 1 } else { 512 },
            nodes: AtomicU64::new(0),
            is_closed: AtomicBool::new(false),
        }
    }

    /// Ends the work of every thread.
    pub fn close(&self) {
        self.is_closed.store(true, Relaxed);
    }

    /// Whether the deadline has passed, or the search was told to stop.
    pub fn is_out_of_time(&self) -> bool {
        self.progress.is_stopped() || self.deadline.is_some_and(|end| Instant::now() >= end)
    }

    /// Runs `work`, whose move lists may be cut short once time is up or the search is closed.
    /// Nothing that rests on such a list is kept, because the next [`NodeCounter::spend`] finds the
    /// budget spent.
    pub fn interrupting<T>(&self, work: impl FnOnce() -> T) -> T {
        interruptible(&|| self.is_closed.load(Relaxed) || self.is_out_of_time(), work)
    }

    /// The time until the deadline, if there is one.
    pub fn time_left(&self) -> Option<Duration> {
        self.deadline.map(|end| end.saturating_duration_since(Instant::now()))
    }

    /// A thread's own counter.
    pub fn counter(&self) -> NodeCounter<'_> {
        NodeCounter { budget: self, unreported: 0, allowance: 0, is_spent: false }
    }
}

/// Counts one thread's nodes, and reports them to the budget now and then.
pub struct NodeCounter<'a> {
    budget: &'a Budget<'a>,
    unreported: u64,
    allowance: u64,
    is_spent: bool,
}

impl NodeCounter<'_> {
    /// Counts more nodes.
    #[inline(always)]
    pub fn spend(&mut self, nodes: usize) {
        self.unreported += nodes as u64;
        if self.unreported >= self.allowance {
            self.report();
        }
    }

    /// Whether the search has to end.
    #[inline(always)]
    pub fn is_spent(&self) -> bool {
        self.is_spent
    }

    /// The nodes of all threads so far.
    pub fn nodes(&self) -> u64 {
        self.budget.nodes.load(Relaxed) + self.unreported
    }

    /// Passes the count on, and looks at every limit.
    #[cold]
    pub fn report(&mut self) {
        let (budget, new) = (self.budget, std::mem::take(&mut self.unreported));
        let nodes = budget.nodes.fetch_add(new, Relaxed) + new;
        self.allowance = budget.stride.min(budget.most_nodes.saturating_sub(nodes));
        self.is_spent =
            self.allowance == 0 || budget.is_closed.load(Relaxed) || budget.is_out_of_time();
    }
}
