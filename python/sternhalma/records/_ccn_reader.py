"""Reading `.ccn`: from the draft of each game to the game, or its first problem."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import groupby
from typing import cast

from sternhalma._errors import RecordError, SternhalmaError
from sternhalma._game import Game
from sternhalma._native import Position
from sternhalma.records._ccn_as_written import draft_as_written
from sternhalma.records._ccn_draft import CcnDraft, Place
from sternhalma.records._ccn_scanner import Scanner
from sternhalma.records._checks import (
    CHESS_RESULT,
    FaultError,
    Poll,
    check_version,
    chess_result_reason,
    play_legal,
    replay,
    settle,
    start_of,
)
from sternhalma.records._lines import Line


def read_ccn(lines: Iterable[Line], poll: Poll, keeps_titles: bool) -> Iterator[Game | RecordError]:
    """Each game, or in its place its first problem."""
    texts = Scanner(lines, keeps_titles).scan(partial(_game_as_written, poll))
    for number, text in enumerate(texts, 1):
        try:
            outcome: Game | RecordError = text if isinstance(text, Game) else _game(text, poll)
        except FaultError as fault:
            line, offset = cast(Place, fault.place)
            outcome = RecordError(fault.reason, number, line, offset + 1)
            outcome.__cause__ = fault.__cause__
        yield outcome


def _game_as_written(poll: Poll, lines: Iterator[Line]) -> Game | None:
    """The game, if it is as we write it and has no problem."""
    if not (text := draft_as_written(lines)):
        return None
    try:
        game = _game(text, poll)
    except FaultError:
        return None
    # Passes that are left out change what the move numbers should be.
    return None if text.plies and len(game.history) > len(text.moves) else game


def _game(text: CcnDraft, poll: Poll) -> Game:
    if version := text.facts.get("Format"):
        check_version(*version)
    start = start_of(text)
    try:
        game = replay(text, start, poll)
    except FaultError as fault:
        # A wrong number before an illegal move tells more: a round is lost, or a game begins.
        place = cast(Place, fault.place)
        _check_numbers(text, len(start.colors), before=place)
        if not version and (line := _line_like_a_start(text, start, place, poll)):
            fault.reason += f"; if a new game begins on line {line}, games need * between them"
        raise
    _check_numbers(text, len(start.colors), before=None)
    if text.fault:
        raise text.fault
    if version and not text.closing:
        # Even a game that is over may have been cut inside its last chain, or before a comment.
        reason = (
            "the game stops without a result: the file is cut off, "
            f"or a closing {game.winner or '*'} is missing"
        )
        raise FaultError(reason, text.end)
    if not (text.closing or text.moves or {"Players", "FEN", "Result"}.intersection(text.facts)):
        raise FaultError("no moves follow; a game without any ends with *", text.end)
    if not text.closing and text.moves:
        _check_open_end(text, start, poll)
    settle(game, text, text.closing)
    return game


def _check_open_end(text: CcnDraft, start: Position, poll: Poll) -> None:
    """Refuse moves that no result closes, if their end can be read in two ways."""
    moves = text.moves
    if CHESS_RESULT.fullmatch(moves[-1]):
        reason = f"{chess_result_reason(moves[-1])}; if it is a move, put the result after it"
        raise FaultError(reason, text.place_of_move(len(moves) - 1))
    gap = max((gap for gap in text.gaps if gap < len(moves)), default=0)
    if not gap or text.numbers or "Result" in text.facts:
        return
    if not play_legal(Game(start=start), moves[gap:], {}, poll):
        reason = "these moves could go on with the game or begin a new one; end each game with *"
        raise FaultError(reason, text.place_of_move(gap))


def _check_numbers(text: CcnDraft, players: int, before: Place | None) -> None:
    """Numbers count rounds, or plies. After a FEN they may go on from an earlier game."""
    first, first_index, first_ply, lead = 1, 0, 0, 0
    for count, (word, index) in enumerate(text.numbers):
        number = int(word[:-1])
        ply = text.plies[index] if text.plies else index
        if not count and "FEN" in text.facts:
            # The first number may stand anywhere in its round.
            first, first_index, first_ply, lead = number, index, ply, players - 1
        step, plies = number - first, ply - first_ply
        if step not in (plies // players, (plies + lead) // players, plies, index - first_index):
            place = text.place_of_number(count)
            if before and place > before:
                return
            cause = "end each game with * or its winner" if number == 1 else "is a move missing?"
            raise FaultError(f"move number {number} stands before ply {ply + 1}; {cause}", place)


def _line_like_a_start(text: CcnDraft, start: Position, before: Place, poll: Poll) -> int | None:
    """The first later line that opens as a game would."""
    later = (run for run in text.runs if text.runs[0][1][0] < run[1][0] <= before[0])
    for line, runs in groupby(later, key=lambda run: run[1][0]):
        words = (word for words, _ in runs for word in words if word != "1.")
        poll()
        with suppress(SternhalmaError):
            start.play(next(words, ""))
            return int(line)
    return None
