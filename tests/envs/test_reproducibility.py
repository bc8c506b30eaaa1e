"""Seeded episodes and stored pickles play on the same. The digests change with seeded games."""

import gzip
import pickle

import pytest

import sternhalma as sh
from sternhalma.envs import ChineseCheckersAECEnv, ChineseCheckersEnv, ChineseCheckersVectorEnv
from support.policies import forward, lead
from support.transcripts import digest
from support.vectors import DATA

MIXED = {"players": 4, "seat": "random", "opponents": ["greedy", "random", "search:depth=1"]}
# With one piece each, games are won and lost within a few steps.
SHORT = {
    "start": sh.Position.from_pieces({"red": ["l5"], "green": ["h3"], "purple": ["h9"]}),
    "max_plies": 11,
}
SHAPED = {"seat": "random", "shaping": 0.7, "opponents": "greedy:noise=0.3"}


def vector(mode, **settings):
    return lambda: ChineseCheckersVectorEnv(4, autoreset_mode=mode, **settings)


SEEDED = {
    "single": (ChineseCheckersEnv, "953361a940ac9c77"),
    "single, mixed": (lambda: ChineseCheckersEnv(**MIXED), "119b16cc93c0cf88"),
    "single, short": (lambda: ChineseCheckersEnv(**SHORT, **SHAPED), "f773b7d59ffdb4ad"),
    "vector, mixed": (vector("NextStep", **MIXED), "23355165a0e5dc99"),
    "next step": (vector("NextStep", **SHORT, **SHAPED), "f05bc13b5c51d62e"),
    "same step": (vector("SameStep", **SHORT, **SHAPED), "18a6d1559dbfccd2"),
    "disabled": (vector("Disabled", **SHORT, **SHAPED), "b7004cd51057d788"),
    "aec": (lambda: ChineseCheckersAECEnv(**SHORT, on_illegal="forfeit"), "13ce998def4f9837"),
}


@pytest.mark.parametrize(("make", "expected"), SEEDED.values(), ids=SEEDED)
def test_seeded_episodes_stay_the_same(make, expected):
    env = make()
    assert digest(env, 120, first=env.reset(seed=1)) == expected


def stored(name):
    return pickle.loads(gzip.decompress((DATA / "formats" / name).read_bytes()))


FORMAT_1 = "aebd56 045ad8 65e2ee ed2eae 7fa501 ecb6a0 baaff1 9eb119 9eb27f 5fa597"
FORMAT_2 = "aebd56 65e2ee 7fa501 2f4816 9077ce 2178ac baaff1 0202ae 5fa597"


@pytest.mark.parametrize(("version", "expected"), [(1, FORMAT_1), (2, FORMAT_2), (3, FORMAT_2)])
def test_stored_environments_play_on(version, expected):
    """The samples are unstarted, in mid-episode, at an ending, and ended before the first step.

    Those of format 2 have what it added: the mask in the observation, a step limit half used,
    another camp, and places. Those of format 3 are the same environments.
    """
    samples = stored(f"envs-v{version}.pkl.gz").values()
    found = [digest(env, 30, first=is_new and env.reset(seed=1)) for env, is_new, *_ in samples]
    assert [each[:6] for each in found] == expected.split()


def test_stored_environments_keep_their_callable_opponents():
    envs, solution = stored("pickles-v2.pkl.gz")["envs"], sh.solve("camp1,diamond25")
    for name, settings in {
        "function": {"opponents": forward},
        "partial": {"opponents": forward},
        "tree": {"opponents": sh.TreeAgent(lead, 4, considered=16)},
        "solution": {"opponents": solution, "rules": solution.rules},
    }.items():
        single, many = ChineseCheckersEnv(**settings), ChineseCheckersVectorEnv(2, **settings)
        for kind, new in ("single", single), ("vector", many):
            new.reset(seed=1)
            assert digest(envs[f"{kind}, {name}"], 10) == digest(new, 10), (kind, name)


class Solitaire(ChineseCheckersEnv):
    def __init__(self):
        super().__init__(start=sh.Position.from_pieces({"red": ["a1"]}))
        self.version = "mine"


def test_a_subclass_keeps_its_attributes():
    twin = pickle.loads(pickle.dumps(Solitaire()))
    assert (type(twin), twin.version, twin.reset()[0].shape) == (Solitaire, "mine", (1, 121))


@pytest.mark.parametrize(
    "kind", [ChineseCheckersEnv, ChineseCheckersVectorEnv, ChineseCheckersAECEnv]
)
def test_a_pickle_from_a_later_release_is_refused(kind):
    with pytest.raises(sh.SetupError, match="environment was pickled in format 99"):
        kind().__setstate__(kind().__getstate__() | {"version": 99})
