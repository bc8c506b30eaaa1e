"""`sternhalma analyze --review` and `--out`."""

import json

import pytest

import sternhalma as sh
from support.cli import run

RECORD = '[Red "Ada"]\n\n{a lesson} 1. c2-e8 {mine} o3-m9 2. e8-c2 {why\\}} *\n\n1. d1-e5 *\n'


@pytest.fixture
def record(tmp_path):
    path = tmp_path / "games.ccn"
    path.write_text(RECORD)
    return path


def test_the_table_and_the_json_are_the_engines_review(record):
    reviews = sh.Engine().review(sh.records.loads(RECORD)[0], depth=3)
    arguments = "analyze", "--load", record, "--review", "--depth", 3
    first, second = map(json.loads, run(*arguments, "--json").out.splitlines())
    found = [(ply["best"], ply["loss"], ply["lead"]) for ply in first["plies"]]
    assert found == [(str(review.best), review.loss, review.lead) for review in reviews]
    assert len(second["plies"]) == 1
    blunder = reviews[2]
    row = f"3 red e8-c2 {blunder.lead / 100:+.2f} {blunder.loss / 100:.2f} {blunder.best}"
    assert run(*arguments, "--game", 1).out.splitlines()[3].split() == row.split()
    assert record.read_text() == RECORD


def test_verdicts_follow_the_records_own_comments_and_replace_earlier_ones(record, tmp_path):
    out = tmp_path / "out.ccn"
    assert run("analyze", "--load", record, "--out", out, "--depth", 3).status == 0
    once = out.read_text()
    first, _ = sh.records.loads(once)
    assert (first.comment, first.tags) == ("a lesson", {"Red": "Ada"})
    assert first.history[0].comment.startswith("mine [%lead ")
    own, _, best = first.history[2].comment.partition(" [%best ")
    assert own.startswith("why} [%lead -")
    assert first.positions[2].is_legal(best.removesuffix("]"))
    assert run("analyze", "--load", out, "--out", out, "--depth", 3, "--force").status == 0
    assert out.read_text() == once


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((), "--force replaces a file"),
        (("--force", "--game", 2), "would leave only that game"),
        (("--force", "--ply", 1), "from --load alone"),
        (("--force", "--depth", 0), "depth"),
    ],
)
def test_a_refusal_leaves_the_file_as_it_was(record, arguments, message):
    outcome = run("analyze", "--load", record, "--out", record, *arguments)
    assert (outcome.status, record.read_text()) == (2, RECORD)
    assert message in outcome.err


def test_a_bad_game_leaves_the_file_as_it_was(record):
    text = RECORD + "\n1. a1-i5 *\n"
    record.write_text(text)
    outcome = run("analyze", "--load", record, "--out", record, "--force", "--depth", 1)
    assert (outcome.status, record.read_text()) == (2, text)
