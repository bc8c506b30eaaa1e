"""A site's own computer players, none of whose failures may stop a game or the server."""

import asyncio
import threading
from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import Future

from sternhalma._agents import Policy, ask
from sternhalma._native import Move, Position, decode_action
from sternhalma.server._http.problems import log
from sternhalma.server._service.tasks import Gathering


class SiteAgent:
    """One callable. It gets one call at a time, with all the like games that are waiting."""

    def __init__(self, name: int | str, policy: Policy, seconds: float) -> None:
        self._name, self._policy, self._seconds = name, policy, seconds
        self._thread: threading.Thread | None = None
        self.choose = Gathering(self._choose_all)
        """The move in a position, or `None` if the agent failed to give one."""

    async def _choose_all(self, positions: Sequence[Position]) -> list[Move | None]:
        kinds = defaultdict(list)
        for position in positions:
            kinds[position.colors, position.rules].append(position)
        moves: dict[Position, list[Move]] = defaultdict(list)
        for alike in kinds.values():
            for position, move in zip(alike, await self._choose_in_time(alike), strict=False):
                moves[position].append(move)
        return [moves[position].pop() if moves[position] else None for position in positions]

    async def _choose_in_time(self, positions: list[Position]) -> list[Move]:
        if self._thread and self._thread.is_alive():
            # It is still in a call that took too long.
            return []
        outcome: Future[list[Move]] = Future()
        outcome.set_running_or_notify_cancel()
        # A pool's thread would keep the process from ending for as long as a call hangs.
        self._thread = threading.Thread(target=self._call, args=(positions, outcome), daemon=True)
        self._thread.start()
        try:
            moves = await asyncio.wait_for(asyncio.wrap_future(outcome), self._seconds)
        except TimeoutError:
            log.error("the agent %r took over %g s, so the engine moves", self._name, self._seconds)
            return []
        self._thread = None
        return moves

    def _call(self, positions: list[Position], outcome: Future[list[Move]]) -> None:
        moves = []
        try:
            import numpy as np

            from sternhalma._batch import Batch

            batch = Batch.from_positions(positions, max_plies=None, threads=1)
            actions = ask(self._policy, batch, np.arange(len(positions)))
            moves = list(map(decode_action, positions, actions.tolist()))
        except BaseException:
            log.exception("the agent %r failed, so the engine moves", self._name)
        outcome.set_result(moves)
