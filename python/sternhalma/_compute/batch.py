"""Many games that advance in step, with NumPy in and out."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sternhalma._base import Color, Rules, SetupError, pickled_in, shown, whole_number
from sternhalma._compute.agents import agent_texts
from sternhalma._compute.simulation import chosen_seed, game_index
from sternhalma._game import check_pickle_version, ply_limit, start_position
from sternhalma._native import MOST_PLIES, NativeBatch, Position

_PICKLE_VERSION = 1
_LARGEST_SIZE = 2**31 - 1
_OWN_STATE = frozenset({"_games", "_size", "_colors", "_settings"})


@pickled_in("sternhalma")
class Step(NamedTuple):
    """What one `Batch.step` did to each game."""

    rewards: NDArray[np.float32]
    """`(size, players)`, by seat: 1 for the winner, while the others share -1; otherwise 0.
    Under `play_on` the rewards are evenly spaced from 1 to -1, by place."""
    terminated: NDArray[np.bool]
    """`(size,)`: whether the game is won."""
    truncated: NDArray[np.bool]
    """`(size,)`: whether the game met the ply limit."""
    final_observation: NDArray[np.uint8]
    """`(restarted, players, 121)`: the last observation of each such game, in index order."""


@pickled_in("sternhalma")
class Batch:
    """`size` games in Rust. Observations and actions are those of `sternhalma.encoding`.

    With `autoreset` a finished game restarts in the same step. Without it, a finished game pays
    its reward once, keeps its flag, offers only the pass and ignores its action.
    """

    def __init__(
        self,
        size: int,
        players: int | None = None,
        seed: int | None = None,
        *,
        rules: Rules | str | None = None,
        start: Position | None = None,
        max_plies: int | None = 1000,
        threads: int | None = None,
        autoreset: bool = True,
    ) -> None:
        starts = [start_position(players, rules, start)]
        self._build(starts, size, seed, max_plies, threads, autoreset)

    @classmethod
    def from_positions(
        cls,
        positions: Iterable[Position],
        seed: int | None = None,
        *,
        max_plies: int | None = 1000,
        threads: int | None = None,
    ) -> Self:
        """One game for each position, without autoreset. All share one seating and their rules."""
        starts = list(positions) if isinstance(positions, Iterable) else []
        if not starts or not all(isinstance(start, Position) for start in starts):
            raise SetupError(f"positions must be one or more Positions, not {shown(positions)}")
        batch = object.__new__(cls)
        batch._build(starts, len(starts), seed, max_plies, threads, autoreset=False)
        return batch

    def _build(
        self,
        starts: list[Position],
        size: int,
        seed: int | None,
        max_plies: int | None,
        threads: int | None,
        autoreset: bool,
    ) -> None:
        size = whole_number("size", size, 1, _LARGEST_SIZE)
        seed, max_plies, autoreset = chosen_seed(seed), ply_limit(max_plies), bool(autoreset)
        self._games = NativeBatch(size, starts, max_plies or MOST_PLIES, autoreset, seed, threads)
        self._size, self._colors = size, starts[0].colors
        self._settings = {
            "size": size,
            "seed": seed,
            "max_plies": max_plies,
            "threads": threads,
            "autoreset": autoreset,
        }

    def __len__(self) -> int:
        return self._size

    @property
    def colors(self) -> tuple[Color, ...]:
        """The colour of each seat."""
        return self._colors

    @property
    def turn(self) -> NDArray[np.int8]:
        """The seat to move in each game."""
        return self._games.turn()

    def position(self, index: int) -> Position:
        """The position of one game."""
        return self._games.position(game_index(index, self._size))

    def observe(self, out: NDArray[np.uint8] | None = None) -> NDArray[np.uint8]:
        """Each game in its mover's view, with shape `(size, players, 121)`."""
        return self._games.observe(out)

    def action_mask(self, out: NDArray[np.bool] | None = None) -> NDArray[np.bool]:
        """The legal actions of each game, with shape `(size, encoding.action_count(rules))`."""
        return self._games.action_mask(out)

    def legal_actions(self) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """`(offsets, actions)`: game `i` may play `actions[offsets[i]:offsets[i + 1]]`."""
        return self._games.legal_actions()

    def sample(self, agent: str | Sequence[str] = "random") -> NDArray[np.int64]:
        """The action that an agent chooses in each game. Give one for all seats, or one each."""
        return self._games.sample(agent_texts(agent), None)

    def _sample_some(self, agent: str | Sequence[str], mask: ArrayLike) -> NDArray[np.int64]:
        """`sample`, with -1 and no work where `mask` is false."""
        return self._games.sample(agent_texts(agent), self._flags(mask))

    def step(self, actions: ArrayLike) -> Step:
        """Play one action in each game. An illegal one raises, and then no game has moved."""
        return self._step(actions, may_rest=False)

    def _step_some(self, actions: ArrayLike) -> Step:
        """`step`, where a game with the action -1 does not move."""
        return self._step(actions, may_rest=True)

    def _step(self, actions: ArrayLike, may_rest: bool) -> Step:
        given = self._per_game("actions", actions, "iu", "integers")
        return Step(*self._games.step(np.require(given, np.int64, ("C", "A")), may_rest))

    def reset(self, mask: ArrayLike | None = None) -> None:
        """Return every game to its start, or those where the boolean `mask` is true."""
        self._games.reset(None if mask is None else self._flags(mask))

    def _flags(self, mask: ArrayLike) -> NDArray[np.uint8]:
        return self._per_game("mask", mask, "b", "booleans").astype(np.uint8)

    def _per_game(self, name: str, values: ArrayLike, kinds: str, items: str) -> NDArray[Any]:
        try:
            array = np.asarray(values)
        except ValueError as error:
            raise SetupError(f"{name} must be {self._size} {items}: {error}") from None
        if array.shape != (self._size,) or array.dtype.kind not in kinds:
            raise SetupError(
                f"{name} must be {items} of shape ({self._size},), "
                f"not {array.dtype} of shape {array.shape}"
            )
        return array

    def __repr__(self) -> str:
        return f"<Batch of {self._size} games: {', '.join(self._colors)}>"

    def __getstate__(self) -> dict[str, Any]:
        starts, games, draws = self._games.save()
        state = {"starts": starts, "games": games, "draws": draws, "settings": self._settings}
        # Users' own attributes, such as those of a subclass, travel as they are.
        attributes = {key: value for key, value in vars(self).items() if key not in _OWN_STATE}
        return {"version": _PICKLE_VERSION, **state, "attributes": attributes}

    def __setstate__(self, state: dict[str, Any]) -> None:
        check_pickle_version("Batch", state["version"], _PICKLE_VERSION)
        self._build(state["starts"], **state["settings"])
        self._games.restore(state["games"], state["draws"])
        vars(self).update(state.get("attributes", {}))
