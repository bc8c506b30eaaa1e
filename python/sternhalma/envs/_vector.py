"""The Gymnasium vector environment."""

from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.error import ResetNeeded
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike, NDArray

from sternhalma._agents import Agents
from sternhalma._arguments import checked_seed, start_position
from sternhalma._batch.checks import checked_actions
from sternhalma._errors import SetupError
from sternhalma._native import Position, brief, whole_number
from sternhalma._values import AtLimit, Rules
from sternhalma.envs import _render
from sternhalma.envs._episodes import NO_ACTION, EpisodeBatch, Flags, OnIllegal, Planes
from sternhalma.envs._opponents import Learner, MaskInObservation, Observation, Seat
from sternhalma.envs._pickles import restored, saved

# Gymnasium keeps several arrays of bounds for a batched space, before anything is played.
_MAX_ENVS = 2**20


class ChineseCheckersVectorEnv(VectorEnv[Observation, ArrayLike, NDArray[Any]]):
    """`num_envs` games of `ChineseCheckersEnv` on one `Batch`, in any of the autoreset modes.

    `max_episode_steps` truncates an episode after that many steps, as in `gymnasium.make`.
    """

    metadata = _render.METADATA | {"autoreset_mode": AutoresetMode.NEXT_STEP}

    def __init__(
        self,
        num_envs: int = 1,
        players: int | None = None,
        *,
        opponents: Agents = "greedy",
        seat: Seat = 0,
        rules: Rules | str | None = None,
        start: Position | None = None,
        max_plies: int | None = 1000,
        at_limit: AtLimit = "truncate",
        max_episode_steps: int | None = None,
        shaping: float = 0.0,
        mask_in_observation: MaskInObservation = False,
        on_illegal: OnIllegal = "forfeit",
        render_mode: str | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        threads: int | None = None,
    ) -> None:
        start = start_position(players, rules, start)
        self.num_envs = whole_number("num_envs", num_envs, 1, _MAX_ENVS)
        self._learner = Learner(start, opponents, seat, shaping, mask_in_observation)
        self._games = EpisodeBatch(self.num_envs, start, max_plies, on_illegal, threads, at_limit)
        try:
            self._mode = AutoresetMode(autoreset_mode)
        except ValueError:
            known, given = ", ".join(mode.value for mode in AutoresetMode), brief(autoreset_mode)
            raise SetupError(f"autoreset_mode is one of {known}, not {given}") from None
        self._ended = np.zeros(self.num_envs, np.bool)
        self._steps = np.zeros(self.num_envs, np.int64)
        self._max_steps = _step_limit(max_episode_steps)
        self.metadata = self.metadata | {"autoreset_mode": self._mode}
        self.render_mode = _render.checked_mode(render_mode)
        self.single_observation_space = self._learner.observation_space(start)
        self.single_action_space = spaces.Discrete(self._games.actions)
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)

    @property
    def autoreset_mode(self) -> AutoresetMode:
        """When a finished game restarts."""
        return self._mode

    def position(self, index: int) -> Position:
        """The position of one game."""
        return self._games.batch.position(index)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        """Start every game, or those where `options["reset_mask"]` is true.

        The flags in `info`, such as `_action_mask`, are true only for the games that were reset.
        The other rows hold their current values, where `SyncVectorEnv` has zeros.
        """
        chosen = (options or {}).get("reset_mask")
        if chosen is None:
            super().reset(seed=checked_seed(seed))
            self._games.restart(seed=int(self.np_random.integers(2**63)))
            chosen = np.ones(self.num_envs, np.bool)
        elif seed is not None:
            raise SetupError("all games share one seed, so it cannot be given with a reset_mask")
        chosen = np.asarray(chosen)
        self._reset_games(chosen)
        return self._observations_and_info(chosen)

    def step(
        self, actions: ArrayLike
    ) -> tuple[Observation, NDArray[np.float64], Flags, Flags, dict[str, Any]]:
        """Play the learner's action in each game, and then the opponents' moves."""
        if self._mode is AutoresetMode.DISABLED and self._ended.any():
            raise ResetNeeded(
                f"game {self._ended.argmax()} is over; reset it with options={{'reset_mask': ...}}"
            )
        # A game that ended in the last step ignores its action, and reports nothing more.
        games, ended = self._games, self._ended
        given = checked_actions(actions, len(games.batch))
        last = games.actions - 1
        if (wrong := ((given < 0) | (given > last)) & ~ended).any():
            game = wrong.argmax()
            raise SetupError(f"game {game}: an action is from 0 to {last}, not {given[game]}")
        chosen = np.where(ended, NO_ACTION, given.astype(np.int64))
        rewards = self._learner.step(games, games.seats, chosen, self.np_random)
        rewards[ended] = 0
        terminated, truncated = games.terminated & ~ended, games.truncated & ~ended
        self._steps += 1
        if self._max_steps is not None:
            truncated |= (self._steps >= self._max_steps) & ~ended
        self._ended = terminated | truncated
        endings = int(self._ended.sum()), int((games.forfeited() & self._ended).sum())
        final: dict[str, Any] = {}
        if self._mode is AutoresetMode.SAME_STEP and self._ended.any():
            final = self._final_info(self._ended)
            self._reset_games(self._ended.copy())
        elif ended.any():
            self._reset_games(ended)
        observations, info = self._observations_and_info(np.ones(self.num_envs, np.bool))
        self._learner.count_endings(*endings)
        return observations, rewards, terminated, truncated, info | final

    def action_masks(self) -> Flags:
        """The legal actions as booleans, with shape `(num_envs, actions)`."""
        return self._games.action_mask()

    def render(self) -> tuple[Any, ...] | None:
        """A frame for each game. `human` prints the boards."""
        positions = map(self.position, range(self.num_envs))
        frames = tuple(_render.render(position, self.render_mode) for position in positions)
        return None if frames[0] is None else frames

    def _reset_games(self, chosen: Flags) -> None:
        games = self._games
        games.reset(chosen)
        games.seats[chosen] = self._learner.seats(int(chosen.sum()), self.np_random)
        self._learner.play_opponents(games, games.seats, self.np_random)
        self._ended[chosen], self._steps[chosen] = False, 0

    def _observations_and_info(self, present: Flags) -> tuple[Observation, dict[str, Any]]:
        if self.render_mode == "human":
            self.render()
        planes, info = self._observe()
        observations = self._learner.observation(planes, info["action_mask"])
        return observations, _with_masks(info, present)

    def _observe(self) -> tuple[Planes, dict[str, Any]]:
        games, seats = self._games, self._games.seats
        return games.observe(seats), self._learner.info(games, seats.astype(np.int64))

    def _final_info(self, ended: Flags) -> dict[str, Any]:
        """The `info` entries of games that are about to restart, as `SyncVectorEnv` gives them."""
        (planes, info), final = self._observe(), np.full(self.num_envs, None, object)
        for game in np.flatnonzero(ended):
            final[game] = self._learner.observation(planes[game].copy(), info["action_mask"][game])
        for rows in info.values():
            rows[~ended] = 0
        return _with_masks({"final_obs": final, "final_info": _with_masks(info, ended)}, ended)

    def __getstate__(self) -> dict[str, Any]:
        return saved(
            self,
            games=self._games.state(),
            learner=self._learner.state(),
            mode=self._mode,
            ended=self._ended,
            steps=self._steps,
            max_steps=self._max_steps,
        )

    def __setstate__(self, state: dict[str, Any]) -> None:
        state = restored(self, state)
        self._games = EpisodeBatch.from_state(state["games"])
        self._learner = Learner(state["games"]["settings"]["start"], **state["learner"])
        self._mode, self._ended = state["mode"], state["ended"]
        self._steps, self._max_steps = state["steps"], state["max_steps"]


def _step_limit(max_episode_steps: int | None) -> int | None:
    """A checked `max_episode_steps=`. As in `gymnasium.make`, -1 sets no limit."""
    if max_episode_steps is None or max_episode_steps == -1:
        return None
    return whole_number("max_episode_steps", max_episode_steps, 1, 2**63 - 1)


def _with_masks(info: dict[str, Any], present: Flags) -> dict[str, Any]:
    """`info` with Gymnasium's `_key` beside each key, which says which games have the entry."""
    return info | {f"_{key}": present.copy() for key in info}
