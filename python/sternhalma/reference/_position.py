"""The rules, from coordinates and sets."""

from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Self, TypeVar

from sternhalma._errors import IllegalMoveError, SetupError
from sternhalma._native import Move
from sternhalma._values import Color, HoleLike, MoveLike, Rules
from sternhalma.reference import _text
from sternhalma.reference._board import (
    LINES,
    NEIGHBORS,
    between,
    check_seating,
    foreign,
    holes,
    home,
    steps_to_fill,
    target,
    team,
)
from sternhalma.reference._text import Path

_MAX_DEPTH = 20
_ColorName = TypeVar("_ColorName", bound=str)


@dataclass(frozen=True)
class Position:
    """The pieces, the colour to move, the rules and, under `play_on`, the places taken.

    Make one with `start`, `from_fen` or `from_pieces`.

    >>> Position.start().perft(2)
    196
    """

    _board: Mapping[int, Color]
    turn: Color
    rules: Rules
    _placed: tuple[Color, ...] = ()

    # The rules

    @cached_property
    def places(self) -> tuple[Color, ...]:
        """The colours that have finished, in order. Without `play_on`, the winner alone."""
        return self._placed if self.rules.play_on else self._finishers()[:1]

    @cached_property
    def winner(self) -> Color | None:
        """The first place, once the game is over. Under `play_on` that takes every place."""
        needed = len(self.colors) if self.rules.play_on else 1
        return self.places[0] if len(self.places) == needed else None

    @property
    def is_auto_pass(self) -> bool:
        """Whether the mover can only pass, since it has its place or waits for its partners."""
        is_waiting = self.rules.teams is not None and self._has_arrived(self.turn)
        return self.winner is None and (is_waiting or self.turn in self.places)

    def team(self, color: Color | str) -> tuple[Color, ...]:
        """A colour and its partners, in turn order from red. Without teams, the colour alone."""
        return team(self._seated(color), self.rules)

    def distance(self, color: Color | str) -> int:
        """The steps that a colour still needs on an empty board."""
        return steps_to_fill(self.pieces(color), target(self._seated(color), self.rules))

    def scored_places(self) -> tuple[Color, ...]:
        """The `places` of a game that is scored in this position. The first is its winner."""
        if self.winner is not None:
            return self.places
        steps = {color: self.distance(color) for color in self.colors}
        unplaced = [color for color in self._turn_order(0) if color not in self.places]
        # The sort is stable, so a tie goes to the colour that would move sooner.
        unplaced.sort(key=lambda color: sum(steps[member] for member in self.team(color)))
        return (*self.places, *unplaced) if self.rules.play_on else (unplaced[0],)

    def _seated(self, color: Color | str) -> Color:
        if Color(color) not in self.colors:
            raise SetupError(f"{Color(color)} is not in this game")
        return Color(color)

    def _turn_order(self, back: int) -> tuple[Color, ...]:
        """The colours in turn order, from `back` turns before the mover."""
        first = self.colors.index(self.turn) - back
        return self.colors[first:] + self.colors[:first]

    def _finishers(self) -> tuple[Color, ...]:
        """The colours whose whole team qualifies, from the one before the mover on."""
        return tuple(c for c in self._turn_order(1) if all(map(self._qualifies, self.team(c))))

    def _has_arrived(self, color: Color) -> bool:
        return set(self.pieces(color)) <= target(color, self.rules)

    def _qualifies(self, color: Color) -> bool:
        if self.rules.anti_block:
            owners = {self._board.get(hole) for hole in target(color, self.rules)}
            if None not in owners and owners.intersection(self.team(color)) == {color}:
                return True
        return self._has_arrived(color)

    def _with_places_awarded(self) -> Self:
        """Under `play_on`, each new finisher takes the next place, and a last colour the last."""
        if not self.rules.play_on:
            return self
        placed = self._placed + tuple(c for c in self._finishers() if c not in self._placed)
        left = tuple(color for color in self.colors if color not in placed)
        return replace(self, _placed=placed + left if placed and len(left) == 1 else placed)

    @cached_property
    def _holes(self) -> frozenset[int]:
        return holes(self.rules)

    def _breaks_lock(self, start: int, end: int) -> bool:
        if not self.rules.target_lock:
            return False
        goal = target(self.turn, self.rules)
        return start in goal and end not in goal

    def _is_foreign_stop(self, hole: int) -> bool:
        return self.rules.no_foreign_stops and hole in foreign(self.turn, self.rules)

    def _is_unfinished(self, chain: Path) -> bool:
        return self.rules.finish_chains and bool(self._landings(chain))

    def _is_taken(self, hole: int, origin: int) -> bool:
        """Whether `hole` holds a piece once the moving one has left `origin`."""
        return hole in self._board and hole != origin

    def _steps(self, origin: int) -> list[Path]:
        return [
            (origin, hole)
            for hole in NEIGHBORS[origin] & self._holes
            if hole not in self._board
            and not self._breaks_lock(origin, hole)
            and not self._is_foreign_stop(hole)
        ]

    def _landings(self, chain: Path) -> list[int]:
        """The holes that one more jump could add to `chain`, in rising order."""
        origin, here = chain[0], chain[-1]
        landings = []
        for line in LINES[here]:
            for gap, support in enumerate(line if self.rules.long_jumps else line[:1]):
                if self._is_taken(support, origin):
                    # As many empty holes behind the support as before it, then the landing.
                    behind = line[gap + 1 : 2 * gap + 2]
                    if len(behind) > gap and not any(self._is_taken(h, origin) for h in behind):
                        landings.append(behind[-1])
                    break
        return sorted(
            h
            for h in landings
            if h in self._holes and h not in chain and not self._breaks_lock(here, h)
        )

    def _chains(self, chain: Path) -> Iterator[Path]:
        """Every legal chain that continues `chain`, depth first."""
        for landing in self._landings(chain):
            longer = (*chain, landing)
            if not self._is_foreign_stop(landing) and not self._is_unfinished(longer):
                yield longer
            yield from self._chains(longer)

    def _shortest_chains(self, origin: int) -> Iterator[Path]:
        """The best chain to each hole, breadth first. Listing all chains could take millions."""
        queue: deque[Path] = deque([(origin,)])
        reached = set()
        while queue:
            chain = queue.popleft()
            for landing in self._landings(chain):
                if landing not in reached:
                    reached.add(landing)
                    queue.append((*chain, landing))
                    if not self._is_foreign_stop(landing):
                        yield (*chain, landing)

    def _routes_from(self, origin: int) -> dict[int, Path]:
        """The canonical path to each destination: the fewest jumps, then the lowest holes."""
        # Only under finish_chains does the right to stop depend on the way there.
        finish = self.rules.finish_chains
        chains = self._chains((origin,)) if finish else self._shortest_chains(origin)
        routes = {step[-1]: step for step in self._steps(origin)}
        for chain in chains:
            best = routes.setdefault(chain[-1], chain)
            if (len(chain), chain) < (len(best), best):
                routes[chain[-1]] = chain
        return routes

    @cached_property
    def _movable(self) -> tuple[int, ...]:
        is_playing = self.winner is None and not self.is_auto_pass
        return self.pieces(self.turn) if is_playing else ()

    @cached_property
    def _routes(self) -> dict[int, dict[int, Path]]:
        return {origin: self._routes_from(origin) for origin in self._movable}

    def legal_moves(self) -> list[Move]:
        """The moves, sorted: `[Move.PASS]` for a blocked or finished colour, none at the end."""
        if self.winner is not None:
            return []
        moves = [Move(hole, end) for hole, ends in self._routes.items() for end in sorted(ends)]
        return moves or [Move.PASS]

    def _after(self, move: Move) -> Self:
        board = dict(self._board)
        if move.origin is not None and move.destination is not None:
            board[move.destination] = board.pop(move.origin)
        turn = self.colors[(self.colors.index(self.turn) + 1) % len(self.colors)]
        return type(self)(board, turn, self.rules, self._placed)._with_places_awarded()

    # Why a move is refused

    def _check(self, path: Path) -> None:
        """Raise the first reason that makes `path` illegal, if there is one."""
        if self.winner is not None:
            raise _text.refusal(path, "game_over")
        if not path:
            if self.legal_moves() != [Move.PASS]:
                raise _text.refusal(path, "pass_not_forced")
            return
        if path[0] not in self._board:
            raise _text.refusal(path, "no_piece")
        if path[0] not in self._movable:
            raise _text.refusal(path, "not_your_piece")
        if len(path) == 2 and path[1] in self._routes[path[0]]:
            return
        for segment, (start, end) in enumerate(pairwise(path)):
            reason = (
                ("off_board" if end not in self._holes else None)
                or ("revisit" if end in path[: segment + 1] else None)
                or ("occupied" if end in self._board else None)
                or self._hop_fault(start, end, origin=path[0], alone=len(path) == 2)
                or ("target_lock" if self._breaks_lock(start, end) else None)
            )
            if reason:
                raise _text.refusal(path, reason, segment)
        if self._is_foreign_stop(path[-1]):
            raise _text.refusal(path, "no_foreign_stops")
        if self._is_unfinished(path):
            raise _text.refusal(path, "finish_chains")

    def _hop_fault(self, start: int, end: int, *, origin: int, alone: bool) -> str | None:
        """Why a segment is neither a jump nor, as a move's only segment, a step."""
        crossed = between(start, end)
        if crossed == ():
            return None if alone else "step_in_chain"
        if not crossed or len(crossed) % 2 == 0 or (len(crossed) > 1 and not self.rules.long_jumps):
            return "unreachable" if alone else "not_a_jump"
        taken = [hole for hole in crossed if self._is_taken(hole, origin)]
        if crossed[len(crossed) // 2] not in taken:
            return "no_support"
        return "obstructed" if len(taken) > 1 else None

    # Setting up

    @classmethod
    def start(cls, players: int = 2, rules: Rules | str | None = None) -> Self:
        """The start position for 2, 3, 4 or 6 players."""
        colors, rules = _text.read_seating(players), _text.read_rules(rules)
        check_seating(colors, rules)
        return cls.from_pieces({color: home(color, rules) for color in colors}, rules=rules)

    @classmethod
    def from_fen(cls, text: str) -> Self:
        """The position that a FEN describes."""
        pieces, turn, rules, places = _text.read_fen(text)
        return cls.from_pieces(pieces, turn, rules, places=places)

    @classmethod
    def from_pieces(
        cls,
        pieces: Mapping[_ColorName, Iterable[HoleLike]],
        turn: Color | str | None = None,
        rules: Rules | str | None = None,
        *,
        places: Sequence[Color | str] | None = None,
    ) -> Self:
        """One to six colours, each with at most a camp's pieces. By default the first moves.

        `places` lists the colours that are already placed under `play_on`, wherever they stand.
        """
        board, rules = _text.read_pieces(pieces), _text.read_rules(rules)
        owners = list(board.values())
        colors = [color for color in Color if color in owners]
        if not colors:
            raise SetupError("a position needs at least one piece")
        check_seating(colors, rules)
        if strays := board.keys() - holes(rules):
            raise SetupError(f"{_text.NAMES[min(strays)]} is not a hole of {rules.board}")
        for color in colors:
            if (count := owners.count(color)) > rules.camp:
                raise SetupError(f"{color} has {count} pieces; the limit is {rules.camp}")
        mover = colors[0] if turn is None else Color(turn)
        if mover not in colors:
            raise SetupError(f"{mover} is to move but has no piece")
        placed = _text.read_places(places)
        if placed and not rules.play_on:
            raise SetupError("places are taken only under play_on")
        for color in placed:
            if color not in colors:
                raise SetupError(f"{color} is placed but has no piece")
            if placed.count(color) > 1:
                raise SetupError(f"{color} is placed twice")
        return cls(board, mover, rules, placed)._with_places_awarded()

    # Queries

    @cached_property
    def colors(self) -> tuple[Color, ...]:
        """The colours on the board, in turn order."""
        present = set(self._board.values())
        return tuple(color for color in Color if color in present)

    def pieces(self, color: Color | str) -> tuple[int, ...]:
        """The holes of a colour's pieces, sorted."""
        color = Color(color)
        return tuple(sorted(hole for hole, owner in self._board.items() if owner is color))

    def color_at(self, hole: HoleLike) -> Color | None:
        """The colour of the piece on a hole, or `None`."""
        return self._board.get(_text.read_hole(hole))

    def count_moves(self) -> int:
        """The number of legal moves."""
        return len(self.legal_moves())

    def destinations(self, origin: HoleLike) -> tuple[int, ...]:
        """The holes that the mover's piece on `origin` can move to, sorted."""
        return tuple(sorted(self._routes.get(_text.read_hole(origin), ())))

    def jump_chains(self, origin: HoleLike) -> Iterator[Path]:
        """Every legal chain of the mover's piece on `origin`, lazily and in sorted order."""
        hole = _text.read_hole(origin)
        return self._chains((hole,)) if hole in self._movable else iter(())

    def is_legal(self, move: MoveLike) -> bool:
        """Whether `play` would accept the move. A malformed one raises `NotationError`."""
        try:
            self._check(_text.read_move(move))
        except IllegalMoveError:
            return False
        return True

    def path(self, move: MoveLike) -> Path:
        """The canonical path of a legal move. The pass has `()`."""
        path = _text.read_move(move)
        self._check(path)
        return self._routes[path[0]][path[-1]] if path else ()

    def play(self, move: MoveLike) -> Self:
        """The position after a legal move: a `Move`, text, or a sequence of holes."""
        path = _text.read_move(move)
        self._check(path)
        return self._after(Move(path[0], path[-1]) if path else Move.PASS)

    def perft(self, depth: int, threads: int | None = None, hash_mb: int = 0) -> int:
        """The number of sequences of `depth` moves. `threads` and `hash_mb` have no effect."""
        depth = _text.read_count("depth", depth, 0, _MAX_DEPTH)
        if depth <= 1:
            return self.count_moves() if depth else 1
        return sum(self.divide(depth).values())

    def divide(self, depth: int, threads: int | None = None, hash_mb: int = 0) -> dict[Move, int]:
        """`perft(depth)`, split by first move."""
        depth = _text.read_count("depth", depth, 1, _MAX_DEPTH)
        return {move: self._after(move).perft(depth - 1) for move in self.legal_moves()}

    def fen(self) -> str:
        """The position as one line of text."""
        return _text.write_fen(self._board, self.turn, self.rules, self._placed)

    def __hash__(self) -> int:
        return hash(self.fen())

    def __reduce__(self) -> tuple[object, ...]:
        return type(self).from_fen, (self.fen(),)

    def __repr__(self) -> str:
        return f"reference.Position.from_fen({self.fen()!r})"

    def __str__(self) -> str:
        return _text.write_diagram(self._board, self._holes)
