"""A match's openings and seats. A round is one opening at one table, played from every seat.

A seat is what one entrant plays: a colour, or under teams a whole team.
"""

import itertools
import math
import os
import random
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, TypeAlias

from sternhalma import records
from sternhalma._arguments import start_position
from sternhalma._errors import SetupError
from sternhalma._files import is_dataset
from sternhalma._game import Game, replayed
from sternhalma._native import Position, brief, whole_number
from sternhalma._values import AtLimit, Color, Rules, teams_of

Table: TypeAlias = tuple[int, ...]
"""The entrant in each seat of a round's first game."""

_MAX_TABLES = 5000
_ATTEMPTS = 50
_DEFAULT_GAMES = 100


def seats_of(start: Position) -> list[tuple[Color, ...]]:
    """The colours of each seat, in turn order."""
    return teams_of(start)


class Book(NamedTuple):
    """Endless openings, the first one's start, their greatest length, and the default `games`."""

    openings: Iterator[Game]
    start: Position
    plies: int
    games: int


def opening_book(
    source: str | os.PathLike[str] | Iterable[Game | Position] | None,
    plies: int | None,
    players: int | None,
    rules: Rules | str | None,
    start: Position | None,
    seed: int,
) -> Book:
    """Random openings, or those of `source` as it lists them, with games cut to `plies`."""
    if plies is not None:
        plies = whole_number("opening_plies", plies, 0, 1000)
    if source is None:
        start = start_position(players, rules, start)
        if start.places:
            raise SetupError(f"{start.places[0]} has already won in this position")
        plies = 2 * len(start.colors) if plies is None else plies
        return Book(_random(start, plies, seed), start, plies, _DEFAULT_GAMES)
    if start is not None:
        raise SetupError("`openings` brings its own positions, so it cannot go with `start`")
    name = "`openings`"
    if isinstance(source, str | os.PathLike):
        name, source = os.fspath(source), _stored(Path(source))
    openings: list[Game] = []
    for number, entry in enumerate(source if isinstance(source, Iterable) else [source], 1):
        game = Game(start=entry) if isinstance(entry, Position) else entry
        if not isinstance(game, Game):
            raise SetupError(f"{name}, game {number} is {brief(game)}, not a Game or a Position")
        try:
            start_position(players, rules, game.start)
        except SetupError as error:
            raise SetupError(f"{name}, game {number}: {error}") from None
        first = openings[0].start if openings else game.start
        if (count := len(game.start.colors)) != (wanted := len(first.colors)):
            raise SetupError(f"{name}, game {number} has {count} players, but game 1 has {wanted}")
        if len(seats_of(game.start)) != len(seats_of(first)):
            raise SetupError(f"{name}, game {number} has other teams than game 1")
        opening = replayed(game, plies)
        if opening.places:
            remedy = "leave it out" if game.start.places else "cut it with `opening_plies`"
            raise SetupError(f"{name}, game {number} is already won; {remedy}")
        openings.append(opening)
    if not openings:
        raise SetupError(f"{name} holds no game")
    start, longest = openings[0].start, max(len(each.history) for each in openings)
    return Book(itertools.cycle(openings), start, longest, len(seats_of(start)) * len(openings))


def _stored(path: Path) -> Iterator[Game]:
    if is_dataset(path):
        from sternhalma import datasets

        return datasets.read(path)
    return records.read(path)


def _random(start: Position, plies: int, seed: int) -> Iterator[Game]:
    """Endless openings of uniformly random moves, without repeats while new ones can be found."""
    generator = random.Random(f"openings {seed}")
    seen: set[Position] = set()
    opening = None
    while True:
        for _ in range(_ATTEMPTS):
            game = Game(start=start)
            for _ in range(plies):
                if not game.is_over:
                    game.play(generator.choice(game.legal_moves()))
            if not game.places:
                opening = game
                if game.position not in seen:
                    break
        if opening is None:
            raise SetupError(f"{plies} random plies end this game; lower `opening_plies`")
        seen.add(opening.position)
        yield opening


def seat_tables(entrants: int, start: Position) -> list[Table]:
    """One table, where the second of two entrants fills all seats but one; or a round robin's."""
    if (seats := len(seats_of(start))) < 2:
        raise SetupError("a match needs a position with two colours or more")
    if entrants == 2:
        return [(0, *[1] * (seats - 1))]
    if entrants < seats:
        wanted = "2" if seats == 2 else f"2 or {seats}"
        kind = "teams" if start.rules.teams else "players"
        raise SetupError(
            f"a match of {seats} {kind} takes {wanted} entrants, not {entrants}; "
            f"more than {seats} play a round robin"
        )
    if (count := math.comb(entrants, seats)) > _MAX_TABLES:
        raise SetupError(f"a round robin has at most {_MAX_TABLES:,} tables, not {count:,}")
    return list(itertools.combinations(range(entrants), seats))


@dataclass(frozen=True)
class Forfeit:
    """A game, numbered from 1, that `standings[entrant]` lost by a fault of its own.

    `kind` and `detail` are as in `sternhalma.ugi.EngineError`.
    """

    game: int
    entrant: int
    kind: str
    detail: str


@dataclass
class MatchGame:
    """A game, numbered from 1, with the entrant of each seat."""

    number: int
    game: Game
    seats: Table
    move_seconds: dict[int, list[float | None]] = field(default_factory=lambda: defaultdict(list))
    """By entrant, the time of each move. A stored game may lack the times."""
    forfeit: Forfeit | None = None

    @cached_property
    def entrants(self) -> dict[Color, int]:
        """The entrant of each colour, in turn order."""
        start = self.game.start
        seated = dict(zip(seats_of(start), self.seats, strict=True))
        return {color: seated[start.team(color)] for color in start.colors}

    @property
    def winner(self) -> int | None:
        """The entrant in first place, which stands however the game for the other places ends."""
        color = self.game.winner or next(iter(self.game.places), None)
        return self.entrants[color] if color else None


@dataclass
class Round:
    """One of a match's rounds, and its finished games by rotation. `tables` counts the match's."""

    index: int
    opening: Game
    table: Table
    tables: int
    finished: dict[int, MatchGame] = field(default_factory=dict)

    @property
    def games(self) -> list[MatchGame]:
        """The finished games in order, to which another thread may be adding."""
        return [played for _, played in sorted(self.finished.copy().items())]

    @property
    def is_finished(self) -> bool:
        """Whether the opening has been played from every seat."""
        return len(self.finished) == len(self.table)

    def new_game(
        self, rotation: int, names: Sequence[str], max_plies: int, at_limit: AtLimit
    ) -> MatchGame:
        """One of the round's games, at the end of its opening."""
        seats = self.table[-rotation:] + self.table[:-rotation]
        opening, table = divmod(self.index, self.tables)
        game = replayed(self.opening, max_plies=max_plies, at_limit=at_limit)
        played = MatchGame(self.index * len(seats) + rotation + 1, game, seats)
        game.tags = {"Round": f"{opening + 1}.{table * len(seats) + rotation + 1}"}
        game.comment = ""
        for color, entrant in played.entrants.items():
            game.tags[color.title()] = names[entrant]
        game.tags["OpeningPlies"] = str(len(self.opening.history))
        return played


def rounds_of(openings: Iterator[Game], tables: Sequence[Table], count: int) -> Iterator[Round]:
    """`count` openings, each at every table before the next."""
    for number, opening in enumerate(itertools.islice(openings, count)):
        for index, table in enumerate(tables, number * len(tables)):
            yield Round(index, opening, table, len(tables))
