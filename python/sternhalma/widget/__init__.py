"""A board to play on in a notebook. It needs the `widget` extra."""

from sternhalma._errors import needs_extra

with needs_extra("widget"):
    from sternhalma.widget._board import Board

__all__ = ["Board"]
