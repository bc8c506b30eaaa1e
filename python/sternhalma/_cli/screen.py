"""What a terminal game shows: the board, and in words how the game stands."""

from collections.abc import Collection, Iterable, Mapping, Sequence

from rich.console import Console
from rich.text import Text

from sternhalma import board
from sternhalma._cli.seats import Seat
from sternhalma._drawing.diagram import letter, places_text
from sternhalma._drawing.layout import indents, ranking
from sternhalma._drawing.svg import LIGHT, PALETTE
from sternhalma._game import Game, nearest
from sternhalma._native import Move, Position
from sternhalma._text import counted, plain_name, printable
from sternhalma._values import Color, teams_of
from sternhalma._views import finished, path_text

_CELL = 4
_ORDINALS = "first", "second", "third", "fourth", "fifth", "sixth"


class Screen:
    """The terminal's output. It follows changes to `seats`, and announces each place once."""

    def __init__(self, game: Game, seats: Mapping[Color, Seat]) -> None:
        self.console = Console(highlight=False, markup=False, emoji=False, soft_wrap=True)
        self._colored = bool(self.console.color_system) and not self.console.no_color
        self._seats = seats
        self._announced = len(ranking(game.position, game.places))

    def say(self, *parts: str | Text) -> None:
        """Print one line, without any control characters."""
        safe = (printable(part) if isinstance(part, str) else part for part in parts)
        self.console.print(Text.assemble(*safe))

    def who(self, *colors: Color) -> Text:
        """Colours with their players, as in `red (Ada)` or `red and blue (level 3)`."""
        players = [plain_name(str(self._seats[color])) for color in colors]
        if len(set(players)) > 1:
            # A colour without a name after it would seem to share the next one's player.
            pairs = zip(colors, players, strict=True)
            return _listed(self._named([c]).append(f" ({p or 'human'})") for c, p in pairs)
        return Text.assemble(self._named(colors), f" ({players[0]})" if players[0] else "")

    def _named(self, colors: Iterable[Color]) -> Text:
        return _listed(Text.assemble((c, _style(c) if self._colored else "")) for c in colors)

    def draw(self, game: Game, marks: Collection[int] = ()) -> None:
        """Print the board, with `marks` or else the last move."""
        history = game.history
        trail = history[-1].path if history and not marks else ()
        self.console.print()
        self.console.print(_board_text(game.position, self._colored, trail, marks))

    def show(self, game: Game, plies: int = 0) -> None:
        """Print the board, the last `plies`, and the result or what a person has to do."""
        self.draw(game)
        first = len(game.history) - plies
        for position, ply in zip(game.positions[first:], game.history[first:], strict=False):
            if not position.is_auto_pass:
                self.say(self.who(ply.color), f" played {path_text(ply.path)}")
        self._show_places(game)
        self._show_standing(game)
        if game.is_over:
            self.say(self._result(game))
        elif not self._seats[game.turn].agent:
            self.say(self.who(game.turn), _advice(game))

    def _show_places(self, game: Game) -> None:
        places = ranking(game.position, game.places)
        for index in range(self._announced, len(places)):
            self.say(self.who(places[index]), f" takes {_ORDINALS[index]} place.")
        self._announced = len(places)
        if places:
            self.say(places_text(game.position, places))

    def _show_standing(self, game: Game) -> None:
        position = game.position
        teams = teams_of(position)
        if position.rules.teams and not game.is_over:
            self.say("Teams: ", Text("; ").join(self.who(*team) for team in teams), ".")
            if passing := finished(position):
                self.say("Finished, and passing: ", self._named(passing), ".")
        is_scored = game.termination == "adjudication"
        if game.at_limit == "score" and game.max_plies and (is_scored or not game.is_over):
            steps = (
                Text.assemble(self._named(team), f" {sum(map(position.distance, team))}")
                for team in teams
            )
            self.say("Steps to go: ", Text("; ").join(steps), ".")
            if not is_scored:
                rounds = -((len(game.history) - game.max_plies) // len(position.colors))
                leaders = self._named(position.team(nearest(game)))
                self.say(f"{counted(rounds, 'round')} left. Nearest: ", leaders, ".")

    def _result(self, game: Game) -> str | Text:
        if not game.winner:
            nobody_won = "" if game.places else " Nobody has won."
            if game.truncated:
                return f"Truncated at the limit of {game.max_plies} plies.{nobody_won}"
            return f"The game has ended by {game.termination}.{nobody_won}"
        team = game.start.team(game.winner)
        if game.termination == "finished":
            turns = (each for each in game.positions if not (each.places or each.is_auto_pass))
            how = f"in {counted(sum(each.turn in team for each in turns), 'move')}"
        elif game.termination == "adjudication":
            how = f"by adjudication, at the limit of {game.max_plies} plies"
        else:
            how = f"by {game.termination}"
        return Text.assemble(self.who(*team), " win " if len(team) > 1 else " wins ", how, ".")


def _listed(items: Iterable[Text]) -> Text:
    *others, last = items
    return Text.assemble(Text(", ").join(others), " and ", last) if others else last


def _advice(game: Game) -> str:
    if game.is_auto_pass:
        return " has finished. Type pass to let the others play on, or quit."
    if game.legal_moves() == [Move.PASS]:
        return " has no move, and must type pass."
    rules = f" ({game.position.rules})" if str(game.position.rules) else ""
    if len(game.history) >= len(game.start.colors):
        return f" to move{rules}."
    target = board.target(game.turn, game.start.rules)
    tip = max(target, key=lambda hole: board.distance(hole, "i5"))
    example = f"a move such as {game.legal_moves()[0]}"
    return f" to move{rules}, heading for {board.name(tip)}. Type {example}, or help."


def _style(color: Color) -> str:
    """How a colour's pieces and name are shown."""
    return f"bold {'#000000' if color in LIGHT else '#ffffff'} on {PALETTE[color]}"


def _board_text(
    position: Position, colored: bool, trail: Sequence[int] = (), marks: Collection[int] = ()
) -> Text:
    """The board with each hole's name. `trail` is the last path; `marks` are pointed out."""
    rows: dict[str, Text] = {}
    for hole, indent in indents(position, _CELL).items():
        name = board.NAMES[hole]
        row = rows.setdefault(name[0], Text(" " * indent))
        color = position.color_at(hole)
        if colored:
            cell, look = name, _look(position, hole, hole in trail, hole in marks)
        else:
            cell, look = f"({letter(color)})" if color else "**" if hole in marks else name, ""
        row.append(" ").append(cell.rjust(_CELL - 1), look)
    return Text("\n").join(rows.values())


def _look(position: Position, hole: int, in_trail: bool, marked: bool) -> str:
    if color := position.color_at(hole):
        return _style(color) + " underline" * (in_trail or marked)
    if marked:
        return "bold #000000 on #c8c8c8"
    if in_trail:
        return "bold underline"
    claimants = (each for each in position.colors if hole in board.target(each, position.rules))
    return next((PALETTE[each] for each in claimants), "dim")
