"""`sternhalma play`, with its input typed in advance."""

import io
import re
from pathlib import Path

import pytest
from rich.text import Text

import sternhalma as sh
from support.cli import run
from support.variants import RACE, TEAM_RACE

WIN_IN_ONE = sh.Position.from_pieces({"red": ["m5"], "blue": ["i5"]}).fen()


@pytest.fixture
def play(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)

    def play(typed, *arguments):
        monkeypatch.setattr("sys.stdin", io.StringIO(typed.replace("; ", "\n") + "\n"))
        outcome = run("play", *arguments)
        assert (outcome.status, outcome.err) == (0, "")
        return outcome.out

    return play


def saved(name="game-1.ccn"):
    [game] = sh.records.read(name)
    return game


def test_the_computer_answers_and_the_game_is_saved(play):
    out = play("c2-e8; save", "--level", 1)
    mine, reply = saved().history
    assert str(mine.move) == "c2-e8"
    assert f"blue (level 1) played {'-'.join(map(sh.board.name, reply.path))}" in out


@pytest.mark.parametrize("typed", ["c2-e8", " C2 e8 ", "c2 -> e8", "4 17", "\ufeffc2–e8\r"])
def test_moves_are_read_as_typed(play, typed):
    play(f"{typed}; save", "human", "human")
    assert [str(ply.move) for ply in saved().history] == ["c2-e8"]


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("a1-q1", "illegal"),
        ("pass", "illegal"),
        ("z9-e5", "z9"),
        ("[bold]dance", "'[bold]dance' is neither a move nor a command"),
        ("i5", "red has no piece on i5"),
        ("a1", "a1 cannot move"),
        ("undo", "no move of yours"),
        ("redo", "no move to redo"),
        ("save no/such/folder.ccn", "Not saved"),
        ("save a\x00b", "Not saved"),
    ],
)
def test_a_mistake_is_explained_and_the_game_goes_on(play, typed, cause):
    assert cause in play(f"{typed}; save")
    assert saved().history == ()


def test_undo_and_redo_step_over_the_computers(play):
    play("c2-e8; save one; d1-e5; save two; undo; save back; redo; save on", "human", "greedy", "1")
    assert len(saved("two.ccn").history) == 6
    assert saved("back.ccn") == saved("one.ccn")
    assert saved("on.ccn") == saved("two.ccn")


def test_undo_keeps_the_computers_first_move(play):
    assert "no move of yours" in play("o3-m9; undo; undo; save", "greedy", "human")
    assert len(saved().history) == 1


def test_a_win_is_announced_and_can_be_taken_back(play):
    out = play("m5-n1; hint; save won; undo; save back", "human:Ada", "1", "--fen", WIN_IN_ONE)
    assert "red (Ada) wins in 1 move." in out
    assert "The game is over" in out
    assert (saved("won.ccn").winner, saved("won.ccn").tags["Red"]) == ("red", "Ada")
    assert saved("back.ccn").history == ()


def test_a_resignation_is_recorded_and_undo_takes_back_only_that(play):
    out = play("c2-e8; resign; save over; undo; save on", "human", "greedy")
    assert "blue (greedy) wins by resignation." in out
    assert saved("over.ccn").termination == "resignation"
    assert (saved("on.ccn").termination, len(saved("on.ccn").history)) == (None, 2)


def test_among_three_a_computer_takes_a_resigned_seat(play):
    out = play("c2-e8; resign; save", "human", "human:Ada", "human")
    assert "green (Ada) resigns, and level 3 takes the seat." in out
    assert (saved().termination, saved().turn, saved().tags["Green"]) == (None, "purple", "Ada")
    move = saved().legal_moves()[0]
    assert "green (level 3) played" in play(f"{move}; c1-e7", "--load", "game-1.ccn")


