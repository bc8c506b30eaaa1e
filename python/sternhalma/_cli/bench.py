"""`bench`: a quick table of this machine's rates."""

import time
from collections.abc import Callable

import sternhalma as sh
from sternhalma._cli.options import Json
from sternhalma._cli.output import print_json, progress_bar

_MIDDLE_GAME = "1/2/3/3R/3BBB7/3RRRR5/11/3BB5/2R1B4/2B1B2RR1/2R4R3/5B6/13/4/3/B1/1 B"
_ROUNDS = 5


def _python_loop(plies: int = 10_000) -> int:
    import random

    choose = random.Random(0).choice
    position = sh.Position.start()
    for _ in range(plies):
        position = position.play(choose(position.legal_moves()))
    return plies


def _playouts(agent: str, games: int) -> int:
    return int(sh.simulate(games, agents=agent, seed=0, threads=1).plies.sum())


def _batch_steps(size: int = 1024, steps: int = 100) -> int:
    batch = sh.Batch(size, seed=0, threads=1)
    observations, masks = batch.observe(), batch.action_mask()
    for _ in range(steps):
        batch.observe(out=observations)
        batch.action_mask(out=masks)
        batch.step(batch.sample("random"))
    return size * steps


def _rate(work: Callable[[], int]) -> float:
    started = time.perf_counter()
    return work() / (time.perf_counter() - started)


def bench(as_json: Json = False) -> None:
    """Measure this machine's rates."""
    import statistics

    middle_game = sh.Position.from_fen(_MIDDLE_GAME)
    jobs: list[tuple[str, str, Callable[[], int]]] = [
        ("perft, one thread", "leaves", lambda: middle_game.perft(4, threads=1)),
        ("perft, every core", "leaves", lambda: middle_game.perft(4)),
        ("legal_moves and play from Python", "plies", _python_loop),
        ("random playouts, one thread", "plies", lambda: _playouts("random", 300)),
        ("greedy playouts, one thread", "plies", lambda: _playouts("greedy", 1000)),
        ("batch with observations, one thread", "steps", _batch_steps),
    ]
    rates: list[float] = []
    with progress_bar("bench") as report:
        for _, _, work in jobs:
            rates.append(statistics.median(_rate(work) for _ in range(_ROUNDS)))
            if report:
                report(len(rates), len(jobs))
    rows = [(name, unit, rate) for (name, unit, _), rate in zip(jobs, rates, strict=True)]
    if as_json:
        results = [{"name": name, "unit": unit, "per_second": rate} for name, unit, rate in rows]
        print_json({"kernel": sh.kernel(), "results": results})
        return
    print(f"{sh.kernel()} kernel, median of {_ROUNDS} rounds")
    for name, unit, rate in rows:
        print(f"{name:<42}{rate / 1e6:>9,.2f}M {unit}/s")
