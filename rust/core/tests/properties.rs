//! The crate's several routes to the same answer, held against each other.

mod support;

use std::collections::BTreeMap;

use proptest::prelude::*;
use sternhalma_core::{Color, HOLES, Hole, Kernel, Move, Position, Route, dispatch};
use sternhalma_core::{Generator, MAX_PIECES, MoveSet, Ranking, SAMPLED_TOGETHER, Ties};
use support::{huddles, positions, seeded, team_endings};

/// The moves with their canonical paths, from a walk over every chain instead of a flood.
fn moves_by_walking(position: &Position) -> BTreeMap<Move, Route> {
    let mut best = BTreeMap::<Move, Route>::new();
    for &origin in position.pieces(position.turn()) {
        for chain in position.jump_chains(origin) {
            let known = best.entry(chain.to_move()).or_insert_with(|| chain.clone());
            if chain.holes().len() < known.holes().len() {
                *known = chain;
            }
        }
    }
    best
}

fn is_jump(chosen: &Move) -> bool {
    matches!(chosen, Move::Piece(from, to) if from.distance(*to) > 1)
}

/// A stream of bits for each game.
fn streams(seed: u64) -> impl FnMut(usize) -> u64 {
    let mut states: [u64; SAMPLED_TOGETHER] = std::array::from_fn(|game| seed ^ game as u64);
    move |game| {
        let state = &mut states[game];
        *state = state.wrapping_mul(0x5851_F42D_4C95_7F2D).wrapping_add(1).rotate_left(32);
        *state
    }
}

/// Games of every kind side by side, among them a won one and a forced pass.
fn crowds(most: usize) -> impl Strategy<Value = Vec<Position>> {
    let fixed = |fen: &str| Just(fen.parse::<Position>().unwrap());
    let won = fixed("B/2/3/4/13/12/11/10/4R4/10/11/12/13/4/3/2/1 R");
    let stuck = fixed("R/BB/B1B/4/13/12/11/10/4B4/10/11/12/13/4/3/2/1 R");
    prop::collection::vec(prop_oneof![20 => positions(), 1 => won, 1 => stuck], 0..=most)
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn play_finishes_teams_as_a_setup_does(mut position in team_endings(), seed: u64) {
        let mut random = streams(seed);
        for _ in 0..60 {
            if position.winner().is_none() {
                position.advance(position.moves().sample(|| random(0)));
            }
            let fresh: Position = position.to_string().parse().unwrap();
            prop_assert_eq!((fresh.winner(), fresh.moves().sorted()), (position.winner(), position.moves().sorted()));
        }
    }

    #[test]
    fn every_kernel_floods_what_the_chains_reach(position in positions()) {
        let walked = moves_by_walking(&position);
        for kernel in Kernel::available() {
            let moves = dispatch!(kernel, |simd| position.moves_with(simd)).sorted();
            prop_assert!(moves.iter().filter(|chosen| is_jump(chosen)).eq(walked.keys()));
        }
        for (chosen, path) in walked {
            prop_assert_eq!(position.check(&path), Ok(()));
            prop_assert_eq!(position.path(chosen), Ok(path));
        }
    }

    #[test]
    fn every_form_of_the_moves_agrees(position in positions()) {
        let (moves, mut visited) = (position.moves(), Vec::new());
        moves.for_each(|chosen| visited.push(chosen));
        visited.sort();
        prop_assert_eq!(&visited, &moves.sorted());
        prop_assert_eq!(visited.len(), moves.count());
        let mut in_order = Vec::from_iter((0..visited.len()).map(|index| moves.nth(|_| index)));
        let mut ties = Ties::default();
        for &chosen in &visited {
            if let Move::Piece(from, to) = chosen {
                ties.push(from, to);
            }
        }
        for (index, &chosen) in in_order.iter().enumerate().take(ties.count()) {
            prop_assert_eq!(ties.nth(index), chosen);
        }
        in_order.sort();
        prop_assert_eq!(&in_order, &visited);
        let mut iterated = Vec::from_iter(moves);
        iterated.sort();
        prop_assert_eq!((moves.iter().len(), &iterated), (visited.len(), &visited));
        for (piece, &origin) in moves.origins().iter().enumerate() {
            for kernel in Kernel::available() {
                let (viewer, mut flags) = (position.turn(), [true; HOLES]);
                dispatch!(kernel, |simd| moves.flag_destinations(simd, piece, viewer, &mut flags));
                for hole in Hole::ALL {
                    let is_listed = visited.contains(&Move::Piece(origin, hole));
                    prop_assert_eq!(flags[hole.number_seen_by(viewer)], is_listed);
                    prop_assert_eq!(moves.can_reach(piece, hole), is_listed);
                }
            }
        }
    }

    #[test]
    fn a_ranking_finds_the_moves_that_gain_most(position in prop_oneof![positions(), huddles()]) {
        let goal = position.rules().board().target_tip(position.turn());
        let cost = |distance: i32| distance * (distance + 2);
        let gain = |chosen: &Move| match chosen {
            Move::Piece(from, to) => cost(from.distance(goal) as i32) - cost(to.distance(goal) as i32),
            Move::Pass => 0,
        };
        let (moves, mut ties) = (position.moves(), Ties::default());
        let mut expected = moves.sorted();
        let most = expected.iter().map(gain).fold(1, i32::max);
        expected.retain(|chosen| gain(chosen) == most);
        moves.best_moves(&Ranking::new(goal), &mut ties);
        let mut found = Vec::from_iter((0..ties.count()).map(|index| ties.nth(index)));
        found.sort();
        prop_assert_eq!(found, expected);
    }

    #[test]
    fn a_move_is_legal_exactly_if_it_is_generated(position in positions(), origin in 0..HOLES) {
        let moves = position.moves().sorted();
        for origin in [Hole::ALL[origin], position.pieces(position.turn())[0]] {
            for chosen in Hole::ALL.map(|to| Move::Piece(origin, to)).into_iter().chain([Move::Pass]) {
                prop_assert_eq!(position.check(&chosen.into()).is_ok(), moves.contains(&chosen));
            }
        }
    }

    #[test]
    fn a_played_position_equals_its_fen(mut position in positions(), seed in any::<u64>()) {
        let mut random = streams(seed);
        for _ in 0..20 {
            if position.winner().is_some() {
                break;
            }
            position = position.play(&position.moves().sample(|| random(0)).into()).unwrap();
            let read: Position = position.to_string().parse().unwrap();
            prop_assert_eq!((read, read.winner()), (position, position.winner()));
        }
    }

    #[test]
    fn a_move_keeps_the_pieces_in_order(position in positions()) {
        for chosen in position.moves().sorted() {
            let expected = position.play_unchecked(chosen).normalized();
            for kernel in Kernel::available() {
                let mut next = position;
                dispatch!(kernel, |simd| next.advance_normalized(simd, chosen));
                prop_assert_eq!(next.pieces(position.turn()), expected.pieces(position.turn()));
            }
        }
        for hole in Hole::ALL {
            let place = position.pieces(position.turn()).iter().position(|&piece| piece == hole);
            prop_assert_eq!(position.piece_on(hole), place);
        }
    }
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn pooled_positions_get_their_own_moves(first in crowds(100), second in crowds(100)) {
        for kernel in Kernel::available() {
            // The second crowd meets what the first left in the generator and in the sets.
            let (mut generator, mut sets) = (Generator::default(), [MoveSet::NONE; 100]);
            for crowd in [&first, &second] {
                dispatch!(kernel, |simd| generator.renew(simd, crowd.iter().zip(&mut sets)));
                for (position, moves) in crowd.iter().zip(&sets) {
                    prop_assert_eq!(moves.sorted(), position.moves().sorted());
                    prop_assert_eq!(moves.iter().last() == Some(Move::Pass), moves.is_forced_pass());
                }
            }
        }
    }

    #[test]
    fn sets_are_sampled_together_as_alone(crowd in crowds(SAMPLED_TOGETHER), seed in any::<u64>()) {
        let sets: Vec<MoveSet> = crowd.iter().map(Position::moves).collect();
        let (mut together, mut random) = (vec![Move::Pass; sets.len()], streams(seed));
        MoveSet::sample_each(&Vec::from_iter(&sets), streams(seed), &mut together);
        for (game, moves) in sets.iter().enumerate() {
            prop_assert_eq!(together[game], moves.sample(|| random(game)));
        }
    }
}

