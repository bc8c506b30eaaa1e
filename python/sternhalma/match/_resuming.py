"""Taking up a match from its record. The file is only compared with the arguments, never run."""

import hashlib
import random
import re
import shutil
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path

from sternhalma._agents import NetworkAgent, Policy, has_changed, unjudged_actions
from sternhalma._errors import RecordError, SetupError, is_from_user_code
from sternhalma._game import Game, replayed
from sternhalma._native import Move, Position, brief
from sternhalma._text import printable
from sternhalma.match._entrants import Entrant
from sternhalma.match._record import FORMAT, StoredMatch
from sternhalma.match._referee import Referee, seconds_in
from sternhalma.match._report import Tally
from sternhalma.match._rounds import Forfeit, MatchGame, Round
from sternhalma.ugi._process import EngineError

_ROUND_TAG = re.compile(r"([1-9][0-9]{0,7})\.([1-9][0-9]{0,7})")
_OWN_NAME = re.compile(r"Sternhalma [0-9][0-9a-z.]{0,20}(?: #[0-9]{1,9})?")
_SEED = re.compile(r"[0-9]{1,19}")
# No match has this many rounds in play at once.
_MAX_UNFINISHED = 2000
_NO_FINGERPRINT = "-"
# Stored fingerprints depend on these two, and on how `_test_positions` draws.
_POSITIONS = 128
_PLIES_APART = 3


@contextmanager
def _refusing(path: Path) -> Iterator[None]:
    try:
        yield
    except (SetupError, RecordError) as error:
        if is_from_user_code(error):
            raise
        raise SetupError(f"{path} cannot be resumed: {error}") from None


def stored_match(path: Path) -> StoredMatch | None:
    """`None` if no game has been saved yet."""
    with _refusing(path):
        return stored if path.exists() and (stored := StoredMatch(path)).first else None


def stored_seed(stored: StoredMatch) -> int:
    """The seed, for a caller who gives none."""
    with _refusing(stored.path):
        if not _SEED.fullmatch(text := stored.conditions.get("seed", "")):
            raise SetupError("it does not hold its seed; give the `seed` of its report")
    return int(text)


def check_conditions(stored: StoredMatch, given: Mapping[str, str], needs_tags: bool) -> None:
    """Name the first of the conditions that differs. Fingerprints have a check of their own."""
    with _refusing(stored.path):
        if not (tags := stored.conditions):
            if needs_tags:
                raise SetupError(
                    "it has no MatchFormat tag, as a match with these `entrants` or `sprt` would"
                )
            return
        if tags["format"] not in ("1", FORMAT):
            raise SetupError(f"its MatchFormat {brief(tags['format'])} is of a newer Sternhalma")
        for name in {**tags, **given}:
            if name not in ("format", "fingerprints") and tags.get(name) != given.get(name):
                was, now = (brief(c[name], 100) if name in c else "none" for c in (tags, given))
                raise SetupError(f"it was played with `{printable(name[:30])}` {was}, not {now}")


def catch_up(
    stored: StoredMatch, rounds: Iterator[Round], referee: Referee, tally: Tally, planned: int
) -> list[Round]:
    """Give each round its stored games, and count the rounds up to the first unfinished one.

    Returns the rounds that were taken, from the start of the wave in which play goes on.
    Only if it does go on must the entrants play as they did, so any release reports a whole match.
    """
    taken, last, names = [next(rounds)], -1, [*referee.names]
    replays: list[Callable[[], None]] = []
    # Only a search to a fixed limit can be repeated.
    unchecked = set(referee.engines if referee.limits.depth or referee.limits.nodes else ())
    with _refusing(stored.path), closing(stored.games()) as games:
        for game in games:
            if last < 0:
                _check_setup(game, referee.new_game(taken[0], 0).game)
            number = _game_index(game, referee.seats * taken[0].tables)
            index, rotation = divmod(number, referee.seats)
            if number <= last or index > tally.rounds + _MAX_UNFINISHED:
                raise SetupError(f"its game {game.tags['Round']} is out of order")
            taken += islice(rounds, index - taken[-1].index)
            if (round := taken[-1]).index != index:
                raise SetupError(f"it has more games than `games`, such as {game.tags['Round']}")
            if referee.engines:
                _recall_names(game, referee.new_game(round, rotation), referee)
            played = _recalled(game, referee.new_game(round, rotation))
            round.finished[rotation], last = played, number
            if number == 0 and not (referee.is_timed or referee.has_callables):
                replays.append(partial(_check_agents, game, round, referee))
            if not played.forfeit:
                for entrant in sorted(unchecked.intersection(played.seats)):
                    plies = len(round.opening.history)
                    replays.append(partial(_check_engine, played, plies, entrant, referee))
                    unchecked.remove(entrant)
            if round.is_finished and index == tally.rounds and not tally.has_verdict:
                tally.add(round)
                if len(taken) > referee.wave:
                    del taken[: referee.wave]
        if tally.games < planned and not tally.has_verdict:
            _check_release(stored, referee, names)
            for replay in replays:
                replay()
    return taken


