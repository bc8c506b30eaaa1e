"""The test vectors in tests/data."""

import json
from pathlib import Path

DATA = Path(__file__).parent.parent / "data"


def load(name):
    """The rows of a `.jsonl` file, or the one object of a `.json` file."""
    text = (DATA / name).read_text(encoding="utf-8")
    if name.endswith(".jsonl"):
        return [json.loads(line) for line in text.splitlines()]
    return json.loads(text)
