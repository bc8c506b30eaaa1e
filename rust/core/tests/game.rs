//! The ways in which a game ends.

use sternhalma_core::Color::{Blue, Green, Purple, Red};
use sternhalma_core::Concession::{Forfeit, Resignation};
use sternhalma_core::{Color, ConcessionError, Game, Move, Outcome, Position, Reason, Rules};

/// Red is one step from its target, and the others are far from theirs.
fn race(players: usize, rules: Rules, max_plies: Option<usize>, moves: &[&str]) -> Game {
    let pieces = [(Red, "m5"), (Green, "i5"), (Purple, "i1")].into_iter().take(players);
    let pieces = pieces.map(|(color, hole)| (color, hole.parse().unwrap()));
    let mut game = Game::new(Position::from_pieces(pieces, Red, rules).unwrap(), max_plies);
    for text in moves {
        game.play(text.parse().unwrap()).unwrap();
    }
    game
}

fn places(game: &Game) -> Vec<Color> {
    game.places().collect()
}

#[test]
fn a_win_on_the_last_allowed_ply_is_a_win() {
    let game = race(2, Rules::STANDARD, Some(1), &["m5-n1"]);
    assert_eq!(
        (game.outcome(), places(&game)),
        (Some(Outcome::Finished { winner: Red }), vec![Red])
    );
}

#[test]
fn a_game_that_is_over_refuses_moves_and_concessions() {
    let mut conceded = race(2, Rules::STANDARD, None, &["m5-m6"]);
    conceded.concede(Red, Resignation).unwrap();
    let won = race(2, Rules::STANDARD, None, &["m5-n1"]);
    let truncated = race(2, Rules::STANDARD, Some(1), &["m5-m6"]);
    let past_its_limit = Game::resume(*truncated.position(), 9, Some(1));
    for before in [conceded, won, truncated, past_its_limit] {
        let mut game = before;
        assert_eq!(game.play("i5-i6".parse().unwrap()).unwrap_err().reason, Reason::GameOver);
        assert!(matches!(game.concede(Green, Forfeit), Err(ConcessionError::Over(_))));
        assert_eq!((game, game.moves().count()), (before, 0));
    }
}

#[test]
fn a_concession_has_a_winner_only_between_two() {
    for (players, winner) in [(1, None), (2, Some(Green)), (3, None)] {
        let mut game = race(players, Rules::STANDARD, None, &[]);
        assert!(matches!(game.concede(Blue, Forfeit), Err(ConcessionError::Setup(_))));
        game.concede(Red, Forfeit).unwrap();
        assert_eq!(game.outcome(), Some(Outcome::Conceded { how: Forfeit, by: Some(Red), winner }));
        assert_eq!(places(&game), Vec::from_iter(winner));
    }
}

#[test]
fn who_conceded_is_never_guessed() {
    for (players, winner, by) in
        [(1, None, Some(Red)), (2, Some(Red), Some(Green)), (3, None, None)]
    {
        let mut game = race(players, Rules::STANDARD, None, &[]);
        game.concede_unnamed(Resignation, winner).unwrap();
        assert_eq!(game.outcome(), Some(Outcome::Conceded { how: Resignation, by, winner }));
    }
}

#[test]
fn under_play_on_an_early_end_keeps_the_places_and_adds_none() {
    let moves = ["m5-n1", "i5-i6", "i1-i2"];
    let mut conceded = race(3, Rules::PLAY_ON, None, &moves);
    assert!(conceded.is_auto_pass() && conceded.moves().contains(Move::Pass));
    conceded.concede(Green, Resignation).unwrap();
    for game in [conceded, race(3, Rules::PLAY_ON, Some(3), &moves)] {
        assert_eq!((places(&game), game.is_auto_pass()), (vec![Red], false));
    }
    let mut pair = race(2, Rules::PLAY_ON, None, &[]);
    pair.concede(Red, Resignation).unwrap();
    assert_eq!((pair.outcome().unwrap().winner(), places(&pair)), (Some(Green), vec![]));
}

#[test]
fn a_won_position_has_no_automatic_pass() {
    let game = race(2, Rules::PLAY_ON, None, &["m5-n1"]);
    assert_eq!((places(&game), game.position().is_auto_pass()), (vec![Red, Green], false));
}
