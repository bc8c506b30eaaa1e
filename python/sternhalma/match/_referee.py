"""The referee, who has the entrants play their games and checks every move."""

import random
import re
import threading
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import CancelledError
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from typing import NamedTuple, TypeAlias

from sternhalma._errors import IllegalMoveError, SetupError
from sternhalma._game import Game, play_agents
from sternhalma._native import Move, Position, decode_action
from sternhalma._text import plain_name
from sternhalma._values import AtLimit
from sternhalma.match._entrants import Entrant
from sternhalma.match._rounds import Forfeit, MatchGame, Round
from sternhalma.ugi._client import Connection
from sternhalma.ugi._process import EngineError
from sternhalma.ugi._protocol import Go

_WAVE_GAMES = 256
_MOVES_AT_ONCE = 128
_SEED_BYTES = 8
_MOVE_COMMENT = re.compile(r"(?:\S+ )?([0-9]{1,9}\.[0-9]+)s")


class Question(NamedTuple):
    """A position in which an entrant that is a callable has to move."""

    entrant: int
    position: Position
    plies: int


class Answer(NamedTuple):
    """A callable's action, which is still unchecked, and its share of the call's time."""

    action: int
    seconds: float


Play: TypeAlias = Generator[Question, Answer, None]


@dataclass
class Referee:
    """A match's conditions, and a process for each engine. `limits` has the clocks at the start.

    A copy by `dataclasses.replace` shares all but the engines, so it can play on another thread.
    """

    entrants: Sequence[Entrant]
    seats: int
    jobs: int
    limits: Go
    grace: float
    timeout: float
    max_plies: int
    at_limit: AtLimit
    seed: int
    log: Callable[[str], object] | None
    names: list[str] = field(default_factory=list)
    cancelled: threading.Event = field(default_factory=threading.Event)

    def __post_init__(self) -> None:
        self.engines = {
            index: self._connect(index) for index, each in enumerate(self.entrants) if each.command
        }
        self.is_timed = any(each.is_timed for each in self.entrants)
        self.has_callables = any(each.policy is not None for each in self.entrants)

    @property
    def wave(self) -> int:
        """How many rounds are played in lockstep."""
        if not self.has_callables:
            return 1
        return self.jobs if self.engines else _WAVE_GAMES // self.seats

    def _connect(self, index: int) -> Connection:
        _, command, options, _ = self.entrants[index]
        numbered = (lambda line: log(f"{index + 1} {line}")) if (log := self.log) else None
        return Connection(command, options, self.timeout, numbered, self.cancelled)

    def start(self, cleanup: ExitStack) -> None:
        """Start the engines, which `cleanup` ends, and give each entrant a different name."""
        names = [entrant.text for entrant in self.entrants]
        for index, engine in self.engines.items():
            cleanup.callback(engine.close)
            try:
                engine.start()
            except EngineError as error:
                why = f"{names[index]} is not a working engine: it {error.detail}"
                raise SetupError(why) from None
            names[index] = engine.name or names[index]
        names = [plain_name(name) for name in names]
        self.names = [
            f"{name} #{number}" if names.count(name) > 1 else name
            for number, name in enumerate(names, 1)
        ]

    def new_game(self, round: Round, rotation: int) -> MatchGame:
        """One of a round's games, with the match's names and ply limit."""
        return round.new_game(rotation, self.names, self.max_plies, self.at_limit)

    def play(self, round: Round, rotation: int) -> Play:
        """Play one game into `round.finished`, pausing at each turn of a callable."""
        if stored := round.finished.get(rotation):
            yield from self._ask_again(stored, len(round.opening.history))
        else:
            played = self.new_game(round, rotation)
            seeds = random.Random(f"game {self.seed} {played.number}")
            if self.is_timed or self.has_callables:
                yield from self._play_by_turns(played, seeds)
            else:
                self._play_natively(played, seeds)
            round.finished[rotation] = played

    def _ask_again(self, stored: MatchGame, opening_plies: int) -> Play:
        """A callable's answer may depend on its whole batch, so a resumed match repeats that."""
        positions = stored.game.positions[opening_plies : None if stored.forfeit else -1]
        for plies, position in enumerate(positions, opening_plies):
            entrant = stored.entrants[position.turn]
            if self.entrants[entrant].policy is not None and not position.is_auto_pass:
                yield Question(entrant, position, plies)

    def _poll(self) -> None:
        if self.cancelled.is_set():
            raise CancelledError

    def _play_natively(self, played: MatchGame, seeds: random.Random) -> None:
        """The game that `_play_by_turns` would give, without Python between the moves."""
        entrants = played.entrants.values()
        agents = [self.entrants[each].text for each in entrants]
        while not played.game.is_over:
            self._poll()
            drawn = seeds.randbytes(_SEED_BYTES * _MOVES_AT_ONCE)
            seconds = play_agents(played.game, agents, drawn, self._poll)
            for entrant, spent in zip(entrants, seconds, strict=True):
                played.move_seconds[entrant] += spent

    def _play_by_turns(self, played: MatchGame, seeds: random.Random) -> Play:
        game, entrants, limits = played.game, played.entrants, self.limits
        colors = game.start.colors
        try:
            for entrant in sorted(self.engines.keys() & played.seats):
                color = next(each for each in colors if entrants[each] == entrant)
                self.engines[entrant].new_game()
            while not game.is_over:
                self._poll()
                if game.is_auto_pass:
                    game.play(Move.PASS)
                    continue
                color, seed = game.turn, seeds.randbytes(_SEED_BYTES)
                entrant, player = entrants[color], colors.index(color) + 1
                if self.entrants[entrant].policy is None:
                    seconds, score = self._move(game, entrant, player, limits, seed)
                else:
                    question = Question(entrant, game.position, len(game.history))
                    (action, seconds), score = (yield question), ""
                    _play_action(game, action)
                played.move_seconds[entrant].append(seconds)
                if self.is_timed:
                    game.annotate(f"{score} {seconds:.4f}s".lstrip())
                limits = _charged(limits, player, seconds)
        except EngineError as error:
            game.concede(color, "forfeit")
            game.tags |= {"Forfeit": f"{color} {error.detail}", "ForfeitKind": error.kind}
            played.forfeit = Forfeit(played.number, entrants[color], error.kind, error.detail)

    def _move(
        self, game: Game, entrant: int, player: int, limits: Go, seed: bytes
    ) -> tuple[float, str]:
        """Get a move and play it. Returns the seconds that it took, and an engine's score."""
        if engine := self.engines.get(entrant):
            budget = limits.times.get(player, limits.movetime)
            allowance = self.timeout if budget is None else budget / 1e3 + self.grace
            return engine.play(game, limits, allowance)
        agents = [self.entrants[entrant].text] * len(game.start.colors)
        return play_agents(game, agents, seed, self._poll)[player - 1][0], ""


def seconds_in(comment: str) -> float | None:
    """The time in the comment that the referee gave a move, such as `+0.29/6 0.1003s`."""
    return float(found[1]) if (found := _MOVE_COMMENT.fullmatch(comment)) else None


def _play_action(game: Game, action: int) -> None:
    try:
        game.play(decode_action(game.position, action))
    except IllegalMoveError as error:
        raise EngineError("illegal", f"chose an illegal action: {error}") from None


def _charged(limits: Go, player: int, seconds: float) -> Go:
    """The clocks after a move. A clock may go below zero, so the grace is for the whole game."""
    if not limits.times:
        return limits
    left = limits.times[player] - round(seconds * 1e3) + limits.increments[player]
    return replace(limits, times={**limits.times, player: left})
