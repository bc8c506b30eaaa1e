"""Refereed matches between agents and UGI engines."""

from sternhalma.match._rating import Estimate
from sternhalma.match._report import Forfeit, Report, Standing
from sternhalma.match._run import run
from sternhalma.match._sprt import Sprt

__all__ = ["Estimate", "Forfeit", "Report", "Sprt", "Standing", "run"]
