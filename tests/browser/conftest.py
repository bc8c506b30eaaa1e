"""A real server and a real Chromium. Any script error or outside request fails the test."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from browser.player import Player
from support.server import Server
from support.web import built_site, file_server, leave_out

# The headless shell is the same engine without a window, and takes half the processor time.
BROWSERS = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
# Only a failing test waits this long; a loaded machine may need much of it.
PATIENCE_MS = 60_000


# Not for the session: Playwright keeps an event loop running, which other tests would trip over.
@pytest.fixture(scope="module")
def chromium(request):
    flags = ["--disable-gpu", *getattr(request.module, "CHROMIUM_FLAGS", ())]
    executable = next(filter(None, map(shutil.which, BROWSERS)), None)
    if executable is None:
        leave_out("the browser board needs Chromium on PATH (apt-get install chromium)")
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=executable, args=flags)
        yield browser
        browser.close()


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("board") / "games.db", "--cors-origin", "*") as running:
        yield running


@pytest.fixture(scope="module")
def site_url(tmp_path_factory):
    """The static site, in a folder of a plain file server."""
    folder = tmp_path_factory.mktemp("host")
    shutil.copytree(built_site(), folder / "web")
    with file_server(folder) as address:
        yield f"{address}web/"


@pytest.fixture
def visitor(chromium, request):
    """Makes players, each with a browser profile of their own. Takes Playwright's options."""
    players = []

    def make(url=None, **options):
        defaults = {"viewport": {"width": 1000, "height": 700}, "reduced_motion": "reduce"}
        context = chromium.new_context(**defaults | options)
        context.set_default_timeout(PATIENCE_MS)
        url = url or f"{request.getfixturevalue('server').url}/"
        players.append(Player(context.new_page(), url))
        return players[-1]

    yield make
    for player in players:
        player.page.context.close()
    assert [fault for player in players for fault in player.faults] == []


@pytest.fixture
def player(visitor):
    return visitor()
