"""`Game` in Node, beside Python's."""

import json

import pytest

import sternhalma as sh
from support import variants
from support.web import node, ply_json, view_json

TAGS = {"Red": 'Zoë "Z" \\ 跳棋 🎲', "Event": "a\nb\r]", "Über_2-x": ""}
PAIRS = {"red": ["m5"], "yellow": ["i3"], "blue": ["i5"], "purple": ["i7"]}


def conceded(players, color, termination):
    game = sh.Game(players)
    game.play("c2-e8")
    game.concede(color, termination)
    return game


def scored(players, rules, max_plies):
    game = sh.Game(players, rules, max_plies=max_plies, at_limit="score")
    for ply in variants.greedy_game(game.start, max_plies=max_plies).history:
        game.play(ply)
    return game


def score(game):
    """Whoever is nearest wins a game whose limit is now."""
    if game.at_limit != "score":
        return {}
    stopped = sh.Game(start=game.start, max_plies=len(game.history) or 1, at_limit="score")
    for ply in game.history:
        stopped.play(ply)
    distances = {color: game.position.distance(color) for color in game.start.colors}
    return {"distances": distances, "nearest": stopped.winner or game.turn}


def games():
    yield sh.Game()
    yield variants.greedy_game(sh.Position.start())
    yield variants.greedy_game(sh.Position.start(6, "star37,play_on,anti_block"))
    yield variants.greedy_game(sh.Position.start(4, "long_jumps,target_lock"), max_plies=9)
    yield variants.greedy_game(sh.Position.start(2, "diamond81,camp15"), agent="random")
    yield variants.greedy_game(variants.RACE)
    yield variants.greedy_game(sh.Position.from_pieces({"blue": ["i5"]}))
    yield conceded(2, "red", "resignation")
    yield conceded(3, "green", "forfeit")
    placed = sh.Game(start=variants.RED_PLACED)
    placed.concede("green")
    yield placed
    yield scored(2, "", 7)
    yield scored(3, "star37,play_on", 12)
    yield scored(6, "trios", 9)
    yield scored(6, "star37,pairs,anti_block", 999)
    partners = sh.Game(4, "pairs", max_plies=9, at_limit="score")
    partners.concede("blue")
    yield partners


def view(game):
    return view_json(game.position) | {
        **({"legal_moves": []} if game.is_over else {}),
        "winner": game.winner,
        "places": list(game.places),
        "termination": game.termination,
        "conceded_by": game.conceded_by,
        "plies": len(game.history),
        "start": game.start.fen(),
        "rules": str(game.start.rules).replace(",", " ").split(),
        "max_plies": game.max_plies,
        "at_limit": game.at_limit,
        **score(game),
        "history": [ply_json(ply) for ply in game.history],
    }


def test_views_and_records_are_pythons():
    originals = list(games())
    body = """
        return views.map((view) => {
          const game = Game.fromView(JSON.parse(JSON.stringify(Game.fromView(view))));
          return [game.view(), game.positions.map(String), game.record(tags)];
        });
    """
    found = node(body, views=[view(game) for game in originals], tags=TAGS)
    for game, (its_view, fens, record) in zip(originals, found, strict=True):
        game.tags = TAGS
        assert its_view == view(game) == game.view()
        assert fens == [position.fen() for position in game.positions]
        assert record == sh.records.dumps(game)
        assert sh.records.loads(record) == [game]


def test_a_game_from_the_server_is_restored(api):
    originals = [sh.Game(max_plies=1), conceded(2, "blue", "resignation")]
    originals[0].play("c2-e8")
    originals += [conceded(3, "green", "forfeit"), scored(4, "pairs", 6)]
    bodies = [{"record": sh.records.dumps(game)} for game in originals]
    ids = [api.post("/v1/games", json=body).json()["id"] for body in bodies]
    served = [api.get(f"/v1/games/{id}").json() for id in ids]
    body = "return views.map(Game.fromView).map((game) => [game.view(), game.record()])"
    views, records = zip(*node(body, views=served), strict=True)
    for its_view, whole in zip(views, served, strict=True):
        assert its_view.items() < whole.items()
    restored = sh.records.loads("".join(records))
    assert [(game.history, game.termination, game.conceded_by) for game in restored] == [
        (game.history, game.termination, game.conceded_by) for game in originals
    ]


