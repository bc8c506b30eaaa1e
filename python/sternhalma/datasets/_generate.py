"""Simulating straight into a dataset, here or on an executor."""

import dataclasses
import io
import itertools
import pickle
from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import Executor
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any, NamedTuple

from sternhalma._agents import (
    Agent,
    Agents,
    NetworkAgent,
    agent_list,
    has_changed,
    names_code,
    names_file,
    seated_agents,
)
from sternhalma._arguments import MAX_GAMES, check_progress
from sternhalma._errors import SetupError
from sternhalma._files import local_path, replacing
from sternhalma._jobs import Pool, check_executor, connected
from sternhalma._native import VERSION, Position, brief, whole_number
from sternhalma._playouts.simulation import SimulationResult, simulate
from sternhalma._playouts.summary import Outcomes, totals
from sternhalma._text import other_settings, plain_name
from sternhalma._values import AtLimit, Progress, Rules
from sternhalma.datasets import _folder, _games, _shards
from sternhalma.datasets._folder import SHARD_SIZE, DatasetError, Manifest, PathLike

_Keywords = dict[str, Any]
_Shard = tuple[int, int, bytes]
"""A shard's number, its plies and its file. A worker returns these, so it needs no shared disk."""


class Played(NamedTuple):
    """What one call of `generate` added to the folder."""

    games: int
    plies: int


def generate(
    folder: PathLike,
    games: int,
    players: int | None = None,
    agents: Agents = "greedy",
    seed: int | None = None,
    *,
    rules: Rules | str | None = None,
    start: Position | None = None,
    max_plies: int | None = 1000,
    at_limit: AtLimit = "truncate",
    opening_plies: int = 0,
    first_game: int = 0,
    shard_size: int = SHARD_SIZE,
    threads: int | None = None,
    executor: Executor | None = None,
    scheduler: str | None = None,
    max_pending: int = 64,
    progress: Progress | None = None,
) -> Played:
    """Play the games of `simulate` into a folder, or the part of them that it still lacks.

    A folder that was begun with other settings, or that another run is writing to, is refused.
    Without a seed, the folder's is used, or else a fresh one. With an `executor`, or the address of
    a Dask `scheduler`, each shard is a job that takes one thread by default, and at most
    `max_pending` are under way. Only this process writes to the folder.

    A callable has to play the first stored shard again, and is refused if it keeps playing other
    games. One whose replays also differ from each other is merely random, and is accepted.
    """
    path, shard_size = local_path(folder), _folder.checked_shard_size(shard_size)
    games = whole_number("games", games, 0, MAX_GAMES)
    if games > shard_size * _folder.MAX_SHARDS:
        raise SetupError(f"a dataset has at most {_folder.MAX_SHARDS:,} shards; make them larger")
    first_game = whole_number("first_game", first_game, 0, MAX_GAMES - games)
    max_pending = whole_number("max_pending", max_pending, 1, _folder.MAX_SHARDS)
    check_executor(executor, scheduler)
    check_progress(progress)
    with ExitStack() as stack:
        stack.enter_context(_folder.claimed(path))
        found = _folder.load(path)
        begun = (found.simulation if found else None) or {}
        seed = begun.get("seed") if seed is None else seed
        listed = agent_list(agents)
        settings: dict[str, Any] = {
            "max_plies": max_plies,
            "at_limit": at_limit,
            "opening_plies": opening_plies,
        }
        checked = simulate(
            0, players, listed, seed, rules=rules, start=start, threads=threads, **settings
        )
        absent = _shards.missing(path, found) if found else None
        seated = seated_agents(checked.start, listed)
        networks = [each.digest for each in seated if isinstance(each, NetworkAgent)]
        simulation = {
            # Games depend on the release, which matters only while some are still to be played.
            "release": begun.get("release") if absent == [] else VERSION,
            "fen": checked.start.fen(),
            "agents": list(checked.agents),
            **({"networks": networks} if networks else {}),
            "seed": checked.seed,
            "max_plies": checked.max_plies,
            **({"at_limit": "score"} if checked.at_limit == "score" else {}),
            **({"opening_plies": checked.opening_plies} if checked.opening_plies else {}),
        }
        manifest = Manifest(
            games=games, shard_size=shard_size, first_game=first_game, simulation=simulation
        )
        run = _Run(path, manifest, simulation, listed, threads)
        if executor is not None:
            run.pool = Pool(executor, max_pending)
        if scheduler is not None:
            run.pool = stack.enter_context(connected(scheduler, __name__, max_pending))
            run.agents = _PickledAgents(listed)
        if found is None:
            _folder.check_vacant(path)
            _folder.store(path, manifest)
        absent = list(manifest.shards) if absent is None else absent
        run.check_manifest()
        run.check_shards(sorted({*manifest.shards} - {*absent}))
        return run.complete(absent, progress)


def summarize(folder: PathLike) -> dict[str, Any]:
    """The totals of a folder that `generate` has completed, as `sh.summarize` gives them.

    Shards do not store places, so games under `play_on` are replayed, which is slower.
    """
    shards, manifest = _shards.listed(folder), _folder.load(Path(folder))
    if not (manifest and manifest.simulation and shards):
        raise DatasetError(f"{folder} is not a folder of simulated games")
    settings = _settings(manifest.simulation, manifest.numbers(0)[:0])

    def outcomes(shard: Path) -> Outcomes:
        places = _games.places(shard, settings.start) if settings.start.rules.play_on else None
        return *_shards.outcomes(shard, settings.colors), places

    return totals(settings, map(outcomes, shards))


