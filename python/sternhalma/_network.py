"""The engine's evaluation as arrays, and as a file."""

import functools
import hashlib
import io
import os
import zipfile
from pathlib import Path
from typing import Any, Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sternhalma import board
from sternhalma._arguments import as_rules
from sternhalma._errors import SetupError
from sternhalma._files import replacing
from sternhalma._native import HOLES, NativeNetwork, brief, whole_number
from sternhalma._pickling import pickled_in
from sternhalma._text import counted, printable
from sternhalma._values import Color, Rules

_Integers: TypeAlias = dict[str, NDArray[np.int16]]

_VERSION = 1
_MAX_UNITS = 128
_INPUTS = 256
_MAX_BYTES = 2**20
# What 1.0 is among the engine's integers, and the largest of those that it can take.
_SCALES = {"weights": 256, "biases": 256, "outputs": 50, "direct": 100, "offset": 100}
_LARGEST = dict.fromkeys(_SCALES, 2**15 - 1) | {"outputs": 127}
# In moves. It keeps every cost well short of the search's infinity.
_MAX_COST = 250
# A good player needs about one move for four steps.
_MOVES_PER_STEP = 0.25


@pickled_in("sternhalma")
class Network:
    """The engine's evaluation for one set of rules and one number of players. It is immutable.

    From the `planes` of one colour, which are its own pieces and all others as seen from its home,
    it estimates the moves that the colour still needs:

        hidden = clip(tensordot(planes, weights) + biases, 0, 1) ** 2
        cost = hidden @ outputs[0] + tensordot(planes, direct) + offset

    `weights` has the shape `(2, 121, units)`, with up to 128 units, and `direct` has `(2, 121)`.
    One player has one plane. With two players, `outputs[1]` is for the colour that is not to move.
    The numbers are rounded to the engine's integers, and refused if a sum could overflow.

    >>> network = sh.Network.from_distances()
    >>> sh.Batch(1).evaluate(network).tolist()
    [50]
    """

    def __init__(
        self,
        weights: ArrayLike,
        biases: ArrayLike,
        outputs: ArrayLike,
        direct: ArrayLike | None = None,
        offset: ArrayLike = 0.0,
        *,
        rules: Rules | str | None = None,
        players: int = 2,
    ) -> None:
        self._rules, self._players = _game(rules, players)
        if direct is None:
            direct = np.zeros((min(self._players, 2), HOLES))
        given = dict(zip(_SCALES, (weights, biases, outputs, direct, offset), strict=True))
        arrays = {name: _numbers(name, values) for name, values in given.items()}
        _check_shapes(arrays, self._players)
        self._integers = {name: _rounded(name, array) for name, array in arrays.items()}
        _check_sums(self._integers, self._rules.camp, self._players)
        flat = np.zeros((_INPUTS + 2) * _MAX_UNITS + _INPUTS, np.int16)
        for name, part in _parts(flat, self._players, len(arrays["biases"])).items():
            part[...] = self._integers[name]
        self._native = NativeNetwork(self._rules, self._players, flat)

    @classmethod
    def default(cls, rules: Rules | str | None = None, players: int = 2) -> Self:
        """The network that the engine uses for this game unless it is given another."""
        rules, players = _game(rules, players)
        arrays = _floats(_parts(NativeNetwork(rules, players, None).weights(), players, _MAX_UNITS))
        is_used = arrays["outputs"].any(axis=0)
        arrays |= {name: arrays[name][..., is_used] for name in ("weights", "biases", "outputs")}
        return cls(**arrays, rules=rules, players=players)

    @classmethod
    def from_distances(cls, rules: Rules | str | None = None, players: int = 2) -> Self:
        """A network that has learned nothing: each step to the target costs a quarter of a move."""
        rules, players = _game(rules, players)
        target, planes = list(board.target("red", rules)), min(players, 2)
        direct = np.zeros((planes, HOLES))
        direct[0] = [_MOVES_PER_STEP * board.distance(hole, max(target)) for hole in board.HOLES]
        # The one unit is always on, and says what having the move is worth.
        outputs = np.array([[0], [0.5]] if players == 2 else [[0]])
        weights, offset = np.zeros((planes, HOLES, 1)), -direct[0, target].sum()
        return cls(weights, [1], outputs, direct, offset, rules=rules, players=players)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "Network":
        """Read an `.npz` file. Nothing in it is unpickled or run."""
        if not isinstance(path, str | os.PathLike):
            raise SetupError(f"a network is loaded from a path, not from {brief(path)}")
        with Path(path).open("rb") as file:
            content = file.read(_MAX_BYTES + 1)
        try:
            return _parsed(content)
        except SetupError as error:
            name = printable(os.fspath(path))
            raise SetupError(f"{name} cannot be used as a network: {error}") from None

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write an `.npz` file under exactly this name. An old file is replaced, never torn."""
        with replacing(path) as file:
            file.write(self.__getstate__())

    @property
    def rules(self) -> Rules:
        """The rules that it is for."""
        return self._rules

    @property
    def players(self) -> int:
        """The number of colours that it is for."""
        return self._players

    def arrays(self) -> dict[str, NDArray[np.float32]]:
        """Copies of the rounded arrays, by the names of the constructor's arguments."""
        return _floats(self._integers)

    def __eq__(self, other: object) -> bool:
        return digest(self) == digest(other) if isinstance(other, Network) else NotImplemented

    def __hash__(self) -> int:
        return hash(digest(self))

    def __repr__(self) -> str:
        units, players = len(self._integers["biases"]), counted(self._players, "player")
        return f"<Network of {counted(units, 'unit')}: {players}, {str(self._rules) or 'standard'}>"

    def __getstate__(self) -> bytes:
        game = {"version": _VERSION, "rules": str(self._rules), "players": self._players}
        content: dict[str, Any] = game | self.arrays()
        np.savez(file := io.BytesIO(), **content)
        return file.getvalue()

    def __setstate__(self, content: bytes) -> None:
        vars(self).update(vars(_parsed(content)))


