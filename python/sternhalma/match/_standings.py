"""The results of a match so far."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from sternhalma.match._rating import Estimate, elo, share
from sternhalma.match._referee import Forfeit, Played


@dataclass
class Standing:
    """One entrant's results. `points` has an item for each opening."""

    name: str
    fair_share: float
    points: list[float] = field(default_factory=list)
    wins: int = 0
    forfeits: int = 0
    moves: int = 0
    seconds: float = 0.0
    longest: float = 0.0


class Standings:
    """A tally, by opening. A game is *decided* unless it was truncated."""

    def __init__(self, names: Sequence[str], seats: Sequence[int]) -> None:
        self.players = len(seats)
        self.entrants = [
            Standing(name, seats.count(index) / len(seats)) for index, name in enumerate(names)
        ]
        self.forfeits: list[tuple[int, Forfeit]] = []
        self.plies = 0
        self._decided: list[int] = []
        self._fingerprints: set[int] = set()

    def add(self, games: Sequence[Played]) -> None:
        """Count the games of one opening."""
        self._decided.append(sum(not played.game.truncated for played in games))
        self._fingerprints.add(hash(tuple(played.game.positions for played in games)))
        for standing in self.entrants:
            standing.points.append(0)
        for played in games:
            self._add_game(played)

    def _add_game(self, played: Played) -> None:
        game = played.game
        self.plies += len(game.history)
        for entrant, seconds in played.move_seconds:
            standing = self.entrants[entrant]
            standing.moves += 1
            standing.seconds += seconds
            standing.longest = max(standing.longest, seconds)
        sharers = [played.seats[game.start.colors.index(game.winner)]] if game.winner else []
        for entrant in sharers:
            self.entrants[entrant].wins += 1
        if forfeit := played.forfeit:
            self.forfeits.append((played.number, forfeit))
            self.entrants[forfeit.entrant].forfeits += 1
            # Among three or more nobody wins, but a forfeit must not be a way to avoid a loss.
            sharers = [entrant for entrant in played.seats if entrant != forfeit.entrant]
        for entrant in sharers:
            self.entrants[entrant].points[-1] += 1 / len(sharers)

    @property
    def openings(self) -> int:
        """The openings that have been played from every seat."""
        return len(self._decided)

    @property
    def replays(self) -> int:
        """The openings whose games repeat those of an earlier one, move for move."""
        return self.openings - len(self._fingerprints)

    @property
    def games(self) -> int:
        """The games played."""
        return self.openings * self.players

    @property
    def truncated(self) -> int:
        """The games that the ply limit ended."""
        return self.games - sum(self._decided)

    def score(self, standing: Standing) -> Estimate | None:
        """Its share of the decided games."""
        return self._share(standing, self._decided)

    def score_of_all(self, standing: Standing) -> Estimate | None:
        """Its share of all games, which an engine cannot raise by stalling a lost one."""
        return self._share(standing, [self.players] * self.openings)

    def elo(self, standing: Standing) -> Estimate | None:
        """Its lead over the other seats, from the decided games."""
        score = self.score(standing)
        return elo(score, standing.fair_share) if score else None

    def _share(self, standing: Standing, games: Sequence[int]) -> Estimate | None:
        distinct = len(self._fingerprints) / max(1, self.openings)
        return share(list(zip(standing.points, games, strict=True)), distinct)
