"""The rules that every command and public writer keeps for its output."""

import io
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import sternhalma as sh
from support import cli

TINY = "camp1,diamond25"
PAIR = ["greedy", "greedy:noise=0.1"]
FILE_COMMANDS = [
    ["convert", "game.ccn"],
    ["show", "--svg"],
    ["replay", "game.ccn", "--svg"],
    ["replay", "game.ccn", "--ply=1", "--svg"],
    ["analyze", "--load=game.ccn", "--depth=1", "--out"],
    ["solve", f"--rules={TINY}", "--out"],
    ["play", "greedy", "greedy", "--max-plies=2", "--out"],
    ["match", *PAIR, "--games=2", "--out"],
]
CHECKPOINT = ["perft", 2, "--checkpoint"]
FOLDER_COMMANDS = [["simulate", 2, "--out"], ["convert", "game.ccn", "--to=parquet"]]
FILE_WRITERS = {
    "records": lambda path: sh.records.write(path, sh.Game()),
    "solution": lambda path: sh.solve(TINY).save(path),
    "match": lambda path: sh.match.run(PAIR, 2, out=path, force=True),
    "perft": lambda path: sh.perft.count(sh.Position.start(), 2, checkpoint=path),
}
FOLDER_WRITERS = {
    "write": lambda path: sh.datasets.write(path, sh.Game()),
    "generate": lambda path: sh.datasets.generate(path, 2),
}


@pytest.fixture(autouse=True)
def _folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "stdin", io.StringIO())
    Path("game.ccn").write_text("c2-e8 o3-m9 *\n")


def names():
    return sorted(path.name for path in Path().iterdir())


@pytest.mark.parametrize("command", FILE_COMMANDS, ids=str)
def test_an_existing_file_is_replaced_only_with_force(command):
    (out := Path("out.ccn")).write_text("precious")
    assert "out.ccn exists; --force replaces" in cli.run(*command, out).refusal()
    assert out.read_text() == "precious"
    assert cli.run(*command, out, "--force").status == 0
    assert b"precious" not in out.read_bytes()
    assert names() == ["game.ccn", "out.ccn"]


@pytest.mark.parametrize(
    "command",
    [
        ["play", "greedy", "greedy", "--max-plies=4", "--load=game.ccn", "--out"],
        ["analyze", "--depth=1", "--force", "--load=game.ccn", "--out"],
        ["convert", "--force", "game.ccn"],
    ],
    ids=str,
)
@pytest.mark.parametrize("text", ["c2-e8 *", sh.records.dumps(sh.Game(max_plies=9))])
def test_a_file_that_is_rewritten_keeps_its_titles(command, text):
    Path("game.ccn").write_text(f"Club night\n\nRound 2, by the window\n{text}")
    for target, comment in ("other.ccn", ""), ("game.ccn", "Club night Round 2, by the window"):
        assert cli.run(*command, target).status == 0
        assert [game.comment for game in sh.records.read(target)] == [comment]


def test_a_drawing_does_not_replace_a_shard_of_its_dataset():
    sh.datasets.generate("games", 2)
    assert "exists" in cli.run("replay", "games", "--svg", "games/games-000000.parquet").refusal()
    assert len(list(sh.datasets.read("games"))) == 2


@pytest.mark.parametrize("command", FILE_COMMANDS, ids=str)
def test_a_folder_is_not_replaced_even_with_force(command):
    Path("out.ccn").mkdir()
    assert "out.ccn" in cli.run(*command, "out.ccn", "--force").refusal()
    assert names() == ["game.ccn", "out.ccn"]


@pytest.mark.parametrize("command", [["match", *PAIR], ["play", "greedy", "greedy"]], ids=str)
def test_games_that_no_record_could_hold_are_refused_at_the_start(command):
    refusal = cli.run(*command, "--max-plies=300000", "--out=out.ccn").refusal()
    assert "at most 250,000 plies of a game; lower --max-plies" in refusal
    assert names() == ["game.ccn"]


def test_a_device_needs_no_force():
    assert cli.run("show", "--svg", os.devnull).status == 0


def test_a_file_that_appears_during_the_run_is_kept():
    def policy(batch):
        Path("out.ccn").write_text("precious")
        return batch.sample("greedy")

    with pytest.raises(sh.SetupError, match="exists"):
        sh.match.run([policy, "greedy"], 2, rules=TINY, out="out.ccn")
    assert Path("out.ccn").read_text() == "precious"


