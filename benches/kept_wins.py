"""How often a network of `examples/alphazero.py` keeps a win on the solved board `diamond25`.

python examples/alphazero.py --minutes 2.5 --rules anti_block,diamond25 --checkpoint small.pt
PYTHONPATH=examples python benches/kept_wins.py small.pt
"""

import random
import sys
from collections.abc import Iterator
from itertools import islice

import torch
from alphazero import DEVICE, Network

import sternhalma as sh

POSITIONS, SIMULATIONS = 2000, 200


def is_kept(solution: sh.Solution, after: sh.Position) -> bool:
    plies = solution.win_in(after)
    return plies is not None and plies <= 0


def tests(solution: sh.Solution) -> Iterator[sh.Position]:
    """Random placements that the mover wins, but not with every move."""
    start, chance = sh.Position.start(2, solution.rules), random.Random(1)
    holes, size = list(sh.board.holes(start.rules)), len(start.pieces("red"))
    while True:
        taken = chance.sample(holes, 2 * size)
        armies = {"red": taken[:size], "blue": taken[size:]}
        position = sh.Position.from_pieces(armies, rules=start.rules)
        kept = {is_kept(solution, position.play(move)) for move in position.legal_moves()}
        if kept == {True, False}:
            yield position


if __name__ == "__main__":
    rules, _, weights, _ = torch.load(sys.argv[1], DEVICE)
    solved = sh.solve(rules)
    positions = list(islice(tests(solved), POSITIONS))
    torch.manual_seed(1)
    untrained, trained = Network().to(DEVICE), Network().to(DEVICE)
    trained.load_state_dict(weights)
    for name, network in ("untrained", untrained), ("trained", trained):
        batch = sh.Batch.from_positions(positions, seed=1)
        batch.step(sh.TreeAgent(network.evaluate, SIMULATIONS)(batch))
        share = sum(is_kept(solved, batch.position(game)) for game in range(POSITIONS)) / POSITIONS
        print(f"{name}: {share:.1%} of {POSITIONS} moves keep the win")
