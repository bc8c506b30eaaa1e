//! A position in a tree, with its sparse edges.

/// A move that the search has opened.
#[derive(Clone, Copy)]
pub struct Edge {
    /// The mean of the values that came back along it, for the seat that plays it.
    pub value: f64,
    pub prior: f32,
    pub visits: u32,
    /// The node that it leads to. The root is nobody's child, so 0 means none.
    pub child: u32,
    pub action: u16,
    /// The simulations that went this way and still wait for their values.
    pub pending: u16,
}

/// A move that has not been opened. The greater has the greater prior, or else the better lot.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Untried(u64);

/// The low bits of an [`Untried`], which hold its action.
const ACTION_BITS: u32 = 11;

impl Untried {
    /// The lot of an action follows from `lots`, which is the same throughout one search of one
    /// tree. So rival moves are tried against the same replies, and luck cancels out between them.
    #[inline(always)]
    pub fn new(action: u16, prior: f32, lots: u64) -> Untried {
        let mixed = (lots as u32 ^ u32::from(action)).wrapping_mul(0x9E37_79B9);
        let mixed = (mixed ^ mixed >> 15 ^ (lots >> 32) as u32).wrapping_mul(0x85EB_CA6B);
        let lot = (mixed ^ mixed >> 13).wrapping_mul(0xC2B2_AE35) >> ACTION_BITS;
        Untried(
            u64::from(prior.to_bits()) << 32 | u64::from(lot << ACTION_BITS | u32::from(action)),
        )
    }

    #[inline(always)]
    pub fn prior(self) -> f32 {
        f32::from_bits((self.0 >> 32) as u32)
    }

    #[inline(always)]
    fn opened(self) -> Edge {
        let (prior, action) = (self.prior(), self.0 as u16 % (1 << ACTION_BITS));
        Edge { value: 0.0, prior, visits: 0, child: 0, action, pending: 0 }
    }
}

/// Moves that were never visited all have the same value, so only the one with the greatest prior
/// can be chosen next. A selection therefore looks at that one, and at the few that are open.
#[derive(Default)]
pub struct Node {
    pub edges: Vec<Edge>,
    untried: Vec<Untried>,
    /// Once the last of `untried` is known to be the greatest, the sum of their priors.
    untried_mass: Option<f64>,
    /// The evaluator's value for the mover.
    pub raw_value: f64,
    /// The evaluation of this node, and each simulation through it.
    pub visits: u32,
    /// By seat, the sum of the values of those visits.
    pub totals: [f64; 6],
}

impl Node {
    pub fn new(untried: Vec<Untried>, values: &[f64; 6], mover: usize) -> Node {
        Node { untried, raw_value: values[mover], visits: 1, totals: *values, ..Node::default() }
    }

    /// The prior of the move that would be opened next, and the sum for all that are not open.
    #[inline(always)]
    pub fn next_untried(&mut self) -> Option<(f32, f64)> {
        let last = self.untried.len().checked_sub(1)?;
        let mass = *self.untried_mass.get_or_insert_with(|| {
            let greatest = self.untried.iter().copied().fold(self.untried[last], Untried::max);
            let place = self.untried.iter().position(|&each| each == greatest);
            self.untried.swap(place.unwrap_or(last), last);
            self.untried.iter().map(|each| f64::from(each.prior())).sum()
        });
        Some((self.untried[last].prior(), mass))
    }

    /// Opens the move of [`Node::next_untried`], and returns its index.
    #[inline(always)]
    pub fn open_next(&mut self) -> usize {
        self.edges.extend(self.untried.pop().map(Untried::opened));
        self.untried_mass = None;
        self.edges.len() - 1
    }

    /// Opens every move, in the order that [`Node::open_next`] would.
    pub fn open_all(&mut self) {
        self.untried.sort_unstable();
        self.edges.extend(std::mem::take(&mut self.untried).into_iter().rev().map(Untried::opened));
    }

    /// The number of moves, without those that the evaluator has banned.
    #[inline(always)]
    pub fn width(&self) -> usize {
        self.edges.len() + self.untried.len()
    }

    /// The index of the open edge with the best score, or of a new one if `untried` beats them.
    /// A tie goes to the edge that comes first.
    #[inline(always)]
    pub fn best_or_open(&mut self, score: impl Fn(&Edge) -> f64, untried: Option<f64>) -> usize {
        let (index, best) = argmax(self.edges.iter().map(score));
        if untried.is_some_and(|untried| untried > best || self.edges.is_empty()) {
            self.open_next()
        } else {
            index
        }
    }
}

/// The index of the first greatest score, and that score.
#[inline(always)]
pub fn argmax(scores: impl Iterator<Item = f64>) -> (usize, f64) {
    let keep = |best: (usize, f64), next: (usize, f64)| if next.1 > best.1 { next } else { best };
    scores.enumerate().fold((0, f64::NEG_INFINITY), keep)
}
