"""`simulate` and `bench`: whole games between agents, and this machine's rates."""

import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

import sternhalma as sh
from sternhalma._arguments import MAX_GAMES
from sternhalma._cli.options import (
    AtLimitOption,
    Fen,
    HouseRules,
    Json,
    Players,
    Threads,
    position_from,
)
from sternhalma._cli.output import print_json, progress_bar, silence_dask, timed
from sternhalma._errors import SetupError
from sternhalma._native import whole_number
from sternhalma._text import counted, printable

_SHARD_SIZE = 10_000
_MIDDLE_GAME = "1/2/3/3R/3BBB7/3RRRR5/11/3BB5/2R1B4/2B1B2RR1/2R4R3/5B6/13/4/3/B1/1 B"
_ROUNDS = 5


def simulate(
    context: typer.Context,
    games: Annotated[int, typer.Argument(help="How many games to play.")] = 10_000,
    fen: Fen = None,
    players: Players = None,
    rules: HouseRules = None,
    agents: Annotated[
        list[str] | None,
        typer.Option(
            "--agent",
            "--agents",
            metavar="AGENT",
            help="Such as random, greedy (the default), search:level=3, "
            "search:nodes=2000,network=FILE, or py:MODULE:NAME for a callable of your own. "
            "Give it once for all seats, or once for each.",
        ),
    ] = None,
    seed: Annotated[
        int | None, typer.Option(help="By default the folder's seed, or else a fresh one.")
    ] = None,
    max_plies: Annotated[int, typer.Option(help="End a game at this length.")] = 1000,
    at_limit: AtLimitOption = None,
    opening_plies: Annotated[
        int, typer.Option(help="Begin each game with this many random plies.")
    ] = 0,
    first_game: Annotated[int, typer.Option(help="The number of the first game.")] = 0,
    threads: Threads = None,
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Store the games as Parquet, or complete such a folder."),
    ] = None,
    shard_size: Annotated[
        int | None, typer.Option(help=f"Games in each file of --out; {_SHARD_SIZE:,} by default.")
    ] = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Play the shards on this Dask cluster.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Play GAMES games between agents, and report wins, lengths and speed."""
    from sternhalma._agents import load_agent

    for option, value in ("--scheduler", scheduler), ("--shard-size", shard_size):
        if value is not None and out is None:
            raise SetupError(f"{option} is for datasets, so it needs --out DIR")
    games = whole_number("games", games, 1, MAX_GAMES)
    settings: dict[str, Any] = {
        "start": position_from(fen, players, rules),
        "agents": [load_agent(text) for text in agents or ["greedy"]],
        "seed": seed,
        "max_plies": max_plies,
        "at_limit": at_limit or "truncate",
        "opening_plies": opening_plies,
        "first_game": first_game,
        "threads": threads,
    }
    play: Any = sh.summarize if out is None else partial(sh.datasets.generate, out)
    if out is not None:
        settings["shard_size"] = _SHARD_SIZE if shard_size is None else shard_size
        settings["scheduler"] = scheduler
    if scheduler is not None:
        silence_dask(context)
    result, seconds = timed("simulate", play, games, **settings)
    report = result if out is None else sh.datasets.summarize(out)
    added, plies = (games, report["plies"]["total"]) if out is None else result
    rates = {"games_per_second": added / seconds, "plies_per_second": plies / seconds}
    report["played"] = {"games": added, "plies": plies, "seconds": seconds} | rates
    report |= {"kernel": sh.kernel(), "out": out and str(out)}
    if as_json:
        print_json(report)
    else:
        _print(report)


def _print(report: dict[str, Any]) -> None:
    games, lengths, played = report["games"], report["plies"], report["played"]
    print(f"{counted(games, 'game')}, seed {report['seed']}")
    limited = "scored" if "scored" in report else "truncated"
    rows = [*_sides(report), (limited, "", report[limited])]
    name_width = max(len("truncated"), *(len(name) for name, _, _ in rows)) + 2
    width = max(len(agent) for _, agent, _ in rows)
    digits = max(len(f"{games:,}"), len("games"))
    print(f"{'winner':<{name_width}}{'agent':<{width}}  {'games':>{digits}}     rate  95% interval")
    for name, agent, share in rows:
        low, high = share["interval"]
        figures = f"{share['games']:>{digits},}  {share['rate']:>7.2%}  {low:.2%} to {high:.2%}"
        print(f"{name:<{name_width}}{agent:<{width}}  {figures}")
    if "places" in report["seats"][0]:
        _print_places(report["seats"], digits)
    print(
        f"plies: mean {lengths['mean']:,.1f}, median {lengths['median']:,}, "
        f"from {lengths['min']:,} to {lengths['max']:,} (limit {report['max_plies']:,})"
    )
    if played["games"]:
        print(
            f"speed: {played['games_per_second']:,.0f} games/s, "
            f"{played['plies_per_second']:,.0f} plies/s, {played['seconds']:.2f} s"
        )
    if report["out"]:
        added, kept = counted(played["games"], "game"), games - played["games"]
        print(f"{printable(report['out'])}: {added} added, {kept:,} were there already")


def _sides(report: dict[str, Any]) -> Iterator[tuple[str, str, dict[str, Any]]]:
    """The name, the agents and the wins of each team, or else of each seat."""
    agents = {seat["color"]: seat["agent"] for seat in report["seats"]}
    for side in report.get("teams", report["seats"]):
        colors = side.get("colors") or [side["color"]]
        own = [agents[color] for color in colors]
        yield "+".join(colors), own[0] if len(set(own)) == 1 else " + ".join(own), side["wins"]


def _print_places(seats: list[dict[str, Any]], digits: int) -> None:
    print(f"{'place':<9}" + "".join(f"  {place + 1:>{digits}}" for place in range(len(seats))))
    for seat in seats:
        print(f"{seat['color']:<9}" + "".join(f"  {count:>{digits},}" for count in seat["places"]))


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
    middle_game = sh.Position.from_fen(_MIDDLE_GAME)
    jobs: list[tuple[str, str, Callable[[], int]]] = [
        ("perft, one thread", "leaves", lambda: middle_game.perft(4, threads=1)),
        ("perft, every core", "leaves", lambda: middle_game.perft(4)),
        ("legal_moves and play from Python", "plies", _python_loop),
        ("random playouts, one thread", "plies", lambda: _playouts("random", 300)),
        ("greedy playouts, one thread", "plies", lambda: _playouts("greedy", 1000)),
        ("batch with observations, one thread", "steps", _batch_steps),
    ]
    rows: list[tuple[str, str, float]] = []
    with progress_bar("bench") as report:
        for name, unit, work in jobs:
            rows.append((name, unit, sorted(_rate(work) for _ in range(_ROUNDS))[_ROUNDS // 2]))
            if report:
                report(len(rows), len(jobs))
    if as_json:
        results = [{"name": name, "unit": unit, "per_second": rate} for name, unit, rate in rows]
        print_json({"kernel": sh.kernel(), "results": results})
        return
    print(f"{sh.kernel()} kernel, median of {_ROUNDS} rounds")
    for name, unit, rate in rows:
        print(f"{name:<42}{rate / 1e6:>9,.2f}M {unit}/s")
