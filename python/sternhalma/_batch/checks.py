"""Checks of what a batch is given."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sternhalma._arguments import (
    checked_at_limit,
    chosen_seed,
    game_index,
    ply_limit,
    start_position,
)
from sternhalma._errors import SetupError
from sternhalma._native import HOLES, Position, brief
from sternhalma._values import AtLimit, Rules


def checked_settings(
    seed: int | None,
    max_plies: int | None,
    at_limit: AtLimit,
    threads: int | None,
    autoreset: bool = False,
) -> dict[str, Any]:
    """The settings as Rust and pickles take them. Rust checks `threads`."""
    max_plies = ply_limit(max_plies)
    return {
        "seed": chosen_seed(seed),
        "max_plies": max_plies,
        "threads": threads,
        "autoreset": bool(autoreset),
        **({"at_limit": at_limit} if checked_at_limit(at_limit, max_plies) == "score" else {}),
    }


def checked_book(
    players: int | None, rules: Rules | str | None, start: Position | Iterable[Position] | None
) -> list[Position]:
    """The one start or the many that `players=`, `rules=` and `start=` agree on."""
    if isinstance(start, str) or not isinstance(start, Iterable):
        return [start_position(players, rules, start)]
    book = checked_positions("start", start)
    start_position(players, rules, book[0])
    return book


def checked_positions(name: str, given: Iterable[Position]) -> list[Position]:
    """A list of one or more positions."""
    positions = list(given) if isinstance(given, Iterable) else []
    if not positions or not all(isinstance(each, Position) for each in positions):
        raise SetupError(f"{name} must be one or more Positions, not {brief(given)}")
    return positions


def checked_actions(actions: ArrayLike, size: int) -> NDArray[np.integer]:
    """An array of one integer for each game."""
    return _per_game("actions", actions, size, "iu", "integers")


def checked_flags(mask: ArrayLike | None, size: int) -> NDArray[np.uint8] | None:
    """A copy of a `mask=` as bytes. `None` stands for every game."""
    return None if mask is None else _per_game("mask", mask, size, "b", "booleans").astype(np.uint8)


def checked_turns(turn: ArrayLike, size: int) -> NDArray[np.int64]:
    """A seat for each game, from one for each or one for all. Rust checks their range."""
    seats = _array("turn", turn, f"{size} integers")
    seats = np.broadcast_to(seats, size) if seats.ndim == 0 else seats
    return _per_game("turn", seats, size, "iu", "integers").astype(np.int64)


def checked_indices(indices: ArrayLike, size: int) -> NDArray[np.uintp]:
    """Indices of games, counted from the front."""
    chosen = _array("indices", indices, "a list of integers")
    if chosen.ndim != 1 or (chosen.size and chosen.dtype.kind not in "iu"):
        raise SetupError(
            f"indices must be a list of integers, not {chosen.dtype} of shape {chosen.shape}; "
            "np.flatnonzero makes one from a mask"
        )
    for extreme in (chosen.min(), chosen.max()) if chosen.size else ():
        game_index(extreme, size)
    return (chosen.astype(np.intp) % max(size, 1)).view(np.uintp)


def checked_planes(observations: ArrayLike) -> NDArray[np.uint8]:
    """Observations as bytes. Any value but 0 and 1 stays above 1, and Rust names its row."""
    wanted = f"numbers of shape (games, players, {HOLES})"
    planes = _array("observations", observations, wanted)
    if planes.shape[2:] != (HOLES,) or not np.can_cast(planes.dtype, float, "same_kind"):
        raise SetupError(
            f"observations must be {wanted}, not {planes.dtype} of shape {planes.shape}"
        )
    if planes.dtype in (np.uint8, np.bool):
        return planes.view(np.uint8)
    is_set = planes != 0
    flags: NDArray[np.uint8] = is_set.view(np.uint8) + (is_set & (planes != 1))
    return flags


def _per_game(name: str, values: ArrayLike, size: int, kinds: str, items: str) -> NDArray[Any]:
    array = _array(name, values, f"{size} {items}")
    if array.shape != (size,) or (array.size and array.dtype.kind not in kinds):
        raise SetupError(
            f"{name} must be {items} of shape ({size},), not {array.dtype} of shape {array.shape}"
        )
    return array


def _array(name: str, values: ArrayLike, wanted: str) -> NDArray[Any]:
    try:
        return np.asarray(values)
    except ValueError as error:
        raise SetupError(f"{name} must be {wanted}: {error}") from None
