"""The comment on a move in a match's record, such as `+0.29/6 0.1003s`."""

import re
from collections.abc import Iterator

from sternhalma.ugi._client import Client

_SCORE = re.compile(r" score (cp|mate) ([+-]?[0-9]{1,18}) ")
_DEPTH = re.compile(r" depth ([0-9]{1,18}) ")
_BOUND_OR_LATER_LINE = re.compile(r" (?:lowerbound |upperbound |multipv (?!1 ))")
_SECONDS = re.compile(r"(?:\S+ )?([0-9]{1,9}\.[0-9]+)s")


class ScoringClient(Client):
    """A client that notes the score and depth which the engine gave for its last move."""

    score = ""

    def _ask(self, line: str, reply: str, seconds: float) -> Iterator[list[str]]:
        self.score = ""
        for words in super()._ask(line, reply, seconds):
            if words[0] == "info":
                self.score = score_in(words) or self.score
            yield words


def score_in(info: list[str]) -> str:
    """The exact score and depth of an `info` line about the best move, or nothing."""
    line = f"{' '.join(info)} ".partition("string ")[0]
    if not (score := _SCORE.search(line)) or _BOUND_OR_LATER_LINE.search(line):
        return ""
    value = int(score[2])
    text = (
        f"{value / 100:+.2f}" if score[1] == "cp" else f"{'+' if value > 0 else '-'}M{abs(value)}"
    )
    return f"{text}/{depth[1]}" if (depth := _DEPTH.search(line)) else text


def move_comment(score: str, seconds: float) -> str:
    """The comment on a move. Only an engine has a score."""
    return f"{score} {seconds:.4f}s".lstrip()


def seconds_in(comment: str) -> float | None:
    """The time in a move's comment."""
    return float(found[1]) if (found := _SECONDS.fullmatch(comment)) else None
