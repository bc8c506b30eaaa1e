"""The engine as it would play if it knew nothing of teams."""

import sternhalma as sh


def selfish(agent):
    """A callable that plays each colour of a team as `agent` does for that colour alone.

    The agent is shown `play_on` in place of the teams, where a finished colour passes too.
    """

    def alone(position):
        return sh.Position.from_fen(position.fen().replace(position.rules.teams, "play_on"))

    def policy(batch):
        positions = [alone(batch.position(index)) for index in range(len(batch))]
        seed = int(batch.keys()[0] >> 1)
        return sh.Batch.from_positions(positions, seed, threads=1).sample(agent)

    return policy
