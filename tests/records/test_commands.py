"""`check`, `convert` and `replay`."""

import io
import json
import os
import pty
import select
import subprocess
import sys
import termios
import time
from contextlib import redirect_stderr, redirect_stdout
from itertools import pairwise
from pathlib import Path
from types import SimpleNamespace
from xml.etree import ElementTree

import pytest

import sternhalma as sh
from sternhalma import _cli, records
from sternhalma._drawing import svg
from support.cli import COMMAND, run
from support.records import CLEAN, clean_game, game_of, played

SVG = "{http://www.w3.org/2000/svg}"


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "good.ccn").write_text(CLEAN)
    bad = [CLEAN.replace("o3-m9", "o3-m8"), CLEAN, CLEAN.replace("m7 *", "m7 1-0")]
    (tmp_path / "bad.ccn").write_text("".join(bad))


def test_check_lists_each_bad_game_on_one_line():
    assert run("check", "good.ccn") == (0, "1 valid game, 0 invalid\n", "")
    status, out, _ = run("check", "bad.ccn", "good.ccn")
    first, second, summary = out.splitlines()
    assert first.startswith("bad.ccn: game 1, line 6, column 10: o3-m8 is illegal")
    assert second.startswith("bad.ccn: game 3, line 18, column 52: '1-0' is a chess result")
    assert (status, summary) == (1, "2 valid games, 2 invalid")


def test_check_as_json():
    status, out, _ = run("check", "bad.ccn", "--json")
    report = json.loads(out)
    assert (status, report["valid"], report["invalid"], report["plies"]) == (1, 1, 2, 4)
    error = report["errors"][0]
    assert [error[key] for key in ("file", "game", "line", "column")] == ["bad.ccn", 1, 6, 10]


def test_convert_loses_nothing_on_a_tour_of_the_formats():
    games = list(records.read(Path(__file__).parents[1] / "data/formats/record-1.ccn"))
    games.append(played(3, 100, players=4))
    records.write("a.ccn", games)
    for source, target in pairwise(["a.ccn", "b.jsonl.gz", "dataset", "c.jsonl", "d.ccn.gz"]):
        assert run("convert", source, target) == (0, f"wrote 7 games to {target}\n", "")
    assert list(records.read("d.ccn.gz")) == games
    assert run("check", "dataset", "--json").json()["valid"] == 7
    assert run("replay", "dataset", "--game", 3, "--json").json()["termination"] == "truncated"


def test_check_reports_a_damaged_dataset(tmp_path):
    run("convert", "good.ccn", "dataset")
    [shard] = tmp_path.glob("dataset/*.parquet")
    shard.write_bytes(shard.read_bytes()[:-20])
    status, out, _ = run("check", "dataset")
    assert (status, shard.name in out) == (1, True)
    assert shard.name in run("convert", "dataset", "out.ccn", "--skip-invalid").refusal()


def test_convert_stops_at_a_bad_game_unless_told_to_skip(tmp_path):
    assert "bad.ccn: game 1, line 6" in run("convert", "bad.ccn", "good.ccn", "--force").refusal()
    assert (tmp_path / "good.ccn").read_text() == CLEAN
    outcome = run("convert", "bad.ccn", "good.ccn", "all.ccn", "--skip-invalid", "--json")
    assert outcome.json() == {"games": 2, "skipped": 2, "target": "all.ccn"}
    assert outcome.err.count("skipped bad.ccn: game") == 2


def test_convert_in_a_pipe():
    command = [*COMMAND, "convert", "-", "-", "--to", "jsonl"]
    out = subprocess.check_output(command, input=CLEAN.encode("utf-16"), timeout=60)
    assert out.decode() == records.dumps(clean_game(), format="jsonl")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("check good.ccn missing.ccn", "missing.ccn: No such file"),
        ("convert missing.ccn a.ccn", "missing.ccn: No such file"),
        ("convert good.ccn a.pgn", "does not say which format"),
        ("convert good.ccn no/a.ccn", "no/a.ccn: No such file"),
        ("convert good.ccn - --to parquet", "standard output"),
        ("replay good.ccn --game 2", "it holds 1 game"),
        ("replay bad.ccn --game 3", "game 3, line 18"),
        ("replay good.ccn --ply 5", "from 0 to 4"),
        ("replay good.ccn --svg a.svg --seconds nan", "--seconds"),
        ("replay good.ccn --svg a.svg --size 0", "size"),
        ("replay good.ccn --svg good.ccn", "would overwrite"),
    ],
)
def test_mistakes(arguments, cause, tmp_path):
    assert cause in run(*arguments.split()).refusal()
    assert sorted(path.name for path in tmp_path.iterdir()) == ["bad.ccn", "good.ccn"]


