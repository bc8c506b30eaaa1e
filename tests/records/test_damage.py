"""A damaged game is never read as another game, and never takes its neighbours with it."""

import gzip
import random
import re

import pytest

import sternhalma as sh
from sternhalma import records
from support.records import (
    CLEAN,
    FILES,
    NEARLY_WON,
    WINNING_MOVE,
    clean_game,
    game_of,
    games_among,
    outcomes,
    played,
    refusal,
)

# Text that would read as a game, or as the end of one, if a cut laid it bare.
BAIT = ["] * c2-e8 *", '[Format "1"] [Players "2"] *', "{a} {b", "\\", "Zoë 跳棋", " red", "\n"]
BAIT += ['{"format": 1, "fen": "', '{"moves": []}']


def random_games(seed):
    """Games with every kind of ending, among them a limit that falls on a chain."""
    rng = random.Random(seed)
    resigned = played(seed, 2)
    resigned.concede("red")
    forfeited = played(seed, 2, players=3)
    forfeited.concede("green", "forfeit")
    games = [
        game_of("c2-e8", "o3-m9", "c1-e7", "q1-o3-m7", max_plies=4),
        game_of(WINNING_MOVE, start=NEARLY_WON),
        played(seed, rng.randrange(12), players=rng.choice([2, 3, 4, 6])),
        rng.choice([resigned, forfeited]),
    ]
    for game in games:
        game.tags = {"Event": "".join(rng.sample(BAIT, 2))}
        game.comment = rng.choice(["", *BAIT])
        if game.history and rng.random() < 0.7:
            game.annotate("".join(rng.sample(BAIT, 2)), len(game.history) - 1)
    return rng.sample(games, len(games))


@pytest.mark.parametrize("suffix", ["ccn", "jsonl", "ccn.gz", "jsonl.gz"])
@pytest.mark.parametrize("seed", range(3))
def test_a_record_cut_at_any_byte_gives_only_games_that_were_written(seed, suffix, tmp_path):
    games, path = random_games(seed), tmp_path / f"games.{suffix}"
    records.write(path, games)
    data = path.read_bytes()
    whole = {records.dumps(games[:n], format=suffix.split(".")[0]).strip() for n in range(5)}
    for length in range(len(data)):
        found = outcomes(data[:length])
        read = games_among(found)
        assert read == found[: len(read)] == games[: len(read)], length
        if read == found and length > 1:
            assert data[:length].strip().decode() in whole, length


@pytest.mark.parametrize("format", ["ccn", "jsonl"])
@pytest.mark.parametrize("seed", range(2))
def test_a_game_appended_to_a_cut_file_is_read(seed, format):
    for first in random_games(seed):
        second = clean_game(comment="{")
        cut, appended = (records.dumps(game, format=format).encode() for game in (first, second))
        for length in range(1, len(cut)):
            found = outcomes(cut[:length] + appended)
            assert found[-1] == second, length
            assert games_among(found) in ([second], [first, second]), length


STYLES = {
    "written": lambda text: text,
    "without a version": lambda text: text.replace('[Format "1"]\n', ""),
    "on one line": lambda text: " ".join(text.replace('[Format "1"]', "").split()) + "\n",
    "without tags": lambda text: text.partition("\n\n")[2],
}
DAMAGE = [b"{", b"}", b"[", b"]", b'"', b"\\", b"?", b"\x81", b" ", b"\n", b"9", b"x", b""]


@pytest.mark.parametrize("style", [*STYLES, "jsonl"])
def test_one_bad_game_spares_its_neighbours(style):
    games = [played(seed, 6) for seed in range(3)]
    for game in games:
        game.annotate("a remark", 2)
        game.tags = {} if style == "without tags" else {"Red": "Ada"}
    if style == "jsonl":
        texts = [records.dumps(game, format="jsonl") for game in games]
    else:
        texts = [STYLES[style](records.dumps(game)) for game in games]
    before, middle, after = (text.encode() for text in texts)
    rng, refused = random.Random(1), 0
    # Without tags, nothing but its result ends a game.
    span = len(middle) - (3 if style == "without tags" else 1)
    for start in range(span):
        for damage in rng.sample(DAMAGE, 6):
            bad = middle[:start] + damage + middle[start + rng.randrange(2) :]
            found = outcomes(before + bad + after)
            assert (found[0], found[-1]) == (games[0], games[2]), bad
            refused += games_among(found) != found
    assert refused > 3 * span


@pytest.mark.parametrize("before", ["", CLEAN, "c2-e8\n"], ids=["first", "closed", "open"])
@pytest.mark.parametrize("gap", ["\n", " "], ids=["lines", "one line"])
def test_a_damaged_first_tag_never_leaves_a_game_without_its_rules(before, gap):
    tag, rest = b'[Rules "target_lock"]', f'{gap}[Red "x"]{gap}1. c2-e8 o3-m9 *\n'.encode()
    edits = [(start, start + cut) for start in range(len(tag) + 1) for cut in (0, 1)]
    damaged = [tag[:start] + damage + tag[end:] for start, end in edits for damage in DAMAGE]
    for bad in [*damaged, tag[1:-1], b"(%s)" % tag[1:-1], tag[1:].replace(b'"', b"")]:
        for game in games_among(outcomes(before.encode() + bad + rest)):
            # A slip in the name makes another tag, which is kept.
            is_kept = "target_lock" in (str(game.start.rules), *game.tags.values())
            assert is_kept or "x" not in game.tags.values(), bad


