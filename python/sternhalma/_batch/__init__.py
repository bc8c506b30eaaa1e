"""Many games that advance in step, with NumPy in and out."""

from collections.abc import Iterable
from typing import Any, NamedTuple, Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sternhalma._agents import (
    Agents,
    Policy,
    agent_list,
    judged_move,
    native_texts,
    seated_agents,
    unjudged_actions,
)
from sternhalma._arguments import check_pickle_version
from sternhalma._batch.checks import (
    checked_actions,
    checked_book,
    checked_flags,
    checked_indices,
    checked_planes,
    checked_positions,
    checked_settings,
    checked_turns,
)
from sternhalma._batch.views import BatchViews, Indices
from sternhalma._errors import SetupError
from sternhalma._native import (
    MAX_PLIES,
    NativeBatch,
    Position,
    batch_from_observations,
    batch_from_positions,
    restore_batch,
    save_batch,
    whole_number,
)
from sternhalma._network import Network, native_network
from sternhalma._pickling import pickled_in
from sternhalma._values import AtLimit, Color, Rules

__all__ = ["GAMES_AT_A_TIME", "Batch", "Indices", "Step"]

# The most games that a callable is asked about at once, when it plays whole games.
GAMES_AT_A_TIME = 4096
_PICKLE_VERSION = 1
_MAX_SIZE = 2**31 - 1
_NO_PLACES = np.empty(0, np.int8)
_OWN_STATE = frozenset({"_games", "_size", "_colors", "_settings"})


@pickled_in("sternhalma")
class Step(NamedTuple):
    """What one `Batch.step` did to each game."""

    rewards: NDArray[np.float32]
    """`(size, players)`, by seat: 1 for the winner and for each partner, while the others share
    what makes the sum 0. Under `play_on` the rewards are evenly spaced from 1 to -1, by place.
    A step that wins nothing pays 0."""
    terminated: NDArray[np.bool]
    """`(size,)`: whether the game is won, on the board or by score."""
    truncated: NDArray[np.bool]
    """`(size,)`: whether the game met the ply limit, and is not scored."""
    final_observation: NDArray[np.uint8]
    """`(restarted, players, 121)`: the last observation of each restarted game, in index order and
    in the view of the colour that would have moved next."""


