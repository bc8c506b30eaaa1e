"""Who is asking, and how much of the server one address may hold."""

import ipaddress
import math
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from hashlib import blake2b

from sternhalma.server._model.refusals import RefusalError
from sternhalma.server._settings import Settings

_BURST_SECONDS = 10

client: ContextVar[str | None] = ContextVar("client", default=None)
"""Whom the current request is counted against. The guard sets it."""


def client_of(host: str) -> str:
    """Who a limit counts an address as. An IPv6 subscriber has a whole /64 to choose from."""
    if ":" not in host:
        return host
    try:
        address = ipaddress.IPv6Address(host)
    except ValueError:
        return host
    return str(address.ipv4_mapped or f"{address.packed[:8].hex()}/64")


def short_hash(address: str) -> int:
    """What the database keeps of an address. At 16 bits, it identifies nobody."""
    return int.from_bytes(blake2b(address.encode(), digest_size=2).digest())


def share_of(limit: int, settings: Settings) -> int:
    """How much of a limit one address may use. It is at least one."""
    return max(1, math.floor(round(limit * settings.address_share, 6)))


def over_its_share(held: str, retry_after: int) -> RefusalError:
    detail = f"this address is at its limit of {held}"
    return RefusalError("address_limit", detail, retry_after=retry_after)


class RateLimiter:
    """A leaky bucket for each client, kept as the time at which it will be empty."""

    def __init__(self, per_second: int, refusal: str) -> None:
        self._per_second, self._refusal = per_second, refusal
        self._empty_at: dict[str, float] = {}
        self._next_sweep = 0.0

    def admit(self, who: str, now: float, cost: int = 1) -> None:
        if now >= self._next_sweep:
            self._empty_at = {key: at for key, at in self._empty_at.items() if at > now}
            self._next_sweep = now + _BURST_SECONDS
        empty_at = max(self._empty_at.get(who, now), now) + cost / self._per_second
        if (wait := round(empty_at - now - _BURST_SECONDS, 6)) > 0:
            raise RefusalError("rate_limit", self._refusal, retry_after=math.ceil(wait))
        self._empty_at[who] = empty_at


class Shares:
    """How many of something each client holds in this worker."""

    def __init__(self, things: str, limit: int, settings: Settings, minimum: int = 1) -> None:
        self._things, self._share = things, max(minimum, share_of(limit, settings))
        # A share of everything is left to the limit itself, which has its own refusal.
        self._applies = self._share < limit
        self._held = Counter[str | None]()

    @contextmanager
    def one(self) -> Iterator[None]:
        """Hold one more for the current client, or refuse."""
        holder = client.get()
        if self._applies and self._held[holder] >= self._share:
            raise over_its_share(f"{self._share} {self._things}", retry_after=1)
        self._held[holder] += 1
        try:
            yield
        finally:
            self._held[holder] -= 1
            if not self._held[holder]:
                del self._held[holder]
