"""The Universal Game Interface: a client for any engine, and our own engine's side of it."""

from sternhalma._pickling import pickle_exports_in
from sternhalma.ugi._client import Client
from sternhalma.ugi._process import EngineError
from sternhalma.ugi._session import serve

__all__ = ["Client", "EngineError", "serve"]

pickle_exports_in(__name__)
