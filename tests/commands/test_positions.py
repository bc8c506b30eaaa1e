import pytest

import sternhalma as sh
from support import cli
from support.variants import RACE

THREE = sh.Position.start(3, "long_jumps")


def test_show_plays_moves_and_draws(tmp_path):
    after = sh.Position.start().play("c2-e8")
    outcome = cli.run("show", "c2-e8", "--svg", tmp_path / "board.svg")
    assert outcome == (0, f"{after}\n{after.fen()}\n", "")
    assert 'class="path"' in (tmp_path / "board.svg").read_text()


def test_show_as_json():
    facts = cli.run("show", "--players", 3, "--rules", "long_jumps", "--json").json()
    assert (facts["fen"], facts["turn"], facts["winner"]) == (THREE.fen(), "red", None)
    assert facts["pieces"]["green"][0] == "j10"


def test_moves_are_listed_by_their_paths():
    played = ["c2-e8", "o3-m9", "c1-e7"]
    lines = cli.run("moves", *played).out.splitlines()
    assert "q1-o3-m7" in lines
    assert cli.run("moves", *played, "--json").json()["moves"] == lines


def test_perft():
    outcome = cli.run("perft", 4)
    assert outcome.out.startswith("perft(4) = 115,600")
    assert f"{sh.kernel()} kernel" in outcome.out
    assert outcome.err == ""


def test_a_hashed_perft_quotes_no_rate():
    plain, hashed = (cli.run("perft", 4, "--hash-mb", size).out for size in (0, 1))
    assert "leaves/s" in plain
    assert "1 MiB hash table" in hashed
    assert "leaves/s" not in hashed


def test_perft_divide_as_json():
    facts = cli.run("perft", 3, "--fen", THREE.fen(), "--divide", "--threads", 2, "--json").json()
    assert facts["divide"] == {str(move): count for move, count in THREE.divide(3).items()}
    assert facts["leaves"] == THREE.perft(3)


def test_bench_names_the_kernel():
    facts = cli.run("bench", "--json").json()
    assert facts["kernel"] == sh.kernel()
    assert {row["unit"] for row in facts["results"]} == {"leaves", "plies", "steps"}


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        (["perft"], "depth"),
        (["perft", -1], "depth must be"),
        (["perft", 99], "depth must be"),
        (["perft", "deep"], "integer"),
        (["perft", 2, "--threads", 0], "threads must be"),
        (["perft", 2, "--hash-mb", -5], "hash_mb must be"),
        (["show", "--players", 5], "not 5"),
        (["show", "--fen", "R/RR"], "17 rows"),
        (["show", "--fen", THREE.fen(), "--players", 2], "players is 2"),
        (["show", "--svg", "no/such/folder.svg"], "folder.svg"),
        (["moves", "--rules", "flying"], "flying"),
        (["moves", "a1-i5"], "a1-i5 is illegal"),
        (["juggle"], "juggle"),
    ],
)
def test_a_mistake_gets_one_line(arguments, named):
    assert named.lower() in cli.run(*arguments).refusal().lower()


@pytest.mark.parametrize("command", [[], ["show"], ["perft"]])
def test_h_asks_for_help(command):
    assert cli.run(*command, "-h") == cli.run(*command, "--help")
    assert cli.run(*command, "-h").out.startswith("Usage: sternhalma")


def test_commands_take_and_show_places(tmp_path):
    arguments = "m5-n1", "g5-g4", "j1-j2", "g4-g3", "--fen", RACE.fen()
    for command in ["show"], ["moves"], ["analyze", "--depth", 1]:
        assert cli.run(*command, *arguments, "--json").json()["places"] == ["red"]
        assert ("places: 1. red\n" in cli.run(*command, *arguments).out) == (command != ["moves"])
    (record := tmp_path / "game.ccn").write_text(f'[FEN "{RACE.fen()}"] m5-n1 *')
    assert cli.run("replay", record, "--json").json()["places"] == ["red"]
    assert cli.run("replay", record).out.count("places: 1. red\n") == 1
