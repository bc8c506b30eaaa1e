"""The rules in plain Python, written to be read as their definition.

`reference.Position` has the methods of `sternhalma.Position`, and `scored_places` for a ply limit.
It takes and gives the library's values, such as `Move`, but shares no table or logic of the rules,
so each is a check on the other. It is far slower.
"""

from sternhalma._pickling import pickle_exports_in
from sternhalma.reference._position import Position

__all__ = ["Position"]

pickle_exports_in(__name__)
