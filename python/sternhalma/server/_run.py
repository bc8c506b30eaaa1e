"""Running an app under uvicorn, as `sternhalma serve` does."""

import os
import socket
import sys
from contextlib import suppress

import uvicorn
import websockets  # noqa: F401  Without it, uvicorn would start and then refuse every WebSocket.
from fastapi import FastAPI

from sternhalma._base import SetupError, shown

_UNREAD_MILLISECONDS = 60_000
_SEND_BUFFER_BYTES = 65_536
_OPEN_FILES = 65_536


def listen(host: str, port: int) -> socket.socket:
    """A listening socket. Binding it here turns a port in use into a message of one line."""
    try:
        family, _, _, _, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        bound = socket.create_server(address, family=family, backlog=2048)
    except (OSError, UnicodeError) as error:
        cause = str(getattr(error, "strerror", error)).partition(" (while")[0]
        raise SetupError(f"cannot listen on {shown(host, 60)}, port {port}: {cause}") from error
    # asyncio turns off Nagle's algorithm, and its 40 ms delays, only where the protocol is named.
    listener = socket.socket(family, socket.SOCK_STREAM, socket.IPPROTO_TCP, bound.detach())
    # Left to itself, the system would hold megabytes for each client that has stopped reading.
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, _SEND_BUFFER_BYTES)
    if sys.platform == "linux":
        # A connection cannot close until its buffer drains, which a client could put off forever.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT, _UNREAD_MILLISECONDS)
    return listener


def _allow_open_files() -> None:
    """The usual allowance of 1,024 files, or 256, is less than the limit on sockets."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = _OPEN_FILES if hard == resource.RLIM_INFINITY else hard
        if 0 <= soft < wanted:
            with suppress(ValueError, OSError):
                resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))


def run(app: FastAPI, listener: socket.socket) -> None:
    """Say where the app is, and serve it until a signal comes."""
    _allow_open_files()
    config = uvicorn.Config(
        app,
        # An access log would hold the ids of games, which are their keys.
        access_log=False,
        # Older releases of uvicorn leave ::1 out of this default.
        forwarded_allow_ips=os.environ.get("FORWARDED_ALLOW_IPS", "127.0.0.1,::1"),
        log_level="warning",
        timeout_graceful_shutdown=5,
        ws_max_size=1024,
        ws_per_message_deflate=False,
    )
    host, port = listener.getsockname()[:2]
    authority = f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
    print(f"Serving on http://{authority}/ (Ctrl-C stops)", flush=True)
    with suppress(KeyboardInterrupt):
        uvicorn.Server(config).run([listener])
