//! A list of things still to do, built without a branch.

/// A set of indices under [`Queue::CAPACITY`], which stays in a register.
pub(crate) struct Queue(u64);

impl Queue {
    pub const CAPACITY: usize = 64;
    pub const EMPTY: Queue = Queue(0);

    /// The indices under `count`.
    #[inline(always)]
    pub fn up_to(count: usize) -> Queue {
        Queue(!u64::MAX.unbounded_shl(count as u32))
    }

    #[inline(always)]
    pub fn push_if(&mut self, wanted: bool, index: usize) {
        self.0 |= u64::from(wanted) << index;
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.0.count_ones() as usize
    }

    /// In rising order.
    #[inline(always)]
    pub fn iter(&self) -> impl Iterator<Item = usize> + use<> {
        let mut left = self.0;
        std::iter::from_fn(move || {
            let index = (left != 0).then(|| left.trailing_zeros() as usize);
            left &= left.wrapping_sub(1);
            index
        })
    }
}
