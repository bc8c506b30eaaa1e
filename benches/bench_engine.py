"""The engine's speed, threads, punctuality, memory and solitaire."""

import statistics
import time

import pytest

import sternhalma as sh

SOLITAIRE = "R/RR/RRR/RRRR/13/12/11/10/9/10/11/12/13/4/3/2/1 R"


def positions(players, rules=None):
    """Eight positions from the start to the end of a game."""
    result = sh.simulate(1, players=players, rules=rules, agents="search", seed=1, keep_moves=True)
    played = result.game(0).positions[:-1]
    return played[:: -(-len(played) // 8)]


@pytest.mark.parametrize("players", [2, 3, 6])
def test_speed(figure, players):
    rates = []
    for position in positions(players)[:5]:
        engine, started = sh.Engine(), time.process_time()
        nodes = engine.search(position, nodes=1_000_000).nodes
        rates.append(nodes / (time.process_time() - started))
    figure(f"engine, {players} players", statistics.median(rates), "nodes/CPU s")


def test_two_threads(compare):
    """The time to a fixed depth, while the armies are in contact. It needs two idle cores."""
    in_contact = positions(2)[:4]

    def searches(threads):
        results = [sh.Engine(threads=threads).search(each, depth=20) for each in in_contact]
        return len(results), sum(result.time for result in results)

    baselines = {"1 thread": lambda: searches(1)}
    compare("engine to depth 20, 2 threads", lambda: searches(2), baselines, "searches")


@pytest.mark.parametrize("seconds", [0.01, 0.1])
def test_time_limit(figure, seconds):
    engine, overruns = sh.Engine(), []
    for players, rules in [(2, None), (6, None), (2, "finish_chains,long_jumps")]:
        for position in positions(players, rules):
            started = time.perf_counter()
            engine.search(position, time=seconds)
            overruns.append(1000 * (time.perf_counter() - started - seconds))
    figure(f"engine, overrun of {seconds} s, median", statistics.median(overruns), "ms")
    figure(f"engine, overrun of {seconds} s, worst", max(overruns), "ms")


@pytest.mark.parametrize("hash_mb", [1, 256])
def test_memory(figure, peak_memory, hash_mb):
    """Solitaire needs the widest beam from depth 15 on."""
    baseline = peak_memory("import sternhalma as sh; sh.Engine")
    used = peak_memory(
        f"import sternhalma as sh; engine = sh.Engine({hash_mb})\n"
        "engine.search(sh.Position.start(), nodes=3_000_000)\n"
        f"engine.search(sh.Position.from_fen({SOLITAIRE!r}), depth=17)"
    )
    figure(f"engine, memory beyond hash_mb={hash_mb}", used - baseline - hash_mb, "MiB")


def test_solitaire(figure):
    engine, results = sh.Engine(threads=2), []
    best = engine.search(sh.Position.from_fen(SOLITAIRE), time=45, on_depth=results.append)
    first = next(result for result in results if result.win_in == best.win_in)
    figure("engine, solitaire within 45 s", best.win_in, "moves")
    figure("engine, solitaire found after", first.time, "s")
    figure("engine, solitaire searched for", best.time, "s")
