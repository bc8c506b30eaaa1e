"""`sh.match.run`, called from Python."""

import json
import pickle
import signal

import pytest

import sternhalma as sh
from support.cli import python, run

PAIR = ["greedy", "greedy:noise=0.2"]


def untimed(figures):
    for entrant in figures["entrants"]:
        assert entrant.pop("seconds") >= entrant.pop("longest_move_seconds") > 0
    return figures


def test_the_report_is_the_commands(tmp_path):
    report = sh.match.run(PAIR, games=9, seed=1, out=tmp_path / "games.ccn")
    printed = run("match", *PAIR, "--games", 9, "--seed", 1, "--json").json()
    assert untimed(report.as_dict()) == untimed(printed)
    games = list(sh.records.read(tmp_path / "games.ccn"))
    winners = [game.tags[game.winner.title()] for game in games]
    assert report.games == len(games) == 10
    assert [(each.name, each.wins) for each in report.standings] == [
        (name, winners.count(name)) for name in PAIR
    ]
    assert str(report).startswith("10 games from 5 openings, seed 1:")
    assert pickle.loads(pickle.dumps(report)) == report


@pytest.mark.parametrize("setup", [{}, {"players": 4, "rules": "pairs"}])
def test_games_depend_on_neither_the_threads_nor_the_other_tables(tmp_path, setup):
    def first_table(third, threads):
        entrants, out = ["search:depth=1,noise=0.2", "search:depth=3", third], tmp_path / "a.jsonl"
        sh.match.run(entrants, 6, **setup, seed=1, threads=threads, out=out, force=True)
        return [game.history for game in sh.records.read(out)][:2]

    # Beside a callable, Python asks for each move. Otherwise whole games are played natively.
    by_turns = first_table(lambda batch: batch.sample("greedy"), 1)
    assert by_turns == first_table("greedy", 1) == first_table("greedy", 3)


def test_an_infinite_elo_is_none_only_in_json():
    report = sh.match.run(["greedy", "random"], 2, rules="anti_block", seed=1)
    assert report.standings[0].elo.value == float("inf")
    figures = json.loads(json.dumps(report.as_dict(), allow_nan=False))
    assert figures["entrants"][0]["elo"]["value"] is None


def test_openings_may_be_games_and_progress_counts_games():
    openings, calls = sh.records.loads("c2-e8 *\n\nc1-e7 *"), []
    report = sh.match.run(PAIR, openings=openings, progress=lambda *call: calls.append(call))
    assert (report.openings, calls) == (2, [(2, 4), (4, 4)])
    assert [len(game.history) for game in openings] == [1, 1]


@pytest.mark.parametrize("jobs", [1, 2])
def test_signals_are_left_to_the_caller(tmp_path, jobs):
    def interrupt(*_):
        assert [signal.getsignal(each) for each in (signal.SIGINT, signal.SIGTERM)] == handlers
        raise KeyboardInterrupt

    handlers = [signal.getsignal(each) for each in (signal.SIGINT, signal.SIGTERM)]
    with pytest.raises(KeyboardInterrupt):
        sh.match.run(PAIR, jobs=jobs, out=tmp_path / "games.ccn", progress=interrupt)
    assert [len(list(sh.records.read(path))) for path in tmp_path.iterdir()] == [2]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"entrants": "greedy"}, "^entrants must be a list"),
        ({"entrants": ["greedy", 3]}, "^entrants must be a list"),
        ({"options": "hash=1"}, "^options must be a list"),
        ({"games": 0}, "^games must"),
        ({"threads": 0}, "^threads must"),
        ({"threads": 1, "jobs": 1}, "give only one"),
        ({"grace": "1"}, "^grace must"),
        ({"max_plies": 4}, "^`max_plies` 4 leaves"),
        ({"openings": ["c2-e8"]}, "game 1 is 'c2-e8', not a Game"),
        ({"openings": [sh.Game(2), sh.Game(3)]}, "game 2 has 3 players, but game 1 has 2$"),
        ({"openings": [], "start": sh.Position.start()}, "cannot go with `start`"),
    ],
)
def test_mistakes_name_python_arguments(settings, message):
    with pytest.raises(sh.SetupError, match=message):
        sh.match.run(**{"entrants": PAIR} | settings)


def test_the_command_names_its_flags_instead():
    arguments = "--openings", "book.ccn", "--fen", sh.Position.start().fen()
    message = "--openings brings its own positions, so it cannot go with --fen"
    assert run("match", *PAIR, *arguments).refusal() == f"sternhalma: {message}\n"


def test_a_match_of_two_agents_loads_no_numpy():
    match = f"sternhalma.match.run({PAIR}, 2)"
    assert python(f"import sys, sternhalma; {match}; print('numpy' in sys.modules)") == "False"
