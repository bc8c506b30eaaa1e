"""The solver, against stored results and against the definition of best play."""

import copy
import itertools
import json
import pickle
import random
import zipfile
from functools import cache

import pytest

import sternhalma as sh
from support import cli, kernels, vectors

SMALL_ROWS = [row for row in vectors.load("solved.jsonl") if row["positions"] < 10**7]
solved = cache(sh.solve)


def placement(rules, chance):
    """Two full armies. Half of the time they are huddled at a tip, where games end and pass."""
    rules = sh.Rules.parse(rules)
    holes = list(sh.board.holes(rules))
    if chance.random() < 0.5:
        holes = holes[:: chance.choice([1, -1])][: 3 * rules.camp + 1]
    chosen = chance.sample(holes, 2 * rules.camp)
    armies = {"red": chosen[::2], "blue": chosen[1::2]}
    return sh.Position.from_pieces(armies, chance.choice(["red", "blue"]), rules)


def rank(solution, position):
    """How good a position is for the colour that has just moved."""
    plies = solution.win_in(position)
    if plies is None:
        return 0
    mover_wins = position.winner == position.turn if plies == 0 else plies > 0
    return (abs(plies) - 1000) if mover_wins else (1000 - abs(plies))


@pytest.mark.parametrize("kernel", kernels.available(sh.kernel()))
@pytest.mark.parametrize("row", SMALL_ROWS, ids=lambda row: row["rules"])
def test_the_stored_results_on_every_kernel(row, kernel):
    code = (
        f"from sternhalma import _cli; _cli.run(['solve', '--json', '--rules', {row['rules']!r}])"
    )
    found = json.loads(cli.python(code, STERNHALMA_KERNEL=kernel))
    assert {key: found[key] for key in row} == row


@pytest.mark.parametrize(
    "rules",
    [
        "anti_block,diamond25",
        "anti_block,diamond25,finish_chains,long_jumps,target_lock",
        "diamond25,long_jumps,play_on",
        "camp1,long_jumps,no_foreign_stops,star37",
        "camp1,finish_chains,no_foreign_stops,target_lock",
    ],
)
def test_each_result_follows_from_those_of_the_moves(rules):
    solution, chance, seen = solved(rules), random.Random(1), set()
    for _ in range(4000):
        position = placement(rules, chance)
        ranks = {move: rank(solution, position.play(move)) for move in position.legal_moves()}
        best = max(ranks.values(), default=None)
        expected = 0 if best is None else (1001 - best) if best > 0 else best and -(1001 + best)
        assert solution.win_in(position) == (None if best == 0 else expected), position.fen()
        assert solution.best_moves(position) == [move for move in ranks if ranks[move] == best]
        seen.add("over" if best is None else "pass" if sh.Move.PASS in ranks else best > 0)
    assert seen >= {"over", True, False}
    assert "pass" in seen or rules != "camp1,finish_chains,no_foreign_stops,target_lock"


def test_the_thread_count_changes_nothing():
    one, three = (sh.solve("camp1,star73", threads) for threads in (1, 3))
    assert pickle.dumps(one) == pickle.dumps(three)


def test_any_opposite_colours_are_the_same_game():
    solution = solved("camp1,star37")
    for red, blue in itertools.permutations(sh.board.holes("star37"), 2):
        turned = {"yellow": [sh.board.rotate(red)], "purple": [sh.board.rotate(blue)]}
        armies = {"red": [red], "blue": [blue]}, turned
        positions = [sh.Position.from_pieces(each, rules=solution.rules) for each in armies]
        assert solution.win_in(positions[0]) == solution.win_in(positions[1])


def test_called_on_a_batch_it_wins_in_the_promised_plies():
    solution = solved("anti_block,diamond25")
    batch = sh.Batch(3, rules=solution.rules, autoreset=False)
    steps = [batch.step(solution(batch)) for _ in range(30)]
    assert [step.rewards[0, 0] for step in steps] == [0] * 28 + [1, 0]
    assert solution(batch).tolist() == [sh.encoding.PASS] * 3


