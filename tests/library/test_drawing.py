from xml.etree import ElementTree

import pytest

import sternhalma as sh
from support.variants import RACE, RED_PLACED, greedy_game, starts


def elements(svg, kind):
    return [node for node in ElementTree.fromstring(svg).iter() if kind in node.get("class", "")]


def test_the_diagram_is_labelled():
    lines = str(sh.Position.start(6, "anti_block")).splitlines()
    assert lines[0] == "a              R"
    assert lines[4] == "e  O O O O . . . . . Y Y Y Y"
    assert lines[8] == "i      . . . . . . . . ."
    assert lines[17:] == ["red to move (anti_block)"]


def test_notebooks_get_every_piece():
    svg = sh.Position.start(3)._repr_svg_()
    assert [len(elements(svg, color)) for color in sh.Color] == [10, 0, 10, 0, 10, 0]
    assert elements(svg, "path") == []


def test_a_move_is_drawn_along_its_path():
    game = sh.Game()
    for move in "c2-e8", "o3-m9", "c1-e7":
        game.play(move)
    before = game.position.svg("q1-m7", marks=["m7", 60], size=200)
    game.play("q1-m7")
    for svg in before, game.svg():
        [path] = elements(svg, "path")
        assert path[0].get("points") == "0.0,207.8 30.0,155.9 0.0,103.9"
    assert len(elements(before, "mark")) == 2
    assert ElementTree.fromstring(before).get("width") == "200"


def test_an_exact_path_is_drawn_as_given():
    ring = sh.Position.from_pieces({"red": ["i5"], "blue": ["i6", "j6", "j7"]})
    [path] = elements(ring.svg(move="i5-i7-k7"), "path")
    assert len(path[0].get("points").split()) == 3


def test_an_illegal_move_or_size_is_not_drawn():
    with pytest.raises(sh.IllegalMoveError):
        sh.Position.start().svg("a1-i5")
    with pytest.raises(sh.SetupError, match="size"):
        sh.Position.start().svg(size='"><script>')


@pytest.mark.parametrize("marks", ["e5", "17", 17])
def test_one_hole_is_not_a_list_of_marks(marks):
    with pytest.raises(sh.SetupError, match="list of holes"):
        sh.Position.start().svg(marks=marks)


def test_a_picture_and_a_diagram_show_just_the_holes_of_their_board():
    for start in starts():
        holes, picture = sh.board.holes(start.rules), ElementTree.fromstring(start.svg())
        cells = [cell for row in str(start).splitlines()[:-1] for cell in row.split()[1:]]
        assert cells == [(start.color_at(hole) or ".")[0].upper() for hole in holes]
        drawn = {node[0].text: node for node in picture if len(node) and node.get("cx")}
        assert list(drawn) == [sh.board.name(hole) for hole in holes]
        left, top, _, _ = map(float, picture.get("viewBox").split())
        assert 30 < min(float(node.get("cx")) for node in drawn.values()) - left < 60
        assert 30 < min(float(node.get("cy")) for node in drawn.values()) - top < 40


def test_places_are_shown_once_they_are_taken():
    game = greedy_game(RACE)
    assert str(RED_PLACED).endswith("green to move (play_on)\nplaces: 1. red")
    assert str(game).endswith("red has won (play_on)\nplaces: 1. red, 2. green, 3. purple")
    assert elements(RACE.svg(), "place") == []
    for svg in game.svg(), game.animate():
        labels = [label[1].text for label in elements(svg, "place")]
        assert labels == ["1. red", "2. green", "3. purple"]
