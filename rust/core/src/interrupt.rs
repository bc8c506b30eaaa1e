//! Interrupting the generation of one position's moves, which `finish_chains` can make long.
//!
//! The request belongs to the thread, so that the generators of all other rules need no argument
//! and no test for it.

use scoped_tls_hkt::scoped_thread_local;

scoped_thread_local!(static SHOULD_STOP: for<'a> &'a (dyn Fn() -> bool + 'a));

/// Runs `work`, in which this thread cuts move generation short once `should_stop` holds.
///
/// A list that was cut has only legal moves, and at least one, but may lack others. So
/// `should_stop` has to stay true, and `work` must keep nothing that relies on a whole list once it
/// is. [`Position::is_legal`](crate::Position::is_legal) stays exact.
pub fn interruptible<T>(should_stop: &dyn Fn() -> bool, work: impl FnOnce() -> T) -> T {
    SHOULD_STOP.set(should_stop, work)
}

pub(crate) fn is_interrupted() -> bool {
    SHOULD_STOP.is_set() && SHOULD_STOP.with(|should_stop| should_stop())
}
