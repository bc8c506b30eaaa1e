"""Perft for engine authors: finding the bugs of another move generator, and deep counts."""

from sternhalma.perft._comparison import Check, Difference, compare, run_suite
from sternhalma.perft._deep import count

__all__ = ["Check", "Difference", "compare", "count", "run_suite"]
