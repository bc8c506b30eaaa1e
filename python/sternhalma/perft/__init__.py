"""Perft for engine authors: finding the bugs of another move generator, and deep counts."""

from sternhalma._pickling import pickle_exports_in
from sternhalma.perft._compare import Difference, compare
from sternhalma.perft._deep import count
from sternhalma.perft._suite import Check, run_suite

__all__ = ["Check", "Difference", "compare", "count", "run_suite"]

pickle_exports_in(__name__)
