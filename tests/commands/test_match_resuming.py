"""Going on with a match from its record, and the comments and tags that this relies on."""

import re
import shlex
import shutil
import sys
from pathlib import Path

import pytest

import sternhalma as sh
from support import policies, vectors
from support.cli import run
from support.ugi import mock

PAIR = ["greedy", "greedy:noise=0.2"]
SHORT = {"games": 8, "seed": 1, "rules": "diamond25"}
RACE = sh.Position.from_pieces({"red": ["k5"], "blue": ["g5"]})


def untimed(report):
    figures = report.as_dict()
    for entrant in figures["entrants"]:
        del entrant["seconds"], entrant["longest_move_seconds"]
    return figures


def interrupted(entrants, after, **settings):
    def progress(games, _):
        if games >= after:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        sh.match.run(entrants, progress=progress, **settings)


@pytest.mark.parametrize(
    ("entrants", "settings"),
    [
        (PAIR, {}),
        (PAIR, {"jobs": 2}),
        (PAIR, {"max_plies": 12}),
        (PAIR, {"max_plies": 12, "at_limit": "truncate"}),
        (PAIR, {"players": 6, "rules": "trios,star37", "max_plies": 40}),
        (PAIR, {"games": 100, "sprt": (0, 200)}),
        ([*PAIR, "random"], {"games": 12}),
        (PAIR, {"players": 3, "rules": "play_on,star73", "games": 9}),
        (PAIR, {"rules": None, "openings": sh.records.loads("c2-e8 {0.5s} *\n\nc1-e7 *")}),
    ],
)
def test_a_resumed_match_is_the_uninterrupted_one(tmp_path, entrants, settings):
    whole, out, settings = tmp_path / "whole.ccn", tmp_path / "games.ccn", SHORT | settings
    expected = untimed(sh.match.run(entrants, **settings, out=whole))
    interrupted(entrants, 2, **settings, out=out, resume=True)
    interrupted(entrants, 4, **settings, out=out, resume=True)
    for _ in range(2):
        assert untimed(sh.match.run(entrants, **settings, out=out, resume=True)) == expected
        assert out.read_bytes() == whole.read_bytes()


@pytest.mark.parametrize("name", ["a.ccn", "a.jsonl", "a.ccn.gz", "a.jsonl.gz"])
def test_a_write_may_be_cut_anywhere(tmp_path, name):
    whole, out = tmp_path / f"whole-{name}", tmp_path / name
    sh.match.run(PAIR, **SHORT, out=whole)
    interrupted(PAIR, 2, **SHORT, out=out)
    start = out.stat().st_size
    interrupted(PAIR, 6, **SHORT, out=out, force=True)
    content = out.read_bytes()
    for end in [*range(start, start + 16), *range(start + 16, len(content), 29), len(content) - 1]:
        out.write_bytes(content[:end])
        sh.match.run(PAIR, **SHORT, out=out, resume=True)
        assert out.read_bytes() == whole.read_bytes()


def test_a_drawn_seed_is_kept(tmp_path):
    whole, out, settings = tmp_path / "whole.ccn", tmp_path / "games.ccn", SHORT | {"seed": None}
    interrupted(PAIR, 2, **settings, out=out)
    seed = int(next(sh.records.read(out)).tags["MatchSeed"])
    assert sh.match.run(PAIR, **settings, out=out, resume=True).seed == seed
    sh.match.run(PAIR, **SHORT | {"seed": seed}, out=whole)
    assert out.read_bytes() == whole.read_bytes()


def test_a_match_of_format_1_without_tags_needs_its_seed(tmp_path):
    out, settings = tmp_path / "games.ccn", SHORT | BOOK | {"resume": True}
    sh.match.run(PAIR, **settings, out=out)
    whole = out.read_text()
    out.write_text(re.sub(r"\[Match.*\n", "", whole[: whole.rindex("\n[Format")]))
    for change, cause in ({"seed": None}, "give the `seed`"), ({"seed": 2}, "another `seed`"):
        with pytest.raises(sh.SetupError, match=cause):
            sh.match.run(PAIR, **settings | change, out=out)
    with pytest.raises(sh.SetupError, match="no MatchFormat"):
        sh.match.run(PAIR, **settings, sprt=(0, 5), out=out)
    sh.match.run(PAIR, **settings, out=out)
    assert out.read_text() == whole


