"""Game records: `.ccn` text, `.jsonl`, and OpenSpiel's action lists."""

from sternhalma._pickling import pickle_exports_in
from sternhalma.records._openspiel import from_openspiel, to_openspiel
from sternhalma.records._streams import dumps, loads, read, write

__all__ = ["dumps", "from_openspiel", "loads", "read", "to_openspiel", "write"]

pickle_exports_in(__name__)
