"""Datasets of callables, and with random openings."""

import json
import multiprocessing
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor

import pytest

import sternhalma as sh
from sternhalma import datasets
from support import cli, policies
from support.datasets import contents

SETTINGS = {"agents": [policies.forward, "greedy"], "seed": 1, "max_plies": 20, "opening_plies": 2}


def generate(folder, **changes):
    return datasets.generate(folder, 25, **SETTINGS | changes, shard_size=10)


def test_the_games_are_those_of_simulate_on_an_executor_too(tmp_path):
    generate(tmp_path / "here")
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        generate(tmp_path / "there", executor=pool)
    assert contents(tmp_path / "here") == contents(tmp_path / "there")
    result = sh.simulate(25, **SETTINGS, keep_moves=True)
    stored = [game.history for game in datasets.read(tmp_path / "here")]
    assert stored == [result.game(index).history for index in range(25)]
    assert datasets.summarize(tmp_path / "here") == sh.summarize(25, **SETTINGS)


def test_a_callable_resumes_by_its_name(tmp_path):
    generate(tmp_path)
    whole = contents(tmp_path)
    (tmp_path / "games-000001.parquet").unlink()
    with pytest.raises(datasets.DatasetError, match=r"forward.* there and .*chatty"):
        generate(tmp_path, agents=[policies.chatty, "greedy"])
    with pytest.raises(datasets.DatasetError, match="opening_plies is 2 there and 0 here"):
        generate(tmp_path, opening_plies=0)
    command = ["simulate", 25, "--agent=py:support.policies:forward", "--agent=greedy"]
    command += ["--max-plies=20", "--opening-plies=2", "--shard-size=10", "--out", tmp_path]
    assert cli.run(*command, "--json").json()["played"]["games"] == 10
    assert contents(tmp_path) == whole


@pytest.mark.parametrize("kind", [policies.network, policies.sampler])
@pytest.mark.parametrize("lost", [0, 2, None])
def test_other_weights_under_the_same_name_are_refused(tmp_path, kind, lost):
    generate(tmp_path, agents=kind(1))
    whole = contents(tmp_path)
    if lost is not None:
        (tmp_path / f"games-{lost:06}.parquet").unlink()
    before = contents(tmp_path)
    with ThreadPoolExecutor(1) as pool:
        for executor in None, pool:
            with pytest.raises(datasets.DatasetError, match=r"policies:\S+ has changed"):
                generate(tmp_path, agents=kind(2), executor=executor)
    assert contents(tmp_path) == before
    generate(tmp_path, agents=kind(1))
    assert contents(tmp_path) == whole


def test_an_agent_that_differs_from_itself_is_resumed(tmp_path):
    generate(tmp_path, agents=policies.restless(1))
    (tmp_path / "games-000001.parquet").unlink()
    assert generate(tmp_path, agents=policies.restless(2)).games == 10


def test_a_manifest_has_openings_only_if_its_games_do(tmp_path):
    generate(tmp_path, agents="greedy", opening_plies=0)
    simulation = json.loads((tmp_path / "_dataset.json").read_text())["simulation"]
    assert list(simulation) == ["release", "fen", "agents", "seed", "max_plies"]
    with pytest.raises(datasets.DatasetError, match="opening_plies is 0 there and 2 here"):
        generate(tmp_path, agents="greedy")


def test_a_manifest_runs_no_code(tmp_path, monkeypatch):
    def named(batch):
        return policies.forward(batch)

    named.__module__, folder = "planted", tmp_path / "games"
    (tmp_path / "planted.py").write_text("raise AssertionError('imported')")
    monkeypatch.syspath_prepend(tmp_path)
    generate(folder, agents=named)
    assert datasets.summarize(folder)["seats"][1]["agent"] == "py:planted:named"
    assert len(list(datasets.read(folder))) == 25
    (folder / "games-000001.parquet").unlink()
    assert "other settings" in cli.run("simulate", 25, "--out", folder).refusal()


def test_a_wrong_progress_is_refused_before_the_folder_is_made(tmp_path):
    with pytest.raises(sh.SetupError, match="progress"):
        generate(tmp_path / "games", progress=True)
    assert not (tmp_path / "games").exists()
