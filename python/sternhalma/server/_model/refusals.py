"""Why a request is turned down. The HTTP layer gives each reason its status."""

from sternhalma._errors import IllegalMoveError, NotationError, SternhalmaError


class RefusalError(Exception):
    """A request that is turned down, with a fixed `reason` for programs."""

    def __init__(
        self, reason: str, detail: str, segment: int | None = None, retry_after: int | None = None
    ) -> None:
        super().__init__(detail)
        self.reason, self.segment, self.retry_after = reason, segment, retry_after


def no_such_game() -> RefusalError:
    return RefusalError("no_such_game", "there is no game with this id")


def library_refusal(error: SternhalmaError, place: str = "") -> RefusalError:
    """The library's error as a refusal. `place` says where in the request the fault is."""
    detail = f"{place}: {error}" if place else str(error)
    if isinstance(error, IllegalMoveError):
        return RefusalError(error.reason, detail, error.segment)
    reason = "invalid_notation" if isinstance(error, NotationError) else "invalid_setup"
    return RefusalError(reason, detail)
