"""`<sternhalma-board>` in someone else's page, with no server of ours and no rules behind it."""

import shutil

import pytest
from playwright.sync_api import Error, expect

import sternhalma as sh
from browser.player import LADDER, WEB, after
from support.web import file_server, ply_json, view_json

PAGE = """<!doctype html>
<link rel="icon" href="data:,">
<style>svg, circle, path { display: none } #other { --sternhalma-red: rgb(1, 2, 3) }</style>
<sternhalma-board id="board"></sternhalma-board>
<script>
  const moves = [], landings = [], { animate } = Element.prototype;
  document.addEventListener("move", ({ target, detail }) => moves.push([target.id, detail]));
  Element.prototype.animate = function (frames, options) {
    const { e, f } = new DOMMatrix(frames.at(options.direction === "reverse" ? 0 : -1).transform);
    landings.push([e, f]);
    return animate.call(this, frames, { ...options, duration: 1 });
  };
</script>"""


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    """Only the element's own files are there."""
    folder = tmp_path_factory.mktemp("element")
    shutil.copytree(WEB / "board", folder / "board")
    shutil.copy(WEB / "sternhalma-board.js", folder)
    (folder / "index.html").write_text(PAGE)
    with file_server(folder) as address:
        yield address


@pytest.fixture
def showing(visitor, url, geometry):
    def show(position, **options):
        player = visitor(url, **options)
        player.page.goto(url)
        # The properties are set before the element is defined, as a framework may do.
        assign(player, view=view_json(position), geometry=geometry(position.rules))
        player.page.evaluate("async () => void await import('./sternhalma-board.js')")
        player.expect_position(position)
        return player

    return show


@pytest.fixture(scope="module")
def geometry(server):
    return lambda rules: server.http.get("/v1/board", params={"rules": str(rules)}).json()


def assign(player, element="board", **properties):
    player.page.evaluate(f"properties => void Object.assign({element}, properties)", properties)


def test_a_move_is_reported_and_left_to_the_page(showing):
    player = showing(LADDER)
    player.play("i2-i8")
    chosen = {"color": "red", "move": "i2-i8", "path": ["i2", "i4", "i6", "i8"]}
    assert player.page.evaluate("moves") == [["board", chosen]]
    player.expect_position(LADDER)

    assign(player, disabled=True)
    assert player.holes(".movable") == set()

    walled_in = {"red": ["a1"], "blue": ["b1", "b2", "c1", "c3", "i5"]}
    assign(player, view=view_json(sh.Position.from_pieces(walled_in, turn="red")))
    expect(player.button("Pass")).to_be_hidden()
    assign(player, disabled=False)
    player.press("Pass")
    assert player.page.evaluate("moves[1][1]") == {"color": "red", "move": "pass", "path": []}


def test_a_board_without_geometry_ignores_clicks_and_keys(visitor, url, geometry):
    player, errors = visitor(url), []
    player.page.on("pageerror", errors.append)
    player.page.goto(url)
    player.page.evaluate("async () => void await import('./sternhalma-board.js')")
    assign(player, view=view_json(LADDER))
    for event in "pointerdown", "pointermove", "pointerup", "click":
        player.page.locator("#board svg").dispatch_event(event)
    player.page.locator("#board svg").dispatch_event("keydown", {"key": "ArrowRight"})
    assign(player, geometry=geometry(LADDER.rules))
    player.play("i2-i8")
    assert (errors, player.page.evaluate("moves.length")) == ([], 1)


