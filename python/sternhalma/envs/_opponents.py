"""The loop of both Gymnasium environments: the learner's move, the replies and the reward."""

import math
import warnings
from collections.abc import Sequence
from numbers import Real
from typing import Any, Literal, TypeAlias

import numpy as np
from gymnasium import spaces
from numpy.random import Generator
from numpy.typing import NDArray

from sternhalma import board
from sternhalma._agents import Agents, agent_list, checked_agent, seated_agents
from sternhalma._errors import SetupError
from sternhalma._native import Position, action_count, brief, whole_number
from sternhalma._values import Rules
from sternhalma.envs._episodes import Episode, EpisodeBatch, Planes, planes_space

# A seat, an action or a reward is a number for an `Episode`, and an array for an `EpisodeBatch`.
Games: TypeAlias = Episode | EpisodeBatch
Seat: TypeAlias = int | Literal["random"]
MaskInObservation: TypeAlias = bool | Sequence[str]
# The planes, or under `mask_in_observation` a dictionary. A union would make every caller check.
Observation: TypeAlias = Any

_FORFEITS_BEFORE_WARNING = 20
# Without a ply limit, opponents that never finish would keep a step from returning.
_MAX_AUTO_PASSES = 1000


def _crossing(rules: Rules) -> tuple[NDArray[np.int32], int]:
    """The steps from each hole to the far tip of the target, and those of a whole crossing."""
    # In its own view, the learner sits where red does.
    home, target = list(board.home("red", rules)), list(board.target("red", rules))
    steps = np.array([board.distance(hole, max(target)) for hole in board.HOLES], np.int32)
    return steps, int(steps[home].sum() - steps[target].sum())


class Learner:
    """Plays one seat of some games. `opponents` play the others, in turn order after it."""

    def __init__(
        self,
        start: Position,
        opponents: Agents,
        seat: Seat,
        shaping: object,
        mask_in_observation: MaskInObservation,
        forfeits_in_a_row: int = 0,
    ) -> None:
        if not isinstance(shaping, Real) or not math.isfinite(shaping):
            raise SetupError(f"shaping must be a finite number, not {brief(shaping)}")
        players = len(start.colors)
        agents = [checked_agent(a) if isinstance(a, str) else a for a in agent_list(opponents)]
        last = players - 1
        if len(agents) not in (1, last):
            raise SetupError(
                f"give one agent for all opponents or one for each of the {last}, not {len(agents)}"
            )
        for agent in agents:
            seated_agents(start, agent)  # A network for another game is refused before any step.
        if isinstance(seat, str) and seat != "random":
            raise SetupError(f"seat is a number from 0 to {last} or 'random', not {brief(seat)}")
        self.players, self.shaping = players, float(shaping)
        self.opponents = agents * last if len(agents) == 1 else agents
        self._seat = None if isinstance(seat, str) else whole_number("seat", seat, 0, last)
        self._keys = _observation_keys(mask_in_observation)
        self._steps_to_tip, self._whole_crossing = _crossing(start.rules)
        self._forfeits_in_a_row = forfeits_in_a_row

    def state(self) -> dict[str, Any]:
        """What a pickle holds: the arguments after `start`."""
        return {
            "opponents": self.opponents,
            "seat": "random" if self._seat is None else self._seat,
            "shaping": self.shaping,
            "mask_in_observation": self._keys or False,
            "forfeits_in_a_row": self._forfeits_in_a_row,
        }

    def seats(self, games: int, random: Generator) -> Any:
        """The learner's seat in each of some new games."""
        if self._seat is None:
            return random.integers(self.players, size=games)
        return np.full(games, self._seat)

    def step(self, games: Games, seat: Any, action: Any, random: Generator) -> Any:
        """Play the learner's action and the replies to it, and return the shaped reward.

        A game can end before the learner's first move. Its first step then pays for that ending.
        """
        before = self._potential(games, seat)
        games.play(action)
        self.play_opponents(games, seat, random)
        return games.reward(seat) + (self._potential(games, seat) - before)

    def play_opponents(self, games: Games, seat: Any, random: Generator) -> None:
        """Play on until each game is over or waits for the learner. A finished learner passes."""
        self._play_replies(games, seat, random)
        if games.has_auto_passes:
            for _ in range(_MAX_AUTO_PASSES):
                if not games.auto_pass():
                    break
                self._play_replies(games, seat, random)

    def _play_replies(self, games: Games, seat: Any, random: Generator) -> None:
        try:
            for turns, agent in enumerate(self.opponents, start=1):
                games.play_agent(agent, (seat + turns) % self.players, random)
        except BaseException:
            # The learner's next action would be played for the opponent that failed.
            games.abandon()
            raise

    def info(self, games: Games, seat: Any) -> dict[str, Any]:
        """The entries of Gymnasium's `info`."""
        return {
            "action_mask": games.action_mask().view(np.int8),
            "seat": seat,
            "won": games.is_first(seat) if games.plays_on else games.reward(seat) > 0,
            "forfeited": games.forfeited(),
        }

    def observation_space(self, start: Position) -> spaces.Space[Observation]:
        """The space of one game's `observation`."""
        if self._keys is None:
            return planes_space(start)
        mask: spaces.Space[Any] = spaces.Box(0, 1, (action_count(start.rules),), np.bool)
        return spaces.Dict(dict(zip(self._keys, (planes_space(start), mask), strict=True)))

    def observation(self, planes: Planes, mask: NDArray[np.int8]) -> Observation:
        """The planes alone, or a dictionary that also holds a copy of the mask."""
        if self._keys is None:
            return planes
        # Tianshou and TorchRL invert the mask with `~`, which is right only for booleans.
        return dict(zip(self._keys, (planes, mask.astype(np.bool)), strict=True))

    def count_endings(self, ended: int, forfeited: int) -> None:
        """Note the episodes that one step ended, and warn once if they keep being forfeited."""
        if not ended or self._forfeits_in_a_row >= _FORFEITS_BEFORE_WARNING:
            return
        self._forfeits_in_a_row = self._forfeits_in_a_row + ended if forfeited == ended else 0
        if self._forfeits_in_a_row >= _FORFEITS_BEFORE_WARNING:
            warnings.warn(
                f"the last {_FORFEITS_BEFORE_WARNING} episodes were all forfeited by an illegal "
                "action, so the policy seems to ignore the action mask. It is in "
                "info['action_mask']; if your library looks for it in the observation, pass "
                "mask_in_observation=True, or the two keys that the library expects, such as "
                "mask_in_observation=('obs', 'mask') for Tianshou",
                stacklevel=3,
            )

    def _potential(self, games: Games, seat: Any) -> Any:
        """The amount whose rise is the extra reward of `shaping`."""
        if not self.shaping:
            return 0.0
        steps = games.observe(seat)[..., 0, :].dot(self._steps_to_tip)
        return steps * (-self.shaping / self._whole_crossing)


def _observation_keys(mask_in_observation: object) -> tuple[str, str] | None:
    """The keys of the planes and of the mask, or `None` for the planes alone."""
    match mask_in_observation:
        case False:
            return None
        case True:
            return "observation", "action_mask"
        case [str(planes), str(mask)] if planes != mask:
            return planes, mask
    raise SetupError(
        "mask_in_observation is True, False, or two different keys for the planes and the mask, "
        f"not {brief(mask_in_observation)}"
    )
