"""The Universal Game Interface: its lines, our engine's side of it, and a runner's side."""

__all__: list[str] = []
