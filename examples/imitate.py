"""Teach a small network the engine's moves, and play it against `greedy`. It needs only NumPy.

python examples/imitate.py
"""

import argparse
import time

import numpy as np
from numpy.typing import NDArray

import sternhalma as sh

Array = NDArray[np.float32]

GAMES, WIDTH, RATE = 256, 256, 0.004
HOLES = 121 + 1  # The pass goes from and to a hole of its own.


class Network:
    """One hidden layer. A move's logit is one for its origin plus one for its destination."""

    def __init__(self, seed: int) -> None:
        shapes, chance = [(2 * 121, WIDTH), (WIDTH, 2 * HOLES)], np.random.default_rng(seed)
        self.weights = [0.05 * chance.standard_normal(shape, np.float32) for shape in shapes]
        self.means = [np.zeros_like(layer) for layer in self.weights]
        self.squares = [np.full_like(layer, 1e-4) for layer in self.weights]

    def forward(self, batch: sh.Batch) -> Array:
        """The logit of each legal action. It keeps the intermediate values for `learn`."""
        self.offsets, self.actions, origins, destinations = batch.legal_moves()
        self.games = np.repeat(np.arange(len(batch)), np.diff(self.offsets))
        self.cells = 2 * HOLES * self.games + [origins, HOLES + destinations]
        self.inputs = batch.observe().reshape(len(batch), -1).astype(np.float32)
        self.hidden = np.maximum(self.inputs @ self.weights[0], 0)
        return (self.hidden @ self.weights[1]).take(self.cells).sum(axis=0)

    def __call__(self, batch: sh.Batch) -> NDArray[np.int64]:
        """The likeliest action in each game. This makes the network an agent."""
        best_first = np.lexsort((-self.forward(batch), self.games))
        return self.actions[best_first[self.offsets[:-1]]]

    def learn(self, batch: sh.Batch, taught: NDArray[np.int64], rate: float) -> None:
        """One step of Adam on the cross-entropy against the actions that are `taught`."""
        logits, starts = self.forward(batch), self.offsets[:-1]
        odds = np.exp(logits - np.maximum.reduceat(logits, starts)[self.games])
        errors = odds / np.add.reduceat(odds, starts)[self.games]
        errors -= self.actions == taught[self.games]
        by_cell = np.bincount(self.cells.ravel(), np.tile(errors, 2), len(batch) * 2 * HOLES)
        outer = by_cell.reshape(len(batch), -1).astype(np.float32)
        inner = (outer @ self.weights[1].T) * (self.hidden > 0)
        for layer, slope in enumerate([self.inputs.T @ inner, self.hidden.T @ outer]):
            self.means[layer] += 0.1 * (slope - self.means[layer])
            self.squares[layer] += 0.01 * (slope**2 + 1e-4 - self.squares[layer])
            self.weights[layer] -= rate * self.means[layer] / np.sqrt(self.squares[layer])


def train(seconds: float, seed: int) -> Network:
    """Half of the moves are the network's own, so it also learns to get out of its mistakes."""
    network, chance = Network(seed), np.random.default_rng(seed)
    batch, started = sh.Batch(GAMES, seed=seed, max_plies=150, threads=1), time.monotonic()
    while (done := (time.monotonic() - started) / seconds) < 1:
        taught, _ = batch.search(depth=1)
        network.learn(batch, taught, RATE * (1 - done))
        played = [batch.sample("random"), network(batch), taught]
        batch.step(np.choose(chance.choice(3, GAMES, p=[0.05, 0.45, 0.5]), played))
        # Games that restart at odd times keep every phase of the game in each batch.
        batch.reset(chance.random(GAMES) < 0.005)
    return network


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seconds", type=float, default=30)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--games", type=int, default=200, help="the length of the match")
    options = parser.parse_args()
    student = train(options.seconds, options.seed)
    print(sh.match.run([student, "greedy"], games=options.games, seed=options.seed))
