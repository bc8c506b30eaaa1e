"""The openings of a match. Each is played once from every seat."""

import random
from collections.abc import Iterable, Iterator
from pathlib import Path

from sternhalma._base import SetupError
from sternhalma._game import Game, replayed, start_position
from sternhalma._native import Position

_ATTEMPTS = 50


def random_openings(start: Position, plies: int, seed: int) -> Iterator[Game]:
    """Endless openings of uniformly random moves, without repeats while new ones can be found."""
    if start.winner:
        raise SetupError(f"{start.winner} has already won in this position")
    generator = random.Random(f"openings {seed}")
    seen: set[Position] = set()
    opening = None
    while True:
        for _ in range(_ATTEMPTS):
            game = Game(start=start)
            for _ in range(plies):
                if not game.is_over:
                    game.play(generator.choice(game.legal_moves()))
            if not game.is_over:
                opening = game
                if game.position not in seen:
                    break
        if opening is None:
            raise SetupError(f"{plies} random plies end this game; lower --opening-plies")
        seen.add(opening.position)
        yield opening


def read_openings(
    path: Path, games: Iterable[Game], plies: int | None, players: int | None, rules: str | None
) -> list[Game]:
    """The games of `path`, cut to `plies`. Those that reach one position count once."""
    openings: dict[Position, Game] = {}
    for number, game in enumerate(games, 1):
        try:
            start_position(players, rules, game.start)
        except SetupError as error:
            raise SetupError(f"{path}, game {number}: {error}") from None
        players = len(game.start.colors)
        opening = replayed(game, plies)
        opening.tags, opening.comment = {}, ""
        if opening.is_over:
            raise SetupError(f"{path}, game {number} is already won; cut it with --opening-plies")
        openings.setdefault(opening.position, opening)
    if not openings:
        raise SetupError(f"{path} holds no game")
    return list(openings.values())