def test_undo_goes_back_through_moves_to_a_resigned_seat(play):
    purple = sh.Position.from_fen(sh.Position.start(3).fen()[:-1] + "P").legal_moves()[0]
    typed = f"c2-e8; resign; {purple}; undo; save kept; undo; save back"
    out = play(typed, "human", "human:Ada", "human", "--seed", 1)
    kept, back = saved("kept.ccn"), saved("back.ccn")
    assert (len(kept.history), kept.tags["GreenSeat"]) == (2, "search:level=3")
    assert (len(back.history), back.tags["GreenSeat"]) == (1, "human:Ada")
    assert out.count("green (Ada) to move") == 2


def test_computers_play_out_a_game_that_the_last_person_resigns(play):
    play("resign; save; undo; save back", "--players", 3, "--seed", 1)
    assert (saved().termination, saved("back.ccn").history) == ("finished", ())


def test_an_endless_game_of_computers_returns_to_whoever_resigned(play):
    out = play(
        "resign; resign; save", "human", "random", "random", "--rules", "play_on", "--seed", 1
    )
    assert "The computers have not finished." in out
    assert "You have no seat left" in out
    assert len(saved().history) == 1000


def test_help_while_playing(play):
    out = play("hint; c2; moves", "--fen", WIN_IN_ONE) + play(
        "c2; d1-e5; history", "human", "human"
    )
    assert "Hint: m5-n1" in out
    assert "c2 can go to e6, e8" in out
    assert "m5-l4 m5-l5 m5-m4 m5-m6 m5-n1" in out
    assert "1. d1-e5" in out


def test_a_blocked_player_is_told_to_pass(play):
    walled = sh.Position.from_pieces({"red": ["a1"], "blue": ["b1", "b2", "c1", "c3", "i5"]})
    assert "must type pass" in play("pass; save", "human", "human", "--fen", walled.fen())
    assert saved().history[0].move == sh.Move.PASS


def test_computers_play_alone_and_repeatably(play):
    seats = "greedy", "1", "greedy:noise=0.1", "2", "--seed", 5, "--max-plies", 24
    assert play("", *seats, "--out", "a.ccn") == play("", *seats, "--out", "b.jsonl")
    assert saved("a.ccn") == saved("b.jsonl")
    assert (len(saved("a.ccn").history), saved("a.ccn").start) == (24, sh.Position.start(4))


def test_computers_that_never_win_are_truncated(play):
    assert "Truncated at the limit of 1000 plies" in play("", "random", "random", "--seed", 1)


def test_a_loaded_game_keeps_its_seats_unless_told_otherwise(play):
    play("o3-m9; save", "2", "human:Ada")
    out = play("n1-m5", "--load", "game-1.ccn", "--out", "game-1.ccn", "--level", 1)
    assert "blue (Ada) to move" in out
    assert len(saved().history) == 5
    assert (saved().tags["Red"], saved().tags["Blue"]) == ("level 1", "Ada")


def test_other_files_are_replaced_only_on_request(play):
    for name in "game-1.ccn", "mine.ccn":
        Path(name).write_text("1. d1-e5 *\n\n1. d1-e6 *\n")
    assert "save! mine replaces it" in play("save mine; save")
    assert "exists" in run("play", "--out", "mine.ccn").refusal()
    assert "exists" in run("play", "--load", "mine.ccn", "--out", "mine.ccn").refusal()
    assert len(list(sh.records.read("mine.ccn"))) == len(list(sh.records.read("game-1.ccn"))) == 2
    play("save! mine")
    assert saved("mine.ccn") == saved("game-2.ccn")


def test_leaving_an_unsaved_game_prints_its_position(play):
    assert sh.Position.start().play("c2-e8").fen() in play("c2-e8; quit; save", "human", "human")
    assert not Path("game-1.ccn").exists()


