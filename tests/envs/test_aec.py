"""The PettingZoo environment."""

import copy
import pickle
import warnings

import numpy as np
import pettingzoo
import pytest
from gymnasium.error import ResetNeeded
from pettingzoo.test import api_test, render_test, seed_test

import sternhalma as sh
from sternhalma.envs import ChineseCheckersAECEnv
from support.episodes import ILLEGAL, RED_MUST_PASS, greedy_action, legal_actions, view

make = ChineseCheckersAECEnv
pytestmark = pytest.mark.filterwarnings("error")


def started(**settings):
    env = make(**settings)
    env.reset()
    return env


def endings(env):
    """Play greedily to the end, and give each agent's last reward and flags."""
    found = {}
    for agent in env.agent_iter():
        _, reward, terminated, truncated, _ = env.last()
        if terminated or truncated:
            found[agent] = reward, terminated, truncated
        env.step(None if agent in found else greedy_action(env.game.position))
    return [found[agent] for agent in env.possible_agents]


@pytest.mark.parametrize("players", [2, 3, 4, 6])
def test_pettingzoo_checks(players):
    # The check takes the empty mask of a finished game for a mistake, though its own games have it.
    warnings.filterwarnings("ignore", "Action mask numpy array is all zeros")
    # Older releases accept a dictionary without these remarks only from their own games.
    warnings.filterwarnings("ignore", "Observation (space .* probably should|is not a NumPy array)")
    api_test(make(players=players, max_plies=50), num_cycles=60)
    seed_test(lambda: make(players=players), num_cycles=10)


@pytest.mark.skipif(not hasattr(pettingzoo, "make"), reason="this PettingZoo has no registry")
def test_the_id_is_registered():
    env = pettingzoo.make("aec", "sternhalma/ChineseCheckers-v0", players=3)
    assert isinstance(env, ChineseCheckersAECEnv)
    assert len(env.possible_agents) == 3


def test_pettingzoo_render_check(capsys):
    render_test(make)
    assert str(sh.Position.start()) in capsys.readouterr().out


@pytest.mark.parametrize("players", [2, 3, 4, 6])
def test_every_agent_sees_its_own_side_and_only_the_mover_has_actions(players):
    env = started(players=players)
    assert isinstance(env, ChineseCheckersAECEnv)
    for ply in range(3 * players):
        position = env.game.position
        assert env.agent_selection == f"player_{ply % players}"
        assert np.array_equal(env.state(), view(position, 0))
        for seat, agent in enumerate(env.agents):
            seen = env.observe(agent)
            assert np.array_equal(seen["observation"], view(position, seat))
            expected = legal_actions(position) if seat == ply % players else []
            assert np.flatnonzero(seen["action_mask"]).tolist() == expected
            assert env.infos[agent] == {"seat": seat}
        env.step(greedy_action(position))


@pytest.mark.parametrize("players", [2, 3, 6])
def test_the_winner_gets_one_and_the_others_share_the_loss(players):
    env = started(players=players)
    found = endings(env)
    expected = [
        (1 if color == env.game.winner else -1 / (players - 1), True, False)
        for color in env.game.start.colors
    ]
    assert (env.game.termination, found) == ("finished", expected)


@pytest.mark.parametrize(("limit", "plies"), [({"max_plies": 7}, 7), ({"max_cycles": 2}, 6)])
def test_a_limit_truncates_and_pays_nothing(limit, plies):
    env = started(players=3, **limit)
    assert endings(env) == [(0, False, True)] * 3
    assert len(env.game.history) == plies
    with pytest.raises(ResetNeeded):
        env.step(None)


def test_a_blocked_agent_can_only_pass():
    env = started(start=RED_MUST_PASS)
    assert np.flatnonzero(env.last()[0]["action_mask"]).tolist() == [1210]
    env.step(1210)
    assert env.agent_selection == "player_1"


@pytest.mark.parametrize("action", [ILLEGAL, 1210, 1211, -1, None, 1.5, "c2-e8"])
def test_a_bad_action_raises_and_changes_nothing(action):
    env = started()
    with pytest.raises(sh.SternhalmaError):
        env.step(action)
    assert (env.game.history, env.agent_selection) == ((), "player_0")


@pytest.mark.parametrize(("players", "rewards"), [(2, [1, -1]), (3, [0, -1, 0])])
def test_a_forfeit_costs_the_offender(players, rewards):
    env = started(players=players, on_illegal="forfeit")
    env.step(greedy_action(env.game.position))
    env.step(ILLEGAL)
    assert endings(env) == [(reward, True, False) for reward in rewards]
    assert env.game.termination == "forfeit"


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_a_copy_goes_on_by_itself(clone):
    env = started()
    env.step(greedy_action(env.game.position))
    twin = clone(env)
    assert endings(twin) == endings(env)
    assert twin.game == env.game
    assert twin.game is not env.game


def test_misuse_is_named():
    with pytest.raises(ResetNeeded):
        make().step(0)
    with pytest.raises(sh.SetupError, match="player_0, player_1"):
        started().observe("red")
    with pytest.raises(sh.SetupError, match="max_cycles"):
        make(max_cycles=0)
