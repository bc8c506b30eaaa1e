//! Batches, their arrays and the tree search, against single positions.

use sternhalma_core::{Color, HOLES, Position, Progress};
use sternhalma_engine::Agent;
use sternhalma_sim::encoding::{self, PASS};
use sternhalma_sim::tree_search::{Logits, Puct, Selection, TreeSearch};
use sternhalma_sim::{Batch, Ending, Outcomes, Seats, replay};

fn batch_of(size: usize, start: Position) -> Batch {
    Batch::new(size, &[start], &Progress::default()).unwrap()
}

fn start(players: usize, rules: &str) -> Position {
    Position::start(players, rules.parse().unwrap()).unwrap()
}

/// Red wins by a step into its target, and Blue is far from its own.
fn win_in_one() -> Position {
    let pieces = [(Color::Red, "m7"), (Color::Blue, "i1")];
    let pieces = pieces.map(|(color, hole)| (color, hole.parse().unwrap()));
    Position::from_pieces(pieces, Color::Red, Default::default()).unwrap()
}

fn sample(batch: &mut Batch, agent: &str) -> Vec<i64> {
    let (agent, mut actions) = (agent.parse::<Agent>().unwrap(), vec![0; batch.size()]);
    batch.sample(&[agent], |_| true, &mut actions, &Progress::default()).unwrap();
    actions
}

fn step(batch: &mut Batch, actions: &[i64]) -> Outcomes {
    let mut moves = vec![None; batch.size()];
    batch.check(actions, |_| false, &mut moves).unwrap();
    batch.step(&moves, &Progress::default()).unwrap()
}

#[test]
fn a_batch_offers_and_plays_the_moves_of_its_positions() {
    for start in [start(2, ""), start(6, "target_lock"), start(2, "camp15,long_jumps")] {
        let (mut batch, width) = (batch_of(9, start), encoding::action_count(start.rules()));
        let (mut positions, mut masks) = ([start; 9], vec![false; 9 * width]);
        for _ in 0..60 {
            batch.action_mask(&mut masks, &Progress::default());
            let (offsets, legal) = batch.legal_actions(&Progress::default()).unwrap();
            let actions = sample(&mut batch, "greedy:noise=0.5");
            step(&mut batch, &actions);
            for (game, position) in positions.iter_mut().enumerate() {
                let listed = &legal[offsets[game] as usize..offsets[game + 1] as usize];
                let flagged = (0..width).filter(|action| masks[game * width + action]);
                assert!(flagged.map(|action| action as i64).eq(listed.iter().copied()));
                let move_of = |&action: &i64| encoding::move_of(position, action).unwrap();
                let mut moves = Vec::from_iter(listed.iter().map(move_of));
                moves.sort();
                assert_eq!(moves, position.moves().sorted());
                *position = position.play_unchecked(move_of(&actions[game]));
                assert_eq!(batch.position(game), Some(*position));
            }
        }
    }
}

#[test]
fn the_first_illegal_action_is_named() {
    let mut batch = batch_of(4, start(2, ""));
    let mut actions = sample(&mut batch, "random");
    (actions[2], actions[3]) = (PASS as i64, -1);
    let error = batch.check(&actions, |_| false, &mut [None; 4]).unwrap_err();
    assert_eq!((error.game, error.action), (2, PASS as i64));
}

#[test]
fn a_win_is_paid_once() {
    let mut batch = batch_of(1, win_in_one());
    let actions = sample(&mut batch, "greedy");
    for (actions, paid) in [(actions, [1.0, -1.0]), (vec![PASS as i64], [0.0, 0.0])] {
        let outcomes = step(&mut batch, &actions);
        assert_eq!((outcomes.rewards, outcomes.terminated), (paid.to_vec(), vec![true]));
    }
}

#[test]
fn a_game_at_its_limit_restarts_and_leaves_its_last_observation() {
    let mut batch = batch_of(1, start(3, ""));
    (batch.max_plies, batch.autoreset) = (1, true);
    let (actions, mut expected) = (sample(&mut batch, "random"), [0; 3 * HOLES]);
    let played = encoding::move_of(&start(3, ""), actions[0]).unwrap();
    encoding::observe(&start(3, "").play_unchecked(played), &mut expected);
    let outcomes = step(&mut batch, &actions);
    assert_eq!((outcomes.truncated, outcomes.final_observations), (vec![true], expected.to_vec()));
    assert_eq!(batch.position(0), Some(start(3, "")));
}

#[test]
fn rewards_add_up_to_nothing() {
    use Color::*;
    let rewards = |players, rules, places: &[Color]| {
        Seats::of(&start(players, rules)).rewards(places.iter().copied())[..players].to_vec()
    };
    assert_eq!(rewards(3, "", &[Green]), [-0.5, 1.0, -0.5]);
    assert_eq!(rewards(3, "play_on", &[Purple, Red, Green]), [0.0, -1.0, 1.0]);
    assert_eq!(rewards(2, "", &[]), [0.0, 0.0]);
    assert_eq!(rewards(4, "pairs", &[Blue]), [1.0, -1.0, 1.0, -1.0]);
    assert_eq!(rewards(6, "pairs", &[Green]), [-0.5, -0.5, 1.0, -0.5, -0.5, 1.0]);
    assert_eq!(rewards(6, "trios", &[Blue]), [-1.0, 1.0, -1.0, 1.0, -1.0, 1.0]);
}

#[test]
fn a_replay_gives_the_actions_that_were_played_and_refuses_others() {
    let (mut batch, mut played, mut moves) = (batch_of(1, start(2, "")), Vec::new(), Vec::new());
    for _ in 0..20 {
        let actions = sample(&mut batch, "random");
        moves.extend(batch.stored_moves(&actions));
        step(&mut batch, &actions);
        played.extend(actions);
    }
    let ending = Ending { winner: Some(Color::Blue), is_at_scored_limit: false };
    let rows = |moves| replay(&start(2, ""), &[0, 20], moves, &[ending], &Progress::default());
    let found = rows(&moves).unwrap();
    assert_eq!((found.actions, found.outcomes), (played, [-1.0, 1.0].repeat(10)));
    let mut damaged = moves.clone();
    damaged[5].reverse();
    assert!(rows(&damaged).is_err_and(|error| error.0.starts_with("game 0, ply 5")));
}

#[test]
fn a_tree_search_finds_a_win_that_its_evaluator_knows_nothing_of() {
    let (mut batch, progress) = (batch_of(8, win_in_one()), Progress::default());
    let puct = Puct { c_puct: 1.25, noise: 0.0, alpha: 0.3, temperature: 0.0 };
    let mut search = TreeSearch::new(&batch, Selection::Puct(puct), 1).unwrap();
    search.begin(&batch, 50, false).unwrap();
    while !search.is_done() {
        let leaves = search.select(1, true, 0, &progress).unwrap();
        search.backup(Logits::Uniform, &vec![0.0; 2 * leaves.size()], &progress).unwrap();
    }
    let actions = search.decide().unwrap().actions;
    assert_eq!(step(&mut batch, &actions).terminated, [true; 8]);
}