def native_network(network: Network | None) -> NativeNetwork | None:
    """A checked `network=`, as Rust takes it."""
    if network is not None and not isinstance(network, Network):
        raise SetupError(f"network must be a Network, not {brief(network)}; see Network.load")
    return None if network is None else network._native


def digest(network: Network) -> str:
    """A hash of the game and the weights. Matches and datasets store it, so it must not change."""
    weights = (array.astype("<i2").tobytes() for array in network._integers.values())
    game = f"{network.players} {network.rules} ".encode()
    return hashlib.sha256(b"".join([game, *weights])).hexdigest()[:16]


def _game(rules: Rules | str | None, players: int) -> tuple[Rules, int]:
    """A position that is set up may have any number of colours, and not only a usual one."""
    return as_rules(rules), whole_number("players", players, 1, len(Color))


def _parts(flat: NDArray[np.int16], players: int, units: int) -> _Integers:
    """A view of each array in the engine's list. There a plane has 128 inputs, of which the one
    after the first plane's holes is always on, and the output for the mover comes last."""
    planes = min(players, 2)
    rows, heads, direct = np.split(flat, [_INPUTS * _MAX_UNITS, (_INPUTS + 2) * _MAX_UNITS])
    rows, heads, direct = (
        rows.reshape(2, -1, _MAX_UNITS),
        heads.reshape(2, -1),
        direct.reshape(2, -1),
    )
    return {
        "weights": rows[:planes, :HOLES, :units],
        "biases": rows[0, HOLES, :units],
        "outputs": (heads[::-1] if players == 2 else heads[:1])[:, :units],
        "direct": direct[:planes, :HOLES],
        "offset": direct[0, HOLES, ...],
    }


def _floats(integers: _Integers) -> dict[str, NDArray[np.float32]]:
    return {name: np.asarray(integers[name] / scale, np.float32) for name, scale in _SCALES.items()}


def _numbers(name: str, values: ArrayLike) -> NDArray[Any]:
    try:
        array = np.asarray(values)
    except (ValueError, TypeError, RuntimeError) as error:
        raise SetupError(f"{name} must be an array of numbers: {error}") from None
    if array.dtype.kind not in "fiu":
        raise SetupError(f"{name} must hold real numbers, not {brief(array.dtype)}")
    return array


def _check_shapes(arrays: dict[str, NDArray[Any]], players: int) -> None:
    planes, found = min(players, 2), arrays["weights"].shape
    if found[:-1] != (planes, HOLES) or found[-1] > _MAX_UNITS:
        raise SetupError(
            f"for {counted(players, 'player')}, weights must have the shape ({planes}, {HOLES}, "
            f"units) with at most {_MAX_UNITS} units, not {found}"
        )
    units, heads = found[-1], 2 if players == 2 else 1
    shapes = {"biases": (units,), "outputs": (heads, units), "direct": found[:-1], "offset": ()}
    for name, shape in shapes.items():
        if arrays[name].shape != shape:
            raise SetupError(
                f"for {counted(players, 'player')} and {counted(units, 'unit')}, {name} must "
                f"have the shape {shape}, not {arrays[name].shape}"
            )


