"""The mask in the observation, and the warning for a policy that ignores the mask."""

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import sternhalma as sh
from sternhalma.envs import ChineseCheckersEnv, ChineseCheckersVectorEnv
from support.episodes import ILLEGAL, action, legal_actions, view

ID = "sternhalma/ChineseCheckers-v0"
LEGAL = action(sh.Position.start(), "c2-e8")
pytestmark = pytest.mark.filterwarnings("error")


@pytest.mark.parametrize(
    ("setting", "keys"),
    [(True, ("observation", "action_mask")), (["obs", "mask"], ("obs", "mask"))],
)
def test_the_observation_holds_the_planes_and_the_mask(setting, keys):
    env = gymnasium.make(ID, players=3, seat=1, mask_in_observation=setting)
    observation, info = env.reset(seed=1)
    for _ in range(5):
        planes, mask = map(observation.get, keys)
        assert observation in env.observation_space
        assert np.array_equal(planes, view(env.unwrapped.game.position, 1))
        assert np.flatnonzero(mask).tolist() == legal_actions(env.unwrapped.game.position)
        assert mask.dtype == bool
        assert not np.shares_memory(mask, info["action_mask"])
        observation, *_, info = env.step(mask.argmax())
    check_env(env.unwrapped)


@pytest.mark.parametrize("kind", [ChineseCheckersEnv, ChineseCheckersVectorEnv])
@pytest.mark.parametrize("setting", ["ab", 1, ("a", "a"), ("a",), ("a", 2)])
def test_other_settings_are_refused(kind, setting):
    with pytest.raises(sh.SetupError, match="mask_in_observation is True, False, or two"):
        kind(mask_in_observation=setting)


def play_episodes(env, actions):
    for first_action in actions:
        env.reset()
        env.step(first_action)


def test_twenty_forfeits_in_a_row_warn_once():
    env = ChineseCheckersEnv(max_plies=1)
    play_episodes(env, [ILLEGAL] * 19 + [LEGAL] + [ILLEGAL] * 19)
    with pytest.warns(UserWarning, match="20 episodes.*mask_in_observation") as caught:
        play_episodes(env, [ILLEGAL])
    assert [warning.filename for warning in caught] == [__file__]
    play_episodes(env, [ILLEGAL] * 30 + [LEGAL] + [ILLEGAL] * 30)


@pytest.mark.parametrize(("mode", "quiet_steps"), [("SameStep", 4), ("NextStep", 8)])
def test_a_vector_environment_counts_the_forfeits_of_all_its_games(mode, quiet_steps):
    envs = ChineseCheckersVectorEnv(4, autoreset_mode=mode)
    envs.reset()
    for _ in range(quiet_steps):
        envs.step([ILLEGAL] * 4)
    with pytest.warns(UserWarning, match="forfeited by an illegal action"):
        envs.step([ILLEGAL] * 4)
    for _ in range(20):
        envs.step([ILLEGAL] * 4)


def test_forfeits_among_other_endings_do_not_warn():
    envs = ChineseCheckersVectorEnv(4, max_episode_steps=1, autoreset_mode="SameStep")
    envs.reset()
    steps = [envs.step([ILLEGAL] * 3 + [LEGAL]) for _ in range(20)]
    assert sum(info["final_info"]["forfeited"].sum() for *_, info in steps) == 60
