//! Counting the jumps that reply to each move of a position, in groups of eight moves.
//!
//! Siblings differ by one move. So a piece's flood takes about as many rounds in each of them,
//! which wastes few lanes, and it is the parent's flood again wherever the moves are far from it.

use crate::kernel::{Bits, Simd, Words};
use crate::movegen::flood::{self, Edges, HouseRules, Sweep};
use crate::movegen::move_set::MoveList;
use crate::position::{PieceList, WIDTH};
use crate::{Hole, HoleSet, Position};

/// How many groups are worked on together.
const GROUPS: usize = FLOODS / WIDTH;
/// Each piece in each of those groups has a bit of one integer.
const FLOODS: usize = u128::BITS as usize;

/// Working memory.
// In this order, each run of eight words is one cache line.
#[repr(C, align(64))]
pub(super) struct Replies {
    /// The taken holes by group, class and child. A lane without a child holds the parent.
    groups: [[[u64; 8]; 4]; GROUPS],
    floods: [Sweep<[u64; 8]>; FLOODS],
    /// The indices of the floods that may not have ended.
    growing: [u8; FLOODS],
}

impl Replies {
    pub const NONE: Replies = Replies {
        groups: [[[0; 8]; 4]; GROUPS],
        floods: [Sweep::filled([0; 8]); FLOODS],
        growing: [0; FLOODS],
    };

    /// The jump moves of the replier's pieces, at most `LANES`, summed over the `children`.
    #[inline(always)]
    pub fn count_jumps<S: Simd, const LANES: usize>(
        &mut self,
        simd: S,
        parent: &Position,
        children: &mut MoveList,
        house_rules: Option<&HouseRules>,
    ) -> u64 {
        let (taken, pieces) = (parent.taken(), parent.piece_list(parent.after(parent.turn())));
        // Chains pass through holes where they may not end, so these floods ignore house rules.
        let mut reached = [0; WIDTH];
        reached[..LANES].copy_from_slice(&flood::landings::<S, LANES>(simd, taken, pieces));
        let before =
            house_rules.map_or(reached, |rules| flood::landings_under(simd, taken, pieces, rules));
        let edges = Edges::by_class(simd.load(taken.0));
        let has_long_jumps = house_rules.is_some_and(|rules| rules.has_long_jumps);

        let count = |word: &u64| u64::from(word.count_ones());
        let mut total = children.len() as u64 * before[..LANES].iter().map(count).sum::<u64>();
        let mut eights = children.by_eights();
        while eights.len() > 0 {
            let mut disturbed = [[0; 2]; GROUPS];
            let groups = self.groups.iter_mut().zip(&mut disturbed);
            for ((group, disturbed), [origins, destinations]) in groups.zip(&mut eights) {
                simd.move_each(taken, origins, destinations, group);
                let near = if has_long_jumps {
                    simd.load(HoleSet::BOARD.0)
                } else {
                    near_moves(simd, &edges, origins, destinations)
                };
                #[expect(clippy::needless_range_loop, reason = "it indexes three arrays")]
                for half in 0..LANES.div_ceil(8) {
                    let holes = pieces.halves()[half];
                    let touched = simd.load_wide(reached.as_chunks().0[half]) | simd.bits(holes);
                    disturbed[half] = (simd.of_classes(near, holes) & touched).nonzero();
                }
            }
            let disturbed = u128::from_le_bytes(std::array::from_fn(|i| disturbed[i / 2][i % 2]));
            let (stale, fresh) = self.flood_again(simd, disturbed, pieces, &before, house_rules);
            total = total + fresh - stale;
        }
        total
    }

    /// The jump moves of the `disturbed` pieces in all lanes of their groups: as many as they had
    /// `before`, and as many as they have now.
    #[inline(always)]
    fn flood_again<S: Simd>(
        &mut self,
        simd: S,
        mut disturbed: u128,
        pieces: &PieceList,
        before: &[u64; WIDTH],
        house_rules: Option<&HouseRules>,
    ) -> (u64, u64) {
        let (mut stale, mut fresh) = (0, simd.load_wide([0; 8]));
        let (mut started, mut growing) = (0, 0);
        while disturbed != 0 {
            let index = disturbed.trailing_zeros() as usize;
            disturbed &= disturbed - 1;
            stale += 8 * u64::from(before[index % WIDTH].count_ones());
            let piece = pieces[index % WIDTH];
            let edges = Edges::of_class(simd, piece.class(), &self.groups[index / WIDTH]);
            let origins = simd.load_wide([piece.bit(); 8]);
            if let Some(rules) = house_rules {
                fresh = fresh.add_ones_of(rules.landings(
                    &edges,
                    origins,
                    #[inline(always)]
                    |by_class| simd.load_wide([by_class[piece.class()]; 8]),
                ));
                continue;
            }
            // Few floods end sooner, and a queue costs less than a branch on when they do.
            let mut flood = Sweep::new(&edges, origins);
            flood.grow();
            self.growing[growing % FLOODS] = started as u8;
            growing += usize::from(!flood.grow().is_zero());
            self.floods[started % FLOODS] = flood.map(|words| words.to_array());
            started += 1;
        }
        while growing > 0 {
            for turn in 0..std::mem::take(&mut growing) {
                let index = self.growing[turn % FLOODS];
                let stored = &mut self.floods[usize::from(index) % FLOODS];
                let mut flood = stored.map(|&words| simd.load_wide(words));
                self.growing[growing % FLOODS] = index;
                growing += usize::from(!flood.grow().is_zero());
                stored.reached = flood.reached.to_array();
            }
        }
        for flood in &self.floods[..started] {
            fresh = fresh.add_ones_of(simd.load_wide(flood.reached));
        }
        (stale, fresh.to_array().iter().sum())
    }
}

/// The holes from which one of these moves may change a short jump: one that would land on a hole
/// that changes, or pass over it.
#[inline(always)]
fn near_moves<S: Simd>(
    simd: S,
    edges: &Edges<S::Words>,
    origins: [Hole; 8],
    destinations: [Hole; 8],
) -> S::Words {
    let mut changed = simd.load([0; 4]);
    for (origin, destination) in origins.into_iter().zip(destinations) {
        changed = changed | simd.load((HoleSet::only(origin) | HoleSet::only(destination)).0);
    }
    edges.hop(changed) | Edges::by_class(changed).hop(edges.free | changed)
}
