"""Other boards, camps and teams beside the standard game, the engine on them, and the solver."""

import functools
import json
import time
from itertools import islice

import pytest

import sternhalma as sh
from support import vectors
from support.won_positions import won_placements

VARIANTS = ["star73", "star37", "diamond81", "diamond49", "diamond25", "camp15"]
TEAMS = [(4, "pairs"), (6, "pairs"), (6, "trios")]
LARGE_ROWS = [row for row in vectors.load("solved.jsonl") if row["positions"] >= 10**7]
solved = functools.cache(sh.solve)


def perft(rules, players=2):
    """Six positions from the middle of games. It counts the positions whose moves are made."""
    games = sh.simulate(6, players, "greedy:noise=0.1", 1, rules=rules, keep_moves=True)
    roots = [games.game(i).positions[games.plies[i] * (i + 2) // 10] for i in range(6)]
    depth = {3: 6, 6: 5}.get(roots[0].rules.camp, 4)
    generated = sum(root.perft(depth - 1) for root in roots)

    def run():
        for root in roots:
            root.perft(depth, threads=1)
        return generated

    return run


def playouts(games, players, agent, **settings):
    return lambda: int(sh.simulate(games, players, agent, 1, threads=1, **settings).plies.sum())


def random_games(rules, players=2, **settings):
    return playouts(512, players, "random", rules=rules, **settings)


def greedy_games(rules, players=2, **settings):
    return playouts(2000, players, "greedy", rules=rules, **settings)


def batch_steps(rules):
    batch = sh.Batch(1024, rules=rules, seed=1, threads=1)
    observations, masks = batch.observe(), batch.action_mask()

    def run():
        for _ in range(100):
            batch.observe(out=observations)
            batch.action_mask(out=masks)
            batch.step(batch.sample("random"))
        return 100 * len(batch)

    return run


@pytest.mark.parametrize("work", [perft, random_games, greedy_games, batch_steps])
@pytest.mark.parametrize("rules", VARIANTS)
def test_speed(compare, rules, work):
    compare(f"{work.__name__}, {rules}", work(rules), {"standard": work("")}, "positions")


@pytest.mark.parametrize("work", [perft, random_games, greedy_games])
@pytest.mark.parametrize(("players", "rules"), TEAMS)
def test_speed_of_teams(compare, players, rules, work):
    label = f"{work.__name__}, {rules}, {players} players"
    compare(label, work(rules, players), {"standard": work("", players)}, "positions", 41)


@pytest.mark.parametrize(("work", "max_plies"), [(random_games, 1000), (greedy_games, 60)])
def test_speed_of_scoring(compare, work, max_plies):
    """Every game reaches the limit."""
    scored, truncated = (work("", max_plies=max_plies, at_limit=at) for at in ("score", "truncate"))
    compare(
        f"{work.__name__}, scored at {max_plies}", scored, {"truncated": truncated}, "positions", 41
    )


@pytest.mark.parametrize("row", LARGE_ROWS, ids=lambda row: row["rules"])
def test_solver(peak_memory, figure, tmp_path, row):
    command, answer = ["solve", "--json", "--rules", row["rules"]], tmp_path / "answer.json"
    started = time.perf_counter()
    peak = peak_memory(
        "import contextlib; from sternhalma import _cli\n"
        f"with open({str(answer)!r}, 'w') as out, contextlib.redirect_stdout(out):\n"
        f"    _cli.run({command})"
    )
    figure(f"solve {row['rules']}", time.perf_counter() - started, "s")
    figure(f"solve {row['rules']}, peak memory", peak, "MiB")
    found = json.loads(answer.read_text())
    assert {key: found[key] for key in row} == row


@pytest.mark.parametrize("variant", ["star121", *VARIANTS])
def test_strength(figure, variant):
    rules = f"anti_block,{variant}"
    finished = sh.simulate(2000, seed=1, rules=rules).winners >= 0
    figure(f"greedy games that finish, {variant}", 100 * finished.mean(), "%")
    report = sh.match.run(["search:time=0.01", "greedy"], 100, rules=rules, seed=1)
    figure(f"engine at 10 ms against greedy, {variant}", report.standings[0].wins, "of 100")


@pytest.mark.parametrize("board", ["star37", "diamond25"])
def test_strength_from_won_openings(figure, tmp_path, board):
    """On these boards, the opening can lose a game before the engine moves."""
    solution, out, engine = (
        solved(f"anti_block,{board}"),
        tmp_path / "games.ccn",
        "search:time=0.01",
    )
    sh.match.run([engine, "greedy"], 200, rules=solution.rules, seed=1, out=out)
    wins = []
    for game in sh.records.read(out):
        color = "red" if game.tags["Red"] == engine else "blue"
        root = game.positions[int(game.tags["OpeningPlies"])]
        if (solution.win_in(root) or 0) * (1 if root.turn == color else -1) > 0:
            wins.append(game.winner == color)
    figure(f"engine at 10 ms from won openings, {board}", sum(wins), f"of {len(wins)}")


def test_the_engine_keeps_wins(figure):
    solution, engine = solved("anti_block,star37"), sh.Engine()
    kept = {"all": [], "with a losing move": []}
    for root, wins in islice(won_placements(solution), 2000):
        engine.clear()
        kept["all"].append(wins[engine.search(root, nodes=100_000).move])
        if not all(wins.values()):
            kept["with a losing move"].append(kept["all"][-1])
    for name, results in kept.items():
        figure(f"wins kept on star37, {name}", 100 * sum(results) / len(results), "%")
