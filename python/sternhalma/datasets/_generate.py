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

from sternhalma._agents import Agent, Agents, agent_list, has_changed, names_code
from sternhalma._arguments import MAX_GAMES, check_progress
from sternhalma._errors import SetupError
from sternhalma._files import local_path, replacing
from sternhalma._jobs import Pool, check_executor, connected
from sternhalma._native import VERSION, Position, brief, whole_number
from sternhalma._pickling import pickled_in
from sternhalma._playouts.simulation import SimulationResult, simulate
from sternhalma._playouts.summary import Outcomes, totals
from sternhalma._text import other_settings, plain_name
from sternhalma._values import Progress, Rules
from sternhalma.datasets import _folder, _games, _shards
from sternhalma.datasets._folder import SHARD_SIZE, DatasetError, Manifest, PathLike


@pickled_in("sternhalma.datasets")
class Played(NamedTuple):
    """What one call of `generate` added to the folder."""

    games: int
    plies: int


class _Shard(NamedTuple):
    number: int
    plies: int
    parquet: bytes


@dataclasses.dataclass(frozen=True)
class _Run:
    """What a worker needs. The agents are the caller's own, and never read from the manifest."""

    manifest: Manifest
    agents: Iterable[Agent]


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

    A callable has to play one of the stored shards again, and is refused if it has changed.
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
        settings: dict[str, Any] = {"max_plies": max_plies, "opening_plies": opening_plies}
        checked = simulate(
            0, players, listed, seed, rules=rules, start=start, threads=threads, **settings
        )
        absent = _shards.missing(path, found) if found else None
        simulation = {
            # Games depend on the release, which matters only while some are still to be played.
            "release": begun.get("release") if absent == [] else VERSION,
            "fen": checked.start.fen(),
            "agents": list(checked.agents),
            "seed": checked.seed,
            "max_plies": checked.max_plies,
            **({"opening_plies": checked.opening_plies} if checked.opening_plies else {}),
        }
        manifest = Manifest(
            games=games, shard_size=shard_size, first_game=first_game, simulation=simulation
        )
        run = _Run(manifest, listed)
        pool = None if executor is None else Pool(executor, max_pending)
        if scheduler is not None:
            pool = stack.enter_context(connected(scheduler, __name__, max_pending))
            run = _Run(manifest, _PickledAgents(listed))
        if found is None:
            _folder.check_vacant(path)
            _folder.store(path, manifest)
        _check_same(path, manifest)
        absent = list(manifest.shards) if absent is None else absent
        _check_stored(path, sorted({*manifest.shards} - {*absent}), run, threads, pool)
        return _complete(path, absent, run, threads, pool, progress)


def summarize(folder: PathLike) -> dict[str, Any]:
    """The totals of a folder that `generate` has completed, as `sh.summarize` gives them."""
    shards, manifest = _shards.listed(folder), _folder.load(Path(folder))
    if not (manifest and manifest.simulation and shards):
        raise DatasetError(f"{folder} is not a folder of simulated games")
    settings = _settings(manifest.simulation, manifest.numbers(0)[:0])

    def outcomes(shard: Path) -> Outcomes:
        places = _games.places(shard, settings.start) if settings.start.rules.play_on else None
        return *_shards.outcomes(shard, settings.colors), places

    return totals(settings, map(outcomes, shards))


def _settings(simulation: dict[str, Any], no_games: range) -> SimulationResult:
    """A manifest's settings, checked. The name of a callable stays a name."""
    names = simulation.get("agents")
    if not isinstance(names, list) or not all(isinstance(name, str) for name in names):
        raise DatasetError(f"the agents of {_folder.MANIFEST} are damaged: {brief(names)}")
    checked = _simulated(simulation, ["random" if names_code(n) else n for n in names], no_games)
    pairs = zip(itertools.cycle(names), checked.agents)
    agents = (plain_name(name) if names_code(name) else text for name, text in pairs)
    return dataclasses.replace(checked, agents=tuple(agents))


