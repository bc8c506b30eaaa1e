"""Work that is too slow for the event loop: searches, a site's agents, and `finish_chains`."""

import asyncio
import os
import sys
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import nullcontext, suppress
from functools import partial
from typing import NamedTuple, TypeVar

import numpy as np

from sternhalma._agents import Policy
from sternhalma._batch import agents_batch, ask
from sternhalma._drawing.diagram import status
from sternhalma._game import Game
from sternhalma._jobs import core_count
from sternhalma._native import Move, Position, decode_action
from sternhalma._search.engine import Engine
from sternhalma._values import AtLimit, Poll
from sternhalma._views import (
    AnalysisJson,
    PlyReviewJson,
    analysis_json,
    review_json,
)
from sternhalma.server._model.refusals import RefusalError
from sternhalma.server._model.saved import Seat
from sternhalma.server._model.seats import engine_name
from sternhalma.server._model.shapes import Review
from sternhalma.server._service.clients import Shares
from sternhalma.server._service.metrics import Metrics
from sternhalma.server._service.tasks import Batcher, log
from sternhalma.server._settings import Settings

T = TypeVar("T")

_RULE_THREADS = 2
_RULE_REQUESTS = 64
_ANALYSES_A_THREAD = 4
# A page may ask for a hint while its last one, or a review, is still being worked out.
_MIN_SHARE = 2
_NICENESS = 5
_REVIEW_NODES = 50_000
# A ply may need a second search, which has no time limit of its own.
_REVIEW_SHARE = 1 / 2


class _Turn(NamedTuple):
    position: Position
    plies: int
    scored_at: int | None


class SiteAgent:
    """A site's own computer player, none of whose failures may stop a game or the server.

    It gets one call at a time, with all the waiting games of one seating, rules and scored limit.
    """

    def __init__(self, name: int | str, policy: Policy, seconds: float) -> None:
        self._name, self._policy, self._seconds = name, policy, seconds
        self._thread: threading.Thread | None = None
        self.choose = Batcher(self._choose_all)
        """The move of a turn, or `None` if the agent failed to give one."""

    async def _choose_all(self, turns: Sequence[_Turn]) -> list[Move | None]:
        kinds = defaultdict(list)
        for turn in turns:
            kinds[turn.position.colors, turn.position.rules, turn.scored_at].append(turn)
        moves: dict[_Turn, list[Move]] = defaultdict(list)
        for alike in kinds.values():
            for turn, move in zip(alike, await self._choose_in_time(alike), strict=False):
                moves[turn].append(move)
        return [moves[turn].pop() if moves[turn] else None for turn in turns]

    async def _choose_in_time(self, turns: list[_Turn]) -> list[Move]:
        if self._thread and self._thread.is_alive():
            # It is still in a call that took too long.
            return []
        outcome: Future[list[Move]] = Future()
        outcome.set_running_or_notify_cancel()
        # A pool's thread would keep the process from ending for as long as a call hangs.
        self._thread = threading.Thread(target=self._call, args=(turns, outcome), daemon=True)
        self._thread.start()
        try:
            moves = await asyncio.wait_for(asyncio.wrap_future(outcome), self._seconds)
        except TimeoutError:
            log.error("the agent %r took over %g s, so the engine moves", self._name, self._seconds)
            return []
        self._thread = None
        return moves

    def _call(self, turns: list[_Turn], outcome: Future[list[Move]]) -> None:
        moves = []
        try:
            games, limit = [(each.position, each.plies) for each in turns], turns[0].scored_at
            batch = agents_batch(games, None, limit, "score" if limit else "truncate", threads=1)
            actions = ask(self._policy, batch, np.arange(len(turns)))
            moves = list(map(decode_action, (each.position for each in turns), actions.tolist()))
        except BaseException:
            log.exception("the agent %r failed, so the engine moves", self._name)
        outcome.set_result(moves)


def _lower_priority() -> None:
    """When cores are short, the event loop goes first. Only Linux keeps a niceness by thread."""
    if sys.platform == "linux":
        with suppress(OSError):
            os.nice(_NICENESS)


class _Pool:
    """Threads, and a bound on the requests that may run on them or wait for them."""

    def __init__(self, work: str, threads: int, max_requests: int, settings: Settings) -> None:
        self._work = work
        self.executor = ThreadPoolExecutor(threads, f"sternhalma {work}", _lower_priority)
        self._places = max_requests
        self._shares = Shares(f"requests for {work}", max_requests, settings, _MIN_SHARE)

    async def run(self, job: Callable[[threading.Event], T]) -> T:
        """The result of `job(stop)`. Cancelling this call sets `stop`."""
        stop = threading.Event()
        try:
            return await asyncio.wrap_future(self.executor.submit(job, stop))
        finally:
            stop.set()

    async def run_or_refuse(self, job: Callable[[threading.Event], T]) -> T:
        if not self._places:
            detail = f"too many requests are waiting for {self._work}; try again shortly"
            raise RefusalError("busy", detail, retry_after=1)
        self._places -= 1
        try:
            with self._shares.one():
                return await self.run(job)
        finally:
            self._places += 1


