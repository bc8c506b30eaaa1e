//! The flood under the house rules that do not depend on a chain's path.

use std::hint::select_unpredictable;

use super::{Edges, ON_BOARD, across};
use crate::kernel::Bits;
use crate::{Color, Hole, HoleSet, Rules};

/// What the house rules mean for the moves of one colour.
#[derive(Clone, Copy)]
pub(crate) struct HouseRules {
    /// Where a move may end.
    pub stops: HoleSet,
    /// The holes that no step or jump may leave.
    pub lock: HoleSet,
    pub has_long_jumps: bool,
}

impl HouseRules {
    #[inline(always)]
    pub fn new(rules: Rules, color: Color) -> HouseRules {
        let lock = if rules.has(Rules::TARGET_LOCK) { rules.target(color) } else { HoleSet::EMPTY };
        HouseRules { stops: rules.stops(color), lock, has_long_jumps: rules.has(Rules::LONG_JUMPS) }
    }

    /// Where the piece on `origin` may end a move.
    #[inline(always)]
    pub fn room_of(&self, origin: Hole) -> &HoleSet {
        select_unpredictable(self.lock.contains(origin), &self.lock, &self.stops)
    }

    /// Where chains from `origins` may end. `by_lane` gives each lane the word of its class.
    #[inline(always)]
    pub fn landings<W: Bits>(
        &self,
        edges: &Edges<W>,
        origins: W,
        by_lane: impl Fn([u64; 4]) -> W,
    ) -> W {
        let lock = by_lane(self.lock.0);
        let reached = if self.has_long_jumps {
            let [east, south_east, south_west] = ON_BOARD;
            let on_board = [by_lane(east), by_lane(south_east), by_lane(south_west)];
            reach(&LongEdges::new(edges, on_board, origins), edges.free, origins, lock)
        } else {
            reach(edges, edges.free, origins, lock)
        };
        reached & by_lane(self.stops.0)
    }
}

trait Jumps<W> {
    /// The holes one jump from `from`, empty or not.
    fn hop(&self, from: W) -> W;
}

impl<W: Bits> Jumps<W> for Edges<W> {
    #[inline(always)]
    fn hop(&self, from: W) -> W {
        Edges::hop(self, from)
    }
}

/// A chain that enters the lock stays there. So the flood first runs outside it, and then inside.
#[inline(always)]
fn reach<W: Bits>(jumps: &impl Jumps<W>, free: W, origins: W, lock: W) -> W {
    let (mut unreached, mut frontier) = (free, origins.without(lock));
    loop {
        let hops = jumps.hop(frontier);
        (frontier, unreached) = ((hops & unreached).without(lock), unreached.without(hops));
        if frontier.is_zero() {
            break;
        }
    }
    frontier = (origins | (free ^ unreached)) & lock;
    while !frontier.is_zero() {
        frontier = jumps.hop(frontier) & unreached & lock;
        unreached = unreached.without(frontier);
    }
    free ^ unreached
}

/// By axis and by the distance to the support, the lower ends of the long jumps that exist.
struct LongEdges<W>([[W; 6]; 3]);

/// The jumps along the axis on which the next hole of a class is `$shift` bits up.
///
/// A jump over a support that is two holes further away is the shorter jump with a clear passage
/// added at each end. The longest line has 13 holes, so a support is at most six away.
macro_rules! long_edges {
    ($shift:literal, $supported:expr, $on_board:expr, $open:expr) => {{
        let (one, gap, open_above) =
            ($supported, $on_board.without($supported), $open.shift_down::<$shift>());
        let (leaving, arriving) = (gap & open_above, gap & $open);
        let two = gap.without(open_above) & gap.shift_down::<$shift>();
        let three = leaving & one.shift_down::<$shift>() & arriving.shift_down::<{ 2 * $shift }>();
        let four = leaving & two.shift_down::<$shift>() & arriving.shift_down::<{ 3 * $shift }>();
        let five = leaving & three.shift_down::<$shift>() & arriving.shift_down::<{ 4 * $shift }>();
        let six = leaving & four.shift_down::<$shift>() & arriving.shift_down::<{ 5 * $shift }>();
        [one, two, three, four, five, six]
    }};
}

macro_rules! long_hop {
    ($shift:literal, $from:expr, $edges:expr) => {
        across::<W, $shift>($from, $edges[0])
            | across::<W, { 2 * $shift }>($from, $edges[1])
            | across::<W, { 3 * $shift }>($from, $edges[2])
            | across::<W, { 4 * $shift }>($from, $edges[3])
            | across::<W, { 5 * $shift }>($from, $edges[4])
            | across::<W, { 6 * $shift }>($from, $edges[5])
    };
}

impl<W: Bits> LongEdges<W> {
    /// A long jump's support can lie in the mover's own class, so the mover is lifted first.
    #[inline(always)]
    fn new(short: &Edges<W>, on_board: [W; 3], origins: W) -> Self {
        let open = short.free | origins;
        LongEdges([
            long_edges!(1, short.supported[0], on_board[0], open),
            long_edges!(8, short.supported[1], on_board[1], open),
            long_edges!(7, short.supported[2], on_board[2], open),
        ])
    }
}

impl<W: Bits> Jumps<W> for LongEdges<W> {
    #[inline(always)]
    fn hop(&self, from: W) -> W {
        let [east, south_east, south_west] = &self.0;
        long_hop!(1, from, east) | long_hop!(8, from, south_east) | long_hop!(7, from, south_west)
    }
}
