"""Figures for Prometheus. No label holds a game's id, or anything else that a client chose."""

import os
from collections.abc import Iterable, Mapping

from prometheus_client import CollectorRegistry, Counter, Histogram, generate_latest
from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.multiprocess import MultiProcessCollector

SHARED_FOLDER = "PROMETHEUS_MULTIPROC_DIR"

_LEVELS = {
    "games_in_play": "Games that are not over, and changed in the last hour.",
    "sockets": "Open WebSockets, on all servers of the database.",
    "workers": "Live workers, on all servers of the database.",
    "finishes_waiting": "Ends of games that on_finish has yet to accept.",
}


class _Collected:
    def __init__(self, families: Iterable[Metric]) -> None:
        self._families = families

    def collect(self) -> Iterable[Metric]:
        return self._families


class Metrics:
    """One app's own registry, apart from any that its host has."""

    def __init__(self) -> None:
        self._registry = registry = CollectorRegistry()

        def counter(name: str, words: str, *labels: str) -> Counter:
            return Counter(f"sternhalma_{name}", words, labels, registry=registry)

        self._plies = counter("plies", "Plies played.")
        self._started = counter("games_created", "Games created.")
        self._ended = counter("games_finished", "Games that came to an end.")
        self.agent_failures = counter("agent_failures", "Moves that the engine made for an agent.")
        self.requests = counter("requests", "Requests answered.", "method", "route", "status")
        self.seconds = Histogram(
            "sternhalma_request_seconds", "Time to answer.", ["method", "route"], registry=registry
        )

    def count_change(self, plies: int, *, starts: bool = False, ends: bool = False) -> None:
        for counter, amount in (self._plies, plies), (self._started, starts), (self._ended, ends):
            if amount:
                counter.inc(amount)

    def text(self, levels: Mapping[str, int]) -> bytes:
        families = list(self._registry.collect())
        if SHARED_FOLDER in os.environ:
            # The folder also holds the metrics of the app that mounts this one.
            ours = {family.name for family in families}
            shared = MultiProcessCollector(None).collect()  # type: ignore[no-untyped-call]
            families = [family for family in shared if family.name in ours]
        for name, value in levels.items():
            families.append(GaugeMetricFamily(f"sternhalma_{name}", _LEVELS[name], value))
        return generate_latest(_Collected(families))
