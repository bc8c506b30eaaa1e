"""Refereed matches between agents and UGI engines."""
