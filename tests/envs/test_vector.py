"""Many games at once, and the autoreset modes."""

import gymnasium
import numpy as np
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.utils.env_checker import data_equivalence
from gymnasium.vector import AutoresetMode
from gymnasium.wrappers import vector as wrappers

import sternhalma as sh
from sternhalma.envs import ChineseCheckersVectorEnv
from support.episodes import ILLEGAL, RED_WINS_NEXT, legal_actions, view

ID = "sternhalma/ChineseCheckers-v0"
pytestmark = pytest.mark.filterwarnings("error")


def greedy_actions(envs):
    positions = [envs.unwrapped.position(game) for game in range(envs.num_envs)]
    return sh.Batch.from_positions(positions, seed=0).sample("greedy")


def test_make_vec_gives_the_native_environment():
    envs = gymnasium.make_vec(ID, 3, players=4)
    observations, _ = envs.reset()
    assert isinstance(envs, ChineseCheckersVectorEnv)
    assert envs.metadata["autoreset_mode"] is AutoresetMode.NEXT_STEP
    assert observations in envs.observation_space
    assert observations.shape == (3, 4, 121)
    assert envs.step(envs.action_space.sample())[1].shape == (3,)


@pytest.mark.parametrize("mode", AutoresetMode)
@pytest.mark.parametrize(
    "settings",
    [
        {"max_plies": 3},
        {"max_plies": 3, "max_episode_steps": -1, "mask_in_observation": True},
        {"max_episode_steps": 3, "mask_in_observation": ("obs", "mask")},
    ],
    ids=str,
)
def test_every_result_equals_gymnasiums_own_vectorisation(mode, settings):
    # Alone on the board, so that no opponent's random stream enters into it.
    start = sh.Position.from_pieces({"yellow": ["j2"]})
    settings = settings | {"start": start, "shaping": 2}
    ours = gymnasium.make_vec(ID, 8, autoreset_mode=mode, **settings)
    theirs = gymnasium.make_vec(ID, 8, "sync", {"autoreset_mode": mode}, **settings)
    assert ours.autoreset_mode is theirs.autoreset_mode
    assert ours.observation_space == theirs.observation_space
    assert ours.action_space == theirs.action_space
    assert data_equivalence(ours.reset(seed=1), theirs.reset(seed=1))
    random, endings = np.random.default_rng(1), set()
    for _ in range(40):
        actions = np.array([random.choice(np.flatnonzero(mask)) for mask in ours.action_masks()])
        actions[random.random(8) < 0.1] = 0
        step = ours.step(actions)
        assert data_equivalence(step, theirs.step(actions))
        _, rewards, terminated, truncated, _ = step
        endings |= set(zip(rewards > 0.5, terminated, truncated, strict=True))
        if mode is AutoresetMode.DISABLED and (ended := terminated | truncated).any():
            observations, info = ours.reset(options={"reset_mask": ended})
            # Gymnasium leaves zeros in the rows that are flagged as absent.
            for key in "action_mask", "seat", "won", "forfeited":
                info[key][~ended] = 0
            assert data_equivalence(
                (observations, info), theirs.reset(options={"reset_mask": ended})
            )
    going_on, won, forfeited, cut_short = (0, 0, 0), (1, 1, 0), (0, 1, 0), (0, 0, 1)
    # A step limit also truncates an episode that its last step terminates.
    both = {(1, 1, 1), (0, 1, 1)} if "max_plies" not in settings else set()
    assert endings == {going_on, won, forfeited, cut_short} | both


def test_a_partial_reset_flags_its_games_and_still_describes_the_others():
    envs = ChineseCheckersVectorEnv(3, seat=1)
    envs.reset(seed=1)
    _, info = envs.reset(options={"reset_mask": [False, True, False]})
    assert info["_action_mask"].tolist() == info["_seat"].tolist() == [False, True, False]
    assert np.array_equal(info["action_mask"], envs.action_masks())
    assert info["seat"].tolist() == [1, 1, 1]


@pytest.mark.parametrize("players", [2, 6])
def test_the_step_limit_counts_the_learners_moves(players):
    envs = gymnasium.make_vec(ID, 4, players=players, seat="random", max_episode_steps=3)
    envs.reset(seed=1)
    truncated = [envs.step(greedy_actions(envs))[3].tolist() for _ in range(8)]
    assert truncated == [[n in (2, 6)] * 4 for n in range(8)]


