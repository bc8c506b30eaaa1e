"""The passes of placed colours, which a record of a `play_on` game may leave out."""

from collections.abc import Sequence

from sternhalma._errors import SternhalmaError
from sternhalma._native import Move, Position
from sternhalma.records._lines import Poll


def ply_indexes(start: Position, moves: Sequence[str], poll: Poll) -> list[int]:
    """The index of the ply that each move stands for, and last that of a move to come.

    The plies between them are passes. An illegal move is left for the replay to report.
    """
    position, indexes, ply = start, [], 0
    for index in range(len(moves) + 1):
        poll()
        while _omits_pass(position, moves[index : index + len(start.colors)]):
            position, ply = position.play(Move.PASS), ply + 1
        indexes.append(ply)
        if index < len(moves):
            try:
                position, ply = position.play(moves[index]), ply + 1
            except SternhalmaError:
                return indexes + list(range(ply + 1, ply + 1 + len(moves) - index))
    return indexes


def _omits_pass(position: Position, ahead: Sequence[str]) -> bool:
    """Whether a placed colour is to move, and its pass is not the first of the moves `ahead`."""
    if position.winner or position.turn not in position.places:
        return False
    written = next((count for count, text in enumerate(ahead) if not _is_pass(text)), None)
    if written is None:
        return not ahead
    # A colour that is blocked has its pass written in any case.
    blocked = 0
    while blocked < written and position.is_legal(Move.PASS):
        blocked += position.turn not in position.places
        position = position.play(Move.PASS)
    return blocked == written


def _is_pass(text: str) -> bool:
    return text.strip().lower() == "pass"
