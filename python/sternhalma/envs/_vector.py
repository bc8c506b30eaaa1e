"""The Gymnasium vector environment."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.error import ResetNeeded
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike, NDArray

from sternhalma._base import Rules, SetupError, pickled_in, shown, whole_number
from sternhalma._native import Position
from sternhalma.encoding import ACTIONS
from sternhalma.envs import _render
from sternhalma.envs._common import OnIllegal, Planes, checked_seed, planes_space, playable_start
from sternhalma.envs._learner import Learner, Seat
from sternhalma.envs._learner_batch import Flags, LearnerBatch

# Gymnasium keeps several arrays of bounds for a batched space, before anything is played.
_MOST_ENVS = 2**20


@pickled_in("sternhalma.envs")
class ChineseCheckersVectorEnv(VectorEnv[Planes, ArrayLike, NDArray[Any]]):
    """`num_envs` games of `ChineseCheckersEnv` on one `Batch`, in any of the autoreset modes."""

    metadata = _render.render_metadata() | {"autoreset_mode": AutoresetMode.NEXT_STEP}

    def __init__(
        self,
        num_envs: int = 1,
        players: int | None = None,
        *,
        opponents: str | Sequence[str] = "greedy",
        seat: Seat = 0,
        rules: Rules | str | None = None,
        start: Position | None = None,
        max_plies: int | None = 1000,
        shaping: float = 0.0,
        on_illegal: OnIllegal = "forfeit",
        render_mode: str | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        threads: int | None = None,
    ) -> None:
        start = playable_start(players, rules, start)
        self.num_envs = whole_number("num_envs", num_envs, 1, _MOST_ENVS)
        learner = Learner(start, opponents, seat, shaping)
        self._games = LearnerBatch(self.num_envs, start, learner, max_plies, on_illegal, threads)
        self._mode = _checked_autoreset(autoreset_mode)
        self._ended = np.zeros(self.num_envs, np.bool)
        self.metadata = self.metadata | {"autoreset_mode": self._mode}
        self.render_mode = _render.checked_mode(render_mode)
        self.single_observation_space = planes_space(start)
        self.single_action_space = spaces.Discrete(ACTIONS)
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)

    def position(self, index: int) -> Position:
        """The position of one game."""
        return self._games.position(index)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Planes, dict[str, Any]]:
        """Start every game, or those where `options["reset_mask"]` is true."""
        chosen = (options or {}).get("reset_mask")
        if chosen is None:
            super().reset(seed=checked_seed(seed))
            self._games.restart(self.np_random)
            self._ended.fill(False)
        elif seed is None:
            self._reset_some(np.asarray(chosen))
        else:
            raise SetupError("all games share one seed, so it cannot be given with a reset_mask")
        return self._report()

    def step(
        self, actions: ArrayLike
    ) -> tuple[Planes, NDArray[np.float64], Flags, Flags, dict[str, Any]]:
        """Play the learner's action in each game, and then the opponents' moves."""
        if self._mode is AutoresetMode.DISABLED and self._ended.any():
            raise ResetNeeded(
                f"game {self._ended.argmax()} is over; reset it with options={{'reset_mask': ...}}"
            )
        resting = self._ended
        rewards, terminated, truncated = self._games.play(actions, resting)
        self._ended = terminated | truncated
        last: dict[str, Any] = {}
        if self._mode is AutoresetMode.SAME_STEP and self._ended.any():
            last = self._last_words(self._ended)
            self._reset_some(self._ended.copy())
        elif resting.any():
            self._reset_some(resting)
        observations, info = self._report()
        return observations, rewards, terminated, truncated, info | last

    def action_masks(self) -> Flags:
        """The legal actions as booleans, with shape `(num_envs, 1211)`."""
        return self._games.action_masks()

    def render(self) -> tuple[Any, ...] | None:
        """A frame for each game. `human` prints the boards."""
        positions = map(self.position, range(self.num_envs))
        frames = tuple(_render.render(position, self.render_mode) for position in positions)
        return None if frames[0] is None else frames

    def _reset_some(self, chosen: Flags) -> None:
        self._games.reset(chosen, self.np_random)
        self._ended[chosen] = False

    def _report(self) -> tuple[Planes, dict[str, Any]]:
        if self.render_mode == "human":
            self.render()
        return self._games.observe(), _marked(self._games.info(), np.ones(self.num_envs, np.bool))

    def _last_words(self, ended: Flags) -> dict[str, Any]:
        """The `info` entries of games that are about to restart, as `SyncVectorEnv` gives them."""
        observations, final = self._games.observe(), np.full(self.num_envs, None, object)
        for game in np.flatnonzero(ended):
            final[game] = observations[game].copy()
        info = self._games.info()
        for rows in info.values():
            rows[~ended] = 0
        return _marked({"final_obs": final, "final_info": _marked(info, ended)}, ended)


def _marked(info: dict[str, Any], present: Flags) -> dict[str, Any]:
    """`info` with Gymnasium's `_key` beside each key, which says which games have the entry."""
    return info | {f"_{key}": present.copy() for key in info}


def _checked_autoreset(mode: AutoresetMode | str) -> AutoresetMode:
    try:
        return AutoresetMode(mode)
    except ValueError:
        known = ", ".join(known.value for known in AutoresetMode)
        raise SetupError(f"autoreset_mode is one of {known}, not {shown(mode)}") from None
