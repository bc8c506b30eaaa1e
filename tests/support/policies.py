"""Agents that are callables."""

import numpy as np

import sternhalma as sh

_ROWS = np.array([*(sh.board.axial(hole)[1] for hole in sh.board.HOLES), 0])


def forward(batch):
    """The first of the moves that gain the most rows, so a function of the position alone."""
    offsets, actions, origins, destinations = batch.legal_moves()
    ranked = (_ROWS[origins] - _ROWS[destinations]) * 2048 + actions
    return np.minimum.reduceat(ranked, offsets[:-1]) % 2048


def network(weights):
    """Always the same name, and the move that a table of random weights likes best."""
    logits = np.random.default_rng(weights).random(sh.encoding.action_count()) + 1

    def policy(batch):
        return (batch.action_mask() * logits).argmax(axis=1)

    return policy


def sampler(weights):
    """Always the same name, and noise that the batch's seed fixes."""
    return lambda batch: batch.sample(f"greedy:noise={weights / 4}")


def restless(seed):
    """Random moves from a generator of its own, so it never repeats itself."""
    generator = np.random.default_rng(seed)

    def policy(batch):
        mask = batch.action_mask()
        return (mask * (generator.random(mask.shape) + 1)).argmax(axis=1)

    return policy


def clumsy(batch):
    """An action that is never legal."""
    return np.full(len(batch), -1)


def failing(batch):
    """Raises one of the errors that the command line shortens when they are the library's."""
    return sh.Position.from_fen("weights")


def chatty(batch):
    """`forward`, with a line that a match runner could take for an answer."""
    print("bestmove a1-a1")
    return forward(batch)


def forward_move(position):
    """The move of `forward`."""
    return sh.encoding.decode(position, *forward(sh.Batch.from_positions([position])))


def lead(leaves):
    """An evaluator for two players: no prior, and the mover's lead in steps as the value."""
    own, theirs = leaves.distances().T
    return None, np.tanh((theirs - own) / 10)
