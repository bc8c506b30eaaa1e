"""Seeded episodes and stored pickles, against digests that the first release gave."""

import gzip
import pickle

import pytest

import sternhalma as sh
from sternhalma.envs import ChineseCheckersAECEnv, ChineseCheckersEnv, ChineseCheckersVectorEnv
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
    "single": (ChineseCheckersEnv, "628cfd1e83027027"),
    "single, mixed": (lambda: ChineseCheckersEnv(**MIXED), "250fff1ff93f54f9"),
    "single, short": (lambda: ChineseCheckersEnv(**SHORT, **SHAPED), "5c53444605977629"),
    "vector, mixed": (vector("NextStep", **MIXED), "e07f7c8b9a3377ab"),
    "next step": (vector("NextStep", **SHORT, **SHAPED), "c1accb63326b1b2b"),
    "same step": (vector("SameStep", **SHORT, **SHAPED), "5ca6ccb5bc3ee7bd"),
    "disabled": (vector("Disabled", **SHORT, **SHAPED), "38e95191f0105666"),
    "aec": (lambda: ChineseCheckersAECEnv(**SHORT, on_illegal="forfeit"), "9b20af60a72d952f"),
}


@pytest.mark.parametrize(("make", "expected"), SEEDED.values(), ids=SEEDED)
def test_seeded_episodes_stay_the_same(make, expected):
    env = make()
    assert digest(env, 120, first=env.reset(seed=1)) == expected


@pytest.mark.parametrize(("version", "samples"), [(1, 10), (2, 9)])
def test_stored_environments_play_on(version, samples):
    """The samples are unstarted, in mid-episode, at an ending, and ended before the first step.

    Those of format 2 have what it added: the mask in the observation, a step limit half used,
    another camp, and places.
    """
    sample = (DATA / "formats" / f"envs-v{version}.pkl.gz").read_bytes()
    stored = pickle.loads(gzip.decompress(sample))
    assert len(stored) == samples
    for name, (env, needs_reset, expected) in stored.items():
        assert digest(env, 30, first=needs_reset and env.reset(seed=1)) == expected, name


@pytest.mark.parametrize(
    "kind", [ChineseCheckersEnv, ChineseCheckersVectorEnv, ChineseCheckersAECEnv]
)
def test_a_pickle_from_a_later_release_is_refused(kind, monkeypatch):
    with monkeypatch.context() as later:
        later.setattr("sternhalma.envs._common._PICKLE_VERSION", 99)
        stored = pickle.dumps(kind())
    with pytest.raises(sh.SetupError, match="environment was pickled in format 99"):
        pickle.loads(stored)
