"""`perft --against`, on a generator with planted bugs."""

import json
import pickle
import shlex
import sys
from pathlib import Path

import pytest

import sternhalma as sh
from sternhalma import reference
from support import cli

START = sh.Position.start()
MOCK = Path(__file__).parents[1] / "support" / "mock_perft.py"
STANDARD = ["--players", 2, "--rules", "standard"]


def mock(bug):
    return shlex.join([sys.executable, "-S", str(MOCK), bug])


def first_in_suite(bug):
    checks = sh.perft.run_suite(mock(bug), depth=2, players=2, rules="standard")
    check = next(check for check in checks if check.difference)
    checks.close()
    position = check.position
    for move in check.difference.line:
        position = position.play(move)
    assert position == check.difference.position
    return check.difference


def test_a_correct_generator_of_the_standard_game_passes_its_part_of_the_suite():
    outcome = cli.run("perft", 2, "--against", mock("chats"), "--suite", *STANDARD)
    assert (outcome.status, outcome.err) == (0, "")
    assert outcome.out.endswith("21 positions, none with a difference\n")
    assert cli.run("perft", 3, "--against", mock("none")) == (
        0,
        "No difference up to depth 3.\n",
        "",
    )


def test_our_own_engine_passes_the_whole_suite():
    checks = list(sh.perft.run_suite([*cli.COMMAND, "ugi"], depth=2))
    assert len(checks) > 80
    assert [check.name for check in checks if check.difference] == []


def test_missing_moves_are_those_that_the_bug_overlooks():
    found = first_in_suite("short-chains")
    judge = reference.Position.from_fen(found.position.fen())
    assert found.missing == tuple(move for move in judge.legal_moves() if len(judge.path(move)) > 4)
    assert (found.extra, found.repeated, found.misplayed) == ((), (), None)


def test_a_chain_back_to_its_origin_is_extra():
    found = first_in_suite("circles")
    assert {move.origin == move.destination for move in found.extra} == {True}
    assert not found.missing


def test_a_move_with_two_chains_is_repeated():
    found = first_in_suite("repeats")
    chains = [*found.position.jump_chains(found.repeated[0].origin)]
    assert sum(chain[-1] == found.repeated[0].destination for chain in chains) > 1
    assert (found.missing, found.extra) == ((), ())


def test_wrong_passes():
    assert first_in_suite("never-passes").missing == (sh.Move.PASS,)
    assert "red has to pass" in str(first_in_suite("never-passes"))
    assert first_in_suite("always-passes").extra == (sh.Move.PASS,)


def test_playing_on_after_a_win_is_followed_down_to_the_win():
    found = first_in_suite("plays-on")
    assert (len(found.line), found.position.winner, found.expected) == (1, "red", 0)
    assert len(found.extra) == found.found > 0
    assert "red has won" in str(found)
    assert pickle.loads(pickle.dumps(found)) == found


def test_a_wrong_make_move_is_traced_to_the_move():
    found = sh.perft.compare(mock("leaves-a-piece"), START.play("d1-e6").play("n1-m5"), 3)
    rows = [
        sh.board.axial(hole)[1] for hole in (found.misplayed.origin, found.misplayed.destination)
    ]
    assert abs(rows[0] - rows[1]) > 3
    assert (found.missing, found.extra, found.repeated) == ((), (), ())
    assert "check making and unmaking" in str(found)


def test_the_command_prints_the_fen_and_the_moves_and_exits_1():
    pieces = {"red": ["a1"], "blue": ["b1", "b2", "c1", "d4", "i5"]}
    before = sh.Position.from_pieces(pieces, "blue")
    arguments = ["perft", 4, "--fen", before.fen(), "--against", mock("never-passes")]
    outcome = cli.run(*arguments)
    assert (outcome.status, outcome.err) == (1, "")
    assert outcome.out.splitlines()[:4] == [
        "after:     d4-c3",
        f"fen:       {before.play('d4-c3').fen()}",
        "perft 1:   0, but should be 1",
        "missing:   pass",
    ]
    found = json.loads(cli.run(*arguments, "--json").out)["difference"]
    assert (found["line"], found["missing"], found["extra"]) == (["d4-c3"], ["pass"], [])


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("dies", "exited with status 1 ('index out of range')"),
        ("floods", "1,001 lines of nonsense"),
        ("searches", "does not know go perft"),
        ("no-count", "'c2-e8: many', which does not end in a count"),
        ("other-notation", "'c2e8: 1'"),
        ("hangs", "no 'Nodes searched' within 0.2 s"),
    ],
)
def test_a_program_that_fails_gets_one_line(fault, cause):
    timeout = 0.2 if fault == "hangs" else 30
    message = cli.run("perft", 2, "--against", mock(fault), "--timeout", timeout).refusal()
    assert cause in message
    assert f"perft 1 of {START.fen()}" in message
    assert "\x1b" not in message


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "Missing argument 'depth'"),
        ([1, "--against", "./no-such-program"], "cannot be started"),
        ([1, "--against", ""], "must name a program"),
        ([0, "--against", "x"], "depth"),
        ([1, "--against", "x", "--timeout", 0], "timeout"),
        ([1, "--against", "x", "--divide"], "--divide does not go with --against"),
        ([1, "--timeout", 1], "--against"),
        (["--suite", "--fen", START.fen()], "--fen does not go with --suite"),
        (["--suite", "--players", 6, "--rules", "diamond25"], "no position"),
        (["--suite", "no-such-file"], "no-such-file"),
        ([3, "--parts", 2, "--divide"], "--parts does not go with --divide"),
        ([3, "--parts", 0], "--parts must"),
        ([3, "--split", 4], "--split must"),
    ],
)
def test_mistakes_are_named(arguments, cause):
    assert cause in cli.run("perft", *arguments).refusal()
