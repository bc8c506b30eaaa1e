"""Checks of the arguments and settings that several functions share."""

import operator
import secrets

from sternhalma._errors import SetupError
from sternhalma._native import MAX_PLIES, SEATINGS, History, Position, brief, whole_number
from sternhalma._values import AtLimit, Progress, Rules

MAX_GAMES = 2**63 - 1
STANDARD_STARTS = tuple(Position.start(players) for players in SEATINGS)


def as_rules(rules: Rules | str | None) -> Rules:
    """A `rules=` as `Rules`. `None` is the standard game."""
    return rules if isinstance(rules, Rules) else Rules.parse("" if rules is None else rules)


def start_position(
    players: int | None, rules: Rules | str | None, start: Position | None
) -> Position:
    """The position that `players=`, `rules=` and `start=` agree on. Two players by default."""
    if start is None:
        return Position.start(2 if players is None else players, rules)
    if not isinstance(start, Position):
        raise SetupError(f"start must be a Position, not {brief(start)}; see Position.from_fen")
    if players is not None and players != len(start.colors):
        raise SetupError(f"players is {brief(players)}, but start has {len(start.colors)} colours")
    if rules is not None and (wanted := as_rules(rules)) != start.rules:
        raise SetupError(
            f"rules is {str(wanted) or 'standard'}, but start has {str(start.rules) or 'standard'}"
        )
    return start


def ply_limit(max_plies: int | None) -> int | None:
    """A checked `max_plies=`. `None` is no limit."""
    return None if max_plies is None else whole_number("max_plies", max_plies, 1, MAX_PLIES)


def checked_at_limit(at_limit: AtLimit, max_plies: int | None) -> AtLimit:
    """An `at_limit=` that a game with this checked `max_plies=` accepts."""
    return History(STANDARD_STARTS[0], max_plies, at_limit).at_limit()


def check_pickle_version(kind: str, version: int, newest: int) -> None:
    """Refuse a pickle that a later release wrote."""
    if version > newest:
        raise SetupError(
            f"this {kind} was pickled in format {version}, and this release reads up to {newest}"
        )


def check_progress(progress: Progress | None) -> None:
    """Refuse a wrong `progress=` before the work, and not at its first call."""
    if progress is not None and not callable(progress):
        raise SetupError(f"progress must be a function, not {brief(progress)}")


def checked_seed(seed: int | None) -> int | None:
    """A `seed=` as an `int`, since Gymnasium and `random` refuse NumPy's integers."""
    return None if seed is None else whole_number("seed", seed, 0, 2**64 - 1)


def chosen_seed(seed: int | None) -> int:
    """A checked `seed=`, or a fresh one for `None`."""
    return secrets.randbits(63) if (checked := checked_seed(seed)) is None else checked


def game_index(index: int, size: int) -> int:
    """`index` counted from the front, as a sequence would take it."""
    if not -size <= operator.index(index) < size:
        raise IndexError(f"there is no game {index} among these {size}")
    return operator.index(index) % size
