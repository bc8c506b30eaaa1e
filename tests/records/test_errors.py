"""Each problem is named and placed, and on request reading goes on."""

import gzip
import io
import json
import random
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import sternhalma as sh
from sternhalma import records
from support.records import CLEAN, MOVES, NEARLY_WON, clean_game, outcomes, played, refusal

JSON = records.dumps(clean_game(), format="jsonl")
FEN = f'[FEN "{NEARLY_WON.fen()}"]'


def marked(text):
    """The text without its `^`, and the line and column where that stood."""
    before = text[: text.index("^")]
    return text.replace("^", ""), before.count("\n") + 1, len(before.rpartition("\n")[2]) + 1


def changed(text, *changes):
    return [(text.replace(old, new, 1), cause) for old, new, cause in changes]


BAD_CCN = [
    *changed(
        CLEAN,
        ("o3-m9", "^o3-m8", "o3-m8 is illegal"),
        ("o3-m9", "^o9-m9", "row o runs from o1 to o3"),
        ("o3-m9", "^pass", "pass"),
        ("o3-m9", "^o3m9", "'o3m9' is not a move"),
        ("o3-m9", "^o3-m9!?", "put remarks in braces"),
        ("o3-m9", "^(o3-m9)", "no variations"),
        ("o3-m9", "^; o3-m9", "put remarks in braces"),
        ("o3-m9", "^red o3-m9", "'red' is not a move"),
        ("o3-m9 2. c1-e7", "^o3-m8 2. ???", "o3-m8 is illegal"),
        ("q1-o3-m7", "^q1-o3-\nm7", "on one line"),
        ("2. ", "^4. ", "is a move missing?"),
        ("2. c1-e7", "^1. c2-e8", "end each game with *"),
        ("2. ", "2. ^5. ", "is a move missing?"),
        ("{builds a ladder}", "^{builds", "never closed"),
        ("{builds a ladder}", "^{builds\n{a ladder}", "not closed before the next"),
        ("{builds a ladder}", "^ladder}", "not open"),
        ("m7 *", "m7 ^1-0", "chess result"),
        ("m7 *", "m7 ^0-1", "chess result"),
        ("m7 *", "m7 ^1/2-1/2", "chess result"),
        ("m7 *", "m7 ^red", "the Result tag says *"),
        ("m7 *", "m7 * ^draw", "follows the result"),
        ("m7 *", "m7^", "cut off"),
        ('[Format "1"]', '^[Format "3"] ???', "format 3, and this release reads up to format 2"),
        ('[Format "1"]', '^[Format "one"]', "format version must be a whole number"),
        ('[Format "1"]', '^[Blue Bo]\n[Format "3"]', "is not a tag"),
        ('[Players "2"]', '^[Players "5"]', "2, 3, 4 or 6"),
        ('[Players "2"]', '^[Rules "flying"]', "not a house rule"),
        ('[Players "2"]', '^[FEN "R/RR R"]', "invalid FEN"),
        ('[Players "2"]', '^[MaxPlies "0"]', "ply limit must be"),
        ('[Players "2"]', f'^[Players "3"] {FEN}', "the FEN has 2 colours"),
        ('[Red "Ada"]', '^[Red "Ada]', "is not a tag"),
        ('[Red "Ada"]', "^[Red Ada]", "is not a tag"),
        ('[Red "Ada"]', '^Red "Ada"]', "is not a tag"),
        ('[Red "Ada"]', '[Red "Ada"] ^[Red "Bo"]', "appears twice"),
        ('[Red "Ada"]', '^[Termination "time"]', "not a termination"),
        ('[Red "Ada"]', '^[Termination "finished"]', "nobody has won"),
        ('[Red "Ada"]', '^[Termination "truncated"]', "no ply limit"),
        ('[Red "Ada"]', '^[Termination "forfeit"]', "needs a winner"),
        ('[Result "*"]', '^[Result "1-0"]', "chess result"),
        ('[Result "*"]', '^[Result "draw"]', "the winning colour or *"),
        ('[Result "*"]', '^[Result "green"]', "not in this game"),
    ),
    ('[Format "2"] [Players "3"] ^[ConcededBy "red"] *\n', "no resignation or forfeit"),
    ('[Format "2"] [Termination "forfeit"] ^[ConcededBy "green"] red\n', "not in this game"),
    ('[Format "2"] [Termination "forfeit"] ^[ConcededBy ""] red\n', "not a colour"),
    ('[Format "2"] [Termination "forfeit"] [ConcededBy "red"] ^red\n', "red has conceded"),
    (f"^{NEARLY_WON.fen()}\nm5-n1 red\n", "a FEN goes in a tag"),
    ("c2-e8 ^red\n", "nobody has won"),
    (f"{FEN} m5-n1 ^*\n", "red has won on the board"),
    (f"{FEN} m5-n1 ^blue\n", "red has won on the board"),
    (f"{FEN} m5-n1 ^1-0\n", "chess result"),
    (f"{FEN} m5-n1 ^i5-i6 red\n", "over"),
    (f'{FEN} ^[Termination "resignation"] m5-n1 red\n', "red has won on the board"),
    (f'^[Rules "anti_block"] [FEN "{NEARLY_WON.fen()} long_jumps"] *\n', "the FEN has long_jumps"),
    ('[Players "3"] [Termination "forfeit"] ^red\n', "only between two players"),
    ('[MaxPlies "1"] c2-e8 ^o3-m9 *\n', "truncated"),
    ('[Rules "finish_chains"] d1-e5 n1-m5 ^b1-d1 *\n', "finish_chains"),
    ("1. ^z2-e8 o3-m9 *\n", "not a hole"),
    ("^c2e8 o3-m9 c1-e7 *\n", "not a move"),
    ("^c2e8 o3m9\nc1-e7 *\n", "neither moves"),
    ("4-17 ^117-1o6 *\n", "not a move"),
    ("^*\n", "no game"),
]
BAD_JSON = [
    *changed(
        JSON,
        ('"o3-m9"', '^"o3-m8"', "o3-m8 is illegal"),
        ('"o3-m9"', "^[117, 106]", "a move is text"),
        ('"format": 1', '"new": 0, "format": ^3', "format 3, and this release"),
        ('"format": 1', '"format": ^true', "whole number"),
        ('"format": 1', '"format": 1, "event": ^0', "'event' is not a field"),
        ('{"format": 1', '^{"format": 1, "format": 1', "appears twice"),
        ('{"format": 1', '^{"format": 1' + "0" * 5000, "too long"),
        ('{"format": 1', '^{"format": ' + "[" * 100000, "too deep"),
        ('"R/RR', '^"R/R', "invalid FEN"),
        ("null", "^2.5", "max_plies must be a whole number"),
        ('"Ada"', "^7", "must be text"),
        ('"Ada"', '^"\\ud800"', "surrogate"),
        ('"Red": "Ada"', '"Result": ^"*"', "reserved"),
        ('"2": "builds', '"4": ^"builds', "not the index of a move"),
        ('"*"', '^"red"', "nobody has won"),
        ("null}", 'null, "conceded_by": ^"red"}', "no resignation or forfeit"),
        ("null}", "null^", "not one whole JSON object"),
    ),
    ('^{"format": 1}\n', "no list of moves"),
]


