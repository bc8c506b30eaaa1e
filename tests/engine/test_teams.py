"""The engine plays for its team."""

import random

import pytest

import sternhalma as sh
from support import cli
from support.holes import holes
from support.selfish import selfish

every_seating = pytest.mark.parametrize(
    ("teams", "players"), [("pairs", 4), ("pairs", 6), ("trios", 6)]
)


def wins(games, players, rules, rivals):
    """How often level 3 wins as the team of yellow."""
    start = sh.Position.start(players, rules)
    team = [color in start.team("yellow") for color in start.colors]
    agents = ["search:level=3" if is_in else rivals for is_in in team]
    return sum(team[seat] for seat in sh.simulate(games, players, agents, 1, rules=rules).winners)


def study(turn="red", **steps):
    """One piece for each colour of two pairs, that many steps from its target."""
    pieces = {}
    for color, count in steps.items():
        target = sh.board.target(color)
        away = {hole: min(sh.board.distance(hole, to) for to in target) for hole in sh.board.HOLES}
        free = (hole for hole in away if [hole] not in pieces.values())
        pieces[color] = [next(hole for hole in free if away[hole] == count)]
    return sh.Position.from_pieces(pieces, turn, "pairs")


@every_seating
def test_greedy_teams_are_beaten(teams, players):
    assert wins(20, players, teams, "greedy") >= 17


def test_engines_that_play_for_themselves_are_beaten():
    assert wins(30, 4, "pairs", selfish("search:level=3")) >= 23


@every_seating
@pytest.mark.parametrize("rules", ["star37", "anti_block,star37", "anti_block,star73"])
@pytest.mark.parametrize("level", [1, 3])
def test_self_play_ends(teams, players, rules, level):
    result = sh.simulate(4, players, f"search:level={level}", 1, rules=f"{teams},{rules}")
    assert (result.winners >= 0).all()


def test_it_leaves_longer_jumps_for_its_partner_and_shorter_ones_for_its_rivals():
    def longest(position, color):
        turned = sh.Position.from_pieces({c: position.pieces(c) for c in position.colors}, color)
        after = min(turned.play(move).distance(color) for move in turned.legal_moves())
        return turned.distance(color) - after

    games = sh.simulate(6, 4, "greedy", 1, rules="pairs", max_plies=80, keep_moves=True)
    positions = [p for index in range(6) for p in games.game(index).positions[20:80:4]]
    batch, totals = sh.Batch.from_positions(positions, 1), []
    for agent in "search:depth=1", selfish("search:depth=1"):
        moves = map(sh.encoding.decode, positions, batch.sample(agent))
        ends = list(map(sh.Position.play, positions, moves))
        totals.append({c: sum(longest(end, c) for end in ends) for c in ("blue", "yellow")})
    assert totals[0]["blue"] > totals[1]["blue"]
    assert totals[0]["yellow"] < totals[1]["yellow"]


@pytest.mark.parametrize(("turn", "win_in"), [("red", 7), ("yellow", -8), ("blue", 7)])
def test_a_win_takes_both_partners_and_the_passes_between(turn, win_in):
    steps = {"red": 2, "blue": 2} if turn != "red" else {"red": 1, "blue": 2}
    result = sh.Engine().search(study(turn, yellow=4, purple=4, **steps), depth=12)
    assert result.win_in == win_in


def test_a_finished_colour_passes_and_shares_its_partners_fate():
    won = sh.Engine().search(study(red=0, yellow=2, blue=1, purple=2), depth=8)
    assert (won.move, won.win_in) == (sh.Move.PASS, 3)
    lost = sh.Engine().search(study(red=0, yellow=1, blue=5, purple=1), depth=8)
    assert lost.move == sh.Move.PASS
    assert lost.score < -200


def test_the_score_is_that_of_the_slowest_partner():
    def score(**steps):
        return sh.Engine().search(study(**steps), depth=2).score

    assert score(red=1, yellow=5, blue=9, purple=5) < 0 < score(red=5, yellow=1, blue=5, purple=9)


def forces_win(position, team, plies):
    if position.winner or plies == 0:
        return position.winner in team
    outcomes = (forces_win(position.play(m), team, plies - 1) for m in position.legal_moves())
    return any(outcomes) if position.turn in team else all(outcomes)


@pytest.mark.parametrize("rules", ["camp1,pairs,star37", "anti_block,pairs,star37"])
def test_proofs_agree_with_a_search_of_everything(rules):
    rng, proven = random.Random(1), 0
    games = sh.simulate(25, 4, "greedy:noise=0.2", 1, rules=rules, keep_moves=True)
    for index in range(25):
        position = games.game(index).positions[-rng.randint(2, 5)]
        team = position.team(position.turn)
        sides = {1: team, -1: tuple(set(position.colors) - set(team))}
        forced = (
            sign * plies
            for plies in range(1, 4)
            for sign, side in sides.items()
            if forces_win(position, side, plies)
        )
        win_in = sh.Engine(1).search(position, depth=3).win_in
        assert win_in == next(forced, None), position.fen()
        proven += win_in is not None
    assert proven >= 5


@pytest.mark.parametrize("rules", ["pairs", "anti_block,pairs"])
@pytest.mark.parametrize("limits", [{"level": 2, "seed": 1}, {"nodes": 5000}], ids=str)
def test_a_walled_in_partner_is_let_out_and_leaves(rules, limits):
    pieces = {
        "red": holes("a1 q1 p1 p2 o1 o2 o3 n1 n2 n3"),
        "blue": holes("b1 b2 c1 c2 c3 d1 d2 d3 d4 f6"),
    }
    engine = sh.Engine(1)
    rivals = {"yellow": holes("e13"), "purple": holes("m1")}
    position = sh.Position.from_pieces(pieces | rivals, "red", rules)
    for _ in range(40):
        if position.winner:
            break
        if position.turn in pieces:
            position = position.play(engine.search(position, **limits).move)
        else:
            standing = {color: position.pieces(color) for color in position.colors}
            following = "blue" if position.turn == "yellow" else "red"
            position = sh.Position.from_pieces(standing, following, rules)
    assert "a1" not in map(sh.board.name, position.pieces("red"))
    assert position.distance("blue") == 0


def test_a_review_gives_partners_one_lead_and_passes_no_loss():
    agents = ["search:level=3", "greedy"] * 2
    game = sh.simulate(1, 4, agents, 1, rules="pairs,star73", keep_moves=True).game(0)
    late = list(zip(game.positions, sh.Engine().review(game, depth=2), strict=False))[-24:]
    assert all((review.lead > 0) == (at.turn in at.team(game.winner)) for at, review in late)
    assert {review.loss for at, review in late if at.is_auto_pass} == {0}


def test_a_review_ends_where_only_the_best_move_lets_the_game_end():
    fen = "B/BB/BBB/BBBB/4P7P/12/6P2PP/5P2PP/Y6P1/Y2Y1Y4/11/1Y2Y2YP3/2YY1R7/RYRR/RRR/RR/R Y pairs"
    game = sh.Game(start=sh.Position.from_fen(fen))
    game.play("j6-k6")
    (review,) = sh.Engine().review(game, nodes=20_000)
    assert review.lead < -500


def test_the_winning_team_is_named_when_nothing_is_left_to_analyze():
    won = study(red=0, yellow=2, blue=0, purple=2)
    with pytest.raises(sh.IllegalMoveError, match="red and blue have won"):
        sh.Engine().search(won)
    assert "red and blue have won" in cli.run("analyze", "--fen", won.fen()).refusal()
