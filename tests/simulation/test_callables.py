"""Callables in `simulate` and `Batch.sample`, random openings, and noise."""

import numpy as np
import pytest

import sternhalma as sh
from support.policies import forward

BATCH = 4096
"""The games that `simulate` plays at a time, as the manual says."""


def games(result):
    return [moves.tolist() for moves in np.split(result.moves, result.offsets[1:-1])]


@pytest.mark.parametrize(
    ("players", "rules"),
    [(2, "anti_block,diamond25"), (3, "play_on,star37"), (6, "star37"), (2, "camp15")],
)
def test_each_move_is_the_callables_and_each_result_the_games(players, rules):
    agents = [forward, "greedy", forward, "random", "greedy", "greedy"][:players]
    settings = {"rules": rules, "max_plies": 41, "opening_plies": 3, "keep_moves": True}
    result = sh.simulate(12, players, agents, 1, **settings)
    assert result.agents[:2] == ("py:support.policies:forward", "greedy")
    assert rules == "camp15" or result.winners.max() >= 0
    for index in range(len(result)):
        game, position = result.game(index), result.start
        assert game.is_over
        assert result.winners[index] == (result.colors.index(game.winner) if game.winner else -1)
        assert [result.colors[s] for s in result.places[index] if s >= 0] == list(game.places)
        for number, ply in enumerate(game.history):
            if number >= 3 and agents[number % players] is forward:
                (action,) = forward(sh.Batch.from_positions([position]))
                assert ply.move == sh.encoding.decode(position, action)
            position = position.play(ply)


def test_a_game_depends_only_on_the_seed_and_its_number():
    def play(count, first_game=0, seed=7, threads=1):
        agents, settings = [forward, "greedy:noise=0.2"], {"rules": "star37", "max_plies": 40}
        settings |= {"first_game": first_game, "threads": threads, "keep_moves": True}
        return games(sh.simulate(count, 2, agents, seed, opening_plies=2, **settings))

    whole = play(BATCH + 10, threads=2)
    assert len({str(game) for game in whole}) > 0.8 * BATCH
    assert play(5, seed=8) != whole[:5]
    assert play(20, first_game=BATCH - 10) == whole[-20:]