@pytest.mark.parametrize(("text", "cause"), BAD_CCN + BAD_JSON, ids=lambda text: text[-24:])
def test_a_problem_is_named_and_placed_and_spares_its_neighbours(text, cause):
    good = JSON if '"format"' in text else CLEAN
    text, line, column = marked(good + text + good)
    error = refusal(text)
    assert cause in error.reason
    assert (error.game, error.line, error.column) == (2, line, column)
    first, handed, last = outcomes(text)
    assert (first, str(handed), last) == (clean_game(), str(error), clean_game())


@pytest.mark.parametrize(("text", "cause"), BAD_CCN, ids=lambda text: text[-24:])
def test_plain_moves_which_are_read_in_runs_fail_as_others_do(text, cause):
    text, line, column = marked(text)
    text = f"{CLEAN}{text}"
    line += CLEAN.count("\n")
    plain, tabbed = refusal(text), refusal(text.replace(" ", "\t"))
    assert cause in plain.reason
    assert (plain.line, plain.column) == (tabbed.line, tabbed.column) == (line, column)


@pytest.mark.parametrize("bad", ["a1-q1", "c2-e8e9", "c2", "99."])
def test_each_word_of_a_game_of_many_lines_has_its_place(bad):
    text = records.dumps(played(1, 45))
    words = list(re.finditer(r"[a-q]\d+-\S+", text))
    assert len(words) == 45
    for word in words:
        changed, line, column = marked(f"{text}{text[: word.start()]}^{bad}{text[word.end() :]}")
        error = refusal(changed)
        assert (error.game, error.line, error.column) == (2, line, column)


