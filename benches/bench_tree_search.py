"""Tree search with a constant evaluator, beside OpenSpiel's Python MCTS with the same."""

from itertools import pairwise

import numpy as np
import pyspiel
import pytest
from open_spiel.python.algorithms import mcts

import sternhalma as sh

TREES, SIMULATIONS, PLIES = 256, 200, 40


@pytest.fixture(scope="module")
def openings():
    """Games that have reached their middle."""
    result = sh.simulate(TREES, 2, "greedy:noise=0.1", 1, max_plies=PLIES, keep_moves=True)
    games = [sh.Game() for _ in range(TREES)]
    for index, game in enumerate(games):
        for ply in result.game(index).history:
            game.play(ply)
    return games


class Constant(mcts.Evaluator):
    def evaluate(self, state):
        return np.zeros(2)

    def prior(self, state):
        actions = state.legal_actions()
        return [(action, 1 / len(actions)) for action in actions]


def openspiel(openings):
    game, states = pyspiel.load_game("chinese_checkers"), []
    for opening in openings[:16]:
        states.append(game.new_initial_state())
        for action in sh.records.to_openspiel(opening):
            states[-1].apply_action(action)
    random, puct = np.random.RandomState(1), mcts.SearchNode.puct_value
    bot = mcts.MCTSBot(game, 1.5, SIMULATIONS, Constant(), False, random, puct)
    return lambda: sum(bot.mcts_search(state).explore_count for state in states)


def constant(leaves):
    return None, np.zeros(len(leaves))


def search(openings, selection, threads=1):
    batch = sh.Batch.from_positions([game.position for game in openings], threads=threads)
    return lambda: int(sh.TreeSearch(batch, selection, 1).run(constant, SIMULATIONS).visits.sum())


@pytest.mark.parametrize("selection", ["puct", "gumbel"])
def test_tree_search(compare, openings, selection):
    baselines = {"OpenSpiel": openspiel(openings)}
    compare(f"tree search, {selection}", search(openings, selection), baselines, "simulations", 11)


def test_two_threads(compare, openings):
    one, two = (search(openings, "gumbel", threads) for threads in (1, 2))
    compare("tree search, two threads", two, {"one thread": one}, "simulations", 11)


def by_distance(leaves):
    own, theirs = leaves.distances().T
    return None, np.tanh((theirs - own) / 10)


def one_ply(batch):
    offsets, actions, children = batch.afterstates()
    values = np.where(children.winners >= 0, 2, -by_distance(children)[1])
    return [actions[a + values[a:b].argmax()] for a, b in pairwise(offsets)]


@pytest.mark.parametrize("name", ["TreeAgent", "one ply"])
def test_strength_without_a_prior(figure, name):
    agent = {"TreeAgent": sh.TreeAgent(by_distance), "one ply": one_ply}[name]
    report = sh.match.run([agent, "greedy"], games=1000, rules="anti_block", seed=1)
    figure(f"{name} by distance, wins in 1,000 games against greedy", report.standings[0].wins, "")


def test_memory(peak_memory, figure):
    code = (
        "import numpy as np, sternhalma as sh; batch = sh.Batch(256, seed=1)\n"
        f"for _ in range({PLIES}): batch.step(batch.sample('greedy'))\n"
        "sh.TreeSearch(batch).run(lambda leaves: (None, np.zeros(len(leaves))), {})"
    )
    small, large = (peak_memory(code.format(simulations)) for simulations in (1, 1001))
    figure("tree search, memory a simulation", (large - small) * 2**20 / 256_000, "bytes")
