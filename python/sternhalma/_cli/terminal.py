"""The turns of a terminal game, and the commands that a person can type."""

import contextlib
import itertools
import os
import random
import shlex
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import sternhalma as sh
from sternhalma import board
from sternhalma._cli.screen import Screen
from sternhalma._cli.seats import Seat
from sternhalma._errors import NotationError, SetupError, SternhalmaError
from sternhalma._game import Game, replayed
from sternhalma._native import DEFAULT_LEVEL, Move, Position, brief
from sternhalma._search.engine import choose_move
from sternhalma._values import Color
from sternhalma._views import legal_paths, path_text

_HINT_NODES = 300_000
_WATCHING_PAUSE = 0.25
# Computers may never finish, so people who have all finished or resigned get the prompt back.
_MAX_UNASKED_PLIES = 1000
_HELP = """\
c2-e8         move by any legal route; c2 e8 and the exact path q1-o3-m7 work too
c2            show where that piece can go
moves         list every legal move
hint          ask the engine for a move
undo, redo    go back or forward to a person's turn
save [FILE]   save the game; save! FILE replaces another file
board         show the board and its FEN
history       list the moves so far
resign        give up; if others can play on, a computer takes your seat
quit          leave"""


class _Resignation(NamedTuple):
    """The plies after which a computer took over, and the seats and tags until then."""

    plies: int
    seats: dict[Color, Seat]
    tags: dict[str, str]


