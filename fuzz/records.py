"""Fuzz the record readers: any bytes give games or `RecordError`s, and games survive a rewrite.

pip install atheris
python fuzz/records.py -max_total_time=180
"""

import gzip
import io
import sys
import tempfile
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["sternhalma"]):
    from sternhalma import RecordError, records

SAMPLES = Path(__file__).parents[1] / "tests" / "data" / "formats"
WORDS = ["pass", "1-0", "->", "red", "blue", "forfeit", "finished", "null", "[Rules ", "\r\n", "1)"]


def read_and_rewrite(data: bytes) -> None:
    errors: list[RecordError] = []
    games = list(records.read(io.BytesIO(data), on_error=errors.append))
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
    saved = [texts[0].encode("utf-16"), gzip.compress(texts[0].encode())]
    return [*saved, *(text.encode() for text in [*texts, " ".join(WORDS)])]


def main() -> None:
    corpus = Path(tempfile.gettempdir()) / "sternhalma-fuzz-records"
    corpus.mkdir(exist_ok=True)
    for number, seed in enumerate(seeds()):
        (corpus / f"seed-{number}").write_bytes(seed)
    atheris.Setup(
        [sys.argv[0], "-max_len=1000", "-timeout=10", *sys.argv[1:], str(corpus)], read_and_rewrite
    )
    atheris.Fuzz()


if __name__ == "__main__":
    main()
