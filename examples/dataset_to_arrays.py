"""Read a dataset into arrays, and fit a linear model that tells who is going to win.

It needs the `data` extra. Give it a folder from `sternhalma simulate --out`, or let it make one.
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np

from sternhalma import datasets


def fit(folder: Path) -> None:
    """Ridge regression from the planes to the outcome. Every fifth game is held out."""
    gram = moments = 0.0
    plies = 0
    for batch in datasets.read_arrays(folder):
        rows = batch.game % 5 != 0
        planes = batch.observation.reshape(len(batch), -1)[rows].astype(np.float32)
        gram += planes.T @ planes
        moments += planes.T @ batch.outcome[rows]
        plies += len(batch)
    for name in "observation", "mask", "action", "outcome":
        array = getattr(batch, name)
        print(f"{name:<12}{array.dtype!s:<8}{array.shape}")
    weights = np.linalg.solve(gram + 100 * np.eye(len(moments)), moments)

    right = tested = 0
    for batch in datasets.read_arrays(folder):
        # An outcome of 0 means that the game was truncated, which says nothing about a winner.
        rows = (batch.game % 5 == 0) & (batch.outcome != 0)
        predicted = batch.observation.reshape(len(batch), -1)[rows] @ weights
        right += ((predicted > 0) == (batch.outcome[rows] > 0)).sum()
        tested += rows.sum()
    print(f"{plies:,} plies; the outcome is predicted in {right / tested:.1%} of those held out")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path, help="a dataset of one seating")
    parser.add_argument("--games", type=int, default=5000, help="games to play without a folder")
    arguments = parser.parse_args()
    if arguments.folder:
        fit(arguments.folder)
        return
    with tempfile.TemporaryDirectory() as scratch:
        datasets.generate(scratch, arguments.games, agents="greedy:noise=0.1", seed=1)
        fit(Path(scratch))


if __name__ == "__main__":
    main()
