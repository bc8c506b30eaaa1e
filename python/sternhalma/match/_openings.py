"""The openings of a match. Each is played once from every seat."""

import itertools
import os
import random
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from sternhalma import records
from sternhalma._errors import SetupError
from sternhalma._files import is_dataset
from sternhalma._game import Game, replayed
from sternhalma._native import Position, brief, whole_number
from sternhalma._setup import start_position
from sternhalma._values import Rules

_ATTEMPTS = 50
_DEFAULT_GAMES = 100


class Book(NamedTuple):
    """Endless openings, with their seats, their greatest length and a match's default length."""

    openings: Iterator[Game]
    players: int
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
        plies = 2 * len(start.colors) if plies is None else plies
        return Book(_random(start, plies, seed), len(start.colors), plies, _DEFAULT_GAMES)
    if start is not None:
        raise SetupError("`openings` brings its own positions, so it cannot go with `start`")
    name = "`openings`"
    if isinstance(source, str | os.PathLike):
        name, source = os.fspath(source), _stored(Path(source))
    openings = []
    for number, entry in enumerate(source if isinstance(source, Iterable) else [source], 1):
        game = Game(start=entry) if isinstance(entry, Position) else entry
        if not isinstance(game, Game):
            raise SetupError(f"{name}, game {number} is {brief(game)}, not a Game or a Position")
        try:
            players = len(start_position(players, rules, game.start).colors)
        except SetupError as error:
            raise SetupError(f"{name}, game {number}: {error}") from None
        opening = replayed(game, plies)
        if opening.places:
            remedy = "leave it out" if game.start.places else "cut it with `opening_plies`"
            raise SetupError(f"{name}, game {number} is already won; {remedy}")
        openings.append(opening)
    if not openings:
        raise SetupError(f"{name} holds no game")
    seats, longest = len(openings[0].start.colors), max(len(each.history) for each in openings)
    return Book(itertools.cycle(openings), seats, longest, seats * len(openings))


def _stored(path: Path) -> Iterator[Game]:
    if is_dataset(path):
        from sternhalma import datasets

        return datasets.read(path)
    return records.read(path)


def _random(start: Position, plies: int, seed: int) -> Iterator[Game]:
    """Endless openings of uniformly random moves, without repeats while new ones can be found."""
    if start.places:
        raise SetupError(f"{start.places[0]} has already won in this position")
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
