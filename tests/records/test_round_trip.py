"""Whatever is written reads back the same, in this release and from the stored samples."""

import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import sternhalma as sh
from sternhalma import records
from support import vectors
from support.records import CLEAN, NEARLY_WON, WINNING_MOVE, clean_game, game_of, played

SAMPLES = Path(__file__).parents[1] / "data" / "formats"
both_formats = pytest.mark.parametrize("format", ["ccn", "jsonl"])


def conceded(game, color, termination):
    game.concede(color, termination)
    return game


def sample_games():
    return [
        clean_game(tags={"Red": 'Zoë "Z" \\ 跳棋', "Event": "a\nb"}, comment="before {all}"),
        game_of(WINNING_MOVE, start=NEARLY_WON),
        game_of("d1-e5", "n1-m5", max_plies=2, rules="long_jumps,target_lock"),
        conceded(game_of("c2-e8"), "red", "resignation"),
        conceded(game_of("c2-e8", players=3), "green", "forfeit"),
        sh.Game(players=6),
    ]


def test_the_text_of_a_game():
    assert records.dumps(clean_game()) == CLEAN
    assert records.dumps([clean_game()] * 2) == f"{CLEAN}\n{CLEAN}"
    assert records.dumps([]) == ""


def test_the_json_of_a_game():
    assert json.loads(records.dumps(clean_game(), format="jsonl")) == {
        "format": 1,
        "fen": sh.Position.start().fen(),
        "max_plies": None,
        "tags": {"Red": "Ada"},
        "moves": ["c2-e8", "o3-m9", "c1-e7", "q1-o3-m7"],
        "comments": {"2": "builds a ladder"},
        "result": "*",
        "termination": None,
    }


@both_formats
def test_the_samples_of_format_1_open(format):
    games = list(records.read(SAMPLES / f"record-1.{format}"))
    assert games == sample_games()
    assert [game.conceded_by for game in games[3:5]] == ["red", None]
    assert records.dumps(games, format=format) == (SAMPLES / f"record-1.{format}").read_text(
        "utf-8"
    )


@both_formats
def test_the_samples_of_format_2_open(format):
    [game] = records.read(SAMPLES / f"record-2.{format}")
    assert (game, game.conceded_by) == (sample_games()[4], "green")


@both_formats
@pytest.mark.parametrize("termination", ["resignation", "forfeit"])
@pytest.mark.parametrize("rules", ["", "play_on"])
def test_who_conceded_survives(format, termination, rules):
    starts = [sh.Position.start(players, rules) for players in (2, 3, 4, 6)]
    starts.append(sh.Position.from_pieces({"blue": ["i5"]}))
    colors = [(start, color) for start in starts for color in start.colors]
    games = [conceded(played(1, 2, start=start), color, termination) for start, color in colors]
    found = records.loads(records.dumps(games, format=format))
    assert found == games
    assert [game.conceded_by for game in found] == [color for _, color in colors]


def test_a_tag_of_ones_own_that_format_2_took():
    text = '[Format "1"] [Players "3"] [ConcededBy "Bo"] [Termination "forfeit"] *'
    [game] = records.loads(text)
    assert (game.tags, game.conceded_by) == ({"ConcededBy": "Bo"}, None)
    assert records.loads(records.dumps(game)) == [game]
    with pytest.raises(sh.SetupError, match="'ConcededBy' is reserved"):
        records.dumps(conceded(game_of(players=3, tags=game.tags), "red", "forfeit"))


@both_formats
def test_every_ending_survives(format):
    games = records.loads(records.dumps(sample_games(), format=format))
    assert games == sample_games()
    assert [(game.termination, game.winner) for game in games] == [
        (None, None),
        ("finished", "red"),
        ("truncated", None),
        ("resignation", "blue"),
        ("forfeit", None),
        (None, None),
    ]


@both_formats
@pytest.mark.parametrize("players", [2, 3, 4, 6])
def test_whole_games_keep_their_paths(format, players):
    game = played(players, 1500, players=players)
    pairs = zip(game.positions, game.history, strict=False)
    assert any(ply.path != position.path(ply.move) for position, ply in pairs)
    text = records.dumps(game, format=format)
    assert records.loads(text) == [game]
    assert format == "jsonl" or max(map(len, text.splitlines())) < 80


@both_formats
@pytest.mark.parametrize("name", ["standard", "house-rules"])
def test_any_start_and_rules_survive(format, name):
    games = []
    for row in vectors.load(f"{name}.jsonl"):
        game = sh.Game(start=sh.Position.from_fen(row["fen"]))
        while len(game.history) < 3 and not game.is_over:
            game.play(game.legal_moves()[-1])
        games.append(game)
    assert name != "standard" or any(ply.path == () for game in games for ply in game.history)
    assert records.loads(records.dumps(games, format=format)) == games


awkward = ["\\", '"', "{", "}", "[", "]", "\n", "\r", "\\n", "\u2028", "\x85", "\ufeff", "\0", " "]
awkward += ["\x1a", "\t", "\xa0", "*", "é", "Ã©", "”", '[Format "1"]', '"format":', "😀"]
texts = st.text(max_size=8) | st.lists(st.sampled_from(awkward), max_size=6).map("".join)
names = st.text("aZ09_-.:é名", min_size=1, max_size=4)


@both_formats
@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(tags=st.dictionaries(names, texts, max_size=3), comments=st.tuples(texts, texts, texts))
def test_any_characters_survive(format, tags, comments, tmp_path_factory):
    game = game_of(("c2-e8", comments[0]), ("o3-m9", comments[1]), tags=tags, comment=comments[2])
    path = tmp_path_factory.getbasetemp() / f"characters.{format}"
    path.write_bytes(records.dumps([game, game], format=format).encode())
    found = list(records.read(path))
    assert found == [game, game]
    assert list(found[0].tags) == list(tags)