def test_an_aborted_room_gives_an_unfinished_game(api):
    url = api.post("/v1/games", json={"moves": ["c2-e8"]}).headers["location"]
    token = api.post(f"{url}/seats/red").json()["token"]
    api.post(f"{url}/abort", headers={"Authorization": f"Bearer {token}"}).raise_for_status()
    found = node("return Game.fromView(view)", view=api.get(url).json())
    assert (found["termination"], found["plies"], len(found["legal_moves"])) == (None, 1, 14)


def test_every_field_of_a_view_must_agree_with_its_history():
    true = scored(4, "pairs", 3).view()
    first = true["history"][0]
    lies = {
        **{"fen": true["start"], "turn": "red", "winner": None, "places": [], "teams": []},
        **{"pieces": true["pieces"] | {"green": []}, "finished": ["red"], "plies": 2, "rules": []},
        **{"legal_moves": [first], "conceded_by": "red", "nearest": "green", "distances": {}},
        **{"termination": "aborted", "max_plies": 4, "at_limit": "truncate"},
    }
    assert lies.keys() == true.keys() - {"start", "history"}
    views = [true | {key: lie} for key, lie in lies.items()]
    for lie in {"color": "blue"}, {"move": "pass"}:
        views.append(true | {"history": [first | lie, *true["history"][1:]]})
    reordered = json.loads(json.dumps(true, sort_keys=True))
    body = "return views.map((view) => refusal(() => Game.fromView(view))?.message.slice(0, 10))"
    assert node(body, views=[reordered, *views]) == [None] + ["the view's"] * len(views)


def test_an_old_view_that_does_not_say_who_conceded():
    originals = [conceded(2, "blue", "resignation"), conceded(3, "green", "forfeit")]
    body = """
        return views.map(({ conceded_by, at_limit, ...view }) => Game.fromView(view).view());
    """
    two, three = map(view, originals)
    assert node(body, views=[two, three]) == [two, three | {"conceded_by": None}]


@pytest.mark.parametrize("start", [variants.RACE, sh.Position.from_pieces(PAIRS, rules="pairs")])
def test_an_automatic_pass_is_as_in_python(start):
    game = variants.greedy_game(start)
    body = """
        const game = new Game({ start: Position.fromFen(fen) });
        return moves.map((move) => game.play(move) && game.isAutoPass);
    """
    found = node(body, fen=game.start.fen(), moves=list(map(str, game.history)))
    assert found == [position.is_auto_pass for position in game.positions[1:]]
    assert any(found)


def test_undo_and_redo_keep_the_exact_path():
    body = """
        const game = new Game({ maxPlies: 3 });
        const plies = ["c2-e8", ["n1", "m5"], "c3-e9-e7"].map((move) => game.play(move));
        const ends = [game.termination];
        const undone = [game.undo(), game.undo()];
        ends.push(game.termination);
        const redone = game.redo();
        game.concede("red");
        ends.push(game.termination, refusal(() => game.redo()).message);
        game.undo();
        ends.push(game.termination);
        game.play("n4-m8");
        return { plies, undone, redone, ends, last: refusal(() => game.redo()).message };
    """
    found = node(body)
    assert found["plies"][2] == {"color": "red", "move": "c3-e7", "path": ["c3", "e9", "e7"]}
    assert (found["undone"], found["redone"]) == (found["plies"][:0:-1], found["plies"][1])
    assert found["ends"] == ["truncated", None, "resignation", "there is no ply to redo", None]
    assert found["last"] == "there is no ply to redo"


def test_changing_a_result_does_not_change_the_game():
    body = """
        const game = new Game();
        game.play("c2-e8").path.pop();
        game.history.pop().path.pop();
        game.view().history[0].path.pop();
        game.positions.pop();
        return game.history;
    """
    assert node(body) == [{"color": "red", "move": "c2-e8", "path": ["c2", "e8"]}]