def test_replay_prints_every_position_or_one():
    out = run("replay", "bad.ccn", "--game", 2).out
    assert all(str(position) in out for position in clean_game().positions)
    assert "Red: Ada" in out
    assert "ply 3 of 4: 2. red c1-e7 {builds a ladder}" in out
    [last] = run("replay", "good.ccn", "--ply", -1, "--json").json()["positions"]
    assert (last["ply"], last["move"], last["fen"]) == (4, "q1-o3-m7", clean_game().position.fen())


def test_replay_steps_by_key_on_a_terminal():
    terminal, other_end = pty.openpty()
    command = [*COMMAND, "replay", "good.ccn"]
    with subprocess.Popen(command, stdin=other_end, stdout=other_end) as process:
        try:
            for key, ply in [("p", 0), ("n", 0), ("\x1b[C", 1), ("G", 2), ("\x1b[D", 4), ("q", 3)]:
                screen = b""
                while b"q: quit" not in screen:
                    assert select.select([terminal], [], [], 60)[0]
                    screen += os.read(terminal, 65536)
                assert f"ply {ply} of 4".encode() in screen
                # Keys typed before the terminal leaves line mode are discarded.
                while termios.tcgetattr(other_end)[3] & termios.ICANON and process.poll() is None:
                    time.sleep(0.01)
                os.write(terminal, key.encode())
            assert process.wait(60) == 0
        finally:
            process.kill()
            os.close(terminal)
            os.close(other_end)


def test_text_from_the_file_stays_text():
    hostile = "</title><script>&\x1b[2J\0"
    records.write("a.ccn", game_of(("c2-e8", hostile), tags={"Red": hostile}))
    out = run("replay", "a.ccn").out
    assert "Red: </title><script>&" in out
    assert "\x1b" not in out
    run("replay", "a.ccn", "--svg", "a.svg")
    title = ElementTree.parse("a.svg").find(f"{SVG}title").text
    assert title == "Chinese Checkers, </title><script>&[2J against blue"


def test_one_position_as_svg(tmp_path):
    assert run("replay", "good.ccn", "--ply", 4, "--svg", "a.svg").status == 0
    assert (tmp_path / "a.svg").read_text() == clean_game().svg()


def test_the_animation_moves_each_piece_along_the_path_played():
    game = played(5, 60, players=3)
    records.write("a.ccn", game)
    run("replay", "a.ccn", "--svg", "a.svg", "--seconds", 2)
    holes = {"{} {}".format(*svg.point(hole)): hole for hole in sh.board.HOLES}
    paths = [[] for _ in game.history]
    for motion in ElementTree.parse("a.svg").iter(f"{SVG}animateTransform"):
        assert motion.get("dur") == "130.000s"
        times = [float(time) for time in motion.get("keyTimes").split(";")]
        assert (times[0], times[-1], times) == (0, 1, sorted(times))
        for at, place in list(zip(times, motion.get("values").split(";"), strict=True))[1:-1]:
            paths[int(at * 65 + 0.001) - 1].append(holes[place])
    assert list(map(tuple, paths)) == [ply.path for ply in game.history]


@pytest.mark.parametrize("command", ["check -", "check - --json", "convert - a.ccn --skip-invalid"])
def test_each_error_is_printed_before_more_is_read(command, monkeypatch):
    printed, seen = io.StringIO(), []

    def read(size):
        seen.append(printed.getvalue().count("is illegal"))
        return b"1. c2-e9 o3-m9 2. c1-e7 *\n" * (len(seen) < 5)

    monkeypatch.setattr(sys, "stdin", SimpleNamespace(buffer=SimpleNamespace(read=read)))
    with redirect_stdout(printed), redirect_stderr(printed):
        _cli.run(command.split())
    assert seen == [0, 1, 2, 3, 4]


def test_check_as_json_without_errors():
    report = {"valid": 1, "invalid": 0, "plies": 4, "errors": []}
    assert run("check", "good.ccn", "--json").json() == report
