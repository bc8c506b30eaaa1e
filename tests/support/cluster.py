"""A real Dask cluster on loopback."""

import contextlib
import subprocess
import sys
import time

import dask
from distributed import LocalCluster

ANY_LOOPBACK_PORT = "127.0.0.1:0"


@contextlib.contextmanager
def local_cluster(folder):
    with (
        dask.config.set({"temporary-directory": str(folder)}),
        LocalCluster(
            n_workers=0,
            host="127.0.0.1",
            scheduler_port=0,
            dashboard_address=ANY_LOOPBACK_PORT,
            scheduler_kwargs={"dashboard": False},
        ) as cluster,
    ):
        yield cluster


@contextlib.contextmanager
def worker(address, folder, *options):
    command = [sys.executable, "-m", "distributed.cli.dask_worker", address]
    command += ["--host=127.0.0.1", f"--dashboard-address={ANY_LOOPBACK_PORT}", "--no-dashboard"]
    command += ["--nthreads=1", "--no-nanny", "--death-timeout=60", f"--local-directory={folder}"]
    with running([*command, *options], folder) as process:
        yield process


@contextlib.contextmanager
def running(command, folder, **options):
    with subprocess.Popen(command, cwd=folder, **options) as process:
        try:
            yield process
        finally:
            process.kill()


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)
