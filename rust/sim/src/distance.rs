//! How far an army is from its target.

use sternhalma_core::{Color, Hole, HoleSet, MAX_PIECES_ANY_CAMP, Position};

const SIZE: usize = MAX_PIECES_ANY_CAMP + 1;

/// The fewest steps that bring every piece of `color` into its target on an otherwise empty board.
///
/// Pieces are alike, so they never have to go round each other, and those in the target can stay.
/// That leaves the cheapest assignment of the others to its empty holes.
pub(crate) fn steps_to_finish(position: &Position, color: Color) -> i32 {
    let (rules, pieces) = (position.rules(), position.piece_set(color));
    let (target, tip) = (rules.target(color), rules.board().target_tip(color));
    let (outside, gaps) = (pieces - target, target - pieces);
    // Often each piece can reach each gap by forward steps alone, and then any assignment will do.
    // A forward step lowers one of two coordinates, in the colour's view, and keeps the other.
    let extent = |holes: HoleSet, sign: i8| {
        holes.iter().fold([i8::MIN; 2], |[left, right], hole| {
            let (q, r) = hole.seen_by(color).axial();
            [left.max(sign * q), right.max(sign * (-q - r))]
        })
    };
    let ([gap_left, gap_right], [left, right]) = (extent(gaps, 1), extent(outside, -1));
    let fits = |gap: i8, piece: i8| gap.saturating_add(piece) <= 0;
    if outside.len() == gaps.len() && fits(gap_left, left) && fits(gap_right, right) {
        let steps =
            |holes: HoleSet| holes.iter().map(|hole| hole.distance(tip) as i32).sum::<i32>();
        return steps(outside) - steps(gaps);
    }
    cheapest_assignment(outside, gaps)
}

/// The Hungarian method, by shortest augmenting paths. There are no more pieces than gaps.
fn cheapest_assignment(pieces: HoleSet, gaps: HoleSet) -> i32 {
    let list = |holes: HoleSet| {
        let mut list = [Hole::ALL[0]; SIZE];
        list.iter_mut().zip(holes.iter()).for_each(|(cell, hole)| *cell = hole);
        list
    };
    let (count, width, pieces, gaps) = (pieces.len(), gaps.len(), list(pieces), list(gaps));
    // The gap `width` is a spare one, where the path of each new piece starts.
    let (mut owners, mut piece_prices, mut gap_prices) = ([None; SIZE], [0; SIZE], [0; SIZE]);
    for new in 0..count {
        let (mut slacks, mut is_reached, mut came_from) =
            ([i32::MAX; SIZE], [false; SIZE], [width; SIZE]);
        let mut gap = width;
        owners[gap] = Some(new);
        while let Some(piece) = owners[gap] {
            is_reached[gap] = true;
            let (mut least, mut nearest) = (i32::MAX, width);
            for next in (0..width).filter(|&next| !is_reached[next]) {
                let slack = pieces[piece].distance(gaps[next]) as i32
                    - piece_prices[piece]
                    - gap_prices[next];
                if slack < slacks[next] {
                    (slacks[next], came_from[next]) = (slack, gap);
                }
                // Among equals a free gap ends the path soonest.
                if slacks[next] < least || slacks[next] == least && owners[next].is_none() {
                    (least, nearest) = (slacks[next], next);
                }
            }
            for each in 0..=width {
                match owners[each].filter(|_| is_reached[each]) {
                    Some(owner) => {
                        piece_prices[owner] += least;
                        gap_prices[each] -= least;
                    }
                    None => slacks[each] -= least,
                }
            }
            gap = nearest;
        }
        while gap != width {
            (owners[gap], gap) = (owners[came_from[gap]], came_from[gap]);
        }
    }
    -gap_prices[width]
}
