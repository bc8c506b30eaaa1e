"""Running the app under uvicorn, in one process or in several, as `sternhalma serve` does."""

import gc
import multiprocessing
import os
import pickle
import re
import socket
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from multiprocessing.connection import wait
from multiprocessing.process import BaseProcess
from tempfile import TemporaryDirectory

import uvicorn
import websockets  # noqa: F401  Without it, uvicorn would start and then refuse every WebSocket.
from fastapi import FastAPI

from sternhalma._errors import SetupError
from sternhalma._native import brief, whole_number
from sternhalma.server._http.app import build_app
from sternhalma.server._service.calls import MAX_SIGNAL_BYTES
from sternhalma.server._service.metrics import SHARED_FOLDER
from sternhalma.server._service.tasks import log
from sternhalma.server._settings import Settings, is_url
from sternhalma.server._storage import check_database

_UNREAD_MILLISECONDS = 60_000
# A balancer must be the one to close, or it may send a request down a closing connection. Most
# keep an idle one for 60 s, and some for 600.
_KEEP_ALIVE_SECONDS = 620
_SEND_BUFFER_BYTES = 65_536
_MAX_WORKERS = 256
_OPEN_FILES = 65_536
_ALLOCATIONS_A_COLLECTION = 50_000
_ROOT_PATH = re.compile(r"(/[\w.~-]+)*/?", re.ASCII)

_PRELOADED = ["sternhalma.server._http.run", "sternhalma.server._storage.postgres"]
_START_SECONDS = 10
_STOP_SECONDS = 15


def _listen(host: str, port: int) -> socket.socket:
    """A listening socket. Binding it here turns a port in use into a message of one line."""
    try:
        family, _, _, _, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        bound = socket.create_server(address, family=family, backlog=2048)
    except (OSError, UnicodeError) as error:
        cause = str(getattr(error, "strerror", error)).partition(" (while")[0]
        raise SetupError(f"cannot listen on {brief(host, 60)}, port {port}: {cause}") from error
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


def serve(
    app: FastAPI, settings: Settings, host: str, port: int, workers: int, root_path: str
) -> None:
    """Say where the app is, and serve it until a signal comes."""
    if not isinstance(root_path, str) or not _ROOT_PATH.fullmatch(root_path):
        raise SetupError(f"root_path must be a path such as /play, not {brief(root_path)}")
    root_path = root_path.rstrip("/")
    if (workers := whole_number("workers", workers, 1, _MAX_WORKERS)) > 1:
        _check_can_be_shared(settings)
    with _listen(host, whole_number("port", port, 0, 65535)) as listener:
        # A bad database is found here, where it makes one line, and not in uvicorn's start-up.
        check_database(settings.db)
        _allow_open_files()
        host, port = listener.getsockname()[:2]
        authority = f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
        print(f"Serving on http://{authority}/ (Ctrl-C stops)", flush=True)
        with suppress(KeyboardInterrupt):
            if workers > 1:
                _supervise(partial(_work, settings, root_path, workers), listener, workers)
            else:
                _server(app, root_path, workers).run([listener])


def _check_can_be_shared(settings: Settings) -> None:
    if not is_url(settings.db):
        raise SetupError("several workers need PostgreSQL: give db as postgresql://...")
    try:
        pickle.dumps(settings)
    except (pickle.PicklingError, AttributeError, TypeError) as error:
        detail = f"several workers need hooks and agents from a module's top level: {error}"
        raise SetupError(detail) from error


def _work(settings: Settings, root_path: str, workers: int, listener: socket.socket) -> None:
    def stop_with_the_supervisor() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            server.should_exit = True

    with suppress(KeyboardInterrupt):
        server = _server(build_app(settings), root_path, workers)
        threading.Thread(target=stop_with_the_supervisor, daemon=True).start()
        server.run([listener])


def _server(app: FastAPI, root_path: str, workers: int) -> uvicorn.Server:
    # By default, walking every room and socket for garbage takes a fifth of a busy server's time.
    gc.set_threshold(_ALLOCATIONS_A_COLLECTION)
    config = uvicorn.Config(
        app,
        # An access log would hold the ids of games, which are their keys.
        access_log=False,
        # Older releases of uvicorn leave ::1 out of this default.
        forwarded_allow_ips=os.environ.get("FORWARDED_ALLOW_IPS", "127.0.0.1,::1"),
        log_level="warning",
        root_path=root_path,
        timeout_graceful_shutdown=5,
        timeout_keep_alive=_KEEP_ALIVE_SECONDS,
        # On Windows, this picks an event loop that can share its socket.
        workers=workers,
        ws_max_size=2 * MAX_SIGNAL_BYTES,
        ws_per_message_deflate=False,
    )
    return uvicorn.Server(config)


def _supervise(
    work: Callable[[socket.socket], None], listener: socket.socket, workers: int
) -> None:
    """Keep that many processes at `work`, until an exception such as Ctrl-C's ends this one.

    Uvicorn's own supervisor takes neither a socket with our options nor `Settings` with hooks.
    """
    if sys.platform == "win32":
        context = multiprocessing.get_context("spawn")
    else:
        # A replacement then starts at once, with the imports already done.
        context = multiprocessing.get_context("forkserver")
        context.set_forkserver_preload(_PRELOADED)
    started: dict[BaseProcess, float] = {}
    with TemporaryDirectory(prefix="sternhalma-metrics-") as folder:
        inherited = os.environ.setdefault(SHARED_FOLDER, folder)
        try:
            while True:
                while len(started) < workers:
                    process = context.Process(target=work, args=(listener,))
                    process.start()
                    started[process] = time.monotonic()
                wait([process.sentinel for process in started], timeout=1)
                for ended in [process for process in started if not process.is_alive()]:
                    _report(ended, time.monotonic() - started.pop(ended))
        finally:
            if inherited == folder:
                del os.environ[SHARED_FOLDER]
            _stop(list(started))


def _report(ended: BaseProcess, seconds: float) -> None:
    if (ended.exitcode or 0) > 0 and seconds < _START_SECONDS:
        raise SetupError("a worker failed to start; the cause is above")
    log.warning("worker %d ended with status %d, and is replaced", ended.pid, ended.exitcode)
    ended.close()


def _stop(processes: list[BaseProcess]) -> None:
    for process in processes:
        process.terminate()
    for process in processes:
        process.join(_STOP_SECONDS)
        process.kill()
