"""Datasets and the simulate command, with scored limits and teams."""

import json

import numpy as np
import pyarrow.parquet as pq
import pytest

import sternhalma as sh
from sternhalma import datasets, reference
from support import cli, vectors
from support.batches import rewards
from support.datasets import rewrite
from support.records import game_of

FIRST = "games-000000.parquet"
SCORED = {"at_limit": "score"}


def scored_game():
    """Blue wins. It is the game of the stored sample."""
    return game_of("d1-e5", "o3-m9", max_plies=2, **SCORED)


@pytest.mark.parametrize(
    ("players", "rules", "limit"),
    [(2, "star37", 18), (3, "play_on,star37", 33), (4, "pairs,star37", 44), (6, "pairs", 9)],
)
def test_a_folder_holds_the_scored_games_of_simulate(tmp_path, players, rules, limit):
    settings = {"players": players, "rules": rules, "max_plies": limit, "seed": 1, **SCORED}
    datasets.generate(tmp_path, 30, shard_size=20, **settings)
    result, games = sh.simulate(30, keep_moves=True, **settings), list(datasets.read(tmp_path))
    assert games == [result.game(index) for index in range(30)]
    assert result.scored.any()
    assert datasets.summarize(tmp_path) == sh.summarize(30, **settings)
    [examples] = datasets.read_arrays(tmp_path)
    paid = np.array([rewards(reference.Position.from_fen(each.position.fen())) for each in games])
    assert examples.outcome.tolist() == paid[examples.game, examples.turn].tolist()


def test_a_long_game_is_scored_only_at_its_end(tmp_path):
    datasets.generate(tmp_path, 1, 3, "random", 1, rules="play_on", max_plies=9000, **SCORED)
    [game], [examples] = datasets.read(tmp_path), datasets.read_arrays(tmp_path, 9000)
    paid = [1 - game.places.index(color) for color in game.start.colors]
    assert examples.outcome.tolist() == paid * 3000


def test_a_folder_is_completed_only_with_its_own_setting(tmp_path):
    datasets.generate(tmp_path, 2, max_plies=2, **SCORED)
    assert json.loads((tmp_path / "_dataset.json").read_text())["format"] == 2
    with pytest.raises(datasets.DatasetError, match="at_limit is score there and truncate here"):
        datasets.generate(tmp_path, 2, max_plies=2)


def test_every_shard_has_the_column_only_if_some_game_needs_it(tmp_path):
    unfinished, conceded = (
        game_of("c2-e8", max_plies=9, **SCORED),
        game_of(players=4, rules="pairs"),
    )
    conceded.concede("blue")
    games = [conceded, scored_game(), game_of("c2-e8", max_plies=1), unfinished]
    datasets.write(tmp_path / "mixed", games, shard_size=1)
    assert list(datasets.read(tmp_path / "mixed")) == games
    assert pq.read_table(tmp_path / "mixed")["at_limit"].to_pylist() == [None, "score"] * 2
    [examples] = datasets.read_arrays(tmp_path / "mixed")
    assert examples.outcome.tolist() == [-1, 1, 0, 0]
    datasets.write(tmp_path / "plain", games[::2], shard_size=1)
    assert "at_limit" not in pq.read_table(tmp_path / "plain").column_names


def test_the_stored_sample_opens():
    assert list(datasets.read(vectors.DATA / "formats/dataset-2-scored")) == [scored_game()]


@pytest.mark.parametrize("reader", [datasets.read, datasets.read_arrays])
@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"winner": "red"}, "given as red.* the moves give blue"),
        ({"winner": None, "termination": "truncated"}, "the moves give blue"),
        ({"at_limit": None}, "adjudication"),
        ({"max_plies": 3}, "adjudication"),
        ({"max_plies": None}, "needs a ply limit"),
        ({"at_limit": "draw"}, "not 'draw'"),
    ],
)
def test_a_wrong_result_is_refused(tmp_path, reader, change, cause):
    datasets.write(tmp_path, [scored_game()] * 3)
    rewrite(tmp_path / FIRST, 1, **change)
    with pytest.raises(datasets.DatasetError, match=f"game 1: .*{cause}"):
        list(reader(tmp_path))


def test_the_command_has_a_row_for_each_team_and_for_the_scored_games():
    agents = [f"--agent={agent}" for agent in ("greedy", "random", "greedy:noise=0.1", "random")]
    options = ["--players=4", "--rules=pairs", "--max-plies=80", "--at-limit=score", "--seed=1"]
    lines = cli.run("simulate", "10", *agents, *options).out.splitlines()
    assert [line.split("%")[0].split() for line in lines[2:5]] == [
        ["red+blue", "greedy", "+", "greedy:noise=0.1", "10", "100.00"],
        ["yellow+purple", "random", "0", "0.00"],
        ["scored", "10", "100.00"],
    ]
