"""PUCT and Gumbel search as they are defined: one tree, every edge stored, and no noise."""

import math

import numpy as np

from sternhalma import encoding


class Node:
    def __init__(self, position, evaluate):
        self.position, self.children, self.visits = position, {}, 1
        self.seat = position.colors.index(position.turn)
        if position.winner:
            self.totals = final_values(position)
            return
        moves = {encoding.encode(position, move): move for move in position.legal_moves()}
        self.moves = dict(sorted(moves.items()))
        logits, values = evaluate(position)
        self.priors = softmax(logits[list(self.moves)])
        self.totals = np.roll(values, self.seat).astype(float)
        self.raw_value = self.totals[self.seat]

    def statistics(self):
        """The visits of each move, and its mean value for the mover."""
        children = [self.children.get(action) for action in self.moves]
        visits = np.array([child.visits if child else 0 for child in children])
        totals = np.array([child.totals[self.seat] if child else 0 for child in children])
        return visits, totals / np.maximum(visits, 1)

    def simulate(self, index, choose, evaluate):
        action = list(self.moves)[index]
        child = self.children.get(action)
        if child is None:
            child = self.children[action] = Node(self.position.play(self.moves[action]), evaluate)
            values = child.totals.copy()
        elif child.position.winner:
            values = final_values(child.position)
            child.visits, child.totals = child.visits + 1, child.totals + values
        else:
            values = child.simulate(choose(child), choose, evaluate)
        self.visits, self.totals = self.visits + 1, self.totals + values
        return values


def softmax(logits):
    weights = np.exp(np.asarray(logits, float) - max(logits))
    return weights / weights.sum()


def final_values(position):
    players, places = len(position.colors), position.places
    if position.rules.play_on:
        by_place = dict(zip(places, np.linspace(1, -1, players), strict=True))
        return np.array([by_place[color] for color in position.colors])
    return np.array([1 if color in places else -1 / (players - 1) for color in position.colors])


def puct(root, evaluate, simulations):
    """The policy target, after the search."""

    def choose(node):
        visits, values = node.statistics()
        values = np.where(visits > 0, values, node.totals[node.seat] / node.visits)
        return np.argmax(values + 1.5 * node.priors * math.sqrt(node.visits) / (1 + visits))

    for _ in range(simulations):
        root.simulate(choose(root), choose, evaluate)
    visits, _ = root.statistics()
    return visits / visits.sum()


def improved_logits(node):
    visits, values = node.statistics()
    seen = visits > 0
    mean = np.average(values[seen], weights=node.priors[seen]) if seen.any() else 0
    mixed = (node.raw_value + visits.sum() * mean) / (1 + visits.sum())
    completed = np.where(seen, values, mixed)
    low, high = completed.min(), completed.max()
    scale = (50 + visits.max()) * 0.1 / max(high - low, 1e-8)
    return np.log(node.priors) + scale * (completed - low)


def halving_schedule(width, simulations):
    """For each simulation, the visits that its move has had before."""
    phases, schedule, passes = max(1, math.ceil(math.log2(width))), [], 0
    while len(schedule) < simulations:
        for _ in range(max(1, simulations // (phases * width))):
            schedule, passes = schedule + [passes] * width, passes + 1
        width = max(width // 2, min(width, 2))
    return schedule[:simulations]


def gumbel(root, evaluate, simulations):
    """The policy target, after the search."""

    def choose(node):
        visits, _ = node.statistics()
        return np.argmax(softmax(improved_logits(node)) - visits / (1 + visits.sum()))

    counts = np.zeros(len(root.moves))
    for wanted in halving_schedule(min(16, len(counts)), simulations):
        index = np.argmax(np.where(counts == wanted, improved_logits(root), -np.inf))
        counts[index] += 1
        root.simulate(index, choose, evaluate)
    return softmax(improved_logits(root))
