"""The referee, who has the entrants play their games and checks every move."""

import random
import re
import threading
import time
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import CancelledError
from dataclasses import dataclass, replace
from typing import NamedTuple, TypeAlias

from sternhalma._errors import IllegalMoveError, SetupError
from sternhalma._game import Game
from sternhalma._native import Move, Position, agent_move, decode_action
from sternhalma._text import plain_name
from sternhalma.match._entrants import Entrant
from sternhalma.match._report import Forfeit
from sternhalma.match._rounds import MatchGame, Round
from sternhalma.ugi._client import Client, EngineError
from sternhalma.ugi._protocol import Go

_SCORE = re.compile(r" score (cp|mate) ([+-]?[0-9]{1,18}) ")
_DEPTH = re.compile(r" depth ([0-9]{1,18}) ")
_BOUND_OR_LATER_LINE = re.compile(r" (?:lowerbound |upperbound |multipv (?!1 ))")
_SECONDS = re.compile(r"(?:\S+ )?([0-9]{1,9}\.[0-9]+)s")


class ScoringClient(Client):
    """A client that notes the score and depth which the engine gave for its last move."""

    score = ""

    def _ask(self, line: str, reply: str, seconds: float) -> Iterator[list[str]]:
        self.score = ""
        for words in super()._ask(line, reply, seconds):
            if words[0] == "info":
                self.score = score_in(words) or self.score
            yield words


def score_in(info: list[str]) -> str:
    """The exact score and depth of an `info` line about the best move, or nothing."""
    line = f"{' '.join(info)} ".partition("string ")[0]
    if not (score := _SCORE.search(line)) or _BOUND_OR_LATER_LINE.search(line):
        return ""
    value = int(score[2])
    text = (
        f"{value / 100:+.2f}" if score[1] == "cp" else f"{'+' if value > 0 else '-'}M{abs(value)}"
    )
    return f"{text}/{depth[1]}" if (depth := _DEPTH.search(line)) else text


def move_comment(score: str, seconds: float) -> str:
    """The comment on a move. Only an engine has a score."""
    return f"{score} {seconds:.4f}s".lstrip()


def seconds_in(comment: str) -> float | None:
    """The time in a move's comment."""
    return float(found[1]) if (found := _SECONDS.fullmatch(comment)) else None


_WAVE_GAMES = 256


class Question(NamedTuple):
    """A position in which an entrant that is a callable has to move."""

    entrant: int
    position: Position


class Answer(NamedTuple):
    """A callable's action, which is still unchecked, and its share of the call's time."""

    action: int
    seconds: float


Play: TypeAlias = Generator[Question, Answer, None]


@dataclass
class Referee:
    """A match's conditions, and a process for each engine. `limits` has the clocks at the start."""

    entrants: Sequence[Entrant]
    players: int
    jobs: int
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
        self.is_timed = any(each.is_timed for each in self.entrants)
        self.has_callables = any(each.policy is not None for each in self.entrants)

    @property
    def wave(self) -> int:
        """How many rounds are played in lockstep."""
        if not self.has_callables:
            return 1
        return self.jobs if self.engines else _WAVE_GAMES // self.players

    def _client(self, index: int) -> ScoringClient:
        _, command, options, _ = self.entrants[index]
        numbered = (lambda line: log(f"{index + 1} {line}")) if (log := self.log) else None
        client = ScoringClient(command, options, timeout=self.timeout, log=numbered)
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

    def play_round(self, round: Round, names: Sequence[str]) -> Round:
        """Finish a round in which no callable takes part."""
        for rotation in range(self.players):
            next(self.play(round, rotation, names), None)
        return round

    def play(self, round: Round, rotation: int, names: Sequence[str]) -> Play:
        """Play one game into `round.finished`, pausing at each turn of a callable."""
        if stored := round.finished.get(rotation):
            yield from self._ask_again(stored, len(round.opening.history))
        else:
            played = round.new_game(rotation, names, self.max_plies)
            yield from self._play_out(played)
            round.finished[rotation] = played

    def _ask_again(self, stored: MatchGame, opening_plies: int) -> Play:
        """A callable's answer may depend on its whole batch, which a resumed match thus repeats."""
        game, colors = stored.game, stored.game.start.colors
        for position in game.positions[opening_plies : None if stored.forfeit else -1]:
            entrant = stored.seats[colors.index(position.turn)]
            if self.entrants[entrant].policy is not None and position.turn not in position.places:
                yield Question(entrant, position)

    def _play_out(self, played: MatchGame) -> Play:
        game, seats, colors, limits = (
            played.game,
            played.seats,
            played.game.start.colors,
            self.limits,
        )
        seeds = random.Random(f"game {self.seed} {played.number}")
        try:
            for entrant in sorted(self.engines.keys() & seats):
                seat = seats.index(entrant)
                self.engines[entrant].new_game()
            while not game.is_over:
                if self.cancelled.is_set():
                    raise CancelledError
                if game.turn in game.position.places:
                    game.play(Move.PASS)
                    continue
                seat = colors.index(game.turn)
                entrant, seed = seats[seat], seeds.getrandbits(64)
                if self.entrants[entrant].policy is None:
                    seconds = self._move(game, entrant, seat + 1, limits, seed)
                else:
                    action, seconds = yield Question(entrant, game.position)
                    _play_action(game, action)
                played.move_seconds.append((entrant, seconds))
                if self.is_timed:
                    engine = self.engines.get(entrant)
                    game.annotate(move_comment(engine.score if engine else "", seconds))
                limits = _charged(limits, seat + 1, seconds)
        except EngineError as error:
            game.concede(colors[seat], "forfeit")
            game.tags |= {"Forfeit": f"{colors[seat]} {error.detail}", "ForfeitKind": error.kind}
            played.forfeit = Forfeit(played.number, seats[seat], error.kind, error.detail)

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


def _play_action(game: Game, action: int) -> None:
    try:
        game.play(decode_action(game.position, action))
    except IllegalMoveError as error:
        raise EngineError("illegal", f"chose an illegal action: {error}") from None


def _charged(limits: Go, player: int, seconds: float) -> Go:
    """The clocks after a move. An overrun stays owed, so the grace is given once a game."""
    if not limits.times:
        return limits
    left = limits.times[player] - round(seconds * 1e3) + limits.increments[player]
    return replace(limits, times={**limits.times, player: left})
