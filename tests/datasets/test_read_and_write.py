"""Games into a folder and out again, and folders that have been damaged."""

import json
import random
import shutil
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import sternhalma as sh
from sternhalma import datasets
from support.datasets import TWO_ROUTES, contents, rewrite, varied_games
from support.records import clean_game, game_of, played

SAMPLE = Path(__file__).parents[1] / "data" / "formats" / "dataset-1"
FIRST, SECOND = "games-000000.parquet", "games-000001.parquet"


@pytest.fixture
def folder(tmp_path):
    datasets.generate(tmp_path / "games", 6, seed=1, max_plies=10, shard_size=3)
    return tmp_path / "games"


@pytest.fixture(params=[datasets.read, datasets.read_arrays])
def refusal(request):
    def read_all(source):
        with pytest.raises(datasets.DatasetError) as caught:
            list(request.param(source))
        return str(caught.value)

    return read_all


@pytest.mark.parametrize("shard_size", [1, 3, 100])
def test_nothing_in_a_game_is_lost(tmp_path, shard_size):
    games = varied_games()
    assert games[1].history[0].path != TWO_ROUTES.path("i3-i5")
    games += [played(seed, 60, players=players) for seed, players in enumerate([2, 3, 4, 6])]
    games += [played(1, 40, rules="finish_chains,long_jumps")]
    assert datasets.write(tmp_path / "new", iter(games), shard_size=shard_size) == len(games)
    found = list(datasets.read(str(tmp_path / "new")))
    assert found == games
    assert [game.conceded_by for game in found] == [game.conceded_by for game in games]
    assert list(found[0].tags) == list(games[0].tags)
    assert not [name for name in contents(tmp_path / "new") if name.startswith(".")]


def test_no_games_are_a_dataset_too(tmp_path):
    assert datasets.write(tmp_path, []) == 0
    assert [*datasets.read(tmp_path), *datasets.read_arrays(tmp_path)] == []


def test_format_2_says_who_conceded():
    games = list(datasets.read(SAMPLE.with_name("dataset-2")))
    assert games == varied_games()
    assert [game.conceded_by for game in games[4:7]] == [None, "red", "green"]
    assert [game.conceded_by for game in datasets.read(SAMPLE / "written")][5:7] == ["red", None]


@pytest.mark.parametrize(
    ("row", "color", "cause"),
    [(0, "red", "does not end so"), (5, "blue", "the winner is given"), (5, "green", "not in")],
)
def test_a_concession_that_cannot_be_is_refused(tmp_path, row, color, cause):
    datasets.write(tmp_path, varied_games())
    rewrite(tmp_path / FIRST, row, conceded_by=color)
    with pytest.raises(datasets.DatasetError, match=f"game {row}: .*{cause}"):
        list(datasets.read(tmp_path))


def test_format_1_still_opens():
    assert list(datasets.read(SAMPLE / "written")) == varied_games()
    games = list(datasets.read(SAMPLE / "simulated"))
    assert [(len(game.history), game.winner, game.termination) for game in games] == [
        (113, "red", "finished"),
        (113, "red", "finished"),
        (102, "blue", "finished"),
    ]
    rows = sum(len(batch) for batch in datasets.read_arrays(SAMPLE / "simulated"))
    assert rows == sum(len(game.history) for game in games)


def test_one_shard_reads_alone_even_in_an_incomplete_folder(folder):
    games = list(datasets.read(folder))
    (folder / FIRST).unlink()
    assert list(datasets.read(folder / SECOND)) == games[3:]


def failing_stream():
    yield from [clean_game()] * 3
    raise sh.RecordError("broken", 4, 1, 1)


@pytest.mark.parametrize(
    ("games", "message"),
    [
        (failing_stream, "broken"),
        (lambda: [clean_game(), clean_game(), "c2-e8"], "game 2 is 'c2-e8', not a Game"),
        (lambda: [game_of(tags={"Round": 1})], "must be text, not 1"),
        (lambda: [game_of(comment="\udc80")], "must be text"),
        (lambda: None, "a Game or an iterable"),
    ],
)
def test_a_failed_write_leaves_nothing(tmp_path, games, message):
    for target in tmp_path / "new", tmp_path:
        with pytest.raises(sh.SternhalmaError, match=message):
            datasets.write(target, games(), shard_size=1)
        assert contents(tmp_path) == {}


def test_writing_never_replaces_a_dataset(folder):
    before = contents(folder)
    with pytest.raises(datasets.DatasetError, match="already holds a dataset"):
        datasets.write(folder, datasets.read(folder))
    assert contents(folder) == before


