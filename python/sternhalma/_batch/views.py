"""What the games of a batch look like as arrays."""

from typing import Any, TypeAlias, overload

import numpy as np
from numpy.typing import NDArray

from sternhalma._arguments import game_index
from sternhalma._errors import SetupError
from sternhalma._native import NativeBatch, Position, listed_moves, padded_moves
from sternhalma._values import Color, Rules

Indices: TypeAlias = NDArray[np.int64]
Padded: TypeAlias = NDArray[np.int32]


class BatchViews:
    """The members of `Batch` that only read its games."""

    _games: NativeBatch
    _size: int
    _colors: tuple[Color, ...]

    def __len__(self) -> int:
        return self._size

    @property
    def colors(self) -> tuple[Color, ...]:
        """The colour of each seat."""
        return self._colors

    @property
    def rules(self) -> Rules:
        """The rules of every game."""
        return self._games.like().rules

    @property
    def plies(self) -> NDArray[np.int32]:
        """The plies that each game has played, those of a random opening included."""
        return self._games.plies()

    @property
    def turn(self) -> NDArray[np.int8]:
        """The seat to move in each game."""
        return self._games.turn()

    @property
    def winners(self) -> NDArray[np.int8]:
        """The winner's seat in each game, or -1 if there is none. Its partners win with it."""
        return self._games.winners()

    def position(self, index: int) -> Position:
        """The position of one game."""
        return self._games.position(game_index(index, self._size))

    def observe(self, out: NDArray[np.uint8] | None = None) -> NDArray[np.uint8]:
        """Each game in its mover's view, with shape `(size, players, 121)`.

        An `out` buffer must have the exact shape and type, and be C-contiguous and writable.
        """
        return self._games.observe(out)

    def action_mask(self, out: NDArray[np.bool] | None = None) -> NDArray[np.bool]:
        """The legal actions of each game, with shape `(size, encoding.action_count(rules))`."""
        return self._games.action_mask(out)

    def legal_actions(self) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """`(offsets, actions)`: game `i` may play `actions[offsets[i]:offsets[i + 1]]`.

        The actions rise. `encoding.legal_actions` has them in the order of a position's moves.
        """
        offsets, [actions] = self._listed(with_holes=False)
        return offsets, actions

    @overload
    def legal_moves(self, width: None = None) -> tuple[Indices, Indices, Indices, Indices]: ...

    @overload
    def legal_moves(self, width: int) -> tuple[NDArray[np.bool], Padded, Padded, Padded]: ...

    def legal_moves(self, width: int | None = None) -> tuple[NDArray[Any], ...]:
        """`(offsets, actions, origins, destinations)`: `legal_actions()`, with each action's holes.

        The holes are in the mover's view, as in an observation, and both are 121 for the pass.

        With a `width` it is `(mask, actions, origins, destinations)`, each `(size, width)`, and
        the last three are `int32`. A game's moves come first in its row, and the pass fills the
        rest, where `mask` is false. If a game has more, a `SetupError` names the width it needs.
        """
        if width is None:
            offsets, lists = self._listed(with_holes=True)
            return offsets, *lists
        mask, rows = padded_moves(self._games, width)
        return mask, *rows

    def _listed(self, with_holes: bool) -> tuple[Indices, Indices]:
        try:
            return listed_moves(self._games, with_holes)
        except MemoryError as error:
            raise SetupError(f"there is not enough memory for the legal actions: {error}") from None

    def keys(self) -> NDArray[np.uint64]:
        """A hash of each position, with its turn, rules and places, for finding repeats."""
        return self._games.keys()

    def distances(self) -> NDArray[np.int32]:
        """`(size, players)`: the steps that each colour still needs on an empty board.

        The columns are in the order of an observation's planes, so the mover's comes first.
        """
        return self._games.distances()
