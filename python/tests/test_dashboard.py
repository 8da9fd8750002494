"""The dashboard and the report in headless Chromium, against a real server."""

import os
import re
import shutil
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import urlopen

import pytest
from playwright.sync_api import expect, sync_playwright
from servers import LABELS, made_up_events

import driftline

WIDTHS = [1200, 360]
FIGURES = {"binary": "Calibration", "multiclass": "Confusion", "regression": "Forecasts"}
SCRIPT = "<script>alert(1)</script><img src=x onerror=alert(2)>"
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium")
    if not chromium and "CI" not in os.environ:
        pytest.skip("left out, as chromium is not on the path: the dashboard")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def page(browser):
    page, faults = browser.new_page(), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("dialog", lambda dialog: faults.append(dialog.message))
    page.on(
        "request", lambda own: own.url.startswith("http://127.0.0.1:") or faults.append(own.url)
    )
    yield page
    page.close()
    assert not faults


def tile(page, caption):
    return page.locator(".tiles div", has_text=caption).locator("strong")


def verdict(page):
    return page.locator(".verdict")


def fits(page, width):
    """Nothing sticks out, and no chart is shrunk."""
    shrinking = "all => all.map(svg => svg.clientWidth / svg.width.baseVal.value)"
    charts = page.locator("figure > svg:visible").evaluate_all(shrinking)
    return page.evaluate("document.documentElement.scrollWidth") <= width and min(charts) > 0.9


@pytest.fixture
def prefixed(server):
    """The server's address behind a proxy that takes a prefix off the path."""

    class Proxy(BaseHTTPRequestHandler):
        def do_GET(self):
            assert self.path.startswith("/ml/")
            try:
                answer = urlopen(server.url + self.path.removeprefix("/ml"))
            except HTTPError as refusal:
                answer = refusal
            with answer:
                self.send_response(answer.status)
                self.send_header("content-type", answer.headers["content-type"])
                self.end_headers()
                self.wfile.write(answer.read())

    with ThreadingHTTPServer(("127.0.0.1", 0), Proxy) as proxy:
        threading.Thread(target=proxy.serve_forever).start()
        yield f"http://127.0.0.1:{proxy.server_port}/ml/"
        proxy.shutdown()


@pytest.mark.parametrize("width", WIDTHS)
def test_it_starts_empty_follows_a_model_and_outlives_it_and_the_server(page, server, width):
    page.set_viewport_size({"width": width, "height": 800})
    page.goto(server.url)
    expect(page.locator("#empty")).to_contain_text(f"curl -X PUT {server.url}/v1/models/shop")
    model, events = server.client("shop"), made_up_events("binary", 500)
    model.create()
    model.send(events[:10])
    page.get_by_role("link", name="shop").click()
    expect(verdict(page)).to_contain_text("No label yet")
    expect(tile(page, "waiting")).to_have_text("10")
    model.send(events[10:])
    expect(verdict(page)).to_contain_text("It beats its baselines")
    expect(tile(page, "labelled rows")).to_have_text("480")
    for part in ("Label delays", "What to do", "Which columns matter", "Snapshots"):
        expect(page.locator("#parts")).to_contain_text(part)
    expect(page.locator("#parts")).not_to_contain_text(re.compile("`|--[a-z]|before the next row"))

    server.kill()
    expect(page.get_by_role("alert")).to_contain_text("does not answer")
    expect(tile(page, "labelled rows")).to_have_text("480")
    server.start()
    expect(page.get_by_role("alert")).to_be_hidden()
    model.delete()
    expect(page.get_by_role("heading", name="Not found")).to_be_visible()


@pytest.mark.parametrize("width", WIDTHS)
def test_each_task_fits_behind_a_prefix_with_its_verdict_first(page, server, prefixed, width):
    for task in LABELS:
        server.client(task).create(task=task)
        server.client(task).send(made_up_events(task, 600))
    page.set_viewport_size({"width": width, "height": 800})
    for task, figure in FIGURES.items():
        page.goto(prefixed)
        page.get_by_role("link", name=task).click()
        expect(page.locator("#parts")).to_contain_text(re.compile(figure, re.IGNORECASE))
        expect(verdict(page)).to_be_in_viewport(ratio=1)
        expect(page.locator("figure:visible").first).to_be_in_viewport()
        assert fits(page, width)


