"""A game that is scored at its limit: stalling loses it, and the engine minds the limit."""

import itertools

import pytest

import sternhalma as sh
from support.holes import holes
from support.stallers import parker, sealer


@pytest.mark.parametrize(("staller", "rules"), [(parker, "standard"), (sealer, "anti_block")])
@pytest.mark.parametrize(("agent", "games"), [("greedy", 100), ("search:level=3", 4)])
@pytest.mark.parametrize("seat", [0, 1])
def test_a_staller_holds_out_to_the_limit_and_loses_every_game(staller, rules, agent, games, seat):
    agents = [staller, agent] if seat else [agent, staller]
    result = sh.simulate(games, 2, agents, 1, rules=rules, max_plies=300, at_limit="score")
    assert result.plies.tolist() == [300] * games
    assert result.winners.tolist() == [seat] * games


def test_the_sealer_needs_two_moves():
    game = sh.simulate(1, 2, [sealer, "greedy"], 1, max_plies=4, keep_moves=True).game(0)
    assert [str(ply.move) for ply in game.history[::2]] == ["c1-e7", "a1-c1"]


def test_the_engine_waits_for_a_parked_piece_without_straying():
    agents = ["search:level=3", parker]
    game = sh.simulate(1, 2, agents, 1, max_plies=300, keep_moves=True).game(0)
    # Four steps to the tip, and two for the way out that it leaves the parked piece.
    assert max(position.distance("red") for position in game.positions[150:]) <= 6


def test_the_last_move_before_scoring_gains_the_most_steps():
    engine, differences = sh.Engine(), 0
    played = sh.simulate(1, agents="search:level=3", seed=1, keep_moves=True).game(0)
    for position in played.positions[:30]:
        steps = {m: position.play(m).distance(position.turn) for m in position.legal_moves()}
        last, earlier = (sh.Game(start=position, max_plies=n, at_limit="score") for n in (2, 3))
        usual = engine.search(position, level=3, seed=1).move
        assert steps[engine.search(last, level=3, seed=1).move] == min(steps.values())
        lines = [steps[line.move] for line in engine.analyze(last, depth=1, lines=4)]
        assert lines == sorted(steps.values())[:4]
        assert engine.search(earlier, level=3, seed=1).move == usual
        differences += steps[usual] > min(steps.values())
    assert differences > 0


def simulated_games(agent, tmp_path, **limit):
    result = sh.simulate(8, agents=agent, seed=1, keep_moves=True, **limit)
    return [result.game(number) for number in range(8)]


def matched_games(agent, tmp_path, **limit):
    sh.match.run([agent] * 2, 8, seed=1, out=tmp_path / "games.ccn", force=True, **limit)
    return list(sh.records.read(tmp_path / "games.ccn"))


def stepped_games(agent, tmp_path, **limit):
    batch, games = sh.Batch(8, seed=1, **limit), [sh.Game(**limit) for _ in range(8)]
    while not games[0].is_over:
        actions = batch.sample(agent)
        batch.step(actions)
        for game, action in zip(games, actions, strict=True):
            game.play(sh.encoding.decode(game.position, action))
    return games


@pytest.mark.parametrize("games", [simulated_games, matched_games, stepped_games])
@pytest.mark.parametrize("at_limit", ["score", "truncate"])
def test_search_agents_know_a_scored_limit(tmp_path, games, at_limit):
    def is_nearest(before, after):
        steps = [before.play(move).distance(before.turn) for move in before.legal_moves()]
        return after.distance(before.turn) == min(steps)

    played = games("search:level=2", tmp_path, max_plies=9, at_limit=at_limit)
    last_turns = [pair for game in played for pair in itertools.pairwise(game.positions[-3:])]
    assert all(itertools.starmap(is_nearest, last_turns)) == (at_limit == "score")


@pytest.mark.parametrize(("max_plies", "win_in"), [(2, None), (3, 3)])
def test_no_win_is_proven_past_a_scored_limit(max_plies, win_in):
    start = sh.Position.from_pieces({"red": holes("l4 m5"), "blue": holes("h5")})
    game = sh.Game(start=start, max_plies=max_plies, at_limit="score")
    assert sh.Engine().search(game, depth=6).win_in == win_in
