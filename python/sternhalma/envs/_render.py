"""The render modes. Pictures are drawn with NumPy alone."""

from functools import cache
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from sternhalma import board
from sternhalma._drawing.layout import Layout, layout_of, ranking
from sternhalma._drawing.svg import HOLE, INK, PALETTE, PAPER
from sternhalma._errors import SetupError
from sternhalma._native import Position, brief
from sternhalma._values import Color

Image: TypeAlias = NDArray[np.uint8]

_MODES = ("ansi", "human", "rgb_array")
METADATA: dict[str, Any] = {"render_modes": list(_MODES), "render_fps": 4}
# Video encoders want multiples of 16.
_HEIGHT, _WIDTH = 448, 400
# The pixels between neighbours that fill the height, by the rows of a board's corner.
_SPACINGS = {4: 28, 3: 36, 2: 52}


def checked_mode(mode: str | None) -> str | None:
    """A checked `render_mode=`."""
    if mode is not None and mode not in _MODES:
        raise SetupError(f"render_mode is None or one of {', '.join(_MODES)}, not {brief(mode)}")
    return mode


def render(position: Position, mode: str | None) -> str | Image | None:
    """The frame that `mode` asks for. `human` prints it."""
    if mode == "rgb_array":
        return _picture(position)
    if mode == "human":
        print(position, end="\n\n")
    return str(position) if mode == "ansi" else None


def _picture(position: Position) -> Image:
    layout = layout_of(position)
    image, spacing = _empty_board(layout).copy(), _SPACINGS[layout.corner_rows]
    for color in position.colors:
        for hole in position.pieces(color):
            _piece(image, _centre(hole, spacing), spacing, color)
    # The places are a column of small pieces in the top right corner, the first on top.
    for place, color in enumerate(ranking(position)):
        _piece(image, (_WIDTH - 14, 14 + place * 16), 16, color)
    return image


@cache
def _empty_board(layout: Layout) -> Image:
    image, spacing = np.full((_HEIGHT, _WIDTH, 3), _rgb(PAPER)), _SPACINGS[layout.corner_rows]
    for hole in layout.holes:
        for color, camp in layout.camps:
            if hole in camp:
                _disc(image, _centre(hole, spacing), spacing, 13, PALETTE[color], opacity=0.25)
        _disc(image, _centre(hole, spacing), spacing, 4.5, HOLE)
    return image


def _centre(hole: int, spacing: int) -> tuple[int, int]:
    x, y = board.xy(hole)
    return _WIDTH // 2 + round(x * spacing), _HEIGHT // 2 + round(y * spacing)


def _piece(image: Image, centre: tuple[int, int], spacing: int, color: Color) -> None:
    _disc(image, centre, spacing, 11.5, INK)
    _disc(image, centre, spacing, 10.5, PALETTE[color])


def _disc(
    image: Image, centre: tuple[int, int], spacing: int, radius: float, ink: str, opacity: float = 1
) -> None:
    """`radius` is in the pixels of the full star, and grows with `spacing`."""
    (x, y), reach = centre, spacing // 2
    patch = image[y - reach : y + reach + 1, x - reach : x + reach + 1]
    cover = _coverage(radius * spacing / _SPACINGS[4], reach) * opacity
    patch[:] = np.rint(patch * (1 - cover) + _rgb(ink) * cover)


@cache
def _coverage(radius: float, reach: int) -> NDArray[np.float64]:
    """How much of each pixel a disc covers, which smooths its edge."""
    span = np.arange(-reach, reach + 1)
    distance: NDArray[np.float64] = np.hypot(span[:, None], span)
    return np.clip(radius + 0.5 - distance, 0, 1)[..., None]


def _rgb(shade: str) -> Image:
    return np.frombuffer(bytes.fromhex(shade[1:]), np.uint8)
