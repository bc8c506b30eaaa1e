"""Fuzz what the library's calls are given: `python fuzz/arguments.py agent -max_total_time=180`."""

import io
import json
import tempfile
import zipfile
from contextlib import chdir, suppress
from pathlib import Path

import atheris
import campaign
import numpy as np

with atheris.instrument_imports(include=["sternhalma"]):
    import sternhalma as sh
    from sternhalma import _batch, _network  # noqa: F401 (or they would be imported later)

FOLDER = tempfile.TemporaryDirectory()
FILE = Path(FOLDER.name, "a,b.npz")
sh.Network.from_distances().save(FILE)
WHOLE = FILE.read_bytes()
with zipfile.ZipFile(FILE) as _archive:
    MEMBERS = {name: _archive.read(name) for name in _archive.namelist()}
BATCH = sh.Batch(8, seed=1, opening_plies=30)
GAMES = [(2, None), (3, "play_on,camp1,star37"), (4, "pairs,anti_block"), (2, "diamond25")]


def check_agent(data: bytes) -> None:
    """Text is refused in one line, or has a canonical form that is its own."""
    text = data.decode(errors="surrogateescape").replace("/", "")  # No file but our own is read.
    with chdir(FOLDER.name):
        try:
            names = sh.simulate(0, agents=text).agents
        except (sh.SetupError, OSError) as error:
            campaign.check_message(error)
            return
        assert sh.simulate(0, agents=names).agents == names


def check_network(data: bytes) -> None:
    """The first byte picks an array for the rest to replace, which gets it past the checksum."""
    content = data[1:]
    if data and data[0] < len(MEMBERS):
        with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
            for name, member in (MEMBERS | {[*MEMBERS][data[0]]: content}).items():
                archive.writestr(name, member)
        content = packed.getvalue()
    FILE.write_bytes(content)
    try:
        network = sh.Network.load(FILE)
    except sh.SetupError as error:
        campaign.check_message(error)
        return
    assert sh.Network(**network.arrays(), rules=network.rules, players=network.players) == network
    if (network.rules, network.players) == (BATCH.rules, 2):
        assert abs(BATCH.evaluate(network)).max() < 100_000


def check_observation(data: bytes) -> None:
    """The bytes move pieces of a start. What is accepted is what `from_pieces` would set up."""
    kind, turn, *changes = data.ljust(2)
    players, rules = GAMES[kind % len(GAMES)]
    planes = sh.Batch(1, players, rules=rules).observe()
    for plane, hole in zip(changes[::2], changes[1::2], strict=False):
        planes[0, plane % players, hole % 121] ^= 1 + (plane == 255)
    try:
        batch = sh.Batch.from_observations(planes, turn % 8 - 1, rules)
    except sh.SetupError:
        return
    assert np.array_equal(batch.observe(), planes)
    found = batch.position(0)
    pieces = {color: found.pieces(color) for color in found.colors}
    assert found == (expected := sh.Position.from_pieces(pieces, found.turn, rules=rules))
    assert np.array_equal(batch.action_mask(), sh.Batch(1, start=expected).action_mask())


def check_move(data: bytes) -> None:
    """Any JSON is refused and changes nothing, or plays one of the legal moves."""
    move, game = data.decode(errors="replace"), sh.Game()
    with suppress(ValueError):
        move = json.loads(move)
    try:
        ply = game.play(move)
    except (sh.NotationError, sh.IllegalMoveError):
        assert not game.history
        return
    assert ply.move in game.start.legal_moves()
    assert game.position == game.start.play(move) == game.start.play(ply.move)


TARGETS = {
    "agent": (
        check_agent,
        [b"search:nodes=9,network=a,b.npz,noise=0.5", b"search:network=a,b.npz", b"greedy:noise=1"],
        ["search:", "py:", ",network=", "a,b.npz", ",level=", ",depth=", ",time=", "1e-9", "nan"],
    ),
    "network": (
        check_network,
        [b"\xff" + WHOLE, *(bytes([n]) + member for n, member in enumerate(MEMBERS.values()))],
        ["<f2", ">f8", "<f16", "|O", "|S4", "<U9", "|b1", "<u8", "<M8[s]", "True", "(0,)", "[()]"],
    ),
    "observation": (
        check_observation,
        [bytes([kind, 1, 0, 0, 0, 60]) for kind in range(len(GAMES))],
        ["\x00\x01\x00\x3d"],
    ),
    "move": (
        check_move,
        [b"c2-e8", b'["c2", 17]', b'{"path": ["c1", "e7"]}', b"[]"],
        ['{"path":', "null", "true", "1.0", "-1", "9" * 20, '"d1"', "pass", "->", "\\ud800"],
    ),
}

if __name__ == "__main__":
    name = campaign.target(TARGETS)
    campaign.run(name, *TARGETS[name], longest=5000 if name == "network" else 200)