@pytest.mark.parametrize("width", WIDTHS)
def test_a_broken_feed_is_the_first_thing_shown(page, server, width):
    events = made_up_events("binary", 600)
    for name in ("fine", "refused", "unmatched", "renamed"):
        server.client(name).create()
        server.client(name).send(events)
    assert server.request("POST", "/v1/models/refused/predict", {"features": {"x": "a"}})[0] == 400
    server.client("unmatched").send({"id": f"#{at}", "label": True} for at in range(100))
    server.client("renamed").send({"features": {"X": 1, "town": "Ayr"}} for _ in range(100))
    page.set_viewport_size({"width": width, "height": 800})
    page.goto(server.url)
    expect(page.locator("#count")).to_have_text("4 models: 3 failing, 1 healthy")
    expect(page.locator("#models tbody tr").last).to_contain_text("fine")
    page.get_by_label("Filter").fill("healthy")
    expect(page.locator("#models tbody tr")).to_have_count(1)
    for name, words in {
        "refused": "Requests are being refused 1 of the latest 2",
        "unmatched": "Labels are not finding their rows",
        "renamed": "most often x. New names have come: X.",
    }.items():
        page.goto(f"{server.url}/#{name}")
        expect(verdict(page)).to_contain_text(words)
    expect(page.get_by_role("note").first).to_contain_text("Warning: a row lacked x")
    page.goto(f"{server.url}/#nothing")
    expect(page.get_by_role("heading", name="Not found")).to_be_visible()


def test_a_redraw_keeps_the_focus_the_selection_and_what_was_unfolded(page, server):
    model = server.client("m")
    model.create()
    server.client("next").create(shadow_of="m", learner="ftrl-adp")
    model.send(made_up_events("binary", 600))
    page.goto(f"{server.url}/#m")
    expect(page.locator("#parts")).to_contain_text("The challenger next does worse than")
    page.get_by_role("button", name="Scores").press("Enter")
    expect(page.get_by_role("heading", name="Scores")).to_be_in_viewport()
    values = page.locator("summary").first
    values.press("Enter")
    verdict(page).select_text()
    model.update(threshold=0.9)
    model.send(made_up_events("binary", 100, prefix="more"))
    expect(tile(page, "labels scored")).to_have_text("660")
    assert "580 labelled rows" in page.evaluate("getSelection().toString()")
    expect(page.locator("#parts")).to_contain_text("first 600 rows, as decided under earlier")
    page.get_by_role("button", name="Feed").click()
    expect(tile(page, "labelled rows")).to_have_text("660")
    expect(page.locator("details").first).to_have_attribute("open", "")


@pytest.mark.parametrize("width", WIDTHS)
@pytest.mark.parametrize("stream", ["sea", "rbf"])
def test_a_report_fits_and_shows_values_under_the_pointer(page, command, width, stream):
    command("generate", stream, "--rows", 5000, "--output", "rows.csv")
    command("run", "rows.csv", "--report", "page.html")
    page.set_viewport_size({"width": width, "height": 800})
    page.emulate_media(color_scheme="dark")
    page.set_content(Path("page.html").read_text())
    assert fits(page, width)
    expect(page.locator("main")).to_have_css("background-color", "rgb(26, 26, 26)")
    spot = page.locator("figure:visible .spot").nth(5)
    expect(spot.locator(".readout")).to_have_css("visibility", "hidden")
    spot.locator("rect").first.hover()
    expect(spot.locator(".readout")).to_have_css("visibility", "visible")
    expect(spot).to_contain_text(re.compile(r"model: 0\.\d+"))


def test_users_text_stays_text_behind_a_token(page, serve):
    server = serve(token="secret")
    model = server.client("m")
    model.create(task="multiclass")
    rows = [{SCRIPT: n % 3, "c": SCRIPT, f"{SCRIPT}day": "2024-01-01"} for n in range(200)]
    model.send({"features": row, "label": SCRIPT * (1 + row[SCRIPT])} for row in rows)
    model.predict({f"`{SCRIPT}": 1})
    with pytest.raises(driftline.ServerError):
        model.predict({SCRIPT: SCRIPT})
    page.goto(server.url)
    for token, message in [("wrong", "needs its token"), ("secret", "wrong")]:
        expect(page.get_by_role("alert")).to_contain_text(message)
        page.get_by_label("Token").fill(token)
        page.get_by_role("button").click()
    page.get_by_role("link", name="m", exact=True).click()
    expect(page.locator("#parts")).to_contain_text(SCRIPT)
    assert page.locator("main script, main img").count() == 0
