"""Refereed matches between agents and UGI engines."""

__all__: list[str] = []
