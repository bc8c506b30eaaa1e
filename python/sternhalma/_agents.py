"""Agents: text that names a native one, or a callable from a `Batch` to its actions.

Only `load_agent` reads `py:MODULE:NAME`, which runs code. Everything else refuses that text, so
text from a file or a request is safe to pass on.
"""

import functools
import importlib
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence, Set, Sized
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from sternhalma._errors import IllegalMoveError, SetupError, call_user_code
from sternhalma._native import Move, Position, brief, decode_action, seat_agents
from sternhalma._text import plain_name

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import ArrayLike, NDArray

# It is called with a `Batch`, whose module imports this one.
Policy: TypeAlias = Callable[[Any], "ArrayLike"]
Agent: TypeAlias = str | Policy
Agents: TypeAlias = Agent | Sequence[Agent]

_PREFIX = "py:"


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


def agent_name(agent: Agent) -> str:
    """An agent for messages and records: its text, or `py:MODULE:NAME` for a callable."""
    if isinstance(agent, str):
        return agent
    if isinstance(agent, _Imported):
        return agent.text
    if isinstance(agent, functools.partial) and not hasattr(agent, "__name__"):
        return agent_name(agent.func)
    module = str(getattr(agent, "__module__", None)).split("._")[0]
    return plain_name(f"{_PREFIX}{module}:{getattr(agent, '__name__', type(agent).__name__)}")


def agent_list(agents: Agents) -> list[Agent]:
    """`agents=` as a list: one agent for all seats, or one for each."""
    if isinstance(agents, Set | Mapping):
        # A set's order, and so the seating, would change from one run to the next.
        raise SetupError(f"give the agents as a list in turn order, not {brief(agents)}")
    if isinstance(agents, str) or callable(agents) or not isinstance(agents, Iterable):
        return [_usable(agents)]
    return [_usable(agent) for agent in agents]


def _usable(agent: object) -> Agent:
    if isinstance(agent, str):
        if names_code(agent):
            raise SetupError(
                f"{brief(agent)} would run code, so it is taken only as an argument on the command "
                "line; in Python, give the callable itself"
            )
        return agent.encode(errors="replace").decode()
    if not callable(agent):
        raise SetupError(
            f"an agent is text such as 'random' or 'greedy', or a callable, not {brief(agent)}"
        )
    return agent


def seated_agents(start: Position, agents: Agents) -> list[Agent]:
    """The agent of each seat, with text in its canonical form."""
    listed = agent_list(agents)
    texts = seat_agents(start, native_texts(listed))
    listed *= len(texts) // len(listed)
    return [agent if callable(agent) else text for agent, text in zip(listed, texts, strict=True)]


def native_texts(agents: Iterable[Agent]) -> list[str]:
    """The agents as Rust takes them. A callable becomes a placeholder, which Rust never asks."""
    return [agent if isinstance(agent, str) else "random" for agent in agents]


def checked_agent(text: str) -> str:
    """A native agent's text in its canonical form."""
    if not isinstance(agent := _usable(text), str):
        raise SetupError(f"an agent is text such as 'random' or 'greedy', not {brief(agent)}")
    return seat_agents(Position.start(), [agent])[0]


def load_agent(agent: Agent) -> Agent:
    """One checked agent, where `py:MODULE:NAME` is imported, from the current folder first.

    That runs code, so `agent` must be the caller's own argument.
    """
    if not isinstance(agent, str) or not names_code(agent):
        return seated_agents(Position.start(), [agent])[0]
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
