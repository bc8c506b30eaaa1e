"""`sternhalma simulate`, and the intervals that it prints."""

import json
import statistics
import sys

import pytest

import sternhalma as sh
from support import cli

SMALL = ["simulate", 101, "--seed", 3, "--max-plies", 115]


def without_speed(report):
    return {key: value for key, value in report.items() if key not in ("played", "out")}


def test_the_report_sums_up_simulates_games():
    report = cli.run(*SMALL, "--first-game", 7, "--json").json()
    result = sh.simulate(101, seed=3, max_plies=115, first_game=7)
    plies = result.plies.tolist()
    shares = [seat["wins"] for seat in report["seats"]] + [report["truncated"]]
    for share, winner in zip(shares, [0, 1, -1], strict=True):
        count = int((result.winners == winner).sum())
        assert count > 0
        assert (share["games"], share["rate"]) == (count, count / 101)
        # A Wilson interval ends where the score test just rejects.
        scores = [(count / 101 - end) / (end * (1 - end) / 101) ** 0.5 for end in share["interval"]]
        assert scores == pytest.approx([1.959964, -1.959964])
    assert report["plies"] == {
        "total": sum(plies),
        "mean": sum(plies) / 101,
        "median": statistics.median_low(plies),
        "min": min(plies),
        "max": 115,
    }
    played = report["played"]
    assert (played["games"], played["plies_per_second"]) == (101, sum(plies) / played["seconds"])


def test_the_totals_do_not_depend_on_shards(tmp_path):
    stored = cli.run(*SMALL, "--out", tmp_path, "--shard-size", 30, "--json").json()
    assert without_speed(stored) == without_speed(cli.run(*SMALL, "--json").json())


def test_a_fresh_seed_is_reported_and_holds_for_a_run_too_long_to_play_at_once():
    start = sh.Position.from_pieces({"red": ["m5"], "blue": ["i5"]})
    games, settings = 600_000, {"start": start, "agents": "random", "max_plies": 3}
    totals = sh.summarize(games, **settings)
    result = sh.simulate(games, seed=totals["seed"], **settings)
    assert totals["plies"]["total"] == result.plies.sum()
    assert totals["truncated"]["games"] == (result.winners < 0).sum() < games


def test_the_text_report(tmp_path):
    start = sh.Position.from_pieces({"red": ["m5"], "blue": ["i5"]})
    command = ["simulate", 20, "--fen", start.fen(), "--agent", "greedy", "--agent", "random"]
    status, out, err = cli.run(*command, "--seed", 1, "--out", tmp_path)
    assert (status, err) == (0, "")
    lines = out.splitlines()
    assert lines[:6] == [
        "20 games, seed 1",
        "winner     agent   games     rate  95% interval",
        "red        greedy     20  100.00%  83.89% to 100.00%",
        "blue       random      0    0.00%  0.00% to 16.11%",
        "truncated              0    0.00%  0.00% to 16.11%",
        "plies: mean 1.0, median 1, from 1 to 1 (limit 1,000)",
    ]
    assert "plies/s" in lines[6]
    again = cli.run(*command, "--out", tmp_path).out.splitlines()
    assert again == [*lines[:6], f"{tmp_path}: 0 games added, 20 were there already"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ([0], "games"),
        (["--players", 5], "5"),
        (["--agent", "clever"], "clever"),
        (["--players", 3, "--agent", "greedy", "--agent", "random"], "each of the 3"),
        (["--max-plies", 0], "max_plies"),
        (["--threads", 0], "threads"),
        (["--first-game", -1], "first_game"),
        (["--shard-size", 5], "needs --out"),
        (["--scheduler", "127.0.0.1:0"], "needs --out"),
    ],
)
def test_mistakes_get_one_line(options, message):
    assert message in cli.run("simulate", *options).refusal()


def test_other_settings_in_the_same_folder_get_one_line(tmp_path):
    assert cli.run(*SMALL, "--out", tmp_path).status == 0
    assert "seed is 3 there and 4 here" in cli.run(*SMALL, "--seed", 4, "--out", tmp_path).refusal()


def test_a_cluster_without_its_extra_names_the_command(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    outcome = cli.run(*SMALL, "--out", tmp_path, "--scheduler", "127.0.0.1:0")
    assert 'pip install ".[cluster]"' in outcome.refusal()


def test_python_gets_the_commands_totals(tmp_path):
    settings, calls = {"seed": 3, "max_plies": 115, "first_game": 7}, []
    totals = sh.summarize(101, **settings, progress=lambda *call: calls.append(call))
    sh.datasets.generate(tmp_path, 101, **settings, shard_size=40)
    assert sh.datasets.summarize(tmp_path) == totals
    printed = without_speed(cli.run(*SMALL, "--first-game", 7, "--json").json())
    assert json.loads(json.dumps(totals)) | {"kernel": sh.kernel()} == printed
    assert calls[-1] == (101, 101)


def test_only_simulated_games_have_a_summary(tmp_path):
    sh.datasets.write(tmp_path / "written", sh.Game())
    sh.datasets.generate(tmp_path / "empty", 0)
    for name in "written", "empty":
        with pytest.raises(sh.datasets.DatasetError, match="not a folder of simulated games"):
            sh.datasets.summarize(tmp_path / name)
