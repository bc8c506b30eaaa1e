"""The totals of any number of simulated games, in bounded memory."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sternhalma._agents import agent_list
from sternhalma._arguments import MAX_GAMES, check_progress
from sternhalma._native import whole_number
from sternhalma._pickling import pickled_in
from sternhalma._playouts.intervals import wilson_interval
from sternhalma._playouts.simulation import SimulationResult, simulate
from sternhalma._values import Color, Progress, teams_of

Outcomes = tuple[NDArray[np.int8], NDArray[np.int32], int, NDArray[np.int8] | None]
"""The `winners` and `plies` of some games, the number scored, and under `play_on` the `places`."""

_GAMES_AT_A_TIME = 500_000


@pickled_in("sternhalma")
def summarize(
    games: int, *, first_game: int = 0, progress: Progress | None = None, **settings: Any
) -> dict[str, Any]:
    """Play the games of `simulate`, which takes the same keywords, and keep only their totals.

    The result has the wins of each seat and team, the places under `play_on`, the truncated and the
    scored games, and the lengths, under the keys of `sternhalma simulate --json`.
    """
    games = whole_number("games", games, 1, MAX_GAMES)
    first_game = whole_number("first_game", first_game, 0, MAX_GAMES - games)
    check_progress(progress)
    if "agents" in settings:
        settings["agents"] = agent_list(settings["agents"])  # An iterator can be read only once.
    checked = simulate(0, first_game=first_game, **settings)
    settings["seed"], is_for_places = checked.seed, checked.start.rules.play_on

    def parts() -> Iterator[Outcomes]:
        def report(under_way: int, _: int) -> object:
            return progress and progress(done + under_way, games)

        for done in range(0, games, _GAMES_AT_A_TIME):
            size, first = min(games - done, _GAMES_AT_A_TIME), first_game + done
            result = simulate(size, first_game=first, progress=progress and report, **settings)
            places = result.places if is_for_places else None
            yield result.winners, result.plies, int(result.scored.sum()), places

    return totals(checked, parts())


def totals(settings: SimulationResult, parts: Iterable[Outcomes]) -> dict[str, Any]:
    """The summary of at least one game. `settings` says how they were played, and holds none."""
    winners: Counter[int] = Counter()
    lengths: Counter[int] = Counter()
    seats = np.arange(len(settings.colors))
    by_seat_and_place = np.zeros((len(seats), len(seats)), np.int64)
    start, scored, is_scored = settings.start, 0, settings.at_limit == "score"
    for some_winners, some_plies, some_scored, places in parts:
        scored += some_scored
        if places is not None:
            by_seat_and_place += (places == seats[:, None, None]).sum(axis=1)
        for counter, values in (winners, some_winners), (lengths, some_plies):
            distinct, counts = np.unique(values, return_counts=True)
            counter.update(dict(zip(distinct.tolist(), counts.tolist(), strict=True)))
    games, ascending = winners.total(), sorted(lengths)
    reached = np.cumsum([lengths[length] for length in ascending])
    plies = sum(length * count for length, count in lengths.items())

    def share(count: int) -> dict[str, Any]:
        return {"games": count, "rate": count / games, "interval": wilson_interval(count, games)}

    def wins(team: tuple[Color, ...]) -> dict[str, Any]:
        return share(sum(winners[start.colors.index(color)] for color in team))

    def places_of(seat: int) -> dict[str, Any]:
        return {"places": by_seat_and_place[seat].tolist()} if start.rules.play_on else {}

    teams = [{"colors": list(team), "wins": wins(team)} for team in teams_of(start)]
    return {
        "games": games,
        "fen": start.fen(),
        "seed": settings.seed,
        "first_game": settings.first_game,
        "max_plies": settings.max_plies,
        **({"at_limit": "score"} if is_scored else {}),
        **({"opening_plies": settings.opening_plies} if settings.opening_plies else {}),
        "seats": [
            {"color": color, "agent": settings.agents[seat], "wins": wins(start.team(color))}
            | places_of(seat)
            for seat, color in enumerate(settings.colors)
        ],
        **({"teams": teams} if start.rules.teams else {}),
        "truncated": share(winners[-1]),
        **({"scored": share(scored)} if is_scored else {}),
        "plies": {
            "total": plies,
            "mean": plies / games,
            "median": ascending[np.searchsorted(reached, (games + 1) // 2)],
            "min": ascending[0],
            "max": ascending[-1],
        },
    }
