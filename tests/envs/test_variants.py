"""The environments on other boards, with other camps, and playing for places."""

import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import sternhalma as sh
from sternhalma.envs import ChineseCheckersAECEnv, ChineseCheckersEnv, ChineseCheckersVectorEnv
from support.episodes import action, greedy_action, legal_actions, view
from support.variants import BOARDS, RACE, RED_PLACED, greedy_game

PLACES = {"players": 3, "rules": "anti_block,play_on,star37"}
LAYOUTS = [*BOARDS, "camp15", "camp10,star73", "camp1,diamond25"]


@pytest.mark.parametrize("settings", [{"rules": "camp15"}, {"rules": "diamond25"}, PLACES])
def test_gymnasium_accepts_it(settings):
    check_env(ChineseCheckersEnv(**settings, mask_in_observation=True), skip_render_check=True)


def test_fifteen_pieces_have_more_actions():
    start = sh.Position.start(2, "camp15")
    legal = legal_actions(start)
    single, aec = ChineseCheckersEnv(start=start), ChineseCheckersAECEnv(start=start)
    vector = ChineseCheckersVectorEnv(2, start=start)
    aec.reset()
    assert single.action_space.n == vector.single_action_space.n == 1816 > legal[-1] > 1210
    assert aec.action_space("player_0").n == len(aec.observe("player_1")["action_mask"]) == 1816
    masks = single.reset()[1], aec.observe("player_0"), vector.reset()[1]
    assert [np.nonzero(each["action_mask"])[-1].tolist() for each in masks] == [
        legal,
        legal,
        legal * 2,
    ]
    aec.step(legal[-1])
    assert aec.game.history[0].move == sh.encoding.decode(start, legal[-1])
    assert not single.step(legal[-1])[4]["forfeited"]
    assert np.flatnonzero(single.step(0)[4]["action_mask"]).tolist() == [1210]
    info = vector.step([legal[-1], 0])[4]
    assert info["forfeited"].tolist() == [False, True]
    assert np.flatnonzero(info["action_mask"][1]).tolist() == [1210]
    with pytest.raises(sh.SetupError, match="from 0 to 1815"):
        vector.step([1816, 0])


@pytest.mark.parametrize("rules", LAYOUTS)
def test_a_whole_crossing_earns_the_shaping(rules):
    alone = sh.Position.from_pieces({"blue": sh.board.home("blue", rules)}, rules=rules)
    env, total = ChineseCheckersEnv(start=alone, shaping=5), 0
    env.reset(seed=1)
    for ply in greedy_game(alone, agent="greedy:noise=0.1").history:
        total += env.step(action(env.game.position, ply))[1]
    assert total == pytest.approx(5 + 1)


def test_a_learner_is_paid_by_place_and_never_passes_for_it():
    env, seen = ChineseCheckersEnv(**PLACES, seat="random"), set()
    for seed in range(20):
        seat = env.reset(seed=seed)[1]["seat"]
        color, rewards = env.game.start.colors[seat], []
        while not env.game.is_over:
            assert color not in env.game.places
            planes, reward, terminated, _, info = env.step(greedy_action(env.game.position))
            rewards.append(reward)
        place = env.game.places.index(color)
        assert (terminated, info["won"], rewards.pop()) == (True, place == 0, 1 - place)
        assert not any(rewards)
        assert np.array_equal(planes, view(env.game.position, seat))
        seen.add(place)
    assert seen == {0, 1, 2}


def test_the_vector_pays_by_place():
    envs, seen = ChineseCheckersVectorEnv(16, **PLACES, seat="random"), set()
    envs.reset(seed=1)
    for _ in range(30):
        actions = [greedy_action(envs.position(game)) for game in range(16)]
        _, rewards, terminated, _, info = envs.step(actions)
        for game, seat in enumerate(info["seat"]):
            position = envs.position(game)
            color = position.colors[seat]
            assert (color in position.places) == terminated[game] == bool(position.winner)
            assert info["won"][game] == (position.winner == color)
            if terminated[game]:
                assert rewards[game] == 1 - position.places.index(color)
                seen.add(rewards[game])
    assert seen == {1, 0, -1}


def test_first_place_stands_but_a_truncation_pays_nothing():
    finish = action(RACE, "m5-n1")
    single = ChineseCheckersEnv(start=RACE, max_plies=4)
    vector = ChineseCheckersVectorEnv(1, start=RACE, max_plies=4)
    for env, chosen in (single, finish), (vector, [finish]):
        env.reset(seed=1)
        _, *results, info = env.step(chosen)
        assert np.ravel([*results, info["won"]]).tolist() == [0, False, True, True]


def test_a_step_returns_though_the_opponents_never_finish():
    pieces = {color: sh.board.home(color) for color in ("green", "purple")} | {"red": ["q1"]}
    start = sh.Position.from_pieces(pieces, rules="play_on")
    env = ChineseCheckersEnv(start=start, opponents="random", max_plies=None)
    assert np.flatnonzero(env.reset(seed=1)[1]["action_mask"]).tolist() == [1210]
    assert env.step(1210)[1:4] == (0, False, False)
    assert len(env.game.history) > 6000


def test_placed_agents_are_skipped_and_paid_at_the_end():
    env, paid = ChineseCheckersAECEnv(start=RED_PLACED), {}
    env.reset()
    for agent in env.agent_iter():
        _, reward, terminated, _, _ = env.last()
        if terminated:
            paid[agent] = reward
        else:
            assert (agent != "player_0", reward) == (True, 0)
        env.step(None if terminated else greedy_action(env.game.position))
    assert paid == {"player_0": 1, "player_1": 0, "player_2": -1}
    assert sh.Move.PASS in [ply.move for ply in env.game.history]


def test_an_automatic_pass_can_meet_the_ply_limit():
    env = ChineseCheckersAECEnv(start=RED_PLACED, max_plies=3)
    env.reset()
    for _ in range(2):
        env.step(legal_actions(env.game.position)[-1])
    assert all(env.truncations.values())


@pytest.mark.parametrize("rules", LAYOUTS)
def test_the_board_fills_the_picture(rules):
    env = ChineseCheckersAECEnv(rules=rules, render_mode="rgb_array")
    env.reset()
    image = env.render()
    rows = np.flatnonzero((image != image[0, 0]).any(axis=(1, 2)))
    assert image.shape == (448, 400, 3)
    assert 0 < rows[0] < 25
    assert 423 < rows[-1] < 447
