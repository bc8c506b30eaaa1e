"""`sternhalma match` with UGI engines, sound and faulty."""

import json
import re
import shlex
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import sternhalma as sh
from support.cli import COMMAND, run
from support.ugi import mock

RACE = sh.Position.from_pieces({"red": ["k5"], "blue": ["g5"]}).fen()
SHORT = "--fen", RACE, "--opening-plies", 0
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="uses signals")


@pytest.mark.parametrize("habit", ["none", "untidy", "twice", "leave"])
def test_a_sound_engine_plays_its_games_out(habit):
    report = run(
        "match", mock(habit), "greedy", *SHORT, "--games", 4, "--depth", 1, "--json"
    ).json()
    assert report["forfeits"] == []
    assert [(each["name"], each["wins"]) for each in report["entrants"]] == [
        ("Mock", 2),
        ("greedy", 2),
    ]


@pytest.mark.parametrize(
    ("fault", "kind", "detail"),
    [
        ("crash", "crash", "exited with status 1 ('out of cheese')"),
        ("hang", "timeout", "sent no bestmove within 0.51 s"),
        ("flood", "timeout", "sent no bestmove"),
        ("flood-line", "timeout", "sent no bestmove"),
        ("flood-errors", "timeout", "sent no bestmove"),
        ("illegal", "illegal", "played 'i5-i6'"),
        ("nonsense", "illegal", "played 'e2e4!'"),
        ("empty", "illegal", "without a move"),
    ],
)
def test_a_fault_forfeits_one_game_and_the_match_goes_on(tmp_path, fault, kind, detail):
    out, engine = tmp_path / "games.jsonl", mock(fault, tmp_path / "marker")
    limits = "--games", 4, "--time", 0.01, "--grace", 0.5 if kind == "timeout" else 60
    report = run("match", engine, "greedy", *SHORT, *limits, "--out", out, "--json").json()
    [forfeit] = report["forfeits"]
    assert (forfeit["game"], forfeit["entrant"], forfeit["kind"]) == (1, 0, kind)
    assert detail in forfeit["detail"]
    assert [each["wins"] for each in report["entrants"]] == [1, 3]
    games = list(sh.records.read(out))
    assert [game.termination for game in games] == ["forfeit"] + ["finished"] * 3
    assert games[0].winner == "blue"
    assert detail in games[0].tags["Forfeit"]


def test_among_three_a_forfeit_is_a_loss_though_nobody_wins():
    entrants = mock("illegal"), "greedy", "random"
    report = run("match", *entrants, "--players", 3, "--games", 3, "--json").json()
    assert [each["wins"] for each in report["entrants"]] == [0, 0, 0]
    assert [each["score"]["value"] for each in report["entrants"]] == [0, 0.5, 0.5]
    assert [each["forfeits"] for each in report["entrants"]] == [3, 0, 0]


def test_the_text_report_names_the_first_forfeits():
    lines = run("match", mock("illegal"), "greedy", *SHORT, "--games", 6).out.splitlines()
    assert lines[0].endswith("0 truncated, 6 forfeited")
    assert "Mock forfeited 6 of the games." in lines
    assert lines[-2].startswith("Game 5: Mock played 'i5-i6'")
    assert "and 1 more" in lines[-1]


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_what_a_crashed_engine_started_is_ended(tmp_path):
    engine = mock("orphan", tmp_path / "marker")
    report = run("match", engine, "greedy", *SHORT, "--games", 2, "--depth", 1, "--json").json()
    [forfeit] = report["forfeits"]
    helper = re.fullmatch(r"exited with status 3 \('(\d+)'\)", forfeit["detail"])[1]
    status = Path("/proc", helper, "status")
    assert not status.exists() or "zombie" in status.read_text()


def test_the_clock_runs_down_and_gains_its_increment():
    limits = "--games", 2, "--clock", "60+30", "--max-plies", 7
    traffic = run("match", mock("slow"), "greedy", *limits, "--verbose").err
    first, second, *_ = re.findall(r"go p1time (\d+) p2time \d+ p1inc 30000 p2inc 30000", traffic)
    assert int(first) == 60_000
    assert 60_000 < int(second) <= 89_900


def test_the_grace_on_a_clock_is_given_once_a_game():
    limits = "--games", 2, "--clock", "0.05", "--grace", 0.2
    report = run("match", mock("slow"), "greedy", *limits, "--json").json()
    assert [forfeit["kind"] for forfeit in report["forfeits"]] == ["timeout"] * 2
    assert report["entrants"][0]["moves"] <= 4


def test_options_reach_the_engine_that_they_name():
    match = "match", mock(), mock(), *SHORT, "--games", 2
    outcome = run(*match, "--option", "2:move overhead=5", "--verbose")
    sent = [line for line in outcome.err.splitlines() if "setoption" in line]
    assert sent == ["2 < setoption name move overhead value 5"]
    assert "Mock has no option 'hash'" in run(*match, "--option", "hash=5").refusal()


@pytest.mark.parametrize(
    ("engine", "cause"),
    [
        ("ugi:./no-such-engine", "cannot be started"),
        (f"ugi:{shlex.quote(sys.executable)} no-such-script.py", "can't open file"),
    ],
)
def test_a_command_that_is_no_engine_is_the_users_mistake(engine, cause):
    assert cause in run("match", engine, "greedy").refusal()


def test_an_engine_that_never_says_ugiok_is_the_users_mistake():
    assert "sent no ugiok" in run("match", mock("mute"), "greedy", "--timeout", 0.2).refusal()


@pytest.mark.parametrize("players", [2, 3])
def test_our_own_engine_plays_through_ugi(players):
    setup = "--players", players, "--rules", "anti_block", "--games", players, "--seed", 1
    report = run("match", "search", "random", *setup, "--nodes", 2000, "--json").json()
    assert report["forfeits"] == []
    assert report["entrants"][0]["name"] == f"Sternhalma {sh.__version__}"
    assert report["entrants"][0]["wins"] == players


@posix_only
@pytest.mark.parametrize(("jobs", "interrupt"), [(1, signal.SIGINT), (2, signal.SIGTERM)])
def test_an_interrupted_match_keeps_its_finished_openings(tmp_path, jobs, interrupt):
    out = tmp_path / "games.ccn"
    arguments = "match", mock(), "greedy", *SHORT, "--games", 100_000, "--jobs", jobs, "--out", out
    command = [*COMMAND, *map(str, arguments), "--verbose", "--json"]
    with subprocess.Popen(
        command,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as match:
        started = (line for line in match.stderr if "uginewgame" in line)
        for _ in range(30):
            next(started)
        match.send_signal(interrupt)
        report, errors = match.communicate(timeout=60)
    report = json.loads(report)
    assert (match.returncode, report["interrupted"]) == (130, True)
    assert "Traceback" not in errors
    assert 0 < report["games"] == len(list(sh.records.read(out)))
