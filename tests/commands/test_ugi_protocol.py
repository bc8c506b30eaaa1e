"""The lines of the Universal Game Interface."""

import io

import pytest

import sternhalma as sh
from sternhalma.ugi._protocol import (
    MAX_LINE_LENGTH,
    Go,
    Query,
    SetOption,
    SetPosition,
    Signal,
    parse,
    read_lines,
)


@pytest.mark.parametrize(
    ("line", "command"),
    [
        ("go", Go()),
        ("go infinite", Go(infinite=True)),
        ("go depth 4 nodes 100 movetime 5", Go(depth=4, nodes=100, movetime=5)),
        ("go p1time 9 p2time 8 p1inc 1 p2inc 0", Go(times={1: 9, 2: 8}, increments={1: 1, 2: 0})),
        ("position startpos", SetPosition(None, ())),
        ("position startpos moves c2-e8 pass", SetPosition(None, ("c2-e8", "pass"))),
        ("position fen R/B R anti_block moves a1-b1", SetPosition("R/B R anti_block", ("a1-b1",))),
        ("setoption name Move Overhead value 1 2", SetOption("Move Overhead", "1 2")),
    ],
)
def test_lines_are_read_and_written(line, command):
    assert parse(line) == command
    assert str(command) == line


@pytest.mark.parametrize(
    ("line", "command"),
    [
        (" \t\r\n", None),
        ("  IsReady \r\n", Signal("isready")),
        ("query\tP1Turn", Query("p1turn")),
        ("position startpos moves", SetPosition(None, ())),
        ("go p1time -20", Go(times={1: 0})),
    ],
)
def test_untidy_lines_are_read(line, command):
    assert parse(line) == command


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("uci", "not a command"),
        ("stop now", "takes no argument"),
        ("go depth", "depth needs a whole number"),
        ("go depth 1.5", "depth needs a whole number"),
        ("go depth ²", "depth needs a whole number"),
        ("go nodes " + "9" * 5000, "up to 18 digits"),
        ("go movetime -1", "negative"),
        ("go wtime 5", "p1time"),
        ("go p7time 5", "not a limit"),
        ("position", "expected"),
        ("position fen moves a1-b1", "expected"),
        ("position startpos c2-e8", "expected"),
        ("query", "not a query"),
        ("setoption hash 5", "expected"),
    ],
    ids=lambda text: text[:30],
)
def test_malformed_lines_name_their_fault(line, cause):
    with pytest.raises(sh.NotationError, match=cause):
        parse(line)


@pytest.mark.parametrize("start", [b"", b"\xef\xbb\xbf"])
@pytest.mark.parametrize("filler", [b" ", "é".encode()])
def test_a_line_past_the_limit_is_refused_whole(start, filler):
    stream = io.BytesIO(start + b"quit" + filler * 3 * MAX_LINE_LENGTH + b"quit\nisready")
    long, after = read_lines(stream)
    with pytest.raises(sh.NotationError, match="longer than"):
        parse(long)
    assert parse(after) == Signal("isready")


def test_a_byte_order_mark_is_skipped():
    [line] = read_lines(io.BytesIO(b"\xef\xbb\xbfugi\r\n"))
    assert parse(line) == Signal("ugi")
