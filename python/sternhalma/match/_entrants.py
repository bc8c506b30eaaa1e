"""Who takes part in a match, and in which seats."""

import re
import sys
from collections.abc import Sequence
from typing import NamedTuple

from sternhalma._base import SetupError, shown
from sternhalma._compute.agents import checked_agent
from sternhalma.ugi._process import split_command

_OWN_ENGINE = (sys.executable, "-P", "-m", "sternhalma", "ugi")
_OPTION = re.compile(r"(?:([0-9]):)?([^=\r\n]+)=([^\r\n]*)")


class Entrant(NamedTuple):
    """An agent, or a UGI engine if it has a `command`."""

    text: str
    command: Sequence[str]
    options: dict[str, str]


def read_entrants(texts: Sequence[str], options: Sequence[str], has_limit: bool) -> list[Entrant]:
    """Check the entrants, and give each engine its `[N:]NAME=VALUE` options."""
    for name, given in ("entrants", texts), ("options", options):
        if not isinstance(given, list | tuple) or not all(isinstance(each, str) for each in given):
            raise SetupError(f"{name} must be a list of texts, not {shown(given)}")
    entrants = [Entrant(text, _command(text), {}) for text in texts]
    engines = {str(number): each for number, each in enumerate(entrants, 1) if each.command}
    for option in options:
        if not (parts := _OPTION.fullmatch(option)):
            raise SetupError(f"`options` is NAME=VALUE or N:NAME=VALUE, not {shown(option)}")
        takers = [engine for number, engine in engines.items() if parts[1] in (None, number)]
        if not takers:
            raise SetupError(f"`options` {shown(option)} is for no entrant that is an engine")
        for engine in takers:
            engine.options[parts[2].strip()] = parts[3].strip()
    if has_limit and not engines:
        raise SetupError(
            "`time`, `depth`, `nodes` and `clock` are for search and ugi:COMMAND; "
            "an agent carries its own limit, as in search:time=0.1"
        )
    return entrants


def lineup(entrants: int, players: int) -> list[int]:
    """The entrant in each seat of the first game. Of two, the second fills all seats but one."""
    if players < 2:
        raise SetupError("a match needs a position with two colours or more")
    if entrants not in (2, players):
        wanted = "2" if players == 2 else f"2 or {players}"
        raise SetupError(f"a match of {players} players takes {wanted} entrants, not {entrants}")
    return [min(seat, entrants - 1) for seat in range(players)]


def _command(text: str) -> Sequence[str]:
    if text.strip().lower() == "search":
        # In its own process, it gets the limits and the treatment of any other engine.
        return _OWN_ENGINE
    if text.lower().startswith("ugi:"):
        if not (words := split_command(text[len("ugi:") :].strip())):
            raise SetupError("ugi: needs a command, such as ugi:./engine")
        return words
    try:
        checked_agent(text)
    except SetupError as error:
        raise SetupError(f"{error}; an external engine is ugi:COMMAND") from None
    return ()
