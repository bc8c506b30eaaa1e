"""Refereed matches between agents and UGI engines."""

from sternhalma._pickling import pickle_exports_in
from sternhalma.match._rating import Estimate, Sprt
from sternhalma.match._report import Report, Standing
from sternhalma.match._rounds import Forfeit
from sternhalma.match._run import run

__all__ = ["Estimate", "Forfeit", "Report", "Sprt", "Standing", "run"]

pickle_exports_in(__name__)
