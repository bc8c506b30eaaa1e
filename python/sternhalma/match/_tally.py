"""The results of a match so far."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from sternhalma.match._rating import Estimate, SequentialTest, effective_games, elo, share
from sternhalma.match._report import Forfeit, Report, Standing
from sternhalma.match._rounds import MatchGame, Round, Table


@dataclass
class _Results:
    """For each round at a table, the entrants' points and the count of decided games."""

    points: list[dict[int, float]] = field(default_factory=list)
    decided: list[int] = field(default_factory=list)
    fingerprints: set[int] = field(default_factory=set)


class Tally:
    """Totals by entrant, and points by round.

    A game is *decided* unless it was truncated before anybody took first place.
    """

    def __init__(
        self, names: Sequence[str], tables: Sequence[Table], test: SequentialTest | None
    ) -> None:
        self._names, self._players, self._test = names, len(tables[0]), test
        self._results = {table: _Results() for table in tables}
        self.rounds = self.games = self._plies = 0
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
        fingerprint = hash(tuple(played.game.positions for played in games))
        if self._test and fingerprint not in results.fingerprints:
            self._test.add(points[0], decided)
        results.points.append(points)
        results.decided.append(decided)
        results.fingerprints.add(fingerprint)

    def _count(self, played: MatchGame) -> list[int]:
        """Add a game to the totals. Returns the entrant of each seat that shares its point."""
        self._plies += len(played.game.history)
        for entrant, seconds in played.move_seconds:
            self._moves[entrant] += 1
            if seconds is not None:
                self._timed_moves[entrant] += 1
                self._seconds[entrant] += seconds
                self._longest[entrant] = max(self._longest[entrant], seconds)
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
        ratings = self._ratings() if is_round_robin else {}
        return Report(
            seed=seed,
            interrupted=interrupted,
            players=self._players,
            games=self.games,
            openings=max(len(each.points) for each in tables),
            replayed_openings=max(len(each.points) - len(each.fingerprints) for each in tables),
            truncated=self.games - sum(sum(each.decided) for each in tables),
            plies=self._plies,
            standings=tuple(self._standing(each, ratings.get(each)) for each in entrants),
            forfeits=tuple(self._forfeits),
            sprt=self._test.result() if self._test else None,
            cross_table=tuple(map(self._cross_row, entrants)) if is_round_robin else None,
        )

    def _standing(self, entrant: int, rating: Estimate | None) -> Standing:
        tables = [table for table in self._results if entrant in table]
        fair_share = tables[0].count(entrant) / self._players
        score = share(*self._sample(entrant, tables))
        # The moves that were stored without a time are taken to be as quick as the others.
        for_all_moves = self._moves[entrant] / max(1, self._timed_moves[entrant])
        return Standing(
            name=self._names[entrant],
            wins=self._wins[entrant],
            forfeits=sum(forfeit.entrant == entrant for forfeit in self._forfeits),
            fair_share=fair_share,
            score=score,
            score_of_all=share(*self._sample(entrant, tables, of_all=True)),
            elo=(rating or elo(score, fair_share)) if score else None,
            moves=self._moves[entrant],
            seconds=self._seconds[entrant] * for_all_moves,
            longest_move_seconds=self._longest[entrant],
        )

    def _cross_row(self, entrant: int) -> tuple[Estimate | None, ...]:
        tables = [table for table in self._results if entrant in table]
        return tuple(
            share(*self._sample(entrant, [each for each in tables if entrant != rival in each]))
            for rival in range(len(self._names))
        )

    def _ratings(self) -> dict[int, Estimate]:
        # It loads NumPy, which other matches do without.
        from sternhalma.match._round_robin import TableResult, ratings

        totals = [
            TableResult(
                table,
                [sum(points[entrant] for points in results.points) for entrant in table],
                min(effective_games(*self._sample(entrant, [table])) for entrant in table),
            )
            for table, results in self._results.items()
        ]
        return dict(enumerate(ratings(totals, len(self._names))))

    def _sample(
        self, entrant: int, tables: Sequence[Table], of_all: bool = False
    ) -> tuple[list[tuple[float, int]], float]:
        """The `(points, games)` of each round at these tables, and the fraction that differ."""
        results = [self._results[table] for table in tables]
        rounds = [
            (points[entrant], self._players if of_all else decided)
            for each in results
            for points, decided in zip(each.points, each.decided, strict=True)
        ]
        return rounds, sum(len(each.fingerprints) for each in results) / max(1, len(rounds))
