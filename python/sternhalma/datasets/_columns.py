"""The columns of a shard, and the other forms that pandas, polars and DuckDB give them."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from sternhalma._errors import needs_extra
from sternhalma._native import brief
from sternhalma.datasets._manifest import DatasetError

with needs_extra("data"):
    import pyarrow as pa  # type: ignore[import-untyped]

# Format 1, which holds all that a simulated game has.
SIMULATED_SCHEMA = pa.schema(
    [
        pa.field("game", pa.int64(), nullable=False),
        pa.field("fen", pa.string(), nullable=False),
        pa.field("max_plies", pa.int32()),
        pa.field("plies", pa.int32(), nullable=False),
        pa.field("winner", pa.string()),
        pa.field("termination", pa.string()),
        pa.field("moves", pa.large_binary(), nullable=False),
        pa.field("paths", pa.list_(pa.binary())),
        pa.field("comments", pa.map_(pa.int32(), pa.string())),
        pa.field("comment", pa.string()),
        pa.field("tags", pa.map_(pa.string(), pa.string())),
    ]
)
SCHEMA = SIMULATED_SCHEMA.append(pa.field("conceded_by", pa.string()))

_TEXT = (pa.string(), pa.large_string(), pa.string_view())
_BYTES = (pa.binary(), pa.large_binary(), pa.binary_view())


def check(shard: Path, schema: Any) -> None:
    """Refuse a file that lacks a column, or holds another kind of value in it. It may have more."""
    absent = [name for name in SIMULATED_SCHEMA.names if name not in schema.names]
    if absent == SIMULATED_SCHEMA.names:
        raise DatasetError(f"{shard} is Parquet, but not a shard: it has none of the columns")
    faults = [f"it lacks {', '.join(absent)}"] if absent else []
    for wanted in SCHEMA:
        found = [field.type for field in schema if field.name == wanted.name]
        if len(found) > 1:
            faults.append(f"it has {wanted.name} more than once")
        elif found and not _fits(found[0], wanted.type):
            faults.append(f"{wanted.name} is {brief(str(found[0]), 60)}, not {wanted.type}")
    if faults:
        raise DatasetError(f"{shard} does not have the columns of its format: {'; '.join(faults)}")


def conformed(shard: Path, batch: Any, names: Sequence[str]) -> Any:
    """Some rows and columns of a file that passed `check`, with the types of `SCHEMA`."""
    columns = {}
    for name in names:
        column = batch[name] if name in batch.schema.names else pa.nulls(len(batch))
        wanted = SCHEMA.field(name)
        try:
            columns[name] = _converted(column, wanted.type)
        except (pa.ArrowException, ValueError, TypeError) as error:
            raise DatasetError(f"{shard}: {name} cannot be {wanted.type}: {error}") from error
        if columns[name].null_count and not wanted.nullable:
            raise DatasetError(f"{shard}: {name} is null in some rows, but every game needs it")
    return pa.record_batch(columns)


def _fits(found: Any, wanted: Any) -> bool:
    if pa.types.is_dictionary(found):
        return _fits(found.value_type, wanted)
    if pa.types.is_null(found):
        return True
    if pa.types.is_integer(wanted):
        # pandas holds whole numbers as floats when some are null.
        return bool(pa.types.is_integer(found) or pa.types.is_floating(found))
    if pa.types.is_list(wanted):
        return _is_list(found) and _fits(found.value_type, wanted.value_type)
    if pa.types.is_map(wanted):
        if pa.types.is_map(found):
            return _fits(found.key_type, wanted.key_type) and _fits(found.item_type, pa.string())
        # Lists of pairs, whose values are checked as they are converted.
        return _is_list(found)
    return found in (_TEXT if wanted in _TEXT else _BYTES)


def _is_list(kind: Any) -> bool:
    return bool(pa.types.is_list(kind) or pa.types.is_large_list(kind))


def _converted(column: Any, wanted: Any) -> Any:
    if column.type == wanted:
        return column
    if column.null_count == len(column):
        return pa.nulls(len(column), wanted)
    if pa.types.is_map(wanted):
        # Arrow casts no list to a map. pandas writes each pair as a list, and polars 1 as a struct.
        rows = column.to_pylist()
        return pa.array([row and [_pair(entry) for entry in row] for row in rows], wanted)
    return column.cast(wanted)


def _pair(entry: Any) -> tuple[Any, Any]:
    pair = list(entry.values()) if isinstance(entry, dict) else entry
    if not isinstance(pair, list | tuple) or len(pair) != 2:
        raise ValueError(f"{brief(entry)} is not a key and a value")
    return pair[0], pair[1]
