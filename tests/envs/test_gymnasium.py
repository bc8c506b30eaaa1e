"""Both Gymnasium environments keep the same rules. The vector one is seen here through one game."""

import pickle

import gymnasium
import numpy as np
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.utils.env_checker import check_env

import sternhalma as sh
from support import cli
from support.episodes import (
    BLUE_WINS_NEXT,
    ILLEGAL,
    RED_MUST_PASS,
    RED_WINS_NEXT,
    action,
    greedy_action,
    legal_actions,
    view,
)

ID = "sternhalma.envs:sternhalma/ChineseCheckers-v0"
pytestmark = pytest.mark.filterwarnings("error")


class Single(gymnasium.Wrapper):
    def __init__(self, **settings):
        super().__init__(gymnasium.make(ID, **settings).unwrapped)

    def position(self):
        return self.env.game.position

    def action_masks(self):
        return self.env.action_masks()


class FirstOfVector:
    def __init__(self, **settings):
        self.envs = gymnasium.make_vec(ID, 1, autoreset_mode="Disabled", **settings)

    def position(self):
        return self.envs.position(0)

    def action_masks(self):
        return self.envs.action_masks()[0]

    def render(self):
        return self.envs.render()[0]

    def reset(self, seed=None):
        return self.first(*self.envs.reset(seed=seed))

    def step(self, action):
        return self.first(*self.envs.step([action]))

    def first(self, *results):
        info = {key: rows[0] for key, rows in results[-1].items() if not key.startswith("_")}
        return *(rows[0] for rows in results[:-1]), info


@pytest.fixture(params=[Single, FirstOfVector])
def make(request):
    return request.param


def episode(env, seed=1):
    """Play greedily to the end, and give every step."""
    env.reset(seed=seed)
    steps = []
    while not steps or not any(steps[-1][2:4]):
        steps.append(env.step(greedy_action(env.position())))
    return steps


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"players": 3, "seat": "random", "shaping": 1},
        {"players": 4, "seat": 3, "opponents": ["random", "greedy", "search:level=1"]},
        {"players": 6, "rules": "long_jumps", "render_mode": "rgb_array"},
    ],
)
def test_gymnasium_check(settings):
    check_env(gymnasium.make(ID, **settings).unwrapped)


@pytest.mark.parametrize(("players", "seat"), [(2, 0), (2, 1), (3, 2), (4, 1), (6, 4)])
def test_a_whole_episode_is_in_the_learners_view(make, players, seat):
    env = make(players=players, seat=seat)
    observation, info = env.reset(seed=players)
    reward, terminated = 0, False
    while not terminated:
        position = env.position()
        assert (position.turn, info["seat"], reward) == (position.colors[seat], seat, 0)
        assert np.array_equal(observation, view(position, seat))
        assert np.flatnonzero(env.action_masks()).tolist() == legal_actions(position)
        assert np.array_equal(info["action_mask"], env.action_masks())
        assert (info["action_mask"].dtype, env.action_masks().dtype) == (np.int8, bool)
        observation, reward, terminated, truncated, info = env.step(greedy_action(position))
        assert not truncated
    has_won = env.position().winner == position.colors[seat]
    assert np.array_equal(observation, view(env.position(), seat))
    assert (reward, info["won"]) == (pytest.approx(1 if has_won else -1 / (players - 1)), has_won)
    assert np.flatnonzero(info["action_mask"]).tolist() == [1210]


@pytest.mark.parametrize(
    ("start", "move", "reward"), [(RED_WINS_NEXT, "m5-n1", 1), (BLUE_WINS_NEXT, "i5-i6", -1)]
)
def test_a_win_and_a_loss(make, start, move, reward):
    env = make(start=start)
    env.reset()
    observation, *outcome, info = env.step(action(start, move))
    assert (*outcome, info["won"], info["forfeited"]) == (reward, True, False, reward > 0, False)
    assert np.array_equal(observation, view(env.position(), 0))
    with pytest.raises(ResetNeeded):
        env.step(1210)


@pytest.mark.parametrize("max_plies", range(7, 13))
def test_truncation_in_mid_round_keeps_the_learners_view(make, max_plies):
    env = make(players=6, seat=1, max_plies=max_plies)
    observation, *outcome, _ = episode(env)[-1]
    assert outcome == [0, False, True]
    assert env.position().turn == list(sh.Color)[max_plies % 6]
    assert np.array_equal(observation, view(env.position(), 1))


def test_a_game_lost_before_the_learners_first_move_pays_on_its_first_step(make):
    env = make(start=RED_WINS_NEXT, seat=1)
    _, info = env.reset()
    assert np.flatnonzero(info["action_mask"]).tolist() == [1210]
    assert env.step(1210)[1:4] == (-1, True, False)


def test_a_blocked_learner_passes(make):
    env = make(start=RED_MUST_PASS)
    assert np.flatnonzero(env.reset()[1]["action_mask"]).tolist() == [1210]
    assert env.step(1210)[1:4] == (0, False, False)


