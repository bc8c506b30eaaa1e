"""New games, which may begin with moves or a record."""

import secrets
import time
from collections.abc import Mapping, Sequence
from dataclasses import replace

from sternhalma._errors import RecordError, SetupError, SternhalmaError
from sternhalma._game import Game
from sternhalma._native import Move, Position
from sternhalma._values import Color, Concession, MoveLike
from sternhalma._views import Checkpoint
from sternhalma.records import loads
from sternhalma.server._http.problems import RefusalError, library_refusal
from sternhalma.server._model import seats, turns
from sternhalma.server._model.saved import SavedGame, Seat, Seating, Terms
from sternhalma.server._model.timeline import Moment, owes_pass
from sternhalma.server._service.room import Services


def read_record(text: str, checkpoint: Checkpoint) -> Game:
    """The one game in a record."""
    try:
        games = loads(text, poll=checkpoint)
    except RecordError as error:
        raise RefusalError(422, "invalid_record", str(error)) from None
    if len(games) != 1:
        detail = f"the record must hold one game, and it holds {len(games)}"
        raise RefusalError(422, "invalid_record", detail)
    return games[0]


def _is_pass(move: MoveLike) -> bool:
    return move.strip().lower() == "pass" if isinstance(move, str) else move in ([], ())


def _opening(
    start: Position, moves: Sequence[MoveLike], max_plies: int, checkpoint: Checkpoint
) -> Moment:
    """The game after `moves`, which may leave out the passes of placed colours."""
    game = Game(start=start, max_plies=max_plies)
    for index, move in enumerate(moves):
        try:
            while owes_pass(game) and not _is_pass(move):
                game.play(Move.PASS)
            game.play(move)
        except SternhalmaError as error:
            raise library_refusal(error, f"moves.{index}") from None
        checkpoint()
    while owes_pass(game):
        game.play(Move.PASS)
    plies = len(game.history)
    return Moment.of(game, plies, tuple(range(plies)), checkpoint)


async def new_game(
    services: Services,
    start: Position,
    seats: Mapping[Color, Seat],
    terms: Terms,
    metadata: str,
    moves: Sequence[MoveLike] = (),
    max_plies: int | None = None,
) -> tuple[SavedGame, Moment]:
    """A game that is yet to be stored. The colours that `seats` leaves out are free.

    `max_plies` can only lower the server's limit.
    """
    if strangers := [color for color in seats if color not in start.colors]:
        colors = ", ".join(start.colors)
        raise SetupError(f"{strangers[0]} is not in this game; its seats are {colors}")
    if len(moves) > (most := services.settings.max_plies):
        raise RefusalError(422, "ply_limit", f"the game is longer than the limit of {most} plies")
    most = min(most, max_plies or most)
    now = await services.workers.consult(start, lambda check: _opening(start, moves, most, check))

    def seated(seat: Seat) -> Seat:
        return replace(seat, time_left=terms.clock[0]) if terms.clock and not seat.level else seat

    saved = SavedGame(
        id=secrets.token_hex(16),
        start=start.fen(),
        max_plies=most,
        created=int(time.time()),
        changed=0,
        terms=terms,
        metadata=metadata,
        seating=Seating({color: seated(seats.get(color, Seat())) for color in start.colors}),
        turn_started=await services.uptime.now() if terms.are_timed else None,
    )
    return turns.settled(saved, now.game, version=now.version), now


def ended_as(record: Game, saved: SavedGame, now: Moment) -> SavedGame:
    """With the record's concession, if it has one."""
    if record.termination not in ("resignation", "forfeit"):
        return saved
    if now.game.is_over:
        detail = f"the game was conceded only at the limit of {saved.max_plies} plies"
        raise RefusalError(422, "ply_limit", detail)
    how: Concession = "forfeit" if record.termination == "forfeit" else "resignation"
    seating = replace(saved.seating, concession=(record.conceded_by or record.turn, how))
    if color := record.conceded_by:
        seating = seats.with_seat(seating, color, replace(seating.seats[color], departure=how))
    return saved._replace(seating=seating, awaits=None)
