"""Fuzz the record readers: any bytes give games or `RecordError`s, and games survive a rewrite.

pip install atheris
python fuzz/records.py -max_total_time=180
"""

import gzip
import io
from pathlib import Path

import atheris
import campaign

with atheris.instrument_imports(include=["sternhalma"]):
    from sternhalma import Game, Position, RecordError, records, simulate

SAMPLES = Path(__file__).parents[1] / "tests" / "data" / "formats"
WORDS = [
    *("pass", "1-0", "1/2-1/2", "->", "→", "1)", "1...", " *\n", "\r\n", "\ufeff", "“", "PAR1"),
    *(" c2-e8 ", " o3-m9 ", " e10-e9 ", " m10-m9 ", " m5-n1 ", "red", "blue", "green"),
    *("forfeit", "resignation", "finished", "truncated", "anti_block", "long_jumps"),
    *("play_on", "camp15", "camp1", "star37", "diamond25", " R", " GP", " e7-g5 "),
    *(
        '[Format "2"]',
        '[ConcededBy "red"]',
        '[Players "3"]',
        '[Rules "target_lock"]',
        '[MaxPlies "2"]',
    ),
    *('[Result "red"]', '[Termination "forfeit"]', '[FEN "', '[Red "Ada"]'),
    *('"result": "red", ', '"termination": "forfeit", ', '"max_plies": 2, ', '"comment": "a", '),
    *("null", "true", "1.0", "1e999", "NaN", "Infinity", "[]", "{}", "\\ud800", "\\u2028"),
]


def read(data: bytes) -> tuple[list[Game], list[RecordError]]:
    errors: list[RecordError] = []
    return list(records.read(io.BytesIO(data), on_error=errors.append)), errors


def read_and_rewrite(data: bytes) -> None:
    games, errors = read(data)
    for error in errors:
        assert min(error.game, error.line, error.column) >= 1, error
        assert str(error).isprintable(), error
    numbers = [error.game for error in errors]
    assert numbers == sorted(set(numbers)), errors
    assert records.loads(records.dumps(games)) == games
    assert records.loads(records.dumps(games, format="jsonl")) == games


def seeds() -> list[bytes]:
    texts = ["Title\n1) c2 x e8, o3→m9 {a\nb} *\n", '{"moves": ["4-17"], "comments": ["a"]}\n']
    for game in records.read(SAMPLES / "record-1.ccn"):
        texts += [records.dumps(game), records.dumps(game, format="jsonl")]
    texts.append((SAMPLES / "record-1.ccn").read_text("utf-8"))
    places = simulate(1, 3, rules="camp1,play_on,star37", seed=1, keep_moves=True).game(0)
    texts += [records.dumps(places), records.dumps(places).replace(" pass", "")]
    fifteen = Position.start(3, "camp15").fen().removesuffix(" camp15")
    texts.append(f'[Rules "camp15"] [FEN "{fifteen}"] *')
    saved = [texts[0].encode("utf-16"), gzip.compress(texts[0].encode())]
    saved += [path.read_bytes() for path in sorted((SAMPLES.parent / "records").iterdir())]
    return [*saved, *(text.encode() for text in texts)]


if __name__ == "__main__":
    campaign.run("records", read_and_rewrite, seeds(), WORDS, longest=1000)
