"""No text from a file, a file's name or an engine can steer the terminal."""

import io
import shlex
import sys

import pytest

from sternhalma import records
from support.cli import run
from support.datasets import rewrite
from support.records import game_of

ESCAPES = "\x1b[2J\x9b\x07\u202e"
ENGINE = f"""
import sys
text = {ESCAPES!a}
sys.stdout.reconfigure(encoding="utf-8")
answers = {{"ugi": f"id name {{text}}\\nugiok", "isready": "readyok", "go": f"bestmove {{text}}"}}
for line in sys.stdin:
    print(answers.get(line.split()[0], ""), flush=True)
"""


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "stdin", io.StringIO(f"{ESCAPES}\nhistory\nundo\nsave\n"))
    tags = {"Red": ESCAPES, "RedSeat": f"human:{ESCAPES}", "BlueSeat": "human", "A\x9b": "b"}
    records.write(f"{ESCAPES}.ccn", game_of(("c2-e8", ESCAPES), tags=tags, comment=ESCAPES))
    (tmp_path / f"{ESCAPES}bad.ccn").write_text(f"c2-e8 {ESCAPES} *", "utf-8")
    (tmp_path / "engine.py").write_text(ENGINE)


def assert_escaped(*arguments):
    _, out, err = run(*arguments)
    assert "2J" in out + err
    assert all(line.isprintable() for line in (out + err).split("\n")), out + err


@pytest.mark.parametrize(
    "command",
    [
        "check @bad.ccn",
        "check @bad.ccn --json",
        "check @missing.ccn",
        "check @.ccn --encoding @",
        "convert @.ccn @.jsonl",
        "convert @.ccn @.pgn",
        "convert @bad.ccn a.ccn",
        "convert @bad.ccn a.ccn --skip-invalid",
        "replay @.ccn",
        "replay @.ccn --json",
        "replay @.ccn --svg @.svg",
        "replay @.ccn --game 2",
        "analyze --load @bad.ccn",
        "play --load @.ccn",
        "play --out @.ccn",
        "match greedy @",
        "match greedy ugi:@",
        "match greedy greedy --openings @bad.ccn",
        "simulate 1 --agent @",
        "simulate 1 --out @",
        "play human human --out @new.ccn",
        "show @",
        "show --fen @",
        "show --@",
        "@",
    ],
)
def test_names_tags_comments_and_errors(command):
    assert_escaped(*(word.replace("@", ESCAPES) for word in command.split()))


@pytest.mark.parametrize("command", ["check set", "convert set a.ccn", "replay set"])
@pytest.mark.parametrize("column", ["fen", "termination"])
def test_text_in_a_shard(command, column, tmp_path):
    run("convert", f"{ESCAPES}.ccn", "set")
    rewrite(next(tmp_path.glob("set/*.parquet")), 0, **{column: ESCAPES})
    assert_escaped(*command.split())


def test_what_an_engine_says():
    engine = f"ugi:{shlex.quote(sys.executable)} engine.py"
    assert_escaped("match", "greedy", engine, "--games", 2, "--verbose")
