"""Tree search in many games at once, for an evaluator of one's own."""

from collections.abc import Callable
from dataclasses import dataclass, field
from numbers import Real
from typing import Any, Literal, NoReturn, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sternhalma._arguments import checked_seed
from sternhalma._batch import Batch, Indices, Step, leaves_of, native_games
from sternhalma._errors import SetupError
from sternhalma._native import (
    MAX_LEAVES,
    MAX_SIMULATIONS,
    NativeTreeSearch,
    action_count,
    brief,
    whole_number,
)
from sternhalma._pickling import pickled_in

Evaluator: TypeAlias = Callable[[Batch], tuple[ArrayLike | None, ArrayLike]]
Selection: TypeAlias = Literal["gumbel", "puct"]

# By selection, each setting's default, minimum and maximum.
_SETTINGS: dict[str, dict[str, tuple[float | None, float, float]]] = {
    "gumbel": {
        "noise": (1.0, 0, 1e6),
        "considered": (None, 1, 1000),
        "c_visit": (50.0, 0, 1e6),
        "c_scale": (0.1, 0, 1e6),
    },
    "puct": {
        "noise": (0.25, 0, 1),
        "c_puct": (1.5, 0, 1e6),
        "alpha": (0.3, 1e-3, 1e6),
        "temperature": (1.0, 0, 1e6),
    },
}
_SIMULATIONS = 64
# With few trees, each gives several leaves a round, so that a network gets a full batch.
_WANTED_LEAVES, _MIN_ROUNDS = 64, 16


@pickled_in("sternhalma")
@dataclass(frozen=True, eq=False)
class TreeResult:
    """What a search found. Game `i` has the items `offsets[i]:offsets[i + 1]` of the last three."""

    actions: Indices
    """`(size,)`: the action to play, which is the pass in a finished game."""
    values: NDArray[np.float32]
    """`(size, players)`: the root's mean value for each colour, in the order of the planes."""
    offsets: Indices
    legal: Indices
    """The legal actions, as `Batch.legal_actions` lists them."""
    policy: NDArray[np.float32]
    """The training target, which sums to 1 in each game."""
    visits: NDArray[np.int32]
    """The simulations that went through each action, those of a kept subtree included."""
    _width: int = field(repr=False)

    def dense_policy(self) -> NDArray[np.float32]:
        """`policy` with a column for every action, as `Batch.action_mask` has."""
        dense = np.zeros((len(self.actions), self._width), np.float32)
        dense[np.repeat(np.arange(len(dense)), np.diff(self.offsets)), self.legal] = self.policy
        return dense


