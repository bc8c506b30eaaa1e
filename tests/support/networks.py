"""Networks of random weights, and positions to try them on."""

import numpy as np

import sternhalma as sh


def arrays_for(players, units, seed=1):
    """The arguments of a `Network`: plain distances, with noise in every array."""
    chance, planes = np.random.default_rng(seed), min(players, 2)
    distances = sh.Network.from_distances(players=players).arrays()["direct"]
    return {
        "weights": chance.normal(0, 0.15, (planes, 121, units)),
        "biases": chance.uniform(0, 1, units),
        "outputs": chance.uniform(-1, 1, (2 if players == 2 else 1, units)),
        "direct": distances + chance.normal(0, 0.1, (planes, 121)),
        "offset": 3.0,
    }


def start_of(rules, players):
    if players == 1:
        return sh.Position.from_pieces({"red": sh.board.home("red", rules)}, rules=rules)
    return sh.Position.start(players, rules)


def midgames(rules, players, plies=14):
    """A few games that have left the start, with different colours to move."""
    batch = sh.Batch(6, seed=1, start=start_of(rules, players))
    for _ in range(plies):
        batch.step(batch.sample("greedy:noise=0.5"))
    later = batch.take([3, 4, 5])
    later.step(later.sample())
    games = [each.position(index) for each in (batch, later) for index in range(3)]
    return sh.Batch.from_positions(games, 1)
