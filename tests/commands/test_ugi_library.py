"""`sh.ugi`, called from Python."""

import io
import pickle
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

import sternhalma as sh
from support import mock_engine
from support.ugi import mock_command, talk

START = sh.Position.start()


def test_a_client_gets_a_move_and_leaves_the_game_alone():
    game, traffic = sh.Game(), []
    game.play("c2-e8")
    with sh.ugi.Client(mock_command(), {"Move Overhead": 5}, log=traffic.append) as engine:
        assert engine.name == "Mock"
        assert engine.best_move(game, depth=2) == mock_engine.best(game.position)
    assert len(game.history) == 1
    assert [line[2:] for line in traffic if line[0] == "<" and line != "< isready"] == [
        "ugi",
        "setoption name Move Overhead value 5",
        "position startpos moves c2-e8",
        "go depth 2",
        "quit",
    ]


@pytest.mark.parametrize("kind", ["crash", "illegal"])
def test_an_engine_that_fails_is_started_again(tmp_path, kind):
    with sh.ugi.Client(mock_command(kind, tmp_path / "marker")) as engine:
        with pytest.raises(sh.ugi.EngineError, match=r"^the engine (exited|played)") as caught:
            engine.best_move(START)
        assert engine.best_move(START) == mock_engine.best(START)
    copy = pickle.loads(pickle.dumps(caught.value))
    assert (copy.kind, str(copy)) == (kind, str(caught.value))


def test_an_interrupted_search_does_not_answer_the_next():
    def interrupt(line):
        if line.startswith("> info depth") and pending:
            raise pending.pop()

    pending, later = [KeyboardInterrupt], START.play("c2-e8")
    with sh.ugi.Client([sys.executable, "-m", "sternhalma", "ugi"], log=interrupt) as engine:
        with pytest.raises(KeyboardInterrupt):
            engine.best_move(START, time=20)
        assert engine.best_move(later, depth=2) == sh.Engine().search(later, depth=2).move


def test_threads_that_share_a_client_get_their_own_answers():
    positions = [START, *map(START.play, START.legal_moves())] * 2
    with sh.ugi.Client(mock_command(), timeout=10) as engine, ThreadPoolExecutor(4) as threads:
        moves = list(threads.map(engine.best_move, positions))
    assert moves == [mock_engine.best(position) for position in positions]


def test_mistakes_are_refused_before_the_engine_starts():
    engine = sh.ugi.Client("./no-such-engine")
    with pytest.raises(sh.SetupError, match="`depth`, `nodes` or `time`"):
        engine.best_move(START, depth=1, time=1)
    with pytest.raises(sh.IllegalMoveError, match="game is over"):
        engine.best_move(sh.Position.from_pieces({"red": ["q1"], "blue": ["i5"]}))
    with pytest.raises(sh.SetupError, match="line break"):
        sh.ugi.Client("./no-such-engine", {"hash": "1\nquit"})
    with pytest.raises(sh.SetupError, match="must name a program"):
        sh.ugi.Client("")
    with pytest.raises(sh.ugi.EngineError, match="cannot be started"):
        engine.best_move(START)


def test_our_engine_runs_on_streams():
    assert talk("query fen", "quit", "isready", players=3) == [
        f"response {sh.Position.start(3).fen()}"
    ]
    with pytest.raises(sh.SetupError, match="binary"):
        sh.ugi.serve(io.StringIO("quit\n"), io.BytesIO())