class TerminalGame:
    """A game, its players and the terminal. With `out`, each change is saved there."""

    def __init__(
        self, game: Game, seats: dict[Color, Seat], seed: int | None, out: Path | None
    ) -> None:
        self._game, self._seats, self._out = game, seats, out
        self._screen = Screen(game, seats)
        self._console, self._say = self._screen.console, self._screen.say
        self._seeds = random.Random(seed)
        self._has_people = any(not seat.agent for seat in seats.values())
        self._resignations: list[_Resignation] = []
        self._own_files = [out] if out else []
        self._saved = game.copy()
        self._warned = self._leaving = False

    def run(self) -> None:
        """Play until the game ends, a person quits, or the input does."""
        if self._out:
            self._write(self._out)
        try:
            self._advance()
            while self._has_people and not self._leaving:
                line = self._ask()
                if line is None:
                    break
                try:
                    self._handle(line)
                except SternhalmaError as error:
                    if callable(self._seats[self._game.turn].agent) and not self._game.is_over:
                        raise  # The agent failed, and its turn is not a person's to take.
                    self._say(str(error))
        finally:
            if self._is_unsaved():
                self._say(f"To play on: sternhalma play {_options_to_go_on(self._game)}")

    def _ask(self) -> str | None:
        prompt = "game over> " if self._game.is_over else f"{self._game.turn}> "
        try:
            return input(prompt)
        except EOFError:
            print()
            return None
        except KeyboardInterrupt:
            print()
            raise

    def _handle(self, line: str) -> None:
        commands: dict[str, Callable[[], None]] = {
            "": lambda: None,
            "?": lambda: self._console.print(_HELP),
            "help": lambda: self._console.print(_HELP),
            "moves": self._moves,
            "hint": self._hint,
            "undo": self._undo,
            "redo": self._redo,
            "board": self._board,
            "history": self._history,
            "resign": self._resign,
            "quit": self._quit,
            "exit": self._quit,
        }
        line = line.strip().removeprefix("\ufeff")
        word, _, rest = line.partition(" ")
        if line.lower() not in ("quit", "exit"):
            self._warned = False
        if word.lower() in ("save", "save!"):
            self._save(rest.strip().strip("\"'"), replace=word.endswith("!"))
        elif line.lower() in commands:
            commands[line.lower()]()
        elif line.lower() in board.NAMES:
            self._destinations(board.number(line))
        elif line.lower() == "pass" or any(map(str.isdigit, line)):
            words = line.split()
            self._game.play("-".join(words) if all(map(str.isalnum, words)) else line)
            self._advance()
        else:
            raise NotationError(f"{brief(line)} is neither a move nor a command; help lists them")

    def _advance(self, redone: int = 0) -> None:
        """Let computers move and finished colours pass, and show the position where they stop."""
        game, plies = self._game, redone
        watched = self._console.is_terminal and not self._has_people
        abandoned = self._resignations and all(seat.agent for seat in self._seats.values())
        self._autosave()
        while not game.is_over and not self._needs_person(game.position):
            if abandoned and plies >= _MAX_UNASKED_PLIES:
                break
            agent = self._seats[game.turn].agent
            if agent and not game.is_auto_pass:
                move = choose_move(agent, game, self._seeds.getrandbits(64))
            elif agent or plies < _MAX_UNASKED_PLIES:
                move = Move.PASS
            else:
                break
            game.play(move)
            plies += 1
            self._autosave()
            if watched and not game.is_over:
                self._console.clear()
                self._show(min(plies, len(self._seats)))
                time.sleep(_WATCHING_PAUSE)
        if watched:
            self._console.clear()
        self._show(min(plies, len(self._seats)) if watched else plies)

    def _needs_person(self, position: Position) -> bool:
        return not self._seats[position.turn].agent and not position.is_auto_pass

    def _show(self, plies: int = 0) -> None:
        game = self._game
        self._screen.show(game, plies)
        if game.is_over and self._has_people:
            self._say("Type save, undo or quit.")
        elif not game.is_over and self._seats[game.turn].agent and self._resignations:
            self._say("The computers have not finished. Type save, undo or quit.")

    def _check_not_over(self) -> None:
        if self._game.is_over:
            raise SetupError("The game is over; undo, save or quit.")

    def _board(self) -> None:
        self._show()
        self._say(self._game.position.fen())

    def _moves(self) -> None:
        self._check_not_over()
        for _, paths in itertools.groupby(legal_paths(self._game.position), lambda path: path[:1]):
            self._say(" ".join(map(path_text, paths)))

    def _destinations(self, hole: int) -> None:
        self._check_not_over()
        position, name = self._game.position, board.name(hole)
        if position.color_at(hole) != position.turn:
            raise SetupError(f"{position.turn} has no piece on {name}")
        if not (holes := position.destinations(hole)):
            raise SetupError(f"{name} cannot move")
        self._screen.draw(self._game, holes)
        self._say(f"{name} can go to {', '.join(map(board.name, holes))}")

    def _hint(self) -> None:
        self._check_not_over()
        path = self._game.position.path(sh.Engine().search(self._game, nodes=_HINT_NODES).move)
        self._screen.draw(self._game, path)
        self._say(f"Hint: {path_text(path)}")

    def _history(self) -> None:
        history, size = self._game.history, len(self._seats)
        for first in range(0, len(history), size):
            moves = " ".join(path_text(ply.path) for ply in history[first : first + size])
            self._say(f"{first // size + 1}. {moves}")
        if not history:
            self._say("No move has been played.")

    def _undo(self) -> None:
        game = self._game
        if game.termination in ("resignation", "forfeit"):
            self._game = replayed(game, max_plies=game.max_plies, at_limit=game.at_limit)
        elif self._resigned_last():
            plies, seats, game.tags = self._resignations.pop()
            for _ in game.history[plies:]:
                game.undo()
            self._seats.update(seats)
        elif any(map(self._needs_person, game.positions[:-1])):
            game.undo()
            while not self._needs_person(game.position):
                game.undo()
        else:
            raise SetupError("There is no move of yours to undo.")
        self._advance()

    def _resigned_last(self) -> bool:
        """Whether a person has resigned a seat, and no person has moved since."""
        if not self._resignations:
            return False
        since = self._game.positions[self._resignations[-1].plies : -1]
        return not any(map(self._needs_person, since))

    def _redo(self) -> None:
        game, plies = self._game, 0
        try:
            game.redo()
        except IndexError:
            raise SetupError("There is no move to redo.") from None
        with contextlib.suppress(IndexError):
            while not self._needs_person(game.position):
                game.redo()
                plies += 1
        self._advance(plies)

    def _resign(self) -> None:
        """A person gives up all their colours of the mover's team. Equal seats are one person's."""
        self._check_not_over()
        game, seats, agent = self._game, self._seats, f"search:level={DEFAULT_LEVEL}"
        team = game.start.team(game.turn)
        people = [color for color in team if not seats[color].agent]
        own = [color for color in people if seats[color] == seats[game.turn]]
        if len(seats) <= 2 * len(team) and own == people:
            game.concede(game.turn)
        elif not own:
            raise SetupError("You have no seat left; undo, save or quit.")
        else:
            verb, what = ("resign", "seats") if len(own) > 1 else ("resigns", "seat")
            self._say(
                self._screen.who(*own), f" {verb}, and level {DEFAULT_LEVEL} takes the {what}."
            )
            self._resignations.append(
                _Resignation(len(game.history), seats.copy(), game.tags.copy())
            )
            for color in own:
                seats[color] = Seat(agent)
                game.tags[f"{color.title()}Seat"] = agent
        self._advance()

    def _is_unsaved(self) -> bool:
        return self._game != self._saved and not self._game.is_over

    def _quit(self) -> None:
        if self._is_unsaved() and self._console.is_terminal and not self._warned:
            self._warned = True
            self._say("The game is not saved. Type save, or quit again.")
        else:
            self._leaving = True

    def _save(self, name: str, *, replace: bool) -> None:
        if name:
            path = Path(os.path.expanduser(name))  # noqa: PTH111
            path = path if path.suffix else path.parent / f"{path.name}.ccn"
        elif self._own_files:
            path = self._own_files[-1]
        else:
            candidates = (Path(f"game-{number}.ccn") for number in itertools.count(1))
            path = next(candidate for candidate in candidates if not candidate.exists())
        try:
            if path not in self._own_files and not replace and path.exists():
                raise SetupError(f"{path} exists; save! {name} replaces it")
            self._write(path)
        except (OSError, ValueError) as error:
            raise SetupError(f"Not saved: {error}") from None
        self._own_files.append(path)
        self._say(f"Saved. To play on: sternhalma play --load {shlex.quote(str(path))}")

    def _autosave(self) -> None:
        if self._out and self._game != self._saved:
            try:
                self._write(self._out)
            except OSError as error:
                self._say(f"Not saved to {self._out}: {error.strerror or error}")

    def _write(self, path: Path) -> None:
        sh.records.write(path, [self._game])
        self._saved = self._game.copy()


def _options_to_go_on(game: Game) -> str:
    """A FEN does not hold the limit, which decides a scored game."""
    options = f'--fen "{game.position.fen()}"'
    if game.at_limit == "score" and game.max_plies:
        options += f" --max-plies {game.max_plies - len(game.history)} --at-limit score"
    return options
