"""What a batch should hold, worked out from the reference."""

import numpy as np
import pytest

import sternhalma as sh
from sternhalma import reference
from support import views


def positions(batch):
    return [batch.position(game) for game in range(len(batch))]


def middle_games(size, players=2, rules="", **settings):
    """Different games that are six rounds old."""
    batch = sh.Batch(size, players, 1, rules=rules, **settings)
    for _ in range(6 * players):
        batch.step(batch.sample("greedy:noise=0.3"))
    return batch


def rewards(position):
    """What a reference position pays if it is won, or else if it is scored."""
    players, places = len(position.colors), position.scored_places()
    if position.rules.play_on:
        return [1 - 2 * places.index(color) / (players - 1) for color in position.colors]
    team = position.team(places[0])
    return [1 if color in team else -len(team) / (players - len(team)) for color in position.colors]


def follow_the_reference(start, agent, max_plies, steps, at_limit="truncate"):
    """Check every array of a batch at every step. Returns the kinds of ending that were seen."""
    batch = sh.Batch(3, start=start, seed=1, max_plies=max_plies, at_limit=at_limit)
    first, players = reference.Position.from_fen(start.fen()), len(start.colors)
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
            is_over = after.winner is not None or plies + 1 == max_plies
            is_won = after.winner is not None or (is_over and at_limit == "score")
            flags = (is_won, is_over and not is_won)
            assert (step.terminated[index], step.truncated[index]) == flags
            paid = rewards(after) if is_won else [0] * players
            assert step.rewards[index] == pytest.approx(paid, abs=1e-6)
            finals += [views.observation(after)] if any(flags) else []
            games[index] = (first, 0) if any(flags) else (after, plies + 1)
            assert batch.position(index).fen() == games[index][0].fen()
            assert batch.plies[index] == games[index][1]
            if any(flags):
                at_the_limit = "adjudication" if is_won else "truncated"
                endings.add("finished" if after.winner else at_the_limit)
        assert np.array_equal(step.final_observation, np.reshape(finals, (-1, players, 121)))
    return endings
