"""What a batch should hold, worked out from the reference."""

import numpy as np
import pytest

import sternhalma as sh
from sternhalma import reference
from support import views


def _rewards(position):
    players = len(position.colors)
    if position.winner is None:
        return [0] * players
    if position.rules.play_on:
        return [1 - 2 * position.places.index(color) / (players - 1) for color in position.colors]
    return [1 if color == position.winner else -1 / (players - 1) for color in position.colors]


def follow_the_reference(start, agent, max_plies, steps):
    """Check every array of a batch at every step. Returns the kinds of ending that were seen."""
    batch, players = sh.Batch(3, start=start, seed=1, max_plies=max_plies), len(start.colors)
    first = reference.Position.from_fen(start.fen())
    games, endings = [(first, 0)] * 3, set()
    for _ in range(steps):
        observations, masks, seats = batch.observe(), batch.action_mask(), batch.turn
        assert masks.shape == (3, sh.encoding.action_count(start.rules))
        (offsets, sparse), actions = batch.legal_actions(), batch.sample(agent)
        step, finals = batch.step(actions), []
        for index, (position, plies) in enumerate(games):
            moves = views.moves_by_action(position)
            assert np.array_equal(observations[index], views.observation(position))
            assert np.flatnonzero(masks[index]).tolist() == sorted(moves)
            assert sparse[offsets[index] : offsets[index + 1]].tolist() == sorted(moves)
            assert position.colors[seats[index]] == position.turn
            after = position.play(moves[actions[index]])
            flags = (after.winner is not None, after.winner is None and plies + 1 == max_plies)
            assert (step.terminated[index], step.truncated[index]) == flags
            assert step.rewards[index] == pytest.approx(_rewards(after), abs=1e-6)
            finals += [views.observation(after)] if any(flags) else []
            games[index] = (first, 0) if any(flags) else (after, plies + 1)
            assert batch.position(index).fen() == games[index][0].fen()
            if any(flags):
                endings.add("finished" if after.winner else "truncated")
        assert np.array_equal(step.final_observation, np.reshape(finals, (-1, players, 121)))
    return endings
