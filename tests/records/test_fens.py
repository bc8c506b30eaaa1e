"""A list of FENs reads as games without moves, and serves as an opening book."""

import gzip

import pytest

import sternhalma as sh
from support.cli import run
from support.records import FILES, outcomes

BOOK = FILES / "fen-book.epd"
TEXT = BOOK.read_text()
POSITIONS = [sh.Position.from_fen(fen) for fen in TEXT.splitlines()]
GAMES = [sh.Game(start=position) for position in POSITIONS]


@pytest.mark.parametrize(
    "data",
    [
        TEXT,
        TEXT.lower().strip(),
        TEXT.replace("\n", " \r\n\r\n").encode("utf-16"),
        gzip.compress(TEXT.encode("utf-8-sig")),
        "My book\n# 1/2 done\n\n" + TEXT.replace("\n", " ;D1 14 # a note\n# the next\n"),
    ],
    ids=["clean", "lower case", "windows", "gzip", "comments"],
)
def test_ways_of_saving(data):
    assert outcomes(data) == GAMES


@pytest.mark.parametrize("bad", ["R/RR/RRR/RRRR/13/12/11 R", "a remark", "\udc81"])
def test_a_bad_line_costs_only_itself(bad):
    found = outcomes(f"{TEXT} {bad}\n{TEXT}".encode(errors="surrogateescape"))
    error = found.pop(3)
    assert (error.game, error.line, error.column, found) == (4, 4, 2, GAMES * 2)


def test_a_damaged_first_fen_is_not_taken_for_a_title():
    assert isinstance(outcomes(TEXT.replace("R1R", "R?R"))[0], sh.RecordError)


@pytest.mark.parametrize("book", [BOOK, POSITIONS, GAMES], ids=["file", "positions", "games"])
def test_a_match_plays_each_from_every_seat(book, tmp_path):
    out = tmp_path / "games.ccn"
    report = sh.match.run(["greedy", "random"], openings=book, max_plies=4, out=out)
    assert (report.openings, report.games) == (3, 6)
    assert [game.start for game in sh.records.read(out)][::2] == POSITIONS


@pytest.mark.parametrize("options", [[], ["--encoding", "cp1252"]])
def test_the_command_takes_it(options):
    match = "match", "greedy", "random", "--max-plies", 4, "--json"
    assert run(*match, "--openings", BOOK, *options).json()["openings"] == 3


def test_an_opening_is_played_as_often_as_it_is_listed():
    report = sh.match.run(["greedy", "random"], openings=GAMES[:1] * 20, max_plies=4)
    assert (report.openings, report.games) == (20, 40)
