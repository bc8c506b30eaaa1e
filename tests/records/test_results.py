"""Records of games that are scored at their limit, and of teams."""

import json
import pickle
import re
from pathlib import Path

import pytest

import sternhalma as sh
from sternhalma.records import dumps, loads
from support import cli
from support.variants import RED_WAITS, greedy_game

SAMPLES = Path(__file__).parents[1] / "data" / "formats"
TEAMS = [(4, "pairs,star73"), (6, "anti_block,pairs,star37"), (6, "star37,trios")]
both_formats = pytest.mark.parametrize("format", ["ccn", "jsonl"])


def played(moves, **settings):
    game = sh.Game(**settings)
    for move in moves:
        game.play(move)
    return game


def scored(start, plies):
    """The first plies of a greedy game, which is scored there."""
    moves = greedy_game(start).history[:plies]
    return played(moves, start=start, max_plies=plies, at_limit="score")


def without_passes(game):
    """The game as a line of `.jsonl` that has no automatic pass."""
    line = json.loads(dumps(game, format="jsonl"))
    turns = zip(game.positions, line["moves"], strict=False)
    return json.dumps(line | {"moves": [move for at, move in turns if not at.is_auto_pass]})


LEAD = played(["d1-e5", "o3-m9"], max_plies=2, at_limit="score")


@both_formats
def test_the_setting_and_the_teams_survive(format):
    starts = [sh.Position.start(*setup) for setup in [(2, ""), (3, "play_on"), *TEAMS]]
    games = [scored(start, 20) for start in starts] + [greedy_game(start) for start in starts]
    games += [sh.Game(max_plies=9, at_limit="score"), greedy_game(RED_WAITS)]
    found = loads(dumps(games, format=format))
    assert found == games
    assert [game.places for game in found] == [game.places for game in games]


@both_formats
def test_the_sample_opens_and_is_written_again(format):
    text = (SAMPLES / f"record-2-scored.{format}").read_text()
    games = [LEAD, played(["pass"], start=RED_WAITS, max_plies=1, at_limit="score")]
    assert (loads(text), dumps(games, format=format)) == (games, text)


def test_only_scoring_needs_format_2():
    game = sh.Game(4, "pairs", max_plies=9)
    assert dumps(game).startswith(
        '[Format "1"]\n[Players "4"]\n[Rules "pairs"]\n[MaxPlies "9"]\n[R'
    )
    assert {"format": 1}.items() <= (line := json.loads(dumps(game, format="jsonl"))).items()
    assert "at_limit" not in line


@both_formats
def test_in_format_1_the_tag_is_the_users_own(format):
    [game] = loads('[Format "1"] [MaxPlies "1"] [AtLimit "score"] c2-e8 *')
    assert (game.tags, game.truncated) == ({"AtLimit": "score"}, True)
    assert loads(dumps(game, format=format)) == [game]
    game = LEAD.copy()
    game.tags["atlimit"] = "mine"
    with pytest.raises(sh.SetupError, match="'atlimit' is reserved"):
        dumps(game, format=format)


def test_a_typed_game_is_scored():
    assert loads('[maxplies "2"] [atlimit " Score"] d1-e5 o3-m9 blue') == [LEAD]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("blue", "red", "result is red, but blue has won by score at the limit of 2 plies"),
        ("blue", "*", r"result is \*, but blue has won by score"),
        ("adjudication", "truncated", "termination is truncated, but blue has won by score"),
        ('"score"', '"truncate"', "an adjudication needs"),
        ('"score"', '"draw"', "'truncate' or 'score', not 'draw'"),
        (r'\[MaxPlies "2"\]|"max_plies": 2,', "", "needs a ply limit"),
        (r' o3-m9|, "o3-m9"', "", "no ply limit is reached"),
    ],
)
@both_formats
def test_the_result_is_checked(format, old, new, cause):
    with pytest.raises(sh.RecordError, match=cause):
        loads(re.sub(old, new, dumps(LEAD, format=format)))


def test_a_partner_is_not_the_result():
    with pytest.raises(sh.RecordError, match=r"red and blue have won, and .* is blue"):
        loads(f'[FEN "{RED_WAITS.fen()}"] i5-i6 e5-d1 red')


@pytest.mark.parametrize(("players", "rules"), TEAMS)
def test_a_finished_partners_passes_may_be_left_out(players, rules):
    start = sh.Position.start(players, rules)
    whole = greedy_game(start)
    waits = [ply for ply, position in enumerate(whole.positions) if position.is_auto_pass]
    assert waits
    for game in whole, *(scored(start, ply + 1) for ply in waits):
        assert loads(without_passes(game)) == [game]


@both_formats
@pytest.mark.parametrize(("players", "rules"), TEAMS)
def test_a_concession_survives_on_any_turn(format, players, rules):
    whole = greedy_game(sh.Position.start(players, rules))
    for plies in range(len(whole.history) - players, len(whole.history)):
        for color in whole.start.colors:
            game = played(whole.history[:plies], start=whole.start)
            game.concede(color)
            [found] = loads(dumps(game, format=format))
            assert (found, found.conceded_by) == (game, color)
            assert loads(without_passes(game))[0].winner == game.winner


def test_a_concession_of_two_teams_needs_a_winner():
    tags = '[Players "4"] [Rules "pairs"] [Termination "resignation"]'
    [game] = loads(f"{tags} c2-e8 blue")
    assert (game.winner, game.conceded_by) == ("blue", None)
    assert loads(dumps(game)) == [pickle.loads(pickle.dumps(game))] == [game]
    with pytest.raises(sh.RecordError, match="between two teams needs a winner"):
        loads(f"{tags} c2-e8 *")


@pytest.mark.parametrize(("players", "rules"), TEAMS)
def test_the_seating_of_teams_is_found(players, rules):
    game = greedy_game(sh.Position.start(players, rules), max_plies=3)
    assert loads(re.sub(r"\[Players.*\n", "", dumps(game))) == [game]


def test_a_short_game_tells_the_seating_of_trios_but_not_of_pairs():
    assert loads('[Rules "trios"] c2-e8 *') == [played(["c2-e8"], players=6, rules="trios")]
    with pytest.raises(sh.RecordError, match="pairs are four players or six"):
        loads('[Rules "pairs"] c2-e8 *')
    with pytest.raises(sh.RecordError, match="overlap"):
        loads('[Rules "camp15,trios"] *')


def test_commands_show_the_result(tmp_path):
    sh.records.write(path := tmp_path / "scored.ccn", LEAD)
    assert "blue has won by adjudication" in cli.run("replay", path, "--ply", -1).out
    assert loads(cli.run("convert", path, "-", "--to", "jsonl").out) == [LEAD]
    shown = cli.run("show", "--fen", RED_WAITS.fen(), "i5-i6", "e5-d1")
    assert "red and blue have won (pairs)" in shown.out
    assert cli.run("moves", "--fen", RED_WAITS.fen()).out == "pass\n"
