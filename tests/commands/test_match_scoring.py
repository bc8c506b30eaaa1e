"""Matches and UGI at the ply limit, where stalling must not pay."""

import sys

import numpy as np
import pytest

import sternhalma as sh
from support import stallers
from support.cli import run
from support.ugi import mock_command, talk

SCORE_AT_2 = "setoption name max_plies value 2", "setoption name at_limit value score"
ASK = "query gameover", "query result"


def sore_loser(batch):
    """Plays as `greedy` while it is not behind, and otherwise keeps a piece at home."""
    own, rival = batch.distances().T
    return np.where(own > rival, stallers.parker(batch), batch.sample("greedy"))


def test_a_staller_gets_no_positive_elo():
    report = sh.match.run([sore_loser, "greedy"], seed=1)
    assert report.standings[0].elo.high < 0
    assert (report.scored > report.games / 4, report.truncated) == (True, 0)


@pytest.mark.parametrize(("at_limit", "verdict"), [("score", "H0"), ("truncate", None)])
def test_a_staller_passes_no_sprt(at_limit, verdict):
    settings = {"sprt": (0, 100), "max_plies": 200, "at_limit": at_limit, "seed": 1}
    report = sh.match.run([sore_loser, "greedy"], 200, **settings)
    assert report.sprt.verdict == verdict
    if at_limit == "truncate":
        staller, rival = report.standings
        assert staller.score.low > 0.5
        assert staller.elo.low < staller.elo.value == 0 < staller.elo.high
        assert staller.elo.low == pytest.approx(-rival.elo.high)
        assert "could not reverse" in str(report)


def test_truncated_games_give_a_staller_no_lead_in_a_round_robin():
    entrants = [sore_loser, "greedy", "greedy"]
    report = sh.match.run(entrants, 180, max_plies=200, at_limit="truncate", seed=1)
    staller = report.standings[0]
    assert staller.score.low > 0.5
    assert staller.elo.low < staller.elo.value == 0 < staller.elo.high


@pytest.mark.parametrize("name", ["games.ccn", "games.jsonl"])
def test_scored_games_are_counted_as_the_records_have_them(tmp_path, name):
    match = "match", "greedy", "greedy:noise=0.1", "--games", 20, "--max-plies", 110, "--seed", 1
    report = run(*match, "--out", tmp_path / name, "--json").json()
    games = list(sh.records.read(tmp_path / name))
    scored = [game.termination for game in games].count("adjudication")
    assert 0 < report["scored"] == scored < 20
    winners = [game.tags[game.winner.title()] for game in games]
    for entrant in report["entrants"]:
        assert entrant["wins"] == winners.count(entrant["name"])
        assert entrant["score"] == entrant["score_of_all"]
    assert f"{scored} scored at the limit, 0 truncated" in run(*match).out


def test_the_engine_gives_the_result_at_the_limit():
    def answers(moves, *settings):
        said = talk(*settings, f"position startpos moves {moves}", *ASK)
        return [line.split()[1] for line in said[-2:]]

    assert answers("d1-e5", *SCORE_AT_2) == ["false", "none"]
    assert answers("d1-e5 o3-m9", *SCORE_AT_2) == ["true", "p2win"]
    assert answers("c2-e8 o3-m9", *SCORE_AT_2[::-1]) == ["true", "p1win"]
    assert answers("d1-e5 o3-m9 c2-e8", *SCORE_AT_2) == ["true", "p2win"]
    assert answers("a1-q1 o3-m9", *SCORE_AT_2) == ["true", "none"]


def test_the_engine_plays_its_last_move_for_the_score():
    position = sh.Position.start().play("d1-e5").play("n1-m5")
    least = min(position.play(move).distance("red") for move in position.legal_moves())

    def steps_after(*settings):
        said = talk(*settings, f"position fen {position.fen()}", "go depth 3")
        return position.play(said[-1].split()[1]).distance("red")

    assert steps_after(*SCORE_AT_2) == least < steps_after()
    past_the_limit = talk(*SCORE_AT_2, "position startpos moves d1-e5 n1-m5", "go depth 1")
    assert position.is_legal(past_the_limit[-1].split()[1])


def test_the_engine_refuses_scoring_without_a_limit():
    no_limit = "setoption name max_plies value 0"
    for lines in (no_limit, SCORE_AT_2[1]), (SCORE_AT_2[1], no_limit):
        assert talk(*lines) == ["info string scoring at the limit needs a ply limit"]
    assert "'truncate' or 'score', not 'draw'" in talk("setoption name at_limit value draw")[0]
    with pytest.raises(sh.SetupError, match="needs a ply limit"):
        talk(max_plies=None, at_limit="score")


def test_the_command_sets_the_engines_defaults():
    said, flags = [], ["--max-plies", "300", "--at-limit", "score"]
    with sh.ugi.Client([sys.executable, "-m", "sternhalma", "ugi", *flags], log=said.append):
        pass
    assert "> option name at_limit type combo default score var truncate var score" in said
    assert any(line.startswith("> option name max_plies type spin default 300 ") for line in said)


def test_a_client_tells_an_engine_that_wants_to_know_when_a_game_is_scored():
    def told(command, options=None):
        said, scored = [], sh.Game(max_plies=300, at_limit="score")
        with sh.ugi.Client(command, options, log=said.append) as engine:
            for game in sh.Game(max_plies=9), scored, scored, sh.Game():
                engine.best_move(game, depth=1)
        assert not any("info string" in line for line in said)
        return [" ".join(line.split()[3::2]) for line in said if "setoption" in line]

    own = [sys.executable, "-m", "sternhalma", "ugi"]
    assert told(own) == ["max_plies 300", "at_limit score", "at_limit truncate"]
    assert told(own, {"max_plies": 50}) == ["max_plies 50"]
    assert told(mock_command()) == []


def plies_to_the_end(batch):
    """For each game, how many random plies end it, or 0 if five do not."""
    left = np.zeros(len(batch), int)
    for ply in range(1, 6):
        left[batch.step(batch.sample("random")).terminated & (left == 0)] = ply
    return left.tolist()


@pytest.mark.parametrize(("at_limit", "expected"), [("score", [1, 2, 3, 4]), ("truncate", [0] * 4)])
def test_a_callable_sees_a_scored_limit(at_limit, expected):
    seen = []

    def looks_ahead(batch):
        seen.extend(plies_to_the_end(batch.take(range(len(batch)))))
        return batch.sample("greedy")

    sh.match.run([looks_ahead, "greedy"], games=2, max_plies=8, at_limit=at_limit, seed=1)
    assert sorted(seen) == expected
    seen.clear()
    talk("position startpos moves c2-e8", "go", agent=looks_ahead, max_plies=5, at_limit=at_limit)
    assert seen == expected[-1:]
