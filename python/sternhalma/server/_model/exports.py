"""A saved game as the library's own values."""

import json
import time
from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime
from itertools import groupby
from typing import Any

from pydantic import TypeAdapter

from sternhalma._game import Game
from sternhalma._native import Position
from sternhalma._views import Checkpoint
from sternhalma.server._host import StoredGame
from sternhalma.server._model.saved import SavedGame, SavedPly, Seat
from sternhalma.server._model.seats import departure, last_name, lineup
from sternhalma.server._model.timeline import concede
from sternhalma.server._storage.games import Reading

_FINISH = TypeAdapter(tuple[dict[str, Any], list[SavedPly]])
_SAVED = TypeAdapter(SavedGame)


def replay(saved: SavedGame, plies: Sequence[SavedPly], checkpoint: Checkpoint) -> Game:
    """The game on the board, without any concession."""
    game = Game(start=Position.from_fen(saved.start), max_plies=saved.max_plies)
    for _, path in plies:
        checkpoint()
        game.play(path)
    return game


def saved_in(reading: Reading) -> SavedGame:
    """With a seat for each colour, in turn order. The database may leave out a free one."""
    saved = reading.saved()
    colors, seats = Position.from_fen(saved.start).colors, saved.seating.seats
    if tuple(seats) == colors:
        return saved
    seats = {color: seats.get(color, Seat()) for color in colors}
    return saved._replace(seating=replace(saved.seating, seats=seats))


def tagged(saved: SavedGame, game: Game) -> Game:
    """A copy for a record. It leaves out the id, so that sharing it shares no room."""
    game = game.copy()
    game.tags["Date"] = time.strftime("%Y.%m.%d", time.gmtime(saved.created))
    for color, seat in saved.seating.seats.items():
        names = [name for name, _ in groupby(player.name for player in lineup(seat))]
        if any(names):
            game.tags[color.title()] = ", then ".join(name or "Anonymous" for name in names)
    return game


def stored_game(saved: SavedGame, plies: Sequence[SavedPly]) -> StoredGame:
    game, seats = replay(saved, plies, lambda: None), saved.seating.seats
    concede(game, saved.seating)
    return StoredGame(
        id=saved.id,
        version=saved.version,
        game=tagged(saved, game),
        names={color: name for color, seat in seats.items() if (name := last_name(seat))},
        departures={color: how for color, seat in seats.items() if (how := departure(seat))},
        metadata=json.loads(saved.metadata),
        created=datetime.fromtimestamp(saved.created, UTC),
        changed=datetime.fromtimestamp(saved.changed, UTC),
    )


def finish_text(saved: SavedGame, plies: list[SavedPly]) -> str:
    """All of a game, since it may be undone or deleted before `on_finish` hears of it."""
    return _FINISH.dump_json((saved._asdict(), plies)).decode()


def finished_game(text: str) -> StoredGame:
    fields, plies = _FINISH.validate_json(text)
    return stored_game(_SAVED.validate_python(fields), plies)
