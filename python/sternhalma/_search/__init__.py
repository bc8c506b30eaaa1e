"""The engine, its review of a game, the solver and the tree search."""
