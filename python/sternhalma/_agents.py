"""Agents: text that names a native one, or a callable from a `Batch` to its actions.

Only `load_agent` reads `py:MODULE:NAME`, which runs code. Everything else refuses that text, so
text from a file or a request cannot run any. The file of `network=FILE` is read from any argument,
so other text goes through `checked_agent`, which refuses that too.
"""

import functools
import importlib
import re
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence, Set, Sized
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TypeAlias

from sternhalma._errors import IllegalMoveError, SetupError, call_user_code
from sternhalma._native import Move, Position, brief, decode_action, seat_agents
from sternhalma._pickling import pickled_in
from sternhalma._text import plain_name

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import ArrayLike, NDArray

    from sternhalma._network import Network

# It is called with a `Batch`, whose module imports this one.
Policy: TypeAlias = Callable[[Any], "ArrayLike"]
Agent: TypeAlias = str | Policy
Agents: TypeAlias = Agent | Sequence[Agent]

_PREFIX = "py:"
_NETWORK = re.compile(r"(\s*search\s*:(?:[^,]*,)*?)\s*network\s*=(.*)", re.IGNORECASE | re.DOTALL)
# A path may hold commas, so only numbers at the very end of the text are further options.
_LAST_OPTIONS = re.compile(r"(?:,\s*[a-z]+\s*=[-+.0-9e\s]*){0,3}\Z", re.IGNORECASE)


@pickled_in("sternhalma")
class NetworkAgent(str):
    """The text of a `search` agent, with the network that its file held when it was given.

    It goes wherever text does. A pickle has the weights, so no file is read a second time.
    """

    def __new__(cls, search: str, file: str, network: "Network") -> Self:
        return super().__new__(cls, f"{search},network={file}")

    def __init__(self, search: str, file: str, network: "Network") -> None:
        from sternhalma._network import digest, native_network

        self._arguments = search, file, network
        self.native = search, native_network(network)  # Rust reads this in place of the text.
        self.digest = digest(network)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), self._arguments


@dataclass(frozen=True)
class _Imported:
    """A callable under the name that it was loaded by."""

    text: str
    policy: Policy

    def __call__(self, batch: Sized) -> "ArrayLike":
        return self.policy(batch)


def names_code(text: str) -> bool:
    """Whether text is `py:...`, as the name of every callable is."""
    return text.strip().lower().startswith(_PREFIX)


def names_file(text: str) -> bool:
    """Whether text is a search with `network=FILE` that has not been read."""
    return not isinstance(text, NetworkAgent) and bool(_NETWORK.match(text))


def agent_name(agent: Agent) -> str:
    """An agent for messages and records: its text, or `py:MODULE:NAME` for a callable."""
    if isinstance(agent, str):
        return str(agent)
    if isinstance(agent, _Imported):
        return agent.text
    if isinstance(agent, functools.partial) and not hasattr(agent, "__name__"):
        return agent_name(agent.func)
    module = str(getattr(agent, "__module__", None)).split("._")[0]
    return plain_name(f"{_PREFIX}{module}:{getattr(agent, '__name__', type(agent).__name__)}")


def agent_list(agents: Agents) -> list[Agent]:
    """`agents=` as a list: one agent for all seats, or one for each. Their networks are read."""
    if isinstance(agents, Set | Mapping):
        # A set's order, and so the seating, would change from one run to the next.
        raise SetupError(f"give the agents as a list in turn order, not {brief(agents)}")
    if isinstance(agents, str) or callable(agents) or not isinstance(agents, Iterable):
        return [_usable(agents)]
    return [_usable(agent) for agent in agents]


def _usable(agent: object) -> Agent:
    if isinstance(agent, NetworkAgent):
        return agent
    if isinstance(agent, str):
        if names_code(agent):
            raise SetupError(
                f"{brief(agent)} would run code, so it is taken only as an argument on the command "
                "line; in Python, give the callable itself"
            )
        if parts := _NETWORK.match(agent):
            return _with_network(*parts.groups())
        return agent.encode(errors="replace").decode()
    if not callable(agent):
        raise SetupError(
            f"an agent is text such as 'random' or 'greedy', or a callable, not {brief(agent)}"
        )
    return agent


