"""`sternhalma serve`, with `GET /empty` as the baseline of bench_server.py."""

import sys

from fastapi import Response

from sternhalma import _cli, server
from sternhalma.server import create_app


def create_app_with_empty_route(settings):
    app = create_app(settings)

    @app.get("/empty")
    async def empty():
        return Response()

    # Routes are tried in order, and the baseline should pay for none of the others.
    app.router.routes.insert(0, app.router.routes.pop())
    return app


server.create_app = create_app_with_empty_route
sys.exit(_cli.run(["serve", *sys.argv[1:]]))
