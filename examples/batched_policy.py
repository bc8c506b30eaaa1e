"""A NumPy policy plays a whole batch of games at once, as red against greedy blue."""

import argparse
import time

import numpy as np

import sternhalma as sh

# In the mover's view the target is always at the bottom, so one table serves every seat.
# The last item is for the pass, which has a hole of its own.
COST = np.array([sh.board.distance(hole, "q1") ** 2 for hole in sh.board.HOLES] + [0], np.float32)


def policy(batch: sh.Batch, random: np.random.Generator) -> np.ndarray:
    """Score every legal action of every game, and take the best of each.

    A network would score all 1211 actions instead, and apply `batch.action_mask()`.
    """
    offsets, actions, origins, destinations = batch.legal_moves()
    games = np.repeat(np.arange(len(batch)), np.diff(offsets))
    scores = COST[origins] - COST[destinations] + random.random(len(actions))
    best = np.maximum.reduceat(scores, offsets[:-1])
    return np.maximum.reduceat(np.where(scores == best[games], actions, -1), offsets[:-1])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=1024, help="games in the batch")
    parser.add_argument("--steps", type=int, default=500, help="plies in each of them")
    arguments = parser.parse_args()

    batch, random = sh.Batch(arguments.size, seed=1), np.random.default_rng(1)
    wins = losses = truncations = 0
    started = time.perf_counter()
    for _ in range(arguments.steps):
        # Games restart as they end, so both seats are to move somewhere in the batch.
        actions = np.where(batch.turn == 0, policy(batch, random), batch.sample("greedy"))
        step = batch.step(actions)
        wins += (step.rewards[:, 0] > 0).sum()
        losses += (step.rewards[:, 0] < 0).sum()
        truncations += step.truncated.sum()
    rate = arguments.size * arguments.steps / (time.perf_counter() - started)
    print(f"won {wins}, lost {losses}, truncated {truncations}; {rate:,.0f} plies/s")


if __name__ == "__main__":
    main()
