"""A match from its arguments to its report."""

import os
import random
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from pathlib import Path

from sternhalma._agents import Agent
from sternhalma._arguments import check_progress
from sternhalma._errors import SetupError
from sternhalma._files import claimed, local_path
from sternhalma._game import Game
from sternhalma._native import MAX_PLIES, Position, whole_number
from sternhalma._values import Progress, Rules
from sternhalma.match._entrants import read_entrants
from sternhalma.match._rating import SequentialTest
from sternhalma.match._record import conditions_of
from sternhalma.match._referee import Referee
from sternhalma.match._report import Report
from sternhalma.match._resuming import StoredMatch, fingerprints_of
from sternhalma.match._rounds import opening_book, rounds_of, seat_tables
from sternhalma.match._saving import Backlog, save
from sternhalma.match._schedule import scheduled
from sternhalma.match._tally import Tally
from sternhalma.records._checks import check_recordable
from sternhalma.ugi._protocol import checked_limits, checked_seconds

_SPRT_GAMES = 100_000


def run(
    entrants: Sequence[Agent],
    games: int | None = None,
    *,
    players: int | None = None,
    rules: Rules | str | None = None,
    start: Position | None = None,
    time: float | None = None,
    depth: int | None = None,
    nodes: int | None = None,
    clock: str | None = None,
    options: Sequence[str] = (),
    grace: float = 1.0,
    timeout: float = 30.0,
    opening_plies: int | None = None,
    openings: str | os.PathLike[str] | Iterable[Game | Position] | None = None,
    max_plies: int = 1000,
    seed: int | None = None,
    sprt: tuple[float, float] | None = None,
    alpha: float | None = None,
    beta: float | None = None,
    jobs: int = 1,
    out: str | os.PathLike[str] | None = None,
    force: bool = False,
    resume: bool = False,
    log: Callable[[str], object] | None = None,
    progress: Progress | None = None,
    handle_signals: bool = False,
) -> Report:
    """Play each opening once from every seat, and report the entrants' scores and Elo.

    An entrant is an agent, which may be a callable; `"search"`; or `"ugi:COMMAND"`. More entrants
    than players play a round robin. The arguments are the options of `sternhalma match`.
    `log` gets the UGI traffic, and `progress` the games done and planned. Each opening goes to
    `out` once it is finished, and `resume` goes on from there. With `handle_signals`, Ctrl-C,
    SIGTERM or SIGHUP ends the match early, and the report covers the finished openings.
    """
    check_progress(progress)
    entered = read_entrants(entrants, options, has_limit={time, depth, nodes, clock} != {None})
    with _claimed_match(out, force, resume) as stored:
        if seed is None:
            seed = stored.seed() if stored else random.getrandbits(32)
        seed = whole_number("seed", seed, 0, 2**63 - 1)
        max_plies = whole_number("max_plies", max_plies, 1, MAX_PLIES)
        if out:
            check_recordable(max_plies)
        book = opening_book(openings, opening_plies, players, rules, start, seed)
        if book.plies >= max_plies:
            raise SetupError(
                f"`max_plies` {max_plies} leaves no move after an opening of {book.plies}"
            )
        tables = seat_tables(len(entered), book.players)
        test = _sequential_test(sprt, alpha, beta, len(entered), book.players)
        if games is None:
            games = _SPRT_GAMES if test and openings is None else book.games * len(tables)
        else:
            games = whole_number("games", games, 1, 10_000_000)
        opening_count = -(-games // (book.players * len(tables)))
        planned = opening_count * len(tables) * book.players
        limits = checked_limits(book.players, time=time, depth=depth, nodes=nodes, clock=clock)
        grace, timeout = checked_seconds("grace", grace, 0), checked_seconds("timeout", timeout)
        jobs = min(whole_number("jobs", jobs, 1, 256), opening_count * len(tables))
        referees = [
            Referee(entered, book.players, jobs, limits, grace, timeout, max_plies, seed, log)
            for _ in range(jobs)
        ]
        chief = referees[0]
        conditions = conditions_of(chief, test)
        if stored:
            # Format 1 gave no tags to native agents at one table, whose games show the conditions.
            needs_tags = bool(chief.is_timed or chief.has_callables or test or len(tables) > 1)
            stored.check(conditions, needs_tags)
        rounds = rounds_of(book.openings, tables, opening_count)
        if out and (chief.has_callables or any(each.is_external for each in entered)):
            first = next(rounds)
            rounds, origin = chain([first], rounds), first.opening.start
            kept = stored and stored.fingerprints(chief)
            conditions["fingerprints"] = kept or fingerprints_of(chief, origin)

        with scheduled(referees, handle_signals) as (names, play):
            tally = Tally(names, tables, test)
            begun = stored.catch_up(rounds, chief, names, tally) if stored else []
            backlog = Backlog(begun, tally.rounds)
            results = () if tally.has_verdict else play(backlog.noting(rounds))

            def games_to_save() -> Iterator[list[Game]]:
                for round in results:
                    if round.index == tally.rounds:
                        tally.add(round)
                        yield backlog.take(round)
                        if progress:
                            progress(tally.games, planned)
                        if tally.has_verdict:
                            backlog.clear()
                            return

            if out:
                saved = (
                    backlog.flushed_after(games_to_save())
                    if chief.has_callables
                    else games_to_save()
                )
                save(Path(out), saved, conditions, stored, tally.games)
            else:
                for _ in games_to_save():
                    pass
        return tally.report(seed, interrupted=tally.games < planned and not tally.has_verdict)


@contextmanager
def _claimed_match(
    out: str | os.PathLike[str] | None, force: bool, resume: bool
) -> Iterator[StoredMatch | None]:
    """Keep other runs from `out`, and give the match in it that is to be resumed."""
    if resume and not out:
        raise SetupError("`resume` needs the `out` of the match")
    if resume and force:
        raise SetupError("`resume` keeps the games that `force` replaces; choose one")
    if not out:
        yield None
        return
    if local_path(out).is_file() and not (force or resume):
        raise SetupError(f"{out} exists; `force` replaces it, and `resume` goes on with its match")
    with claimed(out, force=force or resume) as path:
        yield StoredMatch.at(path) if resume else None


def _sequential_test(
    sprt: tuple[float, float] | None,
    alpha: float | None,
    beta: float | None,
    entrants: int,
    players: int,
) -> SequentialTest | None:
    if sprt is None:
        if alpha is not None or beta is not None:
            raise SetupError("`alpha` and `beta` go with `sprt`")
        return None
    if entrants != 2:
        raise SetupError(f"`sprt` compares two entrants, not {entrants}")
    return SequentialTest(sprt, alpha, beta, players)
