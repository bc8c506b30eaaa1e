import copy
import pickle
import random
from pathlib import Path

import pytest

import sternhalma as sh
from support import variants, vectors

SOLITAIRE = vectors.load("solitaire.json")
FORMATS = Path(__file__).parents[1] / "data" / "formats"
RING = sh.Position.from_pieces({"red": ["i5"], "blue": ["i6", "j6", "j7"]})


def played(*moves, **settings):
    game = sh.Game(**settings)
    for move in moves:
        game.play(move)
    return game


def test_a_ply_tells_what_was_played():
    ply = sh.Game().play("c2-e8")
    assert (ply.color, ply.move, ply.path) == (sh.Color.RED, sh.Move(4, 17), (4, 17))
    assert (ply.comment, str(ply), repr(ply)) == ("", "c2-e8", "Ply('red', 'c2-e8')")


def test_endpoints_get_the_canonical_path():
    game = played("c2-e8", "o3-m9", "c1-e7")
    assert str(game.play("q1-m7")) == "q1-o3-m7"


def test_an_exact_path_is_kept_though_it_is_not_canonical():
    game = sh.Game(start=RING)
    assert str(game.play("i5-i7-k7")) == "i5-i7-k7"
    game.undo()
    assert str(game.redo()) == "i5-i7-k7"
    assert len(RING.path("i5-k7")) == 2


def test_undo_and_redo_retrace_the_game():
    game = played("c2-e8", "o3-m9")
    history, positions = game.history, game.positions
    assert (game.undo(), game.undo()) == history[::-1]
    assert game.position == game.start == sh.Position.start()
    with pytest.raises(IndexError, match="undo"):
        game.undo()
    assert (game.redo(), game.redo()) == history
    assert game.positions == positions
    with pytest.raises(IndexError, match="redo"):
        game.redo()


def test_only_a_legal_move_drops_the_redo_line():
    game = played("c2-e8")
    game.undo()
    with pytest.raises(sh.IllegalMoveError):
        game.play("a1-a1")
    assert str(game.copy().redo()) == "c2-e8"
    game.play("d1-e5")
    with pytest.raises(IndexError):
        game.redo()


def test_a_win_ends_the_game_even_on_the_last_allowed_ply():
    start = sh.Position.from_fen(SOLITAIRE["fen"])
    game = played(*SOLITAIRE["moves"], start=start, max_plies=27)
    assert (game.winner, game.termination, game.truncated) == ("red", "finished", False)
    assert game.legal_moves() == []


def test_the_ply_limit_truncates():
    game = played("c2-e8", "o3-m9", max_plies=2)
    assert (game.winner, game.termination, game.is_over) == (None, "truncated", True)
    assert game.legal_moves() == []
    with pytest.raises(sh.IllegalMoveError, match="truncated") as caught:
        game.play("c1-e7")
    assert caught.value.reason == "game_over"
    game.undo()
    assert not game.is_over


@pytest.mark.parametrize(("players", "winner"), [(2, "blue"), (3, None), (6, None)])
@pytest.mark.parametrize("termination", ["resignation", "forfeit"])
def test_conceding(players, winner, termination):
    game = played("c2-e8", players=players)
    game.concede("red", termination)
    assert (game.winner, game.termination, game.legal_moves()) == (winner, termination, [])
    for refused in (lambda: game.play(game.position.legal_moves()[0]), lambda: game.concede("red")):
        with pytest.raises(sh.IllegalMoveError, match="the game is over"):
            refused()
    game.undo()
    assert (game.winner, game.is_over) == (None, False)


def test_a_placed_color_has_an_automatic_pass_while_the_game_goes_on():
    moves = "m5-n1", "g5-g6", "j1-j2"
    game = played(*moves, start=variants.RACE)
    assert game.is_auto_pass
    game.concede("green")
    for over in game, played(*moves, start=variants.RACE, max_plies=3):
        assert (over.position.is_auto_pass, over.is_auto_pass) == (True, False)
        assert over.places == ("red",)


@pytest.mark.parametrize("arguments", [("green",), ("pink",), ("red", "draw")])
def test_a_bad_concession_changes_nothing(arguments):
    game = sh.Game()
    with pytest.raises(sh.SetupError, match=arguments[-1]):
        game.concede(*arguments)
    assert not game.is_over


@pytest.mark.parametrize(
    ("settings", "named"),
    [
        ({"players": 5}, "not 5"),
        ({"players": 3, "start": RING}, "players is 3"),
        ({"rules": "long_jumps", "start": RING}, "rules is long_jumps"),
        ({"rules": "flying"}, "flying"),
        ({"start": RING.fen()}, "from_fen"),
        ({"max_plies": 0}, "max_plies"),
        ({"max_plies": 1.5}, "max_plies"),
    ],
)
def test_bad_settings(settings, named):
    with pytest.raises(sh.SetupError, match=named):
        sh.Game(**settings)


