"""Stored pickles open, and new ones name no private module."""

import gzip
import importlib
import inspect
import pickle
import pickletools
import pkgutil
import re
import traceback

import pytest

import sternhalma as sh
from support import cli
from support.policies import forward, lead
from support.vectors import DATA

FORMATS = DATA / "formats"
STORED_NAMES = (FORMATS / "pickled-names.txt").read_text().splitlines()[1:]
MODULES = ["sternhalma"] + [
    each.name for each in pkgutil.iter_modules(sh.__path__, "sternhalma.") if "._" not in each.name
]
PUBLIC = {
    f"{module.__name__}.{name}": getattr(module, name)
    for module in map(importlib.import_module, MODULES)
    for name in module.__all__
}
CLASSES = {name: each for name, each in PUBLIC.items() if inspect.isclass(each)}
ERRORS = {name: each for name, each in CLASSES.items() if issubclass(each, Exception)}
FUNCTIONS = {name: each for name, each in PUBLIC.items() if inspect.isroutine(each)}
VALUES = [
    sh.Move("c2", "e8"),
    sh.Move.PASS,
    sh.Color.PURPLE,
    sh.Rules(long_jumps=True, anti_block=True),
    sh.Position.start(3, "target_lock"),
    sh.Ply("red", "q1-o3-m7", "a ladder"),
]


def sample(name):
    data = (FORMATS / name).read_bytes()
    return pickle.loads(gzip.decompress(data) if name.endswith(".gz") else data)


def private_modules(value):
    """Those that a pickle of `value` names, in the protocol of PyTorch or in the newest."""
    found = set()
    for protocol in 2, pickle.HIGHEST_PROTOCOL:
        data = pickle.dumps(value, protocol)
        assert type(pickle.loads(data)) is type(value)
        texts = " ".join(text for _, text, _ in pickletools.genops(data) if isinstance(text, str))
        found.update(re.findall(r"sternhalma[.a-z]*[.]_\S*", texts))
    return found


def test_a_function_or_an_error_class_is_pickled_by_its_public_name():
    assert {name for name, each in (FUNCTIONS | ERRORS).items() if private_modules(each)} == set()


def test_no_instance_of_a_public_class_names_a_private_module():
    old, newer = sample("pickles-v1-more.pkl"), sample("pickles-v2.pkl.gz")
    game, report = sh.Game(), newer["report"]
    game.play("c2-e8")
    instances = [
        *VALUES,
        *old.values(),
        *newer.pop("envs").values(),
        *newer.values(),
        *(report.sprt, *report.forfeits, *report.standings, report.standings[0].score),
        newer["check"].difference,
        sh.server.User(17, "Ada"),
        *(sh.SternhalmaError(), sh.SetupError(), sh.NotationError(), sh.RecordError("", 1, 1, 1)),
        *(game, sh.Batch(1), sh.simulate(1, max_plies=2), sh.TreeAgent(lead)),
        *(sh.Engine(1), sh.Engine(1).search(game, depth=1), *sh.Engine(1).review(game, depth=1)),
        *(sh.solve("camp1,diamond25"), sh.envs.ChineseCheckersAECEnv(), sh.Network.default()),
    ]
    assert [each for each in instances if private_modules(each)] == []
    # These hold a request, a process, a notebook's connection and a tree in Rust.
    unpicklable = {sh.server.Access, sh.ugi.Client, sh.widget.Board, sh.TreeSearch}
    assert set(CLASSES.values()) - set(map(type, instances)) == unpicklable


@pytest.mark.parametrize("name", ERRORS)
def test_a_traceback_names_an_error_by_its_public_path(name):
    arguments = {sh.IllegalMoveError: 2, sh.RecordError: 4, sh.ugi.EngineError: 2}
    error = ERRORS[name](*["why"] * arguments.get(ERRORS[name], 1))
    assert traceback.format_exception_only(error)[0].startswith(f"{name}: ")


@pytest.mark.parametrize("line", STORED_NAMES, ids=lambda line: line.split()[0])
def test_every_class_and_function_opens_under_its_stored_name(line):
    stored, public, *names = line.split()
    for name in names:
        found = pickle.loads(f"c{stored}\n{name}\n.".encode())
        assert found is getattr(importlib.import_module(public), name)