def test_a_cut_after_many_lines_is_placed_at_their_end():
    text, line, column = marked(records.dumps(played(1, 45)).replace(" *\n", "^\n\n"))
    error = refusal(text)
    assert (error.line, error.column, "cut off" in error.reason) == (line, column, True)


@pytest.mark.parametrize(
    ("numbers", "is_valid"),
    [
        *[(numbers, True) for numbers in ("7 - 8 -", "7 8 - 9", "7 8 9 10", "- 8 - 9", "1 1 2 2")],
        *[(numbers, False) for numbers in ("1 - 1 -", "7 - 10 -", "7 - - 7")],
    ],
)
def test_numbers_after_a_fen_start_anywhere_and_then_count(numbers, is_valid):
    moves = zip(numbers.split(), ["c2-e8", "o3-m9", "d1-e5", "n1-m5"], strict=True)
    words = " ".join(move if number == "-" else f"{number}. {move}" for number, move in moves)
    [found] = outcomes(f'[FEN "{sh.Position.start().fen()}"] {words} *')
    assert len(found.history) == 4 if is_valid else "move number" in found.reason


def test_an_illegal_move_is_the_cause():
    assert refusal("c2-e8 c1-e7").__cause__.reason == "not_your_piece"


def test_a_chess_result_is_a_move_only_before_a_result():
    start = sh.Position.from_pieces({"red": ["b1"], "blue": ["i5"]})
    assert "if it is a move" in refusal(f'[FEN "{start.fen()}"] 1-0').reason
    [game] = records.loads(f'[FEN "{start.fen()}"] 1-0 *')
    assert game.history[0].path == (1, 0)


@pytest.mark.parametrize(
    ("rest", "cause"),
    [
        ("Thanks for reading", "neither moves"),
        ("{a thought}", "belongs to no game"),
        ('[Blue "Bo"]', "no moves follow"),
        ("1.", "no moves follow"),
    ],
)
def test_nothing_at_the_end_is_dropped_or_made_a_game(rest, cause):
    game, error = outcomes(CLEAN + rest)
    assert game == clean_game()
    assert cause in error.reason


@pytest.mark.parametrize(
    "data",
    [CLEAN.encode(), JSON.encode(), CLEAN.encode("utf-16"), gzip.compress(CLEAN.encode())],
    ids=["ccn", "jsonl", "utf-16", "gzip"],
)
def test_a_file_cut_anywhere_is_refused(data):
    for length in range(3, len(data) - 2):
        assert isinstance(outcomes(data[:length])[-1], sh.RecordError), length


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (gzip.compress(CLEAN.encode())[:-8] + bytes(8), "compressed file is damaged"),
        (b'[Red "Zo\xc3\xab \xeb"] *', "column 11: the byte 0xEB is not valid"),
        (b'\xef\xbb\xbf[Red "Zo\xeb"] *', "column 9: the byte 0xEB is not valid"),
        (b"PAR1\x15\x04", "Parquet"),
        (b"PK\x03\x04", "ZIP"),
        (json.dumps([json.loads(JSON)], indent=1).encode(), "JSON array"),
        (json.dumps(json.loads(JSON), indent=1).encode(), "indented JSON"),
    ],
)
def test_files_that_are_damaged_or_something_else(data, cause):
    assert cause in str(refusal(data))


@pytest.mark.parametrize("line", ["[", "```json", "// my games"])
def test_text_among_json_lines(line):
    first, error, last = outcomes(f"{JSON}{line}\n{JSON}")
    assert first == last == clean_game()
    assert "one JSON object a line" in error.reason


def test_a_cut_is_reported_even_inside_a_bad_game():
    data = gzip.compress(CLEAN.replace('"Ada"', "Ada").encode().removesuffix(b"*\n"))[:-8]
    assert ["cut off" in error.reason for error in outcomes(data)] == [False, True]