@pytest.mark.parametrize("mode", [AutoresetMode.NEXT_STEP, AutoresetMode.SAME_STEP])
def test_games_out_of_step_each_wait_for_their_learner(mode):
    envs = ChineseCheckersVectorEnv(12, 4, seat="random", max_plies=21, autoreset_mode=mode)
    envs.reset(seed=1)
    truncations = 0
    for step in range(30):
        actions = greedy_actions(envs)
        actions[step % 12] = ILLEGAL if step % 3 == 0 else actions[step % 12]
        observations, _, terminated, truncated, info = envs.step(actions)
        truncations += truncated.sum()
        for game, seat in enumerate(info["seat"]):
            position = envs.position(game)
            assert np.array_equal(observations[game], view(position, seat))
            if mode is AutoresetMode.SAME_STEP or not (terminated | truncated)[game]:
                assert position.turn == position.colors[seat]
                assert np.flatnonzero(info["action_mask"][game]).tolist() == legal_actions(position)
    assert truncations > 24


def test_the_step_that_resets_does_not_report_a_game_that_is_lost_already():
    envs = ChineseCheckersVectorEnv(start=RED_WINS_NEXT, seat=1)
    envs.reset()
    steps = [envs.step([1210]) for _ in range(4)]
    assert [(step[1][0], step[2][0]) for step in steps] == [(-1, True), (0, False)] * 2


def test_one_illegal_action_raises_and_no_game_moves_or_restarts():
    envs = ChineseCheckersVectorEnv(2, start=RED_WINS_NEXT, on_illegal="raise")
    envs.reset(seed=1)
    envs.step([sh.encoding.encode(RED_WINS_NEXT, move) for move in ("m5-n1", "m5-m4")])
    before = [envs.position(game) for game in range(2)]
    with pytest.raises(sh.IllegalMoveError, match="game 1"):
        envs.step([-7, 0])
    assert [envs.position(game) for game in range(2)] == before


def test_the_thread_count_does_not_matter():
    def last_observations(threads):
        envs = ChineseCheckersVectorEnv(1601, opponents="random", seat=1, threads=threads)
        envs.reset(seed=1)
        return envs.step(envs.action_masks().argmax(axis=1))[0]

    assert np.array_equal(last_observations(1), last_observations(3))
    assert len({row.tobytes() for row in last_observations(1)}) > 50


def test_gymnasiums_wrappers_count_the_episodes():
    envs = ChineseCheckersVectorEnv(3, max_plies=8, shaping=1)
    envs = wrappers.FlattenObservation(wrappers.RecordEpisodeStatistics(envs))
    envs.reset(seed=1)
    steps = [envs.step(greedy_actions(envs)) for _ in range(9)]
    assert steps[0][0].shape == (3, 242)
    assert [n for n, step in enumerate(steps) if "episode" in step[4]] == [3, 8]
    assert steps[8][4]["episode"]["l"].tolist() == [4, 4, 4]
    assert np.allclose(steps[8][4]["episode"]["r"], sum(step[1] for step in steps[5:]))


def test_misuse_is_named():
    envs = ChineseCheckersVectorEnv(2, autoreset_mode="Disabled")
    with pytest.raises(ResetNeeded):
        envs.reset(options={"reset_mask": np.ones(2, bool)})
    envs.reset()
    for message, misuse in {
        r"shape \(2,\)": lambda: envs.step([1, 2, 3]),
        "game 1: an action is from 0 to 1210": lambda: envs.step([0, -1]),
        "booleans": lambda: envs.reset(options={"reset_mask": [0, 1]}),
        "one seed": lambda: envs.reset(seed=1, options={"reset_mask": [True, False]}),
        "seed": lambda: envs.reset(seed=[1, 2]),
        "num_envs": lambda: ChineseCheckersVectorEnv(10**12),
        "max_episode_steps": lambda: gymnasium.make_vec(ID, max_episode_steps=0),
        "NextStep, SameStep, Disabled": lambda: ChineseCheckersVectorEnv(autoreset_mode="never"),
    }.items():
        with pytest.raises(sh.SetupError, match=message):
            misuse()
