"""The requests that need more than one rule of the model: slow work, or several games."""

import asyncio
import secrets
import time
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from operator import attrgetter

from sternhalma._errors import SetupError
from sternhalma._game import Game
from sternhalma._native import Position
from sternhalma._values import Color, MoveLike
from sternhalma.server._model.referee import Change
from sternhalma.server._model.refusals import RefusalError
from sternhalma.server._model.saved import SavedGame, Seat, Seating, Terms
from sternhalma.server._model.seats import acting_as
from sternhalma.server._model.shapes import Review
from sternhalma.server._model.timeline import Snapshot
from sternhalma.server._service.lobby import Lobby
from sternhalma.server._service.room import Room, Services
from sternhalma.server._settings import UserId


async def new_game(
    services: Services,
    start: Position,
    seats: Mapping[Color, Seat],
    terms: Terms,
    metadata: str,
    moves: Sequence[MoveLike] = (),
    max_plies: int | None = None,
    record: Game | None = None,
) -> tuple[SavedGame, Snapshot]:
    """A game that is yet to be stored. The colours that `seats` leaves out are free.

    `max_plies` can only lower the server's limit. A `record` gives the moves and the ending, and
    the limit if there is no other.
    """
    if record:
        moves, max_plies = [ply.path for ply in record.history], max_plies or record.max_plies
    if strangers := [color for color in seats if color not in start.colors]:
        colors = ", ".join(start.colors)
        raise SetupError(f"{strangers[0]} is not in this game; its seats are {colors}")
    limit = min(services.settings.max_plies, max_plies or services.settings.max_plies)
    if len(moves) > limit:
        raise RefusalError("ply_limit", f"the game is longer than the limit of {limit} plies")
    opening = partial(Snapshot.opening, start, moves, limit, terms.at_limit)
    snapshot = await services.pools.run_rules(start, opening)
    if snapshot.game.termination == "adjudication" and limit < (max_plies or limit):
        raise RefusalError("ply_limit", f"the game would be scored early, after {limit} plies")

    def seated(seat: Seat) -> Seat:
        return replace(seat, time_left=terms.clock[0]) if terms.clock and not seat.level else seat

    saved = SavedGame(
        id=secrets.token_hex(16),
        start=start.fen(),
        max_plies=limit,
        created=int(time.time()),
        changed=0,
        terms=terms,
        metadata=metadata,
        seating=Seating({color: seated(seats.get(color, Seat())) for color in start.colors}),
        turn_started=await services.uptime.now() if terms.are_timed else None,
    )
    change = Change(saved, snapshot, 0.0, time.time())
    if record:
        change.end_as(record)
    return change.result(), snapshot


async def move(room: Room, digest: str, move: MoveLike, version: int) -> None:
    async def decide(change: Change) -> None:
        if change.should_play(digest, move, version):
            position, play = change.snapshot.game.position, partial(change.snapshot.after, move)
            change.play(await room.services.pools.run_rules(position, play))

    await room.change(decide)


async def undo(room: Room, digest: str, version: int) -> None:
    async def decide(change: Change) -> None:
        position = change.snapshot.game.position
        cut = partial(change.snapshot.cut, change.undo(digest, version), version + 1)
        change.steps = [await room.services.pools.run_rules(position, cut, limited=False)]

    await room.change(decide)


async def replace_token(lobby: Lobby, room: Room, old: str, new: str, user: UserId | None) -> None:
    """In this game, and in those before and after it that share the token.

    A call goes on through a rematch, so a token that stayed valid in one game would stay in it.
    """
    await room.apply(Change.replace_token, old, new, user)
    for neighbor in attrgetter("rematch"), attrgetter("rematch_of"):
        other = room
        try:
            while game_id := neighbor(other.saved.seating):
                other = await lobby.find(game_id)
                await other.apply(Change.replace_token, old, new, user)
        except RefusalError as refusal:
            if refusal.reason not in ("wrong_token", "invalid_request", "no_such_game"):
                raise


async def rematch(lobby: Lobby, room: Room, digest: str, user: UserId | None) -> Room:
    """The one new game for all who ask, with the caller's invitation to it accepted."""

    async def decide(change: Change) -> None:
        old, start, seats = change.saved, change.snapshot.game.start, change.rematch_seats(digest)
        if not old.seating.rematch:
            options = old.terms, old.metadata, (), old.max_plies
            change.add_rematch(*await new_game(room.services, start, seats, *options))

    await room.change(decide)
    new_room = await lobby.current(room.saved.seating.rematch or "")
    await new_room.apply(Change.accept_invitation, acting_as(new_room.saved.seating, digest, user))
    return new_room


async def review(room: Room) -> Review:
    """All who ask share one search, unless it fails."""
    snapshot, services = room.snapshot, room.services
    snapshot.check_is_over("a review")
    version, task = room.review or (None, None)
    if task is None or version != snapshot.version or (task.done() and task.exception()):
        task = services.tasks.spawn(services.pools.review(snapshot.game, snapshot.version))
        room.review = snapshot.version, task
    return await asyncio.shield(task)
