"""Many jobs on an executor, a bounded number at a time."""

import itertools
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import FIRST_COMPLETED, CancelledError, Executor, Future, wait
from typing import Any, NamedTuple, TypeVar

from sternhalma._errors import SetupError
from sternhalma._native import brief
from sternhalma._waiting import POLL_SECONDS

_T = TypeVar("_T")


class Pool(NamedTuple):
    """An executor, the most jobs to give it at once, and a test for the loss of its scheduler."""

    executor: Executor
    max_pending: int
    is_lost: Callable[[], bool] = lambda: False

    def finished(
        self,
        job: Callable[..., _T],
        arguments: Iterable[tuple[Any, ...]],
        meanwhile: Callable[[], object] = lambda: None,
    ) -> Generator[_T]:
        """The results as they finish. Closing this cancels the jobs that are pending.

        `meanwhile` is called several times a second.
        """
        waiting = iter(arguments)
        pending: set[Future[_T]] = set()
        try:
            while True:
                for each in itertools.islice(waiting, self.max_pending - len(pending)):
                    pending.add(self.executor.submit(job, *each))
                if not pending:
                    return
                done, pending = wait(pending, POLL_SECONDS, FIRST_COMPLETED)
                # Results are handed on before a failure is raised, so that they are kept.
                for future in sorted(done, key=lambda f: f.cancelled() or bool(f.exception())):
                    yield future.result()
                meanwhile()
                if pending and self.is_lost():
                    # Dask never settles a job whose result was on its way when the scheduler went.
                    raise CancelledError
        finally:
            for future in pending:
                future.cancel()


def check_executor(executor: Executor | None, scheduler: str | None) -> None:
    """Refuse an `executor=` and a `scheduler=` that do not name one place to work in."""
    if executor is not None and not isinstance(executor, Executor):
        raise SetupError(
            f"executor must be a concurrent.futures.Executor, not {brief(executor)}; "
            "a Dask client has get_executor()"
        )
    if executor is not None and scheduler is not None:
        raise SetupError("give an executor or a scheduler, not both")
