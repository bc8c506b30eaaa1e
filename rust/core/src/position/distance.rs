//! How far an army is from its target.

use super::{MAX_PIECES_ANY_CAMP, Position};
use crate::{Color, Hole, HoleSet};

const MAX_ROWS: usize = 5;
const SIZE: usize = MAX_PIECES_ANY_CAMP + 1;

impl Position {
    /// The fewest steps that bring every piece of `color` into its target on an otherwise empty
    /// board. It is 0 for a colour that is not in the game.
    pub fn distance(&self, color: Color) -> u32 {
        // Pieces are alike, so they never have to go round each other, and those in the target can
        // stay. That leaves the cheapest assignment of the others to its empty holes.
        let steps = forward_steps(self, color).unwrap_or_else(|| {
            let (target, pieces) = (self.rules.target(color), self.piece_set(color));
            cheapest_assignment(pieces - target, target - pieces)
        });
        steps as u32
    }
}

/// The steps of a full army that can fill its target by forward steps alone, as most can.
///
/// From the target's tip, a hole lies so many steps along each of the two edges that meet there,
/// and a forward step lowers one of the two counts.
fn forward_steps(position: &Position, color: Color) -> Option<i32> {
    let (rules, pieces) = (position.rules(), position.pieces(color));
    let (corner, rows) = (rules.board().corner_rows() as i8, (2 * rules.camp()).isqrt());
    let (mut counts, mut steps) = ([[0u8; MAX_ROWS]; MAX_ROWS], 0);
    for piece in pieces {
        let (q, r) = piece.seen_by(color).axial();
        let (left, right) =
            (usize::try_from(corner + q).ok()?, usize::try_from(corner - q - r).ok()?);
        counts[left.min(rows - 1)][right.min(rows - 1)] += 1;
        steps += left + right;
    }
    // Each hole, from the far end of one edge on, takes the least useful piece that can reach it.
    let mut spare = [0; MAX_ROWS];
    for left in (0..rows).rev() {
        spare = std::array::from_fn(|right| spare[right] + counts[left][right]);
        for right in 0..rows - left {
            *spare[right..].iter_mut().find(|count| **count > 0)? -= 1;
            steps -= left + right;
        }
    }
    Some(steps as i32)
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
