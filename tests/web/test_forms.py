"""One table of moves and one of tag names, which Python, HTTP and JavaScript read alike."""

import json
from contextlib import suppress

import pytest

import sternhalma as sh
from support.web import node

JSON = {"Content-Type": "application/json"}
JUMP, CHAIN = "c3-e7", "c3-e9-e7"
# After c2-e8 and n1-m5: a form, and the path that it plays or the reason for its refusal.
OPENING = ["c2-e8", "n1-m5"]
MOVES = [
    (CHAIN, CHAIN),
    ("c3-e7", JUMP),
    (" C3 -> 18 x E7 ", CHAIN),
    ("5→16", JUMP),
    (["c3", "e7"], JUMP),
    (["C3", " e9 ", "16"], CHAIN),
    ([5, 18, 16], CHAIN),
    ([5, "e7"], JUMP),
    ({"path": ["c3", 16]}, JUMP),
    ({"color": "blue", "move": "pass", "path": ["c3", "e9", "e7"]}, CHAIN),
    *[(form, "pass_not_forced") for form in ("pass", " PASS", [], {"move": "pass", "path": []})],
    *[(form, "not_your_piece") for form in ("n2-m6", [112, 103], {"path": ["n2", "m6"]})],
    *[(form, "malformed") for form in ("", "c3", "c3-", "c3-z9", 5, True, None)],
    *[(form, "malformed") for form in (["c3"], ["pass"], ["c3-e7"], ["c3-e9", "e7"], ["c3", ""])],
    *[(form, "malformed") for form in ([5, 121], [5, -16], [5, 16.5], [5, True], [5, None])],
    *[(form, "malformed") for form in ([[5, 16]], ["c3", "\ufeffe7"], [5] * 122)],
    *[(form, "malformed") for form in ({}, {"move": CHAIN}, {"path": CHAIN}, {"path": None})],
    ({"path": {"path": [5, 16]}}, "malformed"),
]
GOOD_TAGS = [
    "Red",
    "Über_2-x",
    "a.b",
    "elo:red",
    "1/2",
    "it's",
    "🎲",
    "हिन्दी",
    "a\ufeff",
    "AtLimit",
]
BAD_TAGS = [
    "",
    "a b",
    "a\u00a0b",
    "a\x85",
    "a\x1f",
    "a]",
    "{a}",
    'a"',
    "a“",
    "a\\",
    "\ud800",
    "fen",
]


def in_python(form):
    game = sh.Game()
    try:
        return str([game.play(move) for move in [*OPENING, form]][-1])
    except sh.IllegalMoveError as error:
        return error.reason
    except sh.NotationError:
        return "malformed"


def over_http(api, form, route):
    body = {"moves": [*OPENING, form]}
    if route == "moves":
        url = api.post("/v1/games", json={"moves": OPENING}).headers["location"]
        headers = {"Authorization": f"Bearer {api.post(f'{url}/seats/red').json()['token']}"}
        answer = api.post(f"{url}/moves", json={"move": form, "version": 2}, headers=headers)
        answer = api.get(url) if answer.is_success else answer
    else:
        answer = api.post("/v1/games", json=body)
    if answer.is_success:
        return "-".join(answer.json()["history"][-1]["path"])
    reason = answer.json()["reason"]
    return "malformed" if reason in ("invalid_request", "invalid_notation") else reason


def in_javascript(forms):
    body = """
        return forms.map((form) => {
          const game = new Game();
          const error = refusal(() => [...opening, form].forEach((move) => game.play(move)));
          if (error?.name === "NotationError") return "malformed";
          return error ? error.reason : game.history.at(-1).path.join("-");
        });
    """
    return node(body, forms=forms, opening=OPENING)


@pytest.mark.parametrize("reader", ["python", "games", "moves", "javascript"])
def test_the_forms_of_a_move(api, reader):
    forms = [form for form, _ in MOVES]
    if reader == "javascript":
        found = in_javascript(forms)
    else:
        found = [
            in_python(one) if reader == "python" else over_http(api, one, reader) for one in forms
        ]
    assert list(zip(forms, found, strict=True)) == MOVES


def test_the_names_of_tags(api):
    names, written = GOOD_TAGS + BAD_TAGS, {}
    for name in names:
        game = sh.Game()
        game.tags[name] = "x"
        with suppress(sh.SetupError):
            written[name] = sh.records.dumps(game)
    assert list(written) == GOOD_TAGS
    body = """
        const record = (name) => new Game().record({ [name]: "x" });
        return names.map((name) => (refusal(() => record(name)) ? null : record(name)));
    """
    assert node(body, names=names) == [written.get(name) for name in names]

    def is_read(name):
        body = json.dumps({"record": json.dumps(line | {"tags": {name: "x"}})})
        return api.post("/v1/games", content=body, headers=JSON).is_success

    line = json.loads(sh.records.dumps(sh.Game(), format="jsonl"))
    assert [name for name in names if is_read(name)] == GOOD_TAGS
