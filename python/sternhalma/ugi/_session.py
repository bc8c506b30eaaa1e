"""Our engine's side of the protocol."""

import io
import secrets
import threading
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from functools import partial
from typing import IO, NamedTuple

from sternhalma._agents import Agent, agent_name, seated_agents
from sternhalma._arguments import ply_limit, start_position
from sternhalma._errors import NotationError, SetupError, SternhalmaError, is_from_user_code
from sternhalma._game import Game, replayed
from sternhalma._jobs import result_of
from sternhalma._native import MAX_DEPTH, VERSION, Move, Position, brief
from sternhalma._search.engine import Engine, SearchResult, choose_move
from sternhalma._values import AtLimit, Color, Rules
from sternhalma.ugi._options import Options
from sternhalma.ugi._protocol import MAX_LINE_LENGTH, MAX_SECONDS, Go, integer, read_lines

_BARE_COMMANDS = ("ugi", "isready", "uginewgame", "stop", "quit")
_COMMANDS = (*_BARE_COMMANDS, "position", "go", "query", "setoption")
_MOVES_IN_A_GAME = 40
_MIN_MOVES_LEFT = 12
_OVERHEAD_MS = 10


def serve(
    commands: IO[bytes],
    answers: IO[bytes],
    *,
    players: int | None = None,
    rules: Rules | str | None = None,
    start: Position | None = None,
    agent: Agent | None = None,
    max_plies: int | None = 1000,
    at_limit: AtLimit = "truncate",
) -> None:
    """Be a UGI engine on two binary streams, until `quit`.

    `players`, `rules` and `start` define `startpos`. `max_plies` and `at_limit` are the defaults of
    the options with those names.

    An `agent` moves instead of the engine, and takes no notice of the limits of `go`,
    `searchmoves`, `stop` or the options of the search. If it chooses an illegal action, the answer
    is an `info string` and `bestmove 0000`. If it raises, the answer is `bestmove 0000`, and the
    exception is raised here at the next `go` or `quit`.

    >>> answers = io.BytesIO()
    >>> serve(io.BytesIO(b"isready\\nquery p1turn\\n"), answers, players=3)
    >>> answers.getvalue().splitlines()
    [b'readyok', b'response true']
    """
    if isinstance(commands, io.TextIOBase) or isinstance(answers, io.TextIOBase):
        raise SetupError("the streams must be binary, such as sys.stdin.buffer")
    writing = threading.Lock()

    def send(line: str) -> None:
        # A message may quote whatever the runner sent.
        with writing:
            answers.write(" ".join(line.split()).encode("ascii", "backslashreplace") + b"\n")
            answers.flush()

    start = start_position(players, rules, start)
    options = Options(
        len(start.colors),
        start.rules,
        start,
        max_plies=ply_limit(max_plies) or 0,
        at_limit=at_limit,
    )
    session = _Session(options, send, None if agent is None else seated_agents(start, [agent])[0])
    session.run(read_lines(commands))