def test_the_board_names_each_hole_in_its_place_and_colours_the_pieces(play, monkeypatch):
    monkeypatch.delenv("NO_COLOR", raising=False)
    for name, value in {"FORCE_COLOR": "1", "TERM": "xterm", "COLORTERM": "truecolor"}.items():
        monkeypatch.setenv(name, value)
    position = sh.Position.start(6)
    text = Text.from_ansi("\n".join(play("quit", "--players", 6).splitlines()[1:18]))
    assert text.plain.split() == list(sh.board.NAMES)
    holes_on = {}
    for span in text.spans:
        holes_on.setdefault(span.style.bgcolor, []).append(
            text.plain[span.start : span.end].strip()
        )
    for color in position.colors:
        assert [sh.board.name(hole) for hole in position.pieces(color)] in holes_on.values()
    ends = [cell.end() for row in text.plain.splitlines() for cell in re.finditer(r"\S+", row)]
    assert ends == [ends[60] + 4 * sh.board.xy(hole)[0] for hole in sh.board.HOLES]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("human", "2 seats (red, blue), not 1"),
        ("human 1 1 1 1", "5"),
        ("human 6", "levels are 1 to 5"),
        ("human robot", "human:NAME"),
        ("--level 0", "levels are 1 to 5"),
        ("--level -1", "levels are 1 to 5"),
        ("human 2 --level 3", "--level"),
        ("--max-plies 0", "--max-plies"),
        ("--at-limit score", "give --max-plies"),
        ("--rules pairs", "4 or 6 players"),
        ("human 1 1 --rules trios", "or 2 teams, not 3"),
        ("human 1 1 1 --rules trios", "trios is for 6 players"),
        ("--out no/such/folder.ccn", "no/such"),
    ],
)
def test_mistakes_are_named(arguments, cause):
    assert cause in run("play", *arguments.split()).refusal()


def test_a_small_board_is_shown_with_its_own_target(play):
    out = play("quit", "--rules", "diamond25")
    assert "\n  i3  i4  i5  i6  i7\n" in out
    assert "heading for m7" in out


def test_places_are_announced_and_their_passes_are_not_asked_for(play):
    typed = "m5-n1; g5-g4; j1-j2; g4-g3; undo; undo; redo; j2-j3; g4-g3; j2-j3; g3-g2; save"
    out = play(typed, "human:Ada", "human", "human", "--fen", RACE.fen())
    assert (out.count("red>"), out.count("red (Ada) takes first place.")) == (1, 1)
    assert "played pass" not in out
    assert "purple takes third place.\nplaces: 1. red, 2. green, 3. purple\n" in out
    assert "red (Ada) wins in 1 move." in out
    assert " ".join(map(str, saved().history)) == "m5-n1 g5-g4 j1-j2 pass g4-g3 j2-j3 pass g3-g2"


def test_undo_goes_back_past_a_place(play):
    out = play("m5-n1; undo; save", "human", "greedy", "greedy", "--fen", RACE.fen())
    assert "green (greedy) takes second place." in out
    assert saved().history == ()


def test_computers_that_never_finish_give_the_prompt_back(play):
    pieces = {color: sh.board.home(color) for color in ("green", "purple")} | {"red": ["m5"]}
    fen = sh.Position.from_pieces(pieces, rules="play_on").fen()
    assert "red has finished" in play("m5-n1", "human", "random", "random", "--fen", fen)


def test_a_ply_limit_keeps_a_resignation(play):
    game = sh.Game()
    game.concede("red")
    sh.records.write("a.ccn", game)
    play("quit", "--load", "a.ccn", "--out", "a.ccn", "--max-plies", 500)
    assert (saved("a.ccn").termination, saved("a.ccn").winner) == ("resignation", "blue")


def test_named_seats_replace_an_unreadable_one(play):
    game = sh.Game()
    game.tags["RedSeat"] = "alice"
    sh.records.write("a.ccn", game)
    play("quit", "human", "3", "--load", "a.ccn", "--out", "a.ccn")
    assert saved("a.ccn").tags["RedSeat"] == "human"


