"""Several workers on one listening socket.

Uvicorn's own supervisor takes neither a socket with our options nor `Settings` that hold hooks.
"""

import multiprocessing
import os
import socket
import sys
import time
from collections.abc import Callable
from multiprocessing.connection import wait
from multiprocessing.process import BaseProcess
from tempfile import TemporaryDirectory

from sternhalma._errors import SetupError
from sternhalma.server._http.problems import log
from sternhalma.server._service.metrics import SHARED_FOLDER

_PRELOADED = ["sternhalma.server._http.run", "sternhalma.server._storage.postgres"]
_START_SECONDS = 10
_STOP_SECONDS = 15


def supervise(work: Callable[[socket.socket], None], listener: socket.socket, workers: int) -> None:
    """Keep that many processes at `work`, until an exception such as Ctrl-C's ends this one."""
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
