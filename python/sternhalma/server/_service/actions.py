"""What players ask of a room. `digest` is always the hash of the caller's token."""

import asyncio
import secrets
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial

from sternhalma._errors import RecordError, SetupError, SternhalmaError
from sternhalma._game import Game
from sternhalma._native import Move, Position
from sternhalma._values import Color, Concession, MoveLike
from sternhalma._views import Checkpoint
from sternhalma.records import loads
from sternhalma.server._http.problems import RefusalError, library_refusal
from sternhalma.server._model import referee, seats
from sternhalma.server._model.saved import SavedGame, Seat, Seating, Terms
from sternhalma.server._model.timeline import Moment, owes_pass
from sternhalma.server._service import shapes
from sternhalma.server._service.lobby import Lobby
from sternhalma.server._service.room import Change, Room, Services, first_write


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
    return referee.settled(saved, now.game, version=now.version), now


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


async def _apply(room: Room, rule: Callable[[SavedGame, Moment, float], SavedGame]) -> None:
    """Store what a rule makes of the room, unless that is what it was."""

    async def decide(uptime: float) -> Change | None:
        saved = rule(room.saved, room.now, uptime)
        return None if saved == room.saved else Change(saved)

    await room.change(decide)


async def _reseat(room: Room, rule: Callable[[Seating], Seating]) -> None:
    await _apply(room, lambda saved, _at, _now: saved._replace(seating=rule(saved.seating)))


async def move(room: Room, digest: str, move: MoveLike, version: int) -> None:
    async def decide(uptime: float) -> Change | None:
        held, now = seats.held_by(room.saved.seating, digest), room.now
        if version != now.version and now.was_played(move, version, held):
            return None
        referee.check_may_move(now, held, version)
        steps = await room.services.workers.consult(now.game.position, partial(now.after, move))
        return Change(referee.moved(room.saved, now, uptime), steps)

    await room.change(decide)


async def undo(room: Room, digest: str, version: int) -> None:
    async def decide(uptime: float) -> Change:
        now = room.now
        saved, kept = referee.undone(room.saved, now, uptime, digest, version)
        cut = partial(now.cut, kept, version + 1)
        step = await room.services.workers.consult(now.game.position, cut, limited=False)
        return Change(saved, [step])

    await room.change(decide)


async def claim(room: Room, digest: str, color: Color, name: str | None, *, is_new: bool) -> None:
    def rule(saved: SavedGame, at: Moment, now: float) -> SavedGame:
        if not is_new:
            seats.check_is_seated(saved.seating, digest)
        return referee.claimed(saved, at, now, color, seats.Claim(digest, name))

    await _apply(room, rule)


async def free(room: Room, digest: str, color: Color) -> None:
    await _apply(room, lambda saved, at, _now: referee.freed(saved, at, digest, color))


async def resign(room: Room, digest: str, color: Color) -> None:
    await _apply(room, partial(referee.resigned, digest=digest, color=color))


async def seat_computer(room: Room, digest: str, color: Color, computer: Seat) -> None:
    rule = partial(referee.given_to_computer, digest=digest, color=color, computer=computer)
    await _apply(room, rule)


async def replace_token(lobby: Lobby, game_id: str, digest: str, new_digest: str) -> Room:
    """In this game, which is returned, and in each rematch that has taken the token along."""
    rule = partial(seats.replaced, old=digest, new=new_digest)
    await _reseat(room := await lobby.find(game_id), rule)
    later = room
    while rematch_id := later.saved.seating.rematch:
        try:
            await _reseat(later := await lobby.find(rematch_id), rule)
        except seats.NotAllowedError:
            break
        except RefusalError as refusal:
            if refusal.reason != "no_such_game":
                raise
            break
    return room


async def hand_over(room: Room, token: str) -> str:
    """A new code for the token."""
    code = seats.new_secret()
    await _reseat(room, lambda seating: seats.with_code(seating, token, code, time.time()))
    return code


async def redeem(room: Room, code: str) -> str:
    """The token that the code stood for."""
    token = ""

    def rule(seating: Seating) -> Seating:
        nonlocal token
        seating, token = seats.redeemed(seating, code, time.time())
        return seating

    await _reseat(room, rule)
    return token


async def rematch(room: Room, digest: str) -> str:
    """The id of the one new game, which is stored together with the old game's note of it."""

    async def decide(_uptime: float) -> Change | None:
        old, start, services = room.saved, room.now.game.start, room.services
        seats = referee.rematch_seats(old, room.now, digest)
        if old.seating.rematch:
            return None
        saved, now = await new_game(
            services, start, seats, old.terms, old.metadata, max_plies=old.max_plies
        )
        noted = old._replace(seating=replace(old.seating, rematch=saved.id))
        return Change(noted, rematch=first_write(saved, now, services.settings))

    await room.change(decide)
    return room.saved.seating.rematch or ""


async def accept_rematch(new_room: Room, digest: str) -> None:
    await _apply(new_room, partial(referee.accepted, digest=digest))


async def review(room: Room) -> shapes.Review:
    """All who ask share one search, unless it fails."""
    referee.check_is_over(room.now, "a review")
    now, services = room.now, room.services
    version, task = room.review or (None, None)
    if task is None or version != now.version or (task.done() and task.exception()):
        task = services.spawn(services.workers.review(now.game, now.version))
        room.review = now.version, task
    return await asyncio.shield(task)
