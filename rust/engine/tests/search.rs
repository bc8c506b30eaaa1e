//! What only the Rust interface of the search offers. The rest is tested from Python.

use sternhalma_core::{Move, Position, Progress, Rules};
use sternhalma_engine::{Agent, Engine, Limits, Player, Random};

fn starts() -> [Position; 3] {
    let solitaire = "R/RR/RRR/RRRR/13/12/11/10/9/10/11/12/13/4/3/2/1 R".parse().unwrap();
    let start = |players| Position::start(players, Rules::STANDARD).unwrap();
    [start(2), start(6), solitaire]
}

#[test]
fn the_root_can_be_narrowed_to_any_legal_move() {
    let (mut engine, mut limits) = (Engine::new(1, 1).unwrap(), Limits::level(3).unwrap());
    for position in starts() {
        for chosen in position.moves().sorted() {
            limits.only = vec![chosen];
            let analysis = engine.search(&position, &limits, &Progress::default(), |_| ());
            assert_eq!(analysis.unwrap().best, chosen);
        }
        limits.only = vec![Move::Pass];
        assert!(engine.search(&position, &limits, &Progress::default(), |_| ()).is_err());
    }
}

#[test]
fn a_stopped_player_still_moves_legally() {
    let (mut player, progress) =
        (Player::new(&"search:depth=64".parse().unwrap(), Rules::STANDARD), Progress::default());
    progress.stop();
    for position in starts() {
        let moves = position.moves();
        let chosen = player.choose(&position, &moves, None, &mut Random::new(1, 0, 0), &progress);
        assert!(moves.contains(chosen));
    }
}

#[test]
fn search_agents_are_written_as_they_are_read() {
    for text in ["search:level=5", "search:depth=4", "search:nodes=9", "search:time=0.007"] {
        assert_eq!(text.parse::<Agent>().unwrap().to_string(), text);
    }
}

#[test]
fn a_setting_that_is_out_of_range_is_refused() {
    let refused = [
        ("level", ["0", "6"]),
        ("depth", ["0", "65"]),
        ("nodes", ["0", "1.5"]),
        ("time", ["0", "nan"]),
    ];
    for (name, values) in refused {
        for value in values {
            let error = format!("search:{name}={value}").parse::<Agent>().unwrap_err();
            assert!(error.to_string().contains(&format!("is not an agent: {name}")), "{error}");
        }
    }
    assert_eq!("search".parse::<Agent>(), "search:level=3".parse());
}
