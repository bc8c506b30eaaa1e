"""Files as people type and save them give the same games as clean ones."""

import gzip
import io
import json
import re

import pytest

import sternhalma as sh
from sternhalma import records
from support.records import (
    CLEAN,
    MOVES,
    NEARLY_WON,
    WINNING_MOVE,
    clean_game,
    game_of,
    outcomes,
    played,
    refusal,
)


class Trickle(io.RawIOBase):
    """A pipe that hands over a byte at a time, so that every boundary is tried."""

    def __init__(self, data):
        self.data = io.BytesIO(data)

    def read(self, size):
        return self.data.read(1)


@pytest.mark.parametrize("format", ["ccn", "jsonl"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("mark", "encoding"),
    [(mark, f"utf-{kind}") for mark in ("", "\ufeff") for kind in ("8", "16le", "16be", "32le")],
)
def test_encodings_and_line_ends(format, line_end, mark, encoding):
    games = [clean_game(tags={"Red": "Zoë – „Spaß“ €…"})] * 2
    text = mark + records.dumps(games, format=format).replace("\n", line_end)
    data = text.encode(encoding)
    assert records.loads(text) == outcomes(data) == outcomes(gzip.compress(data)) == games
    assert list(records.read(Trickle(data))) == games


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_lines_are_counted_alike(line_end):
    data = CLEAN.replace("o3-m9", "o3-m8").replace("\n", line_end).encode()
    with pytest.raises(sh.RecordError, match="game 1, line 6, column 10"):
        list(records.read(Trickle(data)))


def test_files_that_were_joined():
    game = clean_game(tags={"Red": "Zoë"})
    text = records.dumps(game)
    parts = [text.encode() + b"\x1a", text.encode("utf-8-sig"), text.encode()]
    assert outcomes(b"".join(parts)) == [game] * 3
    assert outcomes(b"".join(map(gzip.compress, parts))) == [game] * 3


TYPED = {
    "upper case": lambda text: re.sub(r"(?!a ladder)\b[a-q]\d|Format|Result", upper, text),
    "lower case": lambda text: text.replace("Format", "format").replace("Players", "players"),
    "tabs": lambda text: re.sub(r' (?=[\w"{*]\d|["{*]|\d)', "\t", text),
    "non-breaking spaces": lambda text: re.sub(r' (?=[\w"{*]\d|["{*]|\d)', "\xa0", text),
    "blank lines": lambda text: text.replace("\n", "\n \n\n").replace(" 2.", "\n\n2."),
    "no blank lines": lambda text: text.replace("\n\n", "\n"),
    "one line": lambda text: text.replace("\n", " "),
    "indented": lambda text: "  " + text.replace("\n", " \n  "),
    "no numbers": lambda text: re.sub(r"\d\. ", "", text),
    "tight numbers": lambda text: text.replace(". ", "."),
    "bracket numbers": lambda text: text.replace(". ", ") "),
    "numbered plies": lambda text: text.replace("2. ", "3. ").replace(" o3-m9", " 2. o3-m9"),
    "repeated number": lambda text: text.replace("} ", "} 2... "),
    "commas": lambda text: re.sub(r"(?<=[a-q]\d) ", ", ", text),
    "tight commas": lambda text: text.replace("e8 ", "e8,"),
    "tight comments": lambda text: text.replace(" {", "{").replace("} ", "}"),
    "hole numbers": lambda text: text.replace("c2-e8", "4-17").replace("o3-m9", "117 - 106"),
    "endpoints": lambda text: text.replace("q1-o3-m7", "q1-m7"),
    "curly quotes": lambda text: re.sub(r'"(.*)"', r"“\1”", text),
    "roomy tags": lambda text: text.replace("[", "[ ").replace("]", " ]"),
    "two comments": lambda text: text.replace("builds a", "builds} {a"),
    "only a name tag": lambda text: re.sub(r"\[[FP].*|\[Result.*|\*", "", text),
}


def upper(match):
    return match[0].upper()


@pytest.mark.parametrize("name", TYPED)
def test_ways_of_typing(name):
    text = TYPED[name](CLEAN)
    assert text != CLEAN
    assert records.loads(text * 2) == [clean_game()] * 2


@pytest.mark.parametrize("separator", ["–", ":", "x", "X", ">", "->", "→", "-"])
@pytest.mark.parametrize("space", ["", " ", "\xa0"])
def test_every_separator(separator, space):
    assert records.loads(CLEAN.replace("-", space + separator + space)) == [clean_game()]


@pytest.mark.parametrize(
    "title",
    [
        "Club night",
        "2026-05-01",
        "10:30 session",
        "1. Round of the cup",
        "1. Liga",
        "Game 1: the c2-e8 opening",
        "Red vs Blue",
        '*** Ada\'s "best" games [draft] ***',
        "# Games\n=======\n\n; exported by hand",
    ],
)
def test_a_title_above_the_tags(title):
    assert records.loads(f"{title}\n{CLEAN}\n{title}\n\n{CLEAN}") == [clean_game()] * 2


def test_titles_can_be_kept_as_the_comment():
    [game] = records.read(io.StringIO(f"Club night\nRound one\n{CLEAN}"), keep_titles=True)
    assert game == clean_game(comment="Club night Round one")


@pytest.mark.parametrize("players", [2, 3, 4, 6])
def test_the_seating_follows_from_the_moves(players):
    game = played(1, 8, players=players)
    text = records.dumps(game).partition("\n\n")[2]
    assert records.loads(f"My game\n{text}{text.removesuffix('*' + chr(10))}") == [game] * 2


def test_a_seating_that_the_moves_leave_open():
    two_moves = records.dumps(played(1, 2, players=4)).partition("\n\n")[2]
    assert "four players from six" in refusal(two_moves).reason
    assert records.loads("c2-e8") == [game_of("c2-e8")]


def test_results_in_any_case_and_place():
    won = game_of(WINNING_MOVE, start=NEARLY_WON)
    fen = f'[fen "{NEARLY_WON.fen().lower()}"]\n'
    for rest in "M5-N1 RED", "m5-n1", '[result "Red"] 31. m5-n1', '[Termination "Finished"] m5-n1':
        assert records.loads(fen + rest) == [won]
    assert records.loads(fen + fen.join(["m5-n1\n", ""])) == [won, sh.Game(start=NEARLY_WON)]


def test_a_rules_tag_applies_to_a_fen_without_any():
    [game] = records.loads(f'[Rules "Long_Jumps"] [FEN "{NEARLY_WON.fen()}"] *')
    assert game.start.fen() == f"{NEARLY_WON.fen()} long_jumps"


def test_comments_as_people_place_them():
    text = '{"first"}\n[Red "C:\\games"] c2-e8 {two\n\nlines} o3-m9 * {the end}\n'
    moves = ("c2-e8", "two\n\nlines"), ("o3-m9", "the end")
    game = game_of(*moves, tags={"Red": "C:\\games"}, comment='"first"')
    assert records.loads(text * 2) == [game] * 2


def test_bare_moves_and_json_by_hand():
    game = clean_game(tags={})
    moves = '["C2 x e8", "117-106", "c1→e7", "q1-m7"]'
    line = f'{{"Moves":\xa0{moves},\t"comments": [null, "", "builds a ladder"]}}'
    assert records.loads(MOVES) == records.loads(f"\n{line}\n\n") == [game]


@pytest.mark.parametrize("number", ["1.0", '"1"'])
def test_whole_numbers_as_other_programs_write_them(number):
    line = f'{{"format": {number}, "max_plies": {number}, "moves": []}}'
    assert records.loads(line) == [sh.Game(max_plies=1)]


@pytest.mark.parametrize("space", " \t\xa0\u2003\x1c\x1d\x1e\x1f")
def test_any_space_around_a_number(space):
    one, two, nine = (f"{space}{number}{space}" for number in (1, 2, 9))
    as_ccn = f'[Format "{one}"] [Players "{two}"] [MaxPlies "{nine}"] *'
    as_json = json.dumps({"format": one, "max_plies": nine, "moves": []})
    assert records.loads(as_ccn) == records.loads(as_json) == [sh.Game(max_plies=9)]


@pytest.mark.parametrize("text", ["", "\n \r\n", "\ufeff"])
def test_an_empty_file_holds_no_games(text):
    assert records.loads(text) == outcomes(text.encode()) == []