def test_a_scored_game_shows_how_it_stands_and_has_a_winner(play):
    limit = "--max-plies", 4, "--at-limit", "score"
    out = play("d1-e5; o3-m9; e5-f5; n1-m5; save", "human", "human:Ada", *limit)
    assert "Steps to go: red 120; blue 120.\n2 rounds left. Nearest: red.\n" in out
    assert "Steps to go: red 119; blue 118.\n1 round left. Nearest: blue.\n" in out
    assert "blue (Ada) wins by adjudication, at the limit of 4 plies." in out
    assert (saved().termination, saved().winner) == ("adjudication", "blue")


def test_leaving_an_unsaved_scored_game_prints_what_is_left_of_its_limit(play):
    out = play("c2-e8", "human", "human", "--max-plies", 8, "--at-limit", "score")
    assert out.endswith('" --max-plies 7 --at-limit score\n')


def test_a_partner_is_a_computer_by_default(play):
    out = play("quit", "--players", 4, "--rules", "pairs")
    assert "Teams: red (human) and blue (level 3); yellow and purple (level 3)." in out


def test_scoring_outlasts_undo_loading_and_a_new_limit(play):
    play("c2-e8; resign; undo; save", "human", "greedy", "--max-plies", 8, "--at-limit", "score")
    again = "quit", "--load", "game-1.ccn", "--out", "game-1.ccn"
    assert "4 rounds left" in play(*again, "--max-plies", 10)
    assert "left" not in play(*again, "--at-limit", "truncate")
    assert (saved().max_plies, saved().at_limit) == (10, "truncate")


def test_computers_that_never_finish_are_scored_into_places(play):
    out = play("", *["random"] * 3, "--rules", "play_on", "--at-limit", "score", "--seed", 1)
    steps = {color: int(count) for color, count in re.findall(r"(\w+) (\d+)[;.]", out)}
    first, second, third = sorted(steps, key=steps.get)
    assert f"places: 1. {first}, 2. {second}, 3. {third}\n" in out
    assert f"{first} (random) wins by adjudication, at the limit of 1000 plies." in out


@pytest.mark.parametrize(
    ("seats", "rules", "names"),
    [
        ("human:A 1", "pairs", "ALAL"),
        ("human:A 1 human:B", "pairs", "ALBALB"),
        ("human:A 1", "trios", "ALALAL"),
        ("human:A 1 human:B 1", "pairs", "ALBL"),
    ],
)
def test_a_seat_is_a_colour_or_a_whole_team(play, seats, rules, names):
    play("save", *seats.split(), "--rules", rules)
    game = saved()
    assert "".join(game.tags[color.title()][0] for color in game.start.colors).upper() == names


def test_a_finished_colour_passes_and_its_team_wins_together(play):
    typed = "m5-n1; f5-e5; e5-d1; save; undo; undo; redo; redo"
    out = play(typed, "human:Ada", "random", "--fen", TEAM_RACE.fen(), "--seed", 1)
    assert "Teams: red and blue (Ada); yellow and purple (random)." in out
    assert "Finished, and passing: red." in out
    assert (out.count("red>"), "played pass" in out) == (1, False)
    assert out.count("red and blue (Ada) win in 3 moves.") == 2
    assert saved().history[4].move == sh.Move.PASS


def test_a_team_resigns_with_its_last_person(play):
    out = play("resign; resign; save", "human:Ada", "1", "human:Ben", "2", "--rules", "pairs")
    assert "red (Ada) resigns, and level 3 takes the seat." in out
    assert "yellow (level 1) and purple (level 2) win by resignation." in out
    assert saved().conceded_by == "blue"
    assert "(level 1) win by resignation." in play("resign", "human", "1", "--rules", "trios")


def test_among_three_teams_a_computer_takes_all_of_a_persons_colours(play):
    out = play("resign; save; undo; save back", "human:Ada", "human", "1", "--rules", "pairs")
    assert "red and blue (Ada) resign, and level 3 takes the seats." in out
    assert (saved().tags["BlueSeat"], saved().is_over) == ("search:level=3", False)
    assert saved("back.ccn").tags["BlueSeat"] == "human:Ada"
    assert out.count("Teams: red and blue (Ada);") == 2
