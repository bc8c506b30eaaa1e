"""`sternhalma match` between agents: openings, seats, scores and records."""

import signal

import pytest

import sternhalma as sh
from support.cli import run

# Whoever moves first wins at once, with any agent that goes forward.
SPRINT = sh.Position.from_pieces({"red": ["m5"], "blue": ["e5"]}).fen()


def played(tmp_path, *arguments):
    path = tmp_path / "games.ccn"
    report = run("match", *arguments, "--out", path, "--force", "--json").json()
    return report, list(sh.records.read(path))


def test_the_report_agrees_with_the_records(tmp_path):
    report, games = played(tmp_path, "greedy", "greedy:noise=0.2", "--games", 20, "--seed", 1)
    assert report["games"] == len(games) == 20
    assert report["plies"] == sum(len(game.history) for game in games)
    winners = [game.tags[game.winner.title()] for game in games if game.winner]
    for entrant in report["entrants"]:
        assert entrant["wins"] == winners.count(entrant["name"])
        assert entrant["score"]["value"] == entrant["wins"] / len(winners)
    first, second = report["entrants"]
    assert first["wins"] > second["wins"]
    assert first["score"]["low"] == pytest.approx(1 - second["score"]["high"])


@pytest.mark.parametrize("players", [2, 3, 4, 6])
def test_each_opening_is_played_once_from_every_seat(tmp_path, players):
    arguments = "--players", players, "--games", 2 * players + 1, "--max-plies", 30
    _, games = played(tmp_path, "greedy", "random", *arguments)
    assert len(games) == 3 * players
    openings = [game.history[: 2 * players] for game in games]
    assert openings == [opening for opening in openings[::players] for _ in range(players)]
    assert len(set(openings)) == 3
    for number, game in enumerate(games):
        seated = [game.tags[color.title()] for color in game.start.colors]
        assert seated == ["greedy" if s == number % players else "random" for s in range(players)]


def test_one_entrant_for_each_seat(tmp_path):
    report, games = played(tmp_path, "greedy", "random", "greedy", "--players", 3, "--games", 3)
    names = ["greedy #1", "random", "greedy #3"]
    assert [entrant["name"] for entrant in report["entrants"]] == names
    assert [game.tags["Red"] for game in games] == ["greedy #1", "greedy #3", "random"]


def test_the_seed_alone_decides_the_games(tmp_path):
    match = "greedy:noise=0.1", "greedy", "--games", 30, "--max-plies", 40
    report, games = played(tmp_path, *match)
    assert played(tmp_path, *match, "--seed", report["seed"], "--jobs", 3)[1] == games
    assert played(tmp_path, *match, "--seed", report["seed"] + 1)[1] != games


def test_truncated_games_are_not_draws(tmp_path):
    match = "random", "random", "--games", 4, "--max-plies", 10, "--at-limit", "truncate"
    report, games = played(tmp_path, *match)
    assert [game.termination for game in games] == ["truncated"] * 4
    assert report["truncated"] == 4
    for entrant in report["entrants"]:
        assert (entrant["wins"], entrant["score"], entrant["elo"]) == (0, None, None)
        assert entrant["score_of_all"]["value"] == 0
    text = run("match", *match).out
    assert "4 truncated" in text
    assert "draw" not in text.lower()


def test_replayed_openings_are_pointed_out():
    match = "match", "greedy", "greedy", "--fen", SPRINT, "--opening-plies", 0, "--seed", 1
    report = run(*match, "--games", 200, "--json").json()
    assert report["replayed_openings"] >= 96
    score = report["entrants"][0]["score"]
    assert score["low"] < 0.45 < score["value"] == 0.5
    assert "add no evidence" in run(*match).out


def test_house_rules_reach_the_games(tmp_path):
    _, games = played(tmp_path, "greedy", "greedy", "--games", 2, "--rules", "long_jumps")
    assert [game.start.rules for game in games] == [sh.Rules(long_jumps=True)] * 2


