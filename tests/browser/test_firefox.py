"""One whole game in Firefox, driven by WebDriver BiDi, since Playwright needs its own build."""

import json
import os
import re
import shutil
import socket
import subprocess

import pytest
from websockets.sync.client import connect

import sternhalma as sh
from support.server import wait_for
from support.web import leave_out

# Under remote control, Firefox itself turns off updates, telemetry and most other traffic.
PREFERENCES = {
    "app.normandy.enabled": False,
    "app.update.disabledForTesting": True,
    "browser.newtabpage.enabled": False,
    "datareporting.healthreport.uploadEnabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "dom.ipc.processPrelaunch.enabled": False,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "network.dns.disabled": True,
    "network.proxy.allow_bypass": False,
    "network.proxy.failover_direct": False,
    "network.proxy.type": 1,
    "network.trr.mode": 5,
    "ui.prefersReducedMotion": 1,
}


class Firefox:
    def __init__(self, connection):
        self._connection = connection
        self.errors = []
        self._call("session.new", capabilities={})
        self._call("session.subscribe", events=["log.entryAdded"])
        # The first tab may still be starting. A new one is handed over only once it is ready.
        self._tab = self._call("browsingContext.create", type="tab")["context"]

    def _call(self, method, **params):
        self._connection.send(json.dumps({"id": 1, "method": method, "params": params}))
        while (message := json.loads(self._connection.recv(60)))["type"] == "event":
            if message["params"]["level"] == "error":
                self.errors.append(message["params"]["text"])
        assert message["type"] == "success", message
        return message["result"]

    def visit(self, url):
        self._call("browsingContext.navigate", context=self._tab, url=url, wait="complete")

    def _evaluate(self, script):
        target = {"context": self._tab}
        answer = self._call("script.evaluate", expression=script, target=target, awaitPromise=True)
        assert answer["type"] == "success", answer
        return answer["result"]

    def value(self, script):
        return self._evaluate(script).get("value")

    def wait_for(self, script):
        loop = f"while (!({script})) await new Promise(requestAnimationFrame);"
        return self._evaluate(f"(async () => {{ {loop} return {script}; }})()")

    def click(self, script):
        """Waits for the element that a script gives, and clicks it with the mouse."""
        origin = {"type": "element", "element": {"sharedId": self.wait_for(script)["sharedId"]}}
        steps = [{"type": "pointerMove", "x": 0, "y": 0, "origin": origin}]
        steps += [{"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp")]
        mouse = {"type": "pointer", "id": "mouse", "actions": steps}
        self._call("input.performActions", context=self._tab, actions=[mouse])


@pytest.fixture
def firefox(tmp_path):
    program = shutil.which("firefox-esr") or shutil.which("firefox")
    if program is None:
        leave_out("this test needs Firefox on PATH (apt-get install firefox-esr)")
    log = tmp_path / "firefox.log"
    with socket.socket() as dead_end, log.open("w") as output:
        # Whatever is not for loopback goes to a proxy that accepts no connection.
        dead_end.bind(("127.0.0.1", 0))
        preferences = dict(PREFERENCES)
        for proxy in "network.proxy.http", "network.proxy.ssl":
            preferences |= {proxy: "127.0.0.1", f"{proxy}_port": dead_end.getsockname()[1]}
        lines = (f"user_pref({json.dumps(pair)[1:-1]});\n" for pair in preferences.items())
        (tmp_path / "user.js").write_text("".join(lines))
        command = [program, "--headless", "--profile", tmp_path, "--remote-debugging-port", "0"]
        home = {"HOME": str(tmp_path), "MOZ_CRASHREPORTER_DISABLE": "1"}
        home |= {"MOZ_HEADLESS_WIDTH": "900", "MOZ_HEADLESS_HEIGHT": "760"}
        with subprocess.Popen(command, stdout=output, stderr=output, env=os.environ | home) as run:
            try:
                wait_for(lambda: re.search(r"ws://\S+\n", log.read_text()))
                address = re.search(r"ws://\S+", log.read_text())[0]
                with connect(f"{address}/session") as connection:
                    yield Firefox(connection)
            finally:
                run.kill()


def test_a_whole_game_is_played_against_the_computer(firefox, server):
    firefox.visit(server.url)
    firefox.wait_for("board.view")
    firefox.value("setup.elements.shape.value = 'star37'")
    for control in "elements.level[0]", "elements.scored", "elements.start":
        firefox.click(f"setup.{control}")
    game, engine = {"plies": -1}, sh.Engine()
    while True:
        has_moved = f"board.view?.plies > {game['plies']}"
        firefox.wait_for(f"{has_moved} && (!board.disabled || !result.hidden)")
        game = server.http.get(f"/v1/games/{firefox.value('board.view.id')}").json()
        if game["termination"]:
            break
        move = engine.search(sh.Position.from_fen(game["fen"]), depth=3).move
        for state, hole in zip(("movable", "destination"), str(move).split("-"), strict=True):
            firefox.click(f"board.shadowRoot.querySelector('.{state}[data-hole={hole}]')")

    assert game["termination"] == "finished"
    title = {"red": "You win!", "blue": "Blue wins"}[game["winner"]]
    assert firefox.value("result.innerText").startswith(title)
    for color, holes in game["pieces"].items():
        assert {firefox.value(f"board.colorAt('{hole}')") for hole in holes} == {color}
    assert firefox.errors == []
