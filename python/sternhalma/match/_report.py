"""A match's results, as values, as text and as JSON."""

import math
from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import Any

from sternhalma._pickling import pickled_in
from sternhalma._text import counted
from sternhalma.match._rating import Estimate, Sprt

_FORFEITS_SHOWN = 5


@pickled_in("sternhalma.match")
@dataclass(frozen=True)
class Forfeit:
    """A game, numbered from 1, that `standings[entrant]` lost by a fault of its own."""

    game: int
    entrant: int
    kind: str
    detail: str


@pickled_in("sternhalma.match")
@dataclass(frozen=True, kw_only=True)
class Standing:
    """One entrant's results. An estimate is `None` if there is no game to take it from."""

    name: str
    wins: int
    forfeits: int
    fair_share: float
    """Its share of the seats, which is the score of an entrant as strong as the others."""
    score: Estimate | None
    """Its share of the games that were not truncated."""
    score_of_all: Estimate | None
    """Its share of all games, which an engine cannot raise by stalling a lost one."""
    elo: Estimate | None
    """The lead over the other seats that follows from `score`; in a round robin, over the mean."""
    moves: int
    seconds: float
    longest_move_seconds: float


@pickled_in("sternhalma.match")
@dataclass(frozen=True, kw_only=True)
class Report:
    """The result of a match, with `standings` in the entrants' order. `str()` gives the table."""

    seed: int
    interrupted: bool
    players: int
    games: int
    """How many games were played. The games themselves go to the match's `out`."""
    openings: int
    replayed_openings: int
    """The openings whose games repeat those of an earlier one, move for move."""
    truncated: int
    """The games that met the ply limit before anybody took first place."""
    plies: int
    standings: tuple[Standing, ...]
    forfeits: tuple[Forfeit, ...]
    sprt: Sprt | None = None
    cross_table: tuple[tuple[Estimate | None, ...], ...] | None = None
    """In a round robin, `[i][j]` is the score of entrant `i` in its games with entrant `j`."""

    def as_dict(self) -> dict[str, Any]:
        """What `sternhalma match --json` prints. JSON has no infinity, so such an Elo is `None`."""
        figures = asdict(self, dict_factory=lambda items: {k: _for_json(v) for k, v in items})
        figures = {key: each for key, each in figures.items() if each is not None}
        return {"entrants" if key == "standings" else key: each for key, each in figures.items()}

    def __str__(self) -> str:
        return "Interrupted.\n" * self.interrupted + "\n".join(self._lines())

    def _lines(self) -> Iterator[str]:
        yield (
            f"{self.games:,} games from {counted(self.openings, 'opening')}, seed {self.seed}: "
            f"{self.truncated:,} truncated, {len(self.forfeits):,} forfeited"
        )
        if not self.games:
            return
        heading = ["", "wins", "score [95%]", "Elo [95%]", "ms/move", "longest"]
        yield from _aligned([heading, *map(_row, self.standings)])
        if self.cross_table:
            yield "Elo is the lead over the mean. Each row's score against each column:"
            rows = [["", *(str(number + 1) for number in range(len(self.standings)))]]
            for number, scores in enumerate(self.cross_table):
                cells = (f"{score.value:.1%}" if score else "-" for score in scores)
                rows.append([f"{number + 1} {self.standings[number].name}", *cells])
            yield from _aligned(rows)
        if test := self.sprt:
            yield (
                f"SPRT of Elo {test.elo0:g} against {test.elo1:g}: "
                f"LLR {test.llr:z.2f} [{test.lower:.2f}, {test.upper:.2f}], "
                + (f"{test.verdict} accepted" if test.verdict else "no verdict")
            )
        if self.players > 2:
            yield f"A seat's fair share is {1 / self.players:.1%}."
        if self.truncated:
            yield "Score and Elo leave out the truncated games. Of all games:"
            for each in self.standings:
                yield f"  {each.name} scored {_percent(each.score_of_all)}"
        if replayed := self.replayed_openings:
            yield f"{replayed:,} of the openings replayed earlier games, and add no evidence."
        for each in self.standings:
            if each.forfeits:
                yield f"{each.name} forfeited {each.forfeits:,} of the games."
        for forfeit in self.forfeits[:_FORFEITS_SHOWN]:
            yield f"Game {forfeit.game}: {self.standings[forfeit.entrant].name} {forfeit.detail}"
        if (more := len(self.forfeits) - _FORFEITS_SHOWN) > 0:
            yield f"... and {more:,} more; --json and the records list every forfeit."


def _for_json(value: object) -> object:
    if isinstance(value, Estimate):
        return {key: None if math.isinf(each) else each for key, each in value._asdict().items()}
    return list(map(_for_json, value)) if isinstance(value, tuple) else value


def _aligned(rows: list[list[str]]) -> Iterator[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for name, *figures in rows:
        yield "  ".join([name.ljust(widths[0]), *map(str.rjust, figures, widths[1:])])


def _row(standing: Standing) -> list[str]:
    return [
        standing.name,
        f"{standing.wins:,}",
        _percent(standing.score),
        "{:+z.0f} [{:+z.0f}, {:+z.0f}]".format(*standing.elo) if standing.elo else "-",
        f"{1e3 * standing.seconds / standing.moves:.1f}" if standing.moves else "-",
        f"{1e3 * standing.longest_move_seconds:.1f}" if standing.moves else "-",
    ]


def _percent(score: Estimate | None) -> str:
    return f"{score.value:.1%} [{100 * score.low:.1f}, {100 * score.high:.1f}]" if score else "-"
