"""A table at which the entrants play one game at a time, with every move checked."""

import random
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError
from dataclasses import dataclass, field, replace

from sternhalma._base import SetupError, SternhalmaError, plain_name, shown
from sternhalma._game import Game, replayed
from sternhalma._native import Move, agent_move
from sternhalma.match._entrants import Entrant
from sternhalma.ugi._client import Client, EngineError
from sternhalma.ugi._protocol import Go


@dataclass(frozen=True)
class Conditions:
    """What every game of a match is played under. `limits` holds the clocks at the start."""

    limits: Go
    grace: float
    timeout: float
    max_plies: int
    seed: int


@dataclass(frozen=True)
class Forfeit:
    """Which entrant gave a game away, and how."""

    entrant: int
    kind: str
    detail: str


@dataclass
class Played:
    """A game, numbered from 1. `seats` holds the entrants' indices in turn order."""

    number: int
    game: Game
    seats: Sequence[int]
    move_seconds: list[tuple[int, float]] = field(default_factory=list)
    forfeit: Forfeit | None = None


class Table:
    """One process for each engine among the entrants, and the referee between them."""

    def __init__(
        self,
        entrants: Sequence[Entrant],
        conditions: Conditions,
        cancelled: threading.Event,
        log: Callable[[str], None] | None,
    ) -> None:
        def logger(index: int) -> Callable[[str], None] | None:
            return (lambda line: log(f"{index + 1} {line}")) if log else None

        self._entrants, self._conditions, self._cancelled = entrants, conditions, cancelled
        self._engines = {
            index: Client(each.command, each.options, conditions.timeout, cancelled, logger(index))
            for index, each in enumerate(entrants)
            if each.command
        }

    def open(self) -> list[str]:
        """Start the engines, and return a different name for each entrant."""
        names = [entrant.text for entrant in self._entrants]
        for index, engine in self._engines.items():
            try:
                engine.start()
            except EngineError as error:
                raise SetupError(f"{names[index]} is not a working engine: it {error}") from None
            names[index] = engine.name or names[index]
        names = [plain_name(name) for name in names]
        return [
            f"{name} #{number}" if names.count(name) > 1 else name
            for number, name in enumerate(names, 1)
        ]

    def close(self) -> None:
        """End the engines."""
        for engine in self._engines.values():
            engine.close()

    def play(self, number: int, opening: Game, seats: Sequence[int]) -> Played:
        """Play on from an opening until the game is won, truncated or forfeited."""
        game = replayed(opening, max_plies=self._conditions.max_plies)
        played = Played(number, game, seats)
        colors = game.start.colors
        seeds = random.Random(f"game {self._conditions.seed} {number}")
        limits = self._conditions.limits
        seat = 0
        try:
            for entrant, engine in self._engines.items():
                seat = seats.index(entrant)
                engine.new_game()
            while not game.is_over:
                if self._cancelled.is_set():
                    raise CancelledError
                seat = colors.index(game.turn)
                seconds = self._move(game, seats[seat], seat + 1, limits, seeds.getrandbits(64))
                played.move_seconds.append((seats[seat], seconds))
                limits = _charged(limits, seat + 1, seconds)
        except EngineError as error:
            self._engines[seats[seat]].close(politely=False)
            game.concede(colors[seat], "forfeit")
            game.tags["Forfeit"] = f"{colors[seat]} {error}"
            played.forfeit = Forfeit(seats[seat], error.kind, str(error))
        return played

    def _move(self, game: Game, entrant: int, player: int, limits: Go, seed: int) -> float:
        """Get a move and play it. Returns the seconds that it took to choose."""
        move: Move | str
        if engine := self._engines.get(entrant):
            engine.show(game)
            started = time.perf_counter()
            move = engine.best_move(limits, self._allowance(limits, player))
        else:
            started = time.perf_counter()
            move = agent_move(game.position, self._entrants[entrant].text, seed)
        seconds = time.perf_counter() - started
        try:
            game.play(move)
        except SternhalmaError as error:
            if not engine:
                raise
            raise EngineError("illegal", f"played {shown(move)}: {error}") from None
        return seconds

    def _allowance(self, limits: Go, player: int) -> float:
        """The seconds after which a move is forfeit."""
        budget = limits.times.get(player, limits.movetime)
        return self._conditions.timeout if budget is None else budget / 1e3 + self._conditions.grace


def _charged(limits: Go, player: int, seconds: float) -> Go:
    """The clocks after a move. An overrun stays owed, so the grace is given once a game."""
    if not limits.times:
        return limits
    left = limits.times[player] - round(seconds * 1e3) + limits.increments[player]
    return replace(limits, times={**limits.times, player: left})