@pytest.mark.parametrize(
    "module", ["_base.values\nRules", "_game.game\nGame", "envs._learner\nLearner"]
)
def test_a_stored_name_opens_before_the_package_is_imported(module):
    stored = f"csternhalma.{module}\n.".encode()
    assert cli.python(f"import pickle; print(callable(pickle.loads({stored!r})))") == "True"


def test_errors_survive_pickle():
    with pytest.raises(sh.IllegalMoveError) as caught:
        sh.Position.start().play("d1-f4")
    twin = pickle.loads(pickle.dumps(caught.value))
    assert (str(twin), twin.reason, twin.segment) == (str(caught.value), "no_support", 0)
    twin = pickle.loads(pickle.dumps(sh.RecordError("why", 1, 2, 3)))
    assert (twin.reason, twin.game, twin.line, twin.column) == ("why", 1, 2, 3)


def test_version_1_pickles_open():
    stored = sample("pickles-v1.pkl")
    assert stored["values"] == VALUES
    game, batch, result = stored["game"], stored["batch"], stored["result"]
    assert [(str(ply), ply.comment) for ply in game.history] == [("c2-e8", "first")]
    assert (game.tags, game.comment, game.max_plies) == ({"Red": "Ada"}, "hello", 50)
    assert str(game.redo()) == "o3-m9"
    assert (stored["conceded"].winner, stored["conceded"].termination) == ("blue", "forfeit")
    assert [batch.position(0), batch.position(1)] == [sh.Position.start().play("c2-e8")] * 2
    assert batch.step(batch.sample()).truncated.all()
    assert (len(result), result.seed, len(result.game(1).history)) == (2, 5, 4)
    assert result.places.tolist() == [[-1, -1], [-1, -1]]


def test_version_1_pickles_that_name_a_private_path_open():
    stored = sample("pickles-v1-more.pkl")
    assert stored["svg"]._repr_svg_() == "<svg/>"
    assert isinstance(stored["missing"], ImportError)
    assert (stored["simulate"], stored["read"]) == (sh.simulate, sh.records.read)
    assert (stored["played"].plies, stored["step"].rewards.shape) == (2, (1, 2))
    assert (stored["settings"].max_plies, len(stored["examples"])) == (7, 1)
    assert stored["reference"] == sh.reference.Position.start(3)
    assert (stored["error"].reason, str(stored["dataset_error"])) == ("no_support", "bad")


def test_version_2_pickles_open():
    stored = sample("pickles-v2.pkl.gz")
    report, check = stored["report"], stored["check"]
    assert ([each.wins for each in report.standings], report.sprt.elo1) == ([2, 0], 5)
    assert report.as_dict()["games"] == 2
    assert (check.name, check.difference.missing) == ("start", (sh.Move("c2", "e8"),))
    assert (stored["stored_game"].game, stored["settings"].agents) == (sh.Game(), {"own": forward})
    assert stored["tree_result"].dense_policy().shape == (1, 1211)
    assert (stored["svg"]._repr_svg_(), stored["missing"].name) == ("<svg/>", "pyarrow")
    assert (stored["engine_error"].kind, stored["engine_error"].detail) == ("crash", "gone")


class Study(sh.Game):
    pass


def test_a_subclass_is_pickled_as_itself():
    assert type(pickle.loads(pickle.dumps(Study()))) is Study


def test_classes_written_in_python_show_their_source():
    classes = set(CLASSES.values()) - {sh.Move, sh.Ply, sh.Position, *ERRORS.values()}
    sources = {each.__name__: inspect.getsource(each) for each in classes}
    assert [name for name, source in sources.items() if f"class {name}" not in source] == []


@pytest.mark.parametrize("value", [sh.Game(), sh.Batch(1)], ids=["game", "batch"])
def test_a_pickle_of_a_later_format_is_refused(value):
    with pytest.raises(sh.SetupError, match="format 99"):
        value.__setstate__(value.__getstate__() | {"version": 99})
