"""Work on the event loop: background tasks, batches, and calls into the site's own code."""

import asyncio
import inspect
import logging
from collections.abc import Awaitable, Callable, Coroutine, Sequence
from typing import Any, Generic, TypeVar

from anyio import to_thread

from sternhalma.server._model.refusals import RefusalError

T = TypeVar("T")
R = TypeVar("R")

_MAX_BATCH = 500

log = logging.getLogger("sternhalma.server")


async def call_hook(hook: Callable[..., object], argument: object) -> object:
    """A plain function may block, so it runs on a thread."""
    is_async = inspect.iscoroutinefunction(hook)
    answer = hook(argument) if is_async else await to_thread.run_sync(hook, argument)
    return await answer if inspect.isawaitable(answer) else answer


class Tasks:
    """Background tasks that last no longer than the server."""

    def __init__(self) -> None:
        self._running: set[asyncio.Task[Any]] = set()
        self._is_closed = False

    def spawn(self, work: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
        task = asyncio.create_task(work)
        self._running.add(task)
        task.add_done_callback(self._forget)
        if self._is_closed:
            task.cancel()
        return task

    async def close(self) -> None:
        self._is_closed = True
        while self._running:
            for task in self._running:
                task.cancel()
            await asyncio.wait(self._running)

    def _forget(self, task: asyncio.Task[Any]) -> None:
        self._running.discard(task)
        # A refusal has reached whoever waited for it, or the upkeep will try again.
        error = None if task.cancelled() else task.exception()
        if error and not isinstance(error, RefusalError):
            log.error("a task failed", exc_info=error)


class Batcher(Generic[T, R]):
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
            batch, self._waiting = self._waiting[:_MAX_BATCH], self._waiting[_MAX_BATCH:]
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
