"""Handling many callers' items at once."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from typing import Generic, TypeVar

T = TypeVar("T")
R = TypeVar("R")

_MAX_GATHERED = 500


class Gathering(Generic[T, R]):
    """Items that arrive while one batch is being handled make up the next batch."""

    def __init__(self, handle: Callable[[Sequence[T]], Awaitable[Sequence[R]]]) -> None:
        self._handle = handle
        self._waiting: list[tuple[T, asyncio.Future[R]]] = []
        self._task: asyncio.Task[None] | None = None

    def __call__(self, item: T) -> asyncio.Future[R]:
        outcome: asyncio.Future[R] = asyncio.get_running_loop().create_future()
        self._waiting.append((item, outcome))
        if self._task is None or self._task.done():
            self._task = asyncio.create_task(self._drain())
        return outcome

    async def _drain(self) -> None:
        while self._waiting:
            batch, self._waiting = self._waiting[:_MAX_GATHERED], self._waiting[_MAX_GATHERED:]
            if not (batch := [entry for entry in batch if not entry[1].cancelled()]):
                continue
            try:
                results = await self._handle([item for item, _ in batch])
            except Exception as error:
                for _, outcome in batch:
                    if not outcome.cancelled():
                        outcome.set_exception(error)
            else:
                for (_, outcome), result in zip(batch, results, strict=True):
                    if not outcome.cancelled():
                        outcome.set_result(result)
