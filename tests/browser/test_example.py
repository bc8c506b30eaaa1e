"""The smallest online frontend, opened as its first comment says."""

from playwright.sync_api import expect

from browser.player import after
from support.web import ROOT


def test_two_people_play_on_the_page_of_30_lines(visitor, server, tmp_path):
    source = (ROOT / "examples" / "online.html").read_text("utf-8")
    assert len(source.splitlines()) <= 30
    file = tmp_path / "online.html"
    file.write_text(source.replace("http://127.0.0.1:8000", server.url))
    host, guest = visitor(server.url), visitor(server.url)
    for player in host, guest:
        player.also_visits.append(file.as_uri())
    host.page.goto(file.as_uri())
    host.play("c2-e8")
    expect(host.page.locator("h1")).to_have_text("Waiting for blue")
    guest.page.goto(host.page.url)
    guest.play("o3-m9")
    host.page.reload()
    host.play("c1-e7")
    guest.expect_position(after("c2-e8", "o3-m9", "c1-e7"))
    expect(guest.page.locator("h1")).to_have_text("Your move")
    guest.page.goto(f"{file.as_uri()}?again#nothing")
    expect(guest.page.locator("h1")).to_contain_text("no game")
    assert len(guest.faults) == 1
    guest.faults.clear()
