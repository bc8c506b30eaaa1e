"""Scored limits and teams in the three environments."""

import pickle
from itertools import pairwise

import gymnasium
import numpy as np
import pytest

import sternhalma as sh
from sternhalma.envs import ChineseCheckersAECEnv, ChineseCheckersEnv
from support.episodes import ILLEGAL, action, greedy_action

# Red can finish at once, and its partner blue on its second move. The others are far away.
RED_FINISHES_FIRST = sh.Position.from_pieces(
    {"red": ["m5"], "yellow": ["g9"], "blue": ["f5"], "purple": ["j1"]}, rules="pairs"
)


@pytest.fixture(params=["single", "vector"])
def first_step(request):
    """The reward, the two flags and `won` after one move in a pickled Gymnasium environment."""

    def play(start, move, **settings):
        chosen = move if move == ILLEGAL else action(start, move)
        if is_single := request.param == "single":
            env = ChineseCheckersEnv(start=start, **settings)
        else:
            env = gymnasium.make_vec("sternhalma/ChineseCheckers-v0", 1, start=start, **settings)
        env = pickle.loads(pickle.dumps(env))
        env.reset(seed=1)
        _, *outcome, info = env.step(chosen if is_single else [chosen])
        return tuple(np.asarray(each).item() for each in (*outcome, info["won"]))

    return play


def backward(batch):
    offsets, actions, children = batch.afterstates()
    left = children.distances()[:, -1]
    return [actions[a + left[a:b].argmax()] for a, b in pairwise(offsets)]


def test_a_scored_game_is_terminated_and_paid(first_step):
    start, scored = sh.Position.start(), {"max_plies": 2, "at_limit": "score"}
    assert first_step(start, "c2-e8", max_plies=2) == (0, False, True, False)
    assert first_step(start, "d1-e5", **scored) == (-1, True, False, False)
    assert first_step(start, "c2-e8", opponents=backward, **scored) == (1, True, False, True)


def test_a_score_gives_every_place(first_step):
    start = sh.Position.start(3, "play_on")
    scored = {"max_plies": 3, "at_limit": "score"}
    assert first_step(start, "c2-e8", opponents=backward, **scored) == (1, True, False, True)
    mixed = [backward, "greedy"]
    assert first_step(start, "d1-e5", opponents=mixed, **scored) == (0, True, False, False)


def test_a_callable_opponent_is_told_of_the_scored_limit():
    def opponent(batch):
        ends.append((batch.afterstates()[2].winners >= 0).all())
        return batch.sample()

    ends = []
    env = ChineseCheckersEnv(opponents=opponent, max_plies=4, at_limit="score")
    env.reset(seed=1)
    for _ in range(2):
        env.step(env.action_masks().argmax())
    assert ends == [False, True]


def test_a_finished_learner_waits_for_its_partner(first_step):
    assert first_step(RED_FINISHES_FIRST, "m5-n1") == (1, True, False, True)
    idle_partner = ["greedy", backward, "greedy"]
    assert first_step(RED_FINISHES_FIRST, "m5-n1", opponents=idle_partner) == (-1, 1, 0, 0)


@pytest.mark.parametrize(("players", "rules"), [(4, "pairs"), (6, "pairs"), (6, "trios")])
def test_a_learner_that_forfeits_loses_1(first_step, players, rules):
    assert first_step(sh.Position.start(players, rules), ILLEGAL) == (-1, True, False, False)


@pytest.mark.parametrize(
    ("players", "rules", "paid"),
    [(4, "pairs", [-1, 1] * 2), (6, "pairs", [-1, 0, 0] * 2), (6, "trios", [-1, 1] * 3)],
)
def test_a_colour_forfeits_for_its_team(players, rules, paid):
    env = ChineseCheckersAECEnv(players, rules=rules, on_illegal="forfeit")
    env.reset()
    env.step(ILLEGAL)
    assert list(env.rewards.values()) == paid


def test_no_agent_is_asked_for_a_finished_partners_pass():
    env, asked = ChineseCheckersAECEnv(start=RED_FINISHES_FIRST), []
    env.reset()
    while not env.game.is_over:
        asked.append(env.possible_agents.index(env.agent_selection))
        env.step(greedy_action(env.game.position))
    assert (asked, list(env.rewards.values())) == ([0, 1, 2, 3, 1, 2], [1, -1, 1, -1])


def test_rounds_are_a_limit_to_score_at():
    env = ChineseCheckersAECEnv(max_plies=None, max_cycles=1, at_limit="score")
    env.reset()
    env = pickle.loads(pickle.dumps(env))
    for move in "d1-e5", "o3-m9":
        env.step(action(env.game.position, move))
    assert list(env.rewards.values()) == [-1, 1]
    assert (all(env.terminations.values()), any(env.truncations.values())) == (True, False)


@pytest.mark.parametrize(
    "kind", [ChineseCheckersEnv, ChineseCheckersAECEnv, sh.envs.ChineseCheckersVectorEnv]
)
def test_scoring_needs_a_limit(kind):
    with pytest.raises(sh.SetupError, match="needs a ply limit"):
        kind(max_plies=None, at_limit="score")