@pytest.mark.parametrize("seat", [0, 1])
def test_shaping_pays_for_each_step_forward_and_charges_for_each_step_back(make, seat):
    env = make(seat=seat, shaping=12, opponents="random")
    env.reset(seed=1)
    for move, reward in ("c2-e8", 0.2), ("e8-c2", -0.2), ("d1-e5", 0.1):
        holes = [sh.board.rotate(hole, 3 * seat) for hole in move.split("-")]
        assert env.step(action(env.position(), holes))[1] == pytest.approx(reward)


def test_a_won_game_collects_the_whole_shaping_and_the_win(make):
    env = make(start=sh.Position.from_pieces({"green": sh.board.home("green")}), shaping=3)
    for _ in range(2):
        assert sum(step[1] for step in episode(env)) == pytest.approx(3 + 1)


def test_each_opponent_plays_its_own_agent(make):
    env = make(players=3, seat=1, opponents=["random", "greedy"], max_plies=150)
    episode(env)
    purple, red = (
        len(set(env.position().pieces(color)) & set(sh.board.target(color)))
        for color in ("purple", "red")
    )
    assert purple < 3 < red


def test_the_seed_decides_the_opponents_and_the_seat(make):
    def openings(seed):
        env = make(players=6, seat="random", opponents="random")
        return [(env.reset(seed=None if n else seed)[1]["seat"], env.position()) for n in range(40)]

    assert openings(1) == openings(1) != openings(2)
    assert {seat for seat, _ in openings(1)} == set(range(6))
    assert len(set(openings(1))) > 20


def test_an_illegal_action_forfeits(make):
    env = make(players=3)
    env.reset()
    _, *outcome, info = env.step(ILLEGAL)
    assert (*outcome, info["forfeited"], info["won"]) == (-1, True, False, True, False)
    assert np.flatnonzero(info["action_mask"]).tolist() == [1210]
    assert not env.reset()[1]["forfeited"]


@pytest.mark.parametrize(
    ("on_illegal", "bad", "error"),
    [
        ("raise", ILLEGAL, sh.IllegalMoveError),
        *(("forfeit", bad, sh.SetupError) for bad in (-1, 1211, 2**63, 1.5, None, "pass")),
    ],
)
def test_a_refused_action_changes_nothing(make, on_illegal, bad, error):
    env, twin = make(on_illegal=on_illegal), make()
    env.reset(seed=1), twin.reset(seed=1)
    with pytest.raises(error):
        env.step(bad)
    for _ in range(10):
        move = greedy_action(twin.position())
        assert np.array_equal(env.step(move)[0], twin.step(move)[0])


def test_a_pickle_goes_on_with_the_same_game(make):
    env = make(opponents="random")
    env.reset(seed=1)
    inner = "env" if make is Single else "envs"
    twin = make()
    setattr(twin, inner, pickle.loads(pickle.dumps(getattr(env, inner))))
    for _ in range(5):
        move = greedy_action(env.position())
        assert np.array_equal(env.step(move)[0], twin.step(move)[0])


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"players": 5}, "5"),
        ({"opponents": "clever"}, "clever"),
        ({"opponents": ["random", "random"]}, "one for each of the 1, not 2"),
        ({"opponents": 3}, "an agent is text"),
        ({"seat": 2}, "seat"),
        ({"seat": "red"}, "'random'"),
        ({"shaping": float("nan")}, "shaping"),
        ({"shaping": "1"}, "shaping"),
        ({"max_plies": 0}, "max_plies"),
        ({"on_illegal": "ignore"}, "on_illegal"),
        ({"start": RED_WINS_NEXT.play("m5-n1")}, "red has already won"),
    ],
)
def test_bad_settings_are_refused_at_once(make, settings, message):
    with pytest.raises(sh.SetupError, match=message):
        make(**settings)


def test_use_before_reset_is_refused(make):
    with pytest.raises(ResetNeeded):
        make().step(0)
    with pytest.raises(ResetNeeded):
        make().action_masks()


def test_rendering(make, capsys):
    envs = {mode: make(render_mode=mode) for mode in ("ansi", "rgb_array", "human")}
    for env in envs.values():
        env.reset()
    assert envs["ansi"].render() == str(sh.Position.start()) == capsys.readouterr().out.rstrip()
    picture = envs["rgb_array"].render()
    assert (picture.shape, picture.dtype) == ((448, 400, 3), np.uint8)
    # Red is at the top and blue at the bottom.
    assert picture[[30, 418], 200].argmax(axis=1).tolist() == [0, 2]
    with pytest.raises(sh.SetupError, match="render_mode"):
        sh.envs.ChineseCheckersEnv(render_mode="window")


def test_a_missing_extra_is_named():
    code = """if True:
        import inspect, sys
        sys.modules.update(gymnasium=None, pyarrow=None)
        import sternhalma
        inspect.getmembers(sternhalma)
        for name in "envs", "datasets":
            try:
                getattr(sternhalma, name)
            except ImportError as error:
                print(error)
    """
    envs, datasets = cli.python(code).splitlines()
    assert 'pip install ".[rl]"' in envs
    assert 'pip install ".[data]"' in datasets


def test_a_numpy_seed_is_a_seed():
    env = sh.envs.ChineseCheckersEnv(players=6, seat=5)
    assert np.array_equal(env.reset(seed=np.int64(3))[0], env.reset(seed=3)[0])