def test_what_is_not_a_dataset_is_named(tmp_path, refusal):
    pq.write_table(pa.table({"x": [1]}), tmp_path / "other.parquet")
    (tmp_path / "games.ccn").write_text("1. c2-e8 *")
    assert "it has no _dataset.json" in refusal(tmp_path)
    assert "is Parquet, but not a shard" in refusal(tmp_path / "other.parquet")
    assert "games.ccn is damaged, or is not a shard" in refusal(tmp_path / "games.ccn")
    with pytest.raises(FileNotFoundError):
        datasets.read(tmp_path / "absent")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format": 3, "games": "anything"}, "format 3, and this release reads up to format 2"),
        ({"games": 7}, "lacks 1 of its 3 shards"),
        ({"games": 5}, "does not hold games 3 to 4"),
        ({"games": 3}, "games-000001.parquet does not belong"),
        ({"games": 10**18}, "is damaged: games"),
        ({"shard_size": None}, "is damaged: shard_size"),
        ({"simulation": []}, "is damaged: simulation"),
        ({"simulation": None}, "other settings"),
    ],
)
def test_a_changed_manifest(folder, refusal, change, message):
    manifest = folder / "_dataset.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | change))
    assert message in refusal(folder)


@pytest.mark.parametrize("text", ["", "{", "[]", "{}", "null", "[" * 50_000, " " * 70_000], ids=len)
def test_a_broken_manifest(folder, refusal, text):
    (folder / "_dataset.json").write_text(text)
    assert "_dataset.json is damaged" in refusal(folder)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_manifest_saved_by_a_windows_editor(folder, encoding):
    manifest = folder / "_dataset.json"
    manifest.write_text(manifest.read_text(), encoding, newline="\r\n")
    assert len(list(datasets.read(folder))) == 6


def test_a_shard_from_elsewhere_is_noticed(folder, tmp_path, refusal):
    shutil.copy(folder / FIRST, folder / SECOND)
    assert f"{SECOND} does not hold games 3 to 5" in refusal(folder)
    datasets.generate(tmp_path / "other", 6, seed=2, max_plies=10, shard_size=3)
    shutil.copy(tmp_path / "other" / SECOND, folder)
    assert f"{SECOND} was made with other settings" in refusal(folder)


def test_a_shard_of_a_later_format_or_with_other_columns(folder, refusal):
    table = pq.read_table(folder / FIRST)
    pq.write_table(table.drop_columns("moves"), folder / FIRST)
    assert "does not have the columns" in refusal(folder)
    pq.write_table(table.replace_schema_metadata({"sternhalma": '{"format": 3}'}), folder / FIRST)
    assert "upgrade Sternhalma" in refusal(folder / FIRST)


def test_no_damaged_byte_gives_other_games(folder):
    games, whole = list(datasets.read(folder)), (folder / SECOND).read_bytes()
    refused = 0
    for place in random.Random(1).sample(range(len(whole)), 300):
        (folder / SECOND).write_bytes(
            whole[:place] + bytes([whole[place] ^ 1]) + whole[place + 1 :]
        )
        try:
            assert list(datasets.read(folder)) == games
        except datasets.DatasetError:
            refused += 1
    assert refused > 50


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"moves": bytes([0, 60] * 10)}, "a1-i5"),
        ({"moves": bytes([200, 255] * 10)}, "200"),
        ({"moves": b"\x04"}, "10 plies are stated, but moves has 1 bytes"),
        ({"fen": "nonsense"}, "FEN"),
        ({"winner": "green"}, "green"),
    ],
)
def test_a_wrong_game_is_named(folder, refusal, values, message):
    rewrite(folder / SECOND, 1, **values)
    assert f"{SECOND}, game 4: " in refusal(folder)
    assert message in refusal(folder)


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"termination": "finished"}, "the moves give None and None"),
        ({"termination": "resignation"}, "the winner is given as None"),
        ({"paths": []}, "its paths and its moves disagree"),
        ({"paths": [bytes([4, 60, 17])]}, "c2-i5-e8"),
        ({"comments": [(4, "late")]}, "ply 4, which was not played"),
        ({"max_plies": 2}, "the game is over"),
    ],
)
def test_a_game_that_contradicts_itself(tmp_path, values, message):
    datasets.write(tmp_path, [clean_game()])
    rewrite(tmp_path / FIRST, 0, **values)
    with pytest.raises(datasets.DatasetError, match=message):
        list(datasets.read(tmp_path))


def test_one_game_is_written_as_records_write_it(tmp_path):
    assert datasets.write(tmp_path, clean_game()) == 1
    assert list(datasets.read(tmp_path)) == [clean_game()]
