"""`sternhalma ugi`."""

import gc
import queue
import subprocess
from types import SimpleNamespace

import pytest

import sternhalma as sh
from sternhalma import reference
from support.cli import COMMAND
from support.ugi import talk

START = sh.Position.start()
WIN_IN_ONE = sh.Position.from_pieces({"red": ["m5"], "blue": ["i5"]})


def test_a_conversation_through_pipes():
    script = b"ugi\r\nisready\nuginewgame\nposition startpos moves c2-e8\n\xff\ngo depth 3\n"
    done = subprocess.run([*COMMAND, "ugi"], input=script, capture_output=True, timeout=60)
    assert (done.returncode, done.stderr) == (0, b"")
    lines = done.stdout.decode("ascii").splitlines()
    assert lines[0] == f"id name Sternhalma {sh.__version__}"
    assert lines[lines.index("ugiok") + 1] == "readyok"
    reports = [line.split() for line in lines if line.startswith("info depth")]
    assert [words[2] for words in reports] == ["1", "2", "3"]
    line = reports[-1][reports[-1].index("pv") + 1 :]
    assert lines[-1] == f"bestmove {line[0]}"
    position = reference.Position.start().play("c2-e8")
    for move in line:
        position = position.play(move)


def test_a_session_frees_its_hash_table_without_the_cycle_collector():
    def engines():
        return sum(type(each) is sh.Engine for each in gc.get_objects())

    gc.disable()
    try:
        before = engines()
        talk("go depth 1")
        assert engines() == before
    finally:
        gc.enable()


def test_every_declared_option_accepts_its_default():
    declared = [line.split() for line in talk("ugi") if line.startswith("option")]
    assert len(declared) == 8
    settings = [f"setoption name {words[2]} value {words[6]}" for words in declared]
    assert talk(*settings, "isready") == ["readyok"]


@pytest.mark.parametrize(
    ("position", "answers"),
    [
        ("startpos", ["true", "false", "none"]),
        ("startpos moves c2-e8", ["false", "false", "none"]),
        (f"fen {WIN_IN_ONE.fen()} moves m5-n1", ["false", "true", "p1win"]),
        (
            f"fen {sh.Position.from_pieces({'red': [60], 'blue': [0]}).fen()}",
            ["true", "true", "p2win"],
        ),
    ],
)
def test_queries(position, answers):
    said = talk(f"position {position}", "query p1turn", "query gameover", "query result")
    assert said == [f"response {answer}" for answer in answers]


def test_the_ply_limit_ends_a_game_without_a_draw():
    limit, ask = "setoption name max_plies value 2", ("query gameover", "query result")
    over = ["response true", "response none"]
    assert talk(limit, "position startpos moves c2-e8", *ask)[0] == "response false"
    assert talk(limit, "position startpos moves c2-e8 o3-m9", *ask) == over
    assert talk(limit, "position startpos moves a1-q1 o3-m9", *ask)[1:] == over


def test_a_runner_that_never_ends_games_is_safe_by_default():
    shuffle = "position startpos moves" + " d1-e5 n1-m5 e5-d1 m5-n1" * 250
    assert talk(shuffle, "query gameover") == ["response true"]
    no_limit = "setoption name max_plies value 0"
    assert talk(no_limit, shuffle, "query gameover") == ["response false"]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("uci", "not a command"),
        ("\x00", "not a command"),
        ("stop now", "takes no argument"),
        ("position", "expected"),
        ("position fen moves a1-b1", "expected"),
        ("position startpos c2-e8", "expected"),
        ("position startpos moves d1-e5 a1-q1", "move 2"),
        ("position startpos moves z9-e5", "move 1"),
        ("position fen R/RR R", "FEN"),
        ("go depth", "depth needs a whole number"),
        ("go depth 1.5", "depth needs a whole number"),
        ("go depth ²", "depth needs a whole number"),
        ("go nodes " + "9" * 5000, "up to 18 digits"),
        ("go movetime -1", "negative"),
        ("go wtime 5", "p1time"),
        ("go p7time 5", "not a limit"),
        ("setoption hash 5", "expected"),
        ("setoption name hash value 0", "hash"),
        ("setoption name players value 5", "5"),
        ("setoption name rules value fast", "fast"),
        ("setoption name Move Overhead value 1", "'move overhead' is not an option"),
        ("query", "not a query"),
        ("query \u2028winner", "not a query"),
    ],
    ids=lambda text: ascii(text)[:30],
)
def test_a_malformed_line_gets_an_info_string_and_changes_nothing(line, cause):
    complaint, answer = talk("position startpos moves c2-e8", line, "query fen")
    assert complaint.startswith("info string ")
    assert cause in complaint
    assert complaint.isprintable()
    assert answer == f"response {START.play('c2-e8').fen()}"


