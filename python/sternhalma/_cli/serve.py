"""`serve`: the HTTP and WebSocket service, and the browser board."""

from pathlib import Path
from typing import Annotated, Any

import typer

from sternhalma import server
from sternhalma.server import Settings
from sternhalma.server._address import is_url


def serve(
    context: typer.Context,
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 picks a free port.")] = 8000,
    db: Annotated[
        str, typer.Option(help="The SQLite file of the games, or a postgresql:// URL.")
    ] = str(Settings.db),
    cors_origin: Annotated[
        list[str] | None, typer.Option(help="A site whose pages may call the API; repeatable.")
    ] = None,
    max_body_bytes: Annotated[
        int, typer.Option(help="The size of a request's body.")
    ] = Settings.max_body_bytes,
    max_search_time: Annotated[
        float, typer.Option(help="Seconds for an analysis or a computer's move.")
    ] = Settings.max_search_time,
    max_work_time: Annotated[
        float, typer.Option(help="Processor seconds for a request under finish_chains.")
    ] = Settings.max_work_time,
    max_plies: Annotated[int, typer.Option(help="The length of a game.")] = Settings.max_plies,
    max_rooms: Annotated[int, typer.Option(help="Games in play at once.")] = Settings.max_rooms,
    max_sockets: Annotated[int, typer.Option(help="Open WebSockets.")] = Settings.max_sockets,
    rate_limit: Annotated[
        int, typer.Option(help="Requests a second from one address; 0 is no limit.")
    ] = Settings.rate_limit,
    search_threads: Annotated[
        int | None, typer.Option(help="Searches at once; all cores but one by default.")
    ] = None,
) -> None:
    """Serve the HTTP and WebSocket API, and the browser board."""
    given: dict[str, Any] = context.params | {
        "db": db if is_url(db) else Path(db),
        "cors_origins": cors_origin or (),
    }
    settings = {name: value for name, value in given.items() if hasattr(Settings, name)}
    server.serve(Settings(**settings), host=host, port=port)