REFUSALS = {
    "new Game(3)": "SetupError: Game takes { players, rules, start, maxPlies, atLimit }, not 3",
    "new Game({ atLimit: 'score' })": "SetupError: scoring at the limit needs a ply limit",
    "new Game({ maxPlies: 9, atLimit: 'draw' })": "SetupError: atLimit is 'truncate' or 'score'",
    "new Game({ rules: 'pairs' })": "SetupError: pairs is for 4 or 6 players",
    "game.position.team('green')": "SetupError: green is not in this game",
    "game.position.distance('green')": "SetupError: green is not in this game",
    "new Game({ max_plies: 9 })": 'SetupError: Game has no option "max_plies"',
    "new Game({ players: 2 ** 32 + 2 })": "SetupError: players is too large",
    "new Game({ players: 2.5 })": "SetupError: players must be a whole number, not 2.5",
    "new Game({ start: game.start, players: 3 })": "SetupError: players is 3, but start has 2",
    "new Game({ start: game.start, rules: 'play_on' })": "SetupError: rules is play_on, but",
    "new Game({ start: game.start.fen() })": "SetupError: start must be a Position",
    "Game.fromView(JSON.stringify(game))": "SetupError: fromView takes the view of a game",
    "Game.fromView(game.position.view())": "SetupError: fromView takes the view of a game",
    "Game.fromView({ ...game.view(), history: [] })": "SetupError: the view's plies is 1, but",
    "Game.fromView({ ...game.view(), history: ['c3-e9-e5'] })": "IllegalMoveError",
    "Game.fromView({ ...game.view(), termination: 'finished' })": "SetupError: the view's term",
    "Game.fromView({ ...over.view(), winner: 'red' })": "SetupError: the view's winner",
    "new Game().undo()": "SetupError: there is no ply to undo",
    "new Position(game.start.fen())": "SetupError: make a Position with",
    "Position.fromFen('R'.repeat(1e8))": "NotationError: a FEN is longer than",
    "game.position.perft(21)": "SetupError: depth must be from 0 to 20, not 21",
    "game.position.perft(-1)": "SetupError: depth cannot be negative",
    "game.position.pieces('pink')": "SetupError: a colour is one of red,",
    "game.play(7)": "NotationError: a move is text",
    "game.play([4.5, 17])": "NotationError: a hole must be text, not 4.5",
    "game.play('c3-e9')": "IllegalMoveError: c3-e9 is illegal",
    "game.concede('green')": "SetupError: green is not in this game",
    "game.concede('red', 'truncated')": "SetupError: termination is",
    "game.record({ result: 'red' })": 'SetupError: the tag "result" is reserved',
    "new Game({ maxPlies: 9, atLimit: 'score' }).record({ atlimit: '' })": "SetupError: the tag",
    "game.record({ 'a b': '' })": 'SetupError: "a b" is not a tag name',
    "game.record({ Red: '\\ud800' })": 'SetupError: the tag "Red" holds a lone surrogate',
    "game.record({ Round: 1 })": 'SetupError: the tag "Round" must be text, not 1',
    "game.record(new Map())": "SetupError: tags must be a plain object",
    "new Engine({ hashMb: 4096 })": "SetupError: hashMb must be a whole number from 1 to 256",
    "new Engine().search(game, { level: 6 })": "SetupError: level must be from 1 to 5, not 6",
    "new Engine().search(game, { time: NaN })": "SetupError: time must be seconds",
    "new Engine().search(game, { seed: -1n })": "SetupError: seed must be from 0",
    "new Engine().search(game, { moves: [] })": "SetupError: moves is empty",
    "new Engine().search(game, { moves: ['a1-b1'] })": "IllegalMoveError: a1-b1 is illegal",
    "over.play('c2-e8')": "IllegalMoveError: no move can be played: the game is over",
    "new Engine().search(over)": "IllegalMoveError: there is nothing to search",
}


@pytest.fixture(scope="module")
def refusals():
    body = """
        const [game, over] = [new Game(), new Game()];
        game.play("c2-e8");
        over.concede("red");
        return calls.map((call) => [refusal(() => eval(call)), game.record()]);
    """
    return dict(zip(REFUSALS, node(body, calls=list(REFUSALS)), strict=True))


@pytest.mark.parametrize("call", REFUSALS)
def test_a_refusal_names_its_cause_and_changes_nothing(refusals, call):
    error, record = refusals[call]
    assert f"{error['name']}: {error['message']}".startswith(REFUSALS[call])
    assert record.endswith("1. c2-e8 *\n")
