"""A seat's secrets: its token, replacing that, and the codes that bring it to another device."""

import hashlib
import secrets
from dataclasses import replace

from sternhalma.server._model import seats
from sternhalma.server._model.saved import Handover, Seat, Seating
from sternhalma.server._model.seats import NotAllowedError

HANDOVER_SECONDS = 300


def new_secret() -> str:
    return secrets.token_urlsafe(32)


def token_hash(token: str) -> str:
    """A token is 256 random bits, so a fast hash without salt is as safe as any."""
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


def replaced(seating: Seating, old: str, new: str) -> Seating:
    """With one hash in place of another, and without the old one's code."""

    def rekeyed(seat: Seat) -> Seat:
        players = (replace(one, token=new) if one.token == old else one for one in seat.players)
        return replace(seat, token=new if seat.token == old else seat.token, players=tuple(players))

    is_taken = seats.has_held_a_seat(seating, new)
    if is_taken and not seats.has_held_a_seat(seating, old):
        # The request was sent again, because its answer was lost.
        return seating
    seats.check_has_held_a_seat(seating, old)
    if is_taken:
        raise NotAllowedError("invalid_request", "token: it must be a new one")
    return replace(
        _without_code(seating, old),
        seats={color: rekeyed(seat) for color, seat in seating.seats.items()},
        former_tokens=tuple(new if one == old else one for one in seating.former_tokens),
    )


def _masked(data: bytes, code: str) -> bytes:
    """Its own inverse. A code is random and masks one token, so its stream is a one-time pad."""
    pad = hashlib.shake_256(code.encode()).digest(len(data))
    return bytes(a ^ b for a, b in zip(data, pad, strict=True))


def _without_code(seating: Seating, digest: str) -> Seating:
    others = {key: one for key, one in (seating.handovers or {}).items() if key != digest}
    return replace(seating, handovers=others or None)


def without_dead_codes(seating: Seating, unix_time: float) -> Seating:
    """A used link stays in a browser's history, so its token must not stay in the database."""
    tokens = [seat.token for seat in seating.seats.values()]
    for digest, handover in (seating.handovers or {}).items():
        if handover.expires <= unix_time or digest not in tokens:
            seating = _without_code(seating, digest)
    return seating


def with_code(seating: Seating, token: str, code: str, unix_time: float) -> Seating:
    """A token has one code at a time."""
    seats.check_is_seated(seating, digest := token_hash(token))
    sealed = _masked(token.encode(), code).hex()
    handover = Handover(token_hash(code), sealed, int(unix_time) + HANDOVER_SECONDS)
    return replace(seating, handovers={**(seating.handovers or {}), digest: handover})


def redeemed(seating: Seating, code: str, unix_time: float) -> tuple[Seating, str]:
    """The seating with the code used up, and its token."""
    for digest, handover in (without_dead_codes(seating, unix_time).handovers or {}).items():
        if handover.code == token_hash(code):
            seats.check_is_seated(seating, digest)
            token = _masked(bytes.fromhex(handover.sealed), code).decode()
            return _without_code(seating, digest), token
    raise NotAllowedError("wrong_code", "this code is used up, has expired, or is not this game's")
