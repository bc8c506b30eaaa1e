"""Whole games between agents, and their totals."""