def test_comments():
    game = sh.Game()
    game.play("c2-e8", comment="first")
    game.play("o3-m9")
    game.annotate("second")
    assert [ply.comment for ply in game.history] == ["first", "second"]
    with pytest.raises(IndexError):
        game.annotate("third", 2)


@pytest.mark.parametrize(
    "clone", [copy.copy, copy.deepcopy, lambda g: pickle.loads(pickle.dumps(g))]
)
def test_a_copy_is_whole_and_independent(clone):
    game = played("c2-e8", "o3-m9", rules="anti_block", max_plies=9)
    game.tags["Red"] = "Ada"
    undone = game.undo()
    twin = clone(game)
    assert twin == game
    assert twin.redo() == undone
    twin.tags["Red"] = "Bea"
    assert twin != game
    assert (len(game.history), game.tags) == (1, {"Red": "Ada"})


def test_a_comment_must_be_text():
    game = played("c2-e8")
    with pytest.raises(sh.SetupError, match="a move is one argument"):
        game.play(116, 103)
    with pytest.raises(sh.SetupError, match="must be text, not 0"):
        game.annotate(0)
    assert game == played("c2-e8")


def test_a_ply_can_be_played_again():
    ply = sh.Game(start=RING).play("i5-i7-k7")
    assert sh.Game(start=RING).play(ply) == ply


def test_a_ply_keeps_its_comment_unless_another_is_given():
    ply = sh.Game().play("c2-e8", "first")
    comments = [sh.Game().play(ply, comment).comment for comment in (None, "other", "")]
    assert comments == ["first", "other", ""]


def resigned(players, color):
    game = played("c2-e8", players=players)
    game.concede(color)
    return game


@pytest.mark.parametrize(("players", "color"), [(2, "red"), (2, "blue"), (3, "purple")])
def test_who_conceded_is_kept_and_never_guessed(tmp_path, players, color):
    game = resigned(players, color)
    for twin in game, game.copy(), copy.deepcopy(game), pickle.loads(pickle.dumps(game)):
        assert twin.conceded_by is sh.Color(color)
    sh.datasets.write(tmp_path, game)
    texts = [sh.records.dumps(game, format=format) for format in ("ccn", "jsonl")]
    for [stored] in [*map(sh.records.loads, texts), sh.datasets.read(tmp_path)]:
        for twin in stored, pickle.loads(pickle.dumps(stored)):
            assert (twin, twin.conceded_by) == (game, color)
    game.undo()
    assert game.conceded_by is None


def test_stored_pickles_tell_who_conceded_if_they_can():
    """Each sample holds these games, and one with a ply to redo."""
    games = [resigned(2, "blue"), resigned(3, "purple"), played("c2-e8", max_plies=2)]
    for version, colors in (1, ["blue", None, None]), (2, ["blue", "purple", None]):
        stored = pickle.loads((FORMATS / f"games-v{version}.pkl").read_bytes())
        assert (stored, [game.conceded_by for game in stored]) == (games, colors)
        assert (stored[2].redo(), stored[2].truncated) == (sh.Ply("blue", "o3-m9", "last"), True)


@pytest.mark.parametrize("rules", ["", "target_lock", "camp1,play_on,star37"])
def test_the_history_follows_any_mix_of_calls(rules):
    """Positions are made only when asked for, and short plies are shared between games."""
    rng, game = random.Random(1), sh.Game(3, rules)
    line, count = [(None, game.start)], 1
    for _ in range(600):
        call, position = rng.random(), line[count - 1][1]
        if call < 0.6 and not position.winner:
            move, comment = rng.choice(game.legal_moves()), rng.choice([None, None, "note"])
            ply = sh.Ply(position.turn, position.path(move) or move, comment)
            assert game.play(move, comment) == ply
            line[count:], count = [(ply, position.play(move))], count + 1
        elif call < 0.75 and count > 1:
            count -= 1
            assert game.undo() == line[count][0]
        elif call < 0.9 and count < len(line):
            assert game.redo() == line[count][0]
            count += 1
        elif call < 0.95:
            game = game.copy()
        else:
            plies, positions = zip(*line[:count], strict=True)
            assert (game.history, game.positions) == (plies[1:], positions)
        assert game.turn == line[count - 1][1].turn


def test_a_comment_stays_in_its_own_game():
    first, second = played("d1-e5"), played("d1-e5")
    first.annotate("mine")
    assert [game.history[0].comment for game in (first, second, played("d1-e5"))] == [
        "mine",
        "",
        "",
    ]


def test_a_view_is_plain_data_of_ones_own():
    game = sh.Game()
    move = game.view()["legal_moves"][0]
    assert game.position.play(move) == game.position.play(move["move"])
    game.play(move)
    move["path"].clear()
    assert game.view()["history"][0]["path"] == game.start.view()["legal_moves"][0]["path"] != []
    assert game.position.view().items() < game.view().items()
    assert type(game.view()["turn"]) is str
