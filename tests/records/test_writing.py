"""Targets, streaming, and that a failed write changes nothing."""

import gzip
import io
import os
import tempfile

import pytest

import sternhalma as sh
from sternhalma import records
from support.records import CLEAN, clean_game, game_of


@pytest.mark.parametrize("name", ["a.ccn", "a.jsonl", "a.ccn.gz", "A.JSONL.GZ"])
def test_the_name_chooses_the_format(tmp_path, name):
    path = tmp_path / name
    assert records.write(str(path), (clean_game() for _ in range(3))) == 3
    data = gzip.decompress(path.read_bytes()) if "gz" in name.lower() else path.read_bytes()
    assert data.startswith(b"[Format" if "ccn" in name else b'{"format"')
    assert list(records.read(path.rename(tmp_path / "renamed"))) == [clean_game()] * 3


def test_a_name_that_says_nothing_needs_a_format(tmp_path):
    with pytest.raises(sh.SetupError, match="does not say which format"):
        records.write(tmp_path / "a.txt", [])
    records.write(tmp_path / "a.txt", clean_game(), format="ccn")
    assert (tmp_path / "a.txt").read_text() == CLEAN


@pytest.mark.parametrize("mode", ["w+", "w+b"])
def test_open_files_are_used_and_left_open(tmp_path, mode):
    with tempfile.NamedTemporaryFile(mode, suffix=".jsonl", dir=tmp_path) as file:
        records.write(file, clean_game())
        records.write(file, clean_game())
        file.seek(0)
        assert file.read(1) in ("{", b"{")
        file.seek(0)
        assert list(records.read(file)) == [clean_game()] * 2
        assert not file.closed


@pytest.mark.parametrize("failure", [RuntimeError, KeyboardInterrupt])
@pytest.mark.parametrize("name", ["a.ccn", "a.jsonl.gz"])
def test_a_failed_write_leaves_the_old_file(tmp_path, name, failure):
    def games():
        yield from [clean_game()] * 200
        raise failure

    path = tmp_path / name
    path.write_text("old")
    with pytest.raises(failure):
        records.write(path, games())
    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], "old")


@pytest.mark.parametrize("suffix", ["ccn", "jsonl"])
@pytest.mark.parametrize(
    ("game", "cause"),
    [
        (game_of(tags={"Result": "red"}), "'Result' is reserved"),
        (game_of(tags={"fen": ""}), "'fen' is reserved"),
        (game_of(tags={"Two words": ""}), "not a tag name"),
        (game_of(tags={"": ""}), "not a tag name"),
        (game_of(tags={7: ""}), "not a tag name"),
        (game_of(tags={"Round": 7}), "'Round': its value must be text, not 7"),
        (game_of(comment=None), "must be text"),
        (game_of(("c2-e8", "\udc80")), "ply 1 holds .* a lone surrogate"),
        (game_of(comment="x" * 100_001), "longer than 100,000"),
        (game_of(tags={f"T{n}": "" for n in range(1001)}), "more than 1,000 tags"),
        (game_of(tags=dict.fromkeys(map(str, range(101)), "x" * 100_000)), "10,000,000"),
        ("c2-e8", "is not a Game"),
    ],
)
def test_what_could_not_be_read_back_is_not_written(tmp_path, suffix, game, cause):
    path = tmp_path / f"a.{suffix}"
    path.write_text("old")
    with pytest.raises(sh.SetupError, match=f"game 2 cannot be written: .*{cause}"):
        records.write(path, [clean_game(), game])
    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], "old")


def test_a_file_can_be_rewritten_from_itself_through_a_link(tmp_path):
    path, link = tmp_path / "a.ccn", tmp_path / "link.ccn"
    path.write_text(CLEAN.replace("c2-e8", "4x17"))
    path.chmod(0o600)
    link.symlink_to(path)
    records.write(link, records.read(link))
    assert (path.read_text(), path.stat().st_mode & 0o777) == (CLEAN, 0o600)
    assert link.is_symlink()


def test_a_named_pipe_is_written_not_replaced(tmp_path):
    path = tmp_path / "pipe.ccn"
    os.mkfifo(path)
    with os.fdopen(os.open(path, os.O_RDONLY | os.O_NONBLOCK)) as pipe:
        records.write(path, clean_game())
        assert pipe.read() == CLEAN


def test_a_missing_folder_is_named_as_given(tmp_path):
    with pytest.raises(FileNotFoundError) as caught:
        records.write(tmp_path / "no" / "a.ccn", [])
    assert caught.value.filename == str(tmp_path / "no" / "a.ccn")


@pytest.mark.parametrize("format", ["ccn", "jsonl"])
def test_both_directions_stream(format):
    file = io.StringIO()

    def games():
        for written in range(1000):
            assert bool(file.tell()) == bool(written)
            yield clean_game()

    records.write(file, games(), format=format)
    size = file.tell()
    file.seek(0)
    assert next(records.read(file)) == clean_game()
    assert file.tell() < size


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: records.read(CLEAN), "use loads"),
        (lambda: records.read(None), "a path or an open file"),
        (lambda: records.loads(b""), "takes text"),
        (lambda: records.loads("", on_error="skip"), "must be a function"),
        (lambda: records.write([clean_game()], "a.ccn"), "a path or an open file"),
        (lambda: records.dumps(None), "a Game or an iterable"),
        (lambda: records.dumps([], format="pgn"), "'ccn' or 'jsonl'"),
    ],
)
def test_wrong_arguments(call, cause):
    with pytest.raises(sh.SetupError, match=cause):
        call()