class TreeSearch:
    """A search tree for each game of `batch`, on the batch's threads.

    `selection` is `"gumbel"`, whose settings are `noise`, `considered`, `c_visit` and `c_scale`,
    or `"puct"`, with `noise`, `c_puct`, `alpha` and `temperature`. `simulations` is the length of
    a search that does not name its own. Without a `seed`, the search draws one from the batch.
    A scored ply limit ends a game in the tree too, while a truncating one is ignored.

    With `pad`, every round has `leaves` positions for each game, so that a jitted network compiles
    once. Copies fill the batch, and the answers for those are ignored.

    >>> search = sh.TreeSearch(sh.Batch(2), seed=1)
    >>> result = search.run(lambda leaves: (None, [0] * len(leaves)), simulations=8)
    >>> int(result.visits.sum())
    16
    """

    def __init__(
        self,
        batch: Batch,
        selection: Selection = "gumbel",
        seed: int | None = None,
        *,
        simulations: int = _SIMULATIONS,
        pad: bool = False,
        **settings: float,
    ) -> None:
        if not isinstance(batch, Batch):
            raise SetupError(f"a TreeSearch searches a Batch, not {brief(batch)}")
        checked = _checked_settings(selection, settings)
        self._batch, self._simulations = batch, _checked_simulations(simulations)
        games = native_games(batch)
        self._seed = games.split() if seed is None else checked_seed(seed)
        self._trees: NativeTreeSearch = getattr(NativeTreeSearch, selection)(
            games, self._seed, **checked
        )
        like = games.like()
        self._width, self._pad = action_count(like.rules), bool(pad)
        self._sides = len({like.team(color) for color in like.colors})

    @property
    def batch(self) -> Batch:
        """The games that are searched."""
        return self._batch

    def run(
        self, evaluate: Evaluator, simulations: int | None = None, *, leaves: int | None = None
    ) -> TreeResult:
        """Search every game. `evaluate(leaves)` returns what `backup` takes.

        Each tree gives up to `leaves` leaves in a round. By default that is one, unless the trees
        are fewer than 64. More then fill the evaluator's batch, but leave at least 16 rounds.
        """
        if not callable(evaluate):
            raise SetupError(f"evaluate must be a function, not {brief(evaluate)}")
        count = self._simulations if simulations is None else _checked_simulations(simulations)
        return self._run(evaluate, count, leaves, is_elastic=False)

    def _run(
        self, evaluate: Evaluator, count: int, leaves: int | None, is_elastic: bool
    ) -> TreeResult:
        if leaves is None:
            leaves = max(1, min(_WANTED_LEAVES // max(1, len(self.batch)), count // _MIN_ROUNDS))
        leaves = _checked_leaves(leaves)
        self._trees.begin(count, is_elastic)
        while not self._trees.is_done():
            waiting = self._select(leaves, is_capped=True)
            if self._trees.waiting():
                answer = evaluate(waiting)
                if not isinstance(answer, tuple | list) or len(answer) != 2:
                    raise SetupError(f"evaluate must return (logits, values), not {brief(answer)}")
                self.backup(*answer)
        return self.result()

    def select(self, leaves: int = 1) -> Batch:
        """Begin up to `leaves` simulations in each tree, and return the positions to evaluate.

        While some roots are new, those are returned instead. A simulation that ends its game needs
        no evaluation, so without `pad` the batch may be empty.
        Until `backup` succeeds, the same ones come again.
        """
        leaves = _checked_leaves(leaves)
        if not self._trees.is_searching():
            self._trees.begin(self._simulations, is_elastic=False)
        return self._select(leaves, is_capped=False)

    def backup(self, logits: ArrayLike | None, values: ArrayLike) -> None:
        """Finish the simulations of the `n` leaves that `select` returned.

        `logits` is `(n, actions)`, or flat in the order of `leaves.legal_actions()`, or `None` for
        a uniform prior. `values` is `(n, players)` in the order of the observation's planes, or
        `(n,)` for the mover of two players or teams. Partners all get the mean of their values.

        A logit of `-inf`, or any whose probability is 0 in `float32`, bans its move. Each leaf must
        keep one move. If values exceed 1, a tree raises the worth of a win above the largest that
        it has seen, and scales PUCT's bonus with it.
        """
        count, players = self._trees.rows(), len(self.batch.colors)
        rows = _numbers("values", values, np.float64)
        if rows.shape == (count,) and self._sides <= 2:
            # Two teams always take turns.
            rows = np.multiply.outer(rows, (1.0, -1.0, 1.0, -1.0, 1.0, -1.0)[:players])
        if rows.shape != (count, players):
            shapes = f"{(count, players)}" + f" or {(count,)}" * (self._sides <= 2)
            raise SetupError(f"values must have the shape {shapes}, not {rows.shape}")
        priors = None if logits is None else _numbers("logits", logits, np.float32)
        if priors is not None and priors.ndim != 1 and priors.shape != (count, self._width):
            raise SetupError(
                f"logits must have the shape {(count, self._width)}, or be flat with one for each "
                f"legal action, not {priors.shape}"
            )
        self._trees.backup(priors, rows)

    def result(self) -> TreeResult:
        """End a search that was made with `select` and `backup`.

        A move that was seen to win at once is chosen, unless PUCT draws with a temperature. If
        Gumbel without noise finds several best moves among worse ones, it moves the rearmost piece.
        """
        if not self._trees.is_searching():
            raise SetupError(
                "a result needs a search of the batch's present positions: "
                "call select, and then backup"
            )
        actions, values, offsets, legal, policy, visits = self._trees.decide()
        return TreeResult(actions, values, offsets, legal, policy, visits, self._width)

    def step(self, actions: ArrayLike) -> Step:
        """Step the batch, and keep the subtree of each action for the next search.

        A game that changes in any other way, such as by a reset, gets a new tree.
        """
        step = self.batch.step(actions)
        self._trees.advance(np.require(actions, np.int64, ("C", "A")))
        return step

    def _select(self, leaves: int, is_capped: bool) -> Batch:
        least = leaves * len(self.batch) if self._pad else 0
        return leaves_of(self.batch, self._trees.select(leaves, is_capped, least), self._seed)

    def __reduce__(self) -> NoReturn:
        # A shallow copy would share its trees with this search.
        raise TypeError("a TreeSearch cannot be copied or pickled; copy its batch instead")

    def __repr__(self) -> str:
        return f"<TreeSearch of {len(self.batch)} games>"


@pickled_in("sternhalma")
class TreeAgent:
    """A search with its evaluator, as an agent. It takes the settings of its `selection`.

    Unless they say otherwise it plays its best move, without noise or temperature. Without
    `simulations` it makes 64, or more where Gumbel needs them to try each move that it considers.
    """

    def __init__(
        self,
        evaluate: Evaluator,
        simulations: int | None = None,
        selection: Selection = "gumbel",
        *,
        leaves: int | None = 1,
        **settings: float,
    ) -> None:
        if not callable(evaluate):
            raise SetupError(f"evaluate must be a function, not {brief(evaluate)}")
        quiet = {"noise": 0.0} | ({"temperature": 0.0} if selection == "puct" else {})
        self._settings = _checked_settings(selection, quiet | settings)
        self._evaluate, self._selection = evaluate, selection
        self._leaves = None if leaves is None else _checked_leaves(leaves)
        self._simulations = None if simulations is None else _checked_simulations(simulations)

    def __call__(self, batch: Batch) -> Indices:
        """The action of a new search in each game."""
        search = TreeSearch(batch, self._selection, **self._settings)
        count, is_elastic = self._simulations or _SIMULATIONS, self._simulations is None
        return search._run(self._evaluate, count, self._leaves, is_elastic).actions

    def __repr__(self) -> str:
        return f"TreeAgent({self._selection}, {self._simulations or _SIMULATIONS} simulations)"


def _checked_simulations(simulations: int) -> int:
    return whole_number("simulations", simulations, 1, MAX_SIMULATIONS)


def _checked_leaves(leaves: int) -> int:
    return whole_number("leaves", leaves, 1, MAX_LEAVES)


def _checked_settings(selection: str, given: dict[str, float]) -> dict[str, Any]:
    if not isinstance(selection, str) or selection not in _SETTINGS:
        raise SetupError(f"selection is 'gumbel' or 'puct', not {brief(selection)}")
    known = _SETTINGS[selection]
    settings: dict[str, Any] = {name: default for name, (default, _, _) in known.items()}
    for name, value in given.items():
        if name not in known:
            raise SetupError(f"{selection} has no setting {name}; it has {', '.join(known)}")
        default, low, high = known[name]
        if default is None:
            settings[name] = value if value is None else whole_number(name, value, 1, int(high))
        elif isinstance(value, Real) and low <= value <= high:
            settings[name] = value
        else:
            raise SetupError(f"{name} must be from {low:g} to {high:g}, not {brief(value)}")
    return settings


def _numbers(name: str, given: ArrayLike, item: type[np.floating]) -> NDArray[Any]:
    try:
        return np.require(np.asarray(given), item, ("C", "A"))
    except (TypeError, ValueError, OverflowError) as error:
        raise SetupError(f"{name} must be an array of numbers: {error}") from None
