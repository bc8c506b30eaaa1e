"""Who takes part in a match, and how each is asked for a move."""

import os
import re
import shlex
import shutil
import sys
from collections.abc import Sequence
from dataclasses import dataclass

from sternhalma._base import SetupError, shown
from sternhalma._compute.agents import checked_agent
from sternhalma.ugi._protocol import SetOption

_OWN_ENGINE = (sys.executable, "-P", "-m", "sternhalma", "ugi")
_OPTION = re.compile(r"(?:([0-9]):)?([^=\r\n]+)=([^\r\n]*)")


@dataclass(frozen=True)
class Entrant:
    """An agent, or a UGI engine if it has a `command`."""

    text: str
    command: tuple[str, ...] = ()
    options: tuple[SetOption, ...] = ()


def read_entrants(texts: Sequence[str], options: Sequence[str]) -> list[Entrant]:
    """Check the entrants, and give each engine its `[N:]NAME=VALUE` options."""
    commands = [_command(text) for text in texts]
    engines = [index for index, command in enumerate(commands) if command]
    given: list[list[SetOption]] = [[] for _ in texts]
    for option in options:
        if not (parts := _OPTION.fullmatch(option)):
            raise SetupError(f"--option is NAME=VALUE or N:NAME=VALUE, not {shown(option)}")
        takers = [index for index in engines if not parts[1] or int(parts[1]) == index + 1]
        if not takers:
            raise SetupError(f"--option {shown(option)} is for no entrant that is an engine")
        for index in takers:
            given[index].append(SetOption(parts[2].strip(), parts[3].strip()))
    return [
        Entrant(text, command, tuple(settings))
        for text, command, settings in zip(texts, commands, given, strict=True)
    ]


def _command(text: str) -> tuple[str, ...]:
    if text.strip().lower() == "search":
        # In its own process, it gets the limits and the treatment of any other engine.
        return _OWN_ENGINE
    if not text.lower().startswith("ugi:"):
        try:
            checked_agent(text)
        except SetupError as error:
            raise SetupError(f"{error}; an external engine is ugi:COMMAND") from None
        return ()
    line = text[len("ugi:") :].strip()
    if shutil.which(line):
        return (line,)
    try:
        words = shlex.split(line.replace("\\", "\\\\") if os.name == "nt" else line)
    except ValueError as error:
        raise SetupError(f"cannot read the command {shown(line, 80)}: {error}") from None
    if not words:
        raise SetupError("ugi: needs a command, such as ugi:./engine")
    # A shell does not expand the tilde after "ugi:".
    return tuple(os.path.expanduser(word) for word in words)  # noqa: PTH111
