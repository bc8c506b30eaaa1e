"""Naming, loading and asking agents."""

import functools
import pickle
import sys

import numpy as np
import pytest

import sternhalma as sh
from sternhalma._errors import is_from_user_code


def first(batch):
    offsets, actions = batch.legal_actions()
    return actions[offsets[:-1]]


class Network:
    def __call__(self, batch):
        return first(batch)


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [*sys.path])
    (tmp_path / "own_bots.py").write_text("size = 3\npolicy = lambda batch: batch.sample('greedy')")
    (tmp_path / "own_broken.py").write_text("import own_missing_dependency")
    yield tmp_path
    sys.modules.pop("own_bots", None)


def test_names():
    named = Network()
    named.__name__ = "step\x1b400"
    agents = ["greedy", first, functools.partial(first), Network(), named]
    names = [sh.simulate(0, agents=agent).agents[0].replace(__name__, "here") for agent in agents]
    assert names == ["greedy", *(f"py:here:{n}" for n in ("first", "first", "Network", "step400"))]


def choose(agent):
    return sh.Batch(1).sample(agent)


def load_agent(text):
    return sh.match.run([text, "Search"], games=2, max_plies=6, seed=1)


def test_a_module_is_found_in_the_current_folder(folder):
    report = load_agent(" PY:own_bots:policy")
    assert report.standings[0].name.strip().lower() == "py:own_bots:policy"
    assert report.plies == 12


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("py:own_bots", "write py:MODULE:NAME"),
        ("py:own_bots.py:policy", "write py:MODULE:NAME"),
        ("py:.own_bots:policy", "write py:MODULE:NAME"),
        ("py:own_absent.inner:policy", "no module own_absent.inner"),
        ("py:own_bots:absent", "has no absent"),
        ("py:own_bots:size", "must be a callable"),
    ],
)
def test_what_cannot_be_loaded_gets_one_line(folder, text, words):
    with pytest.raises(sh.SetupError, match=words) as caught:
        load_agent(text)
    assert not is_from_user_code(caught.value)


def test_a_modules_own_failure_is_not_called_a_missing_module(folder):
    with pytest.raises(ModuleNotFoundError, match="own_missing_dependency"):
        load_agent("py:own_broken:policy")


@pytest.mark.parametrize("answer", [None, 3, [1.0], [True], [[1]], [1, 2], [[1], 2], "a", [2**70]])
def test_an_answer_of_the_wrong_form(answer):
    with pytest.raises(sh.SetupError, match=r"<lambda> must return .* shape \(1,\)"):
        choose(lambda _: answer)


def test_an_agents_own_error_is_told_from_a_refusal():
    with pytest.raises(sh.IllegalMoveError, match="<lambda> chose an illegal action") as caught:
        choose(lambda _: [np.uint64(2**64 - 1)])
    assert not is_from_user_code(caught.value)
    with pytest.raises(sh.IllegalMoveError, match=r"^game 0") as caught:
        choose(lambda batch: batch.step([0]))
    assert is_from_user_code(caught.value)
    assert is_from_user_code(pickle.loads(pickle.dumps(caught.value))), "as from a process pool"
