"""The limits that a caller gives an engine, as a checked `go`."""

import re
from numbers import Real
from typing import Any

from sternhalma._errors import SetupError
from sternhalma._native import brief, whole_number
from sternhalma.ugi._protocol import Go

_DEFAULT_SECONDS = 0.1
_MAX_SECONDS = 1_000_000
_CLOCK = re.compile(r"(\d*\.?\d+)(?:\s*\+\s*(\d*\.?\d+))?")


def checked_limits(players: int, **limits: Any) -> Go:
    """At most one of `time`, `depth`, `nodes` and `clock` may be other than `None`."""
    given = [(name, value) for name, value in limits.items() if value is not None]
    if len(given) > 1:
        *others, last = (f"`{name}`" for name in limits)
        raise SetupError(f"UGI has one kind of limit a search: {', '.join(others)} or {last}")
    name, value = given[0] if given else ("time", _DEFAULT_SECONDS)
    if name == "depth":
        return Go(depth=whole_number(name, value, 1, 1000))
    if name == "nodes":
        return Go(nodes=whole_number(name, value, 1, 10**15))
    if name == "time":
        return Go(movetime=round(1e3 * checked_seconds(name, value)))
    if not (parts := _CLOCK.fullmatch(str(value).strip())):
        raise SetupError(f"`clock` is seconds and an increment, as in 10+0.1, not {brief(value)}")
    base = round(1e3 * checked_seconds(name, float(parts[1])))
    increment = round(1e3 * checked_seconds(name, float(parts[2] or 0), 0))
    everyone = range(1, players + 1)
    return Go(times=dict.fromkeys(everyone, base), increments=dict.fromkeys(everyone, increment))


def checked_seconds(name: str, value: float, least: float = 0.001) -> float:
    """A time that the argument `name` gives."""
    if not isinstance(value, Real) or not least <= value <= _MAX_SECONDS:
        wanted = f"from {least} to {_MAX_SECONDS:,} seconds"
        raise SetupError(f"{name} must be {wanted}, not {brief(value)}")
    return value