@pytest.mark.skipif(sys.platform == "win32", reason="Windows keeps an open file in place")
@pytest.mark.parametrize("how", ["replaced", "rewritten", "deleted"])
def test_a_match_stops_when_another_program_takes_its_file(how):
    def meddle(games, _):
        if games == 4 and how != "rewritten":
            Path("out.ccn").unlink()
        if games == 4 and how != "deleted":
            Path("out.ccn").write_text("precious")

    with pytest.raises((sh.SetupError, FileNotFoundError), match=r"out\.ccn"):
        sh.match.run(PAIR, 8, out="out.ccn", progress=meddle)
    assert how == "deleted" or Path("out.ccn").read_text() == "precious"


def assert_all_are_refused(path):
    for command in FILE_COMMANDS:
        assert "another run is writing" in cli.run(*command, path, "--force").refusal()
    assert "another run is writing" in cli.run(*FILE_COMMANDS[-1], path, "--resume").refusal()
    with ThreadPoolExecutor(1) as other_thread:
        for name in "records", "solution", "match":
            with pytest.raises(sh.SetupError, match="another run is writing"):
                other_thread.submit(FILE_WRITERS[name], path).result()


def test_nothing_else_writes_to_the_file_of_a_running_match():
    Path("link.ccn").symlink_to("out.ccn")
    paths = ["out.ccn", Path("out.ccn").absolute(), "link.ccn"]
    sh.match.run(PAIR, 6, out="out.ccn", progress=lambda *_: assert_all_are_refused(paths.pop()))
    assert not paths
    assert len(list(sh.records.read("out.ccn"))) == 6


def test_nothing_else_writes_to_a_record_that_is_being_written():
    def games():
        assert_all_are_refused("out.ccn")
        yield sh.Game()

    assert sh.records.write("out.ccn", games()) == 1


def test_a_second_count_on_a_checkpoint_is_refused():
    seconds = []

    def again(done, total):
        if not done:
            seconds.append(cli.run(*CHECKPOINT, "count.json"))

    assert sh.perft.count(sh.Position.start(), 2, checkpoint="count.json", progress=again) == 196
    assert "another run is writing" in seconds[0].refusal()


def test_a_game_in_another_process_holds_its_file_until_it_is_killed():
    command, pipe = ["play", "--load=game.ccn", "--out=game.ccn"], subprocess.PIPE
    with subprocess.Popen([*cli.COMMAND, *command], stdin=pipe, stdout=pipe) as first:
        while b"to move" not in (line := first.stdout.readline()):
            assert line
        assert "another run is writing" in cli.run(*command).refusal()
        first.kill()
    assert cli.run(*command).status == 0
    assert names() == ["game.ccn"]


@pytest.mark.parametrize("command", [*FILE_COMMANDS, CHECKPOINT, *FOLDER_COMMANDS], ids=str)
def test_a_command_refuses_a_url(command):
    assert "s3://... is a URL" in cli.run(*command, "s3://bucket/games.ccn").refusal()
    assert names() == ["game.ccn"]


@pytest.mark.parametrize("writer", FILE_WRITERS | FOLDER_WRITERS)
@pytest.mark.parametrize(
    ("target", "cause"),
    [
        ("gs://bucket/a.ccn", "is a URL"),
        (Path("hf://datasets/a.ccn"), "is a URL"),
        ("simplecache::s3://bucket/a.ccn", "is a URL"),
        ("~/a.ccn", "no shell has expanded"),
    ],
)
def test_a_writer_refuses_what_is_not_a_local_path(writer, target, cause):
    with pytest.raises(sh.SetupError, match=cause):
        (FILE_WRITERS | FOLDER_WRITERS)[writer](target)
    assert names() == ["game.ccn"]


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such names")
@pytest.mark.parametrize("name", ["run:12:30.ccn", "~a.ccn", "é" * 125 + ".ccn"])
def test_an_odd_local_name_is_written(name):
    assert cli.run("convert", "game.ccn", name).status == 0
    assert names() == sorted(["game.ccn", name])


def test_a_dataset_whose_manifest_does_not_fit_leaves_nothing(monkeypatch):
    def fsync(descriptor):
        if any(Path().rglob("*_dataset.json*")):
            raise OSError(28, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", fsync)
        for command in FOLDER_COMMANDS:
            assert "No space" in cli.run(*command, "new/games").refusal()
            assert names() == ["game.ccn"]
    assert sh.datasets.write("new/games", sh.Game()) == 1


def test_a_dataset_that_cannot_be_moved_into_place_leaves_nothing(monkeypatch):
    def rename(source, target):
        if target.name == "_dataset.json":
            raise OSError(28, "No space left on device")
        shutil.move(source, target)

    monkeypatch.setattr(Path, "rename", rename)
    with pytest.raises(OSError, match="No space"):
        sh.datasets.write("games", [sh.Game()] * 3, shard_size=1)
    assert names() == ["game.ccn"]
