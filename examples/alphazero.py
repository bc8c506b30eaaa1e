"""Learn two-player Chinese Checkers from nothing, by self-play with Gumbel search.

    python examples/alphazero.py --minutes 20
    python examples/alphazero.py --minutes 5 --rules anti_block,diamond25 --checkpoint small.pt

It needs PyTorch, and uses a GPU if there is one. A stopped run goes on from its checkpoint.
"""

import argparse
import math
import random
import time
from collections import deque
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import torch
from rich.progress import Progress
from torch import Tensor, nn

import sternhalma as sh

GAMES, SIMULATIONS, ROUND = 256, 16, 8  # Games at once, simulations a move, and plies a round.
MEMORY, REUSE = 200, 4  # The plies of all games that are remembered, and the uses of each.
WIDTH, RATE, VALUE_WEIGHT, LAMBDA = 384, 1e-3, 100, 0.8
DEVICE = torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")
HOLES = 121 + 1  # The pass goes from and to a hole of its own.
_REFLECTED = [sh.board.hole_at(-q - r, r) for q, r in map(sh.board.axial, sh.board.HOLES)]
MIRROR = torch.tensor([*_REFLECTED, 121], device=DEVICE)


def inputs(batch: sh.Batch) -> list[Tensor]:
    """The planes and the mover's lead in steps, and for each legal move its game and its holes."""
    offsets, _, *holes = batch.legal_moves()
    games = np.repeat(np.arange(len(batch)), np.diff(offsets))
    lead = np.diff(batch.distances())[:, 0]
    parts = batch.observe(), lead, games, np.stack(holes)
    return [torch.as_tensor(part, device=DEVICE) for part in parts]


class Network(nn.Module):
    """A move's logit is one for its origin plus one for its destination."""

    def __init__(self) -> None:
        super().__init__()
        hidden = [nn.Linear(2 * 121, WIDTH), nn.ReLU(), nn.Linear(WIDTH, WIDTH), nn.ReLU()]
        self.layers = nn.Sequential(*hidden, nn.Linear(WIDTH, 2 * HOLES + 1))
        self.lead_weight = nn.Parameter(torch.zeros(()))

    def forward(
        self, planes: Tensor, lead: Tensor, games: Tensor, holes: Tensor
    ) -> tuple[Tensor, Tensor]:
        out = self.layers(planes.flatten(1).float())
        origins, destinations = games * out.shape[1] + holes
        cells = out.flatten()
        logits = cells.index_select(0, origins) + cells.index_select(0, destinations + HOLES)
        return logits, (out[:, -1] + self.lead_weight * lead / 4).tanh()

    @torch.inference_mode()
    def evaluate(self, leaves: sh.Batch) -> tuple[Tensor, Tensor]:
        logits, values = self(*inputs(leaves))
        # Each search sharpens the prior that it is given, until nothing new would be tried.
        return 0.75 * logits.cpu(), values.cpu()


def self_play(network: Network, rules: str, seed: int) -> Iterator[list[tuple[Any, ...]]]:
    """Rounds of plies, without end. Random moves show the network what good play avoids."""
    batch = sh.Batch(
        GAMES, rules=rules, seed=seed, max_plies=250, at_limit="score", autoreset=False, threads=1
    )
    search, chance = sh.TreeSearch(batch, "gumbel", seed, considered=8), np.random.default_rng(seed)
    scale, opening = batch.distances().max() / 8, chance.integers(12, size=GAMES)
    while True:
        plies = []
        for _ in range(ROUND):
            seen, result = inputs(batch), search.run(network.evaluate, SIMULATIONS)
            is_random = (opening > 0) | (chance.random(GAMES) < 0.02)
            step = search.step(np.where(is_random, batch.sample("random"), result.actions))
            theirs, own = batch.distances().T
            lead = np.tanh((theirs - own) / scale)
            score = (step.rewards[np.arange(GAMES), 1 - batch.turn] + lead) / 2
            ended = step.terminated
            plies.append((seen, result, is_random, lead, ended, score))
            batch.reset(ended)
            opening = np.where(ended, chance.integers(12, size=GAMES), opening - 1)
        yield plies


