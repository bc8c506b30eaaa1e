"""Python loops, playouts and batches, beside OpenSpiel driven from Python."""

import random

import numpy as np
import pyspiel
import pytest

import sternhalma as sh

GAME_LENGTH = 1000


def openspiel(players, arrays=False):
    """OpenSpiel's random loop. Each of its actions counts, though one is only a hop of a chain."""
    game = pyspiel.load_game("chinese_checkers", {"players": players})
    actions = 3_000 if arrays else 30_000

    def run():
        choose, state = random.Random(1).choice, game.new_initial_state()
        for _ in range(actions):
            if state.is_terminal():
                state = game.new_initial_state()
            if arrays:
                np.asarray(state.observation_tensor(), np.float32)
                np.asarray(state.legal_actions_mask(), np.int8)
            state.apply_action(choose(state.legal_actions()))
        return actions

    return {"OpenSpiel": run}


def position_loop():
    choose = random.Random(1).choice
    for _ in range(30):
        position = sh.Position.start()
        for _ in range(GAME_LENGTH):
            position = position.play(choose(position.legal_moves()))
    return 30 * GAME_LENGTH


def game_loop():
    choose = random.Random(1).choice
    for _ in range(30):
        game = sh.Game()
        for _ in range(GAME_LENGTH):
            game.play(choose(game.legal_moves()))
    return 30 * GAME_LENGTH


@pytest.mark.parametrize(("name", "loop"), [("Position", position_loop), ("Game", game_loop)])
def test_python_loop(compare, name, loop):
    compare(f"Python loop on {name}", loop, openspiel(2), "plies", rounds=11)


def playouts(players, agent, threads=1):
    games = 4000 if agent == "random" else 16_000
    return lambda: int(sh.simulate(games, players, agent, 1, threads=threads).plies.sum())


@pytest.mark.parametrize("agent", ["random", "greedy", "greedy:noise=0.1"])
@pytest.mark.parametrize("players", [2, 3, 4, 6])
def test_playouts(compare, players, agent):
    label = f"{agent} playouts, {players} players"
    compare(label, playouts(players, agent), openspiel(players), "plies", rounds=11)


@pytest.mark.parametrize("agent", ["random", "greedy"])
@pytest.mark.parametrize("games", [1, 10, 100])
def test_small_runs(compare, games, agent):
    def run():
        results = (sh.simulate(games, 2, agent, seed, threads=1) for seed in range(1000 // games))
        return sum(int(result.plies.sum()) for result in results)

    compare(f"{agent} playouts, {games} at a time", run, openspiel(2), "plies", rounds=11)


@pytest.mark.parametrize("players", [2, 6])
def test_two_threads(compare, players):
    label, one = f"playouts, {players} players, two threads", playouts(players, "random")
    compare(label, playouts(players, "random", 2), {"one thread": one}, "plies", rounds=11)


def steps(batch):
    observations, masks = batch.observe(), batch.action_mask()

    def run():
        for _ in range(GAME_LENGTH):
            batch.observe(out=observations)
            batch.action_mask(out=masks)
            batch.step(batch.sample("random"))
        return GAME_LENGTH * len(batch)

    return run


@pytest.mark.parametrize("players", [2, 6])
def test_batch(compare, players):
    run = steps(sh.Batch(1024, players, seed=1, threads=1))
    compare(f"batch step, {players} players", run, openspiel(players, arrays=True), "steps", 11)


@pytest.mark.parametrize("size", [1024, 4096])
def test_batch_on_two_threads(compare, size):
    one, two = (steps(sh.Batch(size, seed=1, threads=threads)) for threads in (1, 2))
    compare(f"batch step, {size} games, two threads", two, {"one thread": one}, "steps", 11)


def middle_games(size, players=2):
    batch = sh.Batch(size, players, seed=1, threads=1)
    for _ in range(15 * players):
        batch.step(batch.sample("greedy:noise=0.1"))
    return batch


def repeated(work, batch, times=20):
    """Work that makes something for each game of `batch`, several times over."""

    def run():
        for _ in range(times):
            work()
        return times * len(batch)

    return run


@pytest.mark.parametrize("players", [2, 6])
def test_from_observations(compare, players):
    batch = middle_games(4096, players)
    observations, turns, colors = batch.observe(), batch.turn, batch.colors
    sixths = [list(sh.Color).index(color) for color in colors]
    unseen = np.array([[sh.board.rotate(hole, by) for hole in range(121)] for by in sixths])

    def position(planes, seat):
        order = colors[seat:] + colors[:seat]
        armies = (unseen[seat, np.flatnonzero(plane)].tolist() for plane in planes)
        return sh.Position.from_pieces(dict(zip(order, armies, strict=True)), order[0])

    def by_pieces():
        return sh.Batch.from_positions(map(position, observations, turns.tolist()), threads=1)

    def direct():
        return sh.Batch.from_observations(observations, turns, threads=1)

    assert np.array_equal(by_pieces().keys(), direct().keys())
    label, baseline = f"from_observations, {players} players", repeated(by_pieces, batch, 1)
    compare(label, repeated(direct, batch), {"from_pieces": baseline}, "games", 11)


@pytest.mark.parametrize("name", ["legal_actions()", "legal_moves()", "legal_moves(width=128)"])
def test_lists(compare, name):
    batch = middle_games(4096)
    work = {
        "legal_actions()": batch.legal_actions,
        "legal_moves()": batch.legal_moves,
        "legal_moves(width=128)": lambda: batch.legal_moves(width=128),
    }[name]
    dense = {"action_mask": repeated(batch.action_mask, batch)}
    compare(name, repeated(work, batch), dense, "games", 11)


@pytest.mark.parametrize("agent", ["random", "greedy"])
@pytest.mark.parametrize("size", [8, 1000])
def test_batch_playouts(compare, size, agent):
    """Both sides play 16,000 games after four random plies, so their lengths are alike."""
    batch = sh.Batch(size, seed=1, opening_plies=4, threads=1)

    def simulate():
        starts = map(batch.position, range(2))
        settings = {"agents": agent, "seed": 1, "max_plies": GAME_LENGTH - 4, "threads": 1}
        return sum(len(sh.simulate(8000, start=start, **settings)) for start in starts)

    label = f"batch.playouts, {agent}, from {size} positions"
    compare(
        label, lambda: batch.playouts(16_000 // size, agent).size, {"simulate": simulate}, "games"
    )


def test_mirror(compare):
    batch = middle_games(4096)
    observations, policies = batch.observe(), batch.action_mask().astype(np.float32)

    def mirror():
        return len(sh.encoding.mirror(observations, policies)[1])

    compare("mirror a dense policy", mirror, {"copy": lambda: len(policies.copy())}, "rows", 11)


def test_callable(compare):
    def run():
        result = sh.simulate(4096, 2, lambda batch: batch.sample("greedy"), 1, threads=1)
        return int(result.plies.sum())

    compare("greedy playouts by a callable", run, {"text": playouts(2, "greedy")}, "plies", 11)
