"""The shipped suite, and the reading of suite files."""

import json
from dataclasses import fields

import pytest

import sternhalma as sh
from sternhalma import reference
from support import cli
from support.perft import shipped_suite
from support.positions import CAMPS, LARGEST_CAMP, SCALE

SHIPPED = list(shipped_suite())
START = sh.Position.start().fen()
CLEAN = f"# two lines\n{START} ;D1 14 ;D3 4760 # the start\n\n{START} long_jumps ;D1 14\n"


def test_the_reference_confirms_the_counts_that_it_can_afford():
    for name, position, counts in SHIPPED:
        judge = reference.Position.from_fen(position.fen())
        for depth in counts:
            if counts.get(depth - 1, 1) <= 40 * SCALE:
                assert judge.perft(depth) == counts[depth], name


def test_the_library_gives_every_count():
    outcome = cli.run("perft", "--suite")
    assert outcome.status == 0
    assert outcome.out.endswith(f"{len(SHIPPED)} positions, none with a difference\n")


def test_every_seating_board_and_rule_is_covered():
    positions = [position for _, position, _ in SHIPPED]
    assert {len(position.colors) for position in positions} == {1, 2, 3, 4, 5, 6}
    assert {position.rules.board for position in positions} == set(LARGEST_CAMP)
    assert {position.rules.camp for position in positions} == set(CAMPS)
    for rule in *(field.name for field in fields(sh.Rules) if field.type is bool), "pairs", "trios":
        # Each rule has to make a difference somewhere.
        assert any(
            without(rule, position).perft(max(counts)) != counts[max(counts)]
            for _, position, counts in SHIPPED
            if rule in str(position.rules).split(",")
        ), rule


def without(rule, position):
    rules = ",".join(word for word in str(position.rules).split(",") if word != rule)
    pieces = {color: position.pieces(color) for color in position.colors}
    return sh.Position.from_pieces(pieces, position.turn, rules)


@pytest.fixture
def suite(tmp_path):
    return tmp_path / "suite.epd"


@pytest.mark.parametrize(
    "data",
    [
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.replace("\n", "\r").encode(),
        CLEAN.encode("utf-16"),
        CLEAN.replace(" ;D", ";\td").replace("4760", "4,760;").rstrip().encode(),
        CLEAN.replace("two", "zwölf").encode("cp1252"),
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(suite, data):
    suite.write_bytes(data)
    assert list(sh.perft.run_suite(file=suite)) == [
        sh.perft.Check("line 2, the start", sh.Position.start(), 3, None),
        sh.perft.Check("line 4", sh.Position.start(2, "long_jumps"), 1, None),
    ]


def test_the_depth_and_the_file_come_in_any_order(suite):
    suite.write_text(CLEAN)

    def depths(*arguments):
        lines = cli.run("perft", *arguments, "--json").out.splitlines()
        return [json.loads(line)["depth"] for line in lines]

    assert depths("--suite", suite) == depths(f"--suite={suite}", 5) == [3, 1]
    assert depths(2, "--suite", suite) == depths("--suite", suite, 2) == [1, 1]
    assert depths("--suite", 1) == depths(1, "--suite") == [1] * len(SHIPPED)


def test_a_wrong_count_in_the_file_is_a_difference(suite):
    suite.write_text(CLEAN.replace("4760", "4761").replace("the start", "\x1b[2J"))
    outcome = cli.run("perft", "--suite", suite)
    assert outcome.status == 1
    assert "perft 3:   4,761, but should be 4,760" in outcome.out
    assert outcome.out.endswith("2 positions, 1 with a difference\n")
    assert "\x1b" not in outcome.out


def test_bare_positions_need_a_program(suite):
    suite.write_text(START)
    assert "no count on line 1" in cli.run("perft", "--suite", suite).refusal()
    (check,) = sh.perft.run_suite([*cli.COMMAND, "ugi"], suite)
    assert (check.depth, check.difference) == (3, None)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("# nothing\n", "no position"),
        (f"\n{START[2:]} ;D1 14", "line 2: "),
        (f"{START} ;D1 fourteen", "'D1 fourteen' is not a depth and its count"),
        (f"{START} ;D2 1,96", "'D2 1,96' is not"),
        (f"{START} ;D1 14 ;D1 15", "D1 is given twice"),
        (f"{START} ;D21 1", "from 0 to 20"),
        pytest.param("#" * 2**24 + "\n", "at most 16 MiB", id="huge"),
    ],
)
def test_a_faulty_file_is_refused_with_its_cause(suite, text, cause):
    suite.write_text(text)
    assert cause in cli.run("perft", "--suite", suite).refusal()
