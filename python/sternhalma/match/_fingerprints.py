"""How a resumed match knows that each entrant is the same by more than its name."""

import hashlib
import random
import shutil
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from sternhalma._agents import Policy, unjudged_actions
from sternhalma._errors import SetupError
from sternhalma._game import replayed
from sternhalma._native import Move, Position
from sternhalma._repeating import has_changed
from sternhalma.match._entrants import Entrant
from sternhalma.match._referee import Referee
from sternhalma.match._rounds import MatchGame
from sternhalma.ugi._client import EngineError

_NONE = "-"
# Stored fingerprints depend on these two, and on how `_test_positions` draws.
_POSITIONS = 128
_PLIES_APART = 3


def fingerprints_of(referee: Referee, start: Position) -> str:
    """A word for each entrant: a hash of a callable's answers, or of an engine's program.

    A stored wave would not do for a callable, whose answer may depend on its whole batch:
    batches change with `games` and `jobs`, and with the moves of a rival that has a clock.
    """
    return " ".join(_fingerprint(each, referee, start) for each in referee.entrants)


def check_fingerprints(stored: str, referee: Referee, start: Position) -> None:
    """Refuse an entrant that has changed since `stored` was taken."""
    if len(stored.split()) != len(referee.entrants):
        raise SetupError("its MatchFingerprints tag is damaged")
    for was, entrant in zip(stored.split(), referee.entrants, strict=True):
        if has_changed(was, partial(_fingerprint, entrant, referee, start), repeats=16):
            how = "it plays other moves" if entrant.policy else "its program is another file"
            raise _changed(entrant.text if entrant.policy else _program(entrant).name, how)


def check_engine(played: MatchGame, opening_plies: int, entrant: int, referee: Referee) -> None:
    """Refuse an engine that searches to a fixed limit, and no longer finds its moves of a game."""
    game, engine = played.game, referee.engines[entrant]
    colors = game.start.colors
    own = {color for color, each in zip(colors, played.seats, strict=True) if each == entrant}
    turns = {
        index: ply.move
        for index, (position, ply) in enumerate(zip(game.positions, game.history, strict=False))
        if index >= opening_plies and ply.color in own and ply.color not in position.places
    }

    def replay() -> dict[int, Move]:
        again, moves = replayed(game, 0), {}
        engine.new_game()
        for index, ply in enumerate(game.history):
            if index in turns:
                engine._play(again, referee.limits, referee.timeout)
                moves[index] = again.undo().move
            again.play(ply)
        return moves

    try:
        if has_changed(turns, replay, repeats=4):
            name = game.tags[min(own).title()]
            raise _changed(name, f"it plays other moves in game {game.tags['Round']}")
    except EngineError:
        pass  # An engine that fails now and then forfeits those games, as it did before.


def _changed(name: str, how: str) -> SetupError:
    return SetupError(f"{name} has changed: {how}; give the entrant that began the match")


def _fingerprint(entrant: Entrant, referee: Referee, start: Position) -> str:
    if entrant.policy is not None:
        # Beside an engine, a callable is promised no more than `jobs` games in a call.
        size = 1 if referee.engines else _POSITIONS
        return _answers(entrant.policy, _test_positions(start), size)
    if not entrant.is_external:
        return _NONE
    try:
        with _program(entrant).open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()[:16]
    except OSError:
        return _NONE  # A program may be run without being readable.


def _program(engine: Entrant) -> Path:
    return Path(shutil.which(engine.command[0]) or engine.command[0])


def _answers(policy: Policy, positions: Sequence[Position], size: int) -> str:
    from sternhalma._batch import Batch

    actions = []
    for first in range(0, len(positions), size):
        batch = Batch.from_positions(positions[first : first + size], first, max_plies=None)
        actions += unjudged_actions(policy, batch).tolist()
    return hashlib.sha256(str(actions).encode()).hexdigest()[:16]


def _test_positions(start: Position) -> list[Position]:
    """Positions of random games, which are the same for every match from this start."""
    generator, position = random.Random(0), start
    found: list[Position] = []
    while len(found) < _POSITIONS:
        found.append(position)
        for _ in range(_PLIES_APART):
            moves = position.legal_moves()
            # Of Python's generator, only `random` is promised to stay the same.
            position = position.play(moves[int(generator.random() * len(moves))])
            if position.places:
                position = start
    return found