def _recall_names(game: Game, expected: MatchGame, referee: Referee) -> None:
    """Our own engine is named after its release, and is reported as the one that played."""
    for color, index in expected.entrants.items():
        entrant, name = referee.entrants[index], game.tags.get(color.title(), "")
        if entrant.is_search and entrant.command and _OWN_NAME.fullmatch(name):
            referee.names[index] = name


def _check_release(stored: StoredMatch, referee: Referee, names: list[str]) -> None:
    """Each release has its own search, and a replay cannot always tell them apart."""
    is_older = stored.conditions.get("format") == "1" or names != referee.names
    if is_older and any(each.is_search for each in referee.entrants):
        raise SetupError("it was begun with the search of another release; finish it with that one")


def _game_index(game: Game, games_per_opening: int) -> int:
    if not (parts := _ROUND_TAG.fullmatch(game.tags.get("Round", ""))):
        raise SetupError("it holds a game without a match's Round tag")
    return (int(parts[1]) - 1) * games_per_opening + int(parts[2]) - 1


def _check_setup(game: Game, expected: Game) -> None:
    for name, was, now in (
        ("players", len(game.start.colors), len(expected.start.colors)),
        ("rules", game.start.rules, expected.start.rules),
        ("max_plies", game.max_plies, expected.max_plies),
        ("at_limit", game.at_limit, expected.at_limit),
    ):
        if was != now:
            raise SetupError(f"it was played with `{name}` {was}, not {now}")


def _recalled(game: Game, expected: MatchGame) -> MatchGame:
    """The stored `game` with its times and forfeit, if it is the one that the match would play."""
    opening = expected.game
    plies, which = len(opening.history), f"its game {game.tags['Round']}"
    _check_setup(game, opening)
    if game.start != opening.start:
        raise SetupError(f"{which} is from another `start` or other `openings`")
    for tag, name in opening.tags.items():
        if (stored := game.tags.get(tag)) != name:
            cause = "`opening_plies` or `openings`" if tag == "OpeningPlies" else "`entrants`"
            raise SetupError(f"{which} has other {cause}: {tag} is {brief(stored)}, not {name!r}")
    if game.positions[: plies + 1] != opening.positions:
        raise SetupError(f"{which} is from another `seed` or other `openings`")
    entrants = {str(color): entrant for color, entrant in expected.entrants.items()}
    played = replace(expected, game=game)
    for position, ply in zip(game.positions[plies:], game.history[plies:], strict=False):
        if not position.is_auto_pass:
            played.move_seconds[entrants[ply.color]].append(seconds_in(ply.comment or ""))
    if game.termination == "forfeit":
        color, _, detail = game.tags.get("Forfeit", "").partition(" ")
        if color not in entrants or not (kind := game.tags.get("ForfeitKind")):
            raise SetupError(f"{which} does not say how it was forfeited")
        played.forfeit = Forfeit(played.number, entrants[color], kind, detail)
    elif game.termination not in ("finished", "truncated", "adjudication"):
        raise SetupError(f"{which} was not played to its end")
    return played


def _check_agents(first: Game, round: Round, referee: Referee) -> None:
    """Native agents repeat their moves, given the seed and a release that plays as this one."""

    def replay() -> object:
        again = replace(round, finished={})
        next(referee.play(again, 0), None)
        return again.finished[0].game.positions

    if has_changed(first.positions, replay, repeats=1):
        raise SetupError("its first game is from another `seed`, or from another release")


