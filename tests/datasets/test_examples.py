"""The examples that need no PyTorch."""

import re
import runpy
import sys
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture
def run(monkeypatch, capsys):
    def output(name, *arguments):
        monkeypatch.setattr(sys, "argv", [name, *arguments])
        runpy.run_path(str(EXAMPLES / name), run_name="__main__")
        return capsys.readouterr().out

    return output


def test_the_batched_policy_holds_its_own_against_greedy(run):
    printed = run("batched_policy.py", "--size=64", "--steps=150")
    wins, losses = map(int, re.match(r"won (\d+), lost (\d+)", printed).groups())
    assert wins + losses >= 60
    assert wins >= 16


def test_the_model_of_a_dataset_beats_guessing(run):
    printed = run("dataset_to_arrays.py", "--games=300")
    assert re.search(r"mask +bool +\(\d+, 1211\)", printed)
    assert float(re.search(r"([\d.]+)%", printed)[1]) > 60