def test_a_finished_match_can_be_made_longer(tmp_path):
    match = "match", *PAIR, "--seed", 1, "--out"
    run(*match, tmp_path / "whole.ccn", "--games", 4)
    run(*match, tmp_path / "games.ccn", "--games", 2)
    assert "--resume" in run(*match, tmp_path / "games.ccn", "--games", 4).refusal()
    assert run(*match, tmp_path / "games.ccn", "--games", 4, "--resume").out.startswith("4 games")
    assert (tmp_path / "games.ccn").read_text() == (tmp_path / "whole.ccn").read_text()


BOOK = {"rules": None, "openings": sh.records.loads("c2-e8 *")}


@pytest.mark.parametrize(
    ("before", "after", "cause"),
    [
        ({}, {"entrants": PAIR[::-1]}, "`entrants`"),
        ({}, {"entrants": [*PAIR, "random"]}, "`entrants`"),
        ({}, {"seed": 2}, "`seed`"),
        ({}, {"rules": "anti_block,diamond25"}, "`rules`"),
        ({"rules": None}, {"players": 3}, "`players` 2, not 3"),
        ({"rules": None}, {"start": RACE, "opening_plies": 0}, "`start`"),
        ({}, {"max_plies": 99}, "`max_plies` 1000, not 99"),
        ({}, {"at_limit": "truncate"}, "`at_limit` score, not truncate"),
        ({"at_limit": "truncate"}, {"at_limit": "score"}, "`at_limit` truncate, not score"),
        ({}, {"opening_plies": 2}, "`opening_plies`"),
        ({}, {"games": 4}, "more games than `games`"),
        ({}, {"sprt": (0, 5)}, "`sprt`"),
        ({}, {"force": True}, "choose one"),
        ({"sprt": (0, 5)}, {"sprt": None}, "`sprt` '0.0 5.0', not none"),
        ({"sprt": (0, 5)}, {"beta": 0.1}, "`beta`"),
        (BOOK, {"seed": 2}, "`seed`"),
        (BOOK, {"openings": sh.records.loads("c1-e7 *")}, "`openings`"),
    ],
)
def test_other_settings_are_refused_by_name(tmp_path, before, after, cause):
    settings = {"entrants": PAIR, "out": tmp_path / "games.ccn"} | SHORT | before
    sh.match.run(**settings)
    content = settings["out"].read_bytes()
    with pytest.raises(sh.SetupError, match=cause):
        sh.match.run(**settings | after, resume=True)
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [content]


@pytest.mark.parametrize(
    "damage",
    [
        lambda _: "precious",
        lambda _: "My notes on the match.\n\nThey are precious.\n",
        lambda _: "c2-e8 *",
        lambda text: text + text,
        lambda text: text + "\nMy notes on the match.\n",
        lambda text: text + '\n[Red "Ada"]\n\n1. c2-z9 *\n',
        lambda text: text.replace('"2.1"', '"9999999.1"'),
        lambda text: text.replace('"2.1"]', '"2.1"] z9'),
    ],
)
def test_a_file_that_is_not_the_matchs_is_left_alone(tmp_path, damage):
    out = tmp_path / "games.ccn"
    sh.match.run(PAIR, **SHORT, out=out)
    out.write_text(text := damage(out.read_text()))
    with pytest.raises(sh.SetupError, match="cannot be resumed"):
        sh.match.run(PAIR, **SHORT, out=out, resume=True)
    assert out.read_text() == text


@pytest.mark.parametrize("name", ["games.ccn", "games.jsonl.gz"])
def test_a_match_without_a_finished_game_starts_again(tmp_path, name):
    sh.records.write(out := tmp_path / name, [])
    assert sh.match.run(PAIR, **SHORT, out=out, resume=True).games == 8


def test_an_engines_limits_forfeits_and_times_are_recalled(tmp_path):
    out, entrants = tmp_path / "games.ccn", [mock("illegal", tmp_path / "marker"), "greedy"]
    settings = {"games": 4, "start": RACE, "opening_plies": 0, "depth": 1, "out": out}
    first = sh.match.run(entrants, **settings)
    assert "mock_engine" not in out.read_text()
    again = sh.match.run(entrants, **settings, resume=True)
    assert untimed(again) == untimed(first)
    assert [forfeit.kind for forfeit in again.forfeits] == ["illegal"]
    for now, before in zip(again.standings, first.standings, strict=True):
        assert now.seconds == pytest.approx(before.seconds, abs=1e-4 * now.moves)
    for change in {"depth": 2}, {"options": ["move overhead=1"]}, {"entrants": [mock(), "greedy"]}:
        with pytest.raises(sh.SetupError, match=f"`{next(iter(change))}`"):
            sh.match.run(**{"entrants": entrants} | settings | change, resume=True)