@pickled_in("sternhalma")
class Batch(BatchViews):
    """`size` games in Rust. Observations and actions are those of `sternhalma.encoding`.

    With `autoreset` a finished game restarts in the same step. Without it, a finished game pays
    its reward once, keeps its flag, offers only the pass and ignores its action. So does a game
    that starts won, even with `autoreset`. A finished colour keeps its turns, and can only pass.
    With `at_limit="score"`, a game that reaches `max_plies` is won by the nearest colour or team.

    `start` may be a book of positions, from which each new game draws one. It then plays
    `opening_plies` random moves, but stops short of one that would end it.

    A call from a second thread raises `SetupError` while another is running. A call that runs out
    of memory raises `SetupError` or `MemoryError`, and no game moves.

    >>> batch = sh.Batch(64, seed=1)
    >>> batch.step(batch.sample("greedy")).rewards.shape
    (64, 2)
    """

    def __init__(
        self,
        size: int,
        players: int | None = None,
        seed: int | None = None,
        *,
        rules: Rules | str | None = None,
        start: "Starts | None" = None,
        opening_plies: int = 0,
        max_plies: int | None = 1000,
        at_limit: AtLimit = "truncate",
        threads: int | None = None,
        autoreset: bool = True,
    ) -> None:
        if isinstance(start, Batch):
            start = [start.position(game) for game in range(len(start))]
        book = checked_book(players, rules, start)
        size = whole_number("size", size, 1, _MAX_SIZE)
        settings = checked_settings(seed, max_plies, at_limit, threads, autoreset)
        most = (settings["max_plies"] or MAX_PLIES) - 1
        self._build(book, size, settings, whole_number("opening_plies", opening_plies, 0, most))

    @classmethod
    def from_positions(
        cls,
        positions: Iterable[Position],
        seed: int | None = None,
        *,
        max_plies: int | None = 1000,
        at_limit: AtLimit = "truncate",
        threads: int | None = None,
    ) -> Self:
        """One game for each position, without autoreset. All share one seating and their rules."""
        starts = checked_positions("positions", positions)
        settings = checked_settings(seed, max_plies, at_limit, threads)
        return object.__new__(cls)._build(starts, len(starts), settings)

    @classmethod
    def from_observations(
        cls,
        observations: ArrayLike,
        turn: ArrayLike,
        rules: Rules | str | None = None,
        *,
        seed: int | None = None,
        max_plies: int | None = 1000,
        at_limit: AtLimit = "truncate",
        threads: int | None = None,
    ) -> Self:
        """The inverse of `observe()`: a game for each row, without autoreset.

        `turn` is the seat to move in each game, or in all. Observations show neither the seating
        nor the places, so the seating is the usual one, and places are given as in a setup.
        """
        planes = checked_planes(observations)
        like = Position.start(planes.shape[1], rules)
        settings = checked_settings(seed, max_plies, at_limit, threads)
        return object.__new__(cls)._observed(like, planes, turn, _NO_PLACES, settings)

    def _observed(
        self,
        like: Position,
        planes: NDArray[np.uint8],
        turn: ArrayLike,
        places: NDArray[np.int8],
        settings: dict[str, Any],
    ) -> Self:
        turns = checked_turns(turn, len(planes))
        games = batch_from_observations(like, planes.ravel(), turns, places.ravel(), settings)
        return self._hold(games, like.colors, settings)

    def _build(
        self,
        starts: list[Position],
        size: int,
        settings: dict[str, Any],
        opening: int | None = None,
    ) -> Self:
        """With the plies of an `opening`, `starts` is a book. Without, each game has its own."""
        games = batch_from_positions(size, starts, opening, settings)
        return self._hold(games, starts[0].colors, settings)

    def _hold(
        self, games: NativeBatch, colors: tuple[Color, ...], settings: dict[str, Any]
    ) -> Self:
        self._games, self._size, self._colors = games, len(games), colors
        self._settings: dict[str, Any] = settings | {"size": self._size}
        return self

    @property
    def finished(self) -> "Batch":
        """The games that the last step ended and restarted, as they ended, in index order."""
        return derived(self, self._games.finished(), autoreset=False)

    def take(self, indices: ArrayLike) -> "Batch":
        """A new batch of these games, in this order. An index may be repeated, or negative.

        Each game has a random stream of its own, and gets another one at each call.
        """
        games = checked_indices(indices, self._size)
        return derived(self, self._games.take(games, self._settings["autoreset"]))

    def afterstates(self) -> tuple[Indices, Indices, "Batch"]:
        """`(offsets, actions, children)`: `legal_actions()`, and the game after each of them.

        The children have no autoreset, so `children.winners` shows the actions that win.
        """
        offsets, actions, children = self._games.afterstates()
        return offsets, actions, derived(self, children, autoreset=False)

    def search(
        self, *, depth: int | None = None, nodes: int | None = None, network: Network | None = None
    ) -> tuple[Indices, NDArray[np.int32]]:
        """`(actions, scores)` of a new `Engine` in each game, with `network` if one is given.

        A finished game gets the pass. Its score is a million if the mover's side has won, minus a
        million if another has, and 0 if it was truncated. So with two players, the negated
        scores of `children` rank the actions of `afterstates`.
        """
        if depth is None and nodes is None:
            raise SetupError("search needs a depth or a number of nodes")
        return self._games.search(depth, nodes, native_network(network))

    def evaluate(self, network: Network | None = None) -> NDArray[np.int32]:
        """The mover's lead in each game by the network alone, in hundredths of a move.

        The default is `Network.default` for this game. A finished game scores as in `search`.
        """
        return self._games.evaluate(native_network(network))

    def sample(self, agent: Agents = "random", mask: ArrayLike | None = None) -> NDArray[np.int64]:
        """The action that an agent chooses in each game. Give one for all seats, or one each.

        A callable gets one batch, a copy of the games that go on and in which it is to move.
        With a boolean `mask`, the agent thinks only where it is true, and the other games get -1.
        """
        agents, flags = agent_list(agent), checked_flags(mask, self._size)
        texts = native_texts(agents)
        if not self._size or not any(map(callable, agents)):
            return self._games.sample(texts, flags)
        agents, turn = seated_agents(self.position(0), agents), self.turn
        left = np.ones(self._size, np.bool) if flags is None else flags.view(np.bool)
        is_open, answers = self._games.open(), []
        for policy in {id(each): each for each in agents if callable(each)}.values():
            is_mover = np.array([each is policy for each in agents])[turn]
            if len(games := np.flatnonzero(left & is_open & is_mover)):
                answers.append((games, ask(policy, self, games)))
                left[games] = False
        actions = self._games.sample(texts, left.view(np.uint8))
        for games, chosen in answers:
            actions[games] = chosen
        return actions

    def playouts(self, count: int, agents: Agents = "greedy") -> NDArray[np.int8]:
        """`(size, count)`: the winner's seat in each playout from each game, or -1 for none.

        The playouts go on from each game's plies to this batch's limit, and no game moves. Each
        call draws from new random streams. `agents` are as in `simulate`.
        """
        count = whole_number("count", count, 0, _MAX_SIZE)
        seated = seated_agents(self._games.like(), agents)
        if any(map(callable, seated)):
            return _stepped_playouts(self, count, seated).reshape(self._size, count)
        return self._games.playouts(count, native_texts(seated)).reshape(self._size, count)

    def step(self, actions: ArrayLike) -> Step:
        """Play one action in each game.

        An illegal one raises `IllegalMoveError` with the game's index, and then no game has moved.
        One that is out of range has the reason `no_piece`.
        """
        given = np.require(checked_actions(actions, self._size), np.int64, ("C", "A"))
        return Step(*self._games.step(given, may_rest=False))

    def reset(self, mask: ArrayLike | None = None, *, start: "Starts | None" = None) -> None:
        """Begin every game again, or those where the boolean `mask` is true.

        With `start`, its games take their places, and keep their plies. It has one for each game
        that is reset, in order, or one for each game of this batch, or just one. When they end,
        they are followed by this batch's own starts.
        """
        if start is not None and not isinstance(start, Batch):
            start = Batch.from_positions(checked_book(None, None, start))
        self._games.reset(checked_flags(mask, self._size), None if start is None else start._games)

    def __repr__(self) -> str:
        return f"<Batch of {self._size} games: {', '.join(self._colors)}>"

    def __getstate__(self) -> dict[str, Any]:
        state = save_batch(self._games)
        # Among the settings, a book makes a release that has none refuse the pickle.
        book = {} if (plies := state.pop("opening_plies")) is None else {"opening_plies": plies}
        state["settings"] = self._settings | book
        # Users' own attributes, such as those of a subclass, travel as they are.
        attributes = {key: value for key, value in vars(self).items() if key not in _OWN_STATE}
        return {"version": _PICKLE_VERSION, **state, "attributes": attributes}

    def __setstate__(self, state: dict[str, Any]) -> None:
        check_pickle_version("Batch", state["version"], _PICKLE_VERSION)
        settings = dict(state["settings"])
        opening = settings.pop("opening_plies", None)
        self._build(state["starts"], settings["size"], settings, opening)
        restore_batch(self._games, state)
        vars(self).update(state.get("attributes", {}))


