"""`py:MODULE:NAME` in `simulate`, `play` and `ugi`."""

import io
import os
import subprocess
import sys
from pathlib import Path

import pytest

import sternhalma as sh
from support import policies
from support.cli import run

START, OWN = sh.Position.start(), "py:support.policies:"


@pytest.fixture
def typing(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [*sys.path])
    return lambda text: monkeypatch.setattr("sys.stdin", io.StringIO(text))


def command(*arguments, folder, typed=""):
    """With -P, Python leaves the current folder off its path, as the installed command does."""
    paths = os.pathsep.join(
        [os.environ.get("PYTHONPATH") or "none", str(Path(__file__).parents[1])]
    )
    return subprocess.run(
        [sys.executable, "-P", "-m", "sternhalma", *arguments],
        cwd=folder,
        env=os.environ | {"PYTHONPATH": paths},
        input=typed,
        capture_output=True,
        text=True,
        timeout=120,
    )


def test_a_module_of_the_current_folder_fails_with_its_traceback(tmp_path):
    (tmp_path / "bots.py").write_text("def policy(batch):\n    open('weights.npz')")
    done = command("simulate", "2", "--agent=py:bots:policy", folder=tmp_path)
    assert done.returncode == 1
    assert 'bots.py", line 2, in policy' in done.stderr


def test_mistakes_get_one_line(typing):
    assert "no module absent" in run("simulate", "--agent=py:absent:policy").refusal()
    assert "clumsy chose an illegal action" in run("simulate", f"--agent={OWN}clumsy").refusal()


def test_a_seat_plays_but_its_record_runs_no_code(typing):
    typing("c2-e8\n")
    assert run("play", "human", f"{OWN}forward", "--out=game.ccn").status == 0
    (game,) = sh.records.read("game.ccn")
    assert game.history[1].move == policies.forward_move(START.play("c2-e8"))
    assert game.tags["Blue"] == game.tags["BlueSeat"] == f"{OWN}forward"

    Path("planted.py").write_text("raise AssertionError('imported')")
    game.tags["BlueSeat"] = " PY:planted:policy"
    sh.records.write("planted.ccn", [game])
    assert "a record may not run code" in run("play", "--load=planted.ccn").refusal()
    for seats in ["--level=1"], ["human", f"{OWN}forward"]:
        assert run("play", "--load=planted.ccn", *seats).status == 0


def test_a_seat_that_fails_ends_the_game(typing):
    typing("c2-e8\no3-m9\n")
    outcome = run("play", "human", f"{OWN}clumsy")
    assert outcome.status == 2
    assert "clumsy chose an illegal action" in outcome.err
    assert START.play("c2-e8").fen() in outcome.out
    with pytest.raises(sh.NotationError):
        run("play", f"{OWN}failing", "human")


def test_ugi_answers_with_the_agent_and_keeps_its_prints_apart(tmp_path):
    typed = "ugi\nsetoption name agent value py:os:abort\nposition startpos moves c2-e8\ngo\n"
    done = command("ugi", f"--agent={OWN}chatty", folder=tmp_path, typed=typed)
    lines = done.stdout.splitlines()
    assert (done.returncode, done.stderr) == (0, "bestmove a1-a1\n")
    assert lines[0].endswith(f"{OWN}chatty")
    assert "is not an option" in lines[-2]
    assert lines[-1] == f"bestmove {policies.forward_move(START.play('c2-e8'))}"


def served(agent, commands, answers):
    sh.ugi.serve(io.BytesIO(commands.encode()), answers, agent=agent)
    return answers.getvalue().decode().splitlines()


def test_ugi_gives_one_bestmove_whatever_the_agent_does():
    (line,) = served("greedy", "go infinite\nstop\n", io.BytesIO())
    assert START.is_legal(line.removeprefix("bestmove "))
    why, line = served(policies.clumsy, "go\n", io.BytesIO())
    assert ("illegal action" in why, line) == (True, "bestmove 0000")
    won = sh.simulate(1, seed=1, keep_moves=True).game(0).position.fen()
    assert served(pytest.fail, f"position fen {won}\ngo\n", io.BytesIO())[-1] == "bestmove 0000"
    with pytest.raises(sh.NotationError):
        served(policies.failing, "go\n", answers := io.BytesIO())
    assert answers.getvalue() == b"bestmove 0000\n"
    with pytest.raises(sh.SetupError, match="would run code"):
        served(f"{OWN}forward", "", io.BytesIO())
