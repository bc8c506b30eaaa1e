//! The sliced kernel against the flood, and the fairness of its random moves.

#[path = "support/agreement.rs"]
mod agreement;
mod support;

use std::cell::Cell;
use std::collections::BTreeMap;

use agreement::{Tally, compare_games, compare_perft, next};
use proptest::prelude::*;
use proptest::test_runner::TestRunner;
use sternhalma_core::{Kernel, MAX_LANES, Position, Stream, Streams, sliced_games};
use support::{huddles, positions, seeded, team_endings};

/// Red has more than 255 moves here.
const LATTICE: &str = "1/P1/2R/1YY1/1O2R3R2P1/OOBB1GGGYBOO/1P1P1B1G1B1/3P2OB1P/R1R1RY2R/\
    1G4OP1G/1B1P1O1O1Y1/BYBYB2P2GY/1P1Y2R1R1R2/G1O1/1Y1/GG/1";

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn perft_counts_what_the_flood_does(position in positions()) {
        compare_perft(&position, if position.moves().count() < 12 { 4 } else { 3 });
    }
}

proptest! {
    #![proptest_config(seeded(3000))]

    #[test]
    fn perft_counts_wins_and_passes_as_the_flood_does(position in huddles()) {
        compare_perft(&position, if position.moves().count() < 8 { 4 } else { 3 });
    }
}

proptest! {
    #![proptest_config(seeded(1000))]

    #[test]
    fn perft_counts_teams_as_the_flood_does(position in team_endings()) {
        compare_perft(&position, if position.moves().count() < 8 { 4 } else { 3 });
    }
}

#[test]
fn one_move_can_close_the_last_steps_of_two_pieces() {
    // After any move of red, yellow's d2-b2 leaves green only the pass.
    let position = "G/G1/YYY/YYY1/13/12/11/10/4R4/10/11/12/13/4/3/2/1 R".parse().unwrap();
    (3..=5).for_each(|depth| compare_perft(&position, depth));
}

#[test]
fn the_children_of_one_position_can_fill_several_blocks() {
    compare_perft(&format!("{LATTICE} O").parse().unwrap(), 3);
    compare_perft(&format!("{LATTICE} P").parse().unwrap(), 4);
}

#[test]
fn lanes_choose_draw_and_end_as_the_flood_does() {
    let total = Cell::new(Tally::default());
    let cases = (prop_oneof![positions(), huddles(), team_endings()], any::<u64>());
    let compare = |(position, seed): (Position, u64)| {
        for kernel in Kernel::available() {
            total.update(|total| total + compare_games(kernel, &position, 24, 30, seed));
        }
        Ok(())
    };
    TestRunner::new(seeded(600)).run(&cases, compare).unwrap();
    let Tally { passes, endings, crowded, .. } = total.get();
    assert!(passes.min(endings).min(crowded) > 1000, "{total:?}");
}

#[test]
fn lanes_draw_every_move_equally_often() {
    const EXPECTED: usize = 256;
    for rules in ["", "no_foreign_stops,target_lock"] {
        let position: Position = format!("{LATTICE} R {rules}").parse().unwrap();
        let (count, mut seed, mut seen) = (position.moves().count(), 121, BTreeMap::new());
        let mut block = sliced_games(Kernel::active(), &position, 1).unwrap();
        let (lanes, mut streams) = (Vec::from_iter(0..block.lanes()), Streams::default());
        for &lane in &lanes {
            streams.set(lane, Stream([(); 4].map(|()| next(&mut seed) as u32 | 1)));
        }
        block.start(&lanes);
        let (mut drawn, mut moves) = (0, [[0; 2]; MAX_LANES]);
        while drawn < EXPECTED * count {
            block.attempt(&mut streams);
            block.write_moves(255, 254, &mut moves);
            for holes in moves[..lanes.len()].iter().filter(|holes| holes[0] != 254) {
                *seen.entry(*holes).or_insert(0.0) += 1.0;
                drawn += 1;
            }
        }
        assert_eq!(seen.len(), count);
        let (mean, freedom) = (drawn as f64 / count as f64, count as f64);
        let chi_squared: f64 = seen.values().map(|seen: &f64| (seen - mean).powi(2) / mean).sum();
        assert!(chi_squared < freedom + 4.0 * (2.0 * freedom).sqrt(), "{chi_squared}");
    }
}
