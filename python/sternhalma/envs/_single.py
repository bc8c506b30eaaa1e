"""The Gymnasium environment."""

from collections.abc import Sequence
from typing import Any, SupportsIndex

import gymnasium
import numpy as np
from gymnasium.error import ResetNeeded
from numpy.typing import NDArray

from sternhalma._base import Rules, pickled_in, whole_number
from sternhalma._game import Game
from sternhalma._native import Position, agent_move
from sternhalma.encoding import ACTIONS, PASS
from sternhalma.envs import _render
from sternhalma.envs._common import OnIllegal, Planes, checked_seed, planes_space, playable_start
from sternhalma.envs._episode import Episode
from sternhalma.envs._learner import Learner, Seat


@pickled_in("sternhalma.envs")
class ChineseCheckersEnv(gymnasium.Env[Planes, SupportsIndex]):
    """One learner against native opponents. A step is the learner's move and every reply.

    `opponents` is one agent for all, or one each in turn order after the learner. `shaping` is
    the extra reward for bringing all ten pieces across, paid as they advance.
    """

    metadata = _render.render_metadata()

    def __init__(
        self,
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
    ) -> None:
        start = playable_start(players, rules, start)
        self._learner = Learner(start, opponents, seat, shaping)
        self._episode = Episode(start, max_plies, on_illegal)
        self._seat, self._potential, self._has_ended = 0, 0.0, False
        self.observation_space = planes_space(start)
        self.action_space = gymnasium.spaces.Discrete(ACTIONS)
        self.render_mode = _render.checked_mode(render_mode)

    @property
    def game(self) -> Game:
        """The episode so far, for reading or for `sternhalma.records`."""
        return self._episode.game

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Planes, dict[str, Any]]:
        """Start a game, and play it up to the learner's first turn."""
        super().reset(seed=checked_seed(seed))
        self._episode.restart()
        self._seat, self._has_ended = int(self._learner.seats(1, self.np_random)[0]), False
        return self._hand_over()

    def step(self, action: SupportsIndex) -> tuple[Planes, float, bool, bool, dict[str, Any]]:
        """Play the learner's action, and then the opponents' moves."""
        if self._has_ended:
            raise ResetNeeded("the episode is over; call reset()")
        game, number, before = self.game, whole_number("action", action, 0, PASS), self._potential
        # A game can end before the learner's first move; its first step then pays.
        if not game.is_over:
            self._episode.play(number)
        observation, info = self._hand_over()
        reward = self._episode.reward(self._seat) + (self._potential - before)
        self._has_ended, truncated = game.is_over, game.truncated
        return observation, reward, self._has_ended and not truncated, truncated, info

    def action_masks(self) -> NDArray[np.bool]:
        """The legal actions as 1211 booleans. MaskablePPO looks for this method."""
        return np.arange(ACTIONS) == PASS if self.game.is_over else self._episode.mask()

    def render(self) -> Any:
        """The board as text for `ansi` or as a picture for `rgb_array`. `human` prints it."""
        return _render.render(self.game.position, self.render_mode)

    def _hand_over(self) -> tuple[Planes, dict[str, Any]]:
        """Let the opponents move, and give what the learner then sees."""
        episode, game, learner = self._episode, self.game, self._learner
        while not game.is_over and (places := (episode.mover - self._seat) % learner.players):
            seed = self.np_random.bit_generator.random_raw()
            game.play(agent_move(game.position, learner.opponents[places - 1], seed))
        if self.render_mode == "human":
            self.render()
        observation = episode.view(self._seat)
        if learner.shaping:
            self._potential = float(learner.potential(observation))
        return observation, {
            "action_mask": self.action_masks().view(np.int8),
            "seat": self._seat,
            "won": episode.reward(self._seat) > 0,
            "forfeited": game.termination == "forfeit",
        }
