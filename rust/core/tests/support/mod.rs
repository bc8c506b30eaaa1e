//! Positions of every kind for the property tests.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use sternhalma_core::{Board, Color, HOLES, Hole, Position, Rules};

pub fn seeded(cases: u32) -> ProptestConfig {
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

pub fn positions() -> impl Strategy<Value = Position> {
    let holes = Just(Hole::ALL.to_vec()).prop_shuffle();
    let colors = prop::sample::subsequence(Color::ALL.to_vec(), 1..=6).prop_shuffle();
    let sizes = prop::array::uniform6(prop_oneof![Just(15usize), 1..=15usize]);
    let rules = Rules::NAMED.iter().map(|&(_, rule)| rule);
    (holes, colors, sizes, mixes(rules.collect()))
        .prop_map(|(holes, colors, sizes, rules)| deal(&holes, &colors, &sizes, rules))
}

/// Colours packed into one corner, where a single move can win, or leave a colour without a move.
pub fn huddles() -> impl Strategy<Value = Position> {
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

/// Teams whose colours are each in or near their targets, where partners finish, block and win.
pub fn team_endings() -> impl Strategy<Value = Position> {
    let four = Color::seating(4).unwrap();
    let seatings = [(Rules::PAIRS, four), (Rules::PAIRS, &Color::ALL), (Rules::TRIOS, &Color::ALL)];
    let limits = vec![Rules::ANTI_BLOCK, Rules::NO_FOREIGN_STOPS, Rules::TARGET_LOCK];
    let (sizes, jitters) =
        (prop::array::uniform6(1..=4usize), prop::collection::vec(0..7u32, HOLES));
    let cases =
        (prop::sample::select(seatings.to_vec()), mixes(limits), sizes, jitters, 0..12usize);
    cases.prop_filter_map("no room", |((teams, colors), rules, sizes, jitters, turn)| {
        let (mut free, mut pieces) = (Vec::from_iter(rules.holes().iter()), Vec::new());
        for (&color, size) in colors.iter().zip(sizes) {
            // The last piece of a larger army is still at home, in another colour's way.
            for piece in 0..size.min(rules.camp()) {
                let goal =
                    rules.board().target_tip(if piece == 3 { color.opposite() } else { color });
                free.sort_by_key(|hole| !(4 * hole.distance(goal) + jitters[hole.number()]));
                pieces.push((color, free.pop()?));
            }
        }
        Position::from_pieces(pieces, colors[turn % colors.len()], rules | teams).ok()
    })
}
