"""Agents on their way to a cluster."""

import pickle
from collections.abc import Iterator

from sternhalma._agents import Agent
from sternhalma._errors import SetupError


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