def test_openings_come_from_records(tmp_path):
    book = tmp_path / "book.ccn"
    book.write_text("1. c2-e8 o3-m9 *\n\n1. c1-e7 o1-m7 *\n\n1. c2-e8 o3-m9 2. c1-e7 *\n")
    match = "greedy", "greedy", "--openings", book
    report, games = played(tmp_path, *match, "--opening-plies", 2)
    assert report["openings"] == 3
    assert [str(game.history[1].move) for game in games[::2]] == ["o3-m9", "o1-m7", "o3-m9"]
    assert "game 1: players is 3" in run("match", *match, "--players", 3).refusal()
    book.write_text("")
    assert "holds no game" in run("match", *match).refusal()


def test_ctrl_c_while_games_are_being_saved_loses_none(tmp_path, monkeypatch):
    def interrupted(games):
        for game in games:
            signal.raise_signal(signal.SIGINT)
            yield game

    write, path = sh.records.write, tmp_path / "games.ccn"
    monkeypatch.setattr(
        sh.records, "write", lambda target, games: write(target, interrupted(games))
    )
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        outcome = run("match", "greedy", "greedy", "--out", path)
    finally:
        assert signal.signal(signal.SIGINT, before) is signal.default_int_handler
    assert outcome.status == 130
    assert outcome.out.startswith("Interrupted.\n2 games from 1 opening")
    assert len(list(sh.records.read(path))) == 2


def test_an_existing_file_is_kept(tmp_path):
    path = tmp_path / "games.ccn"
    path.write_text("precious")
    assert "--force" in run("match", "greedy", "greedy", "--out", path).refusal()
    run("match", "greedy", "ugi:./no-such-engine", "--out", path, "--force").refusal()
    assert path.read_text() == "precious"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("greedy", "takes 2 entrants, not 1"),
        ("greedy greedy greedy --players 4", "2 or 4 entrants"),
        ("greedy ./engine", "ugi:COMMAND"),
        ("greedy ugi:", "needs a command"),
        ("greedy ugi:'x", "cannot read the command"),
        ("greedy greedy --games 0", "--games"),
        ("greedy greedy --jobs 0", "--jobs"),
        ("greedy greedy --max-plies 4", "leaves no move"),
        ("greedy greedy --at-limit draw", "'truncate', 'score'"),
        ("greedy greedy --time 1", "carries its own limit"),
        ("greedy greedy --option hash=1", "no entrant that is an engine"),
        ("greedy search --option 1:hash=1", "no entrant that is an engine"),
        ("greedy search --option hash", "NAME=VALUE"),
        ("greedy search --time nan", "--time"),
        ("greedy search --time 1 --depth 2", "one kind of limit"),
        ("greedy search --clock 40/60", "10+0.1"),
        ("greedy greedy --out no/such/folder/games.ccn", "no/such/folder"),
    ],
)
def test_mistakes_are_named(arguments, cause):
    assert cause in run("match", *arguments.split()).refusal()


@pytest.mark.parametrize(
    ("pieces", "cause"),
    [({"red": ["i5"]}, "two colours"), ({"red": ["q1"], "blue": ["i5"]}, "already won")],
)
def test_positions_without_a_contest_are_refused(pieces, cause):
    fen = sh.Position.from_pieces(pieces).fen()
    assert cause in run("match", "greedy", "greedy", "--fen", fen).refusal()


def test_openings_come_from_a_dataset(tmp_path):
    sh.datasets.write(tmp_path / "book", sh.records.loads("c2-e8 o3-m9 *"))
    _, games = played(tmp_path, "greedy", "greedy", "--openings", tmp_path / "book")
    assert [str(game.history[1].move) for game in games] == ["o3-m9", "o3-m9"]


@pytest.mark.parametrize("command", ["match", "play"])
def test_an_agent_that_is_not_valid_text_is_refused(command):
    assert "is not an agent" in run(command, "gr\udce9edy", "random").refusal()
