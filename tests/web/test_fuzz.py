"""No input makes the module trap, or gets any error but the package's own."""

from pathlib import Path

from support import vectors
from support.positions import SCALE
from support.web import node

ROUNDS = 10_000 * SCALE


def test_any_argument_is_answered_or_refused():
    names = ("standard.jsonl", "house-rules.jsonl", "variants.jsonl")
    counts = node(
        "return (await import(fuzzer)).fuzz(sh, fens, rounds, 1)",
        fuzzer=Path(__file__).with_name("fuzz.mjs").as_uri(),
        fens=[row["fen"] for name in names for row in vectors.load(name)],
        rounds=ROUNDS,
    )
    assert min(counts.values()) > ROUNDS / 4
