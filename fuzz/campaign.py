"""Running a Python target from its seeds, with a dictionary of the words that it knows."""

import sys
import tempfile
import unicodedata
from collections.abc import Callable, Collection, Iterable
from pathlib import Path

import atheris


def check_message(error: Exception) -> None:
    """It is one printable line, though Rust may know characters that are newer than this Python."""
    assert all(c.isprintable() or unicodedata.category(c) == "Cn" for c in str(error)), error


def target(names: Collection[str]) -> str:
    """Take the name of one of a file's targets off the command line."""
    if len(sys.argv) < 2 or sys.argv[1] not in names:
        sys.exit(f"name a target first: {', '.join(names)}")
    return sys.argv.pop(1)


def run(
    name: str,
    check: Callable[[bytes], None],
    seeds: Iterable[bytes],
    words: Iterable[str],
    longest: int,
) -> None:
    """Fuzz `check`, or repeat the findings whose files are named on the command line.

    The corpus stays in the temporary folder, so the next run goes on from it.
    """
    corpus = Path(tempfile.gettempdir()) / f"sternhalma-fuzz-{name}"
    corpus.mkdir(exist_ok=True)
    for number, seed in enumerate(seeds):
        (corpus / f"seed-{number}").write_bytes(seed)
    # Coverage cannot lead the fuzzer to a word that a regular expression or Rust looks for.
    dictionary = corpus.with_suffix(".dict")
    escaped = ("".join(f"\\x{byte:02x}" for byte in word.encode()) for word in words)
    dictionary.write_text("".join(f'"{word}"\n' for word in escaped))
    options = [f"-dict={dictionary}", f"-max_len={longest}", "-timeout=10"]
    arguments = sys.argv[1:]
    if not any(Path(argument).is_file() for argument in arguments):
        arguments.append(str(corpus))
    atheris.Setup([sys.argv[0], *options, *arguments], check)
    atheris.Fuzz()
