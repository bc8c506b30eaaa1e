//! The crate's several routes to the same answer, held against each other.

use std::collections::BTreeMap;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use sternhalma_core::kernel::Portable;
use sternhalma_core::{Board, Generator, MAX_PIECES, MoveSet, SAMPLED_TOGETHER, Sampler};
use sternhalma_core::{Color, HOLES, Hole, Kernel, Move, Perft, Position, Route, Rules, dispatch};
use sternhalma_core::{MAX_MOVES_ANY_CAMP, Ranking};

fn seeded(cases: u32) -> ProptestConfig {
    let rng_seed = RngSeed::Fixed(121);
    ProptestConfig { cases, rng_seed, failure_persistence: None, ..ProptestConfig::default() }
}

/// Any board and camp, but the standard one and the largest camp most often.
fn layouts() -> impl Strategy<Value = Rules> {
    let every = Board::ALL.iter().flat_map(|&board| {
        [1, 3, 6, 10, 15].into_iter().filter_map(move |camp| Rules::on(board, Some(camp)).ok())
    });
    let largest = Rules::on(Board::Star121, Some(15)).unwrap();
    prop_oneof![Just(Rules::STANDARD), Just(largest), prop::sample::select(Vec::from_iter(every))]
}

fn mixes(rules: Vec<Rules>) -> impl Strategy<Value = Rules> {
    let mix = prop::sample::subsequence(rules.clone(), 0..=rules.len());
    let mix = mix.prop_map(|mix| mix.into_iter().fold(Rules::STANDARD, |all, rule| all | rule));
    (layouts(), prop_oneof![Just(Rules::STANDARD), mix]).prop_map(|(layout, mix)| layout | mix)
}

/// Deals the holes that are on the board, in their order, to as many colours as `rules` can seat.
fn deal(holes: &[Hole], colors: &[Color], sizes: &[usize], rules: Rules) -> Position {
    let attempt = |colors: &[Color]| {
        let owners = colors.iter().zip(sizes);
        let owners = owners.flat_map(|(&color, &size)| vec![color; size.min(rules.camp())]);
        let on_board = holes.iter().copied().filter(|&hole| rules.holes().contains(hole));
        Position::from_pieces(owners.zip(on_board), colors[colors.len() - 1], rules).ok()
    };
    let mut seated = Vec::new();
    for &color in colors {
        seated.push(color);
        if attempt(&seated).is_none() {
            seated.pop();
        }
    }
    attempt(if seated.is_empty() { &[Color::Blue, Color::Red] } else { &seated }).unwrap()
}

fn positions() -> impl Strategy<Value = Position> {
    let holes = Just(Hole::ALL.to_vec()).prop_shuffle();
    let colors = prop::sample::subsequence(Color::ALL.to_vec(), 1..=6).prop_shuffle();
    let sizes = prop::array::uniform6(prop_oneof![Just(15usize), 1..=15usize]);
    let rules = Rules::NAMED.iter().map(|&(_, rule)| rule).chain([Rules::PLAY_ON]);
    (holes, colors, sizes, mixes(rules.collect()))
        .prop_map(|(holes, colors, sizes, rules)| deal(&holes, &colors, &sizes, rules))
}

/// Colours packed into one corner, where a single move can win, or leave a colour without a move.
fn huddles() -> impl Strategy<Value = Position> {
    let colors = prop::sample::subsequence(Color::ALL.to_vec(), 2..=3).prop_shuffle();
    let sizes = prop::array::uniform3(prop_oneof![1..=2usize, 1..=15usize]);
    let limits = [Rules::NO_FOREIGN_STOPS, Rules::TARGET_LOCK, Rules::LONG_JUMPS];
    let rules = mixes([Rules::ANTI_BLOCK, Rules::PLAY_ON].into_iter().chain(limits).collect());
    let jitters = prop::collection::vec(0..8u32, HOLES);
    (colors, sizes, rules, jitters, 0..6usize).prop_map(|(colors, sizes, rules, jitters, turns)| {
        let (mut holes, tip) = (Hole::ALL, Hole::ALL[0].rotated(turns));
        holes.sort_by_key(|hole| 4 * hole.distance(tip) + jitters[hole.number()]);
        deal(&holes, &colors, &sizes, rules)
    })
}

