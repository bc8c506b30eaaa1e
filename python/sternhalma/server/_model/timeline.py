"""The plies of a room's game, and how they come from and go to the library's `Game`."""

import bisect
import json
from collections.abc import Sequence
from datetime import UTC, datetime
from itertools import groupby
from typing import NamedTuple, Self

from sternhalma._errors import RecordError, SternhalmaError
from sternhalma._game import Game, concede_as_recorded, standing
from sternhalma._native import Move, Ply, Position
from sternhalma._values import AtLimit, Color, MoveLike, Poll
from sternhalma._views import StandingJson, ViewJson, finished, path_text, view_json
from sternhalma.records import loads
from sternhalma.server._model.refusals import RefusalError, library_refusal
from sternhalma.server._model.saved import SavedGame, SavedPly, Seating
from sternhalma.server._model.seats import departure, for_people, last_person, lineup
from sternhalma.server._settings import StoredGame


def _is_pass(move: MoveLike) -> bool:
    return move.strip().lower() == "pass" if isinstance(move, str) else move in ([], ())


def _concede(game: Game, seating: Seating) -> None:
    """End the game by the room's concession, if it has one."""
    if seating.concession:
        color, how = seating.concession
        if seating.seats[color].departure:
            game.concede(color, how)
        else:
            concede_as_recorded(game, how, winner=color if game.start.rules.teams else None)


class Snapshot(NamedTuple):
    """A game at one version. Nothing in it is ever changed, so other threads may read it."""

    game: Game
    view: StandingJson
    version: int
    answered: tuple[int, ...]
    """For each ply, the version that it answered."""
    ply: Ply | None = None
    """The ply that led here, unless an undo did."""
    is_aborted: bool = False
    """Only a room knows this ending. Its `game` is then an unfinished one."""

    @property
    def is_over(self) -> bool:
        return self.is_aborted or self.game.is_over

    @classmethod
    def of(
        cls,
        game: Game,
        version: int,
        answered: tuple[int, ...],
        poll: Poll,
        ply: Ply | None = None,
    ) -> Self:
        return cls(game, standing(game, poll), version, answered, ply)

    @classmethod
    def opening(
        cls,
        start: Position,
        moves: Sequence[MoveLike],
        max_plies: int,
        at_limit: AtLimit,
        poll: Poll,
    ) -> Self:
        """The game after `moves`, which may leave out the passes of finished colours."""
        game = Game(start=start, max_plies=max_plies, at_limit=at_limit)
        for index, move in enumerate(moves):
            try:
                while game.is_auto_pass and not _is_pass(move):
                    game.play(Move.PASS)
                game.play(move)
            except SternhalmaError as error:
                raise library_refusal(error, f"moves.{index}") from None
            poll()
        while game.is_auto_pass:
            game.play(Move.PASS)
        plies = len(game.history)
        return cls.of(game, plies, tuple(range(plies)), poll)

    @classmethod
    def replayed(cls, saved: SavedGame, plies: Sequence[SavedPly], poll: Poll) -> Self:
        answered = tuple(version for version, _ in plies)
        return cls.of(_replay(saved, plies, poll), saved.version, answered, poll)

    def saved_plies(self) -> list[SavedPly]:
        paths = (path_text(ply.path) for ply in self.game.history)
        return list(zip(self.answered, paths, strict=True))

    def check_is_over(self, asked: str) -> None:
        if not self.is_over:
            raise RefusalError("game_not_over", f"{asked} has to wait for the end of the game")

    def after(self, move: MoveLike, poll: Poll) -> list[Self]:
        """The snapshots after the move, and after each pass that is then owed."""
        step = self._play(move, poll)
        return [step, *(step.after(Move.PASS, poll) if step.game.is_auto_pass else ())]

    def cut(self, kept: int, version: int, poll: Poll) -> Self:
        game = self.game.copy()
        for _ in self.answered[kept:]:
            game.undo()
        return self.of(game, version, self.answered[:kept], poll)

    def ended(self, saved: SavedGame) -> Self:
        """With the concession or the abort that the room has stored, if any."""
        if not saved.seating.ends_game or self.is_over:
            return self
        if saved.seating.is_aborted:
            return self._replace(view={**self.view, "legal_moves": []}, is_aborted=True)
        game = self.game.copy()
        _concede(game, saved.seating)
        return self._replace(game=game, view=standing(game, lambda: None))

    def can_abort(self, seating: Seating) -> bool:
        """Whether a person's seat, or a free one, has yet to make its first move in this room.

        It goes by the seat, or a loser could call a game off by coming back under a new token.
        """
        unplayed = {color for color in for_people(seating) if not seating.seats[color].players}
        return bool(unplayed and not self.is_over and unplayed - set(finished(self.game.position)))

    def plies_before_the_last_of(self, colors: Sequence[Color]) -> int | None:
        """How many plies came before the last one that any of these colours chose."""
        game = self.game.copy()
        for kept in reversed(range(len(self.answered))):
            if game.undo().color in colors and not game.is_auto_pass:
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
        self, version: int, since: int, plies: Sequence[SavedPly], poll: Poll
    ) -> list[Self]:
        """The snapshots on the way to what is stored, given its plies from the version `since` on.

        A ply that was played and undone in the meantime has left no trace but its version.
        """
        kept, history = bisect.bisect_left(self.answered, since), self.game.history
        known = zip(self.answered[kept:], history[kept:], strict=True)
        shared = 0
        for (answered, ply), stored in zip(known, plies, strict=False):
            if (answered, path_text(ply.path)) != stored:
                break
            shared += 1
        steps, step, kept = [], self, kept + shared
        for answered, path in [*plies[shared:], (version, None)]:
            if answered != step.version or kept != len(step.answered):
                steps.append(step := step.cut(kept, answered, poll))
            if path is not None:
                steps.append(step := step._play(path, poll))
                kept += 1
        return steps

    def _play(self, move: MoveLike, poll: Poll) -> Self:
        game = self.game.copy()
        ply = game.play(move)
        return self.of(game, self.version + 1, (*self.answered, self.version), poll, ply)


