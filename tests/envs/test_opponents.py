"""Callables as opponents."""

import pickle

import gymnasium
import numpy as np
import pytest
from gymnasium.error import ResetNeeded

import sternhalma as sh
from sternhalma.envs import ChineseCheckersEnv, ChineseCheckersVectorEnv
from support import policies


@pytest.mark.parametrize("at_limit", ["truncate", "score"])
def test_a_callable_sees_the_plies_of_its_game(at_limit):
    def opponent(batch):
        seen.extend(batch.plies.tolist())
        return batch.sample()

    seen, env = [], ChineseCheckersEnv(opponents=opponent, seat=0, max_plies=6, at_limit=at_limit)
    env.reset(seed=1)
    for _ in range(3):
        env.step(env.action_masks().argmax())
    assert seen == [1, 3, 5]


def test_one_game_against_a_callable():
    env = gymnasium.make(
        "sternhalma/ChineseCheckers-v0", players=3, opponents=["greedy", policies.forward]
    )
    _, info = env.reset(seed=1)
    env = pickle.loads(pickle.dumps(env.unwrapped))
    env.step(info["action_mask"].argmax())
    game = env.game
    assert game.history[2].move == policies.forward_move(list(game.positions)[2])


def test_a_vector_asks_once_for_all_games_that_wait():
    turns = []

    def watching(batch):
        turns.append(batch.turn.tolist())
        return policies.forward(batch)

    envs = ChineseCheckersVectorEnv(16, opponents=watching, seat="random")
    _, info = envs.reset(seed=1)
    envs.step(info["action_mask"].argmax(axis=1))
    assert turns == [[0] * info["seat"].sum(), (1 - info["seat"]).tolist()]


@pytest.mark.parametrize("make", [ChineseCheckersEnv, ChineseCheckersVectorEnv])
@pytest.mark.parametrize(
    ("opponent", "error"),
    [(policies.clumsy, sh.IllegalMoveError), (policies.failing, sh.NotationError)],
)
def test_an_opponent_that_fails_is_no_forfeit_and_needs_a_reset(make, opponent, error):
    env = make(opponents=opponent)
    for _ in range(2):
        action = np.argmax(env.reset(seed=1)[1]["action_mask"], axis=-1)
        with pytest.raises(error):
            env.step(action)
        with pytest.raises(ResetNeeded):
            env.step(action)


@pytest.mark.parametrize("make", [ChineseCheckersEnv, ChineseCheckersVectorEnv])
def test_text_runs_no_code_even_from_a_pickle(make):
    with pytest.raises(sh.SetupError, match="would run code"):
        make(opponents="py:os:abort")
    stored = pickle.dumps(make(opponents="search:depth=2", seat=1))
    with pytest.raises(sh.SetupError, match="would run code"):
        pickle.loads(stored.replace(b"search:depth=2", b"py:absent:name"))
