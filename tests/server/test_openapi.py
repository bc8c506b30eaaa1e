"""The OpenAPI document, held against the server that it describes."""

import re
from pathlib import Path

import pytest
import schemathesis
from fastapi.testclient import TestClient
from hypothesis import HealthCheck, Phase, given, seed, settings
from hypothesis import strategies as st
from jsonschema_rs import validator_for
from schemathesis import GenerationMode, checks

import sternhalma as sh
from sternhalma.server import Settings, create_app
from support.rooms import Room, bearer, ok, receive
from support.server import sqlite_only
from support.web import ROOT

ROUTES = [
    ("GET", "/v1/board"),
    ("POST", "/v1/position"),
    ("POST", "/v1/analysis"),
    ("POST", "/v1/games"),
    ("GET", "/v1/games/{id}"),
    ("POST", "/v1/games/{id}/moves"),
    ("POST", "/v1/games/{id}/undo"),
    ("POST", "/v1/games/{id}/abort"),
    ("POST", "/v1/games/{id}/seats/{color}"),
    ("DELETE", "/v1/games/{id}/seats/{color}"),
    ("POST", "/v1/games/{id}/seats/{color}/resign"),
    ("POST", "/v1/games/{id}/seats/{color}/computer"),
    ("GET", "/v1/games/{id}/seats"),
    ("POST", "/v1/games/{id}/token"),
    ("POST", "/v1/games/{id}/handover"),
    ("POST", "/v1/games/{id}/redeem"),
    ("POST", "/v1/games/{id}/rematch"),
    ("GET", "/v1/games/{id}/review"),
    ("GET", "/v1/games/{id}/record"),
    ("GET", "/healthz"),
]
# Only these bring a client's own text or numbers to the database.
STORE_INPUT = [
    ("POST", "/v1/games"),
    ("GET", "/v1/games/{id}"),
    ("POST", "/v1/games/{id}/moves"),
    ("POST", "/v1/games/{id}/seats/{color}"),
]
CHECKS = [
    checks.not_a_server_error,
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_headers_conformance,
    checks.response_schema_conformance,
]


@pytest.fixture
def server(shared_servers, kind):
    """Short searches and games, since the fuzzer starts many."""
    return shared_servers(kind, "--max-search-time", 0.02, "--max-plies", 6)


@pytest.fixture(scope="module")
def document():
    return ok(TestClient(create_app(Settings(db=":memory:"))).get("/openapi.json"))


@pytest.fixture(scope="module")
def schema(document):
    return schemathesis.openapi.from_dict(document)


def test_the_document_is_complete(document, schema):
    schema.validate()
    paths = document["paths"]
    assert {(method.upper(), path) for path in paths for method in paths[path]} == set(ROUTES)
    assert all(route["description"] for path in paths.values() for route in path.values())
    assert "HTTPValidationError" not in document["components"]["schemas"]


def test_the_reasons_are_those_of_the_server_and_of_the_rules(document):
    sources = "".join(
        file.read_text(encoding="utf-8") for file in Path(sh.server.__file__).parent.rglob("*.py")
    )
    raised = re.findall(r'RefusalError\(\s*"(\w+)"', sources)
    typings = (ROOT / "web" / "sternhalma.d.ts").read_text(encoding="utf-8")
    illegal = re.findall(r'"(\w+)"', re.search(r"type Reason =[^;]+", typings)[0])
    listed = document["components"]["schemas"]["Problem"]["properties"]["reason"]["enum"]
    assert listed == sorted({*raised, *illegal, "invalid_notation", "invalid_setup"})


def test_an_event_is_told_by_its_discriminator(document):
    schemas = document["components"]["schemas"]
    discriminator = schemas["Event"]["discriminator"]
    assert discriminator["propertyName"] == "event"
    assert discriminator["mapping"].keys() >= {"game", "move", "undo", "seat", "rematch", "problem"}
    assert {*discriminator["mapping"].values()} == {
        one["$ref"] for one in schemas["Event"]["oneOf"]
    }


@pytest.mark.parametrize(
    ("kind", "method", "path"),
    [*(("sqlite", *route) for route in ROUTES), *(("postgres", *route) for route in STORE_INPUT)],
)
def test_generated_requests_get_documented_answers(server, kind, schema, method, path):
    operation = schema[path][method]
    room = Room(server, "red", "blue")
    cases = operation.as_strategy()
    if method == "POST":
        cases |= operation.as_strategy(generation_mode=GenerationMode.NEGATIVE)

    @seed(len(kind))
    @settings(
        max_examples=20 if method == "POST" else 6,
        phases=[Phase.generate],
        database=None,
        deadline=None,
        suppress_health_check=list(HealthCheck),
    )
    @given(cases, st.sampled_from([True, True, True, False]))
    def check(case, in_a_real_room):
        # Generated ids and tokens alone would never get past 404 and 403.
        if in_a_real_room and "{id}" in path:
            case.path_parameters = {**case.path_parameters, "id": room.created["id"]}
            case.headers = bearer(room.token)
        case.call_and_validate(base_url=server.url, checks=CHECKS)

    check()


@sqlite_only
def test_real_answers_and_events_match_their_schemas(server, document):
    def conforms(name, value):
        validator_for({"$ref": f"#/components/schemas/{name}", **document}).validate(value)

    room = Room(server)
    with room.socket() as socket:
        room.token = ok(room.claim("red"))["token"]
        conforms("Claim", ok(room.claim("blue", room.token)))
        conforms("State", ok(room.move("c2-e8", 0)))
        conforms("Game", room.get())
        conforms("State", ok(room.undo(1)))
        for _ in range(5):
            conforms("Event", receive(socket))
    fen = sh.Position.start().fen()
    conforms("Analysis", ok(server.http.post("/v1/analysis", json={"fen": fen})))
    room.path = "/v1/games/absent"
    with room.socket() as socket:
        conforms("Event", receive(socket))
