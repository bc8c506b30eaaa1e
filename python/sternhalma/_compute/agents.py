"""Agents as users name them."""

from collections.abc import Iterable, Mapping, Sequence, Set

from sternhalma._base import SetupError, shown
from sternhalma._native import Position, seat_agents


def agent_texts(agents: str | Sequence[str]) -> list[str]:
    """`agents=` as a list: one text for all seats, or one for each."""
    if isinstance(agents, Set | Mapping):
        # A set's order, and so the seating, would change from one run to the next.
        raise SetupError(f"give the agents as a list in turn order, not {shown(agents)}")
    texts = [agents] if isinstance(agents, str) or not isinstance(agents, Iterable) else [*agents]
    if not all(isinstance(text, str) for text in texts):
        raise SetupError(f"an agent is text such as 'random' or 'greedy', not {shown(agents)}")
    return [text.encode(errors="replace").decode() for text in texts]


def checked_agent(text: str) -> str:
    """An agent in its one spelling."""
    return seat_agents(Position.start(), agent_texts(text))[0]