class _Session:
    """The state between the lines of a runner. A line that is refused changes none of it."""

    def __init__(self, options: Options, send: Callable[[str], None], agent: Agent | None) -> None:
        self._send = send
        self._name = f"Sternhalma {VERSION}" + ("" if agent is None else f" {agent_name(agent)}")
        self._options = options
        self._searcher = _Searcher(send, agent)
        self._game = Game(start=options.given)
        self._plies_announced = 0

    def run(self, lines: Iterable[str]) -> None:
        """Answer until `quit`. At the end of the input, searches with a limit run to it."""
        try:
            if all(map(self._handle, lines)):
                self._searcher.finish()
        finally:
            self._searcher.stop()
            self._searcher.finish()

    def _handle(self, line: str) -> bool:
        """Answer one line. Returns `False` for `quit`."""
        try:
            if len(line) > MAX_LINE_LENGTH:
                raise NotationError(f"the line is longer than {MAX_LINE_LENGTH:,} bytes")
            name, *words = line.split() or [""]
            match name.lower():
                case bare if words and bare in _BARE_COMMANDS:
                    raise NotationError(f"{bare} takes no argument, not {brief(words[0])}")
                case "quit":
                    return False
                case "ugi":
                    self._introduce()
                case "isready":
                    self._searcher.prepare(self._options)
                    self._send("readyok")
                case "uginewgame":
                    self._set_position(["startpos"])
                    self._searcher.clear()
                case "stop":
                    self._searcher.stop()
                case "query":
                    self._send(f"response {self._answer(' '.join(words).lower())}")
                case "setoption":
                    self._set_option(words)
                case "position":
                    self._set_position(words)
                case "go":
                    self._go([word.lower() for word in words])
                case unknown if unknown:
                    known = ", ".join(_COMMANDS)
                    raise NotationError(f"{brief(name)} is not a command; they are {known}")
        except SternhalmaError as error:
            if is_from_user_code(error):
                raise
            self._send(f"info string {error}")
        return True

    def _introduce(self) -> None:
        self._send(f"id name {self._name}")
        self._send("id author the Sternhalma project")
        for line in self._options.declarations():
            self._send(line)
        self._send("ugiok")

    def _set_option(self, words: list[str]) -> None:
        name, value = _split_at("value", words)
        if len(name) < 2 or name[0].lower() != "name":
            raise NotationError("expected: setoption name NAME value VALUE")
        self._options = self._options.changed(" ".join(name[1:]), " ".join(value))

    def _go(self, words: list[str]) -> None:
        if "perft" not in words:
            game, limit = self._game, self._options.max_plies
            # The engine plays for the score, but still moves for a runner that plays on past it.
            if self._options.at_limit == "score" and len(game.history) < limit:
                game = replayed(game, None, limit, "score")
            self._searcher.go(game, Go.parse(words), self._options)
        elif words[0] == "perft" and len(words) == 2:
            self._searcher.go_perft(self._game.position, integer("perft", words[1]), self._options)
        else:
            raise NotationError("expected: go perft DEPTH")

    def _set_position(self, words: list[str]) -> None:
        source, moves = _split_at("moves", words)
        kind, fen = "".join(source[:1]).lower(), " ".join(source[1:])
        if kind != ("fen" if fen else "startpos"):
            forms = "position startpos [moves ...] or position fen FEN [moves ...]"
            raise NotationError(f"expected: {forms}")
        # Runners pass illegal moves on unchecked. Counting them lets max_plies end such a game.
        self._plies_announced = len(moves)
        start = Position.from_fen(fen) if fen else self._options.start()
        game = Game(start=start)
        for number, move in enumerate(moves, 1):
            try:
                game.play(move)
            except SternhalmaError as error:
                raise SetupError(f"move {number}: {error}; the position is unchanged") from None
        self._game = game

    def _answer(self, question: str) -> str:
        position = self._game.position
        is_over = bool(position.winner) or 0 < self._options.max_plies <= self._plies_announced
        match question:
            case "p1turn":
                return str(position.turn == position.colors[0]).lower()
            case "gameover":
                return str(is_over).lower()
            case "result" if is_over and (first := self._first_place()):
                return f"p{position.colors.index(first) + 1}win"
            case "result":
                return "none"
            case "fen":
                return position.fen()
        known = "p1turn, gameover, result, fen"
        raise NotationError(f"{brief(question)} is not a query; they are {known}")

    def _first_place(self) -> Color | None:
        game, limit = self._game, self._options.max_plies
        if self._options.at_limit == "score":
            # A runner may have played on past the limit.
            game = replayed(game, limit, limit, "score")
        return next(iter(game.places), None)


def _split_at(keyword: str, words: list[str]) -> tuple[list[str], list[str]]:
    for index, word in enumerate(words):
        if word.lower() == keyword:
            return words[:index], words[index + 1 :]
    return words, []


class _Search(NamedTuple):
    done: Future[None]
    stop: threading.Event
    infinite: bool


def _seconds_for(game: Game, limits: Go) -> float | None:
    """The time to spend on a move, if the limits say anything about the mover's time."""
    colors = game.position.colors
    player = colors.index(game.turn) + 1
    budgets: list[float] = [] if limits.movetime is None else [limits.movetime]
    if (left := limits.times.get(player)) is not None:
        played = len(game.history) // len(colors)
        moves_left = limits.movestogo or max(_MIN_MOVES_LEFT, _MOVES_IN_A_GAME - played)
        fair = left / moves_left + 0.8 * limits.increments.get(player, 0)
        budgets.append(min(fair, left / 2 - _OVERHEAD_MS))
    return min(max(1, min(budgets)) / 1e3, MAX_SECONDS) if budgets else None


