//! A game is the same in a lane of any kernel as it is when played alone by the flood.

use std::ops::Range;

use sternhalma_core::{AtLimit, Kernel, Position, Progress};
use sternhalma_sim::{Batch, Games, Simulation};

/// More than the lanes of the portable kernel, which so has to refill them.
const GAMES: u64 = 200;

fn simulation(start: Position, agents: &str, max_plies: u32, opening_plies: u32) -> Simulation {
    Simulation {
        start,
        agents: agents.split(' ').map(|agent| agent.parse().unwrap()).collect(),
        seed: 121,
        games: 7..7 + GAMES,
        max_plies,
        at_limit: AtLimit::Truncate,
        opening_plies,
        keep_moves: true,
        threads: 1,
        kernel: Kernel::active(),
    }
}

fn start(players: usize, rules: &str) -> Position {
    Position::start(players, rules.parse().unwrap()).unwrap()
}

fn run(simulation: &Simulation, games: Range<u64>, kernel: Kernel) -> Games {
    let (progress, count) = (Progress::default(), games.end - games.start);
    let games = Simulation { games, kernel, ..simulation.clone() }.run(&progress).unwrap();
    assert_eq!(progress.parts(), (count, count));
    games
}

fn check(simulation: &Simulation) -> Games {
    let mut alone = Games::default();
    for number in simulation.games.clone() {
        let game = run(simulation, number..number + 1, Kernel::active());
        alone.winners.extend(game.winners);
        alone.places.extend(game.places);
        alone.scored.extend(game.scored);
        alone.plies.extend(game.plies);
        alone.moves.extend(game.moves);
    }
    for kernel in Kernel::available() {
        let together = run(simulation, simulation.games.clone(), kernel);
        assert!(together == alone, "{kernel:?} differs in {simulation:?}");
    }
    alone
}

#[test]
fn lanes_play_the_games_of_every_seating_board_and_rule() {
    let settings = [
        (2, "star121"),
        (3, "camp15"),
        (4, "no_foreign_stops"),
        (6, "anti_block,play_on"),
        (2, "camp15,target_lock"),
        (6, "no_foreign_stops,star73,target_lock"),
        (2, "anti_block,diamond49"),
        (3, "camp1,play_on,star37"),
        (6, "anti_block,star37"),
        (2, "camp6,diamond25,target_lock"),
        (4, "pairs,star73"),
        (6, "anti_block,pairs,star37"),
        (6, "star37,trios"),
    ];
    for (players, rules) in settings {
        let start = start(players, rules);
        check(&simulation(start, "random", 70, 0));
        check(&simulation(start, "greedy:noise=0.2", 33 * players as u32, 0));
        let greedy = check(&simulation(start, "greedy", 150 * players as u32, 5));
        assert!(greedy.winners.iter().any(|&winner| winner >= 0), "no game ended under {rules}");
    }
}

#[test]
fn lanes_score_the_games_that_reach_the_limit_and_no_others() {
    let settings = [(2, "star37", 18), (3, "play_on,star37", 33), (4, "pairs,star37", 44)];
    for (players, rules, max_plies) in settings {
        let truncating = simulation(start(players, rules), "greedy:noise=0.1", max_plies, 2);
        let truncated = check(&truncating);
        let games = check(&Simulation { at_limit: AtLimit::Score, ..truncating });
        assert_eq!(games.moves, truncated.moves);
        assert!(truncated.winners.iter().map(|&winner| winner < 0).eq(games.scored.clone()));
        assert!(games.winners.iter().chain(&games.places).all(|&seat| seat >= 0));
        let mut endings = games.plies.iter().zip(&games.scored);
        assert!(games.scored.contains(&true), "no game was scored under {rules}");
        let is_won_at_limit = endings.any(|ending| ending == (&(max_plies as i32), &false));
        assert!(is_won_at_limit, "no game was won on its last ply under {rules}");
    }
}

#[test]
fn lanes_give_each_seat_its_own_agent() {
    let start = start(3, "play_on,star37");
    let games = check(&simulation(start, "greedy random greedy:noise=0.5", 200, 2));
    assert!(games.places.chunks(3).any(|places| places[0] == 0 && places[2] >= 0));
}

#[test]
fn lanes_go_on_from_endings_with_places_passes_and_small_armies() {
    let won =
        run(&simulation(start(4, "play_on,star37"), "greedy", 400, 3), 0..1, Kernel::active());
    let mut position = start(4, "play_on,star37");
    for (ply, holes) in won.moves.iter().enumerate() {
        let holes = holes.iter().filter_map(|&hole| sternhalma_core::Hole::new(hole.into()));
        position.advance(sternhalma_core::Route::new(holes.collect()).unwrap().to_move());
        if ply % 5 == 0 || ply + 2 >= won.moves.len() {
            check(&simulation(position, "greedy:noise=0.3", 20, 0));
        }
    }
    assert!(position.winner().is_some());
    // Red is walled in at first, and then red is alone.
    let empty_rows = "13/12/11/10/9/10/11/12/13/4/3/2/1 R";
    for (top, passes) in [("R/YY/Y1Y/4", true), ("R/R1/3/4", false)] {
        let position = format!("{top}/{empty_rows}").parse().unwrap();
        for agent in ["random", "greedy"] {
            let games = check(&simulation(position, agent, 64, 0));
            assert_eq!(games.moves[0] == [u8::MAX; 2], passes);
        }
    }
}

#[test]
fn the_widest_block_is_refilled_and_shared_among_threads() {
    let many = Simulation { games: 0..1500, ..simulation(start(2, "star37"), "greedy", 40, 1) };
    let alone = check(&many);
    assert!(Simulation { threads: 3, ..many }.run(&Progress::default()).unwrap() == alone);
}

#[test]
fn the_playouts_of_a_batch_are_the_games_that_start_there() {
    const COUNT: u64 = 30;
    let progress = Progress::default();
    for (start, agents, at_limit) in [
        (start(2, "star73"), "greedy:noise=0.2", AtLimit::Truncate),
        (start(2, "star37,anti_block"), "random", AtLimit::Score),
        (start(3, "star37,play_on"), "greedy random greedy", AtLimit::Score),
        (start(4, "star37,pairs"), "greedy:noise=0.2", AtLimit::Score),
    ] {
        let whole = Simulation { at_limit, ..simulation(start, agents, 60, 0) };
        // Game i stops after 2.5 i plies, so turns, places and the plies left all differ.
        let mut batch = Batch::new(24, &[start], &progress).unwrap();
        (batch.max_plies, batch.at_limit) = (whole.max_plies, at_limit);
        for ply in 0..whole.max_plies as usize {
            let (mut actions, mut moves) = ([-1; 24], [None; 24]);
            let greedy = ["greedy:noise=0.1".parse().unwrap()];
            batch.sample(&greedy, |game| 2 * ply < 5 * game, &mut actions, &progress).unwrap();
            batch.check(&actions, |action| action == -1, &mut moves).unwrap();
            batch.step(&moves, &progress).unwrap();
        }
        let found = batch.playouts(COUNT as usize, &whole.agents, whole.seed, &progress).unwrap();
        let expected = (0..).zip(batch.games()).flat_map(|(game, (start, plies, _))| {
            let rest = Simulation { start, max_plies: whole.max_plies - plies, ..whole.clone() };
            run(&rest, game * COUNT..(game + 1) * COUNT, Kernel::active()).winners
        });
        assert_eq!(found, Vec::from_iter(expected));
    }
}
