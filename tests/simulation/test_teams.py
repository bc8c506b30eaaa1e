"""Teams in playouts, totals, batches and the tree search."""

import numpy as np
import pytest

import sternhalma as sh
from sternhalma import reference
from support.batches import follow_the_reference
from support.policies import forward

every_seating = pytest.mark.parametrize(
    ("players", "rules"), [(4, "pairs,star37"), (6, "anti_block,pairs,star37"), (6, "star37,trios")]
)


@every_seating
@pytest.mark.parametrize("agent", ["greedy:noise=0.1", forward])
def test_games_replay_under_the_reference(players, rules, agent):
    settings = {"rules": rules, "max_plies": 200, "opening_plies": 6, "keep_moves": True}
    result = sh.simulate(100, players, agent, 1, **settings)
    for index in np.flatnonzero(result.winners >= 0)[[0, -1]]:
        position = reference.Position.from_fen(result.start.fen())
        for ply in result.game(index).history:
            position = position.play(ply.path)
        assert position.winner == result.colors[result.winners[index]]


@every_seating
def test_a_batch_follows_the_reference(players, rules):
    start = sh.Position.start(players, rules)
    assert "finished" in follow_the_reference(start, "greedy", 200, 16 * players)


@every_seating
def test_totals_count_wins_by_team(players, rules):
    result = sh.simulate(300, players, seed=1, rules=rules)
    totals = sh.summarize(300, players=players, seed=1, rules=rules)
    teams = [result.start.team(result.colors[seat]) for seat in result.winners if seat >= 0]
    assert {tuple(team["colors"]): team["wins"]["games"] for team in totals["teams"]} == {
        team: teams.count(team) for team in map(result.start.team, result.colors)
    }
    for seat in totals["seats"]:
        assert seat["wins"]["games"] == teams.count(result.start.team(seat["color"]))


def test_a_won_game_has_the_search_score_of_the_movers_team():
    pieces = {"red": ["n1"], "yellow": ["g9"], "blue": ["d1"], "purple": ["j1"]}
    turns = [sh.Position.from_pieces(pieces, color, "pairs") for color in pieces]
    assert (sh.Batch.from_positions(turns).search(depth=1)[1] / 10**6).tolist() == [1, -1, 1, -1]


@pytest.mark.parametrize("selection", ["gumbel", "puct"])
def test_a_search_finds_a_win_that_the_partner_completes(selection):
    pieces = {"red": ["m5"], "yellow": ["g9"], "blue": ["e5"], "purple": ["j1"]}
    start = sh.Position.from_pieces(pieces, rules="pairs")
    agent = sh.TreeAgent(lambda leaves: (None, np.zeros(len(leaves))), 600, selection)
    result = sh.simulate(4, agents=[agent, "random"] * 2, seed=1, start=start, max_plies=3)
    assert result.winners.tolist() == [2] * 4


@pytest.mark.parametrize(
    ("players", "rules", "given", "expected"),
    [
        (4, "pairs", [0.5, 0, 0, -0.5], [0.25, -0.25, 0.25, -0.25]),
        (6, "pairs", [1, 0, 0, 0, -1, 0], [0.5, -0.5, 0, 0.5, -0.5, 0]),
        (6, "trios", [0.75, 0, 0, 0, 0, 0], [0.25, 0, 0.25, 0, 0.25, 0]),
        (4, "pairs", 0.5, [0.5, -0.5, 0.5, -0.5]),
        (6, "trios", 0.5, [0.5, -0.5] * 3),
    ],
)
def test_partners_share_their_values(players, rules, given, expected):
    batch = sh.Batch(1, players, rules=rules)
    batch.step(batch.sample())
    search = sh.TreeSearch(batch)
    search.select()
    search.backup(None, [given])
    assert search.result().values.tolist() == [expected]


def test_one_value_does_not_do_for_three_teams():
    search = sh.TreeSearch(sh.Batch(1, 6, rules="pairs"))
    with pytest.raises(sh.SetupError, match=r"shape \(1, 6\), not \(1,\)"):
        search.run(lambda leaves: (None, np.zeros(len(leaves))))
