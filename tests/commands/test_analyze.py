"""`sternhalma analyze`."""

import pytest

import sternhalma as sh
from sternhalma import reference
from support.cli import run

WIN_IN_THREE = sh.Position.from_pieces({"red": ["l5"], "blue": ["i5"]})


@pytest.fixture
def saved(tmp_path):
    path = tmp_path / "games.ccn"
    path.write_text("1. d1-e5 *\n\n1. c2-e8 o3-m9 2. c1-e7 *\n")
    return path


@pytest.mark.parametrize("players", [2, 3, 6])
def test_json_agrees_with_the_engine_and_every_line_is_legal(players):
    report = run("analyze", "c2-e8", "--players", players, "--depth", 3, "--json").json()
    game = sh.Game(players)
    game.play("c2-e8")
    expected = sh.Engine().search(game, depth=3)
    assert report["fen"] == game.position.fen()
    assert (report["move"], report["score"]) == (str(expected.move), expected.score)
    assert report["depths"][-1]["depth"] == report["depth"] == 3
    for found in report["depths"]:
        position = reference.Position.from_fen(report["fen"])
        assert position.play(found["path"]) == position.play(found["pv"][0])
        for move in found["pv"]:
            position = position.play(move)


def test_text_has_a_row_for_each_depth_and_the_best_move():
    heading, *rows, best = run("analyze", "--depth", 3).out.splitlines()
    assert heading.split() == ["depth", "score", "nodes", "seconds", "line"]
    assert [row.split()[0] for row in rows] == ["1", "2", "3"]
    assert sh.Move.parse(best.split()[3]) == sh.Move.parse(rows[-1].split()[4])


def test_several_lines_are_shown_best_first():
    expected = [str(result.move) for result in sh.Engine().analyze(sh.Position.start(), 2)]
    report = run("analyze", "--depth", 2, "--lines", 3, "--json").json()
    assert [line["move"] for line in report["lines"]] == expected
    assert report["move"] == expected[0]
    _, *rows, best = run("analyze", "--depth", 2, "--lines", 3).out.splitlines()
    assert [row.split()[4] for row in rows[3:]] == expected
    assert best.count("(") == 3


def test_a_proven_win_is_named():
    assert run("analyze", "--fen", WIN_IN_THREE.fen(), "--depth", 4).out.endswith("(win in 3)\n")


def test_a_saved_game_is_analyzed_at_any_ply(saved):
    def fen(*arguments):
        return run("analyze", "--load", saved, *arguments, "--depth", 1, "--json").json()["fen"]

    start = sh.Position.start()
    assert fen() == start.play("d1-e5").fen()
    assert fen("--game", 2, "--ply", 1, "n1-m5") == start.play("c2-e8").play("n1-m5").fen()
    assert fen("--game", 2, "--ply", -3) == start.play("c2-e8").fen()
    assert "holds 2" in run("analyze", "--load", saved, "--game", 3).refusal()
    assert "--ply" in run("analyze", "--load", saved, "--ply", 2).refusal()
    assert "players is 3" in run("analyze", "--load", saved, "--players", 3).refusal()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--depth", -1], "depth"),
        (["--time", "nan"], "time"),
        (["--threads", 0], "threads"),
        (["--lines", 0], "lines"),
        (["--ply", 1], "--load"),
        (["--game", 1], "--load"),
        (["--load", "no-such-file.ccn"], "no-such-file.ccn"),
        (["a1-q1"], "a1-q1"),
        (["--fen", WIN_IN_THREE.fen(), "l5-m6", "i5-i6", "m6-n1"], "red has won"),
    ],
)
def test_mistakes_are_named(arguments, cause):
    assert cause in run("analyze", *arguments).refusal()


def test_a_saved_game_keeps_a_scored_limit(tmp_path):
    def analyzed(game, *arguments):
        sh.records.write(tmp_path / "game.ccn", game)
        return run("analyze", "--load", tmp_path / "game.ccn", "--depth", 4, "--json", *arguments)

    assert analyzed(sh.Game(start=WIN_IN_THREE, max_plies=2)).json()["win_in"] == 3
    short = sh.Game(start=WIN_IN_THREE, max_plies=2, at_limit="score")
    assert analyzed(short).json()["win_in"] is None

    game = sh.simulate(1, seed=1, max_plies=12, at_limit="score", keep_moves=True).game(0)
    assert "scored at its ply limit; --ply" in analyzed(game).refusal()
    for ply in 10, 11:
        position = game.positions[ply]
        steps = {
            str(move): position.play(move).distance(position.turn)
            for move in position.legal_moves()
        }
        assert steps[analyzed(game, "--ply", ply).json()["move"]] == min(steps.values())