def test_a_callable_gets_bounded_batches_of_its_own_open_games():
    sizes, reports = [], []

    def watching(batch):
        assert (batch.turn == 1).all()
        assert (batch.winners == -1).all()
        sizes.append(len(batch))
        return batch.sample("greedy")

    settings = {"rules": "anti_block,diamond25", "progress": lambda *at: reports.append(at)}
    result = sh.simulate(5000, 2, ["greedy", watching], 1, max_plies=60, **settings)
    assert (max(sizes), sum(sizes)) == (BATCH, (result.plies // 2).sum())
    assert reports == sorted(reports)
    assert reports[-1] == (5000, 5000)


def test_a_callable_that_samples_repeats_no_batch():
    result = sh.simulate(
        BATCH + 9, 2, lambda batch: batch.sample(), 1, max_plies=9, keep_moves=True
    )
    played = games(result)
    assert all(game not in played[:9] for game in played[BATCH:])


def test_a_callable_cannot_harm_the_games():
    def meddling(batch):
        actions = forward(batch)
        batch.step(actions)
        batch.reset()
        return actions

    settings = {"seed": 1, "max_plies": 12, "opening_plies": 2, "keep_moves": True}
    meddled, plain = (games(sh.simulate(5, 2, agent, **settings)) for agent in (meddling, forward))
    assert meddled == plain


@pytest.mark.parametrize("error", [KeyboardInterrupt(), OSError("no weights")])
def test_a_callables_exception_reaches_the_caller(error):
    def failing(_):
        raise error

    for call in sh.simulate, sh.summarize:
        with pytest.raises(type(error)) as caught:
            call(3, agents=failing)
        assert caught.value is error
        assert caught.traceback[-1].name == "failing"


@pytest.mark.parametrize("wrong", [0, -1, 1210, 2**40])
def test_an_illegal_action_names_the_agent_and_changes_nothing(wrong):
    def clumsy(batch):
        return [*forward(batch)[:-1], wrong]

    batch, twin = sh.Batch(3, seed=1), sh.Batch(3, seed=1)
    for call in batch.sample, lambda agent: sh.simulate(3, 2, agent):
        with pytest.raises(sh.IllegalMoveError, match=f"clumsy chose an illegal action, {wrong},"):
            call(clumsy)
    assert batch.sample().tolist() == twin.sample().tolist()


def test_sample_asks_each_callable_once_for_its_own_games():
    result = sh.simulate(1, 3, seed=1, rules="star37", keep_moves=True)
    positions = [result.start]
    for ply in result.game(0).history:
        positions.append(positions[-1].play(ply))
    batch, twin = (sh.Batch.from_positions([*positions[:7], positions[-1]], 1) for _ in range(2))
    seen, mask = [], np.arange(8) != 3

    def watching(games):
        seen.append([games.position(index) for index in range(len(games))])
        return forward(games)

    actions = batch.sample([watching, "random", watching], mask)
    own = [0, 2, 5, 6]
    assert seen == [[positions[index] for index in own]]
    expected = twin.sample("random", mask)
    expected[own] = forward(batch)[own]
    assert actions.tolist() == expected.tolist()
    assert (actions[3], actions[7], mask.sum()) == (-1, sh.encoding.PASS, 7)
    with pytest.raises(sh.SetupError, match="one for each of the 3, not 2"):
        batch.sample([forward, "greedy"])


def test_a_solution_is_an_agent():
    solution = sh.solve("anti_block,camp1,diamond25")
    plies = solution.win_in(sh.Position.start(2, solution.rules))
    totals = sh.summarize(50, agents=solution, rules=solution.rules, seed=1)
    assert totals["seats"][0]["agent"] == "py:sternhalma:Solution"
    assert totals["seats"][plies < 0]["wins"]["games"] == 50
    assert totals["plies"]["min"] == totals["plies"]["max"] == abs(plies)


def test_a_start_that_is_won_asks_nobody():
    start = sh.simulate(1, seed=1, keep_moves=True).game(0).position
    result = sh.simulate(2, start=start, agents=pytest.fail, opening_plies=2, keep_moves=True)
    assert result.plies.tolist() == [0, 0]
    assert result.game(1).winner == start.winner


@pytest.mark.parametrize("agent", ["greedy", "search:depth=1", forward])
def test_openings_are_random_and_the_same_whoever_plays(agent):
    random = games(sh.simulate(9, 2, "random", 3, max_plies=8, keep_moves=True))
    played = games(sh.simulate(9, 2, agent, 3, max_plies=8, opening_plies=5, keep_moves=True))
    assert [game[:5] for game in played] == [game[:5] for game in random]
    assert [game[5] for game in played] != [game[5] for game in random]
    assert (
        games(sh.simulate(9, 2, agent, 3, max_plies=8, opening_plies=9, keep_moves=True)) == random
    )


@pytest.mark.parametrize(
    ("text", "spelling"),
    [
        (" Search: NOISE = .1 , depth=2", "search:depth=2,noise=0.1"),
        ("search:noise=0.5", "search:level=3,noise=0.5"),
        ("search:time=0.5,noise=0", "search:time=0.5"),
        ("random:noise=0.3", "random"),
    ],
)
def test_noise_has_one_spelling(text, spelling):
    assert sh.simulate(0, 2, text).agents == sh.simulate(0, 2, spelling).agents == (spelling,) * 2


def test_noise_is_the_share_of_random_moves():
    batch = sh.Batch(1000, seed=1)
    usual = np.unique(batch.sample("search:depth=1"))
    share = 1 - np.isin(batch.sample("search:depth=1,noise=0.3"), usual).mean()
    assert share == pytest.approx(0.3 * (1 - len(usual) / 14), abs=0.04)


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"agents": "search:depth=2,level=1"}, "one of level, depth, nodes and time"),
        ({"agents": "greedy:noise=0.1,noise=0.1"}, "one noise"),
        ({"agents": "search:depth=2,noise=2"}, "probability"),
        ({"agents": "greedy:depth=2"}, "write one like"),
        ({"agents": "py:os:abort"}, "would run code"),
        ({"opening_plies": -1}, "opening_plies"),
        ({"agents": forward, "progress": 3}, "progress must be a function"),
        ({"agents": forward, "threads": 0}, "threads"),
        ({"agents": forward, "games": 2**62}, "memory"),
    ],
)
def test_bad_settings(settings, words):
    with pytest.raises(sh.SetupError, match=words):
        sh.simulate(**{"games": 1} | settings)


def test_a_wrong_progress_is_refused_before_the_work():
    for call in (
        lambda: sh.summarize(1, progress=True),
        lambda: sh.match.run(["greedy", "random"], 2, progress=True),
        lambda: sh.perft.run_suite(progress=True),
        lambda: sh.perft.count(sh.Position.start(), 1, progress=True),
    ):
        with pytest.raises(sh.SetupError, match="progress must be a function, not True"):
            call()


def test_a_summary_takes_an_iterator_of_agents():
    agents = ["greedy", "random"]
    assert sh.summarize(4, agents=iter(agents), seed=1) == sh.summarize(4, agents=agents, seed=1)
