"""The runs behind `simulate`, and their totals. None holds all its games in memory."""

import pkgutil
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from sternhalma._base import SetupError, needs_extra, shown
from sternhalma._base.statistics import wilson_interval
from sternhalma._compute.simulation import simulate
from sternhalma._native import VERSION, Position

Progress: TypeAlias = Callable[[int, int], None] | None

_GAMES_AT_A_TIME = 500_000


@dataclass
class Run:
    """The settings and totals of all the games, and the work that this process saw to."""

    start: Position
    agents: list[str]
    seed: int
    max_plies: int | None
    first_game: int
    winners: Counter[int] = field(default_factory=Counter)
    """By seat, with -1 for truncated games."""
    lengths: Counter[int] = field(default_factory=Counter)
    played_games: int = 0
    played_plies: int = 0
    seconds: float = 0.0

    def count(self, winners: NDArray[np.int8], plies: NDArray[np.int32]) -> None:
        """Add some games to the totals."""
        for totals, values in (self.winners, winners), (self.lengths, plies):
            distinct, counts = np.unique(values, return_counts=True)
            totals.update(dict(zip(distinct.tolist(), counts.tolist(), strict=True)))

    def report(self) -> dict[str, Any]:
        """What `--json` prints."""
        games, lengths = self.winners.total(), sorted(self.lengths)
        reached = np.cumsum([self.lengths[length] for length in lengths])
        plies = sum(length * count for length, count in self.lengths.items())

        def share(seat: int) -> dict[str, Any]:
            count = self.winners[seat]
            return {
                "games": count,
                "rate": count / games,
                "interval": wilson_interval(count, games),
            }

        seats = enumerate(zip(self.start.colors, self.agents, strict=True))
        return {
            "games": games,
            "fen": self.start.fen(),
            "seed": self.seed,
            "first_game": self.first_game,
            "max_plies": self.max_plies,
            "seats": [
                {"color": color, "agent": agent, "wins": share(seat)}
                for seat, (color, agent) in seats
            ],
            "truncated": share(-1),
            "plies": {
                "total": plies,
                "mean": plies / games,
                "median": lengths[np.searchsorted(reached, (games + 1) // 2)],
                "min": lengths[0],
                "max": lengths[-1],
            },
            "played": {
                "games": self.played_games,
                "plies": self.played_plies,
                "seconds": self.seconds,
                "games_per_second": self.played_games / self.seconds,
                "plies_per_second": self.played_plies / self.seconds,
            },
        }


def in_memory(games: int, settings: dict[str, Any], progress: Progress) -> Run:
    """Play the games and keep only their totals."""
    checked = simulate(0, **settings)
    run = Run(checked.start, [*checked.agents], checked.seed, checked.max_plies, checked.first_game)

    def report(under_way: int, _: int) -> None:
        if progress:
            progress(run.played_games + under_way, games)

    started = time.perf_counter()
    while run.played_games < games:
        part = settings.copy()
        part.update(seed=run.seed, first_game=run.first_game + run.played_games)
        size = min(games - run.played_games, _GAMES_AT_A_TIME)
        result = simulate(size, **part, progress=progress and report)
        run.count(result.winners, result.plies)
        run.played_games += size
        run.played_plies += int(result.plies.sum())
    run.seconds = time.perf_counter() - started
    return run


def into_folder(
    folder: Path, games: int, settings: dict[str, Any], scheduler: str | None, progress: Progress
) -> Run:
    """Complete a dataset, and total all of it from its files."""
    with nullcontext[dict[str, Any]]({}) if scheduler is None else _cluster(scheduler) as where:
        from sternhalma.datasets import _manifest, _shards, generate

        started = time.perf_counter()
        played = generate(folder, games, **settings, **where, progress=progress)
        seconds = time.perf_counter() - started
    manifest = _manifest.load(folder)
    assert manifest is not None
    assert manifest.simulation is not None
    agents, seed, max_plies = (manifest.simulation[key] for key in ("agents", "seed", "max_plies"))
    run = Run(settings["start"], agents, seed, max_plies, manifest.first_game)
    run.played_games, run.played_plies, run.seconds = played.games, played.plies, seconds
    for shard in _shards.listed(folder):
        run.count(*_shards.outcomes(shard, run.start.colors))
    return run


@contextmanager
def _cluster(address: str) -> Iterator[dict[str, Any]]:
    """The arguments that make `generate` run on a Dask cluster."""
    with needs_extra("cluster"):
        from distributed import Client, KilledWorker

    if not address.strip():
        # Dask would start a cluster of its own.
        raise SetupError("no Dask scheduler is named: the address is empty")
    connect: Any = Client
    try:
        client = connect(address, set_as_default=False)
    except (OSError, ValueError) as error:
        raise SetupError(f"no Dask scheduler answers at {shown(address, 80)}: {error}") from error
    with client:
        _check_installations(client)
        # Two jobs a thread keep each worker busy; the floor is for workers that join later.
        max_pending = max(2 * sum(client.nthreads().values()), 64)
        try:
            yield {"executor": client.get_executor(pure=False), "max_pending": max_pending}
        except (CancelledError, KilledWorker) as error:
            why = str(error) or "the connection to the scheduler was lost"
            raise SetupError(f"the cluster failed: {why}; repeat the command to go on") from error


def _check_installations(client: Any) -> None:
    """A worker that cannot import its job would die of it, and leave the run waiting."""
    # The probe is a function of the standard library, so that every process can load it.
    probe = pkgutil.resolve_name, "sternhalma.datasets._generate:VERSION"
    answers = client.run(*probe, on_error="return")
    found = {f"the worker at {address}": answer for address, answer in answers.items()}
    try:
        found["the scheduler"] = client.run_on_scheduler(*probe)
    except ImportError as error:
        found["the scheduler"] = error
    for who, answer in found.items():
        # An OSError is from a worker that has just left, which Dask copes with.
        if answer != VERSION and not isinstance(answer, OSError):
            has = f"it has {answer}" if isinstance(answer, str) else answer
            raise SetupError(f"{who} needs Sternhalma {VERSION} with the cluster extra: {has}")
