"""The connection to a Dask cluster."""

import pickle
import pkgutil
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Executor
from contextlib import contextmanager
from typing import Any, NamedTuple

from sternhalma._base import SetupError, needs_extra, shown
from sternhalma._compute.agents import Agent
from sternhalma._native import VERSION


class Cluster(NamedTuple):
    """A cluster's executor, its workers' threads, and a test for the loss of its scheduler."""

    executor: Executor
    threads: int
    is_lost: Callable[[], bool]


class Parcel:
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


@contextmanager
def connected(address: str) -> Iterator[Cluster]:
    """The cluster whose scheduler is at `address`. Its failure in the block is a `SetupError`."""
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
        raise SetupError(f"no Dask scheduler answers at {shown(address, 80)}: {error}") from error

    def is_lost() -> bool:
        return bool(client.status != "running")

    with client:
        try:
            _check_installations(client)
            yield Cluster(client.get_executor(pure=False), sum(client.nthreads().values()), is_lost)
        except Exception as error:
            # What Dask raises for a lost scheduler depends on the call that was under way.
            if isinstance(error, KilledWorker):
                why = str(error)
            elif isinstance(error, CancelledError | CommClosedError) or is_lost():
                why = "the connection to the scheduler was lost"
            else:
                raise
            raise SetupError(f"the cluster failed: {why}; repeat the command to go on") from error


def _check_installations(client: Any) -> None:
    """A worker that cannot import its job would die of it, and leave the run waiting."""
    # The probe is a function of the standard library, so that every process can load it.
    probe = pkgutil.resolve_name, "sternhalma.datasets._generate:VERSION"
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