@pytest.mark.parametrize("sample", ["match-1-callable.ccn", "match-2.ccn"])
def test_each_format_is_resumed_and_a_newer_one_is_not(tmp_path, sample):
    out = Path(shutil.copy(vectors.DATA / "formats" / sample, tmp_path))
    entrants, settings = [policies.forward, "greedy"], {"rules": "diamond25", "max_plies": 30}
    before = [game.history for game in sh.records.read(out)]
    report = sh.match.run(entrants, 4, **settings, out=out, resume=True)
    assert (report.seed, report.games) == (1, 4)
    assert [game.history for game in sh.records.read(out)][:2] == before
    assert [game.at_limit for game in sh.records.read(out)] == ["truncate"] * 4
    out.write_text(out.read_text().replace('MatchFormat "2"', 'MatchFormat "3"'))
    with pytest.raises(sh.SetupError, match="newer"):
        sh.match.run(entrants, 6, **settings, out=out, resume=True)


@pytest.mark.parametrize(
    ("ours", "name", "settings"),
    [
        ("search", "Sternhalma 0.1.1", {"depth": 2}),
        ("search", "Sternhalma 0.1.1", {"time": 0.01}),
        ("search:time=0.01", "search:time=0.01", {}),
        ("search:depth=2", "search:depth=2", {}),
    ],
)
def test_another_release_is_reported_but_not_continued(tmp_path, ours, name, settings):
    text = (vectors.DATA / "formats" / "match-1.ccn").read_text()
    text = text.replace("Sternhalma 0.1.1", name).replace("search greedy", f"{ours} greedy")
    unwanted = "Depth" if settings else "Depth|Grace|Timeout"
    tags = "".join(f'[Match{key.title()} "{value}"]\n' for key, value in settings.items())
    text = re.sub(rf"\[Match({unwanted}) .*\n", tags, text)
    (out := tmp_path / "a.ccn").write_text(text)
    settings = settings | {"rules": "diamond25", "sprt": (0, 10), "out": out, "resume": True}
    report = sh.match.run([ours, "greedy"], 2, **settings)
    assert [(each.name, each.wins) for each in report.standings] == [(name, 2), ("greedy", 0)]
    with pytest.raises(sh.SetupError, match="search of another release"):
        sh.match.run([ours, "greedy"], 4, **settings)
    assert out.read_text() == text


def test_an_older_engine_of_the_same_name_is_noticed(tmp_path):
    out, entrants = tmp_path / "a.ccn", ["search", "greedy"]
    sh.match.run(entrants, 2, seed=1, max_plies=30, depth=1, out=out)
    out.write_text(out.read_text().replace('MatchDepth "1"', 'MatchDepth "3"'))
    with pytest.raises(sh.SetupError, match=r"has changed: it plays other moves in game 1\.1"):
        sh.match.run(entrants, 4, max_plies=30, depth=3, out=out, resume=True)


@pytest.mark.parametrize("rival", ["greedy", "search:time=0.001", "search"])
@pytest.mark.parametrize("kind", [policies.network, policies.sampler])
def test_other_weights_under_the_same_name_are_refused(tmp_path, kind, rival):
    settings = SHORT | {"games": 2, "max_plies": 12, "out": tmp_path / "a.ccn", "resume": True}
    settings |= {"depth": 2} if rival == "search" else {}
    sh.match.run([kind(1), rival], **settings)
    assert sh.match.run([kind(1), rival], **settings | {"games": 6, "jobs": 2}).games == 6
    content = settings["out"].read_bytes()
    with pytest.raises(sh.SetupError, match=r"policies:\S+ has changed"):
        sh.match.run([kind(2), rival], **settings | {"games": 8})
    assert settings["out"].read_bytes() == content


def test_an_agent_that_differs_from_itself_is_resumed(tmp_path):
    settings = SHORT | {"max_plies": 12, "out": tmp_path / "a.ccn", "resume": True}
    sh.match.run([policies.restless(1), "greedy"], **settings | {"games": 2})
    assert sh.match.run([policies.restless(2), "greedy"], **settings).games == 8


