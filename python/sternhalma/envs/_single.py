"""The Gymnasium environment."""

from typing import Any, SupportsIndex

import gymnasium
from gymnasium.error import ResetNeeded

from sternhalma._agents import Agents
from sternhalma._arguments import checked_seed, start_position
from sternhalma._game import Game
from sternhalma._native import Position
from sternhalma._values import AtLimit, Rules
from sternhalma.envs import _render
from sternhalma.envs._episodes import Episode, Flags, OnIllegal
from sternhalma.envs._opponents import Learner, MaskInObservation, Observation, Seat
from sternhalma.envs._pickles import restored, saved


class ChineseCheckersEnv(gymnasium.Env[Observation, SupportsIndex]):
    """One learner against some agents. A step is the learner's move and every reply.

    `opponents` is one agent for all other seats, partners included, or one each in turn order after
    the learner. `shaping` is the extra reward for bringing a whole camp across, paid as it goes.
    `mask_in_observation` makes each observation a dictionary of the planes and the legal actions.
    It is `True` for the keys `observation` and `action_mask`, or a pair of other keys.

    An opponent may win during `reset`, which cannot report that. The first `step` then reports the
    ending and ignores its action. An error from a callable opponent is raised whatever `on_illegal`
    says, and the environment then needs a `reset`.

    >>> env = sh.envs.ChineseCheckersEnv(opponents="random")
    >>> observation, info = env.reset(seed=1)
    >>> env.step(info["action_mask"].argmax())[1:4]
    (0.0, False, False)
    """

    metadata = _render.METADATA.copy()

    def __init__(
        self,
        players: int | None = None,
        *,
        opponents: Agents = "greedy",
        seat: Seat = 0,
        rules: Rules | str | None = None,
        start: Position | None = None,
        max_plies: int | None = 1000,
        at_limit: AtLimit = "truncate",
        shaping: float = 0.0,
        mask_in_observation: MaskInObservation = False,
        on_illegal: OnIllegal = "forfeit",
        render_mode: str | None = None,
    ) -> None:
        start = start_position(players, rules, start)
        self._episode = Episode(start, max_plies, on_illegal, at_limit)
        self._learner = Learner(start, opponents, seat, shaping, mask_in_observation)
        self._seat, self._has_ended = 0, False
        self.observation_space = self._learner.observation_space(start)
        self.action_space = gymnasium.spaces.Discrete(self._episode.actions)
        self.render_mode = _render.checked_mode(render_mode)

    @property
    def game(self) -> Game:
        """The episode so far, for reading or for `sternhalma.records`."""
        return self._episode.game

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        """Start a game, and play it up to the learner's first turn."""
        super().reset(seed=checked_seed(seed))
        self._episode.restart()
        self._seat, self._has_ended = int(self._learner.seats(1, self.np_random)[0]), False
        self._learner.play_opponents(self._episode, self._seat, self.np_random)
        return self._observation_and_info()

    def step(self, action: SupportsIndex) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        """Play the learner's action, and then the opponents' moves.

        Under `play_on` or teams, the step that finishes the learner plays the game to its end. If
        1,000 more rounds do not end it, the step returns with the pass as the only action.
        """
        if self._has_ended:
            raise ResetNeeded("the episode is over; call reset()")
        reward = float(self._learner.step(self._episode, self._seat, action, self.np_random))
        observation, info = self._observation_and_info()
        self._has_ended, truncated = self.game.is_over, self.game.truncated
        self._learner.count_endings(self._has_ended, info["forfeited"])
        return observation, reward, self._has_ended and not truncated, truncated, info

    def action_masks(self) -> Flags:
        """The legal actions as booleans. MaskablePPO looks for this method."""
        return self._episode.action_mask()

    def render(self) -> Any:
        """The board as text for `ansi` or as a picture for `rgb_array`. `human` prints it."""
        return _render.render(self.game.position, self.render_mode)

    def _observation_and_info(self) -> tuple[Observation, dict[str, Any]]:
        if self.render_mode == "human":
            self.render()
        info = self._learner.info(self._episode, self._seat)
        planes = self._episode.observe(self._seat)
        return self._learner.observation(planes, info["action_mask"]), info

    def __getstate__(self) -> dict[str, Any]:
        episode, learner = self._episode.state(), self._learner.state()
        return saved(
            self, episode=episode, learner=learner, seat=self._seat, has_ended=self._has_ended
        )

    def __setstate__(self, state: dict[str, Any]) -> None:
        state = restored(self, state)
        self._episode = Episode.from_state(state["episode"])
        self._learner = Learner(state["episode"]["settings"]["start"], **state["learner"])
        self._seat, self._has_ended = state["seat"], state["has_ended"]
