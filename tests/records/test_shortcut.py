"""The shortcut for games as we write them reads and refuses exactly what the scanner does."""

import random
import re
from unittest import mock

import pytest

import sternhalma as sh
from sternhalma import records
from sternhalma.records import _ccn_reader, _ccn_scanner
from support.records import NEARLY_WON, WINNING_MOVE, game_of, outcomes, played

WORDS = ["", "\n", "\n\n", " ", "*", "red", "blue", "pass", "1.", "2.", "01.", "c2-e8", "c02-e8"]
WORDS += ["c2", "c2e8", "c2-e8-", "C2-E8", "4-17", "{a}", "{", '"', "\\", "é", "\ud800", "\x1a"]
WORDS += ['[Format "1"]\n', '[Players "3"]\n', '[result "*"]\n', '[Red "Bo"]\n', "Title c2\n"]


@pytest.fixture(scope="module")
def games():
    resigned = played(1, 5)
    resigned.concede("red")
    resigned.tags = {"Red": "Zoë", "Event": "[a] {b} *"}
    places = sh.simulate(1, 3, rules="camp3,play_on,star37", seed=160, keep_moves=True).game(0)
    won = game_of(WINNING_MOVE, start=NEARLY_WON)
    return [sh.Game(), resigned, places, won, played(2, 30, players=3), played(3, 4, max_plies=4)]


def described(text):
    return [
        (found.game, found.line, found.column, str(found))
        if isinstance(found, sh.RecordError)
        else (found, list(found.tags), found.conceded_by)
        for found in outcomes(text)
    ]


def assert_read_alike(text):
    with mock.patch.object(_ccn_reader, "_game_as_written", return_value=None):
        scanned = described(text)
    assert described(text) == scanned, text


def test_a_game_without_comments_takes_the_shortcut(games):
    with mock.patch.object(_ccn_scanner.Scanner, "_tag", side_effect=AssertionError):
        assert records.loads(records.dumps(games)) == games


@pytest.mark.parametrize("seed", range(4))
def test_edited_records_read_alike(games, seed):
    rng = random.Random(seed)
    for _ in range(150):
        parts = re.split(r"(\s)", records.dumps(rng.choices(games, k=2)))
        for _ in range(rng.randint(1, 2)):
            at, word = rng.randrange(len(parts)), rng.choice([rng.choice(WORDS), rng.choice(parts)])
            parts[at] = rng.choice([word, f"{word} {parts[at]}", parts[at] + word])
        assert_read_alike("".join(parts))


def test_numbers_are_judged_alike_where_passes_are_left_out(games):
    head, _, text = records.dumps(games[2]).partition("\n\n")
    head = re.sub(r'Result "\w+"', 'Result "*"', head)
    moves = [word for word in text.split()[:-1] if not word.endswith(".")]
    assert "pass" in moves
    for kept in moves, [move for move in moves if move != "pass"]:
        for count in range(len(kept) + 1):
            rounds = [" ".join(kept[:count][at : at + 3]) for at in range(0, count + 1, 3)]
            words = " ".join(f"{number}. {each}" for number, each in enumerate(rounds, 1)).split()
            assert_read_alike(f"{head}\n\n{' '.join(words)} *\n")
