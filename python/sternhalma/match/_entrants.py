"""Who takes part in a match."""

import re
import sys
from collections.abc import Callable, Sequence
from typing import NamedTuple

from sternhalma._agents import (
    Agent,
    Policy,
    agent_name,
    checked_agent,
    load_agent,
    names_code,
    names_file,
)
from sternhalma._errors import SetupError
from sternhalma._native import brief
from sternhalma.ugi._process import command_words

_OWN_ENGINE = (sys.executable, "-P", "-m", "sternhalma", "ugi")
_OPTION = re.compile(r"(?:([0-9]{1,2}):)?([^=\r\n]+)=([^\r\n]*)")


class Entrant(NamedTuple):
    """A native agent; a UGI engine if it has a `command`; or a callable, its `policy`."""

    text: str
    command: Sequence[str]
    options: dict[str, str]
    policy: Policy | None = None

    @property
    def is_external(self) -> bool:
        """Whether it is an engine other than Sternhalma's own."""
        return self.text.lower().startswith("ugi:")

    @property
    def is_search(self) -> bool:
        """Whether it is Sternhalma's own search, as an agent or as an engine."""
        return self.text.strip().lower().startswith("search")

    @property
    def is_timed(self) -> bool:
        """Whether its time for a move is worth recording, as a seed does not fix its moves."""
        return bool(self.command) or (
            self.policy is None and checked_agent(self.text).startswith("search:time=")
        )


def read_entrants(given: Sequence[Agent], options: Sequence[str], has_limit: bool) -> list[Entrant]:
    """Check the entrants, and give each engine its `[N:]NAME=VALUE` options."""
    if not _is_list(given, lambda each: isinstance(each, str) or callable(each)):
        raise SetupError(f"entrants must be a list of texts and callables, not {brief(given)}")
    if not _is_list(options, lambda each: isinstance(each, str)):
        raise SetupError(f"options must be a list of texts, not {brief(options)}")
    entrants = [_entrant(each) for each in given]
    engines = {str(number): each for number, each in enumerate(entrants, 1) if each.command}
    for option in options:
        if not (parts := _OPTION.fullmatch(option)):
            raise SetupError(f"`options` is NAME=VALUE or N:NAME=VALUE, not {brief(option)}")
        takers = [engine for number, engine in engines.items() if parts[1] in (None, number)]
        if not takers:
            raise SetupError(f"`options` {brief(option)} is for no entrant that is an engine")
        for engine in takers:
            engine.options[parts[2].strip()] = parts[3].strip()
    if has_limit and not engines:
        raise SetupError(
            "`time`, `depth`, `nodes` and `clock` are for search and ugi:COMMAND; "
            "an agent carries its own limit, as in search:time=0.1"
        )
    return entrants


def _is_list(given: object, accepts: Callable[[object], bool]) -> bool:
    return isinstance(given, list | tuple) and all(map(accepts, given))


def _entrant(given: Agent) -> Entrant:
    is_named = isinstance(given, str) and (names_code(given) or names_file(given))
    agent = load_agent(given) if is_named else given
    if isinstance(agent, str):
        return Entrant(agent, _command(agent), {})
    return Entrant(agent_name(agent), (), {}, agent)


def _command(text: str) -> Sequence[str]:
    if text.strip().lower() == "search":
        # In its own process, it gets the limits and the treatment of any other engine.
        return _OWN_ENGINE
    if text.lower().startswith("ugi:"):
        if not (line := text[len("ugi:") :].strip()):
            raise SetupError("ugi: needs a command, such as ugi:./engine")
        return command_words(line)
    try:
        checked_agent(text)
    except SetupError as error:
        raise SetupError(f"{error}; an external engine is ugi:COMMAND") from None
    return ()
