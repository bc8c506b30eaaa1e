"""Train the engine's evaluation from plain distances, and let an SPRT judge it against level 3.

It needs only NumPy, and writes the network to `mine.npz`. docs/networks.md explains the formula.
"""

import argparse

import numpy as np
from numpy.typing import NDArray

import sternhalma as sh

Array = NDArray[np.float32]

UNITS, NODES, PLIES, TRUST = 64, 300, 80, 0.7
ROWS, EPOCHS, RATE = 512, 3, 0.008


def play(network: sh.Network, games: int, chance: np.random.Generator) -> tuple[Array, Array]:
    """The positions of some games and their mirror images, each with the mover's lead in moves."""
    batch = sh.Batch(games, seed=chance.integers(2**32), threads=1, autoreset=False)
    history = []
    for ply in range(PLIES):
        actions, scores = batch.search(nodes=NODES, network=network)
        # Games that are all alike would teach nothing.
        strays = chance.random(games) < (1 if ply < 4 else 0.1)
        history.append((batch.observe(), actions, scores / 100, batch.winners < 0, strays))
        batch.step(np.where(strays, batch.sample("greedy:noise=0.5"), actions))
    planes, actions, leads, is_open, strays = map(np.array, zip(*history, strict=True))
    # TD(λ): where the engine's move was played, the next search knows better.
    for ply in reversed(range(PLIES - 1)):
        leads[ply] -= TRUST * (is_open[ply + 1] & ~strays[ply]) * (leads[ply] + leads[ply + 1])
    mirrored, _ = sh.encoding.mirror(planes[is_open], actions[is_open])
    return np.concatenate([planes[is_open], mirrored]), np.tile(leads[is_open], 2).astype("f4")


def slopes(model: dict[str, Array], planes: Array, leads: Array) -> dict[str, Array]:
    """The gradient of the Huber loss, where a lead is the rival's cost less the mover's."""
    # The rival's view is the mover's with the planes swapped and the board turned round.
    views = np.stack([planes, planes[:, ::-1, ::-1]]).reshape(2, -1, 242).astype("f4")
    levels = np.clip(views @ model["weights"].reshape(242, -1) + model["biases"], 0, 1)
    costs = levels**2 @ model["outputs"][..., None] + views @ model["direct"].reshape(242, 1)
    miss = np.clip(costs[1] - costs[0] - leads[:, None], -1, 1)
    outer = np.stack([-miss, miss])
    inner = outer * model["outputs"][:, None] * 2 * levels * (levels < 1)
    return {
        "weights": (views.mT @ inner).sum(axis=0).reshape(2, 121, -1),
        "biases": inner.sum(axis=(0, 1)),
        "outputs": (outer * levels**2).sum(axis=1),
        "direct": (views.mT @ outer).sum(axis=0).reshape(2, 121),
    }


def train(rounds: int, games: int, seed: int) -> sh.Network:
    """Each round plays with the network so far, and fits it by Adam to the last three rounds."""
    network, chance, recent = sh.Network.from_distances(), np.random.default_rng(seed), []
    model = {
        "weights": 0.05 * chance.standard_normal((2, 121, UNITS), np.float32),
        "biases": np.full(UNITS, 0.35, np.float32),
        "outputs": np.tile(0.05 * chance.standard_normal(UNITS, np.float32), (2, 1)),
        "direct": network.arrays()["direct"],
    }
    for done in range(1, rounds + 1):
        recent = [*recent[-2:], play(network, games, chance)]
        planes, leads = map(np.concatenate, zip(*recent, strict=True))
        means, squares = dict.fromkeys(model, 0.0), dict.fromkeys(model, 1.0)
        for rate in np.linspace(RATE, 0, EPOCHS * len(recent[-1][1]) // ROWS).tolist():
            rows = chance.integers(len(leads), size=ROWS)
            for name, slope in slopes(model, planes[rows], leads[rows]).items():
                means[name] += 0.1 * (slope - means[name])
                squares[name] += 0.01 * (slope**2 + 1e-4 - squares[name])
                model[name] -= rate * means[name] / np.sqrt(squares[name])
            model["outputs"] = model["outputs"].clip(-2.5, 2.5)  # The engine takes no more.
        network = sh.Network(**model)
        print(f"round {done} of {rounds}", flush=True)
    return network


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rounds", type=int, default=30)
    parser.add_argument("--round-games", type=int, default=500)
    parser.add_argument("--games", type=int, default=200, help="the length of the last match")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--out", default="mine.npz")
    options = parser.parse_args()
    train(options.rounds, options.round_games, options.seed).save(options.out)
    entrants = [f"search:nodes=2000,network={options.out}", "search:level=3"]
    print(sh.match.run(entrants, sprt=(0, 50), seed=options.seed), end="\n\n")
    print(sh.match.run(entrants, options.games, seed=options.seed + 1))