@pytest.mark.skipif(sys.platform == "win32", reason="the engine is a shell script")
def test_a_rebuilt_engine_is_refused(tmp_path):
    (engine := tmp_path / "engine").write_text(script := f"#!/bin/sh\nexec {mock()[4:]}\n")
    engine.chmod(0o700)
    settings = {"start": RACE, "opening_plies": 0, "out": tmp_path / "a.ccn", "resume": True}
    entrants = [f"ugi:{shlex.quote(str(engine))}", "greedy"]
    sh.match.run(entrants, 2, **settings)
    assert sh.match.run(entrants, 4, **settings).games == 4
    engine.write_text(f"{script}# better\n")
    with pytest.raises(sh.SetupError, match="engine has changed: its program"):
        sh.match.run(entrants, 6, **settings)


@pytest.mark.parametrize("games", [2, 8])
@pytest.mark.parametrize("name", ["a.ccn.gz", "a.jsonl.gz"])
def test_a_file_that_is_cut_after_its_last_game_is_made_whole(tmp_path, name, games):
    settings = SHORT | {"games": games, "out": tmp_path / name, "resume": True}
    sh.match.run(PAIR, **settings)
    whole = settings["out"].read_bytes()
    for missing in range(1, 10):
        settings["out"].write_bytes(whole[:-missing])
        sh.match.run(PAIR, **settings)
        assert settings["out"].read_bytes() == whole


def test_a_compressed_file_that_fails_its_checksum_is_left_alone(tmp_path):
    sh.match.run(PAIR, **SHORT, out=(out := tmp_path / "a.ccn.gz"))
    damaged = bytearray(out.read_bytes())
    damaged[-6] ^= 1
    out.write_bytes(damaged)
    with pytest.raises(sh.SetupError, match="it is damaged"):
        sh.match.run(PAIR, **SHORT, out=out, resume=True)
    assert out.read_bytes() == damaged


@pytest.mark.parametrize(
    ("entrant", "form"),
    [("search", r"[+-](\d+\.\d\d|M\d+)/\d+ \d+\.\d{4}s"), ("search:time=0.001", r"\d+\.\d{4}s")],
)
def test_moves_are_commented_with_score_depth_and_time(tmp_path, entrant, form):
    limits = {"depth": 2} if entrant == "search" else {}
    sh.match.run([entrant, "greedy"], 2, seed=1, max_plies=8, out=tmp_path / "a.ccn", **limits)
    plies = next(sh.records.read(tmp_path / "a.ccn")).history
    assert not any(ply.comment for ply in plies[:4])
    for ply, expected in zip(plies[4:], [form, r"\d+\.\d{4}s"] * 2, strict=True):
        assert re.fullmatch(expected, ply.comment)


SCORES = {
    "info depth 6 seldepth 9 score cp 29 nodes 40 pv n4-m8": "+0.29/6",
    "info score cp -130 multipv 1 depth 2": "-1.30/2",
    "info depth 7 score mate -3": "-M3/7",
    "info score mate 2": "+M2",
    "info depth 6 multipv 10 score cp 5": "",
    "info depth 6 score mate 10 lowerbound": "",
    "info depth 6 score cp 5 upperbound nodes 40": "",
    "info depth 6 score cp 5 string no upperbound here": "+0.05/6",
    "info string depth 6 score cp 29": "",
    "info depth 6 score cp }": "",
}


def test_a_comment_has_only_an_exact_score_of_the_best_move(tmp_path):
    out, engine = tmp_path / "a.ccn", mock("none", "", *SCORES)
    sh.match.run([engine, "greedy"], 2, opening_plies=0, max_plies=2 * len(SCORES), out=out)
    plies = next(sh.records.read(out)).history[::2]
    assert [ply.comment.rpartition(" ")[0] for ply in plies] == list(SCORES.values())


def test_a_resumed_sprt_with_a_callable_stops_at_its_verdict(tmp_path):
    entrants = [lambda batch: batch.sample("greedy"), "random"]
    settings = SHORT | {"games": 100, "sprt": (0, 200), "max_plies": 40}
    whole, out = sh.match.run(entrants, **settings), tmp_path / "games.ccn"
    interrupted(entrants, whole.games, **settings, out=out)
    assert len(list(sh.records.read(out))) > whole.games
    assert untimed(sh.match.run(entrants, **settings, out=out, resume=True)) == untimed(whole)
