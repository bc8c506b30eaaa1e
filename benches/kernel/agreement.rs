//! Holds the sliced kernel against the flood on a billion positions, and says what they were.
//!
//! A number as an argument sets how many positions.

#[path = "../../rust/core/tests/support/agreement.rs"]
mod agreement;

use std::time::Instant;

use agreement::{Tally, compare_games, compare_perft, next};
use sternhalma_core::{Board, Color, Hole, Kernel, MAX_LANES, Position, Rules};

/// Any board, camp, seating, teams and house rules that lanes can play. A third of the armies start
/// at home, a third are strewn, and a third huddle in one corner, where they block and win.
fn start(seed: &mut u64) -> Option<Position> {
    let mut pick = |count: usize| next(seed) as usize % count;
    let board = if pick(2) == 0 { Board::Star121 } else { Board::ALL[pick(Board::ALL.len())] };
    let mut rules = Rules::on(board, [None, None, Some(3), Some(6), Some(15)][pick(5)]).ok()?;
    for rule in [Rules::ANTI_BLOCK, Rules::NO_FOREIGN_STOPS, Rules::TARGET_LOCK, Rules::PLAY_ON] {
        rules = if pick(3) == 0 { rules | rule } else { rules };
    }
    rules = rules | [Rules::STANDARD, Rules::STANDARD, Rules::PAIRS, Rules::TRIOS][pick(4)];
    let at_home = Position::start([2, 3, 4, 6][pick(4)], rules).ok()?;
    let (kind, tip) = (pick(3), board.target_tip(Color::ALL[pick(6)]));
    let mut holes = Vec::from_iter(rules.holes().iter());
    holes
        .sort_by_cached_key(|hole: &Hole| pick(64) + 32 * hole.distance(tip) as usize * (kind / 2));
    let size = |color| (color, if pick(2) == 0 { rules.camp() } else { 1 + pick(rules.camp()) });
    let owners = at_home.colors().map(size).flat_map(|(color, size)| vec![color; size]);
    if kind == 0 {
        Some(at_home)
    } else {
        Position::from_pieces(owners.zip(holes), Color::Red, rules).ok()
    }
}

fn compare(mut seed: u64, positions: u64) -> Tally {
    let (mut tally, kernels) = (Tally::default(), Vec::from_iter(Kernel::available()));
    while tally.positions < positions {
        let Some(start) = start(&mut seed) else { continue };
        let (kernel, rounds) =
            (kernels[next(&mut seed) as usize % kernels.len()], 90 * start.colors().count());
        tally = tally + compare_games(kernel, &start, MAX_LANES, rounds, next(&mut seed));
        compare_perft(&start, if start.moves().count() < 24 { 4 } else { 3 });
    }
    tally
}

fn main() {
    let positions = std::env::args().find_map(|text| text.parse().ok()).unwrap_or(1_000_000_000u64);
    let threads = std::thread::available_parallelism().map_or(1, usize::from) as u64;
    let started = Instant::now();
    let shares = (0..threads)
        .map(|seed| std::thread::spawn(move || compare(seed, positions.div_ceil(threads))));
    let tallies =
        Vec::from_iter(shares).into_iter().map(|share| share.join().expect("they disagree"));
    let total = tallies.fold(Tally::default(), |total, tally| total + tally);
    println!("The sliced kernel and the flood agree, in {:.0?}: {total:?}", started.elapsed());
}