/// A root is split by its moves, so the count of siblings starts one ply down.
fn assert_siblings_count_as_one_by_one(root: &Position) {
    let mut deeper = 0;
    root.moves().for_each(|first| {
        deeper += Perft::new(2).count(&root.play_unchecked(first)).unwrap();
    });
    for kernel in Kernel::available() {
        assert_eq!(Perft { kernel, ..Perft::new(3) }.count(root), Ok(deeper), "{root}");
    }
}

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
        let (moves, mut ties) = (position.moves(), [Move::Pass; MAX_MOVES_ANY_CAMP + 1]);
        let mut expected = moves.sorted();
        let most = expected.iter().map(gain).fold(1, i32::max);
        expected.retain(|chosen| gain(chosen) == most);
        let mut found = moves.best_moves(&Ranking::new(goal, cost), &mut ties).to_vec();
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
    fn siblings_count_as_they_do_one_by_one(position in positions()) {
        assert_siblings_count_as_one_by_one(&position);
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

    #[test]
    fn a_drawn_move_is_legal_in_any_company(crowd in crowds(SAMPLED_TOGETHER), seed in any::<u64>()) {
        let mut sampler = Sampler::default();
        for kernel in Kernel::available() {
            let (mut together, mut random) = (vec![Move::Pass; crowd.len()], streams(seed));
            dispatch!(kernel, |simd| sampler.draw(simd, &crowd, streams(seed), &mut together));
            for (game, (&position, chosen)) in crowd.iter().zip(together).enumerate() {
                let mut alone = [Move::Pass];
                sampler.draw(Portable, &[position], |_| random(game), &mut alone);
                prop_assert_eq!([chosen], alone);
                prop_assert_eq!(position.is_legal(chosen), position.winner().is_none());
            }
        }
    }
}

proptest! {
    #![proptest_config(seeded(3000))]

    #[test]
    fn siblings_count_wins_and_passes_as_they_do_one_by_one(position in huddles()) {
        assert_siblings_count_as_one_by_one(&position);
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

#[test]
fn one_move_can_close_the_last_steps_of_two_pieces() {
    // After any move of red, yellow's d2-b2 leaves green only the pass.
    let fen = "G/G1/YYY/YYY1/13/12/11/10/4R4/10/11/12/13/4/3/2/1 R";
    assert_siblings_count_as_one_by_one(&fen.parse().unwrap());
}

/// Red has more than 255 moves here.
const LATTICE: &str = "1/P1/2R/1YY1/1O2R3R2P1/OOBB1GGGYBOO/1P1P1B1G1B1/3P2OB1P/R1R1RY2R/\
    1G4OP1G/1B1P1O1O1Y1/BYBYB2P2GY/1P1Y2R1R1R2/G1O1/1Y1/GG/1";

#[test]
fn hundreds_of_siblings_count_as_they_do_one_by_one() {
    assert_siblings_count_as_one_by_one(&format!("{LATTICE} O").parse().unwrap());
}

#[test]
fn the_sampler_draws_every_move_equally_often() {
    const EXPECTED: usize = 4 * SAMPLED_TOGETHER;
    let position: Position = format!("{LATTICE} R").parse().unwrap();
    let (moves, crowd) = (position.moves().sorted(), [position; SAMPLED_TOGETHER]);
    for kernel in Kernel::available() {
        let (mut sampler, mut random) = (Sampler::default(), streams(121));
        let (mut seen, mut drawn) = (BTreeMap::new(), [Move::Pass; SAMPLED_TOGETHER]);
        for _ in 0..EXPECTED * moves.len() / SAMPLED_TOGETHER {
            dispatch!(kernel, |simd| sampler.draw(simd, &crowd, &mut random, &mut drawn));
            drawn.iter().for_each(|&chosen| *seen.entry(chosen).or_insert(0usize) += 1);
        }
        assert!(seen.keys().eq(&moves));
        let squares: usize = seen.values().map(|count| count.abs_diff(EXPECTED).pow(2)).sum();
        let chi_squared = squares / EXPECTED;
        assert!(chi_squared < moves.len() + 4 * (2 * moves.len()).isqrt(), "{chi_squared}");
    }
}
