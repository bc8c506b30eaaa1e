"""Matches and UGI under teams, where an entrant takes a whole team."""

import math

import pytest

import sternhalma as sh
from support.cli import run
from support.ugi import mock, talk
from support.variants import TEAM_RACE

SEATINGS = [(4, "pairs", 2), (6, "pairs", 3), (6, "trios", 2)]


def played(tmp_path, *entrants, **settings):
    report = sh.match.run(entrants, seed=1, out=tmp_path / "games.ccn", **settings)
    return report, list(sh.records.read(tmp_path / "games.ccn"))


@pytest.mark.parametrize(("players", "rules", "teams"), SEATINGS)
def test_an_entrant_plays_each_opening_once_as_each_team(tmp_path, players, rules, teams):
    settings = {"players": players, "rules": rules, "games": 3 * teams - 1}
    report, games = played(tmp_path, "greedy", "greedy:noise=0.02", **settings)
    assert (report.players, report.openings, len(games)) == (players, 3, 3 * teams)
    for number, game in enumerate(games):
        colors = game.start.colors
        own = tuple(color for color in colors if game.tags[color.title()] == "greedy")
        assert own == game.start.team(colors[number % teams])
        assert game.tags["Round"] == f"{number // teams + 1}.{number % teams + 1}"
    first, second = report.standings
    wins = [game.tags[game.winner.title()] for game in games].count("greedy")
    assert (first.wins, second.wins) == (wins, len(games) - wins)
    assert (first.fair_share, first.score_of_all.value) == (1 / teams, wins / len(games))
    odds = first.score.low / (1 - first.score.low)
    assert first.elo.low == pytest.approx(400 * math.log10(odds * (teams - 1)))
    assert ("A team's fair share is 33.3%." in str(report)) == (teams == 3)


def test_a_callable_is_not_asked_about_a_colour_that_has_finished(tmp_path):
    asked = []

    def policy(batch):
        asked.extend(batch.position(index) for index in range(len(batch)))
        return batch.sample("greedy")

    settings = {"start": TEAM_RACE, "opening_plies": 0, "games": 2}
    report, games = played(tmp_path, policy, "greedy", **settings)
    assert any(position.is_auto_pass for position in games[0].positions)
    assert not any(position.is_auto_pass for position in asked)
    assert [each.wins for each in report.standings] == [1, 1]


@pytest.mark.parametrize(("players", "rules", "teams"), SEATINGS)
def test_a_forfeit_is_the_whole_teams(tmp_path, players, rules, teams):
    entrants = [mock("illegal"), *["greedy"] * (teams - 1)]
    report, games = played(tmp_path, *entrants, players=players, rules=rules, games=teams)
    assert [game.tags[game.conceded_by.title()] for game in games] == ["Mock"] * teams
    assert [game.winner is not None for game in games] == [teams == 2] * teams
    assert [forfeit.entrant for forfeit in report.forfeits] == [0] * teams
    assert [each.score.value for each in report.standings] == [0, *[1 / (teams - 1)] * (teams - 1)]


def test_more_entrants_than_teams_play_a_round_robin():
    entrants = ["greedy", "greedy:noise=0.4", "random"]
    report = sh.match.run(entrants, 12, players=4, rules="pairs", max_plies=100, seed=1)
    assert [each.wins for each in report.standings] == [8, 4, 0]


def test_an_sprt_takes_a_team_for_one_player():
    settings = {"players": 6, "rules": "trios", "max_plies": 60, "sprt": (0, 100), "seed": 1}
    teams = sh.match.run(["greedy", "random"], **settings)
    alone = sh.match.run(["greedy", "random"], **settings | {"players": 2, "rules": None})
    assert (teams.sprt, teams.games) == (alone.sprt, alone.games)


def test_an_engine_plays_a_team_and_is_resumed(tmp_path):
    settings = {"players": 4, "rules": "pairs", "depth": 1, "max_plies": 40, "resume": True}
    played(tmp_path, "search", "random", games=2, **settings)
    report, games = played(tmp_path, "search", "random", games=4, **settings)
    assert (report.standings[0].wins, report.scored, len(games)) == (4, 4, 4)


def test_teams_that_cannot_be_seated_are_refused():
    assert "4 or 6 players" in run("match", "greedy", "greedy", "--rules", "pairs").refusal()
    alone = run("match", "greedy", "--rules", "pairs", "--players", 6).refusal()
    assert "3 teams takes 2 or 3 entrants" in alone
    book = [sh.Position.start(6, "pairs"), sh.Position.start(6, "trios")]
    with pytest.raises(sh.SetupError, match="game 2 has other teams"):
        sh.match.run(["greedy", "greedy"], openings=book)


def test_the_engine_passes_for_a_finished_colour_and_waits_for_its_partner():
    def answers(moves, *lines):
        return talk(f"position startpos moves {moves}", *lines, start=TEAM_RACE)

    first_round = "m5-n1 i3-i4 f5-e5 i7-i6"
    assert answers(first_round, "query gameover") == ["response false"]
    assert answers(first_round, "go depth 2")[-1] == "bestmove pass"
    said = answers(f"{first_round} pass i4-i3 e5-d1", "query gameover", "query result")
    assert said == ["response true", "response p3win"]


def test_the_engine_takes_teams_as_options():
    options = "setoption name rules value trios", "setoption name players value 6"
    said = talk(*options, "uginewgame", "query fen")
    assert said == [f"response {sh.Position.start(6, 'trios').fen()}"]