def _with_network(before: str, rest: str) -> NetworkAgent:
    from sternhalma._network import Network  # Only a network needs NumPy.

    file = _LAST_OPTIONS.sub("", rest)
    search, file = checked_agent(before + rest[len(file) + 1 :]), file.strip()
    if not file or not file.isprintable():
        raise SetupError(f"network= takes the name of a file, not {brief(file)}")
    return NetworkAgent(search, file, Network.load(file))


def seated_agents(start: Position, agents: Agents) -> list[Agent]:
    """The agent of each seat, with text in its canonical form. A network must fit the game."""
    listed = agent_list(agents)
    texts = seat_agents(start, native_texts(listed))
    listed *= len(texts) // len(listed)
    pairs = zip(listed, texts, strict=True)
    return [
        each if callable(each) or isinstance(each, NetworkAgent) else text for each, text in pairs
    ]


def native_texts(agents: Iterable[Agent]) -> list[str]:
    """The agents as Rust takes them. A callable becomes a placeholder, which Rust never asks."""
    return [agent if isinstance(agent, str) else "random" for agent in agents]


def checked_agent(text: str) -> str:
    """A native agent's text in its canonical form. It opens no file, so anyone may write it."""
    if isinstance(text, NetworkAgent):
        return text
    if isinstance(text, str) and names_file(text):
        raise SetupError(f"{brief(text)} names a file, so it is taken only as an argument")
    if not isinstance(agent := _usable(text), str):
        raise SetupError(f"an agent is text such as 'random' or 'greedy', not {brief(agent)}")
    return seat_agents(Position.start(), [agent])[0]


def load_agent(agent: Agent) -> Agent:
    """One checked agent, where `py:MODULE:NAME` is imported, from the current folder first.

    That runs code, and `network=FILE` reads a file, so `agent` must be the caller's own argument.
    """
    if not isinstance(agent, str) or not names_code(agent):
        agent = _usable(agent)
        return checked_agent(agent) if isinstance(agent, str) else agent
    module, _, name = (part.strip() for part in agent.strip()[len(_PREFIX) :].partition(":"))
    if module.endswith(".py") or not all(map(str.isidentifier, f"{module}.{name}".split("."))):
        raise SetupError(
            f"{brief(agent)} is not an agent: write py:MODULE:NAME, "
            "such as py:bots:policy for the function policy in bots.py"
        )
    text = f"{_PREFIX}{module}:{name}"
    if (folder := str(Path.cwd())) not in sys.path:
        sys.path.insert(0, folder)
    try:
        found: object = call_user_code(importlib.import_module, module)
    except ModuleNotFoundError as error:
        if not f"{module}.".startswith(f"{error.name}."):
            raise
        raise SetupError(f"{text}: no module {module} is installed or in this folder") from None
    try:
        found = functools.reduce(getattr, name.split("."), found)
    except AttributeError:
        raise SetupError(f"{text}: the module {module} has no {name}") from None
    if not callable(found):
        raise SetupError(f"{text} must be a callable that takes a Batch, not {brief(found)}")
    return _Imported(text, found)


def unjudged_actions(policy: Policy, batch: Sized) -> "NDArray[np.int64]":
    """A callable's answer, as one action for each game. Their legality is not checked."""
    import numpy as np

    size, answer = len(batch), call_user_code(policy, batch)
    try:
        actions = np.asarray(answer)
    except (ValueError, TypeError, RuntimeError) as error:
        found = f"{brief(answer)} ({error})"
    else:
        if actions.shape == (size,) and actions.dtype.kind in "iu":
            return actions.astype(np.int64)
        found = f"{actions.dtype} of shape {actions.shape}" if actions.ndim else brief(answer)
    raise SetupError(
        f"the agent {agent_name(policy)} must return one action for each game, "
        f"as integers of shape ({size},), not {found}"
    )


def judged_move(policy: Policy, position: Position, action: int) -> Move:
    """The move of a callable's action. An illegal one is refused with the callable's name."""
    try:
        return decode_action(position, action)
    except IllegalMoveError as error:
        name, fen = agent_name(policy), position.fen()
        message = f"the agent {name} chose an illegal action, {action}, in {fen}: {error}"
        raise IllegalMoveError(message, error.reason, error.segment) from None


def has_changed(stored: object, repeat: Callable[[], object], repeats: int) -> bool:
    """Whether `repeat` gives one result every time, which is not the `stored` one.

    This tells an agent that has changed from one that is merely random. A random one may repeat
    itself by chance, so a short result needs more `repeats`.
    """
    first = repeat()
    return first != stored and all(repeat() == first for _ in range(repeats))