Starts: TypeAlias = Position | Iterable[Position] | Batch


def native_games(batch: Batch) -> NativeBatch:
    """The Rust object of a batch, for the library's searches and loops."""
    return batch._games


def agents_batch(
    games: list[tuple[Position, int]],
    seed: int | None,
    max_plies: int | None,
    at_limit: AtLimit,
    threads: int | None = None,
) -> Batch:
    """What a callable is shown: each position with its plies, and the limit if that is scored."""
    positions, limit = [each for each, _ in games], max_plies if at_limit == "score" else None
    batch = Batch.from_positions(
        positions, seed, max_plies=limit, at_limit=at_limit, threads=threads
    )
    restore_batch(batch._games, {"games": [(position, plies, False) for position, plies in games]})
    return batch


def derived(source: Batch, games: NativeBatch, **settings: Any) -> Batch:
    """A batch of `games`, which came from `source` and keep its other settings."""
    return object.__new__(Batch)._hold(games, source._colors, source._settings | settings)


def observed_batch(
    like: Position, observations: ArrayLike, turn: ArrayLike, places: NDArray[np.int8], **given: Any
) -> Batch:
    """`Batch.from_observations` with the seating and rules of `like`, and with known places."""
    planes = checked_planes(observations)
    return object.__new__(Batch)._observed(like, planes, turn, places, checked_settings(**given))


def leaves_of(root: Batch, games: NativeBatch, seed: int | None) -> Batch:
    """The leaves of a tree search, which keep the ply limit of `root` only if it is scored."""
    limit = {} if "at_limit" in root._settings else {"max_plies": None}
    return derived(root, games, autoreset=False, seed=seed, **limit)


def ask(policy: Policy, batch: Batch, games: NDArray[np.intp]) -> Indices:
    """A callable's legal actions in these games of `batch`, of which it gets only a copy."""
    actions = unjudged_actions(policy, batch.take(games))
    if (wrong := batch._games.first_illegal(games.view(np.uintp), actions)) is not None:
        judged_move(policy, batch.position(games[wrong]), actions[wrong].item())
    return actions


def _stepped_playouts(batch: Batch, count: int, agents: Agents) -> NDArray[np.int8]:
    """The winners of playouts in which a callable has a seat, game after game."""
    winners = np.empty(len(batch) * count, np.int8)
    for first in range(0, len(winners), GAMES_AT_A_TIME):
        numbers = np.arange(first, min(first + GAMES_AT_A_TIME, len(winners)))
        taken = batch._games.take((numbers // count).view(np.uintp), autoreset=False)
        games = derived(batch, taken, autoreset=False)
        while len(games):
            is_open = games._games.open()
            winners[numbers[~is_open]] = games.winners[~is_open]
            games, numbers = games.take(np.flatnonzero(is_open)), numbers[is_open]
            games.step(games.sample(agents))
    return winners
