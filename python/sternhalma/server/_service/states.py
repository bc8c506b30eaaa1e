"""What the API shows of a game at one moment."""

import json
from operator import attrgetter

from pydantic import TypeAdapter

from sternhalma._values import Color
from sternhalma._views import ply_json
from sternhalma.server._model import seats, turns
from sternhalma.server._model.saved import SavedGame
from sternhalma.server._model.timeline import Moment
from sternhalma.server._service import shapes

# Knowing the types saves a quarter of the time.
_STATE = TypeAdapter(shapes.State).serializer
_OCCUPANT = attrgetter("token", "name", "level", "departure", "is_invited")


def _rounded(seconds: float | None) -> float | None:
    return None if seconds is None else round(seconds, 3)


def _seat_json(saved: SavedGame, color: Color, mover: Color | None, uptime: float) -> shapes.Seat:
    seat = saved.seating.seats[color]
    name = seat.name if saved.awaits else seats.last_name(seat)
    return {
        "kind": "computer" if seat.level else "human" if seat.token else "free",
        "level": seat.level,
        "name": seat.agent if seat.level else name,
        "online": bool(seat.level) or seat.token in saved.online,
        "time_left": _rounded(turns.time_left(saved, color, mover, uptime)),
        "departure": seat.departure,
        "invited": seat.is_invited,
    }


def seats_differ(before: SavedGame, after: SavedGame) -> bool:
    """In who sits there, or is online."""

    def seats(saved: SavedGame) -> list[object]:
        return [(_OCCUPANT(one), one.token in saved.online) for one in saved.seating.seats.values()]

    is_same = before.seating is after.seating and before.online is after.online
    return not is_same and seats(before) != seats(after)


def state_json(saved: SavedGame, now: Moment, uptime: float) -> shapes.State:
    # A pass that is owed after this moment has been stored with it, and takes no time.
    mover = now.view["turn"] if now.version == saved.version else None
    return {
        **now.view,
        "version": now.version,
        "plies": len(now.answered),
        "termination": now.game.termination,
        "seats": {color: _seat_json(saved, color, mover, uptime) for color in saved.seating.seats},
        "clock_running": saved.deadline is not None,
        "patience_left": _rounded(turns.patience_left(saved, uptime)),
        "rematch": saved.seating.rematch,
    }


def state_text(saved: SavedGame, now: Moment, uptime: float) -> str:
    return _STATE.to_json(state_json(saved, now, uptime)).decode()


def game_json(saved: SavedGame, now: Moment, uptime: float) -> shapes.Game:
    game, clock = now.game, saved.terms.clock
    return {
        "id": saved.id,
        **state_json(saved, now, uptime),
        "start": saved.start,
        "rules": str(game.start.rules).replace(",", " ").split(),
        "conceded_by": game.conceded_by,
        "max_plies": saved.max_plies,
        "clock": {"initial": clock[0], "increment": clock[1]} if clock else None,
        "patience": saved.terms.patience,
        "hints": saved.terms.hints,
        "metadata": json.loads(saved.metadata),
        "history": [ply_json(ply) for ply in game.history],
    }
