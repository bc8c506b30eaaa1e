"""The results of a match so far."""

from collections import Counter
from collections.abc import Sequence

from sternhalma.match._rating import Estimate, elo, share
from sternhalma.match._referee import MatchGame
from sternhalma.match._report import Forfeit, Report, Standing


class Tally:
    """Totals by entrant, and points by opening.

    A game is *decided* unless it was truncated before anybody took first place.
    """

    def __init__(self, names: Sequence[str], seats: Sequence[int]) -> None:
        self._names, self._seats = names, seats
        self.games = self._plies = 0
        self._wins: Counter[int] = Counter()
        self._moves: Counter[int] = Counter()
        self._seconds, self._longest = [0.0] * len(names), [0.0] * len(names)
        self._forfeits: list[Forfeit] = []
        self._points: list[list[float]] = []
        self._decided: list[int] = []
        self._fingerprints: set[int] = set()

    def add(self, games: Sequence[MatchGame]) -> None:
        """Count the games of one opening."""
        self.games += len(games)
        self._decided.append(
            sum(each.winner is not None or not each.game.truncated for each in games)
        )
        self._fingerprints.add(hash(tuple(played.game.positions for played in games)))
        self._points.append([0] * len(self._names))
        for played in games:
            self._plies += len(played.game.history)
            for entrant, seconds in played.move_seconds:
                self._moves[entrant] += 1
                self._seconds[entrant] += seconds
                self._longest[entrant] = max(self._longest[entrant], seconds)
            sharers = [] if played.winner is None else [played.winner]
            self._wins.update(sharers)
            if forfeit := played.forfeit:
                self._forfeits.append(forfeit)
                # Among three or more nobody wins, but a forfeit must not be a way to avoid a loss.
                sharers = sharers or [each for each in played.seats if each != forfeit.entrant]
            for entrant in sharers:
                self._points[-1][entrant] += 1 / len(sharers)

    def report(self, seed: int, interrupted: bool) -> Report:
        """The figures of the openings that were added."""
        return Report(
            seed=seed,
            interrupted=interrupted,
            players=len(self._seats),
            games=self.games,
            openings=len(self._points),
            replayed_openings=len(self._points) - len(self._fingerprints),
            truncated=self.games - sum(self._decided),
            plies=self._plies,
            standings=tuple(map(self._standing, range(len(self._names)))),
            forfeits=tuple(self._forfeits),
        )

    def _standing(self, entrant: int) -> Standing:
        fair_share = self._seats.count(entrant) / len(self._seats)
        score = self._share(entrant, self._decided)
        return Standing(
            name=self._names[entrant],
            wins=self._wins[entrant],
            forfeits=sum(forfeit.entrant == entrant for forfeit in self._forfeits),
            fair_share=fair_share,
            score=score,
            score_of_all=self._share(entrant, [len(self._seats)] * len(self._points)),
            elo=elo(score, fair_share) if score else None,
            moves=self._moves[entrant],
            seconds=self._seconds[entrant],
            longest_move_seconds=self._longest[entrant],
        )

    def _share(self, entrant: int, games: Sequence[int]) -> Estimate | None:
        points = [opening[entrant] for opening in self._points]
        distinct = len(self._fingerprints) / max(1, len(points))
        return share(list(zip(points, games, strict=True)), distinct)
