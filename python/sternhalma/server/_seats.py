"""Who sits where in a game, and what a token may do."""

import hashlib
import hmac
from dataclasses import dataclass

from sternhalma._base import Color
from sternhalma.server._models import Seat
from sternhalma.server._problems import RefusalError


def token_hash(token: str) -> bytes:
    """A token is 256 random bits, so a fast hash without salt is as safe as any."""
    return hashlib.sha256(token.encode()).digest()


@dataclass
class Seats:
    """The colours of a game, the levels of its computers and the hashes of its people's tokens."""

    colors: tuple[Color, ...]
    computers: dict[Color, int]
    token_hashes: dict[Color, bytes]

    @property
    def for_people(self) -> list[Color]:
        """The seats that people hold or may claim."""
        return [color for color in self.colors if color not in self.computers]

    def held_by(self, token: str) -> list[Color]:
        """The token's colours in turn order. A token with none is refused."""
        digest, hashes = token_hash(token), self.token_hashes
        held = [
            color for color in self.colors if hmac.compare_digest(hashes.get(color, b""), digest)
        ]
        if not held:
            raise RefusalError(403, "wrong_token", "this token holds no seat in this game")
        return held

    def check_free(self, color: Color) -> None:
        if color not in self.colors:
            detail = f"{color} is not in this game; its seats are {', '.join(self.colors)}"
            raise RefusalError(404, "no_such_seat", detail)
        if color in self.computers or color in self.token_hashes:
            holder = "a computer" if color in self.computers else "somebody else"
            raise RefusalError(409, "seat_taken", f"{holder} plays {color}")

    def json(self, color: Color) -> Seat:
        if color in self.computers:
            return {"kind": "computer", "level": self.computers[color]}
        return {"kind": "human" if color in self.token_hashes else "free", "level": None}
