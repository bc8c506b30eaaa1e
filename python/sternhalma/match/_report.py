"""A match's results: counted round by round, and reported as values, text and JSON."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field
from itertools import starmap
from typing import Any, NamedTuple

from sternhalma._text import counted
from sternhalma.match import _rating
from sternhalma.match._rating import Estimate, SequentialTest, Sprt, TableResult, share
from sternhalma.match._rounds import Forfeit, MatchGame, Round, Table

_FORFEITS_SHOWN = 5


@dataclass(frozen=True, kw_only=True)
class Standing:
    """One entrant's results. An estimate is `None` if there is no game to take it from.

    `score` is its share of the games that were not truncated, and `score_of_all` of all games.
    `fair_share` is its share of the seats. `elo` is the lead over the other seats, or in a round
    robin over the mean. Truncated games could have gone either way: its interval covers both, and
    its value is the possible one nearest to 0. `seconds` is for all its `moves`; those that a
    resumed record gives no time count as average ones, or as 0 if no move has a time.
    """

    name: str
    wins: int
    forfeits: int
    fair_share: float
    score: Estimate | None
    score_of_all: Estimate | None
    elo: Estimate | None
    moves: int
    seconds: float
    longest_move_seconds: float


@dataclass(frozen=True, kw_only=True)
class Report:
    """The result of a match. `str()` gives the command's table.

    `standings` is in the entrants' order, and `forfeits` has each forfeited game. `seed` repeats
    the match, and `interrupted` says whether it ended early. `games` counts what was played, and
    `truncated` the games that met the ply limit before anybody took first place.
    `scored` counts those that were scored at the limit. `players` is the number of colours.
    `replayed_openings` counts those whose games repeat an earlier one's, move for move.
    In a round robin, `cross_table[i][j]` is the score of entrant `i` in its games with entrant `j`.
    """

    seed: int
    interrupted: bool
    players: int
    games: int
    openings: int
    replayed_openings: int
    truncated: int
    scored: int = 0
    plies: int
    standings: tuple[Standing, ...]
    forfeits: tuple[Forfeit, ...]
    sprt: Sprt | None = None
    cross_table: tuple[tuple[Estimate | None, ...], ...] | None = None

    def as_dict(self) -> dict[str, Any]:
        """What `sternhalma match --json` prints. An infinite Elo is `None`.

        The standings have the key `entrants`. `sprt` and `cross_table` are absent if `None`.
        """
        figures = asdict(self, dict_factory=lambda items: {k: _for_json(v) for k, v in items})
        figures = {key: each for key, each in figures.items() if each is not None}
        return {"entrants" if key == "standings" else key: each for key, each in figures.items()}

    def __str__(self) -> str:
        return "Interrupted.\n" * self.interrupted + "\n".join(self._lines())

    def _lines(self) -> Iterator[str]:
        yield (
            f"{self.games:,} games from {counted(self.openings, 'opening')}, seed {self.seed}: "
            f"{self.scored:,} scored at the limit, {self.truncated:,} truncated, "
            f"{len(self.forfeits):,} forfeited"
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
            if self.truncated:
                yield "The LLR counts only what the truncated games could not reverse."
        # The first entrant always has one seat.
        if (fair_share := self.standings[0].fair_share) < 1 / 2:
            seat = "seat" if fair_share == 1 / self.players else "team"
            yield f"A {seat}'s fair share is {fair_share:.1%}."
        if self.truncated:
            yield "Elo counts only what the truncated games could not reverse."
            yield "The score leaves them out. Of all games:"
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


@dataclass
class _Results:
    """For each round at a table, the entrants' points, the decided games, and its moves' hash."""

    points: list[dict[int, float]] = field(default_factory=list)
    decided: list[int] = field(default_factory=list)
    hashes: set[int] = field(default_factory=set)


class _Guess(NamedTuple):
    """That an entrant would have won, or lost, each of its truncated games."""

    entrant: int
    is_won: bool

    def worth(self, entrant: int, table: Table) -> float | None:
        """The points that such a game at `table` gives to `entrant`."""
        if self.entrant not in table:
            return None
        if entrant == self.entrant:
            return float(self.is_won)
        return (1 - self.is_won) / (len(set(table)) - 1)


class Tally:
    """Totals by entrant, and points by round.

    A game is *decided* unless it was truncated before anybody took first place.
    """

    def __init__(
        self,
        names: Sequence[str],
        players: int,
        tables: Sequence[Table],
        test: SequentialTest | None,
    ) -> None:
        self._names, self._players, self._test = names, players, test
        self._seats = len(tables[0])
        self._results = {table: _Results() for table in tables}
        self.rounds = self.games = self._plies = self._scored = 0
        self._wins: Counter[int] = Counter()
        self._moves: Counter[int] = Counter()
        self._timed_moves: Counter[int] = Counter()
        self._seconds, self._longest = [0.0] * len(names), [0.0] * len(names)
        self._forfeits: list[Forfeit] = []

    @property
    def has_verdict(self) -> bool:
        """Whether an SPRT has ended the match."""
        return bool(self._test and self._test.result().verdict)

    def add(self, round: Round) -> None:
        """Count a finished round."""
        games, results = round.games, self._results[round.table]
        self.rounds += 1
        self.games += len(games)
        points = dict.fromkeys(round.table, 0.0)
        for played in games:
            for entrant in (sharers := self._count(played)):
                points[entrant] += 1 / len(sharers)
        decided = sum(each.winner is not None or not each.game.truncated for each in games)
        moves = hash(tuple(played.game.positions for played in games))
        if self._test and moves not in results.hashes:
            self._test.add(points[0], decided)
        results.points.append(points)
        results.decided.append(decided)
        results.hashes.add(moves)

    def _count(self, played: MatchGame) -> list[int]:
        """Add a game to the totals. Returns the entrant of each seat that shares its point."""
        self._plies += len(played.game.history)
        self._scored += played.game.termination == "adjudication"
        for entrant, moves in played.move_seconds.items():
            timed = [seconds for seconds in moves if seconds is not None]
            self._moves[entrant] += len(moves)
            self._timed_moves[entrant] += len(timed)
            self._seconds[entrant] += sum(timed)
            self._longest[entrant] = max([self._longest[entrant], *timed])
        sharers = [] if played.winner is None else [played.winner]
        self._wins.update(sharers)
        if forfeit := played.forfeit:
            self._forfeits.append(forfeit)
            # Among three or more nobody wins, but a forfeit must not be a way to avoid a loss.
            sharers = sharers or [each for each in played.seats if each != forfeit.entrant]
        return sharers

    def report(self, seed: int, interrupted: bool) -> Report:
        """The figures of the rounds that were added."""
        entrants, tables = range(len(self._names)), self._results.values()
        is_round_robin = len(tables) > 1
        truncated = self.games - sum(sum(each.decided) for each in tables)
        ratings = self._ratings(None) if is_round_robin and not truncated else None
        return Report(
            seed=seed,
            interrupted=interrupted,
            players=self._players,
            games=self.games,
            openings=max(len(each.points) for each in tables),
            replayed_openings=max(len(each.points) - len(each.hashes) for each in tables),
            truncated=truncated,
            scored=self._scored,
            plies=self._plies,
            standings=tuple(self._standing(each, ratings) for each in entrants),
            forfeits=tuple(self._forfeits),
            sprt=self._test.result() if self._test else None,
            cross_table=tuple(map(self._cross_row, entrants)) if is_round_robin else None,
        )

    def _standing(self, entrant: int, ratings: Sequence[Estimate] | None) -> Standing:
        tables = [table for table in self._results if entrant in table]
        fair_share = tables[0].count(entrant) / self._seats
        score = share(*self._sample(entrant, tables))
        scale_to_all_moves = self._moves[entrant] / max(1, self._timed_moves[entrant])
        return Standing(
            name=self._names[entrant],
            wins=self._wins[entrant],
            forfeits=sum(forfeit.entrant == entrant for forfeit in self._forfeits),
            fair_share=fair_share,
            score=score,
            score_of_all=share(*self._sample(entrant, tables, _Guess(entrant, is_won=False))),
            elo=score and (ratings[entrant] if ratings else self._elo(entrant, tables, fair_share)),
            moves=self._moves[entrant],
            seconds=self._seconds[entrant] * scale_to_all_moves,
            longest_move_seconds=self._longest[entrant],
        )

    def _cross_row(self, entrant: int) -> tuple[Estimate | None, ...]:
        tables = [table for table in self._results if entrant in table]
        return tuple(
            share(*self._sample(entrant, [each for each in tables if rival in each]))
            if rival != entrant
            else None
            for rival in range(len(self._names))
        )

    def _elo(self, entrant: int, tables: Sequence[Table], fair_share: float) -> Estimate:
        """Leaving the truncated games out would flatter an entrant that stalls its lost ones."""

        def supposing(guess: _Guess) -> Estimate:
            if len(self._results) > 1:
                return self._ratings(guess)[entrant]
            score = share(*self._sample(entrant, tables, guess))
            assert score is not None
            return _rating.elo(score, fair_share)

        worst, best = (supposing(_Guess(entrant, is_won)) for is_won in (False, True))
        return Estimate(min(max(0.0, worst.value), best.value), worst.low, best.high)

    def _ratings(self, guess: _Guess | None) -> list[Estimate]:
        totals = []
        for table in self._results:
            samples = [self._sample(each, [table], guess) for each in table]
            points = [sum(won for won, _ in rounds) for rounds, _ in samples]
            totals.append(
                TableResult(table, points, min(starmap(_rating.effective_games, samples)))
            )
        return _rating.ratings(totals, len(self._names))

    def _sample(
        self, entrant: int, tables: Sequence[Table], guess: _Guess | None = None
    ) -> tuple[list[tuple[float, int]], float]:
        """The `(points, games)` of each round at these tables, and the fraction that differ.

        A truncated game counts only if the `guess` is about one of its entrants.
        """
        rounds, distinct = [], 0
        for table in tables:
            results, worth = self._results[table], guess.worth(entrant, table) if guess else None
            distinct += len(results.hashes)
            for points, decided in zip(results.points, results.decided, strict=True):
                games = decided if worth is None else self._seats
                rounds.append((points[entrant] + (worth or 0) * (games - decided), games))
        return rounds, distinct / max(1, len(rounds))