def _check_engine(played: MatchGame, opening_plies: int, entrant: int, referee: Referee) -> None:
    """Refuse an engine that searches to a fixed limit, and no longer finds its moves of a game."""
    game, engine = played.game, referee.engines[entrant]
    own = {color for color, each in played.entrants.items() if each == entrant}
    turns = {
        index: ply.move
        for index, (position, ply) in enumerate(zip(game.positions, game.history, strict=False))
        if index >= opening_plies and ply.color in own and not position.is_auto_pass
    }

    def replay() -> dict[int, Move]:
        again, moves = replayed(game, 0, game.max_plies, game.at_limit), {}
        engine.new_game()
        for index, ply in enumerate(game.history):
            if index in turns:
                engine.play(again, referee.limits, referee.timeout)
                moves[index] = again.undo().move
            again.play(ply)
        return moves

    # An engine that fails now and then has not changed: it only forfeits those games.
    with suppress(EngineError):
        if has_changed(turns, replay, repeats=4):
            name = game.tags[min(own).title()]
            raise _changed(name, f"it plays other moves in game {game.tags['Round']}")


def fingerprints(referee: Referee, start: Position, stored: StoredMatch | None) -> str:
    """A word for each entrant: a hash of a callable's answers, a network or an engine's program.

    If the match has `stored` them, an entrant that has changed since is refused.
    """
    if not (stored and stored.first and (kept := stored.conditions.get("fingerprints"))):
        return " ".join(_fingerprint(each, referee, start) for each in referee.entrants)
    with _refusing(stored.path):
        if len(kept.split()) != len(referee.entrants):
            raise SetupError("its MatchFingerprints tag is damaged")
        for was, entrant in zip(kept.split(), referee.entrants, strict=True):
            again = partial(_fingerprint, entrant, referee, stored.first.start)
            if has_changed(was, again, repeats=16):
                if isinstance(entrant.text, NetworkAgent):
                    raise _changed(entrant.text, "its network has other weights")
                how = "it plays other moves" if entrant.policy else "its program is another file"
                raise _changed(entrant.text if entrant.policy else _program(entrant).name, how)
    return kept


def _changed(name: str, how: str) -> SetupError:
    return SetupError(f"{name} has changed: {how}; give the entrant that began the match")


def _fingerprint(entrant: Entrant, referee: Referee, start: Position) -> str:
    if entrant.policy is not None:
        # Beside an engine, a callable is promised no more than `jobs` games in a call.
        size = 1 if referee.engines else _POSITIONS
        return _answers(entrant.policy, _test_positions(start), size)
    if isinstance(entrant.text, NetworkAgent):
        return entrant.text.digest
    if not entrant.is_external:
        return _NO_FINGERPRINT
    try:
        with _program(entrant).open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()[:16]
    except OSError:
        return _NO_FINGERPRINT  # A program may be run without being readable.


def _program(engine: Entrant) -> Path:
    return Path(shutil.which(engine.command[0]) or engine.command[0])


def _answers(policy: Policy, positions: Sequence[Position], size: int) -> str:
    """A stored wave would not do, since batches change with `games`, `jobs` and a rival's clock."""
    from sternhalma._batch import Batch

    actions = []
    for first in range(0, len(positions), size):
        batch = Batch.from_positions(positions[first : first + size], first, max_plies=None)
        actions += unjudged_actions(policy, batch).tolist()
    return hashlib.sha256(str(actions).encode()).hexdigest()[:16]


def _test_positions(start: Position) -> list[Position]:
    """Positions of random games, which are the same for every match from this start."""
    generator, position = random.Random(0), start
    found: list[Position] = []
    while len(found) < _POSITIONS:
        while position.is_auto_pass:
            position = position.play(Move.PASS)
        found.append(position)
        for _ in range(_PLIES_APART):
            moves = position.legal_moves()
            # Of Python's generator, only `random` is promised to stay the same.
            position = position.play(moves[int(generator.random() * len(moves))])
            if position.places:
                position = start
    return found
