"""How often a network of `examples/alphazero.py` keeps a win on the solved board `diamond25`.

python examples/alphazero.py --minutes 2.5 --rules anti_block,diamond25 --checkpoint small.pt
PYTHONPATH=examples:tests python benches/kept_wins.py small.pt
"""

import sys
from itertools import islice

import torch
from alphazero import DEVICE, Network

import sternhalma as sh
from support.won_positions import keeps_the_win, won_placements

POSITIONS, SIMULATIONS = 2000, 200


if __name__ == "__main__":
    rules, _, weights, _ = torch.load(sys.argv[1], DEVICE)
    solved = sh.solve(rules)
    losable = (root for root, wins in won_placements(solved) if not all(wins.values()))
    positions = list(islice(losable, POSITIONS))
    torch.manual_seed(1)
    untrained, trained = Network().to(DEVICE), Network().to(DEVICE)
    trained.load_state_dict(weights)
    for name, network in ("untrained", untrained), ("trained", trained):
        batch = sh.Batch.from_positions(positions, seed=1)
        batch.step(sh.TreeAgent(network.evaluate, SIMULATIONS)(batch))
        kept = sum(keeps_the_win(solved, batch.position(game)) for game in range(POSITIONS))
        print(f"{name}: {kept / POSITIONS:.1%} of {POSITIONS} moves keep the win")
