//! A list of things still to do, built without a branch.

/// Indices under [`Queue::CAPACITY`], each at most once.
pub(crate) struct Queue {
    indices: [u8; Queue::CAPACITY],
    length: usize,
}

impl Queue {
    pub const CAPACITY: usize = 64;
    pub const EMPTY: Queue = Queue { indices: [0; Queue::CAPACITY], length: 0 };

    /// The indices under `count`.
    #[inline(always)]
    pub fn up_to(count: usize) -> Queue {
        Queue { indices: std::array::from_fn(|index| index as u8), length: count }
    }

    /// `index` must not be in the queue yet, so that there is room to write it even if unwanted.
    #[inline(always)]
    pub fn push_if(&mut self, wanted: bool, index: usize) {
        debug_assert!(self.iter().all(|queued| queued != index));
        self.indices[self.length % Queue::CAPACITY] = index as u8;
        self.length += usize::from(wanted);
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.length
    }

    #[inline(always)]
    pub fn iter(&self) -> impl Iterator<Item = usize> {
        self.indices[..self.length].iter().map(|&index| usize::from(index) % Queue::CAPACITY)
    }
}
