"""`serve` and `copy-db`: the HTTP and WebSocket service, and its database."""

from typing import Annotated, Any

import typer

from sternhalma import server
from sternhalma._agents import Agent, load_agent, names_code
from sternhalma._cli.options import Json
from sternhalma._cli.output import print_json, progress_bar
from sternhalma._errors import SetupError
from sternhalma._native import brief
from sternhalma._text import counted
from sternhalma.server import Settings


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
    ice_server: Annotated[
        list[str] | None,
        typer.Option(help="stun:HOST or turn:USER:PASSWORD@HOST, for video chat; repeatable."),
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
    address_share: Annotated[
        float, typer.Option(help="The part of the rooms, sockets and searches for one address.")
    ] = Settings.address_share,
    search_threads: Annotated[
        int | None, typer.Option(help="Searches at once; all cores but one by default.")
    ] = None,
    expire_days: Annotated[
        float | None, typer.Option(help="Delete games that have not changed for so many days.")
    ] = None,
    metrics: Annotated[
        bool, typer.Option("--metrics", help="Serve Prometheus metrics at /metrics.")
    ] = False,
    agent: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME=py:MODULE:NAME",
            help="Your own computer player, under a name or for a level; repeatable.",
        ),
    ] = None,
    workers: Annotated[int, typer.Option(help="Processes; more than one need PostgreSQL.")] = 1,
    root_path: Annotated[
        str, typer.Option(help="A prefix, such as /play, that a proxy removes from each path.")
    ] = "",
) -> None:
    """Serve the HTTP and WebSocket API, and the browser board."""
    given: dict[str, Any] = context.params | {
        "cors_origins": cors_origin or (),
        "ice_servers": ice_server or (),
        "agents": dict(map(_named_agent, agent)) if agent else None,
    }
    settings = {name: value for name, value in given.items() if hasattr(Settings, name)}
    server.serve(Settings(**settings), host=host, port=port, workers=workers, root_path=root_path)


def _named_agent(text: str) -> tuple[int | str, Agent]:
    name, _, code = text.partition("=")
    if not names_code(code):
        raise SetupError(f"--agent takes NAME=py:MODULE:NAME, not {brief(text)}")
    return int(name) if len(name) == 1 and name.isdecimal() else name, load_agent(code)


def copy_db(
    source: Annotated[str, typer.Argument(help="A SQLite file that no server is using.")],
    target: Annotated[str, typer.Argument(help="A postgresql:// URL.")],
    as_json: Json = False,
) -> None:
    """Copy a server's games from SQLite into PostgreSQL."""
    with progress_bar("rows") as progress:
        games = server.copy_database(source, target, progress=progress)
    if as_json:
        print_json({"games": games})
    else:
        print(f"Copied {counted(games, 'game')}.")
