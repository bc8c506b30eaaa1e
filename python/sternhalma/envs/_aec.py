"""The PettingZoo environment."""

from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.error import ResetNeeded
from numpy.typing import NDArray
from pettingzoo import AECEnv  # type: ignore[import-untyped]

from sternhalma._arguments import start_position
from sternhalma._errors import SetupError
from sternhalma._game import Game
from sternhalma._native import MAX_PLIES, Move, Position, brief, whole_number
from sternhalma._values import AtLimit, Rules
from sternhalma.envs import _render
from sternhalma.envs._episodes import Episode, OnIllegal, planes_space
from sternhalma.envs._pickles import restored, saved


class ChineseCheckersAECEnv(AECEnv):  # type: ignore[misc]
    """Every seat is an agent, from `player_0` on, and sees the board from its own side.

    `max_cycles` is PettingZoo's limit, in rounds; it takes the place of `max_plies`.
    """

    metadata = _render.METADATA | {"name": "chinese_checkers_v0", "is_parallelizable": False}

    def __init__(
        self,
        players: int | None = None,
        *,
        rules: Rules | str | None = None,
        start: Position | None = None,
        max_plies: int | None = 1000,
        at_limit: AtLimit = "truncate",
        max_cycles: int | None = None,
        on_illegal: OnIllegal = "raise",
        render_mode: str | None = None,
    ) -> None:
        super().__init__()
        start = start_position(players, rules, start)
        seats = len(start.colors)
        if max_cycles is not None:
            max_plies = seats * whole_number("max_cycles", max_cycles, 1, MAX_PLIES // seats)
        self._episode = Episode(start, max_plies, on_illegal, at_limit)
        self.render_mode = _render.checked_mode(render_mode)
        self.possible_agents = [f"player_{seat}" for seat in range(seats)]
        actions = self._episode.actions
        self.action_spaces = {agent: spaces.Discrete(actions) for agent in self.possible_agents}
        self.observation_spaces = {
            agent: spaces.Dict(
                observation=planes_space(start),
                action_mask=spaces.Box(0, 1, (actions,), np.int8),
            )
            for agent in self.possible_agents
        }
        self.state_space = planes_space(start)

    @property
    def game(self) -> Game:
        """The episode so far, for reading or for `sternhalma.records`."""
        return self._episode.game

    def observation_space(self, agent: str) -> spaces.Dict:
        """The planes under `observation`, and the legal actions under `action_mask`."""
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[np.int64]:
        """The actions of `sternhalma.encoding`: 1211, or 1816 under `camp15`."""
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """Start a game. Nothing in it is left to chance, so the seed has no effect."""
        self._episode.restart()
        self.agents = self.possible_agents.copy()
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = self.rewards.copy()
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = self.terminations.copy()
        self.infos = {agent: {"seat": seat} for seat, agent in enumerate(self.agents)}
        self._select_agent()

    def observe(self, agent: str) -> dict[str, NDArray[Any]]:
        """The agent's view. Its mask is empty unless the agent is to move."""
        if agent not in self.possible_agents:
            known = ", ".join(self.possible_agents)
            raise SetupError(f"{brief(agent)} is not an agent; the agents are {known}")
        seat = self.possible_agents.index(agent)
        if seat == self._episode.mover and not self.game.is_over:
            mask = self._episode.action_mask().view(np.int8)
        else:
            mask = np.zeros(self._episode.actions, np.int8)
        return {"observation": self._episode.observe(seat), "action_mask": mask}

    def state(self) -> NDArray[np.uint8]:
        """The view of `player_0`, which holds the whole board."""
        return self._episode.observe(0)

    def step(self, action: int | None) -> None:
        """Play the selected agent's action. Once the game is over, each agent takes `None`."""
        game = self.game
        if not self.agents:
            raise ResetNeeded("the episode is over; call reset()")
        if game.is_over:
            self._was_dead_step(action)
            return
        self._episode.play(action)
        self._select_agent()

    def render(self) -> str | _render.Image | None:
        """The board as text for `ansi` or as a picture for `rgb_array`. `human` prints it."""
        return _render.render(self.game.position, self.render_mode)

    def close(self) -> None:
        """There is nothing to release."""

    def _select_agent(self) -> None:
        """Select the next agent that has not finished, and pay everyone if the game is over."""
        episode, game = self._episode, self.game
        while game.is_auto_pass:
            game.play(Move.PASS)
        if game.is_over:
            for seat, agent in enumerate(self.possible_agents):
                self.rewards[agent] = episode.reward(seat)
                self.terminations[agent] = not game.truncated
                self.truncations[agent] = game.truncated
            self._accumulate_rewards()
        self.agent_selection = self.possible_agents[episode.mover]
        if self.render_mode == "human":
            self.render()

    def __getstate__(self) -> dict[str, Any]:
        return saved(self, episode=self._episode.state())

    def __setstate__(self, state: dict[str, Any]) -> None:
        self._episode = Episode.from_state(restored(self, state)["episode"])
