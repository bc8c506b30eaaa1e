"""The plies of a room's game, and the versions that they answered."""

import bisect
import json
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from itertools import groupby
from typing import Any, NamedTuple, Self

from pydantic import TypeAdapter

from sternhalma._errors import SternhalmaError
from sternhalma._game import Game, concede_as_recorded
from sternhalma._native import Move, Ply, Position
from sternhalma._values import Color, MoveLike
from sternhalma._views import Checkpoint, path_text, view_json
from sternhalma.server._model.saved import SavedGame, SavedPly, Seat, Seating
from sternhalma.server._model.seats import departure, last_name, lineup
from sternhalma.server._service.shapes import View
from sternhalma.server._settings import StoredGame
from sternhalma.server._storage.games import Reading

_FINISH = TypeAdapter(tuple[dict[str, Any], list[SavedPly]])
_SAVED = TypeAdapter(SavedGame)


def owes_pass(game: Game) -> bool:
    """Whether it is the turn of a colour that has its place, which the room passes for."""
    return game.turn in game.position.places and not game.is_over


def concede(game: Game, seating: Seating) -> None:
    """End the game by the room's concession, if it has one."""
    if seating.concession:
        color, how = seating.concession
        if seating.seats[color].departure:
            game.concede(color, how)
        else:
            concede_as_recorded(game, how, winner=None)


class Moment(NamedTuple):
    """A game at one version. Nothing in it is ever changed, so other threads may read it."""

    game: Game
    view: View
    version: int
    answered: tuple[int, ...]
    """For each ply, the version that it answered."""
    ply: Ply | None = None
    """The ply that led here, unless an undo did."""

    @classmethod
    def of(
        cls,
        game: Game,
        version: int,
        answered: tuple[int, ...],
        checkpoint: Checkpoint,
        ply: Ply | None = None,
    ) -> Self:
        view = view_json(game.position, checkpoint, ended=game.is_over)
        return cls(game, view, version, answered, ply)

    def after(self, move: MoveLike, checkpoint: Checkpoint) -> list[Self]:
        """The moments after the move, and after each pass that is then owed."""
        now = self._play(move, checkpoint)
        return [now, *(now.after(Move.PASS, checkpoint) if owes_pass(now.game) else ())]

    def cut(self, kept: int, version: int, checkpoint: Checkpoint) -> Self:
        game = self.game.copy()
        for _ in self.answered[kept:]:
            game.undo()
        return self.of(game, version, self.answered[:kept], checkpoint)

    def conceded(self, saved: SavedGame) -> Self:
        """With the concession that the room has stored, if any."""
        if not saved.seating.concession or self.game.is_over:
            return self
        game = self.game.copy()
        concede(game, saved.seating)
        view = self.view.copy()
        view["winner"], view["places"], view["legal_moves"] = game.winner, list(game.places), []
        return self._replace(game=game, view=view)

    def plies_before_the_last_of(self, colors: Sequence[Color]) -> int | None:
        """How many plies came before the last one that any of these colours chose."""
        game = self.game.copy()
        for kept in reversed(range(len(self.answered))):
            if game.undo().color in colors and not owes_pass(game):
                return kept
        return None

    def was_played(self, move: MoveLike, version: int, held: Sequence[Color]) -> bool:
        """Whether one of the `held` colours answered `version` with this very move."""
        index = bisect.bisect_left(self.answered, version)
        if self.answered[index : index + 1] != (version,):
            return False
        ply = self.game.history[index]
        try:
            asked = Ply(ply.color, move).path
        except SternhalmaError:
            return False
        return ply.color in held and asked in (ply.path, ply.path[:1] + ply.path[-1:])

    def steps_to(
        self, version: int, since: int, plies: Sequence[SavedPly], checkpoint: Checkpoint
    ) -> Iterator[Self]:
        """The moments on the way to what is stored, given its plies from the version `since` on.

        A ply that was played and undone in the meantime has left no trace but its version.
        """
        kept, history = bisect.bisect_left(self.answered, since), self.game.history
        known = zip(self.answered[kept:], history[kept:], strict=True)
        shared = 0
        for (answered, ply), stored in zip(known, plies, strict=False):
            if (answered, path_text(ply.path)) != stored:
                break
            shared += 1
        now, kept = self, kept + shared
        for answered, path in [*plies[shared:], (version, None)]:
            if answered != now.version or kept != len(now.answered):
                yield (now := now.cut(kept, answered, checkpoint))
            if path is not None:
                yield (now := now._play(path, checkpoint))
                kept += 1

    def _play(self, move: MoveLike, checkpoint: Checkpoint) -> Self:
        game = self.game.copy()
        ply = game.play(move)
        return self.of(game, self.version + 1, (*self.answered, self.version), checkpoint, ply)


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
