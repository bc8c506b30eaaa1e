"""Someone else's site: the app under /play/, with no inline script or style allowed."""

import socket

import uvicorn
from fastapi import FastAPI

from sternhalma.server import Settings, create_app

site = FastAPI()
site.mount("/play", create_app(Settings(db=":memory:", max_plies=2)))
listener = socket.create_server(("127.0.0.1", 0))
print(f"http://127.0.0.1:{listener.getsockname()[1]}/", flush=True)
policy = ("Content-Security-Policy", "default-src 'self'")
uvicorn.Server(uvicorn.Config(site, headers=[policy], log_level="warning")).run([listener])
