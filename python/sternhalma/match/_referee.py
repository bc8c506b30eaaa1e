"""The referee, who has the entrants play one game at a time and checks every move."""

import random
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError
from dataclasses import dataclass, field, replace

from sternhalma._base import SetupError, plain_name
from sternhalma._game import Game, replayed
from sternhalma._native import Move, agent_move
from sternhalma.match._entrants import Entrant
from sternhalma.match._report import Forfeit
from sternhalma.ugi._client import Client, EngineError
from sternhalma.ugi._protocol import Go


@dataclass
class MatchGame:
    """A game with the entrants' indices in turn order, and the time of each entrant's moves."""

    game: Game
    seats: Sequence[int]
    move_seconds: list[tuple[int, float]] = field(default_factory=list)
    forfeit: Forfeit | None = None

    @property
    def winner(self) -> int | None:
        """The entrant in first place, which stands however the game for the other places ends."""
        color = self.game.winner or next(iter(self.game.places), None)
        return self.seats[self.game.start.colors.index(color)] if color else None


@dataclass
class Referee:
    """A match's conditions, and a process for each engine. `limits` has the clocks at the start."""

    entrants: Sequence[Entrant]
    seats: list[int]
    limits: Go
    grace: float
    timeout: float
    max_plies: int
    seed: int
    log: Callable[[str], object] | None

    def __post_init__(self) -> None:
        self.cancelled = threading.Event()
        self.engines = {
            index: self._client(index) for index, each in enumerate(self.entrants) if each.command
        }

    def _client(self, index: int) -> Client:
        _, command, options = self.entrants[index]
        numbered = (lambda line: log(f"{index + 1} {line}")) if (log := self.log) else None
        client = Client(command, options, timeout=self.timeout, log=numbered)
        client._cancelled = self.cancelled
        return client

    def start_engines(self) -> list[str]:
        """Returns a different name for each entrant."""
        names = [entrant.text for entrant in self.entrants]
        for index, engine in self.engines.items():
            try:
                engine._start()
            except EngineError as error:
                why = f"{names[index]} is not a working engine: it {error.detail}"
                raise SetupError(why) from None
            names[index] = engine.name or names[index]
        names = [plain_name(name) for name in names]
        return [
            f"{name} #{number}" if names.count(name) > 1 else name
            for number, name in enumerate(names, 1)
        ]

    def play_round(self, index: int, opening: Game, names: Sequence[str]) -> list[MatchGame]:
        """Play one opening from every seat."""
        games = []
        for shift in range(len(self.seats)):
            seats = self.seats[-shift:] + self.seats[:-shift]
            game = replayed(opening, max_plies=self.max_plies)
            game.tags, game.comment = {"Round": f"{index + 1}.{shift + 1}"}, ""
            for color, entrant in zip(game.start.colors, seats, strict=True):
                game.tags[color.title()] = names[entrant]
            game.tags["OpeningPlies"] = str(len(opening.history))
            games.append(self._play_out(index * len(seats) + shift + 1, game, seats))
        return games

    def _play_out(self, number: int, game: Game, seats: Sequence[int]) -> MatchGame:
        played, colors, limits = MatchGame(game, seats), game.start.colors, self.limits
        seeds = random.Random(f"game {self.seed} {number}")
        try:
            for entrant, engine in self.engines.items():
                seat = seats.index(entrant)
                engine.new_game()
            while not game.is_over:
                if self.cancelled.is_set():
                    raise CancelledError
                if game.turn in game.position.places:
                    game.play(Move.PASS)
                    continue
                seat = colors.index(game.turn)
                seconds = self._move(game, seats[seat], seat + 1, limits, seeds.getrandbits(64))
                played.move_seconds.append((seats[seat], seconds))
                limits = _charged(limits, seat + 1, seconds)
        except EngineError as error:
            game.concede(colors[seat], "forfeit")
            game.tags["Forfeit"] = f"{colors[seat]} {error.detail}"
            played.forfeit = Forfeit(number, seats[seat], error.kind, error.detail)
        return played

    def _move(self, game: Game, entrant: int, player: int, limits: Go, seed: int) -> float:
        """Get a move and play it. Returns the seconds that it took to choose."""
        if engine := self.engines.get(entrant):
            budget = limits.times.get(player, limits.movetime)
            allowance = self.timeout if budget is None else budget / 1e3 + self.grace
            return engine._play(game, limits, allowance)
        started = time.perf_counter()
        move = agent_move(game.position, self.entrants[entrant].text, seed)
        seconds = time.perf_counter() - started
        game.play(move)
        return seconds


def _charged(limits: Go, player: int, seconds: float) -> Go:
    """The clocks after a move. An overrun stays owed, so the grace is given once a game."""
    if not limits.times:
        return limits
    left = limits.times[player] - round(seconds * 1e3) + limits.increments[player]
    return replace(limits, times={**limits.times, player: left})