def test_untidy_lines_are_read():
    lines = "\ufeff  IsReady \r", " \t\r", "position startpos moves", "query\tP1Turn"
    assert talk(*lines) == ["readyok", "response true"]


@pytest.mark.parametrize("start", ["", "\ufeff"])
@pytest.mark.parametrize("filler", [" ", "é"])
def test_a_line_past_the_limit_is_refused_whole(start, filler):
    complaint, answer = talk(f"{start}quit{filler * 3 * 2**20}quit", "isready")
    assert ("longer than" in complaint, answer) == (True, "readyok")


def test_options_say_what_startpos_means():
    settings = "setoption name Rules value long_jumps", "setoption name players value 3"
    said = talk(*settings, "query fen", "position startpos", "query fen")
    assert said == [
        f"response {each.fen()}" for each in (START, sh.Position.start(3, "long_jumps"))
    ]


def test_a_win_is_reported_as_mate():
    *_, report, answer = talk(f"position fen {WIN_IN_ONE.fen()}", "go depth 2")
    assert " score mate 1 " in report
    assert WIN_IN_ONE.play(answer.split()[1]).winner == "red"


def test_a_finished_game_still_gets_a_bestmove():
    complaint, answer = talk(f"position fen {WIN_IN_ONE.fen()} moves m5-n1", "go depth 1")
    assert complaint.startswith("info string ")
    assert answer == "bestmove 0000"


def test_a_forced_pass_is_a_move():
    walled = sh.Position.from_pieces({"red": ["a1"], "blue": ["b1", "b2", "c1", "c3", "i5"]})
    assert talk(f"position fen {walled.fen()}", "go depth 2")[-1] == "bestmove pass"


@pytest.mark.parametrize(
    "limits",
    ["depth 0", "nodes 0", "movetime 0", "p1time -5 p2time 0", "p2time 1 depth 1 movestogo 0"]
    + [f"{huge} {'9' * 18} nodes 50" for huge in ("depth", "movetime", "p1time")]
    + [f"nodes {'9' * 18} depth 1"],
)
def test_extreme_limits_still_give_a_legal_move(limits):
    name, move = talk(f"go {limits}")[-1].split()
    assert name == "bestmove"
    assert START.is_legal(move)


def test_queued_searches_each_answer_for_their_own_position():
    said = talk("go depth 3", "uginewgame", "position startpos moves c2-e8", "go depth 2")
    first, second = (line.split()[1] for line in said if line.startswith("bestmove"))
    assert START.is_legal(first)
    assert START.play("c2-e8").is_legal(second)


@pytest.mark.parametrize("ending", [["stop"], ["quit", "isready"], []])
def test_an_infinite_search_ends_with_one_bestmove(ending):
    said = talk("go infinite", *ending)
    assert [line.split()[0] for line in said if not line.startswith("info depth")] == ["bestmove"]


@pytest.mark.parametrize("position", [START, WIN_IN_ONE])
def test_an_infinite_search_answers_isready_and_waits_for_stop(position):
    said = queue.SimpleQueue()

    def next_reply():
        while (line := said.get(timeout=30)).startswith("info"):
            pass
        return line

    def script():
        yield "go infinite"
        assert said.get(timeout=30).startswith("info depth")
        yield "isready"
        assert next_reply() == "readyok"
        yield "query p1turn"
        assert next_reply() == "response true"
        yield "stop"
        assert position.is_legal(next_reply().removeprefix("bestmove "))

    lines = script()
    commands = SimpleNamespace(
        readline=lambda _: (line := next(lines, "")) and f"{line}\n".encode()
    )
    answers = SimpleNamespace(
        write=lambda line: said.put(line.decode().strip()), flush=lambda: None
    )
    sh.ugi.serve(commands, answers, start=position)
    assert lines.gi_frame is None, "the session ended before the script made all its checks"


@pytest.mark.parametrize(
    ("limits", "seconds"),
    [
        ("depth 3", None),
        ("movetime 250", 0.25),
        ("p1time 1 p2time 40000", 1.0),
        ("p2time 40000 p1inc 9000 p2inc 1000", 1.8),
        ("p2time 40000 movestogo 4", 10.0),
        ("p2time 100 p2inc 5000", 0.04),
        ("p2time 0", 0.001),
    ],
)
def test_the_mover_spends_a_part_of_its_own_clock(monkeypatch, limits, seconds):
    def refuse(engine, game, depth, nodes, time, **_):
        raise sh.SetupError(f"asked for {time}")

    monkeypatch.setattr(sh.Engine, "analyze", refuse)
    said = talk("position startpos moves c2-e8", f"go {limits}")
    assert said[0] == f"info string asked for {seconds}"
