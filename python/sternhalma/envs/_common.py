"""What the three environments share: the settings of their games, and each seat's view."""

from typing import Any, Literal, TypeAlias

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from sternhalma import board
from sternhalma._arguments import check_pickle_version, ply_limit
from sternhalma._errors import SetupError
from sternhalma._native import ACTIONS, PASS, Position, action_count, brief
from sternhalma._values import Color

Planes: TypeAlias = NDArray[np.uint8]
Flags: TypeAlias = NDArray[np.bool]
OnIllegal: TypeAlias = Literal["forfeit", "raise"]

FORFEIT_REWARD = -1.0
_PICKLE_VERSION = 2
_ROTATED = [np.array([board.rotate(hole, n) for hole in board.HOLES], np.intp) for n in range(6)]


class EpisodeBase:
    """The checked settings of one game or of a batch. Every environment's pickle holds one."""

    # Pickles of format 1 lack these.
    actions, plays_on = ACTIONS, False

    def __init__(self, start: Position, max_plies: int | None, on_illegal: OnIllegal) -> None:
        if start.winner:
            raise SetupError(f"an episode cannot start where {start.winner} has already won")
        if on_illegal not in ("forfeit", "raise"):
            raise SetupError(f"on_illegal is 'forfeit' or 'raise', not {brief(on_illegal)}")
        self._start, self._colors = start, start.colors
        self._max_plies, self._forfeits = ply_limit(max_plies), on_illegal == "forfeit"
        self.actions, self.plays_on = action_count(start.rules), start.rules.play_on

    def _only_pass(self) -> Flags:
        """The mask of a finished game."""
        mask: Flags = np.arange(self.actions) == PASS
        return mask

    def _seen_from(self, observations: Planes, mover: int, seat: int) -> Planes:
        """Observations in the view of the seat `mover`, turned to the view of `seat`."""
        corners = list(Color)
        sixths = corners.index(self._colors[seat]) - corners.index(self._colors[mover])
        return np.roll(observations, mover - seat, axis=-2).take(_ROTATED[sixths], axis=-1)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"version": _PICKLE_VERSION}

    def __setstate__(self, state: dict[str, Any]) -> None:
        check_pickle_version("environment", state.pop("version", 1), _PICKLE_VERSION)
        vars(self).update(state)


def planes_space(start: Position) -> spaces.Space[Any]:
    """The space of one observation."""
    return spaces.Box(0, 1, (len(start.colors), len(board.HOLES)), np.uint8)