def test_a_text_file_opened_in_the_wrong_encoding():
    with pytest.raises(sh.RecordError, match="binary mode"):
        list(records.read(io.TextIOWrapper(io.BytesIO(CLEAN.encode("utf-16")), "utf-8")))


class Endless(io.RawIOBase):
    """A start and then one piece for ever. Reading far past the limits fails the test."""

    def __init__(self, start, piece):
        self.start, self.piece, self.given = start.encode(), piece.encode(), 0

    def read(self, size):
        chunk = self.piece * max(1, size // len(self.piece)) if self.given else self.start
        self.given += len(chunk)
        assert self.given < 10_500_000
        return chunk


@pytest.mark.parametrize(
    ("start", "piece", "cause"),
    [
        ("c2-e8 ", "x", "line is longer than 10,000,000"),
        ('{"format": 1, "comment": "', "x", "line is longer than 10,000,000"),
        ("c2-e8\n", " " * 999 + "\n", "game is longer than 10,000,000"),
        ("c2-e8\n", "\n", "more than 1,000,000 lines"),
        ("c2-e8 ", "{}" * 100 + "\n", "more than 250,001 comments"),
        ("c2-e8 {\n", "x" * 99 + "\n", "comment is longer than 100,000"),
        ("c2-e8 {", "x" * 100_001 + "}\n", "comment is longer than 100,000"),
        ("c2-e8 ", "{" + "x" * 999 + "}\n", "comment is longer than 100,000"),
        ('[Red "', "x" * 100_001 + '"]\n', "'Red': its value is longer than 100,000"),
        ("c2-e8 ", "o3-m9 " * 100 + "\n", "more than 250,000 plies"),
        ('[Red ""]', "".join(f'[T{n} ""]' for n in range(1000)) + "\n", "more than 1,000 tags"),
    ],
    ids=lambda text: text[:12],
)
def test_limits_refuse_without_reading_on(start, piece, cause):
    with pytest.raises(sh.RecordError, match=cause):
        list(records.read(Endless(start, piece)))


def test_reading_goes_on_after_a_line_that_is_too_long():
    long = CLEAN.replace("ladder", "x" * 10_100_000)
    error, game = outcomes(long + CLEAN)
    assert (error.line, game) == (6, clean_game())


def test_reading_goes_on_inside_one_long_line():
    line = (CLEAN.replace("o3-m9", "???") + CLEAN).replace("\n", " " * 10_000)
    error, game = outcomes(line)
    assert (error.game, game) == (1, clean_game())


def test_json_has_the_same_limits():
    assert "250,000 plies" in refusal(json.dumps({"moves": ["pass"] * 250_001})).reason
    assert "100,000" in refusal(json.dumps({"moves": [], "comment": "x" * 100_001})).reason


def assert_games_or_errors(data):
    found = outcomes(data)
    games = [game for game in found if not isinstance(game, sh.RecordError)]
    for number, error in enumerate(found, 1):
        if isinstance(error, sh.RecordError):
            assert (error.game, str(error).isprintable()) == (number, True)
            assert min(error.line, error.column) >= 1
    for format in "ccn", "jsonl":
        assert records.loads(records.dumps(games, format=format)) == games


WORDS = [*CLEAN.split(), *JSON.split(), *'\n\r\\{}[]"*,\0İ\u017f²\ud800', FEN, "red", "pass", "1-0"]
json_values = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers() | st.sampled_from(WORDS),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=1), inner),
    max_leaves=3,
)
json_lines = st.dictionaries(
    st.sampled_from(sorted(json.loads(JSON))), json_values, max_size=2
).map(lambda changes: json.dumps(json.loads(JSON) | changes))


@settings(max_examples=400, derandomize=True, deadline=None, database=None)
@given(st.text() | st.binary() | st.lists(st.sampled_from(WORDS)).map(" ".join) | json_lines)
def test_anything_gives_games_or_record_errors(data):
    assert_games_or_errors(data)


@pytest.mark.parametrize("clean", [CLEAN * 2, JSON * 2, MOVES], ids=["ccn", "jsonl", "bare"])
def test_any_edit_gives_games_or_record_errors(clean):
    rng = random.Random(4)
    for _ in range(700):
        start = rng.randrange(len(clean))
        assert_games_or_errors(
            clean[:start] + rng.choice(WORDS) + clean[start + rng.randrange(6) :]
        )
