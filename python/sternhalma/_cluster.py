"""The connection to a Dask cluster."""

import pkgutil
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from typing import Any

from sternhalma._errors import SetupError
from sternhalma._extras import needs_extra
from sternhalma._jobs import Pool
from sternhalma._native import VERSION, brief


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