def view_after(position: Position, moves: Sequence[MoveLike], poll: Poll) -> ViewJson:
    for index, move in enumerate(moves):
        try:
            position = position.play(move)
        except SternhalmaError as error:
            raise library_refusal(error, f"moves.{index}") from None
        poll()
    return view_json(position, poll)


def read_record(text: str, poll: Poll) -> Game:
    """The one game in a record."""
    try:
        games = loads(text, poll=poll)
    except RecordError as error:
        raise RefusalError("invalid_record", str(error)) from None
    if len(games) != 1:
        detail = f"the record must hold one game, and it holds {len(games)}"
        raise RefusalError("invalid_record", detail)
    return games[0]


def _replay(saved: SavedGame, plies: Sequence[SavedPly], poll: Poll) -> Game:
    """The game on the board, without any concession."""
    start = Position.from_fen(saved.start)
    game = Game(start=start, max_plies=saved.max_plies, at_limit=saved.terms.at_limit)
    for _, path in plies:
        poll()
        game.play(path)
    return game


def tagged(saved: SavedGame, game: Game) -> Game:
    """A copy for a record. It leaves out the id, so that sharing it shares no room."""
    game = game.copy()
    game.tags["Date"] = f"{datetime.fromtimestamp(saved.created, UTC):%Y.%m.%d}"
    for color, seat in saved.seating.seats.items():
        names = [name for name, _ in groupby(player.name for player in lineup(seat))]
        if any(names):
            game.tags[color.title()] = ", then ".join(name or "Anonymous" for name in names)
    return game


def stored_game(saved: SavedGame, plies: Sequence[SavedPly]) -> StoredGame:
    game, seats = _replay(saved, plies, lambda: None), saved.seating.seats
    _concede(game, saved.seating)
    people, users = {color: last_person(seat) for color, seat in seats.items()}, saved.seating.users
    tokens = {color: one.token for color, one in people.items() if one.token}
    return StoredGame(
        id=saved.id,
        version=saved.version,
        game=tagged(saved, game),
        names={color: one.name for color, one in people.items() if one.name},
        users={color: users[key] for color, key in tokens.items() if key in users},
        departures={color: how for color, seat in seats.items() if (how := departure(seat))},
        aborted=saved.seating.is_aborted,
        metadata=json.loads(saved.metadata),
        created=datetime.fromtimestamp(saved.created, UTC),
        changed=datetime.fromtimestamp(saved.changed, UTC),
    )
