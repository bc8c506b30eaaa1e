"""Who plays each colour."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from sternhalma._agents import (
    Agent,
    agent_name,
    checked_agent,
    load_agent,
    names_code,
    names_file,
    seated_agents,
)
from sternhalma._errors import SetupError
from sternhalma._game import Game
from sternhalma._native import DEFAULT_LEVEL, MAX_LEVEL, Position, brief
from sternhalma._values import Color, Rules, teams_of

_LEVEL = re.compile(r"-?[0-9]{1,20}")


@dataclass(frozen=True)
class Seat:
    """A computer if it has an `agent`, and otherwise a person, who may have a `name`."""

    agent: Agent | None = None
    name: str = ""

    def __str__(self) -> str:
        return (
            agent_name(self.agent).replace("search:level=", "level ") if self.agent else self.name
        )


def read_seat(text: str) -> Seat:
    """`human`, `human:NAME`, a level or an agent. One that names code or a file is left as text."""
    if names_code(text) or names_file(text):
        return Seat(text)
    kind, _, name = text.strip().partition(":")
    if kind.lower() == "human":
        return Seat(name=name.strip())
    if found := _LEVEL.fullmatch(text.strip()):
        if not 1 <= int(found[0]) <= MAX_LEVEL:
            raise SetupError(f"the levels are 1 to {MAX_LEVEL}, not {found[0]}")
        return Seat(f"search:level={int(found[0])}")
    try:
        agent = checked_agent(text)
    except SetupError as error:
        raise SetupError(f"{error}; a seat may also be human, human:NAME or a level") from None
    return Seat(agent)


def players_for(seats: int, rules: Rules) -> int:
    """How many colours so many named seats stand for. Fewer than four are whole teams."""
    if not rules.teams or seats >= 4:
        return seats
    return 2 * seats if rules.teams == "pairs" else 6


def _by_color(start: Position, texts: Sequence[str]) -> dict[Color, str]:
    """`texts` name nothing, each colour or each team."""
    colors = start.colors
    if len(texts) in (0, len(colors)):
        return dict(zip(colors, texts, strict=False))
    teams = teams_of(start)
    if len(texts) != len(teams):
        or_teams = f" or {len(teams)} teams" if start.rules.teams else ""
        raise SetupError(
            f"this game has {len(colors)} seats ({', '.join(colors)}){or_teams}, not {len(texts)}"
        )
    return {color: text for team, text in zip(teams, texts, strict=True) for color in team}


def take_seats(game: Game, texts: Sequence[str], level: int | None) -> dict[Color, Seat]:
    """Seat the players, and note them in the game's tags for when it is loaded again.

    Without `texts`, the seats are as the tags have them, or else one person and then computers.
    """
    colors, named = game.start.colors, _by_color(game.start, texts)
    if texts and level is not None:
        raise SetupError("--level is for seats that are not named; name a level as a seat instead")
    computer = read_seat(str(DEFAULT_LEVEL if level is None else level))
    seats = {}
    for index, color in enumerate(colors):
        name_tag, seat_tag = color.title(), f"{color.title()}Seat"
        saved = game.tags.get(seat_tag)
        if texts:
            text = named[color]
            if names_code(text) or names_file(text):
                seat = Seat(seated_agents(game.start, load_agent(text))[0])
            else:
                seat = read_seat(text)
        else:
            seat = read_seat(saved) if saved else computer if index else Seat()
            if seat.agent and level is not None:
                seat = computer
            elif saved and (names_code(saved) or names_file(saved)):
                act = "run code" if names_code(saved) else "open a file"
                raise SetupError(
                    f"the record gives {color} to {brief(saved)}, and a record may not {act}; "
                    "name the seats, or give --level"
                )
        with suppress(SetupError):  # A seat that was named replaces even an unreadable one.
            if saved and game.tags.get(name_tag) == str(read_seat(saved)):
                del game.tags[name_tag]
        if str(seat):
            game.tags.setdefault(name_tag, str(seat))
        person = f"human:{seat.name}".removesuffix(":")
        game.tags[seat_tag] = agent_name(seat.agent) if seat.agent else person
        seats[color] = seat
    return seats
