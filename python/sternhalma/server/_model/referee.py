"""What each request makes of a room's seats, tokens and clocks.

`digest` is always the hash of the caller's token.
"""

import hashlib
import secrets
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from sternhalma._game import Game
from sternhalma._values import Color, Concession, MoveLike, teams_of
from sternhalma.server._model import seats
from sternhalma.server._model.refusals import RefusalError
from sternhalma.server._model.saved import Awaits, Handover, SavedGame, Seat, Seating
from sternhalma.server._model.timeline import Snapshot
from sternhalma.server._settings import UserId

HANDOVER_SECONDS = 300
# Anyone can claim a seat and free it again, any number of times.
_FORMER_TOKENS_KEPT = 64


def new_secret() -> str:
    return secrets.token_urlsafe(32)


def token_hash(token: str) -> str:
    """A token is 256 random bits, so a fast hash without salt is as safe as any."""
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


def _masked(data: bytes, code: str) -> bytes:
    """Its own inverse. A code is random and masks one token, so its stream is a one-time pad."""
    pad = hashlib.shake_256(code.encode()).digest(len(data))
    return bytes(a ^ b for a, b in zip(data, pad, strict=True))


class Change:
    """A draft of a game's next revision. A request that is refused leaves its draft behind."""

    def __init__(
        self, saved: SavedGame, snapshot: Snapshot, uptime: float, unix_time: float
    ) -> None:
        self.saved, self.snapshot = saved, snapshot
        self.steps: Sequence[Snapshot] = ()
        """The plies, or the undo, that follow `snapshot`."""
        self.rematch: tuple[SavedGame, Snapshot] | None = None
        """A new game, to be stored in the same transaction."""
        self._uptime, self._unix_time = uptime, unix_time
        self._game, self._plies = snapshot.game, len(snapshot.answered)

    @property
    def seating(self) -> Seating:
        return self.saved.seating

    def result(self) -> SavedGame:
        """The game to store, with all that follows from its plies and its seats."""
        if self.seating.handovers:
            self._drop_dead_codes()
        saved, last = self.saved, self.steps[-1] if self.steps else self.snapshot
        awaits: Awaits = None
        deadline = None
        if not (saved.seating.ends_game or last.game.is_over):
            seat = saved.seating.seats[last.game.turn]
            awaits = "computer" if seat.level else "person"
            if saved.seating.clocks_run and not seat.level and seat.time_left is not None:
                deadline = (saved.turn_started or 0.0) + seat.time_left
        changed = int(self._unix_time)
        return saved._replace(
            awaits=awaits, deadline=deadline, changed=changed, version=last.version
        )

    def should_play(self, digest: str, move: MoveLike, version: int) -> bool:
        """False for a move that was played already. One that is out of turn is refused."""
        held, game = seats.held_by(self.seating, digest), self._game
        if version != self.snapshot.version and self.snapshot.was_played(move, version, held):
            return False
        self._check_version(version)
        if self.snapshot.is_aborted:
            raise RefusalError("game_over", "the game is over (aborted)")
        if game.turn not in held and not game.is_over:
            detail = f"{game.turn} is to move, and this token holds {', '.join(held)}"
            raise RefusalError("not_your_turn", detail)
        return True

    def play(self, steps: Sequence[Snapshot], computers: tuple[str, ...] = ()) -> None:
        """Take a move by the seat's holder, or by the `computers` with these names."""
        self.steps, mover = steps, self._game.turn
        seat = self.seating.seats[mover]
        if computers:
            self._set_seat(mover, seats.signed_by_computers(seat, self._plies, computers))
        else:
            if seat.is_invited and seat.token:
                self.accept_invitation(seat.token)
            self._set_seat(mover, seats.signed(self.seating.seats[mover], self._plies))
        self._charge(bonus=self._increment(seat, self._plies))
        # The clocks start with the first move after everybody is there, which is free.
        if self.saved.terms.clock and not self.seating.clocks_run and seats.are_ready(self.seating):
            self._set(clocks_run=True, increments_from=self._plies + 1)

    def undo(self, digest: str, version: int) -> int:
        """Set the seats and clocks back, and return the number of plies that stay."""
        held = seats.held_by(self.seating, digest)
        if self.seating.is_aborted:
            raise RefusalError("undo_not_allowed", "there is no undo in a game that was aborted")
        if self.seating.concession or any(
            seat.departure and (seat.departure, seat.token) != ("withdrawal", digest)
            for seat in self.seating.seats.values()
        ):
            detail = "there is no undo once a seat was resigned or lost, or another player has left"
            raise RefusalError("undo_not_allowed", detail)
        if others := [color for color in seats.for_people(self.seating) if color not in held]:
            detail = f"undo needs every human seat, and this token lacks {', '.join(others)}"
            raise RefusalError("undo_not_allowed", detail)
        self._check_version(version)
        if (kept := self.snapshot.plies_before_the_last_of(held)) is None:
            raise RefusalError("nothing_to_undo", "no person has a move to take back")
        # The time that was spent stays spent, and the undone move's increment goes.
        self._charge()
        seat = self.seating.seats[color := self._game.history[kept].color]
        if seat.time_left is not None:
            if (left := seat.time_left - self._increment(seat, kept)) <= 0:
                detail = f"without the increment for that move, {color} would have no time left"
                raise RefusalError("undo_not_allowed", detail)
            self._set_seat(color, replace(seat, time_left=left))
        for color, seat in self.seating.seats.items():
            players = tuple(player for player in seat.players if player.since < kept)
            taken_back_at = seat.taken_back_at and min(seat.taken_back_at, kept)
            self._set_seat(color, replace(seat, players=players, taken_back_at=taken_back_at))
        return kept

    def claim(self, digest: str, color: Color, name: str | None, *, is_new: bool) -> None:
        if not is_new:
            seats.check_is_seated(self.seating, digest)
        seat, version = seats.seat_of(self.seating, color), self.snapshot.version
        state = seats.state_of(seat, is_over=self.snapshot.is_over)
        if state not in ("held", "finished"):
            # A first arrival restarts the wait that `patience` measures. A later one restarts it
            # only once in a turn, or leaving and coming back would be a way to wait for ever.
            is_first = state == "invited" or (state == "free" and not self.seating.former_tokens)
            if is_renewal := not is_first and seat.wait_renewed_at != version:
                self._set_seat(color, replace(seat, wait_renewed_at=version))
            if is_first or is_renewal or self.seating.clocks_run:
                self._charge()
        self._step(color, seats.Claim(digest, name))

    def claim_as(
        self, user: UserId, digest: str, color: Color, name: str | None, *, is_new: bool
    ) -> None:
        """A claim by a login. A new token takes over from the one that the login had."""
        if self.seating.users.get(digest, user) != user:
            raise RefusalError("wrong_token", "this token belongs to another login")
        if is_new and (old := seats.token_of(self.seating, user)):
            self.replace_token(old, digest, user)
        digest = seats.acting_as(self.seating, digest, user)
        # A finished game keeps its names and logins, whatever the site says by now.
        is_over = self.snapshot.is_over
        self.claim(digest, color, None if is_over else name, is_new=is_new)
        if not is_over:
            seating = seats.with_users(self.seating, {**self.seating.users, digest: user})
            self._set(users=seating.users)

    def accept_invitation(self, digest: str) -> None:
        """Claim each seat to which a rematch has invited the token."""
        for color, seat in self.seating.seats.items():
            if seat.is_invited and seat.token == digest:
                self.claim(digest, color, None, is_new=False)

    def free(self, digest: str, color: Color) -> None:
        seats.check_holds(self.seating, digest, color)
        self._step(color, seats.Free())
        self._set(former_tokens=(*self.seating.former_tokens, digest)[-_FORMER_TOKENS_KEPT:])
        self._abort_if_deserted()

    def abort(self, digest: str) -> None:
        seats.held_by(self.seating, digest)
        if self.snapshot.is_over:
            raise RefusalError("game_over", "the game is over")
        if not self.snapshot.can_abort(self.seating):
            raise RefusalError("game_under_way", "everybody has moved, so it is too late to abort")
        self._abort()

    def resign(self, digest: str, color: Color) -> None:
        seats.check_holds(self.seating, digest, color)
        self._concede(color, "resignation")

    def forfeit(self) -> None:
        """Let the mover's flag fall."""
        self._concede(self._game.turn, "forfeit")

    def seat_computer(self, digest: str, color: Color, computer: Seat) -> None:
        if color not in seats.held_by(self.seating, digest):
            wait = self.saved.patience_left(self._uptime) if color == self._game.turn else None
            if wait and self.seating.seats[color].token:
                detail = f"somebody else plays {color}, and has {wait:.1f} s more to move"
                raise RefusalError("seat_taken", detail)
            self._step(color, seats.Replace(computer, is_overdue=wait == 0))
        elif self.saved.terms.hints:
            self._step(color, seats.Withdraw(computer))
            self._abort_if_deserted()
        else:
            # Where hints are off, nobody may pick an engine to win for them.
            self._concede(color, "resignation")

    def end_as(self, record: Game) -> None:
        """Give a new game the concession of the record that it was made from, if there is one."""
        if (how := record.termination) not in ("resignation", "forfeit"):
            return
        if self._game.is_over:
            detail = f"the game was conceded only at the limit of {self.saved.max_plies} plies"
            raise RefusalError("ply_limit", detail)
        self._set(concession=(record.conceded_by or record.winner or record.turn, how))
        if color := record.conceded_by:
            self._set_seat(color, replace(self.seating.seats[color], departure=how))

    def rematch_seats(self, digest: str) -> Mapping[Color, Seat]:
        seats.check_has_held_a_seat(self.seating, digest)
        self.snapshot.check_is_over("a rematch")
        return seats.rotated(self.seating, digest)

    def add_rematch(self, saved: SavedGame, snapshot: Snapshot) -> None:
        seating = seats.with_users(saved.seating, self.seating.users)
        self.rematch = saved._replace(seating=replace(seating, rematch_of=self.saved.id)), snapshot
        self._set(rematch=saved.id)

    def replace_token(self, old: str, new: str, user: UserId | None = None) -> None:
        """Put one hash in place of another, and revoke the old one's code."""
        if seats.token_of(self.seating, user) == new:
            return
        old = seats.acting_as(self.seating, old, user)
        is_taken = seats.has_held_a_seat(self.seating, new)
        if is_taken and not seats.has_held_a_seat(self.seating, old):
            # The request was sent again, because its answer was lost.
            return
        seats.check_has_held_a_seat(self.seating, old)
        if is_taken:
            raise RefusalError("invalid_request", "token: it must be a new one")
        self._drop_code(old)
        self._set(
            seats={
                color: seats.rekeyed(seat, old, new) for color, seat in self.seating.seats.items()
            },
            former_tokens=tuple(new if one == old else one for one in self.seating.former_tokens),
            users={new if one == old else one: owner for one, owner in self.seating.users.items()},
        )

    def hand_over(self, digest: str, token: str) -> str:
        """A new code for the token, which revokes its last one."""
        seats.check_is_seated(self.seating, digest)
        code, expires = new_secret(), int(self._unix_time) + HANDOVER_SECONDS
        handover = Handover(token_hash(code), _masked(token.encode(), code).hex(), expires)
        self._set(handovers={**(self.seating.handovers or {}), digest: handover})
        return code

    def redeem(self, code: str, user: UserId | None) -> str:
        """Use up a code, and return its token."""
        self._drop_dead_codes()
        for digest, handover in (self.seating.handovers or {}).items():
            if handover.code == token_hash(code):
                seats.check_is_seated(self.seating, digest)
                if user is not None and self.seating.users.get(digest, user) != user:
                    raise RefusalError("not_authorized", "this seat belongs to another login")
                self._drop_code(digest)
                return _masked(bytes.fromhex(handover.sealed), code).decode()
        raise RefusalError("wrong_code", "this code is used up, has expired, or is not this game's")

    def _drop_code(self, digest: str) -> None:
        others = {key: one for key, one in (self.seating.handovers or {}).items() if key != digest}
        self._set(handovers=others or None)

    def _drop_dead_codes(self) -> None:
        """A used link stays in a browser's history, so its token must not stay in the database."""
        tokens = [seat.token for seat in self.seating.seats.values()]
        for digest, handover in (self.seating.handovers or {}).items():
            if handover.expires <= self._unix_time or digest not in tokens:
                self._drop_code(digest)

    def _concede(self, color: Color, how: Concession) -> None:
        """Between two players or teams this ends the game. Among more, a computer plays on.

        It does that too for someone who resigns while a partner is still there. With no person
        left to play against, the game is aborted.
        """
        start = self._game.start
        partners = set(start.team(color)) - {color}
        has_partner = how == "resignation" and seats.has_a_person(self.seating, partners)
        is_decided = not has_partner and len(teams_of(start)) <= 2
        plays_on = not is_decided and seats.has_a_person(self.seating, set(start.colors) - {color})
        if color == self._game.turn or not plays_on:
            self._charge()
        self._step(color, seats.Concede(how, plays_on))
        if is_decided:
            self._set(concession=(color, how))
        elif not plays_on:
            self._set(is_aborted=True)

    def _abort_if_deserted(self) -> None:
        if not self.snapshot.is_over and seats.is_deserted(self.seating):
            self._abort()

    def _abort(self) -> None:
        self._charge()
        self._set(is_aborted=True)

    def _charge(self, bonus: float = 0.0) -> None:
        """Take the turn so far off the mover's clock, and begin the wait again."""
        if self.saved.terms.are_timed:
            mover = self._game.turn
            left = self.saved.time_left(mover, mover, self._uptime)
            if self.seating.clocks_run and left is not None:
                self._set_seat(mover, replace(self.seating.seats[mover], time_left=left + bonus))
            self.saved = self.saved._replace(turn_started=self._uptime)

    def _increment(self, seat: Seat, index: int) -> float:
        """What the seat gains for the ply with this index. A computer's move gains nothing."""
        first = max(self.seating.increments_from, seat.taken_back_at or 0)
        clock = self.saved.terms.clock
        return clock[1] if clock and self.seating.clocks_run and index >= first else 0.0

    def _check_version(self, version: int) -> None:
        if version != self.snapshot.version:
            detail = f"the game is at version {self.snapshot.version}, not {version!s:.20}"
            raise RefusalError("stale_version", detail)

    def _step(self, color: Color, event: seats.Event) -> None:
        seat, is_over = seats.seat_of(self.seating, color), self.snapshot.is_over
        after = seats.step(seat, event, color=color, plies=self._plies, is_over=is_over)
        self._set_seat(color, after)

    def _set_seat(self, color: Color, seat: Seat) -> None:
        if seat is not self.seating.seats[color]:
            self._set(seats={**self.seating.seats, color: seat})

    def _set(self, **fields: Any) -> None:
        self.saved = self.saved._replace(seating=replace(self.seating, **fields))
