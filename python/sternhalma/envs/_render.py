"""The render modes. Pictures are drawn with NumPy alone."""

from functools import cache
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from sternhalma import board
from sternhalma._base import SetupError, shown
from sternhalma._draw.svg import HOLE, INK, PALETTE, PAPER
from sternhalma._native import Position

Image: TypeAlias = NDArray[np.uint8]

_MODES = ("ansi", "human", "rgb_array")
METADATA: dict[str, Any] = {"render_modes": list(_MODES), "render_fps": 4}
# Video encoders want multiples of 16.
_HEIGHT, _WIDTH, _SPACING = 448, 400, 28
_REACH = _SPACING // 2


def checked_mode(mode: str | None) -> str | None:
    """A checked `render_mode=`."""
    if mode is not None and mode not in _MODES:
        raise SetupError(f"render_mode is None or one of {', '.join(_MODES)}, not {shown(mode)}")
    return mode


def render(position: Position, mode: str | None) -> str | Image | None:
    """The frame that `mode` asks for. `human` prints it."""
    if mode == "rgb_array":
        return _picture(position)
    if mode == "human":
        print(position, end="\n\n")
    return str(position) if mode == "ansi" else None


def _picture(position: Position) -> Image:
    image = _empty_board().copy()
    for color in position.colors:
        for hole in position.pieces(color):
            _disc(image, hole, 11.5, INK)
            _disc(image, hole, 10.5, PALETTE[color])
    return image


@cache
def _empty_board() -> Image:
    image = np.full((_HEIGHT, _WIDTH, 3), _rgb(PAPER))
    for hole in board.HOLES:
        if corner := board.corner(hole):
            _disc(image, hole, 13, PALETTE[corner], opacity=0.25)
        _disc(image, hole, 4.5, HOLE)
    return image


def _disc(image: Image, hole: int, radius: float, shade: str, opacity: float = 1) -> None:
    x, y = (round(coordinate * _SPACING) for coordinate in board.xy(hole))
    left, top = _WIDTH // 2 + x - _REACH, _HEIGHT // 2 + y - _REACH
    patch = image[top : top + 2 * _REACH + 1, left : left + 2 * _REACH + 1]
    cover = _coverage(radius) * opacity
    patch[:] = np.rint(patch * (1 - cover) + _rgb(shade) * cover)


@cache
def _coverage(radius: float) -> NDArray[np.float64]:
    """How much of each pixel a disc covers, which smooths its edge."""
    span = np.arange(-_REACH, _REACH + 1)
    distance: NDArray[np.float64] = np.hypot(span[:, None], span)
    return np.clip(radius + 0.5 - distance, 0, 1)[..., None]


def _rgb(shade: str) -> Image:
    return np.frombuffer(bytes.fromhex(shade[1:]), np.uint8)