def _settings(simulation: dict[str, Any], no_games: range) -> SimulationResult:
    """A manifest's settings, checked. The name of a callable or of a network stays a name."""
    names = simulation.get("agents")
    if not isinstance(names, list) or not all(isinstance(name, str) for name in names):
        raise DatasetError(f"the agents of {_folder.MANIFEST} are damaged: {brief(names)}")
    kept = {name for name in names if names_code(name) or names_file(name)}
    checked = _simulated(simulation, ["random" if n in kept else n for n in names], no_games)
    pairs = zip(itertools.cycle(names), checked.agents)
    agents = (plain_name(name) if name in kept else text for name, text in pairs)
    return dataclasses.replace(checked, agents=tuple(agents))


@dataclasses.dataclass
class _Run:
    """One call of `generate`. The agents are the caller's own, and never read from the manifest."""

    folder: Path
    manifest: Manifest
    simulation: dict[str, Any]
    agents: Iterable[Agent]
    threads: int | None
    pool: Pool | None = None

    def check_manifest(self) -> None:
        found = _folder.load(self.folder)
        if found is None:
            raise DatasetError(f"{self.folder} lost its {_folder.MANIFEST} during the run")
        if found.simulation is None:
            raise DatasetError(f"{self.folder} already holds a dataset; choose another folder")
        there, here = found.simulation, self.simulation
        if there.get("agents") == here["agents"] and there.get("networks") != here.get("networks"):
            changed = " or ".join(dict.fromkeys(filter(names_file, here["agents"]))) or "an agent"
            raise DatasetError(
                f"{changed} has changed: its network has other weights than when {self.folder} "
                "was begun; give that network, or choose another folder"
            )
        if found != self.manifest:
            why = other_settings(found.settings(), self.manifest.settings())
            raise DatasetError(f"{self.folder} {why}, or choose another folder")

    def check_shards(self, stored: list[int]) -> None:
        """Refuse to go on from a damaged shard, or with a callable that only has the same name."""
        paths = [_folder.shard_path(self.folder, number) for number in stored]
        for path in paths:
            _shards.verify(path)
        callables = dict.fromkeys(filter(names_code, self.simulation["agents"]))
        if not (stored and callables and self.simulation["release"] == VERSION):
            return

        def replay() -> object:
            [(_, _, parquet)] = self._played(stored[:1])
            return _shards.moves(io.BytesIO(parquet))

        if has_changed(_shards.moves(paths[0]), replay, repeats=2):
            raise DatasetError(
                f"{' or '.join(callables)} has changed: it no longer plays the games of "
                f"{paths[0]}; give the agent that began the folder, or choose another folder"
            )

    def complete(self, absent: list[int], progress: Progress | None) -> Played:
        _folder.remove_leftovers(self.folder)
        numbers, total = self.manifest.numbers, self.manifest.games
        kept, games, plies = total - sum(len(numbers(shard)) for shard in absent), 0, 0

        def report(under_way: int = 0, _: int = 0) -> None:
            if progress:
                progress(kept + games + under_way, total)

        report()
        with closing(self._played(absent, progress and report)) as shards:
            for shard, shard_plies, parquet in shards:
                # The lock may not reach a run on another machine. Of two such runs, one stops here.
                self.check_manifest()
                with replacing(_folder.shard_path(self.folder, shard)) as file:
                    file.write(parquet)
                games, plies = games + len(numbers(shard)), plies + shard_plies
                report()
        return Played(games, plies)

    def _played(self, shards: list[int], progress: Progress | None = None) -> Generator[_Shard]:
        jobs = ((self.simulation, self.agents, n, self.manifest.numbers(n)) for n in shards)
        if self.pool is None:
            return (_play(*job, {"threads": self.threads, "progress": progress}) for job in jobs)
        return self.pool.finished(_play, ((*job, {"threads": self.threads or 1}) for job in jobs))


def _play(
    settings: _Keywords, agents: Iterable[Agent], shard: int, games: range, options: _Keywords
) -> _Shard:
    if settings["release"] != VERSION:
        raise DatasetError(
            f"a worker has Sternhalma {VERSION}, but the run needs {settings['release']}, "
            "since games depend on the release"
        )
    result = _simulated(settings, [*agents], games, keep_moves=True, **options)
    return shard, int(result.plies.sum()), _shards.from_result(result, settings)


def _simulated(
    settings: _Keywords, agents: Agents, games: range, **options: Any
) -> SimulationResult:
    options |= {name: settings.get(name) for name in ("seed", "max_plies")}
    options["at_limit"] = settings.get("at_limit", "truncate")
    options["opening_plies"] = settings.get("opening_plies", 0)
    start = Position.from_fen(settings.get("fen", ""))
    return simulate(len(games), agents=agents, start=start, first_game=games.start, **options)


class _PickledAgents:
    """Agents that are unpickled inside their job, as a failure before it would kill the worker."""

    def __init__(self, agents: list[Agent]) -> None:
        import cloudpickle  # type: ignore[import-untyped]

        try:
            self._pickled: bytes = cloudpickle.dumps(agents)
        except (pickle.PicklingError, TypeError) as error:
            raise SetupError(f"the agents cannot be sent to a cluster: {error}") from error

    def __iter__(self) -> Iterator[Agent]:
        try:
            yield from pickle.loads(self._pickled)
        except (ImportError, AttributeError) as error:
            raise SetupError(f"a worker cannot import an agent: {error}") from error