def _new_poll(stop: threading.Event, seconds: float | None) -> Poll:
    # Processor time, so that other load on the machine does not get a request refused.
    started = time.thread_time()

    def check() -> None:
        if stop.is_set():
            raise CancelledError
        if seconds is not None and time.thread_time() - started > seconds:
            detail = f"working out the moves here takes more than the limit of {seconds:g} s"
            raise RefusalError("work_limit", detail)

    return check


class _Deadline:
    """Stops a search when the request is given up, or else after some seconds."""

    def __init__(self, stop: threading.Event, seconds: float) -> None:
        self._stop, self._end = stop, time.monotonic() + seconds

    def is_set(self) -> bool:
        return self._stop.is_set() or time.monotonic() > self._end


class Pools:
    """One pool for searches and one for the rules, so that no move waits for a search."""

    def __init__(self, settings: Settings, metrics: Metrics) -> None:
        threads = settings.search_threads or max(1, core_count() - 1)
        self._settings, self._metrics = settings, metrics
        self._agents = {
            name: SiteAgent(name, policy, settings.max_search_time)
            for name, policy in (settings.agents or {}).items()
        }
        self._rules = _Pool("finish_chains", _RULE_THREADS, _RULE_REQUESTS, settings)
        self._searches = _Pool("analysis", threads, threads * _ANALYSES_A_THREAD, settings)
        self._per_thread = threading.local()
        # Computers queue here and not in the pool, so an analysis never waits for all of them,
        self._computers = asyncio.Semaphore(threads)
        # and games without people queue once more, so they cannot crowd out those with people.
        self._without_people = asyncio.Semaphore(threads)

    async def run_rules(
        self, position: Position, job: Callable[[Poll], T], *, limited: bool = True
    ) -> T:
        """Run a job that asks the rules of `position`, off the loop if those can be slow.

        A position that a game has already reached must open again, so it is not `limited`.
        """
        if not position.rules.finish_chains:
            return job(lambda: None)
        return await self.run_slow(job, limited=limited)

    async def run_slow(self, job: Callable[[Poll], T], *, limited: bool = True) -> T:
        """Run a job on a thread, within `max_work_time` if it is `limited`."""
        run = self._rules.run_or_refuse if limited else self._rules.run
        seconds = self._settings.max_work_time if limited else None
        return await run(lambda stop: job(_new_poll(stop, seconds)))

    async def analyze(
        self, fen: str, asked_seconds: float | None, level: int | None, plies_left: int | None
    ) -> AnalysisJson:
        limit = self._settings.max_search_time
        if (seconds := asked_seconds or min(1.0, limit)) > limit:
            raise RefusalError("search_time_limit", f"time is over the limit of {limit:g} s")
        if (position := Position.from_fen(fen)).winner:
            raise RefusalError("game_over", f"the game is over: {status(position)}")
        at_limit: AtLimit = "score" if plies_left else "truncate"
        game = Game(start=position, max_plies=plies_left, at_limit=at_limit)

        def search(stop: threading.Event) -> AnalysisJson:
            result = self._engine().search(game, time=seconds, level=level, stop=stop)
            return analysis_json(position, result)

        return await self._searches.run_or_refuse(search)

    async def review(self, game: Game, version: int) -> Review:
        """The whole game in the time, and the place in the queue, of one analysis."""
        seconds, history = self._settings.max_search_time, game.history
        each = _REVIEW_SHARE * seconds / max(len(history), 1)

        def search(stop: threading.Event) -> Review:
            deadline = _Deadline(stop, seconds + self._settings.max_work_time)
            found = self._engine().review(game, nodes=_REVIEW_NODES, time=each, stop=deadline)
            plies: list[PlyReviewJson] = []
            for position, one in zip(game.positions, found, strict=False):
                if deadline.is_set():
                    break
                plies.append(review_json(position, one))
            if len(plies) < len(history):
                detail = f"this game takes more than the limit of {seconds:g} s to review"
                raise RefusalError("search_time_limit", detail)
            return {"version": version, "plies": plies}

        return await self._searches.run_or_refuse(search)

    async def choose(
        self, game: Game, seat: Seat, play: Callable[[Move, Poll], T], *, has_people: bool
    ) -> tuple[T, tuple[str, ...]]:
        """What `play` makes of a computer's move, and whom the record names for it.

        It waits for the pool, and is never refused.
        """
        agent = self._agents.get(seat.agent or seat.level or 0)
        asked = (seat.agent or f"Site agent for level {seat.level}",) if agent or seat.agent else ()
        scored_at = game.max_plies if game.at_limit == "score" else None
        turn = _Turn(game.position, len(game.history), scored_at)
        if agent and (move := await agent.choose(turn)) is not None:
            return await self.run_rules(game.position, partial(play, move), limited=False), asked
        if asked:
            self._metrics.agent_failures.inc()

        def search(stop: threading.Event) -> T:
            seconds = self._settings.max_search_time
            result = self._engine().search(game, level=seat.level, time=seconds, stop=stop)
            return play(result.move, _new_poll(stop, None))

        async with nullcontext() if has_people else self._without_people, self._computers:
            return await self._searches.run(search), (*asked, engine_name(seat.level))

    def _engine(self) -> Engine:
        if not hasattr(self._per_thread, "engine"):
            self._per_thread.engine = Engine()
        engine: Engine = self._per_thread.engine
        return engine

    def close(self) -> None:
        for pool in self._searches, self._rules:
            pool.executor.shutdown(cancel_futures=True)
