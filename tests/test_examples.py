"""The examples that need no PyTorch."""

import re
import runpy
import sys
from pathlib import Path

import pytest

import sternhalma as sh

EXAMPLES = Path(__file__).parents[1] / "examples"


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


def test_the_trained_network_beats_the_distances_that_it_began_with(run, tmp_path):
    mine, plain = tmp_path / "mine.npz", tmp_path / "plain.npz"
    printed = run(
        "train_network.py", "--rounds=4", "--round-games=100", "--games=2", f"--out={mine}"
    )
    assert "SPRT" in printed
    sh.Network.from_distances().save(plain)
    report = sh.match.run([f"search:depth=1,network={file}" for file in (mine, plain)], 60, seed=1)
    assert report.standings[0].wins >= 40


def test_the_imitator_learns_the_moves_that_it_is_taught():
    network = runpy.run_path(str(EXAMPLES / "imitate.py"))["Network"](seed=1)
    batch = sh.Batch(64, seed=1)
    for _ in range(20):
        batch.step(batch.sample("greedy:noise=0.5"))
    taught, _ = batch.search(depth=1)
    assert (network(batch) == taught).mean() < 0.3
    for _ in range(50):
        network.learn(batch, taught, rate=0.004)
    assert (network(batch) == taught).mean() > 0.9


def test_the_imitator_plays_its_match(run):
    printed = run("imitate.py", "--seconds=0.5", "--games=2")
    assert "2 games" in printed
    assert "greedy" in printed
