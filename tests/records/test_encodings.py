"""Encodings that follow from the content, and those that have to be named."""

import gzip
import io
import random

import pytest

import sternhalma as sh
from sternhalma import records
from support.cli import run
from support.records import CLEAN, FILES, clean_game, game_of, outcomes, refusal

WESTERN = ["Åsa", "ÅÄÖ", "Zoë", "½±§", "„Spaß“ €…", "n°1", "Œuf", "Ada", "a\0\x1b", "÷"]
OTHERS = ["王小明", "一二三", "Иван", "😀", "محمد", "\u3000"]
LAYOUTS = ["{game}", "\r\n{game}", " {game}", "\n{name}\n{game}", "# {name}\n{game}"]
WIDE = ["utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"]


def saved_game(rng):
    """A game, and its text as it might have been written or typed."""
    name = " ".join(rng.sample(WESTERN + OTHERS, rng.randint(1, 3)))
    game, text = rng.choice(
        [
            (game := clean_game(tags={"Red": name}), records.dumps(game)),
            (game_of("c2-e8", tags={"Red": name}), f'[Red "{name}"] c2-e8 *\n'),
            (game_of(("c2-e8", name)), f"c2-e8 {{{name}}} *\n"),
            (game_of("c2-e8", comment=name), f"{{{name}}} c2-e8 *\n"),
        ]
    )
    return game, rng.choice(LAYOUTS).format(game=text, name=name.replace("n°1", "no"))


def saved_file(rng):
    """Bytes in any of the forms that need no `encoding`, and the games that they hold."""
    encoding = rng.choice(["utf-8", *WIDE])
    mark = "\ufeff" * (rng.random() < 0.5)
    encodings = [encoding] * 2
    if encoding == "utf-8":
        encodings += rng.choices(["utf-8", "utf-8-sig"], k=2)
    games, texts = zip(*(saved_game(rng) for _ in encodings), strict=True)
    if rng.random() < 0.3:
        texts = [records.dumps(game, format="jsonl") for game in games]
    data = mark.encode(encoding) + b"".join(map(str.encode, texts, encodings))
    return gzip.compress(data) if rng.random() < 0.2 else data, list(games)


def test_every_documented_form_gives_its_games():
    rng = random.Random(1)
    for _ in range(600):
        data, games = saved_file(rng)
        assert outcomes(data) == games, data


@pytest.mark.parametrize("encoding", WIDE)
def test_a_title_that_opens_beyond_latin_1(encoding):
    for title in OTHERS:
        assert outcomes(f"\ufeff{title} Club\n{CLEAN}".encode(encoding)) == [clean_game()]


@pytest.mark.parametrize(
    ("encoding", "red"), [("gbk", "王小明"), ("shift-jis", "山田太郎"), ("windows-1251", "Иван")]
)
def test_a_named_code_page(encoding, red, tmp_path):
    path = FILES / f"{encoding}.ccn"
    assert "encoding=" in refusal(path.read_bytes()).reason
    [game] = records.read(path, encoding=encoding)
    assert game.tags["Red"] == red
    assert outcomes(gzip.compress(path.read_bytes()), encoding) == [game]
    assert run("replay", path, "--encoding", encoding, "--json").json()["tags"]["Red"] == red
    run("convert", path, tmp_path / "a.jsonl", "--encoding", encoding)
    assert list(records.read(tmp_path / "a.jsonl")) == [game]


def test_a_second_byte_that_looks_like_a_backslash_or_a_brace():
    game = game_of(("c2-e8", "ソマ"), tags={"Red": "表"})
    assert outcomes(records.dumps(game).encode("shift_jis"), "shift_jis") == [game]


@pytest.mark.parametrize(
    "command",
    [
        "check",
        "replay",
        "analyze --depth 1 --load",
        "play greedy greedy --max-plies 3 --load",
        "match greedy greedy --max-plies 4 --openings",
    ],
)
def test_every_command_takes_the_encoding_that_its_refusal_names(command):
    arguments = [*command.split(), FILES / "gbk.ccn"]
    status, out, err = run(*arguments)
    assert (status > 0, "encoding= or --encoding" in out + err) == (True, True)
    assert run(*arguments, "--encoding", "gbk").status == 0
    assert "--encoding must be" in run(*arguments, "--encoding", "klingon").refusal()


@pytest.mark.parametrize("command", ["analyze", "play", "match greedy greedy"])
def test_an_encoding_needs_a_file(command):
    assert "--encoding goes with" in run(*command.split(), "--encoding", "gbk").refusal()


@pytest.mark.parametrize("encoding", ["klingon", "", "hex", "rot13", "idna", "a\0", 8])
def test_a_name_that_is_no_encoding(encoding):
    with pytest.raises(sh.SetupError, match="encoding must be"):
        records.read(FILES / "gbk.ccn", encoding=encoding)


def test_an_open_text_file_has_its_encoding_already():
    with pytest.raises(sh.SetupError, match="binary file"):
        list(records.read(io.StringIO(CLEAN), encoding="gbk"))


@pytest.mark.parametrize(
    ("encoding", "bad"), [("utf-8", b"\xeb"), ("gbk", b"\xff"), ("utf-16-be", b"\xd8\0")]
)
def test_a_bad_byte_costs_only_its_game(encoding, bad):
    clean = CLEAN.encode(encoding)
    error, game = outcomes(clean.replace("A".encode(encoding), bad) + clean, encoding)
    assert (error.line, error.column, game) == (3, 7, clean_game())
    assert f"0x{bad[0]:02X} is not valid here in {encoding}" in error.reason


@pytest.mark.parametrize("format", ["ccn", "jsonl"])
def test_windows_1252_is_named_too_and_hides_no_appended_game(format):
    old, new = (clean_game(tags={"Red": name}) for name in ("Zoë", "Åsa"))
    saved = records.dumps(old, format=format).encode("cp1252")
    assert outcomes(saved, "cp1252") == [old]
    error, game = outcomes(saved + records.dumps(new, format=format).encode())
    assert ("encoding=" in error.reason, game) == (True, new)