@pytest.mark.parametrize(
    ("subject", "cause"),
    [
        (sh.Position.start(2, "diamond25"), "other rules"),
        (sh.Position.start(3, "camp1,star37"), "two opposite colours"),
        (sh.Position.from_pieces({"red": ["i5"]}, rules="camp1,star37"), "two opposite colours"),
        (sh.Game(rules="camp1,star37"), "takes a Position"),
    ],
)
def test_a_position_of_another_game_is_refused(subject, cause):
    for ask in solved("camp1,star37").win_in, solved("camp1,star37").best_moves:
        with pytest.raises(sh.SetupError, match=cause):
            ask(subject)


def test_an_army_that_is_not_full_is_refused():
    short = sh.Position.from_pieces({"red": ["i5"], "blue": ["i6"]}, rules="anti_block,diamond25")
    with pytest.raises(sh.SetupError, match="full armies"):
        solved("anti_block,diamond25")(sh.Batch.from_positions([short]))


@pytest.mark.parametrize(("rules", "size"), [("", "6.5e27 positions"), ("camp3", "83 GB")])
def test_a_game_that_is_too_large_is_refused_with_its_size(rules, size):
    with pytest.raises(sh.SetupError, match=f"too large to solve.*{size}"):
        sh.solve(rules)


@pytest.mark.parametrize("teams", ["pairs", "trios"])
def test_teams_are_refused(teams):
    with pytest.raises(sh.SetupError, match=f"only games of two players .* {teams} is for teams"):
        sh.solve(f"camp1,star37,{teams}")


def test_progress_reaches_the_end():
    reports = []
    sh.solve("camp1,diamond25", progress=lambda *parts: reports.append(parts))
    assert reports[-1] == (1200, 1200)


def test_files_and_pickles_hold_the_whole_solution(tmp_path):
    solution = solved("camp1,diamond25")
    solution.save(tmp_path / "saved")
    stored = vectors.DATA / "formats"
    for twin in (
        sh.Solution.load(tmp_path / "saved"),
        sh.Solution.load(stored / "solution-1.zip"),
        pickle.loads((stored / "solution-v1.pkl").read_bytes()),
        copy.deepcopy(solution),
    ):
        assert pickle.dumps(twin) == pickle.dumps(solution)
        assert twin.win_in(sh.Position.start(2, twin.rules)) == 17


def test_a_damaged_file_is_refused_or_reads_the_same(tmp_path):
    path, solution = tmp_path / "saved", solved("camp1,diamond25")
    solution.save(path)
    whole, refused = path.read_bytes(), 0
    for index, byte in enumerate(whole):
        for damaged in whole[:index], whole[:index] + bytes([byte ^ 0x41]) + whole[index + 1 :]:
            path.write_bytes(damaged)
            try:
                assert pickle.dumps(sh.Solution.load(path)) == pickle.dumps(solution)
            except sh.SetupError:
                refused += 1
    assert refused > len(whole)


@pytest.mark.parametrize(
    ("header", "cause"),
    [
        ({"format": 2}, "format 2"),
        ({"format": 1, "rules": "camp1,star37"}, "needs 1,369"),
        ({"format": 1, "rules": ""}, "too large"),
        ([], "cannot be read"),
    ],
)
def test_a_file_with_another_header_is_refused(tmp_path, header, cause):
    with zipfile.ZipFile(tmp_path / "other", "w") as archive:
        archive.writestr("solution.json", json.dumps(header))
        archive.writestr("table", bytes(625))
    with pytest.raises(sh.SetupError, match=cause):
        sh.Solution.load(tmp_path / "other")


def test_the_command_prints_and_saves(tmp_path):
    command = "solve", "--rules", "camp1,diamond25", "--out", tmp_path / "saved"
    assert "red wins in 17 plies" in cli.run(*command).out
    assert sh.Solution.load(tmp_path / "saved").wins == 348
    assert "exists" in cli.run(*command).refusal()
    assert cli.run(*command, "--force").status == 0
    assert "too large" in cli.run("solve", "--rules", "star73").refusal()


def test_the_command_refuses_an_unwritable_file_before_it_solves(tmp_path):
    command = "solve", "--rules", "star73", "--out", tmp_path / "absent" / "saved"
    assert "No such file" in cli.run(*command).refusal()