def test_a_first_tag_without_its_bracket_is_one_bad_game():
    error, game = outcomes((FILES / "broken-first-tag.ccn").read_text() + CLEAN)
    assert (error.line, error.column, game) == (1, 1, clean_game())
    assert "is not a tag" in error.reason


def test_a_cut_inside_the_last_chain():
    assert "cut off" in refusal((FILES / "cut-at-the-limit.ccn").read_bytes()).reason
    won = records.dumps(game_of(WINNING_MOVE, start=NEARLY_WON))
    assert "a closing red is missing" in refusal(won.removesuffix("red\n")).reason


def test_an_unclosed_comment_is_refused_where_it_opens():
    text = (FILES / "unclosed-comment.ccn").read_text()
    error = refusal(text)
    assert (error.line, error.column) == (1, text.index("{") + 1)
    assert "not closed before the next" in error.reason
    assert records.loads('[Format "1"] c2-e8 {a {b} *') == [game_of(("c2-e8", "a {b"))]


@pytest.mark.parametrize("gap", [" ", "\n", "\n\n"])
@pytest.mark.parametrize("bad", ["c2-e8 {good o3-m9 *", "[Red Ada] c2-e8 *", "c2-e8 o3m9 *"])
def test_games_without_tags_after_a_bad_one(bad, gap):
    error, *games = outcomes(gap.join([bad, "d1-e5 *", "c2-e8 {fine} *"]))
    assert (error.game, games) == (1, [game_of("d1-e5"), game_of(("c2-e8", "fine"))])


def test_a_bad_byte_inside_a_comment_of_several_lines():
    error, game = outcomes(b"c2-e8 {one\ntwo \x81\nthree} *\nd1-e5 *")
    assert (error.line, error.column, game) == (2, 5, game_of("d1-e5"))
    [error] = outcomes(gzip.compress(b"c2-e8 {one\ntwo\n")[:-8])
    assert "cut off" in error.reason


@pytest.mark.parametrize(
    "change",
    [
        lambda text: text,
        lambda text: text.replace("\n\n", "\n"),
        lambda text: text.replace("\n", "\n \n"),
        lambda text: re.sub(r'(.*2"\]\n)(.*\n)', r"\2\1", text),
    ],
    ids=["as it is", "no blank lines", "double spacing", "another order"],
)
def test_a_game_of_tags_alone(change):
    assert records.loads(change((FILES / "tags-only-game.ccn").read_text())) == [
        game_of(tags={"Event": "Round 1", "Red": "Ada"}),
        game_of("c2-e8", "o3-m9", tags={"Event": "Round 2", "Red": "Bo"}),
    ]


def test_a_game_of_tags_alone_keeps_none_of_the_next_one():
    empty = '[Red "Bo"]\n[Result "*"]\n\n'
    unplayed, next_one = game_of(tags={"Red": "Bo"}), clean_game(tags={"Site": "X", "Red": "Ada"})
    text = empty + CLEAN.replace("[Red", '[Site "X"]\n[Red') + empty
    assert records.loads(text) == [unplayed, next_one, unplayed]
    error, game = outcomes(text.replace('"Bo"', "Bo", 1).removesuffix(empty))
    assert (error.line, game) == (1, next_one)


@pytest.mark.parametrize(("gap", "line"), [("\n\n", 3), ("\n", 2)])
def test_openings_with_nothing_between_them(gap, line):
    error = refusal((FILES / "openings.ccn").read_text().replace("\n\n", gap))
    assert "m9 is taken" in error.reason
    assert error.reason.endswith(f"on line {line}, games need * between them")
    assert isinstance(error.__cause__, sh.IllegalMoveError)
    assert "between them" not in refusal("1. c2-e8 o3-m9\n\n2. d1-e5 n4-m9").reason


def test_openings_that_are_also_legal_as_one_game():
    two = "c2-e8 o3-m9\n\nd1-e5 n1-m5"
    error = refusal(f"{two}\n\n")
    assert (error.line, "end each game with *" in error.reason) == (3, True)
    for one in f"{two} *", "1. c2-e8 o3-m9\n\n2. d1-e5 n1-m5", "c2-e8 o3-m9\n\nc1-e7 q1-m7":
        assert [len(game.history) for game in records.loads(one)] == [4]


def test_json_from_a_data_frame():
    assert list(records.read(FILES / "from-a-dataframe.jsonl")) == [
        game_of(("c2-e8", "fine"), "o3-m9", tags={"Red": "Ada"}),
        game_of("d1-e5", tags={"Blue": "Bo"}, max_plies=200),
    ]
    gaps = '{"moves": [], "fen": NaN, "tags": {"Red": NaN}, "comments": [NaN], "mine": null}'
    assert records.loads(gaps) == [sh.Game()]
    assert "whole number" in refusal('{"moves": [], "max_plies": Infinity}').reason
