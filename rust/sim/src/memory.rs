//! Memory that grows with a job. An allocation that fails aborts the process, so these ask first.

use std::hint::black_box;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use sternhalma_core::SetupError;
use sternhalma_engine::reserve;

/// An empty list with room for `count` items, or an error that says that `what` does not fit.
pub fn with_room<T>(count: usize, what: &str) -> Result<Vec<T>, SetupError> {
    let mut items = Vec::new();
    reserve(&mut items, count, what)?;
    Ok(items)
}

/// `count` copies of `item`.
pub fn repeated<T: Clone>(item: T, count: usize, what: &str) -> Result<Vec<T>, SetupError> {
    let mut items = with_room(count, what)?;
    items.resize(count, item);
    Ok(items)
}

/// `items` as a list.
pub fn collected<T>(
    items: impl ExactSizeIterator<Item = T>,
    what: &str,
) -> Result<Vec<T>, SetupError> {
    let mut list = with_room(items.len(), what)?;
    list.extend(items);
    Ok(list)
}

/// Whether `bytes` could be had now. This touches no page, so it costs microseconds.
pub fn is_free(bytes: usize) -> bool {
    black_box(&mut Vec::<u8>::new()).try_reserve_exact(bytes).is_ok()
}

/// Announces `bytes` of a tree's many small allocations, and fails while there is still a margin.
/// If one of them were left to fail, there would be no memory for the error either.
pub(crate) fn claim(bytes: usize) -> Result<(), SetupError> {
    const BYTES_BETWEEN_CHECKS: usize = 2 << 20;
    /// glibc takes the memory of each thread in steps of half this size.
    const MARGIN: usize = 128 << 20;
    static UNCHECKED: AtomicUsize = AtomicUsize::new(0);
    if UNCHECKED.fetch_add(bytes, Relaxed) + bytes >= BYTES_BETWEEN_CHECKS {
        if !is_free(bytes + MARGIN) {
            let why = "there is not enough memory for this search; use fewer games or simulations";
            return Err(SetupError(why.into()));
        }
        UNCHECKED.store(0, Relaxed);
    }
    Ok(())
}
