"""Callables as the entrants of a match."""

import subprocess
import threading

import pytest

import sternhalma as sh
from support.cli import COMMAND

SMALL = {"seed": 1, "rules": "diamond25", "max_plies": 60}
FINGERPRINT = 128


class Policy:
    """Greedy, with ties broken by the batch's seed. It raises `error` once it has `calls` calls."""

    def __init__(self, calls=None, error=ZeroDivisionError):
        self.sizes, self.threads, self.calls, self.error = [], set(), calls, error

    def __call__(self, batch):
        if len(self.sizes) == self.calls:
            raise self.error
        self.sizes.append(len(batch))
        self.threads.add(threading.current_thread())
        return batch.sample("greedy")


@pytest.mark.parametrize("at_limit", ["truncate", "score"])
def test_a_callable_sees_the_plies_of_its_games(at_limit):
    def policy(batch):
        seen.extend(batch.plies.tolist())
        return batch.sample()

    seen = []
    sh.match.run([policy, "random"], 2, seed=1, max_plies=8, at_limit=at_limit)
    assert sorted(seen) == [4, 5, 6, 7]


def test_a_callable_is_asked_about_all_its_games_at_once(tmp_path):
    stored = []
    for jobs in 1, 2:
        policy, out = Policy(), tmp_path / f"{jobs}.ccn"
        report = sh.match.run([policy, "random"], 200, **SMALL, jobs=jobs, out=out)
        assert policy.sizes.pop(0) == FINGERPRINT
        assert (policy.sizes[0], policy.threads) == (200, {threading.current_thread()})
        assert len(policy.sizes) <= 28
        assert sum(policy.sizes) == report.standings[0].moves
        assert report.standings[0].wins > report.standings[1].wins
        stored.append(out.read_bytes())
    assert report.standings[0].name.endswith("test_match_callables:Policy")
    assert stored[0] == stored[1]


@pytest.mark.parametrize("setup", [{}, {"players": 3, "rules": "play_on,star73", "max_plies": 200}])
def test_each_callable_plays_its_own_seats(tmp_path, setup):
    def first(batch):
        offsets, actions = batch.legal_actions()
        return actions[offsets[:-1]]

    policy, out = Policy(), tmp_path / "games.ccn"
    report = sh.match.run([first, policy], 12, **SMALL | setup, out=out)
    assert policy.sizes.pop(0) == FINGERPRINT
    assert sum(policy.sizes) == report.standings[1].moves > 3 * len(policy.sizes)
    for game in sh.records.read(out):
        plies = list(zip(game.positions, game.history, strict=False))
        for position, ply in plies[int(game.tags["OpeningPlies"]) :]:
            if game.tags[ply.color.title()].endswith(":first"):
                lowest = min(sh.encoding.encode(position, move) for move in position.legal_moves())
                assert sh.encoding.encode(position, ply.move) == lowest


@pytest.mark.parametrize("action", [-1, 1210, 2**62])
def test_an_illegal_action_forfeits_that_game_only(action):
    def once_wrong(batch):
        actions = policy(batch)
        if len(policy.sizes) == 2:
            actions[0] = action
        return actions

    policy = Policy()
    report = sh.match.run(["greedy", once_wrong], 6, **SMALL)
    assert [(each.game, each.entrant, each.kind) for each in report.forfeits] == [(1, 1, "illegal")]
    assert report.games == 6


def test_an_answer_of_the_wrong_shape_is_the_callers_mistake():
    with pytest.raises(sh.SetupError, match="one action for each game"):
        sh.match.run([lambda _: 0, "greedy"], 4)


@pytest.mark.parametrize(
    ("error", "calls"), [(ZeroDivisionError, 8), (KeyboardInterrupt, 10), (ZeroDivisionError, -1)]
)
def test_an_exception_keeps_the_finished_games_for_resuming(tmp_path, error, calls):
    whole, out = tmp_path / "whole.ccn", tmp_path / "games.ccn"
    sh.match.run([sound := Policy(), "greedy"], 300, **SMALL, out=whole)
    policy = Policy(calls % len(sound.sizes), error)
    with pytest.raises(error) as raised:
        sh.match.run([policy, "greedy"], 300, **SMALL, out=out)
    assert raised.traceback[-1].name == "__call__"
    assert 0 < len(list(sh.records.read(out))) < 300
    if calls > 0:
        assert len(list(sh.records.read(out))) >= 256 - policy.sizes[-1] > 0
    assert sh.match.run([Policy(), "greedy"], 300, **SMALL, out=out, resume=True).games == 300
    assert out.read_bytes() == whole.read_bytes()


def test_a_verdict_leaves_out_the_games_that_were_played_ahead(tmp_path):
    out = tmp_path / "games.ccn"
    report = sh.match.run([Policy(), "greedy:noise=0.5"], **SMALL, sprt=(0, 100), out=out)
    assert report.sprt.verdict == "H1"
    assert len(list(sh.records.read(out))) == report.games < 256


def test_against_an_engine_each_job_has_one_game(tmp_path):
    policy = Policy()
    report = sh.match.run([policy, "search"], 6, **SMALL, depth=1, jobs=2, out=tmp_path / "a.ccn")
    assert (report.games, report.forfeits, max(policy.sizes)) == (6, (), 2)


def test_the_command_imports_a_callable_and_shows_its_traceback(tmp_path):
    def command(*arguments):
        words = [*COMMAND, "match", *arguments, "greedy", "--games=2"]
        return subprocess.run(words, cwd=tmp_path, capture_output=True, text=True, timeout=60)

    (tmp_path / "bots.py").write_text(
        "open('imported', 'w').close()\n"
        "def sound(batch): return batch.sample('greedy')\n"
        "def faulty(batch): return open('weights.npz')\n"
    )
    assert 'bots.py", line 3, in faulty' in command("py:bots:faulty").stderr
    assert "\npy:bots:sound " in command("py:bots:sound", "--out=a.ccn").stdout
    (tmp_path / "imported").unlink()
    assert "`entrants` 'py:bots:sound" in command("random", "--out=a.ccn", "--resume").stderr
    assert not (tmp_path / "imported").exists()


def test_a_book_may_mix_rules():
    book = [sh.Game(rules="diamond25"), sh.Game(rules="star37")]
    entrants = [lambda batch: batch.sample("greedy"), "greedy"]
    report = sh.match.run(entrants, openings=book, seed=1, max_plies=40)
    assert (report.games, len(report.forfeits)) == (4, 0)