def examples(plies: list[tuple[Any, ...]], impatience: float) -> Iterator[list[Tensor]]:
    """A training batch for each ply. A value is the game's end blended with the searches: TD(λ).

    With the chance `impatience`, a game counts as cut off after each ply and scored by distance.
    That gives the network something to learn from before it can finish a game.
    """
    later = None
    for seen, result, is_random, lead, ended, score in reversed(plies):
        searched = result.values[:, 0]
        future = searched if later is None else impatience * lead - (1 - impatience) * later
        value = np.where(is_random, searched, np.where(ended, score, future)).astype(np.float32)
        later = LAMBDA * value + (1 - LAMBDA) * searched
        yield [*seen, *(torch.as_tensor(part, device=DEVICE) for part in (result.policy, value))]


def loss(network: Network, example: list[Tensor]) -> Tensor:
    planes, lead, games, holes, policy, target = example
    if random.random() < 0.5:
        planes, holes = planes[..., MIRROR[:-1]], MIRROR[holes]
    logits, values = network(planes, lead, games, holes)
    highest = torch.full_like(values, -math.inf).scatter_reduce(0, games, logits.detach(), "amax")
    logits = logits - highest[games]
    totals = torch.zeros_like(values).index_add(0, games, logits.exp())
    cross_entropy = totals.log().mean() - (policy * logits).sum() / len(values)
    return cross_entropy + VALUE_WEIGHT * (values - target).square().mean()


def wins(network: Network, rules: str, games: int, simulations: int) -> str:
    """Matches against two rivals. They only measure: nothing is learnt from them."""
    agent, lines = sh.TreeAgent(network.evaluate, simulations), []
    for rival in "greedy", "search:level=3":
        report = sh.match.run([agent, rival], games, rules=rules, max_plies=300, seed=1)
        lines.append(f"{report.standings[0].wins} of {report.games} against {rival}")
    return f"with {simulations} simulations, wins " + " and ".join(lines)


def train(rules: str, minutes: float, seed: int, checkpoint: Path, games: int) -> Network:
    torch.manual_seed(seed)
    random.seed(seed)
    network, spent = Network().to(DEVICE), 0.0
    optimizer = torch.optim.AdamW(network.parameters(), RATE, fused=True)
    if checkpoint.exists():
        saved_rules, spent, weights, moments = torch.load(checkpoint, DEVICE)
        if saved_rules != rules:
            raise SystemExit(f"{checkpoint} is for {saved_rules}; name another with --checkpoint")
        network.load_state_dict(weights)
        optimizer.load_state_dict(moments)
    memory: deque[list[Tensor]] = deque(maxlen=MEMORY)
    rounds = self_play(network, rules, seed + round(60 * spent))
    started = time.monotonic() - 60 * spent
    with Progress(transient=True) as bar:
        task = bar.add_task("self-play", total=minutes)
        while (done := spent / minutes) < 1:
            memory.extend(examples(next(rounds), impatience=0.1 * 0.03**done))
            optimizer.param_groups[0]["lr"] = RATE * (1.02 + math.cos(math.pi * done)) / 2
            for example in random.choices(memory, k=REUSE * ROUND):
                optimizer.zero_grad()
                loss(network, example).backward()
                optimizer.step()
            spent = (time.monotonic() - started) / 60
            bar.update(task, completed=spent)
            if int(10 * spent / minutes) > int(10 * done):
                state, unfinished = [network.state_dict(), optimizer.state_dict()], f"{checkpoint}~"
                torch.save([rules, spent, *state], unfinished)
                Path(unfinished).replace(checkpoint)
                score = wins(network, rules, max(2, games // 4), SIMULATIONS)
                print(f"{spent:4.1f} minutes:", score)
    return network


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rules", default="anti_block")
    parser.add_argument("--minutes", type=float, default=20)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--checkpoint", type=Path, default="alphazero.pt")
    parser.add_argument("--games", type=int, default=200, help="the length of the last matches")
    options = parser.parse_args()
    trained = train(**vars(options))
    print("At the end:", wins(trained, options.rules, options.games, simulations=200))