#[test]
fn text_that_reads_is_written_back_to_the_same_value() {
    let words = ["", "a1", "E5", "60", "q", "é", "-", "->", "x", " ", "9"];
    let longer = |texts: Vec<String>, _| {
        texts.iter().flat_map(|text| words.map(|word| format!("{text}{word}"))).collect()
    };
    let texts = (0..5).fold(vec![String::new()], longer);
    let routes: Vec<Route> = texts.iter().filter_map(|text| text.parse().ok()).collect();
    assert!(routes.iter().any(|route| route.holes().len() == 3));
    for route in routes {
        assert_eq!(route.to_string().parse(), Ok(route));
    }
}

#[test]
fn an_unused_piece_index_has_no_destinations() {
    let lone: Position = "1/2/3/4/13/12/11/10/4R4/10/11/12/13/4/3/2/1 R".parse().unwrap();
    let won: Position = "B/2/3/4/13/12/11/10/4R4/10/11/12/13/4/3/2/1 R".parse().unwrap();
    for (moves, kernel) in [lone.moves(), won.moves()]
        .into_iter()
        .flat_map(|moves| Kernel::available().map(move |kernel| (moves, kernel)))
    {
        for piece in moves.origins().len()..MAX_PIECES {
            let mut flags = [true; HOLES];
            dispatch!(kernel, |simd| moves.flag_destinations(simd, piece, Color::Red, &mut flags));
            assert_eq!(flags, [false; HOLES]);
            assert!(moves.destinations(piece).is_empty() && moves.jumps(piece).next().is_none());
        }
    }
}
