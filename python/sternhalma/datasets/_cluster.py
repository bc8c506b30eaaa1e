"""The connection to a Dask cluster."""

import pkgutil
from collections.abc import Iterator
from concurrent.futures import CancelledError, Executor
from contextlib import contextmanager
from typing import Any

from sternhalma._base import SetupError, needs_extra, shown
from sternhalma._native import VERSION


@contextmanager
def connected(address: str) -> Iterator[tuple[Executor, int]]:
    """An executor on the cluster whose scheduler is at `address`, and the cluster's threads."""
    with needs_extra("cluster"):
        from distributed import Client, KilledWorker

    if not address.strip():
        # Dask would start a cluster of its own.
        raise SetupError("no Dask scheduler is named: the address is empty")
    connect: Any = Client
    try:
        client = connect(address, set_as_default=False)
    except (OSError, ValueError) as error:
        raise SetupError(f"no Dask scheduler answers at {shown(address, 80)}: {error}") from error
    with client:
        _check_installations(client)
        try:
            yield client.get_executor(pure=False), sum(client.nthreads().values())
        except (CancelledError, KilledWorker) as error:
            why = str(error) or "the connection to the scheduler was lost"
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
