"""The widget's Python side. tests/browser/test_notebook.py has it in JupyterLab."""

import subprocess
import sys

import numpy as np
import pytest

import sternhalma as sh
from sternhalma.widget import Board

NEARLY_PLACED = {"red": ["m5"], "green": ["i5"], "purple": ["i1"]}


def request(board, action, value=None):
    """Delivers what the browser sends, and returns what it is then to show."""
    content = {"action": action, "value": value, "game": state_of(board)["game"]}
    data = {"method": "custom", "content": content}
    board.comm.handle_msg({"content": {"data": data}, "buffers": []})
    return state_of(board)


def state_of(board):
    return board.get_state()["_state"]


def test_a_click_is_played_in_the_game_and_answered():
    game = sh.Game()
    board = Board(game, computers={"blue": 1})
    state = request(board, "play", ["c2", "e8"])
    assert board.game is game
    assert [ply.color for ply in game.history] == ["red", "blue"]
    assert (state["view"]["fen"], state["can_move"]) == (game.position.fen(), True)

    state = request(board, "undo")
    assert (game.history, state["can_undo"]) == ((), False)
    assert "no piece" in request(board, "play", ["i5", "i6"])["error"]
    with pytest.raises(IndexError, match="no move by a person"):
        board.undo()


def test_a_click_on_a_game_that_has_changed_plays_nothing():
    board = Board()
    for move in "c1-e7", "o3-m9":
        board.game.play(move)
    state = request(board, "play", ["c2", "e8"])
    assert len(board.game.history) == state["ply"] == 2
    assert "had changed" in state["error"]


@pytest.mark.parametrize(
    ("players", "rules"),
    [(6, "long_jumps"), (3, "star37,finish_chains"), (2, "diamond25"), (2, "camp15")],
)
def test_seeded_computers_of_every_kind_open_the_game(players, rules):
    def opening():
        game = sh.Game(players, rules)
        agents = [2, "random", lambda batch: batch.sample(), "greedy", 1]
        board = Board(game, dict(zip(game.start.colors[:-1], agents, strict=False)), seed=1)
        assert state_of(board)["facing"] == game.turn == game.start.colors[-1]
        assert len(board.get_state()["_geometry"]["holes"]) == len(sh.board.holes(rules))
        return game.history

    assert opening() == opening()


def test_computers_go_on_by_request_once_the_person_has_a_place():
    game = sh.Game(start=sh.Position.from_pieces(NEARLY_PLACED, turn="red", rules="play_on"))
    board = Board(game, {"green": "greedy", "purple": "greedy"})
    board.play("m5-n1")
    assert len(game.history) == 1
    while state_of(board)["awaits_computer"]:
        assert request(board, "advance")["error"] == ""
    assert state_of(board)["status"] == f"Places: {', '.join(game.places)}"
    board.undo()
    assert game.history == ()


def test_stepping_shows_earlier_positions_and_leaves_the_game_alone():
    board, seen = Board(), []
    for move in "c2-e8", "o3-m9":
        board.play(move)
    board.observe(lambda change: seen.append(change.new), "ply")
    state = request(board, "show", 1)
    assert board.position == board.game.positions[1]
    assert (state["status"], state["can_move"]) == ("Ply 1 of 2: red played c2-e8", False)
    with pytest.raises(sh.SetupError, match="ply"):
        board.ply = 3
    board.game.concede("red")
    board.refresh()
    assert seen == [1, 2]
    assert state_of(board)["status"] == "Blue wins (resignation)"
    assert state_of(board)["view"]["legal_moves"] == []


def test_a_policy_is_read_in_the_movers_view_and_lasts_for_its_position():
    board = Board()
    board.play("c2-e8")
    logits = np.full(sh.encoding.ACTIONS, -np.inf, np.float32)
    for move in board.position.legal_moves():
        logits[sh.encoding.encode(board.position, move)] = str(move) == "o3-m9"
    board.color_moves(logits)
    assert {move for move, value in state_of(board)["moves"].items() if value} == {"o3-m9"}
    board.color_moves({"O3 - M9": np.float32(0.5)})
    board.color_holes({0: 1, "E8": -2})
    assert state_of(board)["moves"] == {"o3-m9": 0.5}
    board.play("o3-m9")
    assert (state_of(board)["moves"], state_of(board)["holes"]) == (None, {"a1": 1, "e8": -2})


