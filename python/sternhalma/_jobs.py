"""Work on other threads, in other processes and on a Dask cluster."""

import itertools
import os
import pkgutil
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, CancelledError, Executor, Future, wait
from contextlib import contextmanager
from typing import Any, NamedTuple, TypeVar

from sternhalma._errors import SetupError, needs_extra
from sternhalma._native import VERSION, brief

POLL_SECONDS = 0.1
MAX_THREADS = 1024

_T = TypeVar("_T")


def core_count() -> int:
    """The cores that this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def result_of(future: Future[_T]) -> _T:
    """`future.result()`, in short waits, since Ctrl-C does not interrupt a wait on Windows."""
    while not future.done():
        wait([future], POLL_SECONDS)
    return future.result()


class Pool(NamedTuple):
    """An executor, its limit of pending jobs, and a test for the loss of its scheduler."""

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


@contextmanager
def connected(address: str, module: str, max_pending: int) -> Iterator[Pool]:
    """The cluster whose scheduler is at `address`. Its failure in the block is a `SetupError`.

    `module` holds the jobs, and `VERSION`.
    """
    with needs_extra("cluster"):
        from distributed import Client, KilledWorker
        from distributed.comm.core import CommClosedError

    if not address.strip():
        # Dask would start a cluster of its own.
        raise SetupError("no Dask scheduler is named: the address is empty")
    connect: Any = Client
    try:
        client = connect(address, set_as_default=False)
    except (OSError, ValueError) as error:
        raise SetupError(f"no Dask scheduler answers at {brief(address, 80)}: {error}") from error
    except (TypeError, RuntimeError) as error:
        raise SetupError(
            f"Dask cannot connect to {brief(address, 80)} as it is configured; a tls:// address "
            f"needs certificates under distributed.comm.tls ({error})"
        ) from error

    def is_lost() -> bool:
        return bool(client.status != "running")

    with client:
        try:
            _check_installations(client, module)
            # Two jobs a thread keep each worker busy; the floor is for workers that join later.
            max_pending = max(2 * sum(client.nthreads().values()), max_pending)
            yield Pool(client.get_executor(pure=False), max_pending, is_lost)
        except Exception as error:
            # What Dask raises for a lost scheduler depends on the call that was under way.
            if isinstance(error, KilledWorker):
                why = str(error)
            elif isinstance(error, CancelledError | CommClosedError) or is_lost():
                why = "the connection to the scheduler was lost"
            else:
                raise
            raise SetupError(f"the cluster failed: {why}; repeat the command to go on") from error


def _check_installations(client: Any, module: str) -> None:
    """A worker that cannot import its job would die of it, and leave the run waiting."""
    # The probe is a function of the standard library, so that every process can load it.
    probe = pkgutil.resolve_name, f"{module}:VERSION"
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