def test_views_are_animated_along_their_paths(showing):
    player = showing(LADDER, reduced_motion="no-preference")

    def landings(*views):
        script = "views => Promise.all(views.map(view => board.show(view)))"
        player.page.evaluate(script, list(views))
        return [x for x, _ in player.page.evaluate("landings.splice(0)")]

    game = sh.Game(start=LADDER)
    history = [ply_json(game.play(move)) for move in ("i2-i8", "i3-i4")]
    _, first, second = game.positions
    assert landings(view_json(first), view_json(second)) == [-40, 40, 120, -40]
    assert landings(view_json(first)) == [-80]
    assert landings(view_json(LADDER) | {"history": []}) == [40, -40, -120]
    assert landings(view_json(second) | {"history": history}) == [-40, 40, 120, -40]
    player.expect_position(second)

    # Neither follows from the view before it, whatever its history says.
    assert landings(view_json(after()) | {"history": history[:1]}, view_json(LADDER)) == []
    player.expect_position(LADDER)


def test_two_boards_keep_apart(showing, geometry):
    player, small = showing(after()), sh.Position.start(players=3, rules="star37")
    player.page.evaluate(
        """document.body.insertAdjacentHTML("beforeend",
        '<sternhalma-board id="other" facing="green" coordinates></sternhalma-board>')"""
    )
    assign(player, "other", geometry=geometry(small.rules), view=view_json(small))
    other, move = player.page.locator("#other"), small.legal_moves()[0]
    for hole in move.origin, move.destination:
        other.locator(f"[data-hole={sh.board.name(hole)}]").click()
    assert player.page.evaluate("moves.map(([id, { move }]) => [id, move])") == [
        ["other", str(move)]
    ]
    expect(player.page.locator(".coordinates text")).to_have_count(37)
    expect(other.locator(".marble.red").first).to_have_css("color", "rgb(1, 2, 3)")
    expect(player.page.locator(".marble.red").first).to_have_css("color", "rgb(209, 53, 43)")
    lowest = {
        color: other.locator(f"[data-color={color}]").first.bounding_box() for color in small.colors
    }
    assert max(lowest, key=lambda color: lowest[color]["y"]) == "green"


def test_numbers_colour_holes_and_moves(showing):
    player = showing(LADDER)
    moves = {"i2-i8": 0.75, "i2-i1": 0.25, "i3-i4": 0.5, "pass": 0}
    assign(player, holeValues={"a1": 4, "q1": -2, "nowhere": 1}, moveValues=moves)
    tints = player.page.locator(".hole-value").evaluate_all(
        "all => all.map(e => [e.dataset.at, e.classList[1], +e.getAttribute('opacity')])"
    )
    assert tints == [["a1", "positive", 0.85], ["q1", "negative", 0.425]]
    lines = player.page.locator(".move-value").evaluate_all("all => all.map(e => e.dataset.path)")
    assert lines == ["i2-i1", "i2-i4-i6-i8"]

    caption = player.page.locator("[part=caption]")
    player.hole("q1").hover()
    expect(caption).to_have_text("q1: -2")
    player.hole("i2").click()
    player.hole("i8").hover()
    expect(caption).to_have_text("i2–i4–i6–i8: 0.75")


def test_what_does_not_fit_is_refused_and_changes_nothing(showing):
    small = sh.Position.start(rules="diamond25")
    player = showing(small)
    for properties, cause in [
        ({"view": view_json(after())}, "no hole a1"),
        ({"view": {"pieces": {"green": []}}}, "no camp for green"),
        ({"view": "a fen"}, "a view is an object with pieces"),
        ({"geometry": view_json(small)}, "a geometry is an object"),
        ({"holeValues": {"i5": "much"}}, "i5 is not a finite number"),
        ({"marked": ["a1", "b1"]}, "no hole a1"),
    ]:
        with pytest.raises(Error, match=cause):
            assign(player, **properties)
    player.expect_position(small)
    assert player.page.evaluate("board.view.fen") == small.fen()


def test_pick_events_follow_the_picked_marble(showing):
    player = showing(LADDER)
    picks = player.page.evaluate("""() => {
        const holes = [];
        board.addEventListener("pick", ({ detail }) => holes.push(detail.hole));
        board.suggest(null);
        board.suggest(["i2", "i4"]);
        board.disabled = true;
        return holes;
    }""")
    assert picks == ["i2", None]
