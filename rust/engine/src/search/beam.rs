//! The layers of a beam search.

use sternhalma_core::Move;

/// A position of the beam, as the move that leads to it from the layer before.
#[derive(Clone, Copy)]
pub struct Link {
    pub parent: u16,
    pub chosen: Move,
}

/// The moves from the root to `last`, whose parent is in the last layer of `links`.
pub fn trace(links: &[Vec<Link>], last: Link) -> Vec<Move> {
    let (mut moves, mut link) = (vec![last.chosen], last);
    for layer in links.iter().rev() {
        link = layer[usize::from(link.parent)];
        moves.push(link.chosen);
    }
    moves.reverse();
    moves
}

/// Collects the cheapest positions of the next layer.
pub struct Beam {
    width: usize,
    /// The cost, the order of arrival, which settles ties, and the position.
    entries: Vec<(i32, u32, Link)>,
    arrivals: u32,
    /// The cost from which an entry cannot be among the best.
    ceiling: i32,
    /// Keys of positions met before. Forgetting one costs only a duplicate.
    seen: Vec<u64>,
    has_overflowed: bool,
}

impl Beam {
    pub fn new(width: usize) -> Beam {
        let seen = vec![0; (16 * width).next_power_of_two().clamp(1 << 8, 1 << 18)];
        let entries = Vec::with_capacity(2 * width);
        Beam { width, entries, arrivals: 0, ceiling: i32::MAX, seen, has_overflowed: false }
    }

    /// Whether a position has ever been dropped for lack of room.
    #[inline(always)]
    pub fn has_overflowed(&self) -> bool {
        self.has_overflowed
    }

    /// Remembers a position, and returns whether it was new.
    #[inline(always)]
    pub fn visit(&mut self, key: u64) -> bool {
        let slot = key as usize & (self.seen.len() - 1);
        std::mem::replace(&mut self.seen[slot], key) != key
    }

    #[inline(always)]
    pub fn offer(&mut self, cost: i32, link: Link) {
        if cost < self.ceiling {
            self.entries.push((cost, self.arrivals, link));
            self.arrivals += 1;
            if self.entries.len() == 2 * self.width {
                self.trim();
            }
        }
    }

    fn trim(&mut self) {
        if self.entries.len() > self.width {
            let order = |&(cost, arrival, _): &(i32, u32, Link)| (cost, arrival);
            self.ceiling = self.entries.select_nth_unstable_by_key(self.width, order).1.0;
            self.entries.truncate(self.width);
            self.has_overflowed = true;
        }
    }

    /// Ends the layer, and returns it with the cheapest first.
    pub fn take(&mut self) -> Vec<Link> {
        self.trim();
        self.entries.sort_unstable_by_key(|&(cost, arrival, _)| (cost, arrival));
        (self.arrivals, self.ceiling) = (0, i32::MAX);
        self.entries.drain(..).map(|(_, _, link)| link).collect()
    }
}
