"""The names of the move generator's kernels."""

FASTEST_FIRST = ["avx512", "avx2", "portable"]


def available(fastest):
    """The kernels of a processor whose fastest is this one."""
    return FASTEST_FIRST[FASTEST_FIRST.index(fastest) :]