class _Searcher:
    """The engine and its thread. Every search gets exactly one `bestmove`, with one argument."""

    def __init__(self, send: Callable[[str], None], agent: Agent | None) -> None:
        self._send, self._agent = send, agent
        self._thread = ThreadPoolExecutor(1)
        self._searches: list[_Search] = []
        # The protocol asks for no large allocation before the first isready.
        self._engine: Engine | None = None
        self._size = (0, 0)

    def prepare(self, options: Options) -> Engine:
        """The engine, at the size that the options ask for. Earlier searches keep their own."""
        if not self._engine or self._size != (options.hash, options.threads):
            self._size = (options.hash, options.threads)
            try:
                self._engine = Engine(*self._size)
            except (SternhalmaError, MemoryError) as error:
                self._send(f"info string {error}; the engine keeps its size")
                self._engine = self._engine or Engine()
        return self._engine

    def clear(self) -> None:
        """Clear what the engine has learnt, once the searches before this are done."""
        if not self._engine:
            return
        cleared = self._thread.submit(self._engine.clear)
        if all(search.done.done() for search in self._searches):
            result_of(cleared)

    def go(self, game: Game, limits: Go, options: Options) -> None:
        """Queue a search. An infinite one ahead of it is stopped."""
        engine = self.prepare(options)
        self._queue(partial(self._search, engine, game, limits, options), infinite=limits.infinite)

    def go_perft(self, position: Position, depth: int, options: Options) -> None:
        """Queue a count, which takes its turn among the searches."""
        self._queue(partial(self._perft, position, depth, options.threads), infinite=False)

    def _queue(self, work: Callable[[threading.Event], None], *, infinite: bool) -> None:
        self.stop(only_infinite=True)
        for search in self._searches:
            if search.done.done():
                search.done.result()
        self._searches = [search for search in self._searches if not search.done.done()]
        stop = threading.Event()
        self._searches.append(_Search(self._thread.submit(work, stop), stop, infinite))

    def stop(self, *, only_infinite: bool = False) -> None:
        """Make the searches give their moves now."""
        for search in self._searches:
            if search.infinite or not only_infinite:
                search.stop.set()

    def finish(self) -> None:
        """Wait for every search, and stop those that would never end."""
        self.stop(only_infinite=True)
        for search in self._searches:
            result_of(search.done)
        self._thread.shutdown()

    def _perft(self, position: Position, depth: int, threads: int, stop: threading.Event) -> None:
        def check_stop(done: int, total: int) -> None:
            if stop.is_set() and not 0 < total == done:
                raise CancelledError

        try:
            counts = position.divide(depth, threads, progress=check_stop) if depth else {}
        except CancelledError:
            self._send("info string perft was stopped")
        except SternhalmaError as error:
            self._send(f"info string {error}")
        else:
            for move, count in counts.items():
                self._send(f"{move}: {count}")
            self._send("")
            self._send(f"Nodes searched: {sum(counts.values()) if depth else 1}")

    def _search(
        self, engine: Engine, game: Game, limits: Go, options: Options, stop: threading.Event
    ) -> None:
        answer = "0000"
        try:
            if self._agent is None:
                answer = str(self._engine_move(engine, game, limits, options, stop))
            elif game.is_over:
                raise SetupError("the game is over")
            else:
                if limits.searchmoves:
                    self._send("info string an agent takes no notice of searchmoves")
                answer = str(choose_move(self._agent, game, secrets.randbits(64)))
        except SternhalmaError as error:
            if is_from_user_code(error):
                raise
            self._send(f"info string {error}")
        finally:
            # Also after an agent's exception, which the next `go` or `quit` raises.
            if limits.infinite:
                stop.wait()
            self._send(f"bestmove {answer}")

    def _engine_move(
        self, engine: Engine, game: Game, limits: Go, options: Options, stop: threading.Event
    ) -> Move:
        def report(*results: SearchResult) -> None:
            for rank, result in enumerate(results, 1):
                self._send(_info(result, players, rank if options.multipv > 1 else 0))

        players = len(game.start.colors)
        bounds = (
            None if limits.depth is None else min(max(1, limits.depth), MAX_DEPTH),
            None if limits.nodes is None else max(1, limits.nodes),
            _seconds_for(game, limits) or (MAX_SECONDS if limits.infinite else None),
        )
        moves = self._legal_among(game, limits.searchmoves) or None
        # `analyze` ranks all moves, while `search` also picks the last one before scoring.
        if options.level or (game.at_limit == "score" and options.multipv == 1):
            return engine.search(
                game, *bounds, moves=moves, level=options.level or None, stop=stop, on_depth=report
            ).move
        return engine.analyze(
            game,
            *bounds,
            lines=options.multipv,
            moves=moves,
            stop=stop,
            on_depth=lambda results: report(*results),
        )[0].move

    def _legal_among(self, game: Game, moves: Sequence[str]) -> list[str]:
        """Leave out illegal moves and go on, since the runner is waiting for a `bestmove`."""
        legal = []
        for move in dict.fromkeys(moves):
            try:
                game.position.play(move)
                legal.append(move)
            except SternhalmaError as error:
                self._send(f"info string searchmoves: {error}")
        return legal


def _info(result: SearchResult, players: int, rank: int) -> str:
    if result.win_in is None:
        score = f"cp {result.score}"
    else:
        # As in UCI, a mate is counted in the mover's own moves.
        plies = abs(result.win_in)
        score = f"mate {-(-plies // players) if result.win_in > 0 else -max(1, plies // players)}"
    pace = f"time {result.time * 1e3:.0f} nodes {result.nodes} nps {result.nodes / result.time:.0f}"
    line = f"depth {result.depth} multipv {rank}" if rank else f"depth {result.depth}"
    return f"info {line} score {score} {pace} pv {' '.join(map(str, result.pv))}"
