"""Matches and UGI on other boards, with other camps, and playing for places."""

import itertools

import pytest

import sternhalma as sh
from support.cli import run
from support.ugi import mock, talk
from support.variants import RACE, RED_PLACED

STANDARD = sh.Position.start()


def played(tmp_path, *entrants, **settings):
    report = sh.match.run(entrants, seed=1, out=tmp_path / "games.ccn", **settings)
    return report, list(sh.records.read(tmp_path / "games.ccn"))


@pytest.mark.parametrize(
    ("max_plies", "at_limit", "termination"),
    [(1000, None, "finished"), (3, "truncate", "truncated"), (3, None, "adjudication")],
)
def test_first_place_scores_however_the_rest_ends(tmp_path, max_plies, at_limit, termination):
    settings = {"start": RACE, "opening_plies": 0, "games": 3, "max_plies": max_plies}
    report, games = played(tmp_path, "greedy", "search:depth=1", at_limit=at_limit, **settings)
    assert [(game.places[0], game.termination) for game in games] == [("red", termination)] * 3
    assert [each.wins for each in report.standings] == [1, 2]
    assert (report.truncated, report.standings[0].score.value) == (0, 1 / 3)
    asked = sum(ply.move != sh.Move.PASS for game in games for ply in game.history)
    assert sum(each.moves for each in report.standings) == asked


def test_a_forfeit_does_not_take_first_place_away(tmp_path):
    entrants = "greedy", "greedy", mock("illegal")
    report, games = played(tmp_path, *entrants, start=RACE, opening_plies=0, games=3)
    assert [game.places[:1] for game in games] == [("red",), (), ("red",)]
    assert [each.score.value for each in report.standings] == [0.5, 0.5, 0]
    assert [each.wins for each in report.standings] == [1, 1, 0]


@pytest.mark.parametrize(("players", "rules"), [(2, "camp15"), (3, "anti_block,play_on,star37")])
def test_an_engine_plays_a_variant(tmp_path, players, rules):
    settings = {"players": players, "rules": rules, "games": players, "max_plies": 60}
    report, games = played(tmp_path, "search", "greedy", depth=1, **settings)
    assert not report.forfeits
    assert {game.start for game in games} == {sh.Position.start(players, rules)}


def test_a_match_that_cannot_be_played_says_why():
    def refusal(*arguments):
        return run("match", "greedy", "greedy", *arguments).refusal()

    assert "red and blue only" in refusal("--players", 3, "--rules", "diamond49")
    assert "overlap" in refusal("--players", 6, "--rules", "camp15")
    assert "red has already won" in refusal("--fen", RED_PLACED.fen())
    with pytest.raises(sh.SetupError, match="already won"):
        sh.match.run(["greedy", "greedy"], openings=[sh.Game(start=RED_PLACED)])


def test_options_come_in_either_order():
    settings = [(6, "standard"), (2, "diamond49"), (3, "camp15,play_on"), (4, "star37")]
    for before, (players, rules) in itertools.permutations(settings, 2):
        options = f"setoption name players value {players}", f"setoption name rules value {rules}"
        for order in options, options[::-1]:
            said = talk(*order, "position startpos", "query fen", start=sh.Position.start(*before))
            assert said == [f"response {sh.Position.start(players, rules).fen()}"]


def test_options_that_do_not_go_together_are_refused_at_startpos():
    options = "setoption name players value 3", "setoption name rules value diamond25"
    refusal, fen = talk(*options, "position startpos", "query fen")
    assert refusal == "info string diamond25 is for red and blue only, not for green"
    assert fen == f"response {STANDARD.fen()}"


def test_a_given_start_keeps_its_places_until_the_board_changes():
    def start_under(rules):
        lines = f"setoption name rules value {rules}", "uginewgame", "query fen"
        return talk(*lines, start=RED_PLACED)[0]

    assert start_under("long_jumps,play_on").endswith(" G long_jumps,play_on R")
    assert start_under("star37") == f"response {sh.Position.start(3, 'star37').fen()}"


def test_the_result_is_first_place_once_the_game_is_over():
    line = f"position fen {RED_PLACED.fen()} moves g5-g4 j1-j2"
    queries = "query gameover", "query result"
    said = talk(line, *queries, "setoption name max_plies value 2", *queries, "go depth 2")
    assert [each.split()[1] for each in said[:4]] == ["false", "none", "true", "p1win"]
    assert said[-1] == "bestmove pass"