def test_functions_follow_the_position_and_their_errors_are_shown():
    board = Board(sh.Game(rules="star37"))
    board.color_holes(lambda position: np.arange(121) / {"red": 1}[position.turn])
    assert state_of(board)["holes"] == {
        sh.board.name(hole): hole for hole in sh.board.holes("star37")
    }
    board.play(board.game.legal_moves()[0])
    assert (state_of(board)["holes"], state_of(board)["error"][:8]) == (None, "KeyError")
    board.ply = 0
    assert (len(state_of(board)["holes"]), state_of(board)["error"]) == (37, "")


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda _: Board(sh.Position.start()), "takes a Game"),
        (lambda _: Board(computers=["blue"]), "is a dict"),
        (lambda _: Board(computers={"green": 3}), "green is not in this game"),
        (lambda _: Board(computers={"blue": 6}), "level of blue"),
        (lambda _: Board(computers={"blue": "py:os:getcwd"}), "would run code"),
        (lambda _: Board(facing="green"), "green is not in this game"),
        (lambda board: board.color_holes({"a1": 1}), "a1 is not a hole of star37"),
        (lambda board: board.color_holes({"i5": "1"}), "i5 must be a finite number"),
        (lambda board: board.color_holes([np.nan] * 121), "finite number"),
        (lambda board: board.color_moves(np.zeros((1, 1211))), r"shape \(1, 1211\)"),
        (lambda board: board.color_moves({"i5-i6": 1}), "i5"),
    ],
)
def test_bad_input_names_its_cause_and_changes_nothing(call, cause):
    board = Board(sh.Game(rules="star37"))
    board.color_holes({"i5": 1})
    with pytest.raises(sh.SternhalmaError, match=cause):
        call(board)
    board.play(board.game.legal_moves()[0])
    assert (state_of(board)["holes"], state_of(board)["error"]) == ({"i5": 1}, "")


def test_a_missing_extra_names_the_command():
    script = "import sys; sys.modules['anywidget'] = None; import sternhalma; sternhalma.widget"
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert 'pip install ".[widget]"' in done.stderr


def test_a_scored_game_shows_the_rounds_left_and_who_is_nearest():
    board = Board(sh.Game(max_plies=3, at_limit="score"))
    board.play("d1-e5")
    board.play("o3-m9")
    assert state_of(board)["status"] == "Red to move. 1 round left; blue is nearest."
    board.play("c2-e8")
    assert state_of(board)["status"] == "Red wins (adjudication)"
    assert not state_of(board)["can_move"]


def test_a_person_plays_a_team_whose_finished_colour_passes():
    pieces = {"red": ["m5"], "yellow": ["i3"], "blue": ["e6"], "purple": ["i7"]}
    game = sh.Game(start=sh.Position.from_pieces(pieces, rules="pairs"))
    board = Board(game, {"yellow": "random", "purple": "random"}, seed=1)
    board.play("m5-n1")
    board.play("e6-e7")
    assert (board.ply, state_of(board)["status"]) == (6, "Blue to move, with red")
    board.undo()
    assert board.ply == 2
    board.play("e6-d1")
    assert state_of(board)["status"] == "Red and blue win"


def test_computers_wait_for_play_once_the_person_has_finished():
    pieces = {"red": ["m5"], "yellow": ["i3"], "blue": ["i5"], "purple": ["i7"]}
    game = sh.Game(start=sh.Position.from_pieces(pieces, rules="pairs"), max_plies=40)
    board = Board(game, dict.fromkeys(["yellow", "blue", "purple"], "random"))
    board.play("m5-n1")
    assert (board.ply, state_of(board)["awaits_computer"]) == (1, True)
