"""A match from its arguments to its report."""

import os
import random
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from itertools import chain
from pathlib import Path

from sternhalma._agents import Agent, NetworkAgent, seated_agents
from sternhalma._arguments import check_progress, checked_at_limit
from sternhalma._errors import SetupError
from sternhalma._files import claimed, local_path
from sternhalma._game import Game
from sternhalma._jobs import MAX_THREADS, core_count
from sternhalma._native import MAX_PLIES, Position, whole_number
from sternhalma._values import AtLimit, Progress, Rules
from sternhalma.match import _resuming
from sternhalma.match._entrants import Entrant, read_entrants
from sternhalma.match._rating import SequentialTest
from sternhalma.match._record import StoredMatch, conditions_of, save
from sternhalma.match._referee import Referee
from sternhalma.match._report import Report, Tally
from sternhalma.match._rounds import Round, opening_book, rounds_of, seat_tables
from sternhalma.match._schedule import play_rounds, until_signal
from sternhalma.records._checks import check_recordable
from sternhalma.ugi._protocol import checked_limits, checked_seconds

_SPRT_GAMES = 100_000
_MAX_JOBS = 256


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
    at_limit: AtLimit | None = None,
    seed: int | None = None,
    sprt: tuple[float, float] | None = None,
    alpha: float | None = None,
    beta: float | None = None,
    jobs: int | None = None,
    threads: int | None = None,
    out: str | os.PathLike[str] | None = None,
    force: bool = False,
    resume: bool = False,
    log: Callable[[str], object] | None = None,
    progress: Progress | None = None,
    handle_signals: bool = False,
) -> Report:
    """Play each opening once from every seat, and report the entrants' scores and Elo.

    An entrant is an agent, which may be a callable; `"search"`; or `"ugi:COMMAND"`. Under teams, a
    seat is a whole team. More entrants than seats play a round robin. By default `at_limit` is
    `"score"`, and a resumed match keeps its own. The arguments are the options of
    `sternhalma match`, with `start` for `--fen`, and in `options` the texts of `--option`, such as
    `"2:level=3"`.

    `jobs` games are played at once, each on a thread, so `threads` is another name for it. The
    default is 1, or every core for built-in agents that search to a fixed limit. The games do not
    depend on it.

    `openings` may also be games or positions. `log` gets each line of the UGI traffic, and
    `progress` the games done and planned, after each opening.

    Each opening goes to `out` once it is finished, and `resume` goes on from there. With `force`,
    the old file stays until the first opening is finished. Ctrl-C raises `KeyboardInterrupt`.
    With `handle_signals`, on the main thread, it ends the match early, and the report covers the
    finished openings. So do SIGTERM and, unless the program handles it, SIGHUP.

    A callable is called on this thread, while `jobs` threads move for the other agents. If the
    openings mix colours or rules, it gets one kind after another. An answer that is not one integer
    for each game is a `SetupError`. After an exception or Ctrl-C, `out` has every finished game,
    even of an unfinished opening; those past an SPRT's verdict stay there, but are not reported.
    On resuming, a callable is asked again about the saved games of the interrupted wave, so that it
    sees the same batches. Those answers are ignored.

    >>> report = run(["greedy", "random"], games=4, seed=1)
    >>> [(each.name, each.wins) for each in report.standings]
    [('greedy', 4), ('random', 0)]
    """
    check_progress(progress)
    entered = read_entrants(entrants, options, has_limit={time, depth, nodes, clock} != {None})
    with _claimed_match(out, force, resume) as stored, ExitStack() as cleanup:
        if seed is None:
            seed = _resuming.stored_seed(stored) if stored else random.getrandbits(32)
        seed = whole_number("seed", seed, 0, 2**63 - 1)
        max_plies = whole_number("max_plies", max_plies, 1, MAX_PLIES)
        if at_limit is None:
            at_limit = stored.first.at_limit if stored and stored.first else "score"
        at_limit = checked_at_limit(at_limit, max_plies)
        if out:
            check_recordable(max_plies)
        book = opening_book(openings, opening_plies, players, rules, start, seed)
        if book.plies >= max_plies:
            raise SetupError(
                f"`max_plies` {max_plies} leaves no move after an opening of {book.plies}"
            )
        networks = [each.text for each in entered if isinstance(each.text, NetworkAgent)]
        for agent in networks:
            seated_agents(book.start, agent)  # It refuses a network for another game.
        tables = seat_tables(len(entered), book.start)
        players, seats = len(book.start.colors), len(tables[0])
        test = _sequential_test(sprt, alpha, beta, len(entered), seats)
        if games is None:
            games = _SPRT_GAMES if test and openings is None else book.games * len(tables)
        else:
            games = whole_number("games", games, 1, 10_000_000)
        opening_count = -(-games // (seats * len(tables)))
        planned = opening_count * len(tables) * seats
        limits = checked_limits(players, time=time, depth=depth, nodes=nodes, clock=clock)
        grace, timeout = checked_seconds("grace", grace, 0), checked_seconds("timeout", timeout)
        jobs = min(_games_at_once(entered, jobs, threads), opening_count * len(tables))

        referee = Referee(
            entered, seats, jobs, limits, grace, timeout, max_plies, at_limit, seed, log
        )
        conditions = conditions_of(referee, test)
        if stored:
            # Format 1 gave no tags to native agents at one table, whose games show the conditions.
            needs_tags = bool(referee.is_timed or referee.has_callables or test or len(tables) > 1)
            _resuming.check_conditions(stored, conditions, needs_tags)
        if out and (referee.has_callables or networks or any(each.is_external for each in entered)):
            conditions["fingerprints"] = _resuming.fingerprints(referee, book.start, stored)
        referee.start(cleanup)

        tally = Tally(referee.names, players, tables, test)
        rounds = rounds_of(book.openings, tables, opening_count)
        begun = _resuming.catch_up(stored, rounds, referee, tally, planned) if stored else []
        unsaved = deque(round for round in begun if round.index >= tally.rounds)
        results = play_rounds(referee, chain(begun, _noted(rounds, unsaved)), cleanup)
        if handle_signals:
            results = until_signal(results, cleanup)

        def games_to_save() -> Iterator[list[Game]]:
            for round in () if tally.has_verdict else results:
                if round.index == tally.rounds:
                    tally.add(round)
                    yield [played.game for played in unsaved.popleft().games]
                    if progress:
                        progress(tally.games, planned)
                    if tally.has_verdict:
                        unsaved.clear()
                        return

        saved = _and_unsaved(games_to_save(), unsaved) if referee.has_callables else games_to_save()
        if out:
            save(Path(out), saved, conditions, stored, tally.games)
        else:
            deque(saved, maxlen=0)
        return tally.report(seed, interrupted=tally.games < planned and not tally.has_verdict)


def _games_at_once(entrants: Sequence[Entrant], jobs: int | None, threads: int | None) -> int:
    if jobs is not None and threads is not None:
        raise SetupError("`threads` is another name for `jobs`; give only one")
    if jobs is not None:
        return whole_number("jobs", jobs, 1, _MAX_JOBS)
    if threads is not None:
        return min(whole_number("threads", threads, 1, MAX_THREADS), _MAX_JOBS)
    # A clock needs a core to itself. Without a search, the time goes to Python, which has one.
    is_native = not any(each.is_timed or each.policy is not None for each in entrants)
    searches = any(each.is_search for each in entrants)
    return min(core_count(), _MAX_JOBS) if is_native and searches else 1


def _noted(rounds: Iterator[Round], unsaved: deque[Round]) -> Iterator[Round]:
    for round in rounds:
        unsaved.append(round)
        yield round


def _and_unsaved(saved: Iterator[list[Game]], unsaved: deque[Round]) -> Iterator[list[Game]]:
    """`saved`, and however that ends, the games of a wave that finished out of turn."""

    def finished() -> list[list[Game]]:
        games = [played.game for round in unsaved for played in round.games]
        return [games] if games else []

    try:
        yield from saved
    except (Exception, KeyboardInterrupt):
        yield from finished()
        raise
    yield from finished()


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
        yield _resuming.stored_match(path) if resume else None


def _sequential_test(
    sprt: tuple[float, float] | None,
    alpha: float | None,
    beta: float | None,
    entrants: int,
    seats: int,
) -> SequentialTest | None:
    if sprt is None:
        if alpha is not None or beta is not None:
            raise SetupError("`alpha` and `beta` go with `sprt`")
        return None
    if entrants != 2:
        raise SetupError(f"`sprt` compares two entrants, not {entrants}")
    return SequentialTest(sprt, alpha, beta, seats)