def _complete(
    folder: Path,
    absent: list[int],
    run: _Run,
    threads: int | None,
    pool: Pool | None,
    progress: Progress | None,
) -> Played:
    manifest = run.manifest
    _folder.remove_leftovers(folder)
    kept = manifest.games - sum(len(manifest.numbers(number)) for number in absent)
    games = plies = 0

    def report(under_way: int = 0, _: int = 0) -> None:
        if progress:
            progress(kept + games + under_way, manifest.games)

    report()
    with closing(_played(run, absent, threads, pool, progress and report)) as shards:
        for shard in shards:
            # The lock may not reach a run on another machine. Of two such runs, one stops here.
            _check_same(folder, manifest)
            with replacing(_folder.shard_path(folder, shard.number)) as file:
                file.write(shard.parquet)
            games, plies = games + len(manifest.numbers(shard.number)), plies + shard.plies
            report()
    return Played(games, plies)


def _check_stored(
    folder: Path, stored: list[int], run: _Run, threads: int | None, pool: Pool | None
) -> None:
    """Refuse to go on from a damaged shard, or with a callable that is the same only by name."""
    paths = [_folder.shard_path(folder, number) for number in stored]
    for path in paths:
        _shards.verify(path)
    settings = run.manifest.simulation
    assert settings is not None
    callables = dict.fromkeys(filter(names_code, settings["agents"]))
    if not (stored and callables and settings["release"] == VERSION):
        return

    def replay() -> object:
        [shard] = _played(run, stored[:1], threads, pool)
        return _shards.moves(io.BytesIO(shard.parquet))

    if has_changed(_shards.moves(paths[0]), replay, repeats=2):
        raise DatasetError(
            f"{' or '.join(callables)} has changed: it no longer plays the games of {paths[0]}; "
            "give the agent that began the folder, or choose another folder"
        )


def _check_same(folder: Path, wanted: Manifest) -> None:
    found = _folder.load(folder)
    if found is None:
        raise DatasetError(f"{folder} lost its {_folder.MANIFEST} during the run")
    if found.simulation is None:
        raise DatasetError(f"{folder} already holds a dataset; choose another folder")
    if found != wanted:
        why = other_settings(found.settings(), wanted.settings())
        raise DatasetError(f"{folder} {why}, or choose another folder")


def _played(
    run: _Run,
    numbers: list[int],
    threads: int | None,
    pool: Pool | None,
    progress: Progress | None = None,
) -> Generator[_Shard]:
    if pool is None:
        return (_play(run, number, threads, progress) for number in numbers)
    return pool.finished(_play, ((run, number, threads or 1) for number in numbers))


def _play(run: _Run, number: int, threads: int | None, progress: Progress | None = None) -> _Shard:
    """One shard. It returns the file's bytes, so a worker needs no shared disk."""
    settings, games = run.manifest.simulation, run.manifest.numbers(number)
    assert settings is not None
    if settings["release"] != VERSION:
        raise DatasetError(
            f"a worker has Sternhalma {VERSION}, but the run needs {settings['release']}, "
            "since games depend on the release"
        )
    result = _simulated(
        settings, [*run.agents], games, threads=threads, keep_moves=True, progress=progress
    )
    return _Shard(number, int(result.plies.sum()), _shards.from_result(result, settings))


def _simulated(
    settings: dict[str, Any], agents: Agents, games: range, **options: Any
) -> SimulationResult:
    options |= {name: settings.get(name) for name in ("seed", "max_plies")}
    options["opening_plies"] = settings.get("opening_plies", 0)
    start = Position.from_fen(settings.get("fen", ""))
    return simulate(len(games), agents=agents, start=start, first_game=games.start, **options)


class _PickledAgents:
    """Agents that are unpickled inside their job, where a failure is the job's own.

    A worker that could not unpickle the job itself would die of it.
    """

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
