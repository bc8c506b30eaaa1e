"""Draw the README's chart from a benchmark run: `chart.py FIGURES.json CHART.svg`."""

import json
import math
import sys
from pathlib import Path

BARS = [
    ("Perft, AVX-512", "a mailbox generator", "perft, avx512 / mailbox"),
    ("Perft, AVX2", "a mailbox generator", "perft, avx2 / mailbox"),
    ("Perft, portable", "a mailbox generator", "perft, portable / mailbox"),
    ("Plain Python loop", "OpenSpiel", "Python loop on Position / OpenSpiel"),
    ("Greedy playouts", "OpenSpiel, random", "greedy playouts, 2 players / OpenSpiel"),
    ("Random playouts", "OpenSpiel", "random playouts, 2 players / OpenSpiel"),
    ("Batch steps with arrays", "OpenSpiel", "batch step, 2 players / OpenSpiel"),
]
WIDTH, LEFT, TOP, ROW, DECADE = 680, 200, 46, 40, 150


def x_of(ratio: float) -> float:
    return round(LEFT + DECADE * math.log10(max(ratio, 1)), 1)


def text(x: float, y: float, content: str, style: str = "") -> str:
    return f'<text x="{x}" y="{y}" {style}>{content}</text>'


def chart(figures: dict[str, dict[str, float]]) -> str:
    bars = [(name, peer, figures[key]["value"]) for name, peer, key in BARS if key in figures]
    bottom, faint = TOP + ROW * len(bars), 'font-size="11" fill="#667"'
    parts = [text(16, 26, "Times the baseline's speed, one thread", 'font-weight="bold"')]
    for ratio in 1, 10, 100:
        parts.append(f'<path d="M{x_of(ratio)} {TOP}V{bottom}" stroke="#ccd"/>')
        parts.append(text(x_of(ratio), bottom + 16, f"{ratio}x", f'{faint} text-anchor="middle"'))
    for row, (name, peer, ratio) in enumerate(bars):
        y = TOP + ROW * row + 8
        parts += [
            text(16, y + 10, name),
            text(16, y + 24, f"against {peer}", faint),
            f'<path d="M{LEFT} {y + 12}H{x_of(ratio)}" stroke="#2563c9" stroke-width="22"/>',
            text(x_of(ratio) + 8, y + 17, f"{ratio:.{1 if ratio < 20 else 0}f}x"),
        ]
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{bottom + 28}" '
        'font-family="sans-serif" font-size="14" fill="#223">'
        f'<rect width="100%" height="100%" rx="8" fill="#fff"/>{"".join(parts)}</svg>\n'
    )


if __name__ == "__main__":
    source, target = map(Path, sys.argv[1:])
    target.write_text(chart(json.loads(source.read_text(encoding="utf-8"))), encoding="utf-8")
