"""Who sits where in each game. A round is one opening at one table, played from every seat."""

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import TypeAlias

from sternhalma._errors import SetupError
from sternhalma._game import Game, replayed
from sternhalma.match._report import Forfeit

Table: TypeAlias = tuple[int, ...]
"""The entrant in each seat of a round's first game."""

_MAX_TABLES = 5000


def seat_tables(entrants: int, players: int) -> list[Table]:
    """One table, where the second of two entrants fills all seats but one; or a round robin's."""
    if players < 2:
        raise SetupError("a match needs a position with two colours or more")
    if entrants == 2:
        return [(0, *[1] * (players - 1))]
    if entrants < players:
        wanted = "2" if players == 2 else f"2 or {players}"
        raise SetupError(
            f"a match of {players} players takes {wanted} entrants, not {entrants}; "
            f"more than {players} play a round robin"
        )
    if (count := math.comb(entrants, players)) > _MAX_TABLES:
        raise SetupError(f"a round robin has at most {_MAX_TABLES:,} tables, not {count:,}")
    return list(itertools.combinations(range(entrants), players))


@dataclass
class MatchGame:
    """A game, numbered from 1, with the entrants' indices in turn order."""

    number: int
    game: Game
    seats: Table
    move_seconds: list[tuple[int, float | None]] = field(default_factory=list)
    """Each move's entrant and time. A stored game may lack the times."""
    forfeit: Forfeit | None = None

    @property
    def winner(self) -> int | None:
        """The entrant in first place, which stands however the game for the other places ends."""
        color = self.game.winner or next(iter(self.game.places), None)
        return self.seats[self.game.start.colors.index(color)] if color else None


@dataclass
class Round:
    """The round `index` of a match at so many `tables`, and its finished games by rotation."""

    index: int
    opening: Game
    table: Table
    tables: int
    finished: dict[int, MatchGame] = field(default_factory=dict)

    @property
    def games(self) -> list[MatchGame]:
        """The finished games, in order."""
        return [played for _, played in sorted(self.finished.copy().items())]

    @property
    def is_finished(self) -> bool:
        """Whether the opening has been played from every seat."""
        return len(self.finished) == len(self.table)

    def new_game(self, rotation: int, names: Sequence[str], max_plies: int) -> MatchGame:
        """One of the round's games, at the end of its opening."""
        seats = self.table[-rotation:] + self.table[:-rotation]
        opening, table = divmod(self.index, self.tables)
        game = replayed(self.opening, max_plies=max_plies)
        game.tags = {"Round": f"{opening + 1}.{table * len(seats) + rotation + 1}"}
        game.comment = ""
        for color, entrant in zip(game.start.colors, seats, strict=True):
            game.tags[color.title()] = names[entrant]
        game.tags["OpeningPlies"] = str(len(self.opening.history))
        return MatchGame(self.index * len(seats) + rotation + 1, game, seats)


def rounds_of(openings: Iterator[Game], tables: Sequence[Table], count: int) -> Iterator[Round]:
    """`count` openings, each at every table before the next."""
    for number, opening in enumerate(itertools.islice(openings, count)):
        for index, table in enumerate(tables, number * len(tables)):
            yield Round(index, opening, table, len(tables))
