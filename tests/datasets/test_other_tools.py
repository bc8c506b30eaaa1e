"""Datasets in pandas, polars and DuckDB, and the shards that those have written back."""

import shutil

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from sternhalma import datasets
from support.datasets import varied_games

SHARD = "games-000000.parquet"
REWRITERS = {
    "pandas": lambda old, new: pd.read_parquet(old).to_parquet(new),
    "pandas with an index": lambda old, new: (
        pd.read_parquet(old).set_index("game").to_parquet(new, index=True)
    ),
    "pandas with categories": lambda old, new: (
        pd.read_parquet(old).astype({"fen": "category", "winner": "category"}).to_parquet(new)
    ),
    "pandas with Arrow types": lambda old, new: pd.read_parquet(
        old, dtype_backend="pyarrow"
    ).to_parquet(new),
    "polars": lambda old, new: pl.read_parquet(old).write_parquet(new),
    "polars with another column": lambda old, new: (
        pl.read_parquet(old).select(pl.lit(0.5).alias("weight"), pl.all()).write_parquet(new)
    ),
    "duckdb": lambda old, new: duckdb.read_parquet(str(old)).write_parquet(str(new)),
}


@pytest.fixture
def folder(tmp_path):
    datasets.generate(tmp_path / "games", 6, seed=1, max_plies=113, shard_size=4)
    return tmp_path / "games"


def rewritten(folder, rewrite):
    twin = shutil.copytree(folder, folder.with_name("twin"))
    rewrite(folder / SHARD, twin / SHARD)
    return twin


@pytest.mark.parametrize("tool", REWRITERS)
def test_simulated_games_survive(folder, tool):
    twin = rewritten(folder, REWRITERS[tool])
    assert list(datasets.read(twin)) == list(datasets.read(folder))
    assert datasets.summarize(twin) == datasets.summarize(folder)
    [ours], [theirs] = datasets.read_arrays(folder), datasets.read_arrays(twin)
    np.testing.assert_equal(vars(theirs), vars(ours))
    assert datasets.generate(twin, 6, max_plies=113, shard_size=4).games == 0


@pytest.mark.parametrize("tool", REWRITERS)
def test_written_games_survive(tmp_path, tool):
    games = varied_games()
    if tool.startswith("pandas") and "Arrow" not in tool:
        # With its own types, pandas refuses to write the comments of plies.
        for game in games:
            for index in range(len(game.history)):
                game.annotate("", index)
    datasets.write(tmp_path / "games", games)
    assert list(datasets.read(rewritten(tmp_path / "games", REWRITERS[tool]))) == games


def test_maps_may_be_lists_of_structs(tmp_path):
    datasets.write(tmp_path, game := varied_games()[0])
    table = pq.read_table(tmp_path / SHARD)
    tags = pa.array([[{"key": name, "value": value} for name, value in game.tags.items()]])
    pq.write_table(table.drop_columns("tags").append_column("tags", tags), tmp_path / SHARD)
    assert list(datasets.read(tmp_path)) == [game]


def test_rows_may_be_reordered_and_a_selection_reads_alone(folder):
    games, frame = list(datasets.read(folder)), pl.read_parquet(folder / SHARD)
    frame[[3, 2, 1, 0]].write_parquet(folder / SHARD)
    assert list(datasets.read(folder)) == games[3::-1] + games[4:]
    frame[1:3].write_parquet(folder / SHARD)
    assert list(datasets.read(folder / SHARD)) == games[1:3]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda frame: frame.drop("moves", "tags"), "it lacks moves, tags"),
        (lambda frame: frame.cast({"plies": pl.String}), "plies is 'large_string', not int32"),
        (lambda frame: frame.with_columns(pl.col("moves").bin.encode("hex")), "moves is"),
        (lambda frame: frame.with_columns(plies=pl.col("plies") + 0.5), "plies cannot be int32"),
        (lambda frame: frame.with_columns(fen=None), "fen is null in some rows"),
        (lambda frame: frame.with_columns(tags=pl.lit(["ab"])), "'ab' is not a key and a value"),
        (lambda frame: frame.head(3), "does not hold games 0 to 3: it has 3 rows"),
        (lambda frame: frame[[0, 1, 1, 3]], "its column game has other numbers"),
    ],
)
def test_what_is_wrong_is_named(folder, change, message):
    change(pl.read_parquet(folder / SHARD)).write_parquet(folder / SHARD)
    with pytest.raises(datasets.DatasetError, match=f"{SHARD}.*{message}"):
        list(datasets.read(folder))