def _rounded(name: str, array: NDArray[Any]) -> NDArray[np.int16]:
    if not np.isfinite(array).all():
        raise SetupError(f"{name} holds a NaN or an infinity")
    with np.errstate(over="ignore"):
        scaled = np.rint(array.astype(np.float64) * _SCALES[name])
    if np.abs(scaled).max(initial=0) > _LARGEST[name]:
        raise SetupError(
            f"{name} would overflow: it holds {array.flat[np.abs(scaled).argmax()]:g}, and must "
            f"stay within ±{_LARGEST[name] / _SCALES[name]:g}"
        )
    return np.asarray(scaled, np.int16)


def _check_sums(integers: _Integers, camp: int, players: int) -> None:
    """Refuse weights that overflow with the pieces on the worst holes for them."""
    sizes = {name: np.abs(array / _SCALES[name]) for name, array in integers.items()}

    def worst(name: str) -> Any:
        planes = zip(np.sort(sizes[name], axis=1), (camp, camp * (players - 1)), strict=False)
        return sum(plane[-pieces:].sum(axis=0) for plane, pieces in planes)

    sums, most = worst("weights") + sizes["biases"], _LARGEST["weights"] / _SCALES["weights"]
    if sums.max(initial=0) > most:
        raise SetupError(
            f"unit {sums.argmax()} could overflow: its weights and bias can add up to "
            f"{sums.max():g}, and must stay within ±{most:g}"
        )
    if (cost := worst("direct") + sizes["offset"] + sizes["outputs"].sum(axis=1).max()) > _MAX_COST:
        raise SetupError(
            f"a cost could overflow: outputs, direct and offset can add up to {cost:g} moves, "
            f"and must stay within ±{_MAX_COST}"
        )


# An agent's text names its file at each call of `Batch.sample`, which thus stays cheap.
@functools.lru_cache(maxsize=8)
def _parsed(content: bytes) -> Network:
    arrays = _unzipped(content)

    def scalar(name: str) -> Any:
        if name not in arrays or arrays[name].shape:
            raise SetupError(f"it needs an array {name} that holds one value")
        try:
            return arrays.pop(name).item()
        except (SystemError, ValueError):  # NumPy does not check that its text is Unicode.
            raise SetupError(f"its array {name} is damaged") from None

    if (version := whole_number("version", scalar("version"), 1, 2**31)) > _VERSION:
        raise SetupError(f"it has format {version}, and this release reads up to {_VERSION}")
    rules, players = Rules.parse(scalar("rules")), scalar("players")
    if missing := [name for name in _SCALES if name not in arrays]:
        raise SetupError(f"it has no array {missing[0]}")
    if unknown := [name for name in arrays if name not in _SCALES]:
        raise SetupError(f"it has an array {brief(unknown[0])}, which no network has")
    return Network(**arrays, rules=rules, players=players)


def _unzipped(content: bytes) -> dict[str, NDArray[Any]]:
    too_large = SetupError(f"it holds more than {_MAX_BYTES:,} bytes, which no network needs")
    if len(content) > _MAX_BYTES:
        raise too_large
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            if sum(member.file_size for member in archive.infolist()) > _MAX_BYTES:
                raise too_large
            return {
                member.filename.removesuffix(".npy"): _array(archive, member)
                for member in archive.infolist()
            }
    except SetupError:
        raise
    except Exception as error:  # Damage makes zipfile and NumPy raise a dozen kinds.
        why = printable(str(error)[:200]) or type(error).__name__
        raise SetupError(f"it is damaged, or is no .npz of plain arrays ({why})") from None


def _array(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> NDArray[Any]:
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        # Python cannot bound what the other methods unpack.
        raise ValueError("NumPy does not compress in this way")
    with archive.open(member) as file:
        # Only a read that reaches the end has the checksum compared.
        stream = io.BytesIO(file.read(_MAX_BYTES + 1))
    array: NDArray[Any] = np.lib.format.read_array(stream, allow_pickle=False)
    return array
