"""A match's results, as text and as JSON."""

import math
from collections.abc import Iterator, Sequence

from sternhalma.match._rating import Estimate
from sternhalma.match._standings import Standing, Standings

_FORFEITS_SHOWN = 5


def as_json(standings: Standings) -> dict[str, object]:
    """Every figure. JSON has no infinity, so an unbounded Elo is `null`."""

    def estimate(figure: Estimate | None) -> dict[str, float | None] | None:
        if figure is None:
            return None
        return {
            key: None if math.isinf(value) else value for key, value in figure._asdict().items()
        }

    return {
        "players": standings.players,
        "games": standings.games,
        "openings": standings.openings,
        "replayed_openings": standings.replays,
        "truncated": standings.truncated,
        "plies": standings.plies,
        "entrants": [
            {
                "name": each.name,
                "wins": each.wins,
                "forfeits": each.forfeits,
                "fair_share": each.fair_share,
                "score": estimate(standings.score(each)),
                "score_of_all": estimate(standings.score_of_all(each)),
                "elo": estimate(standings.elo(each)),
                "moves": each.moves,
                "seconds": each.seconds,
                "longest_move_seconds": each.longest,
            }
            for each in standings.entrants
        ],
        "forfeits": [
            {"game": game, "entrant": each.entrant, "kind": each.kind, "detail": each.detail}
            for game, each in standings.forfeits
        ],
    }


def as_text(standings: Standings, seed: int) -> Iterator[str]:
    """The lines of the report."""
    openings = f"{standings.openings:,} opening{'s' * (standings.openings != 1)}"
    yield (
        f"{standings.games:,} games from {openings}, seed {seed}: "
        f"{standings.truncated:,} truncated, {len(standings.forfeits):,} forfeited"
    )
    if not standings.games:
        return
    heading = ["", "wins", "score [95%]", "Elo [95%]", "ms/move", "longest"]
    yield from _table([heading, *(_row(standings, each) for each in standings.entrants)])
    if standings.players > 2:
        yield f"A seat's fair share is {1 / standings.players:.1%}."
    if standings.truncated:
        yield "Score and Elo leave out the truncated games. Of all games:"
        for each in standings.entrants:
            yield f"  {each.name} scored {_percent(standings.score_of_all(each))}"
    if standings.replays:
        yield f"{standings.replays:,} of the openings replayed earlier games, and add no evidence."
    for each in standings.entrants:
        if each.forfeits:
            yield f"{each.name} forfeited {each.forfeits:,} of the games."
    for game, forfeit in standings.forfeits[:_FORFEITS_SHOWN]:
        yield f"Game {game}: {standings.entrants[forfeit.entrant].name} {forfeit.detail}"
    if (more := len(standings.forfeits) - _FORFEITS_SHOWN) > 0:
        yield f"... and {more:,} more; --json and the records list every forfeit."


def _row(standings: Standings, standing: Standing) -> list[str]:
    lead = standings.elo(standing)
    return [
        standing.name,
        f"{standing.wins:,}",
        _percent(standings.score(standing)),
        "{:+z.0f} [{:+z.0f}, {:+z.0f}]".format(*lead) if lead else "-",
        f"{1e3 * standing.seconds / standing.moves:.1f}" if standing.moves else "-",
        f"{1e3 * standing.longest:.1f}" if standing.moves else "-",
    ]


def _percent(score: Estimate | None) -> str:
    return f"{score.value:.1%} [{100 * score.low:.1f}, {100 * score.high:.1f}]" if score else "-"


def _table(rows: Sequence[Sequence[str]]) -> Iterator[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for name, *figures in rows:
        yield "  ".join([name.ljust(widths[0]), *map(str.rjust, figures, widths[1:])])
